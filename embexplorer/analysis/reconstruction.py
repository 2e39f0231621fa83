"""Low-rank approximations of a matrix from its SVD."""

from dataclasses import dataclass

import numpy as np

from embexplorer.core.explanation import Explanation, join_operands
from embexplorer.core.messages import Message
from embexplorer.corpus.source import Source
from embexplorer.vectors.cosine import explain_leading_terms
from embexplorer.vectors.linalg.decomposition import Factors
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.methods.svd import SVD
from embexplorer.vectors.model import WordVectors

_MAX_FULL_RANK = 100  # a matrix of up to this rank is decomposed in full, so that it can be rebuilt exactly


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """A matrix and its SVD."""

    matrix: Matrix
    factors: Factors

    def explain(self, rank: int, row: int, column: int) -> Explanation:
        """Explain the cell at indices `row` and `column` of U Σ Vᵀ truncated to `rank`."""
        u = self.factors.u[row, :rank].astype(np.float64)
        v = self.factors.v[column, :rank].astype(np.float64)
        singular_values = self.factors.singular_values[:rank]
        terms = u * singular_values * v
        word = self.matrix.rows.words[row]
        context = self.matrix.columns.words[column]

        def explain_term(i: int) -> Explanation:
            factors = (
                Explanation(f"U[{word}, {i + 1}]", u[i]),
                Explanation(f"σ{i + 1}", singular_values[i]),
                Explanation(f"V[{context}, {i + 1}]", v[i]),
            )
            label = Message("dimension {number}", number=i + 1)
            return Explanation(label, terms[i], "{0} * {1} * {2}", factors)

        parts = explain_leading_terms(terms, explain_term)
        label = Message("rank {rank}({word}, {context})", rank=rank, word=word, context=context)
        note = Message("The original cell is {value:.4g}.", value=self.matrix.get_value(row, column))
        return Explanation(label, float(terms.sum()), join_operands("+", parts), parts, note)

    def count_stored_numbers(self, rank: int) -> int:
        """Return the number of entries of U, Σ and V truncated to `rank`."""
        return rank * (len(self.matrix.rows) + len(self.matrix.columns) + 1)


def build_reconstruction(source: Source, vectors: WordVectors, settings: PPMI) -> Reconstruction:
    """Return the SVD that `vectors` come from or, if they have none, that of the PPMI matrix of `source`.

    `settings` apply only in the second case.
    """
    method = vectors.method
    matrix = method.get_decomposed_matrix(source) if method else None
    if method is None or matrix is None:
        method = SVD.from_values(settings.get_values())
        matrix = method.get_decomposed_matrix(source)
    factors = vectors.factors
    if factors is None or min(matrix.values.shape) <= _MAX_FULL_RANK:
        factors = method.replace(dimensions=_MAX_FULL_RANK).fit(source).factors
    assert factors is not None
    return Reconstruction(matrix, factors)
