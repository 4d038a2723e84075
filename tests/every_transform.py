"""An instance of every transform. Each one runs through ``test_contract.py``."""

import json
from base64 import b64encode
from dataclasses import dataclass

import wordspan as ws


@dataclass(frozen=True)
class Chunks(ws.Tokenizer):
    size: int = 2

    def spans(self, text):
        for start in range(0, len(text), self.size):
            yield start, min(start + self.size, len(text))


VOCAB = ws.Vocab.from_list(
    [
        "[UNK]",
        "[CLS]",
        *"abAZe019.,-我的爱北京",
        "the",
        "don",
        "##a",
        "##b",
        "##0",
        "##1",
        "##e",
        " ",
    ]
)
VECTORS = ws.Vectors(["the", "我", "a", ""], [[0.1, 2], [3, -4], [5, 6], [7, 8]])
BERT = ws.BertTokenizer(VOCAB, lower_case=True)
MODEL_FILE = {
    "added_tokens": [
        {"id": len(VOCAB) + number, "content": content, "special": True, "normalized": False}
        | dict.fromkeys(["single_word", "lstrip", "rstrip"], False)
        for number, content in enumerate(["[SEP]", "[PAD]"])
    ],
    "normalizer": {"type": "BertNormalizer", "strip_accents": None}
    | dict.fromkeys(["clean_text", "handle_chinese_chars", "lowercase"], True),
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", len(VOCAB)]},
    "model": {
        "type": "WordPiece",
        "vocab": VOCAB.vocab(),
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
}
MODEL = ws.HuggingFaceTokenizer(json.dumps(MODEL_FILE))
_PIECES = [[piece, -1.0 - len(piece) % 2] for piece in ["?", "▁", *"abe我的1.", "▁the", "北京"]]
_UNIGRAM = {
    "normalizer": {"type": "NFKC"},
    "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
    "model": {"type": "Unigram", "unk_id": 0, "vocab": _PIECES},
}
_RANKS = [*(bytes([byte]) for byte in range(256)), b"th", b" a", "我".encode()[:2]]
MODELS = [
    ws.TiktokenTokenizer(
        b"".join(b"%s %d\n" % (b64encode(token), rank) for rank, token in enumerate(_RANKS)),
        pattern="gpt2",
        added_tokens={"[CLS]": 300},
        special_tokens="match",
    ),
    ws.HuggingFaceTokenizer(json.dumps(_UNIGRAM)),
    MODEL,
]

MATCHER = ws.Matcher(
    {"word": ["the", "a b", "北京"], "n": r"\d+\.?", "pair": r"\w "}, ignore_case=True
)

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
    ws.WordSegmenter("th", user_dict=["a 我", "爱北", "😀😀"], keep_patterns=["number"]),
    ws.UnicodeWordTokenizer(segment=False),
    ws.WordSegmenter(user_dict=["爱北"]),
    ws.get_tokenizer("wordpunct"),
    ws.RegexTokenizer(pattern=r"(\w)\1*"),
    ws.RegexTokenizer(delim_pattern=r"\s+|\b"),
    ws.RegexTokenizer(pattern=r"\b(\w)(?P<rest>\w*)", group="rest"),
    ws.CjkBigramTokenizer(),
    MATCHER,
    ws.RegexTokenizer(delim_pattern=r"\p{P}|\s+", keep_delim_pattern=r"[.,]|\r\n"),
    ws.UnicodeScriptTokenizer(),
    ws.UnicodeScriptTokenizer(keep_whitespace=True, join_marks=True),
    ws.UnicodeWordTokenizer(),
    ws.GraphemeTokenizer(),
    ws.SentenceTokenizer(),
    ws.SentenceTokenizer(None),
    ws.SentenceTokenizer("zh"),
    ws.Chunker(12, overlap=4),
    ws.Chunker(4, tokenizer=ws.UnicodeWordTokenizer()),
    Chunks(3),
    ws.Compose([ws.SimpleSpaceSplit()]),
]

# They take a text.
ON_TEXT = [
    *SLICING,
    MATCHER.with_tags(),
    MATCHER.replacing({"n": "[N]", "word": ""}),
    *map(ws.get_tokenizer, ["treebank", "tweet"]),
    ws.JiebaTokenizer(mode="full", keep_words=["北京"]),
    ws.JiebaTokenizer(user_dict={"a b": (None, "own")}).with_tags(),
    ws.JiebaTokenizer(allow_pos=["n*", "eng", "own"], user_dict={"a-b": (None, "own")}),
    ws.TfidfKeywords(with_weights=True),
    ws.TfidfKeywords(top_k=2, allow_pos=["n*", "eng"], idf={"北京": 2.0, "ab": 1.0}),
    ws.TfidfKeywords(tokenizer=ws.Compose([ws.Lowercase(), ws.SimpleSpaceSplit()])),
    ws.TextRankKeywords(allow_pos=["ns", "eng"]),
    ws.BasicTokenizer(),
    ws.BasicTokenizer(keep_whitespace=True, normalization_form="NFKC").with_offsets("byte"),
    BERT,
    ws.Compose([BERT, ws.StopWords(["[UNK]"]), ws.Lookup(VOCAB)]).with_offsets(),
    ws.Compose([ws.WhitespaceTokenizer(), ws.WordpieceTokenizer(VOCAB)]).with_offsets(),
    *MODELS[:2],
    ws.Compose([MODELS[0], ws.Decode(MODELS[0])]),
    ws.Lowercase(),
    ws.CaseFold(),
    ws.NormalizeUTF8(),
    ws.NormalizeUTF8(None),
    ws.StripAccents(),
    ws.StripAccents(all_scripts=True),
    ws.ConvertChinese("s2twp"),
    ws.RegexReplace(r"\s+", "_"),
    ws.RegexReplace(r"(\w)(\W)", r"\g<2>-\g<1>"),
    ws.RegexReplace(r"\b", "|"),
    ws.FilterWikipediaXML(),
    ws.get_tokenizer("basic_english"),
    ws.Compose([ws.CaseFold(), ws.StripAccents(), ws.SimpleSpaceSplit()]).with_offsets(),
    ws.Compose([ws.SimpleSpaceSplit(), ws.CaseFold()]).with_offsets("byte"),
    ws.Compose([ws.UnicodeCharTokenizer(), ws.Ngram(2, separator=""), ws.Join("|")]),
    ws.Compose(
        [ws.SimpleSpaceSplit(), ws.Truncate(3), ws.AddToken("[CLS]"), ws.PadEnd(5, "[PAD]")]
    ).with_offsets(),
    ws.Compose([ws.SimpleSpaceSplit(), ws.AddToken("终", begin=False), ws.Ngram(2)]).with_offsets(
        "byte"
    ),
    ws.Compose([ws.SentenceTokenizer(), ws.Each(ws.JiebaTokenizer()), ws.Flatten()]),
    ws.Compose([ws.NormalizeUTF8(), ws.JiebaTokenizer().with_tags(), ws.StopWords(["的"])]),
    ws.Compose([ws.JiebaTokenizer().with_tags(), ws.Ngram(2)]).with_offsets(),
    ws.Compose([ws.SimpleSpaceSplit(), ws.Length()]),
    ws.PythonTokenizer(str.splitlines),
    ws.Compose([str.upper, ws.WhitespaceTokenizer()]),
    ws.SimpleSpaceSplit().with_offsets(),
    ws.JiebaTokenizer().with_offsets("byte"),
]

# They take one list of tokens, or two.
ON_TOKENS = [
    ws.Compose([ws.Lowercase(), ws.StripAccents()]),
    ws.NormalizeUTF8("NFD"),
    ws.RegexReplace(r"^\w", r"<\g<0>>", replace_all=False),
    ws.Ngram([3, 1]),
    ws.Ngram([2, 3], ("<s>", 5), ("终", 1), "·"),
    ws.SlidingWindow(2),
    ws.SlidingWindow(1, stride=2, keep_tail=True),
    ws.Compose([ws.Each(ws.UnicodeCharTokenizer()), ws.Flatten()]).with_offsets(),
    ws.Each(ws.Length()),
    ws.Length(),
    ws.MapTokens(str.upper),
    ws.Stem("english"),
    ws.DropTokens("emoji"),
    ws.Join(),
    ws.Truncate(2),
    ws.AddToken("[CLS]"),
    ws.AddToken("", begin=False),
    ws.PadEnd(3),
    ws.PadEnd([2], "终"),
    ws.ToVectors(VECTORS),
    ws.ToVectors(VECTORS, [0.3, 1], lower_case_backup=True),
    ws.WordpieceTokenizer(VOCAB, max_bytes_per_token=4, unknown_token="?"),
    ws.Lookup(VOCAB, "[UNK]"),
    ws.StopWords(["the", "a", "", "的"]),
    ws.DropTokens("space", "punctuation"),
    ws.DropTokens("digits", "symbols", min_length=2, pattern="a.*"),
    ws.ModelInputs(MODEL, max_length=5, overlap=1, pad=True, words=True),
]
ON_PAIRS = [ws.TruncateSequencePair(3)]
