"""Bootstrap stability of nearest neighbours."""

import gc
import weakref

import numpy as np
import pytest
from samples import (
    TOPICS,
    TWENTY_SENTENCES,
    create_vectors,
    get_mixed_topic_corpus,
    get_topic_corpus,
    get_trained_vectors,
)

import embexplorer as ee
from embexplorer.analysis import stability as stability_module
from embexplorer.analysis.stability import resample_corpus
from embexplorer.core.errors import Cancelled
from embexplorer.core.progress import Progress
from embexplorer.workspace.methods import METHODS


@pytest.mark.parametrize("method_class", METHODS)
def test_stability_lists_neighbours_of_original_model(method_class):
    vectors = get_trained_vectors(method_class, get_mixed_topic_corpus)
    results = ee.stability(get_mixed_topic_corpus(), vectors, "cow", k=8, rounds=2)
    assert [(result.word, result.similarity) for result in results] == vectors.neighbours("cow", 8)
    assert sum(result.stays for result in results if result.word in TOPICS["farm"]) >= 12


def test_topic_neighbours_are_stable_and_others_are_not():
    results = ee.stability(get_topic_corpus(), get_trained_vectors(ee.SVD), "cow", k=10)
    assert {result.stays for result in results if result.word in TOPICS["farm"]} == {10}
    assert min(result.stays for result in results) < 6


def test_samples_are_freed_and_models_are_reused(monkeypatch):
    corpus = ee.Corpus.from_texts([TWENTY_SENTENCES])
    sample_references = []

    def record_sample(*arguments):
        sample = resample_corpus(*arguments)
        sample_references.append(weakref.ref(sample))
        assert sample.sentence_count == 20
        assert set(sample.iter_sentences()) < set(corpus.iter_sentences())
        return sample

    monkeypatch.setattr(stability_module, "resample_corpus", record_sample)
    vectors = ee.SVD().fit(corpus)
    assert ee.stability(corpus, vectors, "cat")[0].word == "dog"
    assert ee.stability(corpus, vectors, "tea")
    gc.collect()
    assert [reference() for reference in sample_references] == [None] * 10


def test_cancellation_propagates_into_a_round(monkeypatch):
    vectors = ee.SkipGram().fit(get_topic_corpus())
    handle = Progress()

    def cancel_and_resample(*arguments):
        handle.is_cancelled = True
        return resample_corpus(*arguments)

    monkeypatch.setattr(stability_module, "resample_corpus", cancel_and_resample)
    with pytest.raises(Cancelled), handle.activate():
        ee.stability(get_topic_corpus(), vectors, "cow", rounds=1)


def test_imported_vectors_are_rejected():
    with pytest.raises(ee.UserError, match="trained on"):
        ee.stability(get_topic_corpus(), create_vectors(["cow", "hay"], np.eye(2)), "cow")


def test_zero_rounds_are_rejected():
    with pytest.raises(ee.UserError, match="at least one round, got rounds=0"):
        ee.stability(get_topic_corpus(), get_trained_vectors(ee.SVD), "cow", rounds=0)
