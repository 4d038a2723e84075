"""Reads plain text: a line, a paragraph or a file per row."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

import numpy as np
import pyarrow as pa

from wordspan.core.backend import has_kernels
from wordspan.core.errors import keyword, option
from wordspan.core.support.limits import MAX_ROW_BYTES
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions
from wordspan.files.plain_text.text_decoding import SURROGATE, Decoder, StrayReturns, split_lines
from wordspan.files.row_batches import Rows
from wordspan.files.schema import string_arrays
from wordspan.files.storage import streams
from wordspan.kernels import native

_LINE_FEED = 10


def read_plain_text(decoder: Decoder, options: ReadOptions) -> Iterator[Rows]:
    names = options.column_names or ["text"]
    if len(names) != 1:
        raise decoder.faults.error(
            1,
            "text has one column, but "
            + option("column_names")
            + f" has {len(names)}; pass "
            + keyword("format", "csv")
            + ".",
        )
    skip = options.skip_rows or 0
    if options.unit == "line":
        blocks = _lines(decoder, skip)
    else:
        numbered = islice(enumerate(decoder.lines(), 1), skip, None)
        if options.unit == "paragraph":
            texts: Iterable[tuple[int, str]] = _paragraphs(numbered, _stray_returns(decoder))
        else:
            texts = [(skip + 1, "".join(line for _, line in numbered))]
        blocks = _gather(texts, decoder.faults)
    for column, places in chain(blocks, [(string_arrays.from_cells([]), [])]):
        yield Rows(pa.RecordBatch.from_arrays([column], names=list(names)), places)


def _stray_returns(decoder: Decoder) -> StrayReturns:
    advice = "Remove the CR if it is part of a line; " + keyword("unit", "file") + " keeps it."
    return StrayReturns(decoder.faults.name, advice)


def _lines(decoder: Decoder, skip: int) -> Iterator[tuple[pa.Array, range | list[int]]]:
    returns = _stray_returns(decoder)
    line = 1
    for block in decoder.blocks():
        if line <= skip:
            lines = block.splitlines(keepends=True)  # bytes split at CR and LF only
            dropped = min(len(lines), skip + 1 - line)
            line += dropped
            block = b"".join(lines[dropped:])
            if not block:
                continue
        returns.watch(block, line)
        column = _split_block(block)
        places = range(line, line + len(column))
        if string_arrays.is_utf8(column):
            yield column, places
        else:
            texts = (text.rstrip("\r\n") for text in split_lines(decoder.decode(block, line)))
            yield from _gather(zip(places, texts, strict=True), decoder.faults)
        line = places.stop


def _split_block(block: bytes) -> pa.Array:
    """One string per line, without a Python object for any."""
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not block.endswith(b"\n"):
        block += b"\n"
    if has_kernels():
        offsets, data = native.split_lines(block, pa.allocate_buffer)
        return pa.Array.from_buffers(pa.string(), len(offsets) // 4 - 1, [None, offsets, data])
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _LINE_FEED)
    return string_arrays.from_ends(block.replace(b"\n", b""), ends - np.arange(len(ends)))


def _paragraphs(
    lines: Iterable[tuple[int, str]], returns: StrayReturns
) -> Iterator[tuple[int, str]]:
    for blank, group in groupby(lines, key=lambda numbered: numbered[1].isspace()):
        if not blank:
            run = list(group)
            for number, line in run:
                if line.endswith("\r"):
                    returns.saw_return(number)
                elif line.endswith("\n"):
                    returns.saw_line_feed()
            yield run[0][0], "\n".join(line.rstrip("\r\n") for _, line in run)


def _gather(
    texts: Iterable[tuple[int, str]], faults: Faults
) -> Iterator[tuple[pa.Array, list[int]]]:
    cells: list[bytes] = []
    places: list[int] = []
    size = 0
    for line, text in texts:
        if SURROGATE.search(text):
            faults.skipped.add(line)
            continue
        cell = text.encode()
        if len(cell) > MAX_ROW_BYTES:
            raise faults.error(
                line, "the row holds 2 GiB or more; pass " + keyword("unit", "line") + "."
            )
        if cells and size + len(cell) > streams.BATCH_BYTES:
            yield string_arrays.from_cells(cells), places
            cells, places, size = [], [], 0
        cells.append(cell)
        places.append(line)
        size += len(cell) + 1
    if cells:
        yield string_arrays.from_cells(cells), places
