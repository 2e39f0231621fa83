"""The loss curve of a training run."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class TrainingHistory:
    """The points (epochs[i], losses[i]) of a loss curve, and the throughput of the run."""

    epochs: tuple[float, ...] = ()
    losses: tuple[float, ...] = ()  # each is the mean loss since the previous point
    words_per_second: float = 0.0

    def downsample(self, max_points: int) -> tuple[list[float], list[float]]:
        """Return the epochs and losses, with consecutive losses averaged to leave at most `max_points`."""
        if not self.losses:
            return [], []
        bins = np.array_split(np.arange(len(self.losses)), min(max_points, len(self.losses)))
        epochs = [self.epochs[indices[-1]] for indices in bins]
        losses = [float(np.mean(self.losses[indices[0] : indices[-1] + 1])) for indices in bins]
        return epochs, losses
