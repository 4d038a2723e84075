"""Renders a model's chat template as ``transformers`` does, in Jinja's sandbox."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NoReturn

import jinja2
from jinja2.ext import Extension, loopcontrols
from jinja2.sandbox import ImmutableSandboxedEnvironment

from wordspan.core.errors import DataError, OptionError, option

Message = dict[str, Any]

# What a template's own generation marks give. No text that we take holds a lone surrogate.
OPEN, CLOSE = "\udc00", "\udc01"

_OWN_CHARACTERS, _GROWTH = 2**20, 8  # the output may have so many, and this times the chat's


class _GenerationMarks(Extension):
    tags = {"generation"}  # noqa: RUF012 (Jinja declares it so)

    def parse(self, parser: Any) -> Any:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        self.environment.has_marks = True  # type: ignore[attr-defined]
        marks = (
            jinja2.nodes.Output([jinja2.nodes.Name(name, "load")]) for name in ("_open", "_close")
        )
        return [next(marks).set_lineno(line), *body, next(marks).set_lineno(line)]


class _Sandbox(ImmutableSandboxedEnvironment):
    """One product or power could fill memory before any output is counted."""

    intercepted_binops = frozenset({"*", "**"})
    has_marks = False

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(x) if isinstance(x, str | list | tuple) else abs(x) for x in (left, right)]
        if (sizes[0] * sizes[1] if operator == "*" else max(sizes) ** 4) > _OWN_CHARACTERS:
            raise jinja2.TemplateError(f"its {operator} gives too large a value")
        return super().call_binop(context, operator, left, right)


def _raise_exception(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _to_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own filter would escape HTML."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


class ChatTemplate:
    def __init__(self, source: str, tokens: Mapping[str, str]) -> None:
        """``tokens`` has the variables ``bos_token``, ``eos_token`` and the like."""
        extensions = [_GenerationMarks, loopcontrols]
        sandbox = _Sandbox(trim_blocks=True, lstrip_blocks=True, extensions=extensions)
        sandbox.filters["tojson"] = _to_json
        try:
            self._template = sandbox.from_string(source)
        except (jinja2.TemplateSyntaxError, SyntaxError, RecursionError) as error:
            raise OptionError(
                f"the chat template is not valid Jinja (line {getattr(error, 'lineno', 1)}: "
                f"{error}). Pass a correct " + option("template") + "."
            ) from None
        self.has_marks = sandbox.has_marks
        self._variables = {
            **sandbox.globals,
            **tokens,
            **{"tools": None, "documents": None, "_open": OPEN, "_close": CLOSE},
            **{"raise_exception": _raise_exception, "strftime_now": datetime.now().strftime},
        }

    def render(self, messages: list[Message], size: int = 0, prompts: bool = False) -> str:
        """``size`` is the count of the messages' characters. ``prompts`` opens the next turn."""
        variables = {**self._variables, "messages": messages, "add_generation_prompt": prompts}
        room = limit = _OWN_CHARACTERS + _GROWTH * size + 1000 * len(messages)
        parts = []
        try:
            for part in self._template.root_render_func(
                self._template.new_context(variables, True)
            ):
                parts.append(part)
                if (room := room - len(part)) < 0:
                    raise jinja2.TemplateError(f"it gives more than {limit:,} characters")
        except MemoryError:
            raise
        except Exception as error:  # a template is code, and may raise anything
            raise DataError(
                f"the chat template failed ({str(error).rstrip('.')}). Mend the chat, or pass "
                "another " + option("template") + "."
            ) from None
        return "".join(parts)
