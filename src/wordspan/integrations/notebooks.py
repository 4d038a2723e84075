"""``show``: one text's tokens, where they stand in it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordspan.core.base_transform import Transform, WithOffsets, as_transform
from wordspan.core.display import as_html, html_block, printable, shortened
from wordspan.core.errors import InputTypeError, OptionError
from wordspan.core.errors import show as quoted
from wordspan.core.rows import as_outputs, as_text
from wordspan.transforms.vocab.vocabulary import Vocab

_MOST_TOKENS, _MOST_PRINTED, _LONGEST = 1000, 150, 300
# They are translucent, and so suit a light page and a dark one.
_COLOURS = ("66,133,244", "244,160,0", "15,157,88", "219,68,155")


class _Token(NamedTuple):
    before: str  # the text since the last token, which no token holds
    text: str
    note: str
    overlaps: bool = False


@dataclass(frozen=True, repr=False)
class Shown:
    """What ``show`` gives."""

    tokens: list[_Token]
    rest: str

    def _ending(self, most: int) -> str:
        more = len(self.tokens) - most
        return f" … and {more:,} more" if more > 0 else shortened(self.rest, _LONGEST)

    def __repr__(self) -> str:
        parts = (
            f"{shortened(before, _LONGEST)}[{shortened(text, _LONGEST)}]" + (note and f"/{note}")
            for before, text, note, _ in self.tokens[:_MOST_PRINTED]
        )
        return printable(shortened("".join(parts), 10 * _LONGEST) + self._ending(_MOST_PRINTED))

    def _repr_html_(self) -> str:
        parts = []
        for number, (before, text, note, overlaps) in enumerate(self.tokens[:_MOST_TOKENS]):
            colour = _COLOURS[number % len(_COLOURS)]
            style = f"background:rgba({colour},.28);border-radius:3px;padding:.1em;margin:0 1px"
            style += ";outline:1px dashed;outline-offset:-1px" * overlaps
            # An inline block takes no part in the direction of the text around it.
            small = "display:inline-block;font-size:.7em;opacity:.8;margin:0 .25em;line-height:1"
            label = note and f'<span dir="ltr" style="{small}">{as_html(note)}</span>'
            style += ";white-space:pre" * (len(text) < 30)  # its label stays on its line
            line = text.rstrip("\n")
            ends = len(text) - len(line)
            token = f'<span style="{style}">{_lines(line)}{"↵" * min(ends, 9)}{label}</span>'
            parts.append(_faint(before) + token + "<br>" * bool(ends))
        content = "".join(parts) + _faint(self._ending(_MOST_TOKENS))
        return html_block(f'<div dir="auto">{content}</div>', "white-space:pre-wrap;line-height:2")


def _lines(text: str) -> str:
    return "↵<br>".join(map(as_html, shortened(text, 10 * _LONGEST).split("\n")))


def _faint(text: str) -> str:
    return text and f'<span style="opacity:.6">{_lines(text)}</span>'


def show(transform: Callable[..., Any], text: str) -> Shown:
    """Look at the tokens of one text, with their ids or tags.

    Args:
        transform: A tokenizer, or a chain that gives one list of tokens or ids.
        text: The text.

    Returns:
        An object that a notebook displays in colours. At a prompt, or printed, each token is its
        part of the text in brackets. After a slash follow its id or tag, or a changed token.

    Example:
        >>> import wordspan as ws
        >>> ws.show(ws.Compose([ws.Lowercase(), ws.UnicodeWordTokenizer()]), "Go on!")
        [Go]/go [on][!]
    """
    step, text = as_transform(transform), as_text(text, "show")
    step = step.transform if type(step) is WithOffsets else step
    if type(step).__name__ == "Matcher":
        step = step.with_tags()  # type: ignore[attr-defined]
    with suppress(OptionError):
        step = step.with_offsets()
    outputs = as_outputs(step(text))
    if not isinstance(outputs[0], list) or any(isinstance(token, list) for token in outputs[0]):
        raise InputTypeError(
            f"show needs one list of tokens or ids, but the transform gives {quoted(outputs[0])}. "
            "End it with a tokenizer, or with Flatten."
        )
    if not isinstance(step, WithOffsets):
        return Shown([_Token(" " * bool(n), str(t), "") for n, t in enumerate(outputs[0])], "")
    own = getattr(step, "__wordspan_outputs__", None)
    starts, ends = (outputs[own.index(n)] for n in ("starts", "ends")) if own else outputs[-2:]
    tags = outputs[1] if len(outputs) == 4 and not own else _ids_of(step.transform, outputs[0])
    rest = text[max(ends, default=0) :]
    return Shown(list(_placed(text, outputs[0], tags, starts, ends)), rest)


def _ids_of(step: Transform, tokens: list[Any]) -> list[Any]:
    vocab = getattr(step, "vocab", None)
    ids = vocab._id_of if isinstance(vocab, Vocab) else {}
    return list(map(ids.get, tokens))


def _placed(text: str, *columns: list[Any]) -> Iterator[_Token]:
    done = 0
    for token, tag, start, end in zip(*columns, strict=True):
        own = text[start:end]
        notes = [token] * (token != own and not isinstance(tag, int)) + [tag] * (tag is not None)
        note = shortened(" ".join(map(str, notes)), 40)
        yield _Token(text[done:start], own, note, start < min(done, end))
        done = max(done, end)
