"""The Ray engine: its start-up, and counting on one and on two local nodes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import wordspan as ws
from harness import Corpus, figure, output_of
from wordspan.dataset.from_files import Files
from wordspan.integrations.ray import ray_counts
from wordspan.io.options import ReadOptions

COPIES = 8

# Ray asks public addresses for its own. A process namespace ends with its first process.
ISOLATED = [
    *["unshare", *(["--map-root-user"] if os.geteuid() else [])],
    *["--net", "--pid", "--fork", "--kill-child", "--mount-proc"],
    *["sh", "-c", 'ip link set lo up && "$@"', "sh"],
]


def measure(corpus: Corpus) -> Iterator[list[str]]:
    """One round only: each start of Ray takes seconds."""
    name = "jieba" if corpus.is_chinese else "space"
    report = corpus.scratch / "cluster.json"
    with tempfile.TemporaryDirectory() as short_path:  # the path of a socket has 107 bytes at most
        environment = {**os.environ, "RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": short_path}
        environment["HOME"] = short_path  # Ray keeps its authentication token there
        command = [sys.executable, "-m", "jobs.cluster", corpus.path.absolute(), name, report]
        try:
            output_of(*ISOLATED, *command, env=environment, cwd=Path(__file__).parent.parent)
        except subprocess.CalledProcessError as error:
            raise SystemExit(error.stderr.decode()) from None
    start_up, seconds = json.loads(report.read_text())
    yield figure("Ray: import, start, count one line and stop", f"{start_up:.1f} s")
    for engine, taken in seconds.items():
        speed = COPIES * corpus.size / 1e6 / taken
        yield figure(f"count -t {name}, {COPIES} files, {engine}", f"{speed:,.1f} ({taken:.2f} s)")


def time_engines(path: str, name: str, report: Path) -> None:
    tokenizer, options = ws.get_tokenizer(name), ReadOptions(format="text")
    paths, line = [path] * COPIES, report.with_name("line.txt")
    line.write_text("one line\n")
    rows = ws.Dataset.from_files(paths, format="text")
    expected, seconds = ws.count_tokens(rows, tokenizer), {}

    def timed(engine, function, *arguments, **keywords):
        start = time.perf_counter()
        counts = function(*arguments, **keywords)
        seconds[engine] = time.perf_counter() - start
        counts = counts if isinstance(counts, dict) else counts.as_dict()
        if list(counts.items()) != list(expected.items()):
            raise SystemExit(f"{engine}: the counts differ")

    for threads in (1, 2):
        timed(f"built-in, threads={threads}", ws.count_tokens, rows, tokenizer, threads=threads)
    start = time.perf_counter()
    ray_counts(Files([str(line)], options), "text", ws.simple_space_split, None)
    start_up = time.perf_counter() - start

    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        for nodes in (1, 2):
            cluster.add_node(num_cpus=1, include_dashboard=False)
            engine = f"Ray, {nodes} × one core, with connecting"
            timed(engine, ray_counts, Files(paths, options), "text", tokenizer, cluster.address)
    finally:
        cluster.shutdown()
    report.write_text(json.dumps([start_up, seconds]))


if __name__ == "__main__":
    time_engines(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
