"""Tables of inverse document frequency: from a file, from Python values, or counted in a corpus."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import SupportsIndex

from wordspan.columns.kinds import TOKENS
from wordspan.columns.lists import Column, Columns, Lists
from wordspan.columns.strings import Coded, offsets_from
from wordspan.core.base_transform import Transform
from wordspan.core.errors import DataError, InputTypeError, OptionError, show
from wordspan.core.imports import np
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import Cell
from wordspan.io.words.word_files import NUMBER, WordReader, json_in, name_of_file
from wordspan.io.words.word_values import items_of
from wordspan.tokenizers.keywords.candidates import after_words, words_plan
from wordspan.tokenizers.keywords.ranking import IdfTable, is_candidate

_FIELD_IN_WORD = re.compile(rf"\t|\s{NUMBER}$")


def read_idf(source: object, reader: WordReader) -> IdfTable:
    if not isinstance(source, str | os.PathLike):
        return _from_pairs(source)
    name, text = name_of_file(source), reader.table(source)
    if (content := json_in(text)) is not None:
        try:
            return _from_pairs(content)
        except (InputTypeError, OptionError) as error:
            raise DataError(f"{name}: {error}") from None
    table = IdfTable(text, name)
    # "Windows 10" is a word, so it takes a tab or most of the lines to raise a doubt.
    odd = list(filter(_FIELD_IN_WORD.search, table.weights))
    if len(odd) > len(table.weights) / 2 or (odd := [word for word in odd if "\t" in word]):
        raise DataError(
            f"{name}: {show(odd[0])} would be read as one word. Leave only a word and one number "
            "on each line."
        )
    return table


def _from_pairs(source: object) -> IdfTable:
    lines = []
    for item in items_of("idf", source, "a path, or a mapping from words to numbers"):
        match item:
            case [str(word), Real() as weight] if math.isfinite(weight):
                if not word or word != word.strip() or re.search("[\r\n]", word):
                    raise OptionError(f"idf holds the word {show(word)}; strip it or leave it out.")
                lines.append(f"{word} {float(weight)!r}\n")
            case _:
                raise InputTypeError(f"idf holds {show(item)}; give each word a finite number.")
    return IdfTable("".join(lines))


_EVERY_TEXT = ""  # never a keyword, so its count can stand for the number of texts


@dataclass(frozen=True)
class DistinctWords(Transform):
    """Each word of a text once, so that counting tokens counts the texts that have them."""

    tokenizer: Transform
    needs_tags: bool  # the tagger cuts some texts in another way

    __wordspan_name__ = "TfidfKeywords.fit"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        # It travels to workers and is never stored, so it needs no lasting name.
        return DistinctWords, (self.tokenizer, self.needs_tags)

    def apply(self, text: str) -> Cell:
        return self.reference(text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        request.expect("string", deeper=False)
        words = words_plan(self.tokenizer, needs_tags=self.needs_tags, kernels=request.kernels)
        return after_words(words, self, request, (TOKENS,), _distinct_in_row, _distinct_in_column)


def _distinct_in_row(words: list[str], _tags: list[str]) -> list[str]:
    return list({*words, _EVERY_TEXT})


def _distinct_in_column(columns: Columns) -> Columns:
    tokens, numbers = columns[0].lists, np.arange(len(columns[0]), dtype=np.int64)
    names, codes = tokens.items.strings.followed_by([_EVERY_TEXT]).distinct()
    size = len(names)
    pairs = np.append(
        tokens.owners().astype(np.int64) * size + codes[:-1], numbers * size + codes[-1]
    )
    pairs.sort()
    owners, found = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], size)
    rows = offsets_from(np.bincount(owners, minlength=len(numbers)))
    return [Column(Lists(rows, Column(Coded(names, found.astype(np.int32)))))]


def idf_from_counts(counts: Mapping[str, int]) -> IdfTable:
    """``counts`` are those of what ``DistinctWords`` gives."""
    texts = counts.get(_EVERY_TEXT, 0)
    lines, spaced = [], []
    for word, count in counts.items():
        if is_candidate(word, ()):
            weight = math.log((1 + texts) / (1 + count)) + 1
            if word == word.strip() and "\n" not in word and "\r" not in word:
                lines.append(f"{word} {weight!r}\n")
            else:
                spaced.append((word, weight))
    if not lines and not spaced:
        raise DataError(
            f"the {texts:,} text(s) have no word of two or more characters, so there is no IDF to "
            "count. Fit on the column that holds the texts."
        )
    return IdfTable("".join(lines), spaced=tuple(spaced))
