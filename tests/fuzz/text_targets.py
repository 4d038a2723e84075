"""Patterns, rule tokenizers, and what is done with their tokens. The seeds are model-written."""

from collections import Counter
from functools import cache

import pyarrow as pa
import regex

import wordspan as ws
from fuzz.harness import (
    UNITS,
    Input,
    attempt,
    check_paths,
    check_tokenizer,
    rows_of,
    same,
    small_tables,
    target,
    tight_column,
)

ENGLISH = (
    "Dr. Lee didn't pay $2.50 (at a@b.org).  The tide\trose!\r\n\r\nIt's 3:45... \"Go\", she said."
)
MIXED = "Maße İß ﬁne cafe\u0301 我爱北京。「好！」ラー 한글 ข้าว\u3000👍🏽🇳🇴👩\u200d💻\x85\xa0\0"


@cache
def words():
    tokens = ["[UNK]", "[CLS]", *"abest.我爱", "the", "tide", "##s", "##e", "##a", "a" * 17]
    return ws.Vocab.from_list(tokens)


def _tokens_by_regex(pattern, row, gives_gaps):
    spans = [match.span() for match in regex.finditer(pattern, row, timeout=1)]
    if gives_gaps:
        edges = [0, *(edge for span in spans for edge in span), len(row)]
        spans = zip(edges[::2], edges[1::2], strict=True)
    return [row[start:end] for start, end in spans if start < end]


@target(
    (0, r"[a-z]+|[^a-z\s]+", ENGLISH, MIXED),
    (0, r"[a-c.]+@[a-z]+(?:\.org)?", ENGLISH, "a@b", ""),
    (1, r"(?m)^ +|,\s*?$|(?=[A-Z])", ENGLISH),
    (0, r"(?i:'s|'t)|(?>ab|a)c{1,3}+|(?<!x)é(?!\d)", "It'S abcc ac xé é1 é"),
    (0, r"(?<=ab)c+|tide|tidy|\x41\u6211[^\]a-]", "abcc tidy A我b"),
    (1, r"(?x) (?P<n> a | b* ) +? \Z # end", "aab\nb"),
    (0, r"(a)\1", "aab"),
)
def patterns(data):
    given = Input(data)
    gives_gaps, pattern = given.flag(), given.text()
    if regex.search(r"\d{3}", pattern) or len(pattern) > 100:
        return  # long repeats only make it slow
    option = "delim_pattern" if gives_gaps else "pattern"
    with small_tables(pattern):
        if not (tokenizer := attempt(ws.RegexTokenizer, **{option: pattern}, timeout=1)):
            return
        rows = given.texts()
        if (expected := attempt(lambda: list(map(tokenizer.reference, rows)))) is None:
            return  # regex ran out of time, where a kernel need not
        check_paths(tokenizer, rows)
    # With \K, or backwards, the matches need not follow one another.
    if not regex.search(r"\\K|\(\?\w*r", pattern):
        same(expected, [_tokens_by_regex(pattern, row, gives_gaps) for row in rows])


@target(
    (1, r"(a+)(b)?", r"\g<2>-\g<1>", "aab a ba", ""),
    (0, r"x*|(?P<n>é)", r"[\g<0>]", "éxx我"),
)
def replacing(data):
    given = Input(data)
    replaces_all, pattern, template = given.flag(), given.text(), given.text()
    if regex.search(r"\d{3}", pattern) or len(pattern) > 100:
        return
    with small_tables(pattern):
        step, rows = attempt(ws.RegexReplace, pattern, template, replaces_all, 1), given.texts()
        if step and attempt(lambda: list(map(step.reference, rows))):
            check_paths(step, rows)


_RULES = [
    ws.SimpleSpaceSplit(),
    ws.WhitespaceTokenizer(),
    ws.UnicodeCharTokenizer(),
    ws.get_tokenizer("wordpunct"),
    ws.RegexTokenizer(pattern=r"\b\w\w+\b"),
    ws.Compose([ws.Lowercase(), ws.SimpleSpaceSplit()]),
    ws.Compose([ws.CaseFold(), ws.StripAccents(), ws.WhitespaceTokenizer()]),
    ws.Compose([ws.NormalizeUTF8(), ws.SimpleSpaceSplit(), ws.Ngram(2)]),
]


@target(*((number, number, ENGLISH, "", MIXED * 2) for number in range(6)))
def runs(data):
    given = Input(data)
    tokenizer, unit = given.pick(_RULES), given.pick(UNITS)
    check_tokenizer(tokenizer, given.texts(), unit)


_BOUNDARIES = [
    ws.GraphemeTokenizer(),
    ws.UnicodeWordTokenizer(),
    ws.SentenceTokenizer(),
    ws.SentenceTokenizer("en"),
    ws.SentenceTokenizer("zh"),
    ws.SentenceTokenizer("ja"),
    ws.UnicodeScriptTokenizer(join_marks=True),
]


@target((0, 0, ENGLISH, MIXED), (0, 1, *MIXED.split()))
def boundaries(data):
    given = Input(data)
    tokenizer, unit = given.pick(_BOUNDARIES), given.pick(UNITS)
    check_tokenizer(tokenizer, given.texts(), unit)


@target((11, 4, 0, ENGLISH, MIXED), (3, 1, 1, ENGLISH, ""))
def passages(data):
    given = Input(data)
    size = given.pick(range(1, 60))
    overlap, counter = given.pick(range(size)), given.pick([None, *_RULES[:4]])
    chunker, rows = ws.Chunker(size, overlap=overlap, tokenizer=counter), given.texts()
    results = check_tokenizer(chunker, rows, "char")
    for row, (found, starts, ends) in zip(rows, results, strict=True):
        same(found, [row[start:end] for start, end in zip(starts, ends, strict=True)])
        assert all(len(counter(text) if counter else text) <= size for text in found)
        covered = {at for span in zip(starts, ends, strict=True) for at in range(*span)}
        assert all(at in covered or row[at].isspace() for at in range(len(row)))


@target(
    (0, 0, "the tide a " + "x" * 40, "the tide the", "x" * 40 + " 我 a\0 a", ""),
    (2, 1, "我 a", MIXED, ENGLISH),
)
def lookup_and_counting(data):
    given = Input(data)
    tokenizer, has_unknown = given.pick(_RULES[:4]), given.flag()
    known, rows = list(dict.fromkeys(["?", *given.text().split(" ")])), given.texts()
    tokens = list(map(tokenizer.reference, rows))
    counts = Counter(token for row in tokens for token in row)
    ordered = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    same(list(ws.count_tokens(tight_column(rows), tokenizer, threads=1).items()), ordered)
    column = pa.array(tokens, pa.list_(pa.string()))
    same(list(ws.count_tokens(column, threads=1).items()), ordered)
    if vocab := attempt(ws.Vocab.from_list, known):
        lookup = ws.Lookup(vocab, "?" if has_unknown else None)
        ids = [[known.index(t) if t in known else 0 for t in row] for row in tokens]
        expected = ids if has_unknown or set(counts) <= set(known) else None
        same(check_paths(ws.Compose([tokenizer, lookup]), rows), expected)
    check_paths(ws.Compose([tokenizer, ws.StopWords(known), ws.Join("|")]), rows)


@cache
def _column_steps():
    """One step for each way in which a kernel gives its results."""
    chinese = ws.JiebaTokenizer(dictionary={"我": 9, "北京": 5, "爱": 3})
    return [
        *_RULES[:4],
        ws.SimpleSpaceSplit().with_offsets(),
        ws.Lowercase(),
        ws.Compose([ws.SimpleSpaceSplit(), ws.Lookup(words(), "[UNK]")]),
        ws.Compose([ws.SimpleSpaceSplit(), ws.SlidingWindow(2)]),
        chinese,
        ws.BertTokenizer(words(), lower_case=True),
        _BOUNDARIES[0],
        chinese.with_tags(),
    ]


@target(
    (0, 0, "the tide the", "", "é a", "我 a", "😀 " + "long" * 9, b"a\xed\xa0\x80 b"),
    (4, 1, "a b", MIXED),
    (8, 1, "我爱北京", "a"),
)
def python_lists(data):
    """A list takes the column path from 256 rows, so the rows are repeated past that."""
    given = Input(data)
    step, has_nulls = given.pick(_column_steps()), given.flag()
    rows = [_with_surrogates(given.field()) for _ in given.texts()[:20]] + [None] * has_nulls
    expected, times = attempt(lambda: list(map(step.reference, rows))), 300 // len(rows) + 1
    found = attempt(step.batch, rows * times, threads=1)
    if expected and isinstance(found, tuple):
        expected = [(None,) * len(found) if row is None else row for row in expected]
    same(found and rows_of(found), expected and expected * times)
    if isinstance(found, list):
        lists = [row for row in found if isinstance(row, list)]
        assert len(set(map(id, lists))) == len(lists), "two rows share one list"


def _with_surrogates(field):
    try:
        return field.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return field.decode(errors="surrogateescape")


@target(
    (0, 0, MIXED.encode() * 2 + b"\n\xe6\x88"),
    (2, 1, b"\xe6\x88\n\x91 a"),
    (3, 0, b"a \xed\xa0\x80 \xc0\x80 \xf4\x90\x80\x80"),
    (1, 1, MIXED + "\n" + ENGLISH),
)
def invalid_utf8(data):
    """Arrow does not check the text of a column that is made from buffers."""
    given = Input(data)
    step, type_ = given.pick(_column_steps()), given.pick([pa.string(), pa.binary()])
    rows = given.rest.split(b"\n")
    found = attempt(lambda: rows_of(step.batch(tight_column(rows, type_), threads=1)))
    is_valid = all(row.decode(errors="ignore").encode() == row for row in rows)
    same(found, [step.reference(row.decode()) for row in rows] if is_valid else None)
