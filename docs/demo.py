"""What ``make demo`` shows: three tokenizers mapped over the sample files."""

from itertools import islice
from pathlib import Path

import wordspan as ws

SAMPLES = Path(__file__).parent.parent / "corpora"
JOBS = [
    (ws.SimpleSpaceSplit(), "english.txt", "text"),
    (ws.UnicodeCharTokenizer(), "mixed.txt", "text"),
    (ws.JiebaTokenizer(), "reviews.csv", "review"),
]

for tokenizer, name, column in JOBS:
    print(f"\ncorpora/{name} with {tokenizer.explain()}")
    rows = ws.Dataset.from_files(SAMPLES / name).map(tokenizer, column, "tokens")
    for row in islice(rows, 3):
        print(f"  {row[column]}\n    {row['tokens']}")
