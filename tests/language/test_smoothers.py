"""The smoothers, against worked examples, reference implementations and invariants."""

import math
from collections import Counter

import numpy as np
import pytest
from checks import assert_recomputes
from hypothesis import given
from hypothesis import strategies as st

from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.language import training_data
from embexplorer.language.ngram import counting, interpolation, statistics
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import (
    MLE,
    SMOOTHERS,
    AbsoluteDiscounting,
    Additive,
    GoodTuring,
    JelinekMercer,
    Katz,
    KneserNey,
    ModifiedKneserNey,
    WittenBell,
    katz,
)
from embexplorer.language.ngram.smoothers.good_turing import adjust_counts
from embexplorer.language.trie import get_ngrams

JOHN_SENTENCE = "JOHN READ A BOOK"
CHER_SENTENCE = "CHER READ A BOOK"

WORDS = st.sampled_from(["a", "a", "b", "c", "d", "<unk>"])
SENTENCES = st.lists(WORDS, min_size=1, max_size=6).map(" ".join)
TEXTS = st.lists(st.tuples(SENTENCES, st.sampled_from([1, 1, 1, 2, 7])), min_size=1, max_size=8).map(
    lambda pairs: "\n".join(sentence for sentence, repeat_count in pairs for _ in range(repeat_count))
)


def find_value(explanation, label):
    """Return the value of the first node with `label` in a breadth-first search of `explanation`."""
    queue = [explanation]
    while (node := queue.pop(0)).label != label:
        queue += node.parts
    return node.value


@pytest.mark.parametrize(
    (
        "smoother",
        "a_after_read",
        "read_after_cher",
        "unknown_after_read",
        "john_probability",
        "cher_probability",
        "has_fallback",
    ),
    [
        (MLE, 0.666667, 0, 0, 5.55556e-2, 0, False),
        (Additive, 0.187500, 0.071429, 0.062500, 5.95238e-5, 1.48810e-5, False),
        (GoodTuring, 0.421746, 0.071429, 0.044481, 1.33888e-4, 3.34719e-5, True),
        (JelinekMercer, 0.380342, 0.060897, 0.019231, 3.93559e-3, 7.08345e-5, True),
        (Katz, 0.500000, 0.080645, 0.125000, 2.60417e-3, 3.81843e-5, True),
        (WittenBell, 0.438974, 0.065385, 0.012308, 4.64646e-3, 8.66686e-5, False),
        (AbsoluteDiscounting, 0.434526, 0.145616, 0.020260, 2.85751e-4, 9.05192e-5, False),
        (KneserNey, 0.403035, 0.153572, 0.026327, 3.01027e-4, 9.94694e-5, False),
        (ModifiedKneserNey, 0.367270, 0.063348, 0.019231, 3.88401e-3, 7.38872e-5, True),
    ],
)
def test_worked_example_probabilities(
    john_corpus,
    smoother,
    a_after_read,
    read_after_cher,
    unknown_after_read,
    john_probability,
    cher_probability,
    has_fallback,
):
    model = NGram(order=2, smoother=smoother()).fit(john_corpus)
    after_read = dict(model.next("READ", 0))
    after_cher = dict(model.next("CHER", 0))
    actual = (after_read["a"], after_cher["read"], after_read["<unk>"])
    assert actual == pytest.approx((a_after_read, read_after_cher, unknown_after_read), abs=6e-7)
    assert model.score(JOHN_SENTENCE).probability == pytest.approx(john_probability, rel=5e-6)
    assert model.score(CHER_SENTENCE).probability == pytest.approx(cher_probability, rel=5e-6)
    assert bool(model.notes) == has_fallback


@pytest.mark.parametrize(
    ("smoother", "text", "expected"),
    [
        (MLE, JOHN_SENTENCE, [1 / 3, 1, 2 / 3, 1 / 2, 1 / 2]),
        (MLE, CHER_SENTENCE, [0, 0, 2 / 3, 1 / 2, 1 / 2]),
        (Additive, JOHN_SENTENCE, [2 / 16, 2 / 14, 3 / 16, 2 / 15, 2 / 15]),
        (Additive, CHER_SENTENCE, [1 / 16, 1 / 14, 3 / 16, 2 / 15, 2 / 15]),
    ],
)
def test_worked_example_token_probabilities(john_corpus, smoother, text, expected):
    score = NGram(order=2, smoother=smoother()).fit(john_corpus).score(text)
    assert [token.probability for token in score.tokens] == pytest.approx(expected)


def test_worked_example_parameters(john_corpus):
    def explain_bigram(smoother, held_out=None):
        return NGram(order=2, smoother=smoother).fit(john_corpus, held_out).explain(JOHN_SENTENCE, 2)

    assert find_value(explain_bigram(GoodTuring()), "p0, capped") == pytest.approx(0.770162, abs=1e-6)
    for smoother, discounts in ((AbsoluteDiscounting(), (2 / 3, 8 / 9)), (KneserNey(), (9 / 11, 8 / 9))):
        bigram = explain_bigram(smoother)
        assert (find_value(bigram.parts[-1], "D"), find_value(bigram, "D")) == pytest.approx(discounts)
    tuned = explain_bigram(JelinekMercer(), held_out=Corpus.from_texts([JOHN_SENTENCE, CHER_SENTENCE]))
    assert (find_value(tuned, "λ1"), find_value(tuned, "λ2")) == pytest.approx((0.999, 0.7434), abs=5e-5)


def test_simple_good_turing_matches_sampsons_program():
    adjusted = adjust_counts(np.arange(1, 11), np.array([2, 1, 1, 3, 2, 3, 2, 1, 1, 1]))
    joint = (1 - 2 / 88) * adjusted.estimates / (adjusted.frequencies @ adjusted.estimates)
    assert joint[[0, 1, 4, 9]] == pytest.approx([0.01765, 0.02728, 0.05584, 0.1033], rel=5e-4)


@given(TEXTS, st.integers(1, 5))
def test_trie_counts_match_naive_counts(text, order):
    model = NGram(order=order, smoother=MLE()).fit(Corpus.from_texts(text))
    padded = [["<s>", *line.split(), "</s>"] for line in text.splitlines()]
    expected = Counter(tuple(line[i : i + order]) for line in padded for i in range(len(line) - order + 1))
    del expected["<s>",]
    top_level = model.levels[-1]
    ngram_ids = get_ngrams(model.levels, 0, len(top_level)) if len(top_level) else []
    ngrams = map(model.tokeniser.get_spellings, ngram_ids)
    assert +Counter(dict(zip(ngrams, top_level.counts.tolist(), strict=True))) == expected


@pytest.mark.parametrize("smoother", SMOOTHERS)
@given(TEXTS, st.integers(1, 4), SENTENCES)
def test_distributions_are_normalised_and_match_explanations(smoother, text, order, sentence):
    model = NGram(order=order, smoother=smoother()).fit(Corpus.from_texts(text))
    query = f"{text.splitlines()[0]}\n{sentence} zebra a"  # has both seen and unseen contexts
    explanation = model.explain_perplexity(query)
    assert_recomputes(explanation)
    score = model.score(query)
    assert explanation.value == pytest.approx(score.perplexity)
    for position, token in enumerate(score.tokens):
        history, token_id = model.get_step(query, position)
        distribution = model.compute_distribution(history)
        if token.is_context_unseen and model.settings.smoother == MLE():
            assert np.isnan([*distribution, token.probability, model.explain(query, position).value]).all()
            continue
        assert distribution.sum() == pytest.approx(1, abs=1e-12)
        assert distribution[token_id] == pytest.approx(token.probability)
        assert smoother.has_zero_probabilities or distribution.min() > 0


@pytest.mark.parametrize("smoother", SMOOTHERS)
def test_perplexity_is_independent_of_block_size(synthetic_corpus, smoother, monkeypatch):
    settings = NGram(smoother=smoother())
    expected = settings.fit(synthetic_corpus).perplexity(synthetic_corpus).perplexity
    for module in (counting, statistics, katz):
        monkeypatch.setattr(module, "BLOCK_SIZE", 40)
    monkeypatch.setattr(training_data, "_HISTOGRAM_BLOCK_SIZE", 160)
    monkeypatch.setattr(interpolation, "_BLOCK_SIZE", 97)
    uncached_corpus = Corpus.from_buffer(synthetic_corpus.texts, synthetic_corpus.reading)
    assert settings.fit(uncached_corpus).perplexity(synthetic_corpus).perplexity == pytest.approx(expected)


@pytest.mark.parametrize("smoother", [GoodTuring, JelinekMercer, Katz, KneserNey, ModifiedKneserNey])
@pytest.mark.parametrize("text", ["one", "a b\nc d\ne f\ng h", "a b\na b\na b\na b"])
def test_degenerate_counts_fall_back_with_a_note(smoother, text):
    model = NGram(order=8, smoother=smoother()).fit(Corpus.from_texts(text))
    assert any("back" in note for note in model.notes)
    assert math.isfinite(model.score("b zebra a").log10)


def test_katz_increments_the_total_if_no_count_is_discounted():
    rare_sentences = [f"x{i} y{i}" for i in range(40)] + [f"z{i}" for i in range(8)] * 2 + ["t"] * 3
    model = NGram(order=2, smoother=Katz()).fit(Corpus.from_texts(rare_sentences + ["san francisco"] * 9))
    assert model.next("san", 1)[0] == ("francisco", pytest.approx(9 / 10))
    assert_recomputes(model.explain_log10("san francisco san z1 x1 y1"))


def test_katz_does_not_discount_if_every_word_was_seen():
    model = NGram(order=1, smoother=Katz()).fit(Corpus.from_texts("a a <unk>"))
    assert dict(model.next("", 0)) == {"a": 0.5, "<unk>": 0.25, "</s>": 0.25}


def test_jelinek_mercer_tunes_on_a_sample_and_counts_the_whole_corpus(synthetic_corpus):
    settings = NGram(smoother=JelinekMercer())
    explanation = settings.fit(synthetic_corpus).explain("the cat eats", 2)
    # Tuning on counted text would drive the weight to its upper limit.
    assert 0.001 <= find_value(explanation, "λ3") < 0.999
    assert find_value(explanation, "c(cat)") == synthetic_corpus.vocabulary.get_count("cat")
    assert settings.fit(synthetic_corpus).explain("the cat eats", 2) == explanation
    assert settings.replace(seed=2).fit(synthetic_corpus).explain("the cat eats", 2) != explanation


@pytest.mark.parametrize("smoother", SMOOTHERS)
def test_uses_held_out_tells_whether_held_out_text_changes_the_model(john_corpus, smoother):
    settings = NGram(smoother=smoother())
    tuned_score = settings.fit(john_corpus, Corpus.from_texts(CHER_SENTENCE)).score(JOHN_SENTENCE)
    assert (tuned_score != settings.fit(john_corpus).score(JOHN_SENTENCE)) == smoother.uses_held_out


def test_discount_above_one_is_rejected():
    with pytest.raises(UserError, match="--discount"):
        KneserNey(discount=1.5)


def test_mle_matches_nltk(synthetic_corpus):
    nltk_lm = pytest.importorskip("nltk.lm")
    from nltk.lm.preprocessing import padded_everygram_pipeline

    reference = nltk_lm.MLE(3)
    reference.fit(*padded_everygram_pipeline(3, list(synthetic_corpus.iter_sentences())))
    for word, probability in NGram(smoother=MLE()).fit(synthetic_corpus).next("the cat eats", 3):
        assert probability == pytest.approx(reference.score(word, ("cat", "eats")))


@pytest.mark.parametrize(
    ("smoother", "expected"),
    [
        (MLE(), (math.inf, math.inf, math.inf)),
        (Additive(), (824.03, 3307.92, 6580.13)),
        (Additive(add=0.01), (274.27, 1039.66, 4360.39)),
        (GoodTuring(), (282.30, 1071.75, 4094.88)),
        (JelinekMercer(), (206.56, 174.16, 165.54)),
        (Katz(), (194.61, 167.00, 174.44)),
        (WittenBell(), (199.84, 186.31, 209.20)),
        (AbsoluteDiscounting(), (195.27, 166.49, 165.86)),
        (AbsoluteDiscounting(discount=0.75), (194.79, 169.88, 176.53)),
        (KneserNey(), (186.80, 150.60, 143.51)),
        (KneserNey(discount=0.75), (186.47, 153.71, 152.94)),
        (ModifiedKneserNey(), (185.70, 148.28, 141.19)),
    ],
    ids=repr,
)
def test_penn_treebank_perplexity(treebank, smoother, expected):
    training, validation, test = treebank
    models = [NGram(order=order, smoother=smoother).fit(training, validation) for order in (2, 3, 5)]
    results = [model.perplexity(test) for model in models]
    assert [result.perplexity for result in results] == pytest.approx(expected, abs=0.01)
    assert (results[0].token_count, results[0].unknown) == (82_430, 4_794)
    assert_recomputes(models[1].explain_log10("the company said it expects to sell N zebras in new york"))
