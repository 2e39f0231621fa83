"""The memory available to this process, within a container's limit too."""

from contextlib import suppress
from pathlib import Path

import psutil

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

# Control groups, version 2 and version 1.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def format_size(byte_count: float) -> str:
    """Format `byte_count` with a decimal unit: 1_500_000 -> '1.5 MB'."""
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if byte_count >= scale:
            return f"{byte_count / scale:,.1f} {unit}"
    return f"{byte_count / 1e3:,.1f} kB"


def get_memory_limit() -> int:
    """Return the physical memory in bytes, or the container's limit if that is lower."""
    limits = [psutil.virtual_memory().total]
    for path in _LIMIT_FILES:
        with suppress(OSError, ValueError):  # the file is absent, or contains "max"
            limits.append(int(Path(path).read_text(encoding="ascii")))
    return min(limits)


def get_available_memory() -> int:
    """Return the number of bytes that this process can still allocate."""
    headroom = get_memory_limit() - psutil.Process().memory_info().rss
    return max(min(psutil.virtual_memory().available, headroom), 0)


def require_memory(byte_count: float, operation: str, remedy: str) -> None:
    """Raise a UserError that names `operation` and `remedy` if `byte_count` bytes are not available."""
    available = get_available_memory()
    if byte_count > available:
        raise UserError(
            Message(
                "{operation} would need about {required} of memory, and {available} is free. {remedy}",
                operation=operation,
                required=format_size(byte_count),
                available=format_size(available),
                remedy=remedy,
            )
        )
