"""Sampling units, permutations, q-values and intervals."""

import numpy as np
import pytest
from scipy import stats

from embexplorer.analysis.statistics import (
    build_sampling_units,
    compute_q_values,
    count_extreme,
    estimate_rates,
    iter_permutations,
)
from embexplorer.corpus.corpus import Corpus


def test_units_are_the_included_documents():
    corpus = Corpus.from_texts([f"One two. Three {index}." for index in range(30)])
    units = build_sampling_units(corpus, np.arange(30) % 3 - 1)
    assert (len(units), units.is_blocks, units.notes) == (20, False, ())
    positions = np.array([0, 4, 7, 8, 12])
    assert units.find_units(positions).tolist() == [-1, 0, 0, 1, -1]
    assert units.count_positions(positions)[:3].tolist() == [2, 1, 0]


def test_fewer_than_20_documents_are_divided_into_blocks_of_sentences():
    corpus = Corpus.from_texts(["The cat sat. " * 251, "Skip this.", "A dog ran. " * 50, "Short."])
    units = build_sampling_units(corpus, np.array([0, -1, 1, 1]))
    assert np.bincount(units.documents, units.sizes).tolist() == [753, 0, 150, 1]
    assert np.isin(units.starts, corpus.sentence_bounds).all()
    assert (units.starts[1:] >= units.ends[:-1]).all()
    assert "only 3 documents, the sampling units are 100 blocks" in units.notes[0]


def test_permutations_are_seeded_and_independent_of_the_batch_size():
    labels = np.arange(12) % 3
    permutations = np.vstack(list(iter_permutations(labels, 50, batch_size=7)))
    assert (permutations == np.vstack(list(iter_permutations(labels, 50)))).all()
    assert (np.sort(permutations) == np.sort(labels)).all()
    assert len(np.unique(permutations, axis=0)) > 45


def test_a_statistic_that_differs_by_rounding_is_a_tie():
    assert count_extreme(np.array([0.3, 0.29, 0.4]), 0.1 + 0.2) == 2


def test_q_values_equal_scipy_and_ignore_nan():
    p_values = np.random.default_rng(0).random(200).round(2) ** 3
    q_values = compute_q_values(np.append(np.nan, p_values))
    assert np.isnan(q_values[0])
    assert q_values[1:] == pytest.approx(stats.false_discovery_control(p_values))


def test_share_of_independent_units_has_the_clopper_pearson_interval():
    counts = (np.arange(2000) < 300).astype(int)
    estimates = estimate_rates(counts, np.ones(2000), np.zeros(2000, int), 1, is_share=True)
    expected = stats.binomtest(300, 2000).proportion_ci()
    assert (estimates.low[0], estimates.high[0]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("unit_count", [10, 50])
def test_interval_covers_the_true_rate_of_bursty_counts(unit_count):
    generator = np.random.default_rng(0)
    groups = np.repeat(np.arange(1000), unit_count)
    sizes = generator.integers(1000, 9000, len(groups))
    counts = generator.poisson(sizes * 1e-3 * generator.gamma(0.7, 1 / 0.7, len(groups)))
    estimates = estimate_rates(counts, sizes, groups, 1000)
    assert 0.92 < np.mean((estimates.low <= 1e-3) & (estimates.high >= 1e-3)) < 0.99


def test_zero_count_has_an_upper_limit_and_a_single_unit_has_no_interval():
    estimates = estimate_rates(np.array([0, 0, 0, 5]), np.full(4, 100), np.array([0, 0, 0, 1]), 3)
    assert estimates.low[0] == 0 < estimates.high[0]
    assert np.isnan([*estimates.low[1:], *estimates.high[1:], estimates.rates[2]]).all()
