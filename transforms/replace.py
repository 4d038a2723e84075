"""Replacing the matches of a regular expression."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, repeat
from typing import TYPE_CHECKING

import regex

from wordspan.automata.matcher import Matcher, matcher_for
from wordspan.automata.parser import parse
from wordspan.automata.patterns import checked_pattern, checked_timeout, within
from wordspan.automata.syntax import Chain, Chars, Choice, Node, Repeat, Unsupported, can_be_empty
from wordspan.core.errors import MatchTimeoutError, check_flag
from wordspan.core.tracing import Traced
from wordspan.core.transform import RowByRow
from wordspan.transforms.edits import Edit, edited, traced
from wordspan.transforms.templates import Template, edits_of, parse_template
from wordspan.transforms.text import TextTransform

if TYPE_CHECKING:
    from wordspan.core.columns import Texts


@dataclass(frozen=True)
class RegexReplace(TextTransform):
    r"""Replace the matches of ``pattern``, or only the first. ``\g<1>`` copies a group.

    ``timeout`` is in seconds per text, for what cannot run on the kernel.

    >>> RegexReplace(r"(\w+)=(\w+)", r"\g<2>:\g<1>")("a=1 b=2")
    '1:a 2:b'
    """

    pattern: str
    replace: str
    replace_all: bool = True
    timeout: float | None = 10.0

    def __post_init__(self) -> None:
        check_flag("replace_all", self.replace_all)
        self._set(
            pattern=checked_pattern("pattern", self.pattern), timeout=checked_timeout(self.timeout)
        )
        _ = self._template  # a bad one fails here, not at the first match

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern)

    @cached_property
    def _template(self) -> Template:
        return parse_template(self.replace, self._compiled)

    @cached_property
    def _literal(self) -> str | None:
        parts = [part for part in self._template if isinstance(part, str)]
        return "".join(parts) if len(parts) == len(self._template) else None

    @cached_property
    def _copies_groups(self) -> bool:
        """Whether the template needs more than the whole match, which is all the kernel finds."""
        return any(isinstance(part, int) and part > 0 for part in self._template)

    @cached_property
    def _matcher(self) -> Matcher:
        return matcher_for(self.pattern, "matches", self.timeout)

    @cached_property
    def _obstacle(self) -> str | None:
        try:
            tree = parse(self.pattern)
        except Unsupported as reason:
            return str(reason)
        if can_be_empty(tree):
            return "a pattern that can match an empty string"
        if self._copies_groups and not _ignores_context(tree):
            return "a copied group in a pattern that looks beyond its match"
        return None

    def _is_columnar(self) -> bool:
        return self._obstacle is None and self._matcher.may_compile()

    def _path(self) -> str:
        if self._obstacle:
            return f"the regex module, row by row (because of {self._obstacle})"
        if self._copies_groups and self._matcher.kernel():
            return f"{self._matcher.path()}, and the regex module for groups"
        return self._matcher.path()

    def _text(self, text: str) -> str:
        count = 0 if self.replace_all else 1

        def substitute(seconds: float | None) -> str:
            return self._compiled.sub(self.replace, text, count, concurrent=False, timeout=seconds)

        return within(self.timeout, self.pattern, substitute)

    def _text_quickly(self, text: str) -> str:
        if self._copies_groups or not self._is_columnar():
            return self._text(text)
        return edited(text, self._edits(text))

    def _trace_text(self, row: Traced) -> Traced:
        return traced(row, self._edits(row.value))

    def _edits(self, text: str) -> Iterable[Edit]:
        limit = None if self.replace_all else 1

        def search(seconds: float | None) -> list[tuple[tuple[int, int], ...]]:
            found = self._compiled.finditer(text, concurrent=False, timeout=seconds)
            return [match.regs for match in islice(found, limit)]

        if self._copies_groups or not self._is_columnar():
            matches = within(self.timeout, self.pattern, search)
        else:
            starts, ends, _ = self._matcher.row(text)
            if self._literal is not None:
                return zip(starts[:limit], ends, repeat(self._literal), strict=False)
            matches = [(span,) for span in zip(starts[:limit], ends, strict=False)]
        return [edit for spans in matches for edit in edits_of(self._template, spans, text)]

    def _texts(self, texts: "Texts") -> "Texts":
        from wordspan.transforms.splicing import first_in_each_row, overwrite, rewrite

        found = texts.scan(self._matcher)
        if not self.replace_all:
            found = first_in_each_row(found)
        if self._literal is not None:
            return overwrite(texts, found, self._literal)
        try:
            return rewrite(texts, found, self._expand)
        except MatchTimeoutError:
            raise RowByRow from None

    def _expand(self, matched: str) -> str:
        if not self._copies_groups:
            return "".join(part if isinstance(part, str) else matched for part in self._template)
        match = within(
            self.timeout,
            self.pattern,
            lambda seconds: self._compiled.fullmatch(matched, concurrent=False, timeout=seconds),
        )
        if match is None:
            raise RowByRow
        return match.expand(self.replace)


def _ignores_context(node: Node) -> bool:
    """Whether a match has the same groups when it is cut out of its text."""
    match node:
        case Chain(children) | Choice(children):
            return all(map(_ignores_context, children))
        case Repeat():
            return not node.possessive and _ignores_context(node.body)
    return isinstance(node, Chars)
