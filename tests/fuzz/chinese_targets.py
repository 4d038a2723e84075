"""jieba, the segmenter, and the files that they read. The seeds are model-written."""

import json
import struct
import zlib
from functools import cache

import wordspan as ws
from fuzz.harness import (
    UNITS,
    Input,
    attempt,
    check_paths,
    check_tokenizer,
    file_with,
    same,
    target,
)

TEXT = "小明在北京大学研究生命的起源，T恤3.5%和C++ www.a.org 2031年4月9日😀龘\r\n"
# The whole dictionary takes seconds to load for the reference, and runs the same code.
DICTIONARY = (
    "北京 90 ns\n大学 80 n\n北京大学 20 nt\n研究 70 vn\n研究生 30 n\n生命 60 n\n的 900 uj\n"
    "起源 9 n\n在 500 p\n学 40 n\n生 40 v\nT恤 4 n\nC++ 3 nz\n"
)
SENTENCES = [line.split() for line in ["小明 在 北京 大学", "研究 生命 的 起源", "ข้าว 3 个 ラー"]]


@cache
def _jieba(mode, hmm, keep_runs):
    return ws.JiebaTokenizer(
        dictionary=DICTIONARY.splitlines(), mode=mode, hmm=hmm, keep_runs=keep_runs
    )


@target(
    (0, 1, 0, 0, "", TEXT, ""),
    (1, 0, 1, 1, "生命的 99\na 我\n😀龘", TEXT, "a 我café"),
    (2, 1, 0, 2, "AB 5\n北京 0", TEXT, "xABCy"),
    (3, 1, 0, 1, "Wi-Fi nz\n起源 3 v", "小明的起源Wi-Fi 3.5"),
)
def jieba(data):
    given = Input(data)
    mode = given.pick(["precise", "search", "full", "tags"])
    tokenizer = _jieba(mode.replace("tags", "precise"), given.flag(), given.flag())
    unit, lines = given.pick(UNITS), given.text().splitlines()
    if lines and not (tokenizer := attempt(tokenizer.with_words, lines)):
        return
    rows = given.texts()
    if mode == "tags":
        # The tagger's reference tries 256 states for each unknown character.
        tokenizer, rows = tokenizer.with_tags(), [row[:24] for row in rows[:3]]
    results = check_tokenizer(tokenizer, rows, unit)
    if mode == "precise":
        same(["".join(result[0] if unit else result) for result in results], rows)


@target(
    (0, DICTIONARY),
    (1, "\ufeff# brands\r\n蓝莓 50 nz\r\n星球\tn\t7\r\nDeep Ocean\r\n"),
    (1, '{"生命的": 5, "小明": [3, "nr"]}'),
    (0, DICTIONARY.encode("gb18030")),
)
def dictionaries(data):
    given = Input(data)
    is_users, path = given.flag(), file_with(given.rest, "words.txt")
    if is_users:
        tokenizer = attempt(_jieba("precise", True, False).with_words, path)
    else:
        tokenizer = attempt(ws.JiebaTokenizer, dictionary=path)
    if tokenizer:
        rows = [TEXT, given.rest[:100].decode(errors="ignore")]
        same(list(map("".join, check_paths(tokenizer, rows))), rows)


@cache
def _trained():
    return ws.WordSegmenter.train(SENTENCES, dictionary={"北京": 9, "研究生": 3})


def _check_segmenter(segmenter, rows):
    for row, tokens in zip(rows, check_paths(segmenter, rows), strict=True):
        same("".join("".join(tokens).split()), "".join(row.split()))


@target((0, "", TEXT, "ข้าวラーe\u0301", ""), (1, "生命的\na 我", TEXT, "a 我1,000.5"))
def segmenter(data):
    given = Input(data)
    patterns, lines = given.pick([(), ("number", "url")]), given.text().splitlines()
    if cutter := attempt(ws.WordSegmenter, _trained(), user_dict=lines, keep_patterns=patterns):
        _check_segmenter(cutter, given.texts())


_MODEL_FACTS = {
    "scripts": [[0x4E00, 0xA000]],
    "folds": {"學": "学"},
    "dictionary": "北京 9 ns\n研究生 3 n\n",
    "grams": ["的", "北京", "研究生", "北京大学"],
    "shared": [],
}


@target(
    (3, "1", "", bytes(range(1, 200, 3))),
    (6, "大学 5 n", "", b"\x7f\x80" * 9),
    (12, '["1H", "2HH"]', "", b"\x05"),
    (0, "", '{"scripts":[],"folds":{},"dictionary":"","grams":["生"],"shared":[]}', b"\x09"),
)
def segmenter_models(data):
    """The checksum and the compression are made here, since no mutation would get past them."""
    given = Input(data)
    facts = given.edited(_MODEL_FACTS)
    line = given.field() or json.dumps(facts).encode()
    try:
        facts = json.loads(line)
        lengths = [*map(len, facts["grams"]), *(int(name[0]) for name in facts["shared"])]
    except (ValueError, TypeError, LookupError, RecursionError):
        lengths = []
    # A feature has 16 weights, of which the last and the first few must be zero.
    numbers = (given.rest or b"\0") * 16 * len(lengths)
    weights = [
        (bytes(max(2 * length - 2, 0)) + numbers[16 * at : 16 * at + 16])[:15] + b"\0"
        for at, length in enumerate(lengths)
    ]
    body = zlib.compress(b"".join([line, b"\n", *weights]))
    content = b"wordspan-segmenter\n" + struct.pack("<II", 1, zlib.crc32(body)) + body
    if cutter := attempt(ws.WordSegmenter, file_with(content, "trained.model")):
        _check_segmenter(cutter, [TEXT, line[-60:].decode(errors="ignore")])


_CONLLU = "# text = 北京的\n1-2\t北京{0}\n1\t北{0}\n2\t京{0}\n3\t的{0}\n\n".format("\t_" * 8)


@target(
    (1, "北京 大学\n研究 生命 的\n"),
    (0, _CONLLU),
    (0, "19980101-01-001-001/m [中央/n 电台/n]nt 地{de5}/u\n"),
    (0, "北 B\n京 E\n的 S\n\n大 B\n学 E\n"),
    (0, '{"words": ["北京", "的"]}\n["大学"]\n'),
    (0, "label,text\n1,北京\n0,大学\n"),
)
def corpora(data):
    given = Input(data)
    trains, path = given.pick(range(8)) == 1, file_with(given.rest, "sentences.txt")
    if result := attempt(ws.score, ws.UnicodeCharTokenizer(), path):
        assert 0 <= result.precision <= 1
        assert 0 <= result.recall <= 1
    if trains and (cutter := attempt(ws.WordSegmenter.train, path)):
        _check_segmenter(cutter, [TEXT, given.rest[:60].decode(errors="ignore")])
