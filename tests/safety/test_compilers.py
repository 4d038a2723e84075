"""The kernels depend on the compiler in compiler.h alone, and its forms agree."""

import json
import os
import re
import subprocess

import pytest

from support import ROOT, python

KERNELS = ROOT / "src" / "wordspan" / "kernels"
STRICT_C11 = ["-std=c11", "-pedantic-errors", "-Wvla", "-Wall", "-Wextra", "-Werror"]

_COMMENTS_AND_STRINGS = re.compile(r"""/\*.*?\*/|'(?:\\.|[^\\'])+'|"(?:\\.|[^\\"])*\"""", re.DOTALL)
_UNPORTABLE = re.compile(
    r"""
      \b__(?!m(?:128|256|512)i\b)\w+ | \b_(?!Static_assert\b)[A-Z]\w*  # the compiler's own names
    | \#\s*pragma | \b(?:asm|typeof|alloca|max_align_t|ssize_t|atomic_\w+)\b
    | \w\s*\.\.\.\s*\w | \(\{ | \[static\b               # ranges, statement expressions
    | \blong\b | \b(?:0x[\da-fA-F]+|\d+)[uU]?[lL]\b      # 32 bits on Windows
    | \b(?:min|max)\s*\( | \b(?:near|far|small)\b        # macros on Windows
    | <(?!(?:assert|float|limits|math|stdbool|stddef|stdint|stdlib|string|immintrin|arm_neon)\.h)
      [\w/]+\.h>
    """,
    re.VERBOSE,
)


def unportable(source):
    return _UNPORTABLE.findall(_COMMENTS_AND_STRINGS.sub("0", source))


def test_only_one_header_depends_on_the_compiler():
    sources = [path for path in KERNELS.rglob("*.[ch]") if path.name != "compiler.h"]
    assert len(sources) > 40
    found = {path.name: unportable(path.read_text("ascii")) for path in sources}
    assert {name: spellings for name, spellings in found.items() if spellings} == {}


@pytest.mark.parametrize(
    "source",
    [
        "__builtin_ctzll(bits)",
        "__uint128_t product;",
        "#pragma GCC unroll 4",
        "['a' ... 'z'] = 1",
        "_Atomic(int) count;",
        "#include <unistd.h>",
        "unsigned long size;",
        "1ul << 40",
        "size_t near;",
    ],
)
def test_unportable_spellings_are_found(source):
    assert unportable(source)
    assert not unportable(f"/* {source} */ __m256i bytes; 1ull << 40;")


def compile_c(*arguments):
    command = [os.environ.get("CC", "cc"), *STRICT_C11, f"-I{KERNELS}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.heavy
@pytest.mark.parametrize("more", [[], ["-D__STDC_NO_ATOMICS__"]])
def test_kernels_are_strict_c11_with_small_frames(here, more):
    """A thread's stack is 1 MB on Windows, 512 kB on macOS and 128 kB with musl."""
    compile_c("-DWS_PLAIN_C", *more, "-Wframe-larger-than=32768", "-c", *KERNELS.rglob("*.c"))


_PRINT_ARITHMETIC = r"""
#include <stdio.h>
#include "base/compiler.h"
int main(void) {
    for (unsigned long long one, other; scanf("%llu %llu", &one, &other) == 2;)
        printf("%d %d %d %d %llu\n", ws_count_bits(one), ws_count_bits32((uint32_t)one),
               ws_trailing_zeros(one), ws_leading_zeros(one),
               (unsigned long long)ws_folded_product(one, other));
}
"""


@pytest.mark.heavy
@pytest.mark.parametrize("forms", [[], ["-DWS_PLAIN_C"]])
def test_arithmetic_equals_pythons(here, forms):
    """A wrong product would only make hashes worse, which no token shows."""
    (here / "main.c").write_text(_PRINT_ARITHMETIC)
    compile_c(*forms, "main.c", "-o", "main")
    numbers = [n for k in range(64) for n in (1 << k, (2 << k) - 1, 3 ** (k + 40) % 2**64)]
    pairs = [(one, other) for one in numbers for other in numbers]
    given = "".join(f"{one} {other}\n" for one, other in pairs)
    printed = subprocess.check_output([here / "main"], input=given, text=True)
    for (one, other), line in zip(pairs, printed.splitlines(), strict=True):
        high, low = divmod(one * other, 2**64)
        counts = [one.bit_count(), (one % 2**32).bit_count()]
        zeros = [(one & -one).bit_length() - 1, 64 - one.bit_length()]
        assert list(map(int, line.split())) == [*counts, *zeros, high ^ low]


_PRINT_RESULTS = """
import hashlib, importlib.util, json, sys

for path in sys.argv[1:]:
    spec = importlib.util.spec_from_file_location("wordspan.kernels._native", path)
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])

import pyarrow as pa
from every_transform import ON_TEXT
from support import SAMPLES, rows_of
from wordspan.core import limits
from wordspan.kernels import available

limits.CHARACTERS_BEFORE_TABLES = 0
texts = [path.read_text("utf-8") for path in sorted(SAMPLES.glob("*.txt"))]
column = pa.array("\\n".join(texts).splitlines())
results = [ascii(rows_of(transform.batch(column))).encode() for transform in ON_TEXT]
print(json.dumps([available(), [hashlib.sha256(result).hexdigest() for result in results]]))
"""


@pytest.mark.heavy
def test_plain_c_gives_the_same_results(here):
    install = ["-m", "pip", "install", "--no-deps", "--target", here, ROOT]
    built = python(*install, env={"CFLAGS": "-DWS_PLAIN_C"}, timeout=550)
    assert built.returncode == 0, built.stderr
    [module] = here.glob("wordspan/kernels/_native*.so")

    def results(*modules):
        done = python("-c", _PRINT_RESULTS, *modules, cwd=ROOT / "tests", timeout=550)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    backends, plain = results(module)
    assert backends in (["portable", "python"], ["neon", "portable", "python"])
    assert plain == results()[1]
