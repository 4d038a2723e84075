"""Counting and placing another tokenizer's tokens, for one text or for a chunk."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from contextlib import suppress
from itertools import pairwise
from numbers import Integral

from wordspan.columns.kinds import TEXT
from wordspan.columns.lists import Column
from wordspan.columns.strings import Array, Strings, Texts
from wordspan.core.base_transform import Transform, as_transform, planner
from wordspan.core.context import unwrapped
from wordspan.core.errors import InputTypeError, OptionError, option, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath, Plan
from wordspan.core.rows import RowFunction, name_of
from wordspan.tokenizers.passages.cuts import TokenPlaces
from wordspan.tokenizers.subword.model_inputs.templates import special_count, template_of

_FIX = "Pass one that gives a flat list of tokens or ids, or their number."


class TokenCounter:
    def __init__(self, tokenizer: RowFunction, kernels: bool) -> None:
        transform = as_transform(tokenizer)
        self.plan = planner(transform, kernels=kernels)((TEXT,))
        self._locating: Plan | None = None
        self.special_tokens = _special_tokens_of(transform)
        kind = self.plan.outputs[0] if self.plan.outputs else None
        if kind and not kind.is_open and (kind.depth > 1 or kind == TEXT):
            raise OptionError(option("tokenizer") + f" {name_of(transform)} gives {kind}. {_FIX}")
        if kind and kind.depth == 1:
            with suppress(OptionError):  # without offsets, each passage's end is searched for
                self._locating = planner(transform.with_offsets(), kernels=kernels)((TEXT,))

    def takes_columns(self) -> bool:
        return self._locating is not None and isinstance(self._locating.column, ColumnPath)

    def count(self, text: str) -> int:
        return self._own_count(text) + self.special_tokens

    def _own_count(self, text: str) -> int:
        result = self.plan.row(text)
        if isinstance(result, tuple) and result and isinstance(result[0], list):
            result = result[0]  # tags or offsets follow
        if isinstance(result, Integral):
            return int(result)
        if isinstance(result, Sized) and not isinstance(result, str | bytes | Mapping):
            return len(result)
        if hasattr(result, "__next__"):
            return sum(1 for _ in result)
        raise InputTypeError(option("tokenizer") + f" gave {show(result)} for {show(text)}. {_FIX}")

    @cached_property
    def _added(self) -> int:
        return self.count("")

    def places(self, text: str) -> TokenPlaces | None:
        if self._locating is None:
            return None
        *_, starts, ends = self._locating.row(text)
        # Added tokens lie nowhere.
        kept = [(start, end) for start, end in zip(starts, ends, strict=True) if end > 0]
        return TokenPlaces(sorted(s for s, _ in kept), sorted(e for _, e in kept), self._added)

    def column_counts(self, texts: Strings) -> list[int]:
        assert isinstance(self.plan.column, ColumnPath)
        tokens = self.plan.column([Column(texts.packed())])[0]
        counts: list[int] = (tokens.lists.lengths() + self.special_tokens).tolist()
        for row in _fallback_rows(tokens):
            counts[row] = self.count(texts.take(np.array([row])).tolist()[0])
        return counts

    def column_places(self, texts: Texts, strings: list[str]) -> list[TokenPlaces | None]:
        assert self._locating
        assert isinstance(self._locating.column, ColumnPath)
        tokens, *_, firsts, lasts = self._locating.column([Column(texts)])
        starts, ends = firsts.lists, lasts.lists
        if not (is_placed := ends.items.numbers > 0).all():
            starts, ends = starts.keep(is_placed), ends.keep(is_placed)
        rows = starts.rows
        sides = [_sorted_in_rows(side.items.numbers, rows).data for side in (starts, ends)]
        found: list[TokenPlaces | None] = [
            TokenPlaces(sides[0][first:last], sides[1][first:last], self._added)
            for first, last in pairwise(rows.tolist())
        ]
        for row in _fallback_rows(tokens):
            found[row] = self.places(strings[row])
        return found


def _special_tokens_of(tokenizer: Transform) -> int:
    """How many a model puts around a text. After other steps, the user has seen to that."""
    steps = [step for step in unwrapped([tokenizer]) if name_of(step) not in ("Lookup", "Length")]
    if not steps or not hasattr(steps[-1], "__wordspan_encoder__"):
        return 0
    return special_count(template_of(steps[-1].__wordspan_encoder__.facts, 1))


def _fallback_rows(column: Column) -> list[int]:
    return [] if column.fallback is None else np.flatnonzero(column.fallback).tolist()


def _sorted_in_rows(places: Array, rows: Array) -> Array:
    """Most tokenizers give them in order; n-grams of several lengths do not."""
    falls = np.flatnonzero(places[1:] < places[:-1]) + 1
    if (rows[np.searchsorted(rows, falls)] == falls).all():
        return places
    owners = np.repeat(np.arange(len(rows) - 1), np.diff(rows))
    return places.take(np.lexsort((places, owners)))
