"""Python lists and pandas in, Python lists out, with the results kept.

Each run has a process of its own, with the garbage collector on, as a user's script has.
"""

import json
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

MOST_ROUNDS = 5


def measure(corpus: Any) -> Iterator[list[str]]:
    from harness import figure, output_of

    name, peer = ("jieba", "rjieba") if corpus.is_chinese else ("space", "str.split")
    jobs = [("list", corpus.path), ("Series", corpus.path)]
    if not corpus.is_chinese:
        jobs.append(("list without repeats", without_repeats(corpus)))
    for container, path in jobs:
        runs: dict[str, list[Any]] = {name: [], peer: []}
        for _ in range(min(corpus.rounds, MOST_ROUNDS)):
            for contender, results in runs.items():
                output = output_of(sys.executable, __file__, contender, container, path)
                results.append(json.loads(output))
        (ours, our_memory, our_rows), (theirs, their_memory, their_rows) = map(min, runs.values())
        differing = sum(a != b for a, b in zip(our_rows, their_rows, strict=True))
        if differing and peer == "str.split":
            raise SystemExit(f"{container}: {differing} rows differ from str.split")
        job, megabytes = f"{name}, {container} to lists", path.stat().st_size / 1e6
        speeds = [f"{megabytes / seconds:,.1f}" for seconds in (ours, theirs)]
        yield figure(job, speeds[0], peer, speeds[1], f"{theirs / ours:.2f}×", f"{differing:,}")
        share = f"{our_memory / their_memory:.2f}× the memory"
        yield figure(
            f"{job}, memory", f"{our_memory:.0f} MB", peer, f"{their_memory:.0f} MB", share
        )


def without_repeats(corpus: Any) -> Path:
    """The corpus with a number added to each word."""
    path, numbers = corpus.scratch / "without-repeats.txt", iter(range(corpus.size))
    lines = (" ".join(f"{word}{next(numbers):x}" for word in line.split()) for line in corpus.lines)
    path.write_text("\n".join(lines), "utf-8")
    return path


def function_of(contender: str, is_series: bool) -> Callable[[Any], Any]:
    if contender in ("space", "jieba"):
        import wordspan

        batch = wordspan.get_tokenizer(contender).batch
        return lambda texts: batch(texts, threads=1)
    if contender == "rjieba":
        from rjieba import cut
    else:
        cut = str.split
    return (lambda texts: texts.map(cut)) if is_series else (lambda texts: list(map(cut, texts)))


def run_once(contender: str, container: str, path: str) -> tuple[float, float, list[int]]:
    """The seconds, the megabytes that the process grew by, and a checksum of each row."""
    with open(path, encoding="utf-8", newline="\n") as file:
        lines = [line.removesuffix("\n") for line in file]
    texts: Any = lines  # the lines stay, so that the results cannot hide in their freed memory
    if container == "Series":
        import pandas

        texts = pandas.Series(texts)
    function = function_of(contender, container == "Series")
    function(texts[:: len(texts) // 1000 + 1])  # imports and dictionaries are not timed
    before, start = psutil.Process().memory_info().rss, time.perf_counter()
    rows = function(texts)
    seconds, grown = time.perf_counter() - start, psutil.Process().memory_info().rss - before
    return seconds, grown / 1e6, [zlib.crc32("\n".join(row).encode()) for row in rows]


if __name__ == "__main__":
    print(json.dumps(run_once(*sys.argv[1:])))
