"""The recovery directories of this instance and of instances that crashed."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from embexplorer.storage.project.snapshots import INDEX_NAME, SnapshotDirectory


class LockedSnapshot(SnapshotDirectory):
    """A snapshot directory with a lock file beside it, which is valid while its process is running."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.lock = QLockFile(f"{path}.lock")
        self.lock.setStaleLockTime(0)  # otherwise the lock of a running instance would expire

    def delete(self) -> None:
        """Delete the snapshot, and release its lock."""
        with suppress(OSError):  # first, so that an interrupted deletion leaves nothing to offer
            (self.path / INDEX_NAME).unlink()
        shutil.rmtree(self.path, ignore_errors=True)
        self.lock.unlock()


class RecoveryStore:
    """Gives each instance its own snapshot under `root`, a directory that only the user can read."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.snapshot: LockedSnapshot | None = None  # this instance's

    def require_snapshot(self) -> LockedSnapshot:
        """Return this instance's snapshot directory, and create it if necessary. Raises OSError."""
        self._root.mkdir(0o700, parents=True, exist_ok=True)
        if self.snapshot is None:
            self.snapshot = LockedSnapshot(self._root / secrets.token_hex(8))
            self.snapshot.lock.tryLock(0)  # before the directory exists, so it never appears abandoned
        self.snapshot.path.mkdir(0o700, exist_ok=True)
        return self.snapshot

    def claim_abandoned_snapshot(self) -> LockedSnapshot | None:
        """Lock and return the newest snapshot of an instance that crashed, or return None."""
        with suppress(OSError):  # no directory yet, or an unreadable one, must not prevent the launch
            paths = [path for path in self._root.iterdir() if path.is_dir()]
            for path in sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True):
                snapshot = LockedSnapshot(path)
                if snapshot.lock.tryLock(0):
                    if (path / INDEX_NAME).exists():
                        return snapshot
                    snapshot.delete()  # its first save was interrupted
        return None

    def replace_snapshot(self, snapshot: LockedSnapshot | None) -> None:
        """Delete this instance's snapshot, and continue in the claimed `snapshot` if there is one."""
        if self.snapshot is not None:
            self.snapshot.delete()
        self.snapshot = snapshot
