"""What the training text decides before any weight is learnt: its scripts, and what is folded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from wordspan.columns.code_points import Ranges, merged
from wordspan.core.errors import DataError, MissingExtraError, phrase, warn
from wordspan.core.imports import import_extra
from wordspan.patterns.classes import members
from wordspan.tokenizers.scripts import script_names
from wordspan.transforms.text.chinese_scripts import ConvertChinese

_SAMPLE = 5_000  # sentences
_NEVER_CUT = r"[\p{sc=Latin}\p{sc=Common}\p{sc=Inherited}]"
_QUOTES = dict(zip("「」『』", "“”‘’", strict=True))


class Survey(NamedTuple):
    scripts: Ranges
    folds: dict[str, str]
    longest_gram: int


def survey_of(sentences: Sequence[Sequence[str]]) -> Survey:
    sample = sentences[:: len(sentences) // _SAMPLE + 1]
    counts = Counter("".join(map("".join, sample)))
    letters = "".join(regex.findall(rf"(?!{_NEVER_CUT})\p{{L}}", "".join(counts)))

    def share(pattern: str) -> float:
        found = sum(counts[letter] for letter in regex.findall(pattern, letters))
        return found / max(1, sum(map(counts.__getitem__, letters)))

    # A few names in another script teach nothing about where its words end.
    learnt = [name for name in script_names() if share(rf"\p{{sc={name}}}") > 0.01]
    if not learnt:
        raise DataError(
            "the sentences have no letters but Latin ones, and a segmenter never cuts a Latin "
            "word, so there is nothing to learn. For such text use "
            + phrase(python="UnicodeWordTokenizer.", command_line="-t word.")
        )
    own = (rf"(?:(?!\p{{sc=Latin}})\p{{scx={name}}})" for name in learnt)
    scripts = merged(span for pattern in own for span in members(pattern))
    han, kana = share(r"\p{sc=Han}"), share(r"[\p{sc=Hiragana}\p{sc=Katakana}]")
    is_chinese = han > 0.5 and kana < 0.05
    # A letter of an alphabet tells less than a Han character, so its n-grams must be longer.
    return Survey(scripts, _to_simplified() if is_chinese else {}, 3 if han + kana > 0.5 else 4)


def _to_simplified() -> dict[str, str]:
    try:
        import_extra("opencc", "opencc", "Folding traditional characters")
    except MissingExtraError as error:
        warn(
            f"{error} Training goes on without it, so the model will be good only at the kind of "
            "characters, simplified or traditional, that the sentences have."
        )
        return _QUOTES
    han = [chr(point) for start, end in members(r"\p{sc=Han}") for point in range(start, end)]
    simplified = ConvertChinese("tw2s").apply("\n".join(han)).split("\n")
    pairs = zip(han, simplified, strict=True)
    return _QUOTES | {old: new for old, new in pairs if old != new and len(new) == 1}
