"""Training, cancellation, pages, layout, preferences and shutdown."""

import subprocess
import sys

import numpy as np
import pytest
from panel_drivers import MapDriver, SentenceDriver
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from embexplorer.gui.widgets import theme
from embexplorer.language.neural.method import Neural
from embexplorer.vectors.methods.word2vec import SkipGram
from embexplorer.workspace.methods import METHODS

CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def zipf_window(window):
    """A window with 300 random sentences of Zipf-distributed words."""
    word_ids = np.random.default_rng(0).zipf(1.3, (300, 10)) % 200
    window.open_texts([" ".join(f"w{word_id}" for word_id in sentence) for sentence in word_ids])
    return window


def start_endless_training(qtbot, window):
    """Start a training that only the user can end, and wait for its first snapshot."""
    window.edit_workspace(method=SkipGram(epochs=100_000))
    window.method_section.train_button.click()
    qtbot.waitUntil(lambda: window.state.training_snapshot is not None, timeout=60_000)


def get_visible_panel_ids(window):
    return [panel_id for panel_id, panel in window.panels.items() if panel.isVisible()]


def test_cancel_keeps_previous_model(qtbot, zipf_window):
    model = zipf_window.workspace.active_model
    neighbours_table = zipf_window.get_panel("neighbours").get_table()
    map_driver = MapDriver(zipf_window)
    start_endless_training(qtbot, zipf_window)
    qtbot.waitUntil(lambda: map_driver.scene.vectors is not model.vectors)
    assert zipf_window.get_panel("sentence").has_result
    zipf_window.click_widget(zipf_window.status_bar.cancel_button)
    assert zipf_window.workspace.models == (model,)
    assert zipf_window.get_panel("neighbours").get_table() == neighbours_table
    assert map_driver.scene.vectors is model.vectors


def test_stop_keeps_partly_trained_model(qtbot, zipf_window):
    start_endless_training(qtbot, zipf_window)
    assert zipf_window.loss_curve.isVisible()
    zipf_window.click_widget(zipf_window.method_section.stop_button)
    assert "Stopped by hand" in zipf_window.model_summary
    assert MapDriver(zipf_window).scene.vectors is zipf_window.workspace.vectors


def test_divergence_is_reported_and_keeps_previous_model(zipf_window):
    model = zipf_window.workspace.active_model
    zipf_window.train_model(SkipGram(learning_rate=100))
    assert "diverged" in zipf_window.error_message
    assert zipf_window.workspace.active_model is model


@pytest.mark.parametrize("method_class", METHODS)
def test_method_trains_from_sidebar_and_fills_all_panels(zipf_window, method_class):
    zipf_window.choose_method(method_class)
    editors = zipf_window.get_method_editors()
    for name, text in (("dimensions", "7"), ("epochs", "2")):
        if name in editors:
            zipf_window.enter_text(editors[name], text)
    zipf_window.update_view(layout={"is_dock_open": True})
    zipf_window.click_widget(zipf_window.method_section.train_button)
    trained_method = zipf_window.workspace.vectors.method
    assert type(trained_method) is method_class
    assert trained_method.get_values().get("dimensions", 7) == 7
    assert all(panel.has_result for panel in zipf_window.panels.values())


def test_neural_model_is_offered_in_sentence_panel(zipf_window):
    zipf_window.train_model(Neural(epochs=1))
    sentence = SentenceDriver(zipf_window)
    probabilities = []
    for model_id in ("ngram", "neural", "mixture"):
        zipf_window.choose_value(sentence.get_editor("model_id"), model_id)
        probabilities.append(sentence.score.tokens[0].probability)
    assert probabilities[0] != probabilities[1]
    assert probabilities[2] == pytest.approx((probabilities[0] + probabilities[1]) / 2)
    assert "Perplexity: training" in zipf_window.model_summary


def test_out_of_range_setting_reverts_to_previous_value(zipf_window):
    editor = zipf_window.get_method_editors()["window"]
    zipf_window.enter_text(editor, "0")
    assert zipf_window.workspace.method.window == 5
    assert editor.text() == "5"


def test_theme_and_layout_are_restored_from_preferences(window):
    window.open_example("john")
    window.trigger_action("view.dark_theme")
    window.set_splitter_sizes({"main": [300, 700]})
    assert window.request_close()
    theme.apply_theme(theme.LIGHT)
    window.rebuild_window()
    assert theme.get_theme() is theme.DARK
    assert window.get_splitter_sizes()["main"] == [300, 700]


def test_enlarged_panel_fills_window(zipf_window):
    for panel_id, panel in zipf_window.panels.items():
        zipf_window.trigger_action(f"view.enlarge.{panel_id}")
        assert get_visible_panel_ids(zipf_window) == [panel_id]
        assert panel.width() > 0.75 * zipf_window.main_window.width()


@pytest.mark.parametrize(
    ("key", "modifiers", "expected_page_id"),
    [
        (Qt.Key.Key_B, CONTROL, "corpus"),
        (Qt.Key.Key_I, CONTROL | SHIFT, "corpus"),
        (Qt.Key.Key_M, CONTROL, "compare"),
    ],
)
def test_shortcut_switches_page(zipf_window, key, modifiers, expected_page_id):
    zipf_window.press_key(key, modifiers)
    assert zipf_window.view.layout.page == expected_page_id
    assert zipf_window.get_page(expected_page_id).isVisible()
    assert get_visible_panel_ids(zipf_window) == []
    zipf_window.press_key(Qt.Key.Key_E, CONTROL | SHIFT)
    assert not zipf_window.get_page(expected_page_id).isVisible()
    assert get_visible_panel_ids(zipf_window) == ["matrix", "map", "neighbours", "sentence"]


@pytest.mark.parametrize("page_id", ["explore", "corpus", "compare"])
def test_page_fits_beside_sidebar_and_dock(zipf_window, page_id):
    zipf_window.trigger_action("view.dock")
    page = zipf_window.show_page(page_id)
    assert page.isVisible()
    assert zipf_window.sidebar.isVisible()
    assert zipf_window.get_panel("explain").has_result
    assert zipf_window.main_window.size().toTuple() == (1280, 720)


def test_page_command_restores_enlarged_dock_panel(zipf_window):
    zipf_window.trigger_action("view.enlarge.explain")
    zipf_window.click_widget(zipf_window.get_sidebar_link("file.browse"))
    assert zipf_window.get_page("corpus").isVisible()
    zipf_window.trigger_action("view.enlarge.map")
    assert get_visible_panel_ids(zipf_window) == ["map"]


def test_rebuilt_window_keeps_state_and_history(zipf_window):
    zipf_window.choose_method(SkipGram)
    zipf_window.search_text("w2")
    zipf_window.show_page("corpus")
    workspace = zipf_window.workspace
    zipf_window.rebuild_window()
    assert zipf_window.workspace is workspace
    assert zipf_window.get_page("corpus").isVisible()
    zipf_window.show_page("explore")
    assert zipf_window.get_panel("neighbours").has_result
    zipf_window.trigger_action("edit.undo")
    assert type(zipf_window.workspace.method) is not SkipGram


def test_rebuilt_window_resumes_presented_lesson(zipf_window):
    workspace = zipf_window.workspace
    zipf_window.lesson_controller.start_lesson("vectors:2")
    zipf_window.trigger_action("view.presentation")
    zipf_window.rebuild_window()
    assert zipf_window.main_window.isFullScreen()
    assert zipf_window.lesson_controller.step_index == 1
    zipf_window.trigger_action("view.presentation")
    zipf_window.trigger_action("lessons.leave")
    assert not zipf_window.main_window.isFullScreen()
    assert zipf_window.workspace is workspace


CLOSE_DURING_TRAINING_SCRIPT = """
import dataclasses, sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
import embexplorer as ee
from embexplorer.gui import app
from embexplorer.workspace.loading import open_workspace

def close_if_training():
    for window in application.topLevelWidgets():
        if isinstance(window, app.MainWindow) and window.services.store.state.training_snapshot:
            window.project_controller.confirm_close = lambda: True
            timer.stop()
            print("closing")
            window.close()

application = QApplication([])
app.QSettings = lambda *_: QSettings(sys.argv[1], QSettings.Format.IniFormat)
timer = QTimer(interval=20, timeout=close_if_training)
timer.start()
workspace = dataclasses.replace(open_workspace(["example:john"]), method=ee.SkipGram(epochs=100_000))
sys.exit(app.run_window(lambda: workspace))
"""


def test_closing_during_training_exits_cleanly(tmp_path):
    command = [sys.executable, "-c", CLOSE_DURING_TRAINING_SCRIPT, tmp_path / "preferences.ini"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert (process.returncode, process.stdout) == (0, "closing\n"), process.stderr


def test_screenshot_needs_no_display(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    path = tmp_path / "window.png"
    subprocess.run([sys.executable, "-m", "embexplorer", "example:john", "--screenshot", path], check=True)
    assert QImage(str(path)).size().toTuple() == (1280, 720)


def test_widgets_start_with_theme_font(window):
    section = window.method_section
    initial_fonts = section.summary_label.font(), section.train_button.font().families()
    window.trigger_action("view.dark_theme")
    window.trigger_action("view.dark_theme")
    assert (section.summary_label.font(), section.train_button.font().families()) == initial_fonts


def test_tab_reaches_rebuilt_form_before_train_button(zipf_window):
    section = zipf_window.method_section
    zipf_window.activate_window()
    zipf_window.edit_workspace(method=SkipGram())
    section.chooser.setFocus()
    zipf_window.press_key(Qt.Key.Key_Tab)
    assert section.form.isAncestorOf(zipf_window.main_window.focusWidget())
