"""One target under atheris. ``run.py`` starts this with the sanitizers' library loaded."""

import ctypes
import os
import subprocess
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

import atheris
import cloudpickle
import numpy as np
import pyarrow as pa
from atheris.instrument_bytecode import patch_code


def counters_of(library):
    """The byte that clang keeps for each edge of the kernels. libFuzzer clears them per input."""
    lines = subprocess.check_output(["nm", "--defined-only", library], text=True, env={}).split()
    offsets = dict(zip(lines[2::3], (int(offset, 16) for offset in lines[::3]), strict=True))
    if "__start___sancov_cntrs" not in offsets:
        sys.exit(f"{library} was built without coverage, or stripped. Run make fuzz.")
    start, stop = offsets["__start___sancov_cntrs"], offsets["__stop___sancov_cntrs"]
    entry = ctypes.cast(ctypes.CDLL(library).PyInit__native, ctypes.c_void_p).value
    address = entry - offsets["PyInit__native"] + start
    return np.ctypeslib.as_array((ctypes.c_uint8 * (stop - start)).from_address(address))


def instrument_our_imports(cache):
    """atheris's own hook misses the loader of an editable install, and then counts nothing.

    Patching the modules takes longer than a short run, so the targets of one run share the result.
    Patched code holds the numbers of its counters, which must not be handed out again.
    """
    plain_code, tally = SourceFileLoader.get_code, cache / "python-counters"
    for _ in range(int(tally.read_text()) if tally.exists() else 0):
        atheris._reserve_counter()

    def get_code(loader, name):
        if not name.startswith("wordspan."):
            return plain_code(loader, name)
        if (path := cache / f"{name}.patched").exists():
            return cloudpickle.loads(path.read_bytes())
        code = patch_code(plain_code(loader, name), trace_dataflow=True)
        tally.write_text(str(atheris._reserve_counter()))
        path.write_bytes(cloudpickle.dumps(code))
        return code

    SourceFileLoader.get_code = get_code


def allocate_exactly(size):
    """Arrow rounds a buffer up to 64 bytes, which would hide a kernel's short overrun."""
    return pa.py_buffer(np.empty(size, np.uint8))


def main(name, folder, *flags):
    instrument_our_imports(Path(os.environ["WORDSPAN_CACHE_DIR"]))
    from fuzzing import harness

    from wordspan.kernels import native

    pa.allocate_buffer = allocate_exactly
    harness.insist_on_kernels()
    target, counters = harness.all_targets()[name], counters_of(native.__file__)
    # libFuzzer ends the process without Python's clean-up, so this tally is a mapped file.
    reached = np.memmap(Path(folder, "c-edges"), np.bool_, "w+", shape=counters.shape)

    def run(data):
        target.run(data)
        np.logical_or(reached, counters, out=reached)

    # Imports and tables come first, so that they use none of the time for fuzzing.
    for seed in target.seeds:
        target.run(seed)
    atheris.Setup([sys.argv[0], *flags], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
