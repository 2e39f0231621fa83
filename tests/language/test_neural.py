"""The neural language model, its training, and mixtures."""

import json

import numpy as np
import pytest
from checks import assert_recomputes

from embexplorer.core.errors import Cancelled, UserError
from embexplorer.core.progress import Progress
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.mixture import Mixture
from embexplorer.language.neural.batches import BatchSampler
from embexplorer.language.neural.initialisation import initialise_vectors
from embexplorer.language.neural.input_product import SharedInputProduct
from embexplorer.language.neural.method import Neural
from embexplorer.language.neural.model import NeuralModel
from embexplorer.language.neural.network import Batch, Network
from embexplorer.language.ngram.model import NGram
from embexplorer.language.perplexity_table import build_perplexity_table, split_corpus
from embexplorer.language.sampled_softmax import compute_sampled_loss
from embexplorer.language.training_data import build_tokeniser, build_training_stream

TEXT = "the cat eats hay\nthe zebra greets guest1 and the cow eats grass"


@pytest.fixture(scope="module")
def neural_model(synthetic_corpus):
    return Neural().fit_model(synthetic_corpus)


@pytest.mark.parametrize("shares_inputs", [False, True])
def test_gradient_matches_finite_differences(shares_inputs):
    rng = np.random.default_rng(0)
    initial_arrays = Network.from_unigram_counts(np.ones(7), 2, 3, 4, rng).to_arrays()
    network = Network(**{name: rng.normal(size=array.shape) for name, array in initial_arrays.items()})
    batch = Batch(
        contexts=np.array([[7, 7], [3, 7], [3, 0], [1, 7], [4, 0]], np.int32),
        targets=np.array([0, 1, 2, 6, 1]),
        negative_samples=np.array([0, 2, 5]),
        log_sample_probabilities=np.log([1, 0.5, 0.2]),
        input_mask=np.where(rng.random((5, 6)) < 0.8, 2.0, 0.0),
        output_mask=np.where(rng.random((5, 3)) < 0.8, 2.0, 0.0),
        shares_inputs=shares_inputs,
    )
    gradients = network.compute_gradients(batch)
    for name, weights in network.to_arrays().items():
        gradient = gradients.values.to_arrays()[name]
        if name in ("vectors", "biases"):
            sparse_rows = gradient
            gradient = np.zeros_like(weights)
            np.add.at(gradient, gradients.ids[: len(sparse_rows)], sparse_rows)
        for index in np.ndindex(weights.shape):
            losses = []
            for change in (1e-6, -2e-6, 1e-6):
                weights[index] += change
                losses.append(network.compute_gradients(batch).loss)
            assert gradient[index] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-5)


def test_target_weights_change_the_derivatives_but_not_the_loss():
    # The target's exponential is 2, or 8 with its weight, and those of the samples are 1 and 3.
    result = compute_sampled_loss(np.log([2.0]), np.log([[1.0], [3.0]]), np.array([9]), np.array([0, 1]), 4.0)
    assert result.loss == pytest.approx(np.log(6 / 2))
    assert result.d_target_logits == pytest.approx([8 / 12 - 1])
    assert result.d_sample_logits.ravel() == pytest.approx([1 / 12, 3 / 12])


def test_shared_inputs_give_the_same_product():
    rng = np.random.default_rng(0)
    vectors, weights = rng.normal(size=(9, 3)), rng.normal(size=(12, 5))
    contexts = rng.integers([2, 9, 5, 1], size=(20, 4))
    product = SharedInputProduct(vectors, weights, contexts, np.ones((20, 12)))
    assert product.values == pytest.approx(vectors[contexts].reshape(20, 12) @ weights)


def test_negative_samples_estimate_a_sum_over_the_vocabulary():
    corpus = Corpus.from_texts(" ".join(f"w{rank}" for rank in np.random.default_rng(0).zipf(1.2, 8000)))
    tokeniser = build_tokeniser(corpus, 1)
    sampler = BatchSampler(tokeniser, build_training_stream(corpus, 1), 2, 4, 0.1, 0)
    batches = [shard for shards in sampler.iter_epoch() for shard in shards]
    assert sum(len(batch.targets) for batch in batches) == 8001
    assert all(len(set(batch.negative_samples)) == 512 < tokeniser.size for batch in batches)
    size_estimates = [np.exp(-batch.log_sample_probabilities).sum() for batch in batches]
    assert np.mean(size_estimates) == pytest.approx(tokeniser.size, rel=0.01)


def test_model_learns_next_words_and_word_similarity(neural_model):
    assert neural_model.next("the dog", 1)[0].word == "eats"
    assert neural_model.next("the baker", 1)[0].word == "greets"
    assert {word for word, _ in neural_model.vectors.neighbours("cat", 3)} == {"dog", "goat", "cow"}


@pytest.mark.parametrize("dimensions", [16, 400])  # below and above the rank of the bigram matrix
def test_large_corpus_training_is_reproducible_and_learns(synthetic_corpus, monkeypatch, dimensions):
    monkeypatch.setattr("embexplorer.language.neural.method._LARGE_TOKEN_COUNT", 0)
    monkeypatch.setattr("embexplorer.language.neural.batches._LARGE_SHARD_SIZE", 16)
    method = Neural(dimensions=dimensions, hidden=32, epochs=6, learning_rate=0.02, dropout=0.1)
    model = method.fit_model(synthetic_corpus)
    assert model.next("the dog", 1)[0].word == "eats"
    assert np.array_equal(model.network.vectors, method.fit_model(synthetic_corpus).network.vectors)


def test_initial_vectors_are_similar_for_words_with_the_same_neighbours():
    stream = np.tile(np.array([0, 1, 3, 0, 2, 3, 4, 5], np.int32), 5)
    vectors = np.random.default_rng(0).normal(0, 0.05, (6, 4)).astype(np.float32)
    initialise_vectors(vectors, stream)
    distances = np.linalg.norm(vectors - vectors[1], axis=1)
    assert 0 < 5 * distances[2] < distances[[0, 3, 4, 5]].min()


def test_unk_is_predicted_in_the_contexts_of_rare_words(neural_model, synthetic_corpus):
    assert "<unk>" not in synthetic_corpus.vocabulary
    after_greets = dict(neural_model.next("the baker greets", 0))["<unk>"]
    after_eats = dict(neural_model.next("the cat eats", 0))["<unk>"]
    assert 0.02 < after_greets < 0.3
    assert after_eats < after_greets / 5


def test_distributions_are_normalised_and_match_explanations(neural_model, synthetic_corpus):
    for model in (neural_model, Mixture.of(neural_model, NGram().fit(synthetic_corpus))):
        assert_recomputes(model.explain_perplexity(TEXT))
        for position, token in enumerate(model.score(TEXT).tokens):
            distribution = model.compute_distribution(model.get_history(TEXT, position))
            explanation = model.explain(TEXT, position)
            assert distribution.sum() == pytest.approx(1, abs=1e-12)
            assert explanation.value == pytest.approx(token.probability, rel=1e-5)
            assert explanation.is_probability
        assert all(model.generate(3))
        assert "only n-gram models" in model.get_arpa_error()


def test_training_is_reproducible_for_one_seed(synthetic_corpus):
    def train_weights(seed):
        network = Neural(epochs=1, seed=seed).fit_model(synthetic_corpus).network
        return [array.tobytes() for array in network.to_arrays().values()]

    assert train_weights(1) == train_weights(1) != train_weights(2)


def test_training_keeps_the_best_epoch(john_corpus):
    held_out = Corpus.from_texts("cher read dick\na book read by john")
    vectors = Neural(epochs=60, decay=0).fit(john_corpus, held_out)
    model = vectors.language_model
    perplexities = [epoch.held_out_perplexity for epoch in model.epochs]
    assert model.perplexity(held_out).perplexity == min(perplexities) < perplexities[-1]
    assert np.array_equal(vectors["read"], model.network.vectors[0])


@pytest.mark.parametrize("text", ["one", "a b c d", "a b\na b", "<unk>"])
def test_training_accepts_minimal_corpora(text):
    model = Neural().fit_model(Corpus.from_texts(text))
    assert np.isfinite(model.score("a zebra").log10)
    assert "too little text" in model.notes[0]


def test_stop_returns_a_model_and_cancel_raises(synthetic_corpus):
    progress = Progress()
    progress.is_stop_requested = True
    progress.is_snapshot_requested = True
    with progress.activate():
        model = Neural().fit_model(synthetic_corpus)
    assert [epoch.held_out_perplexity for epoch in model.epochs] == [None]
    assert "Stopped" in model.notes[-1]
    assert progress.snapshot.neighbours("cat")
    progress.is_cancelled = True
    with progress.activate(), pytest.raises(Cancelled):
        Neural().fit(synthetic_corpus)


def test_divergence_raises_user_error(synthetic_corpus):
    with pytest.raises(UserError, match="--learning-rate"):
        Neural(learning_rate=100).fit(synthetic_corpus)


def test_insufficient_memory_raises_user_error(synthetic_corpus, monkeypatch):
    monkeypatch.setattr("embexplorer.core.memory.get_available_memory", lambda: 10**8)
    with pytest.raises(UserError, match="GB of memory"):
        Neural(dimensions=2000, context=50).fit(synthetic_corpus)


def test_serialisation_round_trips(neural_model):
    data, arrays = neural_model.serialise()
    restored = NeuralModel.deserialise(json.loads(json.dumps(data)), arrays, neural_model.vectors)
    assert restored.score(TEXT) == neural_model.score(TEXT)
    assert (restored.epochs, restored.notes) == (neural_model.epochs, neural_model.notes)
    assert restored.get_word_vectors().language_model is restored


def test_deserialisation_rejects_damaged_arrays(neural_model):
    data, arrays = neural_model.serialise()
    for name, array in arrays.items():
        for damaged in (array[1:], array * np.float32("nan")):
            with pytest.raises(UserError, match="damaged"):
                NeuralModel.deserialise(data, {**arrays, name: damaged}, neural_model.vectors)


def test_fitted_mixture_weight_minimises_held_out_perplexity(synthetic_corpus):
    training, test = split_corpus(synthetic_corpus, 1)
    models = (Neural(epochs=1).fit_model(training), NGram().fit(training))
    baselines = [
        Mixture.of(*models, weight=weight).perplexity(test).perplexity for weight in (0, 0.3, 0.7, 1)
    ]
    assert Mixture.of(*models, held_out=test).perplexity(test).perplexity <= min(baselines) + 1e-3
    with pytest.raises(UserError, match="different vocabularies"):
        Mixture.of(models[0], NGram().fit(synthetic_corpus))


def test_perplexity_table_trains_the_network_on_its_split(synthetic_corpus):
    table = build_perplexity_table(
        synthetic_corpus, NGram(unk_below=2), orders=(2,), networks=[Neural(epochs=2)]
    )
    training, test = split_corpus(synthetic_corpus, 1)
    assert table.entries[-1].result == Neural(epochs=2, unk_below=2).fit_model(training).perplexity(test)
    assert table.entries[-1].result.unknown == table.entries[0].result.unknown


@pytest.mark.slow
def test_penn_treebank_perplexity(treebank):
    training, validation, test = treebank
    model = Neural().fit_model(training)
    mixture = Mixture.of(model, NGram(order=5).fit(training), validation)
    assert mixture.perplexity(test).perplexity < model.perplexity(test).perplexity <= 122
