"""``jieba.Tokenizer``: changeable, and strict about jieba's results."""

import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from wordspan.core.backend import has_kernels
from wordspan.core.errors import DataError, InputTypeError, OptionError, show, warn
from wordspan.core.limits import MAX_FREQUENCY
from wordspan.tokenizers.chinese.cutters import new_dictionary
from wordspan.tokenizers.chinese.cutting import Cutter, Dictionary, Style, Token, can_match
from wordspan.tokenizers.chinese.entries import checked_word, main_dictionary
from wordspan.tokenizers.chinese.tokenizer import StrPath

_FREQUENCY, _TAG = re.compile("[0-9]+"), re.compile("[a-z]+")


def decode(sentence: Any) -> str:
    if isinstance(sentence, str):
        return sentence
    if not isinstance(sentence, bytes | bytearray):
        raise InputTypeError(f"{show(sentence)} is not a text; pass a str or bytes.")
    try:
        return sentence.decode()
    except UnicodeDecodeError:
        return sentence.decode("gbk", "ignore")


def refuse_paddle(wanted: bool = True) -> None:
    if wanted:
        raise OptionError(
            "wordspan has no paddle mode. Leave use_paddle out, or use jieba itself for it."
        )


def _split_line(line: str) -> tuple[str, str | None, str | None]:
    """As jieba reads it: any lower-case ending is a tag, and only one space separates."""
    endings = []
    for field in (_TAG, _FREQUENCY):
        head, _, last = line.rpartition(" ")
        is_field = head and field.fullmatch(last)
        endings.append(last if is_field else None)
        line = head if is_field else line
    return line, endings[1], endings[0]


class _Frequencies:
    """A read-only ``FREQ``."""

    def __init__(self, words: Dictionary) -> None:
        self._words = words

    def get(self, word: Any, default: Any = None) -> Any:
        return self._words.frequency(word, default) if isinstance(word, str) else default

    def __contains__(self, word: Any) -> bool:
        return self.get(word) is not None

    def __getitem__(self, word: str) -> Any:
        if word not in self:
            raise KeyError(word)
        return self.get(word)


class Tokenizer:
    def __init__(self, dictionary: StrPath | None = None) -> None:
        self.dictionary = os.path.abspath(dictionary) if dictionary else None
        self.initialized = False
        self.lock = threading.RLock()
        self._has_warned = False

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r}>"

    def initialize(self, dictionary: StrPath | None = None) -> None:
        with self.lock:
            if dictionary and os.path.abspath(dictionary) != self.dictionary:
                self.set_dictionary(dictionary)
            if not self.initialized:
                self._loaded = new_dictionary(main_dictionary(self.dictionary), has_kernels())
                self._cutters: dict[tuple[str, bool], Cutter] = {}
                self.initialized = True

    def check_initialized(self) -> None:
        if not self.initialized:
            self.initialize()

    def set_dictionary(self, dictionary_path: StrPath) -> None:
        from wordspan.files.paths import missing_file

        if not os.path.isfile(dictionary_path):
            raise missing_file(os.fspath(dictionary_path))
        with self.lock:
            self.dictionary, self.initialized = os.path.abspath(dictionary_path), False

    @property
    def _words(self) -> Dictionary:
        self.check_initialized()
        return self._loaded

    @property
    def FREQ(self) -> _Frequencies:
        return _Frequencies(self._words)

    @property
    def total(self) -> int:
        return self._words.total

    def _cutter(self, mode: str, hmm: Any) -> Cutter:
        words, key = self._words, (mode, bool(hmm))
        if key not in self._cutters:
            self._cutters[key] = words.cutter(Style(*key, keep_empty=True))
        return self._cutters[key]

    def _tokens(self, sentence: Any, mode: str, hmm: Any) -> list[str]:
        with self.lock:
            return self._cutter(mode, hmm).tokens(decode(sentence))

    def _locate(self, sentence: Any, mode: str, hmm: Any) -> list[Token]:
        with self.lock:
            return self._cutter(mode, hmm).locate(decode(sentence))

    def lcut(
        self, sentence: Any, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        refuse_paddle(use_paddle)
        return self._tokens(sentence, "full" if cut_all else "precise", HMM)

    def cut(
        self, sentence: Any, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[str]:
        yield from self.lcut(sentence, cut_all, HMM, use_paddle)

    def lcut_for_search(self, sentence: Any, HMM: bool = True) -> list[str]:
        return self._tokens(sentence, "search", HMM)

    def cut_for_search(self, sentence: Any, HMM: bool = True) -> Iterator[str]:
        yield from self.lcut_for_search(sentence, HMM)

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        if not isinstance(unicode_sentence, str):
            raise DataError(f"tokenize takes a str, not {show(unicode_sentence)}; decode it first.")
        for token in self._locate(
            unicode_sentence, "precise" if mode == "default" else "search", HMM
        ):
            yield token[:3]

    def load_userdict(self, f: StrPath | Iterable[str | bytes]) -> None:
        with ExitStack() as stack:
            lines = stack.enter_context(open(f, "rb")) if isinstance(f, str | os.PathLike) else f
            for number, raw in enumerate(lines, 1):
                try:
                    line = (
                        raw.strip()
                        if isinstance(raw, str)
                        else raw.strip().decode().lstrip("\ufeff")
                    )
                    if line:
                        self.add_word(*_split_line(line))
                except (UnicodeDecodeError, OptionError) as error:
                    raise DataError(
                        f"{getattr(lines, 'name', 'the user dictionary')}, line {number}: {error} "
                        "jieba needs UTF-8 with LF or CRLF line ends; "
                        "wordspan.JiebaTokenizer(user_dict=...) reads other layouts too."
                    ) from None

    def add_word(self, word: Any, freq: Any = None, tag: str | None = None) -> None:
        word, frequency = decode(word), None if freq is None else int(freq)
        if not 0 <= (frequency or 0) <= MAX_FREQUENCY:
            raise OptionError(
                f"the frequency of {show(word)} is {freq}; pass 0 to {MAX_FREQUENCY}."
            )
        if not word:  # a blank line of someone's word list
            return
        with self.lock:
            self._words.add([(checked_word(word), frequency, tag)])
        if frequency != 0 and not self._has_warned and not can_match(word):
            self._has_warned = True
            warn(
                f"jieba can never match {show(word)}, nor any word with a space, a symbol or "
                "another script. wordspan.JiebaTokenizer(user_dict=...) keeps such words whole."
            )

    def del_word(self, word: Any) -> None:
        self.add_word(word, 0)

    def suggest_freq(self, segment: Any, tune: bool = False) -> int:
        parts = segment if isinstance(segment, str) else tuple(map(decode, segment))
        with self.lock:
            frequency = self._words.suggest(parts)
            if tune:
                self.add_word("".join(parts), frequency)
        return frequency
