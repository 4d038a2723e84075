"""The vectorizers give what scikit-learn's give, down to the order of the stored entries."""

import doctest
import io
import pickle
import warnings

import numpy as np
import pytest

import wordspan as ws
from support import SAMPLES
from wordspan.core import limits

pytestmark = pytest.mark.heavy

SPLIT = ws.SimpleSpaceSplit()
LINES = [*(SAMPLES / "english.txt").read_text("utf-8").splitlines()[:60], "", "é z 😀 ￥ a\0 a"]


@pytest.fixture(params=["CountVectorizer", "TfidfVectorizer"])
def classes(request, monkeypatch):
    from sklearn.feature_extraction import text

    from wordspan.compat import sklearn

    monkeypatch.setattr(limits, "CHUNK_BYTES", 500)
    monkeypatch.setattr(sklearn, "_TEXTS_AT_ONCE", 25)
    return getattr(sklearn, request.param), getattr(text, request.param)


def outcome(cls, documents, options):
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        try:
            model = cls(**{"analyzer": SPLIT, **options})
            matrices = [model.fit_transform(documents()), model.transform(documents())]
        except (ValueError, TypeError) as error:
            return type(error), str(error).replace(cls.__module__, "")
    return (
        [(type(m), m.shape, m.dtype, m.indices.dtype, m.has_sorted_indices) for m in matrices],
        [(m.data.tolist(), m.indices.tolist(), m.indptr.tolist()) for m in matrices],
        [(term, number, type(number)) for term, number in model.vocabulary_.items()],
        model.get_feature_names_out().tolist(),
        [str(notice.message) for notice in notices],
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_df": 2, "max_df": 0.3},
        {"min_df": 0.9},
        {"min_df": 5, "max_df": 2},
        {"max_features": 40},
        {"max_features": 40, "binary": True, "dtype": np.float32},
        {"dtype": np.int8},
        {"vocabulary": ["the", "Nowhere", "a"]},
        {"vocabulary": {"a": 1, "the": 0}, "binary": True},
        {"ngram_range": (1, 2), "stop_words": ["a"]},
        {"analyzer": "word"},
        {"analyzer": str.split},
        {"analyzer": ws.Lowercase()},
        {"analyzer": ws.Compose([str.lower, SPLIT, ws.Stem("en"), ws.Ngram([1, 2])])},
        {"analyzer": ws.Compose([SPLIT, sorted])},
        {"analyzer": ws.Compose([SPLIT, ws.Lookup(ws.Vocab.from_list(["?", "the"]), "?")])},
    ],
)
def test_options(classes, options):
    ours, theirs = (outcome(cls, lambda: iter(LINES), options) for cls in classes)
    assert ours == theirs


@pytest.mark.parametrize(
    ("documents", "options"),
    [
        (lambda: [], {}),
        (lambda: [], {"vocabulary": ["a"]}),
        (lambda: ["", " "], {}),
        (lambda: "a text", {}),
        (lambda: ["a", np.nan], {}),
        (lambda: ["a", None], {}),
        (lambda: [*LINES, "a \ud800", *LINES], {}),
        (lambda: np.array(LINES), {}),
        (lambda: [b"caf\xe9", "b"], {}),
        (lambda: [b"caf\xe9", "b"], {"encoding": "latin-1"}),
        (lambda: [SAMPLES / "english.txt", SAMPLES / "mixed.txt"], {"input": "filename"}),
        (lambda: map(io.StringIO, LINES * 2), {"input": "file"}),
    ],
)
def test_documents(classes, documents, options):
    ours, theirs = (outcome(cls, documents, options) for cls in classes)
    assert ours == theirs


def test_no_document_is_analyzed_alone(classes, monkeypatch):
    monkeypatch.setattr(ws.Transform, "__call__", None)
    monkeypatch.setattr("wordspan.core.engine.to_values", None)
    if ws.backend() != "python":
        assert classes[0](analyzer=SPLIT).fit(LINES).transform(LINES).shape[0] == len(LINES)


def test_grid_search_and_pickle(classes):
    from sklearn.model_selection import GridSearchCV
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import Pipeline

    grid = {"words__min_df": [1, 2], "words__analyzer": [SPLIT, ws.UnicodeWordTokenizer()]}
    results = []
    for cls in classes:
        search = GridSearchCV(Pipeline([("words", cls()), ("model", MultinomialNB())]), grid, cv=2)
        search = pickle.loads(pickle.dumps(search.fit(LINES, [n % 2 for n in range(len(LINES))])))
        results.append((search.best_params_, search.predict_proba(LINES).tolist()))
    assert results[0] == results[1]


def test_the_examples():
    from wordspan.compat import sklearn

    assert doctest.testmod(sklearn) == (0, 8)
