"""Transforms from text to text, and the offsets that lead back through them."""

import re
import unicodedata

import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import check_mindspore_case, corpus, mindspore_cases, python, rows_of, shared, texts
from wordspan.tokenizers.named_rules import basic_english
from wordspan.transforms.text.unicode_forms import casefold, normalize, strip_marks

FORMS = ["NFC", "NFD", "NFKC", "NFKD"]
NORMALIZERS = [ws.Lowercase(), ws.CaseFold(), ws.StripAccents(), *map(ws.NormalizeUTF8, FORMS)]
ON_KERNEL = [
    *NORMALIZERS,
    ws.RegexReplace(r"\s+", r"\n"),
    ws.RegexReplace(r"\p{M}", ""),
    ws.RegexReplace(r"\b\w", r"\g<0>é\g<0>", replace_all=False),
    ws.RegexReplace(r"(?P<base>\p{L}+?)(\p{M})?", r"<\g<base>|\2>"),
    ws.FilterWikipediaXML(),
]
ALL = [*ON_KERNEL, ws.RegexReplace(r"a*", "-"), ws.RegexReplace(r"(\w)(?=(.))", r"\2\1")]

_AWKWARD = st.lists(
    st.sampled_from(
        [
            *"aAe<=. İΣσ'\xadéÅǰᾳẛﬁ½가각\u1100\u1161\u11a8ｶﾞか\u3099\u0301\u0323\u0345\u0338\u0344",
            *"\u034f\u0f73\u0b47\u0b3e\u0bca\u0958\u302e\U0001d165\U00016d63\U00016d67\U00016d68",
            *["[[", "]]", "|", "{{", "}}", "&lt;", ">", "Category:", "7", '"', "<br />", ";"],
        ]
    ),
    max_size=12,
).map("".join)
TEXTS = _AWKWARD | texts()


def each(transforms):
    return pytest.mark.parametrize("transform", transforms, ids=lambda t: ascii(t)[:60])


def by_column(transform, rows):
    return rows_of(transform.batch(pa.array(rows)))


def sources(steps, text):
    tokens, starts, ends = ws.Compose(steps).with_offsets()(text)
    return [(token, text[a:b]) for token, a, b in zip(tokens, starts, ends, strict=True)]


def test_mindspore_cases():
    for case in mindspore_cases("CaseFold", "NormalizeUTF8", "RegexReplace"):
        check_mindspore_case(getattr(ws, case["op"])(**case["args"]), case)


def test_the_unicode_normalization_suite():
    lines = shared("unicode/NormalizationTest.txt").read_text("utf-8").split("\n")
    cases = [
        ["".join(chr(int(point, 16)) for point in field.split()) for field in line.split(";")[:5]]
        for line in lines
        if line and line[0] not in "#@"
    ]
    assert len(cases) > 19_000
    rows = [text for case in cases for text in case]
    answers = [(1, 1, 1, 3, 3), (2, 2, 2, 4, 4), (3,) * 5, (4,) * 5]
    for form, fields in zip(FORMS, answers, strict=True):
        transform, expected = ws.NormalizeUTF8(form), [case[n] for case in cases for n in fields]
        assert list(map(transform, rows)) == expected
        assert by_column(transform, rows) == expected


def test_folding_agrees_with_python_on_the_characters_that_it_knows():
    known = (c for c in map(chr, range(0x20000)) if unicodedata.category(c) != "Cn")
    ignorable = regex.compile(r"\p{DI}")
    for character in known:
        expected = character
        for _ in range(2):
            expected = ignorable.sub("", unicodedata.normalize("NFKC", expected).casefold())
        assert casefold(character) == unicodedata.normalize("NFKC", expected)


def test_unicode_data_is_not_the_interpreters():
    assert casefold("\U00010d50") == "\U00010d70"  # Garay, from Unicode 16
    assert normalize("NFKC", "\U0001e030") == "а"
    assert strip_marks("é\U00011f00\u0903\ud800") == "é\u0903\ud800"
    assert casefold("A\ud83d\ude00") == "a\ud83d\ude00"


@each(NORMALIZERS)
def test_columns_miss_no_character(transform):
    points = [*range(0x3400), *range(0xA000, 0xAD00), *range(0xF900, 0x12000)]
    points += [*range(0x16000, 0x17000), *range(0x1D000, 0x1FC00), *range(0x2F800, 0x2FA20)]
    rows = ["a".join(map(chr, points[n : n + 50])) for n in range(0, len(points), 50)]
    assert by_column(transform, rows) == list(map(transform.reference, rows))


@each(ON_KERNEL)
@given(rows=st.lists(st.none() | TEXTS, max_size=5))
def test_columns_give_the_reference(transform, rows):
    rows = [*rows, ""]
    assert by_column(transform, rows) == list(map(transform.reference, rows))
    tokens = [[row for row in rows if row is not None], None, []]
    assert by_column(transform, tokens) == list(map(transform.reference, tokens))


@pytest.mark.parametrize("name", ["en", "zh", "multi"])
def test_real_text(name):
    lines = corpus(name)
    rows = lines[:: len(lines) // 150]
    for transform in ON_KERNEL:
        assert by_column(transform, rows) == list(map(transform.reference, rows))
    assert rows_of(basic_english().batch(pa.array(rows))) == list(map(described_english, rows))


@each(ALL)
@given(text=TEXTS)
def test_traces_give_the_text_and_never_go_back(transform, text):
    characters = ws.Compose([transform, ws.UnicodeCharTokenizer()]).with_offsets()
    tokens, starts, ends = row = characters(text)
    assert [row] == [characters.reference(text)] == rows_of(characters.batch(pa.array([text])))
    assert "".join(tokens) == transform(text) == transform.reference(text)
    assert (starts, ends) == (sorted(starts), sorted(ends))
    assert all(0 <= start <= end <= len(text) for start, end in zip(starts, ends, strict=True))


@each(NORMALIZERS)
@given(text=TEXTS)
def test_a_token_comes_from_its_span(transform, text):
    for token, source in sources([transform, ws.SimpleSpaceSplit()], text):
        assert token.replace("ς", "σ") in transform(source).replace("ς", "σ")
    after = ws.Compose([ws.SimpleSpaceSplit(), transform]).with_offsets("byte")
    tokens, *places = ws.SimpleSpaceSplit().with_offsets("byte")(text)
    assert [after(text)] == rows_of(after.batch(pa.array([text]))) == [(transform(tokens), *places)]


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        (ws.Lowercase(), "İA", [("i", "İ"), ("\u0307", "İ"), ("a", "A")]),
        (ws.CaseFold(), "ß\xadA", [("s", "ß"), ("s", "ß"), ("a", "A")]),
        (ws.NormalizeUTF8(), "e\u0301\u0301ｘ", [("é", "e\u0301"), ("\u0301",) * 2, ("x", "ｘ")]),
        (ws.StripAccents(), "e\u0301é한", [("e", "e"), ("e", "é"), ("한", "한")]),
        (ws.RegexReplace(r"\d+", "#!"), "a12", [("a", "a"), ("#", "12"), ("!", "12")]),
        (ws.RegexReplace(r"<(..)>", r"\1!"), "<ab>", [("a", "a"), ("b", "b"), ("!", ">")]),
        (ws.RegexReplace(r"(a)(b)", r"\2\1"), "ab", [("b", "ab"), ("a", "ab")]),
        (ws.RegexReplace(r"$", "!"), "a", [("a", "a"), ("!", "")]),
    ],
)
def test_where_each_character_comes_from(step, text, expected):
    assert sources([step, ws.UnicodeCharTokenizer()], text) == expected


def test_nested_lists_bytes_and_nulls(backend):
    lower = ws.Lowercase()
    assert lower([["A", None], [], [b"\xc3\x89"]]) == [["a", None], [], ["é"]]
    assert rows_of(lower.batch(pa.array([[["A", None]], None]))) == [[["a", None]], None]
    assert lower.batch(pa.array([None])).type == pa.string()
    assert lower.batch(pa.array([[]])).type == pa.list_(pa.string())
    with pytest.raises(ws.InputTypeError, match="row 1: Lowercase takes a text or a list"):
        lower.batch([["a"], ["b", 7]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ws.NormalizeUTF8("nfc"), "normalize_form is 'nfc'"),
        (lambda: ws.RegexReplace("(", ""), "not a valid pattern"),
        (lambda: ws.RegexReplace("(a)", r"\g<2>"), r"has 1 group"),
        (lambda: ws.RegexReplace("a", r"\g<name>"), "not a valid template"),
        (lambda: ws.RegexReplace("a", "\\"), "not a valid template"),
        (lambda: ws.RegexReplace("a", None), "replace is None"),
        (lambda: ws.RegexReplace("a", "", "no"), "replace_all is 'no'"),
    ],
)
def test_bad_options_fail_at_once(make, message):
    with pytest.raises(ws.WordspanError, match=message):
        make()


def test_a_backtracking_pattern_finishes_on_the_kernel():
    text = "a" * 5000 + "! ab"
    assert ws.RegexReplace(r"(?:a|aa)+b", "x")(text) == "a" * 5000 + "! x"
    assert "search kernel" in ws.RegexReplace("a*", "").explain()
    assert "inside a lookaround" in ws.RegexReplace("(?=(a))", r"\1").explain()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Welcome to Zürich!!!", "welcome to z rich"),
        ("  <title>Moon</title>", ""),
        ('<text xml:space="preserve">#REDIRECT [[Moon]]', ""),
        ("<text>In 19&lt;ref&gt;A book&lt;/ref&gt;&amp;nbsp;AD", "in one nine ad"),
        ("[[Luna|The moon]]s [http://example.org/a site] [[de:Mond]]", "the moons site"),
        ("[[Image:A.png|thumb|20px|Full moon]] [[Category:Sky|Key]]", "full moon sky"),
        ("a {{outer|{{inner}}}} b {| table |} c", "a b c"),
    ],
)
def test_wikipedia(text, expected):
    transform = ws.FilterWikipediaXML()
    assert [transform(text)] == by_column(transform, [text]) == [expected]


def described_english(text):
    text = text.lower().replace('"', "").replace("<br />", " ")
    return re.sub(r"['.,()!?]", r" \g<0> ", re.sub("[;:]", " ", text)).split()


@given(text=TEXTS)
def test_basic_english(text):
    tokenizer, expected = basic_english(), described_english(text)
    assert [tokenizer(text)] == rows_of(tokenizer.batch(pa.array([text]))) == [expected]


def test_basic_english_offsets():
    assert sources([basic_english()], '"İt"<BR />A"b!') == [
        ("i\u0307t", "İt"),
        ("ab", 'A"b'),
        ("!", "!"),
    ]


def test_a_row_needs_neither_numpy_nor_pyarrow():
    code = (
        "import sys, wordspan as ws\n"
        "ws.Compose([ws.CaseFold(), ws.FilterWikipediaXML(), ws.SimpleSpaceSplit()])"
        ".with_offsets()('É 1')\n"
        "print({'numpy', 'pyarrow'} & set(sys.modules))"
    )
    assert python("-c", code).stdout == "set()\n"
