"""Every tokenizer that has a name, declared once for ``get_tokenizer`` and the command line.

To add one, give it an entry in ``TOKENIZERS``, and tell type checkers its name in
``TokenizerName``. ``wordspan --help`` reads this module, so it imports no tokenizer.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal, cast

import wordspan
from wordspan.core.errors import OptionError, check_choice, did_you_mean, keyword
from wordspan.io.words.word_files import as_path
from wordspan.tokenizers import makers

if TYPE_CHECKING:
    from wordspan.core.base_transform import Transform

Maker = Callable[..., "Transform"]

TokenizerName = Literal[
    "space",
    "whitespace",
    "char",
    "script",
    "word",
    "grapheme",
    "sentence",
    "chunk",
    "regex",
    "wordpunct",
    "jieba",
    "segment",
    "cjk",
    "matcher",
    "basic_english",
    "treebank",
    "tweet",
    "toktok",
    "moses",
    "spacy",
    "basic",
    "wordpiece",
    "bert",
    "sentencepiece",
    "huggingface",
    "tiktoken",
]


@dataclass(frozen=True)
class Flag:
    """How the command line sets one option.

    Tokenizers may share a spelling, each with its own ``option``, ``help`` and ``is_required``.

    Attributes:
        help: A phrase, which ``--help`` puts after the names of the tokenizers.
        metavar: What ``--help`` calls the value.
        parse: Turns what is typed into the value.
        constant: Makes the flag a switch, which takes no value and sets this one.
        repeats: The flag may be given several times, and the option gets all the values.
    """

    spelling: str
    option: str
    help: str
    metavar: str | None = None
    parse: Callable[[str], object] = str
    constant: bool | None = None
    repeats: bool = False
    is_required: bool = False


@dataclass(frozen=True)
class Declaration:
    """What a tokenizer's name stands for.

    Attributes:
        maker: A function, or the name of a public class, which is imported on first use.
            Its parameters are the tokenizer's options.
        flags: The options that the command line can set.
        more_options_from: The public class to which ``maker`` passes its ``**options``.
        from_flags: What the command line calls in place of ``maker``, if it must do more, such
            as read a file.
    """

    maker: str | Maker
    flags: Sequence[Flag] = ()
    more_options_from: str | None = None
    from_flags: Maker | None = None

    def options(self) -> dict[str, bool]:
        """Each option, and whether it is required."""
        options = {
            name: parameter.default is parameter.empty
            for name, parameter in signature(_loaded(self.maker)).parameters.items()
            if parameter.kind is not parameter.VAR_KEYWORD
        }
        if self.more_options_from:
            options |= dict.fromkeys(signature(_loaded(self.more_options_from)).parameters, False)
        return options


def _loaded(maker: str | Maker) -> Maker:
    loaded: Maker = getattr(wordspan, maker) if isinstance(maker, str) else maker
    return loaded


def _model_flag(option: str, help: str) -> Flag:
    return Flag("--model", option, help, "NAME_OR_PATH", is_required=True)


_KEEP_WHITESPACE = Flag("--keep-whitespace", "keep_whitespace", "keep it as tokens", constant=True)
_LANGUAGE = Flag("--language", "language", "a code such as fr (default: en)", "NAME")
_SPECIAL_TOKENS = Flag(
    "--special-tokens",
    "special_tokens",
    "whether their spelling in the input gives them (default: text)",
    "match|text",
)
_HUB_FLAGS = [
    Flag("--revision", "revision", "the model's branch, tag or commit", "NAME"),
    Flag("--subfolder", "subfolder", "where in the model its tokenizer lies", "NAME"),
]
_USER_DICT = Flag("--user-dict", "user_dict", "more words", "FILE", parse=as_path, repeats=True)
_KEEP_PATTERN = Flag(
    "--keep-pattern", "keep_patterns", "or a name such as url or date", "REGEX", repeats=True
)

TOKENIZERS: dict[TokenizerName, Declaration] = {
    "space": Declaration("SimpleSpaceSplit"),
    "whitespace": Declaration("WhitespaceTokenizer"),
    "char": Declaration("UnicodeCharTokenizer"),
    "script": Declaration(
        "UnicodeScriptTokenizer",
        [
            _KEEP_WHITESPACE,
            Flag("--join-marks", "join_marks", "keep marks in words", constant=True),
        ],
    ),
    "word": Declaration(
        "UnicodeWordTokenizer",
        [
            _KEEP_WHITESPACE,
            Flag(
                "--segment", "segment", "cut Han, kana and Thai into words (default)", constant=True
            ),
            Flag("--no-segment", "segment", "use Unicode's rules alone", constant=False),
        ],
    ),
    "grapheme": Declaration("GraphemeTokenizer"),
    "sentence": Declaration(
        "SentenceTokenizer",
        [Flag("--language", "language", "auto, the default, or en, zh, ja or none", "NAME")],
        from_flags=makers.sentences_from_flags,
    ),
    "chunk": Declaration(
        "Chunker",
        [
            Flag("--size", "size", "the most in a passage", "N", parse=int, is_required=True),
            Flag("--overlap", "overlap", "the most to repeat", "N", parse=int),
            Flag("--model", "tokenizer", "count its tokens, not characters", "NAME_OR_PATH"),
        ],
        from_flags=makers.chunker_from_flags,
    ),
    "regex": Declaration(
        "RegexTokenizer",
        [
            Flag("--pattern", "pattern", "what a token is", "REGEX"),
            Flag("--delim-pattern", "delim_pattern", "what lies between", "REGEX"),
            Flag("--keep-delim-pattern", "keep_delim_pattern", "the delimiters to keep", "REGEX"),
            Flag(
                "--group", "group", "the token is this group", "N|NAME", parse=makers.number_or_name
            ),
            Flag("--timeout", "timeout", "seconds per row, off the kernel", parse=float),
        ],
    ),
    "wordpunct": Declaration(makers.wordpunct),
    "jieba": Declaration(
        "JiebaTokenizer",
        [
            Flag("--mode", "mode", "precise, full or search", "NAME"),
            Flag("--no-hmm", "hmm", "use the dictionary alone", constant=False),
            Flag("--dictionary", "dictionary", "another main dictionary", "FILE"),
            _USER_DICT,
            Flag(
                "--keep-word", "keep_words", "a word that always stays whole", "WORD", repeats=True
            ),
            _KEEP_PATTERN,
            Flag("--keep-runs", "keep_runs", "keep other scripts whole", constant=True),
            Flag("--allow-pos", "allow_pos", "only these tags, as in n*,v", "TAGS", repeats=True),
        ],
        from_flags=makers.jieba_from_flags,
    ),
    "segment": Declaration(
        "WordSegmenter",
        [
            Flag(
                "--model", "model", "auto, zh, ja, th, or a file that train wrote", "NAME_OR_PATH"
            ),
            _USER_DICT,
            _KEEP_PATTERN,
        ],
    ),
    "cjk": Declaration("CjkBigramTokenizer"),
    "matcher": Declaration(
        "Matcher",
        [
            Flag(
                "--rule",
                "rules",
                "LABEL=REGEX, LABEL=@FILE of words, or a name such as email",
                "RULE",
                repeats=True,
                is_required=True,
            ),
            Flag("--ignore-case", "ignore_case", "match in any case", constant=True),
            Flag("--no-whole-words", "whole_words", "match inside words too", constant=False),
        ],
        from_flags=makers.matcher_from_flags,
    ),
    "basic_english": Declaration(makers.basic_english),
    "treebank": Declaration(lambda: makers.library_rules("treebank")),
    "tweet": Declaration(lambda: makers.library_rules("tweet")),
    "toktok": Declaration(lambda: makers.library_rules("toktok")),
    "moses": Declaration(partial(makers.library_rules, "moses"), [_LANGUAGE]),
    "spacy": Declaration(makers.spacy, [_LANGUAGE]),
    "basic": Declaration("BasicTokenizer", [_KEEP_WHITESPACE]),
    "wordpiece": Declaration(
        "WordpieceTokenizer",
        [_model_flag("model", "a vocabulary file")],
        from_flags=makers.wordpiece_from_flags,
    ),
    "bert": Declaration(
        makers.bert,
        [
            _model_flag("name_or_path", "a hub name, a tokenizer.json, its folder, or a vocab.txt"),
            _SPECIAL_TOKENS,
            *_HUB_FLAGS,
            _KEEP_WHITESPACE,
        ],
        more_options_from="BertTokenizer",
        from_flags=makers.bert_from_flags,
    ),
    "sentencepiece": Declaration("SentencePieceTokenizer", [_model_flag("model", "a .model file")]),
    "huggingface": Declaration(
        "HuggingFaceTokenizer",
        [
            _model_flag("name_or_path", "a hub name, a tokenizer.json or its folder"),
            _SPECIAL_TOKENS,
            *_HUB_FLAGS,
        ],
    ),
    "tiktoken": Declaration(
        "TiktokenTokenizer",
        [
            _model_flag("path", "an encoding such as o200k_base, or a rank file"),
            Flag(
                "--pattern",
                "pattern",
                "for a rank file, gpt2, cl100k, o200k or a pattern",
                "REGEX",
            ),
            Flag("--added-token", "added_tokens", "a special token", "TEXT=ID", repeats=True),
            _SPECIAL_TOKENS,
        ],
        from_flags=makers.tiktoken_from_flags,
    ),
}


def name_for_model(model: str) -> TokenizerName:
    """The tokenizer that ``--model`` means when no ``-t`` says."""
    if re.fullmatch(r"[a-z]+\d+k_[a-z]+|.*\.tiktoken", model):
        return "tiktoken"
    return "sentencepiece" if model.endswith(".model") else "huggingface"


def checked_name(name: str) -> TokenizerName:
    check_choice("the tokenizer", name, TOKENIZERS)
    return cast(TokenizerName, name)


def get_tokenizer(
    name: TokenizerName | Callable[..., Any] | None = None, **options: object
) -> "Transform":
    """Make a tokenizer from its name. ``None`` is ``"space"``, and a function is adapted.

    Args:
        name: A name that ``-t`` takes on the command line, such as ``"word"``, ``"regex"``,
            ``"jieba"`` or ``"bert"``; a function from a text to its tokens; or a transform.
        **options: The arguments of the named tokenizer's class. ``"bert"`` takes either
            those of ``BertTokenizer.from_pretrained`` or those of ``BertTokenizer``.

    Returns:
        The tokenizer. A function is wrapped in a ``PythonTokenizer``, and a transform is
        returned as it is.

    Raises:
        OptionError: The name or an option is unknown, or a required option is missing.

    Example:
        >>> import wordspan as ws
        >>> ws.get_tokenizer("jieba", hmm=False)("我爱北京")
        ['我', '爱', '北京']
        >>> ws.get_tokenizer(str.split)("to be")
        ['to', 'be']
    """
    if callable(name):
        if options:
            raise OptionError(f"options ({', '.join(options)}) go with a name, not a callable.")
        return name if isinstance(name, wordspan.Transform) else wordspan.PythonTokenizer(name)
    name = checked_name("space" if name is None else name)
    known = TOKENIZERS[name].options()
    for given in options:
        if given not in known:
            raise OptionError(
                f"the tokenizer {name!r} has no option {given!r}; "
                f"it takes {', '.join(known) or 'none'}.{did_you_mean(given, known)}"
            )
    for wanted, is_required in known.items():
        if is_required and wanted not in options:
            raise OptionError(f"the tokenizer {name!r} needs " + keyword(wanted) + ".")
    return _loaded(TOKENIZERS[name].maker)(**options)
