"""Chaining transforms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wordspan.columns.kinds import UNKNOWN
from wordspan.core.base_transform import Transform, as_transform, plan_of
from wordspan.core.context import in_context
from wordspan.core.errors import InputTypeError, OptionError, show
from wordspan.core.forking import cached_property
from wordspan.core.offsets import untagging, with_plain_outputs
from wordspan.core.plan import Mismatch, Plan, Request, chain
from wordspan.core.rows import Cell, RowFunction, name_of
from wordspan.core.values import check_wrapping, is_too_nested, set_options


@dataclass(frozen=True, init=False)
class Compose(Transform):
    """Run transforms or plain callables in order. A tuple is spread into the next step.

    A chain in which a step cannot take what the one before gives is refused when it is first
    used, before any row is run. User words and stop words go through the steps that respell the
    text before them, such as ``Lowercase``, so they still match.

    Args:
        transforms: The steps: transforms, other ``Compose`` objects, or any callables.

    Returns:
        A transform that gives the last step's result.

    Example:
        >>> import wordspan as ws
        >>> ws.Compose([str.upper, ws.simple_space_split])("to be")
        ['TO', 'BE']
    """

    transforms: tuple[RowFunction, ...]

    __wordspan_wraps__ = "transforms"

    def __init__(self, transforms: Iterable[RowFunction]) -> None:
        if not isinstance(transforms, Iterable):
            raise InputTypeError(f"Compose takes a list of steps: Compose([{show(transforms)}]).")
        set_options(self, transforms=tuple(transforms))
        if not self.__steps:
            raise OptionError("Compose got no steps; give it at least one.")
        if is_too_nested(self):
            # A loop that wraps a chain again for each new step means one long chain.
            set_options(self, transforms=tuple(self.__steps))
            check_wrapping(self)

    @cached_property
    def __steps(self) -> list[Transform]:
        return [step for part in self.transforms for step in steps_of(as_transform(part))]

    @cached_property
    def __fitted_steps(self) -> list[Transform]:
        return in_context(self.__steps)

    def apply(self, *values: Cell) -> Cell:
        request = Request((UNKNOWN,) * len(values), kernels=False)
        return with_plain_outputs(plan_chain(self.__fitted_steps, request)).row(*values)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return plan_chain(self.__fitted_steps, request)


def steps_of(transform: Transform) -> list[Transform]:
    """The steps of a ``Compose``. A subclass may do more than run them, so it stays whole."""
    if type(transform) is not Compose:
        return [transform]
    return transform._Compose__steps  # type: ignore[attr-defined, no-any-return]


def plan_chain(steps: Sequence[Transform], request: Request) -> Plan:
    plans: list[Plan] = []
    for number, step in enumerate(steps):
        try:
            plan = plan_of(step, request)
            if request.inputs and request.inputs[0].tagged and plan.item is None:
                # Functions and steps of two inputs get the tokens and the tags as two lists.
                plans.append(untagging(request.inputs[0]))
                plan = plan_of(step, request._replace(inputs=plans[-1].outputs or ()))
        except InputTypeError as error:
            if not number:
                raise
            given = " and ".join(map(str, request.inputs))
            why = f"{name_of(step)} {error}" if isinstance(error, Mismatch) else str(error)
            raise InputTypeError(
                f"{name_of(step)} cannot follow {name_of(steps[number - 1])}, "
                f"which gives {given}: {why}"
            ) from None
        plans += plan.flat()
        request = request._replace(inputs=plan.outputs or (UNKNOWN,))
    return chain(plans)
