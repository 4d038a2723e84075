import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, normalizers, processors

import wordspan as ws
from chat_templates import model_text
from every_transform import MODEL_FILE
from support import ROOT, python, texts
from wordspan.compat.transformers import Backend, speed_up
from wordspan.core.table_cache import cache_folder

TEXT = texts(max_size=8) | st.sampled_from([" ab  a", "a<s>b", "<|endoftext|>", "[SEP] a"])
WORDS = st.lists(texts(max_size=2), max_size=4)
FIELDS = ("ids", "type_ids", "attention_mask", "special_tokens_mask", "offsets", "word_ids")


def outcome(call):
    try:
        return call()
    except BaseException as error:  # the library also panics
        return type(error).__name__, str(error)


def backends():
    roberta = processors.RobertaProcessing(("</s>", 261), ("<s>", 260))
    template = processors.TemplateProcessing("<s> $A", "<s> $B:1 <s> $A", [("<s>", 260)])
    trimming = processors.ByteLevel(trim_offsets=True)
    both = (processors.Sequence([trimming, template][::way]) for way in (1, -1))
    for processor in (None, roberta, *both):
        backend = Tokenizer.from_str(model_text())
        backend.post_processor = processor
        yield backend
    yield Tokenizer.from_str(json.dumps(MODEL_FILE))


@pytest.mark.parametrize(
    "original", list(backends()), ids=["plain", "roberta", "template", "trimmed", "bert"]
)
@given(data=st.data(), are_words=st.booleans(), adds=st.booleans())
def test_the_backend_gives_the_librarys_encodings(original, data, are_words, adds):
    cell = WORDS if are_words else TEXT
    rows = data.draw(
        st.sampled_from([cell, st.tuples(cell, cell)]).flatmap(lambda s: st.lists(s, max_size=9))
    )
    ours, sides = Backend(original), st.sampled_from(["left", "right"])
    ours.no_truncation()
    ours.no_padding()
    if length := data.draw(st.none() | st.integers(5, 14)):
        strategy = data.draw(st.sampled_from(["longest_first", "only_first", "only_second"]))
        ours.enable_truncation(length, strategy=strategy, direction=data.draw(sides))
    if data.draw(st.booleans()):
        sizes = {"length": length, "pad_to_multiple_of": data.draw(st.none() | st.just(4))}
        ours.enable_padding(direction=data.draw(sides), pad_id=7, pad_type_id=2, **sizes)

    def fields(backend):
        found = backend.encode_batch(rows, are_words, adds)
        return [[getattr(e, name) for name in (*FIELDS, "tokens", "n_sequences")] for e in found]

    assert outcome(lambda: fields(ours)) == outcome(lambda: fields(original))


def test_the_kernels_run_and_follow_later_changes():
    backend = Backend(Tokenizer.from_str(model_text()))
    [early] = backend.encode_batch(["AB new"])
    backend.normalizer = normalizers.BertNormalizer(lowercase=True)
    changes = [
        lambda: None,
        lambda: backend.add_tokens(["new"]),
        lambda: setattr(backend.normalizer, "lowercase", False),
        lambda: setattr(backend, "post_processor", processors.BertProcessing(("a", 1), ("b", 2))),
    ]
    seen = [early.ids]
    for change in changes:
        change()
        for twin in (backend, copy.deepcopy(backend)):
            [found] = twin.encode_batch(["AB new"])
            assert found.ids == backend.encode("AB new").ids not in seen
        seen.append(found.ids)
    assert "originals" not in vars(early._call)
    assert pickle.loads(pickle.dumps(early)).tokens == ["A", "B", "Ġ", "n", "e", "w"]
    with pytest.raises(ws.InputTypeError, match="AutoTokenizer"):
        speed_up(ws.simple_space_split)


ARGUMENTS = st.fixed_dictionaries(
    {},
    optional={
        "padding": st.sampled_from([True, "max_length"]),
        "truncation": st.sampled_from([True, "only_first", "only_second"]),
        "stride": st.integers(0, 1),
        "pad_to_multiple_of": st.just(4),
        "padding_side": st.sampled_from(["left", "right"]),
        "return_tensors": st.just("np"),
        **dict.fromkeys(
            [
                *("add_special_tokens", "return_token_type_ids", "return_offsets_mapping"),
                *("return_special_tokens_mask", "return_overflowing_tokens", "return_length"),
                "split_special_tokens",
            ],
            st.booleans(),
        ),
    },
)
MODELS = [
    *("openai-community/gpt2", "FacebookAI/roberta-base", "google-bert/bert-base-uncased"),
    *("google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"),
]


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", MODELS)
def test_every_argument_keeps_its_meaning(name):
    from transformers import AutoTokenizer

    options = {"add_prefix_space": True} if "roberta" in name else {}
    original = AutoTokenizer.from_pretrained(name, **options)
    ours = speed_up(original)
    assert type(ours) is type(original)
    assert type(ours("a").encodings[0]).__module__.startswith("wordspan")
    for tokenizer in (original, ours):
        tokenizer.add_special_tokens({"pad_token": "<new pad>"})

    @settings(max_examples=settings().max_examples * 3)
    @given(ARGUMENTS, st.booleans(), st.sampled_from([None, 2, 9]), st.integers(1, 2), st.data())
    def check(arguments, are_words, rows, count, data):
        cell = WORDS if are_words else TEXT
        column = st.lists(cell, min_size=rows, max_size=rows) if rows else cell
        inputs = [data.draw(column) for _ in range(count)]
        original.truncation_side = ours.truncation_side = data.draw(
            st.sampled_from(["left", "right"])
        )

        def result(tokenizer):
            found = tokenizer(*inputs, is_split_into_words=are_words, max_length=12, **arguments)
            values = {k: v.tolist() if hasattr(v, "tolist") else v for k, v in found.items()}
            return repr(values), found.word_ids(0), found.sequence_ids(0), found.char_to_token(0, 0)

        assert outcome(lambda: result(ours)) == outcome(lambda: result(original))

    check()


@pytest.mark.heavy
def test_the_same_with_transformers_4():
    folder = Path(cache_folder(), "transformers-4")
    packages = ["transformers==4.57.*", "huggingface-hub<1", "tokenizers==0.22.*"]
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", folder, *packages]
    subprocess.run(install, check=True, capture_output=True)
    environment = {
        "PYTHONPATH": str(folder),
        "USE_TORCH": "0",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    version = python("-c", "import transformers; print(transformers.__version__)", env=environment)
    assert version.stdout.startswith("4.57"), version.stderr
    chosen = f"{__file__}::test_every_argument_keeps_its_meaning"
    done = python("-m", "pytest", "-q", chosen, env=environment, cwd=ROOT, timeout=500)
    assert done.returncode == 0, done.stdout[-3000:]


HASH = """
from datasets.fingerprint import Hasher
from transformers import AutoTokenizer
from wordspan.compat.transformers import speed_up
tokenizer = speed_up(AutoTokenizer.from_pretrained("google-bert/bert-base-uncased"))
before = Hasher.hash(tokenizer)
tokenizer(["a"] * 9)
print(before, Hasher.hash(tokenizer))
"""


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
def test_collators_saving_and_the_cache_of_datasets(here):
    from transformers import AutoTokenizer, DataCollatorWithPadding

    original = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    ours = pickle.loads(pickle.dumps(speed_up(original)))
    batch = DataCollatorWithPadding(ours)([ours("a"), ours("a b c")])
    assert batch["input_ids"].tolist() == original(["a", "a b c"], padding=True)["input_ids"]
    assert ours.decode(batch["input_ids"][0], skip_special_tokens=True) == "a"
    ours.save_pretrained("saved")
    assert type(AutoTokenizer.from_pretrained("saved")) is type(original)
    hashes = [python("-c", HASH, env={"PYTHONHASHSEED": seed}).stdout.split() for seed in "12"]
    assert hashes[0] == hashes[1] == hashes[0][:1] * 2 != []
