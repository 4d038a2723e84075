"""Reads one file of any format as a stream of Arrow batches."""

from collections.abc import Iterator

import pyarrow as pa

from wordspan.files.decoding import Decoder
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions, format_of
from wordspan.files.paths import StrPath, display_name, path_text
from wordspan.files.rows import Rows
from wordspan.files.streams import OnBytes, Source, open_source

_BINARY_FORMATS = ("parquet", "arrow", "xlsx")


def read_batches(
    path: StrPath, options: ReadOptions, on_bytes: OnBytes | None = None
) -> Iterator[pa.RecordBatch]:
    """Yield batches of about 1 MB; a file with no rows yields one empty batch.

    ``on_bytes`` gets increments that add up to the size of the file as it is stored.
    """
    path = path_text(path)
    format = options.format or format_of(path) or "text"
    is_binary = format in _BINARY_FORMATS
    faults = Faults(display_name(path), options.errors, "row" if is_binary else "line")
    read = _read_binary if is_binary else _read_textual
    empty = None
    has_rows = False
    with open_source(path, on_bytes) as source:
        for rows in read(source, format, options, faults):
            batch = rows.batch
            if options.types:
                from wordspan.files.conversion import convert

                batch = convert(rows, options.types, faults)
            if batch.num_rows:
                has_rows = True
                yield batch
            else:
                empty = batch
    faults.report()
    if not has_rows:
        yield empty


def _read_textual(
    source: Source, format: str, options: ReadOptions, faults: Faults
) -> Iterator[Rows]:
    decoder = Decoder(source, options.encoding, faults)
    if format == "text":
        from wordspan.files.text import read_plain_text

        return read_plain_text(decoder, options)
    if format in ("csv", "tsv"):
        from wordspan.files.delimited import read_delimited

        return read_delimited(decoder, options, "," if format == "csv" else "\t")
    from wordspan.files.json_rows import read_json_rows
    from wordspan.files.json_values import document_items, line_items

    if format == "json":
        return read_json_rows(document_items(decoder), options, faults)
    return read_json_rows(line_items(decoder, options.skip_rows or 0), options, faults)


def _read_binary(
    source: Source, format: str, options: ReadOptions, faults: Faults
) -> Iterator[Rows]:
    from wordspan.files import columnar

    if format == "arrow" and not source.head.startswith(columnar.ARROW_FILE_SIGNATURE):
        batches = columnar.arrow_batches(source, has_footer=False)
        yield from columnar.read_columnar(batches, "Arrow", faults)
        return
    with source.random_access() as file:
        if format == "xlsx":
            from wordspan.files.sheets import read_sheet

            blocks = read_sheet(file, options, faults)
        elif format == "arrow":
            batches = columnar.arrow_batches(file, has_footer=True)
            blocks = columnar.read_columnar(batches, "Arrow", faults)
        else:
            blocks = columnar.read_columnar(columnar.parquet_batches(file), "Parquet", faults)
        yield from blocks
