"""The lines of a vocabulary file. A token's id is its line, so none is stripped or dropped."""

import re
from collections.abc import Sequence

from wordspan.core.errors import DataError, keyword, phrase, show, warn
from wordspan.io.words.word_files import NUMBER, has_counts_after_tabs

Lines = Sequence[str | None]  # None is a skipped line, whose id stays unused

_COUNT_AFTER_OTHER = re.compile(rf"[^ ,;]+([ ,;]) *{NUMBER} *")


def tokens_in(name: str, lines: Lines, delimiter: str) -> Lines:
    """The token of each line. Blank lines at the end are not tokens."""
    lines = list(lines)
    while lines and lines[-1] == "":
        lines.pop()
    if not any(lines):
        raise DataError(f"{name} holds no token; write one on each line.")
    has_counts = not delimiter and has_counts_after_tabs([line for line in lines if line])
    end = "\t" if has_counts else delimiter
    tokens = [line and line.partition(end)[0] for line in lines] if end else lines
    if doubt := (has_counts and _other_ids(lines)) or _unlikely_token(tokens, bool(end)):
        warn(f"{name}, " + doubt)
    return tokens


def ids_by_place(name: str, tokens: Lines) -> dict[str, int]:
    """A repeated token has the id of its last place, as in Hugging Face's libraries."""
    ids = {token: place for place, token in enumerate(tokens) if token is not None}
    lost = [(at, token) for at, token in enumerate(tokens) if token is not None and ids[token] > at]
    if lost:
        place, token = lost[0]
        warn(
            f"{name} repeats {show(token)}, which gets the id {ids[token]} of its last place and "
            f"not {place}. Repeats leave {len(lost)} id(s) unused: there are {len(ids)} tokens, "
            f"but ids go up to {max(ids.values())}."
        )
    return ids


def _advice(delimiter: str) -> str:
    return phrase(
        python=f"Pass {keyword('delimiter', delimiter)} to end each token there.",
        command_line="Leave only the token on each line of the file.",
    )


def _other_ids(lines: Lines) -> str:
    """A doubt, if the numbers after the tabs look like ids that are not the lines' own."""
    fields = {at: line.split("\t")[1].strip() for at, line in enumerate(lines) if line}
    if not all(field.isdecimal() and len(field) < 11 for field in fields.values()):
        return ""
    numbers = list(map(int, fields.values()))
    are_falling_counts = numbers == sorted(numbers, reverse=True) and numbers[-1] > 0
    if are_falling_counts or len(set(numbers)) < len(numbers) or numbers == list(fields):
        return ""
    at = next(at for at, field in fields.items() if int(field) != at)
    return (
        f"line {at + 1}: {show(lines[at])} gets the id {at}, by its line. If the numbers in the "
        "file are ids, save the tokens and their ids as a JSON dict."
    )


def _unlikely_token(tokens: Lines, are_cut: bool) -> str:
    """A doubt about the first token that a tokenizer will hardly ever give."""
    words = {at: token for at, token in enumerate(tokens, 1) if token and not token.isspace()}

    def doubt(line: int, problem: str, advice: str) -> str:
        return f"line {line}: the token {show(words[line])} {problem}. " + advice

    if not are_cut:
        if tabbed := next((at for at, word in words.items() if "\t" in word.strip()), None):
            return doubt(tabbed, "has a tab in it, so it will hardly match", _advice("\t"))
        # "Windows 10" and "1,000" are tokens, so it takes most of the lines to raise a doubt.
        counted = {at: m[1] for at, w in words.items() if (m := _COUNT_AFTER_OTHER.fullmatch(w))}
        if len(counted) > max(1, len(words) / 2):
            line, delimiter = next(iter(counted.items()))
            return doubt(line, "seems to end in a count, as most lines do", _advice(delimiter))
    if spaced := next((at for at, word in words.items() if word != word.strip(" \t\xa0")), None):
        advice = "Remove the space from the file if it is not meant."
        return doubt(spaced, "keeps the space around it, and matches only with that", advice)
    return ""
