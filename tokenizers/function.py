"""A user's function as a tokenizer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from wordspan.core.errors import InputTypeError, show
from wordspan.core.kinds import TOKENS, Kind, Kinds
from wordspan.core.rows import as_text
from wordspan.core.transform import Transform


@dataclass(frozen=True)
class PythonTokenizer(Transform):
    """Adapt a function from a text to its tokens. It has no offsets.

    >>> PythonTokenizer(lambda text: text.split("|"))("a|b")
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

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (TOKENS,)
