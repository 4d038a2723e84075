from html.parser import HTMLParser

import pytest

import wordspan as ws
from every_transform import MATCHER, MODEL, ON_PAIRS, ON_TEXT, ON_TOKENS

HOSTILE = '<img src=x onerror="alert(1)"> </div>&amp; \x1b[2J\u202e'


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("transform", "text", "shown"),
    [
        (ws.simple_space_split, " a  b ", " [a]  [b] "),
        (ws.simple_space_split.with_offsets("byte"), "我 a", "[我] [a]"),
        (MATCHER, "? the 12", "? [the]/word [12]/n"),
        (MODEL, "The", f"[The]/{MODEL.vocab['the']}"),
        (ws.ModelInputs(MODEL), "the", f"[]/1[the]/{MODEL.vocab['the']}[]/26"),
        (ws.JiebaTokenizer(mode="search"), "北京大学", "[北京][大学][北京大学]"),
        (str.split, "a  b", "[a] [b]"),
    ],
)
def test_show(transform, text, shown):
    assert str(ws.show(transform, text)) == shown


def test_users_text_stays_text():
    things = [
        ws.show(ws.Matcher({HOSTILE: "img"}), HOSTILE),
        ws.show(ws.SentenceTokenizer(), HOSTILE),
        ws.Dataset.from_columns({HOSTILE: [HOSTILE], "list": [[HOSTILE]]}),
        ws.score("char", [["<img>", "b"]]),
    ]
    for thing in things:
        page = Page(thing)
        assert page.tags <= {
            "div",
            "span",
            "bdi",
            "small",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert "<img" in page.text
        assert not {"\x1b", "\u202e"} & set(page.text + repr(thing))


def test_looking_does_not_use_up_the_source():
    rows = ws.Dataset.from_generator(iter(range(3000)), "n").shuffle(2500)
    head, page = rows.head(3), Page(rows)
    everything = list(rows)
    assert (head, len(everything)) == (everything[:3], 3000)
    assert str(head[0]["n"]) in page.text
    endless = ws.Dataset.from_columns({"n": [1]}).repeat().batch(2)
    assert [batch["n"].tolist() for batch in endless.head(2)] == [[1, 1]] * 2
    assert "[1, 1]" in Page(endless).text


def test_frames():
    columns = {"n": [2**60 + 1, None], "tokens": [["a"], None], "text": ["a", "b"]}
    rows = ws.Dataset.from_columns(columns)
    assert rows.to_polars().to_dict(as_series=False) == columns
    frame = rows.to_pandas()
    assert (frame["n"][0], frame["tokens"].tolist()) == (2**60 + 1, [["a"], None])


def test_every_repr_fits_on_a_screen():
    words = [f"word{n}" for n in range(3000)]
    large = [
        ws.RegexTokenizer(pattern="|".join(words[:500])),
        ws.JiebaTokenizer(keep_words=words),
        ws.Compose([ws.Lowercase()] * 200),
        ws.Matcher({word: [word] for word in words[:300]}).replacing(
            dict.fromkeys(words[:300], "")
        ),
        ws.ToVectors(ws.Vectors(["a"], [[0.5] * 999]), [0.1] * 999),
        ws.StopWords(words),
        ws.show(ws.simple_space_split, "a " * 9999),
    ]
    assert max(len(repr(thing)) for thing in [*large, *ON_TEXT, *ON_TOKENS, *ON_PAIRS]) < 1100


def test_explain_shows_as_lines():
    explained = ws.Compose([ws.simple_space_split, len]).explain()
    assert repr(explained) == explained
    assert explained.count("\n") == 1
