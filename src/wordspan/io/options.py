"""The options of the readers and the writers, and the formats that suffixes stand for."""

import codecs
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import wordspan
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_choice,
    check_count,
    check_flag,
    keyword,
    option,
    phrase,
    show,
)
from wordspan.core.values import PickledByName
from wordspan.io.atomic import StorageOptions, StrPath

TableFormat = Literal["text", "csv", "tsv", "jsonl", "json", "parquet", "arrow"]
NumberFormat = Literal["npy", "bin"]  # one column of number lists
WriteFormat = Literal[TableFormat, NumberFormat]
ReadFormat = Literal[TableFormat, "npy", "xlsx"]
ErrorMode = Literal["strict", "replace", "skip"]
TextUnit = Literal["line", "paragraph", "file"]

TABLE_FORMATS, NUMBER_FORMATS = get_args(TableFormat), get_args(NumberFormat)
WRITE_FORMATS, READ_FORMATS = get_args(WriteFormat), get_args(ReadFormat)
ERROR_MODES, UNITS = get_args(ErrorMode), get_args(TextUnit)
TYPE_NAMES = (
    *("string", "bool", "float32", "float64"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("date32", "timestamp[s]", "timestamp[ms]", "timestamp[us]", "timestamp[ns]"),
)
LIST_TYPE = re.compile(r"list<(.+)>")

_FORMAT_BY_SUFFIX = {
    **{f".{name}": name for name in READ_FORMATS},
    ".txt": "text",
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".feather": "arrow",
    ".ipc": "arrow",
    ".xlsm": "xlsx",
}
# The formats that have a use for each option. An error suggests the first.
_USERS = {
    **dict.fromkeys(["delimiter", "quote", "escape"], ("csv", "tsv")),
    "unit": ("text",),
    "skip_rows": ("csv", "tsv", "text", "jsonl", "xlsx"),
    "column_names": ("csv", "tsv", "text", "jsonl", "json", "npy", "xlsx"),
    "sheet": ("xlsx",),
}
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(PickledByName):
    """How to read a file. An option that a format has no use for does not affect it."""

    format: str | None = None
    encoding: str | None = None
    errors: str = "strict"
    types: Mapping[str, str] | None = field(default=None, hash=False)
    unit: str = "line"
    delimiter: str | None = None
    skip_rows: int | None = None
    column_names: Sequence[str] | None = None
    sheet: str | int | None = None
    header: bool | str = "auto"
    columns: Sequence[str] | None = None
    quote: str | None = "auto"
    escape: str | None = None
    path_column: str | None = None
    partitions: bool = True
    # Not the user's: a column that will be needed, though all are read.
    text_column: str | None = None
    # Not the user's: the rows are bound for JSON, so values other than strings stay JSON text.
    keeps_json: bool = False

    def __post_init__(self) -> None:
        if self.format is not None:
            check_choice("format", self.format, READ_FORMATS)
        check_encoding(self.encoding)
        check_choice("errors", self.errors, ERROR_MODES)
        check_choice("unit", self.unit, UNITS)
        if self.types is not None:
            object.__setattr__(self, "types", _checked_types(self.types))
        if self.delimiter is not None:
            object.__setattr__(self, "delimiter", _checked_delimiter(self.delimiter))
        if self.skip_rows is not None:
            object.__setattr__(
                self, "skip_rows", check_count("skip_rows", self.skip_rows, 0, 2**62)
            )
        if self.column_names is not None:
            object.__setattr__(
                self, "column_names", _checked_names("column_names", self.column_names)
            )
        if self.sheet is not None and not isinstance(self.sheet, str):
            object.__setattr__(self, "sheet", check_count("sheet", self.sheet, 0))
        if self.columns is not None:
            names = [self.columns] if isinstance(self.columns, str) else self.columns
            object.__setattr__(self, "columns", _checked_names("columns", names))
        if self.quote not in ("auto", None):
            _check_mark("quote", self.quote, self.delimiter)
        if self.escape is not None:
            _check_mark("escape", self.escape, self.delimiter)
        if self.path_column is not None and not (
            isinstance(self.path_column, str) and self.path_column
        ):
            raise InputTypeError(
                option("path_column") + f" is {show(self.path_column)}; pass a name."
            )
        check_flag("partitions", self.partitions)
        if self.header != "auto":
            check_flag("header", self.header)

    @property
    def wanted(self) -> list[str]:
        """The columns that the file is known to have, which help to find its header."""
        return [*(self.columns or ()), *(self.types or ()), *filter(None, [self.text_column])]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(wordspan._restore_attributes(ReadOptions, state))


@dataclass(frozen=True)
class WriteOptions:
    """How to write a file. ``width`` is the length that rows would have, for one that gets none."""

    format: str
    delimiter: str = " "
    escape_formulas: bool = True
    bom: bool = False
    dtype: Any = None
    storage_options: StorageOptions = None
    width: int = 0

    def __post_init__(self) -> None:
        if self.format == "xlsx":
            fix = "write .csv with " + keyword("bom", True) + ", which Excel opens."
            raise OptionError("xlsx can be read but not written; " + fix)
        check_choice("format", self.format, WRITE_FORMATS)
        check_flag("escape_formulas", self.escape_formulas)
        check_flag("bom", self.bom)
        if not isinstance(self.delimiter, str):
            raise InputTypeError(
                option("delimiter") + f" is {show(self.delimiter)}; pass a string."
            )
        if self.bom and self.format not in ("text", "csv", "tsv"):
            raise OptionError(
                option("bom") + f" is for CSV, TSV and text; {self.format} must not have one."
            )
        if self.dtype is not None and self.format not in NUMBER_FORMATS:
            raise OptionError(option("dtype") + f" is for npy and bin, not for {self.format}.")


def suffix_for(format: str) -> str:
    return ".txt" if format == "text" else f".{format}"


def check_all_used(options: ReadOptions, formats: set[str]) -> None:
    """An option that no file has a use for shows that the files are read in the wrong format."""
    for name, users in _USERS.items():
        is_harmless = name in ("delimiter", "quote", "escape", "sheet") and "text" not in formats
        is_stated = getattr(options, name) != getattr(ReadOptions, name)
        if is_stated and formats.isdisjoint(users) and not is_harmless:
            likely = "tsv" if "tsv" in users and options.delimiter == "\t" else users[0]
            raise OptionError(
                option(name) + f" applies to {', '.join(users)}, but the input is read as "
                f"{' and '.join(sorted(formats))}. Leave it out, or name the format, as in "
                + keyword("format", likely)
                + "."
            )


def compression_of(path: StrPath) -> str | None:
    """The compression suffix of ``path``, such as ``".gz"``."""
    suffix = os.path.splitext(path)[1].lower()
    return suffix if suffix in _COMPRESSION_SUFFIXES else None


def format_of(path: StrPath) -> str | None:
    """The format that the suffix names, under any compression suffix."""
    return _FORMAT_BY_SUFFIX.get(_suffix_of(path))


def output_format_of(path: StrPath) -> str:
    """As ``format_of``, with the formats that are only written."""
    name = _suffix_of(path)[1:]
    if format := name if name in NUMBER_FORMATS else format_of(path):
        return format
    raise OptionError(
        f"The suffix of {path!r} names no format; use one such as .txt or .jsonl, or pass "
        + phrase(python="the format", command_line="-f")
        + f" with one of {', '.join(WRITE_FORMATS)}."
    )


def _suffix_of(path: StrPath) -> str:
    if compression_of(path):
        path = os.path.splitext(path)[0]
    return os.path.splitext(path)[1].lower()


def format_for(path: str, options: ReadOptions) -> str:
    """The format in which a file is read."""
    return options.format or format_of(path) or "text"


def check_encoding(encoding: str | None) -> None:
    if encoding is None:
        return
    try:
        "".encode(encoding)  # refuses codecs such as "hex", which lookup accepts
        codecs.lookup(encoding)
    except (LookupError, TypeError, ValueError):
        raise OptionError(
            option("encoding") + f" is {show(encoding)}, which is not a text encoding; "
            "pass one such as 'utf-8', 'gb18030' or 'cp1252'."
        ) from None


def _checked_types(types: object) -> dict[str, str]:
    if not isinstance(types, Mapping) or not all(isinstance(name, str) for name in types):
        raise InputTypeError(
            option("types") + f" is {show(types)}; pass a dict such as {{'label': 'int64'}}."
        )
    for column, name in types.items():
        while isinstance(name, str) and (nested := LIST_TYPE.fullmatch(name)):
            name = nested[1]
        check_choice(f"The type of {column!r}", name, TYPE_NAMES)
    return dict(types)


def _checked_delimiter(delimiter: object) -> str:
    if delimiter == r"\t":  # as a shell passes it
        return "\t"
    if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n':
        raise OptionError(
            option("delimiter")
            + f" is {show(delimiter)}; pass one character, not a quote or a line end."
        )
    return delimiter


def _check_mark(name: str, mark: object, delimiter: str | None) -> None:
    if not isinstance(mark, str) or len(mark) != 1 or mark in f"\r\n{delimiter or ''}":
        raise OptionError(
            option(name) + f" is {show(mark)}; pass one character, not the delimiter or a line end."
        )


def _checked_names(name: str, names: object) -> tuple[str, ...]:
    if (
        isinstance(names, str)
        or not isinstance(names, Sequence)
        or not all(isinstance(item, str) for item in names)
    ):
        raise InputTypeError(option(name) + f" is {show(names)}; pass a list of strings.")
    if not names or len(set(names)) < len(names):
        raise OptionError(option(name) + f" is {show(names)}; pass one distinct name per column.")
    return tuple(names)
