"""What a step learns from the steps before it in a chain.

Two things pass down a chain beside the rows. A step that respells text, such as ``Lowercase``,
respells the user's words in later steps too, or they would never match. And a step that gives ids
tells later padding which id means "no token". A step takes part through these methods:

- ``__wordspan_respell__(word)`` gives a word as the step would leave it inside any text.
- ``__wordspan_pad_id__()`` marks a step that gives ids, and gives their pad id or ``None``.
  Such a step has ``__wordspan_highest_id__()`` too.
- ``__wordspan_after__(earlier)`` gives the step as it must run after those steps.
- ``__wordspan_second_output__`` stands for the step as the maker of its second column.
- ``__wordspan_outputs__`` names its outputs, for a query in which they are a struct.
- ``__wordspan_wraps__`` names the option that holds the transforms which a wrapper runs.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from wordspan.core.base_transform import Function, Transform, as_transform
from wordspan.core.values import attributes_of, is_built_in, options_of

Step = TypeVar("Step", bound=Transform)

PAD_TOKENS = tuple(
    f"{opening}{name}{closing}"
    for opening, closing in ("<>", "[]", ("<|", "|>"))
    for name in ("pad", "PAD", "Pad", "padding", "PADDING")
)
_CASE_FUNCTIONS = (str.lower, str.casefold, str.upper, str.title, str.swapcase, str.capitalize)
# After these, a column no longer holds ids.
_END_OF_IDS = ("Decode", "Length", "OneHot", "ToNumber", "ToVectors")


def with_options(step: Step, **changes: object) -> Step:
    """A copy with other options, which are not checked. It works for any subclass."""
    copy = object.__new__(type(step))
    vars(copy).update(attributes_of(step), **changes)
    return copy


def rewrapped(step: Transform, change: Callable[[Any], Any]) -> Transform | None:
    """A wrapper with each of its transforms changed, in order; ``None`` for any other step."""
    name = getattr(step, "__wordspan_wraps__", None)
    if name is None or not is_built_in(type(step)):
        return None
    old = getattr(step, name)
    parts = old if isinstance(old, tuple) else (old,)
    new = tuple(map(change, parts))
    if all(a is b for a, b in zip(parts, new, strict=True)):
        return step
    return with_options(step, **{name: new if isinstance(old, tuple) else new[0]})


def unwrapped(transforms: Iterable[Any]) -> list[Transform]:
    """The steps that do the work, in order, without ``Compose``, ``Each`` and the like."""
    steps: list[Transform] = []

    def visit(part: Any) -> Any:
        if rewrapped(step := as_transform(part), visit) is None:
            steps.append(step)
        return part

    for transform in transforms:
        visit(transform)
    return steps


def in_context(transforms: Iterable[Transform], before: Iterable[Any] = ()) -> list[Transform]:
    """Each transform as it must run after those that precede it."""
    earlier = unwrapped(before)

    def fitted(part: Any) -> Any:
        if (wrapper := rewrapped(step := as_transform(part), fitted)) is not None:
            return wrapper
        if earlier and hasattr(step, "__wordspan_after__"):
            part = step.__wordspan_after__(earlier)
        earlier.append(step)
        return part

    return list(map(fitted, transforms))


def respellings(earlier: Sequence[Transform], words: Iterable[str]) -> dict[str, str]:
    """The words that these steps change, each with its new form, unless that is listed too."""
    old = new = list(words)
    for respell in filter(None, map(_respelling_of, earlier)):
        new = list(map(respell, new))
    if new is old:
        return {}
    listed = {*old, ""}
    return {word: form for word, form in zip(old, new, strict=True) if form not in listed}


def with_respellings(earlier: Sequence[Transform], words: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({*words, *respellings(earlier, words).values()}))


def _respelling_of(step: Transform) -> Callable[[str], str] | None:
    if isinstance(step, Function) or type(step).__name__ == "MapTokens":
        return next((f for f in _CASE_FUNCTIONS if f is vars(step).get("function")), None)
    return getattr(step, "__wordspan_respell__", None) if is_built_in(type(step)) else None


def id_source(earlier: Sequence[Transform]) -> Any:
    """The step whose ids come out of these steps, if they give ids."""
    for step in reversed(earlier):
        if type(step).__name__ in _END_OF_IDS or getattr(step, "out_type", "") == "string":
            return None
        if hasattr(step, "__wordspan_pad_id__"):
            return step
    return None


def nested_in(transform: Transform) -> Iterator[Transform]:
    """A transform and those that built-in ones hold as options, each once, in order."""
    waiting, seen = [transform], {}  # holding the steps keeps their ids from being used again
    while waiting:
        if id(step := waiting.pop()) in seen:
            continue
        seen[id(step)] = step
        yield step
        for value in reversed([*options_of(step).values()] if is_built_in(type(step)) else []):
            if isinstance(value, Transform):
                waiting.append(value)
            elif isinstance(value, tuple) and value and callable(value[0]):
                waiting += reversed(list(map(as_transform, value)))
