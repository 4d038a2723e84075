"""Unaltered jieba, to compare with."""

import tempfile
from contextlib import contextmanager
from functools import cache

from wordspan.tokenizers.lexicon.installed_jieba import import_quietly

jieba = import_quietly("jieba")
jieba.setLogLevel("ERROR")


def new_jieba(dictionary=None):
    tokenizer = jieba.Tokenizer(dictionary and str(dictionary))
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@cache
def main_jieba():
    with tempfile.TemporaryDirectory() as jieba.dt.tmp_dir:
        jieba.initialize()
    return jieba.dt


def posseg():
    main_jieba()
    return import_quietly("jieba.posseg")


def analyse():
    main_jieba()
    return import_quietly("jieba.analyse")


@contextmanager
def deleting_words():
    """jieba keeps deleted words in a set that all of its tokenizers share."""
    try:
        yield
    finally:
        jieba.finalseg.Force_Split_Words.clear()
