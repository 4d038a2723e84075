import pytest

from wordspan.files.options import ReadOptions
from wordspan.files.reading import read_batches
from wordspan.files.schema.schemas import concat
from wordspan.files.storage import streams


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
    return lambda path, **options: concat(read_batches(path, ReadOptions(**options))).to_pydict()


@pytest.fixture
def read(save, load):
    return lambda name, content, **options: load(save(name, content), **options)


@pytest.fixture(params=[1, 7, 2**20])
def any_batch_size(request, monkeypatch):
    """Puts the edge of a batch inside characters, CRLFs and values."""
    monkeypatch.setattr(streams, "BATCH_BYTES", request.param)
