"""Renders a chat, and finds the assistant's turns in it.

Few templates mark those turns. So the chat is rendered once more, with a placeholder for each
answer. What stands between the placeholders must stand in the real text too, and the turns are
what is left. A turn runs from the end of the template's generation prompt through its end token.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from wordspan.core.errors import DataError, OptionError, option
from wordspan.core.rows import Cell
from wordspan.tokenizers.subword.added_tokens import AddedToken
from wordspan.tokenizers.subword.chat.messages import messages_in, translated
from wordspan.tokenizers.subword.chat.template import CLOSE, OPEN, ChatTemplate, Message

_PLACEHOLDER = "\udc02"
_ANSWER = {"role": "assistant", "content": _PLACEHOLDER}
_QUESTION = {"role": "user", "content": "\udc03"}
_FIRST_ESCAPE = 0xD800
_MARKS = re.compile(f"[{OPEN}{CLOSE}]")


class Turns:
    """
    Attributes:
        markers: By their texts, the special tokens, and other added ones that frame the turns.
        pattern: Finds them.
        escapes: For the first character of each, a lone surrogate that stands for it in a message.
    """

    def __init__(self, template: ChatTemplate, added: Mapping[int, AddedToken]) -> None:
        self._template = template
        try:
            asked, prompt = (template.render([_QUESTION], prompts=on) for on in (False, True))
            answered = template.render([_QUESTION, _ANSWER])
        except DataError as error:
            raise OptionError(*error.args) from None
        frame = answered
        with suppress(DataError):  # a last answer may get more, such as an empty line of thought
            frame = template.render([_QUESTION, _ANSWER, _QUESTION])
        self.markers = {
            token.content: (number, token)
            for number, token in added.items()
            if token.special or (token.content.strip() and token.content in frame)
        }
        longest_first = sorted(self.markers, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._firsts = sorted({text[0] for text in self.markers})
        self.escapes = {ord(first): _FIRST_ESCAPE + n for n, first in enumerate(self._firsts)}
        if len(self.escapes) > ord(OPEN) - _FIRST_ESCAPE:
            raise OptionError("the special tokens begin with too many characters for a chat model.")
        self._ending = re.compile(rf"\s*(?:{self.pattern.pattern})")
        self._has_end_token = bool(self._ending.match(answered.rpartition(_PLACEHOLDER)[2]))
        self._header = prompt.removeprefix(asked) if prompt.startswith(asked) else ""
        labelled: list[str] = []
        with suppress(DataError):
            labelled = self._parts([_QUESTION, _ANSWER], answered, 0)[1::2]
        if _PLACEHOLDER not in "".join(labelled):
            raise OptionError(*_not_located().args)

    def parts(self, chat: Cell) -> list[str]:
        """The rendered chat, cut so that the second part, the fourth and so on get labels.

        If a message spells a marker, the first characters of markers are escaped in all messages.
        """
        messages, all_text = messages_in(chat)
        if not messages:
            return []
        text = self._template.render(messages, len(all_text))
        if any(first in all_text for first in self._firsts):
            safe = [translated(m, self.escapes) | {"role": m["role"]} for m in messages]
            safe_text = self._template.render(safe, len(all_text))
            if self.pattern.findall(text) != self.pattern.findall(safe_text):
                messages, text = safe, safe_text
        return self._parts(messages, text, len(all_text))

    def _parts(self, messages: list[Message], text: str, size: int) -> list[str]:
        answers = [message for message in messages if message["role"] == "assistant"]
        if self._template.has_marks:
            parts = _MARKS.split(text)
            if _MARKS.findall(text) != [OPEN, CLOSE] * (len(parts) // 2) or (
                answers and not parts[1:]
            ):
                raise _not_located()
            return parts
        bare = [_ANSWER if message["role"] == "assistant" else message for message in messages]
        between = self._template.render(bare, size).split(_PLACEHOLDER)
        if len(between) != len(answers) + 1:
            raise _not_located()
        parts, done = [], 0
        for number, anchor in enumerate(between):
            end_token = 0
            if number and self._has_end_token and (ending := self._ending.match(anchor)):
                anchor = anchor.lstrip()
                end_token = len(ending[0].lstrip())
            if number < len(answers):
                anchor = anchor[: max(self._start_of_turn(anchor), end_token)]
            if not number:
                place = 0 if text.startswith(anchor) else -1
            elif number == len(answers):
                place = len(text) - len(anchor) if text.endswith(anchor, done) else -1
            else:
                # Without end tokens, an answer may quote what follows it.
                answer = "" if end_token else (answers[number - 1]["content"] or "").strip()
                place = text.find(anchor, max(text.find(answer, done), done) + len(answer))
            if place < 0:
                raise _not_located()
            parts += [text[done : place + end_token]] * bool(number)
            parts.append(anchor[end_token:])
            done = place + len(anchor)
        return parts

    def _start_of_turn(self, before: str) -> int:
        """What follows the generation prompt is for the model to write, be it only a space."""
        if self._header.strip() and (place := before.rfind(self._header)) >= 0:
            return place + len(self._header)
        return len(before.rstrip(" "))


def _not_located() -> DataError:
    return DataError(
        "the assistant's turns cannot be located in what the chat template gives. Pass a "
        + option("template")
        + " that has {% generation %} and {% endgeneration %} around each of them."
    )
