"""``Dataset.write``: to one file, or to a folder of parts."""

import json
import os
from typing import Any, BinaryIO

from wordspan.core.errors import OptionError
from wordspan.core.values import changed_options
from wordspan.dataset.checkpoint import SAMPLED_BYTES, digest, file_digest
from wordspan.dataset.concat import Concat, upstream
from wordspan.dataset.from_files import Files
from wordspan.dataset.map import Map
from wordspan.dataset.node import Node, Run, Step
from wordspan.dataset.prefetch import Prefetch
from wordspan.io.atomic import StrPath, file_system, is_url, on_store, path_text
from wordspan.io.folders import is_folder, write_folder
from wordspan.io.manifest import Manifest, without_secrets
from wordspan.io.options import WriteOptions
from wordspan.io.paths import FoundPath, place_of
from wordspan.io.writing import default_format, is_stream, write_rows

_SHOWN_CHARACTERS = 400


def format_for_output(destination: StrPath | BinaryIO, format: str | None) -> str:
    if format is not None:
        return format
    is_parts = not is_stream(destination) and is_folder(path_text(destination))
    return "parquet" if is_parts else default_format(destination)


def write(node: Node, destination: StrPath | BinaryIO, options: WriteOptions) -> int:
    sources = [step for step in upstream(node) if isinstance(step, Files)]
    is_json = options.format in ("json", "jsonl")
    run = run_for(node, keeps_json=is_json and any(s.may_hold_json for s in sources))
    if is_stream(destination):
        return write_rows(node.pipeline(run), destination, options)
    path, inputs = path_text(destination), inputs_of(node)
    _refuse_earlier_output(path, inputs)
    if not is_folder(path):
        return write_rows(node.pipeline(run), path, options)
    return write_folder(node.pipeline(run), path, options, manifest_of(inputs, node, options))


def run_for(node: Node, keeps_json: bool = False) -> Run:
    """On no more threads than any step has asked for."""
    run = Run(keeps_json=keeps_json)
    for step in upstream(node):
        run = run.on_threads(step.threads) if isinstance(step, Map) else run
    return run


def inputs_of(node: Node) -> list[FoundPath]:
    return [path for step in upstream(node) if isinstance(step, Files) for path in step.paths]


def _refuse_earlier_output(output: str, inputs: list[FoundPath]) -> None:
    """Its rows would be doubled by each run. An output may replace all of the input, though."""
    target = place_of(output).rstrip("/" + os.sep)
    is_parts = is_folder(output)
    replaced = [
        path
        for path in inputs
        if (path.is_ours if is_parts else os.path.basename(path) == os.path.basename(output))
        and target == (os.path.dirname(place_of(path)) if is_parts else place_of(path))
    ]
    if 0 < len(replaced) < len(inputs) and any(path.listed_size is not None for path in replaced):
        raise OptionError(
            f"the output {output} was found among the inputs, so each run would read its rows "
            "again. Write it somewhere else, or name the inputs so that they leave it out."
        )


def manifest_of(inputs: list[FoundPath], node: Node, options: WriteOptions) -> Manifest:
    return Manifest(input_versions(inputs), steps_of(node, options))


def input_versions(inputs: list[FoundPath]) -> dict[str, str | None]:
    return {without_secrets(path.shown): _version_of(path) for path in inputs}


def _version_of(path: FoundPath) -> str | None:
    """A large file's digest is of a sample, so the time of its last change counts too."""
    if (content := file_digest(path)) is None or (path.size() or 0) <= SAMPLED_BYTES:
        return content
    if not is_url(path):
        return digest([content, os.stat(path).st_mtime_ns])
    system, inner = file_system(path, path.storage_options)
    with on_store(f"read {path}"):
        return digest([content, system.ukey(inner)])


def steps_of(node: Node, options: WriteOptions) -> list[Any]:
    """From the source to the output. A long description, as of a vocabulary, is its digest."""
    steps: list[Any] = []
    for step in reversed(list(upstream(node))):
        if isinstance(step, Files):
            steps.append(["read", dict(changed_options(type(step.options), vars(step.options)))])
        elif isinstance(step, Step) and not isinstance(step, Concat | Prefetch):
            steps.append(step.settings())
    stated = vars(options) | {
        "storage_options": None,
        "dtype": options.dtype and str(options.dtype),
    }
    steps.append(["write", dict(changed_options(WriteOptions, stated))])
    texts = [json.dumps(step, default=repr) for step in steps]
    return [
        json.loads(text)
        if len(text) <= _SHOWN_CHARACTERS
        else [text[:_SHOWN_CHARACTERS], digest(text)]
        for text in texts
    ]
