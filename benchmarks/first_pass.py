"""One library's first and second pass over a corpus with a model's tokenizer, in a new process.

It prints the seconds of loading and of both passes, and saves the rows' lengths and their ids.
"""

import json
import sys
import time
from itertools import chain
from pathlib import Path

import numpy as np


def from_lists(lists):
    return list(map(len, lists)), np.fromiter(chain.from_iterable(lists), np.int64)


def from_encodings(encodings):
    return from_lists([encoding.ids for encoding in encodings])


def wordspan(path, offsets=False):
    import wordspan as ws

    tokenizer = ws.HuggingFaceTokenizer(path, "int", special_tokens="match")
    tokenizer = tokenizer.with_offsets() if offsets else tokenizer

    def flat(result):
        import pyarrow.compute as pc

        ids = result[0] if offsets else result
        return pc.list_value_length(ids), pc.list_flatten(ids)

    def convert(lines):
        import pyarrow as pa

        return pa.array(lines)

    return convert, lambda column: tokenizer.batch(column, threads=1), flat


def gigatoken(path):
    import awkward
    import gigatoken

    tokenizer = gigatoken.Tokenizer(path)

    def flat(ids):
        return awkward.num(ids).to_numpy(), awkward.flatten(ids).to_numpy()

    return awkward.Array, lambda lines: tokenizer.encode_batch(lines, parallel=False), flat


def fastokens(path):
    import fastokens

    def flat(result):
        return np.diff(np.frombuffer(result[1], np.int64)), np.frombuffer(result[0], np.uint32)

    return list, fastokens.Tokenizer.from_file(path).encode_batch_flat, flat


def snaptokens(path):
    import snaptokens

    def flat(result):
        return np.diff(np.frombuffer(result[1], np.int64)), np.frombuffer(result[0], np.uint32)

    return list, snaptokens.Tokenizer.from_file(path).encode_batch_flat, flat


def nanotoken(path):
    import nanotoken

    tokenizer = nanotoken.Tokenizer(path)

    def encode(lines):
        return tokenizer.encode_batch(lines, add_special_tokens=False, parallel=False)

    return (
        list,
        encode,
        lambda ids: (ids.lengths, np.concatenate([ids[n] for n in range(len(ids))])),
    )


def tokie(path):
    import tokie

    tokenizer = tokie.Tokenizer.from_json(path)
    return list, lambda lines: tokenizer.encode_batch_flat(lines, False), lambda pair: pair[::-1]


def tokenizers(path):
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(path)
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return (
        list,
        lambda lines: tokenizer.encode_batch(lines, add_special_tokens=False),
        from_encodings,
    )


def main(library, model, corpus, output):
    lines = Path(corpus).read_bytes().decode().removesuffix("\n").split("\n")
    if corpus.endswith(".jsonl"):
        lines = [json.loads(line)["text"] for line in lines]
    start = time.perf_counter()
    name, _, option = library.partition("+")
    convert, encode, flat = globals()[name](model, *filter(None, [option]))
    encode(["é 1 ，"])  # some tables are built on first use
    seconds, texts = [time.perf_counter() - start], convert(lines)
    encode(convert(["é 1 ，"]))
    for _ in range(2):
        result = None
        start = time.perf_counter()
        result = encode(texts)
        seconds.append(time.perf_counter() - start)
    np.savez(output, *(np.asarray(part).astype(np.int32) for part in flat(result)))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
