"""Gold sentences, to train on or to score against, and the text that they stand for."""

import os
import re
from collections.abc import Iterable, Mapping, Set
from typing import TypeAlias

from wordspan.core.containers import to_list
from wordspan.core.errors import DataError, InputTypeError, show
from wordspan.io.decoding import SURROGATE, read_text, split_lines
from wordspan.io.listing import expand_paths, side_files_of
from wordspan.io.paths import StrPath, display_name
from wordspan.io.side_files import report_side_files
from wordspan.io.words.word_files import WordReader
from wordspan.tokenizers.segmenter.training.corpus_formats import (
    Corpus,
    SpacedWords,
    corpus_in,
    sample_of,
    tidied,
    without_tags,
)

Sentences: TypeAlias = StrPath | Iterable[os.PathLike[str]] | Iterable[Iterable[str]]

_WANTED = "pass lists of words, or a path"
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]+")
_TO_HALF_WIDTH = {code: code - 0xFEE0 for code in range(ord("０"), ord("ｚ") + 1)}
_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿＡ-Ｚａ-ｚ"  # Latin ones, between which no model ever cuts
_NEEDED_SPACE = re.compile(f"\n(?=[{_LETTERS}])(?<=[{_LETTERS}0-9０-９]\n)")

_HAN_OR_KANA = "[\u3041-\u30fa\u3400-\u9fff]"
_THAI_OR_KIN = "[\u0e00-\u109f\u1780-\u17ff]"  # also Lao, Tibetan, Burmese and Khmer
_CLAUSE = re.compile(f"[\u3041-\u3096\u3400-\u9fff，。、]{{10}}|{_THAI_OR_KIN}{{25}}")
_STOP_IN_WORD = re.compile(f"[，。](?<={_HAN_OR_KANA}{{3}}.){_HAN_OR_KANA}{{2}}")
_FEW_SENTENCES, _MANY_WORDS = 10, 500


def half_width(text: str) -> str:
    """With ASCII in place of full-width letters and digits. Every character keeps its position."""
    return _FULL_WIDTH.sub(lambda run: run[0].translate(_TO_HALF_WIDTH), text)


def joined(words: Iterable[str]) -> str:
    """The words as they would be written: a space only before a letter after a letter or digit."""
    return _NEEDED_SPACE.sub(" ", "\n".join(words)).replace("\n", "")


def text_of(words: Iterable[str]) -> str:
    return words.text if isinstance(words, SpacedWords) else joined(words)


def read_sentences(
    source: Sentences, *, encoding: str | None = None, offers_encoding: bool = False
) -> list[list[str]]:
    """Sentences of one or more words each, none of which is blank.

    ``offers_encoding`` says that the user can name an encoding, so that advice may mention it.
    """
    rows = [source] if isinstance(source, str | os.PathLike) else _rows_of(source)
    paths = [row for row in rows if isinstance(row, os.PathLike)]
    if isinstance(source, str) or (paths and len(paths) == len(rows)):
        files = expand_paths(source if isinstance(source, str) else paths)
        report_side_files(side_files_of(files), "Name a file to have it read.")
        return [words for file in files for words in _in_file(file, encoding, offers_encoding)]
    corpus = Corpus("sentences", "row")
    for number, row in enumerate(rows):
        corpus.add(number, _words_of(row, number))
    if not corpus.sentences:
        raise DataError(f"sentences holds no words; {_WANTED}.")
    return _checked(corpus, may_be_short=True)


def _rows_of(source: object) -> list[object]:
    if hasattr(source, "columns"):
        raise InputTypeError("sentences is a whole table; pass its column of lists of words.")
    if isinstance(source, bytes | Mapping) or not isinstance(source, Iterable):
        raise InputTypeError(f"sentences is {show(source)}; {_WANTED}.")
    return to_list(source)


def _words_of(row: object, number: int) -> list[str]:
    if isinstance(row, str):
        fix = "If spaces separate the words, pass [line.split() for line in lines]."
        if os.path.isfile(row):
            fix = f"To read files in a list, pass each as a pathlib.Path: [Path({row!r})]."
        raise InputTypeError(
            f"sentences, row {number}: {show(row)} is a str, not a list of words. {fix}"
        )
    if not isinstance(row, list):
        if isinstance(row, bytes | Mapping | Set) or not isinstance(row, Iterable):
            raise InputTypeError(
                f"sentences, row {number}: {show(row)} is not a list of words; "
                "pass one, or leave the row out."
            )
        row = list(row)
    try:
        text = " ".join(row)
    except TypeError:
        wrong = next(word for word in row if not isinstance(word, str))
        raise InputTypeError(
            f"sentences, row {number}: {show(wrong)} is not a word; pass each word as a str."
        ) from None
    if surrogate := SURROGATE.search(text):
        raise DataError(
            f"sentences, row {number}: {show(text)} holds the lone surrogate "
            f"{show(surrogate[0])}, which is not text. Decode the data with its own encoding."
        )
    return tidied(row)


def _in_file(path: str, encoding: str | None, offers_encoding: bool) -> list[list[str]]:
    name = display_name(path)
    try:
        if offers_encoding:
            text = read_text(path, encoding)
        else:
            text = WordReader(encoding, has_options=False).text(path)
    except DataError as error:
        if not str(error).startswith(f"{name} is not text but"):
            raise
        # Those readers' advice is for tables and word lists.
        raise DataError(
            f"{str(error).rpartition('; ')[0]}; pass a text file that has a sentence on each "
            "line, with spaces between its words."
        ) from None
    lines = _lines_of(text)
    corpus = corpus_in(name, lines)
    if not corpus.sentences:
        raise DataError(
            f"{name} holds no words. Write a sentence on each line, with spaces between its words."
        )
    sentences = _checked(corpus, may_be_short=False)
    if stop := _STOP_IN_WORD.search(text):
        _refuse_raw_line(corpus, stop[0])
    return sentences


def _lines_of(text: str) -> list[str]:
    """Files that were joined end to end have a byte order mark at the start of each."""
    return split_lines(text.replace("\n\ufeff", "\n"))


def _checked(corpus: Corpus, may_be_short: bool) -> list[list[str]]:
    corpus = without_tags(corpus)
    sample = sample_of(corpus.sentences)
    words = [word for sentence in sample for word in sentence]
    clauses = [word for word in words if _CLAUSE.search(word)]
    unbroken = [sentence[0] for sentence in sample if len(sentence) == 1]
    is_enough = not may_be_short or len(sample) >= _FEW_SENTENCES
    length = sum(map(len, words))
    if sum(map(len, clauses)) > 0.4 * length or (is_enough and len(unbroken) > 0.9 * len(sample)):
        example = (clauses or unbroken)[0]
        raise corpus.error(
            corpus.place_of(example),
            f"the text is not segmented: {show(example, 40)} would be one word. Put spaces "
            "between the words of each sentence.",
        )
    if length == len(words) >= _MANY_WORDS:
        raise DataError(
            f"{corpus.name} is cut into characters, not words. Put spaces only between words."
        )
    return corpus.sentences


def _refuse_raw_line(corpus: Corpus, part: str) -> None:
    words = (word for sentence in corpus.sentences for word in sentence)
    # The part may be from a comment, which gives no words.
    if word := next((word for word in words if part in word and _STOP_IN_WORD.search(word)), None):
        raise corpus.error(
            corpus.place_of(word),
            f"{show(word, 40)} is not segmented. Put spaces between its words, or remove the line.",
        )
