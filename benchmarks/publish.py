"""Measure the jobs that docs/benchmarks.md shows, and write its tables and its chart.

The corpora are documents.jsonl, en.txt, zh.txt and multi.txt, in any folders.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import click

import chart

RUN, ROUNDS = Path(__file__).with_name("run.py"), 5
HEADER = ["Job", "Corpus", "wordspan", "Peer", "The peer's", "Ratio", "Rows that differ"]
RARE = "patterns.measure_rare_matches"

# For each table: a corpus, the function that measures, and a pattern of the jobs that are shown.
TABLES = {
    "documents": [
        ("documents", "documents.measure_speed", ""),
        ("documents", "shards", ""),
    ],
    "models": [
        ("documents", "subwords.measure_bpe", "pass"),
        ("documents", "subwords.measure_other_models", ""),
        ("en", "subwords.measure_bpe", ""),
        ("zh", "subwords.measure_bpe", "first"),
        ("multi", "subwords.measure_bpe", "first"),
        ("en", "subwords.measure_offsets", "first"),
        ("en", "subwords.measure_short_calls", ""),
        ("en", "model_inputs", ""),
        ("en", "chats", ""),
    ],
    "words": [
        ("en", "lists", ""),
        ("multi", "lists", "repeats|list"),
        ("en", "spaces", ""),
        ("en", "ids.measure_lookup", ""),
        ("en", "counting", "table"),
        ("en", "features.measure_tfidf", ""),
        ("en", "passages", "Chunker"),
        ("en", "files", "Reading.*=1"),
        ("en", "queries", ""),
    ],
    "patterns": [
        ("en", "patterns.measure_usual", ""),
        ("documents", RARE, ""),
        ("en", RARE, ""),
        ("zh", "patterns.measure_replacing", r"\.,!"),
        ("multi", "patterns.measure_replacing", "'"),
        ("en", "patterns.measure_word_lists", ""),
        ("en", "patterns.measure_named_rules", ""),
    ],
    "chinese": [
        ("zh", "lists", ""),
        ("zh", "chinese.measure_modes", ""),
        ("zh", "chinese.measure_start", ""),
        ("zh", "segmenter.measure_chinese", "column"),
        ("zh", "queries", ""),
    ],
}


def ratio_of(row: list[str]) -> float | None:
    return float(found[1]) if (found := re.fullmatch(r"([\d.]+)×", row[5])) else None


def measured(corpus: Path, function: str, shown: str) -> list[list[str]]:
    """For each job, the row of its fastest peer."""
    command = [sys.executable, RUN, corpus, "--only", function, "--rounds", str(ROUNDS), "--json"]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    best: dict[tuple[str, bool], list[str]] = {}
    for job, ours, _, *peer in map(json.loads, re.findall(r"^\[.*\]$", printed, re.M)):
        row = [job, corpus.stem, ours, *peer]
        key = job, row[3].startswith("wordspan")
        if re.search(shown, job) and (ratio_of(row) or 0) <= (
            ratio_of(best.setdefault(key, row)) or 0
        ):
            best[key] = row
    rows = list(best.values())
    if function != RARE:
        return rows
    rows.sort(key=lambda row: ratio_of(row) or 0)
    chosen = {"worst": rows[0], "median": rows[len(rows) // 2]}
    return [
        [f"Twenty rare patterns, the {name} ({row[0].partition(',')[0]})", *row[1:]]
        for name, row in chosen.items()
    ]


def as_markdown(rows: list[list[str]]) -> str:
    def line(row: list[str]) -> str:
        ratio = ratio_of(row)
        shown = row[5] if ratio is None else f"{ratio:.{2 if ratio < 2 else int(ratio < 10)}f}×"
        is_behind = ratio is not None and ratio < 1 and not chart.is_our_own(row[3])
        cells = [*row[:5], f"**{shown}**" if is_behind else shown, row[6]]
        return "| " + " | ".join(cell.replace("|", "&#124;") for cell in cells) + " |"

    return "\n".join([line(HEADER), "|---" * len(HEADER) + "|", *map(line, rows)])


@click.command(help=__doc__)
@click.argument("corpora", nargs=4, type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(TABLES)), help="One table.")
def main(corpora: list[Path], only: list[str]) -> None:
    paths = {path.stem: path for path in corpora}
    for name in only or TABLES:
        rows = []
        for corpus, function, shown in TABLES[name]:
            rows += (more := measured(paths[corpus], function, shown))
            print(*as_markdown(more).splitlines()[2:], sep="\n", flush=True)
        head, start, rest = chart.PAGE.read_text("utf-8").partition(f"<!-- {name} -->\n")
        tail = rest[rest.index("<!-- end -->") :]
        chart.PAGE.write_text(f"{head}{start}\n{as_markdown(rows)}\n\n{tail}", "utf-8")
    chart.write()


if __name__ == "__main__":
    main()
