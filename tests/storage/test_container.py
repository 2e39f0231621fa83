import json
import zipfile

import numpy as np
import pytest

from embexplorer.core.errors import UserError
from embexplorer.storage.project import container
from embexplorer.storage.project.container import INDEX_MEMBER, read_container, write_container

GRID = np.arange(12, dtype=">i4").reshape(3, 4).T  # neither little-endian nor contiguous


@pytest.fixture
def container_path(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "_BLOCK_BYTES", 10)
    tree = {"list": [{"grid": GRID}], "empty": np.zeros((0, 2)), "text": ["貓"]}
    write_container(tmp_path / "container", "example", 3, tree)
    return tmp_path / "container"


def test_tree_round_trips(container_path):
    tree = read_container(container_path, "example", 4)
    assert tree["list"][0]["grid"].dtype == np.int32
    assert np.array_equal(tree["list"][0]["grid"], GRID)
    assert (tree["empty"].shape, tree["text"], tree["version"]) == ((0, 2), ["貓"], 3)


def test_arrays_are_readable_with_zipfile_and_numpy(container_path):
    with zipfile.ZipFile(container_path) as archive:
        reference = json.loads(archive.read(INDEX_MEMBER))["list"][0]["grid"]
        array = np.frombuffer(archive.read(reference["$array"]), "<i4").reshape(reference["shape"])
    assert np.array_equal(array, GRID)


def test_other_formats_and_newer_versions_are_rejected(container_path):
    with pytest.raises(UserError, match="format 3, from a newer"):
        read_container(container_path, "example", 2)
    with pytest.raises(UserError, match="damaged"):
        read_container(container_path, "other", 3)


def test_flipped_bit_and_truncation_are_detected(container_path):
    data = container_path.read_bytes()
    container_path.write_bytes(data.replace(b"\x0b\0\0\0PK", b"\x0a\0\0\0PK"))
    with pytest.raises(UserError, match="list/0/grid"):
        read_container(container_path, "example", 3)
    container_path.write_bytes(data[:-30])
    with pytest.raises(UserError, match="cut short"):
        read_container(container_path, "example", 3)


@pytest.mark.parametrize(("dtype", "shape"), [("object", [1]), ("int64", [10**15]), ("int64", [-1, -1])])
def test_invalid_dtype_or_shape_is_rejected(tmp_path, dtype, shape):
    with zipfile.ZipFile(tmp_path / "container", "w") as archive:
        reference = {"$array": "a", "type": dtype, "shape": shape}
        archive.writestr(INDEX_MEMBER, json.dumps({"format": "example", "version": 1, "a": reference}))
        archive.writestr("a", bytes(8))
    with pytest.raises(UserError, match="“a” is damaged"):
        read_container(tmp_path / "container", "example", 1)


@pytest.mark.parametrize(
    ("array", "max_size_ratio"),
    [
        (np.arange(100_000, dtype=np.uint32).reshape(-1, 2) * 7, 0.05),
        (np.arange(50_000, dtype=np.int64) * 300, 0.05),
        (np.random.default_rng(0).integers(0, 2**16, 50_000, np.int32), 0.51),
        (np.random.default_rng(0).integers(0, 2**16 + 100, 50_000, np.int32), 1.01),
        (np.arange(-1, 50_000, dtype=np.int32), 1.01),
        (np.frombuffer(b"the cat sat " * 10_000, np.uint8), 0.05),
    ],
)
def test_large_integer_arrays_are_packed_without_loss(tmp_path, array, max_size_ratio):
    write_container(tmp_path / "container", "example", 1, {"array": array})
    result = read_container(tmp_path / "container", "example", 1)["array"]
    np.testing.assert_array_equal(result, array, strict=True)
    assert (tmp_path / "container").stat().st_size < max_size_ratio * array.nbytes
