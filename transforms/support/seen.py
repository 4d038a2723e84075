"""Meeting each distinct token once, however many chunks it comes in."""

from __future__ import annotations

from wordspan.core.strings import Ints, Strings, as_ints
from wordspan.core.support.lazy import pa
from wordspan.kernels import native


class SeenTokens:
    """Numbers tokens in the order in which they first come. It is for one thread at a time."""

    def __init__(self) -> None:
        self._table = native.Words()

    def add(self, tokens: Strings) -> tuple[Ints, list[str]]:
        """Each token's number, and the tokens that were not seen before, by their numbers."""
        known = len(self._table)
        added = self._table.add(tokens.data, tokens.starts, tokens.ends, pa.allocate_buffer)
        return as_ints(added), self._table.strings(known)
