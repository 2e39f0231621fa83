"""Runs functions off the GUI thread. A job replaces the earlier one with the same key."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Signal

from embexplorer.core.errors import Cancelled, UserError
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import single_blas_thread
from embexplorer.core.progress import Progress

# Starting a thread blocks until it runs, so threads are reused. There are enough for no job to queue.
_executor = ThreadPoolExecutor(256, thread_name_prefix="job")

_OUT_OF_MEMORY = Message("There is not enough memory for this. Close other programs, or use fewer words.")
_INTERNAL_ERROR = Message("An internal error occurred. Your work is still open.")


@dataclass(eq=False)
class _Job:
    key: Hashable
    function: Callable[[], Any]
    on_result: Callable[[Any], object]
    on_error: Callable[[UserError], object]
    preparation_key: object
    progress: Progress = field(default_factory=Progress)


class JobRunner(QObject):
    """Runs jobs on worker threads, and delivers only the result of the latest job with each key."""

    crashed = Signal(object)  # an exception that is not a UserError
    changed = Signal()  # a job started, finished or was cancelled
    _finished = Signal(object)  # the runner belongs to the GUI thread, so the slot runs there

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._latest_jobs: dict[Hashable, _Job] = {}
        self._running_jobs: dict[_Job, Future[None]] = {}
        self._is_shut_down = False
        self._finished.connect(self._deliver_outcome)

    def start(
        self,
        job_key: Hashable,
        function: Callable[[], Any],
        on_result: Callable[[Any], object],
        on_error: Callable[[UserError], object],
        preparation_key: object = None,
    ) -> None:
        """Run `function` on a worker, then `on_result` or `on_error` on the GUI thread.

        A running job with the same `job_key` is cancelled, unless its `preparation_key` is equal and not
        None. It is then filling caches that this job needs too, so this job waits for it; otherwise each
        keystroke would restart the counting.
        """
        if self._is_shut_down:
            return
        for job in self._running_jobs:
            if job.key == job_key and (preparation_key is None or job.preparation_key != preparation_key):
                job.progress.is_cancelled = True
        self._latest_jobs[job_key] = _Job(job_key, function, on_result, on_error, preparation_key)
        self._submit_latest(job_key)

    def cancel(self, job_key: Hashable) -> None:
        """Cancel the jobs with `job_key`. Their callbacks are not called."""
        if self._latest_jobs.pop(job_key, None) is None:
            return
        for job in self._running_jobs:
            if job.key == job_key:
                job.progress.is_cancelled = True
        self.changed.emit()

    def cancel_all(self, excluded_keys: tuple[Hashable, ...] = ()) -> None:
        """Cancel every job whose key is not in `excluded_keys`."""
        for job_key in list(self._latest_jobs):
            if job_key not in excluded_keys:
                self.cancel(job_key)

    def get_progress(self, job_key: Hashable) -> Progress | None:
        """Return the progress of the running, uncancelled job with `job_key`, or None."""
        for job in self._running_jobs:
            if job.key == job_key and not job.progress.is_cancelled:
                return job.progress
        return None

    @property
    def is_idle(self) -> bool:
        """Whether no job is running, cancelled or not."""
        return not self._running_jobs

    def is_running_only(self, job_key: Hashable) -> bool:
        """Return whether no job with a key other than `job_key` is running."""
        return all(job.key == job_key for job in self._running_jobs)

    def shut_down(self) -> None:
        """Cancel all jobs and wait for them: a thread that outlives Qt would abort the process."""
        self._is_shut_down = True
        self.cancel_all()
        wait(self._running_jobs.values())

    def _submit_latest(self, job_key: Hashable) -> None:
        """Start the latest job with `job_key`, unless an uncancelled one is running."""
        job = self._latest_jobs.get(job_key)
        if job and not self.get_progress(job_key):
            self._running_jobs[job] = _executor.submit(self._run_job, job)
        self.changed.emit()

    def _run_job(self, job: _Job) -> None:
        """Run `job` on the calling worker thread, and send its outcome to the GUI thread."""
        result = None
        error: BaseException | None = None
        try:
            with job.progress.activate(), single_blas_thread:
                result = job.function()
        except MemoryError:
            error = UserError(_OUT_OF_MEMORY)
        except (Exception, Cancelled) as exception:
            error = exception
        self._finished.emit((job, result, error))

    def _deliver_outcome(self, outcome: tuple[_Job, Any, BaseException | None]) -> None:
        """Call the finished job's callback if it is still the latest, and start its successor."""
        job, result, error = outcome
        try:
            if self._latest_jobs.get(job.key) is job:
                del self._latest_jobs[job.key]
                job.progress.is_cancelled = True  # frees the key, so that a callback can start the next job
                if error is None:
                    job.on_result(result)
                elif isinstance(error, UserError):
                    job.on_error(error)
                else:
                    job.on_error(UserError(_INTERNAL_ERROR))
                    self.crashed.emit(error)
        finally:
            del self._running_jobs[job]
            self._submit_latest(job.key)
