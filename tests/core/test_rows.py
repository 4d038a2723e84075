from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest

import wordspan as ws
from support import fresh, python, rows_of

SPACE = ws.SimpleSpaceSplit()


def test_bytes_count_as_text():
    assert SPACE("你 b".encode()) == ["你", "b"]
    assert SPACE(np.array("你 b".encode())).tolist() == ["你", "b"]
    assert SPACE.batch(pa.array(["你 b".encode()])).to_pylist() == [["你", "b"]]
    with pytest.raises(ws.DataError, match=r"row 1: byte 2 \(0xff"):
        SPACE.batch([b"ok", b"a \xff"])


def test_a_list_is_not_a_row_and_a_text_is_not_a_column():
    with pytest.raises(TypeError, match=r"\.batch"):
        SPACE(["a b"])
    with pytest.raises(TypeError, match="call the transform itself"):
        SPACE.batch("a b")


def test_simple_space_split_takes_lines_lazily():
    tokens = ws.simple_space_split(iter(["a b", None, 3]))
    assert [next(tokens), next(tokens)] == [["a", "b"], None]
    with pytest.raises(TypeError, match="row 2"):
        next(tokens)


def test_numpy_would_drop_a_trailing_nul():
    assert SPACE("a\0 b") == ["a\0", "b"]
    with pytest.raises(ws.DataError, match="NUL"):
        SPACE(np.array("a\0 b"))
    with pytest.raises(ws.DataError, match=r"row 1.*NUL"):
        SPACE.batch(np.array(["a", "a\0 b"]))


def test_offset_units():
    assert SPACE.with_offsets()("你好 ab") == (["你好", "ab"], [0, 3], [2, 5])
    assert SPACE.with_offsets(unit="byte")("你好 ab") == (["你好", "ab"], [0, 7], [6, 9])
    with pytest.raises(ws.OptionError, match="Did you mean 'byte'"):
        SPACE.with_offsets("bytes")


@pytest.mark.parametrize("transform", [ws.Compose([str.lower, SPACE]), ws.PythonTokenizer(list)])
def test_a_plain_callable_has_no_offsets(transform):
    with pytest.raises(ws.OptionError, match="cannot track offsets"):
        transform.with_offsets()


def test_tuples_are_several_columns():
    pipe = ws.Compose([lambda a, b: (b, a), lambda a, b: a + " " + b, SPACE, lambda t: (t, len(t))])
    assert pipe("x", "y z") == (["y", "z", "x"], 3)
    assert pipe.batch(["x", None], ["y", "z"]) == ([["y", "x"], None], [2, None])
    assert rows_of(pipe.batch(pa.array(["x"]), pa.array(["y"]))) == [(["y", "x"], 2)]
    with pytest.raises(ws.DataError, match="same length"):
        pipe.batch(["x"], [])


def test_a_users_error_keeps_its_type_and_gains_the_row():
    with pytest.raises(ZeroDivisionError, match="row 1"):
        ws.Compose([SPACE, lambda tokens: 1 / len(tokens)]).batch(pa.array(["a", ""]))


@pytest.mark.parametrize("result", ["ab", [1], None])
def test_python_tokenizer_checks_its_function(result):
    with pytest.raises(TypeError, match="list of strings"):
        ws.PythonTokenizer(lambda _: result)("ab")


def test_a_span_outside_the_text_is_an_error():
    class Wrong(ws.Tokenizer):
        def spans(self, text):
            yield 0, len(text) + 1

    with pytest.raises(ws.DataError, match=r"\(0, 3\)"):
        Wrong()("ab")


def test_a_subclass_of_a_built_in_runs_its_own_definition():
    class FirstWord(ws.SimpleSpaceSplit):
        def spans(self, text):
            return list(super().spans(text))[:1]

    assert FirstWord()("a b") == ["a"]
    assert FirstWord().with_offsets()("a b") == (["a"], [0], [1])
    assert FirstWord().batch(pa.array(["a b"])).to_pylist() == [["a"]]


class Suffix(ws.Transform):
    def __init__(self, suffix):
        self.suffix = suffix

    def apply(self, text):
        return text + self.suffix


@dataclass(frozen=True)
class Prefix(ws.Transform):
    prefix: str

    def apply(self, text):
        return self.prefix + text


@pytest.mark.parametrize(("cls", "result"), [(Suffix, "a!"), (Prefix, "!a")])
def test_users_transforms_are_values(cls, result):
    assert fresh(cls("!"))("a") == result
    assert len({cls("!"), fresh(cls("!")), cls("?")}) == 2


def test_get_tokenizer():
    assert ws.get_tokenizer(None) == ws.get_tokenizer("space") == SPACE
    assert ws.get_tokenizer("jieba", hmm=False) == ws.JiebaTokenizer(hmm=False)
    assert ws.get_tokenizer(str.split)("a b") == ["a", "b"]
    with pytest.raises(ws.OptionError, match="Did you mean 'jieba'"):
        ws.get_tokenizer("jeiba")
    with pytest.raises(ws.OptionError, match="no option 'hmm'"):
        ws.get_tokenizer("char", hmm=False)


def test_one_text_is_quiet_and_imports_nothing_heavy(tmp_path):
    code = (
        "import sys, wordspan as ws; from wordspan.tokenizers.registry import TOKENIZERS;"
        "own = list(TOKENIZERS)[: list(TOKENIZERS).index('treebank')];"
        "names = [n for n in [*own, 'basic'] if n not in ('regex', 'chunk', 'matcher')];"
        "[ws.get_tokenizer(n)('我 a') for n in names]; ws.Chunker(9)('我 a');"
        "print(sorted({'numpy', 'pyarrow', 'jieba', '_wordspan_jieba'} & set(sys.modules)))"
    )
    done = python("-W", "error", "-c", code, env={"WORDSPAN_CACHE_DIR": str(tmp_path)})
    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_the_wrong_number_of_inputs():
    rows = ws.Dataset.from_columns({"a": ["x"], "b": ["y"]}).map(SPACE, ["a", "b"])
    for use in (lambda: SPACE("x", "y"), lambda: SPACE.batch(["x"], ["y"]), rows.to_arrow):
        with pytest.raises(ws.InputTypeError, match=r"takes 1 input\(s\), but got 2"):
            use()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ws.WhitespaceTokenizer(with_offsets=True), r"call \.with_offsets\('byte'\)"),
        (lambda: ws.UnicodeCharTokenizer(True), r"call \.with_offsets"),
        (lambda: ws.JiebaTokenizer("hmm.utf8", "dict.utf8"), "hmm_path and mp_path are not needed"),
        (lambda: ws.JiebaTokenizer(hmm_path="a"), "hmm_path and mp_path are not needed"),
        (lambda: ws.RegexTokenizer(r"\s"), "by name: pattern, delim_pattern"),
        (lambda: ws.JiebaTokenizer(user_dic=[]), "Did you mean 'user_dict'"),
        (lambda: ws.Lowercase("Text"), r"Lowercase\(\)\(text\)"),
        (lambda: SPACE([{"role": "user", "content": "a"}]), "use ChatInputs"),
        (lambda: SPACE.batch(pa.array([[{"from": "gpt", "value": "a"}]])), "use ChatInputs"),
    ],
)
def test_other_libraries_habits_get_a_pointer(call, message):
    with pytest.raises(ws.InputTypeError, match=message):
        call()
