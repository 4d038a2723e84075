"""Words that come as Python values: lists, pairs, mappings and the columns of other libraries."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Real

from wordspan.core.errors import InputTypeError, OptionError, show

_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{0,5}\Z|\w[/\\]\w")


def items_of(option: str, source: object, wanted: str) -> list[object]:
    """The items of a collection. Those of a mapping are (word, value) pairs.

    ``wanted`` says what to pass, for the error if ``source`` is no collection.
    """
    if isinstance(source, Mapping):
        return list(source.items())
    if isinstance(source, Set) and not hasattr(source, "mapping"):  # a dict's views have an order
        return sorted(source, key=str)
    if hasattr(source, "columns"):  # a loop over it would give the names of its columns
        raise InputTypeError(f"{option} is a whole table; pass one column of it, or {wanted}.")
    if isinstance(source, str | bytes) or not isinstance(source, Iterable):
        raise InputTypeError(f"{option} is {show(source)}; pass {wanted}.")
    items = list(source.to_pylist() if hasattr(source, "to_pylist") else source)
    if hasattr(source, "iloc") and hasattr(source, "index"):
        # A pandas Series such as value_counts() gives has its words in the index.
        has_words = any(isinstance(item, str | os.PathLike) for item in items)
        if not has_words and all(isinstance(label, str) for label in source.index):
            return list(zip(source.index, items, strict=True))
    return items


def without_count(item: object) -> object:
    """The word of a (word, number) pair. Anything else is given back."""
    match item:
        case [str(word), Real()]:
            return word
    return item


def refuse_file_names(option: str, items: Sequence[object]) -> None:
    """A string in a list is a word, which is hardly meant if a file has that name."""
    words = [item for item in items if isinstance(item, str)]
    # A bare word may name a file by chance, so it counts only if all the others do too.
    if not all(map(os.path.isfile, words)):
        words = [word for word in words if _FILE_NAME.search(word) and os.path.isfile(word)]
    if words:
        raise OptionError(
            f"{option}: {show(words[0])} may be a word or the file of that name. For a file in a "
            f"list, pass [Path({words[0]!r})]; for words, pass a tuple."
        )
