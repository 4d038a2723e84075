"""The report's charts, as SVG."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import takewhile
from math import log

from wordspan.cli.display.summary import Summary, round_numbers
from wordspan.core.display import visible

_WIDTH, _HEIGHT = 860, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 72, 830, 22, 252
_CURVE_POINTS, _BINS = 400, 60


@dataclass(frozen=True)
class _Axis:
    title: str
    low: float
    high: float
    ticks: Iterable[int]
    is_log: bool = False
    suffix: str = ""

    def share(self, value: float) -> float:
        if self.is_log:
            return log(value / self.low) / log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def _linear(title: str, low: int, high: int, most_ticks: int) -> _Axis:
    step = next(step for step in round_numbers() if (high - low) / step <= most_ticks)
    return _Axis(title, low, high, range(-(-low // step) * step, high + 1, step))


def _logarithmic(title: str, largest: int) -> _Axis:
    high = max(largest, 2)
    ticks = list(takewhile(lambda tick: tick <= high, round_numbers()))
    return _Axis(f"{title} (log scale)", 1, high, ticks[::3] if high >= 100 else ticks, True)


@dataclass(frozen=True)
class _Plot:
    across: _Axis
    up: _Axis

    def x(self, value: float) -> float:
        return round(_LEFT + self.across.share(value) * (_RIGHT - _LEFT), 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - self.up.share(value) * (_BOTTOM - _TOP), 1)

    def line(self, points: Iterable[tuple[float, float]]) -> str:
        return f'<polyline points="{" ".join(f"{self.x(a)},{self.y(b)}" for a, b in points)}"/>'

    def dot(self, across: float, up: float) -> str:
        return f'<circle cx="{self.x(across)}" cy="{self.y(up)}" r="3.5"/>'

    def svg(self, description: str, marks: Iterable[str]) -> str:
        parts = [f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{description}">']
        for tick in self.up.ticks:
            y = self.y(tick)
            parts.append(f'<path class="grid" d="M{_LEFT} {y}H{_RIGHT}"/>')
            parts.append(_text(_LEFT - 8, y + 4, _short(tick) + self.up.suffix, "end"))
        for tick in self.across.ticks:
            parts.append(f'<path class="axis" d="M{self.x(tick)} {_BOTTOM}v5"/>')
            parts.append(_text(self.x(tick), _BOTTOM + 19, f"{tick:,}"))
        parts += [
            f'<path class="axis" d="M{_LEFT} {_BOTTOM}H{_RIGHT}"/>',
            _text((_LEFT + _RIGHT) / 2, _HEIGHT - 6, self.across.title),
            f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 16, self.up.title)}</g>',
        ]
        return "\n".join([*parts, *marks, "</svg>"])


def _text(x: float, y: float, text: str, anchor: str = "middle", style: str = "tick") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text class="{style}" {place}>{escape(text)}</text>'


def _short(number: int) -> str:
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:g}{letter}"
    return str(number)


def _ranks(types: int) -> list[int]:
    """Evenly spread on a log scale, so that the page stays small."""
    return sorted({round(types ** (n / _CURVE_POINTS)) for n in range(_CURVE_POINTS + 1)})


def length_histogram(summary: Summary) -> str:
    bins, rest = summary.histogram(_BINS)
    across = _linear("tokens in a row", bins[0].low, bins[-1].high + 1, 12)
    plot = _Plot(across, _linear("rows", 0, max(b.rows for b in bins), 6))
    marks = [
        f'<rect x="{plot.x(b.low)}" y="{plot.y(b.rows)}" height="{_BOTTOM - plot.y(b.rows):.1f}" '
        f'width="{plot.x(b.high + 1) - plot.x(b.low) - 1:.1f}">'
        f"<title>length {b.label}, rows: {b.rows:,}</title></rect>"
        for b in bins
    ]
    if rest:
        note = f"Longer rows, not shown: {rest.rows:,}, of up to {rest.high:,} tokens"
        marks.append(_text(_RIGHT, _TOP - 8, note, "end"))
    return plot.svg("Histogram of row lengths", marks)


def rank_frequency(summary: Summary) -> str:
    tokens, counts = list(summary.counts), list(summary.counts.values())
    plot = _Plot(_logarithmic("rank", len(counts)), _logarithmic("count", counts[0]))
    marks = [plot.line((rank, counts[rank - 1]) for rank in _ranks(len(counts)))]
    for rank in plot.across.ticks:
        if rank <= len(counts):
            x, y = plot.x(rank), plot.y(counts[rank - 1])
            anchor = "start" if x < _RIGHT - 70 else "end"
            label = f"“{visible(tokens[rank - 1], 8)}”"
            marks.append(plot.dot(rank, counts[rank - 1]))
            marks.append(_text(x if anchor == "start" else _WIDTH, y - 8, label, anchor, "label"))
    return plot.svg("Count of each type by its rank", marks)


def coverage_curve(summary: Summary) -> str:
    types = len(summary.counts)
    up = _Axis("tokens covered", 0, 100, range(0, 101, 25), suffix="%")
    plot = _Plot(_logarithmic("vocabulary size", types), up)
    marks = [plot.line((size, 100 * summary.coverage(size)) for size in _ranks(types))]
    for size in sorted({summary.size_covering(percent) for percent in (50, 75, 90)}):
        percent = 100 * summary.coverage(size)
        x, y = plot.x(size), plot.y(percent)
        label = f"{size:,} → {percent:.0f}%"
        anchor, shift = ("end", -6) if x > _LEFT + 90 else ("start", 6)
        marks += [plot.dot(size, percent), _text(x + shift, y - 8, label, anchor, "label")]
    return plot.svg("Share of tokens that each size of vocabulary covers", marks)
