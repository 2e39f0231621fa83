"""Scoring, explanation, generation and export through the LanguageModel interface."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest
from checks import assert_recomputes

from embexplorer.core.errors import Cancelled, UserError
from embexplorer.core.explanation import Evidence
from embexplorer.core.progress import Progress
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import MLE
from embexplorer.language.results import sum_log10s


def test_scored_tokens_report_backoff_and_unknown_words(john_corpus):
    tokens = NGram().fit(john_corpus).score("John read a zebra. Mary!").tokens
    assert [token.token for token in tokens] == ["john", "read", "a", "zebra", "</s>", "mary", "</s>"]
    assert [token.order for token in tokens] == [2, 3, 2, 0, 1, 2, 1]
    assert [token.is_backed_off for token in tokens] == [False, False, True, True, True, False, True]
    assert [token.token for token in tokens if token.is_unknown] == ["zebra"]
    assert [token.context for token in tokens if token.is_context_unseen] == [("a", "<unk>")]
    assert [token.note for token in tokens[:5]] == [
        "",
        "",
        "this trigram was never seen, so it backs off to the bigram",
        "not in the vocabulary, so read as <unk>; "
        "this trigram was never seen, so it backs off to the uniform distribution",
        "the context was never seen, so it backs off to the unigram",
    ]
    assert tokens[0].surprisal == pytest.approx(-math.log2(tokens[0].probability))


def test_results_have_the_documented_json_keys(john_corpus):
    model = NGram().fit(john_corpus)
    token_keys = "token probability unknown context order unseen_context backed_off remark surprisal"
    assert list(model.score("john").tokens[0].to_json()) == token_keys.split()
    assert list(model.perplexity("john").to_json()) == ["perplexity", "known_perplexity", "tokens", "unknown"]


def test_zero_probability_gives_infinite_perplexity(john_corpus):
    model = NGram(smoother=MLE()).fit(john_corpus)
    score = model.score("cher read")
    assert (score.probability, score.log10, score.perplexity) == (0, -math.inf, math.inf)
    assert score.tokens[1].is_context_unseen
    assert not score.tokens[1].is_backed_off
    assert model.perplexity("cher read").perplexity == math.inf
    assert_recomputes(model.explain_probability("cher read"))
    assert_recomputes(model.explain_log10("cher read"))
    assert_recomputes(model.perplexity("cher read").explain())


def test_perplexity_pools_all_tokens(john_corpus):
    model = NGram().fit(john_corpus)
    text = "john read a zebra\nmary read"
    result = model.perplexity(text)
    score = model.score(text)
    known_surprisal = sum(token.surprisal for token in score.tokens if not token.is_unknown)
    assert (result.token_count, result.unknown) == (8, 1)
    assert result.perplexity == pytest.approx(score.perplexity)
    assert result.known_perplexity == pytest.approx(2 ** (known_surprisal / 7))
    assert model.perplexity(Corpus.from_texts(text.upper(), keep_case=True)) == result


def test_perplexity_explains_all_tokens_and_known_tokens(john_corpus):
    result = NGram().fit(john_corpus).perplexity("john read a zebra\nmary read")
    explanations = [result.explain(), result.explain(known_only=True)]
    assert [(item.label, item.value, item.parts[1].value) for item in explanations] == [
        ("perplexity", result.perplexity, 8),
        ("known perplexity", result.known_perplexity, 7),
    ]
    for explanation in explanations:
        assert_recomputes(explanation)


def test_only_probabilities_are_flagged_in_explanations(john_corpus):
    pending = [NGram().fit(john_corpus).explain("john read a zebra", -1)]
    labels = []
    while pending:
        explanation = pending.pop()
        pending.extend(explanation.parts)
        if explanation.is_probability:
            labels.append(explanation.label)
    assert labels == ["p(</s> | a <unk>)", "p(</s> | <unk>)", "p(</s>)", "uniform"]


def test_next_words_can_be_explained_and_appended(john_corpus):
    model = NGram().fit(john_corpus)
    for word, probability in model.next("john read", 0):
        assert model.explain_next("john read", word).value == pytest.approx(probability)
    assert model.explain_next("john read a book", "a", position=2) == model.explain("john read a book", 2)
    assert model.append_token("John read", "a") == "john read a"
    assert model.append_token("John read a book", "moby", position=2) == "john read moby"


def test_rare_words_become_unknown(john_corpus):
    model = NGram(order=1, smoother=MLE(), unk_below=2).fit(john_corpus)
    expected = {"<unk>": 8 / 18, "read": 3 / 18, "</s>": 3 / 18, "a": 2 / 18, "book": 2 / 18}
    assert dict(model.next("", 0)) == pytest.approx(expected)
    with pytest.raises(UserError, match="3 or less"):
        NGram(unk_below=4).fit(john_corpus)


def test_literal_sentence_markers_are_ordinary_words():
    corpus = Corpus.from_texts("<s> a </s> b <s> c </s>", tokens="whitespace")
    model = NGram(order=2, smoother=MLE()).fit(corpus)
    assert model.score("a </s> b <s> c").probability == 1
    assert model.score("a").probability == 0


def test_raw_counts_carry_evidence(john_corpus):
    model = NGram(order=2, smoother=MLE()).fit(john_corpus)
    evidence = [model.explain("john read a book", position).parts[0].evidence for position in (0, 2, 4)]
    assert evidence == [
        Evidence(("john",), at_sentence_start=True),
        Evidence(("read", "a")),
        Evidence(("book",), at_sentence_end=True),
    ]


@pytest.mark.parametrize(
    ("invalid_call", "expected"),
    [
        (lambda model: model.score(" ? "), "no words to score"),
        (lambda model: model.explain("a", 2), "The text has 2 tokens, so there is none at position 2."),
        (lambda model: model.generate(temperature=-1), "temperature must be finite and 0 or more, got -1."),
        (lambda model: model.generate(seed=-1), "seed must be 0 or more, got -1."),
    ],
)
def test_invalid_arguments_raise_user_error(john_corpus, invalid_call, expected):
    with pytest.raises(UserError, match=re.escape(expected)):
        invalid_call(NGram().fit(john_corpus))


def test_generation_is_seeded_and_excludes_unk(john_corpus):
    model = NGram(unk_below=2).fit(john_corpus)
    sentences = model.generate(30, seed=3)
    assert sentences == model.generate(30, seed=3) != model.generate(30, seed=4)
    assert all(sentence and "<" not in sentence for sentence in sentences)


def test_generation_continues_the_start_text(john_corpus):
    model = NGram().fit(john_corpus)
    assert model.generate(2, temperature=0, start="John read Moby") == ["john read moby dick"] * 2
    assert model.generate(1, temperature=0, start="Zebra read Moby") == ["zebra read moby dick"]


@pytest.mark.parametrize("unit", ["words", "characters"])
@pytest.mark.parametrize("text", ["big red hen", "我們喜歡學習"])
def test_generated_text_has_the_spacing_of_its_script(unit, text):
    assert NGram(unit=unit, smoother=MLE()).fit(Corpus.from_texts(text)).generate(1) == [text]


def test_character_model_retokenises_word_input(john_corpus):
    model = NGram(unit="characters", order=4).fit(john_corpus)
    assert model.next("moby ", 1)[0].word == "d"
    assert model.perplexity(Corpus.from_texts("a book")).token_count == 7


def test_ngram_model_serialises_as_backoff_model(john_corpus):
    model = NGram().fit(john_corpus)
    restored = BackoffModel.deserialise(*model.serialise())
    score = restored.score("john read a book")
    assert (model.type_id, restored.type_id) == ("ngram", "backoff")
    assert (restored.title, restored.notes) == (model.title, model.notes)
    assert score.log10 == pytest.approx(model.score("john read a book").log10, rel=1e-6)
    assert score.tokens[2].note == "this trigram is not listed, so it backs off to the bigram"
    assert (model.get_refit_settings(), restored.get_refit_settings()) == (NGram(), None)
    assert (model.get_arpa_error(), restored.get_arpa_error()) == (None, None)


def test_mle_reports_that_arpa_cannot_express_zero(john_corpus):
    assert "probability 0, which has no logarithm" in NGram(smoother=MLE()).fit(john_corpus).get_arpa_error()


def test_counting_can_be_cancelled_and_restarted(john_corpus):
    uncached_corpus = Corpus.from_buffer(john_corpus.texts, john_corpus.reading)
    progress = Progress()
    progress.is_cancelled = True
    with progress.activate(), pytest.raises(Cancelled):
        NGram().fit(uncached_corpus)
    assert NGram().fit(uncached_corpus).score("a book") == NGram().fit(john_corpus).score("a book")


def test_import_loads_neither_numba_nor_scipy():
    modules = (
        "embexplorer.language.perplexity_table, embexplorer.language.neural.method, embexplorer.storage.arpa"
    )
    code = f"import sys, {modules}; print({{'numba', 'scipy'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_log10_sum_survives_underflow_and_undefined_probabilities():
    probabilities = 10 ** -np.random.default_rng(0).uniform(0, 305, 50)
    assert sum_log10s(probabilities) == pytest.approx(np.log10(probabilities).sum(), rel=1e-14)
    assert np.isnan(sum_log10s(np.array([0.5, np.nan])))
    assert sum_log10s(np.array([np.nan, 0, np.nan])) == -np.inf
