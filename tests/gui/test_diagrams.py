"""The live diagrams: their numbers, their links and their export."""

import math
from dataclasses import replace

import numpy as np
import pytest
from checks import assert_recomputes
from panel_drivers import ExplainDriver, MatrixDriver, SentenceDriver
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import embexplorer as ee
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import format_number
from embexplorer.core.notation import split_scripts
from embexplorer.gui.plotting.figure_options import FigureOptions
from embexplorer.gui.plotting.figures import Figure
from embexplorer.gui.widgets import theme
from embexplorer.queries.diagrams.word2vec import Word2VecDiagramQuery


@pytest.fixture
def window(reused_window):
    return reused_window


def show_view(window, **keys):
    window.edit_workspace(view=window.view.apply_json(keys))
    return window.get_panel(keys.get("enlarged") or window.view.layout.enlarged)


def list_numbers(panel):
    """Return the area and the explanation of each number that is drawn, by the explanation's label."""
    panel.diagram.grab()
    numbers = {}
    for area in panel.diagram.link_areas:
        if area.link.query is not None:
            explanation = area.link.query.explain()
            assert_recomputes(explanation, 1e-4)
            displayed_value = float(area.link.tooltip.replace("−", "-").replace(",", "").replace("∞", "inf"))
            assert displayed_value == pytest.approx(explanation.value, rel=1e-3, abs=1e-4), explanation.label
            numbers[explanation.label] = area, explanation
    return numbers


def get_values(panel):
    return {label: explanation.value for label, (_, explanation) in list_numbers(panel).items()}


def click_number(window, panel, label):
    area, _ = list_numbers(panel)[label]
    window.click_widget(panel.diagram, area.rect.center().toPoint())


def test_factors_match_worked_example_and_rank_cuts_all_three(window):
    window.open_example("book-titles")
    panel = show_view(window, enlarged="matrix", matrix="svd", factors=True, rank=3)
    values = get_values(panel)
    labels = ["σ1", "σ3", "U[stock, 2]", "V[T7, 3]", "A[rich, T6]"]
    assert [values[label] for label in labels] == pytest.approx(
        [3.9094, 1.9968, -0.4156, 0.5519, 2], abs=1e-4
    )

    MatrixDriver(window).set_rank(2)
    window.wait_until_idle()
    assert get_values(panel).keys() & set(labels) == {"σ1", "U[stock, 2]", "A[rich, T6]"}
    click_number(window, panel, "U[rich, 2]")
    assert window.view.selection.word == "rich"
    assert ExplainDriver(window).explanation.value == pytest.approx(0.5885, abs=1e-4)


def test_totals_give_pmi_from_counts(window):
    window.open_example("apricot")
    panel = show_view(window, enlarged="matrix", matrix="pmi", totals=True, word="apricot", context="pinch")
    click_number(window, panel, "count(information, data)")
    _, pmi = list_numbers(panel)["PMI(information, data)"]
    assert [part.value for part in pmi.parts] == [6, 19, 11, 7]
    assert pmi.value == pytest.approx(0.5661, abs=1e-4)
    assert panel.get_table().rows[-1][1:] == [3, 7, 2, 5, 2, 19]


@pytest.mark.parametrize(("settings", "expected"), [({"alpha": 0.75}, 0.7523), ({"pmi_add": 2}, 0.5834)])
def test_pmi_from_counts_includes_smoothing(window, settings, expected):
    window.open_example("apricot")
    window.train_model(ee.PPMI(**settings))
    panel = show_view(
        window, enlarged="matrix", matrix="pmi", totals=True, word="information", context="data"
    )
    assert get_values(panel)["PMI(information, data)"] == pytest.approx(expected, abs=1e-4)


def test_bigram_table_matches_worked_example_and_exports(window):
    window.open_example("john")
    panel = show_view(window, enlarged="sentence", task="table", sentence="john read a book")
    values = get_values(panel)
    assert [values[label] for label in ("c(read a)", "c(read)", "p(read | cher)")] == [2, 3, 0]
    assert values["p(a | read)"] == pytest.approx(2 / 3)
    svg = Figure(panel, panel.get_figure(), FigureOptions(), theme.LIGHT).render_svg().decode()
    assert ">.67<" in svg

    click_number(window, panel, "c(read a)")
    assert window.view.selection.position == 2
    assert window.state.evidence.words == ("read", "a")


def test_keyboard_opens_explanation(window):
    window.open_example("apricot")
    panel = show_view(window, enlarged="matrix", matrix="counts", totals=True)
    panel.diagram.grab()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(panel.diagram, key)
    window.wait_until_idle()
    assert ExplainDriver(window).explanation.label == "count(pineapple, computer)"


@pytest.mark.parametrize("method", [ee.Neural(epochs=2), ee.Transformer(epochs=1)])
def test_network_activations_give_model_probability(window, method):
    window.open_example("john")
    window.train_model(method)
    panel = show_view(window, enlarged="sentence", task="network", sentence="john read a book", position=2)
    values = get_values(panel)
    expected = window.workspace.vectors.language_model.score("john read a book").tokens[2].probability
    (probability,) = (value for label, value in values.items() if label.startswith("p(a |"))
    assert probability == pytest.approx(expected, rel=1e-4)
    assert "z[1]" in values


@pytest.mark.parametrize(
    ("method", "inputs", "label", "output"),
    [
        (ee.SkipGram(window=1), ["read"], "σ(v(read) · u(a))", "a"),
        (ee.CBOW(window=1), ["john", "a"], "σ(h · u(read))", "read"),
    ],
)
def test_word2vec_sigmoid_uses_output_vectors(window, method, inputs, label, output):
    window.open_example("john")
    window.train_model(method)
    panel = show_view(window, enlarged="sentence", task="network", sentence="john read a book", word="read")
    vectors = window.workspace.vectors
    score = (
        np.mean([vectors[word] for word in inputs], 0) @ vectors.output_matrix[vectors.vocabulary.ids[output]]
    )
    assert score != 0
    assert get_values(panel)[label] == pytest.approx(1 / (1 + math.exp(-score)), rel=1e-4)
    assert format_number(1 / (1 + math.exp(-score))) in [
        area.link.tooltip for area in panel.diagram.link_areas
    ]


def test_output_vectors_are_stored_and_their_absence_is_explained(tmp_path):
    corpus = ee.Corpus.from_texts(["john read a book", "mary read a book"])
    vectors = ee.SkipGram().fit(corpus)
    ee.save(tmp_path / "saved.embx", corpus, vectors)
    restored = ee.load_project(tmp_path / "saved.embx").vectors
    assert np.array_equal(restored.output_matrix, vectors.output_matrix)
    with pytest.raises(UserError, match="without its output vectors"):
        Word2VecDiagramQuery(replace(vectors, output_matrix=None), corpus, "john read").run()


def test_network_mode_names_methods_that_have_networks(window):
    window.open_example("john")
    show_view(window, enlarged="sentence", task="network")
    assert "Train Skip-gram" in SentenceDriver(window).message


def test_cards_show_conditionals(window):
    window.open_example("john")
    panel = show_view(window, enlarged="sentence", sentence="john read a book", conditionals=True)
    assert (
        ">p(read | john)<"
        in Figure(panel, panel.get_figure(), FigureOptions(), theme.LIGHT).render_svg().decode()
    )


@pytest.mark.parametrize(
    ("label", "scripts"),
    [("σ12", ["12"]), ("log10 p(text)", ["10"]), ("Σ column^α", ["α"]), ("count(N1, b52)", []), ("D3x", [])],
)
def test_only_symbols_get_scripts(label, scripts):
    assert [span.text for span in split_scripts(label) if span.script] == scripts
