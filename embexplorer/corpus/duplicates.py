"""Detection of documents that have identical tokens."""

import numpy as np

from embexplorer.core.parallel.kernels import compile_kernel


def find_duplicate_documents(ids: np.ndarray, bounds: np.ndarray) -> tuple[tuple[int, ...], ...]:
    """Return the groups of identical documents, ordered by their first member.

    Document i is ids[bounds[i]:bounds[i + 1]].
    """
    hashes = _hash_documents(ids, bounds)
    _, group_ids, group_sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    duplicates = np.flatnonzero(group_sizes[group_ids] > 1)
    groups: dict[int, list[int]] = {}
    for document, group_id in zip(duplicates.tolist(), group_ids[duplicates].tolist(), strict=True):
        groups.setdefault(group_id, []).append(document)
    return tuple(map(tuple, groups.values()))


@compile_kernel
def _hash_documents(ids: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each document. A million documents collide with probability 3e-8."""
    hashes = np.empty(len(bounds) - 1, np.uint64)
    for document in range(len(hashes)):
        state = np.uint64(1)
        for i in range(bounds[document], bounds[document + 1]):
            state = (state + np.uint64(ids[i])) * np.uint64(0x2545F4914F6CDD1D)
            state ^= state >> np.uint64(29)
        hashes[document] = state
    return hashes
