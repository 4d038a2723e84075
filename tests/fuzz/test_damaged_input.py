"""Damaged input for every kernel and reader. ``make fuzz`` runs these at length, sanitized."""

import contextlib
import ctypes
import json
import mmap
import warnings
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from every_transform import BERT, MODELS, VOCAB
from support import ROOT, SAMPLES, texts
from wordspan.core.table_cache import cached
from wordspan.kernels import native
from wordspan.patterns.compiled import CompiledPattern
from wordspan.tokenizers.chinese.tokenizer import cutters_of
from wordspan.tokenizers.segmenter.model import packaged
from wordspan.tokenizers.segmenter.plans import ModelCutter
from wordspan.tokenizers.subword.bert.basic import BasicModel
from wordspan.tokenizers.subword.bert.wordpiece_tokenizer import WordpieceModel
from wordspan.tokenizers.subword.pretokenizers.known_patterns import splitter_for
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import NAMED_PATTERNS, translated
from wordspan.tokenizers.uax29 import word_pattern


@st.composite
def damaged(draw, originals, junk=st.binary(max_size=4)):  # noqa: B008
    content = draw(originals)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(junk) + content[start + draw(st.integers(0, 6)) :]
    return content


@cache
def scanners():
    chinese = ws.JiebaTokenizer(user_dict=["AB", "ABC", "a 我"], keep_runs=True)
    modes = ("precise", "search", "full", "tagged")
    encoders = [step.__wordspan_encoder__ for step in MODELS]
    return [
        CompiledPattern(r"\S+", "matches", None).kernel(),
        native.CharacterScanner(),
        CompiledPattern(r"\p{L}+", "matches", None).kernel(),
        CompiledPattern(r"\b|\s+$", "gaps", None).kernel(),
        CompiledPattern(word_pattern(False), "matches", None).kernel(),
        *(cutters_of(chinese, mode).compiled._cutter._scanner for mode in modes),
        cutters_of(chinese, "precise").finders[0]._kernel,
        ModelCutter(packaged("th"), ("AB", "a 我"))._kernel.keeping(np.array([2, 9, -4, 1], "i")),
        *(getattr(e, "unwatched", e).model.kernel for e in encoders),
        *(splitter_for(translated(p, "tiktoken")) for p in NAMED_PATTERNS.values()),
        MODELS[0].__wordspan_encoder__._raw._kernel,
        BERT._BertTokenizer__model.scanner,
        WordpieceModel(ws.WordpieceTokenizer(VOCAB)).scanner,
        native.BertScanner(native.Words(), **BasicModel(ws.BasicTokenizer(True, True)).settings()),
    ]


@cache
def fenced_page():
    """A page between two that cannot be touched."""
    size = mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, 3 * size), np.uint8)
    for address in (pages.ctypes.data, pages.ctypes.data + 2 * size):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(address), size, 0) == 0
    return pages[size : 2 * size]


@pytest.mark.parametrize("backend", native.available(), indirect=True)
@given(damaged(texts(max_size=150).map(str.encode)), st.booleans(), st.data())
def test_kernels_stay_inside_invalid_text_at_a_page_edge(backend, content, at_end, data):
    page = fenced_page()
    text = page[len(page) - len(content) :] if at_end else page[: len(content)]
    text[:] = np.frombuffer(content, np.uint8)
    cuts = data.draw(st.lists(st.integers(0, len(content)), max_size=5))
    offsets = np.int32([0, *sorted(cuts), len(content)])
    rows = [content[a:b] for a, b in zip(offsets, offsets[1:], strict=False)]  # noqa: RUF007
    assert native.is_utf8(text, offsets) == all(
        r.decode(errors="ignore").encode() == r for r in rows
    )
    assert bytes(native.split_lines(text, pa.allocate_buffer)[1]) == content[
        : content.rfind(b"\n") + 1
    ].replace(b"\n", b"")
    for scanner in scanners():
        rows, starts, ends, _ = (np.frombuffer(b, np.int32) for b in scanner.column(text, offsets))
        gathered = native.gather(text, starts, ends, pa.allocate_buffer)[1]
        assert len(gathered) == (ends - starts).sum()
        assert len(native.views(text, starts, ends, pa.allocate_buffer)) == 16 * len(starts)
        if isinstance(scanner, native.PackingScanner):
            packed = scanner.pack(text, offsets, pa.allocate_buffer)[2]
            assert packed == gathered or not native.is_utf8(text, offsets)
        joined = native.join(text, starts, ends, rows, b"", True, pa.allocate_buffer)[1]
        assert len(joined) == len(gathered) + len(rows) - 1
        words = native.Words()
        words.add(text, starts, ends, pa.allocate_buffer)
        assert (
            np.frombuffer(words.find(text, starts, ends, pa.allocate_buffer), np.int32).min(
                initial=0
            )
            == 0
        )
        native.positions(text, offsets, rows, starts, ends, True, pa.allocate_buffer)
        scanners()[0].covers(text, starts, ends, pa.allocate_buffer)


_ANY_INT32 = st.integers(-3, 9) | st.integers(-(2**31), 2**31 - 1)


@given(
    st.lists(st.tuples(*[_ANY_INT32] * 3), min_size=1, max_size=9),
    st.lists(st.tuples(*[_ANY_INT32] * 5), min_size=1, max_size=9),
)
def test_any_alignment_stays_in_bounds(segments, parts):
    segments, parts = (np.int32(table).T.copy() for table in (segments, parts))
    located = native.locate(*segments, *parts[:2], pa.allocate_buffer)
    assert [len(side) for side in located] == [parts[0].nbytes] * 2
    assert (
        len({len(side) for side in native.copy_segments(*segments, *parts, pa.allocate_buffer)})
        == 1
    )


@pytest.fixture
def refusals_allowed():
    """A context in which input may be refused. A test that refuses nearly all of it fails."""
    accepted = []

    @contextlib.contextmanager
    def context():
        with warnings.catch_warnings(), contextlib.suppress(ws.WordspanError):
            warnings.simplefilter("ignore", ws.WordspanWarning)
            yield
            accepted.append(True)

    yield context
    assert len(accepted) >= LEAST_ACCEPTED


LEAST_ACCEPTED = 2
_SYNTAX = st.sampled_from(
    [*"ab1 \n\\()[]{}|*+?^$.,-#:<=!é", "(?", "(?i)", "(?x)", r"\w", r"\p{L}", "{2}"]
)


@given(st.lists(_SYNTAX, max_size=9).map("".join), st.lists(st.text("ab1 \n{}]-#,:<", max_size=8)))
def test_any_pattern_is_refused_or_agrees_with_regex(refusals_allowed, pattern, rows):
    with refusals_allowed():
        tokenizer = ws.RegexTokenizer(delim_pattern=pattern)
        assert tokenizer.batch(rows) == list(map(tokenizer.reference, rows))


_FIELDS = st.sampled_from(
    [b"\t", b" ", b"\r", b"0", b"9" * 30, b"-", b"n", "²".encode()]
) | st.binary(max_size=3)


@given(damaged(st.just("蓝莓 50 nz\n星球\t7\nab 3 n\n".encode()), _FIELDS))
def test_a_damaged_dictionary_is_refused_or_loses_no_text(refusals_allowed, tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content)
    for option in ("dictionary", "user_dict"):
        with refusals_allowed():
            assert (
                "".join(ws.JiebaTokenizer(**{option: tmp_path / "words.txt"})("蓝莓星球ab"))
                == "蓝莓星球ab"
            )


@pytest.mark.parametrize(("name", "read"), [("pipeline", ws.load), ("vocab", ws.Vocab.from_file)])
@given(data=st.data())
def test_a_damaged_saved_file_is_refused_or_unchanged(refusals_allowed, tmp_path, name, read, data):
    sample = ROOT / "tests" / "stored" / f"{name}-1.json"
    (tmp_path / "file.json").write_bytes(data.draw(damaged(st.just(sample.read_bytes()))))
    with refusals_allowed():
        assert read(tmp_path / "file.json") == read(sample)


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just("é"),
    lambda inner: st.lists(inner, max_size=3),
)


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


@given(st.data())
def test_a_pipeline_with_a_wrong_value_is_refused_or_runs(refusals_allowed, here, data):
    content = json.loads((ROOT / "tests" / "stored" / "pipeline-1.json").read_text())
    del content["sha256"]
    node, key = data.draw(st.sampled_from(list(places(content["pipeline"]))))
    node[key] = data.draw(
        _JSON.filter(lambda value: not isinstance(value, int) or abs(value) < 10**4)
    )
    (here / "file.json").write_text(json.dumps(content))
    with refusals_allowed():
        pipe = ws.load("file.json")
        assert pipe.batch(pa.array(["a蓝莓星球"])).to_pylist() == [pipe("a蓝莓星球")]


@given(st.data())
def test_a_damaged_cache_file_is_rebuilt(tmp_path, monkeypatch, data):
    monkeypatch.setenv("WORDSPAN_CACHE_DIR", str(tmp_path))
    cached("table", [], lambda: [b"one", b"other"])
    [path] = tmp_path.iterdir()
    path.write_bytes(data.draw(damaged(st.just(path.read_bytes()))))
    assert list(map(bytes, cached("table", [], lambda: [b"one", b"other"]))) == [b"one", b"other"]


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl", "json", "parquet", "csv.gz"])
@given(data=st.data())
def test_a_damaged_table_is_refused_or_readable(refusals_allowed, tmp_path, suffix, data):
    path = tmp_path / f"rows.{suffix}"
    rows = ws.Dataset.from_files(SAMPLES / "reviews.csv").take(3)
    (rows.select("review") if suffix == "txt" else rows).write(path)
    path.write_bytes(data.draw(damaged(st.just(path.read_bytes()))))
    with refusals_allowed():
        ws.Dataset.from_files(path).to_arrow().validate(full=True)
