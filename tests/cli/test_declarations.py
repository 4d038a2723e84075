from dataclasses import replace
from inspect import signature
from typing import get_args

import pytest

import wordspan as ws
from wordspan.cli.commands.tokenize import tokenize
from wordspan.cli.main import commands
from wordspan.tokenizers.registry import TOKENIZERS, TokenizerName


def test_type_checkers_know_every_name():
    assert get_args(TokenizerName) == tuple(TOKENIZERS)


@pytest.mark.parametrize("declaration", TOKENIZERS.values(), ids=TOKENIZERS)
def test_each_flag_sets_an_option(declaration):
    maker = declaration.from_flags
    options = signature(maker).parameters if maker else declaration.options()
    if "options" in options:  # it passes the rest on to the class
        options = {**options, **declaration.options()}
    assert {flag.option for flag in declaration.flags} <= set(options)


def test_a_shared_flag_is_typed_in_one_way():
    shapes = {
        replace(flag, option="", help="", is_required=False)
        for declaration in TOKENIZERS.values()
        for flag in declaration.flags
    }
    assert len(shapes) == len({flag.spelling for flag in shapes})


@pytest.mark.parametrize("command", commands.commands.values(), ids=commands.commands)
def test_no_two_flags_clash(command):
    assert len({flag.name for flag in command.params}) == len(command.params)


def test_help_names_the_tokenizers_of_a_flag():
    helps = {flag.opts[0]: getattr(flag, "help", None) for flag in tokenize.params}
    assert helps["--keep-whitespace"] == "script, word, basic, bert: keep it as tokens."
    assert "sentencepiece: a .model file. huggingface: a hub name" in helps["--model"]


def test_flags_reach_the_tokenizer(run, write):
    flags = "--mode search --no-hmm --keep-word 甲乙 --keep-word 丙丁 --keep-runs --user-dict u.txt"
    write("u.txt", "戊己\n")
    run("count", "-t", "jieba", *flags.split(), "--save-pipeline", "p.json", "--explain")
    assert ws.load("p.json") == ws.JiebaTokenizer(
        mode="search", hmm=False, keep_words=["甲乙", "丙丁"], keep_runs=True, user_dict=["戊己"]
    )
