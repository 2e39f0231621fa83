import pytest

from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading


@pytest.fixture
def read_bytes(tmp_path):
    def write_and_read(name, data, **settings):
        path = tmp_path / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_paths([path], Reading(**settings))

    return write_and_read
