"""The public face of datasets."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import pyarrow as pa

from wordspan.core.compose import Compose
from wordspan.core.errors import InputTypeError
from wordspan.core.parallel import thread_count
from wordspan.core.transform import as_transform
from wordspan.dataset import mapping, sources
from wordspan.dataset.elements import python_rows
from wordspan.dataset.node import Batches, Node, Run
from wordspan.files.naming import Names, as_names
from wordspan.files.options import ReadOptions
from wordspan.files.paths import StrPath, expand_paths
from wordspan.files.schemas import concat
from wordspan.files.writing import write_batches


class Dataset:
    """A lazy, immutable description of rows. Nothing is read until it is used.

    >>> from wordspan import simple_space_split
    >>> list(Dataset.from_columns({"text": ["a b", None]}).map(simple_space_split))
    [{'text': ['a', 'b']}, {'text': None}]
    """

    def __init__(self, _node: Node) -> None:
        if not isinstance(_node, Node):
            raise InputTypeError("make a Dataset with Dataset.from_files or Dataset.from_columns.")
        self._node = _node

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
        return cls(sources.Files(tuple(expand_paths(paths)), options))

    @classmethod
    def from_columns(cls, columns: Any) -> "Dataset":
        """Wrap a dict of columns, or a pandas, Polars or Arrow table."""
        return cls(sources.Memory(sources.table_of(columns)))

    def map(
        self,
        transform: Callable[..., Any] | Sequence[Callable[..., Any]],
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        *,
        threads: int | None = None,
    ) -> "Dataset":
        """Transform columns. Outputs replace the inputs, or are added as ``output_columns``."""
        step = Compose(transform) if isinstance(transform, Sequence) else as_transform(transform)
        inputs = as_names("input_columns", input_columns)
        mapper = mapping.Mapper(step, inputs, as_names("output_columns", output_columns))
        thread_count(threads)
        return Dataset(mapping.Map(self._node, mapper, threads))

    def select(self, columns: Names) -> "Dataset":
        """Keep these columns, in this order."""
        return Dataset(mapping.Select(self._node, as_names("columns", columns) or ()))

    def _batches(self) -> Batches:
        return self._node.batches(Run())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return python_rows(self._node.batches(Run()))

    def to_arrow(self) -> pa.Table:
        """Read every row into an Arrow table."""
        return concat(self._node.batches(Run()))

    def write(
        self,
        path: StrPath | BinaryIO,
        format: str | None = None,
        *,
        delimiter: str = " ",
        escape_formulas: bool = False,
    ) -> int:
        """Stream every row into a file, atomically, and give the number of rows."""
        batches = self._node.batches(Run())
        return write_batches(
            batches, path, format, delimiter=delimiter, escape_formulas=escape_formulas
        )
