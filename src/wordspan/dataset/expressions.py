"""Keeping rows by an expression of ``pyarrow.compute``, which runs on whole columns."""

import hashlib
import pickle
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from wordspan.core.errors import ColumnError, DataError, InputTypeError, show
from wordspan.dataset.choosing import with_values
from wordspan.dataset.flow.moving_rows import movable
from wordspan.dataset.node import Batches, RowWise, Run
from wordspan.io import tasks
from wordspan.io.schema.column_choice import listed
from wordspan.io.schema.schemas import align, null_as_text

if TYPE_CHECKING:
    from pyarrow.compute import Expression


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
