import shutil
import subprocess

import pytest

from support import ROOT, SAMPLES
from wordspan.columns.code_points import class_table
from wordspan.patterns.classes import members

KERNELS = ROOT / "src" / "wordspan" / "kernels"


@pytest.mark.heavy
def test_neon_equals_portable_under_emulation(here):
    if not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")):
        pytest.skip("needs Debian's gcc-aarch64-linux-gnu and qemu-user")
    compiler = ["aarch64-linux-gnu-gcc", "-O2", "-static", "-Wall", "-Werror", f"-I{KERNELS}"]
    subprocess.run(
        [*compiler, "-DWS_NEON", "-c", KERNELS / "vector" / "vector.c", "-o", "neon.o"], check=True
    )
    sources = [ROOT / "tests" / "safety" / "compare_neon.c", "neon.o", *KERNELS.rglob("*.c")]
    subprocess.run([*compiler, "-DWS_HAS_NEON", *sources, "-lm", "-o", "compare"], check=True)

    samples = "\u3000\xa0\u2003".join(path.read_text() for path in sorted(SAMPLES.glob("*.txt")))
    (here / "text").write_text(samples * 3)
    for name, source in [("a", r"\S"), ("b", r"\w"), ("c", r"\p{Latin}")]:
        (here / name).write_bytes(class_table(members(source)))
    done = subprocess.run(
        ["qemu-aarch64", "compare", "text", *"abc"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert min(map(int, done.stdout.split()[1:])) > 3000
