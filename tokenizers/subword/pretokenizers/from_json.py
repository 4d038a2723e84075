"""The pre-tokenizer of a ``tokenizer.json`` as our own steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from wordspan.columns.alignment import UNCHANGED
from wordspan.columns.code_points import Ranges, complement, ranges_of
from wordspan.columns.items import Item
from wordspan.columns.lists import Column, Lists
from wordspan.columns.strings import Mask
from wordspan.core.imports import np
from wordspan.tokenizers.subword.pretokenizers.engine_classes import (
    engine_class,
    escaped,
    union,
    without,
    written,
)
from wordspan.tokenizers.subword.pretokenizers.known_patterns import GPT2_PATTERN
from wordspan.tokenizers.subword.pretokenizers.marking import MarkedWords, Metaspace, PrefixSpace
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import from_oniguruma
from wordspan.tokenizers.subword.pretokenizers.splitting import BEHAVIORS, Split, matches_of
from wordspan.tokenizers.subword.steps import PreTokenizer, Settings, Uncovered


def pretokenizer_from(settings: Settings | None, *, has_normalizer: bool = True) -> PreTokenizer:
    """The file's section ``pre_tokenizer``. Without one, the whole text is one word.

    A Metaspace that prepends "first" looks at where a word came from. After an edit, several
    words may come from a row's first character, which plain strings cannot tell. So after another
    step it is covered only if nothing edits the text before it, not even a normalizer.
    """
    sections = [] if settings is None else list(_flattened(settings))
    kinds = [section.get("type") for section in sections]
    if "ByteLevel" in kinds[:-1]:
        raise Uncovered(f"its pre-tokenizer {kinds[kinds.index('ByteLevel') + 1]} after ByteLevel")
    steps: list[PreTokenizer] = []
    while sections:
        both = _as_one_scan(*sections[:2]) if len(sections) > 1 else None
        steps += [both] if both else _steps(sections[0])
        del sections[: 2 if both else 1]
    for n, step in enumerate(steps[1:], 1):
        if _asks_for_first(step) and (
            has_normalizer or not all(isinstance(earlier, Split) for earlier in steps[:n])
        ):
            raise Uncovered('its pre-tokenizer Metaspace, which prepends "first" after other steps')
    return _in_turn(steps, is_byte_level="ByteLevel" in kinds)


def pretokenizer_of_matches(pattern: str) -> PreTokenizer:
    """tiktoken's way: the words are the matches of a pattern, which is in our own dialect."""
    return _in_turn([matches_of(pattern)], is_byte_level=True)


def _in_turn(steps: Sequence[PreTokenizer], is_byte_level: bool) -> PreTokenizer:
    whole = steps[0] if len(steps) == 1 else _Sequence(steps)
    whole.is_byte_level = is_byte_level
    return whole


def _asks_for_first(step: PreTokenizer) -> bool:
    return isinstance(step, Metaspace) and step.scheme == "first"


class _Sequence:
    """Each step cuts the words of the one before it."""

    is_byte_level = False

    def __init__(self, steps: Sequence[PreTokenizer]) -> None:
        self._steps = steps
        # Only then is it worked out which word begins its row. Other steps do not look.
        self._follows_first = any(map(_asks_for_first, steps[1:]))

    def words(self, text: str, is_first: bool) -> list[str]:
        if is_first and self._follows_first:
            return [word.value for word in self.items(Item(text, alignment=UNCHANGED), True)]
        words = [text]
        for step in self._steps:
            if len(words) == 1:
                words = step.words(words[0], is_first)
            else:
                words = [part for word in words for part in step.words(word, is_first)]
        return words

    def items(self, text: Item, is_first: bool) -> list[Item]:
        words = [text]
        for step in self._steps:
            words = [
                part for word in words for part in step.items(word, is_first and word.at == text.at)
            ]
        return words

    def column(self, texts: Column, is_first: Mask) -> Column:
        rows = np.arange(len(texts) + 1, dtype=np.int32)
        words = Column(texts.strings, alignment=texts.alignment)
        for n, step in enumerate(self._steps):
            begins_row = np.zeros(len(words), np.bool_) if n else is_first
            if n and _asks_for_first(step):  # the words still lie in the buffer of the texts
                chosen = np.flatnonzero(is_first & (rows[:-1] < rows[1:]))
                firsts = rows[chosen]
                begins_row[firsts] = words.strings.starts[firsts] == texts.strings.starts[chosen]
            parts = step.column(words, begins_row).lists
            rows, words = parts.rows.take(rows), parts.items
        return Column(Lists(rows, words))

    def slow_path(self) -> str:
        return next(filter(None, (step.slow_path() for step in self._steps)), "")


def _flattened(settings: object) -> Iterator[Settings]:
    if not isinstance(settings, dict):
        raise Uncovered(f"its pre-tokenizer {settings!r}")
    if settings.get("type") == "Sequence" and isinstance(settings.get("pretokenizers"), list):
        for inner in settings["pretokenizers"]:
            yield from _flattened(inner)
    else:
        yield settings


def _rust(name: str) -> Ranges:
    return engine_class("rust", name)


def _steps(settings: Settings) -> list[PreTokenizer]:
    match {"use_regex": True, "behavior": "Isolated", **settings}:
        case {"type": "ByteLevel", "add_prefix_space": bool(adds), "use_regex": bool(cuts)}:
            prefix: list[PreTokenizer] = [PrefixSpace()] if adds else []
            return [*prefix, matches_of(from_oniguruma(GPT2_PATTERN))] if cuts else prefix
        case {"type": "Split", "behavior": str(how), "invert": bool(invert)} if how in BEHAVIORS:
            return [Split(_split_pattern(settings.get("pattern")), how, invert)]
        case {"type": "Digits", "individual_digits": bool(singly)}:
            return [Split(written(_rust("numeric")) + ("" if singly else "+"), "Isolated")]
        case {"type": "Punctuation", "behavior": str(how)} if how in BEHAVIORS:
            return [Split(written(_rust("punctuation")), how)]
        case {"type": "Whitespace"}:
            other = complement(union(_rust(r"\w"), _rust(r"\s")))
            return [matches_of(written(_rust(r"\w")) + f"+|{written(other)}+")]
        case {"type": "WhitespaceSplit"}:
            return [Split(written(_rust("whitespace")), "Removed")]
        case {"type": "CharDelimiterSplit", "delimiter": str(delimiter)} if len(delimiter) == 1:
            return [Split(escaped(ord(delimiter)), "Removed")]
        case {"type": "BertPreTokenizer"}:
            other = complement(union(_rust("punctuation"), _rust("whitespace")))
            return [matches_of(f"{written(_rust('punctuation'))}|{written(other)}+")]
        case {"type": "Metaspace"}:
            return [_metaspace(settings)]
    raise Uncovered(f"its pre-tokenizer {settings.get('type', 'without a type')}")


def _split_pattern(pattern: object) -> str:
    match pattern:
        case {"Regex": str(source)}:
            return from_oniguruma(source)
        case {"String": str(text)} if text:
            return "".join(escaped(ord(character)) for character in text)
    raise Uncovered(f"its pre-tokenizer Split at {pattern!r}")


def _metaspace(settings: Settings) -> Metaspace:
    never = settings.get("add_prefix_space") is False  # the older way to say it
    schemes = ["never"] if never else ["always", "first", "never"]
    mark, scheme = settings.get("replacement"), settings.get("prepend_scheme", schemes[0])
    if not isinstance(mark, str) or len(mark) != 1 or scheme not in schemes:
        raise Uncovered("its pre-tokenizer Metaspace")
    return Metaspace(mark, scheme, settings.get("split") is not False)


def _as_one_scan(first: Settings, second: Settings) -> PreTokenizer | None:
    """One step for two, where common models have them."""
    match first, {"use_regex": True, **second}:
        case (
            {"type": "Digits", "individual_digits": bool(singly)},
            {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
        ):
            digits = _rust("numeric")
            runs = [without(members, complement(digits)) for members in _byte_level_runs()]
            own = [written(digits)] if singly else [f"{written(run)}+" for run in runs if run]
            return matches_of("|".join([*own, _byte_level_pattern(digits)]))
        case {"type": "WhitespaceSplit"}, {"type": "Metaspace"}:
            step, spaces = _metaspace(second), _rust("whitespace")
            if step.scheme == "always" and step.splits and without(ranges_of(step.mark), spaces):
                return MarkedWords(step.mark, spaces)
    return None


def _byte_level_runs() -> list[Ranges]:
    letters, numbers, spaces = (engine_class("oniguruma", name) for name in ("L", "N", r"\s"))
    return [letters, numbers, complement(union(letters, numbers, spaces))]


def _byte_level_pattern(stops: Ranges) -> str:
    """GPT-2's pattern, which takes any of the ``stops`` for the end of the text."""
    spaces = engine_class("oniguruma", r"\s")
    runs = [without(members, stops) for members in _byte_level_runs()]
    words = "|".join(f" ?{written(run)}+" for run in runs if run)
    space, other = written(spaces), written(complement(union(spaces, stops)))
    return f"'s|'t|'re|'ve|'m|'ll|'d|{words}|{space}+(?!{other})|{space}+"
