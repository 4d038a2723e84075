"""Words with their parts of speech."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wordspan.core.backend import has_kernels
from wordspan.core.errors import OptionError
from wordspan.core.kinds import TOKENS, Kind, Kinds
from wordspan.core.rows import as_text
from wordspan.core.transform import Transform
from wordspan.tokenizers.chinese.cutting import Cutter
from wordspan.tokenizers.chinese.tokenizer import JiebaTokenizer


@dataclass(frozen=True)
class WithTags(Transform):
    """What ``tokenizer.with_tags()`` gives."""

    tokenizer: JiebaTokenizer

    def __post_init__(self) -> None:
        if self.tokenizer.mode != "precise":
            raise OptionError(f"mode {self.tokenizer.mode!r} has no tags; use the precise mode.")

    @cached_property
    def _reference(self) -> Cutter:
        return self.tokenizer._make_cutter("tagged", on_kernels=False)

    @cached_property
    def _cutter(self) -> Cutter:
        return self.tokenizer._make_cutter("tagged", has_kernels())

    def _tag(self, cutter: Cutter, text: Any) -> tuple[list[str], list[str]]:
        found = cutter.locate(as_text(text, self.tokenizer))
        return [token[0] for token in found], [token[3] for token in found]

    def apply(self, text: str) -> tuple[list[str], list[str]]:
        return self._tag(self._reference, text)

    def _row(self, text: Any) -> tuple[list[str], list[str]]:
        return self._tag(self._cutter, text)

    @cached_property
    def _tag_names(self) -> Any:
        from wordspan.core.columns import Texts

        return Texts.pack(self.tokenizer._words(on_kernels=True).tags).slices()

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Lists, Slices, Texts, as_ints

        texts = Texts.of(piece)
        rows, starts, ends, tags = map(as_ints, self._cutter.column(texts.data, texts.offsets))
        words = Slices(texts.data, starts, ends)
        return Lists(rows, words, texts.valid), Lists(rows, self._tag_names[tags], texts.valid)

    def _is_columnar(self) -> bool:
        return has_kernels()

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return TOKENS, TOKENS

    def explain(self) -> str:
        return f"{self.tokenizer.explain()}, with tags"
