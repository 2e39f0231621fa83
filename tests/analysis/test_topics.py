"""Topics, and their shares of each group."""

import numpy as np
import pytest
from checks import assert_recomputes
from samples import TOPICS, generate_topic_texts, get_topic_corpus
from scipy.stats import entropy
from scipy.stats.contingency import crosstab
from shared_data import get_shared_path

import embexplorer as ee
from embexplorer.queries.clusters import SharesQuery
from embexplorer.queries.groups import GroupInputs
from embexplorer.queries.topics import TopicsQuery


def compute_nmi(first, second):
    """Return the mutual information of two labellings, divided by the mean of their entropies."""
    counts = crosstab(first, second).count
    entropy_sum = entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1))
    return 2 * (entropy_sum - entropy(counts.ravel())) / entropy_sum


def test_planted_topics_are_recovered_and_named():
    result = ee.find_topics(get_topic_corpus(), topics=3, k=8)
    assert compute_nmi(result.assignments, np.arange(30) % 3) == pytest.approx(1)
    assert {frozenset(words) for words in result.words} == set(map(frozenset, TOPICS.values()))
    assert {result.assignments[document] for document in result.find_typical_documents(1)} == {1}


def test_shares_count_each_group():
    corpus = get_topic_corpus()
    result = SharesQuery(TopicsQuery(corpus, 3), GroupInputs(corpus, "year:10")).run()
    assert result.group_sizes.tolist() == [5, 10, 10, 5]
    assert result.estimates[result.clusters.assignments[0]].counts.tolist() == [2, 3, 4, 1]
    assert_recomputes(result.explain_share(0, 1))


def test_document_without_distinctive_words_has_no_topic():
    result = ee.find_topics(ee.Corpus.from_texts([*generate_topic_texts(), "The."]), topics=3)
    assert result.assignments[-1] == -1 and result.to_column()[-1] == ""
    assert "1 document has no distinctive word" in result.notes[0]


def test_copies_of_two_documents_form_only_two_topics():
    result = ee.find_topics(ee.Corpus.from_texts(["cow goat", "ship sail"] * 6), topics=4)
    assert result.sizes == [6, 6]
    assert "only 2" in result.notes[0]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["cow goat", "ship sail"], "5 topics need at least 10 documents"),
        (["cow goat"] * 12, "same content words"),
    ],
)
def test_unsuitable_corpus_is_rejected(texts, message):
    with pytest.raises(ee.UserError, match=message):
        ee.find_topics(ee.Corpus.from_texts(texts))


@pytest.mark.slow
@pytest.mark.parametrize("remove_duplicates", [False, True])
def test_five_topics_match_news_sections(remove_duplicates):
    corpus = ee.load(get_shared_path("bbc-news.csv.xz"), remove_duplicates=remove_duplicates)
    labels = corpus.get_metadata_column("label").tolist()
    scores = [compute_nmi(ee.find_topics(corpus, seed=seed).assignments, labels) for seed in range(10)]
    assert min(scores) >= 0.90
