"""The methods that change rows and columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, get_args

from wordspan.core.base_transform import as_transform
from wordspan.core.compose import Compose
from wordspan.core.containers import is_instance
from wordspan.core.context import in_context
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_choice,
    check_count,
    check_flag,
    keyword,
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
from wordspan.dataset.pack_whole import POSITIONS, PackWhole, TooLong
from wordspan.dataset.select import Rename, Select
from wordspan.dataset.shuffle import with_fixed_elements
from wordspan.dataset.unique import Unique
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
            >>> import wordspan as ws
            >>> texts = ws.Dataset.from_columns({"text": ["a b"]})
            >>> list(texts.map(ws.simple_space_split, "text", "tokens"))
            [{'text': 'a b', 'tokens': ['a', 'b']}]
        """
        step = Compose(transform) if isinstance(transform, Sequence) else as_transform(transform)
        inputs = as_names("input_columns", input_columns)
        mapper = Mapper(step, inputs, as_names("output_columns", output_columns))
        return self._mapped(mapper, threads, workers)

    def _mapped(self, mapper: Mapper, threads: int | None, workers: int | None) -> Self:
        earlier = steps_before(self._node, mapper.inputs[0] if mapper.inputs else None)
        [step] = in_context([mapper.transform], earlier)
        threads = None if threads is None else check_count("threads", threads)
        workers = None if workers is None else check_count("workers", workers, 0, MAX_WORKERS)
        return self._of(Map(self._node, replace(mapper, transform=step), threads, workers))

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
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"text": ["a", "", None]}).filter(bool))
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

    def unique(self, columns: Names) -> Self:
        """Keep the first of each set of rows that are equal in these columns.

        Rows are compared by a 128-bit hash, which takes 16 bytes for each distinct one. After
        ``shuffle``, it keeps the rows of epoch 0, in a new order each epoch.

        Args:
            columns: A column's name, or a list of names. Nulls are equal to each other.

        Returns:
            A dataset of those rows, with all their columns.

        Example:
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"text": ["a", "b", "a"], "n": [1, 2, 3]})
            >>> list(rows.unique("text"))
            [{'text': 'a', 'n': 1}, {'text': 'b', 'n': 2}]
        """
        names = distinct_names("columns", () if columns is None else columns) or ()
        self._finite()  # its next new row might never come
        firsts = Unique(self._unbatched("unique"), names)
        return self._of(with_fixed_elements(firsts, across_repeat=True))

    def explode(self, columns: Names) -> Self:
        """Make a row for each item of these columns of lists. The other columns repeat.

        Args:
            columns: A column's name, or a list of names. In each row, their lists must agree in
                length.

        Returns:
            A dataset with the same columns. An empty or null list gives one row with null.

        Example:
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"n": [1, 2], "word": [["a", "b"], []]})
            >>> list(rows.explode("word"))
            [{'n': 1, 'word': 'a'}, {'n': 1, 'word': 'b'}, {'n': 2, 'word': None}]
        """
        names = distinct_names("columns", () if columns is None else columns)
        return self._of(Explode(self._unbatched("explode"), names or ()))

    def pack(
        self,
        column: Names,
        length: int,
        *,
        separator: str | int | float | None = None,
        drop_remainder: bool = False,
        whole: bool = False,
        too_long: TooLong = "error",
    ) -> Self:
        """Join a column's lists end to end, and cut them into rows of one length.

        Args:
            column: The name of a column of lists, such as ids. Or a list of names, such as of ids
                and labels, whose lists have equal lengths and are packed alike.
            length: How many items make a row.
            separator: An id or a token to put after each list, even an empty one. A null in place
                of a list adds nothing.
            drop_remainder: Whether to leave out a last row that is too short.
            whole: If true, no list is cut. Each goes to the row that it fills best, among some
                thousands, so a row may be a little short. A new column ``position_ids`` counts
                from 0 in each list.
            too_long: With ``whole``, what becomes of a list that is longer than a row:
                ``"error"``, ``"truncate"`` or ``"drop"``. A warning counts what was left out.

        Returns:
            A dataset with those columns alone.

        Example:
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"ids": [[1, 2, 3], [4]]}).pack("ids", 4, separator=0))
            [{'ids': [1, 2, 3, 0]}, {'ids': [4, 0]}]
        """
        names = distinct_names("column", () if column is None else column) or ()
        chosen = names[0] if len(names) == 1 else names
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
        check_flag("whole", whole)
        check_choice("too_long", too_long, get_args(TooLong))
        if drop_remainder if whole else too_long != "error":
            name = "drop_remainder" if whole else "too_long"
            raise OptionError(
                option(name) + " has no effect with " + keyword("whole", whole) + "; leave it out."
            )
        if whole and POSITIONS in names:
            raise OptionError(f"pack makes the column {POSITIONS!r} itself; leave it out.")
        if whole:
            return self._of(PackWhole(rows, chosen, length, separator, too_long))
        return self._of(Pack(rows, chosen, length, separator, drop_remainder))

    def select(self, columns: Names, *more: str) -> Self:
        """Keep these columns, in this order.

        Args:
            columns: A column's name, or a list of names.
            *more: Further names.

        Returns:
            A dataset with only those columns.

        Example:
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"a": [1], "b": [2], "c": [3]}).select("c", "a"))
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
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"a": [1], "b": [2]}).rename({"a": "label"}))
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
