import wordspan as ws
from support import ROOT, python
from wordspan.kernels import available

WITHOUT_KERNELS = """
import sys, warnings
sys.modules["wordspan.kernels._native"] = None
import wordspan as ws
warnings.simplefilter("always")
[getattr(ws, name) for name in ws.__all__]
assert ws.HuggingFaceTokenizer("corpora/tokenizer.json").batch(["a"]) == [["a"]]
assert ws.WordSegmenter("th")("ฉันไป") == ["ฉัน", "ไป"]
tokenizer = ws.JiebaTokenizer()
print(ws.backend(), tokenizer("我爱北京"), tokenizer.batch(["北京"]), tokenizer.explain())
print("large", file=sys.stderr)
print([len(tokenizer.batch(["我爱北京"] * 2000)) for _ in range(2)])
"""


def test_the_kernels_are_loaded():
    assert "portable" in available()
    assert f"kernel ({ws.backend()})" in ws.SimpleSpaceSplit().explain()


def test_the_variable_forces_a_backend():
    code = "import wordspan; print(wordspan.backend())"
    assert python("-c", code, env={"WORDSPAN_BACKEND": "portable"}).stdout == "portable\n"
    assert "choose one of" in python("-c", code, env={"WORDSPAN_BACKEND": "sse9"}).stderr


def test_without_kernels_the_reference_serves_and_warns_once():
    done = python("-c", WITHOUT_KERNELS, cwd=ROOT)
    assert done.stdout.startswith("python ['我', '爱', '北京'] [['北京']] JiebaTokenizer: Python")
    assert done.stdout.endswith("[2000, 2000]\n")
    assert done.stderr.startswith("large\n")
    assert done.stderr.count("WordspanWarning") == 1
