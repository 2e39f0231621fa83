"""The window never loses work silently, and a project restores what was on show."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from dialog_drivers import CorpusPageDriver, ImportPreviewDriver
from dialogs import answer_question, enter_file_name, find_visible_dialog
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox
from samples import generate_topic_texts

from embexplorer.analysis import stability
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.dialogs.copy_dialog import CopyDialog
from embexplorer.gui.plotting.canvas import ZoomableCanvas
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.methods.svd import SVD
from embexplorer.workspace.metadata_edits import set_metadata_column
from embexplorer.workspace.project import open_project
from embexplorer.workspace.splitting import add_split, train_split

Button = QMessageBox.StandardButton


@pytest.fixture
def file_window(window, tmp_path):
    texts = generate_topic_texts()
    rows = "".join(f"{1885 + index},{text}\n" for index, text in enumerate([*texts, texts[0]]))
    (tmp_path / "topics.csv").write_text("year,text\n" + rows)
    window.open_paths(tmp_path / "topics.csv")
    return window


def rename_model(window, name):
    window.trigger_action("model.rename")
    dialog = find_visible_dialog(window, QInputDialog)
    dialog.setTextValue(name)
    dialog.accept()


def save_and_reopen(window, path):
    window.trigger_action("file.save")
    enter_file_name(window, path)
    window.open_example("john")
    window.open_paths(path)


def get_canvas(window, panel_id):
    return window.get_panel(panel_id).findChild(ZoomableCanvas)


def test_removing_duplicates_asks_about_named_models_and_is_undone(file_window):
    rename_model(file_window, "Thesis")
    page = CorpusPageDriver(file_window)
    page.open_report()
    page.click_remove_duplicates()
    assert "Thesis" in find_visible_dialog(file_window, QMessageBox).text()
    answer_question(file_window, Button.Cancel)
    assert file_window.workspace.find_model("Thesis")
    page.click_remove_duplicates()
    answer_question(file_window, Button.Discard)
    assert file_window.workspace.opened.reading.remove_duplicates
    file_window.trigger_action("edit.undo")
    assert file_window.workspace.active_model.name == "Thesis"


def test_typed_phrases_are_undoable_and_count_as_unsaved(file_window):
    preview = ImportPreviewDriver(file_window)
    preview.open_dialog()
    preview.type_entries("phrases", "cow hay")
    preview.click_apply()
    file_window.request_close()
    assert "phrases" in find_visible_dialog(file_window, QMessageBox).text()
    answer_question(file_window, Button.Cancel)
    file_window.trigger_action("edit.undo")
    assert file_window.workspace.opened.reading.phrases == ()
    assert file_window.confirm_close()
    file_window.trigger_action("edit.redo")
    assert file_window.workspace.opened.reading.phrases == ("cow hay",)


def test_edited_metadata_counts_as_unsaved(file_window):
    values = ["a"] * file_window.workspace.corpus.document_count
    file_window.edit_workspace(opened=set_metadata_column(file_window.workspace, "topic", values).opened)
    file_window.request_close()
    assert "metadata" in find_visible_dialog(file_window, QMessageBox).text()


def test_named_model_counts_as_unsaved(file_window):
    rename_model(file_window, "Thesis")
    file_window.request_close()
    assert "Thesis" in find_visible_dialog(file_window, QMessageBox).text()


def test_remove_never_activates_a_random_control(file_window):
    workspace = file_window.workspace
    split = train_split(workspace.opened, Counts(), ("year<1900", "year>=1900"))
    file_window.edit_workspace(models=add_split(workspace, split).models)
    file_window.trigger_action("model.remove")
    assert "Undo" in file_window.status_text
    for expected in (split.second, split.first):
        assert file_window.workspace.active_model.vectors is expected.vectors
        file_window.trigger_action("model.remove")
    assert file_window.workspace.active_model is None


def test_export_never_replaces_the_open_file(file_window, tmp_path):
    content = (tmp_path / "topics.csv").read_bytes()
    file_window.click_widget(file_window.get_panel("matrix").export_button)
    file_window.choose_menu_item(file_window.export_menu, "CSV")
    dialog = find_visible_dialog(file_window, QFileDialog)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    enter_file_name(file_window, tmp_path / "topics.csv")
    assert "replace an input" in file_window.error_message
    assert (tmp_path / "topics.csv").read_bytes() == content


def test_project_restores_page_comparison_and_zoom(file_window, tmp_path):
    first_name = file_window.workspace.active_model.name
    file_window.train_model(Counts())
    expected_rects = {}
    for panel_id in ("map", "matrix"):
        canvas = get_canvas(file_window, panel_id)
        initial_rect = canvas.visible_rect.getRect()
        for key in (Qt.Key.Key_Plus, Qt.Key.Key_Plus):
            QTest.keyClick(canvas, key)
        file_window.wait_until_idle()
        expected_rects[panel_id] = canvas.visible_rect.getRect()
        assert expected_rects[panel_id] != initial_rect
    file_window.show_page("compare")
    file_window.update_view(comparison={"first_model": first_name})
    expected_view = file_window.view
    save_and_reopen(file_window, tmp_path / "a.embx")
    assert file_window.view == expected_view
    assert file_window.get_page("compare").isVisible()
    file_window.show_page("explore")
    for panel_id, expected in expected_rects.items():
        assert get_canvas(file_window, panel_id).visible_rect.getRect() == pytest.approx(expected)


@pytest.mark.parametrize("method", [Counts(), SVD()])
def test_project_restores_stability_without_training(file_window, tmp_path, monkeypatch, method):
    file_window.train_model(method)
    panel = file_window.get_panel("neighbours")
    file_window.click_widget(panel.stability_button)
    expected_labels = panel.result.stability_labels
    assert expected_labels
    monkeypatch.setattr(stability, "resample_corpus", None)
    save_and_reopen(file_window, tmp_path / "a.embx")
    assert panel.stability_button.isChecked()
    assert panel.result.stability_labels == expected_labels


def test_exported_copy_has_only_filtered_documents_and_ticked_columns(window, tmp_path):
    window.open_texts(
        ["the cow ate hay", "secret words of a long letter", "the goat ate hay"],
        names=["Secret 1", "Secret 2", "Secret 3"],
        metadata={"year": [1850, 1950, 1860], "author": ["Secret A", "Secret B", "Secret C"]},
    )
    window.edit_workspace(document_filter=DocumentFilter(("year<1900",)))
    window.train_model(Counts())
    workspace = window.workspace
    window.trigger_action("file.export_copy")
    dialog = find_visible_dialog(window, CopyDialog)
    dialog.column_list.item(1).setCheckState(Qt.CheckState.Unchecked)
    dialog.names_editor.click()
    window.click_widget(dialog.export_button)
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    window.wait_until_idle()
    enter_file_name(window, tmp_path / "copy.embx")
    assert window.workspace is workspace
    assert b"secret" not in (tmp_path / "copy.embx").read_bytes().lower()
    copy = open_project(tmp_path / "copy.embx")
    assert copy.corpus.get_document_text(1) == "the goat ate hay"
    assert copy.corpus.document_metadata(1) == {"year": "1860"}
    assert len(copy.models) == 1
    assert copy.vectors.neighbours("cow") == workspace.vectors.neighbours("cow")


def test_svg_has_no_control_characters(window, tmp_path):
    window.open_texts(["the cat sat", "the dog sat"], names=["a\x1b[2J", "b\x07\x9b"])
    window.update_view(matrix={"mode": "documents"})
    text = window.export_figure(window.get_panel("matrix"), tmp_path / "a.svg", "svg").read_text(
        encoding="utf-8"
    )
    assert "[2J" in "".join(ElementTree.fromstring(text).itertext())
    assert not set(text) & set("\x1b\x07\x9b")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="redirects the user's directories with XDG variables")
def test_window_after_screenshot_uses_the_default_platform_and_closes(tmp_path, monkeypatch):
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "minimal")
    program = """
import embexplorer as ee
from embexplorer.gui import app, system
from PySide6.QtWidgets import QApplication

def close_window(controller):
    print(QApplication.platformName())
    app.QTimer.singleShot(0, controller.parent().close)

corpus = ee.load("example:john")
ee.show(corpus, screenshot="a.png")
system.has_display = lambda: True
system.require_libraries = lambda needs_display: None
from embexplorer.gui.controllers.recovery_controller import RecoveryController
RecoveryController.offer_recovery = close_window
ee.show()
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True, timeout=100)
    assert output == "minimal\n"
