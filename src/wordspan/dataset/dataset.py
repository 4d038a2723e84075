"""The public face of datasets."""

import importlib.util
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import pyarrow as pa

from wordspan.core.compose import Compose
from wordspan.core.errors import (
    InputTypeError,
    MissingExtraError,
    OptionError,
    check_count,
    check_flag,
    show,
)
from wordspan.core.parallel import thread_count
from wordspan.core.transform import as_transform
from wordspan.dataset import batching, choosing, mapping, ordering, sources
from wordspan.dataset.episodes import episodes
from wordspan.dataset.generators import Generated
from wordspan.dataset.iterators import DatasetIterator, EpochIterator
from wordspan.dataset.node import Batches, Node, Run
from wordspan.dataset.padding import Padding
from wordspan.dataset.prefetching import Prefetch
from wordspan.dataset.randomness import checked_seed
from wordspan.dataset.streaming import reader_of
from wordspan.files.naming import Names, as_names
from wordspan.files.options import ReadOptions
from wordspan.files.paths import StrPath, expand_paths
from wordspan.files.schemas import concat, settle
from wordspan.files.writing import write_batches

ByColumn = Mapping[str, Any] | None


class Dataset:
    """A lazy, immutable description of rows. Nothing is read until it is used.

    A ``for`` loop takes the next epoch from a counter on this object, which is its only state.

    >>> list(Dataset.from_columns({"text": ["a b", None]}).map(ws.simple_space_split))
    [{'text': ['a', 'b']}, {'text': None}]
    """

    def __init__(self, _node: Node) -> None:
        if not isinstance(_node, Node):
            raise InputTypeError("make a Dataset with from_files, from_columns or from_generator.")
        self._node, self._next_epoch = _node, 0

    @classmethod
    def from_files(
        cls,
        paths: StrPath | Iterable[StrPath],
        *,
        format: str | None = None,
        encoding: str | None = None,
        errors: str = "strict",
        types: Mapping[str, str] | None = None,
        unit: str = "line",
        delimiter: str | None = None,
        skip_rows: int | None = None,
        column_names: Sequence[str] | None = None,
        sheet: str | int | None = None,
    ) -> "Dataset":
        """Read files, globs or folders, or standard input for ``"-"``. See ``docs/files.md``."""
        options = ReadOptions(
            format=format,
            encoding=encoding,
            errors=errors,
            types=types,
            unit=unit,
            delimiter=delimiter,
            skip_rows=skip_rows,
            column_names=column_names,
            sheet=sheet,
        )
        return cls(sources.Files(expand_paths(paths), options))

    @classmethod
    def from_columns(cls, columns: Any) -> "Dataset":
        """Wrap a dict of columns, or a pandas, Polars or Arrow table."""
        return cls(sources.Memory(sources.table_of(columns)))

    @classmethod
    def from_generator(cls, source: Any, column_names: Names | None = None) -> "Dataset":
        """Take tuples or dicts from a generator function, an iterable or an indexable object."""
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

        Kernels run on ``threads``; ``workers`` runs a Python function in that many processes.
        """
        step = Compose(transform) if isinstance(transform, Sequence) else as_transform(transform)
        inputs = as_names("input_columns", input_columns)
        mapper = mapping.Mapper(step, inputs, as_names("output_columns", output_columns))
        thread_count(threads)
        workers = None if workers is None else check_count("workers", workers, 0)
        return Dataset(mapping.Map(self._node, mapper, threads, workers))

    def filter(
        self, predicate: Callable[..., Any], input_columns: Names | None = None
    ) -> "Dataset":
        """Keep the rows for which ``predicate``, given these columns, is true. It sees nulls."""
        as_transform(predicate)
        inputs = as_names("input_columns", input_columns)
        return Dataset(choosing.Filter(self._node, predicate, inputs))

    def select(self, columns: Names, *more: str) -> "Dataset":
        """Keep these columns, in this order."""
        names = _distinct_names("columns", [*(as_names("columns", columns) or ()), *more])
        return Dataset(mapping.Select(self._node, names or ()))

    def rename(
        self, input_columns: Mapping[str, str] | Names, output_columns: Names | None = None
    ) -> "Dataset":
        """Rename columns, given a dict, or the old names and the new."""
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
        """Shuffle within a buffer of this many rows, in a new order each epoch."""
        size = check_count("buffer_size", buffer_size)
        return Dataset(ordering.Shuffle(self._node, size, checked_seed(seed)))

    def repeat(self, count: int | None = None) -> "Dataset":
        """Read the source this many times, or without end. Nothing is cached."""
        return Dataset(ordering.Repeat(self._node, _count_or_all("count", count, 1)))

    def take(self, count: int) -> "Dataset":
        """The first elements."""
        most = _count_or_all("count", count, 0)
        return Dataset(self._node if most is None else choosing.Take(self._node, most))

    def skip(self, count: int) -> "Dataset":
        """All but the first elements."""
        return Dataset(choosing.Skip(self._node, check_count("count", count, 0)))

    def shard(self, num_shards: int, shard_id: int) -> "Dataset":
        """Every ``num_shards``-th element, from number ``shard_id`` on."""
        count, index = check_count("num_shards", num_shards), check_count("shard_id", shard_id, 0)
        if index >= count:
            raise OptionError(f"shard_id is {index}; it must be below num_shards, {count}.")
        return Dataset(choosing.Shard(self._node, count, index))

    def split(
        self, sizes: Sequence[float], randomize: bool = True, seed: int | None = 0
    ) -> tuple["Dataset", ...]:
        """Disjoint parts, by counts or fractions. Reads the data once, now, to count it."""
        check_flag("randomize", randomize)
        parts = choosing.split(self._finite(), sizes, checked_seed(seed) if randomize else None)
        return tuple(map(Dataset, parts))

    def concat(self, datasets: "Dataset | Iterable[Dataset]", *more: "Dataset") -> "Dataset":
        """This dataset, then others with the same columns."""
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
        """Gather rows of equal shapes into dicts of NumPy arrays."""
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
        """As ``batch``, padding each column of lists to the batch's longest row."""
        padding = Padding.of(pad_values, length_columns, pad_info)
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
        """Padded batches of rows of similar length. ``n`` boundaries make ``n + 1`` buckets."""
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
        options = (element_length_function, pad_to_bucket_boundary, drop_remainder)
        padding = Padding.of(pad_values, length_columns, pad_info)
        return Dataset(batching.Buckets(self._node, inputs, boundaries, sizes, *options, padding))

    def prefetch(self, buffer_size: int = 2) -> "Dataset":
        """Read ahead on a thread, by this many blocks of up to a megabyte or so of input."""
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
        """Endless ``{"support": batch, "query": batch}``, from rows held in memory."""
        counts = map(check_count, ("ways", "shots", "queries"), (ways, shots, queries), (1, 1, 0))
        ways, shots, queries = counts
        padding = None if pad_values is None else Padding.of(pad_values, None)
        return episodes(
            self._finite(), label_column, ways, shots, queries, checked_seed(seed), padding
        )

    @property
    def schema(self) -> pa.Schema:
        """The columns' Arrow types, from the first rows."""
        batches = self._node.batches(Run(is_peek=True))
        return concat(itertools.islice(settle(batches), 1)).schema

    @property
    def column_names(self) -> list[str]:
        """The columns' names, from the first rows."""
        return list(self.schema.names)

    def iterator(self, epoch: int = 0) -> DatasetIterator:
        """One epoch, always the same, with ``state_dict`` and ``load_state_dict``."""
        return DatasetIterator(self._node, check_count("epoch", epoch, 0))

    def __iter__(self) -> DatasetIterator:
        self._next_epoch += 1
        return self.iterator(self._next_epoch - 1)

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False
    ) -> EpochIterator:
        """As in MindSpore: loop over the result once for each epoch."""
        epochs = _count_or_all("num_epochs", num_epochs, 1)
        return EpochIterator(self._node, epochs, output_numpy, None, as_lists=False)

    def create_tuple_iterator(
        self, columns: Names | None = None, num_epochs: int = -1, output_numpy: bool = False
    ) -> EpochIterator:
        """As ``create_dict_iterator``, giving lists of the columns' values."""
        epochs, names = _count_or_all("num_epochs", num_epochs, 1), as_names("columns", columns)
        return EpochIterator(self._node, epochs, output_numpy, names, as_lists=True)

    def to_arrow(self) -> pa.Table:
        """Read epoch 0 into an Arrow table."""
        return concat(self._batches())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Epoch 0 as a new Arrow stream, which DuckDB, Polars and pyarrow read."""
        return reader_of(self._finite()).__arrow_c_stream__(requested_schema)

    def to_torch(self, *, rank: int | None = None, world_size: int | None = None) -> Any:
        """A PyTorch ``IterableDataset`` of dicts of tensors, with ``set_epoch``.

        Each element goes to one ``DataLoader`` worker of one rank. Ranks are those of
        ``torch.distributed``, unless ``rank`` and ``world_size`` are given.
        """
        if importlib.util.find_spec("torch") is None:
            raise MissingExtraError("to_torch needs the torch package; run pip install torch.")
        from wordspan.dataset.pytorch import TorchDataset

        return TorchDataset(self._node, rank, world_size)

    def write(
        self,
        path: StrPath | BinaryIO,
        format: str | None = None,
        *,
        delimiter: str = " ",
        escape_formulas: bool = False,
    ) -> int:
        """Stream epoch 0 into a file, atomically, and give the number of rows."""
        return write_batches(
            self._batches(), path, format, delimiter=delimiter, escape_formulas=escape_formulas
        )

    def __repr__(self) -> str:
        return f"<Dataset from {self._node.name}>"

    def _finite(self) -> Node:
        if self._node.is_endless:
            raise OptionError("the dataset repeats without end; give repeat a count, or use take.")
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
