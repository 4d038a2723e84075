"""Chaining transforms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wordspan.core.errors import InputTypeError, OptionError, show
from wordspan.core.kinds import Kind, Kinds
from wordspan.core.rows import RowFunction, as_outputs, is_null, null_row, to_plain
from wordspan.core.transform import Transform, as_transform


@dataclass(frozen=True, init=False)
class Compose(Transform):
    """Run transforms or plain callables in order. A tuple is spread into the next step.

    >>> from wordspan import simple_space_split
    >>> Compose([str.upper, simple_space_split])("to be")
    ['TO', 'BE']
    """

    transforms: tuple[Callable[..., Any], ...]

    def __init__(self, transforms: Iterable[Callable[..., Any]]) -> None:
        if not isinstance(transforms, Iterable):
            raise InputTypeError(f"Compose takes a list of steps: Compose([{show(transforms)}]).")
        self._set(transforms=tuple(transforms))
        if not self._flat:
            raise OptionError("Compose got no steps; give it at least one.")

    @cached_property
    def _flat(self) -> tuple[Transform, ...]:
        steps: list[Transform] = []
        kinds: Kinds | None = (None,)
        for step in (step for part in self.transforms for step in as_transform(part)._steps()):
            steps.append(step._for_inputs(*(kinds or (None,))))
            kinds = step._outputs(*(kinds or (None,)))
        return tuple(steps)

    def _steps(self) -> tuple[Transform, ...]:
        return self._flat

    def apply(self, *values: Any) -> Any:
        return self._chain([step.apply for step in self._flat], values)

    def _row(self, *values: Any) -> Any:
        return self._chain([step._row for step in self._flat], values)

    def _chain(self, functions: list[RowFunction], values: tuple[Any, ...]) -> Any:
        result = functions[0](*values)
        for function in functions[1:]:
            inputs = [to_plain(value) for value in as_outputs(result)]
            if any(map(is_null, inputs)):
                return null_row(self._outputs(*[None] * len(values)))
            result = function(*inputs)
        return result

    def _outputs(self, *inputs: Kind | None) -> Kinds | None:
        kinds: Kinds | None = inputs
        for step in self._flat:
            kinds = step._outputs(*(kinds or (None,)))
        return kinds

    def _is_columnar(self) -> bool:
        return all(step._is_columnar() for step in self._flat)

    def explain(self) -> str:
        return "\n".join(f"{n}. {step.explain()}" for n, step in enumerate(self._flat, 1))

    @classmethod
    def _forget_definition(cls) -> None:
        super()._forget_definition()
        cls._steps = Transform._steps  # type: ignore[method-assign]
