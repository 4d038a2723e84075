"""Tables and bars for a terminal, where a wide character takes two cells."""

from collections.abc import Collection, Sequence

_GAP = "  "
_EIGHTHS = " ▏▎▍▌▋▊▉"


def cells_in(text: str) -> int:
    from wcwidth import wcswidth

    return max(int(wcswidth(text)), 0)


def table(rows: Sequence[Sequence[str] | None], right: Collection[int] = ()) -> list[str]:
    """Aligned lines. ``None`` is a rule, and the columns in ``right`` are flush right."""
    widths = [max(map(cells_in, column)) for column in zip(*filter(None, rows), strict=True)]

    def padded(number: int, cell: str) -> str:
        padding = " " * (widths[number] - cells_in(cell))
        return padding + cell if number in right else cell + padding

    rule = ["-" * width for width in widths]
    return [_GAP.join(padded(*cell) for cell in enumerate(row or rule)).rstrip(" ") for row in rows]


def bar(share: float, width: int) -> str:
    """Any share above zero shows."""
    whole, part = divmod(max(round(share * width * 8), share > 0), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()
