"""The methods that make a dataset."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from wordspan.core.errors import check_choice, check_count, check_flag
from wordspan.core.limits import MAX_ROW_ITEMS
from wordspan.dataset.from_columns import Memory, table_of
from wordspan.dataset.from_files import Files
from wordspan.dataset.from_generator import Generated
from wordspan.dataset.methods.base import DatasetBase, distinct_names
from wordspan.dataset.randomness import checked_seed
from wordspan.dataset.shards.manifest import SPLITS
from wordspan.dataset.shards.source import Shards
from wordspan.io.atomic import is_url, path_text
from wordspan.io.listing import expand_paths
from wordspan.io.options import ErrorMode, ReadFormat, ReadOptions, TextUnit
from wordspan.io.paths import StrPath
from wordspan.io.schema.naming import Names


class SourceMethods(DatasetBase):
    @classmethod
    def from_files(
        cls,
        paths: StrPath | Iterable[StrPath],
        *,
        format: ReadFormat | None = None,
        encoding: str | None = None,
        errors: ErrorMode = "strict",
        types: Mapping[str, str] | None = None,
        unit: TextUnit = "line",
        delimiter: str | None = None,
        skip_rows: int | None = None,
        column_names: Sequence[str] | None = None,
        header: bool | Literal["auto"] = "auto",
        sheet: str | int | None = None,
        columns: Names | None = None,
        quote: str | None = "auto",
        escape: str | None = None,
        path_column: str | None = None,
        partitions: bool = True,
        storage_options: Mapping[str, Any] | None = None,
    ) -> Self:
        """Read rows from files, globs, folders or standard input.

        Compressed files (gzip, bzip2, xz, Zstandard) are recognized by their content, and zip and
        tar archives are read as folders. ``docs/files.md`` has the details.

        Args:
            paths: A file, a glob, a folder, any fsspec URL, ``"-"`` for standard input, or a list
                of them. Globs and folders are read in sorted order. Read-me, licence and metadata
                files beside data of another kind are left out, with a warning.
            format: ``"text"``, ``"csv"``, ``"tsv"``, ``"jsonl"``, ``"json"``, ``"parquet"``,
                ``"arrow"``, ``"npy"`` or ``"xlsx"``. By default each file's suffix decides, and an
                unknown suffix means text, which gives one column named ``text``.
            encoding: The name of a Python text encoding, such as ``"gb18030"``. By default it is
                detected.
            errors: What to do with damaged data. ``"strict"`` raises an error, ``"replace"`` puts
                U+FFFD for bad bytes, and ``"skip"`` leaves out bad rows. The last two warn.
            types: The types to convert columns to, by name, such as ``"int64"``, ``"float32"``,
                ``"bool"`` or ``"list<string>"``. Without it, cells of CSV, TSV and xlsx are
                strings.
            unit: What makes one row of a text file: a ``"line"``, a ``"paragraph"`` (the lines
                between blank lines) or the whole ``"file"``.
            delimiter: The character between the cells of CSV or TSV. By default it is detected.
            skip_rows: How many lines to pass over above the header, or above the data in text and
                JSON Lines. By default a title above a header is detected; 0 turns that off.
            column_names: Names for a table that has no header, or for the one column of text.
            header: Whether a table's first row names its columns. ``"auto"`` takes it so, unless
                ``column_names`` is given, and raises an error if the row looks like data.
            sheet: A workbook sheet's name, or its position from 0. The default is the one sheet
                that has cells, or that has the ``columns``.
            columns: Read only these, in this order. The others are not typed, and cannot fail.
                ``"meta.url"`` names a nested field, and is the column's name too.
            quote: The character that encloses cells of CSV or TSV, or ``None`` if none does.
                ``"auto"`` takes ``"``, unless a TSV shows that its quotes are ordinary text.
            escape: A character, such as a backslash, that makes the next one ordinary text.
            path_column: The name of a column to add, with the path of each row's file as it was
                found, such as ``"corpus/pos/1.txt"`` or ``"corpus.zip/pos/1.txt"``.
            partitions: Whether folders named ``key=value`` give a column of text for each key.
            storage_options: For URLs, what fsspec passes to their file system.

        Returns:
            A dataset of the files' rows. The files are found now, and read again in each epoch.

        Example:
            >>> import wordspan as ws
            >>> from pathlib import Path
            >>> _ = Path("reviews.csv").write_text("label,review\\n1,good\\n")
            >>> list(ws.Dataset.from_files("reviews.csv", types={"label": "int64"}))
            [{'label': 1, 'review': 'good'}]
        """
        options = ReadOptions(
            format=format,
            encoding=encoding,
            errors=errors,
            types=types,
            unit=unit,
            delimiter=delimiter,
            skip_rows=skip_rows,
            column_names=column_names,
            header=header,
            sheet=sheet,
            columns=columns,
            quote=quote,
            escape=escape,
            path_column=path_column,
            partitions=partitions,
        )
        return cls(Files(expand_paths(paths, storage_options), options))

    @classmethod
    def from_shards(
        cls,
        folder: StrPath,
        length: int,
        *,
        split: Literal["train", "validation"] = "train",
        shuffle: bool = True,
        seed: int | None = 0,
        storage_options: Mapping[str, Any] | None = None,
    ) -> Self:
        """Read rows of ids from what ``write_shards`` wrote.

        Rows are found by their index. So resuming, ``skip``, ``take``, ``shard`` and ``to_torch``
        read only their own, also through ``map``, ``batch`` and ``repeat``.

        Args:
            folder: The folder, or any fsspec URL.
            length: How many ids make a row. Fewer than this many are left over at the very end.
            split: ``"train"`` or ``"validation"``.
            shuffle: Whether each epoch has a new order of the whole corpus.
            seed: The same seed gives the same order for the same epoch. ``None`` draws a seed.
            storage_options: For a URL, what fsspec passes to its file system.

        Returns:
            A dataset with the column ``input_ids``, as ``int32``. A shard that is missing or short
            is an error.

        Example:
            >>> import wordspan as ws
            >>> _ = ws.Dataset.from_columns({"ids": [[1, 2], [3]]}).write_shards("ids", separator=0)
            >>> list(ws.Dataset.from_shards("ids", 2, shuffle=False))
            [{'input_ids': [1, 2]}, {'input_ids': [0, 3]}]
        """
        check_choice("split", split, SPLITS)
        check_flag("shuffle", shuffle)
        path, length = path_text(folder), check_count("length", length, maximum=MAX_ROW_ITEMS)
        path = path if is_url(path) else os.path.abspath(os.path.expanduser(path))
        shards = Shards(
            path, length, split, checked_seed(seed) if shuffle else None, storage_options
        )
        shards.check()
        return cls(shards)

    @classmethod
    def from_columns(cls, columns: Any) -> Self:
        """Wrap a dict of columns, or a pandas, Polars or Arrow table.

        Args:
            columns: A table, or a dict from names to lists or arrays of one length.

        Returns:
            A dataset of those rows, held in memory.

        Example:
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"text": ["a", "b"], "label": [0, 1]}))
            [{'text': 'a', 'label': 0}, {'text': 'b', 'label': 1}]
        """
        return cls(Memory(table_of(columns)))

    @classmethod
    def from_generator(cls, source: Any, column_names: Names | None = None) -> Self:
        """Take tuples or dicts from a generator function, an iterable or an indexable object.

        Args:
            source: What gives the rows. A function or a class is called again for each epoch; an
                iterator serves only one. A row is a dict, a tuple with a value for each column, or
                a bare value if there is one column.
            column_names: The name of each column. It may be left out if the rows are dicts.

        Returns:
            A dataset of those rows. It reads the source up to about a thousand rows ahead.

        Example:
            >>> import wordspan as ws
            >>> def squares():
            ...     for n in (2, 3):
            ...         yield n, n * n
            >>> list(ws.Dataset.from_generator(squares, ["n", "square"]))
            [{'n': 2, 'square': 4}, {'n': 3, 'square': 9}]
        """
        return cls(Generated(source, distinct_names("column_names", column_names)))
