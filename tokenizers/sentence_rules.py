"""What English, Chinese and Japanese add to Unicode's rules for sentences, as patterns.

Each pattern is a run of parts that do not end a sentence, and then an ending. An abbreviation is
such a part, and not a lookbehind, which would keep the pattern off the scan kernel. No part looks
further than the next of its kind, so the patterns are linear on ``regex`` too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Literal

from wordspan.columns.lists import Columns
from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
    RowScan,
    Span,
    Strings,
    Texts,
    row_scan,
)
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.patterns import PatternScanner

Language = Literal["auto", "en", "zh", "ja"]

_DOT = r"\p{SB=ATerm}"
_LINE_END = r"\r\n\x85\u2028\u2029"
_SPACE, _UPPER, _LOWER = r"\p{SB=Sp}", r"\p{SB=Upper}", r"\p{SB=Lower}"
# Unicode takes Burmese's comma, U+104A, for the end of a sentence.
_STOP = rf"(?: {_DOT} | [^\P{{SB=STerm}}\u104a] )"
_PLAIN = rf"(?: [^{_DOT}\p{{SB=STerm}}{_LINE_END}] | \u104a )"
_COMMA = r"\p{SB=SContinue}"
_IGNORED = r"\p{SB=Extend}\p{SB=Format}"
_STOPS = f"{_STOP} (?: {_STOP} | [{_IGNORED}] )*+"
# Unicode's class Close holds the opening quotes and brackets too.
_CLOSER = rf"""[\p{{Pe}}\p{{Pf}}"'＂＇{_IGNORED}]"""
_FOOTNOTE = r"(?: \[ [0-9a-z] [0-9a-z,\ –-]* \] | [¹²³⁰⁴-⁹†‡] )"
_BREAK = r"(?: \r\n | \r(?!\n) | [\n\x85\u2028] )"
_GAP = f"{_SPACE}* (?: {_BREAK} {_SPACE}* )?"  # white space with no blank line in it
_LIST_MARK = rf"(?: \(? [0-9]{{1,2}} [.)] | \(? [a-z] \) | [-*•‣◦] ) {_SPACE}"
_EAST_ASIAN = r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f]"

# These stand before a name or an example, so they end no sentence.
_TITLES = """Mr Mrs Ms Messrs Mme Dr Drs Prof Rev Fr Hon Pres Gov Sen Rep Gen Col Maj Capt Lt Sgt
    Cpl Adm Mt Ft vs v cf viz e.g i.e E.g I.e mr mrs dr P.S PS p.s ps"""
# These are words too, or end sentences often, so they go on only before a number.
_BEFORE_NUMBERS = "No no Nos Art Sec Fig fig Eq Ch ch Vol vol p pp ext Ext Tel Mar Sat Sun"
# These go on unless a capital follows.
_SHORTENED = """etc Inc inc Ltd ltd Co co Corp Bros Jr Sr Esq Ph.D Ave Blvd Rd Dept dept al approx
    esp ft lb lbs oz hr hrs min yr yrs Jan Feb Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues
    Wed Thu Thurs Fri a.m p.m A.M P.M"""
# After initials, these words begin a sentence and are no name.
_OPENERS = "The This That There They He She It We You I In If But And"


def _any_of(words: str) -> str:
    """The words as a tree, since a branch for each would make the tables slow to build."""

    def tree(tails: list[str]) -> str:
        branches = [
            first.replace(".", r"\.") + tree([tail[1:] for tail in tails if tail[:1] == first])
            for first in sorted({tail[0] for tail in tails if tail})
        ]
        return f"(?:{'|'.join(branches)}){'?' * ('' in tails)}" if branches else ""

    return tree(words.split())


def _enclosed(opening: str, closing: str) -> str:
    """A pair of brackets on one line, with no other of its kind inside."""
    return f"{opening} [^{opening}{closing}{_LINE_END}]* {closing}"


# Each kind of bracket multiplies the size of the tables, so only Chinese has titles in titles.
_TITLE = _enclosed("《", "》")
_NESTED_TITLE = f"《 (?: [^《》{_LINE_END}] | {_TITLE} )* 》 | {_enclosed('〈', '〉')}"
# A particle ties a quotation to the sentence around it. Some words merely begin like one.
_QUOTING = "(?: と (?!ころ|ても|にかく) | って )"
_PARTICLE = rf"(?: {_QUOTING} | など | [をが、] | [にで]は | [のにはもでへや] (?!\p{{Hiragana}}) )"
_BRACKETED = rf"""
    (?: {_enclosed("「", "」")} | {_enclosed("『", "』")} | {_enclosed("（", "）")} )
    (?={_PARTICLE})
"""
_QUOTATION = f"{_BRACKETED} | (?: [!?！？]++ | {_STOPS} {_CLOSER}+ ) (?={_QUOTING})"
# For a search, which would go through a run of stops once from each of them.
_QUOTATION_END = f"{_BRACKETED} | (?: [!?！？] | {_STOP} {_CLOSER}+ ) (?={_QUOTING})"


def _english(may_wrap: str = "") -> str:
    smiley = r"[:;] -? [()DP] (?!\S)"
    return rf"""(?x)
        \s* (?: [0-9]{{1,2}} \. (?={_SPACE}) )?                 # the number of a list's item
        (?: (?<![\w'’.@/&-])
            (?: {_any_of(_TITLES)} \.
              | {_any_of(_BEFORE_NUMBERS)} \. (?= {_GAP} [0-9] )
              | {_any_of(_SHORTENED)} \. (?! {_CLOSER}* {_GAP} {_UPPER} )
              | (?! [ap]\.m\. | [AP]\.M\. | I\.\s )
                (?: (?: [A-Za-z] \. ){{2,4}} | St \. | {_UPPER} \. )
                (?! {_GAP} {_any_of(_OPENERS)} [\ '’] ) )
          | {_PLAIN}
          | {may_wrap} {_BREAK} (?! {_SPACE}* (?: [{_LINE_END}] | {_LIST_MARK} ) )  # a wrapped line
          | [.!?]+ {_CLOSER}* (?= [{_UPPER}{_LOWER}0-9_/=&%*-] )  # 3.2, or an address
          | \.\.+ (?= {_GAP} (?: [{_LOWER}0-9] | I [\ '’] ) )    # a pause
          | {_STOPS} {_CLOSER}+ (?= {_GAP} {_LOWER} )            # "Go!" she said
          | {_STOPS} {_CLOSER}* (?= {_SPACE}* (?!{smiley}) (?: [,;:，、；：] | {_STOP} ) )
        )*
        (?: {_STOPS} {_CLOSER}* {_FOOTNOTE}*
            (?: {_SPACE}* {smiley} | {_SPACE}+ [)\]] (?!\S) )? )? \s*
    """


def _east_asian(more_parts: str) -> str:
    """Unicode's rules, whose numbers the comments give, with opening marks left to what follows."""
    marks = f"[{_IGNORED}]*+"
    ending = f"{_STOP} {_CLOSER}*+ {_FOOTNOTE}*+ (?: {_SPACE} [{_SPACE}{_IGNORED}]*+ )?"
    no_letter = rf"[^\p{{SB=OLetter}}{_UPPER}{_LOWER}{_LINE_END}{_DOT}\p{{SB=STerm}}]"
    return rf"""(?x)
        (?: {more_parts}
          | [{_UPPER}{_LOWER}] {marks} {_DOT} {marks} (?={_UPPER})  # SB7
          | {_PLAIN}
          | {_DOT} (?= {marks} \p{{SB=Numeric}} | {no_letter}*+ {_LOWER} )  # SB6, SB8
          | {ending} (?= [{_COMMA}] | {_STOP} )                        # SB8a
        )* (?: {ending} )? (?: \r\n | [{_LINE_END}] )?
    """


def sentence_scanner(language: Language) -> PatternScanner:
    if language == "auto":
        return _AllLanguages()
    if language == "en":
        return compiled_pattern(_english())
    own = _NESTED_TITLE if language == "zh" else f"{_TITLE} | {_QUOTATION}"
    return compiled_pattern(_east_asian(own))


class _AllLanguages:
    """English sentences, joined again where a cut falls in a Chinese title or a Japanese quotation.

    As one pattern, the rules would be too large for tables, and fifteen times as slow.
    """

    def __init__(self) -> None:
        # Chinese and Japanese are not wrapped, so a line that ends in them ends its sentence.
        self._sentences = compiled_pattern(_english(may_wrap=f"(?<!{_EAST_ASIAN})"))
        self._unbroken = compiled_pattern(
            f"(?x) (?: {_NESTED_TITLE} ) {_SPACE}* | {_QUOTATION_END}"
        )

    @staticmethod
    def _joined(text: str, ends: Sequence[int], unbroken: Iterable[Span]) -> list[Span]:
        inside = {at for start, end in unbroken for at in range(start + 1, end + 1)}
        return list(pairwise([0, *(end for end in ends if end == len(text) or end not in inside)]))

    def spans(self, text: str) -> list[Span]:
        ends = [end for _, end in self._sentences.spans(text)]
        return self._joined(text, ends, self._unbroken.spans(text))

    def row(self, text: str) -> RowScan:
        found = self._sentences.row(text)
        if text.isascii() or len(found[0]) < 2:
            return found
        unbroken = zip(*self._unbroken.row(text)[:2], strict=True)
        return row_scan(self._joined(text, found[1], unbroken))

    def tokens(self, text: str) -> list[str]:
        if text.isascii() or not self._unbroken.tokens(text):
            return self._sentences.tokens(text)
        return [text[start:end] for start, end in zip(*self.row(text)[:2], strict=True)]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        texts = Texts(data, offsets)
        found = texts.scan(self._sentences)
        several = texts.take(np.flatnonzero(found.counts() > 1))
        if not len((unbroken := several.scan(self._unbroken)).starts):
            return found
        latest = np.searchsorted(unbroken.starts, found.starts) - 1
        begins = (latest < 0) | (found.starts > unbroken.ends.take(latest))
        begins[found.rows[:-1][found.counts() > 0]] = True
        return found.keep(begins)._replace(ends=found.ends[np.append(begins[1:], True)])

    def kernel_for(self, texts: Strings) -> None:
        return None

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        return self._sentences.column_path(run)
