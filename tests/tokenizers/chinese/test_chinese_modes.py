"""Every mode against jieba itself, on real text and on generated dictionaries."""

import warnings

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from oracles import analyse, deleting_words, main_jieba, new_jieba, posseg
from support import corpus, rows_of, shared
from wordspan.compat import jieba as compat
from wordspan.tokenizers.chinese.interface import can_match


def tagged(pairs):
    pairs = list(pairs)
    return [pair.word for pair in pairs], [pair.flag for pair in pairs]


def check_modes(theirs, lines, **options):
    column, hmm = pa.array(lines), options.get("hmm", True)
    for mode, cut in [
        ("precise", lambda line: theirs.lcut(line, HMM=hmm)),
        ("search", lambda line: theirs.lcut_for_search(line, hmm)),
        ("full", lambda line: [word for word in theirs.cut(line, cut_all=True) if word]),
    ]:
        ours = rows_of(ws.JiebaTokenizer(mode=mode, **options).batch(column))
        assert [a for a, b in zip(lines, ours, strict=True) if cut(a) != b] == []


@pytest.mark.parametrize("name", ["zh", "multi"])
@pytest.mark.parametrize("step", [25, pytest.param(1, marks=pytest.mark.heavy)])
def test_modes_on_corpora(name, step):
    check_modes(main_jieba(), corpus(name)[::step])


@pytest.mark.parametrize("step", [25, pytest.param(1, marks=pytest.mark.heavy)])
def test_modes_with_real_word_lists(step):
    paths = [shared(f"userfiles/THUOCL_{name}.txt") for name in ("IT", "diming")]
    with pytest.warns(ws.WordspanWarning):
        entries = ws.JiebaTokenizer(user_dict=paths).user_dict
    theirs = new_jieba()
    for entry in entries.entries:
        theirs.add_word(*entry)
    beyond = [word for word, _, _ in entries.entries if not can_match(word)]
    lines = corpus("zh")[::step] + corpus("multi")[::step]
    check_modes(theirs, [a for a in lines if not any(w in a for w in beyond)], user_dict=entries)


@pytest.mark.parametrize("hmm", [True, False])
@pytest.mark.parametrize("step", [250, pytest.param(15, marks=pytest.mark.heavy)])
def test_tags_on_corpora(hmm, step):
    lines = corpus("zh")[::step] + corpus("multi")[::step]
    ours = rows_of(ws.JiebaTokenizer(hmm=hmm).with_tags().batch(pa.array(lines)))
    assert ours == [tagged(posseg().cut(line, hmm)) for line in lines]


@given(
    st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FD5) | st.just("的"), max_size=5)
)
def test_tags_of_rare_characters(text):
    assert ws.JiebaTokenizer().with_tags()(text) == tagged(posseg().cut(text))


@pytest.mark.parametrize("step", [400, pytest.param(40, marks=pytest.mark.heavy)])
def test_keywords_on_corpora(step):
    lines = corpus("zh")[::step]
    for cls, name, tags in [
        (ws.TfidfKeywords, "extract_tags", ()),
        (ws.TfidfKeywords, "extract_tags", ("n", "v")),
        (ws.TextRankKeywords, "textrank", ("ns", "n", "vn", "v")),
    ]:
        theirs, drop_in = getattr(analyse(), name), getattr(compat.analyse, name)
        ours = rows_of(cls(with_weights=True, allow_pos=tags).batch(pa.array(lines)))
        for line, row in zip(lines, ours, strict=True):
            assert list(zip(*row, strict=True)) == theirs(line, 20, True, tags)
            assert repr(drop_in(line, 5, True, tags, True)) == repr(
                theirs(line, 5, True, tags, True)
            )


WORDS = st.text("甲乙丙的了ab1.+%", min_size=1, max_size=5)
TAGS = st.sampled_from(["n", "x", "own"])
EDITS = st.tuples(WORDS, st.none() | st.just(0) | st.integers(1, 50), st.none() | TAGS)


@settings(max_examples=settings().max_examples * 2)
@given(st.lists(st.tuples(WORDS, st.integers(0, 50), TAGS)), st.lists(EDITS), st.data())
def test_generated_dictionaries(backend, tmp_path_factory, main, edits, data):
    path = tmp_path_factory.mktemp("dictionary") / "main.txt"
    path.write_text("".join(f"{w} {n} {tag}\n" for w, n, tag in [("丁", 7, "n"), *main]))
    parts = st.sampled_from([*"甲的a ，", "\r\n", *(entry[0] for entry in main + edits)])
    texts = data.draw(st.lists(st.lists(parts, max_size=10).map("".join), min_size=3, max_size=3))
    hmm = data.draw(st.booleans())
    theirs, drop_in = new_jieba(path), compat.Tokenizer(path)
    tagger, ours = posseg().POSTokenizer(theirs), ws.JiebaTokenizer(dictionary=path, hmm=hmm)

    with deleting_words(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ws.WordspanWarning)
        for word, frequency, tag in edits:
            for segment in (word, (word[:1], word[1:])):
                assert drop_in.suggest_freq(segment) == theirs.suggest_freq(segment)
            theirs.add_word(word, frequency, tag)
            drop_in.add_word(word, frequency, tag)
            ours = ours.with_words({word: (frequency, tag)})
        check_modes(theirs, texts, **without_mode(ours))
        for text in texts:
            assert drop_in.FREQ.get(text[:2]) == theirs.FREQ.get(text[:2])
            assert drop_in.lcut(text, True) == theirs.lcut(text, True)
            assert list(drop_in.tokenize(text, "search")) == list(theirs.tokenize(text, "search"))
            # jieba's tagger never matches a user word with a percent sign, and ours keeps it whole.
            if not any("%" in word and len(word) > 1 for word, _, _ in edits):
                assert ours.with_tags()(text) == tagged(tagger.cut(text, hmm))
            for mode in ("precise", "search", "full"):
                options = {**without_mode(ours), "keep_runs": data.draw(st.booleans())}
                cut = ws.JiebaTokenizer(mode=mode, **options)
                tokens, starts, ends = cut.with_offsets()(text)
                assert tokens == cut(text) == cut.reference(text)
                assert list(zip(starts, ends, strict=True)) == cut.spans(text)


def without_mode(tokenizer):
    return {name: getattr(tokenizer, name) for name in ("hmm", "dictionary", "user_dict")}


def test_a_full_mode_token_that_is_not_a_slice():
    cut = ws.JiebaTokenizer(mode="full", user_dict=["AB", "ABC"])
    assert cut.with_offsets()("xABCy") == (["AB", "ABC", "xy"], [1, 1, 0], [3, 4, 5])
    assert rows_of(cut.batch(pa.array(["xABCy"]))) == [["AB", "ABC", "xy"]]
