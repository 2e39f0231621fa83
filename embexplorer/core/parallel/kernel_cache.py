"""The disk cache of compiled kernels, keyed on their code.

numba's own cache is keyed on the modification time of a kernel's file, so it misses a change to a callee or a
constant in another file, and raises an exception when a cache file is damaged or cannot be written.
"""

import hashlib
import inspect
import os
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime import rtsys

from embexplorer.core.parallel.cache_directory import get_cache_directory

_PACKAGE = __name__.partition(".")[0]


def enable_cache(dispatcher: Any, kernel: Any) -> None:
    """Cache the machine code of `dispatcher`, the numba form of `kernel`, if the directory is writable."""
    dispatcher.py_func.fingerprint = compute_fingerprint(kernel)
    with suppress(RuntimeError):  # without a cache, each launch compiles again
        dispatcher._cache = _KernelCache(dispatcher.py_func)


def compute_fingerprint(kernel: Any) -> str:
    """Hash the bytecode and options of `kernel`, and of every function and constant that it refers to."""
    bounds_check = os.environ.get("NUMBA_BOUNDSCHECK")
    digest = hashlib.sha256(repr((numba.__version__, np.__version__, bounds_check)).encode())
    for part in _describe_value(kernel, set()):
        digest.update(part)
    return digest.hexdigest()[:20]


def _describe_value(value: Any, visited: set[int]) -> Iterator[bytes]:
    """Yield bytes that determine how `value` compiles. `visited` holds the ids of functions already seen."""
    if isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _describe_value(item, visited)
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value))).encode()
    elif isinstance(value, int | float | str | bytes | np.generic | np.dtype | type | None):
        yield repr(value).encode()
    elif id(value) not in visited:
        visited.add(id(value))
        yield from _describe_value(tuple(getattr(value, "compiler_options", {}).items()), visited)
        function = inspect.unwrap(value)
        if isinstance(function, FunctionType) and function.__module__.startswith((_PACKAGE, "test")):
            yield from _describe_function(function, visited)


def _describe_function(function: FunctionType, visited: set[int]) -> Iterator[bytes]:
    yield f"{function.__module__}.{function.__qualname__}".encode()
    closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
    yield from _describe_value((function.__defaults__, closure), visited)
    # An intrinsic's code comes from helpers and operator overloads that it does not name.
    yield function.__globals__.get("MODULE_FINGERPRINT", b"")
    for code in _walk_code(function.__code__):
        yield code.co_code + repr(code.co_names).encode()
        constants = [item for item in code.co_consts if not isinstance(item, CodeType)]
        yield from _describe_value(tuple(item for item in constants if item is not function.__doc__), visited)
        for name in code.co_names:
            value = function.__globals__.get(name)
            if not isinstance(value, ModuleType):
                yield from _describe_value(value, visited)
            elif value.__name__.startswith(_PACKAGE):
                yield from _describe_value(tuple(map(vars(value).get, code.co_names)), visited)


def fingerprint_module(name: str, loader: Any) -> bytes:
    """Hash the bytecode and constants of the whole module called `name`, which `loader` loaded."""
    digest = hashlib.sha256()
    for code in _walk_code(loader.get_code(name)):
        digest.update(code.co_code + repr(code.co_names).encode())
        constants = tuple(item for item in code.co_consts if not isinstance(item, CodeType))
        for part in _describe_value(constants, set()):
            digest.update(part)
    return digest.digest()


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and every code object nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)


class _KernelLocator(caching._CacheLocator):
    """Tells numba where a kernel's cache files are, and names them by its fingerprint."""

    def __init__(self, function: Any, source_path: str) -> None:
        self._fingerprint = function.fingerprint
        self._py_file = source_path

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        locator = cls(py_func, py_file)
        try:
            locator.ensure_cache_path()
        except OSError:
            return None
        return locator

    def get_cache_path(self) -> str:
        return str(get_cache_directory())

    def get_source_stamp(self) -> str:
        return self._fingerprint

    def get_disambiguator(self) -> str:
        return self._fingerprint


class _KernelCacheImplementation(caching.CompileResultCacheImpl):
    _locator_classes = (_KernelLocator,)  # type: ignore[assignment]


class _KernelCache(caching.FunctionCache):
    """A cache in which an entry that cannot be loaded is a miss, and a failure to save is ignored."""

    _impl_class = _KernelCacheImplementation

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # The base class imports all of the compiler's implementations. Machine code needs only this.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged file can raise any exception
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
