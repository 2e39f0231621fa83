"""Dense, low-dimensional vectors from the truncated SVD of the count or PPMI matrix."""

from typing import Any

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.vectors.linalg.decomposition import Factors, compute_svd
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.methods.shared_settings import declare_dimensions
from embexplorer.vectors.model import Method, WordVectors


class Factorised(Method):
    """Base class of the methods whose vectors are the rows of U Σ^`power`."""

    dimensions: int | None = declare_dimensions()
    power: float = declare_setting(
        "power",
        0.5,
        label=Message("Power"),
        help=Message(
            "Vectors are U times the singular values to this power; 0 gives every dimension the same weight."
        ),
        minimum=0,
        maximum=2,
        is_advanced=True,
    )

    def get_decomposed_matrix(self, source: Source) -> Matrix:
        """Return the matrix of `source` to decompose. A subclass implements it."""
        raise NotImplementedError

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Give a small vocabulary few dimensions, because near full rank all cosines approach 0."""
        dimensions = int(np.clip(self.count_words(source) // 4, 2, 100))
        return {**super().suggest_settings(source), "dimensions": dimensions}

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Decompose the matrix of `source`. A note reports a rank below `dimensions`."""
        matrix = self.get_decomposed_matrix(source)
        factors = _compute_factors(source, self.replace(power=0))  # all powers share one cached SVD
        if not factors.rank:
            raise UserError(
                Message(
                    "{source} is too small for {method}: every cell of its matrix is zero. "
                    "Add text, with several words in a sentence.",
                    source=source.name,
                    method=self.title,
                )
            )
        vectors = factors.u * (factors.singular_values**self.power).astype(factors.u.dtype)
        # A word outside the retained subspace has only rounding error, whose direction is meaningless.
        is_empty_row = np.diff(matrix.values.indptr) == 0
        vectors[is_empty_row | (np.vecdot(factors.u, factors.u) < 1e-24)] = 0
        notes: tuple[str, ...] = ()
        if factors.rank < require_resolved(self.dimensions):
            notes = (Message("Dimensions cut to {rank}, the rank of the matrix.", rank=factors.rank),)
            if factors.rank == 1:
                notes += (Message("In one dimension every cosine is 1 or −1. Add more varied text."),)
        return WordVectors.from_source(source, self, matrix.rows, vectors, factors=factors, notes=notes)


@cache_result
def _compute_factors(source: Source, method: Factorised) -> Factors:
    return compute_svd(method.get_decomposed_matrix(source).values, require_resolved(method.dimensions))


class SVD(Factorised, PPMI):
    """The truncated SVD of the word-context matrix."""

    name = "svd"
    title = Message("SVD")
    summary = Message("The PPMI matrix, reduced to a few dimensions that keep most of its information.")
    has_ppmi_vectors = False

    weighting: str = declare_setting(
        "weighting",
        "ppmi",
        label=Message("Weighting"),
        help=Message("Which matrix is decomposed."),
        choices={"ppmi": Message("ppmi"), "counts": Message("counts")},
        is_advanced=True,
    )

    @property
    def decomposes_raw_counts(self) -> bool:
        """Whether `weighting` is "counts"."""
        return self.weighting == "counts"

    def get_decomposed_matrix(self, source: Source) -> Matrix:
        """Return the count or PPMI matrix of `source`, according to `weighting`."""
        return self.get_counts(source) if self.decomposes_raw_counts else self.get_ppmi(source)
