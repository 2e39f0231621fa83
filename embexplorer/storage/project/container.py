"""A tree of JSON values and numpy arrays, stored as one zip file that contains no executable data.

The index member holds the tree. It represents each array as {"$array": member, "type": "int32",
"shape": [...]}, and that member holds the little-endian values, which `packing` may shorten. Arrays may be
nested in dictionaries and in lists of dictionaries; other lists are not searched, since they can hold
millions of words.
"""

import json
import math
import threading
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.mapped_memory import iter_blocks
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.corpus.io.compression import READ_ERRORS
from embexplorer.storage.atomic import write_atomically
from embexplorer.storage.project.packing import PackedArray, get_stored_dtype, pack_array, unpack_array

INDEX_MEMBER = "index.json"

_ALLOWED_DTYPES = ("uint8", "int32", "uint32", "int64", "float32", "float64")
_BLOCK_BYTES = 1 << 23  # between checks for cancellation
_ZIP64_THRESHOLD_BYTES = 1 << 30
_CONTENT = Message("Its content")
_MEMORY_REMEDY = Message("Close other programs, or check that the file is whole.")
_DAMAGE_ERRORS = (*READ_ERRORS, ValueError, LookupError, TypeError, OverflowError)


def write_container(path: Path, format_name: str, version: int, tree: dict[str, Any]) -> None:
    """Write `tree` to `path` atomically, labelled with `format_name` and `version`.

    Members are undated, so that equal trees give identical files.
    """
    arrays: dict[str, PackedArray] = {}
    index = {"format": format_name, "version": version, **_extract_arrays(tree, "", arrays)}
    index_text = json.dumps(index, allow_nan=False)
    written_bytes = 0
    total_bytes = sum(packed.values.nbytes for packed in arrays.values())
    with write_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(INDEX_MEMBER), index_text, zipfile.ZIP_DEFLATED)
        for member_name, packed in arrays.items():
            values = packed.values.astype(packed.values.dtype.newbyteorder("<"), copy=False)
            info = zipfile.ZipInfo(member_name)
            if packed.is_compressible:
                info.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(info, "w", force_zip64=values.nbytes > _ZIP64_THRESHOLD_BYTES) as member:
                for block in iter_blocks(values):
                    progress.report_progress(written_bytes, total_bytes)
                    written_bytes += member.write(block)


def read_container(path: Path, format_name: str, max_version: int) -> dict[str, Any]:
    """Return the tree at `path`, with its "format" and "version" keys.

    Raises UserError if the file is damaged, is not of `format_name`, or is newer than `max_version`.
    """
    reader = _ContainerReader()
    try:
        with zipfile.ZipFile(path) as archive:
            return reader.read_tree(archive, format_name, max_version)
    except UserError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise UserError(Message("{reason}. Check the name.", reason=error.strerror)) from error
    except _DAMAGE_ERRORS as error:
        if reader.member_name:
            message = Message(
                "Its part “{member}” is damaged or missing. Use another copy of the file.",
                member=reader.member_name,
            )
        else:
            message = Message(
                "It is cut short, or no {format}. Use another copy of the file.", format=format_name
            )
        raise UserError(message) from error


def _extract_arrays(value: Any, member_name: str, arrays: dict[str, PackedArray]) -> Any:
    """Return `value` with a reference for each array, and add the arrays to `arrays` by their tree path."""
    if isinstance(value, np.ndarray):
        packed = pack_array(value)
        arrays[member_name] = packed
        return {"$array": member_name, "type": value.dtype.name, "shape": value.shape, **packed.keys}
    if isinstance(value, dict):
        return {
            key: _extract_arrays(child, f"{member_name}/{key}".lstrip("/"), arrays)
            for key, child in value.items()
        }
    if _is_list_of_dicts(value):
        return [_extract_arrays(child, f"{member_name}/{index}", arrays) for index, child in enumerate(value)]
    return value


def _is_list_of_dicts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


class _ContainerReader:
    """Reads one archive, and records which member it is reading so that an error can name it."""

    def __init__(self) -> None:
        self.member_name = ""
        self._archive_lock = threading.Lock()  # zipfile does not guard its count of open members
        self._referenced_bytes = 0
        self._unpacked_bytes = 0
        self._read_bytes = 0
        self._total_bytes = 0

    def read_tree(self, archive: zipfile.ZipFile, format_name: str, max_version: int) -> dict[str, Any]:
        """Validate the index of `archive`, and return its tree with the arrays loaded."""
        self.member_name = INDEX_MEMBER
        self._total_bytes = sum(member.file_size for member in archive.infolist())
        require_memory(self._total_bytes, _CONTENT, _MEMORY_REMEDY)
        index = json.loads(archive.read(INDEX_MEMBER))
        version = index["version"]
        if index["format"] != format_name or not isinstance(version, int) or version < 1:
            raise ValueError(f"expected format {format_name!r} and a version of at least 1")
        if version > max_version:
            raise UserError(
                Message(
                    "It is in format {version}, from a newer embexplorer; this one reads up to format "
                    "{max_version}. Update embexplorer.",
                    version=version,
                    max_version=max_version,
                )
            )
        references: list[dict[str, Any]] = []
        _replace_references(index, references.append)
        for reference in references:
            self._validate_reference(reference, archive)

        def read_array(reference: dict[str, Any]) -> np.ndarray:
            try:
                return self._read_array(reference, archive)
            except _DAMAGE_ERRORS:
                self.member_name = str(reference["$array"])
                raise

        arrays = iter(map_parallel(read_array, references))
        return _replace_references(index, lambda _: next(arrays))

    def _validate_reference(self, reference: dict[str, Any], archive: zipfile.ZipFile) -> None:
        self.member_name = str(reference["$array"])
        if reference["type"] not in _ALLOWED_DTYPES:
            raise ValueError(f"unsupported array type {reference['type']!r}")
        item_count = math.prod(map(int, reference["shape"]))
        byte_count = archive.getinfo(self.member_name).file_size
        self._referenced_bytes += byte_count
        # The second test stops repeated references to one member from exhausting the memory.
        if byte_count != item_count * get_stored_dtype(reference).itemsize or (
            self._referenced_bytes > self._total_bytes
        ):
            raise ValueError(f"unexpected member size {byte_count}")
        if "packed" in reference:
            self._unpacked_bytes += item_count * np.dtype(reference["type"]).itemsize
            require_memory(self._total_bytes + self._unpacked_bytes, _CONTENT, _MEMORY_REMEDY)

    def _read_array(self, reference: dict[str, Any], archive: zipfile.ZipFile) -> np.ndarray:
        info = archive.getinfo(str(reference["$array"]))
        data = np.empty(info.file_size, np.uint8)
        with self._archive_lock:
            member = archive.open(info)
        try:
            for start, stop in split_range(len(data), _BLOCK_BYTES):  # the last read verifies the CRC
                progress.report_progress(self._read_bytes, self._total_bytes)
                data[start:stop] = np.frombuffer(member.read(stop - start), np.uint8).reshape(stop - start)
                self._read_bytes += stop - start
        finally:
            with self._archive_lock:
                member.close()
        return unpack_array(data.view(get_stored_dtype(reference).newbyteorder("<")), reference)


def _replace_references(value: Any, function: Callable[[dict[str, Any]], Any]) -> Any:
    """Return `value` with each array reference replaced by function(reference), in the order of the tree."""
    if isinstance(value, dict) and "$array" in value:
        return function(value)
    if isinstance(value, dict):
        return {key: _replace_references(child, function) for key, child in value.items()}
    if _is_list_of_dicts(value):
        return [_replace_references(child, function) for child in value]
    return value
