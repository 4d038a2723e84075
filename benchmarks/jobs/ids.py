"""From text to ids."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tokenizers
import tokie
from huggingface_hub import hf_hub_download

import wordspan as ws
from harness import Contender, Corpus, one_core, other_work, race

SPLIT = ws.SimpleSpaceSplit()


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if corpus.is_chinese:
        yield from measure_chinese(corpus)
    else:
        yield from measure_lookup(corpus)
        yield from measure_bert(corpus)


def measure_lookup(corpus: Corpus) -> Iterator[list[str]]:
    column = corpus.column
    vocab = ws.Vocab.from_column(SPLIT.batch(column), top_k=30_000, special_tokens=["<unk>", ""])
    pipe, known = ws.Compose([SPLIT, ws.Lookup(vocab, "<unk>")]), pa.array(vocab.tokens)

    def by_arrow() -> pa.Array:
        tokens = pc.utf8_split_whitespace(column)
        return pa.ListArray.from_arrays(tokens.offsets, pc.index_in(tokens.values, known))

    def without_empty_tokens(ids: pa.Array) -> list[list[int]]:
        return [[n or 0 for n in row if n != 1] for row in ids.to_pylist()]

    yield from race(
        corpus,
        "split → Lookup, column",
        Contender("ours", lambda: pipe.batch(column, threads=1)),
        Contender("pyarrow split + index_in", by_arrow, without_empty_tokens, exact=True),
    )


def measure_bert(corpus: Corpus) -> Iterator[list[str]]:
    path = hf_hub_download("google-bert/bert-base-uncased", "tokenizer.json")
    bert, lines = ws.BertTokenizer.from_pretrained(path, special_tokens="match"), corpus.lines
    pipe = ws.Compose([bert, ws.Lookup(bert.vocab)])
    fast, library = tokie.Tokenizer.from_json(path), tokenizers.Tokenizer.from_file(path)

    def unflatten(flat: Any) -> list[list[int]]:
        return [ids.tolist() for ids in np.split(flat[0], np.cumsum(flat[1], dtype=int)[:-1])]

    with one_core():  # tokie starts a thread for each core that it may use
        yield from race(
            corpus,
            "BERT uncased, text → ids",
            Contender("ours", lambda: pipe.batch(corpus.column, threads=1)),
            Contender("tokie", lambda: fast.encode_batch_flat(lines, False), unflatten),
            Contender(
                "Hugging Face tokenizers 0.23",
                lambda: library.encode_batch(lines, add_special_tokens=False),
                lambda encodings: [encoding.ids for encoding in encodings],
                exact=True,
            ),
        )


def measure_chinese(corpus: Corpus) -> Iterator[list[str]]:
    cut, column = ws.JiebaTokenizer(), corpus.column
    vocab = ws.Vocab.from_column(cut.batch(column), top_k=30_000, special_tokens=["<unk>"])
    stop = ws.StopWords(vocab.tokens[1:50] + vocab.tokens[50:7000:10])
    pipe = ws.Compose([cut, stop, ws.Lookup(vocab, "<unk>")])
    yield from race(
        corpus,
        "jieba → stop words → ids, column",
        Contender("ours", lambda: pipe.batch(column, threads=1), other_work),
        Contender("wordspan's jieba alone", lambda: cut.batch(column, threads=1), other_work),
    )
