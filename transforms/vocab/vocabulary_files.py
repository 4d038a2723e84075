"""The lines of a vocabulary file. A token's id is its line, so none is stripped or dropped."""

from collections.abc import Sequence

from wordspan.core.errors import DataError, keyword, phrase, show, warn
from wordspan.io.words.word_files import COUNTED, count_separator, without_quotes

Lines = Sequence[str | None]  # None is a skipped line, whose id stays unused


def tokens_in(name: str, lines: Lines, delimiter: str) -> Lines:
    """The token of each line. Blank lines at the end are not tokens."""
    lines = list(lines)
    while lines and lines[-1] == "":
        lines.pop()
    if not any(lines):
        raise DataError(f"{name} holds no token; write one on each line.")
    if len(set(lines)) > 2 and all(line.endswith(" ") for line in lines if line) and not delimiter:
        lines = [line and (line.rstrip(" ") or line) for line in lines]
    end = delimiter or count_separator([line for line in lines if line])
    tokens: Lines = (
        [line and (line.partition(end)[0] or line[: len(end)] * (not delimiter)) for line in lines]
        if end
        else lines
    )
    tokens = without_quotes(tokens)
    if doubt := _unlikely_token(tokens, bool(end)):
        raise DataError(f"{name}, " + doubt)
    return _at_stated_ids(name, lines, tokens, end) if end and not delimiter else tokens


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


def _at_stated_ids(name: str, lines: Lines, tokens: Lines, end: str) -> Lines:
    """The numbers beside the tokens are counts, unless they run from 0 or 1 with no gap."""
    fields = [line[1:].split(end)[1].strip() for line in lines if line and end in line[1:]]
    if len(fields) < len(lines) or not all(f.isdecimal() and len(f) < 11 for f in fields):
        return tokens
    numbers = list(map(int, fields))
    if sorted(numbers) == list(range(len(numbers))):
        return [token for _, token in sorted(zip(numbers, tokens, strict=True))]
    if sorted(numbers) == list(range(1, len(numbers) + 1)) and numbers != sorted(numbers)[::-1]:
        raise DataError(
            f"{name}, line 1: the number in {show(lines[0])} may be a count or an id. For ids, "
            "save the tokens as a JSON dict. For counts: " + _advice(end)
        )
    return tokens


def _unlikely_token(tokens: Lines, are_cut: bool) -> str:
    """A doubt about the first token that a tokenizer will hardly ever give."""
    words = {at: token for at, token in enumerate(tokens, 1) if token and not token.isspace()}

    def doubt(line: int, problem: str, advice: str) -> str:
        return f"line {line}: the token {show(words[line])} {problem}. " + advice

    if not are_cut:
        if tabbed := next((at for at, word in words.items() if "\t" in word.strip()), None):
            return doubt(tabbed, "has a tab in it, so it will hardly match", _advice("\t"))
        # "Windows 10" and "1,000" are tokens, so it takes most of the lines to raise a doubt.
        counted = {at: m[2] for at, w in words.items() if (m := COUNTED.fullmatch(w))}
        if len(counted) > max(1, len(words) / 2):
            line, delimiter = next(iter(counted.items()))
            return doubt(line, "seems to end in a count, as most lines do", _advice(delimiter))
    if spaced := next((at for at, word in words.items() if word != word.strip(" \t\xa0")), None):
        advice = "Remove the space or, if it is meant, save the tokens as a JSON list."
        return doubt(spaced, "has a space around it", advice)
    return ""
