"""Timing contenders side by side, and checking that they agree."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

import wordspan as ws

WORDSPAN = [sys.executable, "-m", "wordspan"]
FEWEST_ROUNDS, ENOUGH_SECONDS = 2, 4


@dataclass
class Corpus:
    path: Path
    scratch: Path
    rounds: int

    @cached_property
    def column(self) -> pa.Array:
        format = "jsonl" if self.path.suffix == ".jsonl" else "text"
        return ws.Dataset.from_files(self.path, format=format).to_arrow()["text"].combine_chunks()

    @cached_property
    def lines(self) -> list[str]:
        return self.column.to_pylist()

    @cached_property
    def series(self) -> pl.Series:
        return pl.Series("text", self.column)

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size

    @cached_property
    def is_chinese(self) -> bool:
        sample = "".join(self.lines[:: len(self.lines) // 500 + 1])
        return sum("\u4e00" <= c <= "\u9fff" for c in sample) > 0.3 * len(sample)

    @cached_property
    def copy_seconds(self) -> float:
        """What copying a byte costs, in a buffer of the corpus's size."""
        source = memoryview(self.path.read_bytes())
        target = memoryview(bytearray(source))
        return best_seconds(self, lambda: target.__setitem__(slice(None), source))[0] / self.size

    def repeated(self, size: int) -> Path:
        """A file that holds the corpus as often as it takes to reach ``size`` bytes."""
        path, content = self.scratch / f"repeated-{size}.txt", self.path.read_bytes()
        with path.open("wb") as file:
            for _ in range(-(-size // len(content))):
                file.write(content)
        return path


def as_rows(result: Any) -> Sequence[Any]:
    if isinstance(result, pl.Series):
        return result.to_list()
    return result.to_pylist() if hasattr(result, "to_pylist") else result


def other_work(_: Any) -> Sequence[Any]:
    """For contenders whose outputs are not meant to agree."""
    return ()


@dataclass
class Contender:
    name: str
    run: Callable[[], Any]
    rows: Callable[[Any], Sequence[Any]] = as_rows  # not timed
    exact: bool = False  # whether a difference from our rows fails the benchmark
    prepare: Callable[[], object] = lambda: None  # not timed
    seconds: list[float] = field(default_factory=list)

    def time(self) -> Any:
        self.prepare()
        gc.collect()
        gc.disable()  # a collection would charge one contender for the others' objects
        start = time.perf_counter()
        result = self.run()
        self.seconds.append(time.perf_counter() - start)
        gc.enable()
        return result


def alternate(corpus: Corpus, contenders: list[Contender]) -> None:
    for _ in range(corpus.rounds):
        for contender in contenders:
            if len(contender.seconds) < FEWEST_ROUNDS or sum(contender.seconds) < ENOUGH_SECONDS:
                contender.time()


def race(
    corpus: Corpus, job: str, ours: Contender, *peers: Contender, size: int | None = None
) -> Iterable[list[str]]:
    """Table rows for one job. Rounds alternate, and each contender's best counts."""
    expected = ours.rows(ours.time())
    differing = []
    for peer in peers:
        rows = peer.rows(peer.time())
        differing.append(sum(a != b for a, b in zip(expected, rows, strict=True)))
        if peer.exact and differing[-1]:
            raise SystemExit(f"{job}: {differing[-1]} rows differ from {peer.name}")
    expected = rows = ()
    alternate(corpus, [ours, *peers])
    megabytes, best = (size or corpus.size) / 1e6, min(ours.seconds)
    for peer, count in zip(peers, differing, strict=True):
        theirs = min(peer.seconds)
        speeds = [f"{megabytes / seconds:,.1f}" for seconds in (best, theirs)]
        differ = "" if peer.rows is other_work else f"{count:,}"
        share = f"{corpus.copy_seconds * megabytes * 1e6 / best:.1%}"
        yield [job, speeds[0], share, peer.name, speeds[1], f"{theirs / best:.2f}×", differ]


def best_seconds(corpus: Corpus, *runs: Callable[[], Any]) -> list[float]:
    contenders = [Contender("", run) for run in runs]
    alternate(corpus, contenders)
    return [min(contender.seconds) for contender in contenders]


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def figure(job: str, ours: str, *peer: str) -> list[str]:
    return [job, ours, "", *peer, *[""] * (4 - len(peer))]


def each_line(function: Callable[[str], Any], lines: list[str]) -> list[Any]:
    return [function(line) for line in lines]


def on_cores(count: int) -> dict[str, Any]:
    """Options for a new process with this many cores, and as many threads in every library."""
    pools = ["POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"]
    cores = sorted(os.sched_getaffinity(0))[:count]
    return {
        "env": os.environ | dict.fromkeys(pools, str(count)),
        "preexec_fn": lambda: os.sched_setaffinity(0, cores),
    }


def output_of(*command: Any, **options: Any) -> bytes:
    options = {"capture_output": True, "check": True} | options
    return subprocess.run(list(map(str, command)), **options).stdout


def output_and_peak(*command: Any, quiet: bool = False, **options: Any) -> tuple[bytes, float]:
    """With its peak resident megabytes. A small process starts it, as the size is inherited."""
    launcher = (
        "import resource, subprocess, sys;"
        f"subprocess.run(sys.argv[1:], stdout={subprocess.DEVNULL if quiet else None}, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = output_of(sys.executable, "-c", launcher, *command, **options)
    output, _, peak = printed.strip().rpartition(b"\n")
    return output, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def peak_megabytes(*command: Any, **options: Any) -> float:
    return output_and_peak(*command, quiet=True, **options)[1]
