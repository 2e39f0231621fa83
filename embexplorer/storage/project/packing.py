"""Lossless, compact forms of a project's integer arrays."""

from typing import Any, NamedTuple

import numpy as np

_PACKED_DTYPES = ("uint8", "uint16")
_MIN_PACKED_BYTES = 1 << 16  # a smaller array saves too little
_MAX_PACKED_BYTES = 1 << 25  # a larger one would delay saving and opening noticeably


class PackedArray(NamedTuple):
    """The `values` to store, the keys that `unpack_array` needs, and whether to deflate them."""

    values: np.ndarray
    keys: dict[str, Any]
    is_compressible: bool


def pack_array(array: np.ndarray) -> PackedArray:
    """Return `array` in 8 or 16 bits if it fits them, as it is or as the differences of ascending values."""
    if array.dtype.kind not in "iu" or not _MIN_PACKED_BYTES <= array.nbytes <= _MAX_PACKED_BYTES:
        return PackedArray(array, {}, False)
    if array.dtype == np.uint8:  # text
        return PackedArray(array, {}, True)
    values = array.reshape(-1)
    if values.min() < 0:
        return PackedArray(array, {}, False)
    is_ascending = bool((values[1:] >= values[:-1]).all())
    if is_ascending:
        values = np.diff(values, prepend=array.dtype.type(0))
    dtype = np.min_scalar_type(values.max())
    if dtype.name not in _PACKED_DTYPES:
        return PackedArray(array, {}, False)
    return PackedArray(values.astype(dtype), {"packed": dtype.name, "differences": is_ascending}, True)


def get_stored_dtype(reference: dict[str, Any]) -> np.dtype:
    """Return the dtype of the member that the array `reference` names. Raises ValueError if it is invalid."""
    if "packed" not in reference:
        return np.dtype(reference["type"])
    if reference["packed"] not in _PACKED_DTYPES:
        raise ValueError(f"unsupported packed type {reference['packed']!r}")
    return np.dtype(reference["packed"])


def unpack_array(values: np.ndarray, reference: dict[str, Any]) -> np.ndarray:
    """Invert `pack_array` for the one-dimensional `values` that the array `reference` names."""
    array = values.astype(reference["type"], copy=False)
    if reference.get("differences"):
        np.cumsum(array, dtype=array.dtype, out=array)
    return array.reshape(reference["shape"])
