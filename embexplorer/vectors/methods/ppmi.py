"""Pointwise mutual information: how much more often two words co-occur than if they were independent.

PMI(w, c) = log2 P(w, c) / (P(w) P(c)), and PPMI = max(PMI, 0). Church and Hanks (1990); context smoothing is
from Levy, Goldberg and Dagan (2015).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.cache import cache_result
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import concatenate_parallel, split_rows
from embexplorer.core.settings import declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.vectors.linalg.sparse import create_csr, map_csr
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.model import WordVectors

_MIN_POSITIVE_PMI = 1e-12  # above the rounding error of a PMI that is exactly 0


class PPMI(Counts):
    """Vectors that are the rows of the positive PMI matrix."""

    name = "ppmi"
    title = Message("PPMI")
    summary = Message("Counts, re-weighted by how much more often two words co-occur than chance predicts.")
    has_ppmi_vectors = True

    alpha: float | None = declare_setting(
        "alpha",
        None,
        label=Message("Context smoothing"),
        help=Message(
            "Raises context counts to this power so that rare contexts score less; 1 is the plain formula."
        ),
        minimum=0.01,
        maximum=1,
        is_advanced=True,
    )
    pmi_threshold: float = declare_setting(
        "pmi_threshold",
        0.0,
        label=Message("Count threshold"),
        help=Message("Pairs counted fewer times than this are treated as unseen."),
        minimum=0,
        maximum=1e9,
        is_advanced=True,
    )
    pmi_add: float = declare_setting(
        "pmi_add",
        0.0,
        label=Message("Add k"),
        help=Message("Add this to every count first, which shrinks the PMI of rare pairs towards zero."),
        minimum=0,
        maximum=1e6,
        is_advanced=True,
    )

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Smooth the contexts of a corpus. A table gets the plain formula, as in a textbook."""
        return {"alpha": 1.0 if source.as_corpus() is None else 0.75}

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Return the rows of the PPMI matrix of `source`."""
        matrix = self.get_ppmi(source)
        return WordVectors.from_source(source, self, matrix.rows, matrix.values, contexts=matrix.columns)

    def get_association(self, source: Source) -> Association:
        """Return the cached marginals of the count matrix of `source`."""
        return _build_association(source, _resolve_ppmi_settings(source, self))

    def get_pmi(self, source: Source) -> Matrix:
        """Return the cached PMI matrix of `source`. Cells that are not stored stand for minus infinity."""
        return _build_pmi_matrix(source, _resolve_ppmi_settings(source, self), -np.inf)

    def get_ppmi(self, source: Source) -> Matrix:
        """Return the cached PPMI matrix of `source`."""
        return _build_pmi_matrix(source, _resolve_ppmi_settings(source, self), _MIN_POSITIVE_PMI)


@dataclass(frozen=True, eq=False)
class Association:
    """The marginals of a count matrix, after add-k smoothing, from which any cell's PMI is computed."""

    counts: Matrix
    settings: PPMI  # resolved

    @cached_property
    def word_totals(self) -> np.ndarray:
        """The sum of each row."""
        return self.counts.row_totals + self.settings.pmi_add * len(self.counts.columns)

    @cached_property
    def context_totals(self) -> np.ndarray:
        """The sum of each column."""
        return self.counts.column_totals + self.settings.pmi_add * len(self.counts.rows)

    @cached_property
    def total(self) -> float:
        """The sum of all cells."""
        return float(self.word_totals.sum())

    @cached_property
    def smoothed_total(self) -> float:
        """The sum of the column totals, each raised to the power `alpha`."""
        return float(np.sum(self.context_totals ** require_resolved(self.settings.alpha)))

    @cached_property
    def context_probabilities(self) -> np.ndarray:
        """The smoothed P(c) of each column; all zeros if the matrix is."""
        powers = self.context_totals ** require_resolved(self.settings.alpha)
        return powers / self.smoothed_total if self.smoothed_total else powers

    def compute_pmi(self, counts: Any, words: Any, contexts: Any) -> Any:
        """Return the PMI of cells with raw `counts` at row indices `words` and column indices `contexts`.

        The arguments are scalars or arrays that broadcast together.
        """
        counts = np.asarray(counts, np.float64)
        adjusted_counts = np.where(counts >= self.settings.pmi_threshold, counts, 0) + self.settings.pmi_add
        with np.errstate(divide="ignore", invalid="ignore"):
            # The total cancels out of P(w, c) / P(w).
            expected_counts = self.word_totals[words] * self.context_probabilities[contexts]
            return np.log2(adjusted_counts / expected_counts)


@cache_result
def _resolve_ppmi_settings(source: Source, settings: PPMI) -> PPMI:
    """Resolve `settings` without those that a subclass adds, so that subclasses share cached matrices."""
    return PPMI.from_values(settings.get_values()).resolve(source)


@cache_result
def _build_association(source: Source, settings: PPMI) -> Association:
    return Association(settings.get_counts(source), settings)


@cache_result
def _build_pmi_matrix(source: Source, settings: PPMI, min_pmi: float) -> Matrix:
    """Return the cells of `source` whose PMI exceeds `min_pmi`, computing blocks of rows in parallel."""
    association = settings.get_association(source)
    progress.start_stage(Message("Weighting by PMI"))
    counts = association.counts.values
    row_count, column_count = counts.shape
    is_dense = settings.pmi_add > 0
    if is_dense:
        require_memory(
            24 * row_count * column_count,
            Message(
                "Add-k smoothing of all {row_count:,} × {column_count:,} cells",
                row_count=row_count,
                column_count=column_count,
            ),
            Message("Set k to 0 (--pmi-add) or raise the minimum count."),
        )
    cell_bounds = np.arange(row_count + 1) * column_count if is_dense else counts.indptr

    def weight_block(row_range: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the values and columns of the retained cells, and their number in each row."""
        start, stop = row_range
        bounds = cell_bounds[start : stop + 1]
        if is_dense:
            values = counts[start:stop].toarray().ravel()
            contexts = np.tile(np.arange(column_count, dtype=np.int32), stop - start)
        else:
            values = counts.data[bounds[0] : bounds[-1]]
            contexts = counts.indices[bounds[0] : bounds[-1]]
        words = np.repeat(np.arange(start, stop), np.diff(bounds))
        pmi = association.compute_pmi(values, words, contexts)
        retained = np.flatnonzero(pmi > min_pmi)
        row_sizes = np.diff(np.searchsorted(retained, bounds - bounds[0]))
        return pmi[retained].astype(np.float32), contexts[retained], row_sizes

    values, contexts, row_sizes = concatenate_parallel(
        weight_block, split_rows(cell_bounds, 100_000), max(cell_bounds[-1], row_count)
    )
    pmi_matrix = create_csr(values, contexts, compute_bounds(row_sizes), column_count)
    return Matrix(association.counts.rows, association.counts.columns, map_csr(pmi_matrix))
