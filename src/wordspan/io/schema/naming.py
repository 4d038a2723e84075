"""Which columns a transform reads, and where its outputs go."""

from collections.abc import Iterable, Sequence

from wordspan.core.errors import (
    ColumnError,
    InputTypeError,
    keyword,
    option,
    refuse_mapping_of_texts,
    show,
)
from wordspan.io.schema.column_choice import find_column, listed

Names = str | Sequence[str]


def as_names(option_name: str, names: Names | None) -> tuple[str, ...] | None:
    if names is None:
        return None
    refuse_mapping_of_texts(option_name, names)
    given = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)
    texts = tuple(name for name in given if isinstance(name, str))
    if not texts or len(texts) < len(given):
        raise InputTypeError(
            option(option_name) + f" is {show(names)}; pass a column's name or a list of names."
        )
    return texts


def find_inputs(wanted: Sequence[str] | None, present: list[str]) -> list[str]:
    if wanted is not None:
        return [find_column(name, present) for name in wanted]
    if len(present) != 1:
        raise ColumnError(
            f"the columns are {listed(present)}; choose with " + keyword("input_columns") + "."
        )
    return present


def name_outputs(
    inputs: Sequence[str], wanted: Sequence[str] | None, count: int, present: list[str]
) -> list[str]:
    """Outputs replace their inputs, unless they have names of their own."""
    names = list(inputs if wanted is None else wanted)
    if len(set(names)) != count or len(names) != count:
        raise ColumnError(
            f"the transform gives {count} column(s), which cannot be named {listed(names)}; "
            f"pass {count} distinct name(s) as " + keyword("output_columns") + "."
        )
    for name in names:
        if name in present and name not in inputs:
            raise ColumnError(
                f"there is already a column {name!r}, which would be lost; "
                "choose another name for the output."
            )
    return names
