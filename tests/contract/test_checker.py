"""``check_transform`` catches a tokenizer that is broken in each of the ways that it names."""

import re
import threading

import pytest
from hypothesis import strategies as st

import wordspan as ws
from wordspan.testing import check_transform


class Words(ws.Tokenizer):
    def spans(self, text):
        return [match.span() for match in re.finditer(r"\S+", text)]


class OwnCall(Words):
    def __call__(self, text):
        return text.split(" ") if text else super().__call__(text)


class OwnList(Words):
    def batch(self, column, threads=None):
        found = super().batch(column)
        return [row and row[:1] for row in found] if isinstance(column, list) else found


class OwnArrow(Words):
    def batch(self, column, threads=None):
        return (super() if isinstance(column, list) else ws.UnicodeWordTokenizer()).batch(column)


class BytesForCharacters(ws.Tokenizer):
    def spans(self, text):
        return [(0, len(text.encode()))]


class ShiftedOffsets(Words):
    def with_offsets(self, unit="char"):
        return ws.Compose([Words().with_offsets(), moved])


def moved(tokens, starts, ends):
    return tokens, starts, [end + 1 for end in ends]


class Backwards(Words):
    def spans(self, text):
        return super().spans(text)[::-1]


class NullIsEmpty(Words):
    def __call__(self, text):
        return super().__call__(text or "")


class HoldsALock(Words):
    def __init__(self):
        self.lock = threading.Lock()


class LosesItsOption(Words):
    most = None

    def __init__(self, most=None):
        self.most = most

    def __reduce_ex__(self, protocol):
        return LosesItsOption, ()

    def spans(self, text):
        return super().spans(text)[: self.most]


class SharesABuffer(Words):
    def spans(self, text):
        self.found = []
        for span in super().spans(text):
            self.found.append(span)
        return list(self.found)


class Crashes(Words):
    def spans(self, text):
        return [(0, len(text))] if text[0] else []


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (OwnCall(), r"on '.{1,2}': a call gives"),
        (OwnList(), r"on 'a a': a list gives \['a'\], but the reference \['a', 'a'\]"),
        (OwnArrow(), "an Arrow column gives"),
        (BytesForCharacters(), r"on '(.|\\x..)': .*a span needs"),
        (ShiftedOffsets(), "on 'a': its spans do not lie in the text"),
        (Backwards(), "on 'a a': its spans are not in order"),
        (NullIsEmpty(), r"on None: a null gives \[\]"),
        (HoldsALock(), "does not survive pickling"),
        (LosesItsOption(1), "on 'a a': a pickled copy gives"),
        (SharesABuffer(), "threads"),
        (Crashes(), "on '': it raises IndexError"),
    ],
    ids=lambda value: type(value).__name__ if callable(value) else "",
)
def test_a_broken_tokenizer_is_caught(broken, message):
    with pytest.raises(AssertionError, match=message):
        check_transform(broken)


def test_sound_ones_pass():
    class Local(Words):
        pass

    check_transform(Local())
    check_transform(str.split, texts=["a b", ""])
    check_transform(Crashes(), texts=st.text(min_size=1))
    with pytest.raises(AssertionError, match="on 'b c'"):
        check_transform(Backwards(), texts=["a b c", "b c", "a"])
    with pytest.raises(ws.InputTypeError, match="a list of texts"):
        check_transform(Words(), texts=[])
