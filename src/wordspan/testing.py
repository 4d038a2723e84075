"""``check_transform``: the test that every transform of this package passes, for yours too."""

import pickle
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core import limits
from wordspan.core.base_transform import Transform, as_transform, usual_inputs
from wordspan.core.context import nested_in
from wordspan.core.errors import InputTypeError, OptionError, show
from wordspan.core.imports import import_extra
from wordspan.core.rows import as_outputs, name_of
from wordspan.core.tokenizer import Tokenizer
from wordspan.core.values import is_built_in

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_FRAGMENTS = [
    *"aAbZ019 \t\n\r\0.,-%+#'_\x1c\x85\xa0\u2003\u3000éİßΣ\u0301\u200d😀🇳ラー한。我的爱北京",
    *["\r\n", "北京大学", "研究生命", "C++", "T恤", "1.5%", "the", "don't", "龘", "[CLS]", "ﬁ"],
]
_THREADS = 4


def generated_texts(*, surrogates: bool = False, max_size: int = 40) -> "SearchStrategy[str]":
    """A strategy of Hypothesis for any Unicode, rich in what tokenizers care about.

    Args:
        surrogates: Whether a text may hold lone surrogates, which Arrow cannot store.
        max_size: The most characters or short words in a text.

    Returns:
        The strategy that ``check_transform`` uses, for further tests of your own.

    Example:
        >>> from wordspan.testing import generated_texts
        >>> from hypothesis import find
        >>> find(generated_texts(), bool)
        'a'
    """
    st = import_extra("hypothesis.strategies", "testing", "wordspan.testing")
    anything = st.characters(exclude_categories=[] if surrogates else ["Cs"])
    fragments = st.sampled_from(_FRAGMENTS)
    parts = st.lists(st.one_of(fragments, fragments, anything), max_size=max_size)
    return parts.map("".join)  # type: ignore[no-any-return]


def check_transform(
    transform: Callable[..., Any], *, texts: "Iterable[str] | SearchStrategy[str] | None" = None
) -> None:
    """Try a transform on generated text, and fail if it breaks the interface.

    A call, the reference, a list and an Arrow column must agree. Spans must lie in the text and
    come in order. A null must give null. A pickled copy, and several threads at once, must give
    the same results. It needs the extra ``testing``, and follows Hypothesis's present settings.

    Args:
        transform: One that takes a text, or a list of tokens, which are then a text's words.
        texts: The texts to try, or a strategy of Hypothesis. By default any Unicode is generated.

    Raises:
        AssertionError: With the rule that is broken, and the smallest text that shows it.

    Example:
        >>> import wordspan as ws
        >>> from wordspan.testing import check_transform
        >>> check_transform(ws.UnicodeCharTokenizer())
        >>> check_transform(ws.Lookup(ws.Vocab(["a"])), texts=["a", "b"])
        Traceback (most recent call last):
        AssertionError: Lookup fails on 'b': it raises UnknownTokenError(...).
    """
    hypothesis = import_extra("hypothesis", "testing", "check_transform")
    contract = _Contract(as_transform(transform))
    if isinstance(texts, Iterable) and not isinstance(texts, str) and (chosen := list(texts)):
        for text in sorted(chosen, key=len):
            contract.check_text(text)
    elif texts is None or isinstance(texts, hypothesis.strategies.SearchStrategy):
        quiet = {"deadline": None, "suppress_health_check": list(hypothesis.HealthCheck)}
        settings = hypothesis.settings(derandomize=True, database=None, **quiet)
        strategy = generated_texts() if texts is None else texts
        with suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
            hypothesis.find(strategy, contract.is_broken_by, settings=settings)
        if contract.faults:
            raise contract.faults[-1]
    else:
        raise InputTypeError(f"texts is {show(texts)}; pass a list of texts, or a strategy.")
    contract.check_together()


class _Contract:
    def __init__(self, transform: Transform) -> None:
        self._transform, self._kinds = transform, usual_inputs(transform)
        if self._kinds[0].item != "string" or self._kinds[0].depth > 1:
            raise OptionError(f"{name_of(transform)} takes no text; compose it after a tokenizer.")
        self._results: dict[str, Any] = {}
        self.faults: list[AssertionError] = []
        try:
            self._located: Transform | None = transform.with_offsets()
        except (OptionError, InputTypeError):
            self._located = None
        steps = list(nested_in(transform))
        # N-grams, keywords and jieba's overlapping modes have orders of their own.
        self._is_ordered = not any(
            is_built_in(type(step))
            and (
                name_of(step).endswith(("Ngram", "Keywords"))
                or vars(step).get("mode") in ("search", "full")
            )
            for step in steps
        )
        self._twin = self._copy(any("<locals>" in type(step).__qualname__ for step in steps))

    def _copy(self, is_local: bool) -> Transform:
        """Workers get their copies by cloudpickle, which also takes a class within a function."""
        import cloudpickle

        try:
            twin: Transform = pickle.loads(
                (cloudpickle if is_local else pickle).dumps(self._transform)
            )
        except Exception as error:
            name = name_of(self._transform)
            raise AssertionError(f"{name} does not survive pickling: {error!r}.") from error
        return twin

    def _cell(self, text: str | None) -> Any:
        return text.split(" ") if text is not None and self._kinds[0].depth else text

    def _row(self, call: Callable[..., Any], text: str | None) -> Any:
        return call(*[self._cell(text)] * len(self._kinds))

    def _rows(
        self, step: Transform, texts: list[Any], in_arrow: bool, threads: int = 1
    ) -> list[Any]:
        column = list(map(self._cell, texts))
        if in_arrow:
            column = pa.array(column, arrow.type_of(self._kinds[0]))
        result = step.batch(*[column] * len(self._kinds), threads=threads)
        outputs = list(as_outputs(result))
        for number, output in enumerate(outputs if in_arrow else ()):
            output.validate(full=True)
            outputs[number] = output.to_pylist()
        return list(zip(*outputs, strict=True)) if isinstance(result, tuple) else outputs[0]

    def _fault(self, text: str | None, problem: str) -> AssertionError:
        return AssertionError(f"{name_of(self._transform)} fails on {text!r}: {problem}.")

    def _compare(self, text: str | None, way: str, found: Any, expected: Any) -> None:
        if found != expected and repr(found) != repr(expected):  # NaN equals nothing
            problem = f"{way} gives {show(found, 200)}, but the reference {show(expected, 200)}"
            raise self._fault(text, problem)

    def is_broken_by(self, text: str) -> bool:
        try:
            self.check_text(text)
        except AssertionError as fault:
            self.faults.append(fault)
            return True
        return False

    def check_text(self, text: str) -> None:
        try:
            self._results[text] = self._check_paths(self._transform, text)
            self._compare(text, "a pickled copy", self._row(self._twin, text), self._results[text])
            if self._located:
                self._check_spans(text, self._check_paths(self._located, text))
        except AssertionError:
            raise
        except Exception as error:
            raise self._fault(text, f"it raises {error!r}") from error

    def _check_paths(self, step: Transform, text: str) -> Any:
        expected = self._row(step.reference, text)
        self._compare(text, "a call", self._row(step, text), expected)
        for way, in_arrow in [("a list", False), ("an Arrow column", True)]:
            first, null, last = self._rows(step, [text, None, text], in_arrow)
            self._compare(text, way, first, expected)
            self._compare(text, f"a later row of {way}", last, expected)
            for found in (null, self._row(step, None)):
                if any(output is not None for output in as_outputs(found)):
                    raise self._fault(None, f"a null gives {show(found)}, not null")
        return expected

    def _check_spans(self, text: str, located: tuple[Any, ...]) -> None:
        tokens, *_, starts, ends = located
        if self._kinds[0].depth or hasattr(self._located, "__wordspan_outputs__"):
            return
        self._compare(text, "with_offsets", tokens, as_outputs(self._results[text])[0])
        if any(isinstance(start, list) for start in starts):
            return
        spans = list(zip(starts, ends, strict=True))
        if not all(0 <= start <= end <= len(text) for start, end in spans):
            raise self._fault(text, f"its spans do not lie in the text: {show(spans, 200)}")
        real = [start for start, end in spans if start < end]  # an added token has an empty span
        if self._is_ordered and any(first > second for first, second in pairwise(real)):
            raise self._fault(text, f"its spans are not in order: {show(spans, 200)}")
        if isinstance(self._transform, Tokenizer):
            self._compare(text, "slicing by its spans", [text[a:b] for a, b in spans], tokens)

    def check_together(self) -> None:
        """All the texts that have passed, in columns that are long enough to be shared out."""
        distinct = sorted(self._results, key=len)
        texts = distinct * (limits.LARGE_BATCH_ROWS // len(distinct) + 1)
        try:
            ways = {
                "a long list": self._rows(self._transform, texts, False, _THREADS),
                "a long Arrow column": self._rows(self._transform, texts, True, _THREADS),
                "a call beside other threads": self._on_threads(texts),
            }
        except Exception as error:
            raise self._fault(
                distinct[0], f"in long columns or on threads it raises {error!r}"
            ) from error
        for way, rows in ways.items():
            for text, found in sorted(zip(texts, rows, strict=True), key=lambda pair: len(pair[0])):
                self._compare(text, way, found, self._results[text])

    def _on_threads(self, texts: list[str]) -> list[Any]:
        def run(first: int) -> list[Any]:
            # Python would seldom change threads in so short a call. Now it does between any lines.
            if not all(is_built_in(type(step)) for step in nested_in(self._transform)):
                sys.settrace(_yield_at_each_line)
            return [self._row(self._transform, text) for text in texts[first::_THREADS]]

        rows: list[Any] = [None] * len(texts)
        with ThreadPoolExecutor(_THREADS) as pool:
            for first, results in enumerate(pool.map(run, range(_THREADS))):
                rows[first::_THREADS] = results
        return rows


def _yield_at_each_line(frame: Any, *_: object) -> Any:
    if frame.f_globals.get("__name__", "").startswith("wordspan."):
        return None
    time.sleep(0)
    return _yield_at_each_line
