"""Meeting each distinct token once, however many chunks it comes in."""

from __future__ import annotations

from wordspan.core.strings import Ints, Strings, as_ints
from wordspan.core.support.lazy import np, pa
from wordspan.kernels import native


class SeenTokens:
    """Numbers tokens in the order in which they first come. It is for one thread at a time."""

    def __init__(self) -> None:
        self._table, self._count = native.Words(), 0

    def add(self, tokens: Strings) -> tuple[Ints, list[str]]:
        """Each token's number, and the tokens that were not seen before, by their numbers."""
        added = self._table.add(tokens.data, tokens.starts, tokens.ends, pa.allocate_buffer)
        numbers = as_ints(added)
        unseen = np.flatnonzero(numbers >= self._count)
        ranks = numbers.take(unseen) - self._count
        places = np.empty(ranks.max(initial=-1) + 1, np.intp)
        places[ranks] = unseen  # any one place of each new token will do
        self._count += len(places)
        return numbers, tokens.take(places).tolist()
