"""Instances of the sequence transforms that take any strings."""

import wordspan as ws

_VECTORS = ws.Vectors(["the", "我", "a", ""], [[0.1, 2], [3, -4], [5, 6], [7, 8]])

ON_TEXT = [
    ws.Compose([ws.UnicodeCharTokenizer(), ws.Ngram(2, separator=""), ws.Join("|")]),
    ws.Compose(
        [ws.SimpleSpaceSplit(), ws.Truncate(3), ws.AddToken("[CLS]"), ws.PadEnd(5, "[PAD]")]
    ).with_offsets(),
    ws.Compose([ws.SimpleSpaceSplit(), ws.AddToken("终", begin=False), ws.Ngram(2)]).with_offsets(
        "byte"
    ),
]

ON_TOKENS = [
    ws.Ngram([3, 1]),
    ws.Ngram([2, 3], ("<s>", 5), ("终", 1), "·"),
    ws.SlidingWindow(2),
    ws.Join(),
    ws.Truncate(2),
    ws.AddToken("[CLS]"),
    ws.AddToken("", begin=False),
    ws.PadEnd(3),
    ws.PadEnd([2], "终"),
    ws.ToVectors(_VECTORS),
    ws.ToVectors(_VECTORS, [0.3, 1], lower_case_backup=True),
]

ON_PAIRS = [ws.TruncateSequencePair(3)]
