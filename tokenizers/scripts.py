"""Splitting where the writing system changes."""

import importlib
from dataclasses import dataclass

from wordspan.core.errors import check_flag
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.tokenizers.patterns import PatternTokenizer

# Unicode gives these no script of their word's: marks, joiners, and kana's length and voice signs.
_WORD_PARTS = r"[\p{M}\p{sc=Inherited}\u30fc\uff70\uff9e\uff9f]"


def script_names() -> list[str]:
    """One name for each script that ``regex`` knows, which has no public list of them."""
    _, values = importlib.import_module("regex._regex").get_properties()["SCRIPT"]
    names = {number: name for name, number in values.items()}
    return [names[number] for number in sorted(names)]


@dataclass(frozen=True)
class UnicodeScriptTokenizer(PatternTokenizer):
    """Runs of one Unicode script, without spaces. ``join_marks`` keeps marks with their word.

    Args:
        keep_whitespace: Whether each run of spaces is a token too.
        join_marks: Whether combining marks, joiners and kana's length sign stay in their word.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.UnicodeScriptTokenizer()("Tokyo東京, 2031")
        ['Tokyo', '東京', ',', '2031']
        >>> ws.UnicodeScriptTokenizer(join_marks=True)("ラーメン屋")
        ['ラーメン', '屋']
    """

    keep_whitespace: bool = False
    join_marks: bool = False

    def __post_init__(self) -> None:
        check_flag("keep_whitespace", self.keep_whitespace)
        check_flag("join_marks", self.join_marks)

    def __wordspan_scanner__(self) -> CompiledPattern:
        scripts = [rf"[^\P{{sc={name}}}\s]" for name in script_names()]
        runs = [f"{s}(?:{s}|{_WORD_PARTS})*" if self.join_marks else f"{s}+" for s in scripts]
        return compiled_pattern("|".join([r"\s+"] * self.keep_whitespace + runs))
