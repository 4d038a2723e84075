"""Past a limit the refusal is clear, and comes without using much memory."""

import gzip

import pytest

import wordspan as ws
from support import python

CAPPED = """
import resource, sys, wordspan as ws
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
try:
    %s
except ws.WordspanError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("ws.RegexTokenizer(pattern='((a{2000}){2000}){2000}')", "repeats written out"),
        ("ws.RegexTokenizer(pattern='a' * 2_000_000)", "repeats written out"),
        ("ws.RegexTokenizer(pattern='(' * 5000 + ')' * 5000)", "nested"),
        ("ws.JiebaTokenizer(user_dict=['长' * 1001])", "1000 characters"),
        ("list(ws.Dataset.from_files('deep.jsonl'))", "line 1"),
        ("list(ws.Dataset.from_files('line.txt.gz'))", "a line of more than 1 GiB"),
    ],
)
@pytest.mark.unsanitized
def test_refusals_under_a_memory_cap(here, statement, message):
    (here / "deep.jsonl").write_text('{"a":' + "[" * 100_000 + "]" * 100_000 + "}\n")
    (here / "line.txt.gz").write_bytes(gzip.compress(b"a" * 2**22) * 2000)
    done = python("-c", CAPPED % statement)
    assert message in done.stdout, done.stderr


def test_a_long_run_of_unordered_marks_is_normalized_in_linear_time():
    text = "a" + "\u0301\u0316" * 300_000
    assert ws.NormalizeUTF8("NFD")(text) == "a" + "\u0316" * 300_000 + "\u0301" * 300_000
    assert ws.NormalizeUTF8("NFC")(text) == "á" + "\u0316" * 300_000 + "\u0301" * 299_999
