"""Reads CSV and TSV: each block by the fast reader if it can, and else by the careful one."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from wordspan.files.delimited import headers
from wordspan.files.delimited.cell_rows import RowBuilder, take_header
from wordspan.files.delimited.csv_dialects import Dialect, find_dialect
from wordspan.files.delimited.plain_records import parse_block
from wordspan.files.delimited.records import RecordReader
from wordspan.files.delimited.tsv_quotes import QuoteGuess
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions
from wordspan.files.plain_text.cursor import Cursor
from wordspan.files.plain_text.text_decoding import Decoder
from wordspan.files.row_batches import Rows
from wordspan.files.storage import streams

_EXCEL_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]*')
_SAMPLE_CHARACTERS = 2**20


def read_delimited(decoder: Decoder, options: ReadOptions, usual: str) -> Iterator[Rows]:
    """``usual`` is the delimiter that the format's name promises."""
    faults = decoder.faults
    with closing(Cursor(decoder.blocks(), faults.name)) as cursor:
        sample, stated = _sample_lines(cursor, options)
        dialect = find_dialect(sample, stated, usual, options, faults.name)
        guess = None
        if dialect.delimiter == "\t" and options.quote == "auto":
            guess = QuoteGuess(cursor, sample, dialect, options, faults)
        reader = RecordReader(cursor, dialect, faults, guess)
        first = list(islice(reader.records(), headers.SAMPLE_ROWS))
        layout, first = take_header(
            first,
            options,
            faults,
            lambda header_width: _used_width(cursor, reader.dialect, header_width),
            decoder,
            delimiter_known=stated is not None or dialect.delimiter == usual,
        )
        builder = RowBuilder(layout, faults, decoder)
        yield from builder.build(first)
        yield from _read_blocks(cursor, reader, builder, guess)
        yield builder.finish()


def _read_blocks(
    cursor: Cursor, reader: RecordReader, builder: RowBuilder, guess: QuoteGuess | None
) -> Iterator[Rows]:
    # A record that the end of a block cuts is left over, and joins the next block.
    while block := cursor.block(least=streams.BATCH_BYTES // 2 + 1):
        parsed = None if builder.has_gap else parse_block(block, reader.dialect, builder.layout)
        if parsed:
            batch, plain = parsed
            if not guess or guess.allows(block, plain.size, len(batch), plain.joined):
                reader.skip_plain_records(builder.layout.header_width)
                places = np.add(plain.starts, cursor.line, dtype=np.int64)
                cursor.advance(plain.size, plain.lines)
                yield Rows(batch, places.data)
                continue
        yield from builder.build(reader.records(stop=cursor.line + len(cursor.held_lines())))


def _sample_lines(cursor: Cursor, options: ReadOptions) -> tuple[list[str], str | None]:
    """The table's first lines, which stay unread, and the delimiter if one is stated."""
    for _ in islice(cursor.lines(), options.skip_rows or 0):
        pass
    sample: list[str] = []
    size = 0
    for line in cursor.lines():
        sample.append(line)
        size += len(line)
        if len(sample) >= headers.SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and len(sample) > 20):
            break
    delimiter = options.delimiter
    if sample and (declared := _EXCEL_DECLARATION.fullmatch(sample[0])):
        sample, delimiter = sample[1:], delimiter or declared[1]
    cursor.put_back(sample)
    return sample, delimiter


def _used_width(cursor: Cursor, dialect: Dialect, header_width: int) -> int:
    """How many of the header's columns the rest of the file fills."""
    width = 0
    with closing(Cursor(cursor.ahead(), cursor.name)) as ahead:
        reader = RecordReader(ahead, dialect, Faults(cursor.name, "skip"), quiet=True)
        for _, cells, _ in reader.records():
            if any(cells[width:]) and not any(cells[header_width:]):
                width = max(width, headers.used_width(cells))
                if width == header_width:
                    break
    return width
