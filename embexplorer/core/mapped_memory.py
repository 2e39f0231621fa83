"""Large results in memory-mapped temporary files, whose pages the system can reclaim without swapping.

A mapped array behaves like any other. Its pages are resident only from their use until they are released,
and using them again reads the system's file cache, or else the disk.
"""

import ctypes
import mmap
import platform
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.memory import get_memory_limit
from embexplorer.core.parallel.thread_pool import split_range

_BLOCK_BYTES = 1 << 24  # written or released at a time; releasing holds the GIL
_MAX_MAPPING_COUNT = 100  # each holds a file descriptor, of which macOS allows 256

_min_mapped_bytes = get_memory_limit() // 32
_mappings: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()  # by address
_mappings_lock = threading.Lock()
_stage_lock = threading.RLock()


class MappedBytes(mmap.mmap):
    """A mapping with the searching and comparison methods of `bytes`. Its slices are `bytes`."""

    def __contains__(self, item: Any) -> bool:
        return self.find(item) >= 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, bytes | mmap.mmap) or len(self) != len(other):
            return False
        blocks = split_range(len(self), _BLOCK_BYTES)
        return self is other or all(self[start:stop] == other[start:stop] for start, stop in blocks)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return bytes, (self[:],)

    def index(self, item: bytes, start: int = 0) -> int:
        """Return the first offset of `item` from `start` on. Raises ValueError if there is none."""
        offset = self.find(item, start)
        if offset < 0:
            raise ValueError(f"{item!r} does not occur from offset {start}")
        return offset

    def startswith(self, prefix: bytes, start: int = 0) -> bool:
        """Return whether `prefix` occurs at the offset `start`."""
        return self[start : start + len(prefix)] == prefix


@contextmanager
def set_mapping_threshold(byte_count: int) -> Iterator[None]:
    """In all threads, map results of at least `byte_count` bytes. The default is 1/32 of the memory."""
    global _min_mapped_bytes
    previous_count = _min_mapped_bytes
    _min_mapped_bytes = byte_count
    try:
        yield
    finally:
        _min_mapped_bytes = previous_count


def map_array(array: np.ndarray) -> np.ndarray:
    """Return a mapped copy of `array`, or `array` itself if it is small or the disk has no space."""
    mapping = _create_mapping(array, mmap.ACCESS_WRITE)  # a read-only array would need kernels of its own
    return array if mapping is None else np.ndarray(array.shape, array.dtype, mapping)


def map_bytes(data: bytes) -> bytes | MappedBytes:
    """Return a read-only mapped copy of `data`, or `data` itself, like `map_array`."""
    mapping = _create_mapping(np.frombuffer(data, np.uint8), mmap.ACCESS_READ)
    return data if mapping is None else mapping


def is_mapped(array: np.ndarray) -> bool:
    """Return whether `array` is a result of `map_array`, or a view of one."""
    return (
        is_mapped(array.base) if isinstance(array.base, np.ndarray) else isinstance(array.base, MappedBytes)
    )


def release_pages(array: np.ndarray) -> None:
    """Make the contiguous `array` non-resident, if it is part of a mapping. Its values do not change."""
    if array.base is None or not _mappings:
        return
    for address, mapping in _list_mappings():
        offset = array.ctypes.data - address
        if 0 <= offset < len(mapping):
            _release_range(mapping, offset - offset % mmap.PAGESIZE, offset + array.nbytes)


def release_all_pages() -> None:
    """Make every mapping non-resident, between stages that use different arrays."""
    mappings = _list_mappings()
    for _, mapping in mappings:
        _release_range(mapping, 0, len(mapping))
    if mappings and platform.libc_ver()[0] == "glibc":  # it retains what the stage has freed
        ctypes.CDLL(None).malloc_trim(0)


def iter_blocks(array: np.ndarray) -> Iterator[memoryview]:
    """Yield the bytes of `array` in C order, in blocks that are each released after their use."""
    if array.flags.c_contiguous:
        array = array.reshape(-1)
    row_count = max(_BLOCK_BYTES // max(array[:1].nbytes, 1), 1)
    for start, stop in split_range(len(array), row_count):
        progress.check_cancelled()
        block = np.ascontiguousarray(array[start:stop])
        yield block.reshape(-1).view(np.uint8).data
        release_pages(block)


def take_rows(array: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return array[indices] for ascending `indices`, without making all of a mapped `array` resident."""
    blocks = []
    for block_indices in np.array_split(indices, array.nbytes // _BLOCK_BYTES + 1):
        blocks.append(array[block_indices])
        release_pages(array)
    return np.concatenate(blocks)


@contextmanager
def run_exclusively(byte_count: int) -> Iterator[None]:
    """If `byte_count` is large, wait for other such contexts to end, so that their peaks do not add up.

    The body must not request a cached stage, because the thread that computes it may be waiting here.
    """
    if byte_count < 2 * _min_mapped_bytes:
        yield
        return
    while not _stage_lock.acquire(timeout=0.05):
        progress.check_cancelled()
    try:
        release_all_pages()
        yield
    finally:
        _stage_lock.release()


def _create_mapping(array: np.ndarray, access: int) -> MappedBytes | None:
    """Write `array` to an unnamed file that only this user can read, and map it. None if it is not mapped."""
    if array.nbytes < _min_mapped_bytes or len(_mappings) >= _MAX_MAPPING_COUNT:
        return None
    from platformdirs import user_cache_path

    try:
        # The temporary directory is often in memory.
        directory = user_cache_path("embexplorer", appauthor=False, ensure_exists=True)
        with tempfile.TemporaryFile(dir=directory) as file:
            file.writelines(iter_blocks(array))  # writing through the mapping would crash on a full disk
            file.flush()
            mapping = MappedBytes(file.fileno(), 0, access=access)
    except OSError:
        return None
    release_all_pages()
    with _mappings_lock:
        _mappings[np.frombuffer(mapping, np.uint8).ctypes.data] = mapping
    return mapping


def _list_mappings() -> list[tuple[int, mmap.mmap]]:
    with _mappings_lock:
        return list(_mappings.items())


def _release_range(mapping: mmap.mmap, start: int, stop: int) -> None:
    if hasattr(mmap, "MADV_DONTNEED"):  # Windows has no such call, and reclaims the pages when it needs them
        for offset in range(start, stop, _BLOCK_BYTES):
            mapping.madvise(mmap.MADV_DONTNEED, offset, min(_BLOCK_BYTES, stop - offset))
