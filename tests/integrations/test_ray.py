"""Ray Data, for real. The checks that need a running Ray are in ``on_ray.py``."""

import runpy
import socket
import socketserver
import sys
import threading
from pathlib import Path

import pytest

import wordspan as ws
from wordspan.dataset.from_files import Files
from wordspan.dataset.node import Run
from wordspan.integrations.ray import ray_batches, ray_counts
from wordspan.io.options import ReadOptions

run_isolated = runpy.run_path(Path(__file__).with_name("isolation.py"))["run_isolated"]


def count(paths, address=None):
    return ray_counts(Files(paths, ReadOptions()), "text", ws.simple_space_split, address)


def test_standard_input_is_refused():
    with pytest.raises(ws.OptionError, match="cannot read standard input"):
        next(ray_batches(Files(["-"], ReadOptions()), lambda rows: rows, Run(), None))


def test_a_missing_ray_names_the_extra(monkeypatch):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setitem(sys.modules, "ray.data", None)
    with pytest.raises(ws.MissingExtraError, match=r'pip install "wordspan\[ray\]"'):
        count([__file__])


@pytest.mark.parametrize("address", ["", "head", "head:port", "ray://head:10001"])
def test_a_malformed_address(address):
    with pytest.raises(ws.OptionError, match="HOST:PORT"):
        count([__file__], address)


def test_an_address_where_nothing_listens():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ws.WordspanError, match=f"cannot reach Ray at '{address}'"):
            count([__file__], address)


def test_an_address_where_something_else_listens():
    class Refusal(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.readline()
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(ws.WordspanError, match="something else listens there"):
            count([__file__], f"127.0.0.1:{server.server_address[1]}")


@pytest.mark.heavy
def test_a_private_ray_is_quiet_and_ends(tmp_path):
    done = run_isolated("on_ray.py", "private", folder=tmp_path, seconds=240)
    assert done.stdout == ""
    assert [line for line in done.stderr.splitlines() if "authentication token" not in line] == []


@pytest.mark.heavy
def test_two_nodes(tmp_path):
    run_isolated("on_ray.py", "cluster", folder=tmp_path, seconds=600)
