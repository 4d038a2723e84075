"""Graphemes, words and sentences by Unicode's UAX #29."""

from dataclasses import dataclass, field
from typing import get_args

from wordspan.core.errors import check_choice, check_flag
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.tokenizers.patterns import PatternScanner, PatternTokenizer
from wordspan.tokenizers.sentence_rules import Language, sentence_scanner
from wordspan.tokenizers.uax29 import grapheme_pattern, sentence_pattern, word_pattern


@dataclass(frozen=True)
class GraphemeTokenizer(PatternTokenizer):
    """What a reader takes for one character: a letter with its marks, a flag, an emoji sequence.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.GraphemeTokenizer()("🇳🇴👍🏽!")
        ['🇳🇴', '👍🏽', '!']
    """

    def __wordspan_scanner__(self) -> CompiledPattern:
        return compiled_pattern(grapheme_pattern())


@dataclass(frozen=True)
class UnicodeWordTokenizer(PatternTokenizer):
    """Words and punctuation, in any script.

    Args:
        keep_whitespace: Whether spaces and line ends are tokens too.
        segment: Whether runs of Han, kana and Thai go to the models of ``WordSegmenter``. Han goes
            to the Japanese one in a row that has kana, and else to the Chinese one. Without it,
            Unicode's rules alone apply, and cut those scripts into characters.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.UnicodeWordTokenizer()("Don't pay £2.50, 北京的价格")
        ["Don't", 'pay', '£', '2.50', ',', '北京', '的', '价格']
    """

    keep_whitespace: bool = False
    segment: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        check_flag("keep_whitespace", self.keep_whitespace)
        check_flag("segment", self.segment)

    def __wordspan_scanner__(self) -> PatternScanner:
        words = compiled_pattern(word_pattern(self.keep_whitespace))
        if not self.segment:
            return words
        from wordspan.tokenizers.segmenter.mixed_scripts import MixedWords

        return MixedWords(words)


@dataclass(frozen=True)
class SentenceTokenizer(PatternTokenizer):
    """Sentences, with their trailing spaces.

    Args:
        language: ``"en"`` knows abbreviations, initials and lists, and goes on across a wrapped
            line. ``"zh"`` and ``"ja"`` know quotes, brackets and titles. ``"auto"`` has the rules
            of all three, and ``None`` only Unicode's.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.SentenceTokenizer()("It is 3.2 km. Walk? 走吧。")
        ['It is 3.2 km. ', 'Walk? ', '走吧。']
        >>> ws.SentenceTokenizer()("Ask Dr. Lee. She knows.")
        ['Ask Dr. Lee. ', 'She knows.']
    """

    language: Language | None = "auto"

    def __post_init__(self) -> None:
        if self.language is not None:
            check_choice("language", self.language, get_args(Language))

    def __wordspan_scanner__(self) -> PatternScanner:
        return (
            sentence_scanner(self.language)
            if self.language
            else compiled_pattern(sentence_pattern())
        )
