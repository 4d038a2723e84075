"""The methods that read a dataset: loops, tables and files."""

import importlib.util
import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pyarrow as pa

from wordspan.core import engine
from wordspan.core.display import html_table
from wordspan.core.errors import (
    InputTypeError,
    MissingExtraError,
    check_count,
    option,
    show,
)
from wordspan.core.rows import to_plain
from wordspan.dataset import write as writing
from wordspan.dataset.arrow_stream import reader_of
from wordspan.dataset.elements import elements
from wordspan.dataset.iterator import DatasetIterator, EpochIterator
from wordspan.dataset.lineage import row_length
from wordspan.dataset.methods.base import DatasetBase, count_or_all
from wordspan.dataset.node import Run
from wordspan.dataset.shards.options import Layout, ShardOptions
from wordspan.dataset.shards.writer import ShardWriter
from wordspan.dataset.take_skip_shard import Take
from wordspan.io.atomic import path_text
from wordspan.io.options import WriteFormat, WriteOptions
from wordspan.io.paths import StrPath
from wordspan.io.schema.naming import Names, as_names
from wordspan.io.schema.schemas import concat, refuse_repeated_names, settle

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


def _library(name: str, method: str) -> Any:
    if importlib.util.find_spec(name) is None:
        raise MissingExtraError(f"{method} needs the {name} package; run pip install {name}.")
    return importlib.import_module(name)


class OutputMethods(DatasetBase):
    @property
    def schema(self) -> pa.Schema:
        """The columns' Arrow types, from the first rows.

        Returns:
            A ``pyarrow.Schema``. Finding it does not use up the source.

        Example:
            >>> import wordspan as ws
            >>> ws.Dataset.from_columns({"n": [1]}).schema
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
            >>> import wordspan as ws
            >>> ws.Dataset.from_columns({"text": ["a"], "label": [1]}).column_names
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
            >>> import wordspan as ws
            >>> next(ws.Dataset.from_columns({"n": [1, 2]}).iterator(epoch=3))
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
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"n": [1]}).create_dict_iterator(num_epochs=2)
            >>> list(rows), list(rows)
            ([{'n': 1}], [{'n': 1}])
        """
        epochs = count_or_all("num_epochs", num_epochs, 1)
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
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"a": [1], "b": [2]})
            >>> list(rows.create_tuple_iterator(["b", "a"]))
            [[2, 1]]
        """
        epochs, names = count_or_all("num_epochs", num_epochs, 1), as_names("columns", columns)
        return EpochIterator(self._node, epochs, output_numpy, names, as_lists=True)

    def to_arrow(self) -> pa.Table:
        """Read epoch 0 into an Arrow table.

        Returns:
            A ``pyarrow.Table`` in memory, with a row for each element. An endless dataset is
            refused.

        Example:
            >>> import wordspan as ws
            >>> ws.Dataset.from_columns({"n": [1, 2]}).to_arrow().to_pydict()
            {'n': [1, 2]}
        """
        return concat(self._batches())

    def head(self, n: int = 5) -> list[dict[str, Any]]:
        """Look at the first elements of epoch 0, without using up the source.

        Args:
            n: How many to give at most.

        Returns:
            A list of dicts, as a loop gives them.

        Example:
            >>> import wordspan as ws
            >>> ws.Dataset.from_columns({"n": [1, 2, 3]}).head(2)
            [{'n': 1}, {'n': 2}]
        """
        first = Take(self._node, check_count("n", n, 0))
        return list(elements(first.batches(Run(is_peek=True, needs_order=True)), first.is_batched))

    def _repr_html_(self) -> str:
        rows = self.head()
        names = list(dict.fromkeys(name for row in rows for name in row)) or self.column_names
        cells = ([to_plain(row.get(name)) for name in names] for row in rows)
        kind = "batches" if self._node.is_batched else "rows"
        return html_table(names, cells, f"The first {kind} of a Dataset from {self._node.name}")

    def to_pandas(self) -> Any:
        """Read epoch 0 into a pandas ``DataFrame``.

        Returns:
            A frame in which lists are Python lists. Whole numbers beside nulls stay whole.

        Example:
            >>> import wordspan as ws
            >>> ws.Dataset.from_columns({"tokens": [["a", "b"]]}).to_pandas()["tokens"][0]
            ['a', 'b']
        """
        pandas, table = _library("pandas", "to_pandas"), self.to_arrow()
        refuse_repeated_names(table.column_names)
        columns = {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            if pa.types.is_nested(column.type):
                rows = [row for chunk in column.chunks for row in engine.to_values(chunk, 0)]
                columns[name] = pandas.Series(np.fromiter(rows, object, len(rows)))
            elif pa.types.is_integer(column.type) and column.null_count:
                whole = pandas.api.types.pandas_dtype(str(column.type).title().replace("Ui", "UI"))
                columns[name] = column.to_pandas(types_mapper={column.type: whole}.get)
            else:
                columns[name] = column.to_pandas()
        return pandas.DataFrame(columns)

    def to_polars(self) -> Any:
        """Read epoch 0 into a Polars ``DataFrame``.

        Returns:
            A frame with a row for each element.

        Example:
            >>> import wordspan as ws
            >>> ws.Dataset.from_columns({"n": [1, 2]}).to_polars().shape
            (2, 1)
        """
        return _library("polars", "to_polars").DataFrame(self.to_arrow())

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
            >>> import wordspan as ws
            >>> from torch.utils.data import DataLoader  # doctest: +SKIP
            >>> batches = ws.Dataset.from_columns({"n": [1, 2]}).batch(2)
            >>> list(DataLoader(batches.to_torch(), batch_size=None))  # doctest: +SKIP
            [{'n': tensor([1, 2])}]
        """
        _library("torch", "to_torch")
        from wordspan.integrations.pytorch import TorchDataset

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
            >>> import wordspan as ws
            >>> ws.Dataset.from_columns({"tokens": [["a", "b"]]}).write("tokens.txt", delimiter="/")
            1
            >>> list(ws.Dataset.from_files("tokens.txt"))
            [{'text': 'a/b'}]
        """
        node, chosen = self._finite(), writing.format_for_output(path, format)
        options = WriteOptions(
            chosen, delimiter, escape_formulas, bom, dtype, storage_options, row_length(node)
        )
        return writing.write(node, path, options)

    def write_shards(
        self,
        folder: StrPath,
        column: str | None = None,
        *,
        separator: int | None,
        layout: Layout = "bin",
        tokens_per_shard: int = 100_000_000,
        dtype: "DTypeLike | None" = None,
        validation: float = 0.0,
        storage_options: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Write a column's ids end to end, into files that trainers and ``from_shards`` read.

        After a kill, the same call finishes the job. A folder with other shards is refused.

        Args:
            folder: A folder or any fsspec URL. It gets ``train-00000.bin`` and so on,
                ``validation-00000.bin`` and so on, and ``_manifest.json``.
            column: The column of lists of ids. It may be left out if there is only one.
            separator: The id that follows each row, such as a model's ``eos_id``, or ``None``.
            layout: ``"bin"`` cuts shards of equal size. ``"megatron"`` ends them between rows, and
                adds to each the ``.idx`` that Megatron-LM reads.
            tokens_per_shard: How many ids a shard holds.
            dtype: The type of the ids. The default is ``uint16`` if the dataset's tokenizer or
                ``Lookup`` has no id above 65,535, and otherwise ``int32``.
            validation: The share of the rows that go to validation. A hash of a row's ids decides,
                so equal rows land together.
            storage_options: For a URL, what fsspec passes to its file system.

        Returns:
            The manifest. Its ``"tokens"`` and ``"documents"`` have the counts of each split, and
            ``"left_out"`` that of null rows.

        Example:
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"ids": [[1, 2], [3]]})
            >>> rows.write_shards("shards", separator=0)["tokens"]
            {'train': 5, 'validation': 0}
        """
        if not isinstance(column, str | None):
            raise InputTypeError(option("column") + f" is {show(column)}; pass one column's name.")
        self._unbatched("write_shards")
        node = self._finite()
        options = ShardOptions(column, separator, layout, tokens_per_shard, dtype, validation)
        writer = ShardWriter(path_text(folder), options.settings(node), storage_options)
        return writer.write(node, writing.run_for(node), column, is_described=False)
