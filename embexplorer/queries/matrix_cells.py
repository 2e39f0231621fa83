"""Explanations of the cells of the term-document matrix and of the SVD reconstruction."""

from dataclasses import dataclass, replace
from typing import Self

from embexplorer.analysis.reconstruction import Reconstruction
from embexplorer.core.explanation import Evidence, Explanation
from embexplorer.core.messages import Message
from embexplorer.queries.base import ExplanationQuery
from embexplorer.vectors.matrix import Matrix
from embexplorer.workspace.workspace import Workspace


def clip_rank(reconstruction: Reconstruction, rank: int | None) -> int:
    """Return `rank` limited to that of the factors; None stands for their full rank."""
    full_rank = reconstruction.factors.rank
    return full_rank if rank is None else min(rank, full_rank)


@dataclass(frozen=True)
class ReconstructionExplanationQuery(ExplanationQuery):
    """One cell of the matrix as it is rebuilt from the first `rank` singular values."""

    reconstruction: Reconstruction
    row_id: int
    column_id: int
    rank: int | None = None

    def update_inputs(self, workspace: Workspace) -> Self:
        """Take the view's rank, so that the explanation tracks the slider."""
        return replace(self, rank=workspace.view.matrix.rank)

    def explain(self) -> Explanation:
        """Explain the cell as a sum of products of the factors."""
        rank = clip_rank(self.reconstruction, self.rank)
        return self.reconstruction.explain(rank, self.row_id, self.column_id)


@dataclass(frozen=True)
class TermCountExplanationQuery(ExplanationQuery):
    """One cell of the term-document `matrix`."""

    matrix: Matrix
    word_id: int
    document: int

    def explain(self) -> Explanation:
        """Give the count, with the passages that it is made of."""
        word = self.matrix.rows.words[self.word_id]
        document_name = self.matrix.columns.words[self.document]
        return Explanation(
            f"count({word}, {document_name})",
            self.matrix.get_value(self.word_id, self.document),
            note=Message("How often the word occurs in the document."),
            evidence=Evidence((word,), document=self.document),
        )
