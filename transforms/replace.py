"""Replacing the matches of a regular expression."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, repeat
from operator import attrgetter

import regex

from wordspan.automata.matcher import Matcher, matcher_for
from wordspan.automata.parser import parse
from wordspan.automata.patterns import Result, checked_pattern, checked_timeout, within
from wordspan.automata.syntax import Chain, Chars, Choice, Node, Repeat, Unsupported, can_be_empty
from wordspan.core.columns import Column
from wordspan.core.errors import check_flag
from wordspan.core.items import Item
from wordspan.core.plan import ColumnPath, Plan, Request, on_one
from wordspan.core.rows import Cell
from wordspan.core.strings import (
    PythonScanner,
    Span,
    Texts,
)
from wordspan.core.transform import Transform
from wordspan.core.values import set_options
from wordspan.transforms import splicing
from wordspan.transforms.templates import edits_of, parse_template
from wordspan.transforms.text import Edit, each_text, edited, parts_of, text_plan, traced


@dataclass(frozen=True)
class RegexReplace(Transform):
    r"""Replace the matches of ``pattern``, or only the first. ``\g<1>`` copies a group.

    Args:
        pattern: A regular expression, as the ``regex`` module reads it.
        replace: What takes a match's place: a template, as for ``regex.sub``.
        replace_all: If false, only the first match in each text is replaced.
        timeout: Seconds for each text, for a pattern that cannot run on the kernel.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> RegexReplace(r"(\w+)=(\w+)", r"\g<2>:\g<1>")("a=1 b=2")
        '1:a 2:b'
    """

    pattern: str
    replace: str
    replace_all: bool = True
    timeout: float | None = 10.0

    def __post_init__(self) -> None:
        check_flag("replace_all", self.replace_all)
        pattern, timeout = checked_pattern("pattern", self.pattern), checked_timeout(self.timeout)
        set_options(self, pattern=pattern, timeout=timeout)
        _ = self.__replacer  # a bad template fails here, not at the first match

    @cached_property
    def __replacer(self) -> "Replacer":
        return Replacer(self.pattern, self.replace, self.replace_all, self.timeout)

    def apply(self, text: Cell) -> Cell:
        return each_text(self.__replacer.define, text, self)

    def __wordspan_plan__(self, request: Request) -> Plan:
        replacer = self.__replacer
        text = replacer.text if request.kernels else replacer.define
        return text_plan(
            self, request, text, partial(replacer.item, request.kernels), replacer.path()
        )


class Replacer:
    """One pattern and its template at work."""

    def __init__(
        self, pattern: str, replace: str, replace_all: bool, timeout: float | None
    ) -> None:
        self._pattern, self._replace, self._timeout = pattern, replace, timeout
        self._limit = None if replace_all else 1
        self._compiled = regex.compile(pattern)
        self._template = parse_template(replace, self._compiled)
        literals = [part for part in self._template if isinstance(part, str)]
        self._literal = "".join(literals) if len(literals) == len(self._template) else None
        # The kernel finds only the whole match.
        self._copies_groups = any(isinstance(part, int) and part > 0 for part in self._template)

    @cached_property
    def _matcher(self) -> Matcher:
        return matcher_for(self._pattern, "matches", self._timeout)

    @cached_property
    def _obstacle(self) -> str | None:
        try:
            tree = parse(self._pattern)
        except Unsupported as reason:
            return str(reason)
        if can_be_empty(tree):
            return "a pattern that can match an empty string"
        if self._copies_groups and not _ignores_context(tree):
            return "a copied group in a pattern that looks beyond its match"
        return None

    def _rows_use_kernel(self) -> bool:
        return not self._copies_groups and self._obstacle is None and self._matcher.may_compile()

    def define(self, text: str) -> str:
        def substitute(seconds: float | None) -> str:
            count = self._limit or 0
            return self._compiled.sub(self._replace, text, count, concurrent=False, timeout=seconds)

        return within(self._timeout, self._pattern, substitute)

    def text(self, text: str) -> str:
        return (
            edited(text, self._kernel_edits(text)) if self._rows_use_kernel() else self.define(text)
        )

    def item(self, kernels: bool, item: Item) -> Item:
        edits = self._kernel_edits if kernels and self._rows_use_kernel() else self._edits
        return traced(item, edits(item.value))

    def _search(self, text: str, read: Callable[[regex.Match[str]], Result]) -> list[Result]:
        def search(seconds: float | None) -> list[Result]:
            found = self._compiled.finditer(text, concurrent=False, timeout=seconds)
            return list(map(read, islice(found, self._limit)))

        return within(self._timeout, self._pattern, search)

    def _edits(self, text: str) -> list[Edit]:
        matches = self._search(text, attrgetter("regs"))
        return [edit for spans in matches for edit in edits_of(self._template, spans, text)]

    def _kernel_edits(self, text: str) -> Iterable[Edit]:
        starts, ends, _ = self._matcher.row(text)
        if self._literal is not None:
            return zip(starts[: self._limit], ends, repeat(self._literal), strict=False)
        spans = zip(starts[: self._limit], ends, strict=False)
        return [edit for span in spans for edit in edits_of(self._template, (span,), text)]

    def path(self) -> ColumnPath:
        if self._obstacle:
            how = f"the regex module, row by row (because of {self._obstacle})"
            return ColumnPath(on_one(self._column_by_regex), lambda: how, is_compiled=False)
        path = self._matcher.column_path(on_one(self.column))
        if not self._copies_groups:
            return path
        return replace(path, describe=lambda: f"{path.describe()}, and the regex module for groups")

    def column(self, column: Column) -> Column:
        column = splicing.packed(column)
        found = column.strings.scan(self._matcher)
        found = splicing.first_in_each_string(found) if self._limit else found
        if self._literal is not None:
            return splicing.overwrite(column, found, self._literal)
        return splicing.rewrite(
            column,
            found,
            lambda match: edited(match, self._edits_of_match(match)),
            lambda match: parts_of(self._edits_of_match(match), len(match)),
        )

    def _edits_of_match(self, matched: str) -> list[Edit]:
        def find_groups(seconds: float | None) -> tuple[Span, ...]:
            match = self._compiled.fullmatch(matched, concurrent=False, timeout=seconds)
            assert match
            return match.regs

        spans: tuple[Span, ...] = ((0, len(matched)),)
        if self._copies_groups:
            spans = within(self._timeout, self._pattern, find_groups)
        return edits_of(self._template, spans, matched)

    def _column_by_regex(self, column: Column) -> Column:
        if column.alignment is None:
            return column.holding(Texts.pack(list(map(self.define, column.strings.tolist()))))
        column = splicing.packed(column)
        if self._literal is not None:
            scanner = PythonScanner(lambda text: self._search(text, regex.Match.span))
            return splicing.overwrite(column, column.strings.scan(scanner), self._literal)
        return splicing.rewrite(
            column,
            splicing.whole_strings(column.strings),
            self.define,
            lambda text: parts_of(self._edits(text), len(text)),
        )


def _ignores_context(node: Node) -> bool:
    """Whether a match has the same groups when it is cut out of its text."""
    match node:
        case Chain(children) | Choice(children):
            return all(map(_ignores_context, children))
        case Repeat():
            return not node.possessive and _ignores_context(node.body)
    return isinstance(node, Chars)
