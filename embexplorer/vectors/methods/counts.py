"""Co-occurrence counts: how often each word occurs within a window of each other word."""

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.cache import cache_result
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel, count_trailing_zeros, prefetch_item
from embexplorer.core.parallel.thread_pool import concatenate_parallel, split_rows
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.corpus.token_stream import SENTENCE_BREAK, build_token_stream, group_positions_by_word
from embexplorer.vectors.linalg.sparse import convert_to_csr, create_csr, map_csr
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.methods.shared_settings import declare_distance_weighting, declare_window
from embexplorer.vectors.model import Method, WordVectors

_PREFETCH_DISTANCE = 12  # in occurrences of a word


class Counts(Method):
    """Vectors that are the rows of the word-context count matrix."""

    name = "counts"
    title = Message("Counts")
    summary = Message("A word's vector is how often each other word occurs near it.")
    requires_text = False

    window: int = declare_window()
    distance_weighting: str = declare_distance_weighting("none")

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Return the rows of the count matrix of `source`."""
        matrix = self.get_counts(source)
        return WordVectors.from_source(source, self, matrix.rows, matrix.values, contexts=matrix.columns)

    def get_counts(self, source: Source) -> Matrix:
        """Return the count matrix of `source`. All methods with equal counting settings share one copy."""
        return _build_count_matrix(source, Counts.from_values(self.get_values()).resolve(source))

    def get_distance_weights(self) -> np.ndarray:
        """Return the weight of a pair at each distance 1, 2, ..., `window`."""
        distances = np.arange(1.0, self.window + 1)
        if self.distance_weighting == "harmonic":
            return 1 / distances
        if self.distance_weighting == "linear":
            return distances[::-1] / self.window
        return np.ones(self.window)


@cache_result
def _build_count_matrix(source: Source, settings: Counts) -> Matrix:
    """Return the counts that a table gives, or count a corpus with the resolved `settings`."""
    table = source.as_table()
    if table is None:
        return _count_cooccurrences(settings.require_corpus(source), settings)
    words, contexts = settings.get_vocabularies(table)
    return Matrix(words, contexts, convert_to_csr(table.counts.astype(np.float64)))


def _count_cooccurrences(corpus: Corpus, settings: Counts) -> Matrix:
    """Return the symmetric count matrix of `corpus`, counting blocks of rows in parallel."""
    progress.start_stage(Message("Counting word pairs"))
    filtered = corpus.filter_vocabulary(settings.effective_min_count)
    vocabulary = filtered.vocabulary
    word_count = len(vocabulary)
    distance_weights = settings.get_distance_weights()
    max_row_sizes = np.minimum(2 * settings.window * vocabulary.counts, word_count)
    # About a third of these cells are nonzero. Each takes up to 12 bytes, and as many again for PPMI.
    require_memory(
        8 * max_row_sizes.sum(),
        Message("Counting these word pairs"),
        Message("Raise the minimum count or narrow the window."),
    )
    ids = build_token_stream(corpus, filtered)
    positions, bounds = group_positions_by_word(ids, vocabulary.counts)
    row_sizes = np.empty(word_count, np.int64)
    # Single precision saves a third of the memory, and represents integers exactly up to 2²⁴.
    max_cell_value = 2 * settings.window * np.diff(bounds).max()
    is_exact_in_float32 = settings.distance_weighting == "none" and max_cell_value <= 2**24
    dtype = np.float32 if is_exact_in_float32 else np.float64

    def count_block(row_range: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        capacity = max_row_sizes[slice(*row_range)].sum()
        columns = np.empty(capacity, np.int32)
        values = np.empty(capacity)
        dense_row = np.zeros(word_count)
        column_bits = np.zeros(word_count // 64 + 1, np.int64)
        group_bits = np.zeros(word_count // 4096 + 1, np.int64)
        scratch = dense_row, column_bits, group_bits
        cell_count = _count_rows(
            ids, positions, bounds, *row_range, distance_weights, *scratch, columns, values, row_sizes
        )
        return columns[:cell_count], values[:cell_count].astype(dtype, copy=False)

    # A rare word has more cells per token than a frequent one, so the cost of a row includes both.
    cost_bounds = compute_bounds(max_row_sizes + settings.window * vocabulary.counts)
    row_ranges = split_rows(cost_bounds, 1_000_000)
    columns, values = concatenate_parallel(count_block, row_ranges, max_row_sizes.sum())
    matrix = create_csr(values, columns, compute_bounds(row_sizes), word_count)
    return Matrix(vocabulary, vocabulary, map_csr(matrix))


@compile_kernel
def _count_rows(
    ids: np.ndarray,
    positions: np.ndarray,
    bounds: np.ndarray,
    start_word: int,
    stop_word: int,
    distance_weights: np.ndarray,
    dense_row: np.ndarray,
    column_bits: np.ndarray,
    group_bits: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    row_sizes: np.ndarray,
) -> int:
    """Fill `columns`, `values` and `row_sizes` for rows start_word:stop_word; return the number of cells.

    Word w occurs in the token stream `ids` at positions[bounds[w]:bounds[w + 1]]. Its windows are summed in
    `dense_row`. A two-level bitmap then lists the nonzero columns in order: `column_bits` has a bit for each
    column, and `group_bits` one for each group of 64 columns. All three start and end as zeros.
    """
    cell_count = 0
    for word in range(start_word, stop_word):
        for occurrence in range(bounds[word], bounds[word + 1]):
            upcoming = np.int64(positions[min(occurrence + _PREFETCH_DISTANCE, len(positions) - 1)])
            prefetch_item(ids, upcoming - len(distance_weights))
            prefetch_item(ids, upcoming + len(distance_weights))
            for step in (-1, 1):
                position = np.int64(positions[occurrence])
                for weight in distance_weights:
                    position += step
                    if ids[np.uint64(position)] == SENTENCE_BREAK:
                        break
                    context = np.uint32(ids[np.uint64(position)])
                    dense_row[context] += weight
                    column_bits[context >> 6] |= 1 << (context & 63)
                    group_bits[context >> 12] |= 1 << (context >> 6 & 63)
        row_start = cell_count
        for group_block in range(len(group_bits)):
            pending_groups = group_bits[group_block]
            group_bits[group_block] = 0
            while pending_groups:
                group = group_block * 64 + count_trailing_zeros(pending_groups)
                pending_columns = column_bits[group]
                column_bits[group] = 0
                pending_groups &= pending_groups - 1
                while pending_columns:
                    column = np.uint64(group * 64 + count_trailing_zeros(pending_columns))
                    columns[np.uint64(cell_count)] = column
                    values[np.uint64(cell_count)] = dense_row[column]
                    dense_row[column] = 0
                    pending_columns &= pending_columns - 1
                    cell_count += 1
        row_sizes[word] = cell_count - row_start
    return cell_count
