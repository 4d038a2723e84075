"""The references of Hugging Face's decoders. Each turns a list of strings into another."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from wordspan.core.errors import DataError, show
from wordspan.core.imports import import_extra
from wordspan.tokenizers.subword.byte_level import bytes_of
from wordspan.tokenizers.subword.steps import Settings, Uncovered

Decoder = Callable[[list[str]], list[str]]

_BYTE_TOKEN = re.compile(r"<0x([+0-9a-fA-F][0-9a-fA-F])>")  # Rust's numbers may have a plus sign
# The order matters, since one replacement can make or spoil the next.
_CLEANUPS = [
    *[(f" {mark}", mark) for mark in ".?!,"],
    (" ' ", "'"),
    *[(f" {ending}", ending) for ending in ("n't", "'m")],
    (" do not", " don't"),
    *[(f" {ending}", ending) for ending in ("'s", "'ve", "'re")],
]


@dataclass(frozen=True)
class Respell:
    """A decoder that looks at one token, and at whether it is its row's first."""

    spell: Callable[[str, bool], str]

    def __call__(self, tokens: list[str]) -> list[str]:
        return [self.spell(token, not place) for place, token in enumerate(tokens)]


@dataclass(frozen=True)
class StripEnds:
    """Takes a character from a token's edges, at most ``start`` and ``stop`` times."""

    content: str
    start: int
    stop: int

    def spell(self, token: str, is_first: bool) -> str:
        token = token[: self.start].lstrip(self.content) + token[self.start :]
        safe = max(len(token) - self.stop, 0)
        return token[:safe] + token[safe:].rstrip(self.content)

    def __call__(self, tokens: list[str]) -> list[str]:
        return Respell(self.spell)(tokens)


def fuse(tokens: list[str]) -> list[str]:
    return ["".join(tokens)]


def byte_level_bytes(token: str) -> bytes:
    """An added token need not be spelt in bytes, and then stands for itself."""
    return bytes_of(token) or token.encode()


def byte_level(tokens: list[str]) -> list[str]:
    data = bytes_of("".join(tokens)) or b"".join(map(byte_level_bytes, tokens))
    return [data.decode(errors="replace")]  # Python and Rust put U+FFFD in the same places


def fallback_byte(token: str) -> bytes:
    """The byte of a token such as ``<0x0A>``, or else nothing."""
    return bytes([int(match[1], 16)]) if (match := _BYTE_TOKEN.fullmatch(token)) else b""


def byte_fallback(tokens: list[str]) -> list[str]:
    """A run of byte tokens is one text. If it is not UTF-8, every byte of it is U+FFFD."""
    texts: list[str] = []
    for are_bytes, run in groupby(tokens, lambda token: bool(fallback_byte(token))):
        if not are_bytes:
            texts += run
            continue
        data = b"".join(map(fallback_byte, run))
        try:
            texts.append(data.decode())
        except UnicodeDecodeError:
            texts += "\ufffd" * len(data)
    return texts


def _wordpiece(prefix: str, cleans: bool) -> Respell:
    def spell(token: str, is_first: bool) -> str:
        if not is_first:
            token = token[len(prefix) :] if token.startswith(prefix) else f" {token}"
        if cleans and " " in token:
            for old, new in _CLEANUPS:
                token = token.replace(old, new)
        return token

    return Respell(spell)


def _metaspace(mark: str, was_prepended: bool) -> Respell:
    # The first token loses all of its marks, not only a leading one.
    return Respell(lambda token, first: token.replace(mark, "" if first and was_prepended else " "))


def decoders_from(settings: Settings | None) -> list[Decoder]:
    """Raises Uncovered if we have no reference of one of them."""
    if settings is None:
        return [Respell(lambda token, is_first: token if is_first else f" {token}")]
    return list(_read(settings))


def _read(settings: Settings) -> Iterator[Decoder]:
    match settings:
        case {"type": "Sequence", "decoders": list(parts)}:
            for part in parts:
                yield from _read(part)
        case {"type": "ByteLevel"}:
            yield byte_level
        case {"type": "ByteFallback"}:
            yield byte_fallback
        case {"type": "Fuse"}:
            yield fuse
        case {"type": "WordPiece", "prefix": str(prefix), "cleanup": bool(cleans)}:
            yield _wordpiece(prefix, cleans)
        case {"type": "Metaspace", "replacement": str(mark)} if len(mark) == 1:
            is_off = settings.get("add_prefix_space") is False
            yield _metaspace(mark, not is_off and settings.get("prepend_scheme") != "never")
        case {"type": "Replace", "pattern": {"String": str(old)}, "content": str(new)} if old:
            yield Respell(lambda token, _: token.replace(old, new))
        case {
            "type": "Strip",
            "content": str(mark),
            "start": int(start),
            "stop": int(stop),
        } if len(mark) == 1 and min(start, stop) >= 0:
            yield StripEnds(mark, start, stop)
        case {"type": str(name)}:
            raise Uncovered(f"its decoder {name}")
        case _:
            raise Uncovered("its decoder, which names no type")


def library_decoder(settings: Settings | None, reason: str) -> Decoder:
    """Hugging Face's own. The library reads a decoder only as a part of a whole tokenizer."""
    library = import_extra("tokenizers", "huggingface", f"Because of {reason}, decoding")
    model = {"type": "BPE", "vocab": {}, "merges": []}
    content = json.dumps({"version": "1.0", "model": model, "decoder": settings})
    try:
        decode = library.Tokenizer.from_str(content).decoder.decode
    except Exception as error:  # 0.2x raises plain Exception
        raise DataError(
            f"tokenizers {library.__version__} cannot run the decoder {show(settings, 200)} "
            f'({error}). Check the tokenizer.json, or run pip install "tokenizers<1".'
        ) from error
    return lambda tokens: [decode(tokens)]
