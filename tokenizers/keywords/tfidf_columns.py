"""TF-IDF on whole chunks. Python sees each distinct word once, and NumPy does the rest."""

from __future__ import annotations

from collections.abc import Callable

from wordspan.columns.lists import Column, Columns, Lists
from wordspan.columns.strings import Coded, offsets_from
from wordspan.core.imports import np
from wordspan.tokenizers.chinese.allowed_tags import AllowedTags
from wordspan.tokenizers.keywords.ranking import IdfTable


def with_allowed_tags(tokens: Column, tags: Column, allowed: AllowedTags) -> Lists:
    names, codes = tags.lists.items.strings.distinct()
    return tokens.lists.keep(allowed.among(names.tolist()).take(codes))


def best_by_tfidf(
    tokens: Lists, is_candidate: Callable[[str], bool], idf: IdfTable, top_k: int | None
) -> Columns:
    """Each row's keywords and weights, as ``ranking.tfidf`` and ``ranking.best`` give them."""
    names, codes = tokens.items.strings.distinct()
    words, row_count = names.tolist(), len(tokens.rows) - 1
    rarity = np.array([idf.weights.get(word, idf.median) for word in words], np.float64)
    chosen = np.flatnonzero(np.array(list(map(is_candidate, words)), np.bool_).take(codes))
    owners, codes = tokens.owners().take(chosen), codes.take(chosen)
    lengths = np.bincount(owners, minlength=row_count)

    pairs = owners.astype(np.int64) * len(words) + codes
    _, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    owners, codes = owners.take(firsts), codes.take(firsts)
    weights = counts * (rarity.take(codes) / lengths.take(owners))
    # Of two words with one weight, the one that the text has first comes first.
    order = np.lexsort((firsts, -weights, owners))

    ranked = Lists(offsets_from(np.bincount(owners, minlength=row_count)), Column(order))
    if top_k is not None and top_k < len(order):
        ranked = ranked.runs(ranked.rows[:-1], np.minimum(ranked.lengths(), top_k))
    best = ranked.items.numbers
    outputs = Column(Coded(names, codes.take(best))), Column(weights.take(best))
    return [Column(Lists(ranked.rows, items)) for items in outputs]
