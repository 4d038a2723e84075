"""What a tokenizer's fast path offers, be it one kernel or several put together."""

from typing import Any, Protocol

Row = tuple[list[int], list[int], list[int]]


def row_of(spans: list[tuple[int, int]]) -> Row:
    return [start for start, _ in spans], [end for _, end in spans], []


class Scanner(Protocol):
    def tokens(self, text: str) -> list[str]:
        """One row's tokens."""

    def row(self, text: str) -> Row:
        """One row's starts and ends in characters, and its labels if the scanner has any."""

    def column(self, data: Any, offsets: Any) -> tuple[Any, ...]:
        """Buffers of int32: each row's first span, then starts and ends in bytes, and labels."""
