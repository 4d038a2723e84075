"""Steps in combination: offsets, nested rows, odd rows, and every entry of the tests' catalogue."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

import wordspan as ws
from harness import Contender, Corpus, best_seconds, each_line, figure, race

SPLIT, JIEBA = ws.SimpleSpaceSplit(), ws.JiebaTokenizer()
SLOWEST_LISTED, CATALOGUE_ROUNDS = 5, 3
SAMPLE_BYTES = 2 * 10**6  # the catalogue has steps in Python, for which a whole corpus is too much


def measure(corpus: Corpus) -> Iterator[list[str]]:
    yield from measure_combinations(corpus)
    yield from measure_catalogue(corpus)


def on_column(transform: ws.Transform, column: pa.Array) -> Callable[[], Any]:
    return partial(transform.batch, column, threads=1)


def slowdown(corpus: Corpus, job: str, run: Any, base_name: str, base: Any) -> list[str]:
    seconds, base_seconds = best_seconds(corpus, run, base)
    speeds = (f"{corpus.size / 1e6 / time:,.1f}" for time in (seconds, base_seconds))
    ratio = f"{seconds / base_seconds:.2f}× the time"
    return figure(job, next(speeds), base_name, next(speeds), ratio)


def with_odd_rows(corpus: Corpus) -> tuple[pa.Array, pa.Array]:
    """The corpus as BERT's kernel takes it whole, and the same with a mark in each megabyte."""
    plain = ws.RegexReplace(r"[\p{M}\p{NFKC_QC=M}\p{NFKD_QC=N}]", "").batch(corpus.lines)
    odd, step = list(plain), len(plain) * 10**6 // corpus.size or 1
    odd[::step] = [f"{line} cafe\u0301" for line in plain[::step]]
    return pa.array(plain), pa.array(odd)


def measure_combinations(corpus: Corpus) -> Iterator[list[str]]:
    column, lines = corpus.column, corpus.lines
    vocab = ws.Vocab.from_column(SPLIT.batch(column), top_k=30_000, special_tokens=["<unk>"])
    lookup, basic = ws.Lookup(vocab, "<unk>"), ws.BasicTokenizer(normalization_form="NFKC")
    plain, odd = with_odd_rows(corpus)
    job = "BasicTokenizer, an odd row in each megabyte"
    yield slowdown(corpus, job, on_column(basic, odd), "no odd row", on_column(basic, plain))
    for job, steps, base_name, base in [
        (
            "split → SlidingWindow(3) → Lookup",
            [SPLIT, ws.SlidingWindow(3), lookup],
            "split → Lookup",
            [SPLIT, lookup],
        ),
        ("sentences → Each(jieba)", [ws.SentenceTokenizer(), ws.Each(JIEBA)], "jieba", [JIEBA]),
        ("split → Length", [SPLIT, ws.Length()], "split", [SPLIT]),
    ]:
        runs = [on_column(ws.Compose(chain), column) for chain in (steps, base)]
        yield slowdown(corpus, job, runs[0], base_name, runs[1])

    words = ws.Compose([JIEBA, ws.DropTokens("space", "punctuation")])
    by_rows = [partial(each_line, transform, lines) for transform in (words, JIEBA)]
    yield slowdown(corpus, "jieba → DropTokens, row by row", by_rows[0], "jieba", by_rows[1])

    def in_plain_python() -> list[list[int]]:
        id_of, known = vocab.vocab(), {}
        return [
            [
                known[t] if t in known else known.setdefault(t, id_of.get(t.upper(), 0))
                for t in line.split()
            ]
            for line in lines
        ]

    yield from race(
        corpus,
        "split → MapTokens(str.upper) → Lookup",
        Contender("ours", on_column(ws.Compose([SPLIT, ws.MapTokens(str.upper), lookup]), column)),
        Contender("plain Python with a dict", in_plain_python, exact=True),
    )


def catalogue_chains() -> Iterator[tuple[ws.Transform, ws.Transform]]:
    """Each entry as a chain from text to tokens, with the tokenizer that it is held against."""
    sys.path.append(str(Path(__file__).parents[2] / "tests"))
    from every_transform import ON_TEXT, ON_TOKENS

    for entry in [*ON_TEXT, *(ws.Compose([SPLIT, step]) for step in ON_TOKENS)]:
        entry = entry.transform if hasattr(entry, "unit") else entry
        if pa.types.is_string(getattr(entry.batch(pa.array([""])), "type", pa.null())):
            entry = ws.Compose([entry, SPLIT])
        tokenizers = (s for s in getattr(entry, "transforms", [entry]) if has_offsets(s))
        yield entry, next(tokenizers, SPLIT)


def has_offsets(transform: Any) -> bool:
    try:
        return bool(transform.with_offsets())
    except (AttributeError, ws.WordspanError):
        return False


def measure_catalogue(corpus: Corpus) -> Iterator[list[str]]:
    column = pa.array(corpus.lines[:: corpus.size // SAMPLE_BYTES + 1])
    quick = Corpus(corpus.path, corpus.scratch, CATALOGUE_ROUNDS)
    against_tokenizer, against_allowance = [], []
    for chain, tokenizer in catalogue_chains():
        timed = [chain, tokenizer, SPLIT.with_offsets()]
        timed += [chain.with_offsets()] if has_offsets(chain) else []
        alone, base, split, *located = best_seconds(quick, *(on_column(t, column) for t in timed))
        name = repr(chain).removeprefix("Compose(transforms=(")[:90]
        against_tokenizer.append((alone / base, name, alone, "its tokenizer"))
        for seconds in located:
            allowance = max(4 * alone, alone + split)
            note = f"its allowance ({seconds / alone:.1f}× its time without)"
            against_allowance.append((seconds / allowance, f"{name} with offsets", seconds, note))
    for figures in (against_tokenizer, against_allowance):
        for ratio, name, seconds, base_name in sorted(figures, reverse=True)[:SLOWEST_LISTED]:
            speed = f"{column.nbytes / 1e6 / seconds:,.1f}"
            yield figure(f"`{name}`", speed, base_name, "", f"{ratio:.2f}× the time")
    over = sum(ratio > 1 for ratio, *_ in against_allowance)
    yield figure("Chains over their allowance with offsets", f"{over} of {len(against_allowance)}")
