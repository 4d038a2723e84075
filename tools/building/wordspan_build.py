"""The build backend: scikit-build-core, with a way out for machines that have no C compiler.

scikit-build-core can itself retry without CMake, but it does so after any failure, which turns a
compile error into a slow install. CMakeLists.txt cannot decide either: on Windows without Visual
Studio, CMake stops before it looks for a compiler.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from scikit_build_core import build as scikit_build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

Settings = dict[str, list[str] | str] | None

NO_KERNELS = "WORDSPAN_NO_KERNELS"  # an override in pyproject.toml reads it

_BUILD = """
import json, sys
from scikit_build_core.build import build_wheel
build_wheel(sys.argv[1], json.loads(sys.argv[2]))
"""


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    return _build(scikit_build.build_wheel, wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    return _build(scikit_build.build_editable, wheel_directory, config_settings, metadata_directory)


def _build(
    hook: Callable[[str, Settings, str | None], str],
    folder: str,
    settings: Settings,
    metadata: str | None,
) -> str:
    try:
        return hook(folder, settings, metadata)
    except SystemExit:
        if _has_compiler(settings):
            raise SystemExit(
                "wordspan's kernels did not build; the error is above. To install without them, "
                f"with the same results many times slower, set {NO_KERNELS}=1 and install again."
            ) from None
    print("No working C compiler was found, so wordspan is built without its kernels.", flush=True)
    os.environ[NO_KERNELS] = "1"
    try:
        return hook(folder, settings, metadata)
    finally:
        del os.environ[NO_KERNELS]


def _has_compiler(settings: Settings) -> bool:
    """Build an empty C project, with the generator and the compiler that the kernels got.

    It runs in a process of its own, so that its output does not bury the kernels' error.
    """
    with tempfile.TemporaryDirectory() as folder:
        probe = {
            **(settings or {}),
            "cmake.source-dir": str(Path(__file__).with_name("compiler_probe")),
            "build-dir": str(Path(folder, "build")),
            "wheel.exclude": "*",
        }
        command = [sys.executable, "-c", _BUILD, folder, json.dumps(probe)]
        subprocess.run(command, capture_output=True)
        # CMake writes this file only if it could configure the project.
        return Path(folder, "build", "cmake_install.cmake").exists()
