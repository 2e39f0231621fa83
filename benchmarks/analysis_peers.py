"""The peers of text_analysis.py: the same work in regular expressions, scikit-learn, numpy and others."""

import os
import re
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from embexplorer.analysis.statistics import PERMUTATION_COUNT
from embexplorer.analysis.usage import MIN_UNITS, MIN_USES
from embexplorer.analysis.usage_vectors import UsageSpace

BATCH_SIZE = 250  # permutations in one matrix product

_TOKENISING_PROGRAM = """
import sys, time, timeit, embexplorer as ee
corpus = ee.load(sys.argv[1])
texts = [corpus.texts.data[:].decode()]
print(min(timeit.repeat(lambda: ee.Corpus.from_texts(texts), timer=getattr(time, sys.argv[2]), number=1)))
"""


def scan_text(text: str, pattern: str) -> list[int]:
    """Return the offsets of the hits of `pattern` in `text`, found by a regular expression."""
    expression = re.sub(r"(?<!\S)\*(?!\S)", r"\\w+", pattern).replace("*", r"\w*")
    return [match.start() for match in re.finditer(rf"\b(?:{expression})\b", text)]


def vectorise_documents(documents: list[list[str]], min_count: int) -> tuple[Any, np.ndarray]:
    """Return the matrix of frequent words by `documents`, and the documents' sizes."""
    from sklearn.feature_extraction.text import CountVectorizer

    counts = CountVectorizer(analyzer=lambda tokens: tokens, dtype=np.float32).fit_transform(documents)
    return counts.T.tocsr()[min_count <= counts.sum(axis=0).A1], counts.sum(axis=1).A1


def permute_counts(counts: Any, sizes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each word's permutation p-value. Dense products are used if they are faster."""
    totals = counts.sum(axis=1).A
    if counts.nnz > 0.03 * np.prod(counts.shape):
        counts = counts.toarray()

    def compute_statistics(label_columns: np.ndarray) -> np.ndarray:
        shares = sizes @ label_columns / sizes.sum()
        return np.abs(counts @ label_columns - totals * shares) / np.sqrt(shares * (1 - shares))

    observed = compute_statistics(labels[:, None])
    generator = np.random.default_rng(1)
    extreme_counts = np.zeros(len(totals))
    for _ in range(PERMUTATION_COUNT // BATCH_SIZE):
        batch = generator.permuted(np.tile(labels[:, None], BATCH_SIZE), axis=0)
        extreme_counts += np.count_nonzero(compute_statistics(batch) >= observed, axis=1)
    return (1 + extreme_counts) / (1 + PERMUTATION_COUNT)


def embed_uses(space: UsageSpace, word: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the usage vectors of `word`, by a sparse matrix product, and the document of each."""
    from sklearn.preprocessing import normalize

    corpus = space.corpus
    word_id = corpus.vocabulary.ids[word]
    positions = np.flatnonzero(corpus.ids == word_id)
    documents = np.searchsorted(corpus.document_bounds, positions, side="right") - 1
    distances = np.arange(1, len(space.distance_weights) + 1)
    contexts = positions[:, None] + np.concatenate([-distances, distances])
    starts = corpus.document_bounds[documents, None]
    ends = corpus.document_bounds[documents + 1, None]
    ids = corpus.ids[contexts.clip(starts, ends - 1)]
    is_context = (starts <= contexts) & (contexts < ends) & (ids != word_id) & (space.rows[ids] >= 0)
    uses, offsets = np.nonzero(is_context)
    weights = np.tile(space.distance_weights, 2)[offsets]
    matrix = csr_array((weights, (uses, space.rows[ids[is_context]])), (len(positions), len(space.matrix)))
    has_context = is_context.any(axis=1)
    return normalize(matrix @ space.matrix)[has_context], documents[has_context]


def permute_usage(space: UsageSpace, word: str, groups: np.ndarray, batch_size: int) -> tuple[float, float]:
    """Return the distance and p. Each matrix product covers `batch_size` permutations of the documents."""
    from sklearn.preprocessing import label_binarize

    usage_vectors, use_documents = embed_uses(space, word)
    documents, first_uses, sizes = np.unique(use_documents, return_index=True, return_counts=True)
    sums = np.add.reduceat(usage_vectors, first_uses)
    labels = groups[documents] + 1  # 0 is a missing value
    is_compared = (np.bincount(labels, sizes) >= MIN_USES) & (np.bincount(labels) >= MIN_UNITS)
    is_compared[0] = False
    mask = is_compared[labels]
    membership = label_binarize(labels[mask], classes=np.arange(len(is_compared) + 2))
    membership = membership[:, np.flatnonzero(is_compared)].astype(np.float32)
    sums = sums[mask]
    scalars = np.column_stack([sizes[mask], sizes[mask] ** 2, np.vecdot(sums, sums)])
    columns = np.column_stack([sums, scalars]).astype(np.float32)
    total = sums.sum(axis=0)

    def compute_distances(orders: np.ndarray) -> np.ndarray:
        totals = membership[orders].transpose(0, 2, 1) @ columns
        counts, own_pairs, own_products = totals[..., -3:].transpose(2, 0, 1)
        products = np.vecdot(totals[..., :-3], totals[..., :-3])
        weights = counts * (sizes[mask].sum() - counts)
        squared_norms = (products - own_products) / (counts**2 - own_pairs)
        return 2 * ((products + weights * squared_norms).sum(axis=1) - total @ total) / weights.sum(axis=1)

    rng = np.random.default_rng(1)
    orders = np.tile(np.arange(len(sums)), (batch_size, 1))
    distance = compute_distances(orders[:1])[0]
    batches = [
        compute_distances(rng.permuted(orders, axis=1)) for _ in range(PERMUTATION_COUNT // batch_size)
    ]
    return distance, (1 + np.sum(np.concatenate(batches) >= distance)) / (1 + PERMUTATION_COUNT)


def run_umap_learn(points: np.ndarray) -> np.ndarray:
    """Return umap-learn's coordinates of `points`."""
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):  # it warns that a seed disables its threads
        return UMAP(metric="cosine", random_state=1).fit_transform(points)


def time_tokenising(checkout: Path, path: Path, clock_name: str) -> float:
    """Return the least seconds, by the function `clock_name` of `time`, that `checkout` takes on `path`."""
    command = [sys.executable, "-c", _TOKENISING_PROGRAM, str(path.absolute()), clock_name]
    environment = {**os.environ, "PYTHONPATH": str(checkout.absolute())}
    return float(subprocess.check_output(command, cwd=checkout, env=environment))
