"""An instance of every transform. Each one runs through ``test_contract.py``."""

from dataclasses import dataclass

import wordspan as ws


@dataclass(frozen=True)
class Chunks(ws.Tokenizer):
    size: int = 2

    def spans(self, text):
        for start in range(0, len(text), self.size):
            yield start, min(start + self.size, len(text))


# Their tokens are slices of the text.
SLICING = [
    ws.simple_space_split,
    ws.SimpleSpaceSplit(),
    ws.WhitespaceTokenizer(),
    ws.UnicodeCharTokenizer(),
    ws.JiebaTokenizer(),
    ws.JiebaTokenizer(hmm=False),
    ws.JiebaTokenizer(mode="search", user_dict=["a 我", "爱北 9999999", "😀😀"]),
    ws.JiebaTokenizer(keep_words=["的爱", "1."], keep_patterns=["number"], keep_runs=True),
    ws.get_tokenizer("wordpunct"),
    ws.RegexTokenizer(pattern=r"(\w)\1*"),
    ws.RegexTokenizer(delim_pattern=r"\s+|\b"),
    ws.RegexTokenizer(delim_pattern=r"\p{P}|\s+", keep_delim_pattern=r"[.,]|\r\n"),
    ws.UnicodeScriptTokenizer(),
    ws.UnicodeScriptTokenizer(keep_whitespace=True, join_marks=True),
    ws.UnicodeWordTokenizer(),
    ws.GraphemeTokenizer(),
    ws.SentenceTokenizer(),
    Chunks(3),
    ws.Compose([ws.SimpleSpaceSplit()]),
]

# They take a text.
ON_TEXT = [
    *SLICING,
    ws.JiebaTokenizer(mode="full", keep_words=["北京"]),
    ws.JiebaTokenizer(user_dict={"a b": (None, "own")}).with_tags(),
    ws.TfidfKeywords(with_weights=True),
    ws.TextRankKeywords(allow_pos=["ns", "eng"]),
    ws.PythonTokenizer(str.splitlines),
    ws.Compose([str.upper, ws.WhitespaceTokenizer()]),
    ws.SimpleSpaceSplit().with_offsets(),
    ws.JiebaTokenizer().with_offsets("byte"),
]

# They take one list of tokens, or two.
ON_TOKENS = []
ON_PAIRS = []
