"""jieba's dictionary and hidden Markov model, compiled into the kernel's tables."""

from array import array
from functools import cache
from operator import itemgetter

from wordspan.core.cache import Section, cached
from wordspan.kernels import native
from wordspan.tokenizers.chinese.installed import read_file, read_model

HAN = [*map(chr, range(0x4E00, 0x9FD6))]
NEVER = -3.14e100  # jieba's log probability for what its model has not seen
_STATES = "BEMS"


@cache
def main_lexicon() -> "native.Lexicon":
    text = read_file("dict.txt")
    buffer, total = cached("dictionary", [text], lambda: _build_lexicon(text.decode()))
    return native.Lexicon(buffer, int(bytes(total)))


def _build_lexicon(text: str) -> list[Section]:
    entries = [(word, int(count)) for word, count, _ in map(str.split, text.splitlines())]
    frequencies = dict(entries)
    lexicon = native.Lexicon()
    lexicon.reserve(len(frequencies), sum(map(len, frequencies)) // 2)
    # Frequent words go first: they get the slots that are probed first, and share cache lines.
    for word, frequency in sorted(frequencies.items(), key=itemgetter(1), reverse=True):
        lexicon.add(word, frequency)
    # A word that is listed twice counts twice in jieba's total.
    return [lexicon.buffer, b"%d" % sum(frequency for _, frequency in entries)]


@cache
def hmm_table() -> memoryview:
    """A ``ws_hmm``, as ``chinese.h`` describes it."""
    names = [f"finalseg/prob_{part}.py" for part in ("start", "trans", "emit")]

    def build() -> list[Section]:
        start, transition, emission = map(read_model, names)
        table = array("d", (start[state] for state in _STATES))
        table.extend(transition[a].get(b, NEVER) for a in _STATES for b in _STATES)
        table.extend(emission[state].get(han, NEVER) for han in HAN for state in _STATES)
        return [table.tobytes()]

    return cached("hmm", map(read_file, names), build)[0]
