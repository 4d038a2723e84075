"""Builds a batch from records, for CSV files and sheets alike."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from wordspan.columns.strings import Strings
from wordspan.core.backend import has_kernels
from wordspan.io.csv.headers import Header
from wordspan.io.csv.records import BAD_QUOTE, BLANK, Records
from wordspan.io.faults import SKIPPED, Faults, Rows
from wordspan.io.schema import string_arrays


def as_rows(
    records: Records, header: Header, faults: Faults, problem: Callable[[int], str]
) -> Rows:
    """``problem`` says what is wrong with the record of that index. Moves ``faults.line`` on."""
    width, offsets = len(header.names), records.cells.offsets
    firsts, stops = records.first_cells[:-1], records.first_cells[1:]
    places = np.add(records.lines[:-1], faults.line - int(records.lines[0]), dtype=np.int64)
    faults.line += int(records.lines[-1] - records.lines[0])
    # In one column, a blank line between rows is an empty cell.
    is_row = (
        records.flags != BLANK if width != 1 else np.arange(len(places)) < records.filled_count()
    )
    has_more = offsets[np.minimum(firsts + width, stops)] < offsets[stops]
    is_bad = (records.flags == BAD_QUOTE) | (stops - firsts < header.least_width) | has_more
    if len(bad := np.flatnonzero(is_bad & (records.flags != BLANK))):
        faults.reject(int(places[bad[0]]), problem(int(bad[0])))
        if len(bad) > 1:
            faults.note(SKIPPED, places[bad[1:]].tolist())
        is_row[bad] = False
    firsts, stops = firsts[is_row], stops[is_row]

    def column(index: int) -> pa.Array:
        starts, ends = (offsets[np.minimum(firsts + n, stops)] for n in (index, index + 1))
        if has_kernels():
            return string_arrays.from_texts(Strings(records.cells.data, starts, ends).packed())
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        return string_arrays.from_cells([records.cells.data[a:b].tobytes() for a, b in spans])

    names = [header.names[index] for index in header.wanted]
    batch = pa.RecordBatch.from_arrays(list(map(column, header.wanted)), names)
    return Rows(batch, places[is_row].data)
