"""Reading SentencePiece's precompiled map of characters.

It holds the size of a trie, the trie as a double array over UTF-8, and then the replacements,
each ended by a zero byte.
"""

import struct
from collections import defaultdict

LONGEST_KEY = 5  # in bytes; Hugging Face looks up no longer grapheme
_MOST_NODES = 2**19  # real maps have some thousands within reach, but a damaged one may loop
_HAS_VALUE, _IS_VALUE = 1 << 8, 1 << 31


def replacements_in(charsmap: bytes) -> dict[str, str]:
    """The entries that Hugging Face can reach. Raises ValueError if the map is damaged.

    It takes the shortest key that fits, so a key that begins with another is left out.
    """
    try:
        count = struct.unpack_from("<I", charsmap)[0] // 4
        return _walk(struct.unpack_from(f"<{count}I", charsmap, 4), charsmap[4 + 4 * count :])
    except (struct.error, IndexError) as error:
        raise ValueError("the map is cut short") from error


def _walk(units: tuple[int, ...], values: bytes) -> dict[str, str]:
    def base_of(place: int) -> int:
        unit = units[place]
        return place ^ (unit >> 10 << ((unit & 1 << 9) >> 6))

    # A child lies at its parent's base, exclusive-or its own byte.
    children = defaultdict(list)
    for place, unit in enumerate(units):
        if unit < _IS_VALUE and (byte := unit & 0xFF):
            children[place ^ byte].append(place)
    found: dict[str, str] = {}
    waiting, seen = [(base_of(0), b"")], 0
    while waiting:
        base, prefix = waiting.pop()
        if (seen := seen + len(children[base])) > _MOST_NODES:
            raise ValueError("the map has too many keys")
        for place in children[base]:
            key = prefix + bytes([place ^ base])
            if units[place] & _HAS_VALUE:
                start = units[base_of(place)] & ~_IS_VALUE
                found[key.decode()] = values[start : values.index(0, start)].decode()
            elif len(key) < LONGEST_KEY:
                waiting.append((base_of(place), key))
    return found
