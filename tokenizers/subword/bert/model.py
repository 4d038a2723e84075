"""What the tokenizers of MindSpore's BERT share: a kernel that labels spans with tokens."""

from __future__ import annotations

from array import array
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import Coded, Found, Mask, Strings, Texts, having
from wordspan.core.base_transform import Transform
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.plan import Cut, Plan, Request, kernel
from wordspan.core.tokenizer import cut_column, cutting_plan
from wordspan.kernels import native
from wordspan.transforms.text.plans import as_source

GIVE_UP, AS_WORD = -1, -2  # labels, as in kernels/words/bert.h
PREFIX_ROOM = 64


def cut_word(word: Item, known: Container[str], prefix: str) -> list[Item] | None:
    """The longest known piece, again and again; None if some part of the word has none."""
    text, pieces, start = word.value, [], 0
    while start < len(text):
        lead = prefix if start else ""
        end = next((e for e in range(len(text), start, -1) if lead + text[start:e] in known), 0)
        if not end:
            return None
        pieces.append(Item(lead + text[start:end], word.place(start, end)))
        start = end
    return pieces


def pack_specials(labels: Mapping[str, int]) -> tuple[bytes, array[int], array[int]] | None:
    texts = sorted(labels, key=lambda text: -len(text.encode()))
    offsets = array("i", accumulate((len(text.encode()) for text in texts), initial=0))
    return (
        ("".join(texts).encode(), offsets, array("i", map(labels.__getitem__, texts)))
        if texts
        else None
    )


class BertModel:
    """One of the tokenizers at work. Its tokens need not be slices of the text."""

    fallback_for = (
        "whose marks must be reordered or composed, or that has a word the kernel cannot hold"
    )

    def reference(self, text: Item) -> Iterator[Item]:
        """The reference: the tokens, with their spans."""
        raise NotImplementedError

    @cached_property
    def scanner(self) -> native.BertScanner | None:
        """The kernel for rows and columns alike, if its labels index ``names``."""

    @cached_property
    def names(self) -> Sequence[str]:
        return ()

    def code_table(self) -> native.Words | None:
        """A table whose positions the labels are, if there is one."""

    def tokens(self, text: str) -> list[str]:
        return [token.value for token in self.reference(Item(text))]

    def _reference_cut(self, text: str) -> Cut:
        tokens = list(self.reference(as_source(text)))
        return Cut(
            [t.value for t in tokens], [t.span[0] for t in tokens], [t.span[1] for t in tokens]
        )

    def _cut(self, text: str) -> Cut:
        if self.scanner:
            starts, ends, labels = self.scanner.row(text)
            if GIVE_UP not in labels:
                return Cut(list(map(self.names.__getitem__, labels)), starts, ends)
        return self._reference_cut(text)

    @cached_property
    def _packed_names(self) -> Texts:
        return Texts.pack(self.names)

    def scan(self, texts: Strings) -> tuple[Found, Strings]:
        """The spans, and the strings that their labels index."""
        assert self.scanner
        return texts.scan(self.scanner), self._packed_names

    def _column(self, texts: Column) -> Column:
        found, names = self.scan(texts.strings)
        fallback: Mask | None = None
        if found.labels.min(initial=0) == GIVE_UP:
            fallback = having(found.rows, found.labels == GIVE_UP)
            found = found.keep(np.repeat(~fallback, found.counts()))
        return cut_column(
            texts, found, Coded(names, found.labels, self.code_table()), fallback=fallback
        )

    def plan(self, tokenizer: Transform, request: Request) -> Plan:
        path = replace(kernel("BERT", self._column), fallback_for=self.fallback_for)
        if not request.kernels or not self.scanner:
            tokens, cut = self.tokens, self._reference_cut
        else:
            tokens, cut = (lambda text: self._cut(text).tokens), self._cut
        return cutting_plan(tokenizer, request, tokens, cut, path, are_slices=False)
