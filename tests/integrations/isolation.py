"""Runs a script where only the loopback address exists, and where nothing outlives it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent

# Ray asks public addresses for its own. A process namespace ends with its first process.
_NAMESPACES = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_LOOPBACK_THEN = ["sh", "-c", 'ip link set lo up && "$@"', "sh"]


def run_isolated(script, *arguments, folder, seconds):
    as_root = [] if os.name != "posix" or os.geteuid() == 0 else ["--map-root-user"]
    isolated = ["unshare", *as_root, *_NAMESPACES, *_LOOPBACK_THEN]
    if sys.platform != "linux" or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs Linux namespaces, unshare and ip")
    with tempfile.TemporaryDirectory() as short_path:  # the path of a socket has 107 bytes at most
        environment = {
            **os.environ,
            "HOME": short_path,  # Ray keeps its authentication token there
            "PYTHONPATH": str(HERE.parent),
            "PYTHONUTF8": "1",
            "PYSPARK_PYTHON": sys.executable,
            "RAY_TMPDIR": short_path,
            "RAY_USAGE_STATS_ENABLED": "0",
            "SPARK_LOCAL_DIRS": short_path,
            "SPARK_LOCAL_IP": "127.0.0.1",
        }
        # With -P, this folder's modules cannot shadow the libraries.
        command = [*isolated, sys.executable, "-P", HERE / script, *arguments]
        options = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
        done = subprocess.run(command, cwd=folder, env=environment, timeout=seconds, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-8000:]
    return done
