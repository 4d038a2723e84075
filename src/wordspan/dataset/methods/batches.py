"""The methods that gather rows into batches."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from wordspan.core.errors import (
    OptionError,
    check_count,
    check_flag,
    show,
)
from wordspan.core.limits import MAX_ROW_ITEMS
from wordspan.dataset.batch import Batch
from wordspan.dataset.bucket import Buckets
from wordspan.dataset.episodes import episodes
from wordspan.dataset.lineage import pad_ids
from wordspan.dataset.methods.base import ByColumn, DatasetBase
from wordspan.dataset.padding import Padding
from wordspan.dataset.randomness import checked_seed
from wordspan.io.schema.naming import Names, as_names


class BatchMethods(DatasetBase):
    def batch(self, batch_size: int, drop_remainder: bool = False) -> Self:
        """Gather rows of equal shapes into dicts of NumPy arrays.

        For lists of different lengths, use ``padded_batch``.

        Args:
            batch_size: How many rows make a batch.
            drop_remainder: Whether to leave out a last batch that has too few rows.

        Returns:
            A dataset of batches. An array's first axis runs over the rows, and strings come in
            arrays of objects.

        Example:
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"n": [1, 2, 3]}).batch(2))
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
    ) -> Self:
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
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"ids": [[7], [8, 9]]})
            >>> (batch,) = rows.padded_batch(2, length_columns={"ids": "length"})
            >>> batch["ids"].tolist(), batch["length"].tolist()
            ([[7, 0], [8, 9]], [1, 2])
        """
        padding = Padding.of(pad_ids(self._node), pad_values, length_columns, pad_info)
        return self._batched(batch_size, drop_remainder, padding)

    def _batched(self, size: int, drop_remainder: bool, padding: Padding | None) -> Self:
        check_flag("drop_remainder", drop_remainder)
        size = check_count("batch_size", size)
        return self._of(Batch(self._node, size, drop_remainder, padding))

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
    ) -> Self:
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
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"ids": [[1], [2, 2, 2], [3, 3]]})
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
        return self._of(Buckets(self._node, inputs, boundaries, sizes, *options, padding))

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
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"label": [0, 0, 0, 1, 1, 1]})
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
