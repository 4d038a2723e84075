"""Dictionaries as values: their content, from whatever the user passed."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from wordspan.core.base_transform import Transform
from wordspan.core.context import respellings
from wordspan.core.errors import (
    DataError,
    InputTypeError,
    MissingFileError,
    OptionError,
    check_count,
    refuse_mapping_of_texts,
    show,
    warn,
)
from wordspan.core.limits import MAX_FREQUENCY, MAX_WORD_CHARACTERS
from wordspan.core.values import Value
from wordspan.io.words.word_values import items_of, refuse_file_names
from wordspan.tokenizers.lexicon.dictionary_lines import (
    Entry,
    as_line,
    parse_lines,
    with_tabs_for_commas,
)

if TYPE_CHECKING:
    from wordspan.io.words.word_files import WordReader


class UserWords(Value):
    """Changes to the main dictionary, in order. A frequency of 0 deletes."""

    def __init__(self, entries: Iterable[Entry], *, are_checked: bool = False) -> None:
        self.entries = tuple(
            entries if are_checked else (_checked_entry(w, (n, tag)) for w, n, tag in entries)
        )

    def after(self, earlier: Sequence[Transform]) -> "UserWords":
        """With each word also as these steps respell it."""
        forms = respellings(earlier, (word for word, _, _ in self.entries))
        more = [(forms[word], count, tag) for word, count, tag in self.entries if word in forms]
        return UserWords([*self.entries, *more]) if more else self

    def _options(self) -> dict[str, Any]:
        return {"entries": self.entries}

    def __repr__(self) -> str:
        return f"<{len(self.entries)} user words>"


StrPath = str | os.PathLike[str]
Words = StrPath | Iterable[StrPath | Sequence[object]] | Mapping[str, Any] | UserWords


class MainDictionary(Value):
    def __init__(self, text: str, name: str = "the dictionary") -> None:
        self.text, self.name = str(text), name

    def _options(self) -> dict[str, Any]:
        return {"text": self.text}

    def __repr__(self) -> str:
        return f"<dictionary of {len(self.text)} characters>"

    def parse(self) -> tuple[list[tuple[str, int, str | None]], str]:
        entries, warning = parse_lines(_lines_of(self.text), self.name, is_main=True)
        if not any(frequency for _, frequency, _ in entries):
            raise OptionError(f"{self.name} has no word with a frequency above 0; add one.")
        return [(word, 1 if n is None else n, tag) for word, n, tag in entries], warning


def _lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def main_dictionary(source: Any, reader: "WordReader") -> MainDictionary | None:
    if source is None or isinstance(source, MainDictionary):
        return source
    if isinstance(source, str | os.PathLike):
        content = _read(source, reader)
        if isinstance(content, str):
            return MainDictionary(content, str(os.fspath(source)))
    else:
        content = _entries_of("dictionary", source, reader)
    return MainDictionary("".join(map(as_line, content)))


def user_entries(source: Any, reader: "WordReader") -> list[Entry]:
    if isinstance(source, UserWords):
        return list(source.entries)
    if not isinstance(source, str | os.PathLike):
        return _entries_of("the user dictionary", source, reader)
    try:
        content = _read(source, reader)
    except MissingFileError as error:
        raise MissingFileError(f"{error} If that is a word, put it in a list.") from None
    if isinstance(content, str):
        return _parsed(_lines_of(content), str(os.fspath(source)))
    return content


def _read(path: str | os.PathLike[str], reader: "WordReader") -> str | list[Entry]:
    """The file's text, or its entries if it is JSON."""
    from wordspan.io.words.word_files import json_in

    text = reader.table(path)
    if (content := json_in(text)) is None:
        return with_tabs_for_commas(text)
    try:
        return _entries_of("the JSON", content, reader)
    except (InputTypeError, OptionError) as error:
        raise DataError(f"{os.fspath(path)}: {error}") from None


def _entries_of(option: str, source: object, reader: "WordReader") -> list[Entry]:
    if isinstance(source, Mapping):
        return [_checked_entry(word, value) for word, value in source.items()]
    wanted = "a path, a list of lines or of Paths, or a mapping from words to frequencies"
    items = items_of(option, source, wanted)
    if isinstance(source, list):
        refuse_file_names(option, items)
    return list(_listed_entries(option, items, reader))


def _listed_entries(option: str, items: list[object], reader: "WordReader") -> Iterator[Entry]:
    for number, item in enumerate(items, 1):
        match item:
            case str():
                yield from _parsed(_lines_of(item), option, number)
            case os.PathLike():
                yield from user_entries(item, reader)
            case [word, value]:
                yield _checked_entry(word, (None, value) if _is_tag(value) else value)
            case [word, frequency, tag]:
                yield _checked_entry(word, (frequency, tag))
            case _:
                raise InputTypeError(
                    f"{option}'s item {number} is {show(item)}; pass a line or a Path, or a word "
                    "and its frequency as a pair."
                )


def _is_tag(value: object) -> bool:
    return isinstance(value, str) and value.isascii() and value.isalpha()


def _parsed(lines: list[str], source: str, first_line: int = 1) -> list[Entry]:
    entries, warning = parse_lines(lines, source, first_line=first_line)
    if warning:
        warn(warning)
    return entries


def _checked_entry(word: Any, value: Any) -> Entry:
    frequency, tag = value if isinstance(value, tuple | list) and len(value) == 2 else (value, None)
    if frequency is not None:
        frequency = check_count(f"the frequency of {show(word)}", frequency, 0)
        if frequency > MAX_FREQUENCY:
            raise OptionError(f"the frequency of {show(word)} is above {MAX_FREQUENCY:.0e}.")
    if not isinstance(tag, str | None):
        raise InputTypeError(f"the tag of {show(word)} is {show(tag)}; pass a string.")
    return checked_word(word), frequency, tag


def checked_word(word: Any) -> str:
    if not isinstance(word, str):
        raise InputTypeError(f"the word {show(word)} is not a string; pass it as one.")
    if not 0 < len(word) <= MAX_WORD_CHARACTERS:
        raise OptionError(f"the word {show(word)} must have 1 to {MAX_WORD_CHARACTERS} characters.")
    return str(word)


def checked_words(option: str, words: Any) -> tuple[str, ...]:
    """Literal words, in one order however they came."""
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputTypeError(f"{option} is {show(words)}; pass a list of words.")
    refuse_mapping_of_texts(option, words)
    return tuple(sorted(set(map(checked_word, words))))
