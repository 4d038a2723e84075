import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from every_transform import ON_TEXT
from support import SAMPLES, fresh, python, rows_of

LINES = "".join(path.read_text() for path in sorted(SAMPLES.glob("*.txt"))).splitlines()


def test_many_threads_share_each_transform():
    column = pa.array([*LINES, " ".join(LINES)] * 4)
    with ThreadPoolExecutor(6) as pool:
        for transform in ON_TEXT:
            shared, expected = fresh(transform), rows_of(transform.batch(column))
            results = pool.map(shared.batch, [column] * 6), pool.map(shared, column.to_pylist())
            assert list(map(rows_of, results[0])) == [expected] * 6
            assert list(results[1]) == expected


FORK = """
import os, pyarrow as pa, wordspan as ws
pipe = ws.Compose([ws.JiebaTokenizer(user_dict=["蓝莓星球"]), ws.DropTokens("punctuation")])
column = pa.array(["欢迎来到蓝莓星球！"] * 200_000)
expected = pipe.batch(column, threads=3)
if not os.fork():
    os._exit(0 if pipe.batch(column, threads=3) == expected else 1)
print(os.wait()[1], pipe.batch(column, threads=3) == expected)
"""


@pytest.mark.posix
def test_a_fork_after_threads_have_run():
    assert python("-c", FORK).stdout == "0 True\n"


@pytest.mark.heavy
def test_processes_that_build_the_cache_at_once(tmp_path):
    code = "import wordspan; print(wordspan.JiebaTokenizer()('我爱北京'))"

    def run(_):
        return python("-c", code, env={"WORDSPAN_CACHE_DIR": str(tmp_path)}).stdout

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(run, range(3))) == {"['我', '爱', '北京']\n"}
    assert sorted(name.split("-")[0] for name in os.listdir(tmp_path)) == ["dictionary", "hmm"]


LONG_BATCH = """
import signal, pyarrow as pa, wordspan as ws
signal.signal(signal.SIGINT, signal.default_int_handler)
from wordspan.columns import conversion
check = conversion.with_checked_text
conversion.with_checked_text = lambda chunk: print(flush=True) or check(chunk)
column = pa.chunked_array([pa.array(["我爱北京天安门" * 50] * 400)] * 5000)
try:
    ws.JiebaTokenizer().batch(column, threads=%d)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.posix
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_batch_after_a_few_chunks(threads):
    with subprocess.Popen(
        [sys.executable, "-c", LONG_BATCH % threads], stdout=subprocess.PIPE
    ) as run:
        run.stdout.read(5)
        run.send_signal(signal.SIGINT)
        rest = run.stdout.read()
    assert rest.endswith(b"stopped\n")
    assert len(rest) < 500
