"""The flags that set a tokenizer's options, as ``tokenizers/names.py`` declares them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.options.flags import Command, Flags, OptionFlag, flag_group, given
from wordspan.core.errors import OptionError
from wordspan.tokenizers.names import TOKENIZERS, Flag, TokenizerName, checked_name, get_tokenizer

if TYPE_CHECKING:
    from wordspan import Transform


def _takers_by_spelling() -> dict[str, dict[TokenizerName, Flag]]:
    takers: dict[str, dict[TokenizerName, Flag]] = {}
    for name, declaration in TOKENIZERS.items():
        for flag in declaration.flags:
            takers.setdefault(flag.spelling, {})[name] = flag
    return takers


_TAKERS = _takers_by_spelling()


def _key(spelling: str) -> str:
    """The name under which click passes the flag's value."""
    return spelling.removeprefix("--").replace("-", "_")


def _help(takers: dict[TokenizerName, Flag]) -> str:
    names_by_help: dict[str, list[str]] = {}
    for name, flag in takers.items():
        names_by_help.setdefault(flag.help, []).append(name)
    return " ".join(f"{', '.join(names)}: {text}." for text, names in names_by_help.items())


def _click_option(takers: dict[TokenizerName, Flag]) -> Callable[[Any], Any]:
    flag = next(iter(takers.values()))
    value: dict[str, Any] = {"type": flag.parse, "metavar": flag.metavar, "multiple": flag.repeats}
    return click.option(
        flag.spelling,
        cls=OptionFlag,
        sets=[taken.option for taken in takers.values()],
        default=None,
        help=_help(takers),
        **(value if flag.constant is None else {"flag_value": flag.constant}),
    )


tokenizer_option_flags = flag_group(*map(_click_option, _TAKERS.values()))


def several_tokenizers_flags(defaults: Sequence[str]) -> Callable[[Command], Command]:
    """For the commands that set tokenizers side by side."""
    names = f"Repeatable: {', '.join(TOKENIZERS)}. Default: {', '.join(defaults)}."
    choice = click.option("-t", "--tokenizer", multiple=True, metavar="NAME", help=names)
    return flag_group(choice, tokenizer_option_flags)


def given_tokenizer_flags(flags: Flags) -> list[str]:
    return [spelling for spelling in _TAKERS if given(flags, _key(spelling))]


def build_tokenizers(names: Sequence[str], flags: Flags) -> list["Transform"]:
    """Each gets the flags that it takes. A flag that none takes is an error."""
    chosen = [checked_name(name) for name in names]
    for spelling in given_tokenizer_flags(flags):
        if _TAKERS[spelling].keys().isdisjoint(chosen):
            takers, others = (" or -t ".join(group) for group in (_TAKERS[spelling], chosen))
            raise OptionError(f"{spelling} is for -t {takers}, not for -t {others}.")
    return [_build(name, flags) for name in chosen]


def _build(name: TokenizerName, flags: Flags) -> "Transform":
    declaration, passed = TOKENIZERS[name], given_tokenizer_flags(flags)
    options = {}
    for flag in declaration.flags:
        if flag.spelling in passed:
            options[flag.option] = flags[_key(flag.spelling)]
        elif flag.is_required:
            raise OptionError(f"-t {name} needs {flag.spelling}: {flag.help}.")
    if declaration.from_flags:
        return declaration.from_flags(**options)
    return get_tokenizer(name, **options)
