"""Checks that need a running Ray. ``test_ray.py`` runs this file in a network namespace."""

import io
import os
import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pyarrow as pa
import pytest

import wordspan as ws
from pages import check_page
from support import ROOT, SAMPLES, cli
from wordspan.dataset.from_files import Files
from wordspan.dataset.node import Run
from wordspan.integrations.ray import ray_batches, ray_counts
from wordspan.io.options import ReadOptions

ROWS = ["我爱云原生数据库", "", None, "a b"]


def with_deleted_dictionary():
    path = Path("words.txt")
    path.write_text("云原生数据库 100000\n")
    tokenizer = ws.JiebaTokenizer(user_dict=path)
    path.unlink()
    assert tokenizer(ROWS[0]) == ["我", "爱", "云原生数据库"]
    return tokenizer


def write_files(rows):
    paths = [f"part-{n}.txt" for n in range(len(rows))]
    for path, count in zip(paths, rows, strict=True):
        Path(path).write_text("".join(f"{ROWS[0]} {path} {n}\n" for n in range(count)))
    return paths


def check_private_ray():
    os.environ["RAY_ADDRESS"] = "127.0.0.1:1"  # must be ignored
    Path("bad.txt").write_bytes(b"a b\n\xff\nb\n")
    Path("empty.jsonl").touch()
    paths = ["bad.txt", "empty.jsonl", *write_files([0, 3])]
    options = ReadOptions(encoding="utf-8", errors="skip")
    with pytest.warns(ws.WordspanWarning, match=r"bad\.txt: skipped 1 bad row, at line 2"):
        counts = ray_counts(Files(paths, options), "text", ws.simple_space_split, None).as_dict()
    expected = {"part-1.txt": 3, ROWS[0]: 3, "b": 2, "0": 1, "1": 1, "2": 1, "a": 1}
    assert list(counts.items()) == list(expected.items())
    assert not sys.modules["ray"].is_initialized()


def check_a_killed_worker(address):
    tokenizer, paths = with_deleted_dictionary(), write_files([0, 200_000, 5, 0, 30_000, 1])
    last_row, killed = f"{ROWS[0]} part-1.txt 199999", Path("killed").absolute()

    def tokenized(rows):
        return rows.map(tokenizer.with_offsets(), "text", ["tokens", "starts", "ends"], threads=1)

    def die_once(text):
        """At the end of a large file, whose first parts have been handed on."""
        if text == last_row and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return text

    def build(rows):
        return tokenized(rows.map(die_once))

    with redirect_stdout(io.StringIO()) as printed:
        batches = list(ray_batches(Files(paths, ReadOptions()), build, Run(), address))
    assert killed.exists()
    assert printed.getvalue() == ""
    expected = tokenized(ws.Dataset.from_files(paths)).to_arrow()
    assert pa.Table.from_batches(filter(len, batches)).equals(expected)


def check_errors(address):
    def build(rows):
        return rows.map([ws.simple_space_split, ws.Lookup(ws.Vocab.from_list(["a"]))])

    Path("unknown.txt").write_text("a\n" * 2_000_000 + "a b\n")
    with pytest.raises(ws.UnknownTokenError, match=r"row 2000000.*'b'") as caught:
        list(ray_batches(Files(["unknown.txt"], ReadOptions()), build, Run(), address))
    assert caught.type is ws.UnknownTokenError


def check_shards(address):
    flags = ["shard", *write_files([3000, 0, 7]), "--model", SAMPLES / "tokenizer.json", "--unique"]
    flags += ["--tokens-per-shard", 9000, "--validation", 0.1, "-o"]
    written = []
    for name, engine in [("local", []), ("remote", ["--engine", "ray", "--address", address])]:
        done = cli(*flags, name, *engine)
        assert done.returncode == 0, done.stderr
        written.append({path.name: path.read_bytes() for path in Path(name).iterdir()})
    assert written[0] == written[1]


def check_the_command_line(address):
    files = [SAMPLES / name for name in ("english.txt", "chinese.txt", "mixed.txt")]
    for command in (["tokenize", "-f", "jsonl"], ["count"], ["vocab"]):
        for name, engine in [("here", []), ("ray", ["--engine", "ray", "--address", address])]:
            done = cli(*command, *files, "-t", "word", "-o", f"{name}.txt", *engine)
            assert (done.returncode, done.stdout) == (0, ""), done.stderr
        assert Path("ray.txt").read_bytes() == Path("here.txt").read_bytes() != b""
    for name, engine in [("here", []), ("ray", ["--engine", "ray", "--address", address])]:
        assert cli("tokenize", *files, "-f", "jsonl", "-o", f"{name}/", *engine).returncode == 0
    for name in ("english.jsonl", "chinese.jsonl", "mixed.jsonl"):
        assert Path("ray", name).read_bytes() == Path("here", name).read_bytes() != b""


def check_map_columns(ray):
    import pandas as pd

    vocabulary = ws.Vocab.from_list(["<unk>", "云原生数据库", "a"])
    pipeline = ws.Compose([with_deleted_dictionary(), ws.Lookup(vocabulary, unknown_token="<unk>")])
    # A block of one empty row, or of one null, shows no type.
    data = ray.data.from_arrow([pa.table({"n": [n], "text": [t]}) for n, t in enumerate(ROWS)])
    mapped = ws.map_columns(data, pipeline, "text", "ids")
    assert isinstance(mapped, ray.data.Dataset)
    blocks = ray.get(mapped.to_arrow_refs())
    assert {block["ids"].type for block in blocks} == {pa.list_(pa.int32())}
    ids = {row["n"]: row["ids"] for block in blocks for row in block.to_pylist()}
    assert ids == {0: [0, 0, 1], 1: [], 2: None, 3: [2, 0, 0]}

    data = ray.data.from_pandas(pd.DataFrame({"text": ["a b", "c"]}))
    tokens = ws.map_columns(data, ws.simple_space_split, "text").to_pandas()["text"]
    assert list(map(list, tokens)) == [["a", "b"], ["c"]]
    ws.map_columns(data, lambda text: 1 / 0, "text")  # lazy, so nothing is raised
    with pytest.raises(ws.ColumnError, match="txet"):
        ws.map_columns(data, ws.simple_space_split, "txet")


def check_cluster():
    import ray
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 300 * 2**20}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        cluster.add_node(**node)
        check_a_killed_worker(cluster.address)
        check_errors(cluster.address)
        ray.init(cluster.address)
        check_map_columns(ray)
        check_page(ROOT / "docs" / "libraries" / "ray.md")
        ray.shutdown()
        check_the_command_line(cluster.address)
        check_shards(cluster.address)
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    {"private": check_private_ray, "cluster": check_cluster}[sys.argv[1]]()
