"""Put an installed wheel to work, with nothing but its own dependencies. cibuildwheel runs this.

Every kernel set that this processor has must give the reference's results, on several threads.
"""

import json
import os
import pickle
import platform
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import pyarrow as pa

import wordspan as ws
from wordspan.compat import jieba
from wordspan.core import engine, limits
from wordspan.core.backend import use_backend, why_no_kernels
from wordspan.kernels import available

SAMPLES = Path(__file__).resolve().parents[2] / "corpora"
LINES = [
    line for path in sorted(SAMPLES.glob("*.txt")) for line in path.read_text("utf-8").splitlines()
]
ROWS = [*LINES, " ".join(LINES), ""]
THREADS = 4


def check_kernels_are_there() -> None:
    assert "portable" in available(), why_no_kernels()
    if platform.machine().lower() in ("arm64", "aarch64"):
        assert "neon" in available(), available()
    cpu = Path("/proc/cpuinfo")
    if cpu.exists() and {"avx2", "bmi2"} <= set(cpu.read_text().split()):
        assert "avx2" in available(), available()


def check_the_gil_stays_off() -> None:
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        code = "import sys, wordspan.kernels._native; sys.exit(sys._is_gil_enabled())"
        # -E ignores PYTHON_GIL, which would hide a module that asks for the GIL.
        subprocess.run([sys.executable, "-E", "-c", code], check=True)


def transforms() -> list[ws.Transform]:
    """One for each family of kernels, and for each kind of data that the wheel carries."""
    return [
        ws.SimpleSpaceSplit(),
        ws.UnicodeCharTokenizer(),
        ws.get_tokenizer("regex", pattern=r"\p{L}+(?:'\p{L}+)?|\d{1,3}"),
        ws.JiebaTokenizer(),
        ws.WordSegmenter("zh"),
        ws.BasicTokenizer(),
        ws.HuggingFaceTokenizer(SAMPLES / "tokenizer.json"),
        ws.Compose([ws.CaseFold(), ws.SimpleSpaceSplit(), ws.StopWords(["the"])]),
    ]


def check_kernels_equal_the_reference() -> None:
    expected = [[transform.reference(row) for row in ROWS] for transform in transforms()]
    column = pa.array(ROWS)
    with ThreadPoolExecutor(THREADS) as pool:
        for backend in available()[:-1]:
            use_backend(backend)
            for transform, rows in zip(transforms(), expected, strict=True):
                where = f"{transform!r} on {backend}"
                assert f"kernel ({backend})" in transform.explain(), transform.explain()
                assert list(pool.map(transform, ROWS)) == rows, where
                for result in pool.map(transform.batch, [column] * THREADS):
                    assert result.to_pylist() == rows, where
                assert pickle.loads(pickle.dumps(transform)).batch(ROWS) == rows, where


def check_words_added_while_others_cut() -> None:
    """The dictionary moves to a larger buffer several times under the threads that read it."""
    tokenizer = jieba.Tokenizer(str(write("small.dict", "我 5\n爱 5\n北京 5\n")))
    words = [chr(0x6000 + n // 100) + chr(0x7000 + n % 100) for n in range(4000)]

    def add_and_cut(word: str) -> list[str]:
        tokenizer.add_word(word, 1000)
        return tokenizer.lcut(f"我爱北京{word}", HMM=False)

    with ThreadPoolExecutor(THREADS) as pool:
        assert list(pool.map(add_and_cut, words)) == [["我", "爱", "北京", word] for word in words]


def check_a_file_through_the_command_line() -> None:
    source = write("in.csv", 'id,text\n1,我爱北京天安门\n2,"欢迎,你"\n')
    command = ["tokenize", source, "-c", "text", "-t", "jieba", "-o", "out.jsonl"]
    subprocess.run([sys.executable, "-m", "wordspan", *command], check=True)
    rows = map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines())
    assert [row["tokens"] for row in rows] == [["我", "爱", "北京", "天安门"], ["欢迎", ",", "你"]]


def write(name: str, text: str) -> Path:
    Path(name).write_text(text, "utf-8")
    return Path(name)


def main() -> None:
    limits.CHARACTERS_BEFORE_TABLES = 0  # short texts must reach the kernels too
    engine.STRICT = True  # a kernel that fails must not be covered for by the reference
    # Windows cannot delete the cache's files while they are mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["WORDSPAN_CACHE_DIR"] = os.path.join(folder, "cache")
        check_kernels_are_there()
        check_the_gil_stays_off()
        check_kernels_equal_the_reference()
        check_words_added_while_others_cut()
        check_a_file_through_the_command_line()
    print(f"{ws.__file__} equals the reference on {', '.join(available()[:-1])}")


if __name__ == "__main__":
    main()
