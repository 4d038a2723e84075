"""The modules that stored pickles name, and where their classes are today.

``pickle`` imports a module by its stored name. So this finder, which comes after all others, makes
up such a module and fetches each name from its new place. It is apart from ``migrations`` because
importing wordspan installs it, and must stay quick.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "files.options": "io.options",
    "files.storage.paths": "io.paths",
}


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package == "wordspan" and any(f"{moved}.".startswith(f"{old}.") for moved in MOVED):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        def moved(name: str) -> Any:
            old = module.__name__.partition(".")[2]
            if old not in MOVED or name.startswith("__"):
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return getattr(import_module(f"wordspan.{MOVED[old]}"), name)

        vars(module)["__getattr__"] = moved


def install() -> None:
    sys.meta_path.append(_Finder())
