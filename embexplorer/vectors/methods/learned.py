"""The settings and the training monitor of the methods that learn by gradient descent."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.history import TrainingHistory
from embexplorer.vectors.methods.shared_settings import declare_dimensions, declare_seed
from embexplorer.vectors.model import Method, WordVectors

_MAX_WEIGHT = 1e4  # a component of this magnitude means that training has diverged


class Learned(Method):
    """Base class of the methods that are trained by stochastic gradient descent."""

    is_learned = True

    dimensions: int | None = declare_dimensions()
    epochs: int | None = declare_setting(
        "epochs",
        None,
        label=Message("Epochs"),
        help=Message("How many passes to make over the whole corpus."),
        minimum=1,
        maximum=100_000,
    )
    learning_rate: float | None = declare_setting(
        "learning_rate",
        None,
        label=Message("Learning rate"),
        help=Message("The size of each step; too large a one makes training diverge."),
        minimum=1e-6,
        maximum=1000,
        is_advanced=True,
    )
    seed: int = declare_seed()


class TrainingMonitor:
    """Reports the progress of one run, records its loss, detects divergence and publishes snapshots.

    `method` is resolved. `create_snapshot` returns a copy of the current weights. Usage:

        monitor = TrainingMonitor(method, words_per_epoch, create_snapshot)
        for ...:
            if not monitor.record_loss(completed_epochs, mean_loss):
                break
        return monitor.finish()
    """

    def __init__(
        self, method: Learned, words_per_epoch: int, create_snapshot: Callable[[], WordVectors]
    ) -> None:
        self._method = method
        self._total_epochs = require_resolved(method.epochs)
        self._words_per_epoch = words_per_epoch
        self._create_snapshot = create_snapshot
        self._epochs: list[float] = []
        self._losses: list[float] = []
        self._start_time = time.monotonic()
        progress.start_stage(Message("Training {method}", method=method.title))

    def record_loss(self, completed_epochs: float, loss: float) -> bool:
        """Record the mean `loss` since the previous call, and return False if a stop has been requested.

        Call it at least every 100 ms: it also checks for cancellation.
        """
        progress.report_progress(completed_epochs, self._total_epochs)
        if not math.isfinite(loss) or (self._losses and loss > 10 * self._losses[0] + 1):
            raise self.create_divergence_error()
        self._epochs.append(completed_epochs)
        self._losses.append(float(loss))
        if progress.get_current().is_snapshot_requested:
            progress.publish_snapshot(self._create_snapshot_with_history())
        return not progress.get_current().is_stop_requested

    def finish(self) -> WordVectors:
        """Return the final vectors with their history, and with a note if the user stopped the run early."""
        vectors = self._create_snapshot_with_history()
        is_incomplete = bool(self._epochs) and self._epochs[-1] < self._total_epochs
        if is_incomplete and progress.get_current().is_stop_requested:
            note = Message(
                "Stopped by hand after {completed:.1f} of {total} epochs.",
                completed=self._epochs[-1],
                total=self._total_epochs,
            )
            return replace(vectors, notes=(*vectors.notes, note))
        return vectors

    def create_divergence_error(self) -> UserError:
        """Return the error to raise when the loss or the weights grow without bound."""
        return UserError(
            Message(
                "Training diverged: the loss grew instead of falling. Lower the learning rate "
                "(--learning-rate) from {learning_rate:g}, or leave it automatic.",
                learning_rate=self._method.learning_rate,
            )
        )

    def _create_snapshot_with_history(self) -> WordVectors:
        vectors = self._create_snapshot()
        if not np.abs(vectors.matrix).max(initial=0) < _MAX_WEIGHT:  # negated, so that NaN fails too
            raise self.create_divergence_error()
        word_count = self._words_per_epoch * max(self._epochs, default=0)
        words_per_second = word_count / max(time.monotonic() - self._start_time, 1e-6)
        history = TrainingHistory(tuple(self._epochs), tuple(self._losses), words_per_second)
        return replace(vectors, history=history)


def create_no_pairs_error(corpus: Corpus) -> UserError:
    """Return the error for a `corpus` that yields no (word, context) pair to train on."""
    return UserError(
        Message("{corpus} has no two words in one sentence to learn from. Add more text.", corpus=corpus.name)
    )
