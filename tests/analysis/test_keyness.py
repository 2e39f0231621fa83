"""Key words, collocations and frequencies by group, against reference values and direct computation."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest
from checks import assert_recomputes
from scipy.stats import chi2_contingency
from shared_data import get_shared_path

import embexplorer as ee
from embexplorer.analysis.contingency import ContingencyTable
from embexplorer.analysis.keyness import compute_keyness, count_words
from embexplorer.analysis.statistics import build_sampling_units
from embexplorer.queries.evidence import find_passages
from embexplorer.queries.groups import GroupInputs
from embexplorer.queries.keyness_overview import KeyWordOverviewQuery


@pytest.fixture(scope="module")
def planted_corpus():
    """40 documents. Every one on the left uses "planted", and a single one repeats "burst" 200 times."""
    generator = random.Random(0)
    words = ["".join(letters) for letters in itertools.product("bcdfg", "aeiou")]
    texts = [" ".join(generator.choices(words, k=generator.randint(60, 200))) + "." for _ in range(40)]
    texts[:20] = [f"{text} Planted planted ba." for text in texts[:20]]
    texts[0] += " Burst" + " burst" * 199
    metadata = {"side": ["left"] * 20 + ["right"] * 19 + [""], "year": range(1900, 1940)}
    return ee.Corpus.from_texts(texts, metadata=metadata)


@pytest.fixture(scope="module")
def addresses():
    return ee.load("example:sotu")


@pytest.mark.parametrize(
    ("observed", "expected"),
    [
        ((1, 15_333, 1, 176_663), (2.448757, 3.526202, 0.840269, 1.0954)),
        ((120, 49_880, 60, 149_940), (138.237580, 2.584963, 6.846532, 6.2921)),
        ((30, 9970, 400, 39_600), (-57.864161, -1.736966, -10.224154, 6.5584)),
    ],
)
def test_measures_equal_the_reference_values(observed, expected):
    table = ContingencyTable(*observed)
    assert (table.log_likelihood, table.log_ratio, table.t_score) == pytest.approx(expected[:3], abs=1e-6)
    assert table.log_dice == pytest.approx(expected[3], abs=1e-4)


def test_zero_count_becomes_one_half_in_the_log_ratio_only():
    table = ContingencyTable(8, 992, 0, 2000)
    assert table.log_ratio == pytest.approx(5)
    expected = chi2_contingency([[8, 992], [0, 2000]], correction=False, lambda_="log-likelihood").statistic
    assert table.log_likelihood == pytest.approx(expected)


def test_planted_word_is_significant_and_a_burst_in_one_document_is_not(planted_corpus):
    words = {item.word: item for item in ee.compute_keyness(planted_corpus, "side=left").words}
    assert words["planted"][1:5] == (40, 20, 0, 0)
    assert words["planted"].p == 1 / 1001 and words["planted"].q < 0.05
    assert words["burst"].log_likelihood > words["planted"].log_likelihood
    assert words["burst"].documents == 1 and words["burst"].p > 0.2


def test_p_values_approach_those_of_all_partitions(planted_corpus):
    documents = [Counter(planted_corpus.get_tokens(document)) for document in range(18, 40)]
    result = ee.compute_keyness(
        planted_corpus.select_documents(np.arange(18, 40)), "side=left", permutations=20_000
    )
    size = sum(document.total() for document in documents)
    for item in result.words[:: len(result.words) - 1]:
        total = item.count + item.reference_count
        statistics = []
        for first, second in itertools.combinations(documents, 2):
            count = first[item.word] + second[item.word]
            others = first.total() + second.total() - count
            observed = [[count, others], [total - count, size - total - others]]
            statistics.append(chi2_contingency(observed, correction=False).statistic)
        assert item.p == pytest.approx(np.mean(np.array(statistics) >= statistics[0] - 1e-9), abs=0.015)


def measure_false_positive_share(corpus, target_share, grouping_count):
    generator = np.random.default_rng(0)
    shares = []
    for seed in range(grouping_count):
        groups = (generator.random(corpus.document_count) < target_share).astype(int)
        unit_counts = count_words(corpus, build_sampling_units(corpus, groups), 5)
        shares.append(np.mean(compute_keyness(unit_counts, 200, seed).p_values < 0.05))
    return np.mean(shares)


@pytest.mark.parametrize("target_share", [0.5, 0.15])
def test_random_groups_of_addresses_give_5_percent_false_positives(addresses, target_share):
    assert 0.02 < measure_false_positive_share(addresses, target_share, 10) < 0.08


@pytest.mark.slow
def test_random_groups_of_news_articles_give_5_percent_false_positives():
    corpus = ee.load(get_shared_path("bbc-news.csv.xz"))
    assert 0.02 < measure_false_positive_share(corpus, 0.5, 10) < 0.08


def test_change_planted_in_real_documents_is_detected(addresses):
    texts = [addresses.get_document_text(document)[:6000] for document in range(0, 200, 2)]
    is_changed = np.random.default_rng(0).random(len(texts)) < 0.5
    texts = [
        text.replace(" our ", " their ") if flag else text
        for text, flag in zip(texts, is_changed, strict=True)
    ]
    words = ee.compute_keyness(
        ee.Corpus.from_texts(texts, metadata={"changed": is_changed}), "changed=True"
    ).words
    assert [(item.word, item.p) for item in (words[0], words[-1])] == [("their", 1 / 1001), ("our", 1 / 1001)]


def test_blocks_of_sentences_keep_the_document_counts():
    corpus = ee.Corpus.from_texts(
        ["The cat sat. " * 40, "The dog sat. " * 40], metadata={"pet": ["cat", "dog"]}
    )
    result = ee.compute_keyness(corpus, "pet=cat")
    assert result.words[0][:5] == ("cat", 40, 1, 0, 0)
    assert {item.word: item.p for item in result.words}["the"] == 1
    assert "80 blocks of sentences" in result.notes[0]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["year>=1900"], "the reference is empty"),
        (["side=left", "year<1903"], "3 documents are in both"),
        (["side=up"], "up"),
    ],
)
def test_empty_or_overlapping_sets_are_refused(planted_corpus, rules, message):
    with pytest.raises(ee.UserError, match=message):
        ee.compute_keyness(planted_corpus, *rules)


def test_overview_omits_a_word_of_a_single_document(planted_corpus):
    left, _ = KeyWordOverviewQuery(GroupInputs(planted_corpus, "side")).run().table.rows
    assert left[:2] == ("left", 20) and left[2].startswith("planted")


def test_trend_counts_hits_tokens_and_documents(planted_corpus):
    result = ee.compute_trend(planted_corpus, "planted, absent", by="side")
    left, right, *_ = result.groups
    token_count = planted_corpus.document_bounds[20]
    assert (left.name, left.count, left.tokens, left.documents) == ("left", 40, token_count, 20)
    assert right.per_million == right.low == 0 < right.high < left.low < left.per_million < left.high
    assert left.per_million == pytest.approx(40e6 / token_count)
    assert "1 document has no value" in result.notes[0] and "“absent” does not occur" in result.notes[1]


def test_group_of_one_document_has_no_interval(planted_corpus):
    result = ee.compute_trend(planted_corpus, "ba", by="year")
    assert all(np.isnan(group.high) for group in result.groups)
    assert result.notes == ("40 groups have a single document, and so no interval.",)


def test_social_security_is_counted_in_the_addresses(addresses):
    groups = ee.compute_trend(addresses, "social security", by="year:10").groups
    assert sum(group.count for group in groups) == len(ee.passages(addresses, "social security")) == 222


@pytest.mark.parametrize("settings", [{}, {"window": 2, "min_count": 45, "distance_weighting": "harmonic"}])
def test_collocates_equal_the_matrix_for_a_word_and_for_a_pattern(planted_corpus, settings):
    expected = ee.find_collocations(planted_corpus, "ba", **settings).collocates
    for item in expected[:3]:
        cell = ee.cell(planted_corpus, "ba", item.word, **settings)
        assert (item.count, item.pmi) == pytest.approx((cell.count.value, cell.pmi.value))
    collocates = ee.find_collocations(planted_corpus, "ba*", **settings).collocates
    assert [item.word for item in collocates] == [item.word for item in expected]
    assert np.allclose([item[1:] for item in collocates], [item[1:] for item in expected])


def test_each_collocate_of_a_phrase_has_as_many_passages_as_its_count(planted_corpus):
    result = ee.find_collocations(planted_corpus, "ba (be|ca|do)", k=5)
    for row, item in enumerate(result.collocates):
        assert len(find_passages(result.matrix, result.get_evidence(row))) == item.count > 0


def test_every_explanation_recomputes_its_number(planted_corpus):
    results = [
        ee.compute_keyness(planted_corpus, "side=left", "side=right"),
        ee.find_collocations(planted_corpus, "ba", k=3),
        ee.find_collocations(planted_corpus, "b* ba", k=3),
    ]
    for result in results:
        for row, item in enumerate(result.rows):
            for field in {*item._fields[1:]} - {"documents", "reference_documents"}:
                explanation = result.explain(row, field)
                assert explanation.value == pytest.approx(getattr(item, field))
                assert_recomputes(explanation)
    for explanation in ee.compute_trend(planted_corpus, "ba", by="year:10").iter_explanations():
        assert_recomputes(explanation)
