"""Numbered tokens."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from wordspan.core.errors import (
    DataError,
    InputTypeError,
    OptionError,
    UnknownTokenError,
    check_count,
    keyword,
    phrase,
    show,
)
from wordspan.core.rows import to_plain
from wordspan.core.values import Value
from wordspan.kernels import native

StrPath = str | os.PathLike[str]
_FORMAT, _MAX_ID = "wordspan-vocab", 2**31 - 1


class Vocab(Value):
    """Tokens and their ids, in both directions.

    >>> rows = [["b", "a", "b"], ["c", "b", "a"]]
    >>> vocab = Vocab.from_column(rows, min_freq=2, special_tokens=["<unk>"])
    >>> vocab.tokens, vocab["a"], vocab.ids_to_tokens([1, 0])
    (['<unk>', 'b', 'a'], 2, ['b', '<unk>'])
    """

    def __init__(self, tokens: Iterable[str], ids: Iterable[int] | None = None) -> None:
        """``ids`` rise, and default to the tokens' positions."""
        self._tokens = _checked_tokens("the vocabulary", tokens)
        numbers = range(len(self._tokens)) if ids is None else [_checked_id(n) for n in ids]
        if len(numbers) != len(self._tokens) or (
            ids is not None and numbers != sorted(set(numbers))
        ):
            raise OptionError(
                f"each token needs an id of its own, but the ids are {show(numbers)}."
            )
        self._ids = None if not numbers or numbers[-1] == len(numbers) - 1 else tuple(numbers)
        self._id_of = dict(zip(self._tokens, numbers, strict=True))
        if len(self._id_of) < len(self._tokens):
            repeated = Counter(self._tokens).most_common(1)[0][0]
            raise OptionError(f"the vocabulary holds {show(repeated)} twice; list each token once.")

    @classmethod
    def from_list(
        cls,
        word_list: Iterable[str],
        special_tokens: Iterable[str] | None = None,
        special_first: bool = True,
    ) -> "Vocab":
        """A token's id is its position."""
        words = _checked_tokens("word_list", word_list)
        specials = _checked_tokens("special_tokens", special_tokens or ())
        return cls(specials + words if special_first else words + specials)

    @classmethod
    def from_dict(cls, word_dict: Mapping[str, int]) -> "Vocab":
        """Ids are as given, and may have gaps."""
        if not isinstance(word_dict, Mapping):
            raise InputTypeError(f"word_dict is {show(word_dict)}; pass a dict of tokens to ids.")
        tokens = sorted(word_dict, key=lambda token: _checked_id(word_dict[token]))
        return cls(tokens, [word_dict[token] for token in tokens])

    @classmethod
    def from_file(
        cls,
        file_path: StrPath,
        delimiter: str = "",
        vocab_size: int | None = None,
        special_tokens: Iterable[str] | None = None,
        special_first: bool = True,
    ) -> "Vocab":
        """Read what ``save`` wrote, a JSON dict, or a token per line, up to ``delimiter``."""
        vocab = _read(file_path, delimiter)
        if vocab_size is None and not special_tokens:
            return vocab
        size = None if vocab_size is None else check_count("vocab_size", vocab_size)
        return cls.from_list(vocab._tokens[:size], special_tokens, special_first)

    @classmethod
    def from_column(
        cls,
        tokens: Any,
        *,
        min_freq: int = 1,
        top_k: int | None = None,
        special_tokens: Iterable[str] | None = (),
        special_first: bool = True,
    ) -> "Vocab":
        """Special tokens, then a column's tokens by falling count, ties in code point order."""
        from wordspan.transforms.counting import count_tokens

        options = _Choice(min_freq, None, top_k, special_tokens, special_first)
        return options.vocab(count_tokens(tokens))

    @classmethod
    def from_dataset(
        cls,
        dataset: Any,
        columns: str | Sequence[str] | None = None,
        *,
        min_freq: int = 1,
        freq_range: tuple[int | None, int | None] | None = None,
        top_k: int | None = None,
        special_tokens: Iterable[str] | None = (),
        special_first: bool = True,
    ) -> "Vocab":
        """As ``from_column``, streaming over a ``Dataset``'s columns of tokens."""
        from wordspan.transforms.counting import count_in_dataset

        least, most = freq_range or (None, None)
        options = _Choice(max(min_freq, least or 1), most, top_k, special_tokens, special_first)
        return options.vocab(count_in_dataset(dataset, columns))

    def save(self, path: StrPath) -> None:
        """Write a versioned JSON file, atomically. ``from_file`` reads it."""
        from wordspan.core.saving import write_document

        write_document(path, _FORMAT, self._options())

    @property
    def tokens(self) -> list[str]:
        """The tokens in id order."""
        return list(self._tokens)

    def vocab(self) -> dict[str, int]:
        """A dict from each token to its id."""
        return dict(self._id_of)

    def tokens_to_ids(self, tokens: Any) -> Any:
        """One token's id, or a list for a list."""
        tokens = to_plain(tokens)
        return self[tokens] if isinstance(tokens, str) else [self[token] for token in tokens]

    def ids_to_tokens(self, ids: Any) -> Any:
        """One id's token, or a list for a list."""
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        if isinstance(ids, list | tuple | range):
            return [self.ids_to_tokens(number) for number in ids]
        if ids not in self._token_of:
            raise UnknownTokenError(f"the id {show(ids)} is not among the {len(self)} in use.")
        return self._token_of[ids]

    def __getitem__(self, token: str) -> int:
        try:
            return self._id_of[token]
        except KeyError:
            raise UnknownTokenError(
                f"the token {show(token)} is not in the vocabulary. Add it, or "
                + phrase(python="give Lookup an ", command_line="pass ")
                + keyword("unknown_token")
                + " to stand in for such tokens."
            ) from None

    def __contains__(self, token: object) -> bool:
        return token in self._id_of

    def __iter__(self) -> Iterator[str]:
        return iter(self._tokens)

    def __len__(self) -> int:
        return len(self._tokens)

    def __repr__(self) -> str:
        return f"<Vocab of {len(self)} tokens>"

    def _options(self) -> dict[str, Any]:
        return {"tokens": self._tokens, "ids": self._ids}

    @cached_property
    def _token_of(self) -> dict[int, str]:
        return {number: token for token, number in self._id_of.items()}

    @cached_property
    def _table(self) -> "native.Words":
        """Gives positions in ``_tokens``."""
        return native.Words(self._tokens)


class _Choice:
    """Which counted tokens go into a vocabulary. Checked before the counting starts."""

    def __init__(
        self, least: int, most: int | None, top_k: Any, specials: Any, first: bool
    ) -> None:
        self._least, self._most = check_count("min_freq", least, 0), most
        self._top_k = None if top_k is None else check_count("top_k", top_k, 0)
        self._specials, self._first = _checked_tokens("special_tokens", specials or ()), first

    def vocab(self, counts: Mapping[str, int]) -> Vocab:
        specials, most = set(self._specials), float("inf") if self._most is None else self._most
        words = [t for t, n in counts.items() if self._least <= n <= most and t not in specials]
        return Vocab.from_list(words[: self._top_k], self._specials, self._first)


def checked_vocab(vocab: object) -> Vocab:
    if not isinstance(vocab, Vocab):
        raise InputTypeError(f"vocab is {show(vocab)}; pass a Vocab, such as Vocab.from_list(...).")
    return vocab


def _checked_tokens(option: str, tokens: Any) -> tuple[str, ...]:
    if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
        raise InputTypeError(f"{option} is {show(tokens)}; pass a list of tokens.")
    tokens = sorted(tokens, key=str) if isinstance(tokens, set | frozenset) else list(tokens)
    for token in tokens:
        if not isinstance(token, str):
            raise InputTypeError(f"{option} holds {show(token)}; tokens must be strings.")
    return tuple(map(str, tokens))


def _checked_id(number: Any) -> int:
    if check_count("an id", number, 0) > _MAX_ID:
        raise OptionError(f"the id {number} is above {_MAX_ID}; ids have 32 bits.")
    return int(number)


def _read(path: StrPath, delimiter: str) -> Vocab:
    from wordspan.files import documents
    from wordspan.files.decoding import read_text, split_lines

    text, name = read_text(path), os.fspath(path)
    if documents.names_a_format(text):
        with documents.reading(name):
            return Vocab(**documents.parse_document(text, name, _FORMAT))
    if name.lower().endswith(".json"):
        with documents.reading(name):
            content = documents.parse_json(text, name)
            return Vocab.from_dict(content) if isinstance(content, dict) else Vocab(content)
    lines: dict[str, int] = {}
    for number, line in enumerate(split_lines(text.rstrip("\r\n")), 1):
        token = line.rstrip("\r\n")
        token = token.partition(delimiter)[0] if delimiter else token
        if lines.setdefault(token, number) != number:
            raise DataError(
                f"{name}, line {number}: {show(token)} is on line {lines[token]} too. A token's "
                "id is its place in the file, so remove one of the lines."
            )
    if not lines:
        raise DataError(f"{name} holds no token; write one on each line.")
    return Vocab(lines)
