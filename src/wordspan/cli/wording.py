"""The library's messages name keyword arguments; here the same options are flags."""

import re
import shlex

_RENAMED = {
    "format": "--input-format",
    "delimiter": "--input-delimiter",
    "input_columns": "-c",
    "output_columns": "--output-column",
    "name_or_path": "--model",
    "types": "--type",
    "keep_words": "--keep-word",
    "keep_patterns": "--keep-pattern",
}
_ALIKE = (
    "encoding errors timeout pattern delim_pattern keep_delim_pattern skip_rows column_names "
    "sheet unit unknown_token escape_formulas mode user_dict"
)
_FLAGS = _RENAMED | {name: "--" + name.replace("_", "-") for name in _ALIKE.split()}
_PHRASES = {
    "give Lookup an unknown_token=": "pass --unknown-token",
    "add it to special_tokens when": "add it with --special-token when",
    "but column_names has": "but --column-names has",
}

_NAME = "|".join(_FLAGS)
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# What ``show`` cuts short has no closing quote.
_CUT_STRING = r"""'(?:[^']|(?<=\\)'){58}…|"(?:[^"]|(?<=\\)"){58}…"""
_PART = re.compile(
    rf"""(?<!\w)(?:{_CUT_STRING}|{_STRING})
    | (?P<phrase>{"|".join(map(re.escape, _PHRASES))})
    | ^(?P<subject>{_NAME})(?=\ (?:is\ |['"]))
    | (?<!\S)(?P<keyword>{_NAME})=
      (?: \{{(?P<column>{_STRING}):\ (?:'(?P<type>\w+)'|\.\.\.)\}}
        | '(?P<text>[^']+)' | (?P<number>\d+) | True | (?P<list>\[\.\.\.\]) )?
      (?=[.,;]?(?:\s|$))""",
    re.VERBOSE,
)


def with_flags(message: str) -> str:
    """``message`` with flags for keywords. Quoted text and paths are the user's, and stay."""
    return _PART.sub(_reword, message)


def _reword(match: re.Match[str]) -> str:
    if match["phrase"]:
        return _PHRASES[match["phrase"]]
    name = match["subject"] or match["keyword"]
    if not name:
        return match[0]
    if match["column"]:
        value = shlex.quote(f"{match['column'][1:-1]}={match['type'] or 'TYPE'}")
    else:
        value = "NAME,NAME" if match["list"] else match["text"] or match["number"] or ""
    return f"{_FLAGS[name]} {value}".rstrip()
