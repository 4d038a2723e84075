"""What a tokenizer's fast path offers, be it one kernel or several put together."""

from typing import Any, Protocol


class Scanner(Protocol):
    def tokens(self, text: str) -> list[str]:
        """One row's tokens."""

    def row(self, text: str) -> tuple[list[int], list[int], list[int]]:
        """One row's starts and ends in characters, and its labels if the scanner has any."""

    def column(self, data: Any, offsets: Any) -> tuple[Any, ...]:
        """Buffers of int32: each row's first span, then starts and ends in bytes, and labels."""
