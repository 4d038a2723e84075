"""OpenAI's kind of tokenizer: a pattern, and a file that ranks strings of bytes."""

from __future__ import annotations

import binascii
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

import regex

from wordspan.core.errors import (
    DataError,
    FileError,
    InputTypeError,
    OptionError,
    check_choice,
    check_count,
    did_you_mean,
    keyword,
    option,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.imports import import_extra
from wordspan.core.values import set_options
from wordspan.io import streams
from wordspan.io.paths import StrPath, path_text
from wordspan.patterns.regex_module import checked_pattern
from wordspan.tokenizers.subword.added_tokens import AddedToken
from wordspan.tokenizers.subword.bpe import Bpe
from wordspan.tokenizers.subword.byte_level import bytes_of, spelt
from wordspan.tokenizers.subword.encoder import Encoder, Facts
from wordspan.tokenizers.subword.loaders.compiled import Parsed, compiled
from wordspan.tokenizers.subword.model import MAX_TOKENS, Model
from wordspan.tokenizers.subword.model_tokenizer import (
    Library,
    ModelTokenizer,
    OutType,
    SpecialTokens,
)
from wordspan.tokenizers.subword.pipeline import Pipeline
from wordspan.tokenizers.subword.pretokenizers.from_json import pretokenizer_of_matches
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import (
    NAMED_PATTERNS,
    from_tiktoken,
)
from wordspan.tokenizers.subword.special_tokens import check_can_be_hidden
from wordspan.tokenizers.subword.steps import Settings, Uncovered
from wordspan.transforms.vocab.vocabulary import Vocab

Added = tuple[tuple[str, int], ...]

AS_REGEX = "(?V0)"  # a flag that only the regex module has


@dataclass(frozen=True, init=False, repr=False)
class TiktokenTokenizer(ModelTokenizer):
    """The ids that tiktoken gives for an encoding, or for a ``.tiktoken`` rank file.

    Args:
        path: The file or its bytes; or, without ``pattern``, an encoding's name such as
            ``"o200k_base"``, which needs the extra ``tiktoken``. The transform holds the ranks.
        pattern: For a file, what cuts a text into words first: a pattern as tiktoken takes it, or
            ``"gpt2"``, ``"cl100k"`` or ``"o200k"``.
        added_tokens: The special tokens and their ids, which a rank file does not hold. An encoding
            gets them beside its own.
        out_type: ``"int"`` for ``int32`` ids, or ``"string"`` for pieces, in which each byte is
            spelt as in GPT-2's vocabulary.
        special_tokens: With ``"text"``, a special token's spelling in the input is ordinary text.
            With ``"match"``, it gives that token.

    Returns:
        A transform from a text to a list, with offsets. Its ``vocab`` is a ``Vocab``.

    Example:
        >>> import wordspan as ws
        >>> ranks = b"YQ== 0\\nYg== 1\\nIA== 2\\nYWI= 3"  # a, b, a space and ab, in base64
        >>> ws.TiktokenTokenizer(ranks, pattern="gpt2")("ab ba")
        [3, 2, 1, 0]
    """

    path: bytes
    pattern: str
    added_tokens: Added
    out_type: OutType
    special_tokens: SpecialTokens

    def __init__(
        self,
        path: StrPath | bytes,
        *,
        pattern: str | None = None,
        added_tokens: Mapping[str, int] | Iterable[tuple[str, int]] | None = None,
        out_type: OutType = "int",
        special_tokens: SpecialTokens = "text",
    ) -> None:
        if not isinstance(path, str | os.PathLike | bytes):
            raise InputTypeError(
                option("path") + f" is {show(path)}; pass a rank file or its bytes."
            )
        name = "the rank file" if isinstance(path, bytes) else path_text(path)
        if pattern is None:
            path, pattern, own = _named_encoding(path)
            added_tokens = own | dict(_checked_added(added_tokens))
        set_options(
            self,
            path=path if isinstance(path, bytes) else streams.read_bytes(name),
            pattern=_checked_pattern(pattern),
            added_tokens=_checked_added(added_tokens),
            out_type=out_type,
            special_tokens=special_tokens,
        )
        self.__wordspan_check__()
        try:
            self.__wordspan_encoder__  # noqa: B018 (a bad file fails here, not on the first row)
        except _BadLine as error:
            raise DataError(
                f"{name}, {error}. Pass a file with a token in base64 and its rank on each line."
            ) from None
        except Uncovered as part:
            raise OptionError(f"wordspan cannot take {part}. Leave it out.") from None

    @cached_property
    def __wordspan_encoder__(self) -> Encoder:
        return _encoder(self.path, self.pattern, self.added_tokens, self.special_tokens == "text")

    def __wordspan_library__(self) -> Library:
        from importlib.metadata import version

        library = import_extra("tiktoken", "tiktoken", "Comparing with tiktoken")
        encoding = library.Encoding(
            "compared",
            pat_str=NAMED_PATTERNS.get(self.pattern, self.pattern.removeprefix(AS_REGEX)),
            mergeable_ranks={bytes_of(token): n for token, n in _ranks_in(self.path).items()},
            special_tokens=dict(self.added_tokens),
        )
        allowed = "all" if self.special_tokens == "match" else set()
        encode = partial(encoding.encode, allowed_special=allowed, disallowed_special=())
        return Library(f"tiktoken {version('tiktoken')}", encode)


def _named_encoding(name: StrPath | bytes) -> tuple[bytes, str, dict[str, int]]:
    """Its rank file, its pattern and its special tokens."""
    if not isinstance(name, str) or not name.isidentifier() or os.path.exists(name):
        raise OptionError(
            "a rank file does not say how texts are cut into words; pass "
            + keyword("pattern", "o200k")
            + ", cl100k, gpt2 or the model's own pattern."
        )
    library = import_extra("tiktoken", "tiktoken", f"The encoding {name!r}")
    check_choice("the encoding", name, library.list_encoding_names())
    try:
        encoding = library.get_encoding(name)
    except (OSError, ValueError) as error:
        raise FileError(
            f"tiktoken could not download {name!r} ({type(error).__name__}). Check the "
            "connection, or pass its rank file and a pattern."
        ) from error
    # tiktoken's manual reads these three too, to extend an encoding.
    ranks = encoding._mergeable_ranks.items()
    lines = (b"%s %d\n" % (binascii.b2a_base64(token, newline=False), n) for token, n in ranks)
    return b"".join(lines), encoding._pat_str, encoding._special_tokens


class _BadLine(Exception):
    pass


def _checked_pattern(pattern: str) -> str:
    if isinstance(pattern, str) and pattern not in NAMED_PATTERNS and pattern.isidentifier():
        raise OptionError(
            option("pattern") + f" is {show(pattern)}; pass a pattern, or one of "
            f"{', '.join(map(repr, NAMED_PATTERNS))}.{did_you_mean(pattern, NAMED_PATTERNS)}"
        )
    if isinstance(pattern, str) and pattern.startswith(AS_REGEX):
        return AS_REGEX + checked_pattern("pattern", pattern.removeprefix(AS_REGEX))
    return checked_pattern("pattern", pattern)


def _checked_added(tokens: Mapping[str, int] | Iterable[tuple[str, int]] | None) -> Added:
    try:
        ids = dict(tokens or ())
    except (TypeError, ValueError):
        ids = {"": 0}
    if not all(isinstance(text, str) and text for text in ids):
        raise InputTypeError(
            option("added_tokens") + f" is {show(tokens)}; pass a dict from each token to its id."
        )
    pairs = ((t, check_count(f"the id of {show(t)}", n, 0, 2**31 - 1)) for t, n in ids.items())
    return tuple(sorted(pairs))


def _ranks_in(content: bytes) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for number, line in enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            if fields := line.split():
                data, rank = fields
                ranks[spelt(binascii.a2b_base64(data.strip(b"=") and data, strict_mode=True))] = (
                    int(rank)
                )
                if not 0 <= int(rank) < MAX_TOKENS:
                    raise ValueError
        except ValueError:
            raise _BadLine(f"line {number}: {show(line)} is not a token and a rank") from None
    if not ranks or len(set(ranks.values())) < len(ranks):
        raise _BadLine("two tokens have one rank" if ranks else "line 1: there is nothing")
    return ranks


@lru_cache(maxsize=4)
def _encoder(content: bytes, pattern: str, added: Added, skips_special: bool) -> Encoder:
    def assemble(facts: Facts, model: Model, steps: Settings) -> Encoder:
        return Pipeline(facts, None, pretokenizer_of_matches(steps["words"]), model, skips_special)

    def parse() -> Parsed:
        facts, model = _model(content, added, skips_special)
        try:
            steps = {"words": word_pattern(pattern)}
        except Uncovered as part:
            raise OptionError(
                f"wordspan cannot be sure to cut words as tiktoken does, because of {part}. "
                f"Rewrite the pattern, or begin it with {AS_REGEX} to have it read as the regex "
                "module does."
            ) from None
        return assemble(facts, model, steps), steps

    options = ascii((pattern, added, skips_special, regex.__version__))
    return compiled([content, options.encode()], parse, assemble)


def _model(content: bytes, added: Added, skips_special: bool) -> tuple[Facts, Model]:
    ranks = _ranks_in(content)
    ids, ranked = dict(ranks), set(ranks.values())
    names: dict[int, str] = {}
    # o200k_harmony gives one id both a name and a placeholder. Decoding gives the name.
    for text, number in sorted(added, key=lambda token: "reserved" in token[0]):
        if ranks.get(text) != number and (text in ranks or number in ranked):
            raise OptionError(
                option("added_tokens") + f" gives {show(text)} the id {number}, but another token "
                f"has that text or that id. Give it an id above {max(ranked)}."
            )
        ids[names.setdefault(number, text)] = number
    vocab = Vocab(sorted(ids, key=ids.__getitem__), sorted(ids.values()))
    facts = Facts(
        lambda: vocab,
        {number: AddedToken(text, special=True) for number, text in names.items()},
        decoder={"type": "ByteLevel", "literal_added_tokens": True},
        aliases={text: number for text, number in added if names[number] != text},
    )
    if skips_special and (hidden := ranks.keys() & names.values()):
        check_can_be_hidden(hidden, has_fallback=False)
        ranks = {token: rank for token, rank in ranks.items() if token not in hidden}
    return facts, Bpe(ranks, None, is_byte_level=True, ignore_merges=True)


def word_pattern(pattern: str) -> str:
    """The user's pattern in ``regex``'s syntax. Raises Uncovered."""
    if pattern.startswith(AS_REGEX):
        return pattern.removeprefix(AS_REGEX)
    return from_tiktoken(NAMED_PATTERNS.get(pattern, pattern))
