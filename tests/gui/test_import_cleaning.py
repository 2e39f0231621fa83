"""Import notes, sheets and cleaning patterns in the window."""

import openpyxl
from dialog_drivers import ImportPreviewDriver
from PySide6.QtTest import QTest

from embexplorer.gui.panels.sidebar.import_notice import ImportNotice


def open_path(window, path):
    window.file_controller.replace_sources([str(path)])
    window.wait_until_idle()


def test_notice_names_omitted_sheet_and_preview_selects_it(window, tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["text"], ["The tram is late"], ["The bus is full"]]:
        workbook.active.append(row)
    sheet = workbook.create_sheet("Pilot")
    for row in [["id", "remark"], [1, "Few seats here"], [2, "Few doors here"]]:
        sheet.append(row)
    workbook.save(tmp_path / "survey.xlsx")
    open_path(window, tmp_path / "survey.xlsx")
    notice = window.main_window.findChild(ImportNotice)
    assert notice.isVisible() and "sheet “Pilot”" in notice.label.text()
    preview = ImportPreviewDriver(window)
    preview.open_from_sidebar()
    preview.choose_option("sheet", "Pilot")
    preview.click_apply()
    assert "seats" in window.workspace.opened.vocabulary
    window.open_example("john")
    assert not notice.isVisible()


def test_preview_offers_recurring_lines_and_shows_their_effect(window, tmp_path):
    articles = [
        f"The {noun} opened.\n\nFiled: May 1\n\nEnd of Story\n\n" for noun in ("bridge", "school", "shop")
    ]
    (tmp_path / "news.txt").write_text("".join(articles))
    open_path(window, tmp_path / "news.txt")
    preview = ImportPreviewDriver(window)
    preview.open_from_sidebar()
    for setting, example in [("split_at", "End of Story"), ("remove_pattern", "Filed:")]:
        actions = preview.dialog.cleaning_editor.menus[setting].actions()
        next(action for action in actions if action.text().startswith(example)).trigger()
        window.wait_until_idle()
    assert "news.txt §3" in preview.preview_text and "may" not in preview.preview_text
    QTest.keyClicks(preview.dialog.editors["remove_pattern"], "|opened")
    preview.click_apply()
    corpus = window.workspace.opened
    assert (corpus.document_count, set(corpus.vocabulary)) == (3, {"the", "bridge", "school", "shop"})
