"""Projections, clusters and document search on corpora with known topics."""

import numpy as np
import pytest
from samples import TOPICS, create_vectors, get_mixed_topic_corpus, get_topic_corpus, get_trained_vectors

import embexplorer as ee
from embexplorer.analysis.clusters import find_clusters
from embexplorer.analysis.documents import get_document_vectors
from embexplorer.analysis.layouts import get_default_dimensions, project_by_svd, project_by_tsne
from embexplorer.analysis.projection import Projection
from embexplorer.workspace.methods import METHODS

TOPIC_WORDS = tuple(word for words in TOPICS.values() for word in words)


@pytest.mark.parametrize("method_class", METHODS)
def test_words_and_documents_cluster_by_topic(method_class):
    vectors = get_trained_vectors(method_class, get_mixed_topic_corpus)
    documents = get_document_vectors(get_mixed_topic_corpus(), vectors)
    projection = project_by_svd(vectors, documents, *get_default_dimensions(vectors))
    for cluster in find_clusters(projection, vectors, 3):
        (topic,) = set(cluster.document_indices % 3)
        assert set(vectors.vocabulary.get_words(cluster.word_ids)) == set(list(TOPICS.values())[topic])


@pytest.mark.parametrize("method_class", METHODS)
def test_search_finds_documents_without_query_word(method_class):
    matches = ee.search(get_topic_corpus(), get_trained_vectors(method_class), "anchor", 10)
    assert {match.document for match in matches} == set(range(1, 30, 3))


def test_document_without_known_words_is_not_ranked_or_projected():
    corpus = ee.Corpus.from_texts(["a b a b", "zebra", "b a c c"])
    vectors = ee.PPMI(min_count=2).fit(corpus)
    assert sorted(match.document for match in ee.search(corpus, vectors, "a", 0)) == [0, 2]
    projection = project_by_svd(vectors, get_document_vectors(corpus, vectors), 1, 2)
    assert np.isnan(projection.document_coordinates[1]).all()


def test_short_y_label_abbreviates_y_axis_label():
    projection = project_by_svd(get_trained_vectors(ee.SVD), None, 1, 2)
    assert projection.axis_labels[1] == f"{projection.short_y_label} of the variance"


@pytest.mark.parametrize("word_count", [2, 3, 5])
def test_tsne_handles_few_points(word_count):
    vectors = create_vectors("abcde", [[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 1, 0.1], [0, 1, 0.1]])
    coordinates = project_by_tsne(vectors, tuple("abcde"[:word_count])).word_coordinates
    assert np.isfinite(coordinates[:word_count]).all()
    assert np.isnan(coordinates[word_count:]).all()
    assert np.linalg.norm(coordinates[1:word_count] - coordinates[0], axis=1).argmin() == 0


def test_tsne_nearest_point_is_in_same_topic():
    vectors = get_trained_vectors(ee.SVD)
    ids = [vectors.vocabulary.ids[word] for word in TOPIC_WORDS]
    coordinates = project_by_tsne(vectors, TOPIC_WORDS).word_coordinates[ids]
    nearest = np.linalg.norm(coordinates[:, None] - coordinates, axis=2).argsort(axis=1)[:, 1]
    assert (nearest // 8 == np.arange(24) // 8).all()


def test_alignment_inverts_reflection():
    points = np.random.default_rng(0).standard_normal((9, 2))
    reference = Projection(points, ("", ""), np.arange(9))
    reflected = Projection(points @ [[0.6, 0.8], [0.8, -0.6]], ("", ""), np.arange(9))
    assert reflected.align_to(reference).word_coordinates == pytest.approx(points)
