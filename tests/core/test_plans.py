"""What runs, what ``explain`` says of it, and how a subclass meets the built-in machinery."""

import abc
from dataclasses import dataclass
from typing import Generic, TypeVar

import pyarrow as pa
import pytest

import wordspan as ws
from every_transform import ON_PAIRS, ON_TEXT, ON_TOKENS, VOCAB
from support import python, rows_of, shared
from wordspan.columns import strings
from wordspan.core import engine
from wordspan.tokenizers.chinese import kernels
from wordspan.tokenizers.subword.bert.model import BertModel

SPLIT, JIEBA = ws.SimpleSpaceSplit(), ws.JiebaTokenizer()


def on_every_path(transform, row):
    results = [transform(row), transform.reference(row), *rows_of(transform.batch(pa.array([row])))]
    assert results[1:] == results[:-1]
    return results[0]


def test_an_empty_list_keeps_its_depth():
    pipe = ws.Compose([SPLIT, ws.SlidingWindow(2), ws.AddToken("<s>")])
    assert rows_of(pipe.batch(pa.array(["a b", "a"]))) == [[["<s>", "a", "b"]], []]
    assert on_every_path(pipe, "a") == []
    assert ws.Compose([str.split, *pipe.transforms[1:]])("a") == []
    assert ws.AddToken("<s>").batch([[], [["a"]], [[]]]) == [[], [["<s>", "a"]], [["<s>"]]]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([ws.SlidingWindow(2), ws.Lowercase()], ([["a", "bc"], ["bc", "d"]], [0, 2], [4, 6])),
        ([ws.SlidingWindow(2, stride=2), ws.Flatten()], (["A", "BC"], [0, 2], [1, 4])),
        ([ws.SlidingWindow(2, stride=2, keep_tail=True)], ([["A", "BC"], ["D"]], [0, 5], [4, 6])),
        ([ws.SlidingWindow(2), ws.Join("")], (["ABC", "BCD"], [0, 2], [4, 6])),
        ([ws.Each(ws.Length())], ([1, 2, 1], [0, 2, 5], [1, 4, 6])),
        ([ws.MapTokens(lambda t: t * 2), ws.Truncate(1)], (["AA"], [0], [1])),
        (
            [ws.Truncate(2), ws.Each(ws.UnicodeCharTokenizer())],
            ([["A"], ["B", "C"]], [[0], [2, 3]], [[1], [3, 4]]),
        ),
    ],
)
def test_offsets_through_nested_rows(steps, expected):
    assert on_every_path(ws.Compose([SPLIT, *steps]).with_offsets(), "A BC D") == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (ws.StopWords(["的"]), (["我", "北京"], ["r", "ns"])),
        (ws.Truncate(1), (["我"], ["r"])),
        (ws.RegexReplace("京", ""), (["我", "的", "北"], ["r", "uj", "ns"])),
        (ws.Lookup(ws.Vocab.from_list(["?", "的"]), "?"), ([0, 1, 0], ["r", "uj", "ns"])),
        (ws.PadEnd(4, "-"), (["我", "的", "北京", "-"], ["r", "uj", "ns", ""])),
        (ws.Ngram(2, separator="_"), (["我_的", "的_北京"], ["r_uj", "uj_ns"])),
        (ws.Length(), 3),
        (ws.TruncateSequencePair(3), (["我", "的"], ["r"])),
        (lambda words, tags: tags[-1] + words[0], "ns我"),
        (ws.Each(lambda word, tag: f"{word}/{tag}"), ["我/r", "的/uj", "北京/ns"]),
    ],
)
def test_a_step_after_tags(step, expected):
    assert on_every_path(ws.Compose([JIEBA.with_tags(), step]), "我的北京") == expected


def test_reviews_stay_on_the_column_path_from_end_to_end(monkeypatch):
    stop = ws.StopWords(shared("userfiles/hit_stopwords.txt"))
    pipe = ws.Compose([ws.NormalizeUTF8("NFKC"), JIEBA.with_tags(), stop]).with_offsets()
    reviews = ws.Dataset.from_files(shared("userfiles/takeaway_reviews.csv"))
    names = ["tokens", "tags", "starts", "ends"]
    monkeypatch.delattr(kernels.KernelCutter, "locate")  # which any row would need
    rows = reviews.map(pipe, "review", names).to_arrow().to_pylist()
    assert len(rows) == 11_987
    assert "row by row" not in pipe.explain()
    for row in rows[::100]:
        assert tuple(row[name] for name in names) == pipe.reference(row["review"])


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([SPLIT, JIEBA], r"JiebaTokenizer cannot follow SimpleSpaceSplit.*Each\(\.\.\.\)"),
        ([ws.Lowercase(), ws.StopWords(["a"])], "StopWords cannot follow Lowercase.*Tokenize"),
        ([SPLIT, ws.Lookup(VOCAB), ws.Ngram(2)], "Ngram cannot follow Lookup.*list of numbers"),
        ([SPLIT, ws.Flatten()], "Flatten cannot follow SimpleSpaceSplit"),
        ([SPLIT.with_offsets(), ws.Truncate(1)], "Truncate cannot follow SimpleSpaceSplit with"),
    ],
)
def test_a_chain_that_makes_no_sense_names_two_steps(steps, message):
    pipe = ws.Compose(steps)
    for use in (lambda: pipe(""), lambda: pipe.batch(["a"]), lambda: pipe.batch(pa.array(["a"]))):
        with pytest.raises(ws.InputTypeError, match=message):
            use()


def test_explain_has_a_line_for_each_step():
    lines = ws.Compose([str.strip, SPLIT, ws.Each(len), ws.Length()]).explain().splitlines()
    assert ["kernel" in line for line in lines] == [False, True, False, True]
    assert ["row by row" in line for line in lines] == [True, False, True, False]
    assert (
        "falls back to Python for each row whose marks"
        in ws.BasicTokenizer(normalization_form="NFC").explain()
    )


def test_the_reference_with_offsets_runs_no_kernel():
    code = (
        "import sys, wordspan as ws; from wordspan.kernels import native;"
        "[setattr(native, name, None) for name in dir(native) if name[0].isupper()];"
        "steps = [ws.RegexReplace('爱', ''), ws.JiebaTokenizer(), ws.DropTokens('space'),"
        " ws.Each(ws.UnicodeWordTokenizer()), ws.WordpieceTokenizer(ws.Vocab(['我']))];"
        "print(ws.Compose(steps).with_offsets().reference('爱我 '))"
    )
    assert python("-c", code).stdout == "([['我']], [[1]], [[2]])\n"


def test_an_odd_row_falls_back_alone(monkeypatch):
    seen, tokens = [], BertModel.tokens
    monkeypatch.setattr(BertModel, "tokens", lambda self, t: seen.append(t) or tokens(self, t))
    pipe = ws.Compose([ws.BasicTokenizer(normalization_form="NFKC"), ws.AddToken("^")])
    column = pa.array(["a", None, "cafe\u0301 b", "c"])
    assert rows_of(pipe.batch(column)) == [["^", "a"], None, ["^", "café", "b"], ["^", "c"]]
    assert seen == ["cafe\u0301 b"]
    assert ws.count_tokens(column, pipe) == {"^": 3, "a": 1, "b": 1, "c": 1, "café": 1}


def test_a_function_is_called_once_for_each_distinct_token():
    seen = []
    pipe = ws.Compose([SPLIT, ws.MapTokens(lambda token: seen.append(token) or token.upper())])
    assert rows_of(pipe.batch(pa.array(["a b a", None, "b"]))) == [["A", "B", "A"], None, ["B"]]
    assert seen == ["a", "b"]
    with pytest.raises(ws.InputTypeError, match=r"row 1: .*gave 1 for 'x'"):
        ws.Compose([SPLIT, ws.MapTokens(len)]).batch(pa.array(["", "x"]))


@pytest.mark.parametrize(
    "transform",
    [
        JIEBA,
        ws.BertTokenizer(VOCAB),
        SPLIT.with_offsets(),
        ws.Compose([str.split, ws.Lookup(VOCAB)]),
    ],
)
def test_a_broken_column_path_fails_when_strict_and_warns_otherwise(transform, monkeypatch):
    expected = [transform("a")]
    for method in ("scan", "positions_in"):
        monkeypatch.setattr(strings.Strings, method, lambda *_: 1 / 0)
    with pytest.raises(AssertionError, match="against its plan"):
        transform.batch(pa.array(["a"]))
    monkeypatch.setattr(engine, "STRICT", False)
    with pytest.warns(ws.WordspanWarning, match="row by row.*ZeroDivisionError"):
        assert rows_of(transform.batch(pa.array(["a"]))) == expected


def test_a_definition_in_a_mixin_is_not_bypassed():
    class Upper:
        def apply(self, text):
            return text.upper()

    class Whole:
        def spans(self, text):
            return [(0, len(text))]

    class Shouting(Upper, ws.Lowercase):
        pass

    class Uncut(Whole, ws.JiebaTokenizer):
        pass

    assert on_every_path(Shouting(), "ab") == "AB"
    assert on_every_path(ws.Compose([Shouting(), SPLIT]), "a b") == ["A", "B"]
    assert on_every_path(Uncut().with_offsets(), "我爱") == (["我爱"], [0], [2])
    assert Uncut().apply("我爱") == ["我爱"]


def test_subclassing_as_python_allows():
    item = TypeVar("item")

    class First(ws.Transform, Generic[item], abc.ABC):
        def apply(self, text):
            return text[0]

    class Last(Generic[item], ws.Tokenizer):
        def __init__(self):
            self._path = self._steps = self._row = self._name = self._options = self._plan = 1

        def spans(self, text):
            yield len(text) - self._path, len(text)

    assert on_every_path(First[int](), "ab") == "a"
    assert on_every_path(ws.Compose([ws.Lowercase(), Last[int]()]).with_offsets(), "AB")[0] == ["b"]
    assert Last().explain().startswith("Last: Python, row by row")
    assert hash(Last()) == hash(Last())


@dataclass(frozen=True)
class Plain(ws.Transform):
    def apply(self, text):
        return text


@pytest.mark.parametrize("transform", [*ON_TEXT, *ON_TOKENS, *ON_PAIRS, Plain()], ids=type)
def test_no_private_name_can_collide_with_a_subclass(transform):
    transform.explain()
    own = tuple(f"_{cls.__name__.lstrip('_')}__" for cls in type(transform).__mro__)
    private = [name for name in dir(transform) if name[0] == "_" and not name.endswith("__")]
    exposed = [name for name in private if not name.startswith(own)]
    assert [name for name in exposed if getattr(type(transform), name, None) is not id] == []
