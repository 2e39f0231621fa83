"""Document-term counts: how often each word occurs in each document."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import concatenate_parallel, split_rows
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.linalg.sparse import create_csr

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def count_bags_of_words(corpus: Corpus, word_columns: np.ndarray, column_count: int) -> csr_array:
    """Return the (documents, `column_count`) count matrix of `corpus`, with unsorted indices.

    `word_columns` maps each word id of the corpus to its column, or to -1 to exclude the word.
    """
    progress.start_stage(Message("Counting words in documents"))
    bounds = corpus.document_bounds
    row_sizes = np.empty(corpus.document_count, np.int64)

    def count_documents(document_range: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        start, stop = document_range
        capacity = bounds[stop] - bounds[start]
        columns = np.empty(capacity, np.int32)
        counts = np.zeros(capacity, np.int32)
        latest_cells = np.full(column_count, -1, np.int32)
        cell_count = _count_words(
            corpus.ids, bounds, word_columns, start, stop, latest_cells, columns, counts, row_sizes
        )
        return columns[:cell_count], counts[:cell_count].astype(np.float32)

    columns, counts = concatenate_parallel(count_documents, split_rows(bounds, 500_000), corpus.token_count)
    return create_csr(counts, columns, compute_bounds(row_sizes), column_count)


@compile_kernel
def _count_words(
    ids: np.ndarray,
    bounds: np.ndarray,
    word_columns: np.ndarray,
    start_document: int,
    stop_document: int,
    latest_cells: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    row_sizes: np.ndarray,
) -> int:
    """Fill `columns`, `counts` and `row_sizes` for a range of documents, and return the number of cells.

    `latest_cells` holds the index of each column's most recent cell. An index before the current row means
    that the word is new to this document, so the array never needs clearing.
    """
    cell_count = 0
    for document in range(start_document, stop_document):
        row_start = cell_count
        for position in range(bounds[document], bounds[document + 1]):
            column = word_columns[ids[position]]
            if column >= 0:
                if latest_cells[column] < row_start:
                    latest_cells[column] = cell_count
                    columns[cell_count] = column
                    cell_count += 1
                counts[latest_cells[column]] += 1
        row_sizes[document] = cell_count - row_start
    return cell_count
