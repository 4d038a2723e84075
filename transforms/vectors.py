"""Pretrained word vectors, and looking tokens up in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    UnknownTokenError,
    check_count,
    check_flag,
    show,
)
from wordspan.core.kinds import Kind, Kinds
from wordspan.core.tracing import Traced
from wordspan.core.values import Value
from wordspan.files.paths import StrPath
from wordspan.transforms.sequences import SequenceTransform, as_tokens, check_text
from wordspan.transforms.vector_files import read_vectors

Floats = NDArray[np.float32]


def _as_floats(option: str, values: Any) -> Floats:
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

    >>> Vectors(["a", "b"], [[1, 2], [3, 4]])["b"].tolist()
    [3.0, 4.0]
    """

    def __init__(self, tokens: Iterable[str], values: Any, dimension: int | None = None) -> None:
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
        cls, file_path: StrPath, max_vectors: int | None = None, *, encoding: str | None = None
    ) -> Self:
        """Read a GloVe, word2vec or fastText text file, or its first ``max_vectors`` tokens."""
        limit = None if max_vectors is None else check_count("max_vectors", max_vectors)
        return cls(*read_vectors(file_path, limit, encoding))

    @property
    def tokens(self) -> list[str]:
        """The tokens, in the order of their vectors."""
        return list(self._tokens)

    @property
    def dimension(self) -> int:
        """The length of each vector."""
        return self._dimension

    @property
    def matrix(self) -> Floats:
        """A read-only array with a row per token."""
        return np.frombuffer(self._values, "<f4").reshape(len(self), self._dimension)

    def __len__(self) -> int:
        return len(self._tokens)

    def __iter__(self) -> Any:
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

    def _options(self) -> dict[str, Any]:
        return {"tokens": self._tokens, "values": self._values, "dimension": self._dimension}


@dataclass(frozen=True)
class ToVectors(SequenceTransform):
    """Each token's vector. An unknown token gets ``unk_init``, by default zeros.

    With ``lower_case_backup``, an unknown token is first tried again in lower case.
    """

    vectors: Vectors
    unk_init: Sequence[float] | None = None
    lower_case_backup: bool = False

    _tracks: ClassVar[bool] = True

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
            self._set(unk_init=tuple(unknown.tolist()))

    @cached_property
    def _unknown(self) -> Floats:
        return np.array(self.unk_init or [0] * self.vectors.dimension, np.float32)

    def _embed(self, tokens: list[str]) -> Floats:
        find = self.vectors._positions.get
        positions = np.fromiter((find(token, -1) for token in tokens), np.intp, len(tokens))
        if self.lower_case_backup:
            for place in np.flatnonzero(positions < 0).tolist():
                positions[place] = find(tokens[place].lower(), -1)
        if not self.vectors:
            return np.tile(self._unknown, (len(tokens), 1))
        found: Floats = self.vectors.matrix[positions]
        found[positions < 0] = self._unknown
        return found

    def apply(self, tokens: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = self._embed(as_tokens(tokens, self)).tolist()
        return vectors

    def _trace(self, row: Traced) -> Traced:
        return Traced(self.apply(row.value), row.source)

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (Kind("float32", 2),)

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Lists
        from wordspan.transforms import layout

        lists = layout.token_lists(piece)
        rows = layout.even_rows(len(lists.items), self.vectors.dimension)
        return replace(lists, items=Lists(rows, self._embed(lists.items.tolist()).ravel()))
