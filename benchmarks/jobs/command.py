"""The command line, as a whole process."""

import sys
from collections.abc import Iterator

from harness import WORDSPAN, Contender, Corpus, figure, output_of, peak_megabytes, race


def lines_of(output: bytes) -> list[bytes]:
    return output.split(b"\n")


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
    if corpus.size > 1_000_000:
        large = corpus.repeated(2_000_000_000)
        peak = peak_megabytes(*ours, large)
        large.unlink()
        yield figure(f"tokenize -t {name}, 2 GB file, peak memory", f"{peak:.0f} MB")
