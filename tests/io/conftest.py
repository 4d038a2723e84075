import pytest

import wordspan as ws
from wordspan.io import streams


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.fixture
def load():
    return lambda path, **options: ws.Dataset.from_files(path, **options).to_arrow().to_pydict()


@pytest.fixture
def read(save, load):
    return lambda name, content, **options: load(save(name, content), **options)


@pytest.fixture(params=[1, 7, 2**20])
def any_batch_size(request, monkeypatch):
    """Puts the edge of a partition inside characters, CRLFs and values."""
    monkeypatch.setattr(streams, "BATCH_BYTES", request.param)
