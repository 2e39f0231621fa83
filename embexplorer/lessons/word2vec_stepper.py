"""Word2vec one example at a time, using the trainer's update kernels on two-dimensional vectors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import Lookup
from embexplorer.lessons.board_text import BoardText, ContextWindow
from embexplorer.vectors.methods.word2vec import CBOW, SkipGram, compute_noise_distribution, require_word2vec
from embexplorer.vectors.model import Method, WordVectors

DIMENSIONS = 2
# Updates are large enough to see at first, and small enough to converge later.
_INITIAL_LEARNING_RATE = 0.6
_HALVING_STEP_COUNT = 150


class Prediction(NamedTuple):
    """The model's probability that `word` occurs with the input words, before and after an update."""

    word: int
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Update:
    """One training example and its effect."""

    window: ContextWindow
    input_positions: tuple[int, ...]
    target_position: int
    predictions: tuple[Prediction, ...]  # the target word, then the negative samples
    before: np.ndarray  # shaped like Word2VecStepper.embeddings
    after: np.ndarray

    @property
    def changed_count(self) -> int:
        """The number of vectors that the update changed."""
        return int((self.before != self.after).any(axis=2).sum())


class Word2VecStepper:
    """Trains `method`, skip-gram or CBOW, on a short `corpus`, one example for each call of `run_step`."""

    def __init__(self, corpus: Corpus, method: Method) -> None:
        from embexplorer.core.parallel.simd import allocate_aligned

        self.method = require_word2vec(method)
        self.text = BoardText.from_corpus(corpus)
        self.step_count = 0
        self._random = np.random.default_rng(self.method.seed)
        self._weights = allocate_aligned(2 * len(self.text.vocabulary) + 2, DIMENSIONS)
        # The trainer starts near zero, where the first updates would be too small to see.
        self.embeddings[:] = self._random.uniform(-1, 1, self.embeddings.shape)
        windows = [window for window in self.text.list_windows(self.method.window) if window.contexts]
        # Each example is a window, its input positions and its target position.
        if self.method.averages_context:
            self.examples = [(window, window.contexts, window.centre) for window in windows]
        else:
            self.examples = [
                (window, (window.centre,), position) for window in windows for position in window.contexts
            ]

    @property
    def embeddings(self) -> np.ndarray:
        """The input and the output vectors, as a (2, words, DIMENSIONS) view of the weights."""
        return self._weights[:-2].reshape(2, len(self.text.vocabulary), -1)[..., :DIMENSIONS]

    def get_vectors(self) -> WordVectors:
        """Return a copy of the current input vectors."""
        return WordVectors(Lookup(self.text.vocabulary), self.embeddings[0].copy())

    def run_step(self) -> Update:
        """Train on the next example, wrapping around at the end of the text."""
        window, input_positions, target_position = self.examples[self.step_count % len(self.examples)]
        input_ids = [self.text.ids[position] for position in input_positions]
        output_ids = [self.text.ids[target_position], *self._sample_negatives(window)]
        before = self.embeddings.copy()
        self._update_weights(input_ids, output_ids)
        after = self.embeddings.copy()
        self.step_count += 1
        probabilities = (_predict_outputs(state, input_ids, output_ids) for state in (before, after))
        predictions = tuple(map(Prediction, output_ids, *probabilities))
        return Update(window, input_positions, target_position, predictions, before, after)

    def _sample_negatives(self, window: ContextWindow) -> list[int]:
        """Sample word ids outside `window`; in so small a vocabulary, its own words would often be drawn."""
        noise = compute_noise_distribution(self.text.vocabulary.counts)
        noise[[self.text.ids[position] for position in (window.centre, *window.contexts)]] = 0
        size = min(self.method.negatives, int(np.count_nonzero(noise)))
        if size == 0:
            return []
        return self._random.choice(len(noise), size, replace=False, p=noise / noise.sum()).tolist()

    def _update_weights(self, input_ids: list[int], output_ids: list[int]) -> None:
        from embexplorer.core.parallel.simd import LANE_COUNT, TILE_SIZE, allocate_aligned
        from embexplorer.vectors.methods import word2vec_kernels as kernels

        width = self._weights.shape[1]
        labels = kernels.create_labels(len(output_ids) - 1)
        input_offsets = np.array(input_ids, np.int64) * width
        output_offsets = np.zeros(len(labels) * TILE_SIZE, np.int64)
        output_offsets[: len(output_ids)] = np.add(output_ids, len(self.text.vocabulary)) * width
        rate = _INITIAL_LEARNING_RATE / (1 + self.step_count / _HALVING_STEP_COUNT)
        scratch = allocate_aligned(2, LANE_COUNT)
        update = kernels.update_weights_from_mean if self.method.averages_context else kernels.update_weights
        update(
            self._weights,
            input_offsets,
            len(input_ids),
            output_offsets,
            labels,
            rate,
            scratch,
            output_offsets,
        )


def compile_kernels() -> None:
    """Run one update of each method, so that the GUI thread does not have to compile their kernels."""
    for method in (SkipGram(), CBOW()):
        Word2VecStepper(Corpus.from_texts(["one two"]), method).run_step()


def _predict_outputs(embeddings: np.ndarray, input_ids: list[int], output_ids: list[int]) -> list[float]:
    scores = embeddings[1, output_ids] @ embeddings[0, input_ids].mean(axis=0)
    return ((1 + np.tanh(scores / 2)) / 2).tolist()  # the logistic function, in a form that cannot overflow
