import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embexplorer.core import progress
from embexplorer.core.arrays import concatenate_ranges, find_top_indices
from embexplorer.core.errors import Cancelled
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows


@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, -3.0, -np.inf, np.inf, np.nan])), st.integers(0, 6))
def test_top_indices_match_a_stable_sort(scores, k):
    expected = sorted((i for i, score in enumerate(scores) if score > -np.inf), key=lambda i: -scores[i])
    assert find_top_indices(np.array(scores), k).tolist() == expected[: k or None]


@given(st.lists(st.integers(0, 9), min_size=1), st.integers(1, 12))
def test_split_rows_covers_every_row_once(sizes, chunk_size):
    starts, ends = np.array(split_rows(np.cumsum([0, *sizes]), chunk_size)).T
    assert concatenate_ranges(starts, ends).tolist() == list(range(len(sizes)))


def test_map_parallel_keeps_order_and_propagates_exceptions():
    assert map_parallel(lambda i: i * i, range(200)) == [i * i for i in range(200)]
    with pytest.raises(ZeroDivisionError):
        map_parallel(lambda i: 1 / (i - 150), range(200))
    handle = progress.Progress()
    handle.is_cancelled = True
    with pytest.raises(Cancelled), handle.activate():
        map_parallel(abs, range(200))


def test_pool_threads_observe_cancellation_within_an_item(monkeypatch):
    monkeypatch.setattr("embexplorer.core.parallel.thread_pool.CORE_COUNT", 2)
    handle = progress.Progress()
    barrier = threading.Barrier(2, timeout=30)
    completed_items = []

    def process_item(item):
        barrier.wait()  # each thread now has one item
        handle.is_cancelled = True
        progress.check_cancelled()
        completed_items.append(item)

    with handle.activate(), pytest.raises(Cancelled):
        map_parallel(process_item, range(2))
    assert completed_items == []
