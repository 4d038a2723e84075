"""Words for the scripts that are written without spaces, by a small trained model."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Sequence

from wordspan.columns.strings import Span
from wordspan.core.base_transform import Transform
from wordspan.core.context import with_options
from wordspan.core.errors import (
    InputTypeError,
    MissingFileError,
    OptionError,
    did_you_mean,
    option,
    phrase,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.plan import Plan, Request, kernel
from wordspan.core.rows import name_of
from wordspan.core.tokenizer import Tokenizer, scan_column, scanning_plan
from wordspan.core.values import set_options
from wordspan.io.words.word_files import Errors, WordReader
from wordspan.tokenizers.lexicon.entries import StrPath, UserWords, Words, user_entries
from wordspan.tokenizers.lexicon.kept_spans import checked_patterns, slow_patterns
from wordspan.tokenizers.segmenter.by_script import ScriptCutter
from wordspan.tokenizers.segmenter.model import MAGIC, PACKAGED, SegmenterModel, packaged
from wordspan.tokenizers.segmenter.plans import ModelCutter


@dataclasses.dataclass(frozen=True, init=False)
class WordSegmenter(Tokenizer):
    """Segment Chinese, Japanese, Thai, or any language that you train it on.

    White space separates, and is no token. No cut falls inside a grapheme, a number, a URL, or a
    word of a script that the model has not learnt, such as Latin.

    Args:
        model: ``"zh"``, ``"ja"`` or ``"th"``; ``"auto"``, which chooses among them by each row's
            scripts; a segmenter that ``train`` gave; or the file to which one was saved. A
            segmenter brings its own user words and patterns along.
        user_dict: Words that come out whole, in any form that ``JiebaTokenizer`` takes. Where two
            overlap, the first and then the longest wins. A word of frequency 0 is left out.
        keep_patterns: Regular expressions whose matches come out whole, or the names ``"url"``,
            ``"email"``, ``"date"`` and ``"number"``.
        encoding: The encoding of the user dictionary's files. By default it is detected.
        errors: For a line there with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
            in their place, and ``"skip"`` leaves the line out.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.WordSegmenter()("他在北京买了 2.5 公斤苹果")
        ['他', '在', '北京', '买', '了', '2.5', '公斤', '苹果']
        >>> ws.WordSegmenter()("ฉันชอบกินข้าว")
        ['ฉัน', 'ชอบ', 'กิน', 'ข้าว']
    """

    model: str | SegmenterModel
    user_dict: UserWords | None
    keep_patterns: tuple[str, ...]

    def __init__(
        self,
        model: StrPath | WordSegmenter | SegmenterModel = "auto",
        *,
        user_dict: Words | None = None,
        keep_patterns: Iterable[str] = (),
        encoding: str | None = None,
        errors: Errors = "strict",
    ) -> None:
        reader, patterns = WordReader(encoding, errors), checked_patterns(keep_patterns)
        added = [] if user_dict is None else user_entries(user_dict, reader)
        if isinstance(found := _model_from(model), WordSegmenter):
            added = [*(found.user_dict.entries if found.user_dict else ()), *added]
            patterns, found = tuple(dict.fromkeys(found.keep_patterns + patterns)), found.model
        counts = {word: frequency for word, frequency, _ in added}
        words = [(word, None, None) for word in sorted(counts) if counts[word] != 0]
        user_words = UserWords(words, are_checked=True) if words else None
        set_options(self, model=found, user_dict=user_words, keep_patterns=patterns)

    @classmethod
    def train(
        cls,
        sentences: StrPath | Iterable[Sequence[str]],
        *,
        dictionary: Words | None = None,
        seed: int = 0,
        encoding: str | None = None,
    ) -> WordSegmenter:
        """Learn a model from sentences that are cut into words.

        It shows a progress bar on a terminal. At the end it prints, to standard error, its F1 on
        a few of the sentences, which it learns from only after that.

        Args:
            sentences: Lists of words, or a file: CoNLL-U, or a sentence a line with spaces.
            dictionary: Known words, as hints: ``"jieba"``, a file, or a mapping to frequencies.
            seed: The same seed, sentences and dictionary give the same model.
            encoding: The encoding of the files. By default it is detected.

        Returns:
            A segmenter, which ``save`` and ``load`` carry with its model.

        Example:
            >>> import wordspan as ws
            >>> lines = ["ខ្ញុំ ទៅ ផ្សារ", "គាត់ ទៅ សាលា", "ខ្ញុំ ស្រឡាញ់ គាត់"]
            >>> ws.WordSegmenter.train([line.split() for line in lines])("គាត់ទៅផ្សារ")
            ['គាត់', 'ទៅ', 'ផ្សារ']
        """
        from wordspan.tokenizers.segmenter.training.train import (
            train_and_report,  # it imports NumPy
        )

        return cls(train_and_report(sentences, dictionary, seed, encoding))

    @cached_property
    def __cutter(self) -> ModelCutter | ScriptCutter:
        words = tuple(word for word, _, _ in self.user_dict.entries) if self.user_dict else ()
        if self.model == "auto":
            return ScriptCutter(words, self.keep_patterns)
        model = packaged(self.model) if isinstance(self.model, str) else self.model
        return ModelCutter(model, words, self.keep_patterns)

    def __wordspan_after__(self, earlier: Sequence[Transform]) -> WordSegmenter:
        user_dict = self.user_dict and self.user_dict.after(earlier)
        return self if user_dict is self.user_dict else with_options(self, user_dict=user_dict)

    def spans(self, text: str) -> list[Span]:
        return self.__cutter.spans(text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        cutter = self.__cutter
        plain = kernel("segmenter", lambda texts: scan_column(texts, cutter))
        path = dataclasses.replace(
            plain, describe=lambda: plain.describe() + slow_patterns(cutter.finders)
        )
        return scanning_plan(self, request, lambda: cutter, path)


def _model_from(model: object) -> str | SegmenterModel | WordSegmenter:
    if isinstance(model, SegmenterModel | WordSegmenter):
        return model
    choices = "'auto', 'zh', 'ja', 'th', or the file of a trained segmenter"
    if not isinstance(model, str | os.PathLike):
        raise InputTypeError(option("model") + f" is {show(model)}; pass {choices}.")
    if isinstance(model, str) and model in ("auto", *PACKAGED):
        return str(model)
    from wordspan.io import streams
    from wordspan.serialize import files

    if not os.path.exists(path := os.path.expanduser(model)):
        is_a_name = isinstance(model, str) and not {".", "/", os.sep} & set(model)
        raise (OptionError if is_a_name else MissingFileError)(
            option("model") + f" is {show(path, 200)}, and there is no such model or file. Pass "
            f"{choices}.{did_you_mean(path, PACKAGED)}"
        )
    content = streams.read_bytes(path)
    if content.startswith(MAGIC) or b"{" not in content[:16]:
        return SegmenterModel(content, path)
    if not isinstance(saved := files.load(path), WordSegmenter):
        raise OptionError(
            f"{path} holds a {name_of(saved)}, not a WordSegmenter. Open it with "
            + phrase(python="load.", command_line="--pipeline.")
        )
    return saved
