"""Print docs/reference.md from the signatures and docstrings of the public names."""

import inspect
from collections.abc import Iterator
from typing import Any

import wordspan as ws

INTRODUCTION = """# Reference

Every public name, with its arguments. For each argument and an example, call `help(name)`,
or see "Arguments and examples" on the site. `tools/reference.py` makes this page from the
docstrings.
"""


def arguments(function: Any) -> str:
    parts, has_star = [], False
    for name, given in inspect.signature(function).parameters.items():
        if name == "self" or name.startswith("_"):
            continue
        if given.kind is given.KEYWORD_ONLY and not has_star:
            parts.append("*")
        has_star |= given.kind in (given.KEYWORD_ONLY, given.VAR_POSITIONAL)
        stars = {given.VAR_POSITIONAL: "*", given.VAR_KEYWORD: "**"}.get(given.kind, "")
        default = "" if given.default is given.empty else f"={given.default!r}"
        parts.append(stars + name + default.replace("<factory>", "…"))
    return f"({', '.join(parts)})"


def row(name: str, value: Any) -> str:
    is_plain = isinstance(value, property | ws.Transform) or value in (
        ws.Dataset,
        ws.Transform,
        ws.Tokenizer,
    )
    is_plain |= isinstance(value, type) and issubclass(value, BaseException)
    if value is ws.PATTERNS:
        return f"| `{name}` | Patterns by name: {', '.join(f'`{key}`' for key in value)}. |"
    summary = " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split()).replace("``", "`")
    cells = f"`{name}{'' if is_plain else arguments(value)}`", summary
    return f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in cells)} |"


def rows(name: str) -> Iterator[str]:
    value = getattr(ws, name)
    yield row(name, value)
    inherits = isinstance(value, type) and issubclass(value, ws.Transform)
    overrides = (*vars(ws.Transform), "spans") if inherits and value is not ws.Transform else ()
    overrides = ("apply",) if value is ws.Tokenizer else overrides
    owners = value.__bases__ if value is ws.Dataset else [value] * isinstance(value, type)
    for member in (member for owner in owners for member in vars(owner)):
        method = getattr(value, member, None)
        is_public = not member.startswith("_") and member not in overrides
        if is_public and (inspect.isroutine(method) or isinstance(method, property)):
            yield row(f"{name}.{member}", method)


def section_of(name: str) -> str:
    module = next(module for module, names in ws._PUBLIC.items() if name in names.split())
    if module == "core.errors":
        return "Errors"
    titles = {"tokenizers": "Tokenizers", "transforms": "Transforms", "dataset": "Datasets"}
    return titles.get(
        module.split(".")[0].replace("integrations", "dataset").replace("patterns", "tokenizers"),
        "The interface",
    )


if __name__ == "__main__":
    print(INTRODUCTION, end="")
    for title in ("The interface", "Tokenizers", "Transforms", "Datasets", "Errors"):
        print(f"\n## {title}\n\n| Name | |\n|---|---|")
        for name in ws.__all__:
            if section_of(name) == title:
                print(*rows(name), sep="\n")
