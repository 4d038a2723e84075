"""Print docs/ratios.svg: for each job in docs/benchmarks.md, the ratio to its fastest peer."""

import html
import math
import re
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
LEFT, PER_DOUBLING, ROW = 560, 38, 20


def closest_peers() -> dict[str, tuple[float, str]]:
    """From the rows that begin with a job, a corpus, a speed, a peer and a ratio."""
    row = r"^\| ([^|]+) \| (\w+) \|[\d, ]+\| ([^|]+) \| \**([\d.]+)×"
    ratios: dict[str, tuple[float, str]] = {}
    page = PAGE.read_text("utf-8").replace("`", "")
    for job, corpus, peer, ratio in re.findall(row, page, re.M):
        name = f"{html.unescape(job)} ({corpus})"
        ratios[name] = min(ratios.get(name, (math.inf, "")), (float(ratio), peer))
    return ratios


def draw(ratios: dict[str, tuple[float, str]]) -> str:
    height = ROW * (len(ratios) + 3)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="1060" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="18" font-weight="bold">'
        "Times as fast as the fastest peer (log scale)</text>",
    ]
    for number, (job, (ratio, peer)) in enumerate(ratios.items(), 2):
        y, width = ROW * number, round(PER_DOUBLING * math.log2(ratio))
        parts += [
            f'<text x="{LEFT - 70}" y="{y + 11}" text-anchor="end">{html.escape(job)}</text>',
            f'<rect x="{LEFT + min(width, 0)}" y="{y}" width="{abs(width)}" height="14" '
            f'fill="{"#2a6f97" if ratio >= 1 else "#c8553d"}"/>',
            f'<text x="{LEFT + max(width, 0) + 6}" y="{y + 11}">'
            f"{ratio:.1f}× {html.escape(peer)}</text>",
        ]
    axis = f'<line x1="{LEFT}" x2="{LEFT}" y1="{ROW * 1.5}" y2="{height - ROW / 2}" stroke="#333"/>'
    return "\n".join([*parts, axis, "</svg>"])


if __name__ == "__main__":
    print(draw(closest_peers()))
