"""jieba 0.42.1's interface and results, on wordspan's kernels."""

import logging
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from wordspan.compat.jieba import finalseg
from wordspan.compat.jieba._aliases import AliasImporter as _AliasImporter
from wordspan.compat.jieba._aliases import install
from wordspan.compat.jieba._changes import watch_module as _watch_module
from wordspan.compat.jieba._tokenizer import Tokenizer
from wordspan.compat.jieba._tokenizer import decode as _decode
from wordspan.compat.jieba._tokenizer import refuse_paddle as _refuse_paddle

__version__ = "0.42.1"
__all__ = [
    *("Tokenizer", "add_word", "cut", "cut_for_search", "default_logger", "del_word"),
    *("disable_parallel", "dt", "enable_paddle", "enable_parallel", "get_FREQ", "initialize"),
    *("lcut", "lcut_for_search", "load_userdict", "setLogLevel", "set_dictionary"),
    *("suggest_freq", "tokenize", "calc", "get_DAG", "get_dict_file"),
    "finalseg",
    "install",
    "user_word_tag_tab",
]

default_logger = logging.getLogger(__name__)
setLogLevel = default_logger.setLevel

dt = Tokenizer()
add_word, del_word, load_userdict = dt.add_word, dt.del_word, dt.load_userdict
initialize, set_dictionary, suggest_freq = dt.initialize, dt.set_dictionary, dt.suggest_freq
lcut, lcut_for_search, tokenize = dt.lcut, dt.lcut_for_search, dt.tokenize
cut_for_search, calc, get_DAG = dt.cut_for_search, dt.calc, dt.get_DAG
get_dict_file, user_word_tag_tab = dt.get_dict_file, dt.user_word_tag_tab
_cut = dt.cut  # As in jieba, a replacement of dt.cut can call the module's cut.

DEFAULT_DICT, DEFAULT_DICT_NAME, pool = None, "dict.txt", None

_by_line = False


def cut(
    sentence: Any, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
) -> Iterator[str]:
    """Cut a text into words with the default tokenizer, ``dt``.

    Args:
        sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
        cut_all: Whether to give every dictionary word in the text, even where they overlap. This is
            jieba's full mode, which ignores ``HMM``.
        HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.
        use_paddle: It must stay false, since there is no paddle mode.

    Returns:
        An iterator of words. ``lcut`` gives a list.

    Example:
        >>> from wordspan.compat import jieba
        >>> list(jieba.cut("我爱北京"))
        ['我', '爱', '北京']
    """
    if use_paddle:
        _refuse_paddle()
    if not (_by_line and cut_all):
        return _cut(sentence, cut_all, HMM)
    lines = _decode(sentence).splitlines(keepends=True)
    return (word for line in lines for word in dt.lcut(line, cut_all))


def get_FREQ(k: str, d: Any = None) -> Any:
    """Look up a word's frequency in the default tokenizer's dictionary.

    Args:
        k: The word.
        d: What to give if the dictionary lacks it.

    Returns:
        The frequency, or ``d``. A text that is only the start of a word has the frequency 0.

    Example:
        >>> from wordspan.compat import jieba
        >>> jieba.get_FREQ("北京") > 0, jieba.get_FREQ("蓝莓星球", -1)
        (True, -1)
    """
    if getattr(dt, "_frequencies", True) is None:  # One word is not worth building FREQ for.
        return dt._words.frequency(k, d) if isinstance(k, str) else d
    return dt.FREQ.get(k, d)


def enable_parallel(processnum: int | None = None) -> None:
    """Accept jieba's call, but start no process, since one kernel outruns jieba's pool.

    As there, ``cut`` then goes line by line, which shows in full mode's empty tokens. To use all
    cores on many texts, call ``wordspan.JiebaTokenizer().batch``.

    Args:
        processnum: The number of processes that jieba would start. It is ignored.

    Example:
        >>> from wordspan.compat import jieba
        >>> jieba.enable_parallel(4)
        >>> list(jieba.cut("我爱北京"))
        ['我', '爱', '北京']
        >>> jieba.disable_parallel()
    """
    global _by_line
    _by_line = True


def disable_parallel() -> None:
    """Undo ``enable_parallel``, so that ``cut`` takes each text whole again.

    Example:
        >>> from wordspan.compat import jieba
        >>> jieba.disable_parallel()
    """
    global _by_line
    _by_line = False


def enable_paddle() -> None:
    """Refuse jieba's paddle mode, which wordspan does not have.

    Raises:
        OptionError: Always.

    Example:
        >>> from wordspan.compat import jieba
        >>> jieba.enable_paddle()
        Traceback (most recent call last):
        wordspan.core.errors.OptionError: wordspan has no paddle mode. ...
    """
    _refuse_paddle()


def __getattr__(name: str) -> Any:
    if name in ("analyse", "posseg"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_watch_module(
    __name__,
    "jieba",
    values=(
        *("re_han_default", "re_skip_default", "re_eng", "re_userdict", "finalseg"),
        *("strdecode", "resolve_filename", "get_module_res", "log_console", "_get_abs_path"),
        *("text_type", "string_types", "PY2", "default_encoding", "__license__"),
    ),
)
sys.meta_path.insert(0, _AliasImporter())
