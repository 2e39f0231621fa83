"""The training loop of the feed-forward language model, which keeps the best epoch on held-out text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from embexplorer.core import progress
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import map_parallel
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.held_out import select_best_epoch, split_streams
from embexplorer.language.neural.batches import BatchSampler
from embexplorer.language.neural.initialisation import initialise_vectors
from embexplorer.language.neural.model import NeuralModel
from embexplorer.language.neural.network import Batch, Gradients, Network, sum_gradients
from embexplorer.language.neural.optimiser import Optimiser
from embexplorer.language.training_data import build_tokeniser
from embexplorer.vectors.methods.learned import Learned, TrainingMonitor
from embexplorer.vectors.model import WordVectors

_WARM_UP_FRACTION = 0.02  # the part of the run in which the learning rate rises; it then falls to 0
_SVD_RATE_FACTOR = 0.6  # vectors that start from an SVD need smaller steps than random ones
_EXAMPLES_PER_REPORT = 4096  # for each point of the loss curve


@dataclass(frozen=True)
class Hyperparameters:
    """The resolved settings of one training run."""

    context_length: int
    dimensions: int
    hidden_size: int
    epoch_count: int
    learning_rate: float
    dropout: float
    weight_decay: float  # per epoch
    unk_below: int
    seed: int
    is_large: bool  # selects large batches, and initial vectors from an SVD


class Trainer:
    """Trains one network on `corpus` with `parameters`. `method` is recorded in the resulting word vectors.

    Each epoch is evaluated on `held_out` or, if that is None, on a sample that is removed from `corpus`.
    """

    def __init__(
        self, method: Learned, parameters: Hyperparameters, corpus: Corpus, held_out: Corpus | None
    ) -> None:
        self._method = method
        self._parameters = parameters
        self._corpus = corpus
        self._tokeniser = build_tokeniser(corpus, parameters.unk_below)
        self._check_memory()
        self._vector_vocabulary = corpus.filter_vocabulary(method.effective_min_count).vocabulary
        self._vector_ids = self._tokeniser.get_ids(self._vector_vocabulary.words)
        stream, self._held_out_stream, self._held_out_note = split_streams(
            corpus, held_out, parameters.unk_below, parameters.seed
        )
        self._sampler = BatchSampler(
            self._tokeniser,
            stream,
            parameters.context_length,
            parameters.dimensions,
            parameters.dropout,
            parameters.seed,
            parameters.is_large,
        )
        self._network = Network.from_unigram_counts(
            self._sampler.expected_counts,
            parameters.context_length,
            parameters.dimensions,
            parameters.hidden_size,
            np.random.default_rng([parameters.seed, 1]),
        )
        if parameters.is_large:
            initialise_vectors(self._network.vectors, stream)
        self._optimiser = Optimiser(self._network, _SVD_RATE_FACTOR if parameters.is_large else 1)
        self._completed_examples = 0
        self._monitor = TrainingMonitor(method, self._sampler.example_count, self._copy_vectors)

    def train_model(self) -> NeuralModel:
        """Run all epochs and return the best one, or the current weights if the user stops the run."""
        self._network, epochs, notes = select_best_epoch(
            self._network, self._run_epochs(), self._compute_held_out_perplexity
        )
        vectors = self._monitor.finish()
        vectors = replace(vectors, notes=(self._held_out_note, *notes, *vectors.notes))
        return NeuralModel(self._method.title, self._tokeniser, vectors.notes, self._network, epochs, vectors)

    def _check_memory(self) -> None:
        """Raise UserError if the network, its optimiser state and the streams would not fit in memory."""
        parameters = self._parameters
        input_size = parameters.context_length * parameters.dimensions
        table_floats = 4 * self._tokeniser.size * parameters.dimensions
        batch_rows = 15_000 if parameters.is_large else 5000  # of inputs, their masks and their gradients
        layer_floats = (input_size + parameters.dimensions) * (6 * parameters.hidden_size + batch_rows)
        require_memory(
            4 * (table_floats + layer_floats) + 16 * self._corpus.token_count,
            Message("This network"),
            Message("Lower --dimensions or --hidden, or raise --unk-below."),
        )

    def _run_epochs(self) -> Iterator[float]:
        """Train, and yield each epoch's training perplexity. After a stop request, that epoch is partial."""
        example_count = self._sampler.example_count
        for epoch in range(self._parameters.epoch_count):
            epoch_loss = 0.0
            unreported_loss = 0.0
            reported_examples = self._completed_examples
            for shards in self._sampler.iter_epoch():
                progress.check_cancelled()
                loss = self._train_batch(shards)
                epoch_loss += loss
                unreported_loss += loss
                unreported_examples = self._completed_examples - reported_examples
                if (
                    unreported_examples >= _EXAMPLES_PER_REPORT
                    or self._completed_examples % example_count == 0
                ):
                    if not self._record_loss(unreported_loss / unreported_examples):
                        break
                    unreported_loss = 0.0
                    reported_examples = self._completed_examples
            yield math.exp(epoch_loss / (self._completed_examples - epoch * example_count))

    def _train_batch(self, shards: list[Batch]) -> float:
        """Take one optimiser step on the `shards` of a batch, and return their summed loss."""
        parameters = self._parameters
        example_count = self._sampler.example_count
        batch_size = sum(len(shard.targets) for shard in shards)
        completed_fraction = (self._completed_examples + batch_size / 2) / (
            parameters.epoch_count * example_count
        )
        schedule_factor = min(completed_fraction / _WARM_UP_FRACTION, 1 - completed_fraction)
        gradients = sum_gradients(map_parallel(self._compute_gradients, shards))
        decay = schedule_factor * parameters.weight_decay * batch_size / example_count
        self._optimiser.apply_gradients(gradients, schedule_factor * parameters.learning_rate, decay)
        self._completed_examples += batch_size
        return gradients.loss

    def _compute_gradients(self, batch: Batch) -> Gradients:
        with np.errstate(all="ignore"):  # an overflow appears in the loss, and is reported as divergence
            return self._network.compute_gradients(batch)

    def _record_loss(self, mean_loss: float) -> bool:
        """Record `mean_loss`, and return False if a stop was requested. Raise UserError on divergence."""
        if mean_loss > 3 * math.log(self._tokeniser.size):  # far worse than the uniform distribution
            raise self._monitor.create_divergence_error()
        return self._monitor.record_loss(self._completed_examples / self._sampler.example_count, mean_loss)

    def _copy_vectors(self) -> WordVectors:
        """Return a copy of the current embeddings of the words that pass `min_count` and the stop list."""
        matrix = self._network.vectors.take(self._vector_ids, 0)
        return WordVectors.from_source(self._corpus, self._method, self._vector_vocabulary, matrix)

    def _compute_held_out_perplexity(self) -> float | None:
        if self._held_out_stream is None:
            return None
        model = NeuralModel(self._method.title, self._tokeniser, (), self._network, (), self._copy_vectors())
        return model.compute_perplexity(self._held_out_stream).perplexity
