"""A transformer with its activations for one context: each token's vector after each block."""

from functools import partial

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import single_blas_thread
from embexplorer.language.transformer.model import TransformerModel
from embexplorer.queries.diagrams.elements import Element, Layout, Tile
from embexplorer.queries.diagrams.layers import Prediction, Stage, connect_stages, create_vector_column
from embexplorer.queries.diagrams.result import link_number
from embexplorer.queries.diagrams.tables import create_cells, create_label, create_table

_LEVELS = ((12, 8, 3), (9, 6, 2), (6, 4, 1))  # the numbers of dimensions, tokens and blocks at each level
_MAX_TOKENS = max(token_count for _, token_count, _ in _LEVELS)


class TransformerDiagram:
    """The blocks of `model` as it predicts the token after `history`, which may be `target_id`."""

    note = Message(
        "A row is the start of a token's vector. Each block adds attention over the rows so far, then a "
        "feed-forward layer. The last row, normalised, is z."
    )

    def __init__(self, model: TransformerModel, history: np.ndarray, target_id: int | None) -> None:
        network = model.network
        self._network = network
        self._ids = model.get_window(history)
        self._tokens = model.get_context(history)
        with single_blas_thread:
            # For each block: its inputs, the vectors after attention, and its outputs, of the last tokens.
            self._blocks = [
                np.stack(
                    [block.inputs[-_MAX_TOKENS:], block.middle[-_MAX_TOKENS:], block.outputs[-_MAX_TOKENS:]]
                )
                for block in network.run_blocks(self._ids[None])
            ]
            last_output = self._blocks[-1][2, -1:]
            self._outputs = network.final_norm.apply_forward(last_output)[0]
            self.prediction = Prediction(model, history, network.compute_logits(last_output)[0], target_id)

    def list_levels(self) -> list[Element]:
        """Return the diagram at each level of detail. It omits the blocks before the last that do not fit."""
        block_count = len(self._blocks)
        levels = []
        for dimension_count, token_count, max_blocks in _LEVELS:
            rows = range(-min(token_count, len(self._ids)), 0)
            create_rows = partial(self._create_rows, rows, dimension_count)
            stages: list[Stage] = [(Message("Embeddings"), Message("token + position"), create_rows(None))]
            operations = []
            indices = [*range(min(max_blocks, block_count) - 1), block_count - 1]
            for stage_index, index in enumerate(indices):
                caption = Message("of {count}", count=block_count)
                stages.append((Message("Block {number}", number=index + 1), caption, create_rows(index)))
                operations.append("⋯" if index > stage_index else "")
            outputs = create_vector_column(self._outputs, self._explain_output, token_count)
            stages += [("z", f"{self._network.width:,}", outputs), self.prediction.create_stage(token_count)]
            levels.append(connect_stages(stages, [*operations, Message("norm"), "z · E"]))
        return levels

    def _create_rows(self, rows: range, dimension_count: int, block_index: int | None) -> Element:
        """Return the `rows` (negative indices) after a block, or the labelled embeddings for None."""
        if block_index is None:
            vectors = self._blocks[0][0]
            explain = self._explain_embedding
            labels = [create_label(self._tokens[row], row == -1) for row in rows]
        else:
            vectors = self._blocks[block_index][2]
            explain = partial(self._explain_block, block_index)
            labels = []
        values = vectors[rows.start :, :dimension_count]
        cells = create_cells(
            values,
            lambda row, dimension: link_number(values[row, dimension], explain, rows[row], dimension),
            limit=float(np.quantile(np.abs(values), 0.95)),  # a few components are far larger than the rest
            format_value=None,
        )
        is_last_block = block_index == len(self._blocks) - 1
        strips = [
            Tile(
                Layout([row]),
                outline="warning" if is_last_block and row is cells[-1] else "",
                padding=(0, 0.15),
            )
            for row in cells
        ]
        return create_table([[strip] for strip in strips], labels)

    def _explain_embedding(self, row: int, dimension: int) -> Explanation:
        network = self._network
        position = len(self._ids) + row
        token = self._tokens[row]
        parts = (
            Explanation(
                f"E[{token}, {dimension + 1}]",
                float(network.token_embeddings[self._ids[row], dimension]),
                note=Message("The token's embedding, which is learned."),
            ),
            Explanation(
                f"P[{position + 1}, {dimension + 1}]",
                float(network.position_embeddings[position, dimension]),
                note=Message("The position's embedding, which is learned."),
            ),
        )
        return Explanation(
            f"x[{token}, {dimension + 1}]", float(self._blocks[0][0, row, dimension]), "{0} + {1}", parts
        )

    def _explain_block(self, block_index: int, row: int, dimension: int) -> Explanation:
        block_input, middle, output = self._blocks[block_index][:, row, dimension].tolist()
        parts = (
            Explanation(Message("input"), block_input, note=Message("The residual connection keeps it.")),
            Explanation(
                Message("attention"),
                middle - block_input,
                note=Message("From this token and the earlier ones."),
            ),
            Explanation(Message("feed-forward"), output - middle, note=Message("From this token alone.")),
        )
        label = Message(
            "block {number}[{token}, {dimension}]",
            number=block_index + 1,
            token=self._tokens[row],
            dimension=dimension + 1,
        )
        return Explanation(label, output, "{0} + {1} + {2}", parts)

    def _explain_output(self, dimension: int) -> Explanation:
        vector = self._blocks[-1][2, -1].astype(float)
        gains, biases = self._network.final_norm
        parts = (
            self._explain_block(len(self._blocks) - 1, -1, dimension),
            Explanation(Message("mean"), float(vector.mean())),
            Explanation(Message("variance"), float(vector.var())),
            Explanation(Message("gain"), float(gains[dimension])),
            Explanation(Message("bias"), float(biases[dimension])),
        )
        formula = "({0} - {1}) / sqrt({2} + 1e-5) * {3} + {4}"
        note = Message("Layer normalisation of the last token's vector. The gain and the bias are learned.")
        return Explanation(f"z[{dimension + 1}]", float(self._outputs[dimension]), formula, parts, note)
