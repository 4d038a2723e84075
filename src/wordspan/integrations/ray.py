"""Ray Data: maps a transform over its datasets, and runs the tasks of a job over files on it."""

import logging
import os
import pickle
import signal
import socket
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from wordspan.core.base_transform import as_transform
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
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.from_files import Files
from wordspan.dataset.map import Mapper
from wordspan.dataset.node import Run, Stream
from wordspan.io import streams
from wordspan.io.columnar.writer import deserialized, serialized
from wordspan.io.schema.naming import find_inputs
from wordspan.io.tasks import Batches, Finish, PartitionSize, Tasks
from wordspan.transforms.vocab.counting import count_in_dataset
from wordspan.transforms.vocab.counts import Counts

_TASKS, _MOST_TASK_BYTES = 64, 2**27
_BLOCK_BYTES = 8 * 2**20
_WAITING_BYTES_PER_CORE = 64 * 2**20
_CONNECT_SECONDS = 10
_SETTINGS_FRAME = b"\x04"
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes(3) + _SETTINGS_FRAME + bytes(5)


def ray_batches(
    files: Files, build: Callable[[Dataset], Dataset], run: Run, address: str | None
) -> Iterator[pa.RecordBatch]:
    """The rows of the files put through ``build``, in their order."""
    rows = build(Dataset(files))._node.pipeline(replace(run, is_remote=True))
    results = _on_ray(files, rows.then(lambda batch, _: [serialized(batch)]), None, address)
    with closing(results):
        yield from map(deserialized, results)


def ray_counts(
    files: Files, column: str, transform: Callable[..., Any] | None, address: str | None
) -> Counts:
    """As ``count_tokens``. Only each task's counts leave the workers."""
    step = None if transform is None else as_transform(transform)

    def count(_: int, batches: Batches) -> Iterator[dict[str, int]]:
        filled = Stream(filter(len, batches))  # an empty file may not have the column
        yield count_in_dataset(Dataset(filled), column, step, threads=1).as_dict()

    total: Counter[str] = Counter()
    with closing(_on_ray(files, files.pipeline(Run()), count, address)) as results:
        for counts in results:
            total.update(counts)
    return Counts.of_mapping(total)


def _on_ray(
    files: Files, rows: Tasks, finish: Finish | None, address: str | None
) -> Generator[Any, None, None]:
    if files.streams:
        raise OptionError(
            f"Ray's workers cannot read {files.name}; name files that every node can open."
        )
    size = min(max(rows.size // _TASKS, streams.BATCH_BYTES), _MOST_TASK_BYTES)
    cut = PartitionSize(size, sys.maxsize, is_portable=True)
    yield from rows.results(cut, finish, partial(ray_flat_map, address=address))


def ray_flat_map(
    function: Callable[[Any], Iterator[Any]], items: Iterable[Any], address: str | None
) -> Iterator[Any]:
    """All that ``function`` yields for each item, in order."""
    tasks = list(items)
    with _connected(address) as ray:
        numbers = [{"number": number} for number in range(len(tasks))]
        chosen = ray.data.from_items(numbers, override_num_blocks=len(tasks))
        _configure(ray, chosen.context)
        work = partial(_run_tasks, function, tasks)
        blocks = chosen.map_batches(work, batch_format="pyarrow", batch_size=None)
        for block in blocks.iter_batches(batch_format="pyarrow", batch_size=None):
            for message in block["message"]:
                messages, result = pickle.loads(message.as_buffer())
                for text in messages:
                    warn(text)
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


def _run_tasks(
    function: Callable[[Any], Iterator[Any]], tasks: Sequence[Any], chosen: pa.Table
) -> Iterator[pa.Table]:
    """Results travel as opaque messages, since Ray drops empty batches and merges schemas."""
    for number in chosen["number"].to_pylist():
        results, is_over = function(tasks[number]), False
        while not is_over:
            messages, result = _next_result(results)
            is_over = result is None or isinstance(result, Exception)
            yield pa.table(
                {"message": pa.array([pickle.dumps((messages, result))], pa.large_binary())}
            )


def _next_result(results: Iterator[Any]) -> tuple[list[str], Any]:
    """Our errors are results too: Ray then neither retries nor wraps them, and they keep order."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordspanWarning)
        try:
            result = next(results, None)
        except WordspanError as error:
            result = error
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


def map_ray(data: Any, mapper: Mapper) -> Any:
    """A lazy dataset. Each block is one task, on the one core that Ray gives it."""
    schema = data.schema(fetch_if_missing=False)
    if schema is not None and schema.names:  # a wrong name then fails here, and not in a task
        find_inputs(mapper.inputs, list(schema.names))

    def wordspan(table: pa.Table) -> pa.Table:  # Ray shows this name in its plans and progress
        # What pandas noted about a column would be wrong once the column is replaced.
        return mapper.map_table(table.replace_schema_metadata())

    return data.map_batches(wordspan, batch_format="pyarrow", batch_size=None, zero_copy_batch=True)
