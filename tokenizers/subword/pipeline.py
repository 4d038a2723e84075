"""The one pipeline of a model's tokenizer: added tokens, a normalizer, a pre-tokenizer and a model.

Added tokens are cut out first, and each span between them goes through the other steps alone. The
ids and offsets are those of Hugging Face's library, before its post-processor.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from wordspan.columns.alignment import UNCHANGED, ColumnAlignment
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import Found, Mask, Texts, having, offsets_from
from wordspan.core.backend import backend
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.kernels import native
from wordspan.tokenizers.subword.added_tokens import TEXT, AddedTokens
from wordspan.tokenizers.subword.encoder import Encoder, Facts, IdsOf, Pieces
from wordspan.tokenizers.subword.model import GIVE_UP, Model
from wordspan.tokenizers.subword.pretokenizers.splitting import Split
from wordspan.tokenizers.subword.steps import Normalizer, PreTokenizer, Uncovered

# From texts, and whether each begins its row, to their pieces, which may hold GIVE_UP.
Stage = Callable[[Column, "Mask"], Found]


class Pipeline(Encoder):
    def __init__(
        self,
        facts: Facts,
        normalizer: Normalizer | None,
        pretokenizer: PreTokenizer,
        model: Model,
        skips_special: bool = False,
    ) -> None:
        super().__init__(facts)
        self._normalizer, self._pretokenizer, self.model = normalizer, pretokenizer, model
        # If two tokens have one text, the special one counts, and then the earlier one.
        tokens = sorted(facts.added.items(), key=lambda entry: not entry[1].special)[::-1]
        raw = {t.content: (number, t) for number, t in tokens if not t.normalized}
        normal = {self._normal(t.content): (number, t) for number, t in tokens if t.normalized}
        if "" in normal:
            raise Uncovered("an added token that its normalizer removes")
        raw |= {text: (number, facts.added[number]) for text, number in facts.aliases.items()}
        texts = (
            (number, t.content, self._normal(t.content)) for number, t in tokens if t.normalized
        )
        self.respelt = {number: new for number, old, new in texts if new != old}
        self._raw, self._normalized = (AddedTokens(t, skips_special) for t in (raw, normal))
        self.fallback_for = ", or ".join(
            s.fallback_for for s in (normalizer, model) if s and s.fallback_for
        )

    def describe(self) -> str:
        slow = self._pretokenizer.slow_path()
        return f"{self.model.name} kernel ({backend()})" + (slow and f", after {slow}")

    def _normal(self, text: str) -> str:
        return self._normalizer.text(text) if self._normalizer else text

    def ids(self, text: str, kernels: bool) -> list[int]:
        if not kernels:
            return self.pieces(text, kernels).ids
        ids = []
        for first, last, raw_id in self._raw.split(text, kernels):
            if raw_id != TEXT:
                ids.append(raw_id)
                continue
            normal = self._normal(text[first:last])
            for start, end, number in self._normalized.split(normal, kernels):
                if number != TEXT:
                    ids.append(number)
                    continue
                ids += self.model.ids(
                    self._pretokenizer.words(normal[start:end], first == start == 0)
                )
        return ids

    @cached_property
    def _splitter(self) -> native.WordSplitter | None:
        """With one, the model's kernel goes from whole texts to ids."""
        return self._pretokenizer.splitter if isinstance(self._pretokenizer, Split) else None

    def quicker(self, ids: IdsOf) -> IdsOf:
        if self._normalizer or not self._splitter:
            return ids
        added = [*(token.content for token in self.facts.added.values()), *self.facts.aliases]
        detector = AddedTokens.detector(added)
        return partial(self.model.kernel.ids_of_text, self._splitter, detector, ids)

    def _regions(self, text: str, kernels: bool) -> Iterator[tuple[Item, int, bool]]:
        """Each added token or normalized span, its id, and whether it begins the text."""
        whole = Item(text, (0, len(text)), "", UNCHANGED)
        for first, last, raw_id in self._raw.split(text, kernels):
            part = whole.slice(first, last)
            if raw_id != TEXT:
                yield part, raw_id, False
                continue
            part = self._normalizer.item(part) if self._normalizer else part
            for start, end, number in self._normalized.split(part.value, kernels):
                yield part.slice(start, end), number, first == start == 0

    def pieces(self, text: str, kernels: bool) -> Pieces:
        found, cut = Pieces([], [], []), self.model.row if kernels else self.model.reference
        for region, number, is_first in self._regions(text, kernels):
            is_text = number == TEXT
            for word in self._pretokenizer.items(region, is_first) if is_text else [region]:
                starts, ends, ids = (
                    cut(word.value) if is_text else ([0], [len(word.value)], [number])
                )
                if word.alignment is not UNCHANGED:
                    spans = list(map(word.place, starts, ends))
                    starts, ends = [span[0] for span in spans], [span[1] for span in spans]
                elif word.at:
                    starts, ends = [word.at + n for n in starts], [word.at + n for n in ends]
                for field, more in zip(found, (ids, starts, ends), strict=True):
                    field.extend(more)
        return found

    def column(self, texts: Texts, located: bool) -> tuple[Found, Mask | None]:
        column = Column(texts)
        if located:
            column = Column(
                texts, (texts.starts, texts.ends), None, cache(ColumnAlignment.unchanged)
            )
        found = _around(self._raw, column, np.ones(len(texts), bool), self._normalize)
        if not self.fallback_for or found.labels.min(initial=0) != GIVE_UP:
            return found, None
        fallback = having(found.rows, found.labels == GIVE_UP)
        return _keep(found, np.repeat(~fallback, found.counts())), fallback

    def _normalize(self, texts: Column, is_first: Mask) -> Found:
        if self._normalizer is None:
            return _around(self._normalized, texts, is_first, self._cut)
        normal = self._normalizer.column(texts)
        found = _around(self._normalized, replace(normal, fallback=None), is_first, self._cut)
        if normal.fallback is None or not normal.fallback.any():
            return found
        places = found.rows[:-1][normal.fallback]
        starts, ends = (np.insert(side, places, 0) if texts.spans else side for side in found[1:3])
        rows = offsets_from(found.counts() + normal.fallback)
        return Found(rows, starts, ends, np.insert(found.labels, places, GIVE_UP))

    def _cut(self, texts: Column, is_first: Mask) -> Found:
        if self._splitter and texts.spans is None:
            return self.model.ids_of_texts(texts.strings.packed(), self._splitter)
        rows, words = self._pretokenizer.column(texts, is_first).lists
        found = self.model.column(words.strings, rows, located=texts.spans is not None)
        if words.alignment is None:
            return found
        starts, ends = words.alignment().locate(found.starts, found.ends)
        return found._replace(starts=starts, ends=ends)


def _keep(found: Found, mask: Mask) -> Found:
    if len(found.starts):
        return found.keep(mask)
    return found._replace(starts=found.labels, ends=found.labels).keep(mask)


def _around(added: AddedTokens, texts: Column, is_first: Mask, stage: Stage) -> Found:
    """The added tokens, with the pieces that ``stage`` gives for the spans between them."""
    if (parts := added.split_column(texts.strings)) is None:
        return _unless_empty(texts, is_first, stage)
    spans = texts.spans and texts.places(parts.rows, parts.starts, parts.ends)
    every = Column(texts.strings.at(parts), spans, None, texts.alignment)
    begins = np.repeat(is_first, parts.counts())
    begins &= parts.starts == np.repeat(texts.strings.starts, parts.counts())
    is_text = parts.labels == TEXT
    regions, tokens = np.flatnonzero(is_text), np.flatnonzero(~is_text)
    inner = _unless_empty(every.take(regions), begins[regions], stage)
    counts = np.ones(len(is_text), np.int32)
    counts[regions] = inner.counts()
    edges = offsets_from(counts)
    places = edges[tokens] - np.arange(len(tokens))
    starts, ends = inner.starts, inner.ends
    if spans:
        starts, ends = (np.insert(inner[n + 1], places, spans[n][tokens]) for n in (0, 1))
    return Found(
        edges[parts.rows], starts, ends, np.insert(inner.labels, places, parts.labels[tokens])
    )


def _unless_empty(texts: Column, is_first: Mask, stage: Stage) -> Found:
    """No step gets an empty string, to which it might add something."""
    is_filled = texts.strings.starts < texts.strings.ends
    if not is_filled.any():
        none = np.zeros(0, np.int32)
        return Found(np.zeros(len(texts) + 1, np.int32), none, none, none)
    if is_filled.all():
        return stage(texts, is_first)
    found = stage(texts.take(np.flatnonzero(is_filled)), is_first[is_filled])
    return found._replace(rows=found.rows[offsets_from(is_filled)])
