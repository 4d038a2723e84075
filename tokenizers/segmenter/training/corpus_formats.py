"""The forms in which segmented text is published. Each is told by its content."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from wordspan.core.errors import DataError, show
from wordspan.core.windows import shell_quote
from wordspan.io.decoding import SURROGATE
from wordspan.io.options import format_of

Item = TypeVar("Item")

_SAMPLE_SIZE = 200

_CONLLU_FIELDS = 10
_CONLLU_ID = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})|(\.[0-9]+))?")
_CONLLU_COMMENT = re.compile(r"# *(?:sent_id|text|newdoc id) = ")
_CONLLU_SUFFIX = re.compile(r"\.conllu(?:\.\w+)?$", re.IGNORECASE)
# Spaces in place of tabs count too, so that such a file gets its error.
_CONLLU_LINE = re.compile(r"[0-9][-.0-9]*(?:(?:\t[^\t]*){9}$|\s(?:.*\s)?_\s+_\s)")

# B begins a word, I or M is inside one, E ends it, and S is a word alone. O is for named entities.
_POSITION_LINE = re.compile(r"\s*\S+\s+(?:\S+\s+){0,2}([BIMESObimes])(?:[-_]\S+)?\s*$")
_POSITIONS = frozenset("BIMES")

# People's Daily brackets a name of several words, [中央/n 电台/n]nt, and gives readings, 地{de5}/u.
_TAGGED_WORD = re.compile(
    r"\[?(.+?)(?:\{[a-z0-9]+\})?(?:/([A-Za-z][-A-Za-z0-9]{0,9})|_([A-Z]{1,5}))(?:\]/?[A-Za-z]*)*"
)
_PARAGRAPH_ID = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}/m")

# As in Thai corpora. A space there is a space of the text, and has bars on both sides.
_BAR_BETWEEN_WORDS = re.compile(r"[^\s|]\|[^\s|]|\S\| \|\S")
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uff9f]"
_SPACE_BY_UNSPACED = re.compile(f"(?<={_UNSPACED}) | (?={_UNSPACED})")

_JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"[^"]*"\s*:|\[\s*"[^"\s]*"[,\]])')
_HEADER = re.compile(r'"?[A-Za-z_]*"?([,\t])(?:"?[A-Za-z_]\w*"?\1)*"?[A-Za-z_]\w*"?\s*$', re.ASCII)
# A label or a number is a field of its own, at either end of the line.
_TABLE_ROWS = [
    re.compile(r"^[-\w.]+(?:\t|,[^\s\d])", re.ASCII),
    re.compile(r"(?:\t|\S,)[-\w.]+\s*$", re.ASCII),
]
_DICTIONARY_LINE = re.compile(r"\s*(\S+)\s+[0-9]+(?:\s+[A-Za-z]+)?\s*$")


class SpacedWords(list[str]):
    """A sentence's words, from a file that also shows where its text has spaces."""

    def __init__(self, words: Iterable[str], text: str) -> None:
        super().__init__(words)
        self.text = " ".join(text.split())


def tidied(words: Iterable[str]) -> list[str]:
    """A word may hold spaces, as Vietnamese ones do, but white space alone is no word."""
    return [" ".join(parts) for word in words if (parts := word.split())]


@dataclass
class Corpus:
    """Sentences, and the line or the row at which each starts."""

    name: str
    unit: str = "line"
    sentences: list[list[str]] = field(default_factory=list)
    places: list[int] = field(default_factory=list)

    def add(self, place: int, words: list[str]) -> None:
        if words:
            self.sentences.append(words)
            self.places.append(place)

    def place_of(self, word: str) -> int:
        pairs = zip(self.places, self.sentences, strict=True)
        return next(place for place, words in pairs if word in words)

    def error(self, place: int, problem: str) -> DataError:
        return DataError(f"{self.name}, {self.unit} {place}: {problem}")


def sample_of(items: Sequence[Item]) -> Sequence[Item]:
    """A few hundred, from all over."""
    return items[:: max(len(items) // _SAMPLE_SIZE, 1)]


def _mostly(test: Callable[[str], object], texts: Sequence[str], share: float = 0.9) -> bool:
    # The ends of a line show its form, and keep the patterns' work small.
    short = (text if len(text) <= 1000 else text[:500] + text[-500:] for text in texts)
    return sum(1 for text in short if test(text)) > share * len(texts)


def _head(lines: Iterable[str]) -> list[str]:
    return list(islice(filter(str.strip, lines), _SAMPLE_SIZE))


def corpus_in(name: str, lines: list[str]) -> Corpus:
    """The sentences in the lines of a file. Words may still have tags."""
    corpus, head = Corpus(name), _head(lines)
    if not head:
        return corpus
    if _is_conllu(name, lines):
        _read_conllu(corpus, lines)
    elif _JSON_START.match("".join(head[:3])[:1000]):
        _read_json(corpus, lines)
    elif len(head) > 1 and _mostly(_POSITION_LINE.match, head):
        _read_positions(corpus, lines)
    elif _mostly(_BAR_BETWEEN_WORDS.search, head, 0.5):
        for number, line in enumerate(lines, 1):
            corpus.add(number, SpacedWords(tidied(line.split("|")), line.replace("|", "")))
    else:
        _refuse_tables(corpus, head, lines.index(head[0]) + 1)
        for number, line in enumerate(lines, 1):
            corpus.add(number, line.split())
    return corpus


def _is_conllu(name: str, lines: list[str]) -> bool:
    head = _head(lines)
    rows = [line for line in head if not line.startswith("#")]
    if _CONLLU_SUFFIX.search(name) or _mostly(_CONLLU_LINE.match, rows, 0.5):
        return True
    return any(map(_CONLLU_COMMENT.match, head)) and _mostly(_CONLLU_ID.match, rows, 0.5)


def dictionary_words(lines: list[str]) -> list[str] | None:
    """The words, if the lines are those of a dictionary: a word, a count and perhaps a tag."""
    if not _mostly(_DICTIONARY_LINE.match, _head(lines)):
        return None
    return [line.split()[0] for line in lines if line.strip()]


def _read_conllu(corpus: Corpus, lines: list[str]) -> None:
    words: list[str] = []
    text, marks_spaces = "", any("SpaceAfter=No" in line for line in lines)
    start = last_id = covered = 0
    for number, line in enumerate([*lines, "\n"], 1):
        if line.startswith("#"):
            continue
        if not line.strip():
            # A file that never says so has simply not noted where Chinese or Thai has no space.
            spaced = text if marks_spaces else _SPACE_BY_UNSPACED.sub("", text)
            corpus.add(start, SpacedWords(words, spaced))
            words, text, last_id, covered = [], "", 0, 0
            continue
        fields = line.split("\t")
        if len(fields) != _CONLLU_FIELDS:
            raise corpus.error(
                number,
                f"CoNLL-U has {_CONLLU_FIELDS} fields with tabs between them, but "
                f"{show(line.rstrip())} has {len(fields)}. Mend the line.",
            )
        if not (id_ := _CONLLU_ID.fullmatch(fields[0])):
            raise corpus.error(
                number, f"{show(fields[0])} is no CoNLL-U id, such as 1, 1-2 or 1.1. Mend the line."
            )
        first, range_end, empty_node = id_.groups()
        if empty_node:
            continue
        if int(first) != last_id + 1:
            raise corpus.error(
                number,
                f"the id is {fields[0]}, where {last_id + 1} should follow. Mend the ids, and "
                "end each sentence with a blank line.",
            )
        if not fields[1]:
            raise corpus.error(number, "the second field, the word, is empty. Mend the line.")
        if not words:
            start = number
        # A range gives the word as it is written, and the lines that it covers give its parts.
        if int(first) > covered:
            words += tidied([fields[1]])
            text += fields[1] + " " * ("SpaceAfter=No" not in fields[-1])
        if range_end:
            covered = int(range_end)
        else:
            last_id += 1


def _read_json(corpus: Corpus, lines: list[str]) -> None:
    try:
        whole = json.loads("".join(lines))
    except (ValueError, RecursionError):
        whole = None
    rows: list[tuple[int, object]] = []
    if isinstance(whole, list) and not _is_words(whole):
        corpus.unit, rows = "row", list(enumerate(whole))
    elif whole is not None:
        rows = [(1, whole)]
    else:
        for number, line in enumerate(lines, 1):
            try:
                rows += [(number, json.loads(line))] if line.strip() else []
            except (ValueError, RecursionError):
                problem = f"{show(line.strip())} is not valid JSON. Mend the line."
                raise corpus.error(number, problem) from None
    key = None
    for place, row in rows:
        if isinstance(row, dict):
            key = key or next((name for name in ("words", "tokens") if name in row), None)
        words = row.get(key) if isinstance(row, dict) else row
        if not (isinstance(words, list) and _is_words(words)):
            raise corpus.error(
                place,
                f"this is JSON, but {show(row)} is not a list of words, and has none named "
                f"'words' or 'tokens'. {_export_advice(corpus.name)}",
            )
        if SURROGATE.search(text := " ".join(words)):
            raise corpus.error(place, f"{show(text)} holds a lone surrogate. Mend or remove it.")
        corpus.add(place, tidied(words))


def _is_words(items: list[object]) -> bool:
    return all(isinstance(item, str) for item in items)


def _export_advice(name: str) -> str:
    return (
        "If a column has sentences with spaces between their words, save it as text with: "
        f"wordspan tokenize {shell_quote(name)} -c COLUMN -o sentences.txt"
    )


def _refuse_tables(corpus: Corpus, head: list[str], place: int) -> None:
    first, is_several = show(head[0].strip(), 40), len(head) > 2
    if is_several and _mostly(_DICTIONARY_LINE.match, head):
        raise corpus.error(
            place,
            f"{first} is an entry of a dictionary, not a sentence. Pass a file that has a "
            "sentence on each line, with spaces between its words.",
        )
    header = _HEADER.match(head[0][:1000])
    has_header = header and len(head) > 1 and all(header[1] in line for line in head)
    has_labels = is_several and any(_mostly(row.search, head) for row in _TABLE_ROWS)
    # Tabs may separate words too, but then there are no spaces, and the lines differ in length.
    if len({line.count("\t") for line in head}) > 1 and not any(" " in line for line in head):
        return
    if format_of(corpus.name) == "csv" or has_header or has_labels:
        raise corpus.error(
            place,
            f"{first} is a row of a table, not a sentence. Write a sentence on each line, with "
            f"spaces between its words and nothing else. {_export_advice(corpus.name)}",
        )


def _read_positions(corpus: Corpus, lines: list[str]) -> None:
    """A character and its position in its word on each line, and a blank line after a sentence."""
    tagged: list[tuple[str, str]] = []
    for number, line in enumerate([*lines, "\n"], 1):
        if not (fields := line.split()):
            corpus.add(number - len(tagged), _words_by_position(tagged))
            tagged = []
            continue
        tag = re.split("[-_]", fields[-1])[0].upper()
        if tag not in _POSITIONS:
            raise corpus.error(
                number,
                f"{show(line.strip())} does not end in B, I, M, E or S. "
                + (
                    "Tags with O mark names, not words; pass a file in which every word is marked."
                    if tag == "O"
                    else "Mend the line."
                ),
            )
        # A tag alone is that of a space.
        tagged.append((fields[0] if len(fields) > 1 else " ", tag))


def _words_by_position(tagged: Iterable[tuple[str, str]]) -> list[str]:
    spaced = (" " * (tag in "BS") + text + " " * (tag in "ES") for text, tag in tagged)
    return "".join(spaced).split()


def without_tags(corpus: Corpus) -> Corpus:
    """The bare words of a corpus that is written as word/TAG. Any other is given back."""
    sample = [word for words in sample_of(corpus.sentences) for word in words[:10]]
    if len(sample) < 2 or not _mostly(_TAGGED_WORD.fullmatch, sample, 0.8):
        return corpus
    parts: dict[str, tuple[str, str]] = {}
    for word in dict.fromkeys(word for words in corpus.sentences for word in words):
        if not (match := _TAGGED_WORD.fullmatch(word)):
            raise corpus.error(
                corpus.place_of(word),
                f"{show(word)} has no tag, though the other words are written as word/TAG. Give "
                "it one, or remove them all.",
            )
        parts[word] = match[1], (match[2] or match[3]).upper()
    tags = {tag for _, tag in parts.values()}
    are_positions = "B" in tags and tags <= _POSITIONS
    bare = Corpus(corpus.name, corpus.unit)
    for place, words in zip(corpus.places, corpus.sentences, strict=True):
        tagged = map(parts.__getitem__, words[1:] if _PARAGRAPH_ID.fullmatch(words[0]) else words)
        bare.add(place, _words_by_position(tagged) if are_positions else [w for w, _ in tagged])
    if not bare.sentences:
        raise corpus.error(corpus.places[0], "there are ids of paragraphs, but no words. Add some.")
    return bare
