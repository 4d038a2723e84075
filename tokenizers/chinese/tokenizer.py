"""Chinese word segmentation."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from wordspan.core.backend import has_kernels
from wordspan.core.errors import InputTypeError, check_choice, check_flag, show, warn
from wordspan.core.rows import as_text
from wordspan.core.tokenizer import KernelTokenizer, Span
from wordspan.core.transform import Transform
from wordspan.tokenizers.chinese import entries, tables
from wordspan.tokenizers.chinese.compiled import KernelDictionary
from wordspan.tokenizers.chinese.cutting import OUTSIDE_BLOCKS, Cutter, Dictionary, Style, can_match
from wordspan.tokenizers.chinese.entries import MainDictionary, UserWords
from wordspan.tokenizers.chinese.finders import PRESETS, RUNS, WordFinder
from wordspan.tokenizers.chinese.keeping import Finder, KeepingCutter

StrPath = str | os.PathLike[str]
Words = StrPath | Iterable[StrPath] | Mapping[str, Any] | UserWords

_KEEP_PATTERN_SECONDS = 10.0


def new_dictionary(main: MainDictionary | None, on_kernels: bool) -> Dictionary:
    if on_kernels:
        return KernelDictionary(main)
    from wordspan.tokenizers.chinese.reference import ReferenceDictionary

    return ReferenceDictionary(main)


@lru_cache(maxsize=4)
def _dictionary(
    main: MainDictionary | None, user: UserWords | None, on_kernels: bool
) -> tuple[Dictionary, list[str]]:
    """Shared by equal tokenizers, and never changed again. Also gives the lowered words."""
    dictionary = new_dictionary(main, on_kernels)
    return dictionary, dictionary.add(user.entries if user else ())


@dataclasses.dataclass(frozen=True, init=False)
class JiebaTokenizer(KernelTokenizer):
    """Segment Chinese, token for token as jieba 0.42.1 does. See ``docs/chinese.md``.

    >>> JiebaTokenizer()("我爱北京")
    ['我', '爱', '北京']
    >>> JiebaTokenizer(user_dict=["Deep Ocean"])("我在学Deep Ocean课程")
    ['我', '在', '学', 'Deep Ocean', '课程']
    """

    mode: str
    hmm: bool
    dictionary: MainDictionary | None
    user_dict: UserWords | None
    keep_words: tuple[str, ...]
    keep_patterns: tuple[str, ...]
    keep_runs: bool

    _kernel_name = "dictionary"

    def __init__(
        self,
        *,
        mode: str = "precise",
        hmm: bool = True,
        dictionary: StrPath | MainDictionary | None = None,
        user_dict: Words | None = None,
        keep_words: Iterable[str] = (),
        keep_patterns: Iterable[str] = (),
        keep_runs: bool = False,
    ) -> None:
        check_choice("mode", mode, ("precise", "full", "search"))
        check_flag("hmm", hmm)
        check_flag("keep_runs", keep_runs)
        added = [] if user_dict is None else entries.user_entries(user_dict)
        self._set(
            mode=mode,
            hmm=hmm,
            dictionary=entries.main_dictionary(dictionary),
            user_dict=UserWords(added, are_checked=True) if added else None,
            keep_words=entries.checked_words("keep_words", keep_words),
            keep_patterns=_checked_patterns(keep_patterns),
            keep_runs=keep_runs,
        )
        # Stored values were checked when they were first read.
        if self.dictionary and self.dictionary is not dictionary:
            main = self.dictionary
            if (
                notice := tables.compiled_dictionary(main).notice
                if has_kernels()
                else main.parse()[1]
            ):
                warn(notice)
        if not isinstance(user_dict, UserWords):
            self._warn_of_broken_words(added)

    def with_words(self, entries: Words) -> "JiebaTokenizer":
        """A new tokenizer with more words, given in any form that ``user_dict`` takes."""
        from wordspan.tokenizers.chinese.entries import user_entries

        added = user_entries(entries)
        earlier = self.user_dict.entries if self.user_dict else ()
        tokenizer = dataclasses.replace(
            self, user_dict=UserWords([*earlier, *added], are_checked=True)
        )
        tokenizer._warn_of_broken_words(added)
        return tokenizer

    def without_words(self, words: Iterable[str]) -> "JiebaTokenizer":
        """A new tokenizer that does not know these words, as after jieba's ``del_word``."""
        gone = entries.checked_words("words", words)
        kept = tuple(set(self.keep_words).difference(gone))
        return dataclasses.replace(self, keep_words=kept).with_words(dict.fromkeys(gone, 0))

    def with_tags(self) -> Transform:
        """A transform that gives ``(tokens, tags)``, as ``jieba.posseg`` does."""
        from wordspan.tokenizers.chinese.tagging import WithTags

        return WithTags(self)

    def _warn_of_broken_words(self, added: list[Any]) -> None:
        if not any(frequency for _, frequency, _ in added):
            return
        words, lowered = _dictionary(self.dictionary, self.user_dict, has_kernels())
        if not lowered:
            return
        plain = Style("precise", hmm=False)
        now = words.cutter(plain).tokens
        before = new_dictionary(self.dictionary, has_kernels()).cutter(plain).tokens
        new = {word for word, _, _ in added}
        broken = [w for w in lowered if w in new and now(w) != [w] and before(w) == [w]]
        if broken:
            more = f" and {len(broken) - 5} more" if len(broken) > 5 else ""
            warn(
                f"the user dictionary gives {', '.join(map(show, broken[:5]))}{more} a frequency "
                "so low that the word is now cut apart. Leave the frequency out to keep it whole."
            )

    def _words(self, on_kernels: bool) -> Dictionary:
        return _dictionary(self.dictionary, self.user_dict, on_kernels)[0]

    def _make_cutter(self, mode: str, on_kernels: bool) -> Cutter:
        words = self._words(on_kernels)
        cutter = words.cutter(Style(mode, self.hmm, self.keep_runs))
        if finders := self._finders:
            return KeepingCutter(
                cutter, finders, words if mode == "tagged" else None, not on_kernels
            )
        return cutter

    @cached_property
    def _finders(self) -> list[Finder]:
        finders: list[Finder] = [WordFinder(self.keep_words, False)] if self.keep_words else []
        own = [pattern for pattern in self.keep_patterns if pattern not in PRESETS]
        presets = [pattern for name, pattern in PRESETS.items() if name in self.keep_patterns]
        finders += map(_matcher, own + presets)
        if unmatched := _beyond_jieba(self.user_dict):
            finders.append(WordFinder(unmatched, self.keep_runs))
        return [*finders, _matcher(RUNS)] if self.keep_runs else finders

    @cached_property
    def _reference(self) -> Cutter:
        return self._make_cutter(self.mode, on_kernels=False)

    def spans(self, text: str) -> list[Span]:
        return [(start, end) for _, start, end, _ in self._reference.locate(text)]

    def apply(self, text: str) -> list[str]:
        return self._reference.tokens(as_text(text, self))

    def _make_scanner(self) -> Any:
        return self._make_cutter(self.mode, on_kernels=True)

    def _locate(self, text: str) -> tuple[list[str], list[int], list[int]]:
        cutter: Any = self._scanner or self._reference
        found = cutter.locate(text)
        return [t[0] for t in found], [t[1] for t in found], [t[2] for t in found]

    def _path(self) -> str:
        paths = (f.path() for f in self._finders if hasattr(f, "path") and has_kernels())
        return "".join(
            [super()._path(), *(f"; a kept pattern on {p}" for p in paths if "regex" in p)]
        )


def _matcher(pattern: str) -> Finder:
    from wordspan.automata.matcher import matcher_for

    return matcher_for(pattern, "matches", _KEEP_PATTERN_SECONDS)


def _beyond_jieba(user: UserWords | None) -> list[str]:
    """The user's words that jieba would load and never match."""
    if user is None or not OUTSIDE_BLOCKS.search("".join([entry[0] for entry in user.entries])):
        return []
    latest = {word: frequency for word, frequency, _ in user.entries if not can_match(word)}
    return [word for word, frequency in latest.items() if frequency != 0]


def _checked_patterns(patterns: Any) -> tuple[str, ...]:
    if isinstance(patterns, str) or not isinstance(patterns, Iterable):
        raise InputTypeError(f"keep_patterns is {show(patterns)}; pass a list of patterns.")
    if not (patterns := sorted(patterns, key=str) if isinstance(patterns, set) else list(patterns)):
        return ()
    from wordspan.automata.patterns import checked_pattern

    return tuple(checked_pattern("keep_patterns", pattern) for pattern in patterns)
