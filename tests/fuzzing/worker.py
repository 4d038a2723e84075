"""One target under atheris. ``run.py`` starts this with the sanitizers' library loaded."""

import ctypes
import subprocess
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

import atheris
import numpy as np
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


def instrument_our_imports():
    """atheris's own hook misses the loader of an editable install, and then counts nothing."""
    plain_code = SourceFileLoader.get_code

    def get_code(loader, name):
        code = plain_code(loader, name)
        return patch_code(code, trace_dataflow=True) if name.startswith("wordspan.") else code

    SourceFileLoader.get_code = get_code


def main(name, folder, *flags):
    instrument_our_imports()
    from fuzzing import harness
    from wordspan.kernels import native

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
