import signal
import sys
import warnings
from typing import NamedTuple

import pytest

from wordspan.cli.main import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(here, monkeypatch, capfd):
    """The command in this process, which spares each case the start of an interpreter."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wordspan", *map(str, arguments)])
        handler, status = signal.getsignal(signal.SIGTERM), 0
        try:
            with warnings.catch_warnings(action="always"):
                main()
        except SystemExit as stop:
            status = stop.code
        finally:
            signal.signal(signal.SIGTERM, handler)
        return Done(status, *capfd.readouterr())

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("COLUMNS", "80")
    return run


@pytest.fixture
def write(here):
    def write(name, text):
        (here / name).write_bytes(text.encode())
        return name

    return write
