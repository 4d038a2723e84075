"""The methods that choose elements, or change their order."""

from collections.abc import Iterable, Sequence
from typing import Self

from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_count,
    check_flag,
    show,
)
from wordspan.dataset.concat import Concat
from wordspan.dataset.methods.base import DatasetBase, count_or_all
from wordspan.dataset.prefetch import Prefetch
from wordspan.dataset.randomness import checked_seed
from wordspan.dataset.repeat import Repeat
from wordspan.dataset.shuffle import Shuffle, with_fixed_elements
from wordspan.dataset.split import split
from wordspan.dataset.take_skip_shard import Shard, Skip, Take


class OrderMethods(DatasetBase):
    def shuffle(self, buffer_size: int, seed: int | None = 0) -> Self:
        """Shuffle within a buffer of this many elements, in a new order each epoch.

        Args:
            buffer_size: How many elements wait in memory to be drawn from. The shuffle is complete
                if the buffer can hold them all.
            seed: The same seed gives the same order for the same epoch. ``None`` draws a seed at
                random.

        Returns:
            A dataset of the same elements in a random order.

        Example:
            >>> import wordspan as ws
            >>> shuffled = ws.Dataset.from_columns({"n": [0, 1, 2, 3]}).shuffle(4, seed=1)
            >>> [row["n"] for row in shuffled]
            [2, 1, 0, 3]
        """
        size = check_count("buffer_size", buffer_size)
        return self._of(Shuffle(self._node, size, checked_seed(seed)))

    def repeat(self, count: int | None = None) -> Self:
        """Read the source this many times, or without end. Nothing is cached.

        Args:
            count: How many times to go through the elements. ``None`` or -1 means without end.

        Returns:
            A dataset whose one epoch holds all the rounds. Reading it fails if a round is empty.

        Example:
            >>> import wordspan as ws
            >>> [row["n"] for row in ws.Dataset.from_columns({"n": [1, 2]}).repeat(2)]
            [1, 2, 1, 2]
        """
        return self._of(Repeat(self._node, count_or_all("count", count, 1)))

    def take(self, count: int) -> Self:
        """Keep the first elements.

        After ``shuffle``, with no ``repeat`` between, it keeps the elements of epoch 0, in a new
        order each epoch. So it never has an element that ``skip`` with the same count has.

        Args:
            count: How many elements to keep, or -1 for all.

        Returns:
            A dataset of at most ``count`` elements.

        Example:
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"n": [1, 2, 3]}).take(2))
            [{'n': 1}, {'n': 2}]
        """
        most = count_or_all("count", count, 0)
        if most is None:
            return self._of(self._node)
        return self._of(with_fixed_elements(Take(self._node, most), across_repeat=False))

    def skip(self, count: int) -> Self:
        """Leave out the first elements. After ``shuffle`` they are those that ``take`` keeps.

        Args:
            count: How many elements to leave out.

        Returns:
            A dataset of the remaining elements, if any.

        Example:
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"n": [1, 2, 3]}).skip(2))
            [{'n': 3}]
        """
        rest = Skip(self._node, check_count("count", count, 0))
        return self._of(with_fixed_elements(rest, across_repeat=False))

    def shard(self, num_shards: int, shard_id: int) -> Self:
        """Keep every ``num_shards``-th element, from number ``shard_id`` on.

        After ``shuffle``, a shard keeps its elements of epoch 0, in a new order each epoch.

        Args:
            num_shards: How many parts the elements are dealt into, such as one for each machine.
            shard_id: Which part to keep, counted from 0.

        Returns:
            A dataset of that part's elements.

        Example:
            >>> import wordspan as ws
            >>> [row["n"] for row in ws.Dataset.from_columns({"n": [0, 1, 2, 3, 4]}).shard(2, 1)]
            [1, 3]
        """
        count, index = (
            check_count("num_shards", num_shards),
            check_count("shard_id", shard_id, 0),
        )
        if index >= count:
            raise OptionError(f"shard_id is {index}; it must be below num_shards, {count}.")
        return self._of(with_fixed_elements(Shard(self._node, count, index), across_repeat=True))

    def split(
        self, sizes: Sequence[float], randomize: bool = True, seed: int | None = 0
    ) -> tuple[Self, ...]:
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
            >>> import wordspan as ws
            >>> train, test = ws.Dataset.from_columns({"n": list(range(10))}).split([0.8, 0.2])
            >>> len(list(train)), len(list(test))
            (8, 2)
        """
        check_flag("randomize", randomize)
        parts = split(self._finite(), sizes, checked_seed(seed) if randomize else None)
        return tuple(map(self._of, parts))

    def concat(self, datasets: DatasetBase | Iterable[DatasetBase], *more: DatasetBase) -> Self:
        """Follow this dataset with others that have the same columns, as ``a + b`` does.

        Args:
            datasets: A dataset, or a list or tuple of them. Either all are batched, this one
                included, or none is. Only the last may be endless.
            *more: Further datasets.

        Returns:
            A dataset of all their elements, in the order given.

        Example:
            >>> import wordspan as ws
            >>> first = ws.Dataset.from_columns({"n": [1]})
            >>> list(first.concat(ws.Dataset.from_columns({"n": [2]})))
            [{'n': 1}, {'n': 2}]
        """
        result = self
        for other in [*(datasets if isinstance(datasets, list | tuple) else [datasets]), *more]:
            if (
                not isinstance(other, DatasetBase)
                or other._node.is_batched != self._node.is_batched
            ):
                raise InputTypeError(
                    f"concat takes Datasets, all batched or none; got {show(other)}."
                )
            result = self._of(Concat(result._finite(), other._node))
        return result

    __add__ = concat

    def prefetch(self, buffer_size: int = 2) -> Self:
        """Read ahead on a thread, so that the next elements are ready when a loop wants them.

        Args:
            buffer_size: How many blocks to keep ready. A block holds the elements from up to a
                megabyte or so of input.

        Returns:
            A dataset of the same elements in the same order.

        Example:
            >>> import wordspan as ws
            >>> list(ws.Dataset.from_columns({"n": [1, 2]}).prefetch())
            [{'n': 1}, {'n': 2}]
        """
        return self._of(Prefetch(self._node, check_count("buffer_size", buffer_size)))
