"""Importing files, text and counts through the real widgets. The sample texts are model-written."""

import threading

import pytest
from dialog_drivers import CorpusPageDriver, CountEditorDriver, ImportPreviewDriver, TextEditorDriver
from dialogs import answer_question, enter_file_name
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtWidgets import QApplication, QMessageBox

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.io import files
from embexplorer.gui.widgets import theme
from embexplorer.workspace.code_generation import generate_command
from embexplorer.workspace.project import save_project

PETS = "The cat drinks milk in New York.\nThe dog drinks water.\nThe cat chases 3 mice."
SURVEY = (
    "id,liked,disliked\n"
    "1,The teacher explained every step slowly,The room was far too cold\n"
    "2,The examples came from real newspapers,The homework took all night\n"
)
ARPA = "\\data\\\nngram 1=4\n\n\\1-grams:\n-99 <s>\n-0.5 </s>\n-0.5 cat\n-0.5 <unk>\n\n\\end\\\n"


def write_file(directory, name, content):
    path = directory / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def drop_files(window, *paths):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    assert window.drop_mime_data(mime_data)


def drop_text(window, text):
    mime_data = QMimeData()
    mime_data.setText(text)
    assert window.drop_mime_data(mime_data)


def get_words(window):
    return set(window.workspace.opened.vocabulary)


def test_plain_file_opens_from_file_dialog_without_preview(window, tmp_path):
    window.click_widget(window.get_sidebar_link("file.open_files"))
    enter_file_name(window, write_file(tmp_path, "pets.txt", PETS))
    assert "mice" in window.workspace.vectors.vocabulary
    assert QApplication.activeModalWidget() is None


def test_failed_import_keeps_workspace(window, tmp_path):
    drop_files(window, write_file(tmp_path, "pets.txt", PETS))
    original_workspace = window.workspace
    drop_files(window, write_file(tmp_path, "scan.png", b"\x89PNG\0\0"))
    assert "No text found in scan.png" in window.error_message
    assert window.workspace is original_workspace
    assert len(window.file_controller.recent_menu.entries) == 1


def test_cancelled_import_keeps_workspace(window, tmp_path, qtbot, monkeypatch):
    drop_files(window, write_file(tmp_path, "pets.txt", PETS))
    original_workspace = window.workspace
    reading_started = threading.Event()
    cancel_clicked = threading.Event()
    read_paths = files.read_paths

    def read_after_cancel(paths, reading):
        progress.start_stage(Message("Reading files"))
        reading_started.set()
        cancel_clicked.wait(5)
        return read_paths(paths, reading)

    monkeypatch.setattr("embexplorer.workspace.loading.read_paths", read_after_cancel)
    window.file_controller.open_sources([str(write_file(tmp_path, "other.txt", "Other words."))])
    cancel_button = window.status_bar.cancel_button
    qtbot.waitUntil(lambda: reading_started.is_set() and cancel_button.isVisible())
    cancel_button.click()
    cancel_clicked.set()
    window.wait_until_idle()
    assert window.workspace is original_workspace
    assert window.get_panel("neighbours").has_result


def test_recent_menu_reopens_file_or_reports_it_missing(window, tmp_path):
    first_path = write_file(tmp_path, "a&b.txt", PETS)
    second_path = write_file(tmp_path, "two.txt", "Two more words.")
    drop_files(window, first_path)
    drop_files(window, second_path)
    recent_menu = window.file_controller.recent_menu
    recent_menu.aboutToShow.emit()
    newest_action, older_action = recent_menu.actions()[:2]
    assert older_action.text().startswith("a&&b.txt")
    older_action.trigger()
    window.wait_until_idle()
    second_path.unlink()
    newest_action.trigger()
    assert "two.txt is no longer there" in window.error_message
    assert "mice" in get_words(window)


def test_model_files_are_added_to_corpus_or_opened_alone(window, tmp_path):
    drop_files(window, write_file(tmp_path, "pets.txt", PETS))
    corpus = window.workspace.opened
    vector_path = write_file(tmp_path, "few.vec", "3 2\ncat 1 0\ndog 0.9 0.1\nthe 0 1\n")
    drop_files(window, vector_path, write_file(tmp_path, "tiny.arpa", ARPA))
    workspace = window.workspace
    assert (workspace.opened, workspace.active_model.name, len(workspace.models)) == (corpus, "few.vec", 2)
    assert workspace.language_model_id == workspace.imported_language_models[0].model_id
    window.file_controller.replace_sources([str(vector_path)])
    window.wait_until_idle()
    assert window.workspace.opened is None
    assert not window.get_sidebar_link("file.browse").isVisible()


def test_typed_text_survives_error_and_escape_and_can_be_edited(window):
    editor = TextEditorDriver(window)
    editor.open_from_sidebar()
    editor.type_text("?!")
    editor.click_explore()
    assert "no words" in editor.error_message
    editor.press_escape()
    assert not editor.is_visible
    drop_text(window, "小貓喝牛奶。\n小狗喝水。")
    assert editor.text == "?!\n小貓喝牛奶。\n小狗喝水。"
    editor.click_explore()
    assert "牛奶" in get_words(window)

    editor.open_from_sidebar()
    editor.append_line("sheep")
    editor.click_explore()
    assert {"牛奶", "sheep"} <= get_words(window)


def test_typed_text_is_kept_when_discarding_work_is_declined(window):
    window.open_texts(PETS)
    drop_text(window, "Quite other words.")
    editor = TextEditorDriver(window)
    editor.click_explore()
    answer_question(window, QMessageBox.StandardButton.Cancel)
    assert "mice" in get_words(window)
    editor.open_from_sidebar()
    assert editor.text == "Quite other words."


def test_count_editor_pastes_corrects_deletes_and_undoes(window):
    editor = CountEditorDriver(window)
    editor.open_dialog()
    editor.paste_text("\tmilk\twool\r\ngoat\t1.125\tmany\r\nsheep\t0.5\t5\r\n")
    editor.click_explore()
    assert "“many”" in editor.error_message
    editor.click_cell(1, 2)
    editor.press_key(Qt.Key.Key_7)
    editor.click_explore()  # while the cell's editor is still open
    assert window.workspace.opened.counts.tolist() == [[1.125, 7], [0.5, 5]]

    editor.open_from_sidebar()
    for column in (1, 2):
        editor.click_cell(2, column)
        editor.press_key(Qt.Key.Key_Delete)
    editor.press_key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    editor.click_explore()
    assert window.workspace.opened.counts.tolist() == [[1.125, 7], [0, 5]]


def test_ambiguous_text_column_opens_preview(window, tmp_path):
    survey_path = write_file(tmp_path, "survey.csv", SURVEY)
    drop_files(window, survey_path)
    preview = ImportPreviewDriver(window)
    assert "“disliked”" in preview.warning
    preview.press_escape()
    assert window.workspace.opened is None
    drop_files(window, survey_path)
    preview.choose_option("text_column", "disliked")
    assert "homework" in preview.preview_text
    preview.click_apply()
    assert "homework" in get_words(window)
    assert "teacher" not in get_words(window)


def test_title_column_does_not_open_preview(window, tmp_path):
    drop_files(window, write_file(tmp_path, "news.csv", SURVEY.replace("liked,disliked", "title,text")))
    assert "homework" in get_words(window)


def test_undetermined_encoding_is_requested_and_previewed(window, tmp_path, qtbot):
    drop_files(window, write_file(tmp_path, "short.txt", "山羊".encode("big5")))
    dialog = QApplication.activeModalWidget()
    qtbot.keyClicks(dialog.editor, "big5")
    qtbot.mouseClick(dialog.preview_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: QApplication.activeModalWidget() not in (None, dialog))
    preview = ImportPreviewDriver(window)
    assert "big5" in preview.warning
    preview.click_apply()
    assert get_words(window) == {"山羊"}


def test_guessed_encoding_opens_preview(window, tmp_path):
    drop_files(window, write_file(tmp_path, "short.txt", "the café".encode("cp1250")))
    preview = ImportPreviewDriver(window)
    assert "encoding" in preview.warning
    preview.choose_option("encoding", "windows-1250")
    preview.click_apply()
    assert get_words(window) == {"the", "café"}


def test_preview_retokenises_project_whose_files_are_deleted(window, tmp_path):
    source_path = write_file(tmp_path, "pets.txt", PETS)
    project_path = tmp_path / "pets.embx"
    drop_files(window, source_path)
    window.edit_workspace(method=window.workspace.method.replace(window=3))
    window.set_selection({"word": "cat"}, matrix={"rows": "york", "columns": "milk"})
    save_project(window.workspace, project_path)
    source_path.unlink()
    drop_files(window, project_path)
    assert window.file_controller.recent_menu.entries[0] == [str(project_path)]

    preview = ImportPreviewDriver(window)
    preview.open_from_sidebar()
    assert not preview.is_setting_enabled("encoding")
    preview.type_entries("phrases", "New York")
    preview.toggle_stop_list("english")
    preview.add_word_list_file("stop_words", write_file(tmp_path, "stop.txt", "water".encode("utf-16")))
    preview.choose_option("numbers", "Merge")
    assert "new york" in preview.preview_text
    assert "<number>" in preview.preview_text
    preview.click_apply()
    vocabulary = window.workspace.vectors.vocabulary
    assert "new york" in vocabulary
    assert not {"the", "water"} & set(vocabulary)
    assert window.workspace.method.window == 3
    view = window.view
    assert (view.selection.word, view.matrix.rows, view.matrix.columns) == ("cat", "", "milk")


def test_preview_retokenises_example(window):
    window.open_example("john")
    preview = ImportPreviewDriver(window)
    preview.open_from_sidebar()
    preview.toggle_setting("keep_case")
    preview.click_apply()
    assert window.workspace.origin == ("example:john",)
    assert any(word.lower() != word for word in get_words(window))


def test_report_lists_import_events_and_removes_duplicates(window, tmp_path):
    directory = tmp_path / "mixed"
    contents = {"a.txt": PETS, "b.txt": PETS.encode("utf-16"), "c.txt": "Ewes", "d.png": "x"}
    for name, content in contents.items():
        write_file(directory, name, content)
    drop_files(window, directory)
    page = CorpusPageDriver(window)
    page.open_report()
    assert page.size_summary.startswith("3 documents · 7 sentences · 33 tokens")
    assert list(page.get_report_listing("skipped")) == ["d.png"]
    assert page.get_report_listing("duplicates") == {"b.txt": "a.txt"}
    assert page.get_report_listing("encodings")["b.txt"] == "utf-16"
    page.click_remove_duplicates()
    assert page.size_summary.startswith("2 documents · 4 sentences · 17 tokens")
    assert page.get_report_listing("skipped")["b.txt"] == "It repeats a.txt."
    assert not page.can_remove_duplicates
    assert "--remove-duplicates" in generate_command(window.workspace)


def test_duplicate_lines_are_removed_from_single_text(window):
    window.open_texts("a b\nc d\nA b!\ne f\nc d")
    page = CorpusPageDriver(window)
    page.open_report()
    page.click_remove_duplicates()
    corpus = window.workspace.opened
    assert list(map(corpus.get_document_text, range(corpus.document_count))) == ["a b", "c d", "e f"]


@pytest.mark.parametrize(
    ("text", "is_installed", "expected"),
    [("貓 狗", False, True), ("貓 狗", True, False), ("a b", False, False)],
)
def test_missing_chinese_font_shows_warning(window, monkeypatch, text, is_installed, expected):
    monkeypatch.setattr(theme, "has_chinese_font", lambda: is_installed)
    window.open_texts(text)
    assert window.is_font_warning_visible == expected
