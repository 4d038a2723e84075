"""What ``encode_batch`` of Hugging Face's ``tokenizers`` gives, from our kernels.

The ids and masks are made at once, and offsets when they are asked for. For anything else the
library encodes the batch itself, under the settings that the call had.
"""

import copy
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from wordspan.columns.strings import Span
from wordspan.core.errors import WordspanError
from wordspan.core.forking import ForkSafeLock, cached_property
from wordspan.tokenizers.subword.hugging_face import HuggingFaceTokenizer
from wordspan.tokenizers.subword.loaders.model_settings import steps_in
from wordspan.tokenizers.subword.model_inputs.templates import Slot, special_count, template_of
from wordspan.tokenizers.subword.model_inputs.windows import Windowing
from wordspan.tokenizers.subword.pipeline import Pipeline
from wordspan.tokenizers.subword.trimming import trimmers_of

_FEWEST_FOR_A_COLUMN = 8


class Snapshot:
    """A backend as it was at one time. ``tokenizer`` is ``None`` if no kernel covers it."""

    def __init__(self, backend: Any) -> None:
        self.tokenizer: HuggingFaceTokenizer | None = None
        self._kind, self._lock = type(backend), ForkSafeLock()
        try:
            text = backend.to_str()
        except Exception:  # the library has no narrower class for a part that is written in Python
            return
        # Truncation and padding stand first in the text, and vary with each call.
        self._text = "{" + text[text.index('"added_tokens":') :]
        with suppress(WordspanError):
            tokenizer = HuggingFaceTokenizer(self._text, "int", special_tokens="match")
            encoder = tokenizer.__wordspan_encoder__
            self.templates = {count: template_of(encoder.facts, count) for count in (1, 2)}
            self.trims = bool(trimmers_of(encoder))
            # A step after the template takes each special token for a text of its own.
            *earlier, _ = steps_in(encoder.facts.post_processor, "processors") or [None]
            is_usual = all(step and step["type"] == "ByteLevel" for step in earlier)
            is_usual &= isinstance(encoder, Pipeline)
            if is_usual and not getattr(backend.model, "dropout", None):
                self.tokenizer = tokenizer

    @cached_property
    def _backend(self) -> Any:
        return self._kind.from_str(self._text)

    def encode(self, call: "Call") -> list[Any]:
        backend = self._backend
        with self._lock:
            backend.no_truncation()
            backend.no_padding()
            if call.truncation:
                backend.enable_truncation(**call.truncation)
            if call.padding:
                backend.enable_padding(**call.padding)
            return list(backend.encode_batch(call.inputs, call.are_words, call.adds_special))


class Call:
    def __init__(
        self,
        snapshot: Snapshot,
        inputs: Any,
        are_words: bool,
        adds_special: bool,
        truncation: dict[str, Any] | None,
        padding: dict[str, Any] | None,
    ) -> None:
        self.snapshot, self.are_words, self.adds_special = snapshot, are_words, adds_special
        self.truncation, self.padding = truncation, padding
        # Later questions must not see what the caller has since done to its lists.
        self.inputs = inputs
        if type(inputs) is list:
            self.inputs = (
                [row[:] if type(row) is list else row for row in inputs] if are_words else inputs[:]
            )

    def encodings(self) -> list["Encoding"] | None:
        """``None`` leaves the call to the library, with any error that it has for it."""
        if self.snapshot.tokenizer is None or not (columns := self._columns()):
            return None
        self.columns, template = columns, self.snapshot.templates[len(columns)]
        self.template = [part for part in template if self.adds_special or type(part) is Slot]
        self.has_one_type = not any(part.type_id for part in template)
        try:
            rows = list(zip(*map(self._ids, columns), strict=True))
            spans = self._spans(rows)
        except WordspanError:
            return None
        if spans is None:
            return None
        found = [Encoding(self, n, row, spans[n]) for n, row in enumerate(rows)]
        if self.padding:
            length = self.padding["length"]
            length = max(len(encoding.ids) for encoding in found) if length is None else length
            length += -length % (self.padding["pad_to_multiple_of"] or 1)
            for encoding in found:
                encoding._pad(length)
        return found

    def _columns(self) -> list[Sequence[Any]] | None:
        def are_texts(values: Any) -> bool:
            if self.are_words:
                if not set(map(type, values)) <= {list, tuple}:
                    return False
                values = chain.from_iterable(values)
            return set(map(type, values)) <= {str}

        rows = self.inputs
        if type(rows) not in (list, tuple) or not rows:
            return None
        if are_texts(rows):
            return [rows]
        are_pairs = all(type(row) is tuple and len(row) == 2 and are_texts(row) for row in rows)
        return list(zip(*rows, strict=True)) if are_pairs else None

    def _ids(self, cells: Sequence[Any]) -> list[Any]:
        tokenizer: Any = self.snapshot.tokenizer
        texts = list(chain.from_iterable(cells) if self.are_words else cells)
        ids = (
            tokenizer.batch(texts)
            if len(texts) >= _FEWEST_FOR_A_COLUMN
            else list(map(tokenizer, texts))
        )
        if not self.are_words:
            return ids
        each = iter(ids)
        return [_Words(list(islice(each, len(words)))) for words in cells]

    def _spans(self, rows: list[Any]) -> list[Any] | None:
        """For each row, the tokens that truncation keeps of each text, or ``None`` for all."""
        spans: list[Any] = [None] * len(rows)
        if not (settings := self.truncation):
            return spans
        most, specials = settings["max_length"], special_count(self.template)
        for number, row in enumerate(rows):
            if sum(map(len, row)) + specials > most:
                if settings["stride"] or most <= specials:
                    return None
                keeps_end = settings["direction"] == "left"
                windowing = Windowing(most, settings["strategy"], None, specials, False, keeps_end)
                [spans[number]] = windowing.row(list(map(len, row)))
        return spans

    @cached_property
    def offsets(self) -> list[Any]:
        """For each column: its ids, starts and ends."""
        located: Any = self.snapshot.tokenizer and self.snapshot.tokenizer.with_offsets()
        return [located.batch(list(texts)) for texts in self.columns]

    @cached_property
    def originals(self) -> list[Any]:
        return self.snapshot.encode(self)


class _Words(list[int]):
    """The ids of a text that came as words."""

    def __init__(self, each: list[list[int]]) -> None:
        super().__init__(chain.from_iterable(each))
        self.owners = [number for number, ids in enumerate(each) for _ in ids]


class Encoding:
    """Stands in for a ``tokenizers.Encoding``, and pickles as one."""

    __slots__ = ("_call", "_missing", "_number", "_row", "_spans", "ids", "n_sequences")

    def __init__(self, call: Call, number: int, row: Any, spans: Sequence[Span] | None) -> None:
        self._call, self._number, self._row, self._spans = call, number, row, spans
        self.n_sequences, self._missing = len(row), 0
        self.ids: list[int] = []
        for part in call.template:
            self.ids += self._kept(part, row[part.text]) if type(part) is Slot else part.ids  # type: ignore[union-attr]

    def _kept(self, slot: Slot, values: list[Any]) -> list[Any]:
        return values[slice(*self._spans[slot.text])] if self._spans else values

    def _pad(self, length: int) -> None:
        self._missing = max(length - len(self.ids), 0)
        self.ids = self._padded(self.ids, "pad_id")

    def _padded(self, values: list[Any], filler: Any) -> list[Any]:
        if not self._missing or not (padding := self._call.padding):
            return values
        more = [padding[filler] if isinstance(filler, str) else filler] * self._missing
        return more + values if padding["direction"] == "left" else values + more

    def _field(self, of_text: Any, of_special: Any, filler: Any) -> list[Any]:
        values: list[Any] = []
        for part in self._call.template:
            if isinstance(part, Slot):
                values += self._kept(part, of_text(part, self._row[part.text]))
            else:
                values += [of_special(part)] * len(part.ids)
        return self._padded(values, filler)

    @property
    def attention_mask(self) -> list[int]:
        return self._padded([1] * (len(self.ids) - self._missing), 0)

    @property
    def type_ids(self) -> list[int]:
        if self._call.has_one_type:
            return self._padded([0] * (len(self.ids) - self._missing), "pad_type_id")
        return self._field(
            lambda slot, ids: [slot.type_id] * len(ids), lambda s: s.type_id, "pad_type_id"
        )

    @property
    def special_tokens_mask(self) -> list[int]:
        return self._field(lambda _, ids: [0] * len(ids), lambda _: 1, 1)

    @property
    def word_ids(self) -> Any:
        if not self._call.are_words:
            return self._original.word_ids
        return self._field(lambda _, words: words.owners, lambda _: None, None)

    @property
    def overflowing(self) -> Any:
        return self._original.overflowing if self._spans else []

    @property
    def offsets(self) -> Any:
        call = self._call
        # A post-processor that trims offsets treats a text's first token apart.
        is_first_kept = not self._spans or not any(start for start, _ in self._spans)
        if call.are_words or (call.snapshot.trims and not is_first_kept):
            return self._original.offsets

        def of_text(slot: Slot, _: object) -> list[Span]:
            _, starts, ends = call.offsets[slot.text]
            return list(zip(starts[self._number], ends[self._number], strict=True))

        return self._field(of_text, lambda _: (0, 0), (0, 0))

    @property
    def _original(self) -> Any:
        return self._call.originals[self._number]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("pad", "truncate", "set_sequence_id"):
            raise AttributeError(
                f"{name!r} is not offered; copy.copy gives the library's Encoding."
            )
        return getattr(self._original, name)

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return copy.copy, (self._original,)
