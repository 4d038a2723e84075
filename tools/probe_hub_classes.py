"""Print tokenizers/subword/bert/hub_classes.json, by asking Hugging Face ``tokenizers`` 0.2x.

That library's steps take their character classes from several older versions of Unicode,
so no table of one version gives its results.
"""

import json
import struct
from collections.abc import Callable

import unicodedata2
from tokenizers import normalizers, pre_tokenizers

from wordspan.columns.code_points import ranges_of

CHARACTERS = [chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000]


def only(step: str) -> Callable[[str], str]:
    off = dict.fromkeys(["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"], False)
    return normalizers.BertNormalizer(**{**off, step: True}).normalize_str


def edges(test: Callable[[str], bool]) -> list[int]:
    return [edge for pair in ranges_of(filter(test, CHARACTERS)) for edge in pair]


def charsmap(replacements: dict[str, str]) -> bytes:
    """SentencePiece's double array for these replacements. Each node has 256 units to itself."""
    units, bases, values = [256 << 10] + [0] * 511, {b"": 256}, b""
    for old, new in replacements.items():
        key = old.encode()
        for size, byte in enumerate(key, 1):
            place = bases[key[: size - 1]] ^ byte
            if key[:size] not in bases:
                bases[key[:size]] = len(units)
                units[place] = (place ^ len(units)) << 10 | byte
                units += [0] * 256
        units[place] |= 1 << 8
        units[bases[key]] = 1 << 31 | len(values)
        values += new.encode() + b"\0"
    return struct.pack(f"<{1 + len(units)}I", 4 * len(units), *units) + values


def grapheme_classes() -> dict[str, object]:
    """A short grapheme that begins with a key is replaced whole, which shows where it begins."""

    def begins_grapheme(key: str) -> Callable[[str], bool]:
        normalize = normalizers.Precompiled(charsmap({key: "#"})).normalize_str
        return lambda before: normalize(f"{before}{key}\u0301").endswith("#")

    letter, mark, pictograph, consonant = map(begins_grapheme, "a\u0300™क")
    swallow = normalizers.Precompiled(charsmap({"a": "#"})).normalize_str
    joining = {c for c in CHARACTERS if swallow("a" + c) == "#"}
    prepended = {c for c in CHARACTERS if not letter(c)}
    return {
        "joining": edges(joining.__contains__),
        "prepended": edges(prepended.__contains__),
        "controls": edges(mark),
        "pictographs": edges(lambda c: not pictograph(f"{c}\u200d")),
        "within_emoji": edges(lambda c: c in joining and not pictograph(f"😀{c}\u200d")),
        "consonants": edges(lambda c: not consonant(f"{c}\u094d")),
        "linkers": edges(lambda c: c in joining and not consonant(f"क{c}")),
        "within_conjuncts": edges(lambda c: c in joining and not consonant(f"क\u094d{c}")),
    }


def form_classes() -> dict[str, object]:
    decompose, strip = normalizers.NFKD().normalize_str, normalizers.StripAccents().normalize_str
    newer = {
        c
        for c in CHARACTERS
        if decompose("\u0345" + c) != unicodedata2.normalize("NFKD", "\u0345" + c)
    }
    # The letters that only a newer version composes with what follows them.
    newer |= {unicodedata2.normalize("NFD", c)[0] for c in newer}
    return {
        "newer_than_forms": edges(newer.__contains__),
        "all_marks": edges(lambda c: not strip(c)),
    }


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
        **form_classes(),
        **grapheme_classes(),
    }


if __name__ == "__main__":
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in probe().items())
    print("{\n" + ",\n".join(lines) + "\n}")
