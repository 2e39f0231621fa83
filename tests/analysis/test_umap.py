"""The neighbour graph, the UMAP layout, its regions and its neighbour recall."""

import numpy as np
import pytest
from checks import assert_recomputes
from samples import TOPICS, create_vectors, generate_topic_texts
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from shared_data import get_shared_path
from threadpoolctl import threadpool_limits

import embexplorer as ee
from embexplorer.analysis import neighbour_graph, umap
from embexplorer.analysis.recall import measure_recall
from embexplorer.core.arrays import normalise_rows
from embexplorer.core.errors import Cancelled
from embexplorer.core.parallel import thread_pool
from embexplorer.core.progress import Progress


def generate_clusters(point_count, cluster_count=8, noise=0.3):
    """Return unit vectors, of which point i is in cluster i % `cluster_count`."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(cluster_count, 20))
    points = centres[np.arange(point_count) % cluster_count] + noise * rng.normal(size=(point_count, 20))
    return normalise_rows(points).astype(np.float32)


def map_points(points, seed=1):
    vectors = create_vectors([f"word{index}x" for index in range(len(points))], points)
    return ee.compute_map(vectors, layout="umap", seed=seed)


def rank_by_distance(points, k):
    return np.argsort(cdist(points, points), axis=1)[:, 1 : k + 1]


def compute_purity(coordinates, labels):
    """Return the share of each point's 5 nearest `coordinates` that have its label."""
    return np.mean(labels[rank_by_distance(np.array(list(coordinates)), 5)] == labels[:, None])


def test_exact_neighbours_match_brute_force():
    points = generate_clusters(200, noise=1)
    neighbours = neighbour_graph.find_neighbours(points, 5, np.random.default_rng(0))
    assert np.array_equal(neighbours.indices, rank_by_distance(points, 5))


def test_approximate_neighbours_are_mostly_exact(monkeypatch):
    monkeypatch.setattr(neighbour_graph, "MAX_EXACT_POINTS", 100)
    points = generate_clusters(1000, noise=1)
    indices = neighbour_graph.find_neighbours(points, 10, np.random.default_rng(0)).indices
    assert (indices[:, :, None] == rank_by_distance(points, 10)[:, None]).any(axis=1).mean() > 0.9
    assert (indices != np.arange(1000)[:, None]).all()


def test_largest_cells_are_sorted_and_padded():
    cells = neighbour_graph.find_largest_cells(csr_array(np.float32([[1, 3, 2], [0, 0, 5]])), 2)
    assert cells.similarities.tolist() == [[3, 2], [5, -np.inf]]
    assert cells.indices[0].tolist() == [1, 2]


def test_memberships_meet_the_definition():
    neighbours = neighbour_graph.find_exact_neighbours(generate_clusters(100), np.arange(100), 15)
    weights = umap.compute_memberships(neighbours, 100).toarray()
    assert weights.max(axis=1) == pytest.approx(1)
    assert weights.sum(axis=1) == pytest.approx(4, abs=0.01)


def test_layout_depends_on_the_seed_but_not_on_the_threads(monkeypatch):
    monkeypatch.setattr(neighbour_graph, "MAX_EXACT_POINTS", 100)
    points = generate_clusters(300)
    expected = map_points(points).words
    assert map_points(points, seed=2).words != expected
    monkeypatch.setattr(thread_pool, "CORE_COUNT", 3)
    monkeypatch.setattr(umap, "_CHUNK_SIZE", 1000)
    assert map_points(points).words == expected


def test_clusters_become_the_coarsest_regions():
    result = map_points(generate_clusters(400))
    assert compute_purity(result.words.values(), np.arange(400) % 8) == 1
    assert [len(regions) for regions in result.atlas.levels] == [8, 24]
    for region in result.atlas.levels[0]:
        assert region.size == 50 and len({int(word[4:-1]) % 8 for word in region.words}) == 1


def test_recall_matches_brute_force():
    points = generate_clusters(400, noise=1)
    result = map_points(points)
    near = rank_by_distance(np.array(list(result.words.values())), 20)
    expected = (near[:, :, None] == rank_by_distance(points, 10)[:, None]).any(axis=1).mean()
    assert result.atlas.word_recall.value == pytest.approx(expected) and expected > 0.6
    assert_recomputes(next(result.iter_explanations()))
    random_coordinates = np.random.default_rng(0).normal(size=(400, 2))
    assert measure_recall(points, random_coordinates).value == pytest.approx(20 / 399, abs=0.02)


@pytest.mark.parametrize("points", [np.eye(2), np.ones((3, 1)), np.ones((150, 4)), np.eye(5)])
def test_degenerate_vectors_get_finite_coordinates(points, monkeypatch):
    monkeypatch.setattr(neighbour_graph, "MAX_EXACT_POINTS", 100)
    coordinates = np.array(list(map_points(points).words.values()))
    assert coordinates.shape == (len(points), 2) and np.abs(coordinates).max() < 100


def test_zero_vectors_are_omitted():
    assert list(map_points([[1, 0], [0, 0], [0, 1]]).words) == ["word0x", "word2x"]
    with pytest.raises(ee.UserError, match=r"at least two .* got 1"):
        map_points([[1, 0], [0, 0]])


def test_documents_are_nearest_to_their_own_words():
    corpus = ee.Corpus.from_texts([*generate_topic_texts(90), "?"])
    result = ee.compute_map(ee.SVD().fit(corpus), corpus, "umap")
    words = [word for topic_words in TOPICS.values() for word in topic_words]
    distances = cdist(list(result.documents.values()), [result.words[word] for word in words])
    assert np.array_equal(distances.argmin(axis=1) // 8, np.arange(90) % 3)
    for region in result.atlas.levels[0]:
        assert any(region.words[0] in topic_words for topic_words in TOPICS.values())


def test_snapshot_is_published_on_request_and_cancellation_stops_the_layout():
    class CancellingProgress(Progress):
        is_cancelled = property(lambda self: self.snapshot is not None, lambda self, value: None)

    handle = CancellingProgress()
    handle.is_snapshot_requested = True
    with handle.activate(), pytest.raises(Cancelled):
        map_points(generate_clusters(50))
    assert handle.snapshot.word_coordinates.shape == (50, 2) and handle.fraction < 0.1


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::embexplorer.InputWarning")
def test_news_sections_are_separate():
    corpus = ee.load(get_shared_path("bbc-news.csv.xz"))
    vectors = ee.SVD().fit(corpus)
    for points in ("documents", "both"):
        result = ee.compute_map(vectors, corpus, "umap", points)
        assert compute_purity(result.documents.values(), np.array(corpus.get_metadata_column("label"))) > 0.9


@pytest.mark.slow
def test_document_layout_does_not_depend_on_the_blas_threads():
    corpus = ee.load(get_shared_path("zh-hant-wikipedia.jsonl.xz"))
    layouts = []
    for thread_count in (1, 2):
        with threadpool_limits(thread_count):
            layouts.append(ee.compute_map(ee.SVD().fit(corpus), corpus, "umap", "documents").documents)
    assert layouts[0] == layouts[1]
