"""Numbered tokens."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    UnknownTokenError,
    check_count,
    check_nesting,
    keyword,
    phrase,
    refuse_mapping_of_texts,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.rows import to_plain
from wordspan.core.values import Value
from wordspan.io.words.word_values import items_of, without_count
from wordspan.kernels import native

if TYPE_CHECKING:
    from wordspan.io.words.word_files import Errors
    from wordspan.transforms.vocab.counts import Counts

StrPath = str | os.PathLike[str]
_FORMAT, _MAX_ID = "wordspan-vocab", 2**31 - 1


class Vocab(Value):
    """Tokens and their ids, in both directions.

    A vocabulary never changes. ``vocab[token]`` gives an id, and ``in``, ``len`` and ``for`` work
    on the tokens. To turn whole columns into ids, use ``Lookup``.

    Args:
        tokens: The tokens in id order, each once.
        ids: A rising id for each token, from 0 to 2**31 - 1, with gaps if wanted. The default is
            each token's position.

    Example:
        >>> import wordspan as ws
        >>> vocab = ws.Vocab(["<unk>", "tide", "ebb"])
        >>> vocab["ebb"], "flow" in vocab, len(vocab)
        (2, False, 3)
    """

    def __init__(self, tokens: Iterable[str], ids: Iterable[int] | None = None) -> None:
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
        word_list: Iterable[str | tuple[str, float]],
        special_tokens: Iterable[str] | None = None,
        special_first: bool = True,
    ) -> "Vocab":
        """Number a list of tokens by position.

        Args:
            word_list: The tokens, each once. A set is sorted first. Of (token, count) pairs, such
                as ``Counter.most_common()`` gives, the tokens are taken.
            special_tokens: Tokens to add, such as ``"<pad>"`` and ``"<unk>"``. They must not be in
                ``word_list`` too.
            special_first: Whether the special tokens get the first ids, rather than the last.

        Returns:
            A vocabulary whose ids count up from 0.

        Example:
            >>> import wordspan as ws
            >>> ws.Vocab.from_list(["tide", "ebb"], special_tokens=["<unk>"]).vocab()
            {'<unk>': 0, 'tide': 1, 'ebb': 2}
        """
        words = _checked_tokens("word_list", word_list)
        specials = _checked_tokens("special_tokens", special_tokens or ())
        return cls(specials + words if special_first else words + specials)

    @classmethod
    def from_dict(cls, word_dict: Mapping[str, int] | Iterable[tuple[str, int]]) -> "Vocab":
        """Take tokens with the ids that they already have.

        Args:
            word_dict: A dict from each token to an id of its own. The ids may have gaps.
                Pairs and a pandas ``Series`` work too. A ``Counter`` holds counts and not ids, so
                its tokens are numbered from the most frequent down.

        Returns:
            A vocabulary with exactly those ids.

        Example:
            >>> import wordspan as ws
            >>> ws.Vocab.from_dict({"ebb": 7, "tide": 2}).tokens
            ['tide', 'ebb']
        """
        if isinstance(word_dict, Counter) and 0 not in word_dict.values():
            return cls(sorted(word_dict, key=lambda token: (-word_dict[token], token)))
        wanted, pairs = "a dict of tokens to ids", []
        for item in items_of("word_dict", word_dict, wanted):
            if not isinstance(item, tuple | list) or len(item) != 2:
                raise InputTypeError(f"word_dict is {show(word_dict)}; pass {wanted}.")
            pairs.append((item[0], _checked_id(item[1])))
        pairs.sort(key=lambda pair: pair[1])
        return cls([token for token, _ in pairs], [number for _, number in pairs])

    @classmethod
    def from_file(
        cls,
        file_path: StrPath,
        delimiter: str = "",
        vocab_size: int | None = None,
        special_tokens: Iterable[str] | None = None,
        special_first: bool = True,
        *,
        encoding: str | None = None,
        errors: "Errors" = "strict",
    ) -> "Vocab":
        """Read what ``save`` wrote, a JSON dict or list, or a token per line.

        With ``vocab_size`` or ``special_tokens``, the tokens are numbered afresh from 0, whatever
        ids the file gave them. A repeated line keeps its place, and the token gets the last id.

        Args:
            file_path: The file to read.
            delimiter: In a file of lines, the text at which a token ends, such as ``","`` for
                ``tide,12``. By default the whole line is the token, unless every line has a count
                after a tab.
            vocab_size: How many of the file's first tokens to keep. The default is all.
            special_tokens: Tokens to add, such as ``"<pad>"`` and ``"<unk>"``. They must not be
                among those kept from the file.
            special_first: Whether the special tokens get the first ids, rather than the last.
            encoding: The encoding of the file. By default it is detected.
            errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
                in their place, and ``"skip"`` leaves the line's id unused.

        Returns:
            A vocabulary of the file's tokens.

        Example:
            >>> import wordspan as ws
            >>> from pathlib import Path
            >>> _ = Path("counts.txt").write_text("tide,12\\nebb,5\\n")
            >>> ws.Vocab.from_file("counts.txt", delimiter=",").vocab()
            {'tide': 0, 'ebb': 1}
        """
        from wordspan.transforms.vocab.vocabulary_files import ids_by_place

        size = None if vocab_size is None else check_count("vocab_size", vocab_size)
        specials = _checked_tokens("special_tokens", special_tokens or ())
        content = _read(file_path, delimiter, encoding, errors)
        if isinstance(content, Vocab) and size is None and not specials:
            return content
        words = tuple(content)[:size]
        # Special tokens get no second place: the constructor refuses one that the file has too.
        ids = ids_by_place(os.fspath(file_path), words)
        shift, start = (len(specials), 0) if special_first else (0, len(words))
        pairs = [(token, number + shift) for token, number in ids.items()]
        return cls.from_dict([*pairs, *zip(specials, count(start))])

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
        """Count the tokens of a column, and number them from the most frequent down.

        Args:
            tokens: A column whose rows are lists of tokens or single tokens, such as a tokenizer's
                ``batch`` gives. Nulls are left out.
            min_freq: How often a token must occur to be kept.
            top_k: How many of the most frequent tokens to keep, not counting special tokens. The
                default is all.
            special_tokens: Tokens to add, such as ``"<pad>"`` and ``"<unk>"``. They are kept
                whether or not they occur.
            special_first: Whether the special tokens get the first ids, rather than the last.

        Returns:
            A vocabulary by falling count, with ties in code point order.

        Example:
            >>> import wordspan as ws
            >>> rows = [["b", "a", "b"], ["c", "b", "a"]]
            >>> ws.Vocab.from_column(rows, min_freq=2, special_tokens=["<unk>"]).tokens
            ['<unk>', 'b', 'a']
        """
        from wordspan.transforms.vocab.counting import count_in_column

        options = _Choice(min_freq, None, top_k, special_tokens, special_first)
        return options.vocab(count_in_column(tokens))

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
        """As ``from_column``, streaming over a ``Dataset``'s columns of tokens.

        Args:
            dataset: A wordspan ``Dataset`` that is already tokenized. Its epoch 0 is read now.
            columns: The name of the column to count, or a list of names to count together. It may
                be left out if there is only one column.
            min_freq: How often a token must occur to be kept.
            freq_range: The lowest and the highest count to keep, both included, with ``None`` for
                no limit. ``min_freq`` applies as well.
            top_k: How many of the most frequent tokens to keep, not counting special tokens. The
                default is all.
            special_tokens: Tokens to add, such as ``"<pad>"`` and ``"<unk>"``. They are kept
                whether or not they occur.
            special_first: Whether the special tokens get the first ids, rather than the last.

        Returns:
            A vocabulary by falling count, with ties in code point order.

        Example:
            >>> import wordspan as ws
            >>> texts = ws.Dataset.from_columns({"text": ["b a b", "c b"]})
            >>> ws.Vocab.from_dataset(texts.map(ws.simple_space_split), top_k=2).tokens
            ['b', 'a']
        """
        from wordspan.transforms.vocab.counting import count_in_dataset

        least, most = freq_range or (None, None)
        options = _Choice(max(min_freq, least or 1), most, top_k, special_tokens, special_first)
        return options.vocab(count_in_dataset(dataset, columns))

    def save(self, path: StrPath) -> None:
        """Write a versioned JSON file, atomically. ``from_file`` reads it.

        Args:
            path: The file to write. One that exists is replaced.

        Example:
            >>> import wordspan as ws
            >>> ws.Vocab(["tide", "ebb"]).save("vocab.json")
            >>> ws.Vocab.from_file("vocab.json").tokens
            ['tide', 'ebb']
        """
        from wordspan.serialize.files import write_document

        write_document(path, _FORMAT, self._options())

    @property
    def tokens(self) -> list[str]:
        """The tokens in id order.

        Returns:
            A new list. A token's position in it is its id, unless the ids have gaps.

        Example:
            >>> import wordspan as ws
            >>> ws.Vocab(["tide", "ebb"]).tokens
            ['tide', 'ebb']
        """
        return list(self._tokens)

    def vocab(self) -> dict[str, int]:
        """Give every token with its id.

        Returns:
            A new dict from tokens to ids, in id order.

        Example:
            >>> import wordspan as ws
            >>> ws.Vocab(["tide", "ebb"]).vocab()
            {'tide': 0, 'ebb': 1}
        """
        return dict(self._id_of)

    def tokens_to_ids(self, tokens: Any) -> Any:
        """Find the id of a token, or of each token in a list.

        Args:
            tokens: One token, or a list or array of them.

        Returns:
            One id for one token, and otherwise a list of ids.

        Raises:
            UnknownTokenError: A token is not in the vocabulary. ``Lookup`` can stand in for those.

        Example:
            >>> import wordspan as ws
            >>> ws.Vocab(["tide", "ebb"]).tokens_to_ids(["ebb", "tide"])
            [1, 0]
        """
        tokens = to_plain(tokens)
        return self[tokens] if isinstance(tokens, str) else [self[token] for token in tokens]

    def ids_to_tokens(self, ids: Any) -> Any:
        """Find the token of an id, or of each id in a list.

        Args:
            ids: One id, or a list, array or tensor of them, nested to any depth.

        Returns:
            One token for one id, and otherwise lists of tokens, nested as the ids are.

        Raises:
            UnknownTokenError: No token has one of the ids.

        Example:
            >>> import wordspan as ws
            >>> ws.Vocab(["tide", "ebb"]).ids_to_tokens([[1, 0], [1]])
            [['ebb', 'tide'], ['ebb']]
        """
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        if isinstance(ids, list | tuple | range):
            try:
                return [self.ids_to_tokens(number) for number in ids]
            except RecursionError:
                check_nesting(ids)
                raise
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

    @property
    def _highest_id(self) -> int:
        return self._ids[-1] if self._ids else len(self) - 1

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

    def vocab(self, counts: "Counts") -> Vocab:
        specials = set(self._specials)
        # A special token may be among the most frequent, and takes none of their places.
        enough = None if self._top_k is None else self._top_k + len(specials)
        candidates = counts.within(self._least, self._most)[:enough].token_list()
        words = [token for token in candidates if token not in specials]
        return Vocab.from_list(words[: self._top_k], self._specials, self._first)


def checked_vocab(vocab: object) -> Vocab:
    if not isinstance(vocab, Vocab):
        raise InputTypeError(f"vocab is {show(vocab)}; pass a Vocab, such as Vocab.from_list(...).")
    return vocab


def _checked_tokens(option: str, tokens: Any) -> tuple[str, ...]:
    refuse_mapping_of_texts(option, tokens)
    given = list(tokens) if isinstance(tokens, Mapping) else tokens
    items = items_of(option, given, "a list of tokens")
    tokens = [item if type(item) is str else without_count(item) for item in items]
    for token in tokens:
        if not isinstance(token, str):
            raise InputTypeError(f"{option} holds {show(token)}; tokens must be strings.")
    return tuple(map(str, tokens))


def _checked_id(number: Any) -> int:
    if check_count("an id", number, 0) > _MAX_ID:
        raise OptionError(f"the id {number} is above {_MAX_ID}; ids have 32 bits.")
    return int(number)


def _read(
    path: StrPath, delimiter: str, encoding: str | None, errors: "Errors"
) -> Vocab | Sequence[str | None]:
    """A vocabulary if the file gives ids, and otherwise the token in each place."""
    from wordspan.io.words.word_files import WordReader, json_in
    from wordspan.serialize import files
    from wordspan.transforms.vocab.vocabulary_files import tokens_in

    lines, name = WordReader(encoding, errors).lines(path), os.fspath(path)
    text = "\n".join(line or "" for line in lines)
    if files.names_a_format(text):
        with files.reading(name):
            return Vocab(**files.parse_document(text, name, _FORMAT)[1])
    is_json = name.lower().endswith(".json")
    content: Any = files.parse_json(text, name) if is_json else json_in(text)
    if content is None and not is_json:
        return tokens_in(name, lines, delimiter)
    with files.reading(name):
        if isinstance(content, dict):
            return Vocab.from_dict(content)
        return _checked_tokens("the vocabulary", content)
