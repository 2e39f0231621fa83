"""A transformer as a language model. Its probabilities use the full softmax, so they are exact."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import single_blas_thread
from embexplorer.core.validation import StoredData, report_damage, require_valid
from embexplorer.language.held_out import EpochResult, read_epoch_results
from embexplorer.language.model import LanguageModel, SerialisedModel, format_conditional
from embexplorer.language.serialisation import (
    deserialise_common_fields,
    serialise_common_fields,
    validate_weights,
)
from embexplorer.language.softmax import compute_softmax, explain_softmax
from embexplorer.language.tokeniser import Tokeniser
from embexplorer.language.transformer.inference import Predictor
from embexplorer.language.transformer.network import Network
from embexplorer.language.transformer.weights import export_weights, import_weights
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser
from embexplorer.vectors.model import WordVectors

_MAX_LABEL_TOKENS = 8  # of the context, in the label of an explanation


def join_sequences(stream: np.ndarray, tokeniser: Tokeniser) -> tuple[np.ndarray, np.ndarray]:
    """Return the network's input for `stream`, and a mask of the ids in it that are predicted.

    As in GPT-2, one token separates sequences: the end token, which also stands for the start token.
    """
    is_start = stream == tokeniser.start_id
    is_retained = ~is_start
    is_retained[0] = True
    is_retained[1:] |= stream[:-1] != tokeniser.end_id
    return np.where(is_start, np.int32(tokeniser.end_id), stream)[is_retained], ~is_start[is_retained]


@dataclass(frozen=True, eq=False, repr=False)
class TransformerModel(LanguageModel):
    """A transformer over the ids of `tokeniser`. Its context continues across sentences."""

    network: Network

    type_id = "transformer"

    @property
    def context_length(self) -> int:
        """The number of positions of the network."""
        return self.network.context_length

    @property
    def spans_sequences(self) -> bool:
        """True: earlier sentences are part of the context."""
        return True

    def compute_probabilities(self, stream: np.ndarray) -> np.ndarray:
        """Return the conditional probability of each token of `stream`, omitting each start token."""
        ids, is_predicted = join_sequences(stream, self.tokeniser)
        with single_blas_thread:
            return np.exp(self._predictor.compute_log_probabilities(ids)[is_predicted[1:]])

    def compute_distribution(self, history: np.ndarray) -> np.ndarray:
        """Return the distribution of the token that follows `history`, shape (|V|,)."""
        return compute_softmax(self._compute_next_logits(history)[1])

    def explain_token(self, history: np.ndarray, token_id: int) -> Explanation:
        """Explain the probability of `token_id` after `history` as the softmax of its logit."""
        output, logits = self._compute_next_logits(history)
        token = self.tokeniser.spellings[token_id]
        score = Explanation(
            Message("score({word})", word=token),
            float(logits[token_id]),
            note=Message(
                "The dot product of z, the last layer's output for the context, and the token's vector."
            ),
            vectors=(("z", output), (token, self.network.token_embeddings[token_id])),
        )
        context = self.get_context(history)
        if len(context) > _MAX_LABEL_TOKENS:
            context = ("…", *context[-_MAX_LABEL_TOKENS:])
        return explain_softmax(format_conditional(token, context), score, logits, self.tokeniser.spellings)

    def get_window(self, history: np.ndarray) -> np.ndarray:
        """Return the ids that the network reads to predict the token after `history`."""
        return self._predictor.select_window(join_sequences(history, self.tokeniser)[0])

    def get_context(self, history: np.ndarray) -> tuple[str, ...]:
        """Return the spellings of `get_window(history)`; the text begins with the start token."""
        ids = join_sequences(history, self.tokeniser)[0]
        ids[0] = self.tokeniser.start_id
        return self.tokeniser.get_spellings(self._predictor.select_window(ids))

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.network)

    def _compute_next_logits(self, history: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return z and the logits for the token that follows `history`."""
        with single_blas_thread:
            return self._predictor.compute_next_logits(join_sequences(history, self.tokeniser)[0])


@dataclass(frozen=True, eq=False, repr=False)
class TrainedTransformer(TransformerModel):
    """A transformer that was trained on a corpus, with its training record and its word vectors."""

    tokeniser: VocabularyTokeniser
    epochs: tuple[EpochResult, ...]
    vectors: WordVectors

    def get_word_vectors(self) -> WordVectors:
        """Return `vectors` with this model as their `language_model`."""
        return replace(self.vectors, language_model=self)

    def serialise(self) -> SerialisedModel:
        """Return the JSON data and the arrays that `deserialise` reads. `vectors` are stored separately."""
        data, arrays = serialise_common_fields(self.title, self.tokeniser, self.notes)
        data["epochs"] = [list(epoch) for epoch in self.epochs]
        data["layers"] = len(self.network.blocks)
        data["heads"] = self.network.head_count
        return data, arrays | export_weights(self.network)

    @classmethod
    def deserialise(cls, data: StoredData, arrays: Mapping[str, np.ndarray], vectors: WordVectors) -> Self:
        """Restore the model of `vectors` from `data` and `arrays`. Raise UserError if they are invalid."""
        with report_damage(Message("transformer")):
            title, tokeniser, notes = deserialise_common_fields(data, arrays)
            network = import_weights(arrays, int(data["layers"]), int(data["heads"]))
            require_valid(
                len(network.token_embeddings) == tokeniser.size, Message("its layer sizes are inconsistent")
            )
            validate_weights(export_weights(network).values())
            return cls(title, tokeniser, notes, network, read_epoch_results(data["epochs"]), vectors)
