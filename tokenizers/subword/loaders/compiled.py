"""Large models in the table cache, so that a later process maps their tables and parses nothing."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cache

from wordspan.columns.strings import RowScan
from wordspan.core.backend import has_kernels
from wordspan.core.forking import cached_property
from wordspan.core.table_cache import Section, cached
from wordspan.kernels import native
from wordspan.tokenizers.subword.added_tokens import AddedToken
from wordspan.tokenizers.subword.bpe import Bpe
from wordspan.tokenizers.subword.encoder import Encoder, Facts
from wordspan.tokenizers.subword.model import Model
from wordspan.tokenizers.subword.pipeline import Pipeline
from wordspan.tokenizers.subword.steps import Settings
from wordspan.tokenizers.subword.unigram import Unigram
from wordspan.transforms.vocab.vocabulary import Vocab

FEWEST_BYTES = 100_000  # a smaller file is parsed as soon as its tables are found

# An encoder, and what its loader needs beside the facts and the model to put it together again.
Parsed = tuple[Encoder, Settings]


def compiled(
    sources: Sequence[bytes],
    parse: Callable[[], Parsed],
    assemble: Callable[[Facts, Model, Settings], Encoder],
) -> Encoder:
    """The encoder that ``parse`` makes of ``sources``, which are all that it depends on."""
    if sum(map(len, sources)) < FEWEST_BYTES or not has_kernels():
        return parse()[0]
    parse_once = cache(parse)
    if not (sections := cached("model", sources, lambda: _sections(*parse_once()))):
        return parse_once()[0]
    summary, vocab, *tables = sections
    known = json.loads(bytes(summary))
    added = {number: AddedToken(*token) for number, token in known["added"]}
    facts = Facts(cache(lambda: Vocab(*json.loads(bytes(vocab)))), added, *known["facts"])
    return assemble(facts, _CompiledModel(known, tables, parse), known["steps"])


def _sections(encoder: Encoder, steps: Settings) -> list[Section]:
    if not isinstance(encoder, Pipeline) or not (tables := encoder.model.tables()):
        return []
    ids = encoder.facts.vocab.vocab()
    summary = {
        "name": encoder.model.name,
        "fallback_for": encoder.model.fallback_for,
        "added": list(encoder.facts.added.items()),
        "facts": encoder.facts[2:],
        "steps": steps,
    }
    vocab = [list(ids), encoder.facts.vocab._ids]
    return [json.dumps(summary, default=dict).encode(), json.dumps(vocab).encode(), *tables]


class _CompiledModel(Model):
    """Only its reference needs the file, which is parsed when a word first asks for that."""

    def __init__(
        self, summary: Settings, tables: Sequence[Section], parse: Callable[[], Parsed]
    ) -> None:
        self.name, self.fallback_for = summary["name"], summary["fallback_for"]
        self._tables, self._parse = tables, parse

    @cached_property
    def kernel(self) -> native.SubwordScanner:
        kernel_from = Bpe.kernel_from if self.name == Bpe.name else Unigram.kernel_from
        return kernel_from(self._tables)

    @cached_property
    def _parsed(self) -> Model:
        encoder = self._parse()[0]
        assert isinstance(encoder, Pipeline)
        return encoder.model

    def reference(self, word: str) -> RowScan:
        return self._parsed.reference(word)
