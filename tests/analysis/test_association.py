"""The word embedding association test."""

import itertools
import json
import lzma

import numpy as np
import pytest
from checks import assert_recomputes
from samples import create_vectors
from shared_data import get_shared_path

import embexplorer as ee
from embexplorer.workspace.association_lists import load_association_lists


@pytest.fixture(scope="module")
def published_data(tmp_path_factory):
    path = tmp_path_factory.mktemp("weat") / "weat.vec"
    path.write_bytes(lzma.decompress(get_shared_path("eval/weat.vec.xz").read_bytes()))
    return ee.load_vectors(path), json.loads(get_shared_path("eval/weat-words.json").read_text())


@pytest.fixture(scope="module")
def random_vectors():
    return create_vectors([f"w{index}" for index in range(40)], np.random.default_rng(0).normal(size=(40, 6)))


@pytest.mark.parametrize(
    ("list_names", "statistic", "effect_size", "p"),
    [
        ("flowers insects pleasant_5 unpleasant_5a", 1.4078, 1.5393, 1 / 100_001),
        ("male_names female_names career family", 1.2516, 1.8899, 1 / 12_870),
        ("math arts male_terms female_terms", 0.2255, 0.9664, 292 / 12_870),
    ],
)
def test_published_lists_give_reference_values(published_data, list_names, statistic, effect_size, p):
    vectors, word_lists = published_data
    x, y, a, b = (word_lists[name] for name in list_names.split())
    result = ee.compute_association(vectors, (x, y), (a, b))
    assert result.statistic == pytest.approx(statistic, abs=5e-5)
    assert result.effect_size == pytest.approx(effect_size, abs=5e-5)
    assert result.p == pytest.approx(p)


def test_worked_example_on_unit_circle():
    words = ["a", "b", "x1", "x2", "y1", "y2"]
    vectors = create_vectors(words, [[1, 0], [0, 1], [2, 0], [4, 3], [3, 4], [0, 5]])
    result = ee.compute_association(vectors, ("x1, x2", "y1, y2"), ("a", "b"))
    assert result.scores == pytest.approx({"x1": 1, "x2": 0.2, "y1": -0.2, "y2": -1})
    assert result.statistic == pytest.approx(2.4)
    assert result.effect_size == pytest.approx(1.2 / np.sqrt(2.08 / 3))
    assert result.p == pytest.approx(1 / 6)
    for explanation in result.iter_explanations():
        assert_recomputes(explanation)


def test_lists_of_unequal_length_match_enumeration(random_vectors):
    result = ee.compute_association(random_vectors, ("w0 w1 w2", "w3 w4 w5 w6 w7"), ("w8 w9", "w10"))
    scores = list(result.scores.values())
    statistics = [2 * sum(members) - sum(scores) for members in itertools.combinations(scores, 3)]
    assert result.p == np.mean(np.array(statistics) >= result.statistic - 1e-9)


def test_sampled_p_values_of_both_directions_sum_to_one(random_vectors):
    words = random_vectors.vocabulary.words
    forward = ee.compute_association(random_vectors, (words[:15], words[15:30]), ("w30", "w31"))
    backward = ee.compute_association(random_vectors, (words[15:30], words[:15]), ("w30", "w31"))
    assert not forward.association.is_exact
    assert forward.p + backward.p == pytest.approx(1, abs=0.01)


def test_unknown_words_are_omitted_and_named(random_vectors):
    result = ee.compute_association(random_vectors, ("w0, w1, zebra", "w2, w3"), ("w4", "w5"))
    assert list(result.scores) == ["w0", "w1", "w2", "w3"]
    assert "zebra" in result.notes[0]


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (("w0, zebra", "w2, w3"), "list X must have 2 .* zebra"),
        (("w0, w1", "w1, w3"), "both contain w1"),
        (("", "w1"), "two lists"),
    ],
)
def test_invalid_lists_are_rejected(random_vectors, targets, message):
    with pytest.raises(ee.UserError, match=message):
        ee.compute_association(random_vectors, targets, ("w4", "w5"))


def test_built_in_lists_share_no_word():
    for _, *word_lists in load_association_lists():
        words = ", ".join(word_lists).split(", ")
        assert len(words) == len(set(words))
