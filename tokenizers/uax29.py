"""The rules of Unicode's UAX #29 as patterns. Comments give its rule numbers."""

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
