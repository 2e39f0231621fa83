"""A tree like a project's, stored in a directory so that saving it again writes only what has changed.

Each array and long list is a file named after the hash of its content. The index refers to it as
{"$file": NAME}, and is replaced last, so an interrupted save leaves the previous snapshot complete.
"""

import hashlib
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.mapped_memory import iter_blocks
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.storage.atomic import write_atomically

INDEX_NAME = "index.json"

_MAX_INLINE_ITEMS = 256
_ENCODING_BATCH_SIZE = 20_000


class SnapshotDirectory:
    """Writes and reads the snapshot in the existing directory `path`. Use it on one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The last snapshot's objects and file names, by id. The reference keeps the id from being reused.
        self._stored: dict[int, tuple[object, str]] = {}

    def write_tree(self, tree: dict[str, Any]) -> None:
        """Replace the snapshot with `tree`, whose arrays and long lists must never be modified."""
        stored: dict[int, tuple[object, str]] = {}
        index = json.dumps(self._store_value(tree, stored))
        with write_atomically(self.path / INDEX_NAME) as file:
            file.write(index.encode())
        self._stored = stored
        used_names = {INDEX_NAME, *(name for _, name in stored.values())}
        for path in self.path.iterdir():
            if path.name not in used_names:
                path.unlink()

    def read_tree(self) -> dict[str, Any]:
        """Return the snapshot's tree. Raises UserError if a file is missing or damaged."""
        try:
            return json.loads((self.path / INDEX_NAME).read_bytes(), object_hook=self._load_reference)
        except (OSError, ValueError, EOFError) as error:
            raise UserError(
                Message("The recovery files in {path} are damaged.", path=str(self.path))
            ) from error

    def _store_value(self, value: Any, stored: dict[int, tuple[object, str]]) -> Any:
        """Return `value` with a reference for each array and long list, and add those to `stored`."""
        if isinstance(value, dict):
            return {key: self._store_value(child, stored) for key, child in value.items()}
        if isinstance(value, list | tuple):
            if len(value) <= _MAX_INLINE_ITEMS or isinstance(value[0], dict):
                return [self._store_value(child, stored) for child in value]
        elif not isinstance(value, np.ndarray):
            return value
        entry = self._stored.get(id(value))
        if entry is None or not (self.path / entry[1]).exists():
            entry = (value, self._write_file(value))
        stored[id(value)] = entry
        return {"$file": entry[1]}

    def _write_file(self, value: Any) -> str:
        """Write the array or list `value` unless a file has the same content, and return the file's name."""
        progress.check_cancelled()
        if isinstance(value, np.ndarray):
            header = io.BytesIO()
            description = {"descr": value.dtype.str, "fortran_order": False, "shape": value.shape}
            np.lib.format.write_array_header_1_0(header, description)
            head = header.getvalue()
            array = value
            suffix = ".npy"
        else:
            head = _encode_list(value)
            array = np.zeros(0)
            suffix = ".json"
        digest = hashlib.sha256(head)
        for block in iter_blocks(array):
            digest.update(block)
        path = self.path / (digest.hexdigest() + suffix)
        if not path.exists():
            with write_atomically(path) as file:
                file.write(head)
                file.writelines(iter_blocks(array))
        return path.name

    def _load_reference(self, value: dict[str, Any]) -> Any:
        if "$file" not in value:
            return value
        progress.check_cancelled()
        path = self.path / Path(value["$file"]).name
        return np.load(path, allow_pickle=False) if path.suffix == ".npy" else json.loads(path.read_bytes())


def read_title(directory: Path) -> str:
    """Return the "title" of the snapshot in `directory` without loading its arrays, or "" if it has none."""
    try:
        return str(json.loads((directory / INDEX_NAME).read_bytes())["title"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def _encode_list(items: Sequence[Any]) -> bytes:
    """Return `items` as JSON. They are encoded in batches, because the encoder holds the GIL."""
    batches = (items[start:stop] for start, stop in split_range(len(items), _ENCODING_BATCH_SIZE))
    return b"[%b]" % b", ".join(json.dumps(batch)[1:-1].encode() for batch in batches)
