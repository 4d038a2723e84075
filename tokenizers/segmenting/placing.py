"""Finds where any tokenizer's tokens lie in their texts.

Positions here leave white space out. So a token that is only white space has no span, and one
that carries a space along has the span of its word.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from wordspan.core.errors import DataError, InputTypeError, OptionError, show
from wordspan.core.transform import Transform, WithOffsets

Span = tuple[int, int]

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
