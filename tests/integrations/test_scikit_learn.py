import pickle

import pytest

import wordspan as ws

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("role", ["tokenizer", "analyzer"])
@pytest.mark.parametrize(
    ("transform", "features", "counts"),
    [
        (ws.simple_space_split, ["北京", "我爱北京"], [1, 1]),
        (
            ws.Compose([ws.JiebaTokenizer(), ws.StopWords(["我", " "])]),
            ["北京", "爱"],
            [2, 1],
        ),
    ],
)
def test_through_clone_and_pickle(role, transform, features, counts):
    from sklearn.base import clone
    from sklearn.feature_extraction.text import CountVectorizer

    texts = ["我爱北京 北京", ""]
    fitted = clone(CountVectorizer(**{role: transform}, token_pattern=None)).fit(texts)
    restored = pickle.loads(pickle.dumps(fitted))
    assert restored.get_params()[role] == transform
    assert restored.get_feature_names_out().tolist() == features
    assert restored.transform(texts).toarray().tolist() == [counts, [0, 0]]
