"""The machines as flat arrays for the kernels, kept in the cache."""

from array import array
from typing import Literal, NamedTuple

import regex

from wordspan.automata.backward import build_backward
from wordspan.automata.classes import members_of
from wordspan.automata.forward import build_forward
from wordspan.automata.parser import parse
from wordspan.automata.program import Program
from wordspan.automata.syntax import TEXT_END, TEXT_START, Chain, Chars, Node, Repeat, Unsupported
from wordspan.core.cache import Section, cached
from wordspan.core.charsets import Ranges, class_table, complement, two_level
from wordspan.kernels import native

# Tokens are a pattern's matches, the gaps between them, or the whole text if it matches.
Mode = Literal["matches", "gaps", "whole"]


Cell = tuple[int, int]  # the next state, and what the slot becomes


class Kernel(NamedTuple):
    name: str
    scanner: "native.PackingScanner"


def load_kernel(pattern: str, mode: Mode) -> Kernel:
    """Raises ``Unsupported``. That verdict is cached too, since it can take a while to reach."""
    sources = [text.encode(errors="surrogatepass") for text in (pattern, mode, regex.__version__)]
    verdict, *tables = cached("pattern", sources, lambda: _build(parse(pattern), mode))
    name = bytes(verdict).decode()
    if name == "vector":
        return Kernel("vector", native.RunScanner(bytes(tables[0])))
    if name == "scan":
        return Kernel("scan", native.TableScanner(*tables))
    raise Unsupported(name)


def _build(tree: Node, mode: Mode) -> list[Section]:
    if (runs := _token_class(tree, mode)) is not None:
        return [b"vector", class_table(runs)]
    try:
        program = Program(Chain((TEXT_START, tree, TEXT_END)) if mode == "whole" else tree)
        outlooks, backward = build_backward(program)
        forward = build_forward(program, outlooks, gaps=mode == "gaps")
    except Unsupported as reason:
        return [str(reason).encode()]

    letter_of = program.alphabet.letter_of

    def by_slot(by_letter: list[Cell], number: int, at_row_end: Cell) -> list[Cell]:
        """A row for a machine that reads the text. A character's later bytes change nothing."""
        return [*(by_letter[n] for n in letter_of[:128]), (number, 0), at_row_end, *by_letter]

    if all(row == backward[0] for row in backward):
        # Each outlook follows from the next character alone, so one pass is enough.
        rows = [
            by_slot([row[n] for n in backward[0]], at, row[0]) for at, row in enumerate(forward)
        ]
        return [b"scan", *two_level(letter_of), b"", b"", *_machine(rows)]

    # Each outlook is written as its number + 1, and 0 makes the forward machine stand still.
    backward_rows = [
        by_slot([(n, n + 1) for n in row], at, (0, 1)) for at, row in enumerate(backward)
    ]
    forward_rows = [[(number, 0), *row] for number, row in enumerate(forward)]
    return [b"scan", *two_level(letter_of), *_machine(backward_rows), *_machine(forward_rows)]


def _token_class(tree: Node, mode: Mode) -> Ranges | None:
    """The class whose longest runs are the tokens, if they are that simple."""
    match tree, mode:
        case Repeat(Chars() as chars, 1, None, False), "matches":
            return members_of(chars)
        case (Chars() as chars) | Repeat(Chars() as chars, 1, None), "gaps":
            return complement(members_of(chars))
    return None


def _machine(rows: list[list[Cell]]) -> list[Section]:
    """A ``ws_machine``: a state is the index of its row's first cell."""
    width = len(rows[0])
    following = array("I", [state * width for row in rows for state, _ in row])
    return [following.tobytes(), array("H", [out for row in rows for _, out in row]).tobytes()]
