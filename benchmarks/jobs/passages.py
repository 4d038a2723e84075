"""Sentences with a language's rules, and passages for retrieval."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import chonkie
import pyarrow as pa
import semchunk
import tokenizers
from huggingface_hub import hf_hub_download
from semantic_text_splitter import TextSplitter

import wordspan as ws
from harness import Contender, Corpus, each_line, other_work, race

DOCUMENT_LINES, CHARACTERS, TOKENS = 100, 1000, 256
SAMPLE_BYTES = 1_000_000  # the peers that count tokens take a second or more for this much
MOST_ROUNDS = 5


def ours(transform: ws.Transform, column: pa.Array) -> Contender:
    transform.explain()  # builds the tables
    return Contender("ours", lambda: transform.batch(column, threads=1), other_work)


def peer(name: str, split: Callable[[str], Any], documents: list[str]) -> Contender:
    return Contender(name, partial(each_line, split, documents), other_work)


def measure(corpus: Corpus) -> Iterator[list[str]]:
    corpus, lines = replace(corpus, rounds=min(corpus.rounds, MOST_ROUNDS)), corpus.lines
    for language in ["zh", "ja"] if corpus.is_chinese else ["en"]:
        plain = replace(
            ours(ws.SentenceTokenizer(None), corpus.column), name="SentenceTokenizer(None)"
        )
        with_rules = ours(ws.SentenceTokenizer(language), corpus.column)
        yield from race(corpus, f'SentenceTokenizer("{language}")', with_rules, plain)
    if corpus.is_chinese:
        return

    firsts = range(0, len(lines), DOCUMENT_LINES)
    documents = ["\n".join(lines[first : first + DOCUMENT_LINES]) for first in firsts]
    yield from race(
        corpus,
        f"Chunker({CHARACTERS})",
        ours(ws.Chunker(CHARACTERS), pa.array(documents)),
        peer("semantic-text-splitter", TextSplitter(CHARACTERS).chunks, documents),
    )

    sample = documents[:: corpus.size // SAMPLE_BYTES + 1]
    path = hf_hub_download("google-bert/bert-base-uncased", "tokenizer.json")
    library = tokenizers.Tokenizer.from_file(path)

    def count(text: str) -> int:
        return len(library.encode(text, add_special_tokens=False))

    # Both peers remember counts, which would make every round after the first free.
    def by_chonkie() -> Any:
        return each_line(chonkie.RecursiveChunker(library, chunk_size=TOKENS).chunk, sample)

    def by_semchunk() -> Any:
        return each_line(semchunk.chunkerify(lambda text: count(text), TOKENS), sample)

    yield from race(
        corpus,
        f"Chunker({TOKENS}, tokenizer=bert)",
        ours(ws.Chunker(TOKENS, tokenizer=ws.HuggingFaceTokenizer(path)), pa.array(sample)),
        Contender("chonkie", by_chonkie, other_work),
        Contender("semchunk", by_semchunk, other_work),
        size=sum(len(document.encode()) for document in sample),
    )
