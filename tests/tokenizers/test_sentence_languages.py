"""Sentences with a language's rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws

CASES = [
    ("zh", "他走了。|“你好。”|《红楼梦》很好。"),
    ("zh", "去看《加油！少年》吧？"),
    ("zh", "读《论《呐喊！》？》吧。|（完）"),
    ("zh", "少了《半边。|涨了3.5%！？|「好。」\n|完"),
    ("ja", "「もう帰る。」と言った。|「はい。」|ところが雨だ。"),
    ("ja", "「はい。行きます」と答えた。|本当？と聞いた。|『猫』を読む。"),
    ("en", "Dr. Lee met J. R. Smith at 5 p.m. on Jan. 3. |They left."),
    ("en", "A line that is\r\nwrapped.\n|A heading\n \n|Its text"),
    ("en", "Made in the U.S. |The U.S. Navy has No. 5. |No. |it is mine."),
    ("en", '"Go!" she said. |See a.org/b?c=1, e.g. Maps. |Pens, ink, etc. |All sold.'),
]
PARTS = [*'aAI1.!?, \n\r"“”)(《》「」『』（）。とは好\u0301\u2029', "Dr", "etc", "No", "The ", ":)"]


@pytest.mark.parametrize(("language", "marked"), CASES)
def test_sentences(language, marked):
    assert ws.SentenceTokenizer(language).reference(marked.replace("|", "")) == marked.split("|")


@pytest.mark.heavy
@pytest.mark.parametrize("language", ["en", "zh", "ja"])
@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_the_scan_kernel_equals_the_definition_and_leaves_nothing_out(language, text):
    tokenizer = ws.SentenceTokenizer(language)
    assert "scan kernel" in tokenizer.explain() or ws.backend() == "python"
    assert tokenizer(text) == tokenizer.reference(text)
    assert "".join(tokenizer(text)) == text


def test_an_unknown_language_is_refused():
    with pytest.raises(ws.OptionError, match="'en', 'zh', 'ja'"):
        ws.SentenceTokenizer("fr")
