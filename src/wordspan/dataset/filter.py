"""``filter``: keeps the rows for which a function or an expression of pyarrow is true."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core.errors import ColumnError, DataError, InputTypeError, show
from wordspan.core.rows import locate
from wordspan.dataset.checkpoint import describe
from wordspan.dataset.node import Batches, RowWise, Run, Step, numbered
from wordspan.dataset.row_pool import kept_rows, movable
from wordspan.io import tasks
from wordspan.io.json.columns import typed_json
from wordspan.io.schema.column_choice import listed
from wordspan.io.schema.naming import find_inputs
from wordspan.io.schema.schemas import align, null_as_text

if TYPE_CHECKING:
    from pyarrow.compute import Expression


def call_on_rows(
    function: Callable[..., Any], batch: pa.RecordBatch, names: Sequence[str] | None, first_row: int
) -> list[Any]:
    """Unlike a transform, the function also sees nulls."""
    inputs = [arrow.to_values(batch[n], first_row) for n in find_inputs(names, batch.schema.names)]
    results: list[Any] = []
    try:
        for values in zip(*inputs, strict=True):
            results.append(function(*values))
    except Exception as error:
        locate(error, first_row + len(results))
        raise
    return results


def with_values(batch: pa.RecordBatch, names: Sequence[str] | None) -> pa.RecordBatch:
    """These columns hold values, where the batch may have JSON text."""
    for name in find_inputs(names, batch.schema.names):
        index = batch.schema.get_field_index(name)
        batch = batch.set_column(index, name, typed_json(batch[name], name))
    return batch


@dataclass(frozen=True, eq=False)
class Filter(Step):
    predicate: Callable[..., Any]
    inputs: tuple[str, ...] | None

    def _holds(self, *values: Any) -> bool:
        return bool(self.predicate(*values))

    def batches(self, run: Run) -> Batches:
        for first_row, batch in numbered(self.source.batches(run)):
            if batch.num_columns:
                seen = with_values(batch, self.inputs) if run.keeps_json else batch
                yield kept_rows(batch, call_on_rows(self._holds, seen, self.inputs, first_row))

    def settings(self) -> list[Any]:
        return ["filter", describe(self.predicate), self.inputs]


@dataclass(frozen=True, eq=False)
class Where(RowWise):
    expression: "Expression"

    def step(self, run: Run) -> tasks.Step:
        return partial(self._filtered, run.keeps_json)

    def _filtered(self, keeps_json: bool, batch: pa.RecordBatch, first_row: int) -> Batches:
        seen = batch = movable(batch)
        if keeps_json:
            # An expression does not list its columns, but its text has their names or places.
            text = str(self.expression)
            seen = with_values(
                batch, [n for n in batch.schema.names if n in text or "FieldPath" in text]
            )
        yield batch.filter(self._mask(seen, first_row)) if len(batch) else batch

    def _mask(self, batch: pa.RecordBatch, first_row: int) -> pa.Array:
        failures: list[Exception] = []
        # A column with only nulls in this batch has no type, and most functions ask for one.
        for stand_in in (pa.null(), pa.string(), pa.list_(pa.string())):
            fields = [
                field.with_type(stand_in if field.type == pa.null() else null_as_text(field.type))
                for field in (batch.schema if failures else ())
            ]
            try:
                mask = self._evaluate(align(batch, pa.schema(fields)) if fields else batch)
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
                failures.append(error)
                continue
            if mask.type not in (pa.bool_(), pa.null()):
                raise InputTypeError(
                    f"the expression {show(str(self.expression))} gives {mask.type}, not true or "
                    "false; compare it with a value."
                )
            return mask.cast(pa.bool_())
        raise self._refusal(failures[0], batch, first_row) from None

    def _evaluate(self, batch: pa.RecordBatch) -> pa.Array:
        from pyarrow import acero

        source = acero.TableSourceNodeOptions(pa.Table.from_batches([batch]))
        steps = [
            acero.Declaration("table_source", source),
            acero.Declaration("project", acero.ProjectNodeOptions([self.expression])),
        ]
        table = acero.Declaration.from_sequence(steps).to_table(use_threads=False)
        return table.column(0).combine_chunks()

    def _refusal(self, error: Exception, batch: pa.RecordBatch, first_row: int) -> Exception:
        subject, reason = f"the expression {show(str(self.expression))}", str(error).split("\n")[0]
        if reason.startswith("No match for"):
            return ColumnError(
                f"{subject} names a column that is not there; the columns are "
                f"{listed(batch.schema.names)}."
            )
        kind = DataError if isinstance(error, pa.ArrowInvalid) else InputTypeError
        return kind(
            f"rows {first_row} to {first_row + len(batch) - 1}: {subject} failed ({reason}). "
            "Cast its columns to the types that it needs, or filter with a function."
        )

    def settings(self) -> list[Any]:
        text = str(self.expression)
        if "..." in text:  # the text leaves out the middle of a long set of values
            text += hashlib.sha256(pickle.dumps(self.expression, 4)).hexdigest()
        return ["where", text]
