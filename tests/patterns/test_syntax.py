"""Any pattern text means what it means to the module that compiled it."""

import json
import random
import re
import warnings

import pyarrow as pa
import pytest
import regex
from hypothesis import settings

import wordspan as ws
from pattern_maker import make_pattern, make_rows
from support import python

ARBITRARY = """
import random, resource, sys, warnings, pyarrow as pa, regex, wordspan as ws
from wordspan.core import limits
from wordspan.patterns import kernel_tables
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
warnings.simplefilter("ignore")
limits.CHARACTERS_BEFORE_TABLES = 0
kernel_tables.cached = lambda _, __, build: list(map(memoryview, build()))
PARTS = [*"ab1 0,\\n\\\\\\\\\\\\(){}[]|*+?^$.-#:<>=!pPNLxuié", "(?", "(?x)", "\\\\p{", "\\\\N{"]
PARTS += ["[:", ":]"]
on_kernels = 0
for seed in range(int(sys.argv[1])):
    rng = random.Random(seed)
    pattern = rng.choice(["", "", "(?x)"]) + "".join(rng.choices(PARTS, k=rng.randint(1, 9)))
    try:
        tokenizer = ws.RegexTokenizer(delim_pattern=pattern)
    except ws.OptionError:
        continue
    bare = pattern.replace("\\\\", "")
    rows = [pattern, bare, "".join(bare.split()), "".join(rng.choices(PARTS, k=30)) + "\\0\\1A"]
    on_kernels += "kernel" in tokenizer.explain()
    found = tokenizer.batch(pa.array(rows)).to_pylist()
    assert found == list(map(tokenizer.reference, rows)), pattern
print(on_kernels)
"""


@pytest.mark.posix
@pytest.mark.unsanitized
def test_arbitrary_text_under_a_memory_cap():
    count = settings().max_examples * 10
    result = python("-c", ARBITRARY, str(count))
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > count // 5


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\N{1,2}", "NNN"),
        (r"\p{b\p{ L }", "p{bp{L}"),
        (r"(?x)\x4 1|\p L", "A é"),
        (r"(?x)\0 1", "\1 \0001"),
        (r"(?x)( ?:a)b", "ab :ab"),
        ("[" + r"\]" * 800 + "]", "a]"),
    ],
    ids=range(6),
)
def test_unusual_syntax(pattern, text):
    try:
        expected = [match[0] for match in regex.finditer(pattern, text)]
    except regex.error:
        with pytest.raises(ws.OptionError):
            ws.RegexTokenizer(pattern=pattern)
    else:
        assert ws.RegexTokenizer(pattern=pattern).batch(pa.array([text])).to_pylist() == [expected]


def test_a_pattern_from_re_keeps_its_meaning():
    compared = 0
    for seed in range(settings().max_examples * 3):
        rng = random.Random(seed)
        with warnings.catch_warnings(action="ignore"):
            try:
                compiled = re.compile(make_pattern(rng))
            except re.error:
                continue
        rows = [*make_rows(rng), "5m² e\u0301\x1c", ""]
        expected = [[match[0] for match in compiled.finditer(row) if match[0]] for row in rows]
        assert list(map(ws.RegexTokenizer(pattern=compiled).reference, rows)) == expected, compiled
        compared += 1
    assert compared > settings().max_examples // 3
    assert ws.RegexTokenizer(pattern=re.compile(r"\w+"))("5m²") == ["5m²"]


def test_named_lists():
    tokenizer = ws.RegexTokenizer(pattern=regex.compile(r"\L<g>|\\L", g=["a", "bc", "a.b"]))
    assert tokenizer("abc a.b axb") == ["a", "bc", "a.b", "a"]


@pytest.mark.parametrize("end", [")+", "[)]){1,}", ")(?#a)+", ") #)\n+"])
def test_nested_repeats_count_as_written_out(end):
    # At this depth regex needs little memory, so a hole in the limit fails the test harmlessly.
    with pytest.raises(ws.OptionError, match="repeats written out"):
        ws.RegexTokenizer(pattern="(?x)" + "(?:a" * 20 + end * 20)


@pytest.mark.parametrize(
    "pattern", [r"(?s).{0,100000}foo\d", r"[^x]{3,700}?b.{2,900}o\d", r"(?:a.{1,50}){2}1"]
)
def test_large_bounds_on_a_long_row(pattern):
    text = "foo1 " + "a b " * 500 + "foo2 a 1"
    tokenizer = ws.RegexTokenizer(pattern=f"({pattern})", group=1, timeout=None)
    assert tokenizer.batch(pa.array([text])).to_pylist() == [regex.findall(pattern, text)]


@pytest.mark.parametrize(
    ("normalizers", "message"),
    [
        (
            [{"type": "Replace", "pattern": {"String": "a"}, "content": "a" * 100}] * 6,
            "times as long",
        ),
        ([{"type": "Precompiled", "precompiled_charsmap": "/////wAAAAA="}], "short of its"),
    ],
)
def test_a_model_file_that_would_explode(normalizers, message):
    model = {"type": "BPE", "vocab": {"a": 0}, "merges": []}
    file = {"normalizer": {"type": "Sequence", "normalizers": normalizers}, "model": model}
    with pytest.raises(ws.DataError, match=message):
        ws.HuggingFaceTokenizer(json.dumps(file))


@pytest.mark.parametrize("seed", range(12))
def test_the_choice_of_needles_changes_no_match(seed):
    """The text is long enough for trials, and what is rare in it changes from part to part."""
    rng = random.Random(seed)
    pattern = rng.choice(
        [r"\b(\w+)=(k\d+)$", r"(ab|[é好]c)[^ ]{0,3}(=1)", r"<([^>]+)>(k?)", r"(\d+)%(?!a)"]
    )
    rows = [
        "".join(rng.choices([" ", "z", *"ab=k1é好c<>%\n"], [200, 200, *weights], k=3000))
        for weights in ([rng.choice([0, 1, 20]) for _ in range(12)] for _ in range(12))
        for _ in range(8)
    ]
    for options in (
        {"pattern": pattern},
        {"pattern": pattern, "group": 1},
        {"delim_pattern": pattern},
    ):
        tokenizer = ws.RegexTokenizer(**options)
        assert tokenizer.batch(pa.array(rows)).to_pylist() == list(map(tokenizer.reference, rows))
