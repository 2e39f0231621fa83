"""The feed-forward language model with its activations for one context."""

import math

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.neural.model import NeuralModel
from embexplorer.language.neural.network import gather_contexts
from embexplorer.queries.diagrams.elements import Element, Layout, Space, Tile
from embexplorer.queries.diagrams.layers import (
    Prediction,
    connect_stages,
    create_vector_column,
    create_vector_rows,
    explain_activation,
)
from embexplorer.queries.diagrams.result import link_number
from embexplorer.queries.diagrams.tables import create_label

_LEVELS = ((3, 8), (2, 6), (2, 4))  # the numbers of dimensions and of tokens at each level of detail
_MAX_HIDDEN_UNITS = 256
_HIDDEN_LAYER_WIDTH = 6  # ems


class FeedForwardDiagram:
    """The layers of `model` as it predicts the token after `history`, which may be `target_id`."""

    note = Message(
        "Each context token selects a row of E; together they are x. h = ReLU(xW + b), and z = hU. "
        "A token's score is z · its own row of E, plus its bias."
    )

    def __init__(self, model: NeuralModel, history: np.ndarray, target_id: int | None) -> None:
        network = model.network
        self._network = network
        contexts = gather_contexts(
            history, np.array([len(history)]), model.context_length, model.tokeniser.start_id
        )
        self._context_ids = contexts[0, ::-1]  # in reading order
        self._words = model.tokeniser.get_spellings(self._context_ids)
        self._inputs = network.embed_contexts(contexts)[0]
        self._hidden = network.compute_hidden(self._inputs[None])[0]
        self._outputs = network.compute_outputs(contexts)[0]
        self.prediction = Prediction(
            model, history, network.compute_logits(self._outputs[None])[0], target_id
        )

    def list_levels(self) -> list[Element]:
        """Return the diagram at each level of detail."""
        row_count, dimensions = self._network.vectors.shape
        hidden_caption = Message(
            "{active:,} of {count:,} active", active=np.count_nonzero(self._hidden), count=len(self._hidden)
        )
        hidden_stage = (Message("Hidden layer h"), hidden_caption, self._create_hidden_units())
        levels = []
        for dimension_count, token_count in _LEVELS:
            labels = [create_label(word) for word in self._words]
            vectors = self._network.vectors[self._context_ids]
            stages = [
                (
                    Message("Embedding table E"),
                    Message("shared, {rows:,} × {columns:,}", rows=row_count, columns=dimensions),
                    create_vector_rows(vectors, labels, self._explain_embedding, dimension_count),
                ),
                hidden_stage,
                (
                    "z",
                    f"{dimensions:,}",
                    create_vector_column(self._outputs, self._explain_output, token_count),
                ),
                self.prediction.create_stage(token_count),
            ]
            levels.append(connect_stages(stages, ["W", "U", "z · E"]))
        return levels

    def _create_hidden_units(self) -> Element:
        """Return a square for each unit, which is blank where ReLU gives 0."""
        values = self._hidden[:_MAX_HIDDEN_UNITS].tolist()
        limit = max(values)
        column_count = math.ceil(math.sqrt(len(values)) * 0.75)
        unit_size = min(_HIDDEN_LAYER_WIDTH / column_count, 1.2)
        units: list[Element] = [
            Tile(
                Space(unit_size, unit_size),
                link_number(value, self._explain_hidden, index),
                0.2 + 0.8 * value / limit if value else None,
                background="window",
                padding=(0, 0),
            )
            for index, value in enumerate(values)
        ]
        units += [Space()] * (-len(units) % column_count)
        return Layout([units[start : start + column_count] for start in range(0, len(units), column_count)])

    def _explain_embedding(self, row: int, dimension: int) -> Explanation:
        return Explanation(
            f"E[{self._words[row]}, {dimension + 1}]",
            float(self._network.vectors[self._context_ids[row], dimension]),
            note=Message("A learned weight. Every position, and the output layer, uses this one table."),
        )

    def _explain_hidden(self, unit: int) -> Explanation:
        weights = self._network.hidden_weights[:, unit]
        product = explain_activation(f"(xW)[{unit + 1}]", "x", self._inputs, "W", weights)
        bias = Explanation(f"b[{unit + 1}]", float(self._network.hidden_biases[unit]))
        note = Message("ReLU: a weighted sum of the context's embeddings, or 0 if that is negative.")
        return Explanation(
            f"h[{unit + 1}]", float(self._hidden[unit]), "max({0} + {1}, 0)", (product, bias), note
        )

    def _explain_output(self, dimension: int) -> Explanation:
        weights = self._network.output_weights[:, dimension]
        note = Message("A weighted sum of the hidden units.")
        return explain_activation(f"z[{dimension + 1}]", "h", self._hidden, "U", weights, note)
