"""Sparse matrix products and the truncated SVD. Nothing here depends on words or corpora."""
