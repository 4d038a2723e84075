"""Runs the examples of a page of the manual."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import wordspan as ws
from support import SAMPLES

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def check_page(page, folder):
    """Runs in ``folder``, which must be the current one."""
    shutil.copytree(SAMPLES, folder / "corpora")
    assert all(block.startswith(">>>") for block in blocks(page, "python"))
    source = "\n".join(blocks(page, "python"))
    test = doctest.DocTestParser().get_doctest(source, {"ws": ws}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test).failed == 0

    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    sessions = "".join(blocks(page, "console"))
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.M):
        done = subprocess.run(
            ["bash", "-c", f"{{ {command}; }} 2>&1"],
            env={**os.environ, "PATH": path, "COLUMNS": "80"},
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), done.stdout
