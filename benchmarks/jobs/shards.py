"""From documents to shards and back. Shards go to memory-backed storage, as a disk is noisy."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

import wordspan as ws
from harness import (
    WORDSPAN,
    Contender,
    Corpus,
    best_seconds,
    figure,
    on_cores,
    other_work,
    output_of,
    peak_megabytes,
    race,
)

LENGTH, BATCH = 1024, 32
TOKENIZE_ONLY = """
import sys, wordspan as ws
model = ws.HuggingFaceTokenizer(sys.argv[2], "int")
for _ in ws.Dataset.from_files(sys.argv[1], columns=["text"]).map(model)._batches(): pass
"""
# It deals whole files out to its tasks, so it gets the documents as one file for each core.
DATATROVE = """
import os, sys
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.tokens import DocumentTokenizer
parts, model, out = sys.argv[1:]
if __name__ == "__main__":
    steps = [
        JsonlReader(parts),
        DocumentTokenizer(out, model, eos_token="<|endoftext|>", shuffle_documents=False),
    ]
    tasks = len(os.listdir(parts))
    LocalPipelineExecutor(steps, tasks, logging_dir=out + "/logs", start_method="fork").run()
"""
GIGATOKEN = """
import sys, awkward, gigatoken
source = gigatoken.JsonlFileSource([sys.argv[1]], field="text")
ids = gigatoken.Tokenizer(sys.argv[2]).encode_files(source)
awkward.flatten(ids).to_numpy().astype("<u2").tofile(sys.argv[3])
"""
TO_BIN = """
import sys, wordspan as ws
model = ws.HuggingFaceTokenizer(sys.argv[2], "int", special_tokens="match")
ws.Dataset.from_files(sys.argv[1], columns=["text"]).map(model).write(sys.argv[3], dtype="uint16")
"""


def measure(corpus: Corpus) -> Iterator[list[str]]:
    model = hf_hub_download("openai-community/gpt2", "tokenizer.json")
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as name:
        folder = Path(name)
        yield from to_one_file(corpus, model, folder)
        yield from writing(corpus, model, folder)
        output_of(*WORDSPAN, "shard", corpus.path, "--model", model, "-o", folder / "shards")
        yield from reading(corpus, folder / "shards")


def to_one_file(corpus: Corpus, model: str, folder: Path) -> Iterator[list[str]]:
    def contender(name: str, code: str, cores: int) -> Contender:
        run = partial(output_of, *command(code), **on_cores(cores))
        return Contender(name, run, lambda _: [hash((folder / "ids.bin").read_bytes())], exact=True)

    def command(code: str) -> list[object]:
        return [sys.executable, "-c", code, corpus.path, model, folder / "ids.bin"]

    for cores in sorted({1, len(os.sched_getaffinity(0))}):
        job = f"JSON Lines → GPT-2 → `.bin`, whole process, cores={cores}"
        contenders = contender("ours", TO_BIN, cores), contender("gigatoken", GIGATOKEN, cores)
        yield from race(corpus, job, *contenders)
    peaks = (peak_megabytes(*command(code), **on_cores(cores)) for code in (TO_BIN, GIGATOKEN))
    ours, theirs = (f"{peak:,.0f} MB" for peak in peaks)
    yield figure("The same, peak memory", ours, "gigatoken", theirs)


def writing(corpus: Corpus, model: str, folder: Path) -> Iterator[list[str]]:
    cores, out = len(os.sched_getaffinity(0)), folder / "out"
    lines = corpus.path.read_bytes().splitlines(keepends=True)
    (parts := corpus.scratch / "parts").mkdir()
    for number in range(cores):
        (parts / f"{number}.jsonl").write_bytes(b"".join(lines[number::cores]))

    def contender(name: str, *command: object) -> Contender:
        clear = partial(shutil.rmtree, out, ignore_errors=True)
        run = partial(output_of, *command, **on_cores(cores))
        return Contender(name, run, other_work, prepare=clear)

    shard = [*WORDSPAN, "shard", "--model", model, "-o", out]
    job = f"`wordspan shard`, whole process, cores={cores}"
    ours = contender("ours", *shard, corpus.path)
    idle = contender("tokenizing alone", sys.executable, "-c", TOKENIZE_ONLY, corpus.path, model)
    yield from race(corpus, f"{job}, against writing nothing", ours, idle)
    (peer := contender("datatrove", sys.executable, "-c", DATATROVE, parts, model, out)).time()
    speeds = [corpus.size / 1e6 / min(each.seconds) for each in (ours, peer)]
    ratio = f"{speeds[0] / speeds[1]:.2f}×"
    yield figure(job, f"{speeds[0]:.1f}", "datatrove", f"{speeds[1]:.1f}", ratio)
    peaks = []
    for copies in (1, 10):
        ours.prepare()
        peaks.append(f"{peak_megabytes(*shard, *[corpus.path] * copies, **on_cores(cores)):.0f} MB")
    ours.prepare()
    yield figure("The same, peak memory, and at ten times the size", ", ".join(peaks))


def reading(corpus: Corpus, folder: Path) -> Iterator[list[str]]:
    batches = ws.Dataset.from_shards(folder, LENGTH).batch(BATCH)
    ids = np.memmap(folder / "train-00000.bin", "<u2", "r")

    def count(elements: Iterator[object]) -> int:
        return sum(1 for _ in elements)

    def plain_loop() -> Iterator[object]:
        mapped = np.memmap(folder / "train-00000.bin", "<u2", "r")
        starts = (np.random.default_rng(0).permutation(len(mapped) // LENGTH) * LENGTH).tolist()
        for first in range(0, len(starts), BATCH):
            yield np.stack([mapped[at : at + LENGTH] for at in starts[first : first + BATCH]])

    ours = Contender("ours", lambda: count(batches.iterator()), other_work)
    peer = Contender("a loop over np.memmap", lambda: count(plain_loop()), other_work)
    yield from race(corpus, "Shuffled batches of 32 × 1,024", ours, peer, size=ids.nbytes)
    state = batches.iterator().state_dict() | {"position": int(0.95 * ours.run())}

    def resume() -> None:
        (rest := batches.iterator()).load_state_dict(state)
        next(rest)

    runs = ours.run, resume, lambda: count(batches.shard(8, 3).iterator())
    epoch, resumed, share = best_seconds(corpus, *runs)
    yield figure("Resuming at 95%, to the first batch", f"{resumed / epoch:.1%} of an epoch")
    yield figure("One rank of eight", f"{share / epoch:.1%} of an epoch")
