"""Skip-gram and CBOW with negative sampling (Mikolov and others, 2013).

Lock-free updates of shared weights are not reproducible. Here each thread trains its own replica of the
weights on a fixed shard of the text, and the replicas' changes are merged after each round.
"""

import itertools
import math
from functools import partial
from typing import Any, ClassVar

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.mapped_memory import map_array, release_pages
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import CORE_COUNT, map_parallel, split_range
from embexplorer.core.settings import declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.corpus.token_stream import build_token_stream
from embexplorer.vectors.methods.alias_table import build_alias_table
from embexplorer.vectors.methods.learned import Learned, TrainingMonitor, create_no_pairs_error
from embexplorer.vectors.methods.shared_settings import declare_window
from embexplorer.vectors.model import Method, WordVectors

_TOKENS_PER_ROUND = 600_000  # for each thread, at the default window, negatives and dimensions
_TOKENS_PER_CHUNK = 30_000  # between cancellation checks, at those defaults
_ROWS_PER_BLOCK = 8192  # of the weights, initialised or merged at a time
# The fraction of the distance to its optimum that one update moves a vector, per unit of learning rate.
_CONVERGENCE_RATE = 0.03
_LEARNING_RATE_DECAY = 250  # the ratio of the first learning rate to the last


class Word2Vec(Learned):
    """Base class of skip-gram and CBOW."""

    averages_context: ClassVar[bool]  # the context words predict as their mean (CBOW), not one by one
    has_output_vectors = True

    window: int = declare_window()
    negatives: int = declare_setting(
        "negatives",
        5,
        label=Message("Negatives"),
        help=Message("How many random words to distinguish each true word from."),
        minimum=1,
        maximum=100,
        is_advanced=True,
    )
    subsampling: float | None = declare_setting(
        "subsampling",
        None,
        label=Message("Subsampling"),
        help=Message("Words more frequent than this fraction of the text are often skipped; 0 skips none."),
        minimum=0,
        maximum=1,
        is_advanced=True,
    )
    threads: int | None = declare_setting(
        "threads",
        None,
        label=Message("Threads"),
        help=Message("How many copies of the weights train in parallel; the result depends on it."),
        minimum=1,
        maximum=64,
        is_advanced=True,
    )

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Give a small corpus fewer dimensions and threads, more epochs and less subsampling."""
        token_count = self.require_corpus(source).token_count
        return {
            "dimensions": int(np.clip(self.count_words(source) // 4, 8, 100)),
            "epochs": int(np.clip(round(5 * (4e6 / token_count) ** 0.5), 5, 300)),
            "learning_rate": 0.05 if self.averages_context or token_count < 5e6 else 0.035,
            "subsampling": suggest_subsampling(token_count),
            "threads": int(np.clip(token_count // 200_000, 1, min(CORE_COUNT, 8))),
        }

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Train on the text of `source`, and return the input vectors, with their `output_matrix`."""
        from embexplorer.core.parallel.simd import allocate_aligned
        from embexplorer.vectors.methods import word2vec_kernels as kernels

        corpus = self.require_corpus(source)
        dimensions = require_resolved(self.dimensions)
        thread_count = require_resolved(self.threads)
        filtered = corpus.filter_vocabulary(self.effective_min_count)
        counts = filtered.vocabulary.counts
        word_count = len(filtered.vocabulary)
        require_memory(
            8 * word_count * (dimensions + 15) * (thread_count + 2),
            self.title,
            Message("Use fewer dimensions, threads or words."),
        )
        ids = map_array(build_token_stream(corpus, filtered))
        keep_probabilities = self.compute_keep_probabilities(counts)
        keep_thresholds = (np.append(keep_probabilities, 1) * 2**32).astype(np.int64)
        noise_table = build_alias_table(compute_noise_distribution(counts))
        labels = kernels.create_labels(self.negatives)
        random = np.random.default_rng(self.seed)

        weights = allocate_aligned(2 * word_count + 2, dimensions)
        input_vectors = weights[:word_count, :dimensions]
        for start, stop in split_range(word_count, _ROWS_PER_BLOCK):  # avoids large temporary arrays
            uniform = random.random((stop - start, dimensions), np.float32)
            input_vectors[start:stop] = (2 * uniform - 1) / dimensions
        replicas = allocate_aligned(thread_count * len(weights), dimensions).reshape(-1, *weights.shape)
        replicas[:] = weights

        round_count = self._count_rounds(len(ids))
        shard_count = round_count * thread_count
        shard_bounds = np.linspace(0, len(ids), shard_count + 1).astype(np.int64)
        buffers = np.empty((thread_count, np.diff(shard_bounds).max() + 2 * kernels.LOOKAHEAD + 1), np.int32)
        update_counts = self._estimate_updates(
            counts * keep_probabilities * thread_count / shard_count, counts
        )

        chunk_size = math.ceil(_TOKENS_PER_CHUNK / self._estimate_token_cost())
        job = progress.get_current()  # the pool's threads do not inherit it

        def train_shard(
            shards: list[int], rates: tuple[float, float], seeds: list[list[int]], thread: int
        ) -> np.ndarray:
            """Train the replica of `thread` on its shard. Return the summed loss and prediction count."""
            shard = shards[thread]
            subsampling_seed, training_seed = seeds[thread]
            shard_ids = ids[shard_bounds[shard] : shard_bounds[shard + 1]]
            length = kernels.subsample_tokens(shard_ids, keep_thresholds, subsampling_seed, buffers[thread])
            release_pages(shard_ids)
            schedule = np.array([rates[0], (rates[0] - rates[1]) / length])
            random_states = np.array([training_seed], np.int64)
            scratch = kernels.allocate_scratch(self.window, labels)
            totals = np.zeros(2)
            for centre_range in split_range(length - kernels.LOOKAHEAD, chunk_size):
                with job.activate():
                    progress.check_cancelled()
                totals += kernels.train_tokens(
                    replicas[thread],
                    buffers[thread, :length],
                    self.averages_context,
                    self.window,
                    self.negatives,
                    noise_table,
                    labels,
                    centre_range,
                    schedule,
                    random_states,
                    scratch,
                )
            return totals

        def merge_rows(merge_factors: np.ndarray, row_range: tuple[int, int]) -> None:
            kernels.merge_replicas(replicas, weights, merge_factors, *row_range)

        def create_snapshot() -> WordVectors:
            output_vectors = weights[word_count : 2 * word_count, :dimensions].copy()
            return WordVectors.from_source(
                corpus, self, filtered.vocabulary, input_vectors.copy(), output_matrix=output_vectors
            )

        monitor = TrainingMonitor(self, int(counts.sum()), create_snapshot)
        has_trained = False
        for step, rates in enumerate(itertools.pairwise(self._schedule_learning_rates(round_count))):
            # In a text ordered by time or topic, a fixed shard order would bias the vectors to its end.
            if step % round_count == 0:
                shard_order = random.permutation(shard_count).reshape(round_count, thread_count).tolist()
            seeds = random.integers(2**63, size=(thread_count, 2)).tolist()
            train_thread = partial(train_shard, shard_order[step % round_count], rates, seeds)
            loss, prediction_count = np.sum(map_parallel(train_thread, range(thread_count)), axis=0)
            exponents = _CONVERGENCE_RATE * rates[0] * update_counts / thread_count
            merge_factors = _compute_merge_factors(exponents, thread_count)
            map_parallel(partial(merge_rows, merge_factors), split_range(len(weights), _ROWS_PER_BLOCK))
            if prediction_count:
                has_trained = True
                if not monitor.record_loss((step + 1) / round_count, loss / prediction_count):
                    break
        if not has_trained:
            raise create_no_pairs_error(corpus)
        replicas = ids = np.empty(0)  # frees them before the vectors are copied
        return monitor.finish()

    def compute_keep_probabilities(self, counts: np.ndarray) -> np.ndarray:
        """Return the probability that subsampling keeps a token, for words with these `counts`."""
        if not self.subsampling:
            return np.ones(len(counts))
        ratios = self.subsampling * max(counts.sum(), 1000) / counts
        return np.minimum(np.sqrt(ratios) + ratios, 1)

    def _estimate_token_cost(self) -> float:
        """Return the time to train on one token, relative to skip-gram with the default settings."""
        input_cost = 0.6 if self.averages_context else (self.window + 1) / 6
        return max(input_cost * (self.negatives // 6 + 1) * require_resolved(self.dimensions) / 100, 0.5)

    def _count_rounds(self, token_count: int) -> int:
        """Return the rounds per epoch: enough that the replicas stay close."""
        thread_count = require_resolved(self.threads)
        round_count = math.ceil(
            token_count * self._estimate_token_cost() / (thread_count * _TOKENS_PER_ROUND)
        )
        min_round_count = 1 if thread_count == 1 else 8
        return max(round_count, min_round_count)

    def _schedule_learning_rates(self, round_count: int) -> list[float]:
        """Return the linearly decaying learning rate at each round boundary, for `round_count` per epoch."""
        first_rate = require_resolved(self.learning_rate)
        total_rounds = require_resolved(self.epochs) * round_count
        return np.linspace(first_rate, first_rate / _LEARNING_RATE_DECAY, total_rounds + 1).tolist()

    def _estimate_updates(self, round_counts: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Estimate the updates of each weight row in a round.

        `round_counts` are the words' expected occurrences in a round, and `counts` those in the corpus.
        """
        mean_context_size = self.window + 1
        input_updates = mean_context_size * round_counts
        negative_counts = self.negatives * round_counts.sum() * compute_noise_distribution(counts)
        output_updates = round_counts + negative_counts
        if not self.averages_context:
            output_updates = output_updates * mean_context_size
        return np.concatenate([input_updates, output_updates, [0, 0]])  # the last two rows are scratch


class SkipGram(Word2Vec):
    """Word2vec in which each context word predicts the centre word separately."""

    name = "skipgram"
    title = Message("Skip-gram")
    summary = Message("Word2vec: learns vectors by predicting, one at a time, which words occur together.")
    averages_context = False


class CBOW(Word2Vec):
    """Word2vec in which the mean of the context words predicts the centre word."""

    name = "cbow"
    title = Message("CBOW")
    summary = Message("Word2vec: learns vectors by predicting each word from the average of those around it.")
    averages_context = True


def require_word2vec(method: Method) -> Word2Vec:
    """Return `method` as skip-gram or CBOW settings, or raise UserError if it is neither."""
    for method_class in (SkipGram, CBOW):
        if method.name == method_class.name:
            return method_class.from_values(method.get_values())
    raise UserError(
        Message("Step-by-step training needs skipgram or cbow, not {method}.", method=method.name)
    )


def suggest_subsampling(token_count: int) -> float:
    """Return the subsampling threshold for `token_count` tokens. A larger corpus can spare more of them."""
    if token_count >= 10_000_000:
        return 1e-4
    return 1e-3 if token_count > 20_000 else 1e-2


def compute_noise_distribution(counts: np.ndarray) -> np.ndarray:
    """Return the distribution of negative samples, ∝ `counts` ** 0.75, which slightly favours rare words."""
    return counts**0.75 / np.sum(counts**0.75)


def _compute_merge_factors(exponents: np.ndarray, thread_count: int) -> np.ndarray:
    """Return, for each row, the fraction of the replicas' summed changes to apply.

    One thread moves a row 1 − exp(−exponent) of the way to its optimum. Run in sequence, the threads would
    move it 1 − exp(−thread_count · exponent). So a rare word's changes are summed, a frequent one's averaged.
    """
    exponents = np.maximum(exponents, 1e-12)
    return (np.expm1(-thread_count * exponents) / (thread_count * np.expm1(-exponents))).astype(np.float32)
