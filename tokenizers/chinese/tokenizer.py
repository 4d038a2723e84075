"""Chinese word segmentation."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from wordspan.columns.strings import (
    Span,
)
from wordspan.core.backend import has_kernels
from wordspan.core.base_transform import Transform, defining_class
from wordspan.core.context import with_options, with_respellings
from wordspan.core.errors import (
    OptionError,
    check_choice,
    check_flag,
    option,
    warn,
)
from wordspan.core.forking import cached_property
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.tokenizer import (
    Tokenizer,
)
from wordspan.core.type_hints import SeveralOutputs
from wordspan.core.values import set_options
from wordspan.io.words.word_files import Errors, WordReader
from wordspan.tokenizers.chinese import dictionary_tables
from wordspan.tokenizers.chinese.allowed_tags import checked_tags, unknown_tags_message
from wordspan.tokenizers.chinese.interface import Style
from wordspan.tokenizers.chinese.plans import Cutters
from wordspan.tokenizers.lexicon import entries
from wordspan.tokenizers.lexicon.entries import MainDictionary, UserWords, Words, user_entries
from wordspan.tokenizers.lexicon.kept_spans import checked_patterns

Mode = Literal["precise", "full", "search"]


@dataclasses.dataclass(frozen=True, init=False)
class JiebaTokenizer(Tokenizer):
    """Segment Chinese, token for token as jieba 0.42.1 does.

    Args:
        mode: ``"precise"`` cuts a text into words. ``"search"`` also gives the shorter words inside
            long ones, and ``"full"`` every word of the dictionary that occurs.
        hmm: Whether a statistical model joins characters into words that the dictionary lacks.
        dictionary: Words in the place of jieba's main dictionary, in any form that ``user_dict``
            takes. Each needs a frequency.
        user_dict: More words: a file, a list of lines or ``Path``s, or a mapping from each word to
            its frequency or to (frequency, tag). A line is a word, then if wanted those two.
            Pairs and a pandas ``Series`` of frequencies work as a mapping does.
        keep_words: Words that come out whole wherever they occur, whatever stands around them.
        keep_patterns: Regular expressions whose matches come out whole, or the names ``"url"``,
            ``"email"``, ``"date"`` and ``"number"``.
        keep_runs: Keep emoji sequences and the words of other scripts whole.
        allow_pos: Give only the tokens of ``with_tags()`` that have one of these tags. ``"n*"``
            is every tag that starts with ``n``. It needs the precise mode.
        encoding: The encoding of the dictionary files. By default it is detected.
        errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
            in their place, and ``"skip"`` leaves the line out.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.JiebaTokenizer()("我爱北京")
        ['我', '爱', '北京']
        >>> ws.JiebaTokenizer(user_dict=["Deep Ocean"])("我在学Deep Ocean课程")
        ['我', '在', '学', 'Deep Ocean', '课程']
        >>> ws.JiebaTokenizer(allow_pos=["n*"])("我爱北京")
        ['北京']
    """

    mode: Mode
    hmm: bool
    dictionary: MainDictionary | None
    user_dict: UserWords | None
    keep_words: tuple[str, ...]
    keep_patterns: tuple[str, ...]
    keep_runs: bool
    allow_pos: tuple[str, ...] = dataclasses.field(default=(), kw_only=True)

    def __init__(
        self,
        *,
        mode: Mode = "precise",
        hmm: bool = True,
        dictionary: Words | MainDictionary | None = None,
        user_dict: Words | None = None,
        keep_words: Iterable[str] = (),
        keep_patterns: Iterable[str] = (),
        keep_runs: bool = False,
        allow_pos: Iterable[str] = (),
        encoding: str | None = None,
        errors: Errors = "strict",
    ) -> None:
        check_choice("mode", mode, get_args(Mode))
        check_flag("hmm", hmm)
        check_flag("keep_runs", keep_runs)
        reader = WordReader(encoding, errors)
        added = [] if user_dict is None else entries.user_entries(user_dict, reader)
        set_options(
            self,
            mode=mode,
            hmm=hmm,
            dictionary=entries.main_dictionary(dictionary, reader),
            user_dict=UserWords(added, are_checked=True) if added else None,
            keep_words=entries.checked_words("keep_words", keep_words),
            keep_patterns=checked_patterns(keep_patterns),
            keep_runs=keep_runs,
            allow_pos=checked_tags(allow_pos),
        )
        if self.allow_pos and mode != "precise":
            raise OptionError(
                option("allow_pos")
                + " needs tags, and "
                + option("mode")
                + f" {mode!r} has none; use the precise mode."
            )
        if message := unknown_tags_message(self.allow_pos, self.dictionary, self.user_dict):
            raise OptionError(message)
        # Stored values were checked when they were first read.
        if self.dictionary and self.dictionary is not dictionary:
            main = self.dictionary
            if (
                warning := dictionary_tables.compiled_dictionary(main).warning
                if has_kernels()
                else main.parse()[1]
            ):
                warn(warning)

    def with_words(
        self,
        entries: Words,
        *,
        encoding: str | None = None,
        errors: Errors = "strict",
    ) -> "JiebaTokenizer":
        """A new tokenizer with more words, given in any form that ``user_dict`` takes.

        Args:
            entries: The words. They come after those that this tokenizer has.
            encoding: The encoding of the files. By default it is detected.
            errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
                in their place, and ``"skip"`` leaves the line out.

        Returns:
            The new tokenizer. This one does not change.

        Example:
            >>> import wordspan as ws
            >>> ws.JiebaTokenizer().with_words(["蓝莓星球"])("去蓝莓星球")
            ['去', '蓝莓星球']
        """
        added = user_entries(entries, WordReader(encoding, errors))
        earlier = self.user_dict.entries if self.user_dict else ()
        return dataclasses.replace(self, user_dict=UserWords([*earlier, *added], are_checked=True))

    def without_words(self, words: Iterable[str]) -> "JiebaTokenizer":
        """A new tokenizer that does not know these words, as after jieba's ``del_word``.

        Args:
            words: The words to forget.

        Returns:
            The new tokenizer. This one does not change.

        Example:
            >>> import wordspan as ws
            >>> ws.JiebaTokenizer().without_words(["北京"])("北京")
            ['北', '京']
        """
        gone = entries.checked_words("words", words)
        kept = tuple(set(self.keep_words).difference(gone))
        return dataclasses.replace(self, keep_words=kept).with_words(dict.fromkeys(gone, 0))

    def with_tags(self) -> "WithTags":
        """A transform that gives ``(tokens, tags)``, as ``jieba.posseg`` does.

        Returns:
            A transform with two outputs. In a ``Compose``, built-in steps after it keep each tag
            with its token.

        Example:
            >>> import wordspan as ws
            >>> ws.Compose([ws.JiebaTokenizer().with_tags(), ws.StopWords(["的"])])("我的北京")
            (['我', '北京'], ['r', 'ns'])
        """
        return WithTags(self)

    def __wordspan_after__(self, earlier: Sequence[Transform]) -> "JiebaTokenizer":
        user_dict = self.user_dict and self.user_dict.after(earlier)
        keep_words = with_respellings(earlier, self.keep_words)
        if user_dict is self.user_dict and keep_words == self.keep_words:
            return self
        return with_options(self, user_dict=user_dict, keep_words=keep_words)

    @cached_property
    def __cutters(self) -> Cutters:
        return cutters_of(self, self.mode)

    def spans(self, text: str) -> list[Span]:
        return [(start, end) for _, start, end, _ in self.__cutters.reference.locate(text)]

    def apply(self, text: str) -> list[str]:
        if defining_class(self, "spans") is not JiebaTokenizer:
            return super().apply(text)
        return self.__cutters.reference.tokens(as_text(text, self))  # not all are slices

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__cutters.plan(self, request)


def cutters_of(tokenizer: JiebaTokenizer, mode: str) -> Cutters:
    style = Style(mode, tokenizer.hmm, tokenizer.keep_runs)
    words = tokenizer.dictionary, tokenizer.user_dict
    return Cutters(
        style, *words, tokenizer.keep_words, tokenizer.keep_patterns, tokenizer.allow_pos
    )


@dataclasses.dataclass(frozen=True)
class WithTags(SeveralOutputs, Transform):
    """What ``tokenizer.with_tags()`` gives."""

    tokenizer: JiebaTokenizer

    __wordspan_name__ = "JiebaTokenizer"
    __wordspan_wraps__ = "tokenizer"

    def __post_init__(self) -> None:
        if self.tokenizer.mode != "precise":
            raise OptionError(
                option("mode") + f" {self.tokenizer.mode!r} has no tags; use the precise mode."
            )

    @cached_property
    def __cutters(self) -> Cutters:
        return cutters_of(self.tokenizer, "tagged")

    def apply(self, text: str) -> tuple[list[str], list[str]]:
        found = self.__cutters.reference.locate(as_text(text, self))
        return [token[0] for token in found], [token[3] for token in found]

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__cutters.plan(self, request)
