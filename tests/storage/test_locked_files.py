import errno
import os
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from embexplorer.core.errors import UserError
from embexplorer.storage.atomic import write_atomically

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "表.csv"
    path.write_bytes(b"old")
    return path


def write_new_content(path):
    with write_atomically(path) as file:
        file.write(b"new")


def test_replacement_is_retried_after_a_sharing_violation(existing_path, monkeypatch):
    error = PermissionError(errno.EACCES, "The file is in use")
    error.winerror = 32
    errors = [error, error]

    def replace_file(source, target):
        if errors:
            raise errors.pop()
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace_file)
    write_new_content(existing_path)
    assert existing_path.read_bytes() == b"new"


@windows_only
def test_file_is_replaced_once_its_reader_closes_it(existing_path, monkeypatch):
    with existing_path.open("rb") as reader:
        monkeypatch.setattr(time, "sleep", lambda _: reader.close())
        write_new_content(existing_path)
    assert existing_path.read_bytes() == b"new"


@windows_only
@pytest.mark.parametrize("lock_file", [lambda path: path.open("rb"), lambda path: np.memmap(path, mode="c")])
def test_open_or_mapped_file_is_preserved_and_reported(existing_path, monkeypatch, lock_file):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    lock = lock_file(existing_path)
    with pytest.raises(UserError, match="open in another program"):
        write_new_content(existing_path)
    del lock
    assert existing_path.read_bytes() == b"old"
    assert list(existing_path.parent.iterdir()) == [existing_path]
