"""The methods that change rows and columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from wordspan.core.base_transform import as_transform
from wordspan.core.compose import Compose
from wordspan.core.containers import is_instance
from wordspan.core.context import in_context
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_count,
    check_flag,
    option,
    show,
)
from wordspan.core.limits import MAX_ROW_ITEMS, MAX_WORKERS
from wordspan.core.rows import to_plain
from wordspan.dataset.explode import Explode
from wordspan.dataset.filter import Filter, Where
from wordspan.dataset.lineage import steps_before
from wordspan.dataset.map import Map, Mapper
from wordspan.dataset.methods.base import DatasetBase, distinct_names
from wordspan.dataset.pack import Pack
from wordspan.dataset.select import Rename, Select
from wordspan.io.schema.naming import Names, as_names

if TYPE_CHECKING:
    from pyarrow.compute import Expression


class RowMethods(DatasetBase):
    def map(
        self,
        transform: Callable[..., Any] | Sequence[Callable[..., Any]],
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        *,
        threads: int | None = None,
        workers: int | None = None,
    ) -> Self:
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
        mapper = Mapper(step, inputs, as_names("output_columns", output_columns))
        threads = None if threads is None else check_count("threads", threads)
        workers = None if workers is None else check_count("workers", workers, 0, MAX_WORKERS)
        return self._of(Map(self._node, mapper, threads, workers))

    def filter(
        self, predicate: "Callable[..., Any] | Expression", input_columns: Names | None = None
    ) -> Self:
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
            return self._of(Where(self._node, predicate))
        as_transform(predicate)
        inputs = as_names("input_columns", input_columns)
        return self._of(Filter(self._node, predicate, inputs))

    def explode(self, columns: Names) -> Self:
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
        names = distinct_names("columns", () if columns is None else columns)
        return self._of(Explode(self._unbatched("explode"), names or ()))

    def pack(
        self,
        column: str,
        length: int,
        *,
        separator: str | int | float | None = None,
        drop_remainder: bool = False,
    ) -> Self:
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
        return self._of(Pack(rows, column, length, separator, drop_remainder))

    def select(self, columns: Names, *more: str) -> Self:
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
        names = distinct_names("columns", [*(as_names("columns", columns) or ()), *more])
        return self._of(Select(self._node, names or ()))

    def rename(
        self, input_columns: Mapping[str, str] | Names, output_columns: Names | None = None
    ) -> Self:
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
        return self._of(Rename(self._node, tuple(zip(old, new, strict=True))))
