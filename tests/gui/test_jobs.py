"""Replacement and cancellation of background jobs."""

import threading

from embexplorer.core import progress


def test_result_of_replaced_job_is_dropped(qtbot, services):
    jobs = services.jobs
    release = threading.Event()
    outcomes = []
    jobs.start("key", lambda: release.wait() and "old", outcomes.append, outcomes.append)
    jobs.start("key", lambda: "new", outcomes.append, outcomes.append)
    qtbot.waitUntil(lambda: bool(outcomes))
    release.set()
    qtbot.waitUntil(lambda: jobs.is_idle)
    assert outcomes == ["new"]


def test_job_with_equal_preparation_key_is_not_cancelled(qtbot, services):
    jobs = services.jobs
    release = threading.Event()
    completed = []

    def run_old_job():
        release.wait()
        progress.check_cancelled()
        completed.append("old")

    jobs.start("key", run_old_job, completed.append, completed.append, preparation_key=1)
    jobs.start("key", lambda: "new", completed.append, completed.append, preparation_key=1)
    release.set()
    qtbot.waitUntil(lambda: jobs.is_idle)
    assert completed == ["old", "new"]
