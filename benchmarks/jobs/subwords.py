"""Models' tokenizers. Each contender runs in a new process, so that its first pass is a first."""

import json
import os
import random
import subprocess
import sys
from base64 import b64decode
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import tiktoken
from huggingface_hub import hf_hub_download

import wordspan as ws
from harness import (
    Contender,
    Corpus,
    best_seconds,
    each_line,
    figure,
    one_core,
    other_work,
    output_of,
    race,
)
from wordspan.core.table_cache import cache_folder
from wordspan.tokenizers.subword.loaders.hub import read_model
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import NAMED_PATTERNS

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from model_files import from_ranks, vocabulary_file

FIRST_PASS, MOST_ROUNDS = Path(__file__).parents[1] / "first_pass.py", 5
FAST_PEERS = ["gigatoken", "fastokens", "snaptokens", "tokie", "tokenizers 1"]
XLMR, BERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"


def model_files(corpus: Corpus) -> dict[str, Path | str]:
    o200k = corpus.scratch / "o200k.json"
    o200k.write_text(from_ranks(vocabulary_file("o200k"), NAMED_PATTERNS["o200k"]))
    gpt2, xlmr, bert = (
        hf_hub_download(name, "tokenizer.json") for name in ("openai-community/gpt2", XLMR, BERT)
    )
    return {"GPT-2": gpt2, "o200k": o200k, "XLM-R": xlmr, "Multilingual BERT": bert}


def measure(corpus: Corpus) -> Iterator[list[str]]:
    yield from measure_bpe(corpus)
    yield from measure_other_models(corpus)
    yield from measure_offsets(corpus)
    yield from measure_short_calls(corpus)
    yield from measure_added_token(corpus)
    if corpus.is_chinese:
        yield from measure_long_words(corpus, model_files(corpus))


def measure_bpe(corpus: Corpus) -> Iterator[list[str]]:
    models = model_files(corpus)
    for name in ("GPT-2", "o200k"):
        yield from passes(corpus, name, models[name], FAST_PEERS)


def measure_other_models(corpus: Corpus) -> Iterator[list[str]]:
    models = model_files(corpus)
    yield from passes(corpus, "XLM-R", models["XLM-R"], FAST_PEERS)
    name = "Multilingual BERT"
    yield from passes(corpus, name, models[name], ["nanotoken", "tokie"])


def measure_offsets(corpus: Corpus) -> Iterator[list[str]]:
    gpt2 = hf_hub_download("openai-community/gpt2", "tokenizer.json")
    yield from passes(corpus, "GPT-2 with offsets", gpt2, ["tokenizers"], "wordspan+offsets")


def measure_short_calls(corpus: Corpus) -> Iterator[list[str]]:
    content, pattern = vocabulary_file("o200k"), NAMED_PATTERNS["o200k"]
    ranks = {b64decode(token): int(rank) for token, rank in map(bytes.split, content.splitlines())}
    peer = tiktoken.Encoding("o200k", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    ours = ws.TiktokenTokenizer(content, pattern="o200k")
    for size in (12, 80):
        texts = [line[:size] for line in corpus.lines if len(line) >= size][:5000]
        yield from race(
            corpus,
            f"o200k, a call on {size} characters",
            Contender("ours", partial(each_line, ours, texts)),
            Contender("tiktoken", partial(each_line, peer.encode_ordinary, texts), exact=True),
            size=size * len(texts),
        )


def run(corpus: Corpus, library: str, model: Path | str) -> tuple[list[float], list[bytes]]:
    """The seconds of loading and of both passes, and each row's ids."""
    environment, saved = dict(os.environ), corpus.scratch / "ids.npz"
    if library == "tokenizers 1":  # it cannot share an environment with 0.2x
        library, environment["PYTHONPATH"] = "tokenizers", os.path.join(cache_folder(), library)
        if not os.path.isdir(folder := environment["PYTHONPATH"]):
            output_of(
                sys.executable, "-m", "pip", "install", "--no-deps", "-t", folder, "tokenizers>=1"
            )
    printed = output_of(
        sys.executable, FIRST_PASS, library, model, corpus.path, saved, env=environment
    )
    with np.load(saved) as arrays:
        lengths, ids = arrays.values()
    return json.loads(printed), [row.tobytes() for row in np.split(ids, np.cumsum(lengths)[:-1])]


def passes(
    corpus: Corpus, job: str, model: Path | str, peers: list[str], ours: str = "wordspan"
) -> Iterator[list[str]]:
    """Against the fastest peer with the right ids or, if there is none, the fastest of all."""
    times, differing, expected = {}, {}, None
    running = peers
    for _ in range(min(corpus.rounds, MOST_ROUNDS)):
        for library in [ours, *running]:
            try:
                with one_core():  # some peers start a thread for each core that they may use
                    seconds, rows = run(corpus, library, model)
            except subprocess.CalledProcessError:
                if library == ours:
                    raise
                continue  # it refuses this model
            expected = expected or rows
            differing[library] = sum(a != b for a, b in zip(expected, rows, strict=True))
            times.setdefault(library, []).append(seconds)
        # Only the peers that are in the running go again.
        loaded = [name for name in peers if name in times]
        right = [name for name in loaded if not differing[name]] or loaded
        best = [min(times[name][0][step] for name in right) for step in (1, 2)]
        running = [
            name
            for name in right
            if any(t < 1.3 * b for t, b in zip(times[name][0][1:], best, strict=True))
        ]

    def typical(library: str, step: int) -> float:
        return median(seconds[step] for seconds in times[library])

    for step, name in [(1, "first pass"), (2, "second pass"), (0, "loading")]:
        peer = min(running if step else loaded, key=lambda library: typical(library, step))
        both = typical(ours, step), typical(peer, step)
        speeds = [f"{corpus.size / 1e6 / s:,.1f}" if step else f"{s:.2f} s" for s in both]
        ratio, differ = f"{both[1] / both[0]:.2f}×", f"{differing[peer]:,}"
        yield figure(f"{job}, {name}", speeds[0], peer, speeds[1], ratio, differ)


def measure_added_token(corpus: Corpus) -> Iterator[list[str]]:
    content = json.loads(read_model("google-bert/bert-base-uncased").text)
    plain = ws.HuggingFaceTokenizer(json.dumps(content), "int", special_tokens="match")
    content["added_tokens"].append({"id": 30522, "content": "covid19", "normalized": True})
    added = ws.HuggingFaceTokenizer(json.dumps(content), "int", special_tokens="match")
    yield from race(
        corpus,
        "BERT with the added token covid19",
        Contender("ours", partial(added.batch, corpus.column, threads=1), other_work),
        Contender("without it", partial(plain.batch, corpus.column, threads=1), other_work),
    )


def measure_long_words(corpus: Corpus, models: dict[str, Path | str]) -> Iterator[list[str]]:
    dice = random.Random(0)
    words = {
        "one letter": "a" * 10**6,
        "letters": "".join(dice.choices("abcdefghijklmnopqrstuvwxyz", k=10**6)),
        "spaces": " " * 10**6,
        "Han": "".join(map(chr, dice.choices(range(0x4E00, 0x9FA6), k=10**6 // 3))),
        "one Han character": "哈" * (10**6 // 3),
    }
    for name, model in models.items():
        usual = run(corpus, "wordspan", model)[0][1] / corpus.size
        encode = ws.HuggingFaceTokenizer(model, "int", special_tokens="match").batch
        encode(pa.array(["a" * 99_999]))  # builds the tables
        seconds = best_seconds(corpus, *(partial(encode, pa.array([w])) for w in words.values()))
        worst, kind = max(zip(seconds, words, strict=True))
        yield figure(
            f"{name}, the slowest word of a megabyte ({kind})",
            f"{worst / 1e6 / usual:.1f}× a first pass's time per byte",
        )
