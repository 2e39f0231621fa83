"""Probabilities from a transformer, for sequences of any length.

A sequence longer than the context is read in windows that overlap by half. Each position has one window, so
scoring a text, predicting its next token and explaining a probability all agree.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.language.softmax import compute_log_normalisers
from embexplorer.language.transformer.network import KeysAndValues, Network

_LOGITS_PER_BLOCK = 1 << 22
_POSITIONS_PER_BATCH = 512


class _Window(NamedTuple):
    """What the network computed for `ids`. It remains valid for any sequence with the same prefix."""

    ids: np.ndarray
    past: list[KeysAndValues]
    outputs: np.ndarray  # (positions, width), of the last block
    log_normalisers: np.ndarray  # (positions,); NaN until needed


class Predictor:
    """Runs `network`. It reuses the keys and values of its last input, so typing costs little."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._stride = max(network.context_length // 2, 1)
        self._last_window = _Window(
            np.zeros(0, np.int32), [], np.zeros((0, network.width), np.float32), np.zeros(0)
        )

    def select_window(self, ids: np.ndarray) -> np.ndarray:
        """Return the last part of `ids`, on which the prediction of the next token is conditioned."""
        excess = max(len(ids) - self._network.context_length, 0)
        return ids[-(-excess // self._stride) * self._stride :]

    def compute_next_logits(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return z, the normalised output at the end of `ids`, and the logits of the token that follows."""
        window = self._evaluate_window(self.select_window(ids))
        (logits,) = self._network.compute_logits(window.outputs[-1:])
        if np.isnan(window.log_normalisers[-1]):  # scoring that token then needs no pass over the vocabulary
            window.log_normalisers[-1] = compute_log_normalisers(logits)
        return self._network.final_norm.apply_forward(window.outputs[-1:])[0], logits

    def compute_log_probabilities(self, ids: np.ndarray) -> np.ndarray:
        """Return ln p of each of ids[1:], given the ids before it."""
        context_length = self._network.context_length
        inputs = ids[:-1]
        window = self._evaluate_window(inputs[:context_length])
        missing = np.flatnonzero(np.isnan(window.log_normalisers))
        window.log_normalisers[missing] = self._compute_log_normalisers(window.outputs[missing])
        targets = ids[1 : context_length + 1]
        first_part = self._compute_target_logits(window.outputs, targets) - window.log_normalisers
        starts = np.arange(self._stride, len(inputs) - context_length + self._stride, self._stride)
        batches = split_range(len(starts), max(_POSITIONS_PER_BATCH // context_length, 1))
        later_parts = map_parallel(lambda batch: self._score_windows(ids, starts[slice(*batch)]), batches)
        return np.concatenate([first_part, *later_parts])[: len(inputs)]

    def _score_windows(self, ids: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Return ln p after the last `stride` positions of each window. One that passes the end is padded."""
        network = self._network
        windows = ids.take(starts[:, None] + np.arange(network.context_length + 1), mode="clip")
        (last_block,) = deque(network.run_blocks(windows[:, :-1]), maxlen=1)
        outputs = last_block.outputs.reshape(len(starts), -1, network.width)[:, -self._stride :]
        outputs = np.ascontiguousarray(outputs).reshape(-1, network.width)
        target_logits = self._compute_target_logits(outputs, windows[:, -self._stride :].ravel())
        return target_logits - self._compute_log_normalisers(outputs)

    def _evaluate_window(self, ids: np.ndarray) -> _Window:
        last = self._last_window
        shared_length = min(len(ids), len(last.ids))
        differences = np.flatnonzero(ids[:shared_length] != last.ids[:shared_length])
        length = int(differences[0]) if len(differences) else shared_length
        past = [KeysAndValues(keys[:, :, :length], values[:, :, :length]) for keys, values in last.past]
        if length == len(ids):
            return _Window(ids, past, last.outputs[:length], last.log_normalisers[:length])
        present = []
        for activations in self._network.run_blocks(ids[None, length:], past):
            progress.check_cancelled()
            present.append(KeysAndValues(activations.keys, activations.values))
        outputs = np.concatenate([last.outputs[:length], activations.outputs])
        log_normalisers = np.concatenate([last.log_normalisers[:length], np.full(len(ids) - length, np.nan)])
        window = _Window(ids.copy(), present, outputs, log_normalisers)
        self._last_window = window  # one assignment, so that another thread sees the old window or the new
        return window

    def _compute_target_logits(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        network = self._network
        return np.vecdot(
            network.final_norm.apply_forward(outputs), network.token_embeddings[targets], dtype=float
        )

    def _compute_log_normalisers(self, outputs: np.ndarray) -> np.ndarray:
        normalisers = np.empty(len(outputs))
        block_size = max(_LOGITS_PER_BLOCK // len(self._network.token_embeddings), 1)
        for start, stop in split_range(len(outputs), block_size):
            progress.check_cancelled()
            normalisers[start:stop] = compute_log_normalisers(
                self._network.compute_logits(outputs[start:stop])
            )
        return normalisers
