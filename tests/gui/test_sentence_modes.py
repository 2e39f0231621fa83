"""The Sentence panel's modes for transformers, whole texts, sampling and subwords."""

import math

import numpy as np
import pytest
from dialogs import enter_file_name
from panel_drivers import ExplainDriver, PassagesDriver, SentenceDriver
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QToolButton
from tiny_gpt2 import write_tiny_gpt2

from embexplorer.language.bits_per_character import compare_language_models
from embexplorer.language.ngram.model import NGram
from embexplorer.language.sampling import Sampling
from embexplorer.language.surprisal import score_spans
from embexplorer.language.transformer.pretrained import load_gpt2
from embexplorer.language.transformer.trace import trace_token
from embexplorer.queries.sampling import Draw

FUNCTIONS = {"sqrt": math.sqrt, "log2": math.log2, "max": max}


@pytest.fixture
def window(reused_window):
    return reused_window


def assert_recomputes(explanation):
    if explanation.formula:
        expression = explanation.formula.format(*(f"({float(part.value)!r})" for part in explanation.parts))
        assert eval(expression, dict(FUNCTIONS)) == pytest.approx(explanation.value, rel=1e-6)
    for part in explanation.parts:
        assert_recomputes(part)


def click_text(window, view, text):
    cursor = view.document().find(text)
    cursor.setPosition(cursor.selectionStart() + 1, QTextCursor.MoveMode.MoveAnchor)
    point = view.cursorRect(cursor).center()
    point.setX(point.x() - 2)
    window.click_widget(view.viewport(), point)


@pytest.fixture
def gpt2(tmp_path):
    return load_gpt2(write_tiny_gpt2(tmp_path / "tiny"))


@pytest.fixture
def sentence(window):
    window.open_example("john")
    window.update_view(layout={"enlarged": "sentence"})
    return SentenceDriver(window)


def add_model(window, model):
    imported = window.workspace.add_language_model("tiny", model).imported_language_models
    window.edit_workspace(imported_language_models=imported)


@pytest.mark.parametrize("text", ["the book", "the book a 書 " * 9])  # the second exceeds the context
def test_trace_explanations_match_the_network(gpt2, text):
    position = len(gpt2.score(text).tokens) - 2
    trace = trace_token(gpt2, text, position)
    for index, weight in np.ndenumerate(trace.weights):
        explanation = trace.explain_weight(*index)
        assert explanation.value == pytest.approx(weight, abs=1e-4)
        assert_recomputes(explanation)
    assert_recomputes(trace.explain_mean_weight(1, 0))
    next_id = gpt2.get_step(text, position + 1)[1]
    expected = gpt2.score(text).tokens[-1].probability
    assert trace.explain_prediction(2, next_id).value == pytest.approx(expected, rel=1e-3)


def test_span_bits_sum_to_bits_per_character(sentence, gpt2):
    models = [gpt2, NGram().fit(sentence.window.workspace.corpus)]
    original = "John read the 書. Mary read a book!"
    text, spans = score_spans(models, original)
    for index, cost in enumerate(compare_language_models(models, original)):
        bits = sum(span.count_bits(index) for span in spans)
        assert bits / len(text) == pytest.approx(cost.bits_per_character)
    assert [text[span.start : span.end] for span in spans] == text.split()
    for span in spans:
        assert span.explain().value == pytest.approx(span.value, abs=1e-3)
        assert_recomputes(span.explain())


@pytest.mark.parametrize("sampling", [Sampling(0), Sampling(0.5, 5), Sampling(2, 0, 0.6)])
def test_draw_explanations_match_the_sampling_distribution(gpt2, sampling):
    draw = Draw.from_history(gpt2, gpt2.get_history("the"), sampling)
    for token_id in np.argsort(-draw.probabilities)[:8].tolist():
        assert draw.explain_weight(token_id).value == pytest.approx(draw.weights[token_id])
        assert_recomputes(draw.explain_weight(token_id))


def test_inside_offers_a_transformer_and_then_explains_a_weight(window, sentence, gpt2):
    sentence.choose_mode("inside")
    assert "needs a transformer" in sentence.message
    assert sentence.panel.mode_controls.offer_link.isVisible()
    add_model(window, gpt2)
    sentence.enter_sentence("a the book")
    diagram = sentence.panel.diagram
    diagram.grab()
    window.click_widget(diagram, diagram.link_areas[-1].rect.center().toPoint())
    expected = trace_token(gpt2, "a the book", 2).weights[0, -1, -1]
    assert ExplainDriver(window).explanation.value == pytest.approx(expected, abs=1e-5)

    window.choose_value(sentence.get_editor("inside_mode"), "contexts")
    sentence.enter_option("other_text", "b the book")
    cosines = [cosine for _, cosine in sentence.exported_table.rows]
    assert cosines[0] == pytest.approx(1)  # the same token at the same position
    assert cosines[-1] < 0.9999


def test_text_token_opens_its_surprisal(window, sentence):
    sentence.choose_mode("text")
    sentence.enter_sentence("John <b>read a book")
    assert "<b>" in sentence.panel.marked_text.toPlainText()
    click_text(window, sentence.panel.marked_text, "book")
    expected = window.workspace.language_model().score("John <b>read a book").tokens[-2].surprisal
    assert ExplainDriver(window).explanation.value == pytest.approx(expected)


def test_generation_continues_the_prompt_and_links_copied_spans(window, sentence):
    sentence.choose_mode("generate")
    sentence.enter_option("prompt", "mary read")
    sentence.enter_option("top_k", "1")
    assert {row[0] for row in sentence.exported_table.rows} == {"mary read a book by cher"}
    click_text(window, sentence.panel.marked_text, "book")
    assert window.view.sentence.draw_index == 1
    click_text(window, sentence.panel.marked_text, "[source]")
    assert PassagesDriver(window).hit_count == 1  # “read a book by Cher”


def test_subwords_step_through_merges_beside_legible_bytes(window, sentence, gpt2):
    add_model(window, gpt2)
    sentence.choose_mode("subwords")
    sentence.enter_sentence("read 書")
    view = sentence.panel.marked_text
    assert "␣read" in view.toPlainText()
    assert "書\N{WORD JOINER}[1-2/3]" in view.toPlainText()
    click_text(window, view, "[characters]")
    assert "␣  r  e  a  d" in view.toPlainText()
    click_text(window, view, "[next change]")
    assert "␣  r  e  a  d" not in view.toPlainText()


def test_test_text_is_loaded_from_a_file(window, tmp_path):
    window.open_example("john")
    window.update_view(sentence={"mode": "models"})
    (tmp_path / "test.txt").write_text("Mary read a book.")
    links = window.get_panel("sentence").findChildren(QToolButton)
    window.click_widget(next(link for link in links if link.text() == "Test text…"))
    enter_file_name(window, tmp_path / "test.txt")
    assert window.workspace.test_text.token_count == 4
