import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import threading

import pyarrow as pa
import pytest

from support import bytes_reported, shared
from wordspan.core.errors import DataError, WordspanWarning
from wordspan.io.decoding import read_text
from wordspan.io.words.word_files import WordReader

BAD_BYTE = b"one two\nbad \xff byte\nthree\n"


@pytest.mark.usefixtures("any_batch_size")
@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("", []),
        ("\n", [""]),
        ("a b\r\n\r\nc\r\n", ["a b", "", "c"]),
        ("a\rb\r\r我们😀", ["a", "b", "", "我们😀"]),
        ("\ufeffa\n", ["a"]),
        ("one\nhalf\r other\nthree", ["one", "half\r other", "three"]),
        ("a\r\r\nb\r\r\n", ["a", "b"]),
        ("a\0b\n\0\n\x0b\x0c\x1c\x85\u2028\n", ["a\0b", "\0", "\x0b\x0c\x1c\x85\u2028"]),
    ],
)
def test_lines(save, load, content, lines):
    path = save("a.txt", content)
    assert load(path) == {"text": lines}
    assert WordReader().lines(path) == lines


@pytest.mark.usefixtures("any_batch_size")
def test_units_and_skipped_lines(read):
    content = "\na\r\nb\n \n\nc\n"
    assert read("a.txt", content, unit="paragraph") == {"text": ["a\nb", "c"]}
    assert read("a.txt", content, unit="file") == {"text": [content]}
    assert read("a.txt", content, skip_rows=4, column_names=["x"]) == {"x": ["", "c"]}


@pytest.mark.usefixtures("any_batch_size")
def test_a_bad_byte(read):
    with pytest.raises(DataError, match=r"a\.txt, line 2: byte 0xff"):
        read("a.txt", BAD_BYTE)
    with pytest.warns(WordspanWarning, match="at line 2"):
        assert read("a.txt", BAD_BYTE, errors="replace")["text"][1:] == ["bad \ufffd byte", "three"]
    with pytest.warns(WordspanWarning, match="skipped 1 bad row, at line 2"):
        assert read("a.txt", BAD_BYTE, errors="skip") == {"text": ["one two", "three"]}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_marks(read, encoding):
    assert read("a.txt", "\ufeff上海\r\nb".encode(encoding)) == {"text": ["上海", "b"]}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("屋子裏有很多人在等船。\n" * 20, "cp950"),
        ("오늘은 날씨가 좋네요. 산책하러 갑시다.\n", "euc_kr"),
        ("今日は天気がいいですね。\n", "cp932"),
        ("Привет мир как дела\n", "cp1251"),
        ("\ufeff我们今天去北京，明天去上海。\n", "gb18030"),
        ("的\n了\n和\n", "gb18030"),
        ("one\ntwo\n", "utf-16-le"),
        ("我爱北京天安门\n上海\n", "utf-16-be"),
    ],
    ids=range(8),
)
def test_detection(save, text, encoding):
    assert read_text(save("a.txt", text.encode(encoding))) == text.removeprefix("\ufeff")


def test_what_contradicts_the_head_is_an_error(read):
    with pytest.raises(DataError, match=r"line 200001: .*encoding='gb18030'"):
        read("a.txt", b"ascii\n" * 200_000 + "我们今天去北京\n".encode("gbk"))
    with pytest.raises(DataError, match="line 200001: it ends in LF"):
        read("a.txt", b"ascii\r" * 200_000 + b"a\n")


@pytest.mark.parametrize(
    "content",
    [
        b"bad \xff byte\nthree\n",
        "中文".encode() + b"\x80a",
        "中文".encode()[:-1],
    ],
)
def test_doubt_is_an_error(save, content):
    with pytest.raises(DataError, match=r"line 2: .*encoding="):
        read_text(save("a.txt", b"ok\n" + content))


def test_a_named_encoding(read):
    with pytest.raises(DataError, match="encoding='cp1252'"):
        read("a.txt", b"caf\xe9 au lait")
    assert read("a.txt", b"caf\xe9", encoding="cp1252") == {"text": ["café"]}
    with pytest.raises(DataError, match=r"line 2: .* not valid gbk"):
        read("a.txt", b"a\n\xff\n", encoding="gbk")


@pytest.mark.parametrize("name", ["gbk_news.txt", "gbk_jieba_test.txt"])
def test_real_gbk_files(name):
    path = shared(f"userfiles/{name}")
    assert read_text(path) == path.read_bytes().decode("gbk")


@pytest.mark.parametrize("name", ["en.txt", "zh.txt", "multi.txt"])
def test_corpora(load, name):
    path = shared(f"corpora/{name}")
    assert load(path)["text"] == [line.decode() for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, lzma.compress, lambda data: pa.compress(data, "zstd", True)],
)
def test_compression(save, load, pack):
    packed = pack(b"a\nb\n" * 100)
    assert load(save("a", packed + packed))["text"] == ["a", "b"] * 200
    assert bytes_reported(save("a", packed)) == len(packed)
    with pytest.raises(DataError, match="cut short"):
        load(save("a", packed[:-5]))


def test_standard_input(load, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(BAD_BYTE)))
    with pytest.raises(DataError, match="standard input, line 2"):
        load("-")
    assert not sys.stdin.closed


@pytest.mark.posix
def test_a_named_pipe(load, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[b"a\nb\n"], daemon=True).start()
    assert load(pipe) == {"text": ["a", "b"]}


def test_imports_stay_light(save):
    program = """
import sys
from wordspan.io import atomic
from wordspan.io.schema import column_choice
from wordspan.io import decoding as text_decoding
from wordspan.io import options
from wordspan.io import paths
text_decoding.read_text(sys.argv[1])
assert not {"numpy", "pyarrow"} & set(sys.modules)
from wordspan.io.reading import read_batches
list(read_batches(sys.argv[1], options.ReadOptions()))
heavy = {"pandas", "pyarrow.compute", "pyarrow.csv", "pyarrow.parquet", "fsspec"}
assert not heavy & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program, save("a.txt", "你好\n")], check=True)
