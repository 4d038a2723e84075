"""Docstrings explain every argument and give an example."""

import doctest
import importlib
import inspect
import re
from functools import cached_property

import pytest

import wordspan as ws
from pages import FLAGS
from wordspan.compat import jieba
from wordspan.compat.jieba import analyse, posseg
from wordspan.dataset.iterator import DatasetIterator

CLASSES = [ws.Dataset, ws.Vocab, DatasetIterator, jieba.Tokenizer, posseg.POSTokenizer, posseg.pair]
CLASSES += [analyse.TFIDF, analyse.TextRank]
FUNCTIONS = [
    ws.backend,
    ws.data_sink,
    ws.map_columns,
    ws.show,
    ws.register_duckdb,
    analyse.set_stop_words,
    jieba.cut,
]
FUNCTIONS += [jieba.get_FREQ, jieba.enable_parallel, jieba.disable_parallel, jieba.enable_paddle]


CLASSES += [ws.Vectors]
FUNCTIONS += [ws.load, ws.count_tokens, ws.get_tokenizer, ws.BertTokenizer.from_pretrained]
FUNCTIONS += [
    getattr(ws.JiebaTokenizer, name) for name in ("with_words", "without_words", "with_tags")
]
FUNCTIONS += [
    getattr(ws.Transform, name) for name in ("batch", "reference", "with_offsets", "explain")
]
PUBLIC = [getattr(ws, name) for name in ws.__all__ if name not in ("Transform", "Tokenizer")]
FUNCTIONS += [cls for cls in PUBLIC if isinstance(cls, type) and issubclass(cls, ws.Transform)]


def documented():
    yield from FUNCTIONS
    for cls in CLASSES:
        if cls is not DatasetIterator:  # users get one from Dataset.iterator
            yield cls
        for name, member in inspect.getmembers(cls):
            if not name.startswith("_") and not isinstance(member, set | cached_property):
                yield member.fget if isinstance(member, property) else member


@pytest.mark.parametrize("value", list(documented()), ids=lambda value: value.__qualname__)
def test_arguments_result_and_example(value):
    text, signature = inspect.getdoc(value), inspect.signature(value)
    arguments = [name for name in signature.parameters if name != "self" and name[0] != "_"]
    section = text.partition("\nArgs:\n")[2].partition("\n\n")[0]
    assert re.findall(r"^    \*{0,2}(\w+): ", section, re.M) == arguments
    gives_nothing = signature.return_annotation in (None, "None") and not inspect.isclass(value)
    assert "\nReturns:\n" in text or gives_nothing or value in CLASSES
    assert "\nExample:\n    >>> " in text


@pytest.mark.parametrize(
    "name",
    [
        *ws._PUBLIC,
        *("tokenizers.named_rules", "testing", "dataset.iterator", "compat.transformers"),
        *(f"dataset.methods.{part}" for part in ("sources", "rows", "order", "batches", "outputs")),
        *(f"compat.jieba{part}" for part in ("", "._tokenizer", ".analyse", ".posseg")),
        *(f"compat.jieba.{part}" for part in ("_internals", "finalseg")),
    ],
)
def test_examples_run_with_nothing_imported_for_them(name, here, monkeypatch):
    for extractor in (analyse.default_tfidf, analyse.default_textrank):
        monkeypatch.setattr(extractor, "stop_words", set(extractor.stop_words))
    module = importlib.import_module(f"wordspan.{name}")
    assert not doctest.testmod(module, globs={"__name__": "docstring"}, optionflags=FLAGS).failed
