"""Everything in a file is read or reported."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import warnings
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fsspec.compression import compr
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def zstd_compress(data):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


CODECS = {
    "gz": lambda data: gzip.compress(data, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstd_compress,
}
each_codec = pytest.mark.parametrize("pack", CODECS.values(), ids=CODECS)


@each_codec
@pytest.mark.usefixtures("any_batch_size")
@pytest.mark.parametrize("zeros", [0, 4, 70_001])
def test_every_stream_is_read(read, pack, zeros):
    content = bytes(zeros).join([pack(b"a\nb"), pack(b""), pack(b"c\n" * 300), b""])
    assert read("a.txt", content) == {"text": ["a", "bc", *"c" * 299]}


@each_codec
def test_trailing_data_is_reported(read, pack):
    content = pack(b"a\n") + b"more\n"
    with pytest.raises(ws.DataError, match=r"damaged.*b'mo"):
        read("a.txt", content)


@pytest.mark.parametrize("name", ["bz2", "xz"])
def test_why_the_librarys_readers_are_not_used(name):
    content = CODECS[name](b"a\n") + bytes(16) + CODECS[name](b"b\n")
    assert compr[name](io.BytesIO(content), mode="rb").read() == b"a\n"


@each_codec
def test_a_file_that_is_cut_anywhere(read, pack):
    first = pack(b"a\n")
    for size in range(1, len(first)):
        with pytest.raises(ws.DataError):
            read("a.txt", first + first[:size])


def test_zstd_with_a_long_window_and_skippable_frames(read):
    writer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    frame = writer.compress(b"a\n") + writer.flush()
    skippable = b"\x5e\x2a\x4d\x18\x03\0\0\0abc"
    assert read("a.zst", skippable + frame + skippable + frame + skippable) == {"text": ["a", "a"]}


def test_our_zstd_has_a_checksum(tmp_path):
    path = tmp_path / "a.txt.zst"
    ws.Dataset.from_columns({"text": ["good food"]}).write(path)
    path.write_bytes(path.read_bytes().replace(b"good", b"gold"))
    with pytest.raises(ws.DataError, match="damaged"):
        list(ws.Dataset.from_files(path))


def checksummed_files():
    """Each has the lines of all the texts, and comes with the range that its checksums cover."""
    texts = [b"good food\n" * 3, b"bad\n", b"fine day\n"]
    files = {f"a.txt.{suffix}": b"".join(map(pack, texts)) for suffix, pack in CODECS.items()}
    zipped, tarred, parquet = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as zip_, tarfile.open(fileobj=tarred, mode="w") as tar:
        for number, text in enumerate(texts):
            zip_.writestr(zipfile.ZipInfo(f"{number}.txt"), text, number % 2 * zipfile.ZIP_DEFLATED)
            info = tarfile.TarInfo(f"{number}.txt")
            info.size = len(text)
            tar.addfile(info, io.BytesIO(text))
    files |= {"a.zip": zipped.getvalue(), "a.tgz": CODECS["gz"](tarred.getvalue())}
    covered = {name: (content, range(len(content))) for name, content in files.items()}
    lines = b"".join(texts).decode().splitlines()
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    pq.write_table(pa.table({"text": lines}), parquet, write_page_checksum=True, **plain)
    content = parquet.getvalue()
    covered["a.parquet"] = content, range(content.index(b"good") - 4, content.index(b"day") + 3)
    return lines, covered


LINES, FILES = checksummed_files()


@pytest.mark.parametrize("name", FILES)
@given(data=st.data(), change=st.integers(1, 255))
def test_one_damaged_byte_gives_the_same_rows_or_an_error(tmp_path_factory, name, data, change):
    content, covered = FILES[name]
    damaged = bytearray(content)
    damaged[data.draw(st.sampled_from(covered))] ^= change
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(damaged)
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = list(ws.Dataset.from_files(path))
    except ws.DataError:
        return
    assert [row["text"] for row in rows] == LINES


def stored(writer, texts):
    sink, table = pa.BufferOutputStream(), pa.table({"text": texts})
    with writer(sink, table.schema) as file:
        file.write_table(table)
    return sink.getvalue().to_pybytes()


def test_data_after_an_arrow_stream(read):
    first, second = stored(pa.ipc.new_stream, ["a"]), stored(pa.ipc.new_stream, ["b"])
    assert read("a.arrow", first + bytes(5000) + second + bytes(8)) == {"text": ["a", "b"]}
    with pytest.raises(ws.DataError, match="follows its end"):
        read("a.arrow", first + b"more")
    with pytest.raises(ws.DataError, match="cut short"):
        read("a.arrow.gz", gzip.compress(first)[:-2])


@pytest.mark.parametrize(
    ("name", "writer"), [("a.arrow", pa.ipc.new_file), ("a.parquet", pq.ParquetWriter)]
)
def test_joined_files_are_refused(read, name, writer):
    with pytest.raises(ws.DataError, match="several files"):
        read(name, stored(writer, ["a"]) + stored(writer, ["b"]))
