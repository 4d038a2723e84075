"""The errors and the warning that users catch. Messages stay beside their checks."""

import sys
import warnings
from collections.abc import Collection, Iterable


class WordspanError(Exception):
    """Base of every error that wordspan raises on purpose."""


class OptionError(WordspanError, ValueError):
    """An option has a value that cannot work."""


class DataError(WordspanError, ValueError):
    """A row or a file holds something that cannot be read or written."""


class InputTypeError(WordspanError, TypeError):
    """A cell, a column or an argument is of the wrong type."""


class ColumnError(WordspanError, KeyError, ValueError):
    """A column is missing, or it is unclear which one is meant."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class UnknownTokenError(DataError, KeyError):
    """A token or an id is not in the vocabulary."""

    __str__ = Exception.__str__


class FileError(WordspanError, OSError):
    """A file cannot be opened, read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A path or a glob names no file."""


class MatchTimeoutError(WordspanError, TimeoutError):
    """A pattern that runs on the ``regex`` module took too long on a row."""


class MissingExtraError(WordspanError, ImportError):
    """An optional library is not installed."""


class ExhaustedError(WordspanError, RuntimeError):
    """A source or an iterator has been used up, and cannot start again."""


class WorkerError(WordspanError, RuntimeError):
    """A worker process died."""


class WordspanWarning(UserWarning):
    """Something that the user should know, though the work goes on."""


def show(value: object, limit: int = 60) -> str:
    """Quote a user's value for a message: short, with control characters escaped."""
    if isinstance(value, str | bytes | list | tuple) and len(value) > limit:
        value = value[:limit]
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, or nothing."""
    import difflib

    nearest = difflib.get_close_matches(name, list(choices), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def warn(message: str) -> None:
    """Issue a notice from the line of the user's code that led to it."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("wordspan."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WordspanWarning, stacklevel=level)


def check_choice(option: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        hint = did_you_mean(str(value), map(str, choices))
        listed = ", ".join(map(repr, choices))
        raise OptionError(f"{option} is {show(value)}; choose one of {listed}.{hint}")


def check_flag(option: str, value: object) -> None:
    if not isinstance(value, bool):
        raise InputTypeError(f"{option} is {show(value)}; pass True or False.")


def check_count(option: str, value: object, minimum: int = 1) -> int:
    """Return ``value`` as an ``int``; NumPy's integers count too."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputTypeError(f"{option} is {show(value)}; pass a whole number.")
    count: int = value.__index__()
    if count < minimum:
        raise OptionError(f"{option} is {count}; it must be at least {minimum}.")
    return count
