"""Initial embeddings from the SVD of bigram statistics, which a network would need an epoch to learn."""

import numpy as np

from embexplorer.core.arrays import invert_nonzero

_SMOOTHING_EXPONENT = 0.75  # of the counts of neighbouring words, as in PPMI
_COMPONENT_SCALE = 0.15  # the root mean square of a typical word's components
_NOISE_FACTOR = 0.1  # the part of the random vectors that remains, so that no two words are equal
_MAX_TOKEN_COUNT = 1 << 22  # more text adds little, and the SVD's time grows with it


def initialise_vectors(vectors: np.ndarray, stream: np.ndarray) -> None:
    """Overwrite the random `vectors`, so that words with similar neighbours in `stream` have similar rows.

    A word is described by its PPMI with each previous word, and separately with each next word.
    """
    from scipy.sparse import coo_array, hstack

    from embexplorer.vectors.linalg.decomposition import compute_svd

    stream = stream[:_MAX_TOKEN_COUNT]
    size, dimensions = vectors.shape
    counts = np.bincount(stream, minlength=size)
    weights = counts**_SMOOTHING_EXPONENT / np.sum(counts**_SMOOTHING_EXPONENT)
    bigrams = coo_array((np.ones(len(stream) - 1, np.float32), (stream[:-1], stream[1:])), (size, size))
    bigrams = bigrams.tocsr()
    bigrams.data -= 1  # a bigram's own occurrence must not be evidence for it
    bigrams.eliminate_zeros()
    matrix = hstack([bigrams, bigrams.T.tocsr()], format="csr")
    expected_counts = counts.repeat(np.diff(matrix.indptr)) * weights[matrix.indices % size]
    matrix.data[:] = np.log(matrix.data / expected_counts).clip(0)
    matrix.eliminate_zeros()
    if not matrix.nnz:
        return
    factors = compute_svd(matrix, dimensions)
    rows = factors.u * np.sqrt(factors.singular_values)
    rows *= np.sqrt(invert_nonzero(np.linalg.norm(rows, axis=1, keepdims=True)))  # lengthens rare words' rows
    rows -= weights @ rows
    rows *= _COMPONENT_SCALE * invert_nonzero(np.sqrt([weights @ np.mean(rows**2, axis=1)]))
    columns = vectors[:, : factors.rank]
    columns *= _NOISE_FACTOR
    columns += rows
