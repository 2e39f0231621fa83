"""The matrix query: an excerpt, or the whole, of the count, PMI, PPMI, term-document or SVD matrix."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embexplorer.analysis.content_words import get_content_mask
from embexplorer.analysis.excerpt import COLUMN_COUNT, ROW_COUNT, select_columns, select_rows
from embexplorer.analysis.reconstruction import build_reconstruction
from embexplorer.core.arrays import find_top_indices
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus import concordance
from embexplorer.corpus.lookup import Lookup
from embexplorer.queries.base import Query
from embexplorer.queries.document_columns import find_document_columns
from embexplorer.queries.grid import Grid
from embexplorer.queries.inputs import VectorInputs, get_matrix_provenance
from embexplorer.queries.matrix_cells import clip_rank
from embexplorer.queries.matrix_result import (
    MatrixResult,
    build_reconstruction_grid,
    describe_rank,
    get_column_title,
)
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.methods.lsa import LSA, count_terms_by_document
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.inputs import MatrixInputs
from embexplorer.workspace.options.matrix import MatrixOptions
from embexplorer.workspace.options.selection import Selection
from embexplorer.workspace.workspace import Workspace

_MEASURES = {
    "counts": Message("Count"),
    "pmi": Message("PMI"),
    "ppmi": Message("PPMI"),
    "documents": Message("Count"),
}
_MAX_TYPED_WORDS = 200
_MAX_LINEAR_COUNT = 20  # above this limit, counts are shaded logarithmically
_SMALL_MATRIX_ROWS = 15  # a reconstruction with fewer rows is shown whole
_RECONSTRUCTION_SHAPE = 7, 8  # the excerpt of a larger one


@dataclass(frozen=True)
class MatrixQuery(Query[MatrixResult]):
    """The matrix that `options` names, around `selection`. `vectors` choose its rows and give its SVD."""

    matrix: MatrixInputs
    options: MatrixOptions
    selection: Selection
    vectors: WordVectors | None = None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's matrix options without the rank, which `MatrixResult.replace_rank` applies."""
        matrix = workspace.get_matrix_inputs()
        options = workspace.view.matrix.replace(rank=None)
        is_svd = options.mode == "svd"
        entry = workspace.active_model
        if is_svd and entry and not entry.is_imported and not workspace.is_trained_on_source(entry):
            raise UserError(
                Message("The model was trained on other documents. Press Train to decompose the current set.")
            )
        if options.show_all and not is_svd:
            return cls(matrix, options.replace(columns=""), Selection())
        selection = workspace.view.selection.replace(
            position=None, explanation_type=Selection().explanation_type
        )
        vectors = workspace.vectors if is_svd or workspace.active_model is not None else None
        return cls(matrix, options, selection, vectors)

    @property
    def preparation_key(self) -> Hashable:
        """The matrix, which is counted once."""
        return self.matrix

    def run(self) -> MatrixResult:
        """Build the grid, and index the corpus so that the first click on a cell finds passages at once."""
        result = self._build_svd_result() if self.options.mode == "svd" else self._build_count_result()
        corpus = self.matrix.source.as_corpus()
        if corpus is not None:
            concordance.prepare_index(corpus)
        return replace(result, provenance=get_matrix_provenance(self.matrix))

    def _build_svd_result(self) -> MatrixResult:
        if self.vectors is None:
            raise UserError(Message("The SVD view needs word vectors. Choose a method and train it."))
        reconstruction = build_reconstruction(self.matrix.source, self.vectors, self.matrix.settings)
        matrix = reconstruction.matrix
        method = self.vectors.method
        has_document_columns = method is not None and method.has_document_columns
        row_ids = self._select_row_ids(matrix)
        column_ids = self._select_column_ids(matrix, row_ids, has_document_columns)
        if len(matrix.rows) >= _SMALL_MATRIX_ROWS:
            row_ids = row_ids[: _RECONSTRUCTION_SHAPE[0]]
            column_ids = column_ids[: _RECONSTRUCTION_SHAPE[1]]
        if has_document_columns:
            column_ids = np.sort(column_ids)
        rank = clip_rank(reconstruction, self.options.rank)
        grid = build_reconstruction_grid(reconstruction, rank, row_ids, column_ids, has_document_columns)
        notes = (describe_rank(reconstruction, rank),)
        return MatrixResult(
            grid, matrix, row_ids, column_ids, has_document_columns, reconstruction, notes=notes
        )

    def _build_count_result(self) -> MatrixResult:
        """Build any of the matrices that are derived from counts without a decomposition."""
        source = self.matrix.source
        settings = self.matrix.settings
        mode = self.options.mode
        if mode == "documents":
            corpus = source.require_corpus(Message("The term-document matrix"))
            counts = count_terms_by_document(corpus, settings.effective_min_count)
            weights = LSA(min_count=settings.min_count).get_decomposed_matrix(corpus)
        else:
            counts = settings.get_counts(source)
            weights = settings.get_ppmi(source)
        grid = Grid(
            counts.rows.words,
            counts.columns.words,
            counts.values,
            _MEASURES[mode],
            get_column_title(self._has_document_counts),
            limit=1,
            is_signed=mode == "pmi",
            floor=0 if mode == "ppmi" else -np.inf,
            unseen_value=-np.inf if mode == "pmi" else 0.0,
        )
        if self.options.show_all:
            return self._build_whole_result(grid, counts)
        return self._build_excerpt_result(grid, counts, weights)

    @property
    def _has_document_counts(self) -> bool:
        return self.options.mode == "documents"

    @property
    def _has_raw_counts(self) -> bool:
        return self.options.mode in ("counts", "documents")

    def _build_whole_result(self, grid: Grid, counts: Matrix) -> MatrixResult:
        matrix = counts if self._has_raw_counts else self.matrix.settings.get_pmi(self.matrix.source)
        values = matrix.values
        row_ids = np.arange(len(counts.rows))
        if self.options.rows.strip():
            row_ids = self._select_row_ids(counts)
            values = values[row_ids]
            grid = replace(grid, row_labels=counts.rows.get_words(row_ids))
        sample = np.abs(values.data[:: values.nnz // 100_000 + 1])
        limit = float(np.ceil(np.quantile(sample, 0.995))) if len(sample) else 1
        is_logarithmic = self._has_raw_counts and limit > _MAX_LINEAR_COUNT
        grid = replace(grid, values=values, limit=limit or 1, is_logarithmic=is_logarithmic)
        height, width = grid.shape
        note = Message(
            "{height:,} × {width:,} cells, of which {density:.2%} were seen. Scroll to zoom in.",
            height=height,
            width=width,
            density=np.diff(counts.values.indptr)[row_ids].sum() / (height * width),
        )
        return MatrixResult(grid, counts, row_ids, np.arange(width), self._has_document_counts, notes=(note,))

    def _build_excerpt_result(self, grid: Grid, counts: Matrix, weights: Matrix) -> MatrixResult:
        source = self.matrix.source
        row_ids = self._select_row_ids(weights)
        column_ids = self._select_column_ids(weights, row_ids, self._has_document_counts)
        notes: tuple[str, ...] = ()
        if self._has_document_counts:
            if len(column_ids) > _MAX_TYPED_WORDS:
                note = Message(
                    "The first {limit} of {document_count:,} matching documents.",
                    limit=_MAX_TYPED_WORDS,
                    document_count=len(column_ids),
                )
                notes = (note,)
            column_ids = np.sort(column_ids)[:_MAX_TYPED_WORDS]
        cell_counts = counts.values[row_ids][:, column_ids].toarray()
        if self._has_raw_counts:
            values = np.where(cell_counts > 0, cell_counts, -np.inf)
        else:
            association = self.matrix.settings.get_association(source)
            values = association.compute_pmi(cell_counts, row_ids[:, None], column_ids)
        values = np.where(np.isnan(values), -np.inf, values)
        limit = float(np.abs(values[np.isfinite(values) & (values >= grid.floor)]).max(initial=0)) or 1
        grid = replace(
            grid,
            row_labels=counts.rows.get_words(row_ids),
            column_labels=counts.columns.get_words(column_ids),
            values=values,
            limit=limit,
            is_logarithmic=self._has_raw_counts and limit > _MAX_LINEAR_COUNT,
        )
        word = self.selection.word
        if word and not self.options.rows and not source.create_lookup(counts.rows).find_word(word):
            notes += (Message("“{word}” has no row here.", word=word),)
        return MatrixResult(grid, counts, row_ids, column_ids, self._has_document_counts, notes=notes)

    def _select_row_ids(self, weights: Matrix) -> np.ndarray:
        """Return the typed rows, or else those that are most informative about the selection."""
        lookup = self.matrix.source.create_lookup(weights.rows)
        if self.options.rows.strip():
            return _parse_word_ids(lookup, self.options.rows)
        selection = self.selection
        words = selection.words[: 4 * ROW_COUNT]
        if not words:
            word = lookup.find_word(selection.anchor_word or selection.word)
            words = (word,) if word else self._find_document_keywords()
        return select_rows(weights, self.vectors, words)

    def _select_column_ids(
        self, weights: Matrix, row_ids: np.ndarray, has_document_columns: bool
    ) -> np.ndarray:
        """Return the typed columns, or else the selected one and the most informative about `row_ids`."""
        if self.options.columns.strip():
            source = self.matrix.source
            corpus = source.as_corpus()
            if has_document_columns and corpus is not None:
                return find_document_columns(self.options.columns, weights.columns, corpus)
            return _parse_word_ids(source.create_lookup(weights.columns), self.options.columns)
        column_ids = select_columns(weights, row_ids, not has_document_columns)
        if has_document_columns:
            selected_id = self.selection.document
        else:
            selected_id = weights.columns.ids.get(self.selection.context)
        if selected_id is not None and selected_id not in column_ids and selected_id < len(weights.columns):
            column_ids = np.append(column_ids[: COLUMN_COUNT - 1], selected_id)
        return column_ids

    def _find_document_keywords(self) -> tuple[str, ...]:
        """Return the content words with the highest weight in the selected document, if there is one."""
        if self.selection.document is None or self.vectors is None:
            return ()
        vocabulary = self.vectors.vocabulary
        documents = VectorInputs(self.vectors, self.matrix).get_documents()
        weights = documents.weights[[self.selection.document]].toarray()[0] * get_content_mask(vocabulary)
        return vocabulary.get_words(find_top_indices(np.where(weights > 0, weights, -np.inf), ROW_COUNT))


def _parse_word_ids(lookup: Lookup, text: str) -> np.ndarray:
    words = lookup.require_words(text)
    if not 0 < len(words) <= _MAX_TYPED_WORDS:
        raise UserError(
            Message(
                "List from 1 to {limit} words, or tick “All” to see the whole matrix.", limit=_MAX_TYPED_WORDS
            )
        )
    return np.array([lookup.vocabulary.ids[word] for word in words])
