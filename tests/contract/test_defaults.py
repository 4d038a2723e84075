"""With default settings a result is right, or it is an error that names a fix."""

import os
import signal
import threading

import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import python, rows_of
from wordspan.core.forking import ForkSafeLock, cached_property
from wordspan.patterns.kernel_tables import load_class_finder

J, SPLIT = ws.JiebaTokenizer, ws.simple_space_split


def run(transform, text):
    """The result on which the row, the column and the reference agree."""
    result = transform(text)
    assert transform.reference(text) == rows_of(transform.batch(pa.array([text])))[0] == result
    return result


@pytest.mark.parametrize("make", [ws.UnicodeWordTokenizer, ws.WordSegmenter])
@pytest.mark.parametrize(
    "words",
    ["ฉัน ชอบ กิน ข้าว", "私 は 学生 です", "我们 喜欢 北京", "ﾃﾞｰﾀﾍﾞｰｽ を 更新 する"],
)
def test_scripts_without_spaces_give_words(make, words):
    assert run(make(), words.replace(" ", "")) == words.split()


def test_a_time_is_one_word():
    assert run(ws.WordSegmenter("th"), "รถออก 08:45")[-1] == "08:45"


def test_the_users_words_hold_in_every_script():
    words = ["ชอบกิน", "は学生"]
    assert run(ws.WordSegmenter(user_dict=words), "ฉันชอบกินข้าว") == ["ฉัน", "ชอบกิน", "ข้าว"]
    assert run(ws.WordSegmenter(user_dict=words), "私は学生です") == ["私", "は学生", "です"]


def test_a_script_with_no_model_stays_whole():
    script = "import wordspan as ws; print(*map(len, ws.UnicodeWordTokenizer()('ខ្ញុំទៅផ្សារ ຂ້ອຍໄປ')))"
    done = python("-c", script)
    assert (done.stdout, done.stderr.count("WordSegmenter.train")) == ("12 6\n", 1)


@pytest.mark.parametrize(
    "sentences",
    [
        ["The mill burned.[12] ", "It was rebuilt."],
        ["Steps:\n", "1. Open the gate.\n", "2. Feed the hens."],
        ["Dr. Lee left. ", "他说：“走吧。”", "我们就走了。"],
        ["သူလာတယ်၊ ငါသွားတယ်။"],
    ],
)
def test_sentences(sentences):
    assert run(ws.SentenceTokenizer(), "".join(sentences)) == sentences


def test_passages_end_after_a_comma_or_else_a_word():
    first, second = "我们今天去了北京大学，", "还参观图书馆和博物馆。"
    assert run(ws.Chunker(16), first + second) == [first, second]
    passages = run(ws.Chunker(16), first[:-1] + second)
    assert any("图书馆" in passage for passage in passages)


def test_only_accents_are_stripped():
    assert run(ws.StripAccents(), "कुल कल ข้าว ขาว パン バン") == "कुल कल ข้าว ขาว パン バン"
    assert run(ws.StripAccents(), "café ёж άλφα שָׁלוֹם") == "cafe еж αλφα שלום"


def test_a_curly_apostrophe_is_stemmed_as_a_straight_one():
    assert run(ws.Stem("english"), ["harbour’s", "harbour's"]) == ["harbour", "harbour"]


@pytest.mark.parametrize("step", [ws.Lowercase(), ws.CaseFold(), str.lower])
@pytest.mark.parametrize(
    "tokenizer",
    [
        J(user_dict=["华为Mate60"]),
        J(keep_words=["华为Mate60"]),
        ws.WordSegmenter(user_dict=["华为Mate60"]),
        ws.TfidfKeywords(tokenizer=J(user_dict=["华为Mate60"])),
    ],
    ids=["dictionary", "kept", "segmenter", "keywords"],
)
def test_the_users_words_go_through_earlier_steps(step, tokenizer):
    assert "华为mate60" in run(ws.Compose([step, tokenizer]), "我买了华为Mate60")
    rows = ws.Dataset.from_columns({"text": ["我买了华为Mate60"]}).map(step).map(tokenizer)
    assert "华为mate60" in next(iter(rows))["text"]


def test_other_steps_respell_words_too():
    simplified = ws.Compose([ws.ConvertChinese("t2s"), J(user_dict=["藍莓星球"])])
    assert run(simplified, "藍莓星球") == ["蓝莓星球"]
    narrowed = [ws.NormalizeUTF8(), ws.SentenceTokenizer(), ws.Each(J(user_dict=["Ｑ股票"]))]
    assert run(ws.Compose(narrowed), "Ｑ股票") == [["Q股票"]]
    assert run(ws.Compose([ws.Lowercase(), SPLIT, ws.StopWords(["The"])]), "The tide") == ["tide"]


def test_a_mapping_is_not_taken_for_its_keys():
    with pytest.raises(ws.WordspanError, match="keep_patterns"):
        J(keep_patterns={"ORDER": r"\d+-\d+"})


def test_whole_texts_are_not_counted_as_tokens():
    with pytest.raises(ws.WordspanError, match="tokenizer="):
        ws.count_tokens(pa.array(["good food", "bad food"]))
    assert ws.count_tokens(pa.array(["good", "good"])) == {"good": 2}


def test_padding_is_never_a_real_word():
    def ids(*tokens):
        return [SPLIT, ws.Lookup(ws.Vocab.from_list(tokens))]

    rows = ws.Dataset.from_columns({"x": ["cat", "cat the"]})
    assert run(ws.Compose([*ids("the", "cat", "<pad>"), ws.PadEnd(2)]), "cat") == [1, 2]
    [batch] = rows.map(ids("the", "cat", "<pad>")).padded_batch(2)
    assert batch["x"].tolist() == [[1, 2], [1, 0]]
    with pytest.raises(ws.WordspanError, match="pad_value"):
        ws.Compose([*ids("the", "cat"), ws.PadEnd(2)])("cat")
    with pytest.raises(ws.WordspanError, match="pad"):
        list(rows.map(ids("the", "cat")).padded_batch(2))
    [batch] = rows.map(ids("the", "cat")).padded_batch(2, length_columns={"x": "n"})
    assert batch["n"].tolist() == [1, 2]


@pytest.mark.posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_while_another_thread_builds_tables():
    started, finish, lock, parent = (
        threading.Event(),
        threading.Event(),
        ForkSafeLock(),
        os.getpid(),
    )

    class Tables:
        @cached_property
        def built(self):
            with lock:
                started.set()
                return os.getpid() != parent or finish.wait()

    tables = Tables()
    builder = threading.Thread(target=lambda: tables.built)
    builder.start()
    started.wait()
    if (child := os.fork()) == 0:
        signal.alarm(10)  # ends a child that hangs
        os._exit(0 if tables.built else 1)
    finish.set()
    builder.join()
    assert os.waitpid(child, 0)[1] == 0


@given(st.text(st.characters(min_codepoint=0x80) | st.sampled_from("a 海あกກ〆𠀀"), max_size=40))
def test_the_quick_look_for_letters_misses_none(text):
    letter = r"[\p{sc=Han}\p{sc=Hiragana}\p{Line_Break=SA}]"
    padded = text + " " * 200
    assert load_class_finder(letter).tokens(padded) == regex.findall(letter + "+", padded)
