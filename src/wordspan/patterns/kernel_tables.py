"""Chooses a pattern's kernel, and builds its flat tables, which are kept in the cache."""

from array import array
from contextlib import suppress
from typing import Literal, NamedTuple

import regex

from wordspan.columns.code_points import two_level
from wordspan.core.table_cache import Section, cached
from wordspan.kernels import native
from wordspan.patterns.anchored_dfa import build_anchored
from wordspan.patterns.backward_dfa import build_backward
from wordspan.patterns.case_quirks import check_case
from wordspan.patterns.class_runs import run_tables
from wordspan.patterns.forward_dfa import build_forward
from wordspan.patterns.instructions import build_instructions
from wordspan.patterns.parser import parse
from wordspan.patterns.prefilter import class_prefilter_table, prefilter_table
from wordspan.patterns.program import Program
from wordspan.patterns.syntax import (
    TEXT_END,
    TEXT_START,
    Chain,
    Chars,
    Group,
    Look,
    Node,
    Unsupported,
    walk,
)

# Tokens are a pattern's matches, the gaps between them, or the whole text if it matches.
# With "groups", each match gives its span, even if that is empty, and then those of some groups.
Mode = Literal["matches", "gaps", "whole", "groups"]

Cell = tuple[int, int]  # the next state, and what the slot becomes


_ANCHORED_SECTIONS = 4


class Kernel(NamedTuple):
    name: str  # of the kernel; without a scanner, what keeps the pattern on regex
    scanner: "native.PackingScanner | None"
    prefilter: "native.Prefilter | None" = None


def load_kernel(pattern: str, mode: Mode, groups: tuple[int, ...] = ()) -> Kernel:
    """A refusal is cached too, since it can take a while to reach."""
    key = pattern, mode, str(groups), regex.__version__, str(regex.DEFAULT_VERSION)
    sources = [text.encode(errors="surrogatepass") for text in key]
    sections = cached("pattern", sources, lambda: _build(pattern, mode, groups))
    needles, *anchored = sections[: 1 + _ANCHORED_SECTIONS]
    verdict, *tables = sections[1 + _ANCHORED_SECTIONS :]
    prefilter = native.Prefilter(bytes(needles)) if needles else None
    scanner: native.PackingScanner
    match name := bytes(verdict).decode(errors="surrogatepass"):
        case "runs":
            return Kernel("vector", native.RunScanner(bytes(tables[0])))
        case "classes":
            name, scanner = (
                "vector",
                native.ClassScanner(tables[0], tables[1], tables[2], tables[3][0]),
            )
        case "scan":
            scanner = native.TableScanner(*tables)
        case "search":
            scanner = native.SearchScanner(*tables)
        case _:
            return Kernel(name, None, prefilter)
    if prefilter:
        scanner = native.PrefilteredScanner(
            prefilter, scanner, mode == "gaps", len(groups), list(filter(len, anchored))
        )
    return Kernel(name, scanner, prefilter)


def load_class_finder(characters: str) -> "native.PackingScanner":
    """Finds runs of a class that has no ASCII member, and is quickest on text that has none."""

    def build() -> list[Section]:
        chars = parse(characters).tree
        assert isinstance(chars, Chars)
        return [class_prefilter_table(chars)]

    [table] = cached("class", [characters.encode(), regex.__version__.encode()], build)
    runs = load_kernel(characters + "+", "matches").scanner
    assert runs
    return native.PrefilteredScanner(native.Prefilter(bytes(table)), runs, False, 0, [])


def _build(pattern: str, mode: Mode, groups: tuple[int, ...]) -> list[Section]:
    """The prefilter, its anchored DFA, the name of the fastest kernel, and that kernel's tables."""
    tree, refusal = parse(pattern).tree, refusal_of(pattern, groups)
    needles, anchored = b"", [b""] * _ANCHORED_SECTIONS
    try:
        check_case(tree)
        needles = b"" if mode == "whole" else prefilter_table(tree) or b""
        if refusal is None:
            tables = _kernel_tables(tree, mode, groups)
            return [needles, *((needles and _anchored(tree)) or anchored), *tables]
    except Unsupported as reason:
        refusal = refusal or str(reason)
    return [needles, *anchored, refusal.encode(errors="surrogatepass")]


def refusal_of(pattern: str, groups: tuple[int, ...]) -> str | None:
    """What keeps the pattern on ``regex``, as far as its syntax tells."""
    tree, refusal = parse(pattern)
    if refusal or not groups:
        return refusal
    numbers = [node.number for node in walk(tree) if isinstance(node, Group)]
    if any(numbers.count(number) > 1 for number in groups):
        return "a wanted group whose name occurs twice"
    looks = (node for node in walk(tree) if isinstance(node, Look))
    if any(isinstance(n, Group) and n.number in groups for look in looks for n in walk(look)):
        return "a wanted group inside a lookaround"
    return None


def _anchored(tree: Node) -> list[Section]:
    try:
        return build_anchored(Program(tree))
    except Unsupported:
        return []


def _kernel_tables(tree: Node, mode: Mode, groups: tuple[int, ...]) -> list[Section]:
    if tables := run_tables(tree, mode):
        return tables
    tree = Chain((TEXT_START, tree, TEXT_END)) if mode == "whole" else tree
    if mode != "groups":
        with suppress(Unsupported):
            return _scan_tables(Program(tree), gaps=mode == "gaps")
    return [b"search", *build_instructions(tree, mode, groups)]


def _scan_tables(program: Program, *, gaps: bool) -> list[Section]:
    outlooks, backward = build_backward(program)
    forward = build_forward(program, outlooks, gaps=gaps)
    letter_of = program.alphabet.letter_of

    def by_slot(by_letter: list[Cell], number: int, at_row_end: Cell) -> list[Cell]:
        """A row for a DFA that reads the text. A character's later bytes change nothing."""
        return [*(by_letter[n] for n in letter_of[:128]), (number, 0), at_row_end, *by_letter]

    if all(row == backward[0] for row in backward):
        # Each outlook follows from the next character alone, so one pass is enough.
        rows = [
            by_slot([row[n] for n in backward[0]], at, row[0]) for at, row in enumerate(forward)
        ]
        return [b"scan", *two_level(letter_of), b"", b"", *_dfa(rows)]

    # Each outlook is written as its number + 1, and 0 makes the forward DFA stand still.
    backward_rows = [
        by_slot([(n, n + 1) for n in row], at, (0, 1)) for at, row in enumerate(backward)
    ]
    forward_rows = [[(number, 0), *row] for number, row in enumerate(forward)]
    return [b"scan", *two_level(letter_of), *_dfa(backward_rows), *_dfa(forward_rows)]


def _dfa(rows: list[list[Cell]]) -> list[Section]:
    """A ``ws_dfa``: a state is the index of its row's first cell."""
    width = len(rows[0])
    following = array("I", [state * width for row in rows for state, _ in row])
    return [following.tobytes(), array("H", [out for row in rows for _, out in row]).tobytes()]
