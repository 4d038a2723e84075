"""``--pack``: the rows' ids end to end, cut into rows of one length."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from wordspan.cli.engines import Build, as_dataset
from wordspan.cli.options.flags import Flags
from wordspan.cli.options.ids import vocab_of
from wordspan.core.errors import OptionError, did_you_mean, show, warn
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.node import Batches, Run, Step
from wordspan.dataset.sources import Files

if TYPE_CHECKING:
    from wordspan import Transform


class Packing(NamedTuple):
    column: str  # of the output
    length: int
    separator: int | None

    def rows(self, batches: Batches, place: str = "") -> Batches:
        """From one column of ids. ``place`` begins the notices of what is left out."""
        nulls = 0

        def lists() -> Batches:
            nonlocal nulls
            for batch in batches:
                if batch.num_columns:
                    nulls += batch.column(0).null_count
                    yield pa.RecordBatch.from_arrays(batch.columns, [self.column])

        packed = as_dataset(lists()).pack(self.column, self.length, separator=self.separator)
        for batch in packed._node.batches(Run()):
            # Only the last row can be short, and it comes in a batch of its own.
            if len(batch) and (held := len(batch.column(0)[0])) < self.length:
                warn(
                    f"{place}dropped the last row, which held {held:,} of {self.length:,} ids. "
                    "--pack 1 keeps every id."
                )
                batch = batch.slice(0, 0)
            yield batch
        if nulls:
            warn(f"{place}{nulls:,} null row(s) gave no ids and no separator.")


def packing_of(flags: Flags, pipeline: "Transform", column: str) -> Packing:
    token, number = flags["separator"], flags["separator_id"]
    if token is not None and number is not None:
        raise OptionError("--separator and --separator-id say the same; pass one or the other.")
    vocab = None if token is None and number is None else vocab_of(pipeline)
    if token is not None:
        if vocab is None or token not in vocab:
            is_number = token.isdecimal()
            raise OptionError(
                f"--separator is {show(token)}, which is not in the vocabulary. Pass one of its "
                f"tokens, or --separator-id {token if is_number else 'ID'}."
                + ("" if is_number else did_you_mean(token, vocab or ()))
            )
        number = vocab[token]
    elif vocab is not None and number not in vocab.vocab().values():
        # A model may well keep ids for itself that its tokenizer's file does not list.
        warn(f"--separator-id is {number}, which no token of the vocabulary has.")
    return Packing(column, flags["pack"], number)


@dataclass(frozen=True, eq=False)
class _Packed(Step):
    packing: Packing
    place: str

    def batches(self, run: Run) -> Batches:
        return self.packing.rows(self.source.batches(run), self.place)

    def settings(self) -> list[Any]:
        return ["pack whole rows", *self.packing]


def pack_file(rows: Dataset, *, build: Build, packing: Packing, **options: Any) -> Dataset:
    """As ``build``, for an input file that gives an output of its own."""
    assert isinstance(rows._node, Files)
    return Dataset(_Packed(build(rows, **options)._node, packing, f"{rows._node.name}: "))
