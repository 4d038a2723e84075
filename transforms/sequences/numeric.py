"""Numbers from texts, and class vectors from labels."""

from __future__ import annotations

import math
import re
import struct
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from typing import Literal, get_args

from wordspan.columns.items import Item
from wordspan.columns.lists import Column, Lists
from wordspan.core.base_transform import Transform
from wordspan.core.errors import (
    DataError,
    InputTypeError,
    OptionError,
    check_choice,
    check_count,
    show,
)
from wordspan.core.imports import np
from wordspan.core.limits import MAX_ROW_ITEMS
from wordspan.core.plan import Plan, Request, innermost, kernel
from wordspan.core.rows import Cell, as_text
from wordspan.core.values import set_options
from wordspan.patterns.classes import runs_of
from wordspan.transforms.sequences import filling
from wordspan.transforms.sequences.plans import ARRAYS, as_list

IntegerType = Literal["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
NumberType = IntegerType | Literal["float16", "float32", "float64"]

_INTEGERS = get_args(IntegerType)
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
class ToNumber(Transform):
    """Read a text, or each token, as a number of ``data_type``: a name or a NumPy type.

    Args:
        data_type: ``int8`` to ``uint64``, or ``float16`` to ``float64``. A text that is not such
            a number, or does not fit, is an error. It takes ASCII digits, a sign and spaces around
            them; for floats also a point, an exponent, ``inf`` and ``nan``.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.ToNumber("int8")(["-5", " 007"])
        [-5, 7]
    """

    data_type: NumberType

    def __post_init__(self) -> None:
        if isinstance(self.data_type, int | list | tuple):
            check_choice("data_type", self.data_type, [*_INTEGERS, *_FLOAT_FORMATS])
        name = str(getattr(self.data_type, "__name__", self.data_type)).lower()
        set_options(self, data_type=_PYTHON_NAMES.get(name, name))
        check_choice("data_type", self.data_type, [*_INTEGERS, *_FLOAT_FORMATS])

    def apply(self, value: Cell) -> Cell:
        if isinstance(value, list | tuple):
            return list(map(self.apply, as_list(value, self)))
        text = as_text(value, self)
        return self.__float(text) if self.data_type in _FLOAT_FORMATS else self.__integer(text)

    def __integer(self, text: str) -> int:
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

    def __float(self, text: str) -> float:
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

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("string")
        path = kernel(ARRAYS, self.__of_column)
        return innermost(
            kind,
            0,
            kind._replace(item=self.data_type),
            self.apply,
            lambda token: token.holding(self.apply(token.value)),
            replace(path, fallback_for="whose numbers are very long, or not in plain digits"),
        )

    def __of_column(self, column: Column) -> Column:
        from wordspan.columns import arrow, conversion  # these import pyarrow at once

        texts, is_float = column.strings, self.data_type in _FLOAT_FORMATS
        # Arrow reads more than the reference does, such as 0x10, so it sees only these characters.
        is_plain = texts.are_runs_of(runs_of("[0-9+.eE-]" if is_float else "[0-9-]"))
        if not is_float:  # up to 18 digits always fit int64
            is_plain = is_plain & (texts.ends - texts.starts < _MAX_DIGITS - 1)
        plain = texts if is_plain.all() else texts.take(np.flatnonzero(is_plain))
        widest = "float64" if is_float else "int64"
        parsed = np.zeros(len(texts), widest)
        parsed[is_plain] = arrow.numbers_in(conversion.to_arrow(Column(plain)).cast(widest), widest)
        with np.errstate(over="ignore", under="ignore"):
            numbers = parsed.astype(self.data_type)
        if not (np.isfinite(numbers) if is_float else numbers == parsed).all():
            raise DataError(f"a number is outside {self.data_type}")
        return replace(column.holding(numbers), fallback=None if plain is texts else ~is_plain)


@dataclass(frozen=True)
class OneHot(Transform):
    """A vector of ``num_classes`` for a label, or for each label of a list.

    Args:
        num_classes: The length of a vector. Labels run from 0 to one below it.
        smoothing_rate: The share, from 0 to 1, that is spread evenly over all classes.

    Returns:
        A transform that gives the labels' integer type, or ``float64`` with smoothing.

    Example:
        >>> import wordspan as ws
        >>> ws.OneHot(4, smoothing_rate=0.5)(1)
        [0.125, 0.625, 0.125, 0.125]
    """

    num_classes: int
    smoothing_rate: float = 0.0

    def __post_init__(self) -> None:
        rate: Cell = self.smoothing_rate
        if isinstance(rate, bool) or not isinstance(rate, Real):
            raise InputTypeError(f"smoothing_rate is {show(rate)}; pass a number from 0 to 1.")
        if rate < 0 or not rate <= 1:
            raise OptionError(f"smoothing_rate is {show(rate)}; it must be from 0 to 1.")
        classes = check_count("num_classes", self.num_classes, maximum=MAX_ROW_ITEMS)
        set_options(self, num_classes=classes, smoothing_rate=float(rate))

    def __off_and_on(self) -> tuple[float, float]:
        off = self.smoothing_rate / self.num_classes
        return (off, 1 - self.smoothing_rate + off) if self.smoothing_rate else (0, 1)

    def apply(self, label: Cell) -> list[Cell]:
        if isinstance(label, list | tuple):
            return list(map(self.apply, as_list(label, self)))
        if type(label) is not int:
            raise InputTypeError(
                f"OneHot takes whole numbers, not the {type(label).__name__} {show(label)}. "
                "Convert the labels first, with Lookup or ToNumber."
            )
        if not 0 <= label < self.num_classes:
            raise DataError(
                f"label {show(label)} is outside 0 to {self.num_classes - 1}. Number the "
                "classes from 0, and make num_classes larger than every label."
            )
        off, on = self.__off_and_on()
        vector = [off] * self.num_classes
        vector[label] = on
        return vector

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("int")
        item = "float64" if self.smoothing_rate else kind.item
        return innermost(
            kind,
            0,
            kind._replace(item=item, levels=(*kind.levels, "vector")),
            self.apply,
            lambda label: label.holding(Item.of(self.apply(label.value)).value),
            kernel(ARRAYS, self.__of_column),
        )

    def __of_column(self, column: Column) -> Column:
        labels = column.numbers
        if len(labels) and not 0 <= int(labels.min()) <= int(labels.max()) < self.num_classes:
            raise DataError("a label is outside the classes")
        rows, (off, on) = filling.even_rows(len(labels), self.num_classes), self.__off_and_on()
        vectors = np.full(rows[-1], off, np.float64 if self.smoothing_rate else labels.dtype)
        vectors[rows[:-1] + labels.astype(np.int64)] = on
        return column.holding(Lists(rows, Column(vectors)))
