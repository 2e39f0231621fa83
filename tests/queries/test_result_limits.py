"""The parameter k, which limits every list of results."""

import pytest

import embexplorer as ee


@pytest.mark.parametrize(
    "run_query",
    [
        lambda corpus, k: ee.PPMI().fit(corpus).neighbours("the", k),
        lambda corpus, k: ee.NGram().fit(corpus).next("the", k),
        lambda corpus, k: ee.passages(corpus, "the", k=k),
        lambda corpus, k: ee.find_collocations(corpus, "the", k).collocates,
        lambda corpus, k: ee.find_phrases(corpus, k, min_phrase_count=2, min_npmi=0).phrases,
    ],
)
def test_zero_returns_all_and_negative_is_refused(run_query):
    corpus = ee.load("example:workers")
    assert len(run_query(corpus, 0)) > len(run_query(corpus, 1)) == 1
    with pytest.raises(ee.UserError, match="k must be >= 0, got -1"):
        run_query(corpus, -1)
