"""GloVe: vectors whose dot products fit the logarithms of co-occurrence counts (Pennington and others, 2014).

Words are assigned to groups round-robin, which partitions the count matrix into blocks. Blocks on one
diagonal share no row or column, so they train in parallel without races, and each fits in the CPU cache.
"""

from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import map_parallel
from embexplorer.core.settings import declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.methods.learned import Learned, TrainingMonitor, create_no_pairs_error
from embexplorer.vectors.methods.shared_settings import declare_distance_weighting
from embexplorer.vectors.model import WordVectors

_CELLS_PER_REPORT = 3e6  # the loss is recorded after this many updates, and at the end of each epoch


class GloVe(Learned, Counts):
    """Weighted least squares on log counts, by AdaGrad. A word's vector is its word plus context vector."""

    name = "glove"
    title = Message("GloVe")
    summary = Message("Learns vectors whose dot products match the logarithms of the co-occurrence counts.")
    requires_text = True

    distance_weighting: str = declare_distance_weighting("harmonic")
    count_cap: float = declare_setting(
        "count_cap",
        10.0,
        label=Message("Count cap"),
        help=Message("Pairs counted this often get full weight, and rarer ones less."),
        minimum=0.01,
        maximum=1e6,
        is_advanced=True,
    )

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Give a small corpus fewer dimensions and more epochs."""
        token_count = self.require_corpus(source).token_count
        return {
            "dimensions": int(np.clip(self.count_words(source) // 4, 8, 100)),
            "epochs": int(np.clip(round(15 * (8e6 / token_count) ** 0.33), 15, 300)),
            "learning_rate": 0.1,
        }

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Train on the count matrix of `source`. The result does not depend on the number of cores."""
        from embexplorer.core.parallel.simd import allocate_aligned
        from embexplorer.vectors.methods import glove_kernels

        dimensions = require_resolved(self.dimensions)
        learning_rate: Any = np.float32(require_resolved(self.learning_rate))
        matrix = self.get_counts(source)
        counts = matrix.values
        word_count = len(matrix.rows)
        if not counts.nnz:
            raise create_no_pairs_error(self.require_corpus(source))
        require_memory(
            12 * word_count * (dimensions + 15) + 16 * counts.nnz,
            self.title,
            Message("Use fewer dimensions or words."),
        )

        progress.start_stage(Message("Shuffling word pairs"))
        random = np.random.default_rng(self.seed)
        min_group_count = 8 if counts.nnz > 200_000 else 1
        group_count = max(word_count // 1000, min_group_count)
        seeds = random.integers(2**63, size=group_count).tolist()

        def shuffle_group(group: int) -> glove_kernels.BlockRow:
            return glove_kernels.build_block_row(counts, group, group_count, self.count_cap, seeds[group])

        block_rows = map_parallel(shuffle_group, range(group_count), report=True)

        weights = allocate_aligned(2 * word_count, dimensions)  # all word vectors, then all context vectors
        weights[:, :dimensions] = (random.random((2 * word_count, dimensions), np.float32) - 0.5) / dimensions
        states = glove_kernels.create_states(2 * word_count)
        weight_rows = glove_kernels.assign_weight_rows(word_count, group_count)

        def train_block(block: tuple[int, int]) -> tuple[float, int]:
            """Return the summed loss and the number of cells of the block (row group, column group)."""
            row_group, column_group = block
            pairs, targets, bounds = block_rows[row_group]
            cells = slice(bounds[column_group], bounds[column_group + 1])
            loss = glove_kernels.train_cells(
                weights, states, pairs[cells], targets[cells], learning_rate, dimensions
            )
            return loss, len(pairs[cells])

        def create_snapshot() -> WordVectors:
            vectors = weights[weight_rows, :dimensions] + weights[word_count + weight_rows, :dimensions]
            return WordVectors.from_source(source, self, matrix.rows, vectors)

        monitor = TrainingMonitor(self, int(matrix.rows.counts.sum()), create_snapshot)
        totals = np.zeros(2)  # the loss and the number of cells since the previous report
        for step in range(require_resolved(self.epochs) * group_count):
            if step % group_count == 0:
                row_groups = random.permutation(group_count)
                column_groups = random.permutation(group_count)
            diagonal = list(zip(row_groups.tolist(), np.roll(column_groups, step).tolist(), strict=True))
            totals += np.sum(map_parallel(train_block, diagonal), axis=0)
            loss, cell_count = totals
            is_epoch_end = (step + 1) % group_count == 0
            if cell_count >= _CELLS_PER_REPORT or (is_epoch_end and cell_count):
                if not monitor.record_loss((step + 1) / group_count, loss / cell_count):
                    break
                totals[:] = 0
        return monitor.finish()
