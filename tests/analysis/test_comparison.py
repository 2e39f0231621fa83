"""Comparison of two models by their neighbour lists."""

import numpy as np
import pytest
from checks import assert_recomputes
from samples import create_vectors, generate_topic_texts, get_trained_vectors

import embexplorer as ee


def test_rotated_and_permuted_copy_has_full_overlap():
    random = np.random.default_rng(0)
    words = np.array([f"w{i}" for i in range(120)])
    matrix = random.standard_normal((120, 6))
    rotation = np.linalg.qr(random.standard_normal((6, 6)))[0]
    order = random.permutation(120)[:110]
    comparison = ee.Comparison(
        create_vectors(words.tolist(), matrix),
        create_vectors(words[order].tolist(), matrix[order] @ rotation),
    )
    assert (comparison.shared_word_count, comparison.mean_overlap) == (110, 1)


@pytest.mark.parametrize("method_class", [ee.PPMI, ee.CBOW])
def test_lists_match_neighbours_of_both_models(method_class):
    first = get_trained_vectors(ee.SVD)
    second = get_trained_vectors(method_class)
    lists = ee.Comparison(first, second, k=4).side_by_side("Cow")
    assert dict(lists.first) == pytest.approx(dict(first.neighbours("cow", 4)), abs=1e-6)
    assert dict(lists.second) == pytest.approx(dict(second.neighbours("cow", 4)), abs=1e-6)
    assert lists.overlap == len(dict(lists.first).keys() & dict(lists.second).keys()) / 4
    assert_recomputes(lists.explain())


def test_swapped_words_have_least_overlap():
    swapped_texts = [
        text.replace("cow", "?").replace("coin", "cow").replace("?", "coin")
        for text in generate_topic_texts()
    ]
    swapped_vectors = ee.SVD().fit(ee.Corpus.from_texts(swapped_texts))
    comparison = ee.Comparison(get_trained_vectors(ee.SVD), swapped_vectors, k=7)
    assert {lists.word: lists.overlap for lists in comparison.most_different(2)} == {"cow": 0, "coin": 0}


def test_disjoint_vocabularies_are_rejected():
    comparison = ee.Comparison(get_trained_vectors(ee.SVD), create_vectors("xyz", np.eye(3)))
    with pytest.raises(ee.UserError, match="share fewer than two"):
        comparison.most_different()


def test_unknown_word_error_names_the_model():
    complete = get_trained_vectors(ee.SVD)
    incomplete = create_vectors(["cow", "hay"], np.eye(2))
    with pytest.raises(ee.UnknownWord, match="first model"):
        ee.Comparison(incomplete, complete).side_by_side("ship")
    with pytest.raises(ee.UnknownWord, match="second model"):
        ee.Comparison(complete, incomplete).side_by_side("ship")
