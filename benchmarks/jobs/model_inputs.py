"""From questions and passages to the windows that BERT takes."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import tokenizers
from huggingface_hub import hf_hub_download

import wordspan as ws
from harness import Contender, Corpus, as_rows, race

QUESTION_CHARACTERS, PASSAGE_CHARACTERS = 60, 4000
MAX_LENGTH, OVERLAP = 384, 128


def passages_of(lines: list[str]) -> Iterator[str]:
    held, size = [], 0
    for line in lines:
        held.append(line)
        size += len(line) + 1
        if size >= PASSAGE_CHARACTERS:
            yield " ".join(held)
            held, size = [], 0
    if held:
        yield " ".join(held)


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if corpus.is_chinese:
        return
    path = hf_hub_download("google-bert/bert-base-uncased", "tokenizer.json")
    passages = list(passages_of(corpus.lines))
    questions = [passage[:QUESTION_CHARACTERS] for passage in reversed(passages)]
    pairs = list(zip(questions, passages, strict=True))
    columns = pa.array(questions), pa.array(passages)
    inputs = ws.ModelInputs(
        ws.HuggingFaceTokenizer(path, special_tokens="match"),
        max_length=MAX_LENGTH,
        truncation="only_second",
        overlap=OVERLAP,
    )
    library = tokenizers.Tokenizer.from_file(path)
    library.enable_truncation(MAX_LENGTH, stride=OVERLAP, strategy="only_second")

    def our_rows(outputs: Any) -> list[Any]:
        return list(zip(*map(as_rows, outputs), strict=True))

    def their_rows(encodings: Any) -> list[Any]:
        names = "ids", "type_ids", "attention_mask"
        rows = ([first, *first.overflowing] for first in encodings)
        return [tuple([getattr(w, name) for w in windows] for name in names) for windows in rows]

    yield from race(
        corpus,
        "ModelInputs, BERT pairs in windows",
        Contender("ours", lambda: inputs.batch(*columns, threads=1), our_rows),
        Contender(
            "Hugging Face tokenizers 0.23",
            lambda: library.encode_batch(pairs),
            their_rows,
            exact=True,
        ),
        size=sum(len(text.encode()) for text in questions + passages),
    )
