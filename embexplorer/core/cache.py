"""Memoisation of expensive stages, under one memory budget for the process.

A result is stored on the function's first argument, its owner, and is freed with it. So a new smoother reuses
a corpus's n-gram counts, and closing the corpus frees them.
"""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from embexplorer.core import progress
from embexplorer.core.mapped_memory import is_mapped
from embexplorer.core.memory import get_memory_limit

Function = TypeVar("Function", bound=Callable[..., Any])

MAX_CACHE_BYTES = get_memory_limit() // 4
MAX_RECENT_RESULTS = 8  # for each owner

_MAPPED_DISCOUNT = 4  # a mapped array occupies disk space, which is larger than memory but also limited
_STAGE_CACHE = "_stage_cache"
_RECENT_CACHE = "_recent_cache"
_condition = threading.Condition()  # guards every cache and the budget


def cache_result(function: Function) -> Function:
    """Memoise `function(owner, *arguments)`. Over the budget, least recently used results are evicted."""
    return _memoise(function, _STAGE_CACHE, _StageCache)


def cache_recent(function: Function) -> Function:
    """Memoise a small result that several panels request at once, keeping MAX_RECENT_RESULTS per owner."""
    return _memoise(function, _RECENT_CACHE, _RecentCache)


def evict_result(function: Callable[..., Any], owner: Any, *arguments: Hashable) -> None:
    """Free the result of `function(owner, *arguments)`, where `function` is wrapped by `cache_result`."""
    with _condition:
        vars(owner)[_STAGE_CACHE].evict_key((function, arguments))


def share_results(owner: Any, other_owner: Any) -> None:
    """Make `other_owner`, a new object, use the same `cache_result` cache as `owner`."""
    vars(other_owner)[_STAGE_CACHE] = vars(owner).setdefault(_STAGE_CACHE, _StageCache())


def measure_arrays(value: Any, depth: int = 4) -> dict[int, int]:
    """Return the budgeted bytes of each array within `depth` references of `value`, keyed by its id."""
    if isinstance(value, np.ndarray):
        return {id(value): value.nbytes // _MAPPED_DISCOUNT if is_mapped(value) else value.nbytes}
    if depth == 0:
        return {}
    children = (
        value[:16] if isinstance(value, tuple | list) else list(getattr(value, "__dict__", {}).values())
    )
    sizes: dict[int, int] = {}
    for child in children:
        sizes |= measure_arrays(child, depth - 1)
    return sizes


def _memoise(function: Function, attribute: str, cache_class: type["_Cache"]) -> Function:
    @wraps(function)
    def call_memoised(owner: Any, *arguments: Hashable) -> Any:
        cache = vars(owner).get(attribute) or vars(owner).setdefault(attribute, cache_class())
        return cache.get_or_compute((call_memoised, arguments), lambda: function(owner, *arguments))

    return cast(Function, call_memoised)


class _Cache:
    """One owner's results. Two threads never compute the same key."""

    def __init__(self) -> None:
        self.results: OrderedDict[Hashable, Any] = OrderedDict()
        self._pending_keys: set[Hashable] = set()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy of the owner, such as one sent to another process, starts with an empty cache."""
        return type(self), ()

    def get_or_compute(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        with _condition:
            while key in self._pending_keys:
                _condition.wait(0.05)
                progress.check_cancelled()
            if key in self.results:
                self.mark_used(key)
                return self.results[key]
            self._pending_keys.add(key)
        try:
            result = compute()
            with _condition:
                self.store_result(key, result)
            return result
        finally:
            with _condition:
                self._pending_keys.remove(key)
                _condition.notify_all()

    def mark_used(self, key: Hashable) -> None:
        raise NotImplementedError

    def store_result(self, key: Hashable, result: Any) -> None:
        raise NotImplementedError


class _RecentCache(_Cache):
    def mark_used(self, key: Hashable) -> None:
        self.results.move_to_end(key)

    def store_result(self, key: Hashable, result: Any) -> None:
        self.results[key] = result
        if len(self.results) > MAX_RECENT_RESULTS:
            self.results.popitem(last=False)


class _StageCache(_Cache):
    def __init__(self) -> None:
        super().__init__()
        # The budget must not keep a key alive, since a key may refer to a corpus. It holds tokens instead.
        self.tokens: dict[Hashable, object] = {}

    def mark_used(self, key: Hashable) -> None:
        _budget.move_to_end(self.tokens[key])

    def store_result(self, key: Hashable, result: Any) -> None:
        self.results[key] = result
        self.tokens[key] = token = object()
        _budget[token] = weakref.ref(self), measure_arrays(result)
        _enforce_budget()

    def evict_key(self, key: Hashable) -> None:
        if key in self.results:
            del self.results[key], _budget[self.tokens.pop(key)]

    def evict_token(self, token: object) -> None:
        self.evict_key(next(key for key, other in self.tokens.items() if other is token))


# For each cached stage, least recently used first: its cache, and the sizes of its arrays by id.
_budget: OrderedDict[object, tuple[weakref.ref[_StageCache], dict[int, int]]] = OrderedDict()


def _enforce_budget() -> None:
    """Evict stages until the rest fit in MAX_CACHE_BYTES. The newest always stays."""
    for token, (reference, _) in list(_budget.items()):
        if reference() is None:
            del _budget[token]
    while len(_budget) > 1 and _count_cached_bytes() > MAX_CACHE_BYTES:
        token, (reference, _) = next(iter(_budget.items()))
        if cache := reference():
            cache.evict_token(token)
        else:
            del _budget[token]


def _count_cached_bytes() -> int:
    """Sum the sizes of cached arrays. One that several results share is counted once."""
    sizes: dict[int, int] = {}
    for _, arrays in _budget.values():
        sizes |= arrays
    return sum(sizes.values())
