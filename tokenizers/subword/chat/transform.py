"""``ChatInputs``: from a chat to the ids and the labels that fine-tuning takes."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING

from wordspan.columns.kinds import IDS, TOKENS
from wordspan.core.base_transform import Transform
from wordspan.core.context import with_options
from wordspan.core.errors import InputTypeError, OptionError, check_count, option, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import import_extra
from wordspan.core.plan import ColumnPath, Mismatch, Plan, Request, RowPath, chain
from wordspan.core.rows import Cell
from wordspan.core.type_hints import SeveralOutputs
from wordspan.core.values import set_options
from wordspan.tokenizers.subword.encoder import Encoder, Facts
from wordspan.tokenizers.subword.loaders.model_settings import token_in_role
from wordspan.tokenizers.subword.model_inputs.templates import padding_id
from wordspan.tokenizers.subword.model_tokenizer import ModelTokenizer

if TYPE_CHECKING:
    from wordspan.tokenizers.subword.chat.labels import Labeller
    from wordspan.tokenizers.subword.chat.turns import Turns


class _Labels(Transform):
    """Stands for the column of labels, so that later padding is not trained on."""

    def __wordspan_pad_id__(self) -> int:
        return -100

    def __wordspan_highest_id__(self) -> int:
        return 2**31 - 1


@dataclass(frozen=True)
class ChatInputs(SeveralOutputs, Transform):
    """A chat as the model's template lays it out, with labels for what the assistant says.

    A message's content is always text: it cannot forge a turn or any other special token. It needs
    the extra ``chat``.

    Args:
        tokenizer: A ``HuggingFaceTokenizer`` or a ``TiktokenTokenizer``.
        template: The text of a Jinja chat template. By default it is the model's own.
        max_length: The most tokens in a chat. A longer one is an error.

    Returns:
        A transform from a list of messages to ``(input_ids, labels)``, as ``int32``. A message has
        a ``role`` and a ``content``, or ShareGPT's ``from`` and ``value``. Labels are -100 but for
        the assistant's turns and their end tokens.

    Example:
        >>> import wordspan as ws
        >>> model = ws.HuggingFaceTokenizer("HuggingFaceTB/SmolLM2-135M-Instruct")  # doctest: +SKIP
        >>> chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
        >>> ws.ChatInputs(model)(chat)[1][-4:]  # doctest: +SKIP
        [-100, 19556, 2, -100]
    """

    tokenizer: ModelTokenizer
    _: KW_ONLY
    template: str | None = None
    max_length: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.tokenizer, ModelTokenizer):
            raise InputTypeError(
                f"ChatInputs needs a model's tokenizer, not {show(self.tokenizer)}. Pass "
                "HuggingFaceTokenizer(name_or_path), with a hub name or a model's folder."
            )
        if self.max_length is not None:
            set_options(self, max_length=check_count("max_length", self.max_length))
        if not isinstance(self.template, str | None):
            raise InputTypeError(option("template") + f" is {show(self.template)}; pass its text.")
        self.__turns  # noqa: B018 (a bad template fails here, not on the first row)

    @property
    def __facts(self) -> Facts:
        return self.tokenizer.__wordspan_encoder__.facts

    @cached_property
    def __turns(self) -> Turns:
        import_extra("jinja2", "chat", "ChatInputs")
        from wordspan.tokenizers.subword.chat.template import ChatTemplate
        from wordspan.tokenizers.subword.chat.turns import Turns

        added, settings = self.__facts.added, self.__facts.settings
        if not (
            source := settings.get("chat_template") if self.template is None else self.template
        ):
            raise OptionError(
                "this model has no chat template. Load its instruction-tuned version by its name "
                "or folder, or pass a " + option("template") + "."
            )
        ids = {token.content: number for number, token in added.items()}
        roles = {role: token_in_role(role, settings, ids) for role in ("bos", "eos", "pad")}
        roles |= settings.get("roles", {})
        tokens = {f"{role}_token": text for role, text in roles.items() if text}
        return Turns(ChatTemplate(source, tokens), added)

    def __encoder(self, special_tokens: str) -> Encoder:
        encoder = with_options(self.tokenizer, special_tokens=special_tokens).__wordspan_encoder__
        return getattr(encoder, "unwatched", encoder)

    @cached_property
    def __labeller(self) -> Labeller:
        from wordspan.tokenizers.subword.chat.labels import Labeller

        if not (matching := self.__encoder("match")).has_offsets:
            raise OptionError(
                f"this file runs on {matching.describe()}, and that release gives no offsets, "
                'which labels need. Run pip install "tokenizers<1".'
            )
        return Labeller(self.__turns, matching, self.__encoder("text"), self.max_length)

    def apply(self, chat: Cell) -> tuple[list[int], list[int]]:
        return self.__labeller.row(self.__turns.parts(chat), kernels=False)

    def __wordspan_plan__(self, request: Request) -> Plan:
        if request.inputs[0].item:
            raise Mismatch("takes a list of messages. For a text, use the tokenizer itself.")
        how = "Jinja, row by row"
        render = Plan((TOKENS,), self.__turns.parts, RowPath(how), name="Chat template", arity=1)
        path: ColumnPath | RowPath = RowPath("Python reference, row by row")
        if request.kernels:
            odd = "in which a message spells a special token"
            path = ColumnPath(self.__labeller.column, self.__encoder("match").describe, odd)
        row = partial(self.__labeller.row, kernels=request.kernels)
        return chain([render, Plan((IDS, IDS), row, path, name="ChatInputs", arity=1)])

    def __wordspan_pad_id__(self) -> int | None:
        return padding_id(self.__facts)

    def __wordspan_highest_id__(self) -> int:
        return self.tokenizer.__wordspan_highest_id__()

    __wordspan_outputs__ = ("input_ids", "labels")
    __wordspan_second_output__ = _Labels()
