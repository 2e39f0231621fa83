import threading
import weakref

import numpy as np

from embexplorer.core import cache


class Owner:
    def __init__(self):
        self.calls = []

    @cache.cache_result
    def allocate_array(self, size):
        self.calls.append(size)
        return np.zeros(size, np.uint8)

    @cache.cache_recent
    def record_call(self, argument):
        self.calls.append(argument)


def test_stage_is_computed_once_and_evicted_over_budget(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 100)
    owner = Owner()
    threads = [threading.Thread(target=owner.allocate_array, args=(60,)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for size in (30, 60, 20, 60, 30):
        owner.allocate_array(size)
    assert owner.calls == [60, 30, 20, 30]


def test_owners_share_one_budget(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 100)
    first = Owner()
    second = Owner()
    first.allocate_array(60)
    second.allocate_array(60)
    first.allocate_array(60)
    assert first.calls == [60, 60]


def test_results_are_freed_with_their_owner():
    owner = Owner()
    result = weakref.ref(owner.allocate_array(10))
    assert result() is not None
    del owner
    assert result() is None


def test_only_recent_results_are_kept():
    owner = Owner()
    for argument in [*range(20), 19, 18, 0]:
        owner.record_call(argument)
    assert owner.calls == [*range(20), 0]
