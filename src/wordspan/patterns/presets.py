"""``PATTERNS``: patterns for things that texts often hold.

None has a flag at its start, so they can be joined with ``|``. None takes the Han, kana or Thai
beside it.
"""

from types import MappingProxyType

# The inside of a set: the scripts that put no spaces between words, with the marks that kana share.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u30fc\uff70\uff9e\uff9f"
)
SPACED_LETTER = rf"[^\W{UNSPACED}]"  # a word character of any other script

_WORD = "0-9A-Za-z_"
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
# The escapes from \uff0b on are full-width forms. The full-width comma is also the comma of Chinese
# prose, so it groups only full-width digits.
_SIGN, _POINT, _WIDE_DIGIT = r"[-+\uff0d\uff0b]", r"[.\uff0e]", r"[\uff10-\uff19]"
_DASH, _SLASH = r"[-\uff0d]", r"[/\uff0f]"

# In the order in which kept patterns take their turn: a date is no longer there for "number" to
# cut.
PATTERNS = MappingProxyType(
    {
        "url": (
            rf"(?:(?:[Hh][Tt][Tt][Pp][Ss]?|[Ff][Tt][Pp])://|(?<![{_WORD}])[Ww][Ww][Ww]\.)"
            rf"[{_WORD}\-.~:/?#\[\]@!$&'()*+,;=%]*[{_WORD}/#=%~-]"
        ),
        "email": rf"(?<![{_WORD}.%+-])[{_WORD}.%+-]+@[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+",
        "mention": rf"(?<![{_WORD}.%+@-])@[{_WORD}]+",
        # Where there are no spaces, only a second # shows where a tag ends.
        "hashtag": (
            rf"(?:#[{UNSPACED}]\w*#"
            rf"|(?<!{SPACED_LETTER})(?<![&#])#[0-9_]*[^\W\d_{UNSPACED}]{SPACED_LETTER}*)"
        ),
        "ipv4": rf"(?<![{_WORD}.]){_OCTET}(?:\.{_OCTET}){{3}}(?![{_WORD}]|\.[0-9])",
        "date": (
            rf"(?<!\d)(?:(?:\d{{4}}{_DASH}\d\d?{_DASH}\d\d?|\d{{4}}{_SLASH}\d\d?{_SLASH}\d\d?"
            rf"|\d{{4}}{_POINT}\d\d?{_POINT}\d\d?|\d\d?{_SLASH}\d\d?{_SLASH}\d{{4}})(?!\d)"
            r"|\d{4}年\d\d?月(?:\d\d?[日号])?|\d\d?月\d\d?[日号])"
        ),
        "time": (
            r"(?<![0-9:])(?:[01]?[0-9]|2[0-4])[:\uff1a][0-5][0-9](?:[:\uff1a][0-5][0-9])?(?![0-9])"
            r"(?: ?[AaPp](?:[Mm](?![A-Za-z])|\.[Mm]\.))?"
        ),
        # With a country code, in the groups of North America or East Asia, or a Chinese mobile.
        "phone": (
            rf"(?<![{_WORD}+])(?:\+[1-9](?:[ .-]?\(?[0-9]\)?){{6,13}}[0-9]"
            r"|(?:1[ .-])?(?:\([0-9]{2,4}\) ?|[0-9]{3}[ .-])[0-9]{3,4}[ .-][0-9]{4}"
            r"|0[0-9]{1,3}(?:-[0-9]{7,8}|[ -][0-9]{3,4}[ -][0-9]{4})|1[3-9][0-9]{9})(?![0-9])"
        ),
        "number": (
            rf"(?<![A-Za-z\d.]){_SIGN}?"
            rf"(?:(?:\d{{1,3}}(?:,\d{{3}})+|{_WIDE_DIGIT}{{1,3}}(?:\uff0c{_WIDE_DIGIT}{{3}})+)"
            rf"(?!\d)(?:{_POINT}\d+)?|\d+(?:{_POINT}\d+)+|\d++(?![A-Za-z]))"
            rf"(?:[eE\uff45\uff25]{_SIGN}?\d+)?[%％]?"
        ),
    }
)
