"""Training batches: shuffled examples, negative samples for the softmax, and dropout masks."""

import math
from collections.abc import Iterator

import numpy as np

from embexplorer.language.neural.network import Batch, gather_contexts
from embexplorer.language.regularisation import DropoutSampler, UnknownWordSampler
from embexplorer.language.sampled_softmax import NegativeSampler
from embexplorer.language.training_data import count_values
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser

_NEGATIVE_SAMPLE_COUNT = 512
_SHUFFLE_SIZE = 1 << 20  # examples that are shuffled at a time
_MIN_BATCH_SIZE = 16
_MAX_BATCH_SIZE = 512
_LARGE_SHARD_SIZE = 1024  # a large corpus has two such shards in each batch
_LARGE_NEGATIVE_SAMPLE_COUNT = 320  # for each of those shards


class BatchSampler:
    """Draws the batches of each epoch from `stream`, reproducibly for one `seed`.

    If `is_large`, batches are larger, and each shard has its own negative samples and shares its inputs.
    """

    def __init__(
        self,
        tokeniser: VocabularyTokeniser,
        stream: np.ndarray,
        context_length: int,
        dimensions: int,
        dropout: float,
        seed: int,
        is_large: bool = False,
    ) -> None:
        self._tokeniser = tokeniser
        self._stream = stream
        self._context_length = context_length
        self._dimensions = dimensions
        self._is_large = is_large
        self._rng = np.random.default_rng(seed)
        counts = count_values(stream, tokeniser.size + 1)[:-1].astype(float)
        self.example_count = int(counts.sum())
        self._batch_size = int(np.clip(self.example_count // 100, _MIN_BATCH_SIZE, _MAX_BATCH_SIZE))
        sample_count = _NEGATIVE_SAMPLE_COUNT
        if is_large:
            self._batch_size = 2 * _LARGE_SHARD_SIZE
            sample_count = _LARGE_NEGATIVE_SAMPLE_COUNT
        self._unknown_words = UnknownWordSampler(counts, tokeniser.unknown_id)
        self.expected_counts = self._unknown_words.expected_counts
        self._negatives = NegativeSampler(self.expected_counts, sample_count)
        self._dropout = DropoutSampler(dropout, self._batch_size * context_length * dimensions, self._rng)

    def iter_epoch(self) -> Iterator[list[Batch]]:
        """Yield the shards of batches that cover every example once. A long stream is shuffled in parts."""
        stride = math.ceil(len(self._stream) / _SHUFFLE_SIZE)
        for offset in self._rng.permutation(stride):
            positions = offset + stride * np.flatnonzero(
                self._stream[offset::stride] != self._tokeniser.start_id
            )
            self._rng.shuffle(positions)
            for batch_positions in np.array_split(positions, max(len(positions) // self._batch_size, 1)):
                if self._is_large:
                    yield list(map(self._build_large_shard, np.array_split(batch_positions, 2)))
                else:
                    yield self._build_batch(batch_positions).split_shards()

    def _build_large_shard(self, positions: np.ndarray) -> Batch:
        batch = self._build_batch(positions)
        return batch._replace(
            shares_inputs=True, target_weights=self._negatives.compute_weights(batch.targets)
        )

    def _build_batch(self, positions: np.ndarray) -> Batch:
        """Return the batch whose targets are the tokens at `positions`."""
        contexts = gather_contexts(self._stream, positions, self._context_length, self._tokeniser.start_id)
        examples = np.column_stack([self._stream[positions], contexts])
        self._unknown_words.replace_rare_words(examples, self._rng)
        negative_samples, log_sample_probabilities = self._negatives.sample_ids(self._rng)
        return Batch(
            contexts=examples[:, 1:],
            targets=examples[:, 0],
            negative_samples=negative_samples,
            log_sample_probabilities=log_sample_probabilities,
            input_mask=self._dropout.sample_mask(len(positions), self._context_length * self._dimensions),
            output_mask=self._dropout.sample_mask(len(positions), self._dimensions),
        )
