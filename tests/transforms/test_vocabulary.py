import pickle
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import check_mindspore_case, corpus, mindspore_cases, rows_of, shared, texts

SPLIT = ws.SimpleSpaceSplit()


def ranked(tokens):
    return sorted(Counter(tokens).items(), key=lambda item: (-item[1], item[0]))


def test_a_small_vocabulary(backend):
    lines, options = ["b a b", "c b a"], {"special_tokens": ["<unk>"], "min_freq": 2}
    vocab = ws.Vocab.from_dataset(ws.Dataset.from_columns({"t": lines}).map(SPLIT), "t", **options)
    assert vocab == ws.Vocab.from_column(SPLIT.batch(lines), **options)
    assert vocab.tokens == ["<unk>", "b", "a"]
    pipe = ws.Compose([SPLIT, ws.Lookup(vocab, unknown_token="<unk>")])
    ids = pipe.batch(pa.array(lines))
    assert (ids.type, ids.to_pylist()) == (pa.list_(pa.int32()), [[1, 2, 1], [0, 1, 2]])
    assert pipe(np.array("b")).dtype == np.int32


def test_top_k_leaves_out_special_tokens():
    vocab = ws.Vocab.from_column([["s", "s", "b", "a"]], top_k=1, special_tokens=["s"])
    assert vocab.tokens == ["s", "a"]


def test_both_directions_with_gaps():
    vocab = ws.Vocab.from_dict({"b": 7, "a": 2})
    assert (vocab.tokens, vocab.tokens_to_ids(["b"]), vocab.ids_to_tokens(2)) == (
        ["a", "b"],
        [7],
        "a",
    )
    assert rows_of(ws.Lookup(vocab).batch(pa.array(["b", "a"]))) == [7, 2]
    assert rows_of(ws.Compose([str.strip, ws.Lookup(vocab)]).batch(pa.array([" b"]))) == [7]
    for unknown in (lambda: vocab.ids_to_tokens([3]), lambda: vocab.tokens_to_ids("c")):
        with pytest.raises(KeyError):
            unknown()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ws.Vocab.from_list(["a", "b"], ["a"]), "'a' twice"),
        (lambda: ws.Vocab.from_dict({"a": 0, "b": 0}), "id of its own"),
        (lambda: ws.Vocab.from_list("abc"), "list of tokens"),
        (lambda: ws.Lookup(ws.Vocab.from_list(["a"]), "<unk>"), "special_tokens"),
        (lambda: ws.Lookup(ws.Vocab.from_dict({"a": 300}), data_type=np.uint8), "wider"),
        (lambda: ws.count_tokens([["a"], [1]]), "row 1"),
    ],
)
def test_mistakes(make, message):
    with pytest.raises(ws.WordspanError, match=message):
        make()


def test_an_unknown_token_names_its_row(backend):
    pipe = ws.Compose([SPLIT, ws.Lookup(ws.Vocab.from_list(["a"]))])
    with pytest.raises(ws.UnknownTokenError, match="row 2: the token 'b'"):
        pipe.batch(pa.chunked_array([["a"], [None, "a b"]]))


@given(st.lists(texts(max_size=4) | st.just("\ud83d"), unique=True))
def test_any_token_is_saved(tmp_path, tokens):
    vocab = ws.Vocab.from_list(tokens)
    vocab.save(tmp_path / "vocab.txt")
    assert ws.Vocab.from_file(tmp_path / "vocab.txt").tokens == tokens
    assert pickle.loads(pickle.dumps(vocab)) == vocab


def test_files_from_elsewhere(here):
    (here / "a.txt").write_bytes("\ufeffthe\t9\r\n\u2028\t5\r\n{\t2\r\n\r\n".encode())
    assert ws.Vocab.from_file("a.txt", "\t", 2, ["<s>"]).tokens == ["<s>", "the", "\u2028"]
    (here / "b.json").write_text('{"x": 1, "y": 0}')
    assert ws.Vocab.from_file("b.json").tokens == ["y", "x"]
    (here / "c.txt").write_text("a\nb\na\n")
    with pytest.warns(ws.WordspanWarning, match=r"c\.txt repeats 'a'"):
        assert ws.Vocab.from_file("c.txt").vocab() == {"b": 1, "a": 2}


_ALIKE = st.text("ab\0é", max_size=2).map(lambda end: "12345678" * len(end) + end)


@given(st.lists(st.none() | st.lists(_ALIKE | texts(max_size=2), max_size=30), max_size=8))
def test_counts_and_ids_equal_pythons(backend, rows):
    expected = ranked(token for row in rows for token in row or ())
    column = pa.array(rows, pa.list_(pa.string()))
    assert list(ws.count_tokens(column).items()) == list(ws.count_tokens(rows).items()) == expected
    lookup = ws.Lookup(ws.Vocab.from_list([token for token, _ in expected[::2]], ["<?>"]), "<?>")
    assert rows_of(lookup.batch(column)) == list(map(lookup.reference, rows))


@pytest.mark.parametrize("kind", [list, pa.array, pd.Series, pl.Series])
@pytest.mark.parametrize("threads", [1, 3])
def test_counting_real_text(kind, threads):
    lines = corpus("multi")[::3]
    counts = ws.count_tokens(kind(lines), SPLIT, threads=threads)
    assert list(counts.items()) == ranked(" ".join(lines).split())


def test_mindspore_cases(backend):
    for case in mindspore_cases("Lookup", "BasicTokenizer", "WordpieceTokenizer", "BertTokenizer"):
        options = dict(case["args"])
        if "vocab" in options:
            options["vocab"] = ws.Vocab.from_list(options["vocab"])
        check_mindspore_case(getattr(ws, case["op"])(**options), case)


def test_filters_after_jieba():
    steps = [ws.JiebaTokenizer(), ws.StopWords(["的", "了"]), ws.DropTokens("space", "punctuation")]
    located = (["今天", "我们", "书", "到"], [0, 4, 7, 8], [2, 6, 8, 9])
    assert ws.Compose(steps).with_offsets()("今天， 我们的书到了！") == located


def test_real_stop_lists():
    stop = ws.StopWords([shared(f"userfiles/{name}_stopwords.txt") for name in ("baidu", "hit")])
    assert stop(["℃", "able", "的", "海", " "]) == ["海", " "]


def test_a_fused_pipeline_builds_no_token_strings(monkeypatch):
    pipe = ws.Compose([SPLIT, ws.StopWords(["a"]), ws.Lookup(ws.Vocab.from_list(["b"]))])
    for name in ("packed", "tolist"):
        monkeypatch.delattr(f"wordspan.columns.strings.Strings.{name}")
    assert rows_of(pipe.batch(pa.array(["a b b"]))) == [[0, 0]]
