"""Dense unit vectors, the common input of projections and document vectors."""

import numpy as np

from embexplorer.core.arrays import invert_nonzero
from embexplorer.core.cache import cache_result
from embexplorer.core.parallel.thread_pool import single_blas_thread
from embexplorer.vectors.linalg.decomposition import compute_svd
from embexplorer.vectors.linalg.sparse import scale_rows
from embexplorer.vectors.model import WordVectors

SPARSE_RANK = 100  # sparse vectors are reduced to this many dimensions


@cache_result
def get_dense_unit_vectors(vectors: WordVectors) -> np.ndarray:
    """Return all `vectors` normalised, as a dense array with a row for each word. Zero vectors stay zero.

    Sparse vectors are then projected onto their SPARSE_RANK leading singular vectors.
    """
    inverse_norms = invert_nonzero(vectors.norms)
    if not vectors.is_sparse:
        return vectors.matrix * inverse_norms[:, None]
    with single_blas_thread:
        factors = compute_svd(scale_rows(vectors.matrix, inverse_norms), SPARSE_RANK)
    nonzero_mask = vectors.norms > 0
    return factors.u * factors.singular_values.astype(factors.u.dtype) * nonzero_mask[:, None]
