"""What a model's file puts around its texts: special tokens, type ids and padding."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from wordspan.core.errors import DataError, OptionError, keyword, show
from wordspan.core.offsets import Unit
from wordspan.tokenizers.subword.encoder import Encoder, Facts
from wordspan.tokenizers.subword.loaders.model_settings import USUAL_TOKENS
from wordspan.tokenizers.subword.model_inputs.windows import Windowing
from wordspan.tokenizers.subword.steps import Settings
from wordspan.tokenizers.subword.trimming import Trimmer

NO_TEXT = -1  # the word id and the sequence id of special tokens and of padding

Side = Literal["left", "right"]

_FIX = "Correct the post_processor in the tokenizer.json."


class Special(NamedTuple):
    ids: list[int]
    type_id: int = 0


class Slot(NamedTuple):
    """The place of text 0 or of text 1."""

    text: int
    type_id: int
    later_type_id: int  # Hugging Face gives a template's type id to a text's first window alone
    # How many trimmers take its first token for the first. None is all. Those that run after
    # BERT's or RoBERTa's post-processor find a special token before it.
    opens: int | None = None


Template = list[Special | Slot]


class PadSettings(NamedTuple):
    id: int
    type_id: int = 0
    is_left: bool = False


def template_of(facts: Facts, texts: int) -> Template:
    """For a row of one text, or of two."""
    found, trimmers = [], 0
    try:
        for step in _steps(facts.post_processor):
            trimmers += bool(step.get("trim_offsets"))
            if step["type"] != "ByteLevel":
                found.append(_template(step, texts, trimmers))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise DataError(f"the post-processor cannot be read ({error!r}). {_FIX}") from error
    if len(found) > 1:
        raise DataError(f"{len(found)} post-processors add special tokens; only one may. {_FIX}")
    template: Template = found[0] if found else [Slot(n, n, n) for n in range(texts)]
    if sorted(part.text for part in template if isinstance(part, Slot)) != list(range(texts)):
        raise DataError(f"the template for {texts} text(s) must hold each exactly once. {_FIX}")
    return template


def special_count(template: Template) -> int:
    return sum(len(part.ids) for part in template if isinstance(part, Special))


def _id(value: object) -> int:
    """Columns hold ids as int32."""
    if type(value) is not int or not 0 <= value < 2**31:
        raise ValueError(f"{show(value)} is not an id from 0 to {2**31 - 1:,}")
    return value


def _steps(step: Settings | None) -> Iterator[Settings]:
    if step and step["type"] == "Sequence":
        for inner in step["processors"]:
            yield from _steps(inner)
    elif step:
        yield step


def _template(step: Settings, texts: int, trimmers: int) -> Template:
    if step["type"] == "TemplateProcessing":
        parts = step["single" if texts == 1 else "pair"]
        return [_part(part, step["special_tokens"]) for part in parts]
    if step["type"] not in ("BertProcessing", "RobertaProcessing"):
        raise ValueError(f"unknown type {show(step['type'])}")
    opening, closing = (Special([_id(step[name][1])]) for name in ("cls", "sep"))
    first: Template = [opening, Slot(0, 0, 0, trimmers), closing]
    if texts == 1:
        return first
    if step["type"] == "BertProcessing":
        return [*first, Slot(1, 1, 1), Special(closing.ids, 1)]
    return [*first, closing, Slot(1, 0, 0, trimmers), closing]


def _part(part: Settings, special_tokens: Settings) -> Special | Slot:
    if slot := part.get("Sequence"):
        text = {"A": 0, "B": 1}[slot["id"]]
        return Slot(text, _id(slot["type_id"]), text)
    token = part["SpecialToken"]
    return Special(list(map(_id, special_tokens[token["id"]]["ids"])), _id(token["type_id"]))


def padding_id(facts: Facts) -> int | None:
    """With no pad token, an end of text serves as well, since the attention mask hides it."""
    ids = {token.content: number for number, token in facts.added.items()}
    stand_ins = (*USUAL_TOKENS["pad"], *USUAL_TOKENS["eos"], "[SEP]")
    choices = [facts.id_in_role("pad"), *map(ids.get, stand_ins), facts.id_in_role("eos")]
    return next((number for number in choices if number is not None), None)


def padding_of(facts: Facts, side: Side | None) -> PadSettings:
    section = facts.padding or {"pad_id": 0, "pad_type_id": 0}
    try:
        _id(section["pad_id"])
        type_id = _id(section["pad_type_id"])
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(
            f"the padding section cannot be read ({error!r}). Correct it in the tokenizer.json."
        ) from error
    if (number := padding_id(facts)) is None:
        raise OptionError(
            keyword("pad", True) + " needs a pad token or an end-of-text token, and the tokenizer "
            "has neither. Add a token '<pad>' to its added_tokens, or pass "
            + keyword("pad", False)
            + "."
        )
    return PadSettings(number, type_id, (side or side_of(facts, "padding")) == "left")


def side_of(facts: Facts, purpose: Literal["padding", "truncation"]) -> Side:
    """By the model's settings, else by its file, else by the habit of its family."""
    section = facts.padding if purpose == "padding" else facts.truncation
    direction = section.get("direction", "Right") if isinstance(section, dict) else None
    if direction not in ("Left", "Right", None):
        raise DataError(
            f'the {purpose} section has the direction {show(direction)}. Write "Left" or '
            '"Right" in the tokenizer.json.'
        )
    settings = facts.settings
    side = settings.get(f"{purpose}_side") or direction or settings.get(f"usual_{purpose}_side")
    return "left" if side in ("left", "Left") else "right"


class Layout(NamedTuple):
    encoder: Encoder
    trimmers: list[Trimmer]
    template: Template
    windowing: Windowing
    padding: PadSettings | None
    words: bool
    unit: Unit | None  # None without offsets


def output_names(words: bool, unit: Unit | None) -> list[str]:
    names = ["input_ids", "token_type_ids", "attention_mask"]
    return names + ["word_ids"] * words + ["starts", "ends", "sequence_ids"] * (unit is not None)
