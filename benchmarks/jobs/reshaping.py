"""Packing, exploding, and the memory of steps that make rows larger."""

import sys
from collections.abc import Iterator

import polars as pl

import wordspan as ws
from harness import Contender, Corpus, figure, one_core, other_work, output_and_peak, race

FIRST_BATCH = """
import sys, numpy as np, wordspan as ws
words = [f"w{n}" for n in range(1000)]
steps = {
    "plain": [ws.Lookup(ws.Vocab.from_list(words))],
    "padded": [ws.Lookup(ws.Vocab.from_list(words)), ws.PadEnd(512, 0)],
    "vectors": [ws.ToVectors(ws.Vectors(words, np.ones((1000, 300), np.float32)))],
}
rows = ws.Dataset.from_files(sys.argv[1]).map([ws.simple_space_split, *steps[sys.argv[2]]])
print(next(iter(rows.batch(32)))["text"].shape)
"""


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if corpus.is_chinese:
        return
    split, specials = ws.simple_space_split, ["</s>", "<unk>"]
    tokens = split.batch(corpus.column)
    vocab = ws.Vocab.from_column(tokens, top_k=30_000, special_tokens=specials)
    ids = ws.Dataset.from_files(corpus.path, format="text").map(
        [split, ws.Lookup(vocab, "<unk>")], threads=1
    )
    packed = ids.pack("text", 1024, drop_remainder=True)
    rows, frame = ws.Dataset.from_columns({"text": tokens}), pl.DataFrame({"text": tokens})
    with one_core():
        yield from race(
            corpus,
            "File → split → ids → `pack` → `.npy`",
            Contender("ours", lambda: packed.write(corpus.scratch / "ids.npy"), other_work),
            Contender("File → split → ids alone", ids.to_arrow, other_work),
        )
        yield from race(
            corpus,
            "`explode` of a token column",
            Contender("ours", lambda: rows.explode("text").to_arrow()["text"]),
            Contender("Polars", lambda: frame.explode("text")["text"], exact=True),
        )

    path = corpus.scratch / "short.txt"
    path.write_text("".join(f"w{n % 1000} w1 w2 w3 w4\n" for n in range(100_000)), "utf-8")
    plain, padded, vectors = (
        output_and_peak(sys.executable, "-c", FIRST_BATCH, path, steps)[1]
        for steps in ("plain", "padded", "vectors")
    )
    for name, peak in [("padded to 512", padded), ("as 300-dimension vectors", vectors)]:
        yield figure(f"First batch of 100,000 short rows, {name}", f"{peak - plain:.0f} MB more")
