"""Counts, PPMI, tf-idf and the SVD against naive reference implementations."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from samples import get_topic_corpus

import embexplorer as ee
from embexplorer.core import memory
from embexplorer.vectors.linalg import decomposition

WEIGHT_FUNCTIONS = {
    "none": lambda distance, window: 1,
    "harmonic": lambda distance, window: 1 / distance,
    "linear": lambda distance, window: (window - distance + 1) / window,
}
sentence_lists = st.lists(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=12), max_size=8)


def count_by_brute_force(corpus, vocabulary, window, weighting):
    counts = scipy.sparse.dok_array((len(vocabulary), len(vocabulary)))
    for sentence in corpus.iter_sentences():
        ids = [vocabulary.ids[word] for word in sentence if word in vocabulary]
        for i, word in enumerate(ids):
            for j, context in enumerate(ids):
                if 0 < abs(i - j) <= window:
                    counts[word, context] += WEIGHT_FUNCTIONS[weighting](abs(i - j), window)
    return counts.tocsr()


@given(sentence_lists, st.integers(1, 6), st.sampled_from(list(WEIGHT_FUNCTIONS)), st.integers(1, 3))
def test_counts_match_brute_force(sentences, window, weighting, min_count):
    corpus = ee.Corpus.from_texts(["a a a", *map(" ".join, sentences)], stop_words=["g"])
    vectors = ee.Counts(window=window, distance_weighting=weighting, min_count=min_count).fit(corpus)
    expected_words = {word for word in "abcdef" if corpus.vocabulary.get_count(word) >= min_count}
    assert set(vectors.vocabulary) == expected_words
    expected = count_by_brute_force(corpus, vectors.vocabulary, window, weighting)
    assert vectors.matrix.toarray() == pytest.approx(expected.toarray())


def test_counts_match_brute_force_beyond_4096_columns():
    """One word of the upper-level bitmap covers 4,096 columns."""
    rows = np.random.default_rng(0).permutation(np.arange(6000) % 5000).reshape(-1, 3)
    corpus = ee.Corpus.from_texts([" ".join(f"w{i}" for i in row) for row in rows])
    vectors = ee.Counts(min_count=1).fit(corpus)
    assert vectors.matrix.has_canonical_format
    assert not (vectors.matrix != count_by_brute_force(corpus, vectors.vocabulary, 5, "none")).nnz


@pytest.mark.parametrize(("alpha", "add_k", "threshold"), [(1, 0, 0), (0.75, 0, 0), (0.5, 2, 0), (1, 0, 9)])
def test_ppmi_matches_definition(alpha, add_k, threshold):
    corpus = get_topic_corpus()
    raw_counts = ee.Counts().fit(corpus).matrix.toarray()
    counts = raw_counts + add_k
    context_probabilities = counts.sum(0) ** alpha / np.sum(counts.sum(0) ** alpha)
    ratios = (counts / counts.sum()) / np.outer(counts.sum(1) / counts.sum(), context_probabilities)
    expected = np.where(raw_counts >= threshold, np.log2(ratios.clip(1)), 0)
    actual = ee.PPMI(alpha=alpha, pmi_add=add_k, pmi_threshold=threshold).fit(corpus).matrix.toarray()
    assert actual == pytest.approx(expected, abs=1e-6)


def test_add_k_is_rejected_when_dense_matrix_exceeds_memory(monkeypatch):
    corpus = ee.Corpus.from_texts([" ".join(f"w{i}" for i in range(3000))])
    monkeypatch.setattr(memory, "get_available_memory", lambda: 10**8)
    with pytest.raises(ee.UserError, match=r"3,000 × 3,000 cells.*216\.0 MB.*--pmi-add"):
        ee.PPMI(pmi_add=1).fit(corpus)


def test_tf_idf_matches_definition():
    corpus = get_topic_corpus()
    documents = [corpus.get_document_text(i).lower().replace(".", "").split() for i in range(30)]
    counts = np.array([[tokens.count(word) for tokens in documents] for word in corpus.vocabulary.words])
    idf = 1 + np.log(30 / np.count_nonzero(counts, axis=1))
    weights = np.where(counts > 0, (1 + np.log(counts.clip(1))) * idf[:, None], 0)
    actual = ee.LSA().get_decomposed_matrix(corpus).values.toarray()
    assert actual == pytest.approx(weights / np.linalg.norm(weights, axis=0), abs=1e-6)


@pytest.mark.parametrize("max_lapack_cost", [np.inf, 0], ids=["lapack", "lanczos"])
@pytest.mark.parametrize(
    ("shape", "rank"), [((300, 200), 200), ((90, 400), 90), ((300, 200), 7), ((500, 5), 5)]
)
def test_truncated_svd_matches_dense_svd(monkeypatch, max_lapack_cost, shape, rank):
    monkeypatch.setattr(decomposition, "_MAX_LAPACK_COST", max_lapack_cost)
    random = np.random.default_rng(1)
    left, right = (np.linalg.qr(random.standard_normal((length, rank)))[0] for length in shape)
    dense = (left / np.arange(1, rank + 1) ** 0.7 @ right.T).astype(np.float32)
    u, singular_values, vt = np.linalg.svd(dense.astype(float), full_matrices=False)
    factors = decomposition.compute_svd(scipy.sparse.csr_array(dense), 20)
    expected_rank = min(rank, 20)
    assert factors.singular_values == pytest.approx(singular_values[:expected_rank], rel=1e-3)
    for actual, expected in ((factors.u, u), (factors.v, vt.T)):
        assert actual.T @ actual == pytest.approx(np.eye(expected_rank), abs=1e-4)
        assert np.abs(np.sum(actual * expected[:, :expected_rank], axis=0)).min() > 0.999
    assert (factors.v.max(axis=0) >= -factors.v.min(axis=0)).all()
    approximation = factors.reconstruct(4, np.arange(shape[0]), np.arange(shape[1]))
    assert factors.compute_error(4) == pytest.approx(np.linalg.norm(dense - approximation), rel=1e-3)


def test_lanczos_adds_no_singular_values_to_a_rank_deficient_matrix(monkeypatch):
    monkeypatch.setattr(decomposition, "_MAX_LAPACK_COST", 0)
    for seed in range(18):
        random = np.random.default_rng(seed)
        rank = seed + 1
        left, right = (np.linalg.qr(random.standard_normal((length, rank)))[0] for length in (300, 200))
        expected = np.arange(1, rank + 1) ** -0.7
        matrix = scipy.sparse.csr_array((left * expected @ right.T).astype(np.float32))
        assert decomposition.compute_svd(matrix, 20).singular_values == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_svd_vectors_are_u_scaled_by_powers_of_singular_values(power):
    corpus = get_topic_corpus()
    u, singular_values, _ = np.linalg.svd(ee.PPMI().fit(corpus).matrix.toarray().astype(float))
    vectors = ee.SVD(dimensions=3, power=power).fit(corpus)
    assert np.abs(vectors.matrix) == pytest.approx(np.abs(u[:, :3] * singular_values[:3] ** power), abs=1e-6)
