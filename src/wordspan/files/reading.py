"""Reads one file of any format, or an archive of them, as a stream of Arrow batches."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from wordspan.core.errors import DataError
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions, format_for
from wordspan.files.plain_text.text_decoding import Decoder
from wordspan.files.row_batches import Rows
from wordspan.files.schema.column_choice import matching_columns
from wordspan.files.schema.selection import Selection
from wordspan.files.storage.archives import is_archive, member_sources, open_archive
from wordspan.files.storage.path_columns import PathColumns, report_partitions
from wordspan.files.storage.paths import FoundPath, StrPath, display_name, path_text
from wordspan.files.storage.streams import OnBytes, Source, decompressed, open_source

_BINARY_FORMATS = ("parquet", "arrow", "xlsx")
_DEEPEST_ARCHIVE = 4  # an archive can be made to hold itself


def read_batches(
    path: StrPath,
    options: ReadOptions,
    on_bytes: OnBytes | None = None,
    corrections: list[str] | None = None,
) -> Iterator[pa.RecordBatch]:
    """Yield batches of about 1 MB; a file with no rows yields one empty batch.

    ``on_bytes`` gets increments that add up to the size of the file as it is stored.
    ``corrections`` gets the reasons why release 0.1.0 read other rows, as they come to light.
    """
    found = path if isinstance(path, FoundPath) else FoundPath.of(path_text(path))
    faults = _faults_for(found, options, corrections)
    with open_source(found, on_bytes, faults) as source:
        yield from _read(source, found, options, faults, depth=0)


def _faults_for(path: FoundPath, options: ReadOptions, corrections: list[str] | None) -> Faults:
    unit = "row" if format_for(path, options) in _BINARY_FORMATS else "line"
    return Faults(display_name(path), options.errors, unit, corrections)


def _read(
    source: Source, path: FoundPath, options: ReadOptions, faults: Faults, depth: int
) -> Iterator[pa.RecordBatch]:
    if not is_archive(source, format_for(path, options)):
        yield from _read_file(source, path, options, faults)
        return
    if depth == _DEEPEST_ARCHIVE:
        raise DataError(f"{source.name} is an archive within {depth} others; unpack them.")
    faults.corrections.append("it is now read as a folder of files")
    with open_archive(source, path) as (members, side_files):
        if not path.partition_folders(above=False):  # or else the notice has been given
            report_partitions((member.path for member in members), options)
        for member, stored in member_sources(members, side_files):
            inner = _faults_for(member, options, faults.corrections)
            yield from _read(decompressed(stored, inner), member, options, inner, depth + 1)


def _read_file(
    source: Source, path: FoundPath, options: ReadOptions, faults: Faults
) -> Iterator[pa.RecordBatch]:
    format = format_for(path, options)
    from_path = PathColumns(path, options)
    selection = Selection(options.columns, from_path.names, faults.name)
    types = _types_to_apply(options, from_path.names)
    parsing = _parser_options(options, format, types, from_path.names)
    if format in _BINARY_FORMATS:
        blocks = _read_binary(source, format, parsing, selection, faults)
    else:
        blocks = _read_textual(source, format, parsing, faults)
    empty = None
    has_rows = False
    for block in blocks:
        for rows in from_path.add_to(Rows(selection.apply(block.batch), block.places)):
            batch = rows.batch
            if types:
                from wordspan.files.schema.conversion import convert

                batch = convert(rows, types, faults)
            batch = selection.arrange(batch)
            if batch.num_rows:
                has_rows = True
                yield batch
            else:
                empty = batch
    source.finish()
    faults.report()
    if not has_rows:
        yield empty


def _types_to_apply(options: ReadOptions, from_path: list[str]) -> dict[str, str]:
    """Without the types of columns that are not read."""
    return {
        name: type_name
        for name, type_name in (options.types or {}).items()
        if options.columns is None or matching_columns(name, [*options.columns, *from_path])
    }


def _parser_options(
    options: ReadOptions, format: str, types: dict[str, str], from_path: list[str]
) -> ReadOptions:
    """The options without the path's columns, which a parser would look for in the file."""
    columns = [name for name in options.columns or () if name not in from_path]
    if len(columns) < len(options.columns or ()) and format not in ("json", "jsonl"):
        columns = []  # all, so that a clash is seen; only in JSON could the others fail
    types = {name: types[name] for name in types if not matching_columns(name, from_path)}
    return replace(options, columns=columns or None, types=types or None)


def _read_textual(
    source: Source, format: str, options: ReadOptions, faults: Faults
) -> Iterator[Rows]:
    decoder = Decoder(source, options.encoding, faults)
    if format == "text":
        from wordspan.files.plain_text.text_rows import read_plain_text

        return read_plain_text(decoder, options)
    if format in ("csv", "tsv"):
        from wordspan.files.delimited.csv_rows import read_delimited

        return read_delimited(decoder, options, "," if format == "csv" else "\t")
    from wordspan.files.json_formats.json_rows import read_json, read_json_lines

    return (read_json if format == "json" else read_json_lines)(decoder, options)


def _read_binary(
    source: Source, format: str, options: ReadOptions, selection: Selection, faults: Faults
) -> Iterator[Rows]:
    from wordspan.files.columnar import columnar_rows

    if format == "arrow" and not source.head.startswith(columnar_rows.ARROW_FILE_SIGNATURE):
        batches = columnar_rows.arrow_stream_batches(source, faults)
        yield from columnar_rows.read_columnar(batches, "Arrow", selection, faults)
        return
    with source.random_access() as file:
        if format == "xlsx":
            from wordspan.files.delimited.sheets import read_sheet

            blocks = read_sheet(file, options, faults)
        elif format == "arrow":
            batches = columnar_rows.arrow_file_batches(file, selection)
            blocks = columnar_rows.read_columnar(batches, "Arrow", selection, faults)
        else:
            batches = columnar_rows.parquet_batches(file, selection)
            blocks = columnar_rows.read_columnar(batches, "Parquet", selection, faults)
        yield from blocks
