"""User dictionaries, and words that stay whole."""

import pickle
import warnings

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import SAMPLES, cli, python, rows_of, shared

J = ws.JiebaTokenizer


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"user_dict": ["Deep Ocean"]}, "我|在|学|Deep Ocean|课程"),
        ({"user_dict": ["[偷笑]", "<PAD>"]}, "他发|了|[偷笑]|和|<PAD>"),
        ({"user_dict": {"iPhone 15": None, "𠮷野家": 3}}, "买|iPhone 15|去|𠮷野家"),
        ({"keep_words": ["上海大", "上海", "大学开"]}, "上海大|学|开学"),
        ({"user_dict": ["cat"]}, "打开|s|cat|ter|页面"),
        ({"user_dict": ["cat"], "keep_runs": True}, "打开|scatter|页面|和|cat|和|T恤"),
        ({"user_dict": ["café"], "keep_runs": True}, "cafés|和|café"),
        ({"keep_runs": True}, "去|café|说|привет|和|한국어|👨‍👩‍👧|🇳🇴|🇯🇵|👍🏽|1️⃣"),
        (
            {"keep_patterns": [r"\d{4}-\d\d-\d\d", r"https?://[!-~]+"]},
            "2031-04-09|访问|https://example.org/a?b=1",
        ),
        (
            {"keep_patterns": ["number", "date", "email", "url"]},
            "2031年4月9日|和|2031/4/9|付|-1,200.50|给|a.b@example.org|见|www.example.org/a|.| |5G",
        ),
    ],
)
def test_what_stays_whole(backend, options, expected):
    cut, tokens = J(**options), expected.split("|")
    text = "".join(tokens)
    assert cut(text) == cut.reference(text) == tokens
    assert rows_of(cut.batch(pa.array(["", text, None, text]))) == [[], tokens, None, tokens]


WORDS = st.lists(st.text("好的a é😀\0", min_size=1, max_size=3), max_size=4)


@given(WORDS, WORDS, st.booleans(), st.lists(st.text("好的a é😀\0", max_size=12), max_size=5))
def test_kept_words_on_the_kernel_equal_the_reference(tmp_path, kept, added, keep_runs, rows):
    (tmp_path / "main.txt").write_text("好的 5 a\n的 9 u\n")
    options = {"keep_words": kept, "user_dict": dict.fromkeys(added), "keep_runs": keep_runs}
    cut = J(dictionary=tmp_path / "main.txt", **options)
    for transform in (cut, cut.with_tags()):
        expected = list(map(transform.reference, rows))
        assert list(map(transform, rows)) == expected
        assert rows_of(transform.batch(pa.array(rows, pa.string()))) == expected


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("蓝莓星球\t50\tn", ("蓝莓星球", 50, "n")),
        ("蓝莓星球 \t n\t50\t", ("蓝莓星球", 50, "n")),
        ("蓝莓星球 50\tn", ("蓝莓星球", 50, "n")),
        ("蓝莓星球 n 50", ("蓝莓星球", 50, "n")),
        ("蓝莓星球 50 NZ", ("蓝莓星球", 50, "nz")),
        ("蓝莓星球 NZ", ("蓝莓星球", None, "nz")),
        ("蓝莓星球 50 brand", ("蓝莓星球", 50, "brand")),
        ("\ufeff 蓝莓星球\u3000 50", ("蓝莓星球", 50, None)),
        ("deep learning", ("deep learning", None, None)),
        ("deep learning 50", ("deep learning", 50, None)),
        ("Windows NT", ("Windows NT", None, None)),
        ("维生素 C", ("维生素 C", None, None)),
        ("iPhone 15", ("iPhone", 15, None)),
        ("iPhone 15\tnz", ("iPhone 15", None, "nz")),
        ("iPhone 15 Pro Max", ("iPhone 15 Pro Max", None, None)),
    ],
)
def test_layouts_of_a_line(line, entry):
    assert J(user_dict=[line]).user_dict.entries == (entry,)


@pytest.mark.parametrize(
    "line", ["词 -5", "词 1.5 n", "词 50 n extra", "词 50 名词", "词,50,n", "词\t5\t6", "词" * 1001]
)
def test_a_line_that_cannot_be_understood(tmp_path, line):
    (tmp_path / "words.txt").write_text(f"好 5\n\n{line}\n")
    for option in ("user_dict", "dictionary"):
        with pytest.raises(ws.DataError, match=r"words\.txt, line 3"):
            J(**{option: tmp_path / "words.txt"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    path = tmp_path / "words.txt"
    path.write_text(
        "蓝莓星球 50\n\n欢迎\t9000\n来到  9000 v\n" + "我们的中国人 5\n" * 3,
        encoding,
        newline=newline,
    )
    for option in ("user_dict", "dictionary"):
        assert J(**{option: path})("欢迎来到蓝莓星球") == ["欢迎", "来到", "蓝莓星球"]


@pytest.mark.parametrize(
    "name", ["THUOCL_IT", "THUOCL_diming", "userdict_jd_tags", "userdict_jieba_bom"]
)
def test_real_dictionaries_load_whole(name):
    path = shared(f"userfiles/{name}.txt")
    lines = [line for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ws.WordspanWarning)
        words = [entry[0] for entry in J(user_dict=path).user_dict.entries]
    assert all(line.strip().startswith(word) for line, word in zip(lines, words, strict=True))
    assert not any("\t" in word for word in words)


def test_an_unreadable_frequency_after_a_tab_keeps_the_word():
    with pytest.warns(ws.WordspanWarning, match=r"line 2 \('蓝莓星球': '50\?'\)"):
        assert J(user_dict=["", "蓝莓星球\t50?"])("蓝莓星球") == ["蓝莓星球"]


def test_a_low_frequency_breaks_a_known_word_as_in_jieba(backend):
    cut = J(user_dict=["北京 1"], hmm=False)
    assert cut("我们去北京开会") == ["我们", "去", "北", "京", "开会"]


def test_new_tokenizers_leave_the_old_alone(backend):
    plain = J()
    more = plain.with_words(["蓝莓星球", "a 😀"])
    fewer = more.without_words(["蓝莓星球", "a 😀", "杭研"])
    text = "蓝莓星球a 😀杭研"
    assert fewer(text) == fewer.reference(text) == ["蓝莓", "星球", "a", " ", "😀", "杭", "研"]
    assert more(text) == ["蓝莓星球", "a 😀", "杭研"]
    assert plain(text) == plain.reference(text) == ["蓝莓", "星球", "a", " ", "😀", "杭研"]


def test_a_growing_dictionary_loses_nothing():
    words = [f"{chr(0x4E00 + n % 9000)}龘{n}" for n in range(120_000)]
    cut = J(user_dict=dict.fromkeys(words, 5))
    assert cut.batch([*words, "北京"]) == [[word] for word in [*words, "北京"]]


def test_a_pickle_carries_its_words(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("蓝莓星球 50\n")
    stored = pickle.dumps(J(user_dict=path))
    path.unlink()
    assert len(stored) < 400
    assert b"words.txt" not in stored
    code = f"import pickle; print(pickle.loads({stored!r})('来到蓝莓星球'))"
    assert python("-c", code).stdout == "['来到', '蓝莓星球']\n"


def test_on_the_command_line():
    def run(*flags, text):
        return cli("tokenize", "-t", "jieba", "-d", "|", *flags, input=text).stdout.strip()

    words = ["--user-dict", SAMPLES / "user_dict.txt"]
    assert run(*words, "--tags", text="来到蓝莓星球") == "来到/v|蓝莓星球/nz"
    assert run("--mode", "search", "--no-hmm", text="杭研北京大学") == "杭|研|北京|大学|北京大学"
    kept = ["--keep-word", "上海大", "--keep-pattern", "date", "--keep-runs"]
    assert run(*kept, text="上海大学2031-04-09мир") == "上海大|学|2031-04-09|мир"
