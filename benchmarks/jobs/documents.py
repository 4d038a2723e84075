"""File jobs on one large file of JSON Lines: one core against many, and against Polars.

Each timing runs in a process of its own, which is pinned to its cores, since Polars and pyarrow
size their pools once. Outputs go to memory-backed storage, as a shared disk is noisy.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl
import psutil

import wordspan as ws
from harness import WORDSPAN, Corpus, figure, on_cores, output_of, peak_megabytes

MODEL = "openai-community/gpt2"
NAMES = {"jsonl": "JSON Lines", "csv": "CSV", "parquet": "Parquet"}
OUTPUTS = {
    "out/": "a folder of Parquet",
    "out.jsonl": "JSON Lines",
    "out.parquet": "one Parquet file",
}
JOBS = [*((source, "out/") for source in NAMES), ("jsonl", "out.jsonl"), ("jsonl", "out.bin")]
MANY_THREADS, ROUNDS = 16, 3


def measure_speed(corpus: Corpus) -> Iterator[list[str]]:
    return measure(corpus, is_thorough=False)


def measure(corpus: Corpus, is_thorough: bool = True) -> Iterator[list[str]]:
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as name:
        folder = Path(name)
        shutil.copyfile(corpus.path, folder / "in.jsonl")
        table = pl.read_ndjson(corpus.path)
        table.select("id", "text").write_csv(folder / "in.csv")
        table.write_parquet(folder / "in.parquet")
        del table
        for source, output in JOBS:
            yield from scaling(corpus, folder, source, output, cores)
        if not is_thorough:
            return
        for output in OUTPUTS:
            share = run(folder, cores, "busiest", "jsonl", output)
            job = f"To {OUTPUTS[output]} on {MANY_THREADS} threads, the busiest one"
            yield figure(job, f"{share:.1%} of the CPU time")
        for output in list(OUTPUTS)[:2]:
            yield figure(
                f"To {OUTPUTS[output]}, holding the GIL", f"{gil_share(folder, output):.1%}"
            )
        yield from peaks(folder, cores)


def scaling(
    corpus: Corpus, folder: Path, source: str, output: str, cores: int
) -> Iterator[list[str]]:
    is_ids = output == "out.bin"
    job = f"{NAMES[source]} → " + ("GPT-2's ids → .bin" if is_ids else f"split → {OUTPUTS[output]}")
    owners = ["wordspan", "polars"] if source == "jsonl" and not is_ids else ["wordspan"]
    seconds = {(owner, count): list[float]() for owner in owners for count in {1, cores}}
    for _ in range(min(corpus.rounds, ROUNDS)):
        for (owner, count), times in seconds.items():
            times.append(run(folder, count, owner, source, output))
    speeds = {key: corpus.size / 1e6 / min(times) for key, times in seconds.items()}
    pairs = [(cores, "wordspan on one", ("wordspan", 1))] * (cores > 1)
    pairs += [(count, "Polars", (owner, count)) for owner, count in seconds if owner == "polars"]
    for count, peer, key in pairs:
        ours, theirs = speeds["wordspan", count], speeds[key]
        yield figure(
            f"{job}, cores={count}", f"{ours:.0f}", peer, f"{theirs:.0f}", f"{ours / theirs:.2f}×"
        )


def command(folder: Path, *arguments: str) -> list[object]:
    return [sys.executable, "-m", "jobs.documents", folder, *arguments]


def run(folder: Path, cores: int, *arguments: str) -> float:
    options = on_cores(cores) | {"cwd": Path(__file__).parents[1]}
    return float(output_of(*command(folder, *arguments), **options))


def gil_share(folder: Path, output: str) -> float:
    """On one thread, the samples of the job that hold the GIL, among all samples of it."""
    counts = []
    for flags in ["--gil"], []:
        spy = [Path(sys.executable).with_name("py-spy"), "record", "-r", 500, "-f", "raw", *flags]
        job = command(folder, "wordspan", "jsonl", output)
        output_of(
            *spy, "-o", folder / "spy", "--", *job, cwd=Path(__file__).parents[1], check=False
        )
        stacks = (folder / "spy").read_text().splitlines()
        counts.append(sum(int(s.split()[-1]) for s in stacks if "timed" in s and "import" not in s))
    return counts[0] / counts[1]


def peaks(folder: Path, cores: int) -> Iterator[list[str]]:
    content = (folder / "in.jsonl").read_bytes()
    with (folder / "large.jsonl").open("wb") as file:
        file.writelines([content] * 10)
    code = (
        "import sys, wordspan as ws; _, source, output = sys.argv;"
        "ws.Dataset.from_files(source).map(ws.simple_space_split, 'text')"
        ".write(output)"
    )
    for output, name in OUTPUTS.items():
        for count in sorted({1, cores}):
            found = []
            for source in "in.jsonl", "large.jsonl":
                arguments = folder / source, f"{folder}/{output}"
                peak = peak_megabytes(WORDSPAN[0], "-c", code, *arguments, **on_cores(count))
                found.append(f"{peak:.0f} MB")
                clear(folder)
            yield figure(
                f"To {name}, cores={count}: peak memory, and at ten times the size",
                ", ".join(found),
            )


def clear(folder: Path) -> None:
    for path in folder.glob("out*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def with_wordspan(source: str, output: str, threads: int | None = None) -> None:
    if output.endswith(".bin"):
        model = ws.HuggingFaceTokenizer(MODEL, "int", special_tokens="match")
        ws.Dataset.from_files(source, columns=["text"]).map(model).write(output)
    else:
        ws.Dataset.from_files(source).map(ws.simple_space_split, "text", threads=threads).write(
            output
        )


def with_polars(source: str, output: str) -> None:
    rows = pl.scan_ndjson(source).with_columns(pl.col("text").str.split(" "))
    if output.endswith("/"):  # one file or parts are alike to it, since it encodes in tasks
        rows.sink_parquet(output.rstrip("/") + ".parquet")
    else:
        rows.sink_ndjson(output)


def timed(job: "partial[None]") -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def busiest_share(job: "partial[None]") -> float:
    """A thread's clock is gone when it ends, so each is read often while the job runs."""
    from threading import Event, Thread, get_native_id

    clocks: dict[int, float] = {}
    process, done = psutil.Process(), Event()

    def read_clocks() -> dict[int, float]:
        found = {}
        for thread in process.threads():
            with suppress(OSError):
                statistics = Path(f"/proc/self/task/{thread.id}/schedstat").read_text()
                found[thread.id] = int(statistics.split()[0]) / 1e9
        return found

    def watch() -> None:
        while not done.wait(0.01):
            clocks.update(read_clocks())
        del clocks[get_native_id()]

    before, watcher = read_clocks(), Thread(target=watch)
    watcher.start()
    job()
    done.set()
    watcher.join()
    used = [seconds - before.get(thread, 0) for thread, seconds in clocks.items()]
    return max(used) / sum(used)


def main(name: str, owner: str, source: str, output: str) -> float:
    paths = f"{name}/in.{source}", f"{name}/{output}"
    job = partial(with_polars if owner == "polars" else with_wordspan, *paths)
    job = partial(job, MANY_THREADS) if owner == "busiest" else job
    job()  # so that imports and tables are not timed
    figures = []
    for _ in range(2):
        clear(Path(name))
        figures.append(busiest_share(job) if owner == "busiest" else timed(job))
    clear(Path(name))
    return min(figures)


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
