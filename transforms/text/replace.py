"""Replacing the matches of a regular expression."""

from dataclasses import dataclass
from functools import partial
from itertools import islice

import regex

from wordspan.columns import edits
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import (
    Span,
    Texts,
    offsets_from,
)
from wordspan.core.base_transform import Transform
from wordspan.core.errors import check_flag
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath, Plan, Request, on_one
from wordspan.core.rows import Cell
from wordspan.core.values import set_options
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.patterns.kernel_tables import Mode
from wordspan.patterns.parser import parse
from wordspan.patterns.regex_module import checked_pattern, checked_timeout, within
from wordspan.patterns.syntax import (
    Group,
    can_be_empty,
)
from wordspan.transforms.text.plans import Edit, each_text, parts_of, text_plan, traced
from wordspan.transforms.text.replacement_templates import (
    Template,
    edits_of,
    fill_column,
    filled,
    parse_template,
)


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
        >>> import wordspan as ws
        >>> ws.RegexReplace(r"(\w+)=(\w+)", r"\g<2>:\g<1>")("a=1 b=2")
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
        return each_text(self.__replacer.reference, text, self)

    def __wordspan_plan__(self, request: Request) -> Plan:
        replacer = self.__replacer
        text = replacer.text if request.kernels else replacer.reference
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
        tree = parse(pattern).tree
        whole = {0, tree.number} if isinstance(tree, Group) else {0}
        copied = {part for part in self._template if isinstance(part, int)}
        self._groups = tuple(sorted(copied - whole))
        # The same template for the matcher's spans: that of the match, and then of those groups.
        self._by_span: Template = tuple(
            part if isinstance(part, str) else 0 if part in whole else self._groups.index(part) + 1
            for part in self._template
        )
        self._width = 1 + len(self._groups)
        # The other kernels are faster, but give no group and no empty match.
        self._mode: Mode = "groups" if self._groups or can_be_empty(tree) else "matches"

    @cached_property
    def _matcher(self) -> CompiledPattern:
        return compiled_pattern(self._pattern, self._mode, self._timeout, self._groups)

    def reference(self, text: str) -> str:
        def substitute(seconds: float | None) -> str:
            count = self._limit or 0
            return self._compiled.sub(self._replace, text, count, concurrent=False, timeout=seconds)

        return within(self._timeout, self._pattern, substitute)

    def _row(self, text: str) -> tuple[list[int], list[int]]:
        starts, ends, _ = self._matcher.row(text)
        return (starts[: self._width], ends[: self._width]) if self._limit else (starts, ends)

    def text(self, text: str) -> str:
        if not self._matcher.may_compile():
            return self.reference(text)
        starts, ends = self._row(text)
        return filled(self._by_span, self._width, text, starts, ends) if starts else text

    def item(self, kernels: bool, item: Item) -> Item:
        edits = self._kernel_edits if kernels and self._matcher.may_compile() else self._edits
        return traced(item, edits(item.value))

    def _edits(self, text: str) -> list[Edit]:
        def search(seconds: float | None) -> list[tuple[Span, ...]]:
            found = self._compiled.finditer(text, concurrent=False, timeout=seconds)
            return [match.regs for match in islice(found, self._limit)]

        matches = within(self._timeout, self._pattern, search)
        return [edit for spans in matches for edit in edits_of(self._template, spans, text)]

    def _kernel_edits(self, text: str) -> list[Edit]:
        spans = zip(*self._row(text), strict=True)
        matches = zip(*[spans] * self._width, strict=True)
        return [edit for match in matches for edit in edits_of(self._by_span, match, text)]

    def path(self) -> ColumnPath:
        return self._matcher.column_path(on_one(self.column))

    def column(self, column: Column) -> Column:
        if not self._matcher.may_compile():
            return self._column_by_regex(column)
        column, width = edits.packed(column), self._width
        found = column.strings.scan(self._matcher)
        starts, ends = found.starts.reshape(-1, width), found.ends.reshape(-1, width)
        rows = found.rows // width
        if self._limit:
            has_match = np.diff(rows) > 0
            starts, ends = starts[rows[:-1][has_match]], ends[rows[:-1][has_match]]
            rows = offsets_from(has_match)
        return fill_column(self._by_span, column, rows, starts, ends)

    def _column_by_regex(self, column: Column) -> Column:
        column = edits.packed(column)
        chosen = self._matcher.may_match(column.strings)
        if column.alignment is None and chosen is None:
            return column.holding(Texts.pack(list(map(self.reference, column.strings.tolist()))))
        return edits.rewrite(
            column,
            edits.whole_strings(column.strings, chosen),
            self.reference,
            lambda text: parts_of(self._edits(text), len(text)),
        )
