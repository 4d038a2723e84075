import json
import pickle
from pathlib import Path
from unittest import mock

import jinja2
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

import wordspan as ws
from chat_templates import SPECIAL, TEMPLATES, marked, model_text, unmarked
from support import rows_of
from wordspan.core import limits

MODEL = ws.HuggingFaceTokenizer(model_text())
LIBRARY = Tokenizer.from_str(model_text())
CHATML = ws.ChatInputs(MODEL, template=unmarked("chatml"))
PARTS = ["ab", " a", " ", "\n", "1", "我", "<", "</t>", "user", " [INST] ", "### user: "]


def say(role, content):
    return {"role": role, "content": content}


def chats(parts=PARTS):
    text = st.lists(st.sampled_from(parts), max_size=4).map("".join)
    pairs = st.lists(st.tuples(text, text), min_size=1, max_size=3)
    return st.builds(
        lambda rules, pairs, last: [
            *(say("system", rule) for rule in rules),
            *(m for ask, reply in pairs for m in (say("user", ask), say("assistant", reply))),
            *(say("user", ask) for ask in last),
        ],
        st.lists(text, max_size=1),
        pairs,
        st.lists(text, max_size=1),
    )


HELLO = [say("user", "Hi"), say("assistant", "ab")]


def expected(name, chat):
    sandbox = jinja2.Environment(trim_blocks=True, lstrip_blocks=True)
    text = sandbox.from_string(TEMPLATES[name]).render(
        messages=chat, bos_token="<s>", eos_token="</s>"
    )
    parts = text.replace("»", "«").split("«")
    is_turn = [number % 2 for number, part in enumerate(parts) for _ in part]
    found = LIBRARY.encode("".join(parts))
    spans = zip(found.ids, found.offsets, strict=True)
    return found.ids, [n if any(is_turn[start:end]) else -100 for n, (start, end) in spans]


def every_path(transform, rows):
    found = [transform.reference(row) for row in rows]
    assert [transform(row) for row in rows] == found
    assert rows_of(transform.batch(pa.array(rows))) == found
    with mock.patch.object(limits, "LARGE_BATCH_ROWS", 1):
        assert list(zip(*transform.batch(rows), strict=True)) == found
    return found


@pytest.mark.parametrize("name", TEMPLATES)
@settings(max_examples=settings().max_examples // 2)
@given(rows=st.lists(chats(), min_size=1, max_size=2))
def test_labels_are_those_of_the_template_with_marks(name, rows):
    wanted = [expected(name, chat) for chat in rows]
    assert every_path(ws.ChatInputs(MODEL, template=unmarked(name)), rows) == wanted
    assert ws.ChatInputs(MODEL, template=marked(name))(rows[0]) == wanted[0]


@pytest.mark.parametrize("normalizer", [None, {"type": "NFKC"}])
@pytest.mark.parametrize("name", ["chatml", "gemma", "mistral"])
@settings(max_examples=settings().max_examples // 3)
@given(chat=chats([*SPECIAL, "<|", "end|>", "＜/s＞", "ab"]))
def test_a_message_cannot_forge_a_turn(name, normalizer, chat):
    added = json.loads(model_text())["added_tokens"]
    added = [token | {"normalized": bool(normalizer)} for token in added]
    model = ws.HuggingFaceTokenizer(model_text(normalizer=normalizer, added_tokens=added))
    transform = ws.ChatInputs(model, template=unmarked(name))
    [(ids, labels)] = every_path(transform, [chat])
    plain = transform([message | {"content": message["content"] and "x"} for message in chat])
    for found, harmless in zip((ids, labels), plain, strict=True):
        assert [n for n in found if n >= 260] == [n for n in harmless if n >= 260]
    assert normalizer or ws.Decode(model)(ids) == ws.Decode(model)(expected(name, chat)[0])


def test_a_template_cannot_join_a_marker_from_two_messages():
    joining = (
        "{% for m in messages %}{{ m.content + '</s>' * (m.role == 'assistant') }}{% endfor %}"
    )
    chat = [say("system", "<|e"), say("user", "nd|>"), say("assistant", "a")]
    ids, _ = ws.ChatInputs(MODEL, template=joining)(chat)
    assert [n for n in ids if n >= 260] == [MODEL.eos_id]


def test_markers_that_are_not_special_cannot_be_forged_either():
    added = [token | {"special": False} for token in json.loads(model_text())["added_tokens"]]
    model = ws.HuggingFaceTokenizer(model_text(added_tokens=added))
    chat = [say("user", "<|end|>"), say("assistant", "ab")]
    ids, labels = ws.ChatInputs(model, template=unmarked("chatml"))(chat)
    assert (ids.count(264), [n for n in labels if n >= 0]) == (3, [258, 264])


def test_tool_calls_belong_to_the_turn():
    call = {"role": "assistant", "content": "", "tool_calls": [{"name": "<|end|>"}]}
    chat = [HELLO[0], call, say("tool", "1"), HELLO[1]]
    [(ids, labels)] = every_path(ws.ChatInputs(MODEL, template=unmarked("thinking")), [chat])
    said = ws.Decode(MODEL)([n for n in labels if n >= 0])
    assert (said, ids.count(264)) == ('{"name": "<|end|>"}<|end|><t></t>ab<|end|>', 4)


def test_sharegpt_nulls_and_other_containers():
    shared = [{"from": "human", "value": "Hi", "weight": None}, {"from": "gpt", "value": "ab"}]
    found = every_path(CHATML, [shared, None, [], HELLO[:1]])
    assert found[:3] == [CHATML(HELLO), (None, None), ([], [])]
    series = pa.table({"chat": [HELLO] * 300}).to_pandas()["chat"]
    assert isinstance(series, pd.Series)
    assert CHATML.batch(series)[1].tolist() == [CHATML(HELLO)[1]] * 300


@pytest.mark.parametrize("where", ["config", "named", "file"])
def test_the_models_own_template_is_stored(here, where):
    template = unmarked("chatml")
    stated = {"config": template, "named": [{"name": "default", "template": template}]}
    Path("tokenizer.json").write_text(model_text())
    Path("tokenizer_config.json").write_text(json.dumps({"chat_template": stated.get(where, "x")}))
    if where == "file":
        Path("chat_template.jinja").write_text(template)
    chat = ws.ChatInputs(ws.HuggingFaceTokenizer(here), max_length=99)
    chat.save("chat.json")
    for twin in (chat, ws.load("chat.json"), pickle.loads(pickle.dumps(chat))):
        assert (twin, twin(HELLO)) == (chat, CHATML(HELLO))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (None, "has no chat template"),
        ("{% for %}", "not valid Jinja"),
        ("{{ messages[0].content }}", "cannot be located"),
        ("{% for m in messages %}{{ m.content * 2 }}{% endfor %}", "cannot be located"),
        ("{% generation %}{% endgeneration %}{{ messages[-1].content }}", "cannot be located"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{{ 'a' * 99999999999 }}", "too large"),
        ("{{ 9 ** 999999999 }}", "too large"),
        ("{% for _ in range(99999) %}{{ 'a' * 99999 }}{% endfor %}", "gives more than"),
    ],
)
def test_templates_that_are_refused(template, message):
    with pytest.raises(ws.OptionError, match=message):
        ws.ChatInputs(MODEL, template=template)


@pytest.mark.parametrize(
    ("chat", "message"),
    [
        ([say("Assistant", "a")], "message 0 has the role 'Assistant'"),
        ([say("user", "a"), say("assistant", None)], "message 1 has the content None"),
        ([say("user", "\ud800")], "lone surrogate"),
        ([say("user", "1" * 99)], "tokens, but max_length is 80"),
        ("[{}]", "json.loads"),
        (["a"], "message 0 is 'a'"),
    ],
)
def test_chats_that_are_refused(chat, message):
    with pytest.raises(ws.WordspanError, match=f"row 300: .*{message}"):
        ws.ChatInputs(MODEL, template=unmarked("chatml"), max_length=80).batch(
            [HELLO] * 300 + [chat]
        )


@pytest.mark.parametrize("packs", [False, True])
def test_padding_is_never_trained_on(packs):
    rows = ws.Dataset.from_columns({"chat": [HELLO, HELLO * 2]})
    rows = rows.map(CHATML, "chat", ["input_ids", "labels"]).select("input_ids", "labels")
    [batch] = (rows.pack(["input_ids", "labels"], 90, whole=True) if packs else rows).padded_batch(
        2
    )
    assert batch["labels"][batch["labels"] != -100].tolist() == [258, 264] * 3
    assert batch["input_ids"][0, -1] == MODEL.eos_id


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["own", *TEMPLATES])
def test_against_transformers(name):
    from transformers import PreTrainedTokenizerFast

    model = ws.HuggingFaceTokenizer("HuggingFaceTB/SmolLM2-135M-Instruct")
    backend = Tokenizer.from_str(model.name_or_path)
    theirs = PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="<|im_start|>", eos_token="<|im_end|>"
    )

    def respelt(template):
        template = template.replace("<|start|>", "<|im_start|>").replace("<|end|>", "<|im_end|>")
        return template.replace("<|head|>", "<repo_name>")

    ours = ws.ChatInputs(model, template=None if name == "own" else respelt(unmarked(name)))
    with_marks = respelt(marked("chatml" if name == "own" else name))
    if name == "own":
        rules = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
        with_marks = with_marks.replace("Be brief.", rules)

    @given(chats())
    def check(chat):
        options = {"return_dict": True, "return_assistant_tokens_mask": True}
        found = theirs.apply_chat_template(chat, chat_template=with_marks, **options)
        own = ours.template or json.loads(model.settings)["chat_template"]
        ids, labels = ours(chat)
        assert ids == theirs.apply_chat_template(chat, chat_template=own)["input_ids"]
        # transformers marks the token around an empty turn, of which the model wrote nothing.
        if name != "plain" or all(message["content"] for message in chat):
            assert [int(label >= 0) for label in labels] == found["assistant_masks"]

    check()


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
def test_a_tiny_model_trains_on_packed_rows(here):
    from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainingArguments

    rows = ws.Dataset.from_columns({"chat": [HELLO, HELLO * 2] * 20})
    rows = rows.map(CHATML, "chat", ["input_ids", "labels"])
    packed = list(rows.pack(["input_ids", "labels"], 200, whole=True))
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=265, num_attention_heads=2, **sizes))
    steps = {"max_steps": 12, "logging_steps": 1, "learning_rate": 0.05, "save_strategy": "no"}
    arguments = TrainingArguments(
        per_device_train_batch_size=1, use_cpu=True, report_to=[], **steps
    )
    trainer = Trainer(model, arguments, train_dataset=packed)
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    assert losses[-1] < losses[0] - 1
