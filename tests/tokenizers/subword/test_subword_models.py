"""Real models on every row of the corpora, against the libraries that own them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import tokenizers

import model_files
import wordspan as ws
from model_files import LLAMA3_PATTERN, from_ranks, from_sentencepiece, vocabulary_file
from support import corpus
from wordspan.tokenizers.subword.loaders.hub import read_model
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import NAMED_PATTERNS

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore:the model has no token")]

ON_THE_HUB = [
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "answerdotai/ModernBERT-base",
    "EleutherAI/pythia-70m",
    "openai/whisper-tiny",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
    "google-bert/bert-base-chinese",
]
CONVERTED = {
    "llama3": lambda: from_ranks(vocabulary_file("llama3"), LLAMA3_PATTERN),
    "qwen": lambda: from_ranks(
        vocabulary_file("qwen"),
        LLAMA3_PATTERN.replace("{1,3}", ""),
        ignore_merges=False,
        normalizer={"type": "NFC"},
    ),
    "mistral": lambda: from_sentencepiece(vocabulary_file("mistral"), is_legacy=False),
    "mistral, legacy": lambda: from_sentencepiece(vocabulary_file("mistral"), is_legacy=True),
}
ODD_ROWS = ["", " ", "a <mask> b<|endoftext|></s>  x[SEP]", "  <mask>  <s>", " " * 999, "我" * 999]


def rows_to_try(request):
    """The library takes a quarter of a minute for each model, so CI tries a share of the rows."""
    share = 1 if request.config.getoption("--every-row") else 23
    points = [chr(point) for point in range(0, 0x110000, share) if not 0xD800 <= point < 0xE000]
    in_context = [f"a{c}1 {c}{c}'{c}" for c in points if ord(c) < 0x33500 or ord(c) % 99 == 0]
    lines = [line for name in ("en", "zh", "multi") for line in corpus(name)[::share]]
    return (
        ODD_ROWS + lines + [" ".join(in_context[n : n + 9]) for n in range(0, len(in_context), 9)]
    )


@pytest.mark.parametrize("name", [*ON_THE_HUB, *CONVERTED])
def test_ids_and_offsets(name, request):
    content = CONVERTED[name]() if name in CONVERTED else read_model(name).text
    ours = ws.HuggingFaceTokenizer(content, "int", special_tokens="match")
    theirs = tokenizers.Tokenizer.from_str(content)
    assert "kernel" in ours.explain()
    assert "row by row" not in ours.explain()
    located, rows = ours.with_offsets(), rows_to_try(request)
    for first in range(0, len(rows), 5000):
        part = rows[first : first + 5000]
        wanted = theirs.encode_batch(part, add_special_tokens=False)
        ids, starts, ends = located.batch(pa.array(part))
        assert ours.batch(pa.array(part)) == ids
        assert ids.to_pylist() == [found.ids for found in wanted]
        spans = np.array([span for found in wanted for span in found.offsets]).T
        assert np.array_equal([pc.list_flatten(starts), pc.list_flatten(ends)], spans)
        for n in [*range(len(ODD_ROWS)), *range(9, len(part), 199)]:
            expected = ids[n].as_py(), starts[n].as_py(), ends[n].as_py()
            assert located(part[n]) == located.reference(part[n]) == expected
            assert ours(part[n]) == expected[0]


@pytest.mark.parametrize("name", ["cl100k", "o200k"])
def test_ids_against_tiktoken(name, request):
    import tiktoken

    content, rows = vocabulary_file(name), rows_to_try(request)
    ranks, pattern = model_files.ranks_in(content), NAMED_PATTERNS[name]
    theirs = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    ours = ws.TiktokenTokenizer(content, pattern=name)
    ids = ours.batch(pa.array(rows))
    assert ids.to_pylist() == list(map(theirs.encode_ordinary, rows))
    assert ws.Decode(ours).batch(ids).to_pylist() == rows
    assert list(map(ours.reference, rows[::99])) == ids.to_pylist()[::99]
