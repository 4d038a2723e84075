"""Inputs and outputs on fsspec's memory store, and on an S3 server on loopback."""

import gzip
import os
import uuid

import fsspec
import pytest

import wordspan as ws
from support import cli
from wordspan.io import streams

ROWS = [{"id": n, "text": f"row {n}"} for n in range(300)]
TABLE = ws.Dataset.from_generator(ROWS)


@pytest.fixture(scope="module")
def s3_options():
    from moto.server import ThreadedMotoServer

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "5")  # so that listings come in pages
        patch.setenv("NO_PROXY", "127.0.0.1")
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        yield {"endpoint_url": endpoint, "key": "test", "secret": "not-a-secret"}
        server.stop()


@pytest.fixture(
    params=[
        "memory",
        pytest.param("s3", marks=[pytest.mark.heavy, pytest.mark.filterwarnings("ignore")]),
    ]
)
def store(request, here, monkeypatch):
    """A new bucket's URL, its file system, and the options that reach it."""
    monkeypatch.setattr(streams, "BATCH_BYTES", 200)
    options = request.getfixturevalue("s3_options") if request.param == "s3" else {}
    system, bucket = fsspec.filesystem(request.param, **options), f"b{uuid.uuid4().hex}"
    system.mkdir(bucket)
    yield f"{request.param}://{bucket}", system, {"storage_options": options}
    assert os.listdir() == []


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.csv.gz", "a.parquet", "a.arrow", "parts/"])
def test_a_round_trip(store, name):
    url, _, options = store
    assert TABLE.write(f"{url}/{name}", **options) == len(ROWS)
    rows = ws.Dataset.from_files(f"{url}/{name}", types={"id": "int64"}, **options)
    assert list(rows) == ROWS
    first, second = rows.iterator(), rows.iterator()
    next(first)
    second.load_state_dict(first.state_dict())
    assert list(second) == ROWS[1:]


def test_folders_and_globs(store):
    url, system, options = store
    names = [f"in/k={n % 2}/{n:02}.txt.gz" for n in range(12)]
    system.pipe({f"{url}/{name}": gzip.compress(name.encode()) for name in [*names, "in/_SUCCESS"]})
    expected = [{"text": name, "k": name[5], "file": f"{url}/{name}"} for name in sorted(names)]
    for path in "in", "in/", "in/*/*.gz", "in/**/*.gz":
        assert (
            list(ws.Dataset.from_files(f"{url}/{path}", path_column="file", **options)) == expected
        )
    for path in "empty/", "in/*.csv", "a.txt":
        with pytest.raises(ws.MissingFileError, match=url):
            ws.Dataset.from_files(f"{url}/{path}", **options)


@pytest.mark.parametrize("name", ["a.jsonl", "parts/"])
@pytest.mark.parametrize("fails", ["rows", "store"])
def test_a_failed_write_leaves_nothing(store, name, fails, monkeypatch):
    url, system, options = store

    def cut_off(source, target, _):
        target.write(source.read(10))
        raise ConnectionError("the link is down")

    if fails == "store":
        monkeypatch.setattr("shutil.copyfileobj", cut_off)
    rows = TABLE.map(lambda n: 1 // (n - 290), "id") if fails == "rows" else TABLE
    with pytest.raises(ZeroDivisionError if fails == "rows" else ws.FileError):
        rows.write(f"{url}/{name}", **options)
    system.invalidate_cache()
    assert system.find(url) == []


def test_a_store_that_cannot_be_used(here):
    with pytest.raises(ws.MissingExtraError, match="gcsfs"):
        TABLE.write("gs://bucket/a.jsonl")
    with pytest.raises(ws.OptionError, match="nowhere"):
        ws.Dataset.from_files("nowhere://bucket/a.txt")
    assert os.listdir() == []


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
def test_the_command_line(s3_options, here):
    system = fsspec.filesystem("s3", **s3_options)
    system.mkdir("corpus")
    system.pipe({"corpus/in/a.txt": b"A b\n", "corpus/in/deep/b.txt": b"c\n"})
    flags = [f"--storage-option={key}={value}" for key, value in s3_options.items()]
    command = "tokenize", "s3://corpus/in/", "--lower", *flags, "-o"
    assert cli(*command, "s3://corpus/out/").stderr == ""
    assert "2 of 2 outputs exist" in cli(*command, "s3://corpus/out/", "--skip-existing").stderr
    assert cli("count", "s3://corpus/out/", *flags).stdout == "a\t1\nb\t1\nc\t1\n"
    assert cli("vocab", "s3://corpus/out/", *flags, "-o", "s3://corpus/v.json").returncode == 0
    assert b"not-a-secret" not in system.cat("corpus/out/_manifest.json")
    assert "Cannot write s3://absent/a.txt" in cli(*command, "s3://absent/a.txt").stderr
    assert os.listdir() == []


def test_two_readers_of_one_file_in_memory_keep_their_own_places():
    ws.Dataset.from_columns({"text": ["abc", "def"]}).write("memory://places/a.txt")
    first, second = (streams.open_file("memory://places/a.txt") for _ in range(2))
    assert (first.read(2), second.read(3), first.read(3)) == (b"ab", b"abc", b"c\nd")
