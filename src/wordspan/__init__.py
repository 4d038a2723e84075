"""Exact, fast tokenizers and text transforms for dataset columns.

The names in ``__all__`` are the public interface. Each is loaded on first use, so that a
call on one text imports neither NumPy nor pyarrow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordspan.serialize import moved as _moved

__version__ = "0.2.0"

_moved.install()

if TYPE_CHECKING:
    from wordspan.core.backend import backend as backend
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
    from wordspan.core.transform import Transform as Transform
    from wordspan.dataset.dataset import Dataset as Dataset
    from wordspan.dataset.sink import data_sink as data_sink
    from wordspan.frames.dispatch import map_columns as map_columns
    from wordspan.serialize.pipelines import load as load
    from wordspan.tokenizers.adapters import HuggingFaceTokenizer as HuggingFaceTokenizer
    from wordspan.tokenizers.adapters import SentencePieceTokenizer as SentencePieceTokenizer
    from wordspan.tokenizers.bert.basic import BasicTokenizer as BasicTokenizer
    from wordspan.tokenizers.bert.tokenizer import BertTokenizer as BertTokenizer
    from wordspan.tokenizers.bert.wordpiece import WordpieceTokenizer as WordpieceTokenizer
    from wordspan.tokenizers.boundaries import GraphemeTokenizer as GraphemeTokenizer
    from wordspan.tokenizers.boundaries import SentenceTokenizer as SentenceTokenizer
    from wordspan.tokenizers.boundaries import UnicodeWordTokenizer as UnicodeWordTokenizer
    from wordspan.tokenizers.characters import UnicodeCharTokenizer as UnicodeCharTokenizer
    from wordspan.tokenizers.chinese.keywords import TextRankKeywords as TextRankKeywords
    from wordspan.tokenizers.chinese.keywords import TfidfKeywords as TfidfKeywords
    from wordspan.tokenizers.chinese.tokenizer import JiebaTokenizer as JiebaTokenizer
    from wordspan.tokenizers.function import PythonTokenizer as PythonTokenizer
    from wordspan.tokenizers.names import get_tokenizer as get_tokenizer
    from wordspan.tokenizers.passages import Chunker as Chunker
    from wordspan.tokenizers.patterns import RegexTokenizer as RegexTokenizer
    from wordspan.tokenizers.scripts import UnicodeScriptTokenizer as UnicodeScriptTokenizer
    from wordspan.tokenizers.segmenting.scoring import score as score
    from wordspan.tokenizers.segmenting.tokenizer import WordSegmenter as WordSegmenter
    from wordspan.tokenizers.space import SimpleSpaceSplit as SimpleSpaceSplit
    from wordspan.tokenizers.space import WhitespaceTokenizer as WhitespaceTokenizer
    from wordspan.tokenizers.space import simple_space_split as simple_space_split
    from wordspan.tokenizers.subwords.decoding import Decode as Decode
    from wordspan.tokenizers.subwords.inputs.model_inputs import ModelInputs as ModelInputs
    from wordspan.tokenizers.subwords.tiktoken_files import TiktokenTokenizer as TiktokenTokenizer
    from wordspan.transforms.chinese_scripts import ConvertChinese as ConvertChinese
    from wordspan.transforms.counting import count_tokens as count_tokens
    from wordspan.transforms.filters import DropTokens as DropTokens
    from wordspan.transforms.filters import StopWords as StopWords
    from wordspan.transforms.lengths import AddToken as AddToken
    from wordspan.transforms.lengths import PadEnd as PadEnd
    from wordspan.transforms.lengths import Truncate as Truncate
    from wordspan.transforms.lengths import TruncateSequencePair as TruncateSequencePair
    from wordspan.transforms.lookup import Lookup as Lookup
    from wordspan.transforms.mapping import MapTokens as MapTokens
    from wordspan.transforms.nesting import Each as Each
    from wordspan.transforms.nesting import Flatten as Flatten
    from wordspan.transforms.nesting import Length as Length
    from wordspan.transforms.ngrams import Join as Join
    from wordspan.transforms.ngrams import Ngram as Ngram
    from wordspan.transforms.ngrams import SlidingWindow as SlidingWindow
    from wordspan.transforms.normalize import CaseFold as CaseFold
    from wordspan.transforms.normalize import Lowercase as Lowercase
    from wordspan.transforms.normalize import NormalizeUTF8 as NormalizeUTF8
    from wordspan.transforms.normalize import StripAccents as StripAccents
    from wordspan.transforms.numeric import OneHot as OneHot
    from wordspan.transforms.numeric import ToNumber as ToNumber
    from wordspan.transforms.replace import RegexReplace as RegexReplace
    from wordspan.transforms.stemming import Stem as Stem
    from wordspan.transforms.vectors import ToVectors as ToVectors
    from wordspan.transforms.vectors import Vectors as Vectors
    from wordspan.transforms.vocabulary import Vocab as Vocab
    from wordspan.transforms.wikipedia import FilterWikipediaXML as FilterWikipediaXML

_PUBLIC = {
    "core.backend": "backend",
    "core.compose": "Compose",
    "core.errors": "ColumnError DataError ExhaustedError FileError InputTypeError "
    "MatchTimeoutError MissingExtraError MissingFileError OptionError UnknownTokenError "
    "WordspanError WordspanWarning WorkerError",
    "core.tokenizer": "Tokenizer",
    "core.transform": "Transform",
    "dataset.dataset": "Dataset",
    "dataset.sink": "data_sink",
    "frames.dispatch": "map_columns",
    "tokenizers.boundaries": "GraphemeTokenizer SentenceTokenizer UnicodeWordTokenizer",
    "tokenizers.characters": "UnicodeCharTokenizer",
    "tokenizers.chinese.keywords": "TextRankKeywords TfidfKeywords",
    "tokenizers.chinese.tokenizer": "JiebaTokenizer",
    "tokenizers.function": "PythonTokenizer",
    "tokenizers.names": "get_tokenizer",
    "tokenizers.passages": "Chunker",
    "tokenizers.patterns": "RegexTokenizer",
    "tokenizers.scripts": "UnicodeScriptTokenizer",
    "tokenizers.segmenting.scoring": "score",
    "tokenizers.segmenting.tokenizer": "WordSegmenter",
    "tokenizers.space": "SimpleSpaceSplit WhitespaceTokenizer simple_space_split",
    "tokenizers.adapters": "HuggingFaceTokenizer SentencePieceTokenizer",
    "tokenizers.subwords.inputs.model_inputs": "ModelInputs",
    "tokenizers.subwords.decoding": "Decode",
    "tokenizers.subwords.tiktoken_files": "TiktokenTokenizer",
    "serialize.pipelines": "load",
    "tokenizers.bert.basic": "BasicTokenizer",
    "tokenizers.bert.tokenizer": "BertTokenizer",
    "tokenizers.bert.wordpiece": "WordpieceTokenizer",
    "transforms.counting": "count_tokens",
    "transforms.filters": "DropTokens StopWords",
    "transforms.lookup": "Lookup",
    "transforms.mapping": "MapTokens",
    "transforms.stemming": "Stem",
    "transforms.nesting": "Each Flatten Length",
    "transforms.vocabulary": "Vocab",
    "transforms.normalize": "CaseFold Lowercase NormalizeUTF8 StripAccents",
    "transforms.chinese_scripts": "ConvertChinese",
    "transforms.replace": "RegexReplace",
    "transforms.wikipedia": "FilterWikipediaXML",
    "transforms.ngrams": "Join Ngram SlidingWindow",
    "transforms.lengths": "AddToken PadEnd Truncate TruncateSequencePair",
    "transforms.numeric": "OneHot ToNumber",
    "transforms.vectors": "ToVectors Vectors",
}

# Private classes that pickles name. A name here must keep its meaning for ever.
_STORED = {
    "core.transform": "Function WithOffsets",
    "tokenizers.bert.pretrained": "PretrainedBert",
    "tokenizers.lexicon.entries": "MainDictionary UserWords",
    "tokenizers.chinese.ranking": "IdfTable",
    "tokenizers.chinese.tokenizer": "WithTags",
    "tokenizers.segmenting.model": "SegmenterModel",
    "tokenizers.space": "SplitLines",
    "tokenizers.subwords.inputs.model_inputs": "ModelInputsWithOffsets",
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
