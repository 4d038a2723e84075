"""The reverse DFA, built from the NFA by the subset construction.

It reads a row from its end. Its state at a position, an "outlook", says which states of the NFA can
still reach a match from there. With that the forward DFA never takes a path that fails, so nothing
is read twice. Building raises ``Unsupported`` if the table would pass the limits.
"""

from functools import cache
from typing import NamedTuple

from wordspan.patterns.alphabet import EDGE
from wordspan.patterns.nfa import ACCEPT
from wordspan.patterns.program import Numbering, Program

FIXED_COLUMNS = 130  # ASCII, the later bytes of a character, and the end of a row


class Outlook(NamedTuple):
    """All that matters about the text from a position on."""

    context: int
    live: int  # a bit for each state that can consume the next character and reach ACCEPT


def build_backward(program: Program) -> tuple[list[Outlook], list[list[int]]]:
    """The outlooks, and for each the one that comes before it by letter. The first is the end."""
    alphabet = program.alphabet
    letters = range(len(alphabet))
    program.spend(len(letters) * len(program.consumers))
    takers = [
        sum(1 << n for n, state in program.consumers.items() if alphabet.is_in(letter, state.chars))
        for letter in letters
    ]
    behinds = [alphabet.context(letter) for letter in letters]
    lasts = [alphabet.context(letter, is_last=True) for letter in letters]

    @cache
    def leading_to(behind: int, ahead: int) -> dict[int, int]:
        """For each state, the consuming states that it can follow."""
        sources: dict[int, int] = {}
        for number, state in program.consumers.items():
            for target in program.reach(state.then, behind, ahead):
                sources[target] = sources.get(target, 0) | 1 << number
        return sources

    numbering = Numbering(Outlook(EDGE, 0), FIXED_COLUMNS + len(letters))
    table = []
    for ahead, live in numbering.states:
        targets = [ACCEPT, *set_bits(live)]
        succeeding = dict.fromkeys(behinds, 0)
        program.spend(len(succeeding) * len(targets) + 5 * len(letters))
        for behind in succeeding:
            sources = leading_to(behind, ahead)
            for target in targets:
                succeeding[behind] |= sources.get(target, 0)
        contexts = lasts if ahead == EDGE else behinds
        lives = (succeeding[behinds[n]] & takers[n] for n in letters)
        earlier = (
            Outlook(program.with_lookaheads(context, bits), bits)
            for context, bits in zip(contexts, lives, strict=True)
        )
        table.append(list(map(numbering.number, earlier)))
    return numbering.states, table


def set_bits(bits: int) -> list[int]:
    found = []
    while bits:
        found.append(bits.bit_length() - 1)
        bits ^= 1 << found[-1]
    return found
