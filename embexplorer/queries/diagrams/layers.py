"""The parts that the diagrams of networks share: layers of activations, arrows, and the softmax."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Explanation, format_number
from embexplorer.core.messages import Message
from embexplorer.language.model import LanguageModel
from embexplorer.language.softmax import compute_softmax
from embexplorer.queries.diagrams.elements import (
    Arrow,
    Bar,
    Element,
    Layout,
    Space,
    Text,
    Tile,
    create_column,
)
from embexplorer.queries.diagrams.result import link_number
from embexplorer.queries.diagrams.tables import (
    create_caption,
    create_cells,
    create_label,
    create_table,
    format_cell,
)
from embexplorer.storage.tables import Table
from embexplorer.vectors.cosine import explain_dot_product

Stage = tuple[str, str, Element]  # a title, a caption and a body


def explain_activation(
    label: str, first_name: str, first: np.ndarray, second_name: str, second: np.ndarray, note: str = ""
) -> Explanation:
    """Explain the weighted sum `first` · `second` that a network computes, under the name `label`."""
    product = explain_dot_product(first_name, first, second_name, second)
    return replace(product, label=label, note=note, vectors=())


def create_vector_rows(
    vectors: np.ndarray,
    labels: Sequence[Element],
    explain: Callable[[int, int], Explanation],
    dimension_count: int,
    has_numbers: bool = True,
) -> Layout:
    """Return the first `dimension_count` components of `vectors`. `explain` takes a row and a dimension."""
    cells = create_cells(
        vectors[:, :dimension_count],
        lambda row, dimension: link_number(vectors[row, dimension], explain, row, dimension),
        format_value=format_cell if has_numbers else None,
    )
    return create_table(cells, labels, has_more_columns=vectors.shape[1] > dimension_count)


def create_vector_column(vector: np.ndarray, explain: Callable[[int], Explanation], length: int) -> Element:
    """Return the first `length` components of `vector` from top to bottom. `explain` takes a dimension."""
    cells = create_cells(vector[:length, None], lambda row, _: link_number(vector[row], explain, row))
    return create_table(cells, has_more_rows=len(vector) > length)


def connect_stages(stages: Sequence[Stage], operations: Sequence[str]) -> Element:
    """Return `stages` from left to right, with an arrow between each two that `operations` label."""
    columns: list[list[Element]] = []
    for index, (title, caption, body) in enumerate(stages):
        if index:
            arrow = create_column(create_caption(operations[index - 1]), Arrow(), Space(0, 1.1))
            columns.append([Space(), Space(), arrow])
        columns.append([Text(title, is_bold=True), create_caption(caption), body])
    return Layout(list(zip(*columns, strict=True)), column_gap=0.35, row_gap=0.1)


@dataclass(frozen=True, eq=False)
class Prediction:
    """The `logits` of `model` after `history`. `target_id` is the text's next token, if it has one."""

    model: LanguageModel
    history: np.ndarray
    logits: np.ndarray
    target_id: int | None

    def list_ids(self, count: int) -> list[int]:
        """Return the `count` most probable ids; `target_id` replaces the last if it is not among them."""
        ids: list[int] = find_top_indices(self.logits, count).tolist()
        if self.target_id is not None and self.target_id not in ids:
            ids[-1] = self.target_id
        return ids

    def create_stage(self, count: int) -> Stage:
        """Return the scores and probabilities of `count` tokens."""
        probabilities = compute_softmax(self.logits)
        rows: list[list[Element]] = [
            [Space(), create_caption(Message("score")), Space(), create_caption("p"), Space()]
        ]
        for token_id in self.list_ids(count):
            logit = float(self.logits[token_id])
            probability = float(probabilities[token_id])
            is_target = token_id == self.target_id
            link = link_number(probability, self.model.explain_token, self.history, token_id)
            value = Text(format_number(probability, 2), colour="accent", is_bold=is_target)
            rows.append(
                [
                    create_label(self.model.tokeniser.spellings[token_id], is_target),
                    Tile(Text(format_cell(logit)), link_number(logit, self._explain_score, token_id)),
                    Arrow(),
                    Tile(value, link, outline="warning" if is_target else ""),
                    Tile(Bar(probability), link),
                ]
            )
        return (
            Message("Softmax"),
            Message("over {size:,} tokens", size=len(self.logits)),
            Layout(rows, column_gap=0.15),
        )

    def tabulate(self, count: int) -> Table:
        """Return the score and the probability of `count` tokens."""
        probabilities = compute_softmax(self.logits)
        spellings = self.model.tokeniser.spellings
        rows = [(spellings[i], float(self.logits[i]), float(probabilities[i])) for i in self.list_ids(count)]
        return Table([Message("Token"), Message("Score"), Message("Probability")], rows)

    def _explain_score(self, token_id: int) -> Explanation:
        _, score, _ = self.model.explain_token(self.history, token_id).parts
        return score
