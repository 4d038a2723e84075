"""Every tokenizer that has a name, declared once for ``get_tokenizer`` and the command line.

To add one, give it an entry in ``TOKENIZERS``, and tell type checkers its name in
``TokenizerName``. ``wordspan --help`` reads this module, so it imports no tokenizer.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal, cast

import wordspan
from wordspan.core.errors import OptionError, check_choice, did_you_mean, keyword, option
from wordspan.io.words.word_files import as_path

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


def _wordpunct() -> "Transform":
    return wordspan.RegexTokenizer(pattern=r"\w+|[^\w\s]+")


def _basic_english() -> "Transform":
    from wordspan.tokenizers.named_rules import basic_english

    return basic_english()


def _library_rules(name: Any, language: str = "en") -> "Transform":
    from wordspan.tokenizers.named_rules import LibraryRules

    return LibraryRules(name, language)


def _spacy(language: str = "en") -> "Transform":
    from wordspan.tokenizers.named_rules import SpacyTokenizer

    return SpacyTokenizer(language)


def _matcher_from_flags(rules: Sequence[str], **options: bool) -> "Transform":
    by_label: dict[str, object] = {}
    for typed in rules:
        label, has_rule, rule = typed.partition("=")
        if not has_rule:
            check_choice("a rule without LABEL=", label, wordspan.PATTERNS)
        if label in by_label:
            raise OptionError(option("rules") + f" has the label {label!r} twice; rename one.")
        rule = rule if has_rule else wordspan.PATTERNS[label]
        by_label[label] = as_path(rule[1:]) if rule.startswith("@") else rule
    return wordspan.Matcher(by_label, **options)


def _number_or_name(typed: str) -> int | str:
    return int(typed) if typed.isdecimal() else typed


def _sentences_from_flags(language: Any = "auto") -> "Transform":
    return wordspan.SentenceTokenizer(None if language == "none" else language)


def _jieba_from_flags(allow_pos: Sequence[str] = (), **options: Any) -> "Transform":
    tags = [tag.strip() for typed in allow_pos for tag in typed.split(",")]
    return wordspan.JiebaTokenizer(allow_pos=tags, **options)


def _wordpiece_from_flags(model: str) -> "Transform":
    # Wordpiece cuts words, and the command line has whole lines.
    subwords = wordspan.WordpieceTokenizer(wordspan.Vocab.from_file(model))
    return wordspan.Compose([wordspan.WhitespaceTokenizer(), subwords])


def _bert(
    name_or_path: str | None = None,
    special_tokens: Literal["match", "text"] | None = None,
    revision: str | None = None,
    subfolder: str | None = None,
    **options: Any,
) -> "Transform":
    if name_or_path is not None and not options:
        return wordspan.BertTokenizer.from_pretrained(
            name_or_path,
            special_tokens=special_tokens or "text",
            revision=revision,
            subfolder=subfolder,
        )
    if name_or_path or special_tokens or revision or subfolder or "vocab" not in options:
        choices = keyword("name_or_path") + ", or " + keyword("vocab") + " and options."
        raise OptionError("the tokenizer 'bert' takes either " + choices)
    return wordspan.BertTokenizer(**options)


def _bert_from_flags(
    name_or_path: str,
    keep_whitespace: bool = False,
    special_tokens: Literal["match", "text"] = "text",
    revision: str | None = None,
    subfolder: str | None = None,
) -> "Transform":
    if _is_vocabulary(name_or_path):
        from wordspan.tokenizers.subword.loaders.vocab_folder import is_uncased

        check_choice("special_tokens", special_tokens, ("match", "text"))
        if revision or subfolder:
            name = "revision" if revision else "subfolder"
            raise OptionError(option(name) + f" is for a hub name, and {name_or_path!r} is a file.")
        vocab = wordspan.Vocab.from_file(name_or_path)
        return wordspan.BertTokenizer(
            vocab,
            lower_case=is_uncased(vocab),
            keep_whitespace=keep_whitespace,
            preserve_unused_token=special_tokens == "match",
        )
    if keep_whitespace:
        raise OptionError(
            option("keep_whitespace") + f" is for a vocab.txt; {name_or_path!r} has its own rules."
        )
    return _bert(name_or_path, special_tokens, revision, subfolder)


def _is_vocabulary(model: str) -> bool:
    if not os.path.isfile(path := os.path.expanduser(model)):
        return model.endswith(".txt")
    with open(path, "rb") as file:
        head = file.read(200)
    return not model.endswith(".json") or b'"wordspan-vocab"' in head


def _tiktoken_from_flags(
    path: str,
    pattern: str | None = None,
    added_tokens: Sequence[str] = (),
    special_tokens: Literal["match", "text"] = "text",
) -> "Transform":
    ids: dict[str, int] = {}
    for text, number in map(_text_and_id, added_tokens):
        if ids.setdefault(text, number) != number:
            raise OptionError(option("added_tokens") + f" gives {text!r} two ids; pass one.")
    # On the command line, every tokenizer gives tokens until ids are asked for.
    return wordspan.TiktokenTokenizer(
        path, pattern=pattern, added_tokens=ids, out_type="string", special_tokens=special_tokens
    )


def _chunker_from_flags(size: int, overlap: int = 0, tokenizer: str | None = None) -> "Transform":
    model = None if tokenizer is None else wordspan.HuggingFaceTokenizer(tokenizer)
    return wordspan.Chunker(size, overlap=overlap, tokenizer=model)


def _text_and_id(typed: str) -> tuple[str, int]:
    text, _, number = typed.rpartition("=")
    if not text or not number.isdecimal():
        raise OptionError(
            option("added_tokens") + f" {typed!r} is not TEXT=ID, such as '<|endoftext|>=50256'."
        )
    return text, int(number)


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
        from_flags=_sentences_from_flags,
    ),
    "chunk": Declaration(
        "Chunker",
        [
            Flag("--size", "size", "the most in a passage", "N", parse=int, is_required=True),
            Flag("--overlap", "overlap", "the most to repeat", "N", parse=int),
            Flag("--model", "tokenizer", "count its tokens, not characters", "NAME_OR_PATH"),
        ],
        from_flags=_chunker_from_flags,
    ),
    "regex": Declaration(
        "RegexTokenizer",
        [
            Flag("--pattern", "pattern", "what a token is", "REGEX"),
            Flag("--delim-pattern", "delim_pattern", "what lies between", "REGEX"),
            Flag("--keep-delim-pattern", "keep_delim_pattern", "the delimiters to keep", "REGEX"),
            Flag("--group", "group", "the token is this group", "N|NAME", parse=_number_or_name),
            Flag("--timeout", "timeout", "seconds per row, off the kernel", parse=float),
        ],
    ),
    "wordpunct": Declaration(_wordpunct),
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
        from_flags=_jieba_from_flags,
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
        from_flags=_matcher_from_flags,
    ),
    "basic_english": Declaration(_basic_english),
    "treebank": Declaration(lambda: _library_rules("treebank")),
    "tweet": Declaration(lambda: _library_rules("tweet")),
    "toktok": Declaration(lambda: _library_rules("toktok")),
    "moses": Declaration(partial(_library_rules, "moses"), [_LANGUAGE]),
    "spacy": Declaration(_spacy, [_LANGUAGE]),
    "basic": Declaration("BasicTokenizer", [_KEEP_WHITESPACE]),
    "wordpiece": Declaration(
        "WordpieceTokenizer",
        [_model_flag("model", "a vocabulary file")],
        from_flags=_wordpiece_from_flags,
    ),
    "bert": Declaration(
        _bert,
        [
            _model_flag("name_or_path", "a hub name, a tokenizer.json, its folder, or a vocab.txt"),
            _SPECIAL_TOKENS,
            *_HUB_FLAGS,
            _KEEP_WHITESPACE,
        ],
        more_options_from="BertTokenizer",
        from_flags=_bert_from_flags,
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
        from_flags=_tiktoken_from_flags,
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
