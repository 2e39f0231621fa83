"""The contract of every method, and of every learned method."""

import copy

import numpy as np
import pytest
from samples import (
    TOPICS,
    TWENTY_SENTENCES,
    generate_topic_texts,
    get_mixed_topic_corpus,
    get_topic_corpus,
    get_trained_vectors,
)

import embexplorer as ee
from embexplorer.core import memory
from embexplorer.core.errors import Cancelled
from embexplorer.core.progress import Progress
from embexplorer.core.settings import get_specs
from embexplorer.vectors.methods import word2vec_kernels
from embexplorer.vectors.methods.word2vec import require_word2vec
from embexplorer.workspace.methods import METHODS, deserialise_method

LEARNED_METHODS = [ee.SkipGram, ee.CBOW, ee.GloVe, ee.Neural, ee.Transformer]
every_method = pytest.mark.parametrize("method_class", METHODS)
every_learned_method = pytest.mark.parametrize("method_class", LEARNED_METHODS)
every_word2vec_method = pytest.mark.parametrize("method_class", [ee.SkipGram, ee.CBOW])


def get_dense_matrix(vectors):
    return vectors.get_rows(slice(None))


class TriggeredProgress(Progress):
    """Sets its attribute `flag_name` to True when training is more than 30 % complete."""

    def __init__(self, flag_name):
        self.flag_name = flag_name
        super().__init__()

    def __setattr__(self, name, value):
        vars(self)[name] = value
        if name == "fraction" and (value or 0) > 0.3 and self.stage.startswith("Training"):
            vars(self)[self.flag_name] = True


@every_method
def test_method_has_metadata_and_returns_resolved_settings(method_class):
    vectors = get_trained_vectors(method_class)
    assert method_class.name and method_class.title and method_class.summary
    assert all(spec.help.endswith(".") for spec in get_specs(method_class))
    assert not method_class().is_resolved
    assert vectors.method.is_resolved
    assert vectors.method == method_class().resolve(get_topic_corpus())
    assert deserialise_method(vectors.method.to_json()) == vectors.method
    assert get_dense_matrix(vectors).shape == (25, vectors.dimensions)
    assert np.isfinite(get_dense_matrix(vectors)).all()


@every_method
def test_declared_capabilities_match_result(method_class):
    corpus = get_topic_corpus()
    vectors = get_trained_vectors(method_class)
    method = vectors.method
    assert method.is_learned == (vectors.history is not None) == (method_class in LEARNED_METHODS)
    assert (vectors.language_model is not None) == (method_class in (ee.Neural, ee.Transformer))
    assert method.has_ppmi_vectors == (method_class is ee.PPMI)
    assert method.has_document_columns == vectors.has_document_factors == (method_class is ee.LSA)
    assert method.get_vocabularies(corpus)[0].words == vectors.vocabulary.words
    assert vectors.is_trained_on(corpus)
    assert not vectors.is_trained_on(get_mixed_topic_corpus())
    matrix = method.get_decomposed_matrix(corpus)
    assert (matrix is None) == (vectors.factors is None)
    if matrix is not None:
        assert method.count_factor_columns(corpus) == len(matrix.columns) == len(vectors.factors.v)


@every_method
def test_held_out_text_affects_only_methods_that_use_it(method_class):
    vectors = method_class().fit(get_topic_corpus(), get_mixed_topic_corpus())
    baseline = get_trained_vectors(method_class)
    is_unchanged = vectors.notes == baseline.notes and np.array_equal(
        get_dense_matrix(vectors), get_dense_matrix(baseline)
    )
    assert is_unchanged != method_class.uses_held_out


@every_method
def test_count_table_is_accepted_unless_method_requires_text(method_class):
    table = ee.load("example:apricot")
    assert method_class().supports(table) == (method_class in (ee.Counts, ee.PPMI, ee.SVD, ee.LSA))
    if method_class.requires_text:
        with pytest.raises(ee.UserError, match=f"{method_class.title} needs running text"):
            method_class().fit(table)
    else:
        assert list(method_class().fit(table).vocabulary) == list(table.rows)


def test_require_word2vec_rejects_other_methods():
    assert require_word2vec(ee.CBOW(window=2)) == ee.CBOW(window=2)
    with pytest.raises(ee.UserError, match="needs skipgram or cbow, not glove"):
        require_word2vec(ee.GloVe())


@every_method
def test_nearest_neighbour_is_in_same_topic(method_class):
    vectors = get_trained_vectors(method_class, get_mixed_topic_corpus)
    for words in TOPICS.values():
        for word in words:
            assert vectors.neighbours(word)[0].word in words


def test_neighbour_cache_survives_mutation_of_results_and_deep_copy():
    vectors = ee.SVD().fit(get_mixed_topic_corpus())
    word = vectors.vocabulary.words[0]
    vectors.neighbours(word, 5).clear()
    vectors.neighbours(word, 0).clear()
    all_neighbours = copy.deepcopy(vectors).neighbours(word, 0)
    assert len(all_neighbours) == len(vectors) - 1
    assert vectors.neighbours(word, 5) == all_neighbours[:5]
    assert vectors.neighbours(word, 0) == all_neighbours


@every_method
def test_twenty_sentences_give_expected_neighbours(method_class):
    corpus = ee.Corpus.from_texts(TWENTY_SENTENCES.replace("\n", " ").split(". "))
    vectors = method_class().fit(corpus)
    expected = {"cat": "dog", "tea": "coffee", "car": "truck"}
    assert corpus.sentence_count == 20
    assert {word: vectors.neighbours(word)[0].word for word in expected} == expected


@every_method
def test_same_seed_gives_identical_bytes_on_two_threads(method_class):
    def train_to_bytes(seed):
        method = method_class.from_values({"seed": seed, "threads": 2, "epochs": 2})
        return get_dense_matrix(method.fit(ee.Corpus.from_texts(generate_topic_texts(60, 20)))).tobytes()

    assert train_to_bytes(1) == train_to_bytes(1)
    assert (train_to_bytes(1) != train_to_bytes(2)) == method_class.is_learned


def test_glove_with_parallel_blocks_is_deterministic():
    text = " ".join(f"w{i}" for i in np.random.default_rng(0).integers(4000, size=20_000))
    method = ee.GloVe(epochs=2, dimensions=8, min_count=1)
    first, second = (method.fit(ee.Corpus.from_texts([text])) for _ in range(2))
    assert first.matrix.tobytes() == second.matrix.tobytes()


@every_method
@pytest.mark.parametrize(
    "text", ["word", "word word", "One short sentence.", "a. b. c.", "a b. c d. e f g h."]
)
def test_minimal_text_gives_finite_vectors_or_user_error(method_class, text):
    try:
        vectors = method_class().fit(ee.Corpus.from_texts(text))
        neighbours = vectors.neighbours(vectors.vocabulary.words[0])
    except ee.UserError as error:
        assert "text" in str(error)
    else:
        assert np.isfinite(get_dense_matrix(vectors)).all()
        assert all(-1 <= neighbour.similarity <= 1 for neighbour in neighbours)


@every_method
def test_min_count_that_excludes_every_word_suggests_valid_value(method_class):
    with pytest.raises(ee.UserError, match=r"--min-count\): 1 works"):
        method_class(min_count=10_000).fit(get_topic_corpus())


@pytest.mark.parametrize("method_class", [ee.SVD, ee.LSA])
def test_dimensions_are_limited_to_matrix_rank(method_class):
    corpus = ee.load("example:john")
    vectors = method_class(dimensions=300).fit(corpus)
    matrix = vectors.method.get_decomposed_matrix(corpus)
    assert vectors.dimensions == np.linalg.matrix_rank(matrix.values.toarray())
    assert vectors.notes == (f"Dimensions cut to {vectors.dimensions}, the rank of the matrix.",)


@every_word2vec_method
@pytest.mark.parametrize("thread_count", [1, 2])
def test_every_token_of_long_sentence_is_trained_on(method_class, thread_count, monkeypatch):
    corpus = ee.Corpus.from_texts([" ".join(f"w{i}" for i in range(30_000))])
    prediction_counts = []
    train_tokens = word2vec_kernels.train_tokens

    def record_predictions(*arguments):
        loss, prediction_count = train_tokens(*arguments)
        prediction_counts.append(prediction_count)
        return loss, prediction_count

    monkeypatch.setattr(word2vec_kernels, "train_tokens", record_predictions)
    method_class(epochs=1, window=1, subsampling=0, threads=thread_count, dimensions=8).fit(corpus)
    assert corpus.sentence_count == 1
    # At each shard boundary, skip-gram loses one pair in each direction.
    shard_count = len(prediction_counts)
    expected = 30_000 if method_class.averages_context else 2 * (30_000 - shard_count)
    assert sum(prediction_counts) == expected


@every_learned_method
def test_loss_decreases(method_class):
    vectors = get_trained_vectors(method_class)
    assert vectors.history.losses[-1] < vectors.history.losses[0]
    assert vectors.history.epochs[-1] == vectors.method.epochs


@every_word2vec_method
def test_mean_loss_keeps_precision_over_long_run(method_class):
    """With a negligible learning rate, each of the six targets contributes ln 2."""
    corpus = ee.Corpus.from_texts(["a b c d e f g h " * 40_000])
    method = method_class(epochs=2, learning_rate=1e-6, subsampling=0, threads=1, dimensions=64)
    losses = method.fit(corpus).history.losses
    assert losses == pytest.approx([6 * np.log(2)] * len(losses), rel=1e-3)


@every_learned_method
def test_divergence_raises_user_error(method_class):
    with pytest.raises(ee.UserError, match=r"diverged.*--learning-rate"):
        method_class(learning_rate=1000).fit(get_topic_corpus())


@every_learned_method
def test_stop_request_returns_partly_trained_vectors(method_class):
    with TriggeredProgress("is_stop_requested").activate():
        vectors = method_class(epochs=10).fit(get_topic_corpus())
    assert 3 <= vectors.history.epochs[-1] < 5
    assert "Stopped by hand" in vectors.notes[-1]


@every_learned_method
def test_cancellation_raises_cancelled(method_class):
    with pytest.raises(Cancelled), TriggeredProgress("is_cancelled").activate():
        method_class(epochs=10).fit(get_topic_corpus())


@every_learned_method
def test_snapshots_do_not_affect_result(method_class):
    handle = TriggeredProgress("is_snapshot_requested")
    with handle.activate():
        vectors = method_class().fit(get_topic_corpus())
    assert handle.snapshot.history.losses
    assert not np.shares_memory(handle.snapshot.matrix, vectors.matrix)
    assert np.array_equal(vectors.matrix, get_trained_vectors(method_class).matrix)


@every_learned_method
def test_run_that_exceeds_memory_is_rejected_with_estimate(method_class, monkeypatch):
    corpus = get_topic_corpus()
    monkeypatch.setattr(memory, "get_available_memory", lambda: 10**5)
    with pytest.raises(ee.UserError, match=r"would need about [\d.,]+ [kMG]B"):
        method_class(dimensions=2000).fit(corpus)
