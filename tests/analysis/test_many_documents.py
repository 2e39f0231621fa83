"""The shuffles' uniformity, the suggested groupings of a survey, and the refusal of work that cannot fit."""

import numpy as np
import pytest
from samples import generate_topic_texts
from scipy.stats import chisquare

import embexplorer as ee
from embexplorer.analysis.statistics import iter_permutations
from embexplorer.core import memory
from embexplorer.corpus.metadata.grouping import list_groupings
from embexplorer.queries.filter_choices import list_filter_groupings
from embexplorer.queries.groups import GroupInputs


def test_every_order_is_equally_likely():
    shuffles = np.vstack(list(iter_permutations(np.arange(5), 24_000)))
    _, counts = np.unique(shuffles, axis=0, return_counts=True)
    assert len(counts) == 120 and chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize("heading", ["Respondent ID", "doc_id", "ResponseId", "No.", "問卷編號"])
def test_identifier_column_is_not_the_default_grouping_or_filter(heading):
    metadata = {heading: range(1000, 1040), "Ward ID": ["North", "north"] * 20}
    corpus = ee.Corpus.from_texts(["Good care."] * 40, metadata=metadata)
    assert list_groupings(corpus)[0] == list_filter_groupings(corpus)[0] == "Ward ID"
    assert "“North” and “north” are separate groups" in GroupInputs(corpus).resolve().notes[0]


def test_topics_and_usage_ranking_are_refused_without_memory(monkeypatch):
    texts = generate_topic_texts()
    corpus = ee.Corpus.from_texts(texts, metadata={"side": [index % 2 for index in range(len(texts))]})
    vectors = ee.SVD().fit(corpus)
    monkeypatch.setattr(memory, "get_available_memory", lambda: 100)
    with pytest.raises(ee.UserError, match="Finding the topics would need"):
        ee.find_topics(corpus, topics=2)
    with pytest.raises(ee.UserError, match="Testing the frequent words would need"):
        ee.rank_usage(corpus, vectors, by="side")
