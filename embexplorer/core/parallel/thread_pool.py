"""The thread pool that runs kernels, and functions that divide work among its threads."""

import itertools
import os
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from embexplorer.core import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

CORE_COUNT = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# More threads than cores, so that a query never queues behind training.
_executor = ThreadPoolExecutor(4 * CORE_COUNT, thread_name_prefix="kernel")


def map_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], *, report: bool = False
) -> list[Result]:
    """Apply `function` to `items` on all cores, and return the results in order.

    The calling thread takes part. `function` can check for cancellation on any thread. If `report` is true,
    the progress is that of the items, and the reports of `function` are ignored.
    """
    progress.check_cancelled()
    results: list[Any] = [None] * len(items)
    indices = itertools.count()
    has_failed = False
    job = progress.get_current()
    subtask = progress.SubtaskProgress()

    def process_items(handle: progress.Progress) -> None:
        nonlocal has_failed
        try:
            with handle.activate():
                while not has_failed and (index := next(indices)) < len(items):
                    if report:
                        job.fraction = index / len(items)
                    progress.check_cancelled()
                    results[index] = function(items[index])
        except BaseException:
            has_failed = True
            raise

    futures = [_executor.submit(process_items, subtask) for _ in range(min(CORE_COUNT, len(items)) - 1)]
    try:
        process_items(subtask if report else job)
    finally:
        started_futures = [future for future in futures if not future.cancel()]
        wait(started_futures)
    for future in started_futures:
        future.result()
    return results


def concatenate_parallel(
    function: Callable[[Item], Sequence[np.ndarray]], items: Sequence[Item], max_length: int
) -> list[np.ndarray]:
    """Apply `function`, which returns several arrays, to `items`, and concatenate each array over all items.

    No output may exceed `max_length`. Only a few items' arrays exist at a time, and the pages of an output
    that are never written use no memory.
    """
    outputs: dict[int, np.ndarray] = {}
    lengths = Counter[int]()
    for start, stop in split_range(len(items), 3 * CORE_COUNT):
        progress.report_progress(start, len(items))
        copies = []
        for arrays in map_parallel(function, items[start:stop]):
            for index, array in enumerate(arrays):
                if index not in outputs:
                    outputs[index] = np.empty((max_length, *array.shape[1:]), array.dtype)
                copies.append((outputs[index][lengths[index] : lengths[index] + len(array)], array))
                lengths[index] += len(array)
        map_parallel(lambda copy: np.copyto(*copy), copies)
    for index, output in outputs.items():
        output.resize((lengths[index], *output.shape[1:]), refcheck=False)
    return list(outputs.values())


class _SingleBlasThread:
    """A re-entrant context in which a matrix product runs only on the calling thread.

    BLAS threads spin while they wait, which stalls our own threads, and their number changes the last bits of
    a result. Large products are divided with `map_parallel` instead.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depth = 0

    @cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            self._depth += 1
            if self._depth == 1:
                self._limiter = self._controller.limit(limits=1, user_api="blas")

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            if self._depth == 0:
                self._limiter.restore_original_limits()


single_blas_thread = _SingleBlasThread()


def split_range(length: int, chunk_size: int) -> list[tuple[int, int]]:
    """Split range(length) into (start, stop) pairs of at most `chunk_size` items."""
    return [(start, min(start + chunk_size, length)) for start in range(0, length, chunk_size)]


def split_rows(bounds: np.ndarray, chunk_size: int) -> list[tuple[int, int]]:
    """Split rows into (start, stop) pairs of about `chunk_size` entries; row i is bounds[i]:bounds[i + 1]."""
    cuts = np.searchsorted(bounds, np.arange(bounds[0], bounds[-1], chunk_size, dtype=bounds.dtype))
    return list(itertools.pairwise(sorted({0, *cuts.tolist(), len(bounds) - 1})))
