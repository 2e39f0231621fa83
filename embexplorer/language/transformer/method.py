"""The settings of a transformer that is trained on the corpus, as a method that computes word vectors."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from embexplorer.core.arrays import compute_bounds
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.language.held_out import select_best_epoch, split_streams
from embexplorer.language.network_settings import declare_decay, declare_dropout
from embexplorer.language.subwords.bpe import BPE, declare_merges
from embexplorer.language.training_data import build_tokeniser, declare_unk_below
from embexplorer.language.transformer.model import TrainedTransformer, TransformerModel, join_sequences
from embexplorer.language.transformer.network import Network
from embexplorer.language.transformer.training import Schedule, StepResult, train_network
from embexplorer.language.units import convert_to_unit, declare_unit
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser
from embexplorer.vectors.methods.learned import Learned, TrainingMonitor
from embexplorer.vectors.model import WordVectors

HELD_OUT_RUN_LENGTH = 40  # consecutive sentences, so that held-out text keeps its context
_MAX_BATCH_TOKENS = 1024
_MIN_STEPS_PER_EPOCH = 40  # a small corpus gets smaller batches
_TITLES_BY_UNIT = {
    "characters": Message("Transformer, characters"),
    "subwords": Message("Transformer, subwords"),
}
_HEAD_COUNTS = (4, 5, 3, 2, 1)  # the default is the first that divides the dimensions
_WORDS_TO_MEASURE = 2000  # the most frequent ones give the mean length of a word
_SUBWORDS_PER_WORD = 1.2


class Transformer(Learned):
    """Trains a transformer language model. `fit` returns word vectors, which carry the model.

    A word's vector is the mean of the embeddings of its tokens.
    """

    name = "transformer"
    title = Message("Transformer")
    summary = Message("A small GPT: it learns to predict each token by attending to the tokens before it.")
    uses_held_out = True

    unit: str = declare_unit()
    layers: int = declare_setting(
        "layers",
        2,
        label=Message("Layers"),
        help=Message("How many blocks of attention and feed-forward layers are stacked."),
        minimum=1,
        maximum=48,
    )
    heads: int | None = declare_setting(
        "heads",
        None,
        label=Message("Heads"),
        help=Message("How many attention heads each layer has. It must divide the dimensions."),
        minimum=1,
        maximum=64,
    )
    context: int | None = declare_setting(
        "context",
        None,
        label=Message("Context length"),
        help=Message("How many earlier tokens the network can attend to, across sentences."),
        minimum=1,
        maximum=2048,
    )
    merges: int | None = declare_merges()
    dropout: float | None = declare_dropout()
    decay: float | None = declare_decay()
    unk_below: int = declare_unk_below()

    @property
    def effective_min_count(self) -> int:
        """The lowest count of a word that gets a vector. Words counted as <unk> get none."""
        return max(require_resolved(self.min_count), self.unk_below if self.unit == "words" else 1)

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Give a smaller `source` a narrower network, more epochs and more dropout."""
        corpus = self.require_corpus(source)
        is_characters = self.unit == "characters" or corpus.reading.tokens == "characters"
        million_tokens = _estimate_token_count(corpus, self.unit) / 1e6
        width = min(max(256 * million_tokens**0.3, 32), 128)
        regularisation = 0.3 if is_characters else 1  # a small vocabulary overfits less
        heads = self.heads or next(count for count in _HEAD_COUNTS if (self.dimensions or 0) % count == 0)
        return {
            "heads": heads,
            "dimensions": heads * math.ceil(width / heads / 8) * 8,
            "context": 64 if is_characters else 32,
            "merges": BPE().get_merge_count(corpus),
            "epochs": min(math.ceil(2.7 / million_tokens**0.8), 10 if million_tokens > 0.001 else 60),
            "learning_rate": 0.012 if is_characters else 0.006,
            "dropout": round(regularisation * min(0.1 / million_tokens**0.3, 0.15), 2),
            "decay": round(regularisation * min(0.5 * million_tokens**0.5, 0.5), 2),
        }

    def fit_model(self, corpus: Corpus, held_out: Corpus | None = None) -> TrainedTransformer:
        """Return fit(corpus, held_out).language_model."""
        return self.fit(corpus, held_out).language_model

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Train on `source`, and keep the best epoch on `held_out`, or else on a sample of `source`."""
        corpus = self.require_corpus(source)
        unit_corpus = convert_to_unit(corpus, self.unit, self.merges)
        tokeniser = build_tokeniser(unit_corpus, self.unk_below)
        stream, held_out_stream, split_note = split_streams(
            unit_corpus, held_out, self.unk_below, self.seed, HELD_OUT_RUN_LENGTH
        )
        ids = join_sequences(stream, tokeniser)[0]
        network = self._create_network(tokeniser.size, len(ids))
        vocabulary = corpus.filter_vocabulary(self.effective_min_count).vocabulary
        pooling = _build_pooling_matrix(tokeniser, vocabulary)

        def copy_vectors() -> WordVectors:
            return WordVectors.from_source(corpus, self, vocabulary, pooling @ network.token_embeddings)

        def evaluate_network() -> float | None:
            if held_out_stream is None:
                return None
            return (
                TransformerModel(self.title, tokeniser, (), network)
                .compute_perplexity(held_out_stream)
                .perplexity
            )

        monitor = TrainingMonitor(self, len(ids), copy_vectors)
        steps = train_network(network, ids, self._create_schedule(len(ids)), tokeniser.unknown_id)
        with np.errstate(all="ignore"):  # an overflow appears in the loss, and is reported as divergence
            perplexities = _monitor_epochs(steps, monitor, max_loss=3 * math.log(tokeniser.size))
            network, epochs, notes = select_best_epoch(network, perplexities, evaluate_network)
        vectors = monitor.finish()
        vectors = replace(vectors, notes=(split_note, *notes, *vectors.notes))
        return TrainedTransformer(
            _TITLES_BY_UNIT.get(self.unit, self.title), tokeniser, vectors.notes, network, epochs, vectors
        ).get_word_vectors()

    def _create_network(self, vocabulary_size: int, token_count: int) -> Network:
        width = require_resolved(self.dimensions)
        heads = require_resolved(self.heads)
        if width % heads:
            raise UserError(
                Message(
                    "Dimensions (--dimensions) must be a multiple of Heads (--heads), {heads}, not {width}.",
                    heads=heads,
                    width=width,
                )
            )
        context = require_resolved(self.context)
        batch_tokens = max(_MAX_BATCH_TOKENS, 2 * context)
        layer_floats = 6 * 12 * width**2 + batch_tokens * (30 * width + 2 * heads * context)
        require_memory(
            4 * (3 * vocabulary_size * width + self.layers * layer_floats),
            Message("This network"),
            Message("Lower --dimensions, --layers or --context, or raise --unk-below."),
        )
        # A position that training never reaches would keep its random embedding.
        context_length = min(context, token_count - 1)
        return Network.from_random(vocabulary_size, context_length, width, self.layers, heads, self.seed)

    def _create_schedule(self, token_count: int) -> Schedule:
        batch_tokens = min(token_count // _MIN_STEPS_PER_EPOCH, _MAX_BATCH_TOKENS)
        return Schedule(
            epoch_count=require_resolved(self.epochs),
            batch_size=max(batch_tokens // require_resolved(self.context), 2),
            learning_rate=require_resolved(self.learning_rate),
            dropout=require_resolved(self.dropout),
            weight_decay=require_resolved(self.decay),
            seed=self.seed,
        )


def _estimate_token_count(corpus: Corpus, unit: str) -> float:
    """Return roughly how many tokens of `unit` `corpus` has. It is quick, since the sidebar calls it."""
    if unit == "words" or corpus.reading.tokens == "characters":
        return corpus.token_count
    if unit == "subwords":
        return _SUBWORDS_PER_WORD * corpus.token_count
    lengths = [len(word) + 1 for word in corpus.vocabulary.words[:_WORDS_TO_MEASURE]]
    return corpus.token_count * float(
        np.average(lengths, weights=corpus.vocabulary.counts[:_WORDS_TO_MEASURE])
    )


def _build_pooling_matrix(tokeniser: VocabularyTokeniser, vocabulary: Vocabulary) -> Any:
    """Return the sparse (words, |V|) matrix that averages the tokens of each word of `vocabulary`."""
    from scipy import sparse

    pieces = [tokeniser.split_word(word) for word in vocabulary]
    lengths = np.array(list(map(len, pieces)))
    ids = tokeniser.get_ids(list(itertools.chain.from_iterable(pieces)))
    weights = np.repeat(1 / lengths, lengths).astype(np.float32)
    return sparse.csr_array((weights, ids, compute_bounds(lengths)), (len(vocabulary), tokeniser.size))


def _monitor_epochs(
    steps: Iterator[StepResult], monitor: TrainingMonitor, max_loss: float
) -> Iterator[float]:
    """Run `steps`, report each to `monitor`, and yield the training perplexity after each epoch or a stop."""
    losses = []
    completed_count = 0
    for step in steps:
        if step.loss > max_loss:  # far worse than the uniform distribution
            raise monitor.create_divergence_error()
        losses.append(step.loss)
        should_continue = monitor.record_loss(step.completed_epochs, step.loss)
        if int(step.completed_epochs) > completed_count or not should_continue:
            yield math.exp(sum(losses) / len(losses))
            losses.clear()
            completed_count = int(step.completed_epochs)
