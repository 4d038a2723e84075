"""Fine-tuning: chats to labels, whole-example packing, and the drop-in for transformers."""

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Tokenizer
from transformers import AutoTokenizer, PreTrainedTokenizerFast

import wordspan as ws
from harness import Contender, Corpus, each_line, figure, one_core, other_work, race
from wordspan.compat.transformers import speed_up

CHATS, EXAMPLES, LENGTH = 8000, 100_000, 2048
TEMPLATE = (
    "{% for m in messages %}{{ '<|im_start|>' + m['role'] + '\\n' }}"
    "{% if m['role'] == 'assistant' %}«{{ m['content'] + '<|im_end|>' }}»"
    "{% else %}{{ m['content'] + '<|im_end|>' }}{% endif %}{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if corpus.is_chinese:
        return
    model = ws.HuggingFaceTokenizer("HuggingFaceTB/SmolLM2-135M-Instruct", "int")
    with one_core():
        yield from measure_chats(corpus, model)
        yield from measure_packing(corpus, model)
        yield from measure_drop_in(corpus)


def measure_chats(corpus: Corpus, model: ws.HuggingFaceTokenizer) -> Iterator[list[str]]:
    """A chat has one to three questions of a line each, and answers of up to four lines."""
    dice = random.Random(0)
    chats = [
        [
            {
                "role": role,
                "content": "\n".join(dice.choices(corpus.lines, k=dice.randint(1, most))),
            }
            for role, most in [("user", 1), ("assistant", 4)] * dice.randint(1, 3)
        ]
        for _ in range(CHATS)
    ]
    ours = ws.ChatInputs(model, template=TEMPLATE.replace("«", "").replace("»", ""))
    marked = TEMPLATE.replace("«", "{% generation %}").replace("»", "{% endgeneration %}")
    library = PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(model.name_or_path))
    options = {"chat_template": marked, "return_assistant_tokens_mask": True, "return_dict": True}

    def with_labels(found: Any) -> list[Any]:
        rows = zip(found["input_ids"], found["assistant_masks"], strict=True)
        return [
            (ids, [n if on else -100 for n, on in zip(ids, mask, strict=True)])
            for ids, mask in rows
        ]

    yield from race(
        corpus,
        f"{CHATS:,} chats to ids and labels",
        Contender("ours", partial(ours.batch, chats), lambda pair: list(zip(*pair, strict=True))),
        Contender(
            "apply_chat_template",
            partial(library.apply_chat_template, chats, **options),
            with_labels,
            exact=True,
        ),
        size=sum(len(message["content"].encode()) for chat in chats for message in chat),
    )


def measure_packing(corpus: Corpus, model: ws.HuggingFaceTokenizer) -> Iterator[list[str]]:
    dice = random.Random(0)
    texts = pa.array(
        "\n".join(dice.choices(corpus.lines, k=dice.randint(1, 4)))[:4000] for _ in range(EXAMPLES)
    )
    rows = ws.Dataset.from_columns({"ids": model.batch(texts)}).pack("ids", LENGTH, whole=True)
    ours = Contender("ours", rows.to_arrow, other_work)
    peer = Contender("tokenizing them", partial(model.batch, texts), other_work)
    yield from race(corpus, f"Packing {EXAMPLES:,} whole examples", ours, peer, size=texts.nbytes)
    mean = pc.mean(pc.list_value_length(rows.to_arrow()["ids"])).as_py()
    yield figure(f"The same, in rows of {LENGTH:,}", f"{mean / LENGTH:.2%} full")


def measure_drop_in(corpus: Corpus) -> Iterator[list[str]]:
    datasets.disable_progress_bars()
    data = datasets.Dataset(pa.table({"text": corpus.column}))  # in memory, so never cached
    short = [line[:40] for line in corpus.lines[:3000]]

    def mapped(tokenizer: Any) -> Any:
        def encode(batch: Any) -> Any:
            return tokenizer(batch["text"], truncation=True)

        return data.map(encode, batched=True, new_fingerprint="timed").data["input_ids"]

    for name, model in {
        "GPT-2": "openai-community/gpt2",
        "BERT": "google-bert/bert-base-uncased",
    }.items():
        original = AutoTokenizer.from_pretrained(model)
        ours = speed_up(original)
        yield from race(
            corpus,
            f"`datasets.map` with `speed_up`, {name}",
            Contender("ours", partial(mapped, ours)),
            Contender("the original", partial(mapped, original), exact=True),
        )
        yield from race(
            corpus,
            f"One short text with `speed_up`, {name}",
            Contender("ours", partial(each_line, ours, short)),
            Contender("the original", partial(each_line, original, short), exact=True),
            size=sum(map(len, short)),
        )
