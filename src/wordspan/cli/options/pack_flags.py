"""``--pack``: the rows' ids end to end, cut into rows of one length."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from wordspan.cli.engines import Build, as_dataset
from wordspan.cli.options.flags import Flags
from wordspan.cli.options.ids import vocab_of
from wordspan.core.context import unwrapped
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
    needs_full_rows: bool  # a matrix cannot hold a short last row

    def rows(self, batches: Batches, place: str = "") -> Batches:
        """From one column of ids. ``place`` begins the warning of what is left out."""
        lists = (batch.rename_columns([self.column]) for batch in batches if batch.num_columns)
        packed = as_dataset(lists).pack(self.column, self.length, separator=self.separator)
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


def packing_of(flags: Flags, pipeline: "Transform", column: str, format: str) -> Packing:
    return Packing(column, flags["pack"], _separator(flags, pipeline), format == "npy")


def _separator(flags: Flags, pipeline: "Transform") -> int | None:
    token, number = flags["separator"], flags["separator_id"]
    if token is not None and number is not None:
        raise OptionError("--separator and --separator-id say the same; pass one or the other.")
    if token == "" or number is not None:
        return None if number is None else int(number)
    if token is None:
        return _end_of_text(pipeline)
    if (vocab := vocab_of(pipeline)) is None or token not in vocab:
        is_number = token.isdecimal()
        raise OptionError(
            f"--separator is {show(token)}, which is not in the vocabulary. Pass one of its "
            f"tokens, or --separator-id {token if is_number else 'ID'}."
            + ("" if is_number else did_you_mean(token, vocab or ()))
        )
    return vocab[token]


def _end_of_text(pipeline: "Transform") -> int:
    """The model's own, if the ids are the model's."""
    vocab = vocab_of(pipeline)
    for step in unwrapped([pipeline]):
        number: int | None = getattr(step, "eos_id", None)
        if number is not None and vocab_of(step) == vocab:
            return number
    raise OptionError(
        "--pack would run the rows together, since these ids have no end-of-text token. Name one "
        "with --separator TOKEN or --separator-id ID, or pass --separator '' for none."
    )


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
