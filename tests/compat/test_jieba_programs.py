"""Programs that reach into jieba give the same output on the drop-in."""

import pytest

import wordspan as ws
from support import SAMPLES, python
from wordspan.compat import jieba
from wordspan.compat.jieba import _changes, analyse, posseg

INSTALL = "import wordspan.compat.jieba as drop_in; drop_in.install(); drop_in.install()\n"
ALIAS = "import sys, wordspan.compat.jieba as drop_in; sys.modules['jieba'] = drop_in\n"
START = f"""
import re, jieba, jieba.analyse, jieba.finalseg, jieba.posseg as pseg
from jieba import analyse, finalseg
TEXT = open({str(SAMPLES / "chinese.txt")!r}).read()[:600] + "β受体在杭研大厦，北京大学 3.5% a-b"
def show():
    print(jieba.lcut(TEXT), list(jieba.cut(TEXT, True)), jieba.lcut(TEXT, HMM=False))
    print(jieba.lcut_for_search(TEXT), list(jieba.tokenize(TEXT, "search")), jieba.dt.total)
    print(pseg.lcut(TEXT), pseg.lcut(TEXT, HMM=False), jieba.suggest_freq("北京大学生"))
    print(analyse.extract_tags(TEXT, 30, True), analyse.textrank(TEXT, 30, True))
"""
ON_KERNELS = """
import json
from jieba.analyse.tfidf import TFIDF, IDFLoader
from jieba.analyse.textrank import TextRank
jieba.add_word("蓝莓星球", tag="nz")
words, tags = jieba.dt.FREQ, pseg.dt.word_tag_tab
jieba.add_word("大厦北", 7, "ns"); jieba.del_word("杭研"); show()
print(len(words), sum(dict(words).values()), list(words)[-9:], len(json.dumps(words)))
print(len(tags), pseg.dt.word_tag_tab["大厦北"], jieba.get_dict_file().readline())
route = {}; jieba.calc(TEXT, jieba.get_DAG(TEXT), route); print(route, list(finalseg.cut(TEXT)))
print(jieba.re_han_default, pseg.re_han_internal, finalseg.re_skip)
table = analyse.default_tfidf
print(len(table.idf_freq), table.median_idf, table.idf_loader.median_idf)
table.idf_freq["大厦"] = 900; table.median_idf = 1.5
TextRank.pairfilter = lambda self, pair: pair.flag != "x"
show()
class Loud(jieba.Tokenizer):
    def cut(self, sentence):
        return (word.upper() for word in super().cut(sentence))
loud = Loud(); loud.del_word("杭研")  # jieba has deleted it from all tokenizers.
print(loud.lcut(TEXT))
"""
PATTERNS = """
jieba.del_word("杭研")
jieba.re_han_default = re.compile("(.+)"); jieba.add_word("β受体", tag="n"); show()
pseg.re_han_internal = re.compile("(.+)"); finalseg.re_skip = re.compile("([0-9])"); show()
finalseg.add_force_split("受体"); finalseg.emit_P["S"]["北"] = 0; print(list(finalseg.cut(TEXT)))
"""
TABLES = """
jieba.initialize()
del jieba.dt.FREQ["北京大学"]; jieba.dt.FREQ["大厦"] = 0; show()
jieba.dt.total = 1000; jieba.add_word("在杭"); pseg.dt.word_tag_tab["北京"] = "zz"; show()
own = jieba.Tokenizer(); own.FREQ, own.total, own.initialized = {"北": 0, "北京": 4}, 4, True
own.add_word("大学"); print(own.lcut(TEXT), own.FREQ, own.total)
"""
METHODS = """
graph = jieba.Tokenizer.get_DAG
jieba.Tokenizer.get_DAG = lambda self, s: {k: v[:2] for k, v in graph(self, s).items()}; show()
jieba.Tokenizer.get_DAG = graph; show()
jieba.dt.get_DAG = lambda s: {k: [k] for k in range(len(s))}; show()
del jieba.dt.get_DAG
finalseg.cut = lambda s: [s]; show()
from jieba.analyse.textrank import UndirectWeightedGraph
UndirectWeightedGraph.d = 0.5; show()
"""
SUMY = """
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.luhn import LuhnSummarizer
document = PlaintextParser.from_string(TEXT, Tokenizer("chinese")).document
print(document.words, LuhnSummarizer()(document, 2))
"""
TEXTRANK4ZH = """
import networkx, textrank4zh
networkx.from_numpy_matrix = networkx.from_numpy_array  # its name before networkx 3
ranker = textrank4zh.TextRank4Keyword(); ranker.analyze(TEXT)
print(ranker.words_all_filters, ranker.get_keywords(9))
"""
# The second run opens the index that the real jieba has made.
WHOOSH = """
from jieba.analyse import ChineseAnalyzer
from jieba.analyse.analyzer import ChineseTokenizer
from whoosh import fields, index, qparser
schema = fields.Schema(body=fields.TEXT(stored=True, analyzer=ChineseAnalyzer()))
for name in ("kept", jieba.__name__):
    if not index.exists_in(".", name):
        with index.create_in(".", schema, name).writer() as writer:
            writer.add_document(body=TEXT)
    with index.open_dir(".", name).searcher() as searcher:
        query = qparser.QueryParser("body", searcher.schema).parse("大学")
        print(list(searcher.lexicon("body")), searcher.search(query)[0].highlights("body"))
"""
PROGRAMS = {
    "on kernels": (ON_KERNELS, 0),
    "patterns": (PATTERNS, 1),
    "tables": (TABLES, 1),
    "methods": (METHODS, 1),
    "sumy": (SUMY, 0),
    "textrank4zh": (TEXTRANK4ZH, 0),
    "whoosh": (WHOOSH, 0),
}


def run(code, folder):
    done = python("-c", code, cwd=folder, env={"TMPDIR": str(folder)})
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.heavy
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_prints_what_it_prints_on_jieba(name, tmp_path):
    program, notices = PROGRAMS[name]
    theirs, ours = run(START + program, tmp_path), run(INSTALL + START + program, tmp_path)
    assert ours.stdout.splitlines() == theirs.stdout.splitlines()
    assert ours.stderr.count("WordspanWarning") == notices


@pytest.mark.parametrize("start", [INSTALL, pytest.param(ALIAS, marks=pytest.mark.heavy)])
def test_the_names_give_the_drop_in(start, tmp_path):
    code = """
import jieba.posseg as pseg, jieba.analyse.tfidf, jieba.finalseg
from jieba.posseg import pair
from wordspan.compat.jieba import analyse, finalseg, posseg
assert (jieba, pseg, jieba.analyse, jieba.finalseg) == (drop_in, posseg, analyse, finalseg)
assert pair is posseg.pair and callable(analyse.tfidf) and jieba.re_eng.match("a")
"""
    assert not run(start + code, tmp_path).stderr


@pytest.mark.heavy
@pytest.mark.parametrize("start", [INSTALL, ALIAS])
def test_wordspan_still_finds_the_real_jieba(start, tmp_path):
    code = """
import re, jieba, wordspan as ws
jieba.re_han_default = re.compile("(.)")
for tokenizer in (ws.JiebaTokenizer(), ws.JiebaTokenizer().with_tags()):
    assert tokenizer.reference("我爱北京") == tokenizer("我爱北京")
print(ws.JiebaTokenizer().reference("我爱北京"), "".join(ws.WordSegmenter()("我爱北京")))
print(jieba.analyse.extract_tags("豆浆"), jieba.analyse.default_tfidf.median_idf)
"""
    assert run(start + code, tmp_path).stdout == "['我', '爱', '北京'] 我爱北京\n[] 11.9547675029\n"


@pytest.mark.heavy
def test_installing_late_names_who_keeps_jieba(tmp_path):
    (tmp_path / "early.py").write_text("from jieba.posseg import cut")
    after = "import jieba.posseg; assert jieba.posseg.dt.tokenizer is drop_in.dt"
    told = run(f"import early\n{INSTALL}{after}", tmp_path).stderr
    assert told.count("keep it, and its speed: early.") == 1


def test_a_replaced_pattern_counts_until_it_is_put_back(monkeypatch):
    monkeypatch.setattr(_changes, "_has_warned", False)
    with monkeypatch.context() as patch:
        patch.setattr(jieba, "re_skip_default", jieba.re_eng)
        with pytest.warns(ws.WordspanWarning, match="own jieba.re_skip_default"):
            assert jieba.lcut("\r\n") == ["\r", "\n"]
    assert jieba.lcut("\r\n") == ["\r\n"]
    assert jieba.dt._is_untouched()


def test_an_overridden_pairfilter_chooses_the_keywords():
    class Short(analyse.TextRank):
        def pairfilter(self, wp: posseg.pair):
            return len(wp.word) == 1

    assert sorted(Short().textrank("我爱北京")) == ["我", "爱"]
