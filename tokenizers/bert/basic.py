"""BERT's splitting into words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from wordspan.core.errors import check_choice, check_flag
from wordspan.kernels import native
from wordspan.tokenizers.bert.cleaning import MindSporeCleaning, Placed
from wordspan.tokenizers.bert.pieces import AS_WORD, Located, PieceTokenizer, pack_specials
from wordspan.tokenizers.bert.rules import rules_for

_SPECIALS = ("[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]")
_SPECIAL = re.compile("|".join([*map(re.escape, _SPECIALS), r"\[unused[0-9]+\]"]))


@dataclass(frozen=True)
class BasicTokenizer(PieceTokenizer):
    """Split at spaces, and set punctuation and Chinese characters apart, as MindSpore does.

    ``lower_case`` folds case and removes accents, in place of ``normalization_form``.

    >>> BasicTokenizer(lower_case=True)("[CLS] Café's 海")
    ['[CLS]', 'cafe', "'", 's', '海']
    """

    lower_case: bool = False
    keep_whitespace: bool = False
    normalization_form: str | None = None
    preserve_unused_token: bool = True

    def __post_init__(self) -> None:
        for option in ("lower_case", "keep_whitespace", "preserve_unused_token"):
            check_flag(option, getattr(self, option))
        form = self.normalization_form
        form = form.upper() if isinstance(form, str) else form
        self._set(normalization_form=None if form == "NONE" else form)
        check_choice(
            "normalization_form", self.normalization_form, (None, "NFC", "NFKC", "NFD", "NFKD")
        )

    @property
    def _cleaning(self) -> MindSporeCleaning:
        return MindSporeCleaning(
            self.lower_case, None if self.lower_case else self.normalization_form
        )

    def _words(self, text: str) -> Iterator[Placed]:
        cleaning, at = self._cleaning, 0
        for special in _SPECIAL.finditer(text) if self.preserve_unused_token else ():
            yield from cleaning.words(
                cleaning.place(text[at : special.start()], at), self.keep_whitespace
            )
            yield Placed.verbatim(special[0], special.start())
            at = special.end()
        yield from cleaning.words(cleaning.place(text[at:], at), self.keep_whitespace)

    def _define(self, text: str) -> Iterator[Located]:
        return ((word.text, word.starts[0], word.ends[-1]) for word in self._words(text))

    def _settings(self) -> dict[str, Any]:
        specials = dict.fromkeys(_SPECIALS if self.preserve_unused_token else (), AS_WORD)
        return {
            "rules": rules_for(self._cleaning),
            "specials": pack_specials(specials),
            "keep_spaces": self.keep_whitespace,
            "keep_unused": self.preserve_unused_token,
        }

    def _make_scanner(self) -> None:
        """Its scanner collects words, so each piece of a column gets its own."""

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Coded, Slices, Texts

        texts, words = Texts.of(piece), native.Words()
        spans, labels = self._scan(texts, native.BertScanner(words, **self._settings()))
        return replace(spans, items=Coded(Slices.of_table(words), labels, None))
