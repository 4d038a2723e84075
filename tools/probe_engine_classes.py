"""Print the package's engine_classes.json, by asking ``tokenizers`` 0.2x and ``tiktoken``.

Their engines know other versions of Unicode than ``regex`` does. The table holds their classes
whole, so it does not depend on the version of ``regex``, and tiktoken's only where they differ
from Oniguruma's. A class is the sizes of the runs of code points outside and inside it, in turns.
"""

import json
from collections.abc import Callable, Iterable
from itertools import pairwise
from string import ascii_lowercase

import tiktoken
from tokenizers import Regex, normalizers, pre_tokenizers

from wordspan.columns.code_points import ranges_of

CHARACTERS = "".join(chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000)
CATEGORIES = "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Co"
SCRIPTS = "Han Hiragana Katakana Hangul Latin Cyrillic Greek Arabic Thai"
CLASSES = {
    **{name: rf"\p{{{name}}}" for name in f"{CATEGORIES} {SCRIPTS}".split()},
    **{name: name for name in (r"\s", r"\d", r"\w", r"[\w]")},
    "(?i:[a-z])": "(?i:[a-z])",
}


def in_oniguruma(pattern: str, text: str = CHARACTERS) -> str:
    """The characters of the text that a pattern for one character matches."""
    return normalizers.Replace(Regex(f"(?:(?!{pattern})(?m:.)){{1,999}}"), "").normalize_str(text)


def in_tiktoken(pattern: str, text: str = CHARACTERS) -> str:
    ranks = {bytes([n]): n for n in range(256)}
    encoding = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return bytes(encoding.encode_ordinary(text)).decode()


def runs(characters: Iterable[str]) -> list[int]:
    edges = [0, *(edge for pair in ranges_of(characters) for edge in pair)]
    return [end - start for start, end in pairwise(edges)]


def classes(matching: Callable[..., str]) -> dict[str, list[int]]:
    found = {name: matching(pattern) for name, pattern in CLASSES.items()}
    letters = found.pop("(?i:[a-z])")
    found |= {f"(?i:{c})": matching(f"(?i:{c})", letters) for c in ascii_lowercase}
    return {name: runs(characters) for name, characters in found.items()}


def plain_rust() -> dict[str, list[int]]:
    """The classes that Hugging Face takes from Rust itself and from its regex crate."""

    def having(step: pre_tokenizers.PreTokenizer, words: int) -> list[int]:
        return runs(c for c in CHARACTERS if len(step.pre_tokenize_str(f"a{c}a")) == words)

    return {
        r"\w": having(pre_tokenizers.Whitespace(), 1),
        r"\s": having(pre_tokenizers.Whitespace(), 2),
        "whitespace": having(pre_tokenizers.WhitespaceSplit(), 2),
        "numeric": having(pre_tokenizers.Digits(), 3),
        "punctuation": having(pre_tokenizers.Punctuation(), 3),
    }


def probe() -> dict[str, list[int]]:
    table = classes(in_oniguruma)
    for engine, own in [("tiktoken", classes(in_tiktoken)), ("rust", plain_rust())]:
        table |= {f"{engine} {name}": own[name] for name in own if own[name] != table.get(name)}
    return table


if __name__ == "__main__":
    lines = (f"{json.dumps(k)}: {json.dumps(v, separators=(',', ':'))}" for k, v in probe().items())
    print("{\n" + ",\n".join(lines) + "\n}")
