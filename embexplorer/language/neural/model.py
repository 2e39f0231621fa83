"""A trained network as a language model. Its probabilities use the full softmax, so they are exact."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import map_parallel, single_blas_thread, split_range
from embexplorer.core.validation import StoredData, read_array, report_damage, require_valid
from embexplorer.language.held_out import EpochResult, read_epoch_results
from embexplorer.language.model import LanguageModel, SerialisedModel, format_conditional
from embexplorer.language.neural.network import Network, gather_contexts
from embexplorer.language.serialisation import (
    deserialise_common_fields,
    serialise_common_fields,
    validate_weights,
)
from embexplorer.language.softmax import compute_softmax, explain_softmax
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser
from embexplorer.vectors.model import WordVectors

_LOGITS_PER_BLOCK = 1 << 23


@dataclass(frozen=True, eq=False, repr=False)
class NeuralModel(LanguageModel):
    """The feed-forward language model, with its training record and its word vectors."""

    tokeniser: VocabularyTokeniser
    network: Network
    epochs: tuple[EpochResult, ...]
    vectors: WordVectors

    type_id = "neural"

    @property
    def context_length(self) -> int:
        """The number of input tokens of the network."""
        return self.network.context_length

    def compute_probabilities(self, stream: np.ndarray) -> np.ndarray:
        """Return the conditional probability of each token of `stream`, omitting each <s>."""
        positions = np.flatnonzero(stream != self.tokeniser.start_id)

        def score_block(block: tuple[int, int]) -> np.ndarray:
            block_positions = positions[slice(*block)]
            logits = self.network.compute_logits(self._compute_outputs(stream, block_positions))
            logits -= logits.max(axis=1, keepdims=True)
            target_logits = logits[np.arange(len(block_positions)), stream[block_positions]].astype(float)
            return np.exp(target_logits) / np.exp(logits, out=logits).sum(axis=1)

        block_size = max(_LOGITS_PER_BLOCK // self.tokeniser.size, 1)
        with single_blas_thread:
            blocks = map_parallel(score_block, split_range(len(positions), block_size))
        return np.concatenate([np.zeros(0), *blocks])

    def compute_distribution(self, history: np.ndarray) -> np.ndarray:
        """Return the distribution of the token that follows `history`, shape (|V|,)."""
        return compute_softmax(self._compute_next_logits(history)[1])

    def explain_token(self, history: np.ndarray, token_id: int) -> Explanation:
        """Explain the probability of `token_id` after `history` as the softmax of its logit."""
        output, logits = self._compute_next_logits(history)
        spellings = self.tokeniser.spellings
        word = spellings[token_id]
        logit = float(logits[token_id])
        bias = Explanation(
            Message("bias({word})", word=word),
            float(self.network.biases[token_id]),
            note=Message("Learned: how likely the word is in any context."),
        )
        dot_product = Explanation(
            Message("z · vector({word})", word=word),
            logit - bias.value,
            note=Message("z is the hidden layer's output for the context: the vector that it expects next."),
            vectors=(("z", output), (word, self.network.vectors[token_id])),
        )
        score = Explanation(Message("score({word})", word=word), logit, "{0} + {1}", (dot_product, bias))
        return explain_softmax(format_conditional(word, self.get_context(history)), score, logits, spellings)

    def get_word_vectors(self) -> WordVectors:
        """Return `vectors` with this model as their `language_model`."""
        return replace(self.vectors, language_model=self)

    def serialise(self) -> SerialisedModel:
        """Return the JSON data and the arrays that `deserialise` reads. `vectors` are stored separately."""
        data, arrays = serialise_common_fields(self.title, self.tokeniser, self.notes)
        data["epochs"] = [list(epoch) for epoch in self.epochs]
        return data, arrays | self.network.to_arrays()

    @classmethod
    def deserialise(cls, data: StoredData, arrays: Mapping[str, np.ndarray], vectors: WordVectors) -> Self:
        """Restore the model of `vectors` from `data` and `arrays`. Raise UserError if they are invalid."""
        with report_damage(Message("neural model")):
            title, tokeniser, notes = deserialise_common_fields(data, arrays)
            hidden_size, dimensions = arrays["output_weights"].shape
            require_valid(hidden_size and dimensions, Message("a layer is empty"))
            context_length = max(len(arrays["hidden_weights"]) // dimensions, 1)
            network = Network(
                read_array(arrays, "vectors", np.float32, tokeniser.size + 1, dimensions),
                read_array(arrays, "biases", np.float32, tokeniser.size),
                read_array(arrays, "hidden_weights", np.float32, context_length * dimensions, hidden_size),
                read_array(arrays, "hidden_biases", np.float32, hidden_size),
                read_array(arrays, "output_weights", np.float32, hidden_size, dimensions),
            )
            validate_weights(network.to_arrays().values())
            return cls(title, tokeniser, notes, network, read_epoch_results(data["epochs"]), vectors)

    def _compute_outputs(self, stream: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return z for the context of each of `positions` in `stream`, shape (positions, dimensions)."""
        contexts = gather_contexts(stream, positions, self.context_length, self.tokeniser.start_id)
        return self.network.compute_outputs(contexts)

    def _compute_next_logits(self, history: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return z and the logits for the token that follows `history`."""
        outputs = self._compute_outputs(history, np.array([len(history)]))
        return outputs[0], self.network.compute_logits(outputs)[0]
