"""Small generated models, against Hugging Face's library itself."""

import base64
import json
import random
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pyarrow as pa
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from model_files import byte_level, ranks_in, tokenizer_json
from support import fresh, rows_of
from wordspan.kernels import native
from wordspan.tokenizers.subword import tiktoken_tokenizer
from wordspan.tokenizers.subword.byte_level import spelt
from wordspan.tokenizers.subword.loaders import compiled
from wordspan.tokenizers.subword.loaders import tokenizer_json as json_loader
from wordspan.tokenizers.subword.model import byte_token

LETTERS = "aab  é我们😀A1▁"
BYTES = [spelt(bytes([byte])) for byte in range(256)]
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
PRE_TOKENIZERS = [None, {"type": "WhitespaceSplit"}, METASPACE, {**METASPACE, "split": False}]
TRAITS = ["single_word", "lstrip", "rstrip", "normalized", "special"]
rng = st.randoms(use_true_random=True)


def some_text(rng, *sizes):
    return "".join(rng.choices([*LETTERS, "<s>"], k=rng.choice(sizes)))


def some_rows(rng):
    return [some_text(rng, 0, 1, 3, 8, 20, 90) for _ in range(8)] + ["a" * 70, "我们" * 50]


def some_merges(rng, ids, spell):
    """Merges of neighbours in some text, so that they do apply. Their order may be any."""
    merges, symbols = [], [s for s in spell(some_text(rng, 300)) if s in ids]
    for _ in range(min(rng.choice([0, 10, 80]), len(symbols) - 1)):
        at = rng.randrange(len(symbols) - 1)
        merges.append(symbols[at : at + 2])
        symbols[at : at + 2] = ["".join(merges[-1])]
        ids.setdefault(symbols[at], len(ids))
    return rng.sample(merges, len(merges)) if rng.random() < 0.3 else merges


def some_added(rng):
    contents = {some_text(rng, 1, 2) for _ in range(rng.choice([0, 0, 1, 4]))}
    # Of two that a normalizer makes equal, the library takes either, by chance.
    contents = {content.lower(): content for content in sorted(contents)}.values()
    tokens = [{"content": c, **{t: rng.random() < 0.3 for t in TRAITS}} for c in contents]
    # The library panics if a token that strips to its left begins among another's spaces.
    return [{**t, "lstrip": t["lstrip"] and not t["content"].isspace()} for t in tokens]


def numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def check(content, rows):
    theirs = tokenizers.Tokenizer.from_str(content)
    expected = [
        (found.ids, [start for start, _ in found.offsets], [end for _, end in found.offsets])
        for found in (theirs.encode(row, add_special_tokens=False) for row in rows)
    ]
    ours = ws.HuggingFaceTokenizer(content, "int", special_tokens="match")
    assert "kernel" in ours.explain()
    assert ours.vocab.vocab() == theirs.get_vocab()
    assert by_every_path(ours, rows) == expected
    check_no_special_id(content, rows)


def by_every_path(tokenizer, rows):
    located, column = tokenizer.with_offsets(), pa.array(rows)
    found = list(map(located.reference, rows))
    assert list(map(located, rows)) == rows_of(located.batch(column)) == found
    assert list(map(tokenizer, rows)) == rows_of(tokenizer.batch(column)) == [f[0] for f in found]
    return found


def check_no_special_id(content, rows):
    """By default no text gives a special id. Where the library keeps that rule, we equal it."""
    theirs, model = tokenizers.Tokenizer.from_str(content), json.loads(content)["model"]
    theirs.encode_special_tokens = True
    special = {n: t.content for n, t in theirs.get_added_tokens_decoder().items() if t.special}
    rows = [*rows, *special.values(), "a" + " ".join(special.values()) + "b"]
    try:
        ours = ws.HuggingFaceTokenizer(content, "int")
    except ws.OptionError as error:
        assert "only token for that character" in str(error)  # noqa: PT017
        assert any(len(token) == 1 for token in special.values())
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "a text spells the special token")
        found = [ids for ids, _, _ in by_every_path(ours, rows)]
    unknown = model.get("unk_id", theirs.token_to_id(model.get("unk_token") or ""))
    assert {n for ids in found for n in ids} & special.keys() <= {unknown}
    if not special.keys() & set(theirs.get_vocab(with_added_tokens=False).values()):
        assert found == [theirs.encode(row, add_special_tokens=False).ids for row in rows]


@given(rng)
def test_byte_level_bpe(rng):
    lacking = rng.choice(["", "", "", "b", "©"])
    ids = numbered(token for token in BYTES if token != lacking)
    model = {"type": "BPE", "merges": some_merges(rng, ids, lambda text: spelt(text.encode()))}
    ids.setdefault("Ġaab", len(ids))
    flags = [rng.random() < 0.5 for _ in range(5)]
    flags[4] &= not lacking  # spans that lag behind a dropped byte are not worth trimming alike
    content = tokenizer_json(
        {**model, "vocab": ids, "ignore_merges": flags[0]},
        normalizer=rng.choice([None, None, {"type": "Lowercase"}, {"type": "NFD"}]),
        pre_tokenizer=byte_level(add_prefix_space=flags[1], use_regex=flags[2]),
        post_processor=byte_level(add_prefix_space=flags[3], trim_offsets=flags[4]),
        added=some_added(rng),
    )
    check(content, some_rows(rng))


@given(rng)
def test_bpe_on_characters(rng):
    fallback = [byte_token(byte) for byte in range(rng.choice([0, 0xA0, 256, 256]))]
    ids = numbered(["?", *fallback, *rng.sample(LETTERS, 8)])
    model = {
        "type": "BPE",
        "merges": some_merges(rng, ids, lambda text: text.replace("<", rng.choice("<?"))),
        "vocab": ids,
        "unk_token": rng.choice([None, "?", "?"]),
        **{flag: rng.random() < 0.5 for flag in ("byte_fallback", "fuse_unk", "ignore_merges")},
    }
    first = {**METASPACE, "prepend_scheme": "first", "split": False}
    steps = {"pre_tokenizer": rng.choice([*PRE_TOKENIZERS, first]), "added": some_added(rng)}
    check(tokenizer_json(model, **steps), some_rows(rng))


@given(rng)
def test_unigram(rng):
    pieces = ["<s>", *(some_text(rng, 1, 1, 2, 3, 5) for _ in range(rng.choice([3, 60])))]
    pieces += map(byte_token, range(rng.choice([0, 0xE0, 256])))
    scores = rng.choice([[-1.0, -2.0, -3.0], [-20 * rng.random() for _ in range(4)]])
    vocab = [[piece, rng.choice(scores)] for piece in dict.fromkeys(pieces)]
    model = {"type": "Unigram", "unk_id": 0, "vocab": vocab, "byte_fallback": rng.random() < 0.5}
    steps = {"pre_tokenizer": rng.choice(PRE_TOKENIZERS), "added": some_added(rng)}
    check(tokenizer_json(model, **steps), some_rows(rng))


@given(rng)
def test_wordpiece(rng):
    pieces = (rng.choice(["", "##"]) + some_text(rng, 1, 1, 2, 3) for _ in range(60))
    model = {"type": "WordPiece", "vocab": numbered(["[UNK]", *pieces]), "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": rng.choice([4, 100])}
    steps = ("clean_text", "handle_chinese_chars", "strip_accents", "lowercase")
    normalizer = {"type": "BertNormalizer", **dict.fromkeys(steps, rng.random() < 0.5)}
    content = tokenizer_json(
        model,
        normalizer=rng.choice([normalizer, normalizer, {"type": "Lowercase"}]),
        pre_tokenizer={"type": "BertPreTokenizer"},
        added=some_added(rng),
    )
    check(content, some_rows(rng))


def small_json(tokens=BYTES, **model):
    return tokenizer_json(
        {"type": "BPE", "vocab": numbered([*tokens, "ab"]), "merges": ["a b"], **model},
        pre_tokenizer=byte_level(),
        added=[{"content": "<|end|>", "special": True}],
    )


def test_a_covered_file_needs_no_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert ws.HuggingFaceTokenizer(small_json(), special_tokens="match")("ab a<|end|>") == [
        "ab",
        "Ġ",
        "a",
        "<|end|>",
    ]
    with pytest.raises(ws.MissingExtraError, match=r"end_of_word_suffix.*wordspan\[huggingface\]"):
        ws.HuggingFaceTokenizer(small_json(end_of_word_suffix="!"))


def test_another_file_goes_through_the_library():
    model = {"type": "WordLevel", "vocab": {"?": 0, "é": 1, "to": 5}, "unk_token": "?"}
    added = [{"content": "<s>", "special": True}]
    content = tokenizer_json(model, pre_tokenizer={"type": "WhitespaceSplit"}, added=added)
    words = ws.HuggingFaceTokenizer(content, special_tokens="match")
    assert "library" in words.explain()
    assert "its model WordLevel" in words.explain()
    expected = (["é", "to", "<s>"], [0, 3, 5], [2, 5, 8])
    located = words.with_offsets("byte")
    assert located("é to<s>") == rows_of(located.batch(pa.array(["", "é to<s>"])))[1] == expected
    with pytest.warns(ws.WordspanWarning, match="spells the special token '<s>'"):
        found = ws.HuggingFaceTokenizer(content, "int").batch(pa.array(["to <s>", None]))
    assert rows_of(found) == [[5, 0], None]


@given(rng)
def test_no_special_id_comes_from_the_library(rng):
    words = numbered(["?", "<s>", *(some_text(rng, 1, 2) for _ in range(20))])
    merges = {"type": "BPE", "merges": [], "end_of_word_suffix": "a"}
    model = rng.choice([{"type": "WordLevel"}, merges]) | {"vocab": words, "unk_token": "?"}
    added = [*some_added(rng), {"content": "<s>", "special": True}]
    added = list({token["content"]: token for token in added}.values())
    content = tokenizer_json(model, pre_tokenizer={"type": "WhitespaceSplit"}, added=added)
    check_no_special_id(content, some_rows(rng))


def test_a_document_cannot_forge_a_special_token():
    plain = ws.HuggingFaceTokenizer(small_json())
    with pytest.warns(ws.WordspanWarning, match="special_tokens='match'") as seen:
        found = [plain("<|end|>"), *rows_of(plain.batch(pa.array(["<|end|>"])))]
    assert (found, len(seen)) == ([list("<|end|>")] * 2, 1)
    assert fresh(plain) == plain != ws.HuggingFaceTokenizer(small_json(), special_tokens="match")


def test_a_byte_with_no_token_is_dropped_as_the_library_drops_it():
    lossy = ws.HuggingFaceTokenizer(small_json([token for token in BYTES if token != "x"]))
    assert rows_of(lossy.batch(pa.array(["a", "axb", "x"]))) == [["a"], ["ab"], []]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"merges": ["a c"]}, "merge 1, 'a' and 'c', is not in its vocabulary"),
        ({"merges": [3]}, "cannot load"),
        ({"vocab": {"a": -1}}, "cannot load"),
        ({"vocab": None}, "cannot load"),
        ({"type": "Other"}, "cannot load"),
    ],
)
def test_a_malformed_file(change, fault):
    content = json.loads(small_json())
    content["model"] |= change
    with pytest.raises(ws.DataError, match=fault):
        ws.HuggingFaceTokenizer(json.dumps(content))


def test_threads_and_a_full_cache_change_nothing():
    """There are more distinct words than the cache has room for."""
    tokenizer = ws.HuggingFaceTokenizer(small_json(), "int")
    words = [f"{n:x}".translate(str.maketrans("0123456789", "ghijklmnop")) for n in range(300_000)]
    column, ids = pa.array(words), tokenizer.vocab.vocab()
    expected = pa.array([[ids.get(c, ids["ab"]) for c in w.replace("ab", "\0")] for w in words])
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(tokenizer.batch, [column] * 4):
            assert pa.chunked_array(found) == pa.chunked_array(expected.cast(found.type))


@pytest.mark.parametrize("bits", [16, 18, 26])
def test_a_cache_that_is_cold_warm_or_overflowing(bits):
    rng = random.Random(bits)
    ids = numbered(BYTES)
    merges = [m for _ in range(9) for m in some_merges(rng, ids, lambda text: spelt(text.encode()))]
    model = {"type": "BPE", "vocab": ids, "merges": merges}
    content = tokenizer_json(model, pre_tokenizer=byte_level())
    words = ["".join(rng.choices("abé我", k=rng.choice([2, 5, 9, 14, 40]))) for _ in range(9000)]
    rows = [" ".join(rng.choices(words[: rng.choice([50, 9000])], k=30)) for _ in range(900)]
    wanted = tokenizers.Tokenizer.from_str(content).encode_batch(rows)
    ours, earlier = ws.HuggingFaceTokenizer(content, "int"), native.limit_word_caches(bits)
    try:
        for _ in range(2):
            assert ours.batch(pa.array(rows)).to_pylist() == [found.ids for found in wanted]
            _, starts, ends = ours.with_offsets().batch(rows)
            spans = [list(zip(*row, strict=True)) for row in zip(starts, ends, strict=True)]
            assert spans == [found.offsets for found in wanted]
    finally:
        native.limit_word_caches(earlier)


@given(rng)
def test_a_compiled_model_is_the_parsed_one(rng):
    ids = numbered(BYTES[rng.choice([0, 0x62]) :])  # without "a", some words need the reference
    merges = some_merges(rng, ids, lambda text: spelt(text.encode()))
    model = {"type": "BPE", "vocab": ids, "merges": merges, "ignore_merges": rng.random() < 0.5}
    pieces = numbered(["<unk>", *(some_text(rng, 1, 2, 3) for _ in range(30))])
    unigram = {"type": "Unigram", "unk_id": 0, "vocab": [[p, -rng.randrange(9)] for p in pieces]}
    with mock.patch.object(compiled, "FEWEST_BYTES", 0):
        for model_, words in [(model, byte_level()), (unigram, METASPACE)]:
            check(
                tokenizer_json(model_, pre_tokenizer=words, added=some_added(rng)), some_rows(rng)
            )


def test_a_compiled_model_is_not_parsed_again(monkeypatch):
    monkeypatch.setattr(compiled, "FEWEST_BYTES", 0)
    makers = [
        lambda: ws.HuggingFaceTokenizer(small_json() + " "),
        lambda: ws.TiktokenTokenizer(RANKS + b"\n", pattern="o200k", out_type="string"),
    ]
    first = [(make()("ab é"), make().vocab) for make in makers]
    for module, cache, parser in [
        (json_loader, "encoder_from_json", "check_file"),
        (tiktoken_tokenizer, "_encoder", "_ranks_in"),
    ]:
        getattr(module, cache).cache_clear()
        monkeypatch.delattr(module, parser)
    assert [(make()("ab é"), make().vocab) for make in makers] == first


def test_lists_share_their_ids():
    tokenizer = ws.TiktokenTokenizer(RANKS, pattern="gpt2")
    assert tokenizer("xyz")[0] is tokenizer("xyz")[0]
    rows = tokenizer.batch(["xyz"] * 1000)
    assert rows[0][0] is rows[-1][0]


def rank_file(tokens):
    return b"".join(base64.b64encode(token) + b" %d\n" % n for n, token in enumerate(tokens))


RANKS = rank_file([*(bytes([byte]) for byte in range(256)), b"ab", b" ab", "é".encode(), b"xyz"])


def test_an_encoding_by_name(monkeypatch):
    def small():
        ranks, special = ranks_in(RANKS), {"<|endoftext|>": 300}
        return {
            "name": "",
            "pat_str": r" ?\S+",
            "mergeable_ranks": ranks,
            "special_tokens": special,
        }

    def offline():
        raise ConnectionError

    encodings = {"a1k_base": small, "b1k_base": offline}
    monkeypatch.setattr("tiktoken.registry.ENCODING_CONSTRUCTORS", encodings)
    named = ws.TiktokenTokenizer("a1k_base", added_tokens={"<|pad|>": 301})
    assert (named("xyz ab"), named.eos_id, named.vocab["<|pad|>"]) == ([259, 257], 300, 301)
    assert fresh(named) == named
    with pytest.raises(ws.OptionError, match="Did you mean 'a1k_base'"):
        ws.TiktokenTokenizer("a1k_bas")
    with pytest.raises(ws.FileError, match="could not download 'b1k_base'"):
        ws.TiktokenTokenizer("b1k_base")
    with pytest.raises(ws.OptionError, match="pass pattern="):
        ws.TiktokenTokenizer(RANKS)


def test_a_rank_file(here):
    (here / "small.tiktoken").write_bytes(RANKS)
    options = {"pattern": "cl100k", "added_tokens": {"<|end|>": 300}}
    plain = ws.TiktokenTokenizer("small.tiktoken", **options)
    assert plain("xyz abéxyz") == [259, 257, 258, *b"xyz"]
    assert plain("<|end|>") == list(b"<|end|>")
    special = ws.TiktokenTokenizer(RANKS, **options, special_tokens="match", out_type="string")
    assert special.with_offsets()("é ab<|end|>") == (
        ["Ã©", "Ġab", "<|end|>"],
        [0, 1, 4],
        [1, 4, 11],
    )
    assert rows_of(special.batch(pa.array(["ab<|end|>"]))) == [["ab", "<|end|>"]]
    plain.save("saved.json")
    assert ws.load("saved.json") == fresh(plain) == plain


@pytest.mark.parametrize(
    ("content", "options", "error", "words"),
    [
        (b"YQ== 0\nb 1 2", {}, ws.DataError, "line 2"),
        (b"YQ== 0\n!! 1", {}, ws.DataError, "line 2"),
        (b"YQ== 0\nYg== 0", {}, ws.DataError, "one rank"),
        (b"", {}, ws.DataError, "nothing"),
        (RANKS, {"pattern": "cl100k_base"}, ws.OptionError, "cl100k"),
        (RANKS, {"added_tokens": {"<s>": 3}}, ws.OptionError, "above 259"),
        (RANKS, {"added_tokens": ["<s>"]}, ws.InputTypeError, "pass a dict"),
        (RANKS, {"special_tokens": "all"}, ws.OptionError, "special_tokens"),
    ],
    ids=range(8),
)
def test_a_bad_rank_file_or_option(content, options, error, words):
    with pytest.raises(error, match=words):
        ws.TiktokenTokenizer(content, **{"pattern": "gpt2", **options})


@pytest.mark.heavy
@given(rng)
def test_generated_ranks_against_tiktoken(rng):
    import tiktoken

    text = some_text(rng, 200).encode()
    pieces = [text[at : at + rng.randint(2, 6)] for at in range(len(text))]
    tokens = list(dict.fromkeys([*(bytes([byte]) for byte in range(256)), *pieces]))
    ranks, pattern = numbered(tokens), rng.choice([r"\s?\S+|\s", r"\p{L}+"])
    theirs = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    ours, rows = ws.TiktokenTokenizer(rank_file(tokens), pattern=pattern), some_rows(rng)
    expected = list(map(theirs.encode, rows))
    assert rows_of(ours.batch(pa.array(rows))) == list(map(ours.reference, rows)) == expected
