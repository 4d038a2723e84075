"""Print tokenizers/bert/hub_classes.json, by asking Hugging Face ``tokenizers`` 0.2x.

That library's BERT steps take their character classes from several older versions of Unicode,
so no table of one version gives its results.
"""

import json
from collections.abc import Callable

import unicodedata2
from tokenizers import normalizers, pre_tokenizers

from wordspan.core.charsets import ranges_of

CHARACTERS = [chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000]


def only(step: str) -> Callable[[str], str]:
    off = dict.fromkeys(["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"], False)
    return normalizers.BertNormalizer(**{**off, step: True}).normalize_str


def edges(test: Callable[[str], bool]) -> list[int]:
    return [edge for pair in ranges_of(filter(test, CHARACTERS)) for edge in pair]


def probe() -> dict[str, object]:
    clean, spread, strip = only("clean_text"), only("handle_chinese_chars"), only("strip_accents")
    lower, decompose = only("lowercase"), normalizers.NFD().normalize_str
    split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str
    parts = {c: len(split(f"a{c}a")) for c in CHARACTERS}

    def is_unknown(c: str) -> bool:
        text = "\u0345" + c  # the mark that every other is sorted before
        return decompose(text) != unicodedata2.normalize("NFD", text)

    cased = [c for c in CHARACTERS if lower(c) != c]
    return {
        "dropped": edges(lambda c: clean(c) == ""),
        "spaces": edges(lambda c: parts[c] == 2),
        "punctuation": edges(lambda c: parts[c] == 3),
        "chinese": edges(lambda c: spread(c) != c),
        "marks": edges(lambda c: decompose(c) == c and strip(c) == ""),
        "not_normalized": edges(is_unknown),
        "upper": "".join(c for c in cased if len(lower(c)) == 1),
        "lower": "".join(lower(c) for c in cased if len(lower(c)) == 1),
        "longer": {c: lower(c) for c in cased if len(lower(c)) > 1},
    }


if __name__ == "__main__":
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in probe().items())
    print("{\n" + ",\n".join(lines) + "\n}")
