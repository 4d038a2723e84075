"""Which column of a table holds the text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from wordspan.cli.display.terminal import say
from wordspan.core.errors import ColumnError, DataError, show
from wordspan.io.schema.column_choice import find_column, listed

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 1000, 200
_LABEL_LENGTH, _LABEL_REPEATS, _MOST_LABELS = 30, 4, 50

_MONTH_OR_DAY = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|(?:mon|fri|sun)(?:day)?"
    r"|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|sat(?:urday)?|[ap]m|utc|gmt|[pmce][sd]t)\b"
)
_NUMBER_OR_DATE = re.compile(
    rf"(?=.*\d)(?:[\d\W年月日时時分秒]|(?<=\d)(?:[tze]|st|nd|rd|th)|{_MONTH_OR_DAY})++", re.I
)
# One run of ASCII that is more than a word: an id, an address or a file's name.
_CODE = re.compile(r"(?=.*(?:[\d_@/]|\w\.\w))[!-~]+")
# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_PHRASE = re.compile(r"\S\s+\S|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u9fff，！？]{4}")


def choose_column(wanted: str | None, sample: Any, is_chat: bool = False) -> str:
    """``sample`` is the first batch with rows, or an empty one if there is none."""
    names: list[str] = sample.schema.names
    if not names:
        return wanted or "text"
    if wanted is not None:
        return find_column(wanted, names)
    if len(names) == 1 or not len(sample):
        return names[0]
    plausible = _chat_columns(sample) if is_chat else plausible_columns(sample)
    if len(plausible) != 1:
        hint = f" Text seems to be in {listed(plausible)}." if plausible else ""
        if not plausible and (chats := _chat_columns(sample)):
            hint = f" For the messages in {listed(chats)}, use tokenize --chat."
        raise ColumnError(f"the columns are {listed(names)}; choose one with -c.{hint}")
    say(f"note: using the column {show(plausible[0])}; -c chooses another.")
    return plausible[0]


def plausible_columns(sample: Any) -> list[str]:
    """The columns of phrases or, if there are none, those of single words."""
    phrases, words = [], []
    for name, column in _typed_columns(sample):
        cells = _sampled_strings(column)
        texts = [c for c in cells if not (_NUMBER_OR_DATE.fullmatch(c) or _CODE.fullmatch(c))]
        if 2 * len(texts) > len(cells) and not _are_labels(cells):
            words.append(name)
            if 4 * sum(bool(_PHRASE.search(text)) for text in texts) >= len(cells):
                phrases.append(name)
    return phrases or words


def _chat_columns(sample: Any) -> list[str]:
    records = re.compile(r"list<\w+: struct<(.*, )?(role|from): ")
    return [name for name, column in _typed_columns(sample) if records.search(str(column.type))]


def _typed_columns(sample: Any) -> Iterator[tuple[str, Any]]:
    """A column that is kept as JSON text shows its values, if they have one type."""
    from wordspan.io.json.columns import typed_json

    for name, column in zip(sample.schema.names, sample.columns, strict=True):
        with suppress(DataError):
            yield name, typed_json(column, name)


def _sampled_strings(column: Any) -> list[str]:
    if "string" not in str(column.type):
        return []
    cells = (column[row].as_py() for row in range(0, len(column), len(column) // _SAMPLE_ROWS + 1))
    return [c.strip()[:_SAMPLE_CHARACTERS] for c in cells if isinstance(c, str) and c.strip()]


def _are_labels(cells: list[str]) -> bool:
    distinct = set(cells)
    is_repetitive = len(distinct) <= min(_MOST_LABELS, len(cells) / _LABEL_REPEATS)
    return is_repetitive and max(map(len, distinct)) <= _LABEL_LENGTH
