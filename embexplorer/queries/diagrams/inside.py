"""Diagrams of one token inside a transformer: its attention, its predictions, and its vector in context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.language.softmax import compute_softmax
from embexplorer.language.tokeniser import Token
from embexplorer.language.transformer.model import TransformerModel
from embexplorer.language.transformer.trace import TokenTrace, list_tokens, trace_token
from embexplorer.queries.base import Provenance, Query
from embexplorer.queries.diagrams.elements import (
    Bar,
    Element,
    Layout,
    Link,
    Space,
    Text,
    Tile,
    create_column,
    create_row,
)
from embexplorer.queries.diagrams.result import DiagramResult, link_explanation, link_number
from embexplorer.queries.diagrams.sentence_row import create_sentence_row
from embexplorer.queries.diagrams.tables import (
    add_heading,
    create_caption,
    create_cells,
    create_label,
    create_table,
    format_cell,
)
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import TRANSFORMER_MODEL_ID
from embexplorer.workspace.workspace import Workspace

_CANDIDATE_COUNT = 5
_STRIPE_COUNT = 24  # the components of a vector that are drawn


def find_transformers(workspace: Workspace) -> dict[str, Any]:
    """Map the id of each transformer of `workspace`, trained or pretrained, to the model."""
    vectors = workspace.find_neural_vectors(TRANSFORMER_MODEL_ID)
    models = {} if vectors is None else {TRANSFORMER_MODEL_ID: vectors.language_model}
    for imported in workspace.imported_language_models:
        if imported.model.type_id == TransformerModel.type_id:
            models[imported.model_id] = imported.model
    return models


@dataclass(frozen=True)
class InsideQuery(Query[DiagramResult]):
    """The base of queries on the token of `text` at `position`; by default, its last word."""

    model: TransformerModel
    text: str
    position: int | None = None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Any:
        """Return the query that the view names, on the selected transformer or else the first."""
        models = find_transformers(workspace)
        if not models:
            raise UserError(
                Message("This needs a transformer. Choose the method Transformer and train it, or add GPT-2.")
            )
        options = workspace.view.sentence
        model = models.get(options.model_id) or next(iter(models.values()))
        arguments = model, options.text, workspace.view.selection.position
        if options.inside_mode == "layers":
            return LayerPredictionQuery(*arguments)
        if options.inside_mode == "contexts":
            return ContextQuery(*arguments, options.other_text)
        return AttentionQuery(*arguments, options.layer, options.head)

    def _select_token(self, preferred_spellings: Sequence[str] = ()) -> tuple[list[Token], int]:
        """Return the tokens and `position`, or else the last word, if possible of `preferred_spellings`."""
        tokens = list_tokens(self.model, self.text)
        if not tokens:
            raise UserError(Message("That text has no words to score. Type a sentence."))
        if self.position is not None and self.position < len(tokens):
            return tokens, self.position

        def rank_token(index: int) -> tuple[bool, bool, int]:
            token = tokens[index]
            is_word = any(map(str.isalnum, self.text[token.start : token.end]))
            return is_word, token.text in preferred_spellings, index

        return tokens, max(range(len(tokens)), key=rank_token)

    def _create_result(
        self, tokens: Sequence[Token], position: int, levels: Sequence[Element], table: Table, note: Message
    ) -> DiagramResult:
        sentence = create_sentence_row([token.text for token in tokens], position, range(position), ())
        return DiagramResult(
            [[create_column(sentence, level, gap=0.4)] for level in levels],
            table,
            notes=(Message("{model}: {note}", model=self.model.title, note=note),),
            provenance=Provenance(model_name=self.model.title),
        )


@dataclass(frozen=True)
class AttentionQuery(InsideQuery):
    """The token's attention in each layer, and in each head of `layer`. Both count from 1."""

    layer: int = 1
    head: int | None = None

    def run(self) -> DiagramResult:
        """Tabulate the weights, with a row for each token that is attended to."""
        tokens, position = self._select_token()
        trace = trace_token(self.model, self.text, position)
        layer = self.layer - 1 if self.layer <= len(trace.weights) else 0
        levels = [
            self._create_tables(trace, layer, row_count, has_means)
            for row_count, has_means in ((14, True), (8, True), (8, False), (5, False), (3, False))
        ]
        headings = [Message("Layer"), Message("Head"), Message("Position"), Message("Token")]
        rows = [
            (layer_index + 1, head + 1, key, trace.tokens[key], float(weight))
            for (layer_index, head, key), weight in np.ndenumerate(trace.weights)
        ]
        note = Message(
            "How much “{token}” attends to each token so far. Over all of them, a column sums to 1.",
            token=trace.tokens[-1],
        )
        return self._create_result(
            tokens, position, levels, Table([*headings, Message("Weight")], rows), note
        )

    def _create_tables(self, trace: TokenTrace, layer: int, row_count: int, has_means: bool) -> Element:
        """Return the heads' weights of the `row_count` most attended tokens, after each layer's mean."""
        keys = sorted(find_top_indices(trace.weights[layer].max(axis=0), row_count).tolist())
        labels = [create_label(trace.tokens[key], key == len(trace.tokens) - 1) for key in keys]
        has_more_rows = len(keys) < len(trace.tokens)
        weights = trace.weights[layer].T[keys]
        cells = create_cells(
            weights,
            lambda row, head: link_number(weights[row, head], trace.explain_weight, layer, head, keys[row]),
            [(row, self.head - 1) for row in range(len(keys))] if self.head else (),
            is_signed=False,
            limit=1,
        )
        head_labels = _create_number_labels("head", weights.shape[1], self.head, Message("Mark this head."))
        heads = add_heading(
            Message("Each head of layer {layer}", layer=layer + 1),
            create_table(cells, labels, head_labels, has_more_rows),
        )
        if not has_means:
            return heads
        means = trace.weights.mean(axis=1).T[keys]
        cells = create_cells(
            means,
            lambda row, index: link_number(means[row, index], trace.explain_mean_weight, index, keys[row]),
            is_signed=False,
            limit=1,
        )
        tooltip = Message("Show the heads of this layer.")
        layer_labels = _create_number_labels("layer", means.shape[1], layer + 1, tooltip)
        layers = create_table(cells, labels, layer_labels, has_more_rows)
        return create_row(add_heading(Message("Each layer's mean"), layers), heads, gap=1.2)


@dataclass(frozen=True)
class LayerPredictionQuery(InsideQuery):
    """The most probable tokens after the token, read from each layer as if it were the last."""

    def run(self) -> DiagramResult:
        """Tabulate the candidates, with a row for each layer."""
        tokens, position = self._select_token()
        trace = trace_token(self.model, self.text, position)
        cells: list[list[Element]] = []
        rows = []
        for depth, logits in enumerate(trace.compute_logits()):
            distribution = compute_softmax(logits)
            ids = find_top_indices(distribution, _CANDIDATE_COUNT)
            cells.append([])
            for token_id, token in zip(ids.tolist(), self.model.tokeniser.get_spellings(ids), strict=True):
                probability = float(distribution[token_id])
                content = create_row(create_label(token).child, Text(format_cell(probability), 0.85), gap=0.3)
                link = link_number(probability, trace.explain_prediction, depth, token_id)
                cells[-1].append(Tile(content, link, probability, padding=(0.22, 0.05)))
                rows.append((depth, token, probability))
        levels = [
            create_table(
                [cells[depth][:column_count] for depth in depths],
                [create_label(_format_depth(depth)) for depth in depths],
            )
            for column_count, row_count in ((_CANDIDATE_COUNT, 25), (3, 13), (3, 7), (3, 4))
            for depths in [_select_depths(len(cells), row_count)]
        ]
        note = Message(
            "The most probable tokens after “{token}”, if the network stopped at each layer.",
            token=trace.tokens[-1],
        )
        table = Table([Message("Layer"), Message("Token"), Message("Probability")], rows)
        return self._create_result(tokens, position, levels, table, note)


@dataclass(frozen=True)
class ContextQuery(InsideQuery):
    """The cosine, at each layer, between the token's vector and that of its last use in `other_text`."""

    other_text: str = ""

    def run(self) -> DiagramResult:
        """Compare the vectors. By default, the token is the last word that both texts have."""
        other_spellings = [token.text for token in list_tokens(self.model, self.other_text)]
        tokens, position = self._select_token(other_spellings)
        if tokens[position].text not in other_spellings:
            tokens, position = replace(self, position=None)._select_token(other_spellings)
        spelling = tokens[position].text
        if spelling not in other_spellings:
            raise UserError(
                Message("Type two sentences that share a word, such as “river bank” and “savings bank”.")
            )
        other_position = len(other_spellings) - 1 - other_spellings[::-1].index(spelling)
        trace = trace_token(self.model, self.text, position)
        other = trace_token(self.model, self.other_text, other_position)
        cosines = [trace.explain_cosine(other, depth) for depth in range(len(trace.vectors))]

        def create_rows(row_count: int, has_vectors: bool) -> Element:
            captions = [create_caption(Message("First sentence")), create_caption(Message("Second sentence"))]
            rows: list[list[Element]] = [[Space(), create_caption(Message("Cosine")), Space(), *captions]]
            for depth in _select_depths(len(cosines), row_count):
                cosine = cosines[depth]
                link = link_explanation(cosine)
                value = Tile(Text(format_cell(cosine.value, 3), colour="accent"), link)
                stripes = [_create_stripes(item.vectors[depth], link) for item in (trace, other)]
                rows.append([create_label(_format_depth(depth)), value, Bar(max(cosine.value, 0)), *stripes])
            return Layout([row if has_vectors else row[:3] for row in rows], column_gap=0.5, row_gap=0.1)

        levels = [create_rows(25, True), create_rows(7, True), create_rows(4, True), create_rows(4, False)]
        note = Message(
            "The vectors of “{token}” start from one embedding plus a position; earlier tokens change them.",
            token=spelling,
        )
        table = Table([Message("Layer"), Message("Cosine")], [*enumerate(item.value for item in cosines)])
        return self._create_result(tokens, position, levels, table, note)


def _create_number_labels(option: str, count: int, selected: int | None, tooltip: str) -> list[Element]:
    """Return the labels 1 to `count`. A click sets the sentence option `option` to its number."""
    return [
        create_label(str(number), number == selected, Link(tooltip, sentence={option: number}), 0.5)
        for number in range(1, count + 1)
    ]


def _create_stripes(vector: np.ndarray, link: Link) -> Element:
    values = vector[None, :_STRIPE_COUNT]
    limit = float(np.quantile(np.abs(vector), 0.95))  # a few components are far larger than the rest
    return Layout(create_cells(values, lambda *_: link, limit=limit, format_value=None))


def _select_depths(depth_count: int, max_count: int) -> list[int]:
    """Return at most `max_count` evenly spaced indices of range(`depth_count`), with the first and last."""
    return np.linspace(0, depth_count - 1, min(depth_count, max_count)).round().astype(int).tolist()


def _format_depth(depth: int) -> Message:
    return Message("Layer {layer}", layer=depth) if depth else Message("Embeddings")
