"""Works out the encoding of text that does not say what it is."""

import codecs
import re
import unicodedata
from typing import NamedTuple

SAMPLE_BYTES = 2**16

# UTF-32 LE's mark starts with UTF-16 LE's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"\x84\x31\x95\x33", "gb18030"),
)
_LEGACY = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r"),
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
)
# How each double-byte encoding writes its punctuation and its most frequent characters.
_EVERYDAY = {
    "gb18030": rb"[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]",
    "big5": rb"[\xa1-\xc6].",
    "cp932": rb"[\x81-\x83\x88-\x98].",
    "euc_jp": rb"[\xa1\xa3-\xa5\xb0-\xcf].",
    "cp949": rb"[\xa1\xa3\xb0-\xc8][\xa1-\xfe]",
}
_READINGS_SHOWN = 5
_READING_CHARACTERS = 16
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


class Guess(NamedTuple):
    encoding: str
    likely: str | None = None  # what to suggest if ``encoding`` fails


def marked_encoding(head: bytes) -> str | None:
    return next((name for mark, name in _MARKS if head.startswith(mark)), None)


def unmarked_utf16(head: bytes) -> str | None:
    """UTF-16 shows by its line ends; a NUL alone is only a character."""
    head = head[:SAMPLE_BYTES]
    if b"\0" not in head or len(head) < 8 or len(head) % 2:
        return None
    for encoding in ("utf-16-le", "utf-16-be"):
        text = _decode(head, encoding)
        line_ends = text.count("\n") + text.count("\r")
        if not line_ends or "\0" in text or "\ufffd" in text:
            continue
        mostly_latin = head.count(0) >= 0.6 * len(text)
        if mostly_latin or _decode(head, "utf-8").count("\ufffd") > line_ends:
            return encoding
    return None


def guess_encoding(data: bytes) -> Guess:
    """Judge bytes that start at a character and are not all ASCII."""
    first = re.search(rb"[\x80-\xff]", data)
    start = max(0, first.start() - 256) if first else 0
    sample = data[start : start + SAMPLE_BYTES]
    text = _decode(sample, "utf-8")
    invalid = text.count("\ufffd") - sample.count("\ufffd".encode())
    if not invalid:
        return Guess("utf-8")
    # Some characters of a double-byte text are valid UTF-8 by chance; in a short one, many.
    valid = len(_NON_ASCII.findall(text)) - invalid
    chinese = _is_chinese(sample)
    if valid > 3 * invalid or (valid >= invalid and (not chinese or _is_one_script(text))):
        return Guess("utf-8", "gb18030" if chinese else None)
    if chinese:
        return Guess("gb18030")
    return _guess_legacy(sample)


def readings(block: bytes, position: int, likely: str | None) -> list[tuple[str, str]]:
    """Encodings that make sense of the bytes from the line of ``position`` on, each with a sample.

    A short text is valid in many encodings, and only its reader can tell which is right.
    """
    start = max(block.rfind(b"\n", 0, position), block.rfind(b"\r", 0, position)) + 1
    start = max(start, position - 256)
    sample = block[start : start + SAMPLE_BYTES]
    ranked = []
    for encoding in _LEGACY:
        text = _decode(sample, encoding)
        first = _NON_ASCII.search(text)
        if first is None or "\ufffd" in text:
            continue
        is_likely = (
            likely is not None and codecs.lookup(likely).name == codecs.lookup(encoding).name
        )
        sense = _everyday_share(text[: first.start() + 2000], encoding)
        if sense >= 0.7 or is_likely:
            shown = text[max(0, first.start() - 6) :].splitlines()[0][:_READING_CHARACTERS]
            ranked.append((-sense - 0.25 * is_likely, encoding not in _EVERYDAY, encoding, shown))
    ranked.sort(key=lambda reading: reading[:2])
    distinct: dict[str, str] = {}
    for _, _, encoding, shown in ranked:
        distinct.setdefault(shown, encoding)
    return [(encoding, shown) for shown, encoding in distinct.items()][:_READINGS_SHOWN]


def _everyday_share(text: str, encoding: str) -> float:
    """The share of the characters beyond ASCII that ordinary text in this encoding would have."""
    characters = _NON_ASCII.findall(text)
    if encoding in _EVERYDAY:
        codes = (character.encode(encoding, "replace") for character in characters)
        return sum(bool(re.fullmatch(_EVERYDAY[encoding], code)) for code in codes) / len(
            characters
        )
    # A wrong code page gives symbols, capitals inside words, and Latin words of accents alone.
    words = re.findall(r"[^\W\d_]+", text)
    usual = (
        word
        for word in words
        if (word[1:] == word[1:].lower() or word.isupper())
        and (len(word) < 3 or (min(word) < "\x80") == (max(word) < "\u0250"))
    )
    return len(_NON_ASCII.findall("".join(usual))) / len(characters)


def _is_one_script(text: str) -> bool:
    """Bytes that are UTF-8 only by chance give a jumble of alphabets."""
    letters = [letter for letter in _NON_ASCII.findall(text) if letter != "\ufffd"]
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in letters}
    return max(letters) < "\u0180" or min(letters) >= "\u2000" or len(scripts) == 1


def _decode(sample: bytes, encoding: str) -> str:
    """Decode, leaving out a character that the end of the sample cuts."""
    final = len(sample) < SAMPLE_BYTES
    return codecs.getincrementaldecoder(encoding)("replace").decode(sample, final)


def _is_chinese(sample: bytes) -> bool:
    """Nearly any bytes decode as GB18030, so ask whether the result is everyday Chinese.

    Statistical detectors need more text than a short dictionary has.
    """
    text = _decode(sample, "gb18030")
    characters = _NON_ASCII.findall(text)
    total = len(characters)
    if total < 2 or text.count("\ufffd") > total // 100:
        return False
    inside_words = len(re.findall(r"(?<=[A-Za-z])[^\x00-\x7f](?![^\x00-\x7f])", text))
    frequent = late = punctuation = foreign = 0
    for character in characters:
        code = character.encode("gb18030")
        in_gb2312 = len(code) == 2 and code[1] >= 0xA1
        if in_gb2312 and 0xB0 <= code[0] <= 0xD7:  # its 3,755 most frequent characters
            frequent += 1
            late += code[0] > 0xC8
        elif in_gb2312 and 0xA1 <= code[0] <= 0xA3:
            punctuation += 1
        elif len(code) == 2 and not "\u4e00" <= character <= "\u9fff":
            foreign += 1
    # Korean's syllables fill the same rows, but stop at 0xC8; 40% of Chinese lies beyond.
    korean = frequent >= 10 and late < frequent / 20
    return (
        frequent + punctuation >= 0.5 * total
        and frequent + punctuation >= 2
        and foreign <= 0.1 * total
        and inside_words <= total / 2
        and not korean
    )


def _guess_legacy(sample: bytes) -> Guess:
    from charset_normalizer import from_bytes

    if len(sample) == SAMPLE_BYTES:
        sample = sample[: sample.rfind(b"\n") + 1] or sample
    high = len(re.findall(rb"[\x80-\xff]", sample))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    matches = list(from_bytes(sample, cp_isolation=list(_LEGACY)))
    if in_runs < high / 4:
        # Lone high bytes are accents or damage; nothing tells which, or which code page.
        fits = not matches or any("cp1252" in match.could_be_from_charset for match in matches)
        return Guess("utf-8", "cp1252" if fits or high < 64 else matches[0].encoding)
    if not matches:
        return Guess("utf-8")
    best, *rivals = matches
    clear_lead = all(
        rival.chaos > best.chaos + 0.05 or rival.coherence < best.coherence - 0.1
        for rival in rivals
    )
    varied = len(set(sample) - set(range(128))) >= 20
    if high >= max(200, len(sample) / 4) and varied and best.chaos < 0.05 and clear_lead:
        return Guess(best.encoding)
    return Guess("utf-8", best.encoding)
