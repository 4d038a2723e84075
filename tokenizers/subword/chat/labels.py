"""From a rendered chat, in the parts that ``Turns`` gives, to its ids and labels."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from wordspan.columns.lists import Column, Columns, Lists
from wordspan.columns.strings import Texts, having
from wordspan.core.errors import DataError, option
from wordspan.core.imports import np
from wordspan.io.decoding import SURROGATE
from wordspan.tokenizers.subword.added_tokens import TEXT, AddedToken, AddedTokens
from wordspan.tokenizers.subword.chat.turns import Turns
from wordspan.tokenizers.subword.encoder import Encoder, Pieces

IGNORED = -100  # the label that PyTorch's losses pass over


class Labeller:
    """A token gets its label if any of its characters lies in an assistant's turn."""

    def __init__(
        self, turns: Turns, matching: Encoder, as_text: Encoder, max_length: int | None
    ) -> None:
        """``matching`` finds special tokens in a text, and ``as_text`` never gives one."""
        self._turns, self._matching, self._as_text = turns, matching, as_text
        self._max_length = max_length
        self._marker_ids = {number for number, _ in turns.markers.values()}
        self._unescapes = {escape: first for first, escape in turns.escapes.items()}
        plain = {text: (number, AddedToken(text)) for text, (number, _) in turns.markers.items()}
        self._finder = AddedTokens(plain, skips_special=False)

    def row(self, parts: list[str], kernels: bool) -> tuple[list[int], list[int]]:
        text = "".join(parts)
        pieces = None if SURROGATE.search(text) else self._matching.pieces(text, kernels)
        # A normalizer can make a marker of a message's text, such as of its full-width spelling.
        spelt = len(self._turns.pattern.findall(text))
        if pieces is None or sum(map(self._marker_ids.__contains__, pieces.ids)) > spelt:
            pieces = self._between_markers(text, kernels)
        if self._max_length is not None and len(pieces.ids) > self._max_length:
            raise DataError(
                f"the chat has {len(pieces.ids):,} tokens, but "
                + option("max_length")
                + f" is {self._max_length:,}. Pass a larger one, or none and drop long chats as "
                "they are packed."
            )
        edges = [*accumulate(map(len, parts))]
        spans = [span for span in zip(edges[::2], edges[1::2], strict=False) if span[0] < span[1]]
        firsts, lasts = [first for first, _ in spans] + [len(text)], [last for _, last in spans]
        return pieces.ids, [
            number if firsts[bisect_right(lasts, start)] < end else IGNORED
            for number, start, end in zip(*pieces, strict=True)
        ]

    def _between_markers(self, text: str, kernels: bool) -> Pieces:
        found, done, takes_spaces = Pieces([], [], []), 0, False
        for match in [*self._turns.pattern.finditer(text), None]:
            number, token = self._turns.markers[match[0]] if match else (0, AddedToken(""))
            gap = text[done : match.start() if match else None]
            start = done + (len(gap) - len(gap.lstrip())) * takes_spaces
            gap = (gap.rstrip() if token.lstrip else gap)[start - done :].translate(self._unescapes)
            # A marker that is not special would be found in any text, so it is cut in two.
            inner = self._turns.pattern.finditer(gap)
            cuts = [m.start() + 1 for m in inner if not self._turns.markers[m[0]][1].special]
            for first, last in zip([0, *cuts], [*cuts, len(gap)], strict=True):
                ids, starts, ends = self._as_text.pieces(gap[first:last], kernels)
                found.ids.extend(ids)
                found.starts.extend(start + first + n for n in starts)
                found.ends.extend(start + first + n for n in ends)
            if match:
                for field, value in zip(found, (number, *match.span()), strict=True):
                    field.append(value)
                done, takes_spaces = match.end(), token.rstrip
        return found

    def column(self, columns: Columns) -> Columns:
        chats = columns[0].lists
        parts = chats.items.strings.packed()
        texts = Texts(parts.data, parts.offsets[chats.rows])
        found, fallback = self._matching.column(texts, located=True)
        ids = found.labels

        is_turn = (np.arange(len(parts)) - chats.rows[chats.owners()]) % 2 == 1
        is_turn &= parts.starts < parts.ends
        firsts = found.ends.searchsorted(parts.starts[is_turn], "right")
        lasts = found.starts.searchsorted(parts.ends[is_turn])
        labels = np.full(len(ids), IGNORED, np.int32)
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
            labels[first:last] = ids[first:last]

        spelt = self._finder.split_column(texts)
        is_marker = np.isin(ids, list(self._marker_ids), kind="table")
        given = np.diff(np.flatnonzero(is_marker).searchsorted(found.rows))
        odd = given > (spelt.keep(spelt.labels != TEXT).counts() if spelt else 0)
        odd |= found.counts() > (self._max_length or len(ids))
        odd |= having(found.rows, found.starts == found.ends) | (fallback is not None and fallback)
        lists = (Lists(found.rows, Column(values)) for values in (ids, labels))
        return [Column(next(lists), fallback=odd if odd.any() else None), Column(next(lists))]
