"""What a transformer computes at one token: its attention, and its vector and prediction after each layer."""

import math
from dataclasses import dataclass

import numpy as np

from embexplorer.core import progress
from embexplorer.core.cache import cache_recent
from embexplorer.core.explanation import Explanation, join_operands
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import single_blas_thread
from embexplorer.language.softmax import explain_softmax
from embexplorer.language.tokeniser import START_TOKEN, Token
from embexplorer.language.transformer.model import TransformerModel


@dataclass(frozen=True, eq=False)
class TokenTrace:
    """The activations at the last of `tokens`. Layers and heads are indexed from 0.

    A `depth` is a number of layers that have run, so depth 0 is the embeddings.
    """

    model: TransformerModel
    tokens: tuple[str, ...]  # the spellings of the window that the network reads
    queries: np.ndarray  # (layers, heads, head width)
    keys: np.ndarray  # (layers, heads, tokens, head width)
    weights: np.ndarray  # (layers, heads, tokens)
    vectors: np.ndarray  # (layers + 1, width)

    def explain_weight(self, layer: int, head: int, key_index: int) -> Explanation:
        """Explain weights[layer, head, key_index] as the softmax of scaled dot products."""
        query = self.queries[layer, head].astype(float)
        keys = self.keys[layer, head].astype(float)
        token = self.tokens[-1]
        key_token = self.tokens[key_index]
        dot_products = keys @ query
        scores = dot_products / math.sqrt(len(query))
        dot_product = Explanation(
            "q · k",
            float(dot_products[key_index]),
            note=Message("The dot product of the attending token's query and the attended token's key."),
            vectors=((f"q({token})", query), (f"k({key_token})", keys[key_index])),
        )
        width = Explanation("d", len(query), note=Message("The length of a head's queries and keys."))
        score = Explanation(
            Message("score({word})", word=key_token),
            float(scores[key_index]),
            "{0} / sqrt({1})",
            (dot_product, width),
            vectors=dot_product.vectors,
        )
        label = Message(
            "attention({token} → {key}), layer {layer}, head {head}",
            token=token,
            key=key_token,
            layer=layer + 1,
            head=head + 1,
        )
        softmax = explain_softmax(label, score, scores, self.tokens)
        note = Message("The softmax of the scores of this token and the earlier ones.")
        return Explanation(label, softmax.value, softmax.formula, softmax.parts, note, vectors=score.vectors)

    def explain_mean_weight(self, layer: int, key_index: int) -> Explanation:
        """Explain the mean over the heads of weights[layer, :, key_index]."""
        parts = [self.explain_weight(layer, head, key_index) for head in range(self.weights.shape[1])]
        mean = math.fsum(part.value for part in parts) / len(parts)
        label = Message("mean attention to {key}, layer {layer}", key=self.tokens[key_index], layer=layer + 1)
        return Explanation(label, mean, f"({join_operands('+', parts)}) / {len(parts)}", tuple(parts))

    def compute_logits(self) -> np.ndarray:
        """Return the next token's logits if the network ended at each depth, shape (layers + 1, |V|)."""
        with single_blas_thread:
            return self.model.network.compute_logits(self.vectors)

    def explain_prediction(self, depth: int, token_id: int) -> Explanation:
        """Explain the probability of `token_id` in the softmax of compute_logits()[depth]."""
        network = self.model.network
        spellings = self.model.tokeniser.spellings
        token = spellings[token_id]
        logits = self.compute_logits()[depth]
        score = Explanation(
            Message("score({word})", word=token),
            float(logits[token_id]),
            note=Message("The dot product of z, this layer's normalised output, and the token's vector."),
            vectors=(
                ("z", network.final_norm.apply_forward(self.vectors)[depth]),
                (token, network.token_embeddings[token_id]),
            ),
        )
        label = Message("p({token}) after layer {layer}", token=token, layer=depth)
        return explain_softmax(label, score, logits, spellings)

    def explain_cosine(self, other: "TokenTrace", depth: int) -> Explanation:
        """Explain the cosine between this token's vector and that of `other`, at `depth`."""
        first = self.vectors[depth].astype(float)
        second = other.vectors[depth].astype(float)
        parts = (
            Explanation("a · b", float(first @ second)),
            Explanation("|a|", float(np.linalg.norm(first))),
            Explanation("|b|", float(np.linalg.norm(second))),
        )
        return Explanation(
            "cos(a, b)",
            parts[0].value / (parts[1].value * parts[2].value),
            "{0} / ({1} * {2})",
            parts,
            Message(
                "a and b are the vectors of “{token}” in the two sentences, after layer {layer}.",
                token=self.tokens[-1],
                layer=depth,
            ),
            vectors=(("a", first), ("b", second)),
        )


def list_tokens(model: TransformerModel, text: str) -> list[Token]:
    """Return the tokens of `text`, indexed as in `model.score(text)`."""
    return [token for sequence in model.tokeniser.encode(text) for token in sequence]


@cache_recent
def trace_token(model: TransformerModel, text: str, position: int) -> TokenTrace:
    """Run `model` on `text` up to and including its token at `position`."""
    history, token_id = model.get_step(text, position)
    ids = model.get_window(np.append(history, np.int32(token_id)))
    spellings = (START_TOKEN, *(token.text for token in list_tokens(model, text)[: position + 1]))
    queries, keys, weights = [], [], []
    vectors: list[np.ndarray] = []
    with single_blas_thread:
        for block in model.network.run_blocks(ids[None]):
            progress.check_cancelled()
            if not vectors:
                vectors.append(block.inputs[-1].copy())
            # Copies, since a view would retain the activations of every position.
            queries.append(block.queries[0, :, -1].copy())
            keys.append(block.keys[0].copy())
            weights.append(block.attention_weights[0, :, -1].copy())
            vectors.append(block.outputs[-1].copy())
    return TokenTrace(
        model, spellings[-len(ids) :], np.stack(queries), np.stack(keys), np.stack(weights), np.stack(vectors)
    )
