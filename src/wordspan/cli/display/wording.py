"""The library's messages mention keyword arguments; here the same options are flags."""

import click

from wordspan.cli.options.flags import OptionFlag
from wordspan.core.errors import Mention, Phrase, message_of
from wordspan.core.windows import shell_quote


def with_flags(error: BaseException, command: click.Command) -> str:
    """The message of an error or a warning. An option that ``command`` lacks stays as it is."""
    flags = _flags_by_option(command)
    words = []
    for part in message_of(error).parts:
        if isinstance(part, Mention):
            words.append(_as_typed(flags[part.name], part) if part.name in flags else part.python)
        else:
            words.append(part.command_line if isinstance(part, Phrase) else part)
    return "".join(words)


def _flags_by_option(command: click.Command) -> dict[str, click.Option]:
    flags = [flag for flag in command.params if isinstance(flag, click.Option)]
    # A declaration outranks a name: the readers' format is --input-format, not --format.
    declared = {name: flag for flag in flags if isinstance(flag, OptionFlag) for name in flag.sets}
    return {**{str(flag.name): flag for flag in flags}, **declared}


def _as_typed(flag: click.Option, mention: Mention) -> str:
    spelling, value = flag.opts[0], mention.value
    if value is ...:
        return spelling
    if flag.is_flag:
        if flag.secondary_opts:
            return spelling if value else flag.secondary_opts[0]
        turns_on = flag.flag_value is not False
        return spelling if value == turns_on else f"no {spelling}"
    if value is None:
        return f"{spelling} none"
    if value == [...]:
        return f"{spelling} {flag.metavar}"
    if isinstance(value, dict):
        placeholder = str(flag.metavar).rpartition("=")[2]
        value = [f"{key}={placeholder if item is ... else item}" for key, item in value.items()]
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{spelling} {shell_quote(str(item))}" for item in values)
