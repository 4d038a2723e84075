"""Chinese word segmentation."""

from collections.abc import Iterator
from dataclasses import dataclass

from wordspan.core.errors import check_choice, check_flag
from wordspan.core.scanning import Scanner
from wordspan.core.tokenizer import KernelTokenizer, Span
from wordspan.kernels import native
from wordspan.tokenizers.chinese import reference, tables


@dataclass(frozen=True, kw_only=True)
class JiebaTokenizer(KernelTokenizer):
    """Segment Chinese, token for token as jieba 0.42.1 does.

    >>> JiebaTokenizer()("我爱北京")
    ['我', '爱', '北京']
    """

    mode: str = "precise"
    hmm: bool = True

    _kernel_name = "dictionary"

    def __post_init__(self) -> None:
        check_choice("mode", self.mode, ["precise"])
        check_flag("hmm", self.hmm)

    def spans(self, text: str) -> Iterator[Span]:
        for _, start, end in reference.main_jieba().tokenize(text, HMM=self.hmm):
            yield start, end

    def _make_scanner(self) -> Scanner:
        return native.Segmenter(tables.main_lexicon(), tables.hmm_table() if self.hmm else None)
