"""Users' text on a screen. It must not send a terminal commands, nor give a notebook markup."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BLANK = re.compile(r"[\s\u200b\ufeff\ud800-\udfff]")
_CELL_CHARACTERS, _OPTION_CHARACTERS, _REPR_CHARACTERS = 120, 200, 1000


def spelt_out(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def printable(text: str) -> str:
    """``text`` on one line, with control characters spelt out."""
    return CONTROL.sub(spelt_out, text)


def shortened(text: str, limit: int | None) -> str:
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def visible(token: str, limit: int | None = None) -> str:
    """As ``printable``, with blanks made plain too, and cut short after ``limit`` characters."""
    return _BLANK.sub(spelt_out, printable(shortened(token, limit)).replace(" ", "␣"))


def as_html(text: str) -> str:
    from html import escape

    return escape(printable(text).encode(errors="backslashreplace").decode())


def html_block(content: str, style: str = "") -> str:
    """The classes keep a notebook from setting what stands between dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{content}</div>'


def html_table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "") -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        texts = (f"<bdi>{_cell(cell)}</bdi>" for cell in cells)
        style = "text-align:left;padding:.2em .8em"
        return (
            "<tr>" + "".join(f'<{tag} style="{style}">{text}</{tag}>' for text in texts) + "</tr>"
        )

    body = "".join(line("td", row) for row in rows)
    table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    return html_block(table + (caption and f"<small>{as_html(caption)}</small>"))


def _cell(value: object) -> str:
    if not isinstance(value, list):
        return as_html(shortened(str(value), _CELL_CHARACTERS))
    # Each item is set apart, or tokens in a right-to-left script would change places.
    items, room = [], _CELL_CHARACTERS
    for item in value:
        if room <= 0:
            items.append("…")
            break
        items.append(f"<bdi>{as_html(text := shortened(repr(item), max(room, 20)))}</bdi>")
        room -= len(text) + 2
    return f"[{', '.join(items)}]"


class Lines(str):
    """A text that a prompt or a notebook shows as it would be printed."""

    def __repr__(self) -> str:
        return "\n".join(map(printable, self.split("\n")))


def short_repr(value: Any) -> str:
    """As a dataclass's own, but it fits on a screen."""
    from dataclasses import fields, is_dataclass

    def option(held: object) -> str:
        holds_steps = callable(held[0] if isinstance(held, tuple) and held else held)
        return shortened(repr(held), None if holds_steps else _OPTION_CHARACTERS)

    names = [field.name for field in fields(value) if field.repr] if is_dataclass(value) else []
    options = ", ".join(f"{name}={option(getattr(value, name))}" for name in names)
    return f"{type(value).__qualname__}({shortened(options, _REPR_CHARACTERS)})"
