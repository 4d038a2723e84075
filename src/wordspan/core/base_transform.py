"""The one interface: a transform is a value that maps a row, or a column of rows."""

from __future__ import annotations

import dataclasses
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from inspect import CO_VARARGS
from typing import TYPE_CHECKING

from wordspan.columns.items import Item
from wordspan.columns.kinds import IDS, TEXT, TOKENS, UNKNOWN, Kind, Kinds, plain_lists
from wordspan.core import offsets
from wordspan.core.arguments import check_arguments
from wordspan.core.backend import has_kernels, why_no_kernels
from wordspan.core.display import Lines, short_repr, shortened
from wordspan.core.errors import InputTypeError, OptionError, check_choice, show
from wordspan.core.forking import cached_property
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.core.offsets import Unit
from wordspan.core.plan import ColumnPath, Mismatch, Plan, Planner, Request, RowPath, check_arity
from wordspan.core.rows import Cell, RowFunction, call_row, kind_of_array, kind_of_rows, name_of
from wordspan.core.type_hints import AnyOutputs, SeveralOutputs
from wordspan.core.values import Stored, attributes_of, is_built_in, options_of

_SURELY_FITS = MAX_ROW_BYTES // 4  # a text of fewer characters needs no check of its size


class Transform(Stored, AnyOutputs):
    """Base of all transforms. Write ``apply``, and make options frozen dataclass fields.

    A subclass gets row and column calls, nulls, equality and pickling. Its own attributes may
    have any name but those of the public methods.

    Example:
        >>> import wordspan as ws
        >>> from dataclasses import dataclass
        >>> @dataclass(frozen=True)
        ... class Repeat(ws.Transform):
        ...     times: int = 2
        ...     def apply(self, text):
        ...         return text * self.times
        >>> Repeat().batch(["ab", None])
        ['abab', None]
    """

    def apply(self, *values: Cell, **_: Cell) -> Cell:
        """The reference, for one row: plain values in, and a value or a tuple of them out.

        Args:
            *values: One value for each input column. None of them is null.

        Returns:
            The row's result, or a tuple with one result for each output column.

        Example:
            >>> import wordspan as ws
            >>> ws.Lowercase().apply("Tide")
            'tide'
        """
        raise NotImplementedError(f"{type(self).__name__} must define apply(self, *values).")

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        # A dataclass keeps a ``__repr__`` that its class already has.
        if is_built_in(cls) and cls.__repr__ in (object.__repr__, short_repr):
            cls.__repr__ = short_repr  # type: ignore[method-assign]

    if not TYPE_CHECKING:  # type_hints.py has their signatures

        def __new__(cls, *positional, **named):
            if (positional or named) and (is_built_in(cls) or cls.__init__ is object.__init__):
                check_arguments(cls, positional, named)
            return super().__new__(cls)

        def __call__(self, *values):
            """Transform one row.

            Args:
                *values: One value for each input: a text, a list, a NumPy array or a null.

            Returns:
                The result, or a tuple of them. Arrays give arrays, and a null gives null. Polars
                expressions give an expression, in which several outputs are a struct.

            Example:
                >>> import wordspan as ws
                >>> ws.SimpleSpaceSplit()("to be")
                ['to', 'be']
            """
            if len(values) == 1 and type(text := values[0]) is str and len(text) < _SURELY_FITS:
                return self.__on_text(text)
            expression = getattr(sys.modules.get("polars"), "Expr", None)
            if expression and any(isinstance(value, expression) for value in values):
                from wordspan.core.expressions import polars_expression

                return polars_expression(planner(self), partial(output_names, self), values)
            return _call(planner(self), values)

        def batch(self, *columns, threads=None):
            """Transform whole columns, and give back the kind of column that came in.

            Args:
                *columns: One for each input: a list or other iterable, a NumPy array, a pandas
                    or Polars ``Series``, or an Arrow array. Arrow and Polars are the fastest.
                threads: How many threads may work. The default is all cores. It never changes
                    the result.

            Returns:
                A column with one result for each row, or a tuple of such columns.

            Example:
                >>> import wordspan as ws
                >>> ws.SimpleSpaceSplit().batch(["to be", "", None])
                [['to', 'be'], [], None]
            """
            from wordspan.core.containers import run_batch  # a call on one text needs no engine

            return run_batch(planner(self), columns, threads)

    def reference(self, *values: Cell) -> Cell:
        """Transform one row by the plain-Python reference: the same result, slowly.

        Args:
            *values: As for a call.

        Returns:
            What a call gives, worked out without any kernel.

        Example:
            >>> import wordspan as ws
            >>> ws.UnicodeWordTokenizer().reference("Don't go!")
            ["Don't", 'go', '!']
        """
        return _call(planner(self, kernels=False), values)

    def with_offsets(self, unit: Unit = "char") -> WithOffsets:
        """A transform that gives ``(tokens, starts, ends)``, in ``"char"`` or ``"byte"``.

        Args:
            unit: Whether positions count characters or bytes of UTF-8.

        Returns:
            A transform whose half-open spans index the text that the caller passed. After
            ``with_tags()`` it gives ``(tokens, tags, starts, ends)``.

        Example:
            >>> import wordspan as ws
            >>> ws.Compose([ws.CaseFold(), ws.SimpleSpaceSplit()]).with_offsets()("Maße ab")
            (['masse', 'ab'], [0, 5], [4, 7])
        """
        return WithOffsets(self, unit)

    def explain(self) -> str:
        """Say which path runs, and why if it is not a kernel.

        Returns:
            A line for each step of the plan that a column gets. A compiled step says "kernel",
            and any other says "row by row".

        Example:
            >>> import wordspan as ws
            >>> print(ws.Compose([ws.SimpleSpaceSplit(), len]).explain())
            1. SimpleSpaceSplit: vector kernel (...)
            2. len: Python, row by row (it is a plain callable)
        """
        return Lines(_usual_plan(self, has_kernels()).explain())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file with every option, word and vocabulary. ``load`` reads it.

        Args:
            path: The file. It is replaced all at once, or not at all.

        Example:
            >>> import wordspan as ws
            >>> ws.Truncate(8).save("short.json")
            >>> ws.load("short.json")
            Truncate(max_seq_len=8)
        """
        from wordspan.serialize.files import save_pipeline  # most programs never save

        save_pipeline(self, path)

    def __wordspan_plan__(self, request: Request) -> Plan:
        """The one method that a built-in step overrides to be fast, typed and traceable."""
        return Plan(None, self.apply, RowPath("Python, row by row (it is defined in Python)"))

    # Names that begin with two underscores get their class's name put before them, so they
    # cannot collide with a subclass's. Transforms have no other private names.

    @cached_property
    def __plans(self) -> dict[tuple[Request, bool], Plan]:
        return {}

    @cached_property
    def __on_text(self) -> RowFunction:
        plan = planner(self)((TEXT,))
        return plan.tokens or plan.row

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and attributes_of(other) == attributes_of(self)

    def __hash__(self) -> int:
        return hash((type(self), *options_of(self).values()))


def _plans_of(transform: Transform) -> dict[tuple[Request, bool], Plan]:
    """By request, and by whether the plan is for the caller and not for a chain."""
    return transform._Transform__plans  # type: ignore[attr-defined, no-any-return]


def plan_of(transform: Transform, request: Request) -> Plan:
    """A step's plan as a part of a chain, where tokens and their tags are still one column."""
    plans = _plans_of(transform)
    if (request, False) not in plans:
        name, arity = name_of(transform), _arity_of(transform)
        check_arity(name, arity, len(request.inputs))
        plan = _planning_class(transform).__wordspan_plan__(transform, request)
        if not plan.steps:
            plan = dataclasses.replace(plan, name=name, arity=arity, row=_row_of(plan, request))
        if not plan.steps and not request.kernels and isinstance(plan.column, ColumnPath):
            column = RowPath(f"Python reference, row by row ({why_no_kernels()})")
            plan = dataclasses.replace(plan, column=column)
        plans[request, False] = plan
    return plans[request, False]


def planner(transform: Transform, *, kernels: bool = True) -> Planner:
    """Gives the plan for inputs that come from the caller, and whose outputs go there."""

    def plan_for(inputs: Kinds) -> Plan:
        plans, request = _plans_of(transform), Request(inputs, kernels and has_kernels())
        if (request, True) not in plans:
            try:
                plan = offsets.with_plain_outputs(plan_of(transform, request))
            except Mismatch as mismatch:
                # Nulls and empty lists may still pass, and an error should name its row.
                plan = plan_of(transform, request._replace(inputs=(UNKNOWN,) * len(inputs)))
                plan = offsets.with_plain_outputs(plan)
                plan = dataclasses.replace(
                    plan, column=RowPath(f"row by row (it {mismatch})"), steps=()
                )
            plans[request, True] = plan
        return plans[request, True]

    return plan_for


def outputs_of(transform: Transform, *inputs: Kind) -> Kinds | None:
    return planner(transform, kernels=False)(inputs).outputs


def _call(plan_for: Planner, values: tuple[Cell, ...]) -> Cell:
    plan = plan_for(tuple(TEXT if type(v) is str else kind_of_array(v) for v in values))
    return call_row(plan.row, plan.outputs, values)


def usual_inputs(transform: Transform, kernels: bool = False) -> Kinds:
    """The simplest input that the transform takes."""
    errors = []
    for inputs in [(TEXT,), (TOKENS,), (IDS,), (TOKENS, TOKENS), (TOKENS.listed(),), (UNKNOWN,)]:
        try:
            plan_of(transform, Request(inputs, kernels))
        except InputTypeError as error:
            errors.append(error)
        else:
            return inputs
    # What is wrong inside a chain says more than that its first step takes no text.
    inner = (error for error in errors if not isinstance(error, Mismatch))
    raise next(inner, InputTypeError(f"{name_of(transform)} {errors[0]}"))


def _usual_plan(transform: Transform, kernels: bool) -> Plan:
    return plan_of(transform, Request(usual_inputs(transform, kernels), kernels))


def output_names(transform: Transform, types: Sequence[object]) -> Sequence[str]:
    """For several outputs of these Arrow types, as the fields of a struct."""
    last = getattr(transform, "transforms", [transform])[-1]
    if own := getattr(last, "__wordspan_outputs__", None):
        return tuple(own)
    first = "tokens" if "string" in str(types[0]) else "ids"
    second = {"string": "tags", "double": "weights"}.get(str(types[1]).strip(">").split()[-1])
    if isinstance(last, WithOffsets):
        return [first, *[second or "tags"] * (len(types) - 3), "starts", "ends"]
    if second and len(types) == 2 and is_built_in(type(last)) and not isinstance(last, Function):
        return [first, second]
    return [f"output_{number}" for number in range(len(types))]


def defining_class(transform: Transform, method: str) -> type | None:
    return next((cls for cls in type(transform).__mro__ if method in vars(cls)), None)


def _planning_class(transform: Transform) -> type[Transform]:
    """A user's reference must not be bypassed by the plan that it inherits, even in a mixin."""
    classes = type(transform).__mro__
    planned = classes.index(defining_class(transform, "__wordspan_plan__") or Transform)
    for method in ("apply", "spans"):
        ours = [cls for cls in classes if method in vars(cls) and is_built_in(cls)]
        theirs = [vars(cls) for cls in classes[:planned] if not is_built_in(cls)]
        newest = next((own[method] for own in [vars(transform), *theirs] if method in own), None)
        if ours and newest and all(newest is not vars(cls)[method] for cls in ours):
            return ours[-1]
    return type(transform)


def _arity_of(transform: Transform) -> int | None:
    """Built-in transforms take a fixed number of inputs."""
    if not is_built_in(defining_class(transform, "apply") or Transform) or "apply" in vars(
        transform
    ):
        return None
    code = type(transform).apply.__code__
    return None if code.co_flags & CO_VARARGS else code.co_argcount - 1


def _row_of(plan: Plan, request: Request) -> RowFunction:
    """A row with tags passes from step to step as an ``Item``."""
    step, gets_item = plan.item, any(kind.tagged for kind in request.inputs)
    gives_item = bool(plan.outputs and plan.outputs[0].tagged)
    if step is None or not (gets_item or gives_item):
        return plan.row
    if not gets_item:
        return lambda value: step(Item.of(value))
    return step if gives_item else lambda item: step(item).plain()


@dataclasses.dataclass(frozen=True)
class WithOffsets(SeveralOutputs, Transform):
    """What ``transform.with_offsets(unit)`` gives."""

    transform: Transform
    unit: Unit

    __wordspan_wraps__ = "transform"

    def __post_init__(self) -> None:
        check_choice("unit", self.unit, ("char", "byte"))
        plan = _usual_plan(self.transform, kernels=False)
        steps = [step for step in plan.flat() if step.name]
        lost = [step for step in steps if step.item is None]
        if not lost and not plan.finds_spans:
            raise OptionError(
                f"{name_of(self.transform)} has no tokenizer, so there are no offsets. "
                "Compose it with one."
            )
        # A token may change and keep its span, but a whole row's span would say nothing.
        lost += [s for s in steps if s.outputs and not s.outputs[0].depth and not s.aligns]
        if lost:
            raise OptionError(
                f"{lost[0].name} cannot track offsets. Ask for offsets on the steps before it, or "
                "write it as a subclass of Tokenizer, or as MapTokens after the tokenizer."
            )

    @property
    def __wordspan_name__(self) -> str:
        return f"{name_of(self.transform)} with offsets"

    def apply(self, text: Cell) -> Cell:
        return WithOffsets.__wordspan_plan__(self, Request((UNKNOWN,), kernels=False)).row(text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        # Spans need the exact depth of the input, so this looks at what really comes.
        @cache
        def plan_at(depth: int) -> Plan:
            kind = Kind("string", plain_lists(depth))
            return plan_of(self.transform, request._replace(inputs=(kind,)))

        kind = request.expect("string")
        usual = self.__shallowest(plan_at, kind) if kind.is_open else kind.depth

        def row(value: Cell) -> Cell:
            found = TEXT if type(value) is str else kind_of_rows([value])
            try:  # lists that hold no text may be deeper than they look
                plan = plan_at(
                    found.depth if found.item or not found.depth else max(found.depth, usual)
                )
            except Mismatch as mismatch:
                raise InputTypeError(
                    f"{self.__wordspan_name__} got {show(value)}: it {mismatch}"
                ) from None
            return offsets.locate_row(plan, self.unit, value)

        plan = plan_at(usual)
        assert plan.outputs
        column = plan.column
        if isinstance(column, ColumnPath):
            column = dataclasses.replace(
                column,
                run=lambda columns: offsets.locate_column(
                    plan_at(columns[0].kind.depth), self.unit, *columns
                ),
                run_last=None,
                skips_text=bool,
            )
        return Plan(offsets.offset_kinds(plan.outputs[0]), row, column)

    @staticmethod
    def __shallowest(plan_at: Callable[[int], Plan], kind: Kind) -> int:
        for depth in range(kind.depth, kind.depth + 2):
            with suppress(InputTypeError):
                plan_at(depth)
                return depth
        return kind.depth + 2

    def explain(self) -> str:
        return Lines(f"{self.transform.explain()}\nwith offsets in {self.unit}s")


@dataclasses.dataclass(frozen=True)
class Function(Transform):
    """A plain callable in the place of a transform."""

    function: RowFunction

    @property
    def __wordspan_name__(self) -> str:
        return str(getattr(self.function, "__qualname__", type(self.function).__name__))

    def apply(self, *values: Cell) -> Cell:
        return self.function(*values)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return Plan(None, self.function, RowPath("Python, row by row (it is a plain callable)"))

    def __repr__(self) -> str:
        return shortened(repr(self.function), 200)


def as_transform(step: object) -> Transform:
    if isinstance(step, Transform):
        return step
    if isinstance(step, type) and issubclass(step, Transform):
        raise OptionError(f"{step.__name__} is a class; pass an instance: {step.__name__}().")
    if not callable(step):
        raise InputTypeError(f"{show(step)} is not callable; pass a transform or a function.")
    return Function(step)
