"""Temperature, top-k and top-p, the record of each draw, and spans copied from the corpus."""

import numpy as np
import pytest
from tiny_gpt2 import write_tiny_gpt2

import embexplorer as ee
from embexplorer.language.transformer.pretrained import load_gpt2

CORPUS = ee.Corpus.from_texts(
    ["the cat sat on the mat today", "a dog sat on the mat today too", "the cat ran"]
)


@pytest.mark.parametrize(
    ("sampling", "weights"),
    [
        (ee.Sampling(), [1, 4, 2, 3]),
        (ee.Sampling(temperature=0), [0, 1, 0, 0]),
        (ee.Sampling(temperature=0.5), [1, 16, 4, 9]),
        (ee.Sampling(top_k=3), [0, 4, 2, 3]),
        (ee.Sampling(top_p=0.69), [0, 4, 0, 3]),
        (ee.Sampling(top_p=0.71), [0, 4, 2, 3]),
        (ee.Sampling(temperature=0.5, top_p=0.5), [0, 1, 0, 0]),
        (ee.Sampling(top_k=2, top_p=0.55), [0, 1, 0, 0]),
    ],
)
def test_sampling_reshapes_and_cuts_the_distribution(sampling, weights):
    assert sampling.apply(np.array([0.1, 0.4, 0.2, 0.3])) == pytest.approx(np.divide(weights, sum(weights)))


@pytest.mark.parametrize("values", [{"top_k": -1}, {"top_p": 0}, {"top_p": 1.5}, {"top_p": float("nan")}])
def test_invalid_cut_is_refused(values):
    with pytest.raises(ee.UserError, match=next(iter(values))):
        ee.Sampling(**values)


@pytest.mark.parametrize("unit", ["words", "characters", "subwords", "pretrained"])
def test_each_draw_is_among_the_top_k_and_records_the_cut(unit, tmp_path):
    model = load_gpt2(write_tiny_gpt2(tmp_path)) if unit == "pretrained" else ee.NGram(unit=unit).fit(CORPUS)
    sampling = ee.Sampling(top_k=2)
    samples = model.generate_samples(sampling, 2, 3, "the")
    assert [sample.text for sample in samples] == model.generate(2, 3, start="the", top_k=2)
    assert any(sample.tokens for sample in samples)
    for sample in samples:
        assert "the" + "".join(sample.text[token.start : token.end] for token in sample.tokens) == sample.text
        assert "\ufffd" not in sample.text
        for index, token in enumerate(sample.tokens):
            history = sample.get_history(index)
            weights = model.compute_sampling_distribution(history, sampling)
            assert token.retained_count == np.count_nonzero(weights) == 2
            assert token.sampling_probability == pytest.approx(
                weights[sample.history[len(history)]], rel=1e-4
            )
            assert token.sampling_probability == pytest.approx(token.probability / (1 - token.cut_mass))


def test_copied_spans_are_maximal_and_stay_within_sentences():
    text = "The cat sat on the mat today too, zebra. The cat ran. Ran the cat sat on."
    spans = ee.find_copied_spans(CORPUS, text)
    assert [(text[span.start : span.end], span.occurrence_count) for span in spans] == [
        ("The cat sat on the mat today", 1),
        ("sat on the mat today too", 1),
        ("The cat ran", 1),
    ]
