"""The words among which keywords are sought: any tokenizer's, with tags if those are needed."""

from collections.abc import Callable, Iterator

from wordspan.columns.kinds import TEXT, TOKENS, Kind, Kinds
from wordspan.columns.lists import Columns
from wordspan.core.backend import backend
from wordspan.core.base_transform import Transform
from wordspan.core.compose import plan_chain, steps_of
from wordspan.core.context import in_context, nested_in
from wordspan.core.errors import InputTypeError, OptionError, keyword, option, phrase
from wordspan.core.offsets import with_plain_outputs
from wordspan.core.plan import ColumnPath, Plan, Request, RowPath, chain
from wordspan.core.rows import Cell, name_of
from wordspan.tokenizers.chinese.allowed_tags import unknown_tags_message
from wordspan.tokenizers.chinese.tokenizer import JiebaTokenizer
from wordspan.transforms.sequences.plans import as_tokens


def _chain_of(tokenizer: Transform, needs_tags: bool, kernels: bool) -> Plan:
    steps = steps_of(tokenizer)
    if needs_tags:
        steps = [step.with_tags() if isinstance(step, JiebaTokenizer) else step for step in steps]
    return plan_chain(in_context(steps), Request((TEXT,), kernels))


def gives_tags(tokenizer: Transform) -> bool:
    """Whether it does once its ``JiebaTokenizer`` is asked for them."""
    if any(step.mode != "precise" for step in jieba_steps(tokenizer)):
        return False
    outputs = _chain_of(tokenizer, needs_tags=True, kernels=False).outputs
    return bool(outputs and outputs[0].tagged)


def words_plan(tokenizer: Transform, *, needs_tags: bool, kernels: bool) -> Plan:
    """From a text to its tokens, and to their tags as a second output if it has any."""
    if needs_tags and not gives_tags(tokenizer):
        raise OptionError(
            option("allow_pos")
            + f" needs tags, which this {name_of(tokenizer)} does not give. "
            + phrase(
                python="Use a JiebaTokenizer in the precise mode, with only built-in steps after "
                f"it, or pass {keyword('allow_pos', ())} to let every word count.",
                command_line="Use -t jieba, in the precise mode.",
            )
        )
    plan = _chain_of(tokenizer, needs_tags, kernels)
    if plan.outputs and (len(plan.outputs) > 1 or not _may_be_tokens(plan.outputs[0])):
        raise InputTypeError(
            option("tokenizer") + f" is {name_of(tokenizer)}, which gives "
            f"{' and '.join(map(str, plan.outputs))}; pass one that gives one list of tokens."
        )
    return with_plain_outputs(plan)


def _may_be_tokens(kind: Kind) -> bool:
    return kind.item in ("string", None) and (kind.depth == 1 or (kind.is_open and not kind.depth))


def after_words(
    words: Plan,
    step: Transform,
    request: Request,
    outputs: Kinds,
    row: Callable[[list[str], list[str]], Cell],
    column: Callable[[Columns], Columns] | None,
) -> Plan:
    """A chain, so that the tokenizer has its kernel even where the step runs row by row.

    ``row`` gets the tokens and the tags, which are empty if there are none.
    """

    def checked_row(tokens: Cell, tags: Cell = ()) -> Cell:
        return row(tokens if are_tokens else as_tokens(tokens, step), tags)

    are_tokens = words.outputs is not None and words.outputs[0] == TOKENS
    path: ColumnPath | RowPath = RowPath("Python, row by row")
    if column and request.kernels and are_tokens:
        path = ColumnPath(column, lambda: f"array kernel ({backend()})")
    return chain([*words.flat(), Plan(outputs, checked_row, path, name=name_of(step))])


def jieba_steps(tokenizer: Transform) -> Iterator[JiebaTokenizer]:
    return (step for step in nested_in(tokenizer) if isinstance(step, JiebaTokenizer))


def unknown_tags_of(tokenizer: Transform, tags: tuple[str, ...]) -> str | None:
    """What to say if the tokenizer never gives one of the tags."""
    messages = [
        unknown_tags_message(tags, s.dictionary, s.user_dict) for s in jieba_steps(tokenizer)
    ]
    return messages[-1] if messages and all(messages) else None
