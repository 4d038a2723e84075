"""Exact, fast tokenizers and text transforms for dataset columns.

The names in ``__all__`` are the public interface. Each is loaded on first use, so that a
call on one text imports neither NumPy nor pyarrow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordspan.serialize import moved_modules as _moved_modules

__version__ = "0.2.0"

_moved_modules.install()

if TYPE_CHECKING:
    from wordspan.core.backend import backend as backend
    from wordspan.core.base_transform import Transform as Transform
    from wordspan.core.compose import Compose as Compose
    from wordspan.core.errors import ColumnError as ColumnError
    from wordspan.core.errors import DataError as DataError
    from wordspan.core.errors import ExhaustedError as ExhaustedError
    from wordspan.core.errors import FileError as FileError
    from wordspan.core.errors import InputTypeError as InputTypeError
    from wordspan.core.errors import MatchTimeoutError as MatchTimeoutError
    from wordspan.core.errors import MissingExtraError as MissingExtraError
    from wordspan.core.errors import MissingFileError as MissingFileError
    from wordspan.core.errors import OptionError as OptionError
    from wordspan.core.errors import UnknownTokenError as UnknownTokenError
    from wordspan.core.errors import WordspanError as WordspanError
    from wordspan.core.errors import WordspanWarning as WordspanWarning
    from wordspan.core.errors import WorkerError as WorkerError
    from wordspan.core.tokenizer import Tokenizer as Tokenizer
    from wordspan.dataset.dataset import Dataset as Dataset
    from wordspan.dataset.sink import data_sink as data_sink
    from wordspan.integrations.duckdb import register_duckdb as register_duckdb
    from wordspan.integrations.map_columns import map_columns as map_columns
    from wordspan.integrations.notebooks import show as show
    from wordspan.patterns.presets import PATTERNS as PATTERNS
    from wordspan.serialize.files import load as load
    from wordspan.tokenizers.characters import UnicodeCharTokenizer as UnicodeCharTokenizer
    from wordspan.tokenizers.chinese.tokenizer import JiebaTokenizer as JiebaTokenizer
    from wordspan.tokenizers.cjk import CjkBigramTokenizer as CjkBigramTokenizer
    from wordspan.tokenizers.function import PythonTokenizer as PythonTokenizer
    from wordspan.tokenizers.keywords.transforms import TextRankKeywords as TextRankKeywords
    from wordspan.tokenizers.keywords.transforms import TfidfKeywords as TfidfKeywords
    from wordspan.tokenizers.matcher import Matcher as Matcher
    from wordspan.tokenizers.passages.chunker import Chunker as Chunker
    from wordspan.tokenizers.patterns import RegexTokenizer as RegexTokenizer
    from wordspan.tokenizers.registry import get_tokenizer as get_tokenizer
    from wordspan.tokenizers.scripts import UnicodeScriptTokenizer as UnicodeScriptTokenizer
    from wordspan.tokenizers.segmenter.tokenizer import WordSegmenter as WordSegmenter
    from wordspan.tokenizers.segmenter.training.scoring import score as score
    from wordspan.tokenizers.space import SimpleSpaceSplit as SimpleSpaceSplit
    from wordspan.tokenizers.space import WhitespaceTokenizer as WhitespaceTokenizer
    from wordspan.tokenizers.space import simple_space_split as simple_space_split
    from wordspan.tokenizers.subword.bert.basic import BasicTokenizer as BasicTokenizer
    from wordspan.tokenizers.subword.bert.tokenizer import BertTokenizer as BertTokenizer
    from wordspan.tokenizers.subword.bert.wordpiece_tokenizer import (
        WordpieceTokenizer as WordpieceTokenizer,
    )
    from wordspan.tokenizers.subword.chat.transform import ChatInputs as ChatInputs
    from wordspan.tokenizers.subword.decoding.decode import Decode as Decode
    from wordspan.tokenizers.subword.hugging_face import (
        HuggingFaceTokenizer as HuggingFaceTokenizer,
    )
    from wordspan.tokenizers.subword.model_inputs.transform import ModelInputs as ModelInputs
    from wordspan.tokenizers.subword.sentencepiece_tokenizer import (
        SentencePieceTokenizer as SentencePieceTokenizer,
    )
    from wordspan.tokenizers.subword.tiktoken_tokenizer import (
        TiktokenTokenizer as TiktokenTokenizer,
    )
    from wordspan.tokenizers.unicode_segments import GraphemeTokenizer as GraphemeTokenizer
    from wordspan.tokenizers.unicode_segments import SentenceTokenizer as SentenceTokenizer
    from wordspan.tokenizers.unicode_segments import UnicodeWordTokenizer as UnicodeWordTokenizer
    from wordspan.transforms.sequences.lengths import AddToken as AddToken
    from wordspan.transforms.sequences.lengths import PadEnd as PadEnd
    from wordspan.transforms.sequences.lengths import Truncate as Truncate
    from wordspan.transforms.sequences.lengths import TruncateSequencePair as TruncateSequencePair
    from wordspan.transforms.sequences.nesting import Each as Each
    from wordspan.transforms.sequences.nesting import Flatten as Flatten
    from wordspan.transforms.sequences.nesting import Length as Length
    from wordspan.transforms.sequences.numeric import OneHot as OneHot
    from wordspan.transforms.sequences.numeric import ToNumber as ToNumber
    from wordspan.transforms.text.chinese_scripts import ConvertChinese as ConvertChinese
    from wordspan.transforms.text.normalize import CaseFold as CaseFold
    from wordspan.transforms.text.normalize import Lowercase as Lowercase
    from wordspan.transforms.text.normalize import NormalizeUTF8 as NormalizeUTF8
    from wordspan.transforms.text.normalize import StripAccents as StripAccents
    from wordspan.transforms.text.replace import RegexReplace as RegexReplace
    from wordspan.transforms.text.wikipedia import FilterWikipediaXML as FilterWikipediaXML
    from wordspan.transforms.tokens.filters import DropTokens as DropTokens
    from wordspan.transforms.tokens.filters import StopWords as StopWords
    from wordspan.transforms.tokens.map_tokens import MapTokens as MapTokens
    from wordspan.transforms.tokens.ngrams import Join as Join
    from wordspan.transforms.tokens.ngrams import Ngram as Ngram
    from wordspan.transforms.tokens.ngrams import SlidingWindow as SlidingWindow
    from wordspan.transforms.tokens.stemming import Stem as Stem
    from wordspan.transforms.vocab.counting import count_tokens as count_tokens
    from wordspan.transforms.vocab.lookup import Lookup as Lookup
    from wordspan.transforms.vocab.vectors import ToVectors as ToVectors
    from wordspan.transforms.vocab.vectors import Vectors as Vectors
    from wordspan.transforms.vocab.vocabulary import Vocab as Vocab

_PUBLIC = {
    "core.backend": "backend",
    "core.compose": "Compose",
    "core.errors": "ColumnError DataError ExhaustedError FileError InputTypeError "
    "MatchTimeoutError MissingExtraError MissingFileError OptionError UnknownTokenError "
    "WordspanError WordspanWarning WorkerError",
    "core.tokenizer": "Tokenizer",
    "core.base_transform": "Transform",
    "dataset.dataset": "Dataset",
    "dataset.sink": "data_sink",
    "integrations.map_columns": "map_columns",
    "integrations.duckdb": "register_duckdb",
    "integrations.notebooks": "show",
    "tokenizers.unicode_segments": "GraphemeTokenizer SentenceTokenizer UnicodeWordTokenizer",
    "tokenizers.characters": "UnicodeCharTokenizer",
    "tokenizers.keywords.transforms": "TextRankKeywords TfidfKeywords",
    "tokenizers.chinese.tokenizer": "JiebaTokenizer",
    "patterns.presets": "PATTERNS",
    "tokenizers.cjk": "CjkBigramTokenizer",
    "tokenizers.matcher": "Matcher",
    "tokenizers.function": "PythonTokenizer",
    "tokenizers.registry": "get_tokenizer",
    "tokenizers.passages.chunker": "Chunker",
    "tokenizers.patterns": "RegexTokenizer",
    "tokenizers.scripts": "UnicodeScriptTokenizer",
    "tokenizers.segmenter.training.scoring": "score",
    "tokenizers.segmenter.tokenizer": "WordSegmenter",
    "tokenizers.space": "SimpleSpaceSplit WhitespaceTokenizer simple_space_split",
    "tokenizers.subword.chat.transform": "ChatInputs",
    "tokenizers.subword.hugging_face": "HuggingFaceTokenizer",
    "tokenizers.subword.sentencepiece_tokenizer": "SentencePieceTokenizer",
    "tokenizers.subword.model_inputs.transform": "ModelInputs",
    "tokenizers.subword.decoding.decode": "Decode",
    "tokenizers.subword.tiktoken_tokenizer": "TiktokenTokenizer",
    "serialize.files": "load",
    "tokenizers.subword.bert.basic": "BasicTokenizer",
    "tokenizers.subword.bert.tokenizer": "BertTokenizer",
    "tokenizers.subword.bert.wordpiece_tokenizer": "WordpieceTokenizer",
    "transforms.vocab.counting": "count_tokens",
    "transforms.tokens.filters": "DropTokens StopWords",
    "transforms.vocab.lookup": "Lookup",
    "transforms.tokens.map_tokens": "MapTokens",
    "transforms.tokens.stemming": "Stem",
    "transforms.sequences.nesting": "Each Flatten Length",
    "transforms.vocab.vocabulary": "Vocab",
    "transforms.text.normalize": "CaseFold Lowercase NormalizeUTF8 StripAccents",
    "transforms.text.chinese_scripts": "ConvertChinese",
    "transforms.text.replace": "RegexReplace",
    "transforms.text.wikipedia": "FilterWikipediaXML",
    "transforms.tokens.ngrams": "Join Ngram SlidingWindow",
    "transforms.sequences.lengths": "AddToken PadEnd Truncate TruncateSequencePair",
    "transforms.sequences.numeric": "OneHot ToNumber",
    "transforms.vocab.vectors": "ToVectors Vectors",
}

# Private classes that pickles name. A name here must keep its meaning for ever.
_STORED = {
    "core.base_transform": "Function WithOffsets",
    "tokenizers.subword.bert.tokenizer": "PretrainedBert",
    "tokenizers.lexicon.entries": "MainDictionary UserWords",
    "tokenizers.keywords.ranking": "IdfTable",
    "tokenizers.chinese.tokenizer": "WithTags",
    "tokenizers.segmenter.model": "SegmenterModel",
    "tokenizers.matcher": "MatchesWithLabels ReplaceMatches",
    "tokenizers.named_rules": "LibraryRules SpacyTokenizer",
    "tokenizers.space": "SplitLines",
    "dataset.batch": "Batch",
    "dataset.bucket": "Buckets",
    "dataset.concat": "Concat",
    "dataset.explode": "Explode",
    "dataset.filter": "Filter Where",
    "dataset.from_columns": "Memory",
    "dataset.from_files": "Files",
    "dataset.from_generator": "Generated",
    "dataset.map": "Map Mapper",
    "dataset.pack": "Pack",
    "dataset.pack_whole": "PackWhole",
    "dataset.padding": "Padding",
    "dataset.prefetch": "Prefetch",
    "dataset.repeat": "Repeat",
    "dataset.select": "Rename Select",
    "dataset.shuffle": "Permute Reshuffle Shuffle",
    "dataset.shards.source": "Shards",
    "dataset.unique": "Unique",
    "dataset.split": "Part",
    "dataset.take_skip_shard": "Shard Skip Take",
    "io.options": "ReadOptions",
    "io.paths": "FoundPath",
    "tokenizers.subword.model_inputs.transform": "ModelInputsWithOffsets",
}

__all__ = sorted(name for names in _PUBLIC.values() for name in names.split())


def _find(name: str, *tables: dict[str, str]) -> Any:
    for table in tables:
        for module, names in table.items():
            if name in names.split():
                return getattr(import_module(f"wordspan.{module}"), name)
    raise AttributeError(f"module 'wordspan' has no attribute {name!r}")


def _stored_class(name: str) -> Any:
    return _find(name, _PUBLIC, _STORED)


def _restore(version: int, cls: str | type, options: dict[str, Any], release: str = "") -> Any:
    """Pickles name this function, so it stays here. ``release`` only makes their bytes differ."""
    from wordspan.serialize.migrations import restore

    return restore(version, _stored_class(cls) if isinstance(cls, str) else cls, options)


def _restore_attributes(cls: type, state: Any) -> dict[str, Any]:
    from wordspan.serialize.migrations import restore_attributes

    return restore_attributes(cls, state)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        globals()[name] = _find(name, _PUBLIC)
        return globals()[name]
