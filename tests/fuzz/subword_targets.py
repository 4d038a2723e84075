"""BERT, BPE and Unigram, and the files that hold them. The seeds are model-written."""

import json
from base64 import b64encode

import tokenizers

import wordspan as ws
from fuzz.harness import UNITS, Input, attempt, check_paths, check_tokenizer, same, target
from fuzz.text_targets import ENGLISH, MIXED, words
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.subword.pretokenizers.known_patterns import KNOWN_PATTERNS, splitter_for
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import translated

ROWS = ["ab abab  the<s>tide", "é我们😀 A1 " + "ab" * 40, ""]


@target(
    (1, 0, 0, 0, "", ENGLISH, MIXED), (0, 1, 0, 1, "ab ##b ##我", "[CLS]abb tides " + "a" * 120)
)
def bert(data):
    given = Input(data)
    options = {
        "lower_case": given.flag(),
        "keep_whitespace": given.flag(),
        "normalization_form": given.pick([None, "NFC", "NFKC", "NFD"]),
    }
    unit, tokens = given.pick(UNITS), [*words().tokens, *given.text().split()]
    vocab = ws.Vocab.from_list(list(dict.fromkeys(tokens)))
    check_tokenizer(ws.BertTokenizer(vocab, **options), given.texts(), unit)


_METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
_SPLIT = {
    "type": "Split",
    "pattern": {"Regex": " ?[a-z]+"},
    "behavior": "Isolated",
    "invert": False,
}
_REPLACE = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
_BERT = {"type": "BertNormalizer", "strip_accents": None} | dict.fromkeys(
    ["clean_text", "handle_chinese_chars", "lowercase"], True
)
_PRE_TOKENIZERS = [None, _METASPACE, _BYTE_LEVEL, _SPLIT, {"type": "Whitespace"}]
_NORMALIZERS = [None, _REPLACE, {"type": "Lowercase"}, {"type": "NFKC"}, _BERT]


def _document(model, normalizer, pre_tokenizer, added="<s>", **more):
    traits = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "added_tokens": [{"id": 0, "content": added, "special": True, **traits}],
        "normalizer": normalizer,
        "pre_tokenizer": pre_tokenizer,
        "model": model,
        **more,
    }


def _numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def _bpe(merges, letters, **options):
    tokens = ["?", *letters, *(part for pair in merges for part in [*pair, "".join(pair)])]
    model = {"type": "BPE", "vocab": _numbered(tokens), "merges": merges, "unk_token": "?"}
    return model | options


def _unigram(pieces, **options):
    scored = [[piece, -1.0 - at % 5 / 2] for at, piece in enumerate(_numbered(["?", *pieces]))]
    return {"type": "Unigram", "unk_id": 0, "vocab": scored, **options}


def _wordpiece(pieces):
    return {
        "type": "WordPiece",
        "vocab": _numbered(["?", *pieces]),
        "unk_token": "?",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 20,
    }


@target((0, ENGLISH, MIXED), (3, "It's 12345 A'LL!\n\n  /x \r\n y  "), (9, "HTMLParser é\u0301's "))
def word_starts(data):
    """The bit masks of the known patterns, against their automata."""
    given = Input(data)
    known = [(source, engine) for engine, own in KNOWN_PATTERNS.items() for source in own]
    pattern = translated(*given.pick(known))
    for row in given.texts():
        same(splitter_for(pattern).tokens(row), compiled_pattern(pattern).kernel().tokens(row))


@target(
    (0, 0, 2, 0, 0, "<s>", "a b ab ab Ġ ab t h", *ROWS),
    (0, 1, 0, 1, 1, "the", "a b ▁ ab 我 们", *ROWS),
    (1, 0, 1, 1, 0, "<s>", "▁ a b ab ▁ab 我们 aba", *ROWS),
    (2, 4, 0, 0, 0, "<s>", "ab ##ab the 我 e", *ROWS),
)
def subword_models(data):
    """A model is made of the input's pieces, and Hugging Face's library is the oracle."""
    given = Input(data)
    kind = given.pick(["BPE", "Unigram", "WordPiece"])
    normalizer, pre_tokenizer = given.pick(_NORMALIZERS), given.pick(_PRE_TOKENIZERS)
    falls_back, fuses, added = given.flag(), given.flag(), given.text()
    pieces, rows = given.text().split(), given.texts()
    fallback = [f"<0x{byte:02X}>" for byte in range(256 * falls_back)]
    if kind == "BPE":
        merges = list(zip(pieces[::2], pieces[1::2], strict=False))
        model = _bpe(
            merges, [*"".join(pieces), *fallback], byte_fallback=falls_back, fuse_unk=fuses
        )
    elif kind == "Unigram":
        model = _unigram([*pieces, *fallback], byte_fallback=falls_back)
    else:
        model, pre_tokenizer = _wordpiece(pieces), {"type": "BertPreTokenizer"}
    text = json.dumps(_document(model, normalizer, pre_tokenizer, added))
    results = check_tokenizer(
        ws.HuggingFaceTokenizer(text, "int", special_tokens="match"), rows, "char"
    )
    theirs = tokenizers.Tokenizer.from_str(text)
    for row, (ids, starts, ends) in zip(rows, results, strict=True):
        expected = theirs.encode(row, add_special_tokens=False)
        same((ids, list(zip(starts, ends, strict=True))), (expected.ids, expected.offsets))


_DOCUMENTS = [
    _document(
        _bpe([["a", "b"], ["Ġ", "ab"]], "abĠ", fuse_unk=False, ignore_merges=False),
        None,
        {"type": "Sequence", "pretokenizers": [_SPLIT, _BYTE_LEVEL | {"use_regex": False}]},
        decoder=_BYTE_LEVEL,
        post_processor=_BYTE_LEVEL | {"trim_offsets": True},
    ),
    _document(
        _unigram(["▁", "a", "ab"]),
        {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, _REPLACE]},
        _METASPACE,
        decoder={"type": "Sequence", "decoders": [_REPLACE, {"type": "Fuse"}]},
    ),
    _document(
        _wordpiece(["ab", "##ab"]),
        _BERT,
        {"type": "BertPreTokenizer"},
        decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
        post_processor={"type": "BertProcessing", "cls": ["<s>", 3], "sep": ["?", 0]},
    ),
]


@target(
    *((number, 2, value) for number in range(3) for value in ["7", "null"]),
    (0, 3, "ab"),
    (1, 0, "", json.dumps(_DOCUMENTS[1])),
)
def tokenizer_json(data):
    given = Input(data)
    document = given.edited(given.pick(_DOCUMENTS))
    text = given.text() or json.dumps(document)
    # Any other text would be taken for a path or for a name on the hub.
    if not text.startswith("{") or not (model := attempt(ws.HuggingFaceTokenizer, text, "int")):
        return
    check_tokenizer(model, ROWS, "char")
    if decode := attempt(ws.Decode, model):
        check_paths(ws.Compose([model, decode]), ROWS)
    if inputs := attempt(ws.ModelInputs, model, max_length=8):
        check_paths(inputs, ROWS)


_EVERY_BYTE = b"".join(b"%s %d\n" % (b64encode(bytes([n])), 1000 + n) for n in range(256))


@target(
    (1, "[a-z]+|[^a-z]", "YWI= 0\nYWJhYg== 1\n5og= 2\n", *ROWS),
    (0, r"(?i:'s)| ?[a-z]++|\s+$", "\ufeffYQ== 0\r\nYg== 1\r\nIA== 2\r\nYWI= 3", "ab ba's "),
)
def rank_files(data):
    given = Input(data)
    is_complete, pattern = given.flag(), given.text()
    if sum(map(str.isdigit, pattern)) > 2:
        return  # long repeats only make it slow
    ranks = _EVERY_BYTE * is_complete + given.field()
    options = {"pattern": pattern, "added_tokens": {"<s>": 2000}, "special_tokens": "match"}
    if model := attempt(ws.TiktokenTokenizer, ranks, **options):
        check_tokenizer(model, given.texts(), "char")
        check_paths(ws.Compose([model, ws.Decode(model)]), given.texts())
