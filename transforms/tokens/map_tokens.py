"""A user's function on each token."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from wordspan.columns.lists import Column
from wordspan.columns.strings import Coded, Texts
from wordspan.core.base_transform import Transform
from wordspan.core.errors import InputTypeError, option, show
from wordspan.core.plan import Plan, Request, innermost, kernel
from wordspan.core.rows import Cell
from wordspan.core.values import check_wrapping
from wordspan.transforms.text.plans import each_text


@dataclass(frozen=True)
class MapTokens(Transform):
    """Put each token through a function, which a column calls once for each distinct token.

    Unlike a plain function in ``Compose``, it keeps the tokens' spans and tags, and the steps
    after it stay on the column path. It runs on one thread.

    Args:
        function: From a ``str`` to a ``str``. It must give the same result for the same token.

    Returns:
        A transform of a token, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.Compose([ws.SimpleSpaceSplit(), ws.MapTokens(str.title)]).with_offsets()("to be")
        (['To', 'Be'], [0, 3], [2, 5])
    """

    function: Callable[[str], str]

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputTypeError(
                option("function") + f" is {show(self.function)}; pass a function."
            )
        check_wrapping(self)

    def apply(self, tokens: Cell) -> Cell:
        return each_text(self.__checked, tokens, self)

    def __checked(self, token: str) -> str:
        result = self.function(token)
        if not isinstance(result, str):
            raise InputTypeError(
                f"the function of MapTokens gave {show(result)} for {show(token)}; it must give a "
                "str. For other results use Each(function)."
            )
        return result

    def __wordspan_plan__(self, request: Request) -> Plan:
        def column(tokens: Column) -> Column:
            distinct, codes = tokens.strings.distinct()
            return tokens.holding(
                Coded(Texts.pack(list(map(self.function, distinct.tolist()))), codes)
            )

        kind = request.expect("string")
        path = kernel("hash table", column, ", and the function on each distinct token")
        return innermost(
            kind,
            0,
            kind._replace(item="string"),
            self.apply,
            lambda token: token.holding(self.__checked(token.value)),
            replace(path, calls_user=True),
        )
