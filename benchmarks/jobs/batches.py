"""From a text file to padded batches of ids."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import mindspore.dataset
import torch

import wordspan as ws
from harness import Contender, Corpus, figure, one_core, output_and_peak, race

EPOCHS = """
import sys, time, wordspan as ws
split = ws.simple_space_split
pipe = ws.Compose([split, ws.Lookup(ws.Vocab.from_file(sys.argv[1]), "<unk>")])
rows = ws.Dataset.from_files(sys.argv[2]).map(pipe, threads=1).shuffle(10_000)
batches = rows.padded_batch(32, pad_values={"text": 0})
next(batches.iterator())
start = time.perf_counter()
for _ in range(int(sys.argv[3])):
    for batch in batches:
        pass
print(time.perf_counter() - start)
"""


class Lines(torch.utils.data.IterableDataset[torch.Tensor]):
    def __init__(self, path: Path, ids: dict[str, int]) -> None:
        self.path, self.ids = path, ids

    def __iter__(self) -> Iterator[torch.Tensor]:
        with self.path.open(encoding="utf-8") as lines:
            for line in lines:
                yield torch.tensor([self.ids.get(token, 1) for token in line.split()])


def as_lists(batches: Iterable[Any]) -> list[Any]:
    return [batch.tolist() for batch in batches]


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if corpus.is_chinese:
        return
    # MindSpore skips empty lines and cannot pad empty rows.
    path, split = corpus.scratch / "rows.txt", ws.simple_space_split
    path.write_text("".join(f"{line}\n" for line in corpus.lines if line.split()), "utf-8")
    specials = ["<pad>", "<unk>"]
    vocab = ws.Vocab.from_column(split.batch(corpus.column), top_k=30_000, special_tokens=specials)
    pipe, text = ws.Compose([split, ws.Lookup(vocab, "<unk>")]), mindspore.dataset.text
    ours = ws.Dataset.from_files(path).map(pipe, threads=1).padded_batch(32, pad_values={"text": 0})

    def by_mindspore() -> list[Any]:
        steps = [
            text.WhitespaceTokenizer(),
            text.Lookup(text.Vocab.from_list(vocab.tokens), "<unk>"),
        ]
        rows = mindspore.dataset.TextFileDataset(str(path), shuffle=False, num_parallel_workers=1)
        batches = rows.map(steps, "text", num_parallel_workers=1).padded_batch(32, pad_info={})
        return [ids for (ids,) in batches.create_tuple_iterator(num_epochs=1, output_numpy=True)]

    def pad(rows: list[torch.Tensor]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)

    loader = torch.utils.data.DataLoader(Lines(path, vocab.vocab()), 32, collate_fn=pad)
    with one_core():
        yield from race(
            corpus,
            "File → split → ids → padded batches of 32",
            Contender("ours", lambda: [batch["text"] for batch in ours], as_lists),
            Contender("MindSpore", by_mindspore, as_lists),
            Contender("PyTorch DataLoader", lambda: list(loader), as_lists, exact=True),
        )

    vocab.save(corpus.scratch / "vocab.json")
    for name, file, epochs in [
        ("1 epoch", corpus.path, 1),
        ("a file 10 times larger", corpus.repeated(10 * corpus.size), 1),
        ("100 epochs", corpus.path, 100),
    ]:
        command = [sys.executable, "-c", EPOCHS, corpus.scratch / "vocab.json", file, epochs]
        seconds, peak = output_and_peak(*command)
        yield figure(f"The same, shuffled, {name}", f"{float(seconds):.2f} s, {peak:.0f} MB")
