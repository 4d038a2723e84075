"""Runs a job over many files on Ray Data, one task for each file."""

import logging
import os
import pickle
import signal
import socket
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from wordspan.core.errors import (
    MissingExtraError,
    OptionError,
    WordspanError,
    WordspanWarning,
    WorkerError,
    message_of,
    show,
    warn,
)
from wordspan.core.transform import as_transform
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.flow.copies import Copy, naming
from wordspan.dataset.node import Run
from wordspan.dataset.sources import Files, Stream
from wordspan.files.columnar.serializing import deserialized, serialized
from wordspan.transforms.counting import count_in_dataset
from wordspan.transforms.support.counts import Counts

Task = tuple[Files, Callable[[], Iterator[Any]]]  # a file, and the work on it

_BLOCK_BYTES = 8 * 2**20
_WAITING_BYTES_PER_CORE = 64 * 2**20
_CONNECT_SECONDS = 10
_SETTINGS_FRAME = b"\x04"
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes(3) + _SETTINGS_FRAME + bytes(5)


def ray_batches(
    files: Files, build: Callable[[Dataset], Dataset], run: Run, address: str | None
) -> Iterator[pa.RecordBatch]:
    """Each file's rows put through ``build``, in the order of the files and of their rows."""
    tasks = [(part, partial(_serialized_batches, build, part, run)) for part in files.each()]
    with closing(_run(tasks, address)) as results:
        yield from map(deserialized, results)


def ray_copies(copies: list[Copy], run: Run, address: str | None) -> None:
    """The workers write the outputs, so only notices and errors come back."""

    def make(copy: Copy) -> Iterator[None]:
        copy.make(run)
        yield from ()

    list(_run([(copy.source, partial(make, copy)) for copy in copies], address))


def ray_counts(
    files: Files, column: str, transform: Callable[..., Any] | None, address: str | None
) -> Counts:
    """As ``count_tokens``. Only each file's counts leave the workers."""
    step = None if transform is None else as_transform(transform)

    def count(part: Files) -> Iterator[dict[str, int]]:
        filled = Stream(filter(len, part.batches(Run())))  # an empty file may not have the column
        yield count_in_dataset(Dataset(filled), column, step, threads=1).as_dict()

    total: Counter[str] = Counter()
    with closing(_run([(part, partial(count, part)) for part in files.each()], address)) as results:
        for counts in results:
            total.update(counts)
    return Counts.of_mapping(total)


def _serialized_batches(
    build: Callable[[Dataset], Dataset], part: Files, run: Run
) -> Iterator[pa.Buffer]:
    for batch in build(Dataset(part))._node.batches(run):
        yield serialized(batch)


def _run(tasks: Sequence[Task], address: str | None) -> Generator[Any, None, None]:
    """All that each task yields, in order."""
    for part, _ in tasks:
        if part.streams:
            raise OptionError(
                f"Ray's workers cannot read {part.name}; name files that every node can open."
            )
    with _connected(address) as ray:
        numbers = [{"number": number} for number in range(len(tasks))]
        items = ray.data.from_items(numbers, override_num_blocks=len(tasks))
        _configure(ray, items.context)
        work = partial(_run_tasks, tasks)
        blocks = items.map_batches(work, batch_format="pyarrow", batch_size=None)
        for block in blocks.iter_batches(batch_format="pyarrow", batch_size=None):
            for message in block["message"]:
                notices, result = pickle.loads(message.as_buffer())
                for notice in notices:
                    warn(notice)
                if isinstance(result, Exception):
                    raise result
                if result is not None:
                    yield result


def _configure(ray: Any, context: Any) -> None:
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = _BLOCK_BYTES
    context.execution_options.preserve_order = True
    # Ray would otherwise fill half of its object store ahead of a slow reader.
    waiting = _WAITING_BYTES_PER_CORE * max(ray.cluster_resources().get("CPU", 0), 2)
    context.execution_options.resource_limits = ray.data.ExecutionResources.for_limits(
        object_store_memory=waiting
    )


def _run_tasks(tasks: Sequence[Task], chosen: pa.Table) -> Iterator[pa.Table]:
    """Results travel as opaque messages, since Ray drops empty batches and merges schemas."""
    for part, job in map(tasks.__getitem__, chosen["number"].to_pylist()):
        results, is_over = job(), False
        while not is_over:
            notices, result = _next_result(results, part)
            is_over = result is None or isinstance(result, Exception)
            yield pa.table(
                {"message": pa.array([pickle.dumps((notices, result))], pa.large_binary())}
            )


def _next_result(results: Iterator[Any], part: Files) -> tuple[list[str], Any]:
    """Our errors are results too: Ray then neither retries nor wraps them, and they keep order."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordspanWarning)
        try:
            result = next(results, None)
        except WordspanError as error:
            result = naming(part, error)
    return [message_of(w.message) for w in caught if isinstance(w.message, WordspanWarning)], result


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    if address not in (None, "auto"):
        _check_reachable(str(address))
    ray = _import_ray(is_private=address is None)
    if ray.is_initialized():
        raise OptionError("this process is connected to Ray already; use map_columns on its data.")
    # Ray prints the loss of a worker to standard output, amid the data, whatever log_to_driver
    # says. It has no public switch for that.
    ray._private.worker._worker_logs_enabled = False
    try:
        _start(ray, address)
        yield ray
    except ray.exceptions.RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise WorkerError(
            f"the job failed on Ray ({cause}). Check that every node is up, and has the same "
            "versions of Python and wordspan."
        ) from error
    finally:
        ray.shutdown()
        ray._private.worker._worker_logs_enabled = True


def _import_ray(is_private: bool) -> Any:
    # Ray reads these as it is imported.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if is_private:  # despite its name, this keeps Ray on the loopback address on any system
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray.data
    except ImportError as error:
        raise MissingExtraError(
            'the ray engine needs Ray Data; run pip install "wordspan[ray]".'
        ) from error
    return ray


def _start(ray: Any, address: str | None) -> None:
    private = {} if address else {"include_dashboard": False}
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            # "local" starts a new Ray even if RAY_ADDRESS names one, or one runs on this machine.
            ray.init(address or "local", log_to_driver=False, logging_level="ERROR", **private)
    except (OSError, RuntimeError, ValueError) as error:
        if address:
            raise _unreachable(address, error) from error
        raise WorkerError(
            f"Ray did not start ({error}). The built-in engine needs none."
        ) from error
    finally:
        if on_terminate is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)  # Ray puts in its own
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)


def _check_reachable(address: str) -> None:
    """Ray itself tries a dead address for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise OptionError(
            f"the Ray address is {show(address)}; give the head node's HOST:PORT, or 'auto'."
        )
    try:
        with socket.create_connection((host, port), _CONNECT_SECONDS) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                _greet(connection)
    except OSError as error:
        raise _unreachable(address, error.strerror or error) from None


def _greet(connection: socket.socket) -> None:
    """The head speaks gRPC, so it answers in HTTP/2. Its dashboard's port, for one, does not."""
    connection.sendall(_HTTP2_GREETING)
    with connection.makefile("rb") as reply:
        if reply.read(4)[3:] != _SETTINGS_FRAME:
            raise ConnectionError("something else listens there")


def _unreachable(address: str, cause: object) -> WorkerError:
    reason = str(cause).strip().partition("\n")[0]
    return WorkerError(
        f"cannot reach Ray at {show(address)} ({reason}). Run this on a node of the cluster, with "
        "the address that `ray start --head` printed, or give no address to start a local Ray."
    )
