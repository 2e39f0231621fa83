"""Atomic file writes: the destination is either fully replaced or left unchanged."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

_LOCKED_FILE_ERRORS = (5, 32)  # Windows: ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION
_RETRY_DELAYS_SECONDS = (0.02, 0.05, 0.1, 0.3, 0.5)


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary binary file that replaces `path` once it is complete and flushed to disk.

    Symbolic links and permissions are preserved. An OSError is raised as a UserError.
    """
    target_path = Path(os.path.realpath(path))  # replace a link's target, not the link
    temporary_path = target_path.parent / f".{target_path.name[:40]}.{secrets.token_hex(4)}.part"
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced by a rename
            with path.open("wb") as file:
                yield file
            return
        if target_path.exists() and not os.access(target_path, os.W_OK):
            raise PermissionError(errno.EACCES, Message("It is read-only"))
        with temporary_path.open("xb") as file:
            with suppress(OSError):  # the target does not exist, or the file system has no permissions
                shutil.copymode(target_path, temporary_path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace_file(temporary_path, target_path)
    except OSError as error:
        raise UserError(_describe_write_error(path, error)) from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _replace_file(source_path: Path, target_path: Path) -> None:
    """Rename `source_path` to `target_path`. Windows refuses while either is open, as in a virus scan."""
    for delay in _RETRY_DELAYS_SECONDS:
        try:
            source_path.replace(target_path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _LOCKED_FILE_ERRORS:
                raise
        time.sleep(delay)
    raise UserError(
        Message(
            "Cannot save {path}: it is protected, or open in another program. Close it, or save elsewhere.",
            path=str(target_path),
        )
    )


def _describe_write_error(path: Path, error: OSError) -> Message:
    reason = error.strerror or str(error)
    if error.errno == errno.ENOSPC:
        return Message(
            "Cannot save {path}: {reason}. Free some space, or save it elsewhere.",
            path=str(path),
            reason=reason,
        )
    return Message(
        "Cannot save {path}: {reason}. Check the name and the directory, or save it elsewhere.",
        path=str(path),
        reason=reason,
    )
