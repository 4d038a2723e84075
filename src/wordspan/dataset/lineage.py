"""Which transforms made each column, so that later steps can fit them as in a ``Compose``."""

from typing import Any

from wordspan.core.base_transform import Function, Transform
from wordspan.core.context import id_source, unwrapped
from wordspan.dataset.map import Map
from wordspan.dataset.node import Node, Step
from wordspan.dataset.pack import Pack
from wordspan.dataset.pack_whole import POSITIONS, PackWhole
from wordspan.dataset.select import Rename, Select
from wordspan.io.schema.column_choice import matching_columns

# The key None is for a dataset's only column, whose name is not known before it is read.
Lineage = dict[str | None, list[Transform]]


def steps_before(node: Node, column: str | None) -> list[Transform]:
    return _of_column(_lineage(node), column)


def pad_ids(node: Node) -> dict[str | None, int | None]:
    """For each column of ids, their pad id, or ``None`` if they have none. Others have 0."""
    sources: dict[str | None, Any] = {n: id_source(steps) for n, steps in _lineage(node).items()}
    return {name: source.__wordspan_pad_id__() if source else 0 for name, source in sources.items()}


def row_length(node: Node) -> int:
    """The length that ``pack`` or ``PadEnd`` gave the rows of the only column, or else 0."""
    last = next(reversed(steps_before(node, None)), None)
    while isinstance(node, Step) and not isinstance(node, Map | Pack):
        node = node.source
    return node.length if isinstance(node, Pack) else getattr(last, "pad_shape", [0])[0] or 0


def _of_column(lineage: Lineage, column: str | None) -> list[Transform]:
    if column is None:
        return next(iter(lineage.values()), [])
    found = matching_columns(column, [name for name in lineage if name is not None])
    return lineage[found[0]] if found else lineage.get(None, [])


def _lineage(node: Node) -> Lineage:
    chain = []
    while isinstance(node, Step):
        chain.append(node)
        node = node.source
    lineage: Lineage = {}
    for step in reversed(chain):
        if isinstance(step, Select):
            lineage = {name: _of_column(lineage, name) for name in step.names}
        elif isinstance(step, Rename):
            renamed: Lineage = {new: _of_column(lineage, old) for old, new in step.pairs}
            lineage = {n: s for n, s in lineage.items() if n not in dict(step.pairs)} | renamed
        elif isinstance(step, PackWhole):
            lineage |= {POSITIONS: []}
        elif isinstance(step, Map):
            lineage |= _outputs_of(step, lineage)
    return lineage


def _outputs_of(step: Map, lineage: Lineage) -> Lineage:
    inputs: tuple[str | None, ...] = step.mapper.inputs or (next(iter(lineage), None),)
    outputs = step.mapper.outputs or inputs
    own = unwrapped([step.mapper.transform])
    if len(inputs) == len(outputs) > 1:  # each stays what it was, as in TruncateSequencePair
        return {new: _of_column(lineage, old) for old, new in zip(inputs, outputs, strict=True)}
    # A function that adds a column makes something new of its input, such as a mask.
    is_new = outputs[0] not in inputs and any(isinstance(s, Function) for s in own)
    earlier = [] if is_new else _of_column(lineage, inputs[0])
    # The further outputs are offsets, tags, masks and the like, or labels, which pad as -100.
    second = getattr(own[-1], "__wordspan_second_output__", None) if own else None
    further: Lineage = {name: [second] if second else [] for name in outputs[1:]}
    return {outputs[0]: [*earlier, *own]} | further
