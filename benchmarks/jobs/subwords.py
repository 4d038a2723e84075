"""Models' tokenizers. Each contender runs in a new process, so that its first pass is a first."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from huggingface_hub import hf_hub_download

import wordspan as ws
from harness import Contender, Corpus, best_seconds, figure, one_core, other_work, output_of, race
from wordspan.core.table_cache import cache_folder
from wordspan.tokenizers.subword.loaders.hub import read_model
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import NAMED_PATTERNS

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from model_files import from_ranks, vocabulary_file

FIRST_PASS, MOST_ROUNDS = Path(__file__).parents[1] / "first_pass.py", 3
FAST_PEERS = ["gigatoken", "fastokens", "tokie", "tokenizers 1"]
XLMR, BERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"


def measure(corpus: Corpus) -> Iterator[list[str]]:
    gpt2, xlmr, bert = (
        hf_hub_download(name, "tokenizer.json") for name in ("openai-community/gpt2", XLMR, BERT)
    )
    o200k = corpus.scratch / "o200k.json"
    o200k.write_text(from_ranks(vocabulary_file("o200k"), NAMED_PATTERNS["o200k"]))
    with one_core():  # some peers start a thread for each core that they may use
        yield from passes(corpus, "GPT-2", gpt2, FAST_PEERS)
        yield from passes(corpus, "o200k", o200k, FAST_PEERS)
        yield from passes(corpus, "XLM-R", xlmr, [*FAST_PEERS, "sentencepiece"])
        yield from passes(corpus, "Multilingual BERT", bert, ["tokie"])
        yield from passes(corpus, "GPT-2 with offsets", gpt2, ["tokenizers"], "wordspan+offsets")
    yield from measure_added_token(corpus)
    if corpus.is_chinese:
        yield from measure_long_words(corpus, {"GPT-2": gpt2, "o200k": o200k, "XLM-R": xlmr})


def run(corpus: Corpus, library: str, model: Path | str) -> tuple[list[float], list[bytes]]:
    """The seconds of loading and of both passes, and each row's ids."""
    environment, saved = dict(os.environ), corpus.scratch / "ids.npz"
    if library == "tokenizers 1":  # it cannot share an environment with 0.2x
        library, environment["PYTHONPATH"] = "tokenizers", os.path.join(cache_folder(), library)
        if not os.path.isdir(folder := environment["PYTHONPATH"]):
            output_of(
                sys.executable, "-m", "pip", "install", "--no-deps", "-t", folder, "tokenizers>=1"
            )
    if library == "sentencepiece":
        model = hf_hub_download(XLMR, "sentencepiece.bpe.model")
    printed = output_of(
        sys.executable, FIRST_PASS, library, model, corpus.path, saved, env=environment
    )
    with np.load(saved) as arrays:
        lengths, ids = arrays.values()
    return json.loads(printed), [row.tobytes() for row in np.split(ids, np.cumsum(lengths)[:-1])]


def passes(
    corpus: Corpus, job: str, model: Path | str, peers: list[str], ours: str = "wordspan"
) -> Iterator[list[str]]:
    """Rows for the fastest peer with the right ids, and for any faster one without them."""
    best, differing, expected = {}, {}, None
    for number in range(min(corpus.rounds, MOST_ROUNDS)):
        # After a round, only the peers that are in the running go again.
        right = [best[name][1] for name in peers if differing.get(name) == 0]
        running = [
            name for name in best if name != ours and best[name][1] < 1.5 * min(right or [99])
        ]
        for library in [ours, *(running if number else peers)]:
            try:
                seconds, rows = run(corpus, library, model)
            except subprocess.CalledProcessError:
                if library == ours:
                    raise
                continue  # it refuses this model
            expected = expected or rows
            differing[library] = sum(a != b for a, b in zip(expected, rows, strict=True))
            best[library] = list(map(min, seconds, best.get(library, seconds)))

    def speeds(library: str) -> str:
        loading, first, second = best[library]
        return f"{corpus.size / first / 1e6:.1f}; {corpus.size / second / 1e6:.1f}; {loading:.1f} s"

    for peer in sorted(best.keys() - {ours}, key=lambda name: best[name][1]):
        ratio = f"{best[peer][1] / best[ours][1]:.2f}×"
        yield figure(job, speeds(ours), peer, speeds(peer), ratio, f"{differing[peer]:,}")
        if not differing[peer]:
            break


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
