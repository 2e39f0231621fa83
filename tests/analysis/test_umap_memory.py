"""UMAP's memory estimate."""

import tracemalloc

import numpy as np
import pytest
from samples import generate_topic_texts

import embexplorer as ee
from embexplorer.analysis import atlas, umap
from embexplorer.core import memory
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.vocabulary import Vocabulary


def test_umap_is_refused_without_memory(monkeypatch):
    vectors = ee.SVD().fit(ee.Corpus.from_texts(generate_topic_texts()))
    monkeypatch.setattr(memory, "get_available_memory", lambda: 10_000)
    with pytest.raises(ee.UserError, match="Laying out by UMAP would need"):
        ee.compute_map(vectors, layout="umap")


def generate_inputs(word_count, document_count, dimensions):
    rng = np.random.default_rng(0)
    words = np.array([f"w{index}" for index in range(word_count)])
    matrix = rng.standard_normal((word_count, dimensions), np.float32)
    vectors = ee.WordVectors(Lookup(Vocabulary(words.tolist(), np.zeros(word_count))), matrix)
    texts = [" ".join(row) for row in rng.choice(words, (document_count, 20)).tolist()]
    return vectors, ee.Corpus.from_texts(texts) if texts else None


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(60_000, 0, 10), (15_000, 0, 300), (3000, 30_000, 50)], ids=str)
def test_estimate_bounds_the_peak_within_a_factor_of_two(shape, monkeypatch):
    monkeypatch.setattr(umap, "EPOCH_COUNT", 2)
    monkeypatch.setattr("embexplorer.core.parallel.thread_pool.CORE_COUNT", 2)
    atlas.project_by_umap(*generate_inputs(100, 100, 10), True, 1)  # imports modules and loads kernels
    vectors, corpus = generate_inputs(*shape)
    tracemalloc.start()
    try:
        atlas.project_by_umap(vectors, corpus, True, 1)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes <= atlas.estimate_umap_memory(vectors, corpus, True) <= 2 * peak_bytes
