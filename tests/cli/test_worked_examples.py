"""The figures of the lecture notes that the examples come from."""

import numpy as np
import pytest

from embexplorer.analysis.clusters import find_clusters
from embexplorer.analysis.documents import get_document_vectors
from embexplorer.analysis.layouts import get_default_dimensions, project_by_svd, project_on_contexts
from embexplorer.core.arrays import normalise_rows
from embexplorer.vectors.methods.lsa import count_terms_by_document
from embexplorer.vectors.methods.svd import SVD
from embexplorer.workspace.loading import open_workspace


def to_approximate(expected):
    return pytest.approx(np.array(expected), abs=5.1e-5)


def test_cosines_of_the_count_table(run_cli):
    expected = {
        "cheese": {"bread": 0.8110, "goat": 0.0808, "sheep": 0.0667},
        "bread": {"cheese": 0.8110, "goat": 0, "sheep": 0},
        "goat": {"sheep": 0.8982, "cheese": 0.0808, "bread": 0},
    }
    for word, cosines in expected.items():
        neighbours = run_cli("neighbours", "example:cheese", word)["neighbours"]
        assert [item["word"] for item in neighbours] == list(cosines)
        assert [item["similarity"] for item in neighbours] == to_approximate(list(cosines.values()))


def test_projection_on_two_context_words():
    workspace = open_workspace(["example:cheese"]).train_and_add_model()
    source = workspace.opened
    counts = workspace.get_matrix_inputs().settings.get_counts(source)
    options = workspace.view.map
    arrows = project_on_contexts(
        workspace.vectors, counts, "count", options.x_word, options.y_word
    ).word_coordinates
    assert arrows.tolist() == [[1, 2], [0, 5], [6, 0], [7, 0]]
    cheese, bread, goat, sheep = normalise_rows(arrows)
    assert [cheese @ bread, cheese @ sheep, goat @ sheep] == to_approximate([0.8944, 0.4472, 1])
    factors = SVD(weighting="counts", dimensions=4).fit(source).factors
    assert factors.singular_values == to_approximate([13.6406, 10.2652, 3.6877, 2.2271])


WORDS = {
    "book": ("001100000", 0.1528, -0.2660, 0.0445),
    "dads": ("000001001", 0.2375, 0.3783, -0.0860),
    "dummies": ("010000010", 0.1303, -0.1743, 0.0690),
    "estate": ("000000101", 0.1844, 0.1939, 0.4457),
    "guide": ("100001000", 0.2161, 0.0873, -0.4601),
    "investing": ("111111111", 0.7401, -0.2111, 0.2108),
    "market": ("101000000", 0.1769, -0.2979, -0.2832),
    "real": ("000000101", 0.1844, 0.1939, 0.4457),
    "rich": ("000002001", 0.3631, 0.5885, -0.3412),
    "stock": ("101000010", 0.2502, -0.4156, -0.2844),
    "value": ("000110000", 0.1229, -0.1432, 0.2345),
}
V = np.array(
    [
        [0.3538, 0.2226, 0.3376, 0.2599, 0.2208, 0.4911, 0.2836, 0.2866, 0.4373],
        [-0.3209, -0.1477, -0.4563, -0.2378, -0.1358, 0.5486, 0.0677, -0.3070, 0.4383],
        [-0.4091, 0.1401, -0.1564, 0.2453, 0.2230, -0.5097, 0.5519, -0.0023, 0.3380],
    ]
).T


@pytest.fixture(scope="module")
def titles():
    return open_workspace(["example:book-titles"]).train_and_add_model()


def test_the_book_titles_factors(titles):
    words = titles.vectors.vocabulary.words
    factors = titles.vectors.factors
    assert sorted(words) == list(WORDS)
    counts = count_terms_by_document(titles.opened, 2).values.toarray()
    assert counts.tolist() == [list(map(int, WORDS[word][0])) for word in words]
    assert factors.u == to_approximate([WORDS[word][1:] for word in words])
    assert factors.v == to_approximate(V)
    assert [factors.energy, factors.energy_fractions.sum(), factors.compute_error(3)] == to_approximate(
        [33, 0.7903, 2.6309]
    )
    full_rank = titles.method.replace(dimensions=9).fit(titles.opened).factors
    assert full_rank.singular_values == to_approximate(
        [3.9094, 2.6091, 1.9968, 1.6870, 1.5468, 1.0445, 0.5938, 0.4104, 0.2665]
    )


def test_the_book_titles_map_and_its_clusters(titles):
    vectors = titles.vectors
    projection = project_by_svd(
        vectors, get_document_vectors(titles.opened, vectors), *get_default_dimensions(vectors)
    )
    assert projection.word_coordinates == to_approximate([WORDS[word][2:] for word in vectors.vocabulary])
    assert projection.document_coordinates == to_approximate(V[:, 1:])
    clusters = [
        {
            *vectors.vocabulary.get_words(cluster.word_ids),
            *map(titles.opened.get_document_name, cluster.document_indices),
        }
        for cluster in find_clusters(projection, vectors, 4)
    ]
    assert {"real", "estate", "T7", "T9"} in clusters
    assert {"book", "dummies", "investing", "value", "T2", "T4", "T5", "T8"} in clusters
    assert any({"stock", "market", "T1", "T3"} <= cluster for cluster in clusters)


PPMI = {  # the count, then plain, add-2 and α = 0.75; every other cell is 0 in all three
    ("apricot", "pinch"): (1, 2.2479, 0.5607, 1.9823),
    ("apricot", "sugar"): (1, 2.2479, 0.5607, 1.9823),
    ("pineapple", "pinch"): (1, 2.2479, 0.5607, 1.9823),
    ("pineapple", "sugar"): (1, 2.2479, 0.5607, 1.9823),
    ("digital", "computer"): (2, 1.6630, 0.6159, 1.5436),
    ("digital", "data"): (1, 0, 0, 0),
    ("digital", "result"): (1, 0, 0, 0),
    ("information", "computer"): (1, 0, 0, 0),
    ("information", "data"): (6, 0.5661, 0.5834, 0.7523),
    ("information", "result"): (4, 0.4666, 0.3748, 0.5314),
}


@pytest.mark.parametrize(
    ("variant", "flags", "settings"),
    [(1, [], {}), (2, ["--pmi-add", 2], {"pmi_add": 2}), (3, ["--alpha", 0.75], {"alpha": 0.75})],
)
def test_ppmi_of_nineteen_counts(run_cli, variant, flags, settings):
    workspace = open_workspace(["example:apricot"])
    vectors = workspace.method.replace(**settings).fit(workspace.opened)
    for row in workspace.opened.rows:
        for index, column in enumerate(workspace.opened.columns):
            cell = run_cli("cell", "example:apricot", row, column, *flags)
            expected = PPMI.get((row, column), [0] * 4)
            assert [cell["count"], cell["ppmi"]] == to_approximate([expected[0], expected[variant]])
            assert vectors[row][index] == to_approximate(expected[variant])


def test_pmi_before_clipping_and_smoothed_contexts(run_cli):
    pairs = [("digital", "data"), ("digital", "result"), ("information", "computer")]
    assert [run_cli("cell", "example:apricot", *pair)["pmi"] for pair in pairs] == to_approximate(
        [-0.5594, -0.0740, -0.7965]
    )
    assert run_cli("cell", "example:apricot", "apricot", "data")["pmi"] is None
    workspace = open_workspace(["example:apricot"])
    association = workspace.method.replace(alpha=0.75).get_association(workspace.opened)
    assert association.context_probabilities == to_approximate([0.1715, 0.3238, 0.1265, 0.2516, 0.1265])


def test_an_empty_column_changes_only_add_k(run_cli, tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text(
        ",aardvark,computer,data,pinch,result,sugar\napricot,0,0,0,1,0,1\npineapple,0,0,0,1,0,1\n"
        "digital,0,2,1,0,1,0\ninformation,0,1,6,0,4,0\n"
    )
    empty = run_cli("cell", path, "apricot", "aardvark")
    assert (empty["count"], empty["pmi"], empty["ppmi"]) == (0, None, 0)
    variants = [], ["--alpha", 0.75], ["--pmi-add", 2]
    assert [run_cli("cell", path, "apricot", "pinch", *f)["ppmi"] for f in variants] == to_approximate(
        [2.2479, 1.9823, 0.5218]
    )


def test_john_read_a_book(run_cli):
    assert run_cli("score", "example:john", "JOHN READ A BOOK")["log10"] == pytest.approx(np.log10(1 / 18))
    assert run_cli("score", "example:john", "CHER READ A BOOK")["log10"] is None
    smoothed = run_cli("score", "example:john", "CHER READ A BOOK", "--smoother", "additive")
    assert smoothed["probability"] == pytest.approx(1 / 67200)
    assert [token["token"] for token in smoothed["tokens"]] == ["cher", "read", "a", "book", "</s>"]
