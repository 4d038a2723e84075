"""Makes the named tokenizers whose options, or flags, are not simply those of one class.

``registry.py`` says which name uses which. As there, no tokenizer is imported before it is made.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import wordspan
from wordspan.core.errors import OptionError, check_choice, keyword, option
from wordspan.io.words.word_files import as_path

if TYPE_CHECKING:
    from wordspan.core.base_transform import Transform


def wordpunct() -> "Transform":
    return wordspan.RegexTokenizer(pattern=r"\w+|[^\w\s]+")


def basic_english() -> "Transform":
    from wordspan.tokenizers import named_rules

    return named_rules.basic_english()


def library_rules(name: Any, language: str = "en") -> "Transform":
    from wordspan.tokenizers.named_rules import LibraryRules

    return LibraryRules(name, language)


def spacy(language: str = "en") -> "Transform":
    from wordspan.tokenizers.named_rules import SpacyTokenizer

    return SpacyTokenizer(language)


def matcher_from_flags(rules: Sequence[str], **options: bool) -> "Transform":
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


def number_or_name(typed: str) -> int | str:
    return int(typed) if typed.isdecimal() else typed


def sentences_from_flags(language: Any = "auto") -> "Transform":
    return wordspan.SentenceTokenizer(None if language == "none" else language)


def jieba_from_flags(allow_pos: Sequence[str] = (), **options: Any) -> "Transform":
    tags = [tag.strip() for typed in allow_pos for tag in typed.split(",")]
    return wordspan.JiebaTokenizer(allow_pos=tags, **options)


def wordpiece_from_flags(model: str) -> "Transform":
    # Wordpiece cuts words, and the command line has whole lines.
    subwords = wordspan.WordpieceTokenizer(wordspan.Vocab.from_file(model))
    return wordspan.Compose([wordspan.WhitespaceTokenizer(), subwords])


def bert(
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


def bert_from_flags(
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
    return bert(name_or_path, special_tokens, revision, subfolder)


def _is_vocabulary(model: str) -> bool:
    if not os.path.isfile(path := os.path.expanduser(model)):
        return model.endswith(".txt")
    with open(path, "rb") as file:
        head = file.read(200)
    return not model.endswith(".json") or b'"wordspan-vocab"' in head


def tiktoken_from_flags(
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


def chunker_from_flags(size: int, overlap: int = 0, tokenizer: str | None = None) -> "Transform":
    model = None if tokenizer is None else wordspan.HuggingFaceTokenizer(tokenizer)
    return wordspan.Chunker(size, overlap=overlap, tokenizer=model)


def _text_and_id(typed: str) -> tuple[str, int]:
    text, _, number = typed.rpartition("=")
    if not text or not number.isdecimal():
        raise OptionError(
            option("added_tokens") + f" {typed!r} is not TEXT=ID, such as '<|endoftext|>=50256'."
        )
    return text, int(number)
