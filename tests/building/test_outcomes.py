"""What pip makes of a checkout: with a compiler, without one, and when compiling fails."""

import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from support import ROOT, python

pytestmark = pytest.mark.heavy

# -S keeps the editable install that runs the tests from serving the imports.
USE = """
import site, sys
site.addsitedir(sys.argv[1])
sys.path += sys.argv[2:]
import wordspan as ws
from wordspan.kernels import available
from wordspan.tokenizers import registry
pipe = ws.Compose([ws.CaseFold(), ws.SimpleSpaceSplit()])
print(registry.__file__, available()[-2:], "avx512" in available(), sep="\\n")
print(pipe.batch(["To be"] * 2000)[-1])
"""


@pytest.fixture
def checkout(here):
    """A copy in which the symbolic links are text files, as Git makes them on Windows."""
    copy = here / "checkout"
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ("src", "tokenizers", "transforms", "tools"):
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=ignore)
    for name in ("CMakeLists.txt", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    for name in ("tokenizers", "transforms"):
        link = copy / "src" / "wordspan" / name
        link.unlink()
        link.write_text(f"../../{name}")
    return copy


def pip(*arguments, **env):
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "capture_output": False}
    # With no build type, nothing is optimized.
    env = {"SKBUILD_CMAKE_BUILD_TYPE": "None", "CFLAGS": "", **env}
    done = python("-m", "pip", *arguments, *options, env=env, timeout=500, **merged)
    return done.returncode, " ".join(done.stdout.split())


def use(folder):
    done = python("-S", "-c", USE, folder, *sys.path, env={"WORDSPAN_BACKEND": ""})
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines(), done.stderr


@pytest.mark.parametrize(
    "env",
    [
        {"CC": "no-such-compiler"},
        {"CMAKE_GENERATOR": "NMake Makefiles"},  # CMake's choice on Windows without Visual Studio
        {"WORDSPAN_NO_KERNELS": "1"},
    ],
    ids=lambda env: next(iter(env)),
)
def test_without_a_compiler_or_on_request_the_reference_is_installed(checkout, here, env):
    status, log = pip("wheel", checkout, **env)
    assert status == 0, log
    (path,) = here.glob("wordspan-*-py3-none-any.whl")
    with ZipFile(path) as wheel:
        assert not {"wordspan/tokenizers", "wordspan/transforms"} & set(wheel.namelist())
        wheel.extractall("site")
    (module, *results), notice = use("site")
    assert module.startswith(str(here / "site"))
    assert results == ["['python']", "False", "['to', 'be']"]
    assert "installed without its compiled kernels" in notice
    assert "Install a C compiler" in notice


def fails(*arguments, **env):
    status, log = pip("wheel", *arguments, **env)
    assert status != 0, log
    assert "set WORDSPAN_NO_KERNELS=1" in log
    return log


def test_a_compile_error_fails_the_install_and_is_shown(checkout):
    for source in checkout.rglob("*.c"):
        source.write_text("")  # to save time
    folder = checkout / "src" / "wordspan" / "kernels" / "added_later"
    folder.mkdir()
    (folder / "broken.c").write_text("int broken(void) { return never_declared; }\n")
    assert "never_declared" in fails(checkout, SKBUILD_BUILD_TARGETS="loops")


def test_a_wrong_flag_is_not_taken_for_a_missing_compiler(checkout):
    assert "--no-such-flag" in fails(checkout, CFLAGS="--no-such-flag")


def test_missing_headers_name_their_package(checkout, here):
    log = fails(checkout, f"--config-settings=cmake.define.Python_INCLUDE_DIR={here}")
    assert "Install python3-dev" in log


OLD_COMPILER = """#!/bin/sh
case "$*" in *-mavx512*) echo "too old for that" >&2; exit 1;; esac
exec cc "$@"
"""


def test_an_editable_install_has_kernels_and_reports_a_set_that_is_left_out(checkout, here):
    (here / "old-cc").write_text(OLD_COMPILER)
    (here / "old-cc").chmod(0o755)
    status, log = pip("install", "-v", "--target=site", "-e", checkout, CC=str(here / "old-cc"))
    assert status == 0, log
    if os.uname().machine == "x86_64":
        assert "The avx512 kernels are left out" in log
        assert "too old for that" in log
        assert "Kernel sets: avx2 portable" in log
    (module, *results), notice = use("site")
    assert module == str(checkout / "tokenizers" / "registry.py")
    assert (results, notice) == (["['portable', 'python']", "False", "['to', 'be']"], "")
