"""BERT's splitting into words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from wordspan.columns.items import Item
from wordspan.columns.strings import (
    Found,
    Strings,
    Texts,
)
from wordspan.core.base_transform import Transform
from wordspan.core.errors import check_choice, check_flag
from wordspan.core.forking import cached_property
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.type_hints import GivesTokens
from wordspan.core.values import set_options
from wordspan.kernels import native
from wordspan.tokenizers.subword.bert.cleaning import MindSporeCleaning
from wordspan.tokenizers.subword.bert.kernel_tables import rules_for
from wordspan.tokenizers.subword.bert.model import AS_WORD, BertModel, pack_specials
from wordspan.transforms.text.unicode_forms import Form

_SPECIALS = ("[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]")
_SPECIAL = re.compile("|".join([*map(re.escape, _SPECIALS), r"\[unused[0-9]+\]"]))


@dataclass(frozen=True)
class BasicTokenizer(GivesTokens, Transform):
    """Split at spaces, and set punctuation and Chinese characters apart, as MindSpore does.

    Args:
        lower_case: Fold case and remove accents, in place of ``normalization_form``.
        keep_whitespace: Whether each run of spaces is a token too.
        normalization_form: A Unicode normal form to apply first.
        preserve_unused_token: Keep ``[CLS]``, ``[unused1]`` and the like whole and unchanged.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.BasicTokenizer(lower_case=True)("[CLS] Café's 海")
        ['[CLS]', 'cafe', "'", 's', '海']
    """

    lower_case: bool = False
    keep_whitespace: bool = False
    normalization_form: Form | None = None
    preserve_unused_token: bool = True

    def __post_init__(self) -> None:
        for option in ("lower_case", "keep_whitespace", "preserve_unused_token"):
            check_flag(option, getattr(self, option))
        given = self.normalization_form
        form = given.upper() if isinstance(given, str) else given
        set_options(self, normalization_form=None if form == "NONE" else form)
        check_choice(
            "normalization_form", self.normalization_form, (None, "NFC", "NFKC", "NFD", "NFKD")
        )

    @cached_property
    def __model(self) -> "BasicModel":
        return BasicModel(self)

    def apply(self, text: str) -> list[str]:
        return self.__model.tokens(as_text(text, self))

    def __wordspan_respell__(self, word: str) -> str:
        tokens = self.apply(word)
        return tokens[0] if len(tokens) == 1 else word

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__model.plan(self, request)


class BasicModel(BertModel):
    def __init__(self, options: BasicTokenizer) -> None:
        form = None if options.lower_case else options.normalization_form
        self._cleaning = MindSporeCleaning(options.lower_case, form)
        self._keep_spaces, self._keep_specials = (
            options.keep_whitespace,
            options.preserve_unused_token,
        )

    def reference(self, text: Item) -> Iterator[Item]:
        cleaning, at = self._cleaning, 0
        for special in _SPECIAL.finditer(text.value) if self._keep_specials else ():
            before = cleaning.normalized(text.slice(at, special.start()))
            yield from cleaning.words(before, self._keep_spaces)
            yield text.slice(*special.span())
            at = special.end()
        rest = cleaning.normalized(text.slice(at, len(text.value)))
        yield from cleaning.words(rest, self._keep_spaces)

    def settings(self) -> dict[str, object]:
        specials = dict.fromkeys(_SPECIALS if self._keep_specials else (), AS_WORD)
        return {
            "rules": rules_for(self._cleaning),
            "specials": pack_specials(specials),
            "keep_spaces": self._keep_spaces,
            "keep_unused": self._keep_specials,
        }

    def scan(self, texts: Strings) -> tuple[Found, Strings]:
        """This scanner collects the words that it meets, so each chunk gets one of its own."""
        words = native.Words()
        return texts.scan(native.BertScanner(words, **self.settings())), Texts.of_table(words)
