"""Where a reader is in its file, and what it does with a bad row."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from wordspan.core.errors import DataError, keyword, warn

if TYPE_CHECKING:
    import pyarrow as pa

_PLACES_SHOWN = 10

BAD_BYTES_ADVICE = (
    keyword("errors", "replace") + " or " + keyword("errors", "skip") + " reads past bad bytes"
)
SKIPPED = "skipped {} bad row"
REPLACED = "put U+FFFD for invalid text in {} row"
NOT_FINITE = "JSON has no NaN or infinity; wrote null in {} row"


class Rows(NamedTuple):
    """What every reader gives: a batch, and the line or row at which each of its rows starts."""

    batch: "pa.RecordBatch"
    places: Sequence[int]


@dataclass
class Faults:
    """Applies the ``errors`` option to a file, or to one partition of it.

    Attributes:
        line: The number of the next line. A reader of blocks moves it on.
        counts: How many rows met with each fate, such as ``SKIPPED``.
        places: The first few lines of each.
    """

    name: str
    errors: str = "strict"
    unit: str = "line"
    line: int = 1
    counts: dict[str, int] = field(default_factory=dict)
    places: dict[str, list[int]] = field(default_factory=dict)

    def error(self, place: int, problem: str) -> DataError:
        return DataError(f"{self.name}, {self.unit} {place}: " + problem)

    def reject(self, place: int, problem: str) -> None:
        """Raise, unless bad rows are to be skipped."""
        if self.errors != "skip":
            advice = keyword("errors", "skip") + " leaves such rows out."
            raise self.error(place, problem + " " + advice) from None
        self.note(SKIPPED, [place])

    def note(self, fate: str, places: Sequence[int], count: int | None = None) -> None:
        self.counts[fate] = self.counts.get(fate, 0) + (count or len(places))
        self.places[fate] = sorted([*self.places.get(fate, ()), *places])[:_PLACES_SHOWN]

    def absorb(self, later: "Faults", shift: int) -> None:
        """Add those of the next partition, whose numbers of lines are too low by ``shift``."""
        for fate, count in later.counts.items():
            self.note(fate, [place + shift for place in later.places[fate]], count)
        self.line = later.line + shift

    def report(self) -> None:
        for fate, count in self.counts.items():
            plural, more = "s" * (count > 1), ", …" * (count > _PLACES_SHOWN)
            places = ", ".join(map(str, self.places[fate]))
            warn(
                f"{self.name}: {fate.format(count)}{plural}, at {self.unit}{plural} {places}{more}."
            )
