"""Saving projects, and confirmation before unsaved work is lost."""

import threading

import pytest
from dialog_drivers import CountEditorDriver, TextEditorDriver
from dialogs import answer_question, enter_file_name, find_visible_dialog
from PySide6.QtWidgets import QMessageBox

from embexplorer.core import progress
from embexplorer.gui.pages.corpus.phrase_joining import request_join
from embexplorer.gui.services import tasks
from embexplorer.lessons.lesson import list_built_in_lessons
from embexplorer.vectors.methods.word2vec import SkipGram
from embexplorer.workspace.loading import open_workspace

TEXTS = ["the cat sat on the mat", "the dog sat on the rug"]  # model-written
Button = QMessageBox.StandardButton


def test_project_restores_selection_and_layout(window, tmp_path):
    window.open_texts(TEXTS)
    window.set_selection({"word": "dog"})
    window.set_splitter_sizes({"main": [300, 700]})
    assert "*" in window.title
    window.trigger_action("file.save")
    enter_file_name(window, tmp_path / "貓")
    assert window.title.startswith("貓.embx —")

    window.trigger_action("view.reset_layout")
    window.set_selection({"word": "cat"})
    window.open_paths(tmp_path / "貓.embx")
    assert window.view.selection.word == "dog"
    assert window.get_splitter_sizes()["main"] == [300, 700]
    assert window.confirm_close()

    window.edit_workspace(ngram=window.workspace.ngram.replace(order=5))
    assert "*" in window.title
    assert not window.confirm_close()
    answer_question(window, Button.Cancel)
    window.trigger_action("file.save")  # to the same file, without a dialog
    assert "*" not in window.title
    assert open_workspace([tmp_path / "貓.embx"]).ngram.order == 5


def test_typed_text_survives_cancel_and_failed_save(window, tmp_path):
    window.open_texts(TEXTS)
    window.request_close()
    answer_question(window, Button.Cancel)
    window.edit_workspace(project_path=tmp_path / "missing" / "a.embx")
    window.request_close()
    answer_question(window, Button.Save)
    assert window.is_visible
    assert "Cannot save" in window.error_message
    window.request_close()
    answer_question(window, Button.Discard)
    assert not window.is_visible


def test_closing_asks_about_unopened_draft(window):
    editor = window.file_controller.text_editor
    editor.append_text("half a thought")
    editor.reject()
    window.request_close()
    answer_question(window, Button.Open)
    assert window.is_visible
    assert editor.isVisible()
    editor.reject()
    window.request_close()
    answer_question(window, Button.Discard)
    assert not window.is_visible


def test_drafts_survive_a_rebuilt_window(window):
    TextEditorDriver(window).type_text("half a thought")
    CountEditorDriver(window).paste_text("hay")
    window.rebuild_window()
    assert TextEditorDriver(window).text == "half a thought"
    assert window.file_controller.count_editor.get_draft().get_text(0, 1) == "hay"
    assert not window.confirm_close()


def test_adding_a_model_file_does_not_cancel_the_main_task(window, tmp_path):
    window.open_texts(TEXTS)
    (tmp_path / "few.vec").write_text("2 2\ncat 1 0\ndog 0 1\n")
    window.tasks.train_model(SkipGram(epochs=1))
    window.file_controller.add_models([str(tmp_path / "few.vec")])
    window.wait_until_idle()
    assert len(window.workspace.models) == 3


def test_revision_keeps_the_project_that_was_saved_while_confirming_it(window, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "SLOW_TRAINING_SECONDS", 0)
    window.open_texts(TEXTS)
    request_join(window.services, ["the cat"])
    answer_question(window, Button.Save)
    enter_file_name(window, tmp_path / "a.embx")
    assert window.workspace.opened.reading.phrases == ("the cat",)
    assert window.title.startswith("a.embx*")


def test_closing_asks_only_about_slow_training(window, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("\n".join(TEXTS))
    window.open_paths(tmp_path / "a.txt")
    assert window.confirm_close()
    monkeypatch.setattr(tasks, "SLOW_TRAINING_SECONDS", 0)
    window.tasks.train_model(SkipGram(epochs=1))
    window.request_close()
    assert "under way" in find_visible_dialog(window, QMessageBox).text()
    answer_question(window, Button.Cancel)
    window.request_close()
    assert window.workspace.active_model.name in find_visible_dialog(window, QMessageBox).text()
    answer_question(window, Button.Save)
    enter_file_name(window, tmp_path / "b.embx")
    assert not window.is_visible
    assert len(open_workspace([tmp_path / "b.embx"]).models) == 2


@pytest.mark.parametrize("save_fails", [False, True])
def test_saves_are_queued_and_closing_waits_for_them(window, tmp_path, save_fails):
    window.open_texts(TEXTS)
    project_path = tmp_path / ("missing/a.embx" if save_fails else "a.embx")
    window.edit_workspace(origin=("a.txt",), project_path=project_path)
    release = threading.Event()
    results = []

    def run_earlier_save():
        release.wait(5)
        progress.check_cancelled()
        return "saved"

    window.tasks.run(run_earlier_save, results.append, tasks.FILE_JOB)
    window.get_action("file.save").trigger()
    window.request_close()
    assert window.is_visible
    release.set()
    window.wait_until_idle()
    assert results == ["saved"]
    assert window.is_visible == save_fails
    assert (tmp_path / "a.embx").exists() != save_fails


def test_closing_saves_workspace_suspended_by_lesson(window, tmp_path):
    window.open_texts(TEXTS)
    window.lesson_controller.start_lesson(next(iter(list_built_in_lessons())))
    window.wait_until_idle()
    assert window.state.suspended_workspace
    window.request_close()
    answer_question(window, Button.Save)
    enter_file_name(window, tmp_path / "own.embx")
    assert not window.is_visible
    assert "rug" in open_workspace([tmp_path / "own.embx"]).vectors.vocabulary


@pytest.mark.slow
def test_slow_first_launch_leaves_nothing_to_save(window, monkeypatch):
    monkeypatch.setattr(tasks, "SLOW_TRAINING_SECONDS", 0)
    window.open_example("sotu")
    assert window.workspace.active_model is not None
    assert window.confirm_close()
