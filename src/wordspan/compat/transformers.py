"""``speed_up``: a tokenizer of ``transformers`` that encodes on our kernels.

``transformers`` turns its arguments into settings of a backend, and calls ``encode_batch`` on that.
Only this call is replaced, so every argument keeps its meaning.
"""

import copy
from typing import Any, TypeVar

from wordspan.compat._encodings import Call, Snapshot
from wordspan.core.errors import InputTypeError, show

Tokenizer = TypeVar("Tokenizer")

# Whoever gets one of these from the backend may change how it encodes.
_PARTS = ("model", "normalizer", "pre_tokenizer", "add_tokens", "add_special_tokens")


def speed_up(tokenizer: Tokenizer) -> Tokenizer:
    """Make a copy of a fast tokenizer of ``transformers`` that gives the same results sooner.

    What the kernels cannot do, such as overflowing windows, still runs in Hugging Face's library.

    Args:
        tokenizer: What ``AutoTokenizer.from_pretrained`` gives. It is left as it is.

    Returns:
        A tokenizer of the same class, for any place where the original served.

    Example:
        >>> from wordspan.compat.transformers import speed_up
        >>> from transformers import AutoTokenizer  # doctest: +SKIP
        >>> gpt2 = AutoTokenizer.from_pretrained("openai-community/gpt2")  # doctest: +SKIP
        >>> speed_up(gpt2)("Tides turn")["input_ids"]  # doctest: +SKIP
        [51, 1460, 1210]
    """
    if not hasattr(getattr(tokenizer, "backend_tokenizer", None), "to_str"):
        raise InputTypeError(
            f"speed_up takes a fast tokenizer of transformers, not {show(tokenizer)}. Pass what "
            "AutoTokenizer.from_pretrained gives, with use_fast left on."
        )
    twin: Any = copy.deepcopy(tokenizer)
    if not isinstance(twin._tokenizer, Backend):
        twin._tokenizer = Backend(twin._tokenizer)
    return twin  # type: ignore[no-any-return]


class Backend:
    """Stands in for a ``tokenizers.Tokenizer``, which still holds all settings."""

    def __init__(self, original: Any) -> None:
        vars(self).update(_original=original, _snapshots={})

    def __reduce__(self) -> tuple[Any, ...]:
        return Backend, (self._original,)

    def __getattr__(self, name: str) -> Any:
        if name in _PARTS or name.startswith("train"):
            self._snapshots.clear()
        return getattr(self._original, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PARTS:
            self._snapshots.clear()
        setattr(self._original, name, value)

    def encode_batch(
        self, input: Any, is_pretokenized: bool = False, add_special_tokens: bool = True
    ) -> list[Any]:
        original = self._original
        # Translation models change the post-processor with each call, and then change it back.
        key = (processor := original.post_processor) and processor.__getstate__()
        if (snapshot := self._snapshots.get(key)) is None:
            snapshot = self._snapshots[key] = Snapshot(original)
        if not original.encode_special_tokens:
            settings = original.truncation, original.padding
            call = Call(snapshot, input, is_pretokenized, add_special_tokens, *settings)
            if encodings := call.encodings():
                return encodings
        return list(original.encode_batch(input, is_pretokenized, add_special_tokens))
