"""Transforms and their large options are values: equal, hashed and pickled by their options.

A pickle holds a format version, a class and the options. Built-in classes go by name and not by
module, so that the package's layout stays private.
"""

import copyreg
import dataclasses
import functools
import inspect
from itertools import chain
from typing import SupportsIndex, cast

import wordspan
from wordspan.core.errors import OptionError
from wordspan.core.forking import cached_property
from wordspan.core.limits import MAX_NESTING

FORMAT_VERSION = 2  # of pickles and of pipeline files

Options = dict[str, object]


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("wordspan.")


def attributes_of(stored: object) -> Options:
    """All that it holds but its cached properties, which are rebuilt on use."""
    return {
        name: value
        for name, value in vars(stored).items()
        if not isinstance(getattr(type(stored), name, None), functools.cached_property)
    }


def options_of(stored: object) -> Options:
    """The arguments that make it again."""
    if isinstance(stored, Value | PickledByName) and hasattr(stored, "_options"):
        return cast(Options, stored._options())
    if dataclasses.is_dataclass(stored):
        return {f.name: getattr(stored, f.name) for f in dataclasses.fields(stored) if f.init}
    return attributes_of(stored)


def changed_options(cls: type, options: Options) -> list[tuple[str, object]]:
    """Options at their defaults are left out, so a release can add one and keep old states."""
    parameters = inspect.signature(cls).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    return [
        (name, value)
        for name, value in sorted(options.items())
        if not (isinstance(value, str | int | tuple | None) and value == defaults.get(name, ...))
    ]


def set_options(frozen: object, **options: object) -> None:
    """Store options while a frozen instance is being made."""
    vars(frozen).update(options)


class Stored:
    """The pickling of transforms."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        cls = type(self)
        if not is_built_in(cls) and "__dataclass_fields__" not in vars(cls):
            # A class with its own __init__ cannot be rebuilt from its attributes by calling it.
            state: object = attributes_of(self)
            if cls.__setstate__ is Stored.__setstate__:
                state = FORMAT_VERSION, state
            return copyreg.__newobj__, (cls,), state  # type: ignore[attr-defined]
        # The release is there because Hugging Face keys its cache by a hash of the pickle.
        named = cls.__name__ if is_built_in(cls) else cls
        return wordspan._restore, (FORMAT_VERSION, named, options_of(self), wordspan.__version__)

    def __setstate__(self, state: object) -> None:
        vars(self).update(wordspan._restore_attributes(type(self), state))


class PickledByName:
    """The parts of a dataset pickle as transforms do: by their names and options."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        cls = type(self)
        named = cls.__name__ if is_built_in(cls) and cls.__name__[0] != "_" else cls
        return wordspan._restore, (FORMAT_VERSION, named, options_of(self))


def is_too_nested(transform: Stored) -> bool:
    """Whether it holds transforms within transforms past the limit."""
    level = [transform]
    for _ in range(MAX_NESTING):
        options = [option for stored in level for option in options_of(stored).values()]
        steps = [o for o in options if isinstance(o, tuple) and o and callable(o[0])]
        level = list({id(o): o for o in chain(options, *steps) if isinstance(o, Stored)}.values())
        if not level:
            return False
    return True


def check_wrapping(transform: Stored) -> None:
    if is_too_nested(transform):
        raise OptionError(
            f"{type(transform).__name__} holds transforms nested more than {MAX_NESTING} deep. "
            "Put the steps side by side in one Compose."
        )


class Value:
    """A large option, such as a word list. It is immutable, and holds content, never a path."""

    def _options(self) -> Options:
        raise NotImplementedError

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self._options().values()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other._options() == self._options()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        return wordspan._restore, (FORMAT_VERSION, type(self).__name__, self._options())
