"""Clear errors for a built-in transform that is made with the arguments of another library."""

import inspect
from collections.abc import Mapping, Sequence

from wordspan.core.errors import InputTypeError, did_you_mean, show

_OFFSETS = "For offsets, call .with_offsets('byte') on it, which counts as MindSpore does."
_FOR_MINDSPORE = {
    "JiebaTokenizer": "MindSpore's hmm_path and mp_path are not needed, as jieba's own are read.",
    "RegexTokenizer": "MindSpore's first two are delim_pattern and keep_delim_pattern.",
}


def check_arguments(cls: type, positional: Sequence[object], named: Mapping[str, object]) -> None:
    code = getattr(cls.__init__, "__code__", (lambda self: None).__code__)  # type: ignore[misc]
    if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        return
    name, most = cls.__name__, code.co_argcount - 1
    options = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    for key in named:
        if key == "with_offsets":
            raise InputTypeError(f"{name} has no option with_offsets. {_OFFSETS}")
        if key not in options:
            hint = f" {_FOR_MINDSPORE['JiebaTokenizer']}" * (key in ("hmm_path", "mp_path"))
            raise InputTypeError(
                f"{name} has no option {key!r}; it has {', '.join(options) or 'none'}."
                + (hint or did_you_mean(key, options))
            )
    if extra := positional[most:]:
        hints = [f"Pass these by name: {', '.join(options[most:])}."] if options[most:] else []
        hints += [_FOR_MINDSPORE[name]] if name in _FOR_MINDSPORE else []
        hints += (
            [_OFFSETS] if extra[-1] is True and (hasattr(cls, "spans") or "Token" in name) else []
        )
        if not options and isinstance(extra[0], str):
            hints.append(f"To run it on a text, call {name}()(text).")
        raise InputTypeError(
            f"{name} takes {most or 'no'} argument(s) by position, but got {show(extra[0])}"
            f"{' too' * bool(most)}. {' '.join(hints) or 'Leave it out.'}"
        )
