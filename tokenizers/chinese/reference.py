"""jieba itself, as the definition that the kernel is held to."""

from functools import cache
from typing import Any

from wordspan.tokenizers.chinese.installed import import_quietly


@cache
def main_jieba() -> Any:
    """A ``jieba.Tokenizer`` that neither logs nor touches jieba's shared cache file."""
    tokenizer = import_quietly("jieba").Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
