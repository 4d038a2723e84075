"""How a step will run. A transform answers a ``Request`` with a ``Plan``, and that is all that
row calls, the engine and ``explain()`` know of it. ``docs/architecture.md`` has an example.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from wordspan.columns.items import Item
from wordspan.columns.kinds import Kind, Kinds, plain_lists
from wordspan.columns.lists import Column, Columns
from wordspan.columns.strings import Mask
from wordspan.core.backend import backend
from wordspan.core.errors import InputTypeError
from wordspan.core.rows import Cell, RowFunction, as_outputs, is_null, null_row, to_plain

ItemFunction = Callable[[Item], Item]
ColumnFunction = Callable[[Column], Column]


class Mismatch(InputTypeError):
    """A step cannot take its input. The message goes on from the step's name."""


class Request(NamedTuple):
    inputs: Kinds
    kernels: bool  # if false, the plan must run the reference and nothing else

    def expect(
        self, sort: Literal["string", "int", "any"], depth: int = 0, *, deeper: bool = True
    ) -> Kind:
        """The one input, which must hold such items inside ``depth`` lists, or ``deeper``."""
        kind = self.inputs[0]
        if kind.is_open and kind.depth < depth:
            kind = kind._replace(levels=kind.levels + plain_lists(depth - kind.depth))
        if sort != "any" and kind.item is not None and sort not in kind.item:
            fix = "Put it before the step that makes them, or turn them into such items first."
            raise Mismatch(f"takes {'text' if sort == 'string' else 'whole numbers'}. {fix}")
        if kind.depth < depth:
            fix = "Leave it out." if kind.depth else "Tokenize the text first."
            raise Mismatch(f"takes {Kind(None, plain_lists(depth))}. {fix}")
        if kind.depth > depth and not deeper:
            raise Mismatch("takes one text. Wrap it in Each(...) to run it on each item of a list.")
        return kind


@dataclass(frozen=True, eq=False, repr=False)
class ColumnPath:
    """A step on whole chunks. If it raises, the chunk's rows are run to find the row at fault."""

    run: Callable[[Columns], Columns]
    describe: Callable[[], str]
    fallback_for: str = ""  # which rows it may leave to the reference, through ``Column.fallback``
    is_compiled: bool = True  # false if it loops over the texts in Python
    calls_user: bool = False  # a user's function may not expect threads
    # Whether it may return little of its text, and is safe on any bytes. If so, the engine checks
    # only the text that comes out, and tries larger chunks.
    skips_text: Callable[[], bool] = bool
    run_last: Callable[[Columns], Columns] | None = None  # a quicker ``run``, if Arrow comes next

    def __call__(self, columns: Columns, is_last: bool = False) -> Columns:
        results = (self.run_last if is_last and self.run_last else self.run)(columns)
        if results[0].fallback is not None and not self.fallback_for:
            raise RuntimeError("a step left rows to its reference, which its plan does not say")
        return results


@dataclass(frozen=True)
class RowPath:
    """A step that has no column path, and how it runs in place of that, for ``explain()``."""

    how: str


def on_one(function: ColumnFunction) -> Callable[[Columns], Columns]:
    def run(columns: Columns) -> Columns:
        [column] = columns
        return [function(column)]

    return run


def kernel(name: str, function: ColumnFunction, remark: str = "") -> ColumnPath:
    """The column path of a compiled step with one input and one output."""
    return ColumnPath(on_one(function), lambda: f"{name} kernel ({backend()}){remark}")


class Cut(NamedTuple):
    """One text's tokens, their spans in characters, and their tags if the tokenizer has any."""

    tokens: list[Cell]
    starts: list[int]
    ends: list[int]
    tags: list[str] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    outputs: Kinds | None  # None if even their number depends on the data
    row: RowFunction  # on one row's plain values, none of them null
    column: ColumnPath | RowPath
    item: ItemFunction | None = None  # as ``row``, keeping spans and tags; None if it cannot
    finds_spans: bool = False
    aligns: bool = False  # whether it gives a text whose characters can each be traced back
    # Short cuts for a tokenizer that is called on its own, on what is known to be a ``str``.
    tokens: Callable[[str], list[Cell]] | None = None
    cut: Callable[[str], Cut] | None = None

    # Steps leave these out: they are filled in for them.
    name: str = ""  # empty for the step that only parts tags from their tokens
    arity: int | None = None  # the number of inputs, if that is fixed
    steps: tuple[Plan, ...] = ()  # those of a chain

    def flat(self) -> tuple[Plan, ...]:
        return self.steps or (self,)

    def describe(self) -> str:
        if isinstance(self.column, RowPath):
            return self.column.how
        fallback_rows = f"; it falls back to Python for each row {self.column.fallback_for}"
        return self.column.describe() + (fallback_rows if self.column.fallback_for else "")

    def explain(self) -> str:
        if not self.steps:
            return f"{self.name}: {self.describe()}"
        lines, is_typed = [], True
        for step in self.steps:
            doubt = (
                ""
                if is_typed or isinstance(step.column, RowPath)
                else ", if it gets text or tokens"
            )
            lines += [step.explain() + doubt] if step.name else []
            is_typed = step.outputs is not None and all(kind.item for kind in step.outputs)
        return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))

    def allows_threads(self) -> bool:
        """Python code gains nothing from threads."""
        path = self.column
        return isinstance(path, ColumnPath) and path.is_compiled and not path.calls_user


Planner = Callable[[Kinds], Plan]


def check_arity(name: str, arity: int | None, count: int) -> None:
    if arity not in (None, count):
        raise InputTypeError(
            f"{name} takes {arity} input(s), but got {count}. "
            "Pass that many values or columns; to transform several columns, map each in turn."
        )


def inside_lists(function: ItemFunction, levels: int) -> ItemFunction:
    """``function`` on the items that lie ``levels`` down. The lists around them stay."""
    if levels <= 0:
        return function
    inner = inside_lists(function, levels - 1)
    return lambda item: item.holding([i if i.value is None else inner(i) for i in item.value])


def innermost(
    kind: Kind, depth: int, output: Kind, row: RowFunction, item: ItemFunction, path: ColumnPath
) -> Plan:
    """The plan of a step that works on values of ``depth``, inside any further lists.

    ``item`` and ``path`` see only such values. ``row`` gets the whole row.
    """

    def run(column: Column) -> Column:
        if column.kind.depth > depth:
            return column.with_items(run(column.lists.items))
        return path([column])[0]

    lifted = replace(path, run=on_one(run), run_last=None, skips_text=bool)
    return Plan((output,), row, lifted, inside_lists(item, kind.depth - depth))


def chain(steps: Sequence[Plan]) -> Plan:
    """Each step on the outputs of the one before."""
    reason = next((step.column for step in steps if isinstance(step.column, RowPath)), None)
    items = [step.item for step in steps if step.item]
    return Plan(
        steps[-1].outputs,
        _chain_rows(steps),
        reason or _chain_paths(steps),
        item=_in_turn(items) if len(items) == len(steps) else None,
        finds_spans=any(step.finds_spans for step in steps),
        tokens=steps[0].tokens if len(steps) == 1 else None,
        cut=steps[0].cut if len(steps) == 1 else None,
        name=" → ".join(step.name for step in steps if step.name),
        arity=steps[0].arity,
        steps=tuple(steps),
    )


def _in_turn(functions: Sequence[RowFunction]) -> RowFunction:
    first, *rest = functions

    def run(*values: Cell) -> Cell:
        value = first(*values)
        for function in rest:
            value = function(value)
        return value

    return run if rest else first


def _chain_rows(steps: Sequence[Plan]) -> RowFunction:
    def gives_one_plain_value(step: Plan) -> bool:
        kinds = step.outputs or ()
        return len(kinds) == 1 and (kinds[0].depth > 0 or kinds[0].item == "string")

    if all(map(gives_one_plain_value, steps[:-1])):
        return _in_turn([step.row for step in steps])

    def run(*values: Cell) -> Cell:
        result = steps[0].row(*values)
        for step in steps[1:]:
            inputs = [result] if isinstance(result, Item) else [*map(to_plain, as_outputs(result))]
            if any(map(is_null, inputs)):
                return null_row(steps[-1].outputs)
            check_arity(step.name, step.arity, len(inputs))
            result = step.row(*inputs)
        return result

    return run


def _chain_paths(steps: Sequence[Plan]) -> ColumnPath:
    named = [(step.name, step.column) for step in steps if isinstance(step.column, ColumnPath)]
    paths = [path for _, path in named]

    def run(columns: Columns, is_last: bool = False) -> Columns:
        fallback: Mask | None = None
        for number, path in enumerate(paths, 1):
            columns = path(columns, is_last and number == len(paths))
            if (more := columns[0].fallback) is not None:
                fallback = more if fallback is None else fallback | more
                columns = [replace(columns[0], fallback=None), *columns[1:]]
        return (
            columns if fallback is None else [replace(columns[0], fallback=fallback), *columns[1:]]
        )

    return ColumnPath(
        run,
        lambda: ", then ".join(f"{name}: {path.describe()}" for name, path in named if name),
        " or ".join(dict.fromkeys(path.fallback_for for path in paths if path.fallback_for)),
        all(path.is_compiled for path in paths),
        any(path.calls_user for path in paths),
        paths[0].skips_text if len(paths) == 1 else bool,
        lambda columns: run(columns, is_last=True),
    )
