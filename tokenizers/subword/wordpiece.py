"""WordPiece as Hugging Face runs it, together with BERT's normalizer and its split into words.

A word is cut greedily into the longest pieces of the vocabulary. If some part has no piece, the
whole word is unknown. One kernel does all three steps, so this model's "word" is a whole text.
"""

from __future__ import annotations

from array import array

from wordspan.columns.strings import RowScan
from wordspan.core.forking import cached_property
from wordspan.kernels import native
from wordspan.tokenizers.subword.bert.cleaning import HubCleaning
from wordspan.tokenizers.subword.bert.kernel_tables import rules_for
from wordspan.tokenizers.subword.bert.model import PREFIX_ROOM, cut_word
from wordspan.tokenizers.subword.encoder import Facts
from wordspan.tokenizers.subword.model import Model
from wordspan.tokenizers.subword.normalizers.from_json import normalizer_from
from wordspan.tokenizers.subword.pipeline import Pipeline
from wordspan.tokenizers.subword.pretokenizers.from_json import pretokenizer_from
from wordspan.tokenizers.subword.steps import Settings, Uncovered
from wordspan.transforms.text.plans import as_source


class HubWordpiece(Model):
    """Its "word" is a whole text, which it first puts through a BertNormalizer, if it has one."""

    name = "BERT"
    fallback_for = "whose marks must be reordered, or that has a word the kernel cannot hold"

    def __init__(self, model: Settings, normalizer: Settings | None) -> None:
        self._ids, self._prefix = model["vocab"], model["continuing_subword_prefix"]
        self._unknown, self._limit = model["unk_token"], int(model["max_input_chars_per_word"])
        self._unknown_id = model.get("unk_id", self._ids.get(self._unknown))
        if self._unknown_id is None or len(self._prefix.encode()) > PREFIX_ROOM:
            raise Uncovered("its unknown token, which has no id, or its long prefix")
        self._normalizer, self._cleaning = normalizer_from(normalizer), cleaning_of(normalizer)

    def reference(self, word: str) -> RowScan:
        text = self._normalizer.item(as_source(word)) if self._normalizer else as_source(word)
        starts, ends, ids = [], [], []
        for one in self._cleaning.words(text, keep_spaces=False):
            pieces = (
                cut_word(one, self._ids, self._prefix) if len(one.value) <= self._limit else None
            )
            for piece in pieces or [one]:
                starts.append(piece.span[0])
                ends.append(piece.span[1])
                ids.append(self._ids[piece.value] if pieces else self._unknown_id)
        return starts, ends, ids

    @cached_property
    def kernel(self) -> native.SubwordScanner:
        words = native.BertScanner(
            native.Words(self._ids),
            rules=rules_for(self._cleaning),
            prefix=self._prefix.encode(),
            limit=min(self._limit, 2**31),
            limit_in_characters=True,
            unknown=len(self._ids),
        )
        return native.WordpieceScanner(words, array("i", [*self._ids.values(), self._unknown_id]))


def cleaning_of(normalizer: Settings | None) -> HubCleaning:
    if normalizer is None:
        return HubCleaning(False, False, False, False)
    lowercase, strip_accents = normalizer["lowercase"], normalizer.get("strip_accents")
    spacing = normalizer["clean_text"], normalizer["handle_chinese_chars"]
    return HubCleaning(*spacing, lowercase if strip_accents is None else strip_accents, lowercase)


def bert_pipeline(facts: Facts, content: Settings, skips_special: bool) -> Pipeline:
    if (kind := (content.get("pre_tokenizer") or {}).get("type")) != "BertPreTokenizer":
        raise Uncovered(f"its WordPiece model after the pre-tokenizer {kind}")
    settings = content.get("normalizer")
    # The kernel normalizes as it goes, unless added tokens must be looked for in between.
    is_fused = (settings or {}).get("type") == "BertNormalizer" and not any(
        token.normalized for token in facts.added.values()
    )
    model = dict(content["model"])
    if skips_special:
        special = {token.content for token in facts.added.values() if token.special}
        model.setdefault("unk_id", model["vocab"].get(model["unk_token"]))
        model["vocab"] = {token: n for token, n in model["vocab"].items() if token not in special}
    pieces = HubWordpiece(model, settings if is_fused else None)
    normalizer = None if is_fused else normalizer_from(settings)
    return Pipeline(facts, normalizer, pretokenizer_from(None), pieces, skips_special)
