"""Time this wordspan against another install of it, such as the last release, in one run."""

import hashlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click


def jobs(path: Path, scratch: Path) -> dict[str, Callable[[], Any]]:
    """They use only released names, so that both installs can run them."""
    import polars as pl

    import wordspan as ws

    rows = ws.Dataset.from_files(path, format="text")
    column = rows.to_arrow()["text"].combine_chunks()
    lines, series = column.to_pylist(), pl.Series(column)
    split, jieba, words = ws.SimpleSpaceSplit(), ws.JiebaTokenizer(), ws.UnicodeWordTokenizer()
    vocab = ws.Vocab.from_column(words.batch(column), top_k=30_000, special_tokens=["[UNK]"])
    lookup, stop = ws.Lookup(vocab, "[UNK]"), ws.StopWords(vocab.tokens[1:500])
    chains = {
        "split": [split],
        "split with offsets": [split.with_offsets()],
        "wordpunct": [ws.get_tokenizer("wordpunct")],
        "words": [words],
        "jieba": [jieba],
        "jieba, search mode": [ws.JiebaTokenizer(mode="search")],
        "jieba, kept patterns": [ws.JiebaTokenizer(keep_patterns=["url", "number"])],
        "jieba with tags": [jieba.with_tags()],
        "jieba → stop words → ids": [jieba, stop, lookup],
        "split → Lookup": [split, lookup],
        "BERT → ids": [ws.BertTokenizer(vocab, lower_case=True), lookup],
        "NFKC → lower → split": [ws.NormalizeUTF8(), ws.Lowercase(), split],
        "words → DropTokens → n-grams": [words, ws.DropTokens("punctuation"), ws.Ngram([1, 2])],
        "split → ids → padding": [split, lookup, ws.Truncate(30), ws.AddToken(0), ws.PadEnd(32, 0)],
    }
    batches = rows.map([split, lookup], threads=1).padded_batch(32, pad_values={"text": 0})
    command = [sys.executable, "-m", "wordspan", "tokenize", path, "-o", scratch / "tokens.txt"]
    first_token = [sys.executable, "-c", "import wordspan as ws; ws.JiebaTokenizer()('我爱北京')"]
    return {
        **{name: partial(ws.Compose(c).batch, column, threads=1) for name, c in chains.items()},
        "split, Polars": lambda: split.batch(series, threads=1).to_arrow(),
        "split, list": partial(split.batch, lines, threads=1),
        "split, row by row": lambda: list(map(split, lines)),
        "jieba, row by row": lambda: list(map(jieba, lines)),
        "count_tokens": partial(ws.count_tokens, column, split, threads=1),
        "file → padded batches": lambda: sum(batch["text"].size for batch in batches.iterator()),
        "tokenize, whole process": partial(subprocess.check_output, command),
        "new process to first token": partial(subprocess.check_output, first_token),
    }


def digest(result: Any) -> str:
    outputs = result if isinstance(result, tuple) else [result]
    samples = [o[::97] if hasattr(o, "to_pylist") or isinstance(o, list) else o for o in outputs]
    plain = [sample.to_pylist() if hasattr(sample, "to_pylist") else sample for sample in samples]
    return hashlib.sha256(repr(plain).encode()).hexdigest()


def serve(path: Path) -> None:
    """Runs each job that standard input names, and prints its time and its output's digest."""
    import gc

    with tempfile.TemporaryDirectory() as scratch:
        known = jobs(path, Path(scratch))
        print(*known, sep="\t", flush=True)
        gc.disable()
        for line in sys.stdin:
            start = time.perf_counter()
            result = known[line.strip()]()
            seconds, summary = time.perf_counter() - start, digest(result)
            del result
            print(seconds, summary, flush=True)


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--python", help="The interpreter that has the other install, and Polars.")
@click.option("--rounds", default=15, show_default=True, help="At most; slow jobs get fewer.")
def main(corpus: Path, python: str | None, rounds: int) -> None:
    if python is None:
        return serve(corpus)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "bufsize": 1}
    with (
        subprocess.Popen([sys.executable, __file__, corpus], **pipes) as ours,
        subprocess.Popen([python, __file__, corpus], **pipes) as theirs,
    ):
        names, _ = (side.stdout.readline().strip().split("\t") for side in (ours, theirs))
        print("| Job | Now, ms | Then, ms | Time now ÷ then |\n|---|---|---|---|")
        for name in names:
            times, digests = {ours: [], theirs: []}, set()
            while len(times[ours]) < 3 or (len(times[ours]) < rounds and sum(times[theirs]) < 1.5):
                for side, seconds in times.items():
                    print(name, file=side.stdin)
                    took, summary = side.stdout.readline().split()
                    seconds.append(float(took))
                    digests.add(summary)
            if len(digests) > 1:
                raise SystemExit(f"{name}: the outputs differ")
            now, then = map(min, times.values())
            print(f"| {name} | {now * 1e3:.1f} | {then * 1e3:.1f} | {now / then:.2f} |", flush=True)


if __name__ == "__main__":
    main()
