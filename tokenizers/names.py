"""Tokenizers by name, for ``get_tokenizer`` and the command line."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import wordspan
from wordspan.core.errors import OptionError, check_choice, did_you_mean

if TYPE_CHECKING:
    from wordspan.core.transform import Transform

# Each name's class, and the options that the name fixes.
TOKENIZERS: dict[str, tuple[str, dict[str, Any]]] = {
    "space": ("SimpleSpaceSplit", {}),
    "whitespace": ("WhitespaceTokenizer", {}),
    "char": ("UnicodeCharTokenizer", {}),
    "script": ("UnicodeScriptTokenizer", {}),
    "word": ("UnicodeWordTokenizer", {}),
    "grapheme": ("GraphemeTokenizer", {}),
    "sentence": ("SentenceTokenizer", {}),
    "regex": ("RegexTokenizer", {}),
    "wordpunct": ("RegexTokenizer", {"pattern": r"\w+|[^\w\s]+"}),
    "jieba": ("JiebaTokenizer", {}),
}


def options_of(name: str) -> list[str]:
    import inspect

    cls, fixed = TOKENIZERS[name]
    parameters = inspect.signature(wordspan._stored_class(cls)).parameters
    return [] if fixed else list(parameters)


def get_tokenizer(name: str | Callable[..., Any] | None = None, **options: Any) -> "Transform":
    """Make a tokenizer from its name. ``None`` is ``"space"``, and a function is adapted.

    >>> get_tokenizer("jieba", hmm=False)("我爱北京")
    ['我', '爱', '北京']
    """
    if callable(name):
        if options:
            raise OptionError(f"options ({', '.join(options)}) go with a name, not a callable.")
        return name if isinstance(name, wordspan.Transform) else wordspan.PythonTokenizer(name)
    name = "space" if name is None else name
    check_choice("the tokenizer", name, TOKENIZERS)
    known = options_of(name)
    for option in options:
        if option not in known:
            raise OptionError(
                f"the tokenizer {name!r} has no option {option!r}; "
                f"it takes {', '.join(known) or 'none'}.{did_you_mean(option, known)}"
            )
    cls, fixed = TOKENIZERS[name]
    tokenizer: Transform = wordspan._stored_class(cls)(**fixed, **options)
    return tokenizer
