"""Sets of code points as sorted, half-open ranges, and the vector kernel's table for one."""

from collections.abc import Iterable

CODE_POINTS = 0x110000
Ranges = tuple[tuple[int, int], ...]


def ranges_of(characters: Iterable[str]) -> Ranges:
    return merged((ord(character), ord(character) + 1) for character in characters)


def merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    result: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return tuple(result)


def complement(ranges: Ranges) -> Ranges:
    edges = [0, *(edge for pair in ranges for edge in pair), CODE_POINTS]
    return tuple((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)


def bitmap(ranges: Ranges) -> bytes:
    """One bit per code point, lowest first."""
    bits = bytearray(CODE_POINTS // 8)
    for start, end in ranges:
        first, last = start // 8, (end - 1) // 8
        mask = ((1 << (end - start)) - 1) << (start % 8) | bits[first]
        bits[first : last + 1] = mask.to_bytes(last + 1 - first, "little")
    return bytes(bits)


def class_table(ranges: Ranges) -> bytes:
    """A ``ws_class``, as ``vector.h`` describes it."""
    members = bitmap(ranges)
    # Per lead byte, the part of the bitmap that holds the characters that begin with it.
    by_lead = {0xC0 + n: members[n * 8 : n * 8 + 8] for n in range(2, 32)}
    by_lead |= {0xE0 + n: members[max(n * 512, 256) : n * 512 + 512] for n in range(16)}
    by_lead |= {0xF0 + n: members[max(n << 15, 8192) : n + 1 << 15] for n in range(5)}
    usual = bool(members[ord("中") // 8] >> ord("中") % 8 & 1)  # Han is the commonest wide script
    plain = b"\xff" if usual else b"\0"
    mixed = [lead - 0x80 for lead, part in by_lead.items() if part.strip(plain)]
    ascii_ = [point for point in range(128) if members[point // 8] >> point % 8 & 1]
    return _nibble_table(ascii_) + _nibble_table(mixed) + bytes([usual]) + members


def _nibble_table(values: list[int]) -> bytes:
    return bytes(sum(1 << (v >> 4) for v in values if v & 15 == low) for low in range(16))
