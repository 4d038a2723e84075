"""Tells the user what a reader or writer decided, and which rows it left out."""

from collections.abc import Sequence

from wordspan.core.errors import DataError, keyword, warn

_PLACES_SHOWN = 10
_NAMES_SHOWN = 5

BAD_BYTES_ADVICE = (
    keyword("errors", "replace") + " or " + keyword("errors", "skip") + " reads past bad bytes"
)


def first_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


class Tally:
    """Counts places in a file, and remembers the first few."""

    def __init__(self, unit: str = "line") -> None:
        self.unit = unit
        self.count = 0
        self._first: list[int] = []

    def add(self, place: int) -> None:
        self.count += 1
        if len(self._first) < _PLACES_SHOWN:
            self._first.append(place)

    def report(self, name: str, action: str, noun: str) -> None:
        if self.count:
            plural = "s" if self.count > 1 else ""
            places = ", ".join(map(str, sorted(self._first)))
            more = ", …" if self.count > _PLACES_SHOWN else ""
            warn(
                f"{name}: {action} {self.count} {noun}{plural}, "
                f"at {self.unit}{plural} {places}{more}."
            )


class Faults:
    """Applies the ``errors`` option to the bad rows of one file."""

    def __init__(
        self, name: str, errors: str, unit: str = "line", corrections: list[str] | None = None
    ) -> None:
        self.name = name
        self.errors = errors
        self.skipped = Tally(unit)
        self.replaced = Tally(unit)
        # A reader says here why it gives other rows than release 0.1.0 gave for the same file and
        # options, since an iterator state from that release then points at the wrong row.
        self.corrections = [] if corrections is None else corrections

    def error(self, place: int, problem: str) -> DataError:
        return DataError(f"{self.name}, {self.skipped.unit} {place}: " + problem)

    def reject(self, place: int, problem: str) -> None:
        """Raise, unless bad rows are to be skipped."""
        if self.errors != "skip":
            advice = keyword("errors", "skip") + " leaves such rows out."
            raise self.error(place, problem + " " + advice) from None
        self.skipped.add(place)

    def report(self) -> None:
        self.skipped.report(self.name, "skipped", "bad row")
        self.replaced.report(self.name, "put U+FFFD for invalid text in", self.replaced.unit)
