import math

import numpy as np
import pytest
from checks import assert_recomputes

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.mixture import Mixture
from embexplorer.language.ngram.model import NGram
from embexplorer.language.transformer.gradients import Batch, compute_gradients, list_dense_parameters
from embexplorer.language.transformer.inference import Predictor
from embexplorer.language.transformer.method import Transformer
from embexplorer.language.transformer.model import TrainedTransformer
from embexplorer.language.transformer.network import Network
from embexplorer.language.transformer.optimiser import orthogonalise_matrix
from embexplorer.language.transformer.products import multiply_matrices
from embexplorer.language.transformer.weights import export_weights

NAMES = ["ann", "bob", "cat", "dan"]


def create_random_network(vocabulary_size=11, context_length=6):
    network = Network.from_random(vocabulary_size, context_length, 8, 2, 2, 0)
    rng = np.random.default_rng(0)
    for array in export_weights(network).values():
        array += rng.normal(0, 0.3, array.shape)
    return network


def compute_reference_logits(weights, ids, head_count, masks=None):
    """GPT-2's forward pass for one sequence, in float64 and without any shared code."""

    def normalise_rows(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def apply_linear(x, name):
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    masks = iter(np.ones(5) if masks is None else masks)
    x = (weights["wte.weight"][ids].astype(float) + weights["wpe.weight"][: len(ids)]) * next(masks)
    for block in ("h.0", "h.1"):
        parts = np.split(apply_linear(normalise_rows(x, f"{block}.ln_1"), f"{block}.attn.c_attn"), 3, axis=1)
        heads = []
        for q, k, v in zip(*(np.split(part, head_count, axis=1) for part in parts), strict=True):
            scores = np.tril(np.exp(q @ k.T / math.sqrt(q.shape[1])))
            heads.append(scores / scores.sum(1, keepdims=True) @ v)
        x = x + apply_linear(np.hstack(heads), f"{block}.attn.c_proj") * next(masks)
        h = apply_linear(normalise_rows(x, f"{block}.ln_2"), f"{block}.mlp.c_fc")
        h = 0.5 * h * (1 + np.tanh(math.sqrt(2 / math.pi) * (h + 0.044715 * h**3)))
        x = x + apply_linear(h, f"{block}.mlp.c_proj") * next(masks)
    return normalise_rows(x, "ln_f") @ weights["wte.weight"].T


def compute_reference_log_probabilities(weights, ids, masks=None):
    logits = compute_reference_logits(weights, ids[:-1], 2, masks)
    return logits[np.arange(len(logits)), ids[1:]] - np.log(np.exp(logits).sum(1))


@pytest.fixture(scope="module")
def echo_corpus():
    """Sentence pairs in which the second repeats the name of the first."""
    names = np.random.default_rng(0).choice(NAMES, 300)
    return Corpus.from_texts([f"{name} came in. We greeted {name}." for name in names])


@pytest.fixture(scope="module")
def echo_model(echo_corpus):
    return Transformer(context=16, epochs=6, dropout=0).fit_model(echo_corpus)


@pytest.mark.parametrize("context_length", [1, 5, 6])
def test_long_sequence_matches_the_reference_in_each_window(context_length):
    network = create_random_network(context_length=context_length)
    predictor = Predictor(network)
    ids = np.random.default_rng(1).integers(11, size=23).astype(np.int32)
    windows = [np.append(predictor.select_window(ids[:end]), ids[end]) for end in range(1, len(ids))]
    expected = [
        compute_reference_log_probabilities(export_weights(network), window)[-1] for window in windows
    ]
    assert max(map(len, windows)) == context_length + 1
    for length in (3, 5, 2, 7, 8, 23):  # each reuses some of the last one's keys and values
        assert predictor.compute_log_probabilities(ids[:length]) == pytest.approx(
            expected[: length - 1], abs=1e-4
        )


def test_gradients_match_finite_differences_of_the_reference():
    network = create_random_network()
    rng = np.random.default_rng(2)
    windows = rng.integers(11, size=(2, 6))
    masks = (rng.random((5, 10, 8)) > 0.2).astype(np.float32) / np.float32(0.8)
    gradients = compute_gradients(network, Batch(windows, np.arange(11), np.zeros(11, np.float32), masks))
    d_tokens = np.zeros_like(network.token_embeddings)
    np.add.at(d_tokens, gradients.token_ids, gradients.token_rows)
    parameters = list_dense_parameters(network.position_embeddings, network.blocks, network.final_norm)
    gradients_by_id = dict(zip(map(id, parameters), gradients.dense, strict=True))
    weights = {name: array.astype(float) for name, array in export_weights(network).items()}

    def compute_loss(changed_weights):
        pairs = zip(windows, np.split(masks, 2, axis=1), strict=True)
        return -sum(compute_reference_log_probabilities(changed_weights, *pair).sum() for pair in pairs)

    assert gradients.loss == pytest.approx(compute_loss(weights), rel=1e-5)
    for name, array in export_weights(network).items():
        step = 1e-6 * rng.standard_normal(array.shape)
        higher, lower = (compute_loss(weights | {name: weights[name] + sign * step}) for sign in (1, -1))
        predicted = np.vdot(gradients_by_id.get(id(array), d_tokens), step)
        assert predicted == pytest.approx((higher - lower) / 2, rel=2e-3, abs=1e-10), name


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_orthogonalisation_keeps_singular_vectors_and_equalises_values(shape):
    matrix = np.random.default_rng(0).standard_normal(shape, np.float32)
    u, _, vt = np.linalg.svd(matrix, full_matrices=False)
    core = u.T @ orthogonalise_matrix(matrix) @ vt.T
    assert np.diag(core) == pytest.approx(np.full(16, 0.95), abs=0.3)
    assert core == pytest.approx(np.diag(np.diag(core)), abs=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_context_continues_across_sentences(echo_model, name):
    (prediction,) = echo_model.next(f"{name} came in. We greeted", k=1)
    assert prediction.word == name
    assert prediction.probability > 0.8


@pytest.mark.parametrize("is_mixed", [False, True])
def test_scores_distributions_and_explanations_agree(echo_corpus, echo_model, is_mixed):
    model = Mixture.of(echo_model, NGram().fit(echo_corpus)) if is_mixed else echo_model
    text = "Bob came in. We greeted Zoe. " * 3
    for position, token in enumerate(model.score(text).tokens):
        history, token_id = model.get_step(text, position)
        distribution = model.compute_distribution(history)
        explanation = model.explain(text, position)
        assert distribution.sum() == pytest.approx(1)
        assert [distribution[token_id], explanation.value] == pytest.approx([token.probability] * 2, rel=1e-4)
        assert_recomputes(explanation)


def test_training_is_repeatable_and_depends_on_the_seed(echo_corpus):
    first, again, other = (Transformer(epochs=1, seed=seed).fit(echo_corpus).matrix for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_stop_request_keeps_the_current_weights(echo_corpus):
    handle = progress.Progress()
    handle.is_stop_requested = True
    with handle.activate():
        vectors = Transformer(epochs=1000).fit(echo_corpus)
    assert len(vectors.history.losses) == 1
    assert "Stopped by hand" in vectors.notes[-1]


def test_serialised_model_gives_the_same_scores(echo_model):
    data, arrays = echo_model.serialise()
    restored = TrainedTransformer.deserialise(data, arrays, echo_model.vectors)
    assert restored.score("Ann came in").log10 == pytest.approx(
        echo_model.score("Ann came in").log10, rel=1e-4
    )
    with pytest.raises(UserError, match="layer sizes are inconsistent"):
        TrainedTransformer.deserialise(data | {"heads": 7}, arrays, echo_model.vectors)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dimensions": 30, "heads": 4}, "multiple of Heads"),
        ({"learning_rate": 500, "epochs": 2}, "diverged"),
    ],
)
def test_unusable_settings_name_the_cause(echo_corpus, settings, message):
    with pytest.raises(UserError, match=message):
        Transformer(**settings).fit(echo_corpus)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("row_count", [1, 3, 9])
def test_large_product_matches_numpy(order, row_count):
    rng = np.random.default_rng(0)
    inputs = rng.random((row_count, 701), np.float32)
    weights = np.asarray(rng.random((701, 761), np.float32), order=order)
    np.testing.assert_allclose(multiply_matrices(inputs, weights), inputs.astype(float) @ weights, 1e-5)


def test_one_word_is_enough_to_train():
    assert Transformer().fit_model(Corpus.from_texts("word")).next("", k=1)[0].word in ("word", "<unk>")
