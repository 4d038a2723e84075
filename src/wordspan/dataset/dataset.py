"""The public face of datasets."""

import importlib.util
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

import pyarrow as pa

from wordspan.core.compose import Compose
from wordspan.core.containers import is_instance
from wordspan.core.context import in_context
from wordspan.core.errors import (
    InputTypeError,
    MissingExtraError,
    OptionError,
    check_count,
    check_flag,
    option,
    show,
)
from wordspan.core.rows import to_plain
from wordspan.core.support.limits import MAX_ROW_ITEMS, MAX_WORKERS
from wordspan.core.transform import as_transform
from wordspan.dataset import batching, choosing, mapping, ordering, reshaping, sources, writing
from wordspan.dataset.episodes import episodes
from wordspan.dataset.expressions import Where
from wordspan.dataset.flow.frame_intake import table_of
from wordspan.dataset.flow.streaming import reader_of
from wordspan.dataset.generators import Generated
from wordspan.dataset.iterators import DatasetIterator, EpochIterator
from wordspan.dataset.lineage import pad_ids, row_length, steps_before
from wordspan.dataset.node import Batches, Node, Run
from wordspan.dataset.ordering import with_fixed_elements
from wordspan.dataset.padding import Padding
from wordspan.dataset.prefetching import Prefetch
from wordspan.dataset.randomness import checked_seed
from wordspan.io.listing import expand_paths
from wordspan.io.options import ReadOptions, WriteOptions
from wordspan.io.paths import StrPath
from wordspan.io.schema.naming import Names, as_names
from wordspan.io.schema.schemas import concat, settle

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from pyarrow.compute import Expression

ByColumn = Mapping[str, Any] | None
TableFormat = Literal["text", "csv", "tsv", "jsonl", "json", "parquet", "arrow"]
WriteFormat = Literal[TableFormat, "npy", "bin"]
ReadFormat = Literal[TableFormat, "xlsx"]
ErrorMode = Literal["strict", "replace", "skip"]
TextUnit = Literal["line", "paragraph", "file"]


class Dataset:
    """A lazy, immutable description of rows. Nothing is read until it is used.

    Make one with ``from_files``, ``from_columns`` or ``from_generator``. Operations such as ``map``
    give a new dataset and leave this one as it is.

    A ``for`` loop gives the elements. An element is a row, as a dict from column names to values,
    or after batching a dict of NumPy arrays. One pass over all elements is an epoch. Each loop
    takes the next epoch from a counter on this object, which is its only state.

    Example:
        >>> list(Dataset.from_columns({"text": ["a b", None]}).map(ws.simple_space_split))
        [{'text': ['a', 'b']}, {'text': None}]
    """

    def __init__(self, _node: Node) -> None:
        if not isinstance(_node, Node):
            raise InputTypeError("make a Dataset with from_files, from_columns or from_generator.")
        _node.check_depth()
        self._node, self._next_epoch = _node, 0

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
    ) -> "Dataset":
        """Read rows from files, globs, folders or standard input.

        Compressed files (gzip, bzip2, xz, Zstandard) are recognized by their content, and zip and
        tar archives are read as folders. ``docs/files.md`` has the details.

        Args:
            paths: A file, a glob, a folder, any fsspec URL, ``"-"`` for standard input, or a list
                of them. Globs and folders are read in sorted order. Read-me, licence and metadata
                files beside data of another kind are left out, with a warning.
            format: ``"text"``, ``"csv"``, ``"tsv"``, ``"jsonl"``, ``"json"``, ``"parquet"``,
                ``"arrow"`` or ``"xlsx"``. By default each file's suffix decides, and an unknown
                suffix means text, which gives one column named ``text``.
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
            >>> from pathlib import Path
            >>> _ = Path("reviews.csv").write_text("label,review\\n1,good\\n")
            >>> list(Dataset.from_files("reviews.csv", types={"label": "int64"}))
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
        return cls(sources.Files(expand_paths(paths, storage_options), options))

    @classmethod
    def from_columns(cls, columns: Any) -> "Dataset":
        """Wrap a dict of columns, or a pandas, Polars or Arrow table.

        Args:
            columns: A table, or a dict from names to lists or arrays of one length.

        Returns:
            A dataset of those rows, held in memory.

        Example:
            >>> list(Dataset.from_columns({"text": ["a", "b"], "label": [0, 1]}))
            [{'text': 'a', 'label': 0}, {'text': 'b', 'label': 1}]
        """
        return cls(sources.Memory(table_of(columns)))

    @classmethod
    def from_generator(cls, source: Any, column_names: Names | None = None) -> "Dataset":
        """Take tuples or dicts from a generator function, an iterable or an indexable object.

        Args:
            source: What gives the rows. A function or a class is called again for each epoch; an
                iterator serves only one. A row is a dict, a tuple with a value for each column, or
                a bare value if there is one column.
            column_names: The name of each column. It may be left out if the rows are dicts.

        Returns:
            A dataset of those rows. It reads the source up to about a thousand rows ahead.

        Example:
            >>> def squares():
            ...     for n in (2, 3):
            ...         yield n, n * n
            >>> list(Dataset.from_generator(squares, ["n", "square"]))
            [{'n': 2, 'square': 4}, {'n': 3, 'square': 9}]
        """
        return cls(Generated(source, _distinct_names("column_names", column_names)))

    def map(
        self,
        transform: Callable[..., Any] | Sequence[Callable[..., Any]],
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        *,
        threads: int | None = None,
        workers: int | None = None,
    ) -> "Dataset":
        """Transform columns. Outputs replace the inputs, or are added as ``output_columns``.

        Args:
            transform: A transform, or a function that takes one value from each input column. A
                list of them runs in order. A null input gives null without a call.
            input_columns: The name of the column to read, or a list of names. It may be left out if
                there is only one column.
            output_columns: A name for each result, to add it as a new column. By default the
                results replace the inputs. No other column is ever overwritten.
            threads: How many threads run compiled transforms. The default is one for each core.
            workers: How many processes run the transform, which helps a slow Python function. By
                default it runs in this process.

        Returns:
            A dataset with the same rows in the same order, and the new columns.

        Example:
            >>> texts = Dataset.from_columns({"text": ["a b"]})
            >>> list(texts.map(ws.simple_space_split, "text", "tokens"))
            [{'text': 'a b', 'tokens': ['a', 'b']}]
        """
        step = Compose(transform) if isinstance(transform, Sequence) else as_transform(transform)
        inputs = as_names("input_columns", input_columns)
        [step] = in_context([step], steps_before(self._node, inputs[0] if inputs else None))
        mapper = mapping.Mapper(step, inputs, as_names("output_columns", output_columns))
        threads = None if threads is None else check_count("threads", threads)
        workers = None if workers is None else check_count("workers", workers, 0, MAX_WORKERS)
        return Dataset(mapping.Map(self._node, mapper, threads, workers))

    def filter(
        self, predicate: "Callable[..., Any] | Expression", input_columns: Names | None = None
    ) -> "Dataset":
        """Keep the rows for which a function or an expression is true.

        Args:
            predicate: A function that takes one value from each input column. It is called for
                nulls too, and gets them as ``None``. Or a ``pyarrow.compute`` expression, which
                is much faster; a row for which it gives null is left out.
            input_columns: The name of the column to pass to it, or a list of names. It may be left
                out if there is only one column. An expression names its own columns.

        Returns:
            A dataset of the rows that were kept, with all their columns.

        Example:
            >>> list(Dataset.from_columns({"text": ["a", "", None]}).filter(bool))
            [{'text': 'a'}]
        """
        if is_instance(predicate, "pyarrow.compute", "Expression"):
            if input_columns is not None:
                raise OptionError(
                    "an expression names its own columns; leave out "
                    + option("input_columns")
                    + "."
                )
            return Dataset(Where(self._node, predicate))
        as_transform(predicate)
        inputs = as_names("input_columns", input_columns)
        return Dataset(choosing.Filter(self._node, predicate, inputs))

    def explode(self, columns: Names) -> "Dataset":
        """Make a row for each item of these columns of lists. The other columns repeat.

        Args:
            columns: A column's name, or a list of names. In each row, their lists must agree in
                length.

        Returns:
            A dataset with the same columns. An empty or null list gives one row with null.

        Example:
            >>> list(Dataset.from_columns({"n": [1, 2], "word": [["a", "b"], []]}).explode("word"))
            [{'n': 1, 'word': 'a'}, {'n': 1, 'word': 'b'}, {'n': 2, 'word': None}]
        """
        names = _distinct_names("columns", () if columns is None else columns)
        return Dataset(reshaping.Explode(self._unbatched("explode"), names or ()))

    def pack(
        self,
        column: str,
        length: int,
        *,
        separator: str | int | float | None = None,
        drop_remainder: bool = False,
    ) -> "Dataset":
        """Join a column's lists end to end, and cut them into rows of one length.

        Args:
            column: The name of a column of lists, such as ids.
            length: How many items make a row.
            separator: An id or a token to put after each list, even an empty one. A null in place
                of a list adds nothing.
            drop_remainder: Whether to leave out a last row that is too short.

        Returns:
            A dataset with that column alone.

        Example:
            >>> list(Dataset.from_columns({"ids": [[1, 2, 3], [4]]}).pack("ids", 4, separator=0))
            [{'ids': [1, 2, 3, 0]}, {'ids': [4, 0]}]
        """
        if not isinstance(column, str):
            raise InputTypeError(option("column") + f" is {show(column)}; pass one column's name.")
        length, separator = (
            check_count("length", length, maximum=MAX_ROW_ITEMS),
            to_plain(separator),
        )
        if isinstance(separator, bool) or not isinstance(separator, str | int | float | None):
            raise InputTypeError(
                option("separator") + f" is {show(separator)}; pass one id or token."
            )
        check_flag("drop_remainder", drop_remainder)
        rows = self._unbatched("pack")
        return Dataset(reshaping.Pack(rows, column, length, separator, drop_remainder))

    def select(self, columns: Names, *more: str) -> "Dataset":
        """Keep these columns, in this order.

        Args:
            columns: A column's name, or a list of names.
            *more: Further names.

        Returns:
            A dataset with only those columns.

        Example:
            >>> list(Dataset.from_columns({"a": [1], "b": [2], "c": [3]}).select("c", "a"))
            [{'c': 3, 'a': 1}]
        """
        names = _distinct_names("columns", [*(as_names("columns", columns) or ()), *more])
        return Dataset(mapping.Select(self._node, names or ()))

    def rename(
        self, input_columns: Mapping[str, str] | Names, output_columns: Names | None = None
    ) -> "Dataset":
        """Rename columns, given a dict, or the old names and the new.

        Args:
            input_columns: A dict from old names to new ones, or an old name, or a list of them.
            output_columns: The new name for each old one. It is not used with a dict.

        Returns:
            A dataset with the same columns in the same order, under their new names.

        Example:
            >>> list(Dataset.from_columns({"a": [1], "b": [2]}).rename({"a": "label"}))
            [{'label': 1, 'b': 2}]
        """
        if isinstance(input_columns, Mapping):
            output_columns, input_columns = list(input_columns.values()), list(input_columns)
        old = as_names("input_columns", input_columns) or ()
        new = as_names("output_columns", output_columns) or ()
        if len(old) != len(new):
            raise OptionError(
                f"{show(old)} cannot be renamed to {show(new)}; give a name for each."
            )
        return Dataset(mapping.Rename(self._node, tuple(zip(old, new, strict=True))))

    def shuffle(self, buffer_size: int, seed: int | None = 0) -> "Dataset":
        """Shuffle within a buffer of this many elements, in a new order each epoch.

        Args:
            buffer_size: How many elements wait in memory to be drawn from. The shuffle is complete
                if the buffer can hold them all.
            seed: The same seed gives the same order for the same epoch. ``None`` draws a seed at
                random.

        Returns:
            A dataset of the same elements in a random order.

        Example:
            >>> shuffled = Dataset.from_columns({"n": [0, 1, 2, 3]}).shuffle(4, seed=1)
            >>> [row["n"] for row in shuffled]
            [2, 1, 0, 3]
        """
        size = check_count("buffer_size", buffer_size)
        return Dataset(ordering.Shuffle(self._node, size, checked_seed(seed)))

    def repeat(self, count: int | None = None) -> "Dataset":
        """Read the source this many times, or without end. Nothing is cached.

        Args:
            count: How many times to go through the elements. ``None`` or -1 means without end.

        Returns:
            A dataset whose one epoch holds all the rounds. Reading it fails if a round is empty.

        Example:
            >>> [row["n"] for row in Dataset.from_columns({"n": [1, 2]}).repeat(2)]
            [1, 2, 1, 2]
        """
        return Dataset(ordering.Repeat(self._node, _count_or_all("count", count, 1)))

    def take(self, count: int) -> "Dataset":
        """Keep the first elements.

        After ``shuffle``, with no ``repeat`` between, it keeps the elements of epoch 0, in a new
        order each epoch. So it never has an element that ``skip`` with the same count has.

        Args:
            count: How many elements to keep, or -1 for all.

        Returns:
            A dataset of at most ``count`` elements.

        Example:
            >>> list(Dataset.from_columns({"n": [1, 2, 3]}).take(2))
            [{'n': 1}, {'n': 2}]
        """
        most = _count_or_all("count", count, 0)
        if most is None:
            return Dataset(self._node)
        return Dataset(with_fixed_elements(choosing.Take(self._node, most), across_repeat=False))

    def skip(self, count: int) -> "Dataset":
        """Leave out the first elements. After ``shuffle`` they are those that ``take`` keeps.

        Args:
            count: How many elements to leave out.

        Returns:
            A dataset of the remaining elements, if any.

        Example:
            >>> list(Dataset.from_columns({"n": [1, 2, 3]}).skip(2))
            [{'n': 3}]
        """
        rest = choosing.Skip(self._node, check_count("count", count, 0))
        return Dataset(with_fixed_elements(rest, across_repeat=False))

    def shard(self, num_shards: int, shard_id: int) -> "Dataset":
        """Keep every ``num_shards``-th element, from number ``shard_id`` on.

        After ``shuffle``, a shard keeps its elements of epoch 0, in a new order each epoch.

        Args:
            num_shards: How many parts the elements are dealt into, such as one for each machine.
            shard_id: Which part to keep, counted from 0.

        Returns:
            A dataset of that part's elements.

        Example:
            >>> [row["n"] for row in Dataset.from_columns({"n": [0, 1, 2, 3, 4]}).shard(2, 1)]
            [1, 3]
        """
        count, index = (
            check_count("num_shards", num_shards),
            check_count("shard_id", shard_id, 0),
        )
        if index >= count:
            raise OptionError(f"shard_id is {index}; it must be below num_shards, {count}.")
        return Dataset(
            with_fixed_elements(choosing.Shard(self._node, count, index), across_repeat=True)
        )

    def split(
        self, sizes: Sequence[float], randomize: bool = True, seed: int | None = 0
    ) -> tuple["Dataset", ...]:
        """Divide into disjoint parts. This reads the data once, now, to count it.

        Args:
            sizes: The size of each part: counts that add up to the number of elements, or fractions
                that add up to 1. No part may be empty.
            randomize: Whether elements go to the parts at random. If not, the first part gets the
                first elements, and so on.
            seed: The same seed gives the same parts. ``None`` draws a seed at random.

        Returns:
            A dataset for each size. Each keeps the order of epoch 0, so shuffle after splitting.

        Example:
            >>> train, test = Dataset.from_columns({"n": list(range(10))}).split([0.8, 0.2])
            >>> len(list(train)), len(list(test))
            (8, 2)
        """
        check_flag("randomize", randomize)
        parts = choosing.split(self._finite(), sizes, checked_seed(seed) if randomize else None)
        return tuple(map(Dataset, parts))

    def concat(self, datasets: "Dataset | Iterable[Dataset]", *more: "Dataset") -> "Dataset":
        """Follow this dataset with others that have the same columns, as ``a + b`` does.

        Args:
            datasets: A dataset, or a list or tuple of them. Either all are batched, this one
                included, or none is. Only the last may be endless.
            *more: Further datasets.

        Returns:
            A dataset of all their elements, in the order given.

        Example:
            >>> list(Dataset.from_columns({"n": [1]}).concat(Dataset.from_columns({"n": [2]})))
            [{'n': 1}, {'n': 2}]
        """
        result = self
        for other in [*(datasets if isinstance(datasets, list | tuple) else [datasets]), *more]:
            if not isinstance(other, Dataset) or other._node.is_batched != self._node.is_batched:
                raise InputTypeError(
                    f"concat takes Datasets, all batched or none; got {show(other)}."
                )
            result = Dataset(ordering.Concat(result._finite(), other._node))
        return result

    __add__ = concat

    def batch(self, batch_size: int, drop_remainder: bool = False) -> "Dataset":
        """Gather rows of equal shapes into dicts of NumPy arrays.

        For lists of different lengths, use ``padded_batch``.

        Args:
            batch_size: How many rows make a batch.
            drop_remainder: Whether to leave out a last batch that has too few rows.

        Returns:
            A dataset of batches. An array's first axis runs over the rows, and strings come in
            arrays of objects.

        Example:
            >>> list(Dataset.from_columns({"n": [1, 2, 3]}).batch(2))
            [{'n': array([1, 2])}, {'n': array([3])}]
        """
        return self._batched(batch_size, drop_remainder, None)

    def padded_batch(
        self,
        batch_size: int,
        drop_remainder: bool = False,
        *,
        pad_values: ByColumn = None,
        length_columns: ByColumn = None,
        pad_info: ByColumn = None,
    ) -> "Dataset":
        """As ``batch``, padding each column of lists to the batch's longest row.

        Args:
            batch_size: How many rows make a batch.
            drop_remainder: Whether to leave out a last batch that has too few rows.
            pad_values: The value to pad with, by column name. The default is 0, or ``""`` for
                strings. For the ids of a ``Lookup`` or a model it is their pad id; if they have
                none, a value or a length column is needed.
            length_columns: For a column of lists, the name of a new column that gets each row's
                length before padding, as in ``{"ids": "length"}``.
            pad_info: MindSpore's form, ``{column: ([length], value)}``, which pads a column to a
                fixed length. A longer row is an error. Either part may be ``None``.

        Returns:
            A dataset of batches, as dicts of NumPy arrays. Reading it fails at a null in place of a
            list.

        Example:
            >>> rows = Dataset.from_columns({"ids": [[7], [8, 9]]})
            >>> (batch,) = rows.padded_batch(2, length_columns={"ids": "length"})
            >>> batch["ids"].tolist(), batch["length"].tolist()
            ([[7, 0], [8, 9]], [1, 2])
        """
        padding = Padding.of(pad_ids(self._node), pad_values, length_columns, pad_info)
        return self._batched(batch_size, drop_remainder, padding)

    def _batched(self, size: int, drop_remainder: bool, padding: Padding | None) -> "Dataset":
        check_flag("drop_remainder", drop_remainder)
        size = check_count("batch_size", size)
        return Dataset(batching.Batch(self._node, size, drop_remainder, padding))

    def bucket_batch_by_length(
        self,
        column_names: Names,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable[..., int] | None = None,
        pad_info: ByColumn = None,
        pad_to_bucket_boundary: bool = False,
        drop_remainder: bool = False,
        *,
        pad_values: ByColumn = None,
        length_columns: ByColumn = None,
    ) -> "Dataset":
        """Make padded batches of rows of similar length, so that little padding is needed.

        Each row waits in the bucket for its length, and a full bucket goes out as a batch.

        Args:
            column_names: The column of lists whose length counts, or the columns to pass to
                ``element_length_function``.
            bucket_boundaries: The rising lengths at which a new bucket starts. ``[3, 8]`` makes
                three buckets: lengths below 3, from 3 to 7, and from 8 on.
            bucket_batch_sizes: The batch size of each bucket, so one more number than there are
                boundaries.
            element_length_function: A function that takes a row's values in ``column_names`` and
                gives its length. By default the one list's length is used.
            pad_info: MindSpore's form, ``{column: ([length], value)}``, which pads a column to a
                fixed length. A longer row is an error. Either part may be ``None``.
            pad_to_bucket_boundary: Whether to pad to the greatest length that the bucket allows,
                rather than to the batch's longest row. A row in the last bucket is then an error.
            drop_remainder: Whether to leave out the buckets that are not full at the end.
            pad_values: The value to pad with, by column name. The default is 0, or ``""`` for
                strings. For the ids of a ``Lookup`` or a model it is their pad id; if they have
                none, a value or a length column is needed.
            length_columns: For a column of lists, the name of a new column that gets each row's
                length before padding, as in ``{"ids": "length"}``.

        Returns:
            A dataset of batches, as dicts of NumPy arrays, in the order in which they fill up.

        Example:
            >>> rows = Dataset.from_columns({"ids": [[1], [2, 2, 2], [3, 3]]})
            >>> [b["ids"].tolist() for b in rows.bucket_batch_by_length("ids", [3], [2, 2])]
            [[[1, 0], [3, 3]], [[2, 2, 2]]]
        """
        boundaries = tuple(check_count("a boundary", n) for n in bucket_boundaries)
        sizes = tuple(check_count("a bucket's batch size", n) for n in bucket_batch_sizes)
        if len(sizes) != len(boundaries) + 1 or list(boundaries) != (
            sorted(set(boundaries)) or [0]
        ):
            raise OptionError(
                f"the boundaries {show(boundaries)} must rise, and need one more batch size than "
                f"there are of them; got {show(sizes)}."
            )
        check_flag("pad_to_bucket_boundary", pad_to_bucket_boundary)
        check_flag("drop_remainder", drop_remainder)
        inputs = as_names("column_names", column_names)
        if pad_to_bucket_boundary:
            check_count("the last boundary", boundaries[-1], maximum=MAX_ROW_ITEMS)
        options = (element_length_function, pad_to_bucket_boundary, drop_remainder)
        padding = Padding.of(pad_ids(self._node), pad_values, length_columns, pad_info)
        return Dataset(batching.Buckets(self._node, inputs, boundaries, sizes, *options, padding))

    def prefetch(self, buffer_size: int = 2) -> "Dataset":
        """Read ahead on a thread, so that the next elements are ready when a loop wants them.

        Args:
            buffer_size: How many blocks to keep ready. A block holds the elements from up to a
                megabyte or so of input.

        Returns:
            A dataset of the same elements in the same order.

        Example:
            >>> list(Dataset.from_columns({"n": [1, 2]}).prefetch())
            [{'n': 1}, {'n': 2}]
        """
        return Dataset(Prefetch(self._node, check_count("buffer_size", buffer_size)))

    def episodes(
        self,
        label_column: str,
        ways: int,
        shots: int,
        queries: int,
        seed: int | None = 0,
        pad_values: ByColumn = None,
    ) -> Iterator[dict[str, dict[str, Any]]]:
        """Sample tasks for few-shot learning, without end.

        This reads all rows into memory now, and checks that every class has enough of them.

        Args:
            label_column: The column whose value is a row's class.
            ways: How many classes each episode draws.
            shots: How many rows of each class go into the support batch, to learn from.
            queries: How many other rows of each class go into the query batch, to test on.
            seed: The same seed gives the same episodes. ``None`` draws a seed at random.
            pad_values: The value to pad with, by column name. Lists of different lengths need it;
                ``{}`` pads with 0, or ``""`` for strings.

        Returns:
            An iterator of ``{"support": batch, "query": batch}``. A batch is a dict of NumPy
            arrays, whose rows come class by class.

        Example:
            >>> rows = Dataset.from_columns({"label": [0, 0, 0, 1, 1, 1]})
            >>> episode = next(rows.episodes("label", ways=2, shots=1, queries=2))
            >>> len(episode["support"]["label"]), len(episode["query"]["label"])
            (2, 4)
        """
        counts = map(check_count, ("ways", "shots", "queries"), (ways, shots, queries), (1, 1, 0))
        ways, shots, queries = counts
        padding = None if pad_values is None else Padding.of(pad_ids(self._node), pad_values, None)
        return episodes(
            self._finite(), label_column, ways, shots, queries, checked_seed(seed), padding
        )

    @property
    def schema(self) -> pa.Schema:
        """The columns' Arrow types, from the first rows.

        Returns:
            A ``pyarrow.Schema``. Finding it does not use up the source.

        Example:
            >>> Dataset.from_columns({"n": [1]}).schema
            n: int64
        """
        batches = self._node.batches(Run(is_peek=True))
        return concat(itertools.islice(settle(batches), 1)).schema

    @property
    def column_names(self) -> list[str]:
        """The columns' names, from the first rows.

        Returns:
            The names in column order. Finding them does not use up the source.

        Example:
            >>> Dataset.from_columns({"text": ["a"], "label": [1]}).column_names
            ['text', 'label']
        """
        return list(self.schema.names)

    def iterator(self, epoch: int = 0) -> DatasetIterator:
        """Loop over one epoch, in a way that can be saved and resumed.

        Args:
            epoch: The epoch's number, from 0. The same number always gives the same order.

        Returns:
            An iterator of elements, with the methods ``state_dict`` and ``load_state_dict``.

        Example:
            >>> next(Dataset.from_columns({"n": [1, 2]}).iterator(epoch=3))
            {'n': 1}
        """
        return DatasetIterator(self._node, check_count("epoch", epoch, 0))

    def __iter__(self) -> DatasetIterator:
        self._next_epoch += 1
        return self.iterator(self._next_epoch - 1)

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False
    ) -> EpochIterator:
        """As in MindSpore: loop over the result once for each epoch.

        Args:
            num_epochs: How many loops are allowed, or -1 for any number. One more raises
                ``ExhaustedError``.
            output_numpy: Whether values come as NumPy arrays rather than Python values. Batches
                always do.

        Returns:
            An iterator of dicts from column names to values. Its first loop is epoch 0.

        Example:
            >>> rows = Dataset.from_columns({"n": [1]}).create_dict_iterator(num_epochs=2)
            >>> list(rows), list(rows)
            ([{'n': 1}], [{'n': 1}])
        """
        epochs = _count_or_all("num_epochs", num_epochs, 1)
        return EpochIterator(self._node, epochs, output_numpy, None, as_lists=False)

    def create_tuple_iterator(
        self, columns: Names | None = None, num_epochs: int = -1, output_numpy: bool = False
    ) -> EpochIterator:
        """As ``create_dict_iterator``, giving lists of the columns' values.

        Args:
            columns: The columns to give, in this order. The default is all of them.
            num_epochs: How many loops are allowed, or -1 for any number. One more raises
                ``ExhaustedError``.
            output_numpy: Whether values come as NumPy arrays rather than Python values. Batches
                always do.

        Returns:
            An iterator of lists, each with one value for each column.

        Example:
            >>> list(Dataset.from_columns({"a": [1], "b": [2]}).create_tuple_iterator(["b", "a"]))
            [[2, 1]]
        """
        epochs, names = _count_or_all("num_epochs", num_epochs, 1), as_names("columns", columns)
        return EpochIterator(self._node, epochs, output_numpy, names, as_lists=True)

    def to_arrow(self) -> pa.Table:
        """Read epoch 0 into an Arrow table.

        Returns:
            A ``pyarrow.Table`` in memory, with a row for each element. An endless dataset is
            refused.

        Example:
            >>> Dataset.from_columns({"n": [1, 2]}).to_arrow().to_pydict()
            {'n': [1, 2]}
        """
        return concat(self._batches())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Epoch 0 as a new Arrow stream, which DuckDB, Polars and pyarrow read."""
        return reader_of(self._finite()).__arrow_c_stream__(requested_schema)

    def to_torch(self, *, rank: int | None = None, world_size: int | None = None) -> Any:
        """Wrap the dataset for PyTorch's ``DataLoader``.

        Each element goes to one ``DataLoader`` worker of one rank.

        Args:
            rank: This process's number among those that train together, from 0.
            world_size: How many processes train together. Give both or neither; by default they
                come from ``torch.distributed``, if it is running.

        Returns:
            An ``IterableDataset`` of dicts of tensors, in which strings stay Python values. Each
            loop is the next epoch, unless its ``set_epoch`` has chosen one.

        Example:
            >>> from torch.utils.data import DataLoader  # doctest: +SKIP
            >>> batches = Dataset.from_columns({"n": [1, 2]}).batch(2)
            >>> list(DataLoader(batches.to_torch(), batch_size=None))  # doctest: +SKIP
            [{'n': tensor([1, 2])}]
        """
        if importlib.util.find_spec("torch") is None:
            raise MissingExtraError("to_torch needs the torch package; run pip install torch.")
        from wordspan.dataset.pytorch import TorchDataset

        return TorchDataset(self._node, rank, world_size)

    def write(
        self,
        path: StrPath | BinaryIO,
        format: WriteFormat | None = None,
        *,
        delimiter: str = " ",
        escape_formulas: bool = True,
        bom: bool = False,
        dtype: "DTypeLike | None" = None,
        storage_options: Mapping[str, Any] | None = None,
    ) -> int:
        """Stream epoch 0 into a file, or into a folder of part files, atomically.

        A failure leaves the old file as it was, and writing over the input is safe.

        Args:
            path: The file to write, any fsspec URL, or an open binary stream. A last suffix of
                ``.gz``, ``.bz2``, ``.xz`` or ``.zst`` compresses the file. A name that ends in a
                slash is a folder: all cores write ``part-00000.parquet`` and so on into it, and
                ``from_files`` reads it back.
            format: ``"text"``, ``"csv"``, ``"tsv"``, ``"jsonl"``, ``"json"``, ``"parquet"``,
                ``"arrow"``, ``"npy"`` or ``"bin"``. By default the suffix decides; a folder
                gets Parquet, and a stream text. Text holds only one column. The last two hold one
                column of number lists: npy as a matrix, and bin end to end, little-endian.
            delimiter: What joins a row's tokens in the text format. It does not affect CSV.
            escape_formulas: Whether to put ``'`` before CSV and TSV cells that a spreadsheet would
                run as formulas. One warning gives their count.
            bom: Whether CSV, TSV or text begins with a byte order mark, without which Excel does
                not read it as UTF-8.
            dtype: The number type of npy and bin, such as ``"uint16"``. By default it is the
                column's. A value that does not fit is an error.
            storage_options: For a URL, what fsspec passes to its file system.

        Returns:
            The number of rows written.

        Example:
            >>> Dataset.from_columns({"tokens": [["a", "b"]]}).write("tokens.txt", delimiter="/")
            1
            >>> list(Dataset.from_files("tokens.txt"))
            [{'text': 'a/b'}]
        """
        node, chosen = self._finite(), writing.format_for_output(path, format)
        options = WriteOptions(
            chosen, delimiter, escape_formulas, bom, dtype, storage_options, row_length(node)
        )
        return writing.write(node, path, options)

    def __repr__(self) -> str:
        return f"<Dataset from {self._node.name}>"

    def _finite(self) -> Node:
        if self._node.is_endless:
            raise OptionError("the dataset repeats without end; give repeat a count, or use take.")
        return self._node

    def _unbatched(self, step: str) -> Node:
        if self._node.is_batched:
            raise InputTypeError(f"{step} takes rows, not batches; put it before the batching.")
        return self._node

    def _batches(self) -> Batches:
        return self._finite().batches(Run())


def _count_or_all(option: str, count: int | None, least: int) -> int | None:
    return None if count is None or count == -1 else check_count(option, count, least)


def _distinct_names(option: str, names: Names | None) -> tuple[str, ...] | None:
    found = as_names(option, names)
    if found and len(set(found)) < len(found):
        raise OptionError(f"{option} is {show(found)}; name each column once.")
    return found
