import errno
import os
import subprocess
import sys

import pytest

from embexplorer.core.errors import Cancelled, UserError
from embexplorer.storage.atomic import write_atomically


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "work"
    path.write_bytes(b"old")
    return path


def assert_directory_unchanged(existing_path):
    assert existing_path.read_bytes() == b"old"
    assert list(existing_path.parent.iterdir()) == [existing_path]


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need privileges")
def test_symbolic_links_and_permissions_are_preserved(existing_path):
    existing_path.chmod(0o640)
    link = existing_path.with_name("link")
    link.symlink_to(existing_path)
    with write_atomically(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert existing_path.read_bytes() == b"new"
    assert existing_path.stat().st_mode & 0o777 == 0o640
    assert set(existing_path.parent.iterdir()) == {existing_path, link}


def test_full_disk_preserves_existing_file(existing_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with (
        pytest.raises(UserError, match=r"work: No space.*Free some space"),
        write_atomically(existing_path) as file,
    ):
        file.write(b"new")
    assert_directory_unchanged(existing_path)


def test_cancellation_preserves_existing_file(existing_path):
    with pytest.raises(Cancelled), write_atomically(existing_path) as file:
        file.write(b"new")
        raise Cancelled
    assert_directory_unchanged(existing_path)


def test_crash_preserves_existing_file(existing_path):
    script = """
import os, pathlib, sys
from embexplorer.storage.atomic import write_atomically
with write_atomically(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    os._exit(9)
"""
    assert subprocess.call([sys.executable, "-c", script, existing_path]) == 9
    assert existing_path.read_bytes() == b"old"


@pytest.mark.parametrize("name", ["missing/work", "."])
def test_unwritable_path_raises_user_error(name, tmp_path):
    with pytest.raises(UserError, match="Cannot save"), write_atomically(tmp_path / name) as file:
        file.write(b"new")
