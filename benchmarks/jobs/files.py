"""From file to file: the corpus as a table with an id, the text and, in JSON, a nested object."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.csv
import pyarrow.json

import wordspan as ws
from harness import WORDSPAN, Contender, Corpus, figure, on_cores, output_of, peak_megabytes, race

LARGE_FILE_BYTES = 2 * 10**9
SCANS = {".csv": pl.scan_csv, ".jsonl": pl.scan_ndjson}
NAMES = {".csv": "CSV", ".jsonl": "JSON Lines", ".parquet": "Parquet"}


def measure(corpus: Corpus) -> Iterator[list[str]]:
    table = corpus.series.to_frame().with_row_index("id")
    table.write_csv(corpus.scratch / "table.csv")
    meta = pl.struct(url=pl.format("https://example.org/{}", "id"), shelf=pl.col("id") % 7)
    table.with_columns(meta=meta).write_ndjson(corpus.scratch / "table.jsonl")
    # Polars and pyarrow size their pools once, so each count of threads gets its own process.
    for threads in (1, 2):
        rows = output_of(
            *[sys.executable, "-m", "jobs.files", corpus.path.resolve(), corpus.scratch],
            corpus.rounds,
            cwd=Path(__file__).parents[1],
            **on_cores(threads),
        )
        yield from json.loads(rows)
    for suffix in SCANS:
        yield peak_on_large_file(corpus, corpus.scratch / f"table{suffix}")


def peak_on_large_file(corpus: Corpus, source: Path) -> list[str]:
    large, output = source.with_stem("large"), corpus.scratch / "large.parquet"
    content = source.read_bytes()
    rows = content.partition(b"\n")[2] if source.suffix == ".csv" else content
    with large.open("wb") as file:
        file.write(content)
        for _ in range(LARGE_FILE_BYTES // len(rows)):
            file.write(rows)
    tokenizer = "jieba" if corpus.is_chinese else "space"
    peak = peak_megabytes(*WORDSPAN, "tokenize", large, "-c", "text", "-t", tokenizer, "-o", output)
    large.unlink()
    output.unlink()
    return figure(f"2 GB of {NAMES[source.suffix]} → Parquet, peak memory", f"{peak:.0f} MB")


def tokens_in(path: Path, _: object) -> list[Any]:
    table = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_ndjson(path)
    return table["text"].to_list()


def tokenizers(corpus: Corpus) -> tuple[str, ws.Transform, str, pl.Expr]:
    if not corpus.is_chinese:
        return "split", ws.SimpleSpaceSplit(), "Polars", pl.col("text").str.split(" ")
    import rjieba

    cut = pl.col("text").map_elements(rjieba.cut, pl.List(pl.String))
    return "jieba", ws.JiebaTokenizer(), "Polars with rjieba", cut


def race_copies(corpus: Corpus, threads: int) -> Iterator[list[str]]:
    name, tokenizer, peer, expression = tokenizers(corpus)

    def with_wordspan(source: Path, output: Path) -> None:
        ws.Dataset.from_files(source).map(tokenizer, "text", threads=threads).write(output)

    def with_polars(source: Path, output: Path) -> None:
        rows = SCANS[source.suffix](source).with_columns(expression)
        (rows.sink_parquet if output.suffix == ".parquet" else rows.sink_ndjson)(output)

    for read, written in [(".csv", ".parquet"), (".jsonl", ".parquet"), (".jsonl", ".jsonl")]:
        source = corpus.scratch / f"table{read}"
        ours, theirs = (corpus.scratch / f"{owner}{written}" for owner in ("ours", "theirs"))
        job = f"{NAMES[read]} → {name} → {NAMES[written]}, threads={threads}"
        yield from race(
            corpus,
            job,
            Contender("", partial(with_wordspan, source, ours), partial(tokens_in, ours)),
            Contender(peer, partial(with_polars, source, theirs), partial(tokens_in, theirs)),
            size=source.stat().st_size,
        )
        if read == ".csv" and threads == 1:
            sizes = [path.stat().st_size / 1e6 for path in (ours, theirs)]
            shown = [f"{size:.1f} MB" for size in sizes]
            ratio = f"{sizes[0] / sizes[1]:.2f}× the size"
            yield figure("The size of that Parquet file", shown[0], peer, shown[1], ratio)


def race_readers(corpus: Corpus, threads: int) -> Iterator[list[str]]:
    readers: dict[str, Callable[[Path], pyarrow.Table]] = {
        ".csv": partial(
            pyarrow.csv.read_csv,
            read_options=pyarrow.csv.ReadOptions(use_threads=threads > 1),
            parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        ),
        ".jsonl": partial(
            pyarrow.json.read_json, read_options=pyarrow.json.ReadOptions(use_threads=threads > 1)
        ),
    }

    def texts(table: pyarrow.Table) -> list[Any]:
        return table["text"].to_pylist()

    for suffix, read in readers.items():
        source = corpus.scratch / f"table{suffix}"
        yield from race(
            corpus,
            f"Reading {NAMES[suffix]}, threads={threads}",
            Contender("", ws.Dataset.from_files(source).to_arrow, texts),
            Contender("pyarrow", partial(read, source), texts, exact=True),
            size=source.stat().st_size,
        )


if __name__ == "__main__":
    _corpus = Corpus(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
    _threads = len(os.sched_getaffinity(0))
    print(json.dumps([*race_copies(_corpus, _threads), *race_readers(_corpus, _threads)]))
