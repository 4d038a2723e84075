"""A ``tokenizer.json`` that our steps do not cover, run by Hugging Face's own library."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

from wordspan.columns.strings import Found, Mask, PythonScanner, Texts, offsets_from
from wordspan.core.errors import DataError, show
from wordspan.core.imports import import_extra, np
from wordspan.tokenizers.subword.added_tokens import AddedToken
from wordspan.tokenizers.subword.encoder import Encoder, Facts, Pieces
from wordspan.tokenizers.subword.special_tokens import with_special_tokens_hidden
from wordspan.tokenizers.subword.steps import Settings
from wordspan.transforms.vocab.vocabulary import Vocab


class LibraryEncoder(Encoder):
    """``reason`` names the part of the file that we have no step for."""

    def __init__(
        self, content: Settings, reason: str, skips_special: bool, trims_offsets: bool
    ) -> None:
        library = import_extra("tokenizers", "huggingface", f"Because of {reason}, this tokenizer")
        self._reason, self.version = reason, library.__version__
        self.has_offsets, self.trims_offsets = hasattr(library.Encoding, "offsets"), trims_offsets

        def load(file: Settings) -> Any:
            # Dropout would give other tokens on each call.
            plain = {**file, "model": {**file["model"], "dropout": None}}
            for name in [
                "padding",
                "truncation",
                "settings",
                *["post_processor"] * (not trims_offsets),
            ]:
                plain.pop(name, None)
            try:
                loaded = library.Tokenizer.from_str(json.dumps(plain))
                return loaded.compile() if hasattr(loaded, "compile") else loaded
            except Exception as error:  # 0.2x raises plain Exception
                raise ValueError(f"tokenizers {self.version} cannot load it ({error})") from error

        self.tokenizer = load(content)
        listed, named = self.tokenizer.get_vocab(), _tokens_by_id(self.tokenizer)
        if skips_special:
            self.tokenizer = load(with_special_tokens_hidden(content))
        spelt = {number: token for token, number in listed.items()}
        ids = {(t if listed.get(t) == n else spelt[n]): n for n, t in named.items()}
        entries = [AddedToken.from_json(entry) for entry in content.get("added_tokens") or ()]
        added = {ids[token.content]: token for token in entries if token.content in ids}
        vocab = Vocab(ids, ids.values())
        super().__init__(Facts.of(lambda: vocab, added, content))
        self.respelt = {
            number: token for number, token in named.items() if ids.get(token) != number
        }

    def describe(self) -> str:
        call = "in its own batches" if hasattr(self.tokenizer, "encode_batch") else "row by row"
        return f"the tokenizers library ({self.version}), {call} (because of {self._reason})"

    def _encode(self, text: str) -> Any:
        try:
            return self.tokenizer.encode(text, add_special_tokens=False)
        except Exception as error:
            raise DataError(
                f"tokenizers cannot encode {show(text)} ({error}). Check the tokenizer.json."
            ) from error

    def ids(self, text: str, kernels: bool) -> list[int]:
        return list(self._encode(text).ids)

    def pieces(self, text: str, kernels: bool) -> Pieces:
        spans = (encoding := self._encode(text)).offsets
        return Pieces(list(encoding.ids), [start for start, _ in spans], [end for _, end in spans])

    def _encode_all(self, texts: list[str], located: bool) -> Sequence[Any]:
        for name in ["encode_batch"] if located else ["encode_batch_fast", "encode_batch"]:
            if hasattr(self.tokenizer, name):
                return list(getattr(self.tokenizer, name)(texts, add_special_tokens=False))
        return list(map(self._encode, texts))

    def column(self, texts: Texts, located: bool) -> tuple[Found, Mask | None]:
        encodings = self._encode_all(texts.tolist(), located)
        lists = [encoding.ids for encoding in encodings]
        ids = np.fromiter(chain.from_iterable(lists), np.int32)
        if not located:
            return Found(offsets_from(np.array(list(map(len, lists)))), ids[:0], ids[:0], ids), None
        spans = (encoding.offsets for encoding in encodings)
        return texts.scan(PythonScanner(lambda _: next(spans)))._replace(labels=ids), None


def _tokens_by_id(tokenizer: Any) -> dict[int, str]:
    """Where two tokens share an id, this has the one that the library names."""
    ids = sorted(set(tokenizer.get_vocab().values()))
    if hasattr(tokenizer, "decode_tokens"):
        return dict(zip(ids, tokenizer.decode_tokens(ids), strict=True))
    return {number: tokenizer.id_to_token(number) for number in ids}
