"""Kernels that were never built, and kernels that do not load, each say so."""

import shutil
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from support import ROOT, python

# The package's own kernels/__init__.py, in a folder that holds the module under test.
SCRIPT = """
import importlib.util, os, sys
import wordspan as ws
spec = importlib.util.spec_from_file_location("wordspan.kernels", "__init__.py")
sys.modules[spec.name] = kernels = importlib.util.module_from_spec(spec)
finders = sys.meta_path  # an editable install's finder would serve the real module
sys.meta_path = [finder for finder in finders if "editable" not in type(finder).__module__]
spec.loader.exec_module(kernels)
sys.meta_path = finders

os.environ["WORDSPAN_BACKEND"] = "avx2"
try:
    ws.backend()
except ws.WordspanError as error:
    print(error)
del os.environ["WORDSPAN_BACKEND"]
print(ws.SimpleSpaceSplit().explain())
print(ws.SimpleSpaceSplit().batch(["a b"] * 2000)[0])
"""

DAMAGED = "_native" + EXTENSION_SUFFIXES[0]
FOREIGN = "_native.cpython-299-vax.so"


@pytest.mark.parametrize(
    ("name", "content", "reasons", "fix"),
    [
        ("notes.txt", "", ["installed without its compiled kernels"], "Install a C compiler"),
        (DAMAGED, "damaged", ["failed to load: ImportError", "_native"], "--force-reinstall"),
        (FOREIGN, "", ["failed to load", f"{FOREIGN} was built for another"], "--force-reinstall"),
        ("_native.py", "import absent", ["load: ModuleNotFoundError", "absent"], "Reinstall"),
        ("_native.py", "raise ValueError('odd')", ["load: ValueError: odd"], "Reinstall"),
    ],
)
def test_the_error_the_explanation_and_the_notice_give_the_reason(
    here, name, content, reasons, fix
):
    shutil.copy(ROOT / "src" / "wordspan" / "kernels" / "__init__.py", here)
    (here / name).write_text(content)
    done = python("-c", SCRIPT, env={"WORDSPAN_BACKEND": ""})
    assert done.returncode == 0, done.stderr
    error, explanation, tokens = done.stdout.splitlines()
    assert tokens == "['a', 'b']"
    assert error.startswith("WORDSPAN_BACKEND is 'avx2', but wordspan")
    for message in (error, explanation, done.stderr):
        assert all(reason in message for reason in reasons), message
    assert fix in error
    assert fix in done.stderr
    assert ("C compiler" in done.stderr) == (name == "notes.txt")
