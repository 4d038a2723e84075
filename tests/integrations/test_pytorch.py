import json
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import wordspan as ws
from support import python

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*use of fork"),
]


def numbers(count):
    return ws.Dataset.from_columns({"n": list(range(count))})


def loader(dataset, **options):
    from torch.utils.data import DataLoader

    return DataLoader(dataset, batch_size=None, **options)


def values(elements):
    return [element["n"].tolist() for element in elements]


def test_numbers_are_tensors_and_texts_stay():
    import torch

    ids = [ws.simple_space_split, ws.Lookup(ws.Vocab.from_list(["<pad>", "a", "b"]))]
    rows = ws.Dataset.from_columns({"text": ["", "a b"], "y": [0.5, 1]}).map(ids, "text", "ids")
    (batch,) = loader(rows.padded_batch(2).to_torch())
    assert batch["text"] == ["", "a b"]
    assert (batch["ids"].dtype, batch["ids"].tolist()) == (torch.int32, [[0, 0], [1, 2]])
    first = next(iter(rows.to_torch()))
    assert (first["text"], first["y"].item(), first["ids"].shape) == ("", 0.5, (0,))


@pytest.mark.parametrize("count", [1, 4, 23])
def test_workers_give_each_element_once_and_in_order(count):
    for dataset in (numbers(count), numbers(count).shuffle(9).batch(3)):
        expected = [e["n"] if isinstance(e["n"], int) else e["n"].tolist() for e in dataset]
        assert values(loader(dataset.to_torch(), num_workers=2)) == expected


def test_ranks_with_different_numbers_of_workers():
    dataset = numbers(47).shuffle(20).map(lambda n: -n).batch(4)
    whole = values(dataset.iterator())
    for rank in range(3):
        share = dataset.to_torch(rank=rank, world_size=3)
        assert values(loader(share, num_workers=rank)) == whole[rank::3]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_set_epoch_reaches_persistent_workers(start):
    dataset = numbers(30).map(lambda n: n + 1).shuffle(30).batch(5)
    rows = dataset.to_torch()
    batches = loader(rows, num_workers=2, persistent_workers=True, multiprocessing_context=start)
    for epoch in (0, 1, 1, 5):
        rows.set_epoch(epoch)
        assert values(batches) == values(dataset.iterator(epoch))


ONE_RANK = """
import sys, torch.distributed as dist, wordspan as ws
from torch.utils.data import DataLoader

rows = ws.Dataset.from_columns({"n": list(range(7))}).to_torch()
dist.init_process_group("gloo", sys.argv[1], rank=int(sys.argv[2]), world_size=2)
spawned = DataLoader(rows, batch_size=None, num_workers=1, multiprocessing_context="spawn")
print([[int(row["n"]) for row in source] for source in (rows, spawned)])
dist.barrier()
dist.destroy_process_group()
"""


def test_ranks_come_from_the_process_group(tmp_path):
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}

    def run(rank):
        done = python("-c", ONE_RANK, (tmp_path / "store").as_uri(), rank, env=loopback)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run, range(2))) == [[[0, 2, 4, 6]] * 2, [[1, 3, 5]] * 2]


def test_workers_refuse_a_pipe():
    with pytest.raises(ws.OptionError, match="is a pipe"):
        list(loader(ws.Dataset.from_files("-").to_torch(), num_workers=1))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"rank": 0}, "both or neither"), ({"rank": 2, "world_size": 2}, "below world_size")],
)
def test_wrong_ranks(options, message):
    with pytest.raises(ws.OptionError, match=message):
        numbers(1).to_torch(**options)


def test_accelerate_is_told_how_to_get_every_row(monkeypatch):
    import torch

    for name, answer in [("is_initialized", True), ("get_world_size", 2), ("get_rank", 0)]:
        monkeypatch.setattr(torch.distributed, name, lambda answer=answer: answer)
    monkeypatch.setitem(sys.modules, "accelerate.state", SimpleNamespace(is_initialized=lambda: 1))
    with pytest.raises(ws.OptionError, match=r"to_torch\(rank=0, world_size=1\)"):
        values(numbers(4).to_torch())
    assert values(numbers(4).to_torch(rank=0, world_size=1)) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "options", [{}, {"num_workers": 2}, {"num_workers": 2, "persistent_workers": True}]
)
def test_each_loop_is_the_next_epoch(options):
    dataset = numbers(30).shuffle(30).batch(5)
    batches = loader(dataset.to_torch(), **options)
    assert [values(batches) for _ in range(3)] == [values(dataset.iterator(n)) for n in range(3)]


@pytest.mark.filterwarnings("ignore:'set_vital'")
@pytest.mark.parametrize(("workers", "stop"), [(0, 3), (2, 3), (2, 7), (0, 7)])
def test_a_stateful_loader_resumes_and_goes_on_to_the_next_epoch(here, workers, stop):
    from torchdata.stateful_dataloader import StatefulDataLoader

    ws.Dataset.from_columns({"ids": [list(range(80))]}).write_shards("s", separator=None)
    rows = ws.Dataset.from_shards("s", 2).rename("input_ids", "n").batch(3)

    def new():
        share = rows.to_torch(rank=1, world_size=2)
        return StatefulDataLoader(share, batch_size=None, num_workers=workers)

    first, second = new(), new()
    assert len(values(first)) == 7
    loop = iter(first)
    for _ in range(stop):
        next(loop)
    second.load_state_dict(first.state_dict())
    rest, following = values(loop), values(first)
    assert [values(second), values(second)] == [rest, following]


def test_the_state_of_plain_workers_is_refused():
    share = numbers(4).to_torch()
    next(iter(share))
    state = share.state_dict()
    values(loader(share, num_workers=1))
    with pytest.raises(ws.OptionError, match="StatefulDataLoader"):
        share.state_dict()
    share.load_state_dict(state)
    with pytest.raises(Exception, match="StatefulDataLoader"):
        values(loader(share, num_workers=1))
    assert values(share) == [1, 2, 3]


def test_a_sink_gives_tensors_on_its_device():
    import torch

    rows = ws.Dataset.from_columns({"n": [1, 2], "text": ["a", "b"]}).batch(2)
    for device in ["cpu", "meta", *["cuda"] * torch.cuda.is_available()]:
        with ws.data_sink(lambda *columns: columns, rows, device=device) as step:
            found, texts = step()
        assert (found.device.type, found.shape, texts) == (device, (2,), ["a", "b"])
        assert device == "meta" or found.tolist() == [1, 2]
    with pytest.raises(ws.OptionError, match="device is 'cuda:99'"):
        ws.data_sink(print, rows, device="cuda:99")
