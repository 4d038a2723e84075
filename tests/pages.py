"""Runs the examples of the manual as a reader would: each alone, in an empty folder."""

import doctest
import io
import os
import re
import subprocess
import sys
import tempfile
import types
from contextlib import chdir, redirect_stdout

from support import python

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(page):
    """Each one's language and text."""
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def check_example(language, text):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        for shown, printed in run_python(text) if language == "python" else run_console(text):
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed


def check_page(page):
    assert examples(page)
    for example in examples(page):
        check_example(*example)


def run_python(text):
    shown = "".join(re.findall(r"^#> (.*\n)", text, re.M))
    if "wordspan.compat" in text:  # the drop-in for jieba has global state
        done = python("-c", text)
        assert done.returncode == 0, done.stderr
        yield shown, done.stdout
        return
    module = sys.modules["example"] = types.ModuleType("example")  # so that its classes pickle
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(text, "<example>", "exec"), vars(module))
    yield shown, printed.getvalue()


def run_console(text):
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        done = subprocess.run(
            ["bash", "-c", f"{{ {command}; }} 2>&1"],
            env={**os.environ, "PATH": path, "COLUMNS": "80"},
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout
        yield shown, done.stdout
