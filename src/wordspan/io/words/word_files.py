"""The one reader of word files: dictionaries, stop lists, vocabularies, IDF tables and vectors."""

import os
import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar, get_args

from wordspan.core.errors import check_choice, phrase
from wordspan.io import streams
from wordspan.io.decoding import SURROGATE, TextFile, input_advice
from wordspan.io.faults import SKIPPED, Faults
from wordspan.io.options import check_encoding
from wordspan.io.paths import StrPath, path_text

Errors = Literal["strict", "replace", "skip"]

Line = TypeVar("Line", str, str | None)

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"

COUNTED = re.compile(rf'("[^"]+"|[^ ,;]+|[,;])([ ,;]) *{NUMBER} *')
_QUOTED = re.compile(r"""(["'])(.+)\1[,;]*""")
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

    def _advice(self, likely: str | None) -> str:
        naming = (
            f"Mend the line, or name the file's encoding, as in --word-encoding {likely or 'gbk'}"
        )
        hint = f" (it may be in {likely})" if likely else ""
        converting = f"Mend the line, or save the file as UTF-8{hint}"
        python = str(input_advice(likely)) if self.has_options else converting
        return phrase(python=python, command_line=naming)

    def stream(self, path: StrPath, by_line: bool = True) -> Generator[str | None, None, None]:
        """Each line with its end. ``None`` holds the place of a line that is skipped.

        Unless ``by_line``, many lines may come as one.
        """
        with streams.open_source(path_text(path)) as source:
            faults = Faults(source.name, self.errors)
            encoding = self.encoding or (path.encoding if isinstance(path, WordFile) else None)
            file = TextFile(source, encoding, faults, False)
            is_cut = by_line or self.errors == "skip"
            lines = file.lines(self._advice) if is_cut else file.decoded_blocks(self._advice)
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
        return "".join(" \n" if line is None else line for line in self.stream(path, False))

    def table(self, path: StrPath) -> str:
        """As ``text``, for lines of a word and its fields. Comment lines are left blank too."""
        return "".join(
            " \n" if line is None or _COMMENT_IN_TABLE.match(line) else line
            for line in self.stream(path)
        )


def name_of_file(path: StrPath) -> str:
    return str(os.fspath(path))


def without_quotes(lines: Sequence[Line]) -> Sequence[Line]:
    """The words, if every line is one in quotes, as a spreadsheet or a program's source has it."""
    found = [line and line.strip() and _QUOTED.fullmatch(line.strip()) for line in lines]
    if not all(match for match, line in zip(found, lines, strict=True) if line and line.strip()):
        return lines
    pairs = zip(found, lines, strict=True)
    return [m[2].replace(m[1] * 2, m[1]) if isinstance(m, re.Match) else line for m, line in pairs]


def count_separator(lines: Sequence[str]) -> str:
    """What stands between the word and its count, if every line has one.

    "Windows 10" and "1,000" are words, so a space needs two such lines, and some word a letter.
    """
    if has_counts_after_tabs(list(lines)):
        return "\t"
    found = list(map(COUNTED.fullmatch, lines))
    marks = {match and match[2] for match in found}
    has_letters = any(match and re.search(r"[^\W\d]", match[1]) for match in found)
    if len(marks) != 1 or not has_letters or (marks == {" "} and len(lines) < 2):
        return ""
    return marks.pop() or ""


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
