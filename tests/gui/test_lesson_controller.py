"""Lessons in the window: navigation, the suspended workspace, the card, the boards and presentation mode."""

import threading

import pytest
from dialogs import find_visible_dialog
from panel_drivers import LessonDriver, MatrixDriver, NeighboursDriver, PanelDriver, SentenceDriver
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from embexplorer.core.errors import UserError
from embexplorer.gui.app import run_window
from embexplorer.gui.dialogs.manual_dialog import ManualDialog
from embexplorer.gui.widgets import theme
from embexplorer.lessons.lesson import find_lesson, list_built_in_lessons
from embexplorer.vectors.methods.counts import Counts
from embexplorer.workspace.examples import DEFAULT_EXAMPLE
from embexplorer.workspace.metadata_edits import set_metadata_column


@pytest.fixture
def window(reused_window):
    return reused_window


@pytest.fixture
def lessons(window):
    """A LessonDriver for `window`."""
    return LessonDriver(window)


def list_step_parameters():
    """Return each built-in lesson's step references, with those on large corpora in a slow group."""
    parameters = []
    for name in list_built_in_lessons():
        fast_references = []
        slow_references = []
        for number, step in enumerate(find_lesson(name)[0].steps, 1):
            is_slow = step.setup.corpus in (DEFAULT_EXAMPLE, "example:workers")
            references = slow_references if is_slow else fast_references
            references.append(f"{name}:{number}")
        if fast_references:
            parameters.append(pytest.param(fast_references, id=name))
        if slow_references:
            test_id = f"{name}-on-a-large-corpus"
            parameters.append(pytest.param(slow_references, id=test_id, marks=pytest.mark.slow))
    return parameters


def fail_on_load():
    pytest.fail("a corpus was opened before the lesson")


@pytest.mark.parametrize("references", list_step_parameters())
def test_every_step_plays_and_its_claims_hold(window, lessons, references):
    for reference in references:
        lessons.start_lesson(reference)
        step = lessons.step
        workspace = window.workspace
        assert not window.error_message
        assert [claim.text for claim in step.claims if not claim.is_true(workspace)] == [], reference
        assert lessons.step_result.text == step.text.render(workspace)
        assert lessons.card_text
        assert "…" not in lessons.card_text
        visible_panels = [panel for panel in window.panels.values() if panel.isVisible()]
        expected_ids = set(workspace.view.layout.enlarged.split())
        assert {panel.panel_id for panel in visible_panels} == expected_ids, reference
        drivers = [PanelDriver(window, panel) for panel in visible_panels]
        assert [driver.message for driver in drivers if not driver.has_result] == [], reference
        assert lessons.is_board_visible == bool(step.board)


def test_menu_starts_a_lesson_and_next_continues_into_the_following_lesson(window, lessons):
    menu = window.get_menu("lessons")
    menu.aboutToShow.emit()
    assert menu.actions()[9].text() == "10. A neural language model"
    menu.actions()[0].trigger()
    window.wait_until_idle()
    for _ in lessons.lesson.steps:
        lessons.click_next()
    assert (lessons.lesson.title, lessons.step_index) == ("Words as vectors", 0)


def test_back_from_the_first_step_opens_the_previous_lessons_last_step(lessons):
    lessons.start_lesson("vectors")
    lessons.click_back()
    expected_lesson, _ = find_lesson("contexts")
    assert lessons.lesson.title == expected_lesson.title
    assert lessons.step_index == len(expected_lesson.steps) - 1


def test_leaving_restores_the_workspace_even_after_another_corpus_was_opened(window, lessons):
    window.open_texts(["my own few words", "my other few words"])
    user_workspace = window.workspace
    lessons.start_lesson("contexts:2")
    window.open_example("john")
    assert window.state.suspended_workspace is user_workspace
    assert window.get_panel("matrix").isVisible()
    lessons.start_lesson("vectors")
    lessons.click_leave()
    assert window.workspace is user_workspace
    assert window.state.suspended_workspace is None
    for panel_id in ("matrix", "map", "neighbours", "sentence"):
        assert window.get_panel(panel_id).has_result


def test_next_keeps_text_typed_during_the_lesson_without_a_dialog(window, lessons):
    window.open_example("john")  # otherwise leaving would open the large default corpus
    lessons.start_lesson("vectors")
    window.open_texts(["typed in class"])
    window.edit_workspace(opened=set_metadata_column(window.workspace, "group", ["a"]).opened)
    typed_corpus = window.workspace.opened
    lessons.click_next()
    assert find_visible_dialog(window, QMessageBox) is None
    assert lessons.step_index == 1
    window.choose_menu_item(window.get_menu("lessons"), "Class texts", typed_corpus.name)
    assert window.workspace.opened is typed_corpus
    lessons.click_leave()
    assert not window.confirm_close()
    assert "during a lesson" in find_visible_dialog(window, QMessageBox).text()


def test_lesson_is_queued_until_a_running_training_finishes(window, lessons, qtbot, monkeypatch):
    window.open_example("john")
    may_train = threading.Event()
    original_train = Counts.train

    def train_after_event(*arguments):
        assert may_train.wait(10)
        return original_train(*arguments)

    monkeypatch.setattr(Counts, "train", train_after_event)
    window.tasks.train_model(Counts(window=1))
    lessons.controller.start_lesson("vectors")
    assert not window.state.is_in_lesson
    assert "will begin" in window.error_message
    may_train.set()
    qtbot.waitUntil(lambda: window.state.is_in_lesson)
    assert window.state.suspended_workspace.vectors.method.window == 1


def test_invalid_lesson_is_reported_and_preserves_the_workspace(window, lessons, tmp_path):
    window.open_example("john")
    user_workspace = window.workspace
    path = tmp_path / "mine.toml"
    path.write_text('title = "Mine"\n[[step]]\ntitle = "One"')
    lessons.start_lesson(str(path))
    assert not lessons.is_playing
    assert "mine.toml, step 1" in window.error_message

    path.write_text(path.read_text() + '\ntext = "Look."\ncorpus = "gone.txt"')
    lessons.start_lesson(str(path))
    assert "mine.toml, step 1" in window.error_message
    assert "gone.txt" in window.error_message
    lessons.controller.leave_lesson()
    assert window.workspace is user_workspace


def test_rebuilt_window_resumes_the_step(window, lessons):
    window.open_example("john")
    user_workspace = window.workspace
    lessons.start_lesson("vectors:3")
    window.rebuild_window()
    assert (lessons.lesson.title, lessons.step_index) == ("Words as vectors", 2)
    lessons.click_leave()
    assert window.workspace is user_workspace


def test_rebuilt_window_keeps_text_typed_during_the_lesson(window, lessons):
    lessons.start_lesson("vectors")
    window.open_texts(["typed in class"])
    typed_corpus = window.workspace.opened
    window.rebuild_window()
    assert [workspace.opened for workspace in window.state.class_workspaces] == [typed_corpus]


def test_card_reports_a_changed_setup_and_reset_restores_it(window, lessons):
    lessons.start_lesson("ngrams:4")
    SentenceDriver(window).enter_order(1)
    assert "1/18" in lessons.card_text
    assert "changed the set-up" in lessons.card_note
    lessons.click_reset()
    assert window.workspace.ngram.order == 2
    assert "MacCartney" in lessons.card_note


def test_opening_a_text_during_a_lesson_hides_the_step_text(window, lessons):
    lessons.start_lesson("vectors")
    window.open_texts(["my own words", "my other words"])
    assert lessons.card.isVisible()
    assert lessons.card_text == ""


def test_presentation_mode_is_operated_by_keyboard(window, lessons):
    main_window = window.main_window
    normal_em_size = theme.get_em_size(main_window)
    lessons.start_lesson("vectors")
    window.press_key(Qt.Key.Key_F5)
    assert main_window.isFullScreen()
    assert not window.sidebar.isVisible()
    assert not main_window.menuBar().isVisible()
    assert theme.get_em_size(main_window) > normal_em_size

    MatrixDriver(window).heatmap.setFocus()
    window.press_key(Qt.Key.Key_Right)
    assert lessons.step_index == 1
    NeighboursDriver(window).get_editor("word").setFocus()
    window.press_key(Qt.Key.Key_Left)
    assert lessons.step_index == 1, "in a text editor, an arrow key moves the cursor"
    window.press_key(Qt.Key.Key_PageUp)
    assert lessons.step_index == 0

    window.press_key(Qt.Key.Key_Escape)
    assert not main_window.isFullScreen()
    assert window.sidebar.isVisible()
    assert theme.get_em_size(main_window) == normal_em_size
    assert lessons.is_playing
    assert window.get_action("model.cancel").shortcut().toString() == "Esc"


def test_counting_board_accumulates_counts_and_accepts_other_text(window, lessons):
    lessons.start_lesson("contexts:2")
    window.press_key(Qt.Key.Key_Space)
    assert lessons.board_counts.sum() == 5
    assert "“a” gains" in lessons.board_caption
    lessons.enter_board_text("up up down")
    lessons.click_board_step()
    assert lessons.board_counts.tolist() == [[2, 2], [0, 0]]
    lessons.enter_board_text("!")
    assert "no words" in lessons.board_caption


def test_training_board_steps_switches_method_and_runs(lessons, qtbot):
    lessons.start_lesson("word2vec")
    lessons.click_board_step()
    assert lessons.board_caption == "Example 2: “the” predicts “chases”"
    assert len(lessons.prediction_rows) == 3
    lessons.choose_board_method("cbow")
    assert lessons.board_caption == "Example 1: the mean of “cat”, “chases” predicts “the”"
    lessons.click_board_run()
    qtbot.waitUntil(lambda: lessons.training_step_count > 20)


def test_lesson_step_is_saved_as_a_screenshot(qapp, tmp_path):
    path = tmp_path / "step.png"
    assert run_window(fail_on_load, path, "vectors:3") == 0
    assert path.stat().st_size > 20_000
    with pytest.raises(UserError, match="no lesson “vektors”"):
        run_window(fail_on_load, path, "vektors")


def test_terms_opens_the_glossary(window):
    window.trigger_action("help.terms")
    manual = find_visible_dialog(window, ManualDialog)
    text = manual.browser.toPlainText()
    manual.close()
    assert all(term in text for term in ("Embedding", "Co-occurrence", "Hidden layer", "Attention"))
