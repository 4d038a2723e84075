import ast
import pickle
import re
import signal
import subprocess
import sys

import pytest

from support import ROOT, python
from wordspan.cli.commands.tokenize import tokenize
from wordspan.cli.display.wording import with_flags
from wordspan.core.errors import (
    DataError,
    WordspanWarning,
    check_count,
    keyword,
    option,
    phrase,
    warn,
)
from wordspan.core.rows import locate
from wordspan.integrations.ray import _next_result


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("cuont", 2, "Did you mean 'count'"),
        ("count --lowr", 2, "--lower"),
        ("count -f jsnl", 2, "Did you mean 'jsonl'"),
        ("count in.csv -c reveiw", 2, "Did you mean 'review'"),
        ("count in.csv --drop punctation", 2, "Did you mean 'punctuation'"),
        ("count in.csv --ngrams 2-1", 2, "--ngrams has '2-1'"),
        ("count in.csv --type int64", 2, "COLUMN=TYPE"),
        ("count in.csv --input-delimiter ab", 2, "--input-delimiter is 'ab'"),
        ("count in.csv --type review=int64", 1, "change --type."),
        ("count in.csv -o out.foo", 2, "pass -f"),
        ("count in.csv -t bert", 2, "-t bert needs --model"),
        ("count in.csv -t space --model m", 2, "--model is for"),
        ("count in.csv --no-hmm", 2, "--no-hmm is for -t jieba, not for -t space."),
        ("count in.csv -t jieba --mode ful", 2, "--mode is 'ful'"),
        ("count in.csv -t jieba --keep-pattern (", 2, "--keep-pattern '(' is not a valid"),
        ("count in.csv -t regex", 2, "either --pattern, to match the tokens, or --delim-pattern,"),
        ("count in.csv -t regex --pattern a --timeout 0", 2, "--timeout is 0.0"),
        ("count in.csv -t bert --model m.json --keep-whitespace", 2, "--keep-whitespace is for a"),
        ("count in.csv --type nope=int64", 2, "--type cannot be applied"),
        ("count in.csv --pipeline p.json --lower --no-hmm", 2, "--lower, --no-hmm would have no"),
        ("count in.csv --address x", 2, "add --engine ray"),
        ("count --engine ray", 2, "cannot read standard input"),
        ("tokenize in.csv --vocab v.txt", 1, "pass --unknown-token to"),
        ("tokenize in.csv --vocab v.txt --unknown-token x", 2, "--unknown-token 'x' is not"),
        ("tokenize in.csv --offset-unit byte", 2, "add --offsets"),
    ],
)
def test_one_line_with_the_fix(run, write, arguments, status, message):
    write("in.csv", "review\na b\n")
    write("v.txt", "a\n")
    done = run(*arguments.split())
    assert (done.status, done.err.count("\n")) == (status, 1)
    assert message in done.err


@pytest.mark.parametrize(
    ("part", "in_python", "as_flag"),
    [
        (keyword("format", "csv"), "format='csv'", "--input-format csv"),
        (keyword("delimiter", ";"), "delimiter=';'", "--input-delimiter ';'"),
        (keyword("skip_rows", 0), "skip_rows=0", "--skip-rows 0"),
        (keyword("encoding"), "encoding=", "--encoding"),
        (keyword("types", {"a b": "string"}), "types={'a b': 'string'}", "--type 'a b=string'"),
        (keyword("types", {"a": ...}), "types={'a': ...}", "--type a=TYPE"),
        (keyword("column_names", [...]), "column_names=[...]", "--column-names NAME,NAME"),
        (keyword("keep_words", ["a", "b"]), "keep_words=['a', 'b']", "--keep-word a --keep-word b"),
        (keyword("escape_formulas", True), "escape_formulas=True", "--escape-formulas"),
        (keyword("hmm", False), "hmm=False", "--no-hmm"),
        (keyword("hmm", True), "hmm=True", "no --no-hmm"),
        (keyword("input_columns"), "input_columns=", "-c"),
        (option("output_columns"), "output_columns", "--output-column"),
        (option("name_or_path"), "name_or_path", "--model"),
        (keyword("workers", 2), "workers=2", "workers=2"),
        (phrase(python="call it", command_line="run it"), "call it", "run it"),
    ],
)
def test_options_become_flags(part, in_python, as_flag):
    error = DataError("pass " + part + ".")
    locate(error, 3)
    error = pickle.loads(pickle.dumps(error))
    assert str(error) == f"row 3: pass {in_python}."
    typed = as_flag.replace("'", '"') if sys.platform == "win32" else as_flag
    assert with_flags(error, tokenize) == f"row 3: pass {typed}."


@pytest.mark.parametrize("text", ["a unit= b", "errors='skip' b", "format is x", "{errors}"])
def test_the_users_text_stays(run, write, text):
    done = run("count", write(f"{text}.csv", f"n\n{text}\n"), "--type", "n=int64")
    assert done.err == (
        f"wordspan: error: {text}.csv, line 2: column 'n' holds {text!r}, which is not int64. "
        "Mend the cell, or change --type. --errors skip leaves such rows out.\n"
    )


def test_a_notice_names_flags(run, write):
    done = run("count", write("in.txt", "=1+1\n"), "-f", "csv")
    assert done.out == "token,count\n'=1+1,1\n"
    assert "1 cell that a spreadsheet would run as formulas. --no-escape-formulas" in done.err
    headless = run("count", write("in.csv", "1,a\n2,b\n"))
    assert "pass --column-names NAME,NAME; if that is its header, --header." in headless.err


def test_a_workers_errors_and_notices_keep_their_options():
    def results():
        warn("try " + keyword("sheet"))
        yield check_count("skip_rows", -1, 0)

    notices, error = pickle.loads(pickle.dumps(_next_result(results())))
    assert with_flags(error, tokenize) == "--skip-rows is -1; it must be at least 0."
    with pytest.warns(WordspanWarning, match="^try sheet=$") as caught:
        warn(*notices)
    assert with_flags(caught[0].message, tokenize) == "try --sheet"


def test_no_message_spells_out_a_keyword_that_has_a_flag():
    names = {name for flag in tokenize.params for name in getattr(flag, "sets", [flag.name])}
    spelt_out = re.compile(rf"(?<![\w(])({'|'.join(names)})=")
    found = []
    for folder in ("src/wordspan", "tokenizers", "transforms"):
        for path in (ROOT / folder).rglob("*.py"):
            nodes = list(ast.walk(ast.parse(path.read_text())))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
            if "compat" not in path.parts:  # the command never calls the drop-in modules
                found += [(path.name, text) for text in texts if spelt_out.search(str(text))]
    assert found == []


@pytest.mark.posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_partial_file(here, number):
    (here / "out.txt").write_text("old")
    command = [sys.executable, "-m", "wordspan", "tokenize", "-o", "out.txt", "--threads", "2"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    ) as process:
        while not any(path.stat().st_size for path in here.glob(".out.txt*")):
            process.stdin.write(b"a b\n" * 50_000)
        process.send_signal(number)
        process.stdin.close()  # in a shell, the signal ends the writer too
        assert (process.wait(60), process.stderr.read()) == (128 + number, b"")
    assert {path.name: path.read_text() for path in here.iterdir()} == {"out.txt": "old"}


@pytest.mark.parametrize("command", ["", "count", "vocab", "stats", "compare"])
def test_help_has_examples(run, command):
    assert "Examples:" in run(*command.split(), "--help").out


def test_the_version(run):
    assert "Unicode unknown" not in run("--version").out
    assert ", Unicode " in run("--version").out


def test_plain_tokenize_does_not_import_pandas(write):
    done = python("-X", "importtime", "-m", "wordspan", "tokenize", write("in.txt", "a b"))
    assert done.stdout == "a b\n"
    assert "pandas" not in done.stderr


def test_help_imports_nothing_heavy():
    done = python("-X", "importtime", "-m", "wordspan", "tokenize", "--help")
    assert "--no-hmm" in done.stdout
    assert not re.search("numpy|pyarrow", done.stderr)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("tokenize --text-column a", "Did you mean --column?"),
        ("tokenize --min_length 2", "Did you mean --min-length?"),
        ("count -j 2", "Did you mean --threads?"),
        ("shard --dedup", "Did you mean --unique?"),
        ("stats --input a.txt", "with no flag before them"),
    ],
)
def test_flags_that_people_guess(run, typed, advice):
    done = run(*typed.split())
    assert (done.status, advice in done.err) == (2, True)
