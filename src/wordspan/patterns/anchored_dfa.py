"""The anchored DFA: where does the match end that begins at a given place?

It is the subset construction over the NFA's paths in their order of priority, which drops the paths
after one that has matched. So it gives the leftmost-first match, as ``regex`` does. The prefilter
runs it at the few places where a match may begin.
"""

from array import array

from wordspan.columns.code_points import two_level
from wordspan.core.table_cache import Section
from wordspan.patterns.alphabet import EDGE
from wordspan.patterns.nfa import ACCEPT
from wordspan.patterns.program import Numbering, Program
from wordspan.patterns.syntax import Unsupported

_MOST_STEPS = 1_000_000  # it only saves time, so it is not worth much waiting

State = tuple[tuple[int, ...], int]  # the NFA's states, best first, and the context behind


def build_anchored(program: Program) -> list[Section]:
    """The tables of a ``ws_anchored``. Raises ``Unsupported`` if they would be large."""
    if program.has_lookaheads:
        raise Unsupported("a lookahead of more than one character")
    alphabet, newline = program.alphabet, program.alphabet.letter_of[ord("\n")]
    columns: list[tuple[int | None, int]] = [(n, alphabet.context(n)) for n in range(len(alphabet))]
    columns += (None, EDGE), (newline, alphabet.context(newline, is_last=True))
    numbering = Numbering[State](((), EDGE), len(columns))

    def row_of(states: list[int], behind: int) -> int:
        state = tuple(dict.fromkeys(states)), alphabet.seen_from_behind(behind)
        return numbering.number(state) * len(columns) if states else 0

    starts = array("I", (row_of([program.start], context) for _, context in columns))
    cells, steps = array("I"), 0
    for states, behind in numbering.states:
        for letter, ahead in columns:
            paths = [path for state in states for path in program.reach(state, behind, ahead)]
            if has_matched := ACCEPT in paths:
                del paths[paths.index(ACCEPT) :]
            takers = (program.consumers[path] for path in paths if letter is not None)
            onward = [state.then for state in takers if alphabet.is_in(letter or 0, state.chars)]
            cells.append(2 * row_of(onward, ahead) + has_matched)
            steps += 10 + len(paths)
        if steps > _MOST_STEPS:
            raise Unsupported("its size")
    return [*two_level(alphabet.letter_of), cells.tobytes(), starts.tobytes()]
