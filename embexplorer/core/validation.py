"""Validation of stored JSON and arrays. Kernels do not check bounds, so files are checked on reading."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, deserialise_message

StoredData = Mapping[str, Any]


def require_valid(condition: Any, reason: str) -> None:
    """Raise a ValueError with `reason`, for `report_damage` to report, unless `condition` is true."""
    if not condition:
        raise ValueError(reason)


@contextmanager
def report_damage(section: str) -> Iterator[None]:
    """Convert any error caused by missing or malformed data into a UserError that names `section`."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise UserError(
            Message(
                "The saved {section} is damaged: {reason}. Use another copy of the file.",
                section=section,
                reason=_describe_error(error),
            )
        ) from error


def read_array(data: StoredData, key: str, dtype: type, *shape: int) -> np.ndarray:
    """Return the contiguous array `data[key]`, which must have `dtype` and `shape`."""
    array = data[key]
    is_valid = array.dtype == dtype and array.shape == shape
    require_valid(is_valid, Message("“{key}” has the wrong size or type", key=key))
    return np.ascontiguousarray(array)


def read_floats(data: StoredData, key: str, *shape: int) -> np.ndarray:
    """Return the float array `data[key]`, whose values must be small enough to square and sum."""
    dtype = np.float32 if data[key].dtype == np.float32 else np.float64
    array = read_array(data, key, dtype, *shape)
    limit = float(np.finfo(dtype).max) ** 0.4
    is_valid = -limit < array.min(initial=0) and array.max(initial=0) < limit
    require_valid(is_valid, Message("“{key}” has a number out of range", key=key))
    return array


def read_bounds(data: StoredData, key: str, end: int, min_step: int = 1) -> np.ndarray:
    """Return the offsets `data[key]`, which must rise from 0 to `end` in steps of at least `min_step`."""
    array = read_array(data, key, np.int64, len(data[key]))
    is_in_range = len(array) > 1 and array.min() == array[0] == 0 and array.max() == array[-1] == end
    require_valid(
        is_in_range and np.diff(array).min() >= min_step, Message("“{key}” is out of order", key=key)
    )
    return array


def read_float(value: Any) -> float:
    """Return `value`, which must be a finite number."""
    is_valid = isinstance(value, int | float) and abs(value) < 1e300 and math.isfinite(value)
    require_valid(is_valid, Message("a value is not a finite number"))
    return float(value)


def read_string(value: Any) -> str:
    """Return `value`, which must be a string."""
    return read_strings([value])[0]


def read_strings(values: Any) -> tuple[str, ...]:
    """Return `values`, which must be a list of strings."""
    is_valid = isinstance(values, list) and set(map(type, values)) <= {str}
    require_valid(is_valid, Message("a value that should be text is not"))
    "".join(values).encode()  # JSON can encode a lone surrogate, which could not be printed
    return tuple(values)


def read_distinct_strings(values: Any) -> tuple[str, ...]:
    """Return `values`, which must be a non-empty list of strings without duplicates."""
    strings = read_strings(values)
    require_valid(0 < len(strings) == len(set(strings)), Message("it lists no words, or one of them twice"))
    return strings


def read_messages(values: Any) -> tuple[str, ...]:
    """Return the messages in `values`, which must be a list of results of `serialise_message`."""
    require_valid(isinstance(values, list), Message("a value that should be text is not"))
    return tuple(map(deserialise_message, values))


def _describe_error(error: Exception) -> str:
    if isinstance(error, KeyError):
        return Message("{key} is missing", key=str(error))
    if not isinstance(error, UserError) and error.args and isinstance(error.args[0], Message):
        return error.args[0]
    return str(error).rstrip(".")
