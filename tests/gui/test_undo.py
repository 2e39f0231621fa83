"""Undo and redo of edits to the workspace."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from embexplorer.core.messages import Message
from embexplorer.gui.services import store as store_module
from embexplorer.gui.services.store import MAX_UNDO_COUNT
from embexplorer.vectors.methods.counts import Counts
from embexplorer.workspace.edits import retokenise_workspace

TEXTS = ["The cat sat on the mat", "The dog sat on the rug"]  # model-written


@pytest.fixture
def window(reused_window):
    return reused_window


@pytest.fixture
def text_window(window):
    window.open_texts(TEXTS)
    return window


def start_retokenising(window):
    """Start a revision of the corpus that leaves out the word "sat"."""
    workspace = window.workspace
    reading = workspace.opened.reading.replace(stop_words=("sat",))
    window.tasks.open_workspace(
        lambda: retokenise_workspace(workspace, reading), Message("Change tokenisation")
    )


def test_actions_name_the_edit_that_they_undo_and_redo(text_window):
    undo_action = text_window.get_action("edit.undo")
    redo_action = text_window.get_action("edit.redo")
    assert not undo_action.isEnabled()
    model = text_window.workspace.active_model
    text_window.trigger_action("model.remove")
    assert undo_action.text() == "&Undo: Remove model"
    text_window.trigger_action("edit.undo")
    assert text_window.workspace.active_model is model
    assert not undo_action.isEnabled()
    assert redo_action.text() == "&Redo: Remove model"
    text_window.trigger_action("edit.redo")
    assert text_window.workspace.models == ()
    assert not redo_action.isEnabled()


def test_undo_shortcut_works_in_the_edited_setting(text_window):
    editor = text_window.get_method_editors()["window"]
    text_window.activate_window()
    text_window.enter_text(editor, "3")
    text_window.press_key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert text_window.workspace.method.window == 5
    assert editor.text() == "5"


def test_undo_keeps_selection_and_project_file(text_window, tmp_path):
    model = text_window.workspace.active_model
    text_window.train_model(Counts())
    text_window.search_text("dog")
    text_window.store.update_state(workspace=replace(text_window.workspace, project_path=tmp_path / "a.embx"))
    text_window.trigger_action("file.save")
    text_window.trigger_action("edit.undo")
    assert text_window.workspace.models == (model,)
    assert text_window.view.selection.word == "dog"
    assert text_window.title.startswith("a.embx*")
    text_window.trigger_action("edit.redo")
    assert text_window.title.startswith("a.embx —")


def test_new_edit_discards_redo_and_unchanged_workspace_is_not_recorded(text_window):
    text_window.choose_model(text_window.workspace.active_model)
    assert text_window.store.undo_label is None
    text_window.choose_method(Counts)
    text_window.trigger_action("edit.undo")
    text_window.edit_workspace(method=Counts(window=1))
    assert text_window.store.redo_label is None


def test_history_keeps_only_the_newest_edits(services):
    store = services.store
    for min_count in range(1, MAX_UNDO_COUNT + 4):
        store.apply_edit(
            Message("Change count"), replace(store.workspace, method=Counts(min_count=min_count))
        )
    while store.undo_label:
        store.undo()
    assert store.workspace.method.min_count == 3


def test_history_discards_oldest_corpora_beyond_memory_budget(text_window, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_UNDO_BYTES", 1)
    for window_size in (1, 2, 3):  # these share the corpus and its model, and so cost nothing
        text_window.edit_workspace(method=Counts(window=window_size))
    for _ in range(3):
        text_window.trigger_action("edit.undo")
    assert text_window.workspace.method.name == "svd"
    start_retokenising(text_window)
    text_window.wait_until_idle()
    revised_corpus = text_window.workspace.opened
    start_retokenising(text_window)
    text_window.wait_until_idle()
    text_window.trigger_action("edit.undo")
    assert text_window.workspace.opened is revised_corpus
    assert text_window.store.undo_label is None


def test_corpus_revision_and_its_training_are_one_edit(text_window):
    original = text_window.workspace
    start_retokenising(text_window)
    text_window.wait_until_idle()
    revised_model = text_window.workspace.active_model
    assert "sat" not in revised_model.vectors
    text_window.trigger_action("edit.undo")
    assert text_window.workspace.opened is original.opened
    assert text_window.workspace.models == original.models
    text_window.trigger_action("edit.redo")
    assert text_window.workspace.active_model is revised_model


def test_undoing_corpus_revision_cancels_its_training(qtbot, text_window, monkeypatch):
    text_window.edit_workspace(method=Counts())
    original = text_window.workspace
    release = threading.Event()
    train = Counts.train
    monkeypatch.setattr(Counts, "train", lambda *arguments: release.wait(10) and train(*arguments))
    start_retokenising(text_window)
    qtbot.waitUntil(lambda: text_window.workspace.opened is not original.opened)
    text_window.store.undo()
    release.set()
    text_window.wait_until_idle()
    assert text_window.workspace.models == original.models
    assert text_window.get_panel("matrix").has_result


def test_opening_a_corpus_starts_a_new_history(text_window):
    text_window.choose_method(Counts)
    text_window.open_example("john")
    assert text_window.store.undo_label is None


def test_entering_and_leaving_a_lesson_start_new_histories(text_window):
    text_window.choose_method(Counts)
    text_window.lesson_controller.start_lesson("vectors")
    text_window.wait_until_idle()
    assert text_window.store.undo_label is None
    text_window.edit_workspace(method=Counts(window=9))
    text_window.trigger_action("lessons.leave")
    assert text_window.store.undo_label is None
