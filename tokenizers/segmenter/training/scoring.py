"""How well a tokenizer's tokens match gold words."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import accumulate, pairwise

from wordspan.columns.strings import Span
from wordspan.core.base_transform import Transform, WithOffsets, as_transform
from wordspan.core.display import html_table
from wordspan.core.errors import DataError, InputTypeError, OptionError, show
from wordspan.io.decoding import split_lines
from wordspan.io.paths import StrPath
from wordspan.io.words.stop_lists import read_words
from wordspan.io.words.word_files import WordReader, json_in, name_of_file
from wordspan.tokenizers.registry import TokenizerName, get_tokenizer
from wordspan.tokenizers.segmenter.training.corpus_formats import (
    corpus_in,
    dictionary_words,
    without_tags,
)
from wordspan.tokenizers.segmenter.training.gold_sentences import (
    Sentences,
    half_width,
    read_sentences,
    text_of,
)

Mistake = tuple[list[str], list[str], int]


@dataclass(frozen=True, repr=False)
class Score:
    """What ``score`` gives.

    Attributes:
        precision: The share of the tokens that are gold words; 0 if there are no tokens.
        recall: The share of the gold words that are tokens.
        f1: The harmonic mean of those two.
        unknown_recall: The recall of the gold words that are not among the known words. ``None``
            if no known words were given, or if every gold word is known.
        mistakes: (gold words, found words, count), by falling count.
    """

    precision: float
    recall: float
    f1: float
    unknown_recall: float | None
    mistakes: list[Mistake]

    def __repr__(self) -> str:
        unknown = self.unknown_recall
        return (
            f"Score(precision={self.precision:.3f}, recall={self.recall:.3f}, f1={self.f1:.3f}, "
            + ("" if unknown is None else f"unknown_recall={unknown:.3f}, ")
            + f"mistakes=<{len(self.mistakes):,} distinct>)"
        )

    def _repr_html_(self) -> str:
        names = ("precision", "recall", "f1", "unknown_recall")
        figures = {name: value for name in names if (value := getattr(self, name)) is not None}
        scores = html_table(list(figures), [[f"{value:.3f}" for value in figures.values()]])
        shown = self.mistakes[:10]
        caption = f"The commonest mistakes, of {len(self.mistakes):,} distinct"
        return scores + (html_table(["gold", "found", "count"], shown, caption) if shown else "")


def score(
    tokenizer: Transform | TokenizerName | Callable[[str], Iterable[str]],
    sentences: Sentences,
    *,
    known_words: StrPath | Iterable[str] | None = None,
) -> Score:
    """Measure a tokenizer against sentences whose words are known.

    The tokenizer gets each sentence as it was written, if its file shows that. Otherwise the words
    are joined with nothing, but with a space where a Latin letter follows a Latin letter or a
    digit. Full-width letters and digits are made half-width first.
    A token is right if it starts and ends where a gold word does. White space is no token,
    and tokens that have the same span count once.

    Args:
        tokenizer: A transform, a name for ``get_tokenizer``, or a function from a text to its
            tokens. If it has no offsets, its tokens must be characters of the text, and each is
            placed where it is nearest to the one before.
        sentences: Lists of words, or a path to CoNLL-U or to lines with spaces or ``|``
            between the words. Several files
            are a list of ``Path`` objects.
        known_words: The words that the tokenizer was trained on: an iterable, a ``Vocab``, or a
            path to a word list, a dictionary, a saved ``Vocab`` or the training sentences.

    Returns:
        An object with ``precision``, ``recall``, ``f1`` and ``unknown_recall``, each from 0 to 1,
        and ``mistakes``, a list of (gold words, found words, count) by falling count.
        ``unknown_recall`` is the recall of the gold words that ``known_words`` lacks. It is
        ``None`` without ``known_words``, or if there are no such words.

    Example:
        >>> import wordspan as ws
        >>> result = ws.score("jieba", [["我", "爱", "北京", "大学"]])
        >>> result
        Score(precision=0.667, recall=0.500, f1=0.571, mistakes=<1 distinct>)
        >>> result.mistakes
        [(['北京', '大学'], ['北京大学'], 1)]
    """
    if isinstance(tokenizer, type):
        as_transform(tokenizer)  # refuses a class that was meant as an instance
    transform = get_tokenizer(tokenizer)
    known = None if known_words is None else read_known_words(known_words)
    return score_sentences(transform, read_sentences(sentences), known)


def score_sentences(
    tokenizer: Transform, sentences: list[list[str]], known: Set[str] | None = None
) -> Score:
    """``score``, for what ``read_sentences`` and ``read_known_words`` gave."""
    texts = [half_width(text_of(words)) for words in sentences]
    gold_count = found_count = right_count = unknown_count = unknown_right = 0
    mistakes: Counter[tuple[tuple[str, ...], tuple[str, ...]]] = Counter()
    for words, text, found in zip(sentences, texts, found_spans(tokenizer, texts), strict=True):
        gold, bare = spans_of([word.replace(" ", "") for word in words]), text.replace(" ", "")
        right = set(found).intersection(gold)
        gold_count += len(gold)
        found_count += len(found)
        right_count += len(right)
        if known is not None:
            unknown = [span for span in gold if bare[span[0] : span[1]] not in known]
            unknown_count += len(unknown)
            unknown_right += len(right.intersection(unknown))
        if found != gold:
            for wanted, given in _disagreements(gold, found):
                mistakes[_words_at(wanted, bare), _words_at(given, bare)] += 1
    return Score(
        precision=right_count / found_count if found_count else 0.0,
        recall=right_count / gold_count,
        f1=2 * right_count / (gold_count + found_count),
        unknown_recall=unknown_right / unknown_count if unknown_count else None,
        mistakes=[(list(wanted), list(given), n) for (wanted, given), n in mistakes.most_common()],
    )


def _words_at(spans: list[Span], text: str) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in spans)


def _disagreements(gold: list[Span], found: list[Span]) -> Iterator[tuple[list[Span], list[Span]]]:
    """Cut both wherever a gold word ends and no token goes on, and give the parts that differ."""
    first_gold = first_found = next_found = reached = 0
    for next_gold, (_, end) in enumerate(gold, 1):
        while next_found < len(found) and found[next_found][0] < end:
            reached = max(reached, found[next_found][1])
            next_found += 1
        if reached <= end:
            wanted, given = gold[first_gold:next_gold], found[first_found:next_found]
            if wanted != given:
                yield wanted, given
            first_gold, first_found = next_gold, next_found


def read_known_words(source: StrPath | Iterable[str]) -> set[str]:
    """The words in half-width form, as ``score`` compares them."""
    reader = WordReader(has_options=False)
    if isinstance(source, str | os.PathLike):
        words = _words_in_file(source, reader)
    else:
        words = read_words("known_words", source, reader)
    return {half_width("".join(word.split())) for word in words}


def _words_in_file(path: StrPath, reader: WordReader) -> Iterable[str]:
    name, text = name_of_file(path), reader.text(path)
    if (content := json_in(text)) is not None:
        if isinstance(content, dict) and content.get("format") == "wordspan-vocab":
            from wordspan.transforms.vocab.vocabulary import Vocab

            return Vocab.from_file(path)
        return read_words("known_words", path, reader)
    lines = split_lines(text)
    if entries := dictionary_words(lines):
        return entries
    if all(len(line.split()) < 2 for line in lines):
        return text.split()
    corpus = without_tags(corpus_in(name, lines))
    return (word for words in corpus.sentences for word in words)


_TEXTS_AT_ONCE = 10_000  # bounds the memory that their tokens take
_LOOK_BACK = 64  # how far before the latest token an overlapping one may end


def spans_of(words: Sequence[str]) -> list[Span]:
    """The spans of words that lie end to end."""
    return list(pairwise(accumulate(map(len, words), initial=0)))


def found_spans(tokenizer: Transform, texts: list[str]) -> Iterator[list[Span]]:
    """For each text, the distinct spans of its tokens in order. Its only white space is " "."""
    if isinstance(tokenizer, WithOffsets):  # it may count bytes
        tokenizer = tokenizer.transform
    try:
        located = tokenizer.with_offsets()
    except OptionError:
        return _by_characters(tokenizer, texts)
    return _by_offsets(located, texts)


def _by_offsets(located: WithOffsets, texts: list[str]) -> Iterator[list[Span]]:
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        chunk = texts[first : first + _TEXTS_AT_ONCE]
        columns = located.batch(chunk)
        for text, starts, ends in zip(chunk, columns[-2], columns[-1], strict=True):
            if not isinstance(starts, list) or (starts and isinstance(starts[0], list)):
                raise InputTypeError(
                    f"the tokenizer gives {show(located.transform(text))} for {show(text)}, not "
                    "one list of tokens. End it with the tokenizer, or with Flatten()."
                )
            if " " in text:
                position = list(accumulate((character != " " for character in text), initial=0))
                starts, ends = [position[at] for at in starts], [position[at] for at in ends]
            yield sorted(dict.fromkeys(s for s in zip(starts, ends, strict=True) if s[0] < s[1]))


def _by_characters(tokenizer: Transform, texts: list[str]) -> Iterator[list[Span]]:
    for text in texts:
        given = tokenizer(text)
        if not isinstance(given, list) or not all(isinstance(token, str) for token in given):
            raise InputTypeError(
                f"the tokenizer gives {show(given)} for {show(text)}; pass one that gives a list "
                "of strings."
            )
        tokens = [bare for token in given if (bare := "".join(token.split()))]
        are_end_to_end = "".join(tokens) == text.replace(" ", "")
        yield spans_of(tokens) if are_end_to_end else _nearest_spans(tokens, text)


def _nearest_spans(tokens: list[str], text: str) -> list[Span]:
    """For tokens that overlap, as those of a search mode do, or between which some were dropped."""
    bare, reached = text.replace(" ", ""), 0
    spans: set[Span] = set()
    for token in tokens:
        size = len(token)
        start = bare.find(token, reached)
        if start != reached:
            earlier = bare.rfind(token, max(reached - size - _LOOK_BACK, 0), reached + size - 1)
            is_nearer = reached - (earlier + size) < start - reached
            is_free = (earlier, earlier + size) not in spans
            if earlier >= 0 and (start < 0 or (is_nearer and is_free)):
                start = earlier
        if start < 0:
            raise DataError(
                f"the tokenizer gives {show(token)} for {show(text)}, which does not have those "
                "characters at that place. A tokenizer without offsets must leave the characters "
                "and their order as they are; or Compose a normalizer with one that has offsets."
            )
        spans.add((start, start + size))
        reached = max(reached, start + size)
    return sorted(spans)
