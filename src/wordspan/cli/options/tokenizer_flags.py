"""The flags that set a tokenizer's options, as ``tokenizers/registry.py`` declares them."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.options.flags import Command, Flags, OptionFlag, flag_group, given, split_commas
from wordspan.cli.options.word_files import word_file
from wordspan.core.display import printable
from wordspan.core.errors import OptionError
from wordspan.tokenizers.registry import (
    TOKENIZERS,
    Flag,
    TokenizerName,
    checked_name,
    get_tokenizer,
    name_for_model,
)

if TYPE_CHECKING:
    from wordspan import Transform


def _takers_by_spelling() -> dict[str, dict[TokenizerName, Flag]]:
    takers: dict[str, dict[TokenizerName, Flag]] = {}
    for name, declaration in TOKENIZERS.items():
        for flag in declaration.flags:
            takers.setdefault(flag.spelling, {})[name] = flag
    return takers


_TAKERS = _takers_by_spelling()
_TYPED = "wordspan.tokenizer_flags"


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
    value |= {"callback": word_file} if flag.metavar == "FILE" else {}
    return click.option(
        flag.spelling,
        cls=OptionFlag,
        sets=[taken.option for taken in takers.values()],
        default=None,
        help=_help(takers),
        **(value if flag.constant is None else {"flag_value": flag.constant}),
    )


tokenizer_option_flags = flag_group(*map(_click_option, _TAKERS.values()))
one_tokenizer_flags = flag_group(
    click.option(
        "-t",
        "--tokenizer",
        metavar="NAME",
        help=f"{', '.join(TOKENIZERS)}. Default: that of --model, or else space.",
    ),
    tokenizer_option_flags,
)


def several_tokenizers_flags(defaults: Sequence[str]) -> Callable[[Command], Command]:
    """For the commands that set tokenizers side by side."""
    names = f"Repeatable: {', '.join(TOKENIZERS)}. Default: {', '.join(defaults)}."
    choice = click.option("-t", "--tokenizer", multiple=True, metavar="NAME", help=names)
    return flag_group(choice, tokenizer_option_flags)


def given_tokenizer_flags(flags: Flags) -> list[str]:
    return [spelling for spelling in _TAKERS if given(flags, _key(spelling))]


def chosen_tokenizer(flags: Flags) -> "Transform":
    name = flags["tokenizer"] or (name_for_model(flags["model"]) if flags["model"] else "space")
    _check_all_are_taken([name], flags)
    return _build(checked_name(name), flags)


def _check_all_are_taken(names: Sequence[str], flags: Flags) -> None:
    chosen = [checked_name(name) for name in names]
    for spelling in given_tokenizer_flags(flags):
        if _TAKERS[spelling].keys().isdisjoint(chosen):
            takers, others = (" or -t ".join(group) for group in (_TAKERS[spelling], chosen))
            raise OptionError(f"{spelling} is for -t {takers}, not for -t {others}.")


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


class SideBySide(click.Command):
    """A command with several ``-t``. It notes their flags in order, which click forgets."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        every = click.Command(None, params=[_repeatable(param) for param in self.params])
        values, _, order = every.make_parser(ctx).parse_args(list(args))
        typed = ((param, param.opts[-1]) for param in order if isinstance(param, click.Option))
        ctx.meta[_TYPED] = [
            (spelling, param.type_cast_value(ctx, [values[param.name].pop(0)])[0])
            for param, spelling in typed
            if spelling == "--tokenizer" or spelling in _TAKERS
        ]
        return super().parse_args(ctx, args)


def _repeatable(param: click.Parameter) -> click.Parameter:
    param = copy.copy(param)
    param.multiple = isinstance(param, click.Option)
    return param


def labelled_tokenizers(defaults: Sequence[str], flags: Flags) -> list[tuple[str, "Transform"]]:
    """A flag goes to all that take it, unless it or its tokenizer is given twice.

    Then it goes to the ``-t`` before it, and its value joins that tokenizer's label.
    """
    typed: list[tuple[str, Any]] = click.get_current_context().meta[_TYPED]
    names = split_commas(flags["tokenizer"] or defaults)
    counts, seen = Counter(spelling for spelling, _ in typed), 0
    own: list[dict[str, Any]] = [{} for _ in names]
    shared = dict(flags)
    for spelling, value in typed:
        if spelling == "--tokenizer":
            seen += len(split_commas([value]))
            continue
        takers = [name for name in names if name in _TAKERS[spelling]]
        repeats = next(iter(_TAKERS[spelling].values())).repeats
        if len(set(takers)) == len(takers) and (repeats or counts[spelling] == 1):
            continue
        if not seen or names[seen - 1] not in takers:
            raise OptionError(f"it is unclear whose {spelling} this is; put it after its own -t.")
        mine, key = own[seen - 1], _key(spelling)
        if key in mine and not repeats:
            raise OptionError(f"-t {names[seen - 1]} has {spelling} twice; repeat the -t too.")
        mine[key], shared[key] = (*mine.get(key, ()), value) if repeats else value, None
    _check_all_are_taken(names, shared)
    return [
        (_label(name, mine), _build(checked_name(name), shared | mine))
        for name, mine in zip(names, own, strict=True)
    ]


def _label(name: str, flags: Flags) -> str:
    words = [name]
    for key, value in flags.items():
        values = value if isinstance(value, tuple) else [value]
        words += [key.replace("_", "-")] if isinstance(value, bool) else map(str, values)
    return printable(" ".join(words[1:] if "model" in flags else words))
