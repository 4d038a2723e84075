"""Other libraries' rule tokenizers, put together from built-in steps.

NLTK and sacremoses rewrite a text by a list of substitutions, and then split it at spaces. Their
patterns are read from the installed library, and run as ``RegexReplace`` steps on whole columns.
The library itself is the reference, and tokenizes single texts.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal, NamedTuple

import regex

from wordspan.columns import edits
from wordspan.columns.code_points import ranges_of
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import Found, Span
from wordspan.core.backend import backend
from wordspan.core.base_transform import Transform
from wordspan.core.compose import Compose, plan_chain
from wordspan.core.errors import InputTypeError, OptionError, check_choice, option, show
from wordspan.core.imports import import_extra, np
from wordspan.core.plan import ColumnPath, Plan, Request, kernel, on_one
from wordspan.core.rows import as_text
from wordspan.core.tokenizer import Tokenizer
from wordspan.core.type_hints import GivesTokens
from wordspan.patterns.compiled import compiled_pattern
from wordspan.patterns.from_re import as_class
from wordspan.tokenizers.patterns import RegexTokenizer
from wordspan.tokenizers.space import SimpleSpaceSplit
from wordspan.transforms.text.normalize import Lowercase
from wordspan.transforms.text.plans import Edit, edited, parts_of, text_plan, traced
from wordspan.transforms.text.replace import RegexReplace


def basic_english() -> Compose:
    """torchtext's ``basic_english``.

    >>> import wordspan as ws
    >>> ws.get_tokenizer("basic_english")('Don\\'t say "No"; go.')
    ['don', "'", 't', 'say', 'no', 'go', '.']
    """
    return Compose(
        [
            Lowercase(),
            # Quotes go first: that joins what stands either side, even into a line break tag.
            RegexReplace('"', ""),
            RegexReplace("<br />", " "),
            # str.split takes four separators that \s does not.
            RegexTokenizer(pattern=r"['.,()!?]|[^'.,()!?;:\s\x1c-\x1f]+"),
        ]
    )


class _Rules(NamedTuple):
    tokenize: Callable[[str], list[str]]  # the library's own
    steps: Sequence[Transform]


@dataclass(frozen=True)
class LibraryRules(GivesTokens, Transform):
    """What ``get_tokenizer`` gives for ``treebank``, ``tweet``, ``toktok`` and ``moses``."""

    name: Literal["treebank", "tweet", "toktok", "moses"]
    language: str = "en"

    def __post_init__(self) -> None:
        check_choice("name", self.name, _MAKERS)
        _check_language(self.language)
        _rules(self.name, self.language)  # a missing library fails here

    @property
    def __wordspan_name__(self) -> str:
        return self.name

    def apply(self, text: str) -> list[str]:
        return _rules(self.name, self.language).tokenize(as_text(text, self))

    def __wordspan_plan__(self, request: Request) -> Plan:
        request.expect("string", deeper=False)
        steps = _rules(self.name, self.language).steps
        plan = plan_chain(steps, request)
        if isinstance(path := plan.column, ColumnPath):
            path = replace(
                path, describe=lambda: f"pattern kernels ({backend()}), {len(steps)} rules"
            )
        return replace(plan, row=self.apply, column=path, steps=())


@cache
def _rules(name: str, language: str) -> _Rules:
    return _MAKERS[name](language)


def _check_language(language: object) -> None:
    if not isinstance(language, str):
        raise InputTypeError(
            option("language") + f" is {show(language)}; pass a code such as 'en'."
        )


def _compiled(pattern: Any) -> Any:
    """Newer releases of NLTK wrap a pattern of ``regex`` in a class of their own."""
    return (
        pattern
        if isinstance(pattern, re.Pattern)
        else regex.compile(pattern.pattern, pattern.flags)
    )


def _substitutions(rules: Iterable[tuple[Any, str]]) -> Iterator[Transform]:
    for pattern, template in rules:
        if (pattern.pattern, template) == (r"\s+", " "):  # a single space need not be replaced
            pattern = (re if isinstance(pattern, re.Pattern) else regex).compile(r"\s{2,}|[^\S ]")
        yield RegexReplace(_compiled(pattern), template)


def _nltk(purpose: str) -> Any:
    return import_extra("nltk.tokenize", "nltk", f"The tokenizer {purpose!r}")


def _treebank(_: str) -> _Rules:
    own = _nltk("treebank").NLTKWordTokenizer()
    before = [*own.STARTING_QUOTES, *own.PUNCTUATION, own.PARENS_BRACKETS, own.DOUBLE_DASHES]
    contractions = [(pattern, r" \1 \2 ") for pattern in (*own.CONTRACTIONS2, *own.CONTRACTIONS3)]
    after = _substitutions([*own.ENDING_QUOTES, *contractions])
    return _Rules(own.tokenize, [*_substitutions(before), _Padded(), *after, SimpleSpaceSplit()])


def _toktok(_: str) -> _Rules:
    own = _nltk("toktok").ToktokTokenizer()
    return _Rules(own.tokenize, [*_substitutions(own.TOKTOK_REGEXES), SimpleSpaceSplit()])


def _tweet(_: str) -> _Rules:
    casual = _nltk("tweet").casual
    own, repeats = casual.TweetTokenizer(), casual.HANG_RE
    # Its pattern for a repeated sign has a back-reference, so the kernel finds any run of signs.
    signs = repeats.pattern.partition("\\1")[0] + "{4,}"
    steps = [
        _Rewrite(casual.ENT_RE.pattern, casual._replace_html_entities, by_repeats=False),
        _Rewrite(signs, partial(repeats.sub, r"\1\1\1"), by_repeats=True),
        RegexTokenizer(pattern=_compiled(own.PHONE_WORD_RE)),
    ]
    return _Rules(own.tokenize, steps)


def _moses(language: str) -> _Rules:
    library = import_extra("sacremoses", "moses", "The tokenizer 'moses'")
    own = library.MosesTokenizer(language)
    apostrophes = {
        "en": own.ENGLISH_SPECIFIC_APOSTROPHE,
        **dict.fromkeys(["fr", "it"], own.FR_IT_SPECIFIC_APOSTROPHE),
    }.get(language, [own.NON_SPECIFIC_APOSTROPHE])
    commas = [own.COMMA_SEPARATE_1, own.COMMA_SEPARATE_2, own.COMMA_SEPARATE_3]
    strip = RegexReplace(r"\A +| +\Z", "")
    # While the other rules run, a run of dots is spelt as a word. The character U+0001 can mark its
    # end, since control characters are gone by then.
    hide_dots = [(r"\.{2,}", " \\g<0>\x01 "), (r"\.(?=\.*\x01)", "DOT"), (r"\x01", "MULTI")]
    show_dots = [(r"(DOT)MULTI", "\\1\x01"), (r"DOT(?=(?:DOT)*\x01)", "."), (r"\x01", "")]
    steps = [
        *_substitutions([own.DEDUPLICATE_SPACE, own.ASCII_JUNK]),
        strip,
        *_substitutions([own.PAD_NOT_ISALNUM]),
        *(RegexReplace(*rule) for rule in hide_dots),
        *_substitutions([*commas, *apostrophes]),
        RegexReplace(_sentence_dot(own), r" \g<0>"),
        strip,
        *_substitutions([own.TRAILING_DOT_APOSTROPHE]),
        *(RegexReplace(*rule) for rule in show_dots),
        SimpleSpaceSplit(),
    ]
    return _Rules(partial(own.tokenize, escape=False), steps)


def _sentence_dot(moses: Any) -> str:
    """A word's last dot, unless the word is an abbreviation or the next one is in lower case."""

    def after_one_of(words: Iterable[str]) -> str:
        options = "|".join(regex.escape(word) for word in sorted(words) if " " not in word)
        return rf"(?<=(?<![^ ])(?:{options or '(?!)'})\.)"

    letter, small = (as_class(ranges_of(own)) for own in (moses.IsAlpha, moses.IsLower))
    before_numbers = set(filter(None, moses.NUMERIC_ONLY_PREFIXES))
    abbreviations = set(filter(None, moses.NONBREAKING_PREFIXES)) - before_numbers
    exceptions = [
        f" +{small}",
        after_one_of(abbreviations),
        after_one_of(before_numbers) + " +[0-9]",
        rf"(?<=(?:\.[^ ]*{letter}|{letter}[^ ]*\.)[^ ]*\.)",
    ]
    return rf"(?<=[^ ])\.(?![^ ])(?!{'|'.join(exceptions)})"


_MAKERS = {"treebank": _treebank, "tweet": _tweet, "toktok": _toktok, "moses": _moses}


@dataclass(frozen=True)
class _Padded(Transform):
    """Puts a space at each end of a text."""

    def __wordspan_plan__(self, request: Request) -> Plan:
        def run(column: Column) -> Column:
            texts = (column := edits.packed(column)).strings
            places = np.stack([texts.starts, texts.ends], axis=1).ravel()
            rows = 2 * np.arange(len(texts) + 1, dtype=np.int32)
            return edits.overwrite(column, Found(rows, places, places, rows[:0]), " ")

        def item(text: Item) -> Item:
            return traced(text, [(0, 0, " "), (len(text.value), len(text.value), " ")])

        return text_plan(self, request, " {} ".format, item, kernel("array", run))


@dataclass(frozen=True)
class _Rewrite(Transform):
    """Puts each match through a function, which a column calls once for each distinct one.

    With ``by_repeats``, the function only shortens runs of one character, so each keeps its place.
    """

    pattern: str
    function: Callable[[str], str]
    by_repeats: bool

    def __edits(self, old: str, at: int = 0) -> Iterator[Edit]:
        for run in re.finditer(r"(?s)(.)\1*" if self.by_repeats else "(?s).+", old):
            new, (start, end) = self.function(run[0]), run.span()
            if new != run[0]:
                kept = len(new) - 1 if self.by_repeats else 0
                yield at + start + kept, at + end, new[kept:]

    def __wordspan_plan__(self, request: Request) -> Plan:
        matches = compiled_pattern(self.pattern)

        def edits_in(text: str) -> list[Edit]:
            return [edit for a, b in matches.spans(text) for edit in self.__edits(text[a:b], a)]

        def run(column: Column) -> Column:
            found = (column := edits.packed(column)).strings.scan(matches)
            return edits.rewrite(
                column, found, self.function, lambda old: parts_of(self.__edits(old), len(old))
            )

        def item(text: Item) -> Item:
            return traced(text, edits_in(text.value))

        path = matches.column_path(on_one(run))
        return text_plan(self, request, lambda text: edited(text, edits_in(text)), item, path)


@dataclass(frozen=True)
class SpacyTokenizer(Tokenizer):
    """What ``get_tokenizer("spacy")`` gives: the tokens of ``spacy.blank(language)``."""

    language: str = "en"

    def __post_init__(self) -> None:
        _check_language(self.language)
        _spacy(self.language)

    def spans(self, text: str) -> list[Span]:
        return [(token.idx, token.idx + len(token)) for token in _spacy(self.language)(text)]


@cache
def _spacy(language: str) -> Any:
    library = import_extra("spacy", "spacy", "The tokenizer 'spacy'")
    try:
        return library.blank(language).tokenizer
    except ImportError as error:
        raise OptionError(
            option("language") + f" is {show(language)}; spaCy says: {error}"
        ) from error
