"""Tokenizers by name, for ``get_tokenizer`` and the command line."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import wordspan
from wordspan.core.errors import OptionError, check_choice, did_you_mean

if TYPE_CHECKING:
    from wordspan.core.transform import Transform


def _bert(name_or_path: str | None = None, **options: Any) -> "Transform":
    if name_or_path is not None and not options:
        return wordspan.BertTokenizer.from_pretrained(name_or_path)
    if name_or_path is not None or "vocab" not in options:
        raise OptionError("the tokenizer 'bert' takes either name_or_path=, or vocab= and options.")
    return wordspan.BertTokenizer(**options)


def _basic_english() -> "Transform":
    from wordspan.tokenizers.presets import basic_english

    return basic_english()


# Each name's class or function, and the options that the name fixes.
TOKENIZERS: dict[str, tuple[str | Callable[..., "Transform"], dict[str, Any]]] = {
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
    "basic_english": (_basic_english, {}),
    "basic": ("BasicTokenizer", {}),
    "wordpiece": ("WordpieceTokenizer", {}),
    "bert": (_bert, {}),
    "sentencepiece": ("SentencePieceTokenizer", {}),
    "huggingface": ("HuggingFaceTokenizer", {}),
}


def _maker(name: str) -> Callable[..., "Transform"]:
    maker = TOKENIZERS[name][0]
    return wordspan._stored_class(maker) if isinstance(maker, str) else maker


def options_of(name: str) -> dict[str, bool]:
    """The options that a name takes, and whether each is required."""
    from inspect import signature

    if name == "bert":
        return dict.fromkeys(["name_or_path", *signature(wordspan.BertTokenizer).parameters], False)
    parameters = {} if TOKENIZERS[name][1] else dict(signature(_maker(name)).parameters)
    return {option: given.default is given.empty for option, given in parameters.items()}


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
    for option, is_required in known.items():
        if is_required and option not in options:
            raise OptionError(f"the tokenizer {name!r} needs {option}=.")
    return _maker(name)(**TOKENIZERS[name][1], **options)
