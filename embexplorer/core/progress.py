"""Progress reporting, training snapshots and cancellation.

Long computations call this module's functions. The caller wraps them in `with handle.activate():` and polls
the handle from another thread. Without an active handle, the functions have no effect.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from embexplorer.core.errors import Cancelled


class Progress:
    """The state that a job shares with the thread that monitors it."""

    def __init__(self) -> None:
        self.stage = ""
        self.stage_start_time = time.monotonic()
        self.fraction: float | None = None  # of the current stage; None if unknown
        self.snapshot: object = None  # the latest state of a model in training
        self.is_snapshot_requested = False  # set by the monitor when it is ready for another snapshot
        self.is_cancelled = False
        self.is_stop_requested = False  # training is to end early and return its model

    @property
    def remaining_seconds(self) -> float | None:
        """The estimated time left in the current stage; None until the stage has run for half a second."""
        fraction = self.fraction
        elapsed = time.monotonic() - self.stage_start_time
        return elapsed * (1 - fraction) / fraction if fraction and elapsed > 0.5 else None

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make this the handle that the current thread reports to."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


class SubtaskProgress(Progress):
    """A handle that inherits cancellation from the active one, but reports no stages or snapshots to it."""

    def __init__(self) -> None:
        self._parent = get_current()
        super().__init__()

    @property
    def is_cancelled(self) -> bool:
        """Whether the parent has been cancelled."""
        return self._parent.is_cancelled

    @is_cancelled.setter
    def is_cancelled(self, _value: bool) -> None:
        """Ignore the assignment in `Progress.__init__`."""


_current: ContextVar[Progress | None] = ContextVar("progress", default=None)


def get_current() -> Progress:
    """Return the active handle, or a new one that nothing monitors."""
    return _current.get() or Progress()


def check_cancelled() -> None:
    """Raise Cancelled if the job was cancelled. Long computations call this at least every 100 ms."""
    if (handle := _current.get()) and handle.is_cancelled:
        raise Cancelled


def start_stage(name: str) -> None:
    """Report that the stage called `name` begins, and check for cancellation."""
    check_cancelled()
    handle = get_current()
    handle.stage = name
    handle.fraction = None
    handle.stage_start_time = time.monotonic()


def report_progress(completed: float, total: float) -> None:
    """Report that `completed` of the stage's `total` units are done, and check for cancellation."""
    check_cancelled()
    get_current().fraction = min(completed / total, 1.0) if total else None


def publish_snapshot(snapshot: object) -> None:
    """Pass `snapshot`, the state of a model in training, to the monitor."""
    handle = get_current()
    handle.snapshot = snapshot
    handle.is_snapshot_requested = False
