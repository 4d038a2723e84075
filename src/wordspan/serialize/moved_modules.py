"""An import finder for the modules that old pickles name, and that no longer exist.

``pickle`` imports a module by its stored name. This finder comes after all others, and makes such a
module up. Importing wordspan installs it, so it loads the table only when it is asked.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != "wordspan" or module.startswith("kernels."):
            return None
        from wordspan.serialize.migrations import OLD_MODULES

        if not any(f"{old}.".startswith(f"{module}.") for old in OLD_MODULES):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from wordspan.serialize.migrations import moved_name

        vars(module)["__getattr__"] = partial(moved_name, module.__name__.partition(".")[2])


def install() -> None:
    sys.meta_path.append(_Finder())
