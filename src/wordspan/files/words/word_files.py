"""The one reader of word files: dictionaries, stop lists, vocabularies, IDF tables and vectors."""

import os
import re
from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, get_args

from wordspan.core.errors import DataError, Mention, check_choice, keyword, message_of, phrase, warn
from wordspan.files.notices import Faults
from wordspan.files.options import check_encoding
from wordspan.files.plain_text.text_decoding import SURROGATE, Decoder
from wordspan.files.storage import streams
from wordspan.files.storage.paths import StrPath, path_text

Errors = Literal["strict", "replace", "skip"]

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"

_EXPORT = "save the words as a text file, one on each line"
_NOT_TEXT = {
    rb"PK\x03\x04|PK\x05\x06": (
        f"a zip archive or a workbook; unpack it and pass the file inside, or {_EXPORT}"
    ),
    rb"(?s).{257}ustar[\0 ]": "a tar archive; unpack it and pass the file inside",
    rb"PAR1\x15": f"a Parquet file; {_EXPORT}",
    rb"ARROW1\x00\x00": f"an Arrow file; {_EXPORT}",
    rb"\xd0\xcf\x11\xe0\xa1\xb1": f"an old Office file; {_EXPORT}",
}
_COUNT_AFTER_TAB = re.compile(rf"\t *{NUMBER} *(?:\t|$)")
# "# 5" and "# x 5" are entries for the word "#", so neither a number nor a tag starts a comment.
_COMMENT_IN_TABLE = re.compile(rf"\s*(?:#+|//)\s+(?!{NUMBER}(?:\s+\w+)?\s*$|[a-z]\w?[\s\d]*$)\S")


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

    def stream(self, path: StrPath) -> Generator[str | None, None, None]:
        """Each line with its end. ``None`` holds the place of a line that is skipped."""
        with streams.open_source(path_text(path)) as source:
            faults = Faults(source.name, self.errors)
            lines = _WordDecoder(source, self, faults).lines()
            try:
                for number, line in enumerate(lines, 1):
                    if self.errors == "skip" and SURROGATE.search(line):
                        faults.skipped.add(number)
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


class _WordDecoder(Decoder):
    """Gives advice that fits a word file.

    On the command line, ``--encoding`` and ``--errors`` are for the input, and no flag is for word
    files. There the advice is to convert the file.
    """

    def __init__(self, source: streams.Source, reader: WordReader, faults: Faults) -> None:
        super().__init__(source, reader.encoding, faults)
        self._has_options = reader.has_options

    def _advice(self, with_options: str, without: str) -> str:
        return phrase(python=with_options if self._has_options else without, command_line=without)

    def _read_signature(self, head: bytes) -> None:
        for signature, advice in _NOT_TEXT.items():
            if re.match(signature, head):
                raise DataError(f"{self.faults.name} is not text but {advice}.")
        super()._read_signature(head)

    def _announce(self) -> None:
        if self._encoding not in (None, "utf-8"):
            confirm = keyword("encoding", self._encoding)
            warn(
                f"{self.faults.name} is not UTF-8; reading it as {self._encoding.upper()}. "
                + self._advice(
                    f"Pass {confirm} to confirm that, or name another encoding.",
                    "Save it as UTF-8 to be sure of its words.",
                )
            )

    def _bad_byte(self, block: bytes, position: int, first_line: int) -> DataError:
        message = message_of(super()._bad_byte(block, position, first_line))
        problem = re.split(r"(?<=\.) (?=If the file is in|Mend the line)", message)[0]
        named = (part for part in message.parts if isinstance(part, Mention))
        likely = [str(m.value) for m in named if m.name == "encoding" and m.value is not ...]
        hint = f" (it may be in {' or '.join(likely)})" if likely else ""
        fix = f"{problem} Mend the line, or save the file as UTF-8{hint}."
        return DataError(self._advice(str(message), fix))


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
