"""Usage vectors, their comparison between groups, and senses."""

import itertools

import numpy as np
import pytest
from checks import assert_recomputes
from samples import TOPICS, create_vectors, get_default_corpus, get_trained_vectors

import embexplorer as ee
from embexplorer.analysis.kmeans import cluster_vectors, compute_silhouette
from embexplorer.analysis.statistics import build_sampling_units, compute_p_values
from embexplorer.analysis.usage import group_usage
from embexplorer.analysis.usage_vectors import get_usage_space
from embexplorer.core.arrays import normalise_rows


@pytest.fixture(scope="module")
def corpus():
    """60 documents. "stock" has farm contexts until 1930 and bank contexts later; "thing" never changes."""
    rng = np.random.default_rng(0)

    def create_sentence(word, topic):
        context = rng.choice(TOPICS[topic], 20)
        return " ".join([*context[:10], word, *context[10:]]) + "."

    texts = [
        " ".join(
            [
                *(create_sentence("stock", "farm" if index < 30 else "bank") for _ in range(1 + index % 3)),
                create_sentence("thing", "sea"),
            ]
        )
        for index in range(60)
    ]
    metadata = {"year": range(1900, 1960), "side": ["left", "right"] * 30, "series": ["all"] * 60}
    return ee.Corpus.from_texts(texts, metadata=metadata)


@pytest.fixture(scope="module")
def vectors(corpus):
    return ee.SVD(dimensions=8).fit(corpus)


def test_usage_vector_matches_definition():
    corpus = ee.Corpus.from_texts(["a b x c unknown x a", "c x", "x"])
    matrix = np.random.default_rng(0).normal(size=(3, 4))
    space = get_usage_space(create_vectors("abc", matrix), corpus)
    positions, actual = space.embed_uses(space.find_uses("x")[1])
    counts = np.array([2, 1, 2])
    weights = 1e-3 / (1e-3 + counts / 10)
    unit_vectors = normalise_rows(matrix)
    a, b, c = (unit_vectors - np.average(unit_vectors, 0, counts * weights)) * weights[:, None]
    expected = [0.9 * a + b + c + 0.7 * a, 0.6 * a + 0.7 * b + 0.9 * c + a, c]
    assert positions.tolist() == [2, 5, 8]  # the last use has no context
    np.testing.assert_allclose(actual, normalise_rows(np.array(expected)), atol=1e-5)


def test_distance_equals_mean_over_pairs_of_uses_in_different_documents(corpus, vectors):
    space = get_usage_space(vectors, corpus)
    positions, usage_vectors = space.embed_uses(space.find_uses("stock")[1])
    documents = space.find_documents(positions)
    products = usage_vectors @ usage_vectors.T

    def average_products(first, second):
        mask = np.outer(documents // 20 == first, documents // 20 == second) & (
            documents[:, None] != documents
        )
        return products[mask].mean()

    pairs = list(itertools.combinations(range(3), 2))
    expected = [
        average_products(g, g) + average_products(h, h) - 2 * average_products(g, h) for g, h in pairs
    ]
    sizes = np.bincount(documents // 20)
    usage = group_usage(space, positions, build_sampling_units(corpus, np.arange(60) // 20), 3)
    assert [usage.measure_distance(g, h).value for g, h in pairs] == pytest.approx(expected, abs=1e-5)
    assert usage.distance == pytest.approx(
        np.average(expected, weights=[sizes[g] * sizes[h] for g, h in pairs]), abs=1e-5
    )


def test_planted_change_is_detected_and_described(corpus, vectors):
    result = ee.compare_usage(corpus, vectors, "stock, thing", by="year:10", k=3)
    stock, thing = result.words
    assert stock.p == 1 / 1001 and thing.p > 0.05
    assert set(stock.groups[0].distinctive + stock.groups[0].neighbours) <= set(TOPICS["farm"])
    assert set(stock.groups[-1].distinctive + stock.groups[-1].neighbours) <= set(TOPICS["bank"])
    assert stock.groups[1].distance.low < 0.05 < stock.groups[-1].distance.low
    assert (stock.groups[0].uses, stock.groups[0].documents) == (19, 10)
    assert len(result.get_evidence(0).positions) == 19
    assert ee.rank_usage(corpus, vectors, "year:10", k=1).words[0].word == "stock"
    assert ee.compare_usage(corpus, vectors, "stock", by="side").words[0].p > 0.05
    for explanation in result.iter_explanations():
        assert_recomputes(explanation)


def test_imported_and_sparse_vectors_find_the_change(corpus, vectors):
    words = [word for word in vectors.vocabulary if word != "stock"]
    imported = create_vectors([word.upper() for word in words], [vectors[word] for word in words])
    for model in (imported, ee.PPMI().fit(corpus)):
        assert ee.compare_usage(corpus, model, "stock", by="year:30").words[0].p == 1 / 1001


@pytest.mark.parametrize(
    ("word", "options", "message"),
    [
        ("stock", {"by": "year"}, "too rare to compare by year"),
        ("stock", {"by": "series"}, "only one group"),
        ("stock", {"by": "author"}, "no metadata column"),
        ("stock", {"by": "side", "reference": "middle"}, "left, right"),
        ("zebra", {"by": "side"}, "does not occur"),
    ],
)
def test_insufficient_evidence_is_reported(corpus, vectors, word, options, message):
    with pytest.raises(ee.UserError, match=message):
        ee.compare_usage(corpus, vectors, word, **options)


def test_model_without_the_corpus_words_is_rejected(corpus):
    with pytest.raises(ee.UserError, match="vector for no word"):
        ee.find_senses(corpus, create_vectors(["貓"], [[1, 0]]), "stock")


def test_senses_separate_planted_contexts(corpus, vectors):
    result = ee.find_senses(corpus, vectors, "stock", k=4)
    assert result.sizes == [60, 60]
    first_sense = result.clustering.assignments[0]
    assert np.array_equal(result.clustering.assignments == first_sense, result.documents < 30)
    assert set(result.words[first_sense]) <= set(TOPICS["farm"])
    with pytest.raises(ee.UserError, match="from 2 to 9"):
        ee.find_senses(corpus, vectors, "stock", senses=1)


def test_silhouette_matches_definition():
    points = normalise_rows(np.random.default_rng(0).normal(size=(40, 5)))
    clustering = cluster_vectors(points, 3, seed=0)
    distances = 1 - points @ points.T
    silhouettes = []
    for row, cluster in zip(distances, clustering.assignments, strict=True):
        is_own = clustering.assignments == cluster
        own = row[is_own].sum() / (is_own.sum() - 1)
        nearest = min(row[clustering.assignments == other].mean() for other in {0, 1, 2} - {cluster})
        silhouettes.append((nearest - own) / max(own, nearest))
    assert compute_silhouette(points, clustering) == pytest.approx(np.mean(silhouettes))


@pytest.mark.slow
@pytest.mark.parametrize("group_count", [2, 6])
def test_random_groups_of_real_documents_give_calibrated_p_values(group_count):
    corpus = get_default_corpus()
    space = get_usage_space(get_trained_vectors(ee.SVD, get_default_corpus), corpus)
    rng = np.random.default_rng(0)
    extreme_counts = []
    for word in corpus.vocabulary.get_words(np.flatnonzero(space.content_mask)[:1600:2]):
        units = build_sampling_units(corpus, rng.integers(group_count, size=corpus.document_count))
        usage = group_usage(space, space.find_uses(word)[1], units, group_count)
        if len(usage.compared) > 1:
            extreme_counts.append(usage.count_extreme_permutations(seed=1))
    share = np.mean(compute_p_values(np.array(extreme_counts), 1000) < 0.05)
    assert len(extreme_counts) > 700
    assert 0.02 <= share <= 0.08


@pytest.mark.slow
def test_change_planted_in_real_documents_is_detected():
    original = get_default_corpus()
    texts = [original.get_document_text(document) for document in range(original.document_count)]
    texts[::2] = [text.replace(" Navy ", " commerce ") for text in texts[::2]]
    corpus = ee.Corpus.from_texts(texts, metadata={"half": [index % 2 for index in range(len(texts))]})
    vectors = ee.SVD().fit(corpus)
    commerce, peace = ee.compare_usage(corpus, vectors, "commerce, peace", by="half").words
    assert commerce.p < 0.01 and peace.p > 0.05
