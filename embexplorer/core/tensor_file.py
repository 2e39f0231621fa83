"""A memory-mapping reader of safetensors files: a header's length, a JSON header, then the tensors' bytes."""

import json
import math
from pathlib import Path

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.core.validation import require_valid

_LENGTH_SIZE = 8  # bytes
_MAX_HEADER_SIZE = 10_000_000
_DTYPES = {
    "F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "BOOL": "?",
    "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1",
    "U64": "<u8", "U32": "<u4", "U16": "<u2", "U8": "u1",
}  # fmt: skip


def map_tensors(path: Path) -> dict[str, np.ndarray]:
    """Return the tensors of the safetensors file at `path`, by name. Call it in `report_damage`.

    They are copy-on-write views of the file, and may be unaligned. bfloat16 is converted to float32.
    """
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(_LENGTH_SIZE), "little")
        is_valid = 0 < header_size <= min(path.stat().st_size - _LENGTH_SIZE, _MAX_HEADER_SIZE)
        require_valid(is_valid, Message("{name} has no safetensors header", name=path.name))
        header = json.loads(file.read(header_size))
    data = np.asarray(np.memmap(path, np.uint8, "c"))[_LENGTH_SIZE + header_size :]
    header.pop("__metadata__", None)
    tensors = {}
    for name, entry in header.items():
        require_valid(entry["dtype"] in _DTYPES, Message("“{key}” has the wrong size or type", key=name))
        dtype = np.dtype(_DTYPES[entry["dtype"]])
        start, end = entry["data_offsets"]
        is_valid = (
            0 <= start <= end <= len(data) and end - start == math.prod(entry["shape"]) * dtype.itemsize
        )
        require_valid(is_valid, Message("the data of “{key}” is incomplete", key=name))
        tensor = data[start:end].view(dtype).reshape(entry["shape"])
        if entry["dtype"] == "BF16":  # the upper half of a float32
            tensor = (tensor.astype(np.uint32) << 16).view(np.float32)
        tensors[name] = tensor
    return tensors
