"""The messages of a chat, checked, in the one form that templates take."""

from collections.abc import Mapping
from typing import Any

from wordspan.core.errors import DataError, InputTypeError, show
from wordspan.core.rows import Cell, is_null, to_plain
from wordspan.tokenizers.subword.model_tokenizer import checked_text

_OWN_ROLES = ("system", "user", "assistant", "tool", "developer", "ipython")
# ShareGPT's names. Any other is refused, since a misspelt assistant would get no labels.
_ROLES = {
    **{role: role for role in _OWN_ROLES},
    **{"human": "user", "gpt": "assistant", "observation": "tool"},
}
_FORM = "a list of messages such as {'role': 'user', 'content': 'Hello'}"


def messages_in(chat: Cell) -> tuple[list[dict[str, Any]], str]:
    """The messages, and all their text."""
    if not isinstance(chat, list | tuple):
        fix = (
            " Parse it with json.loads first." if isinstance(chat, str) and chat[:1] == "[" else ""
        )
        raise InputTypeError(f"ChatInputs takes {_FORM}, not {show(chat)}.{fix}")
    messages, texts = [], list[Any]()
    for number, given in enumerate(chat):
        if type(given) is not dict and not isinstance(given, Mapping):
            raise InputTypeError(
                f"ChatInputs takes {_FORM}, but message {number} is {show(given)}. For many chats "
                "use .batch(chats)."
            )
        message = dict(given) if len(given) == 2 else _plain(given)
        if "role" not in message and "from" in message:
            message["role"], message["content"] = message.pop("from"), message.pop("value", None)
        role, content = message.get("role"), message.get("content")
        if not isinstance(role, str) or role not in _ROLES:
            raise DataError(
                f"message {number} has the role {show(role)}; give it one of {', '.join(_ROLES)}."
            )
        if not isinstance(content, str) and not (content is None and "tool_calls" in message):
            raise DataError(f"message {number} has the content {show(content)}; give it a text.")
        message["role"], message["content"] = _ROLES[role], content
        messages.append(message)
        texts += [content] if len(message) == 2 else strings_in(message)
    return messages, checked_text("".join(texts), "ChatInputs")


def _plain(value: Any) -> Any:
    """Arrow gives each record all the keys of its column, and a template would act on them."""
    value = to_plain(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items() if not is_null(item)}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def strings_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        inner = [*value, *value.values()] if isinstance(value, dict) else value
        return [text for item in inner for text in strings_in(item)]
    return [value] if isinstance(value, str) else []


def translated(value: Any, table: Mapping[int, int]) -> Any:
    """Every text in a message's values, with these characters replaced."""
    if isinstance(value, dict):
        return {translated(key, table): translated(item, table) for key, item in value.items()}
    if isinstance(value, list):
        return [translated(item, table) for item in value]
    return value.translate(table) if isinstance(value, str) else value
