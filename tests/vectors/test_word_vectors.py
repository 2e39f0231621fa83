"""Similarity queries and evaluation scores, with gensim as the reference."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from samples import create_vectors
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import embexplorer as ee
from embexplorer.vectors import space

WORDS = [f"w{i}" for i in range(60)]


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    return create_vectors(WORDS, random.standard_normal((60, 5)) * random.uniform(0.1, 9, (60, 1)))


@pytest.fixture(scope="module")
def gensim_vectors(vectors):
    keyed_vectors = pytest.importorskip("gensim.models").KeyedVectors(5)
    keyed_vectors.add_vectors(WORDS, vectors.matrix)
    return keyed_vectors


def draw_word_lists(length, list_count=50):
    random = np.random.default_rng(length)
    return [random.choice(WORDS, length, replace=False).tolist() for _ in range(list_count)]


def assert_same_ranking(actual, expected):
    assert [word for word, _ in actual] == [word for word, _ in expected]
    assert [cosine for _, cosine in actual] == pytest.approx([cosine for _, cosine in expected], abs=1e-5)


def test_queries_match_gensim(vectors, gensim_vectors):
    for a, b, c, d in draw_word_lists(4):
        assert_same_ranking(vectors.neighbours(a), gensim_vectors.most_similar(a))
        assert_same_ranking(vectors.analogy(a, b, c), gensim_vectors.most_similar([b, c], [a]))
        expression = f"{a} + {b}-{c} − {d}"
        assert_same_ranking(vectors.arithmetic(expression), gensim_vectors.most_similar([a, b], [c, d]))
        assert vectors.odd_one_out([a, b, c, d]).odd == gensim_vectors.doesnt_match([a, b, c, d])


def test_word_pair_score_matches_gensim(vectors, gensim_vectors, tmp_path):
    path = tmp_path / "pairs.tsv"
    lines = [f"{a}\t{b.upper()}\t{i % 7}" for i, (a, b) in enumerate(draw_word_lists(2))]
    path.write_text("\n".join(["# a comment", *lines, "w1\tzebra\t3"]))
    _, spearman, unknown_percentage = gensim_vectors.evaluate_word_pairs(path)
    result = ee.evaluate(vectors, path)
    assert (result.score, result.coverage) == pytest.approx((spearman[0], 1 - unknown_percentage / 100))


def test_analogy_score_matches_gensim(vectors, gensim_vectors, tmp_path):
    path = tmp_path / "questions.txt"
    answer_ranks = itertools.cycle([0, 0, 1])
    lines = [
        f"{a} {b} {c} {gensim_vectors.most_similar([b, c], [a])[next(answer_ranks)][0]}"
        for a, b, c in draw_word_lists(3, 300)
    ]
    path.write_text("\n".join([": section", *lines, "w1 w2 w3 zebra"]))
    result = ee.evaluate(vectors, path)
    assert result.score == pytest.approx(gensim_vectors.evaluate_word_analogies(path)[0])
    assert (result.answered, result.questions) == (300, 301)


def test_odd_one_out_score_matches_gensim(vectors, gensim_vectors, tmp_path):
    path = tmp_path / "sets.jsonl"
    word_lists = draw_word_lists(5)
    lines = [json.dumps({"words": words[1:], "outliers": [words[0], "zebra"]}) for words in word_lists]
    path.write_text("\n".join(lines))
    result = ee.evaluate(vectors, path)
    expected = np.mean([gensim_vectors.doesnt_match(words) == words[0] for words in word_lists])
    assert result.score == pytest.approx(expected)
    assert result.coverage == 0.5


@pytest.mark.parametrize(
    ("text", "measure", "is_accuracy"),
    [
        ("w1 w2 3\nw3 w4 1", "Spearman correlation", False),
        ("w1 w2 w3 w4", "analogy accuracy", True),
        ('{"words": ["w1", "w2"], "outliers": ["w3"]}', "odd-one-out accuracy", True),
    ],
)
def test_evaluation_declares_its_measure(vectors, tmp_path, text, measure, is_accuracy):
    path = tmp_path / "questions.txt"
    path.write_text(text)
    result = ee.evaluate(vectors, path)
    assert (result.measure, result.is_accuracy) == (measure, is_accuracy)
    assert list(result.to_json()) == ["measure", "score", "answered", "questions", "coverage"]


def test_duplicate_word_pair_counts_twice(vectors, tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("w1\tw2\t3\nw1\tw2\t3\nw3\tw4\t1\n")
    assert ee.evaluate(vectors, path).questions == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no questions"),
        ("just some prose", "“just some prose” matches no question format"),
        ("a b c d\ne f", "“e f” matches no question format"),
        ('{"words": 3}', 'is not JSON with "words" and "outliers"'),
    ],
)
def test_invalid_evaluation_file_is_rejected(vectors, tmp_path, text, message):
    path = tmp_path / "other.txt"
    path.write_text(text)
    with pytest.raises(ee.UserError, match=rf"other\.txt.*{message}"):
        ee.evaluate(vectors, path)


def test_zero_vector_is_excluded_from_rankings():
    vectors = create_vectors("abcz", [[1, 0], [-1, 0], [-1, 1], [0, 0]])
    assert [neighbour.word for neighbour in vectors.neighbours("a", 0)] == ["c", "b"]
    with pytest.raises(ee.UserError, match="all zeros"):
        vectors.neighbours("z")


def test_degenerate_queries_raise_user_error(vectors):
    with pytest.raises(ee.UserError, match="cancel out"):
        vectors.arithmetic("w1 - w1")
    with pytest.raises(ee.UserError, match="three different words, got 2"):
        vectors.odd_one_out("w1, w2, W1")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sparse_kernel_cosines_match_dense_cosines(dtype, monkeypatch):
    monkeypatch.setattr(space, "_MAX_SCIPY_CELLS", 0)
    # A triangular matrix has rows of every length.
    dense = np.tril(np.random.default_rng(0).uniform(0, 5, (60, 60)), -1).astype(dtype)
    sparse_vectors = replace(create_vectors(WORDS, dense), matrix=csr_array(dense))
    expected = 1 - cdist(dense[1:], dense[[40]], "cosine")[:, 0]
    assert sparse_vectors.compute_cosines(dense[40]) == pytest.approx([0, *expected], abs=1e-6)
