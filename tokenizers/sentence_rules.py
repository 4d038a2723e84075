"""What English, Chinese and Japanese add to Unicode's rules for sentences, as patterns.

Each pattern is a run of parts that do not end a sentence, and then an ending. An abbreviation is
such a part, and not a lookbehind, which would keep the pattern off the scan kernel. No part looks
further than the next of its kind, so the patterns are linear on ``regex`` too.
"""

from typing import Literal

Language = Literal["en", "zh", "ja"]

_DOT, _STOP = r"\p{SB=ATerm}", r"\p{SB=ATerm}\p{SB=STerm}"
_LINE_END = r"\r\n\x85\u2028\u2029"
_SPACE, _UPPER, _LOWER = r"\p{SB=Sp}", r"\p{SB=Upper}", r"\p{SB=Lower}"
_COMMA = r"\p{SB=SContinue}"
_IGNORED = r"\p{SB=Extend}\p{SB=Format}"
_STOPS = f"[{_STOP}] [{_STOP}{_IGNORED}]*+"
# Unicode's class Close holds the opening quotes and brackets too.
_CLOSER = rf"""[\p{{Pe}}\p{{Pf}}"'＂＇{_IGNORED}]"""
_BREAK = r"(?: \r\n | \r(?!\n) | [\n\x85\u2028] )"
_GAP = f"{_SPACE}* (?: {_BREAK} {_SPACE}* )?"  # white space with no blank line in it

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
_QUOTATION = rf"""
    (?: {_enclosed("「", "」")} | {_enclosed("『", "』")} | {_enclosed("（", "）")} )
    (?={_PARTICLE})
  | [!?！？]++ (?={_QUOTING})
  | {_STOPS} {_CLOSER}+ (?={_QUOTING})
"""


def _english(more_parts: str = "") -> str:
    smiley = r"[:;] -? [()DP] (?!\S)"
    return rf"""(?x)
        \s* (?: [0-9]{{1,2}} \. (?={_SPACE}) )?                 # the number of a list's item
        (?: {more_parts}
            (?<![\w'’.@/&-])
            (?: {_any_of(_TITLES)} \.
              | {_any_of(_BEFORE_NUMBERS)} \. (?= {_GAP} [0-9] )
              | {_any_of(_SHORTENED)} \. (?! {_CLOSER}* {_GAP} {_UPPER} )
              | (?! [ap]\.m\. | [AP]\.M\. | I\.\s )
                (?: (?: [A-Za-z] \. ){{2,4}} | St \. | {_UPPER} \. )
                (?! {_GAP} {_any_of(_OPENERS)} [\ '’] ) )
          | [^{_STOP}{_LINE_END}]
          | {_BREAK} (?! {_SPACE}* [{_LINE_END}] )               # a wrapped line
          | [.!?]+ {_CLOSER}* (?= [{_UPPER}{_LOWER}0-9_/=&%*-] )  # 3.2, or an address
          | \.\.+ (?= {_GAP} (?: [{_LOWER}0-9] | I [\ '’] ) )    # a pause
          | {_STOPS} {_CLOSER}+ (?= {_GAP} {_LOWER} )            # "Go!" she said
          | {_STOPS} {_CLOSER}* (?= {_SPACE}* (?!{smiley}) [,;:，、；：{_STOP}] )
        )*
        (?: {_STOPS} {_CLOSER}* (?: {_SPACE}* {smiley} | {_SPACE}+ [)\]] (?!\S) )? )? \s*
    """


def _east_asian(more_parts: str) -> str:
    """Unicode's rules, whose numbers the comments give, with opening marks left to what follows."""
    marks = f"[{_IGNORED}]*+"
    ending = f"[{_STOP}] {_CLOSER}*+ (?: {_SPACE} [{_SPACE}{_IGNORED}]*+ )?"
    no_letter = rf"[^\p{{SB=OLetter}}{_UPPER}{_LOWER}{_LINE_END}{_STOP}]"
    return rf"""(?x)
        (?: {more_parts}
          | [{_UPPER}{_LOWER}] {marks} {_DOT} {marks} (?={_UPPER})  # SB7
          | [^{_STOP}{_LINE_END}]
          | {_DOT} (?= {marks} \p{{SB=Numeric}} | {no_letter}*+ {_LOWER} )  # SB6, SB8
          | {ending} (?=[{_COMMA}{_STOP}])                          # SB8a
        )* (?: {ending} )? (?: \r\n | [{_LINE_END}] )?
    """


def language_pattern(language: Language) -> str:
    if language == "en":
        return _english()
    return _east_asian(_NESTED_TITLE if language == "zh" else f"{_TITLE} | {_QUOTATION}")


def mixed_pattern() -> str:
    """For a text whose language nobody has named. The three sets of rules seldom meet."""
    return _english(f"{_TITLE} | {_STOPS} {_CLOSER}+ (?={_QUOTING}) |")
