"""The transformer and subwords in the window."""

import pytest
from panel_drivers import ExplainDriver, PassagesDriver, SentenceDriver

from embexplorer.language.transformer.method import Transformer


def test_subword_transformer_is_mixed_and_compared_in_bits_per_character(window):
    window.open_example("john")
    window.train_model(Transformer(unit="subwords", epochs=2))
    sentence = SentenceDriver(window)
    sentence.enter_sentence("John reads")
    window.choose_value(sentence.get_editor("model_id"), "transformer_mixture")
    assert "".join(token.token for token in sentence.score.tokens) == "␣john␣reads</s>"

    sentence.choose_mode("models")
    assert len(sentence.rows) == 4  # with maximum likelihood
    sentence.click_cell(1, 1)
    assert ExplainDriver(window).explanation.value == pytest.approx(sentence.rows[1][1])


def test_subword_token_opens_its_passages_and_keeps_the_selected_word(window):
    window.open_example("john")
    sentence = SentenceDriver(window)
    word = window.view.selection.word
    window.choose_value(sentence.get_ngram_editor("unit"), "subwords")
    sentence.enter_sentence("Mary read a book")
    tokens = [token.token for token in sentence.score.tokens]
    sentence.click_token(tokens.index("␣a"))
    assert window.view.selection.word == word
    assert PassagesDriver(window).hit_count == 2  # “a different book” and “a book by Cher”
