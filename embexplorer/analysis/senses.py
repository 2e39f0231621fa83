"""A word's senses, as clusters of its usage vectors (Schütze, 1998)."""

from dataclasses import dataclass

import numpy as np

from embexplorer.analysis.kmeans import (
    Clustering,
    cluster_vectors,
    compute_silhouette,
    project_points,
    sample_indices,
)
from embexplorer.analysis.usage_vectors import UsageSpace
from embexplorer.core import progress
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

MAX_USES = 20_000  # a more frequent word's uses are sampled
MIN_USES_PER_SENSE = 5
AUTOMATIC_SENSE_COUNTS = range(2, 6)


@dataclass(frozen=True, eq=False)
class Senses:
    """The clustered uses of the word `word_id`."""

    word_id: int
    positions: np.ndarray  # (uses,): token positions
    clustering: Clustering
    coordinates: np.ndarray  # (uses, 2)
    silhouette: float
    is_sample: bool  # whether `positions` are a random sample of the uses


@cache_result
def cluster_uses(space: UsageSpace, word: str, sense_count: int | None, seed: int) -> Senses:
    """Cluster the uses of `word` into `sense_count` senses, or as many as give the highest silhouette."""
    word_id, all_positions = space.find_uses(word)
    sample = sample_indices(len(all_positions), MAX_USES, np.random.default_rng(seed))
    positions, usage_vectors = space.embed_uses(all_positions[sample])
    requested_counts = AUTOMATIC_SENSE_COUNTS if sense_count is None else [sense_count]
    counts = [count for count in requested_counts if count * MIN_USES_PER_SENSE <= len(positions)]
    if not counts:
        raise UserError(
            Message(
                "{sense_count} senses need at least {minimum} uses with context words that have a vector, "
                "and “{word}” has {use_count}.",
                sense_count=requested_counts[0],
                minimum=requested_counts[0] * MIN_USES_PER_SENSE,
                word=space.corpus.vocabulary.words[word_id],
                use_count=len(positions),
            )
        )
    progress.start_stage(Message("Clustering the uses"))
    clusterings = [cluster_vectors(usage_vectors, count, seed) for count in counts]
    silhouettes = [compute_silhouette(usage_vectors, clustering) for clustering in clusterings]
    best = int(np.argmax(silhouettes))
    is_sample = len(sample) < len(all_positions)
    return Senses(
        word_id, positions, clusterings[best], project_points(usage_vectors), silhouettes[best], is_sample
    )
