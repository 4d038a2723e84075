"""A user's function as a tokenizer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from wordspan.columns.kinds import TOKENS
from wordspan.core.base_transform import Transform
from wordspan.core.errors import InputTypeError, show
from wordspan.core.plan import Plan, Request, RowPath
from wordspan.core.rows import as_text
from wordspan.core.type_hints import GivesTokens


@dataclass(frozen=True)
class PythonTokenizer(GivesTokens, Transform):
    """Adapt a function from a text to its tokens. It has no offsets.

    Args:
        tokenizer: Takes a ``str``, and gives a list or any iterable of ``str``.

    Returns:
        A transform that checks the function's results, and whose columns are lists of strings.

    Example:
        >>> import wordspan as ws
        >>> ws.PythonTokenizer(lambda text: text.split("|"))("a|b")
        ['a', 'b']
    """

    tokenizer: Callable[[str], Iterable[str]]

    def __post_init__(self) -> None:
        if not callable(self.tokenizer):
            raise InputTypeError(f"tokenizer is {show(self.tokenizer)}; pass a function.")

    def apply(self, text: str) -> list[str]:
        result: object = self.tokenizer(as_text(text, self))
        if isinstance(result, Iterable) and not isinstance(result, str | bytes):
            result = list(result)
            if all(isinstance(token, str | bytes) for token in result):
                return [as_text(token, self) for token in result]
        raise InputTypeError(
            f"the tokenizer function gave {show(result)} for {show(text)}; "
            "it must give a list of strings."
        )

    def __wordspan_plan__(self, request: Request) -> Plan:
        request.expect("string", deeper=False)
        return Plan((TOKENS,), self.apply, RowPath("Python, row by row (it is defined in Python)"))
