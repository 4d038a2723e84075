import io

import pytest

import wordspan as ws
from oracles import deleting_words, main_jieba, new_jieba, posseg
from support import SAMPLES, python, shared
from wordspan.compat import jieba

TEXT = (SAMPLES / "chinese.txt").read_text() + (SAMPLES / "mixed.txt").read_text()


@pytest.mark.parametrize("text", [TEXT, TEXT.encode(), "我爱北京".encode("gbk"), ""])
def test_the_same_results(text):
    theirs = main_jieba()
    assert list(jieba.cut(text, cut_all=True)) == theirs.lcut(text, cut_all=True)
    assert jieba.lcut(text, HMM=False) == theirs.lcut(text, HMM=False)
    assert list(jieba.cut_for_search(text)) == theirs.lcut_for_search(text)
    assert repr(jieba.posseg.lcut(text)) == repr(posseg().lcut(text))


def test_frequencies():
    for word in ("北京", "中华人", "无此词语", "γ射线", ""):
        assert jieba.get_FREQ(word, "none") == main_jieba().FREQ.get(word, "none")


def test_user_dictionaries_are_read_as_jieba_reads_them():
    ours, theirs = jieba.Tokenizer(), new_jieba()
    content = shared("userfiles/userdict_jieba_bom.txt").read_bytes()
    content += "deep learning\n蓝莓星球\t50\n北京 0\n".encode()
    ours.load_userdict(io.BytesIO(content))
    with deleting_words():
        theirs.load_userdict(io.BytesIO(content))
        assert ours.total == theirs.total
        assert ours.lcut(content) == theirs.lcut(content)


def test_adding_and_cutting_in_turn():
    tokenizer = jieba.Tokenizer()
    for number in range(5000):
        tokenizer.add_word(word := f"蓝莓{number}号")
        assert tokenizer.lcut(word) == [word]
    assert jieba.get_FREQ("蓝莓7号") is None


def test_parallel_mode_goes_by_line():
    jieba.enable_parallel(2)
    words = list(jieba.cut("好\n\n好", cut_all=True))
    jieba.disable_parallel()
    assert words == [w for line in ("好\n", "\n", "好") for w in main_jieba().cut(line, True)]


@pytest.mark.parametrize("call", [jieba.enable_paddle, lambda: jieba.cut("好", use_paddle=True)])
def test_paddle_is_refused(call):
    with pytest.raises(ws.OptionError, match="no paddle mode"):
        call()


@pytest.mark.parametrize("flags", [["-a", "-d"], ["-n", "-p", "-u", SAMPLES / "user_dict.txt"]])
def test_the_command_takes_jiebas_flags(tmp_path, flags):
    theirs = python("-m", "jieba", "-q", *flags, input=TEXT, env={"TMPDIR": str(tmp_path)})
    assert python("-m", "wordspan.compat.jieba", "-q", *flags, input=TEXT).stdout == theirs.stdout
    assert theirs.stdout
