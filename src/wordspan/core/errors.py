"""The errors and the warning that users catch. Messages stay beside their checks.

A message that mentions an option is joined with ``+`` from plain text and ``option`` or
``keyword``, so that the command line can show a flag in that place:

>>> from wordspan.core.errors import Mention, keyword
>>> message = "row 3: " + ("it is empty; pass " + keyword("errors", "skip") + ".")
>>> message
"row 3: it is empty; pass errors='skip'."
>>> [part.name for part in message.parts if isinstance(part, Mention)]
['errors']

An f-string or ``str.join`` keeps the words alone. To put text around an error's message, add it
to ``message_of(error)``.
"""

import reprlib
import sys
import warnings
from collections.abc import Collection, Iterable, Mapping
from numbers import Number
from typing import NamedTuple

from wordspan.core.limits import MAX_COUNT, MAX_NESTING


class WordspanError(Exception):
    """Base of every error that wordspan raises on purpose.

    Only its subclasses are raised. Each is also the built-in error that Python would raise.

    Example:
        >>> import wordspan as ws
        >>> try:
        ...     ws.Truncate(0)
        ... except ws.WordspanError as error:
        ...     print(error)
        max_seq_len is 0; it must be at least 1.
    """


class OptionError(WordspanError, ValueError):
    """An option has a value that cannot work.

    Raised when a transform, a dataset or a reader is given that value, or options that clash.

    Example:
        >>> import wordspan as ws
        >>> ws.JiebaTokenizer(mode="ful")
        Traceback (most recent call last):
        wordspan.core.errors.OptionError: mode is 'ful'; ... Did you mean 'full'?
    """


class DataError(WordspanError, ValueError):
    """A row or a file holds something that cannot be read or written.

    Raised when the work reaches that place. The message names the row or the line.

    Example:
        >>> import wordspan as ws
        >>> ws.ToNumber("int32").batch(["1", "two"])
        Traceback (most recent call last):
        wordspan.core.errors.DataError: row 1: 'two' is not a whole number...
    """


class InputTypeError(WordspanError, TypeError):
    """A cell, a column or an argument is of the wrong type.

    Raised when, for example, a tokenizer gets a number, or a list in place of one text.

    Example:
        >>> import wordspan as ws
        >>> ws.SimpleSpaceSplit()(7)
        Traceback (most recent call last):
        wordspan.core.errors.InputTypeError: SimpleSpaceSplit takes a text, not the int 7...
    """


class ColumnError(WordspanError, KeyError, ValueError):
    """A column is missing, or it is unclear which one is meant.

    Raised when a name matches no column or several, or an output would overwrite a column.

    Example:
        >>> import wordspan as ws
        >>> list(ws.Dataset.from_columns({"text": ["a"]}).select("txet"))
        Traceback (most recent call last):
        wordspan.core.errors.ColumnError: There is no column 'txet'; ... Did you mean 'text'?
    """

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class UnknownTokenError(DataError, KeyError):
    """A token or an id is not in the vocabulary.

    Raised by a ``Vocab``, and by a ``Lookup`` that has no ``unknown_token``.

    Example:
        >>> import wordspan as ws
        >>> ws.Vocab.from_list(["tide"])["moon"]
        Traceback (most recent call last):
        wordspan.core.errors.UnknownTokenError: the token 'moon' is not in the vocabulary...
    """

    __str__ = Exception.__str__


class FileError(WordspanError, OSError):
    """A file cannot be opened, read or written.

    Raised when the system refuses, as for a missing permission or a full disk.

    Example:
        >>> import wordspan as ws
        >>> ws.Vocab.from_list(["tide"]).save(".")
        Traceback (most recent call last):
        wordspan.core.errors.FileError: Cannot write ...
    """


class MissingFileError(FileError, FileNotFoundError):
    """A path or a glob names no file.

    Raised when an input, a word list or a model is looked for and not found.

    Example:
        >>> import wordspan as ws
        >>> ws.Vocab.from_file("absent.txt")
        Traceback (most recent call last):
        wordspan.core.errors.MissingFileError: No file matches 'absent.txt'...
    """


class MatchTimeoutError(WordspanError, TimeoutError):
    r"""A pattern that runs on the ``regex`` module took too long on a row.

    Raised after ``timeout`` seconds. A pattern that runs on the kernel never raises it.

    Example:
        >>> import wordspan as ws
        >>> ws.RegexTokenizer(pattern=r"(a|aa)+\1$", timeout=0.01)("a" * 60 + "!")
        Traceback (most recent call last):
        wordspan.core.errors.MatchTimeoutError: the pattern ... took more than 0.01 s on this row...
    """


class MissingExtraError(WordspanError, ImportError):
    """An optional library is not installed.

    Raised when a feature first needs the library. The message gives the command to install it.

    Example:
        >>> import wordspan as ws
        >>> import sys, unittest.mock
        >>> with unittest.mock.patch.dict(sys.modules, sentencepiece=None):  # as if it were absent
        ...     ws.SentencePieceTokenizer(b"a model")
        Traceback (most recent call last):
        wordspan.core.errors.MissingExtraError: ... pip install ...
    """


class ExhaustedError(WordspanError, RuntimeError):
    """A source or an iterator has been used up, and cannot start again.

    Raised on a second pass over a pipe or a generator object, or after an iterator's last epoch.

    Example:
        >>> import wordspan as ws
        >>> rows = ws.Dataset.from_generator(iter([{"text": "a"}]))
        >>> len(list(rows))
        1
        >>> list(rows)
        Traceback (most recent call last):
        wordspan.core.errors.ExhaustedError: ... is exhausted: it was read before...
    """


class WorkerError(WordspanError, RuntimeError):
    """A worker process died.

    Raised when a worker of ``Dataset.map`` is killed or crashes, or a job fails on Ray.

    Example:
        >>> import wordspan as ws
        >>> import os
        >>> rows = ws.Dataset.from_columns({"text": ["a"]})
        >>> list(rows.map(lambda text: os._exit(1), workers=2))
        Traceback (most recent call last):
        wordspan.core.errors.WorkerError: a worker process died...
    """


class WordspanWarning(UserWarning):
    r"""Something that the user should know, though the work goes on.

    Issued when wordspan guesses, as at an encoding or a header, or leaves rows out.

    Example:
        >>> import wordspan as ws
        >>> import pathlib, warnings
        >>> _ = pathlib.Path("lines.txt").write_bytes(b"good\nbad \xff\n")
        >>> with warnings.catch_warnings(record=True, action="always") as seen:
        ...     rows = list(ws.Dataset.from_files("lines.txt", encoding="utf-8", errors="skip"))
        >>> print(seen[0].message)
        lines.txt: skipped 1 bad row, at line 2.
    """


class Mention(NamedTuple):
    """An option in a message, and the value that the message suggests for it, or ``...``."""

    python: str
    name: str
    value: object = ...


class Phrase(NamedTuple):
    """Words that differ between Python and the command line."""

    python: str
    command_line: str


class Message(str):
    """The text that Python users read, which remembers the parts that it was joined from.

    Being a ``str`` in an error's ``args``, it goes wherever the error goes, pickles included.
    """

    parts: tuple[str | Mention | Phrase, ...]

    def __new__(cls, *parts: str | Mention | Phrase) -> "Message":
        flat = [p for part in parts for p in (part.parts if isinstance(part, Message) else [part])]
        message = super().__new__(cls, "".join(p if isinstance(p, str) else p.python for p in flat))
        message.parts = tuple(flat)
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)


def option(name: str) -> Message:
    """An option's bare name: ``skip_rows`` in Python, ``--skip-rows`` on the command line."""
    return Message(Mention(name, name))


def keyword(name: str, value: object = ...) -> Message:
    """An option as it is passed: ``errors='skip'``, or ``errors=`` if no value is given.

    Inside a list or a dict, ``...`` stands for what the user must fill in.
    """
    return Message(Mention(f"{name}={'' if value is ... else _source(value)}", name, value))


def phrase(*, python: str, command_line: str) -> Message:
    """For the rare sentence that a flag in place of a keyword does not make right."""
    return Message(Phrase(python, command_line))


def _source(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_source(item)}" for key, item in value.items()) + "}"
    return "..." if value is ... else repr(value)


def message_of(error: BaseException) -> Message:
    """``str(error)``, with the options that it mentions. A warning is such an error too."""
    if len(error.args) == 1 and isinstance(error.args[0], Message):
        return error.args[0]
    return Message(str(error))


def show(value: object, limit: int = 60) -> str:
    """Quote a user's value for a message: short, with control characters escaped."""
    if isinstance(value, str | bytes | list | tuple) and len(value) > limit:
        value = value[:limit]
    try:
        text = repr(value)
    except RecursionError:
        text = reprlib.repr(value)
    except ValueError:  # Python writes no number of more than 4,300 digits
        text = "a huge number" if isinstance(value, int) else f"a {type(value).__name__}"
    return text if len(text) <= limit else text[: limit - 1] + "…"


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, or nothing."""
    import difflib

    nearest = difflib.get_close_matches(name, list(choices), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def warn(message: str) -> None:
    """Issue a warning from the line of the user's code that led to it."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("wordspan."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WordspanWarning, stacklevel=level)


class OneWarning:
    """Warns the first time that it is called, from whichever thread. It is true until then."""

    def __init__(self) -> None:
        self._turns = [True]

    def __bool__(self) -> bool:
        return bool(self._turns)

    def __call__(self, message: str) -> None:
        try:
            self._turns.pop()
        except IndexError:
            return
        warn(message)


def _subject(name: str) -> str:
    """The checks take an option's name, or a description such as "the tokenizer"."""
    return option(name) if name.isidentifier() else name


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        hint = did_you_mean(value if isinstance(value, str) else show(value), map(str, choices))
        listed = ", ".join(map(repr, choices))
        raise OptionError(_subject(name) + f" is {show(value)}; choose one of {listed}.{hint}")


def refuse_mapping_of_texts(name: str, value: object) -> None:
    """For an option that takes a list of texts. A loop over a mapping would give its keys."""
    if isinstance(value, Mapping) and not all(isinstance(n, Number) for n in value.values()):
        raise InputTypeError(
            _subject(name) + f" is the mapping {show(value)}, of which only the keys would count. "
            "Pass a list, such as list(mapping.values())."
        )


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise InputTypeError(_subject(name) + f" is {show(value)}; pass True or False.")


def check_count(name: str, value: object, minimum: int = 1, maximum: int = MAX_COUNT) -> int:
    """Return ``value`` as an ``int``; NumPy's integers count too."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputTypeError(_subject(name) + f" is {show(value)}; pass a whole number.")
    count: int = value.__index__()
    if count < minimum:
        raise OptionError(_subject(name) + f" is {show(count)}; it must be at least {minimum}.")
    if count > maximum:
        most = "2**1024" if maximum == MAX_COUNT else f"{maximum:,}"
        raise OptionError(_subject(name) + f" is {show(count)}; it must be at most {most}.")
    return count


def check_nesting(value: object) -> None:
    """Call this on a ``RecursionError``: it raises a clear error if ``value`` is the cause."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = {id(v): v for v in level if isinstance(v, list | tuple | dict)}.values()
        if not holders:
            return
        level = [item for v in holders for item in (v.values() if isinstance(v, dict) else v)]
    raise DataError(
        f"{show(value, 20)} holds itself, or is nested more than {MAX_NESTING} deep. Flatten it."
    ) from None
