"""Stop lists, in the forms that people publish.

Any text may be a stop word, ``#`` and ``|`` included. So a form is taken only if the whole file
fits it, and otherwise each line is a word.
"""

import os
import re
from collections.abc import Iterable, Mapping

from wordspan.core.errors import DataError, InputTypeError, show
from wordspan.io.paths import StrPath
from wordspan.io.words.word_files import (
    NUMBER,
    WordReader,
    count_separator,
    json_in,
    name_of_file,
    without_quotes,
)
from wordspan.io.words.word_values import items_of, refuse_file_names, without_count

Words = StrPath | Iterable[StrPath | tuple[str, float]]

_COMMENT = re.compile(r"(?:^|\s)(?:#+|//|;+)\s+\S")
_SNOWBALL_COMMENT = re.compile(r"\w['\u2019]?\s+\||^\|\s+\w")
_LETTERS = r"[^\W\d_]"

# What makes a line unlikely to be one token, and the share of the lines that must be so.
_DOUBTS = (
    (rf"{_LETTERS}.*\t|\t.*{_LETTERS}", "has a tab in it", 0.0),
    (r"\w\s+(?:#|//|;|\|)\s*\w", "seems to end in a comment", 0.0),
    (r"\w['\"]?(?:[,;\uff0c\u3001]\s*['\"]?[^\W\d]+['\"]?){2}", "seems to hold several words", 0.0),
    (rf"{_LETTERS}[ ,;]+{NUMBER}$|^\d+[ ,]+{_LETTERS}", "seems to have a count in it", 0.5),
    (r"^(['\"])\w.*\1,?$|\w[,;]$", "has quotes or a separator around its word", 0.5),
    (r"^(?:\S+ +){4}", "seems to hold several words", 0.5),
)


def read_words(option: str, source: object, reader: WordReader) -> tuple[str, ...]:
    """Distinct words in sorted order, so that equal sets are equal options in every process."""
    if isinstance(source, str | os.PathLike):
        return tuple(sorted(set(_words_in_file(source, reader))))
    if isinstance(source, Mapping):
        source = tuple(source)
    items = items_of(option, source, "a list of words, or a path")
    if not isinstance(source, tuple) and _are_lines(items):
        return tuple(sorted(set(_words_in_lines(option, [str(i).rstrip("\r\n") for i in items]))))
    words: set[str] = set()
    for item in map(without_count, items):
        if not isinstance(item, str | os.PathLike):
            raise InputTypeError(f"{option} holds {show(item)}; pass strings or Paths.")
        words.update([str(item)] if isinstance(item, str) else _words_in_file(item, reader))
    if isinstance(source, list):  # a tuple, as transforms store their words, is taken as it is
        refuse_file_names(option, items)
    ended = sorted(word for word in words if word.endswith("\n") and word.strip())
    if ended and not isinstance(source, tuple):
        raise DataError(
            f"{option}: {show(ended[0])} has a line end, and matches no token; strip it."
        )
    return tuple(sorted(words))


def _are_lines(items: list[object]) -> bool:
    """As ``readlines`` gives them. A list of words may hold a line end as a word of its own."""
    texts = [item for item in items if isinstance(item, str)]
    is_ended = all(text.endswith("\n") for text in texts[:-1])
    return texts == items and is_ended and any(t.endswith("\n") and t.strip() for t in texts)


def _words_in_file(path: StrPath, reader: WordReader) -> list[str]:
    return _words_in_lines(name_of_file(path), [line or "" for line in reader.lines(path)])


def _words_in_lines(name: str, given: list[str]) -> list[str]:
    if (content := json_in("\n".join(given))) is not None:
        return _words_in_json(name, content)
    stripped = (line.strip().lstrip("\ufeff") for line in given)
    lines = {number: line for number, line in enumerate(stripped, 1) if line}
    if _is_snowball(list(lines.values())):
        return _snowball_words(given, lines)
    lines = _without_counts(_without_comments(lines))
    _refuse_doubts(name, lines)
    return list(lines.values())


def _words_in_json(name: str, content: list[object] | dict[str, object]) -> list[str]:
    words = []
    for item in map(without_count, items_of(name, content, "a list")):
        if not isinstance(item, str):
            raise DataError(
                f"{name} is JSON, and holds {show(item)} where a word should be. Save the one "
                "list of words that you want as a file of its own."
            )
        words.append(item)
    return words


def _is_snowball(lines: list[str]) -> bool:
    """Snowball's lists have comments after ``|``, and nothing but words before it."""
    if not any(map(_SNOWBALL_COMMENT.search, lines)):
        return False
    words = (word for line in lines for word in line.partition("|")[0].split())
    return all(re.search(r"\w", word) for word in words) and not any(
        re.match(r"\S+\|\S", line) for line in lines
    )


def _snowball_words(given: list[str], lines: dict[int, str]) -> list[str]:
    rows = {number: line.partition("|")[0].split() for number, line in lines.items()}
    bar = ["|"] if "|" in given else []  # alone on a line, it is a word as in any other list
    return [word for words in rows.values() for word in words] + bar


def _without_comments(lines: dict[int, str]) -> dict[int, str]:
    """A comment is a mark, a space and more text. It cannot be told from a phrase among phrases."""
    cut = {number: _COMMENT.split(line, 1)[0].strip() for number, line in lines.items()}
    if any(" " in line.partition("\t")[0].strip() for line in cut.values()):
        return lines
    return {number: line for number, line in cut.items() if line}


def _without_counts(lines: dict[int, str]) -> dict[int, str]:
    """Also without the quotes and commas that stand around every word."""
    words = list(lines.values())
    if mark := count_separator(words):
        firsts = [
            (w.partition(mark) if mark == "\t" else w.rpartition(mark))[0].strip() for w in words
        ]
        words = words if all(map(str.isdecimal, firsts)) else firsts
    elif all(re.fullmatch(r".*[^,;][,;]+", word) for word in words):
        words = [word.rstrip(",;") for word in words]
    return dict(zip(lines, without_quotes(words), strict=True))


def _refuse_doubts(name: str, lines: dict[int, str]) -> None:
    # A few hundred characters show a line's form, and keep the search short.
    unusual = {number: line[:200] for number, line in lines.items() if not line.isalpha()}
    for pattern, problem, share in _DOUBTS:
        found = [number for number, line in unusual.items() if re.search(pattern, line)]
        if len(found) > share * len(lines):
            raise DataError(
                f"{name}, line {found[0]}: {show(lines[found[0]])} {problem}. Write each word "
                "alone on its line or, if this is one word, save the list as JSON."
            )
