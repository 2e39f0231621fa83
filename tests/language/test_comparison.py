"""Comparisons across smoothers, and the perplexity table."""

import pytest
from checks import assert_recomputes

from embexplorer.core.errors import UserError
from embexplorer.language.comparison import compare_next_words, score_with_all_smoothers
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import SMOOTHERS, Additive
from embexplorer.language.perplexity_table import build_perplexity_table, split_corpus


def test_smoother_comparison_keeps_the_selected_settings(john_corpus):
    settings = NGram(order=2, smoother=Additive(add=0.5))
    rows = score_with_all_smoothers(john_corpus, settings, "john read")
    assert [type(row.model.settings.smoother) for row in rows] == SMOOTHERS
    assert rows[1].score == settings.fit(john_corpus).score("john read")


def test_next_word_comparison_reports_unseen_mass(john_corpus):
    settings = NGram(order=2, smoother=Additive())
    model = settings.fit(john_corpus)
    result = compare_next_words(john_corpus, settings, model, "john read a book", position=2, k=2)
    assert (result.context, result.context_count, result.unseen_word_count) == (("read",), 3, 11)
    assert result.candidates == (("a", 3 / 16, 2 / 3, 2), ("moby", 2 / 16, 1 / 3, 1))
    assert result.unseen_mass.value == pytest.approx(11 / 16)
    assert_recomputes(result.unseen_mass)
    assert compare_next_words(john_corpus, settings, model, "john read", k=2) == result


def test_next_word_comparison_aligns_different_vocabularies(john_corpus):
    model = NGram(unk_below=2).fit(john_corpus)
    result = compare_next_words(john_corpus, NGram(order=2), model, "john read", k=0)
    counts = {candidate.word: candidate.occurrence_count for candidate in result.candidates}
    assert counts == {"read": 0, "a": 2, "book": 0, "<unk>": 0, "</s>": 0}


def test_perplexity_table_uses_one_split_and_one_vocabulary(synthetic_corpus):
    table = build_perplexity_table(synthetic_corpus, NGram(), orders=(1, 2))
    training, test = split_corpus(synthetic_corpus, 1)
    results = [entry.result for entry in table.entries]
    assert (training.sentence_count, test.sentence_count) == (360, 40)
    assert not set(training.spans[:, 0]) & set(test.spans[:, 0])
    assert len(results) == 2 * len(SMOOTHERS)
    assert table.unknown_rate > 0
    assert len({(result.token_count, result.unknown) for result in results}) == 1
    assert results[-1] == NGram(order=2).fit(training).perplexity(test)
    assert table.ranked_entries[0].result.known_perplexity == min(
        result.known_perplexity for result in results
    )


def test_perplexity_table_of_a_tiny_corpus_requires_a_test_text(john_corpus):
    with pytest.raises(UserError, match="test text of your own"):
        build_perplexity_table(john_corpus, NGram())
    assert build_perplexity_table(john_corpus, NGram(), test="john read a zebra").unknown_rate == 1 / 5
