"""Any built-in steps in any order: each path gives the same, or the chain is refused by name."""

from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import wordspan as ws
from every_transform import BERT, MODELS, VECTORS, VOCAB, Chunks
from support import rows_of, texts
from wordspan.core import limits
from wordspan.core.rows import as_outputs, name_of

pytestmark = pytest.mark.filterwarnings(
    "ignore:a text spells the special token",
    # Hypothesis gives this when anything in the process uses `random`. Our source never does.
    "ignore:Do not use the `random` module inside strategies",
)

JIEBA, SPLIT = ws.JiebaTokenizer(), ws.SimpleSpaceSplit()
ON_TEXT = [
    ws.Lowercase(),
    ws.CaseFold(),
    ws.NormalizeUTF8(),
    ws.NormalizeUTF8("NFD"),
    ws.StripAccents(),
    ws.ConvertChinese("s2twp"),
    ws.RegexReplace(r"\d+", "零"),
    ws.RegexReplace(r"[a我]", ""),
    ws.RegexReplace(r"\p{P}", r" \g<0> "),
    ws.RegexReplace(r"(\w)(\s)", r"\2<\1"),
    ws.RegexReplace(r"\b|^", "é"),
    ws.RegexReplace(r"(?<=(.))(b?)", r"\2\1"),
    ws.FilterWikipediaXML(),
]
TOKENIZERS = [
    SPLIT,
    JIEBA,
    JIEBA.with_tags(),
    ws.JiebaTokenizer(allow_pos=["n*", "eng"]).with_tags(),
    ws.JiebaTokenizer(keep_patterns=["number"], keep_words=["a "]).with_tags(),
    ws.JiebaTokenizer(mode="search", keep_runs=True),
    ws.JiebaTokenizer(mode="full"),
    ws.SentenceTokenizer(),
    ws.Chunker(8, overlap=3),
    ws.UnicodeCharTokenizer(),
    ws.UnicodeWordTokenizer(),
    ws.UnicodeWordTokenizer(segment=False),
    ws.WordSegmenter(user_dict=["a 我"], keep_patterns=["number"]),
    ws.RegexTokenizer(delim_pattern=r"\s|\.", keep_delim_pattern=r"\."),
    ws.RegexTokenizer(pattern=r"(.)\1*"),
    ws.BasicTokenizer(normalization_form="NFKC"),
    BERT,
    *MODELS,
    Chunks(3),
]
ON_LISTS = [
    ws.WordpieceTokenizer(VOCAB),
    ws.WordpieceTokenizer(VOCAB, unknown_token=""),
    ws.MapTokens(str.swapcase),
    ws.Stem("english"),
    ws.DropTokens("emoji", "digits"),
    ws.StopWords(["a", "的", " "]),
    ws.DropTokens("space", "punctuation"),
    ws.DropTokens(min_length=2, pattern="t.*"),
    ws.Lookup(VOCAB, "[UNK]"),
    ws.ToVectors(VECTORS),
    ws.OneHot(301),
    ws.Ngram([1, 2]),
    ws.Ngram(3, ("<", 2), (">", 1), "_"),
    ws.SlidingWindow(2),
    ws.SlidingWindow(3, stride=2, keep_tail=True),
    ws.SlidingWindow(1, -1, stride=3),
    ws.Truncate(3),
    ws.AddToken("<s>"),
    ws.AddToken(1, begin=False),
    ws.PadEnd(4),
    ws.PadEnd(4, 0),
    ws.PadEnd([3, None]),
    ws.PadEnd([2, 3], "-"),
    ws.PadEnd([2, None, 2]),
    ws.Decode(MODELS[0]),
    ws.Flatten(),
    ws.Length(),
    ws.Join(),
]
STEPS = [*ON_TEXT, *TOKENIZERS, *ON_LISTS]
STEPS += [*map(ws.Each, STEPS), ws.Each(ws.Compose([ws.CaseFold(), SPLIT, ws.Truncate(2)]))]
ROWS = st.lists(st.none() | texts(max_size=10) | texts(max_size=10), max_size=4)
SAMPLE = ["我的 Ｔhe é. İ 12ﬁ", "", None, "a b"]


def takes_text(steps):
    """Whether the chain makes sense on a text. If not, the refusal must name its last two steps."""
    try:
        ws.Compose([ws.NormalizeUTF8(None), *steps]).batch(pa.array([], pa.string()))
    except ws.WordspanError as error:
        lacks_pad_id = "has no pad token" in str(error)  # this names the step that made the ids
        assert lacks_pad_id or all(name_of(step) in str(error) for step in steps[-2:]), error  # noqa: PT017
        return False
    return True


@st.composite
def chains(draw):
    steps = [*draw(st.lists(st.sampled_from(ON_TEXT), max_size=2))]
    steps.append(draw(st.sampled_from(TOKENIZERS)))
    for step in draw(st.lists(st.sampled_from(STEPS) | st.sampled_from(ON_LISTS), max_size=8)):
        expands = sum("OneHot" in repr(earlier) for earlier in [*steps, step])
        if expands < 2 and takes_text([*steps, step]):
            steps.append(step)
    return steps


def check_paths(transform, rows, chunk_bytes=2**20, type_=pa.string()):  # noqa: B008
    expected = [transform.reference(row) for row in rows]
    assert [transform(row) for row in rows] == expected
    with mock.patch.multiple(limits, CHUNK_BYTES=chunk_bytes, LARGE_BATCH_ROWS=1):
        columns, lists = transform.batch(pa.array(rows, type_)), transform.batch(rows)
    assert rows_of(columns) == expected
    assert (list(zip(*lists, strict=True)) if isinstance(lists, tuple) else lists) == expected
    no_rows = as_outputs(transform.batch(pa.array([], type_)))
    assert [column.type for column in as_outputs(columns)] == [column.type for column in no_rows]
    return expected


def check_chain(steps, rows, unit="char", **options):
    pipe = ws.Compose(steps)
    plain = check_paths(pipe, rows, **options)
    try:
        located = pipe.with_offsets(unit)
    except ws.OptionError as error:  # only a step that leaves no tokens may refuse
        refusals = tuple(f"{name} cannot track" for name in ("Join", "Length", "Decode"))
        assert str(error).startswith(refusals)  # noqa: PT017
        return
    with_spans = check_paths(located, rows, **options)
    assert [row[:-2] for row in with_spans] == list(map(as_outputs, plain))


@settings(max_examples=settings().max_examples * 4)
@given(chains(), ROWS, st.sampled_from(["char", "byte"]), st.sampled_from([8, 2**20]))
def test_row_equals_column_equals_reference(steps, rows, unit, chunk_bytes):
    check_chain(steps, rows, unit, chunk_bytes=chunk_bytes)


@pytest.mark.parametrize(
    "first",
    [SPLIT, pytest.param(JIEBA.with_tags(), marks=pytest.mark.heavy)],
    ids=["split", "tags"],
)
@pytest.mark.parametrize("step", [*ON_LISTS, *map(ws.Each, TOKENIZERS[:3])], ids=name_of)
def test_each_step_before_every_other(first, step):
    for following in STEPS if takes_text([first, step]) else ():
        if "OneHot" not in repr(step) and takes_text([first, step, following]):
            check_chain([first, step, following], SAMPLE)


@given(
    st.sampled_from([ws.WordpieceTokenizer(VOCAB), *map(ws.Each, TOKENIZERS)]),
    st.lists(st.sampled_from([ws.Flatten(), ws.Ngram(2), ws.AddToken("x"), *ON_TEXT]), max_size=1),
    st.lists(st.none() | st.lists(texts(max_size=4), max_size=3), max_size=4),
    st.sampled_from(["char", "byte"]),
)
def test_chains_on_lists_of_texts(first, rest, rows, unit):
    gives_ids = getattr(getattr(first, "transform", None), "out_type", "") == "int"
    is_flat = isinstance(first, ws.WordpieceTokenizer)
    if not any(is_flat if step == ws.Flatten() else gives_ids for step in rest):
        check_chain([first, *rest], rows, unit, type_=pa.list_(pa.string()))


@given(chains(), ROWS)
@example([JIEBA.with_tags(), ws.Join()], [""])
def test_chains_without_kernels_and_after_a_function(backend, steps, rows):
    expected = [ws.Compose(steps).reference(row) for row in rows]
    assert rows_of(ws.Compose([str, *steps]).batch(pa.array(rows, pa.string()))) == expected
