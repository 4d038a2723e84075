"""What can be checked here of the builds for other systems. None of their code is run."""

import os
import sys
import sysconfig

import pytest

from support import ROOT, python

pytestmark = pytest.mark.heavy

ARM64_MACH_O = bytes.fromhex("cffaedfe0c000001")


def run(*arguments):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = python("-m", *arguments, env={"PATH": path, "CFLAGS": ""}, timeout=500)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_loops_compile_and_link_for_macos_on_arm(here):
    zig = ["ziglang", "cc", "-target", "aarch64-macos"]
    settings = {
        "CMAKE_SYSTEM_NAME": "Darwin",
        "CMAKE_SYSTEM_PROCESSOR": "x86_64",  # as on an Intel Mac that builds for Arm
        "CMAKE_C_COMPILER": ";".join([sys.executable, "-m", *zig]),
        "CMAKE_C_FLAGS": "-O0 -fno-sanitize=undefined",
        "CMAKE_INSTALL_NAME_TOOL": "unused",
        "Python_EXECUTABLE": sys.executable,
        "Python_INCLUDE_DIR": sysconfig.get_path("include"),
    }
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    assert "Kernel sets: neon portable" in run("cmake", "-GNinja", "-S", ROOT, "-B.", *defines)
    assert "warning:" not in run("cmake", "--build", ".", "--target", "loops", "NEON")
    objects = [path for name in ("loops", "NEON") for path in here.glob(f"*/{name}.dir/**/*.o")]
    run(*zig, "-shared", *objects, "-o", "kernels.dylib")  # an undefined name would fail here
    library = (here / "kernels.dylib").read_bytes()
    assert library.startswith(ARM64_MACH_O)
    assert b"_ws_neon" in library


@pytest.mark.parametrize(
    ("system", "processor", "tag"),
    [
        ("linux", "aarch64", "manylinux_aarch64"),
        ("macos", "arm64", "macosx_arm64"),
        ("windows", "AMD64", "win_amd64"),
    ],
)
def test_cibuildwheel_plans_a_stable_and_a_free_threaded_wheel(system, processor, tag):
    options = ["--print-build-identifiers", "--platform", system, "--archs", processor]
    assert run("cibuildwheel", *options, ROOT).split() == [f"cp311-{tag}", f"cp314t-{tag}"]


def test_the_check_of_the_wheels_passes_on_this_build():
    done = python(ROOT / "tools" / "building" / "check_wheel.py", env={"WORDSPAN_BACKEND": ""})
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith("portable\n")
