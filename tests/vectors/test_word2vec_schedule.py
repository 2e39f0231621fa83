"""Word2vec's schedule: the chunks between cancellation checks, and the default subsampling."""

import numpy as np
import pytest

import embexplorer as ee
from embexplorer.core.errors import Cancelled
from embexplorer.core.progress import Progress
from embexplorer.vectors.methods import word2vec, word2vec_kernels


@pytest.fixture(scope="module")
def corpus():
    sentences = np.random.default_rng(0).integers(50, size=(300, 9))
    return ee.Corpus.from_texts([" ".join(f"w{word}" for word in sentence) for sentence in sentences])


@pytest.mark.parametrize("method_class", [ee.SkipGram, ee.CBOW])
def test_vectors_do_not_depend_on_chunk_size(method_class, corpus, monkeypatch):
    method = method_class(epochs=2, threads=2)
    expected = method.fit(corpus).matrix
    monkeypatch.setattr(word2vec, "_TOKENS_PER_CHUNK", 3)
    assert np.array_equal(method.fit(corpus).matrix, expected)


def test_cancellation_stops_every_thread_within_one_chunk(corpus, monkeypatch):
    job = Progress()
    chunk_calls = []

    def cancel_job(*arguments):
        chunk_calls.append(arguments)
        job.is_cancelled = True
        return 0.0, 0

    monkeypatch.setattr(word2vec, "_TOKENS_PER_CHUNK", 3)
    monkeypatch.setattr(word2vec_kernels, "train_tokens", cancel_job)
    with job.activate(), pytest.raises(Cancelled):
        ee.SkipGram(threads=2).fit(corpus)
    assert 1 <= len(chunk_calls) <= 2


def test_subsampling_is_stronger_from_ten_million_tokens():
    thresholds = map(word2vec.suggest_subsampling, [20_000, 20_001, 9_999_999, 10_000_000])
    assert list(thresholds) == [1e-2, 1e-3, 1e-3, 1e-4]
