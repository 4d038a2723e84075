"""``--pack``: the rows' ids end to end, cut into rows of one length."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordspan.cli.options.chat_flags import CHAT_COLUMNS
from wordspan.core.errors import warn
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.from_files import Files
from wordspan.dataset.node import Batches, Run, Step, Stream
from wordspan.dataset.pack_whole import TooLong


class Packing(NamedTuple):
    column: str  # of the output
    length: int
    separator: int | None
    needs_full_rows: bool  # a matrix cannot hold a short last row

    def rows(self, batches: Batches, place: str = "") -> Batches:
        """From one column of ids. ``place`` begins the warning of what is left out."""
        lists = (batch.rename_columns([self.column]) for batch in batches if batch.num_columns)
        packed = Dataset(Stream(lists)).pack(self.column, self.length, separator=self.separator)
        for batch in packed._node.batches(Run()):
            # Only the last row can be short, and it comes in a batch of its own.
            held = len(batch.column(0)[0]) if len(batch) else self.length
            if self.needs_full_rows and held < self.length:
                warn(
                    f"{place}dropped the last row, which held {held:,} of {self.length:,} ids, "
                    "since npy's rows are equally long. Any other format keeps it."
                )
                batch = batch.slice(0, 0)
            yield batch


class ChatPacking(NamedTuple):
    length: int
    too_long: TooLong

    def rows(self, batches: Batches, place: str = "") -> Batches:
        chats = Dataset(Stream(batches))
        packed = chats.pack(CHAT_COLUMNS, self.length, whole=True, too_long=self.too_long)
        return packed._node.batches(Run())


AnyPacking = Packing | ChatPacking


@dataclass(frozen=True, eq=False)
class _Packed(Step):
    packing: AnyPacking
    place: str

    def batches(self, run: Run) -> Batches:
        return self.packing.rows(self.source.batches(run), self.place)

    def settings(self) -> list[Any]:
        return ["pack whole rows", *self.packing]


def pack_file(
    rows: Dataset, *, build: Callable[..., Dataset], packing: AnyPacking, **options: Any
) -> Dataset:
    """As ``build``, for an input file that gives an output of its own."""
    assert isinstance(rows._node, Files)
    return Dataset(_Packed(build(rows, **options)._node, packing, f"{rows._node.name}: "))
