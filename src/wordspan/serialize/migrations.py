"""Brings what earlier releases stored up to date. No other module knows of older versions.

A stored transform keeps the tokens that it gave, because a vocabulary or an index was built on
them. So where a default has changed, a migration spells out the option that gives the old result.

Pickles and pipeline files both hold a class's name and its options, and share one version. Inner
transforms are restored first, so a migration sees them as today's objects.
"""

import inspect
import json
from collections.abc import Callable
from importlib import import_module
from typing import Any

import wordspan
from wordspan.core.base_transform import Transform
from wordspan.core.context import id_source, rewrapped, with_options
from wordspan.core.errors import DataError, warn
from wordspan.core.values import FORMAT_VERSION

Options = dict[str, Any]

STATE_VERSION = 3

# The modules that pickles of version 1 name, and that are gone. A name in them is one of the
# public or stored names, or else it is in the module that stands beside it here. Today's pickles
# name only the modules of users' base classes.
OLD_MODULES = {
    **dict.fromkeys(
        """
        core.transform files.options files.pipelines files.storage.paths frames.dispatch
        dataset.batching dataset.choosing dataset.expressions dataset.generators dataset.mapping
        dataset.ordering dataset.prefetching dataset.reshaping dataset.sources
        tokenizers.adapters tokenizers.bert.basic tokenizers.bert.pretrained
        tokenizers.bert.tokenizer tokenizers.bert.wordpiece tokenizers.boundaries
        tokenizers.chinese.keywords tokenizers.names tokenizers.segmenting.scoring
        tokenizers.segmenting.tokenizer tokenizers.subwords.decoding
        tokenizers.subwords.inputs.model_inputs tokenizers.subwords.tiktoken_files
        transforms.chinese_scripts transforms.counting transforms.filters transforms.lengths
        transforms.lookup transforms.mapping transforms.nesting transforms.ngrams
        transforms.normalize transforms.numeric transforms.replace transforms.stemming
        transforms.vectors transforms.vocabulary transforms.wikipedia
        """.split(),  # noqa: SIM905
        "",
    ),
    "core.columns": "columns.lists",
    "core.support.lazy": "core.imports",
    "dataset.iterators": "dataset.iterator",
    "dataset.pytorch": "integrations.pytorch",
    "transforms.support.sequences": "transforms.sequences.plans",
}


def moved_name(module: str, name: str) -> Any:
    """What a name in one of the ``OLD_MODULES`` stands for today."""
    if module not in OLD_MODULES or name.startswith("__"):
        raise AttributeError(f"module 'wordspan.{module}' has no attribute {name!r}")
    if today := OLD_MODULES[module]:
        return getattr(import_module(f"wordspan.{today}"), name)
    if name == "Transform":
        # A subclass that cloudpickle stored whole names these methods. Nothing calls them.
        for method in (
            "path",
            "row",
            "column",
            "last_column",
            "is_columnar",
            "outputs",
            "steps",
            "locate",
        ):
            setattr(Transform, f"_{method}", id)
    return wordspan._stored_class(name)


def restore(version: int, cls: type, options: Options) -> Any:
    """Make a stored object again from its class and its options."""
    options = _upgraded(version, cls, options)
    if version < FORMAT_VERSION and not cls.__module__.startswith("wordspan."):
        # cloudpickle stores a user's subclass whole, so its __init__ lacks the newer options.
        for name in options.keys() - inspect.signature(cls).parameters.keys():
            setattr(cls, name, options.pop(name))
    return cls(**options)


def restore_attributes(cls: type, state: Options | tuple[int, Options]) -> Options:
    """For a user's subclass that is stored by its attributes. Version 1 gave no version."""
    version, attributes = state if isinstance(state, tuple) else (1, state)
    return _upgraded(version, cls, attributes)


def can_check_state(version: int) -> bool:
    """Older iterator states hold digests that we no longer compute. Their positions still hold."""
    if version < STATE_VERSION:
        warn(
            "this iterator state is from an earlier release, so it could not be checked against "
            "the dataset. It resumes by its epoch and position; make sure that the files, the "
            "steps and the seeds are the same."
        )
    return version == STATE_VERSION


def _upgraded(version: int, cls: type, options: Options) -> Options:
    if version > FORMAT_VERSION:
        raise DataError(
            f"this pickle has format version {version}, and wordspan {wordspan.__version__} "
            f"reads up to {FORMAT_VERSION}. Upgrade wordspan."
        )
    built_in = [base.__name__ for base in cls.__mro__ if base.__module__.startswith("wordspan.")]
    for name in built_in if version < 2 else ():
        options = _DEFAULTS_OF_1.get(name, {}) | options
        if name in _FROM_1:
            options |= _FROM_1[name](options)
    return options


# Options that version 1 may lack, with the value that it assumed.
_DEFAULTS_OF_1: dict[str, Options] = {
    "HuggingFaceTokenizer": {"special_tokens": "match"},
    "ModelInputs": {"truncation_side": "right"},
    "PretrainedBert": {"special_tokens": "match"},
    "ReadOptions": {"partitions": False},
    "SentenceTokenizer": {"language": None},
    "StripAccents": {"all_scripts": True},
    "UnicodeWordTokenizer": {"segment": False},
    "WordSegmenter": {"model": "zh"},
}


def _bert_framing(options: Options) -> Options:
    """At first nothing around the tokens was stored, and BERT's usual was assumed."""
    if options.get("framing"):
        return {}
    from wordspan.tokenizers.subword.loaders.vocab_folder import usual_post_processor

    added, prefix = options.get("added", ()), options.get("suffix_indicator", "##")
    framing = {
        "special": [token for token, _, traits in added if "normalized" not in traits],
        "post_processor": usual_post_processor("[CLS]", "[SEP]", options["vocab"].vocab()),
        "decoder": {"type": "WordPiece", "prefix": prefix, "cleanup": True},
    }
    return {"framing": json.dumps(framing)}


def _words_without_spaces(options: Options) -> Options:
    """A byte-level model's words got no space before them."""
    tokenizer = options["tokenizer"]
    if options.get("words") and hasattr(tokenizer, "add_prefix_space"):
        encoder = tokenizer.__wordspan_encoder__
        if encoder.facts.lacks_prefix_space:
            return {"tokenizer": with_options(tokenizer, add_prefix_space=False)}
    return {}


def _pattern_as_regex_read_it(options: Options) -> Options:
    """A pattern that we cannot translate from tiktoken's syntax was read as ``regex`` reads it."""
    from wordspan.tokenizers.subword.steps import Uncovered
    from wordspan.tokenizers.subword.tiktoken_tokenizer import AS_REGEX, word_pattern

    try:
        word_pattern(options["pattern"])
    except Uncovered:
        return {"pattern": AS_REGEX + options["pattern"]}
    return {}


def _known_tags_only(options: Options) -> Options:
    """An unknown tag matched no word. Nor does the empty tag, which stands in if none is left."""
    from wordspan.tokenizers.keywords.candidates import unknown_tags_of

    tags, tokenizer = options.get("allow_pos", ()), options.get("tokenizer")
    if not tags or tokenizer is None:
        return {}
    return {"allow_pos": [tag for tag in tags if not unknown_tags_of(tokenizer, (tag,))] or [""]}


def _ids_padded_with_zero(options: Options) -> Options:
    """``PadEnd`` with no value padded ids with 0, whatever the vocabulary."""
    earlier: list[Transform] = []

    def upgraded(step: Any) -> Any:
        if not isinstance(step, Transform):
            return step
        if (wrapper := rewrapped(step, upgraded)) is not None:
            return wrapper
        if isinstance(step, wordspan.PadEnd) and step.pad_value is None and id_source(earlier):
            step = with_options(step, pad_value=0)
        earlier.append(step)
        return step

    return {"transforms": tuple(map(upgraded, options["transforms"]))}


def _header_unless_named(options: Options) -> Options:
    return {"header": not options.get("column_names")}


def _patterns_that_are_now_names(options: Options) -> Options:
    """These were patterns like any other, which matched that word."""
    names = ("time", "phone", "ipv4", "hashtag", "mention")
    patterns = options.get("keep_patterns") or ()
    changed = tuple(f"(?:{pattern})" if pattern in names else pattern for pattern in patterns)
    return {"keep_patterns": changed} if patterns else {}


_FROM_1: dict[str, Callable[[Options], Options]] = {
    "Compose": _ids_padded_with_zero,
    "JiebaTokenizer": _patterns_that_are_now_names,
    "WordSegmenter": _patterns_that_are_now_names,
    "ModelInputs": _words_without_spaces,
    "PretrainedBert": _bert_framing,
    "ReadOptions": _header_unless_named,
    "TiktokenTokenizer": _pattern_as_regex_read_it,
    "_Keywords": _known_tags_only,
}
