"""Sets of code points as sorted, half-open ranges, and the vector kernel's table for one."""

from array import array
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
    usual = any(start <= ord("中") < end for start, end in ranges)  # the commonest wide script
    ascii_ = bytearray(16)
    for point in range(128):
        ascii_[point & 15] |= (members[point // 8] >> point % 8 & 1) << (point >> 4)
    exceptions = complement(ranges) if usual else ranges
    return bytes(ascii_) + _buckets(exceptions) + bytes([usual]) + members


def _buckets(exceptions: Ranges) -> bytes:
    """Exceptions that share their first two bytes share a bucket; the third tells them apart."""
    thirds: dict[bytes, set[int]] = {}
    for start, end in exceptions:
        point = max(start, 0x80)
        while point < end:
            encoded = chr(point).encode(errors="surrogatepass")
            sharing = 64 ** (len(encoded) - 2)
            following = min(end, (point // sharing + 1) * sharing)
            last = encoded[-1] + following - point
            values = range(encoded[2], last) if len(encoded) == 3 else range(256)
            thirds.setdefault(encoded[:2], set()).update(values)
            point = following
    table = bytearray(3 * 32)
    for number, (lead, values_seen) in enumerate(thirds.items()):
        bucket = 1 << number * 8 // len(thirds)
        for place, byte in [*enumerate(lead), *((2, third) for third in values_seen)]:
            table[32 * place + (byte & 15)] |= bucket
            table[32 * place + 16 + (byte >> 4)] |= bucket
    return bytes(table)


def two_level(values: "array[int]") -> tuple[bytes, bytes]:
    """A ``ws_char_map`` from a value per code point: equal blocks are stored once."""
    flat, size = values.tobytes(), values.itemsize * 128
    numbers: dict[bytes, int] = {}
    blocks = [
        numbers.setdefault(flat[n : n + size], len(numbers)) for n in range(0, len(flat), size)
    ]
    return array("H", blocks).tobytes(), b"".join(numbers)
