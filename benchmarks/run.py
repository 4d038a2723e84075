"""Run wordspan beside its peers on any corpus, check the outputs, and print a table.

A corpus of JSON Lines, with an id and a text in each, gets the jobs from file to file on all cores.
A corpus of plain text gets the others.
"""

import compileall
import importlib
import json
import os
import tempfile
from pathlib import Path

import click

GROUPS = [
    "lists",
    "spaces",
    "patterns",
    "chinese",
    "segmenter",
    "counting",
    "ids",
    "features",
    "subwords",
    "model_inputs",
    "passages",
    "chains",
    "files",
    "batches",
    "reshaping",
    "frames",
    "scaling",
    "command",
    "cluster",
    "chats",
    "queries",
]
FOR_DOCUMENTS = ["documents", "shards"]
HEADER = [
    "Job",
    "wordspan, MB/s",
    "Of copy speed",
    "Peer",
    "Peer, MB/s",
    "Ratio",
    "Rows that differ",
]

# Set before the peers are imported, so that each has one thread, as wordspan does here.
os.environ.update(POLARS_MAX_THREADS="1", RAYON_NUM_THREADS="1", OMP_NUM_THREADS="1")


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, metavar="GROUP[.FUNCTION]", help="Such as patterns.")
@click.option("--rounds", default=25, show_default=True, help="At most; slow contenders get fewer.")
@click.option("--json", "as_json", is_flag=True, help="Print each row as a list in JSON.")
def main(corpora: list[Path], only: list[str], rounds: int, as_json: bool) -> None:
    from harness import Corpus

    # pip has compiled the peers' bytecode. A checkout may have none, which would slow each start.
    for folder in ("src", "tokenizers", "transforms"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    for path in corpora:
        print(f"\n### {path.name}\n\n| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
        with tempfile.TemporaryDirectory() as scratch:
            corpus = Corpus(path, Path(scratch), rounds)
            for group in only or (FOR_DOCUMENTS if path.suffix == ".jsonl" else GROUPS):
                module, _, function = group.partition(".")
                measure = getattr(importlib.import_module(f"jobs.{module}"), function or "measure")
                for row in measure(corpus):
                    cells = " | ".join(cell.replace("|", "&#124;") for cell in row)
                    print(json.dumps(row) if as_json else f"| {cells} |", flush=True)


if __name__ == "__main__":
    main()
