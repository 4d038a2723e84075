"""Pretrained word vectors, and looking tokens up in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordspan.columns.items import Item
from wordspan.columns.lists import Column, Lists
from wordspan.core.base_transform import Transform
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    UnknownTokenError,
    check_count,
    check_flag,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.plan import Plan, Request, innermost, kernel
from wordspan.core.rows import Cell
from wordspan.core.values import Value, set_options
from wordspan.io.paths import StrPath
from wordspan.io.words.word_files import Errors, WordReader
from wordspan.transforms.sequences import filling
from wordspan.transforms.sequences.plans import as_tokens, check_text, on_lists
from wordspan.transforms.vocab.vector_files import read_vectors

Floats = NDArray[np.float32]


def _as_floats(option: str, values: Cell) -> Floats:
    try:
        if isinstance(values, bytes):
            floats = np.frombuffer(values, "<f4")
        else:
            with np.errstate(over="ignore"):
                floats = np.asarray(values).astype("<f4", casting="same_kind")
    except (TypeError, ValueError):
        raise InputTypeError(f"{option} is {show(values)}; pass numbers in even rows.") from None
    if not np.isfinite(floats).all():
        raise OptionError(f"{option} holds NaN or a number beyond float32; replace it.")
    return floats


class Vectors(Value):
    """A float32 vector per token. ``values`` has a row per token, or is their bytes.

    Args:
        tokens: Distinct strings.
        values: A matrix with a row for each token, or its bytes as little-endian float32.
        dimension: The length of a vector, where ``values`` does not show it.

    Returns:
        A table with ``len``, ``in`` and ``vectors[token]``, for ``ToVectors``.

    Example:
        >>> import wordspan as ws
        >>> ws.Vectors(["a", "b"], [[1, 2], [3, 4]])["b"].tolist()
        [3.0, 4.0]
    """

    def __init__(self, tokens: Iterable[str], values: Cell, dimension: int | None = None) -> None:
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise InputTypeError(f"tokens is {show(tokens)}; pass a list, or use from_file.")
        self._tokens = tuple(check_text("a token", token) for token in tokens)
        floats = _as_floats("values", values)
        if dimension is None and floats.ndim == 2:
            dimension = floats.shape[1]
        self._dimension = check_count("dimension", 1 if dimension is None else dimension)
        shape = (len(self._tokens), self._dimension)
        if floats.shape not in (shape, (shape[0] * shape[1],)):
            raise OptionError(f"values has shape {floats.shape}; pass a row per token: {shape}.")
        self._values = values if isinstance(values, bytes) else floats.tobytes()
        self._positions = {token: place for place, token in enumerate(self._tokens)}
        if len(self._positions) < len(self._tokens):
            [(token, count)] = Counter(self._tokens).most_common(1)
            raise OptionError(f"tokens holds {show(token)} {count} times; keep one.")

    @classmethod
    def from_file(
        cls,
        file_path: StrPath,
        max_vectors: int | None = None,
        *,
        encoding: str | None = None,
        errors: Errors = "strict",
    ) -> Self:
        """Read a GloVe, word2vec or fastText text file, or its first ``max_vectors`` tokens.

        Args:
            file_path: The file, which may be compressed. Binary ``.bin`` files are not read.
                Its header is optional. A token may hold spaces, unless its last word is a number.
            max_vectors: Stop after this many tokens.
            encoding: The encoding of the file. By default it is detected.
            errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
                in their place, and ``"skip"`` leaves the line out.

        Returns:
            The vectors, in the file's order. A repeated token keeps its first one.

        Example:
            >>> import wordspan as ws
            >>> with open("tiny.vec", "w") as file:
            ...     print("to 1 0.5", file=file)
            >>> ws.Vectors.from_file("tiny.vec")
            Vectors(1 tokens, dimension 2)
        """
        limit = None if max_vectors is None else check_count("max_vectors", max_vectors)
        return cls(*read_vectors(file_path, limit, WordReader(encoding, errors)))

    @property
    def tokens(self) -> list[str]:
        """The tokens, in the order of their vectors.

        Returns:
            A new list.

        Example:
            >>> import wordspan as ws
            >>> ws.Vectors(["a"], [[1, 2]]).tokens
            ['a']
        """
        return list(self._tokens)

    @property
    def dimension(self) -> int:
        """The length of each vector.

        Returns:
            The number of values that a token has.

        Example:
            >>> import wordspan as ws
            >>> ws.Vectors(["a"], [[1, 2]]).dimension
            2
        """
        return self._dimension

    @property
    def matrix(self) -> Floats:
        """A read-only array with a row per token.

        Returns:
            ``float32`` values that share the table's memory.

        Example:
            >>> import wordspan as ws
            >>> ws.Vectors(["a"], [[1, 2]]).matrix.shape
            (1, 2)
        """
        return np.frombuffer(self._values, "<f4").reshape(len(self), self._dimension)

    def __len__(self) -> int:
        return len(self._tokens)

    def __iter__(self) -> Cell:
        return iter(self._tokens)

    def __contains__(self, token: object) -> bool:
        return token in self._positions

    def __getitem__(self, token: str) -> Floats:
        if token not in self._positions:
            raise UnknownTokenError(f"{show(token)} has no vector; ToVectors has a fallback.")
        vector: Floats = self.matrix[self._positions[token]]
        return vector

    def __repr__(self) -> str:
        return f"Vectors({len(self):,} tokens, dimension {self._dimension})"

    def _options(self) -> dict[str, Cell]:
        return {"tokens": self._tokens, "values": self._values, "dimension": self._dimension}


@dataclass(frozen=True)
class ToVectors(Transform):
    """Each token's vector. An unknown token gets ``unk_init``, by default zeros.

    Args:
        vectors: The tokens and their vectors.
        unk_init: The vector of a token that has none.
        lower_case_backup: Try an unknown token again in lower case first.

    Returns:
        A transform from a list of tokens to a list of ``float32`` vectors.

    Example:
        >>> import wordspan as ws
        >>> ws.ToVectors(ws.Vectors(["a"], [[1, 2]]))(["a", "b"])
        [[1.0, 2.0], [0.0, 0.0]]
    """

    vectors: Vectors
    unk_init: Sequence[float] | None = None
    lower_case_backup: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.vectors, Vectors):
            raise InputTypeError(f"vectors is {show(self.vectors)}; pass Vectors.from_file(path).")
        check_flag("lower_case_backup", self.lower_case_backup)
        if self.unk_init is not None:
            unknown = _as_floats("unk_init", self.unk_init)
            if unknown.shape != (self.vectors.dimension,):
                raise OptionError(
                    f"unk_init is {show(self.unk_init)}; pass {self.vectors.dimension} numbers, "
                    "as many as each vector has."
                )
            set_options(self, unk_init=tuple(unknown.tolist()))

    @cached_property
    def __unknown(self) -> Floats:
        return np.array(self.unk_init or [0] * self.vectors.dimension, np.float32)

    def __embed(self, tokens: list[str]) -> Floats:
        find = self.vectors._positions.get
        positions = np.fromiter((find(token, -1) for token in tokens), np.intp, len(tokens))
        if self.lower_case_backup:
            for place in np.flatnonzero(positions < 0).tolist():
                positions[place] = find(tokens[place].lower(), -1)
        if not self.vectors:
            return np.tile(self.__unknown, (len(tokens), 1))
        found: Floats = self.vectors.matrix[positions]
        found[positions < 0] = self.__unknown
        return found

    def apply(self, tokens: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = on_lists(self.__vectors)(tokens)
        return vectors

    def __vectors(self, tokens: Cell) -> Cell:
        return self.__embed(as_tokens(tokens, self)).tolist()

    def __wordspan_plan__(self, request: Request) -> Plan:
        def column(tokens: Column) -> Column:
            distinct, codes = tokens.strings.distinct()
            rows = filling.even_rows(len(tokens), self.vectors.dimension)
            numbers = self.__embed(distinct.tolist()).take(codes, axis=0).ravel()
            return tokens.holding(Lists(rows, Column(numbers)))

        kind = request.expect("string", 1)
        return innermost(
            kind,
            0,
            kind._replace(item="float32", levels=(*kind.levels, "vector")),
            on_lists(self.__vectors, kind.depth),
            lambda token: token.holding(Item.of(self.__vectors([token.value])[0]).value),
            kernel("hash table", column),
        )
