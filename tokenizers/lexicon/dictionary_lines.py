"""Reading the lines of a dictionary, however they were laid out."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress

from wordspan.core.errors import DataError, OptionError, show
from wordspan.core.limits import MAX_FREQUENCY, MAX_WORD_CHARACTERS
from wordspan.tokenizers.lexicon.tagset import TAGS

Entry = tuple[str, int | None, str | None]  # a word, its frequency and its tag

_OWN_TAGS = frozenset(TAGS)
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_GAP = re.compile("([ \u3000\xa0]+)")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")
_COMMA_SEPARATED = re.compile(r".*(.)[,;][0-9]+(?:[,;][A-Za-z]*)?")
_TAGS_WITH_COUNTS = re.compile(r"(\S+)((?:\s+[A-Za-z]+\s+[0-9]{1,18}){2,})")
_FIELD_IN_WORD = re.compile(r"[\u4e00-\u9fff] +(?:[\u4e00-\u9fff#|;]|//|(?:[0-9]+|[a-z]+)$)")
_AS_CELLS = re.compile(r'".*[\u4e00-\u9fff].*"[,;]*|.*[\u4e00-\u9fff]"?[,;]+[a-z]{0,3}')
_LAYOUT = "Write a word, then if wanted a whole number and a tag; a tab ends a word for certain."


class _Unreadable(Exception):
    pass


def parse_lines(
    lines: Iterable[str], source: str, *, is_main: bool = False, first_line: int = 1
) -> tuple[list[Entry], str]:
    """The entries, and a warning about doubtful lines if there were any."""
    entries: list[Entry] = []
    doubts: list[str] = []
    for number, line in enumerate(lines, first_line):
        fields = line.split()
        if len(fields) == 2 and len(line) < 60 and len(fields[1]) < 19 and fields[1].isdecimal():
            entries.append((fields[0].lstrip("\ufeff"), int(fields[1]), None))  # the usual line
            if entries[-1][0]:
                continue
            entries.pop()
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            (word, frequency, tag), doubt = _parse_line(line)
            if is_main and frequency is None and not doubt:
                raise _Unreadable("has no frequency, which a main dictionary needs.")
            if not is_main and "\t" not in line and (problem := _unlikely(word)):
                raise _Unreadable(problem)
            if len(word) > MAX_WORD_CHARACTERS or (frequency or 0) > MAX_FREQUENCY:
                raise _Unreadable(
                    f"is past the limits of {MAX_WORD_CHARACTERS} characters and a frequency of "
                    f"{MAX_FREQUENCY:.0e}."
                )
        except _Unreadable as error:
            raise DataError(f"{source}, line {number}: {show(line)} {error} {_LAYOUT}") from None
        if doubt:
            doubts.append(f"line {number} ({show(word)}: {show(doubt)})")
        entries.append((word, frequency, tag))
    more = f" and {len(doubts) - 5} more" if len(doubts) > 5 else ""
    warning = f"{source}: kept words whose frequency is unreadable: {', '.join(doubts[:5])}{more}."
    return entries, warning if doubts else ""


def _unlikely(word: str) -> str:
    """Why this is hardly the word that was meant."""
    if " " in word and _FIELD_IN_WORD.search(word):
        return "has a space inside what would be its word."
    return "has quotes or commas, as a spreadsheet saves them." if _AS_CELLS.fullmatch(word) else ""


def with_tabs_for_commas(text: str) -> str:
    """A dictionary that a spreadsheet has saved as CSV, if every line is of that form."""
    if "\t" in text or not re.search(r'(?m)^"|[,;]\w*\s*$', text):
        return text
    lines = text.split("\n")
    with suppress(csv.Error):
        delimiter = ";" if text.count(";") > text.count(",") else ","
        rows = [
            next(csv.reader([line.rstrip()], delimiter=delimiter, strict=True)) for line in lines
        ]
        rows = [[cell.strip() for cell in row if cell.strip()] for row in rows]
        is_quoted = all(line.startswith('"') for line in lines if line.strip())
        has_cells = is_quoted or all(delimiter in line for line in lines if line.strip())
        fields = (field for row in rows for field in row[1:])
        if (
            has_cells
            and all(_is_frequency(f) or f.lower() in _OWN_TAGS for f in fields)
            and not any(row[0].isdecimal() for row in rows if row)
        ):
            return "\n".join(map("\t".join, rows))
    return text


def as_line(entry: Entry) -> str:
    """The line of a main dictionary that reads back as this entry."""
    word, frequency, tag = entry
    if frequency is None:
        raise OptionError(f"{show(word)} has no frequency, which a main dictionary needs; add one.")
    if word != word.lstrip("\ufeff").strip() or re.search("[\t\r\n]", word):
        raise OptionError(
            f"a main dictionary cannot hold {show(word)}, with its white space; strip the word, "
            "or make it a user word."
        )
    if tag and not _TAG.fullmatch(tag):
        raise OptionError(f"the tag of {show(word)} is {show(tag)}; pass letters, such as 'n'.")
    return f"{word}\t{frequency}\t{tag}\n" if tag else f"{word}\t{frequency}\n"


def _is_frequency(field: str) -> bool:
    return field.isdecimal() and len(field) < 100


def _tidy_tag(tag: str) -> str:
    return tag.lower() if tag.lower() in _OWN_TAGS else tag


def _parse_line(line: str) -> tuple[Entry, str]:
    """The entry, and what stood in the place of its frequency if that is unreadable."""
    if several := _TAGS_WITH_COUNTS.fullmatch(line):  # HanLP counts a word under each of its tags
        fields = several[2].split()
        if fields[0] in _OWN_TAGS or (_is_han(several[1][-1]) and fields[0].islower()):
            return (several[1], sum(map(int, fields[1::2])), fields[0]), ""
    if "\t" not in line:
        return _parse_spaced(line), ""
    word, _, rest = line.partition("\t")
    word, fields = word.strip(), rest.split()
    if len(fields) == 1 and fields[0].lower() in _OWN_TAGS:  # as in "word 50<tab>n"
        head = _parse_spaced(word) if word[-1].isdecimal() and _is_han(word[0]) else None
        return (*(head or (word, None))[:2], fields[0].lower()), ""
    if len(fields) == 2 and _is_tag_first(*fields):
        fields.reverse()
    if len(fields) > 2 or (len(fields) == 2 and not _TAG.fullmatch(fields[1])):
        raise _Unreadable("has more than a frequency and a tag after its word.")
    tag = _tidy_tag(fields[1]) if len(fields) == 2 else None
    if _is_frequency(fields[0]):
        return (word, int(fields[0]), tag), ""
    return (word, None, tag), fields[0]


def _is_tag_first(first: str, second: str) -> bool:
    if first.lower() in _OWN_TAGS and second.lower() not in _OWN_TAGS:
        return True
    return bool(_TAG.fullmatch(first)) and _is_frequency(second)


def _is_han(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"


def _is_own_tag(field: str, before: str) -> bool:
    """Capitals count only after Chinese, and not as one letter: "Windows NT", "维生素 C"."""
    is_loud = (
        field.lower() in _OWN_TAGS and _is_han(before[-1]) and (len(field) > 1 or field == "N")
    )
    return field in _OWN_TAGS or is_loud


def _parse_spaced(line: str) -> Entry:
    parts = _GAP.split(line)
    fields = parts[::2]

    def word(dropped: int) -> str:
        return "".join(parts[: len(parts) - 2 * dropped])

    if len(fields) > 2 and _is_frequency(fields[-2]) and _TAG.fullmatch(fields[-1]):
        return word(2), int(fields[-2]), _tidy_tag(fields[-1])
    if len(fields) > 1 and _is_frequency(fields[-1]):
        if len(fields) > 2 and _is_own_tag(fields[-2], fields[-3]):
            return word(2), int(fields[-1]), fields[-2].lower()
        return word(1), int(fields[-1]), None
    for field, following in zip(fields[1:], [*fields[2:], "n"], strict=False):
        if _NUMBER.fullmatch(field) and (following in _OWN_TAGS or _is_han(following[0])):
            raise _Unreadable(f"cannot be read from {show(field)} on.")
    if (separated := _COMMA_SEPARATED.fullmatch(line)) and _is_han(separated[1]):
        raise _Unreadable("seems to have commas or semicolons between its fields.")
    if len(fields) > 1 and _is_own_tag(fields[-1], fields[-2]):
        return word(1), None, fields[-1].lower()
    # jieba takes any lower-case word for a tag. After Latin letters it is the rest of a phrase.
    if len(fields) == 2 and re.fullmatch("[a-z]+", fields[1]) and any(map(_is_han, fields[0])):
        return fields[0], None, fields[1]
    return line, None, None
