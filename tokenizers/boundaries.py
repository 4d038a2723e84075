"""Graphemes, words and sentences by Unicode's UAX #29. Comments give its rule numbers.

The standard says where a text breaks; each pattern says the same as what a token may hold.
None backtracks far, so they are linear on ``regex`` too, which its own ``\\X`` is not.
"""

from dataclasses import dataclass, field
from typing import get_args

from wordspan.automata.matcher import Matcher, matcher_for
from wordspan.core.errors import check_choice, check_flag
from wordspan.tokenizers.patterns import PatternScanner, PatternTokenizer
from wordspan.tokenizers.sentence_rules import Language, sentence_scanner

_PICTOGRAPH = r"\p{Extended_Pictographic}"


def _values(name: str, values: str) -> str:
    """The inside of a set that holds these values of a property."""
    return "".join(rf"\p{{{name}={value}}}" for value in values.split())


def grapheme_pattern() -> str:
    control, extend, prepend, mark, flag, lead, vowel, trail, lv, lvt = (
        _values("GCB", values)
        for values in [
            "Control CR LF",
            "Extend",
            "Prepend",
            "SpacingMark",
            "RI",
            "L",
            "V",
            "T",
            "LV",
            "LVT",
        ]
    )
    consonant, linker, between = (_values("InCB", v) for v in ("Consonant", "Linker", "Extend"))
    return rf"""(?x)
        \r\n | [{control}]                                      # GB3 to GB5
      | {prepend}*                                              # GB9b
        (?: {lead}*+ (?: {vowel}+ | {lv} {vowel}* | {lvt} ) {trail}*
          | {lead}+ | {trail}+                                  # GB6 to GB8
          | {flag} {flag}                                       # GB12, GB13
          | {_PICTOGRAPH} (?: {extend}*+ \u200d {_PICTOGRAPH} )*  # GB11
          | [^{control}] )
        (?: (?<={linker}) {between}*+ {consonant}               # GB9c
          | [{extend}{mark}\u200d] )*                           # GB9, GB9a
    """


def word_pattern(keep_whitespace: bool) -> str:
    letter, hebrew, digit, kana, joiner, space, flag, newline, ignored, mid_letter, mid_digit = (
        _values("WB", values)
        for values in [
            "ALetter Hebrew_Letter",
            "Hebrew_Letter",
            "Numeric",
            "Katakana",
            "ExtendNumLet",
            "WSegSpace",
            "RI",
            "CR LF Newline",
            "Extend Format ZWJ",
            "MidLetter MidNumLet Single_Quote",
            "MidNum MidNumLet Single_Quote",
        ]
    )
    marks = f"[{ignored}]*+"  # WB4
    unit = f"(?: {flag} {marks} {flag} | [^{newline}] ) {marks}"  # WB15, WB16
    word_start = f"(?=[{letter}{digit}{kana}{joiner}])"
    line_end = rf"\r\n | [{newline}] |"  # WB3 to WB3b
    # Spaces begin a token that is not blank only if a mark follows, or as a joiner (U+202F).
    lead = rf"""
        (?: (?!\s)
          | (?<!{space}) {space}++ (?=[{ignored}])
          | (?<!\u202f) \u202f++ (?: {marks} {word_start} | (?=[{ignored}]) )
          | [^\S{space}{newline}\u202f] (?=[{ignored}]) )
    """
    # A token is any number of parts that hold on to the next character, and a last one.
    return rf"""(?x)
        {line_end if keep_whitespace else lead}
        (?: [{letter}{digit}] {marks} (?=[{letter}{digit}{joiner}])  # WB5, WB8 to WB10, WB13a
          | [{letter}] {marks} [{mid_letter}] {marks} (?=[{letter}])  # WB6, WB7
          | {hebrew} {marks} (?: (?=') | " {marks} (?={hebrew}) )     # WB7a to WB7c
          | {digit} {marks} [{mid_digit}] {marks} (?={digit})         # WB11, WB12
          | {kana} {marks} (?=[{kana}{joiner}])                       # WB13, WB13a
          | {joiner} {marks} {word_start}                             # WB13a, WB13b
          | {space} (?={space})                                       # WB3d
          | {unit} (?<=\u200d) (?={_PICTOGRAPH})                      # WB3c
        )* {unit}
    """


def sentence_pattern() -> str:
    dot, stop, end, ignored, close, space, upper, lower, other, digit, comma = (
        _values("SB", values)
        for values in [
            "ATerm",
            "ATerm STerm",
            "CR LF Sep",
            "Extend Format",
            *["Close", "Sp", "Upper", "Lower", "OLetter", "Numeric", "SContinue"],
        ]
    )
    marks = f"[{ignored}]*+"  # SB5
    ending = (
        f"[{stop}] {marks} (?: {close} [{close}{ignored}]*+ )? (?: {space} [{space}{ignored}]*+ )?"
    )
    return rf"""(?x)
        (?: [{upper}{lower}] {marks} {dot} {marks} (?={upper})         # SB7
          | [^{stop}{end}]
          | {dot} {marks} (?={digit})                                  # SB6
          | {dot} [^{other}{upper}{lower}{end}{stop}]*+ (?={lower})    # SB8
          | {ending} (?=[{comma}{stop}])                               # SB8a
        )* (?: {ending} )? (?: \r\n | [{end}] )?                       # SB3, SB4, SB9 to SB11
    """


@dataclass(frozen=True)
class GraphemeTokenizer(PatternTokenizer):
    """What a reader takes for one character: a letter with its marks, a flag, an emoji sequence.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> GraphemeTokenizer()("🇳🇴👍🏽!")
        ['🇳🇴', '👍🏽', '!']
    """

    def __wordspan_matcher__(self) -> Matcher:
        return matcher_for(grapheme_pattern())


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
        >>> UnicodeWordTokenizer()("Don't pay £2.50, 北京的价格")
        ["Don't", 'pay', '£', '2.50', ',', '北京', '的', '价格']
    """

    keep_whitespace: bool = False
    segment: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        check_flag("keep_whitespace", self.keep_whitespace)
        check_flag("segment", self.segment)

    def __wordspan_matcher__(self) -> PatternScanner:
        words = matcher_for(word_pattern(self.keep_whitespace))
        if not self.segment:
            return words
        from wordspan.tokenizers.segmenting.mixed import MixedWords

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
        >>> SentenceTokenizer()("It is 3.2 km. Walk? 走吧。")
        ['It is 3.2 km. ', 'Walk? ', '走吧。']
        >>> SentenceTokenizer()("Ask Dr. Lee. She knows.")
        ['Ask Dr. Lee. ', 'She knows.']
    """

    language: Language | None = "auto"

    def __post_init__(self) -> None:
        if self.language is not None:
            check_choice("language", self.language, get_args(Language))

    def __wordspan_matcher__(self) -> PatternScanner:
        return sentence_scanner(self.language) if self.language else matcher_for(sentence_pattern())
