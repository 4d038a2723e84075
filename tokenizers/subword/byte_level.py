"""Byte-level vocabularies spell each byte as one printable character, as GPT-2's first did."""

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = sorted(set(range(256)).difference(_PRINTABLE))

CHARACTER_OF = {byte: byte for byte in _PRINTABLE} | {b: 256 + n for n, b in enumerate(_OTHERS)}
# What is no byte's spelling is sent beyond Latin-1, so that encoding it fails.
_BYTE_OF = dict.fromkeys(_OTHERS, 0xFFFD) | {point: byte for byte, point in CHARACTER_OF.items()}


def spelt(data: bytes) -> str:
    return data.decode("latin-1").translate(CHARACTER_OF)


def bytes_of(token: str) -> bytes | None:
    """The bytes that a token spells, if it spells any."""
    try:
        return token.translate(_BYTE_OF).encode("latin-1")
    except UnicodeEncodeError:
        return None
