"""The one reader of word files: dictionaries, stop lists, vocabularies, IDF tables and vectors."""

import os
import re
from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, get_args

from wordspan.core.errors import check_choice, phrase
from wordspan.io import streams
from wordspan.io.decoding import SURROGATE, TextFile, encoding_advice
from wordspan.io.faults import SKIPPED, Faults
from wordspan.io.options import check_encoding
from wordspan.io.paths import StrPath, path_text

Errors = Literal["strict", "replace", "skip"]

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"

_COUNT_AFTER_TAB = re.compile(rf"\t *{NUMBER} *(?:\t|$)")
# "# 5" and "# x 5" are entries for the word "#", so neither a number nor a tag starts a comment.
_COMMENT_IN_TABLE = re.compile(rf"\s*(?:#+|//)\s+(?!{NUMBER}(?:\s+\w+)?\s*$|[a-z]\w?[\s\d]*$)\S")


@dataclass(frozen=True)
class WordFile(os.PathLike[str]):
    """A path that brings its encoding along, from the command line to whichever step reads it."""

    path: str
    encoding: str | None

    def __fspath__(self) -> str:
        return self.path

    __str__ = __fspath__


@dataclass(frozen=True)
class WordReader:
    """How word files are decoded. Transforms keep the words that it gives, and never the reader.

    Attributes:
        has_options: Whether the caller takes ``encoding`` and ``errors``, so advice may name them.
    """

    encoding: str | None = None
    errors: Errors = "strict"
    has_options: bool = True

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        check_choice("errors", self.errors, get_args(Errors))

    def _encoding_for(self, path: StrPath) -> str | None:
        if isinstance(path, WordFile) and path.encoding and not self.encoding:
            return path.encoding
        return self.encoding

    def _advice(self, likely: str | None) -> str:
        converting = (
            "Mend the line, or save the file as UTF-8" + f" (it may be in {likely})" * bool(likely)
        )
        naming = (
            f"Mend the line, or name the file's encoding, as in --word-encoding {likely or 'gbk'}"
        )
        python = str(encoding_advice(likely)) if self.has_options else converting
        return phrase(python=python, command_line=naming)

    def stream(self, path: StrPath) -> Generator[str | None, None, None]:
        """Each line with its end. ``None`` holds the place of a line that is skipped."""
        with streams.open_source(path_text(path)) as source:
            faults = Faults(source.name, self.errors)
            lines = TextFile(source, self._encoding_for(path), faults, False).lines(self._advice)
            try:
                for number, line in enumerate(lines, 1):
                    if self.errors == "skip" and SURROGATE.search(line):
                        faults.note(SKIPPED, [number])
                        yield None
                    else:
                        yield line
            except GeneratorExit:  # the caller has read enough
                pass
            faults.report()

    def lines(self, path: StrPath) -> list[str | None]:
        """As ``stream``, without the line ends."""
        return [line and line.rstrip("\r\n") for line in self.stream(path)]

    def text(self, path: StrPath) -> str:
        """The whole file. A skipped line is left blank, so that the others keep their numbers."""
        return "".join(" \n" if line is None else line for line in self.stream(path))

    def table(self, path: StrPath) -> str:
        """As ``text``, for lines of a word and its fields. Comment lines are left blank too."""
        return "".join(
            " \n" if line is None or _COMMENT_IN_TABLE.match(line) else line
            for line in self.stream(path)
        )


def name_of_file(path: StrPath) -> str:
    return str(os.fspath(path))


def has_counts_after_tabs(lines: list[str]) -> bool:
    """Whether each line is a word, a tab and more fields. Published lists mistype a few counts."""
    if not all(line.find("\t") > 0 for line in lines):
        return False
    return sum(1 for line in lines if _COUNT_AFTER_TAB.search(line)) > 0.9 * len(lines)


def json_in(text: str) -> list[object] | dict[str, object] | None:
    """The list or the dict that the whole text spells. ``[]`` and ``[1]`` are words like others."""
    if not re.match(r'\s*(?:\[\s*){1,2}"|\s*\{\s*"', text):
        return None
    import json

    try:
        content: list[object] | dict[str, object] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return content


def as_path(path: StrPath) -> "os.PathLike[str]":
    """In a list of words, a ``str`` would be a word."""
    return WordFile(path, None) if isinstance(path, str) else path
