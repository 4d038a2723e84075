"""Write docs/ratios.svg: the ratios of the main jobs in docs/benchmarks.md."""

import html
import math
import re
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
LEFT, PER_DOUBLING, ROW = 320, 50, 22


# A job on a corpus, as its row begins, and what the chart calls it.
MAIN_JOBS = {
    "JSON Lines → split → a folder of Parquet, cores=2 | documents": "Documents: file to Parquet",
    "`wordspan shard`, whole process, cores=2 | documents": "Documents: file to training shards",
    "JSON Lines → GPT-2 → `.bin`, whole process, cores=2 | documents": "File to ids, on two cores",
    "GPT-2, first pass | documents": "Documents: GPT-2's ids",
    "GPT-2, second pass | documents": "Documents: GPT-2's ids, seen before",
    "o200k, first pass | documents": "Documents: o200k's ids",
    "Multilingual BERT, first pass | documents": "Documents: BERT's ids",
    "8,000 chats to ids and labels | en": "Chats to ids and labels",
    "`datasets.map` with `speed_up`, GPT-2 | en": "transformers, with speed_up",
    "JiebaTokenizer, column | zh": "Chinese words",
    "SimpleSpaceSplit, column | en": "Splitting at spaces",
    r"`\b\w\w+\b`, column | en": "A regular expression",
    "`treebank` | en": "NLTK's Treebank tokens",
    "Reading CSV, threads=1 | en": "Only reading CSV",
}


def is_our_own(peer: str) -> bool:
    """Some rows compare two of our own jobs."""
    return peer.startswith(("our ", "wordspan", "tokenizing", "JiebaTokenizer"))


def closest_peers() -> dict[str, tuple[float, str]]:
    rows = [line[2:-2].split(" | ") for line in PAGE.read_text("utf-8").splitlines()]
    found = {
        " | ".join(row[:2]): (float(row[5].strip("*×")), row[3])
        for row in rows
        if len(row) == 7 and re.fullmatch(r"\**[\d.]+×\**", row[5]) and not is_our_own(row[3])
    }
    return {name: found[job] for job, name in MAIN_JOBS.items() if job in found}


def draw(ratios: dict[str, tuple[float, str]]) -> str:
    height = ROW * (len(ratios) + 3)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}" '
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
            f"{round(ratio, 1):g}× {html.escape(peer)}</text>",
        ]
    axis = f'<line x1="{LEFT}" x2="{LEFT}" y1="{ROW * 1.5}" y2="{height - ROW / 2}" stroke="#333"/>'
    return "\n".join([*parts, axis, "</svg>"])


def write() -> None:
    PAGE.with_name("ratios.svg").write_text(draw(closest_peers()) + "\n", "utf-8")


if __name__ == "__main__":
    write()
