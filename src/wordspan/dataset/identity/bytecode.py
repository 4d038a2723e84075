"""Which variables and attributes a function reads, and which it changes as it runs."""

import dis
import functools
from collections.abc import Sequence
from types import CodeType
from typing import NamedTuple

_CHANGING_METHODS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "move_to_end", "pop"}
    | {"popitem", "popleft", "remove", "reverse", "setdefault", "sort", "subtract", "update"}
)
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
_LONGEST_SUBSCRIPT = 30  # in instructions


class Uses(NamedTuple):
    globals: frozenset[str]
    attributes: frozenset[str]
    changed_variables: frozenset[str]
    changed_attributes: frozenset[str]


@functools.lru_cache(maxsize=2**12)
def uses_of(code: CodeType) -> Uses:
    """Those of the functions and comprehensions inside it count too."""
    read: set[str] = set()
    attributes: set[str] = set()
    changed_variables: set[str] = set()
    changed_attributes: set[str] = set()
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for number, step in enumerate(steps):
        kind, name = step.opname, step.argval
        following = steps[number + 1 : number + _LONGEST_SUBSCRIPT]
        if kind in _ATTRIBUTE_LOADS:
            attributes.add(name)
            if _changes_top(following):
                changed_attributes.add(name)
        elif kind in ("STORE_ATTR", "DELETE_ATTR"):
            changed_attributes.add(name)
        elif kind == "STORE_GLOBAL" or (kind == "STORE_DEREF" and name in code.co_freevars):
            changed_variables.add(name)
        elif kind.startswith(("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST")):
            if kind in ("LOAD_GLOBAL", "LOAD_NAME"):
                read.add(name)
            # From Python 3.13, one instruction may load two variables.
            names = name if isinstance(name, tuple) else (name,)
            changed_variables.update(
                name for above, name in enumerate(reversed(names)) if _changes_top(following, above)
            )
    inner = [uses_of(value) for value in code.co_consts if isinstance(value, CodeType)]
    own = (read, attributes, changed_variables, changed_attributes)
    return Uses(*(frozenset().union(*sets) for sets in zip(own, *inner, strict=True)))


def _changes_top(steps: Sequence[dis.Instruction], above: int = 0) -> bool:
    """Whether these change the value on the stack, as ``x.append(1)`` and ``x[k] += 1`` do."""
    for step in steps:
        if not above and step.opname in _ATTRIBUTE_LOADS:
            return step.argval in _CHANGING_METHODS
        is_augmented = step.opname == "COPY" and step.arg == 2
        if above == 1 and (is_augmented or step.opname in ("STORE_SUBSCR", "DELETE_SUBSCR")):
            return True
        above += dis.stack_effect(step.opcode, step.arg, jump=False)
        # An item of it stands for it, as in x[k].append(1). Anything else has used it up.
        if above < 0 or (not above and step.opname != "BINARY_SUBSCR"):
            return False
    return False
