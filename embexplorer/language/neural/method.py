"""The settings of the feed-forward language model, as a method that computes word vectors."""

import math
from typing import Any

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.language.network_settings import declare_decay, declare_dropout
from embexplorer.language.neural.model import NeuralModel
from embexplorer.language.neural.training import Hyperparameters, Trainer
from embexplorer.language.training_data import declare_unk_below
from embexplorer.vectors.methods.learned import Learned
from embexplorer.vectors.model import WordVectors

_LARGE_TOKEN_COUNT = 1_500_000  # a corpus of this size trains in a few epochs, which need no dropout


class Neural(Learned):
    """Trains a feed-forward language model. `fit` returns its embeddings, which carry the model."""

    name = "neural"
    title = Message("Neural language model")
    summary = Message(
        "A small network learns to predict each word from the few before it, using vectors that it learns."
    )
    uses_held_out = True

    context: int = declare_setting(
        "context",
        5,
        label=Message("Context length"),
        help=Message("How many earlier words the network sees."),
        minimum=1,
        maximum=50,
    )
    hidden: int | None = declare_setting(
        "hidden",
        None,
        label=Message("Hidden"),
        help=Message("How many units the hidden layer has."),
        minimum=1,
        maximum=8192,
        is_advanced=True,
    )
    dropout: float | None = declare_dropout()
    decay: float | None = declare_decay()
    unk_below: int = declare_unk_below()

    @property
    def effective_min_count(self) -> int:
        """The lowest count of a word that gets a vector. Words counted as <unk> get none."""
        return max(require_resolved(self.min_count), self.unk_below)

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Give a smaller `source` a smaller network, more epochs, a higher learning rate and more dropout."""
        million_tokens = self.require_corpus(source).token_count / 1e6
        dimensions = self.dimensions
        if dimensions is None:
            dimensions = min(max(8 * round(32 * million_tokens**0.4), 16), 128)
        max_epochs = 16 if million_tokens > 0.001 else 40
        settings = {
            "dimensions": dimensions,
            "hidden": 2 * dimensions,
            "epochs": min(math.ceil(3.5 / math.sqrt(million_tokens)), max_epochs),
            "learning_rate": round(min(0.007 / million_tokens**0.25, 0.02), 4),
            "dropout": round(min(0.1 / million_tokens**0.3, 0.3), 2),
            "decay": round(min(400 * million_tokens, 1.3), 2),
        }
        if self._is_large(source):
            settings |= {
                "hidden": 8 * math.ceil(dimensions * min(1.05 * million_tokens**0.25, 2) / 8),
                "epochs": math.ceil(2.8 / math.sqrt(million_tokens)),
                "learning_rate": round(0.0129 / million_tokens**0.3, 4),
                "dropout": 0.0,
                "decay": 0.9,
            }
        return settings

    def fit_model(self, corpus: Corpus, held_out: Corpus | None = None) -> NeuralModel:
        """Return fit(corpus, held_out).language_model."""
        return self.fit(corpus, held_out).language_model

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Train on `source`, and keep the best epoch on `held_out`, or else on a sample of `source`."""
        parameters = Hyperparameters(
            context_length=self.context,
            dimensions=require_resolved(self.dimensions),
            hidden_size=require_resolved(self.hidden),
            epoch_count=require_resolved(self.epochs),
            learning_rate=require_resolved(self.learning_rate),
            dropout=require_resolved(self.dropout),
            weight_decay=require_resolved(self.decay),
            unk_below=self.unk_below,
            seed=self.seed,
            is_large=self._is_large(source),
        )
        with np.errstate(all="ignore"):
            model = Trainer(self, parameters, self.require_corpus(source), held_out).train_model()
        return model.get_word_vectors()

    def _is_large(self, source: Source) -> bool:
        return self.require_corpus(source).token_count >= _LARGE_TOKEN_COUNT
