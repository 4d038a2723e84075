import numpy as np
import pytest

import wordspan as ws
from every_transform import ON_PAIRS, ON_TEXT, ON_TOKENS, Chunks

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning"),
]

SPLIT = ws.simple_space_split
TEXTS = ["", "The 我爱北京, don't a b", " ", "a"]


def source(**columns):
    import mindspore.dataset as md

    rows = [tuple(map(np.array, row)) for row in zip(*columns.values(), strict=True)]
    return md.GeneratorDataset(rows, list(columns), shuffle=False)


def rows_of(dataset):
    rows = dataset.create_tuple_iterator(num_epochs=1, output_numpy=True)
    return [tuple(cell.tolist() for cell in row) for row in rows]


def check(dataset, transform, inputs, **options):
    expected = [transform(*row) for row in inputs]
    expected = [row if isinstance(row, tuple) else (row,) for row in expected]
    names = [f"out{n}" for n in range(len(expected[0]))]
    mapped = dataset.map(transform, dataset.get_col_names(), names, **options)
    assert rows_of(mapped) == expected


@pytest.mark.parametrize("transform", ON_TEXT, ids=lambda t: type(t).__name__)
def test_transforms_of_text(transform):
    check(source(text=TEXTS), transform, zip(TEXTS))


@pytest.mark.parametrize("transform", ON_TOKENS + ON_PAIRS, ids=lambda t: type(t).__name__)
def test_transforms_of_tokens(transform):
    names = ["a", "b"] if transform in ON_PAIRS else ["a"]
    dataset = source(**dict.fromkeys(names, TEXTS))
    for name in names:
        dataset = dataset.map(SPLIT, input_columns=name)
    check(dataset, transform, [[text.split()] * len(names) for text in TEXTS])


@pytest.mark.parametrize("processes", [False, True])
@pytest.mark.parametrize("transform", [ws.JiebaTokenizer().with_offsets(), Chunks(3)])
def test_workers(transform, processes):
    options = {"num_parallel_workers": 2, "python_multiprocessing": processes}
    check(source(text=TEXTS * 10), transform, zip(TEXTS * 10), **options)


def test_between_its_own_operations():
    from mindspore.dataset import text, transforms

    lookup = text.Lookup(text.Vocab.from_list(["<pad>", "a", "b"]))
    steps = [text.CaseFold(), SPLIT, lookup, ws.Truncate(2), transforms.PadEnd([3], 0)]
    dataset = source(text=["A B a", "b"]).map(steps, input_columns="text").batch(2)
    assert rows_of(dataset) == [([[1, 2, 0], [2, 0, 0]],)]


def test_map_columns_keeps_inputs_and_order():
    def data():  # MindSpore lets a dataset feed one pipeline only
        return source(label=[1, 2], text=["", "a b"])

    assert rows_of(ws.map_columns(data(), str.split, "text")) == [(1, []), (2, ["a", "b"])]
    located = ws.map_columns(data(), SPLIT.with_offsets(), "text", ["t", "s", "e"], threads=64)
    assert located.get_col_names() == ["label", "text", "t", "s", "e"]
    assert rows_of(located) == [(1, "", [], [], []), (2, "a b", ["a", "b"], [0, 2], [1, 3])]
    with pytest.raises(ws.ColumnError, match="gives 3 column"):
        ws.map_columns(data(), SPLIT.with_offsets(), "text")
