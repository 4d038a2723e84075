"""A notice for chains that change a text so that a tokenizer's own words no longer occur in it."""

from collections.abc import Callable, Iterator, Sequence

from wordspan.core.errors import phrase, show, warn
from wordspan.core.rows import name_of
from wordspan.core.transform import Transform, as_transform
from wordspan.core.values import is_built_in, options_of

# These respell a word wherever it stands, so trying them on the word alone tells what they do.
_RESPELLING_STEPS = ("Lowercase", "CaseFold", "NormalizeUTF8", "StripAccents", "ConvertChinese")
_CASE_FUNCTIONS = (str.lower, str.casefold, str.upper, str.title, str.swapcase, str.capitalize)


def warn_of_changed_words(parts: Sequence[Transform]) -> None:
    """Compares each part of a chain with those before it. A part has checked its own inside."""
    earlier: list[Transform] = []
    for part in parts:
        steps = list(nested_in(part))
        for step in steps if earlier else ():
            if words := _own_words(step):
                _compare(earlier, step, words)
        earlier += filter(_respells, steps)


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


def _respells(step: Transform) -> bool:
    if not is_built_in(type(step)):
        return False
    function = options_of(step).get("function")
    return type(step).__name__ in _RESPELLING_STEPS or any(function is f for f in _CASE_FUNCTIONS)


def _own_words(step: Transform) -> list[str]:
    """The user words and the kept words of a tokenizer that takes such options."""
    user = vars(step).get("user_dict")
    entries = getattr(user, "entries", ()) if is_built_in(type(user)) else ()
    frequencies = {word: frequency for word, frequency, _ in entries}
    kept = getattr(step, "keep_words", ()) if is_built_in(type(step)) else ()
    return [*kept, *(word for word, frequency in frequencies.items() if frequency != 0)]


def _compare(steps: Sequence[Transform], tokenizer: Transform, words: list[str]) -> None:
    # One call on all the words settles the usual case, in which none changes.
    joined = "\n".join(words)
    changing: list[Callable[[str], str]] = [s.apply for s in steps]
    if all(change(joined) == joined for change in changing):
        return
    changed = words
    for change in changing:
        changed = list(map(change, changed))
    listed = set(words)
    lost = {old: new for old, new in zip(words, changed, strict=True) if new not in listed}
    if not lost:
        return
    old, new = next(iter(lost.items()))
    step = next(step for step in steps if step.apply(old) != old)
    name, more = name_of(step), f" and {len(lost) - 1:,} more" if len(lost) > 1 else ""
    move = f"Put {name} after the tokenizer, to change the tokens"
    fix = phrase(python=move, command_line="Leave that step out")
    if step.apply("A") == "a":
        fix = phrase(
            python=f"Lower the tokens after: put {name} after the tokenizer",
            command_line="Lower the tokens after, with --lower-tokens in place of --lower",
        )
    warn(
        f"{name} changes the text before {name_of(tokenizer)} sees it, so your word "
        f"{show(old)}{more} can never match. " + fix + f", or list the word as {show(new)}."
    )
