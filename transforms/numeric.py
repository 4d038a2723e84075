"""Numbers from texts, and class vectors from labels."""

import math
import re
import struct
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from typing import Any, ClassVar

from wordspan.core.errors import (
    DataError,
    InputTypeError,
    OptionError,
    check_choice,
    check_count,
    show,
)
from wordspan.core.kinds import Kind, Kinds
from wordspan.core.rows import as_text
from wordspan.core.tracing import Traced
from wordspan.core.transform import RowByRow
from wordspan.transforms.sequences import SequenceTransform, as_list

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_FLOAT_FORMATS = {"float16": "<e", "float32": "<f", "float64": "<d"}
_PYTHON_NAMES = {"int": "int64", "float": "float64"}

# Stricter than int() and float(), which take "1_000" and the digits of other scripts.
_INTEGER = re.compile(r"([+-]?)(\d+)", re.ASCII)
_DECIMAL = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NOT_FINITE = re.compile(r"[+-]?(inf|infinity|nan)", re.ASCII | re.IGNORECASE)
_MAX_DIGITS = 20


@cache
def integer_range(name: str) -> range:
    count = 1 << int(name.rpartition("int")[2])
    return range(count) if name.startswith("u") else range(-count // 2, count // 2)


@dataclass(frozen=True)
class ToNumber(SequenceTransform):
    """Read a text, or each token, as a number of ``data_type``: a name or a NumPy type.

    >>> ToNumber("int8")(["-5", " 007"])
    [-5, 7]
    """

    data_type: Any

    _tracks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        name = str(getattr(self.data_type, "__name__", self.data_type)).lower()
        self._set(data_type=_PYTHON_NAMES.get(name, name))
        check_choice("data_type", self.data_type, [*_INTEGERS, *_FLOAT_FORMATS])

    def apply(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(self.apply, as_list(value, self)))
        text = as_text(value, self)
        return self._float(text) if self.data_type in _FLOAT_FORMATS else self._integer(text)

    def _integer(self, text: str) -> int:
        match = _INTEGER.fullmatch(text.strip())
        if not match:
            is_decimal = _DECIMAL.fullmatch(text.strip())
            fix = "Use data_type='float64'." if is_decimal else "Mend or drop it."
            raise DataError(f"{show(text)} is not a whole number. {fix}")
        number = int(match[1] + (match[2].lstrip("0")[: _MAX_DIGITS + 1] or "0"))
        allowed = integer_range(self.data_type)
        if number not in allowed:
            raise DataError(
                f"{show(text)} is outside {self.data_type}, which runs from {allowed.start} to "
                f"{allowed.stop - 1}. Choose a wider data_type."
            )
        return number

    def _float(self, text: str) -> float:
        bare = text.strip()
        if _NOT_FINITE.fullmatch(bare):
            return float(bare)
        if not _DECIMAL.fullmatch(bare):
            raise DataError(f"{show(text)} is not a number such as 1.5 or 2e-3. Mend or drop it.")
        layout = _FLOAT_FORMATS[self.data_type]
        try:
            number: float = struct.unpack(layout, struct.pack(layout, float(bare)))[0]
        except OverflowError:
            number = math.inf
        if math.isinf(number):
            raise DataError(f"{show(text)} is outside {self.data_type}. Choose a wider data_type.")
        return number

    def _trace(self, row: Traced) -> Traced:
        return Traced(self.apply(row.value), row.source)

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (Kind(self.data_type, inputs[0].depth if inputs[0] else 1),)

    def _column(self, piece: Any) -> Any:
        import numpy as np

        from wordspan.core import arrow
        from wordspan.core.columns import Texts, kind_of
        from wordspan.transforms.layout import token_lists

        if kind_of(piece) == Kind("string", 0):
            texts = Texts.of(piece)
            present = np.ones(len(texts), np.bool_) if texts.valid is None else texts.valid
            numbers = np.zeros(len(texts), self.data_type)
            numbers[present] = self._parse(texts.slices()[present].gather())
            return arrow.from_numbers(numbers, texts.valid)
        lists = token_lists(piece)
        return replace(lists, items=self._parse(lists.items.gather()))

    def _parse(self, texts: Any) -> Any:
        import numpy as np
        import pyarrow as pa

        from wordspan.core import arrow

        is_float = self.data_type in _FLOAT_FORMATS
        # Arrow reads more than the definition does, such as 0x10, so it sees only these bytes.
        plain = b"0123456789-" + (b"+.eE" if is_float else b"")
        if texts.data[: texts.offsets[-1]].tobytes().translate(None, plain):
            raise RowByRow
        # Up to 18 digits always fit int64; longer numbers are left to the definition.
        widest = "float64" if is_float else "int64"
        if not is_float and np.diff(texts.offsets).max(initial=0) >= _MAX_DIGITS - 1:
            raise RowByRow
        try:
            parsed = arrow.numbers_in(texts.to_arrow().cast(widest), widest)
        except pa.ArrowInvalid:
            raise RowByRow from None
        with np.errstate(over="ignore", under="ignore"):
            numbers = parsed.astype(self.data_type)
        if not (np.isfinite(numbers) if is_float else numbers == parsed).all():
            raise RowByRow
        return numbers


@dataclass(frozen=True)
class OneHot(SequenceTransform):
    """A vector of ``num_classes`` for a label, or for each label of a list.

    >>> OneHot(4, smoothing_rate=0.5)(1)
    [0.125, 0.625, 0.125, 0.125]
    """

    num_classes: int
    smoothing_rate: float = 0.0

    _tracks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        rate: Any = self.smoothing_rate
        if isinstance(rate, bool) or not isinstance(rate, Real):
            raise InputTypeError(f"smoothing_rate is {show(rate)}; pass a number from 0 to 1.")
        if not 0 <= float(rate) <= 1:
            raise OptionError(f"smoothing_rate is {rate}; it must be from 0 to 1.")
        classes = check_count("num_classes", self.num_classes)
        self._set(num_classes=classes, smoothing_rate=float(rate))

    def _off_and_on(self) -> tuple[float, float]:
        off = self.smoothing_rate / self.num_classes
        return (off, 1 - self.smoothing_rate + off) if self.smoothing_rate else (0, 1)

    def apply(self, label: Any) -> list[Any]:
        if isinstance(label, list | tuple):
            return list(map(self.apply, as_list(label, self)))
        if type(label) is not int:
            raise InputTypeError(
                f"OneHot takes whole numbers, not the {type(label).__name__} {show(label)}. "
                "Convert the labels first, with Lookup or ToNumber."
            )
        if not 0 <= label < self.num_classes:
            raise DataError(
                f"label {label} is outside 0 to {self.num_classes - 1}. Number the classes from 0, "
                "and make num_classes larger than every label."
            )
        off, on = self._off_and_on()
        vector = [off] * self.num_classes
        vector[label] = on
        return vector

    def _trace(self, row: Traced) -> Traced:
        return Traced(self.apply(row.value), row.source)

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        kind = inputs[0]
        if kind is None:
            return (None,)
        whole = kind.item if kind.item in _INTEGERS else "int32"
        return (Kind("float64" if self.smoothing_rate else whole, kind.depth + 1),)

    def _column(self, piece: Any) -> Any:
        import numpy as np

        from wordspan.core import arrow
        from wordspan.core.columns import Lists, kind_of, offsets_from
        from wordspan.transforms import layout

        kind = kind_of(piece)
        if kind is None or kind.item not in _INTEGERS or not self._is_columnar():
            raise RowByRow
        if kind.depth:
            lists = Lists.of(piece)
            rows = layout.even_rows(len(lists.items), self.num_classes)
            return replace(lists, items=Lists(rows, self._vectors(lists.items)))
        array = arrow.decoded(piece)
        valid = arrow.valid_of(array)
        present = np.ones(len(array), np.bool_) if valid is None else valid
        rows = offsets_from(present * layout.wide(self.num_classes))
        return Lists(rows, self._vectors(arrow.numbers_in(array, kind.item)[present]), valid)

    def _vectors(self, labels: Any) -> Any:
        import numpy as np

        if len(labels) and not 0 <= int(labels.min()) <= int(labels.max()) < self.num_classes:
            raise RowByRow
        off, on = self._off_and_on()
        dtype = np.float64 if self.smoothing_rate else labels.dtype
        vectors = np.full((len(labels), self.num_classes), off, dtype)
        vectors[np.arange(len(labels)), labels] = on
        return vectors.ravel()
