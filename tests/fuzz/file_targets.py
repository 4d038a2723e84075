"""Tables, word files and saved transforms. The seeds are model-written."""

import csv
import io
import json
import math
import re
from functools import cache
from pathlib import Path

import pyarrow as pa

import wordspan as ws
from fuzz.harness import (
    Input,
    attempt,
    check_paths,
    file_with,
    notices,
    same,
    target,
    tight_column,
)

CSV = '1,"She said, ""好"".\r\nThen",x\r\n2,a 5" screen,\r\n\r\n007,NA,' + "long " * 20 + "\n"
JSON_LINES = (
    '{"a": "x\\n\\u00e9\\ud83d\\ude00", "b": 1, "c": [1.5, -2e3], "d": {"e": true}}\n'
    '{"b": 9007199254740993, "a": "我\\"", "c": [], "d": null}\r\n\n{"a": null}\n'
)


def _read(path, **options):
    """The rows, or None for a refusal."""
    return attempt(lambda: list(ws.Dataset.from_files(path, **options)))


def _cells(text, delimiter, **options):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, **options))


@target((0, 1, 1, CSV), (1, 1, 0, CSV.replace(",", "\t")), (2, 0, 1, 'a;"b;c\n;;é\n'))
def csv_reader(data):
    """With every option given nothing is guessed, so the csv module is the oracle."""
    given = Input(data)
    delimiter, quote = given.pick(",\t;"), given.pick([None, '"'])
    # The first 200 rows are always read in Python, and only later ones by the kernel.
    above = given.pick([1, 201])
    path = file_with(f"{delimiter.join('abc')}\n".encode() * above + given.rest, "rows.csv")
    with notices() as told:
        rows = _read(path, delimiter=delimiter, quote=quote, skip_rows=0, encoding="utf-8")
    if rows is None or told:
        return
    quoting = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    expected = _cells(given.rest.decode(), delimiter, quoting=quoting)
    assert not any(cell for cells in expected for cell in cells[3:]), "a cell was lost"
    found = [list(row.values()) for row in rows[above - 1 :]]
    same(_filled(found), _filled(cells[:3] for cells in expected))


def _filled(rows):
    return [cells for cells in rows if "".join(cells).strip()]


def _plain(value):
    """A missing key is read as null, and NaN is written as null."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _plain(item)) is not None}
    if isinstance(value, list):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


@target((0, JSON_LINES), (1, JSON_LINES), (0, '"a"\n"b"\n'), (1, '{"a":[[1],[null]],"b":-0.0}'))
def json_reader(data):
    given = Input(data)
    is_copied, path = given.flag(), file_with(given.rest, "rows.jsonl")
    with notices() as told:
        if not is_copied:
            rows = _read(path, encoding="utf-8")
        elif attempt(lambda: [ws.Dataset.from_files(path, encoding="utf-8").write("copy.jsonl")]):
            rows = list(map(json.loads, Path("copy.jsonl").read_bytes().splitlines()))
        else:
            return
    if rows is None or told:
        return
    lines = [line.decode() for line in given.rest.removeprefix(b"\xef\xbb\xbf").splitlines()]
    expected = [json.loads(line) for line in lines if line.strip()]
    same(_plain(rows), _plain([r if isinstance(r, dict) else {"text": r} for r in expected]))


@target(
    (0, 0, "Sales\n\nid,text,n\n" + CSV),
    (0, 1, "sep=;\na; b\n1; 2\n3\n"),
    (1, 0, 'a\tb\n"x\t1\ny"\t2\n'),
    (2, 0, '[{"a": 1, "b": ["x"]}, {"a": 2.5}]'),
    (2, 0, '{"columns": ["a"], "index": [0], "data": [["x"]]}'),
    (2, 2, '{"a": {"0": "x"}, "b": {"0": 1}}'),
    (3, 1, JSON_LINES + "{bad\n"),
    (4, 0, "我爱北京\r\n\r\n大学\r".encode("utf-16")),
    (4, 2, b"a\xe6\x88\nb\n"),
)
def detected_tables(data):
    """Whatever is guessed of a file, its rows are sound and survive being written."""
    given = Input(data)
    suffix = given.pick(["csv", "tsv", "json", "jsonl", "txt"])
    errors, path = given.pick(["strict", "skip", "replace"]), file_with(given.rest, f"in.{suffix}")
    table = attempt(lambda: ws.Dataset.from_files(path, errors=errors).to_arrow())
    if table is None or not table.num_columns:
        return
    table.validate(full=True)
    ws.Dataset.from_columns(table).write("out.jsonl")
    same(len(list(map(json.loads, Path("out.jsonl").read_bytes().splitlines()))), len(table))


@target(
    *((number, 0, 'a,"b"', "=1\t2\r\n", "我\\\x01 😀", "", " x" * 40, "y") for number in range(4)),
    (0, 1, 'a "b" c,d', "\\ é"),
    (2, 1, 'a "b" \x7f\x1f', ""),
)
def writers(data):
    """The standard library reads back what was written, and so do we."""
    given = Input(data)
    suffix, has_lists = given.pick(["csv", "tsv", "jsonl", "json"]), given.flag()
    texts = given.texts()
    left, right = texts[::2], [*texts[1::2], "x"][: len(texts[::2])]
    second = [text.split(" ") for text in right] if has_lists else right
    columns = {"a": tight_column(left), "b": pa.array(second)}
    ws.Dataset.from_columns(pa.table(columns)).write(
        path := Path(f"out.{suffix}"), escape_formulas=False
    )
    expected = [{"a": a, "b": b} for a, b in zip(left, second, strict=True)]
    text = path.read_bytes().decode()
    if suffix == "json":
        found = json.loads(text)
    elif suffix == "jsonl":
        found = list(map(json.loads, text.split("\n")[:-1]))
    else:
        cells = _cells(text, "," if suffix == "csv" else "\t", strict=True)[1:]
        found = [{"a": a, "b": json.loads(b) if has_lists else b} for a, b, *_ in cells]
    same(found, expected)
    same(_read(path, types={"b": "list<string>"} if has_lists else None), expected)


_WORD_READERS = [
    ws.StopWords,
    lambda path: ws.Lookup(ws.Vocab.from_file(path)),
    lambda path: ws.ToVectors(ws.Vectors.from_file(path)),
    lambda path: ws.Lookup(ws.Vocab.from_file(path, ",")),
]


@target(
    (0, "the | note\n; more\n a \n\n的\n"),
    (0, '["the", "a"]'),
    (1, "the\t50\na\t7\n"),
    (1, '{"the": 3, "a": 0}'),
    (1, '{"format": "wordspan-vocab", "version": 1, "tokens": ["the", "a"], "ids": [0, 7]}'),
    (2, "2 2\nthe 0.5 -1\na 1e3 2\n"),
    (3, "the,5\r\na,2\r\n".encode("utf-16")),
)
def word_files(data):
    given = Input(data)
    read, path = given.pick(_WORD_READERS), file_with(given.rest, "words.txt")
    if step := attempt(read, path):
        _check_saving(step)
        _check_loaded(ws.Compose([ws.SimpleSpaceSplit(), step]), ["the a", ""])


def _check_saving(transform):
    transform.save("again.json")
    same(ws.load("again.json"), transform)


def _check_loaded(transform, rows):
    # NaN is unequal to itself.
    if "nan" not in repr(attempt(lambda: list(map(transform.reference, rows)))):
        check_paths(transform, rows)


@cache
def _saved_pipelines():
    vocab, split = ws.Vocab.from_list(["?", "a", "北京"]), ws.SimpleSpaceSplit()
    chinese = ws.JiebaTokenizer(dictionary={"北京": 5}, user_dict=["爱北 9 v"], keep_words=["a."])
    chains = [
        [chinese, ws.StopWords(["的"]), ws.Lookup(vocab, "?"), ws.PadEnd(4)],
        [ws.RegexReplace("a+", "b"), split, ws.Ngram(2), ws.AddToken("x"), ws.Truncate(3)],
        [split, ws.WordpieceTokenizer(vocab, unknown_token="?"), ws.SlidingWindow(2), ws.Flatten()],
        [split, ws.DropTokens("digits"), ws.ToVectors(ws.Vectors(["a"], [[2.0]]))],
        [ws.Compose([ws.RegexTokenizer(pattern="[0-9]"), ws.ToNumber("int8")]), ws.OneHot(3)],
    ]
    documents = []
    for steps in chains:
        ws.Compose(steps).save("saved.json")
        documents.append(json.loads(Path("saved.json").read_bytes())["pipeline"])
    return documents


@target(
    *((number, 0, "Compose") for number in range(5)),
    (1, 7, "[1, 2.5, null]"),
    (0, 0, "", '{"type": "Each", "options": {"transform": {"type": "Length", "options": {}}}}'),
)
def pipelines(data):
    given = Input(data)
    edited = given.edited(given.pick(_saved_pipelines()))
    text = given.text() or json.dumps(edited, ensure_ascii=False)
    # Keep to the scratch folder and off the hub, and ask for no padding that fills the memory.
    if re.search(r"[/~]|\\u00|Hugging|Pretrained|[0-9]{4}", text):
        return
    content = f'{{"format": "wordspan-pipeline", "version": 1, "pipeline": {text}}}'
    path = file_with(content.encode(errors="backslashreplace"), "pipeline.json")
    if transform := attempt(ws.load, path):
        _check_saving(transform)
        _check_loaded(transform, ["a 1 我爱北京的 a.", ""])
