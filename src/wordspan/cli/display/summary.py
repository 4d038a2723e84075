"""The numbers that ``stats`` shows."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count, takewhile
from typing import TYPE_CHECKING, NamedTuple

import wordspan
from wordspan.core.forking import cached_property

if TYPE_CHECKING:
    from wordspan.dataset.node import Batches

_PERCENTILES = {"min": 0, "25%": 25, "median": 50, "75%": 75, "90%": 90, "99%": 99, "max": 100}


class Bin(NamedTuple):
    """How many rows have from ``low`` to ``high`` tokens, both included."""

    low: int
    high: int
    rows: int

    @property
    def label(self) -> str:
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,}-{self.high:,}"


def round_numbers() -> Iterator[int]:
    """1, 2, 5, 10, 20, 50 and so on."""
    return (digit * 10**power for power in count() for digit in (1, 2, 5))


@dataclass(frozen=True)
class Summary:
    lengths: Counter[int]  # how many rows have each number of tokens
    nulls: int
    counts: dict[str, int]  # by falling count
    size: int  # of the texts, in bytes of UTF-8

    @cached_property
    def covered(self) -> list[int]:
        """Item n is how many tokens the n most frequent types account for."""
        return list(accumulate(self.counts.values(), initial=0))

    def totals(self) -> dict[str, str]:
        counts = {
            "rows": self.lengths.total() + self.nulls,
            "null rows": self.nulls,
            "rows without tokens": self.lengths[0],
            "tokens": self.covered[-1],
            "types": len(self.counts),
            "types seen once": sum(number == 1 for number in self.counts.values()),
            "bytes": self.size,
        }
        totals = {name: f"{number:,}" for name, number in counts.items()}
        return totals | {"tokens per byte": f"{self.covered[-1] / max(self.size, 1):.3f}"}

    def percentile(self, percent: int) -> int:
        """The least length that this share of the rows does not exceed."""
        lengths = sorted(self.lengths)
        rows = list(accumulate(100 * self.lengths[length] for length in lengths))
        return lengths[bisect_left(rows, percent * self.lengths.total())]

    def length_figures(self) -> dict[str, str]:
        figures = {name: f"{self.percentile(p):,}" for name, p in _PERCENTILES.items()}
        return figures | {"mean": f"{self.covered[-1] / self.lengths.total():,.1f}"}

    def histogram(self, most_bins: int) -> tuple[list[Bin], Bin | None]:
        """Bins of one width up to the 99th percentile, and the longer rows, if any."""
        least, most = self.percentile(0), self.percentile(99)
        width = next(w for w in round_numbers() if most // w - least // w < most_bins)
        rows: Counter[int] = Counter()
        for length, number in self.lengths.items():
            rows[min(length // width, most // width + 1)] += number
        numbers = range(least // width, most // width + 1)
        bins = [Bin(n * width, (n + 1) * width - 1, rows[n]) for n in numbers]
        rest = Bin(numbers.stop * width, max(self.lengths), rows[numbers.stop])
        return bins, rest if rest.rows else None

    def coverage(self, size: int) -> float:
        return self.covered[size] / self.covered[-1]

    def vocabulary_sizes(self) -> list[int]:
        """About a dozen round sizes, ending with all the types."""
        sizes = takewhile(lambda size: size < len(self.counts), round_numbers())
        return [*sizes, len(self.counts)][-12:]

    def size_covering(self, percent: int) -> int:
        return bisect_left(self.covered, percent * self.covered[-1], key=lambda n: 100 * n)


def summarize(batches: "Batches") -> Summary:
    """One pass over batches of two columns: texts, and their tokens."""
    import pyarrow.compute as pc

    from wordspan.columns.arrow import decoded

    lengths: Counter[int] = Counter()
    nulls = size = 0

    def measured() -> "Batches":
        nonlocal nulls, size
        for batch in batches:
            texts, tokens = batch.columns
            nulls += tokens.null_count
            if tokens.null_count < len(tokens):
                found = pc.value_counts(pc.list_value_length(tokens).drop_null()).to_pylist()
                lengths.update({entry["values"]: entry["counts"] for entry in found})
                if "list" not in str(texts.type):
                    size += pc.sum(pc.binary_length(decoded(texts))).as_py() or 0
                yield batch.select([1])

    from wordspan.dataset.node import Stream  # it imports pyarrow, which --help does without

    counts = wordspan.count_tokens(wordspan.Dataset(Stream(measured())))
    return Summary(lengths, nulls, counts, size)
