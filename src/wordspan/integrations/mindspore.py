"""MindSpore, whose own ``map`` drops the input columns and moves the outputs to the front."""

from dataclasses import dataclass
from typing import Any

from wordspan.columns.kinds import UNKNOWN
from wordspan.core.base_transform import Transform, outputs_of
from wordspan.core.executor import thread_count
from wordspan.core.rows import as_outputs
from wordspan.dataset.map import Mapper
from wordspan.io.schema.naming import find_inputs, name_outputs


@dataclass(frozen=True)
class KeepingInputs:
    """Gives the inputs that no output replaces, and then the outputs."""

    transform: Transform
    inputs: list[str]
    outputs: list[str]

    def __call__(self, *cells: Any) -> tuple[Any, ...]:
        results = as_outputs(self.transform(*cells))
        if len(results) != len(self.outputs):
            name_outputs(self.inputs, self.outputs, len(results), self.inputs)  # raises
        named = zip(self.inputs, cells, strict=True)
        return (*(cell for name, cell in named if name not in self.outputs), *results)


def map_mindspore(data: Any, mapper: Mapper, threads: int | None) -> Any:
    present = data.get_col_names()
    inputs = find_inputs(mapper.inputs, present)
    kinds = outputs_of(mapper.transform, *[UNKNOWN] * len(inputs))
    outputs = mapper.output_names(inputs, len(kinds or mapper.outputs or inputs), present)
    kept = [name for name in present if name in inputs or name not in outputs]
    mapped = (data if kept == present else data.project(kept)).map(
        KeepingInputs(mapper.transform, inputs, outputs),
        input_columns=inputs,
        output_columns=[name for name in inputs if name not in outputs] + outputs,
        # MindSpore refuses more workers than cores.
        num_parallel_workers=min(threads or 1, thread_count(None)),
    )
    return mapped.project(present + [name for name in outputs if name not in present])
