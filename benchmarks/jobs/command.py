"""The command line, as a whole process."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import WORDSPAN, Contender, Corpus, figure, other_work, output_of, peak_megabytes, race


def lines_of(output: bytes) -> list[bytes]:
    return output.split(b"\n")


def discard(command: list[str], path: Path) -> None:
    with path.open("rb") as file:
        subprocess.run(command, stdin=file, stdout=subprocess.DEVNULL, check=True)


def measure(corpus: Corpus) -> Iterator[list[str]]:
    name = "jieba" if corpus.is_chinese else "space"
    ours = [*WORDSPAN, "tokenize", "-t", name]
    if corpus.is_chinese:
        theirs = [sys.executable, "-m", "jieba", "-d", " ", corpus.path]
        output_of(*theirs[:-1], input=b"")  # fills jieba's cache
        yield from race(
            corpus,
            "tokenize -t jieba, whole process",
            Contender("ours", lambda: output_of(*ours, "--threads", 1, corpus.path), lines_of),
            Contender("python -m jieba", lambda: output_of(*theirs), lines_of, exact=True),
        )
    if corpus.size > 1_000_000 and not corpus.is_chinese:
        large = corpus.repeated(10**9)
        yield from race(
            corpus,
            "tokenize, 1 GB of text to text",
            Contender("ours", lambda: discard([*ours, "--threads", "1"], large), other_work),
            Contender("tr -s ' '", lambda: discard(["tr", "-s", " "], large), other_work),
            size=large.stat().st_size,
        )
        large.unlink()
    if corpus.size > 1_000_000:
        large = corpus.repeated(2_000_000_000)
        peak = peak_megabytes(*ours, large)
        large.unlink()
        yield figure(f"tokenize -t {name}, 2 GB file, peak memory", f"{peak:.0f} MB")
