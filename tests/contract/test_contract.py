"""The rules that every transform keeps. Add a new transform to ``every_transform.py``."""

import copy
import dataclasses
import pickle
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from every_transform import MODELS, ON_PAIRS, ON_TEXT, ON_TOKENS, SLICING
from support import fresh, rows_of, texts
from wordspan.core import limits
from wordspan.core.compose import steps_of
from wordspan.core.rows import as_outputs
from wordspan.kernels import available
from wordspan.testing import check_transform

ALL = [*ON_TEXT, *ON_TOKENS, *ON_PAIRS]
TEXTS = ["我爱北京 ab", "", " Two  Words\n", "é\1x"]
TOKENS = [["the", "我", "ab"], [], ["Two", "", "é\1x", "the"], ["北京"]]


def each(transforms):
    return pytest.mark.parametrize("transform", transforms, ids=lambda t: ascii(t)[:70])


def arity(transform):
    return 2 if transform in ON_PAIRS else 1


def sample(transform):
    """Sample rows, and their Arrow type."""
    return (TEXTS, pa.string()) if transform in ON_TEXT else (TOKENS, pa.list_(pa.string()))


def call(function, transform, value, **options):
    return function(*[value] * arity(transform), **options)


def by_row(result):
    return list(zip(*result, strict=True)) if isinstance(result, tuple) else result


def test_every_public_transform_is_in_the_catalogue():
    public = [getattr(ws, name) for name in ws.__all__]
    classes = {c for c in public if isinstance(c, type) and issubclass(c, ws.Transform)}
    # These need a model or a special input, and meet the contract in their own files.
    apart = {"ToNumber", "OneHot", "SentencePieceTokenizer", "Decode", "ChatInputs"}
    apart |= {"Transform", "Tokenizer", "Flatten"}
    assert {c.__name__ for c in classes - set(map(type, ALL))} == apart


def on_each_backend(transforms):
    """The quick tests give each transform one backend, in turn. The heavy ones add the others."""
    names = available()
    compiled = [name for name in names if name != "python"] or names
    cases = [
        pytest.param(
            transform,
            name,
            id=f"{name}-{ascii(transform)[:70]}",
            marks=[pytest.mark.heavy] * (name != compiled[number % len(compiled)]),
        )
        for number, transform in enumerate(transforms)
        for name in names
    ]
    return pytest.mark.parametrize(("transform", "backend"), cases, indirect=["backend"])


@on_each_backend(ALL)
def test_every_path_gives_the_reference(transform, backend):
    profile = settings.get_current_profile_name()
    settings.load_profile("brief" if profile == "quick" else profile)
    try:
        with mock.patch.object(limits, "CHUNK_BYTES", 2**10):
            check_transform(fresh(transform))
    finally:
        settings.load_profile(profile)


@each(ON_TEXT)
@settings(max_examples=settings().max_examples // 3)
@given(text=texts(surrogates=True), lone=st.sampled_from(["\ud83d", "\ude00", "\ud83d\ude00"]))
def test_lone_surrogates_give_the_reference(transform, text, lone):
    text = text[:5] + lone + text[5:]
    if steps_of(transform)[0] in MODELS:  # their own libraries take no such text
        for call in (transform, transform.reference, lambda text: transform.batch([text])):
            with pytest.raises(ws.DataError, match="lone surrogate"):
                call(text)
        return
    assert transform(text) == transform.reference(text)
    assert by_row(transform.batch([text])) == [transform.reference(text)]


@on_each_backend(SLICING)
@settings(max_examples=settings().max_examples // 3)
@given(text=texts(), before=texts())
def test_offsets_slice_out_the_tokens(transform, backend, text, before):
    transform = fresh(transform)
    for unit, encode in [("char", str), ("byte", str.encode)]:
        located = transform.with_offsets(unit)
        tokens, starts, ends = row = located(text)
        assert row == located.reference(text) == rows_of(located.batch(pa.array([before, text])))[1]
        assert tokens == transform(text)
        assert "" not in tokens
        slices = [encode(text)[start:end] for start, end in zip(starts, ends, strict=True)]
        assert slices == list(map(encode, tokens))


@each(ALL)
def test_batch_gives_the_kind_that_it_got(transform):
    rows, type_ = sample(transform)
    rows = [*rows, None]
    expected = [call(transform.reference, transform, row) for row in rows]
    series = pd.Series(rows, index=list("vwxyz"), name="cells")
    kinds = [
        (tuple(rows), list, list),
        (series, pd.Series, pd.Series.tolist),
        (pl.Series("cells", rows), pl.Series, pl.Series.to_list),
        (pa.array(rows, type_), pa.ChunkedArray, rows_of),
        (series.to_numpy(object), np.ndarray, lambda a: [np.asarray(x).tolist() for x in a]),
    ]
    for column, kind, to_rows in kinds:
        result = call(transform.batch, transform, column)
        assert all(type(output) is kind for output in as_outputs(result))
        lists = tuple(map(to_rows, result)) if isinstance(result, tuple) else to_rows(result)
        assert by_row(lists) == expected
    assert as_outputs(call(transform.batch, transform, series))[0].index.equals(series.index)


@on_each_backend(ALL)
def test_types_do_not_depend_on_the_data(transform, backend):
    rows, type_ = sample(transform)
    tested = fresh(transform)

    def types(column):
        return [output.type for output in as_outputs(call(tested.batch, transform, column))]

    expected = types(pa.array(rows, type_))
    for column in [pa.chunked_array([], type_), *(pa.array([r], type_) for r in (None, rows[1]))]:
        assert types(column) == expected


@each(ALL)
def test_an_array_in_gives_arrays_out(transform):
    for row in sample(transform)[0]:
        outputs = as_outputs(call(transform, transform, np.array(row, dtype=str)))
        assert all(type(out) is np.ndarray and out.dtype != object for out in outputs)
        expected = as_outputs(call(transform.reference, transform, row))
        assert tuple(output.tolist() for output in outputs) == expected


@each(ALL)
def test_nulls_give_null(transform):
    for null in (None, float("nan"), pd.NA):
        assert set(as_outputs(call(transform, transform, null))) == {None}


@each(ALL)
def test_a_cell_of_another_type_names_its_row(transform):
    with pytest.raises(TypeError, match="row 1"):
        call(transform.batch, transform, [sample(transform)[0][0], 7])


@each(ALL)
def test_a_transform_is_a_value(transform):
    transform = fresh(transform)
    unused = pickle.dumps(transform)
    call(transform.batch, transform, pa.array(*sample(transform)))
    assert pickle.dumps(transform) == unused
    for twin in (pickle.loads(unused), copy.deepcopy(transform)):
        assert twin == transform
        assert hash(twin) == hash(transform)
    assert ALL.count(transform) == 1
    for field in dataclasses.fields(transform):
        with pytest.raises(AttributeError):
            setattr(transform, field.name, None)
    assert ": " in transform.explain()
