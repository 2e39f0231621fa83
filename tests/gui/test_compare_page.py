"""The Compare page, and the stability of neighbours under resampling."""

import random

import pytest
from dialogs import find_visible_dialog
from panel_drivers import CompareDriver, NeighboursDriver
from PySide6.QtWidgets import QInputDialog

from embexplorer.analysis.comparison import Comparison
from embexplorer.analysis.stability import stability

ANIMALS = ["cat", "dog", "horse", "cow", "sheep", "goat", "hen", "pig", "duck", "fox", "owl", "hare"]
MACHINES = [
    "screen",
    "disk",
    "cable",
    "chip",
    "modem",
    "fan",
    "plug",
    "wire",
    "pixel",
    "byte",
    "port",
    "menu",
]
YEARS = range(1880, 1920)


def generate_document(year, generator):
    """Return random sentences on both topics. "mouse" is an animal before 1900, and then a machine."""
    topics = [[*ANIMALS, "mouse"], MACHINES] if year < 1900 else [ANIMALS, [*MACHINES, "mouse"]]
    return " ".join(" ".join(generator.choices(topic, k=8)) + "." for topic in topics * 6)


@pytest.fixture
def dated_corpus_window(window):
    """A window with one document for each of YEARS, by three authors, and "cat" selected."""
    generator = random.Random(0)
    metadata = {
        "year": [str(year) for year in YEARS],
        "author": [("Ann", "Bo", "Cy")[year % 3] for year in YEARS],
    }
    window.open_texts([generate_document(year, generator) for year in YEARS], metadata=metadata)
    window.set_selection({"word": "cat"})
    return window


def test_split_ranks_the_changed_word_first_and_reports_the_noise_level(dated_corpus_window):
    window = dated_corpus_window
    compare = CompareDriver(window)
    assert "two models" in compare.neighbours.message
    assert compare.threshold_text == "1900"
    compare.train_split()
    first, second, *random_models = window.workspace.models[-4:]
    assert [*first.document_filter.rules, *second.document_filter.rules] == ["year<1900", "year>=1900"]
    assert compare.model_names == (first.name, second.name)
    baseline = Comparison(*(model.vectors for model in random_models))
    assert f"{baseline.mean_overlap:.0%}: that is the noise level" in compare.differing_words.note

    compare.click_differing_word(0)
    assert window.view.selection.word == "mouse"
    compare.neighbours.enter_option("word", "dog")
    marked_words = [row[0] for row in compare.neighbours.exported_table.rows if row[2]]
    assert marked_words
    assert marked_words == Comparison(first.vectors, second.vectors).side_by_side("dog").common

    compare.choose_second_model(window.workspace.active_model.name)
    assert compare.differing_words.has_result
    assert "noise" not in compare.differing_words.note


@pytest.mark.parametrize("is_dock_open", [False, True])
def test_tables_fit_a_1280_by_720_window(dated_corpus_window, is_dock_open):
    dated_corpus_window.main_window.resize(1280, 720)
    compare = CompareDriver(dated_corpus_window)
    compare.train_split()
    dated_corpus_window.update_view(layout={"is_dock_open": is_dock_open})
    assert dated_corpus_window.main_window.width() == 1280
    assert not compare.has_clipped_table


def test_split_is_one_undoable_edit(dated_corpus_window):
    previous_models = dated_corpus_window.workspace.models
    compare = CompareDriver(dated_corpus_window)
    compare.train_split()
    dated_corpus_window.trigger_action("edit.undo")
    assert dated_corpus_window.workspace.models == previous_models
    assert "two models" in compare.neighbours.message


def test_invalid_threshold_is_reported_and_split_by_values_succeeds(dated_corpus_window):
    compare = CompareDriver(dated_corpus_window)
    compare.enter_threshold("soon")
    assert dated_corpus_window.error_message == "Type a number to split at, such as 1900."
    compare.choose_split_values("author", "Bo", "Cy")
    compare.train_split()
    assert [model.document_filter.rules for model in dated_corpus_window.workspace.models[1:3]] == [
        ("author=Bo",),
        ("author=Cy",),
    ]


def test_split_choices_persist_across_page_switches(dated_corpus_window):
    CompareDriver(dated_corpus_window).choose_split_values("author", "Bo", "Cy")
    dated_corpus_window.show_page("explore")
    CompareDriver(dated_corpus_window).train_split()
    assert [model.document_filter.rules for model in dated_corpus_window.workspace.models[1:3]] == [
        ("author=Bo",),
        ("author=Cy",),
    ]


def test_evaluation_reports_score_and_coverage(dated_corpus_window, tmp_path):
    path = tmp_path / "pairs.txt"
    path.write_text("cat dog 9\ncat disk 1\nunicorn cat 5\ngriffin cat 5\n")
    compare = CompareDriver(dated_corpus_window)
    dated_corpus_window.show_page("explore")
    compare.evaluate_active_model(path)
    assert compare.scores.exported_table.rows[0][1:] == pytest.approx((1, 0.5, 2, 4))


def test_page_tracks_renaming_and_removal_of_a_model(dated_corpus_window):
    window = dated_corpus_window
    window.train_model(window.workspace.method.replace(window=2))
    compare = CompareDriver(window)
    window.trigger_action("model.rename")
    dialog = find_visible_dialog(window, QInputDialog)
    dialog.setTextValue("<b>narrow</b>")
    dialog.accept()
    assert compare.model_names[0] == "<b>narrow</b>"
    assert window.sidebar.model_section.chooser.currentText() == "<b>narrow</b>"
    window.trigger_action("model.remove")
    assert len(window.workspace.models) == 1
    assert "two models" in compare.neighbours.message


def test_stability_tracks_the_selection_and_can_be_cancelled(dated_corpus_window):
    neighbours = NeighboursDriver(dated_corpus_window)
    neighbours.start_stability()
    assert "Cancel" in neighbours.stability_text
    neighbours.click_stability()
    assert "Stays" not in neighbours.exported_table.columns

    neighbours.click_stability()
    neighbours.click_word_cell(0, 0)
    workspace = dated_corpus_window.workspace
    entries = stability(workspace.source, workspace.vectors, workspace.view.selection.word)
    assert [row[-1] for row in neighbours.exported_table.rows] == [
        f"{entry.stays} of 10" for entry in entries
    ]
    neighbours.click_stability()
    assert "Stays" not in neighbours.exported_table.columns
