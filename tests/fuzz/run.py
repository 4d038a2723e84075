"""Fuzz the targets one after another, guided by the coverage of our C and our Python.

``make fuzz`` builds the kernels for this, and passes on the arguments in FUZZ:

    make fuzz FUZZ="patterns jieba --seconds 600"
    make fuzz FUZZ="patterns --replay build/fuzz/patterns/crash-..."
"""

import argparse
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
OUTPUT = TESTS.parent / "build" / "fuzz"
ROW = "{:22}{:>11}{:>11}{:>9}  {}"


def sanitized_environment(cache):
    # One library holds both the sanitizers and libFuzzer, so the kernels report to atheris's copy.
    runtime = Path(sysconfig.get_path("platlib"), "asan_with_fuzzer.so")
    return os.environ | {
        "LD_PRELOAD": f"{runtime} libstdc++.so.6",
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=2",
        # The sanitizer sees no bounds inside the pools that Python and Arrow keep by default.
        "PYTHONMALLOC": "malloc",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": str(TESTS),
        "OMP_NUM_THREADS": "1",
        "HF_HUB_OFFLINE": "1",
        "WORDSPAN_CACHE_DIR": cache,
    }


def run_worker(name, arguments, cache, log=None):
    (OUTPUT / name / "corpus").mkdir(parents=True, exist_ok=True)
    flags = [f"-artifact_prefix={OUTPUT / name}/", "-timeout=120", "-rss_limit_mb=3000"]
    command = [sys.executable, "-m", "fuzz.worker", name, OUTPUT / name, *flags, *arguments]
    streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
    with tempfile.TemporaryDirectory() as scratch:
        environment = sanitized_environment(cache)
        return subprocess.run(command, cwd=scratch, env=environment, **streams).returncode


def fuzz(name, seeds, seconds, cache):
    """Print the target's row of the table, and say whether it passed."""
    folder = OUTPUT / name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    flags = [f"-max_total_time={seconds}", "-max_len=1024", "-print_final_stats=1"]
    flags += ["-print_funcs=0"]  # naming each new C function takes seconds
    with open(folder / "log", "wb") as log:
        status = run_worker(name, [*flags, folder / "corpus"], cache, log)
    report = (folder / "log").read_text(errors="replace")

    def last(pattern):
        return ["", *re.findall(pattern, report)][-1]

    reached = (folder / "c-edges").read_bytes() if (folder / "c-edges").exists() else b""
    runs, edges = last(r"number_of_executed_units: (\d+)"), last(r" cov: (\d+)")
    # Without coverage the fuzzer would still run, blindly, and report no fault.
    counts_c = f"({len(reached)} inline 8-bit counters)" in report
    if not status and not (counts_c and int(edges) > reached.count(1)):
        sys.exit(f"libFuzzer did not count both the C and the Python; see {folder / 'log'}.")
    verdict = f"FAILED, see {folder / 'log'}" if status else "ok"
    print(ROW.format(name, runs, edges, reached.count(1), verdict), flush=True)
    if finding := last(r"Test unit written to (\S+)") if status else "":
        print(f'  make fuzz FUZZ="{name} --replay {finding}"', flush=True)
    return not status


def main():
    sys.path.insert(0, str(TESTS))
    from fuzz.harness import all_targets

    targets = all_targets()
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(targets)}")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--replay", type=Path, help="run one target on this input alone")
    options = parser.parse_args()
    if unknown := set(options.names) - set(targets):
        parser.error(f"there is no target {min(unknown)}; choose from {', '.join(targets)}")
    if options.seconds < 1 or (options.replay and len(options.names) != 1):
        parser.error("--seconds must be at least 1, and --replay needs the name of one target")
    # Tables are built afresh for each run, since the code that builds them may have changed.
    with tempfile.TemporaryDirectory() as cache:
        if options.replay:
            return run_worker(options.names[0], [options.replay.resolve()], cache)
        print(ROW.format("target", "executions", "all edges", "C edges", ""), flush=True)
        names = options.names or targets
        passed = [fuzz(name, targets[name].seeds, options.seconds, cache) for name in names]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
