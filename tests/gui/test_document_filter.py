"""The filter bar, and the Corpus page's exclusions and metadata edits, through the real widgets."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.pages.compare.split_controls import SplitControls
from embexplorer.gui.pages.rule_editor import RuleEditor
from embexplorer.gui.widgets.editors import TabEditor
from embexplorer.workspace.project import open_project, save_project
from embexplorer.workspace.splitting import add_split, create_threshold_rules, train_split

TEXTS = ["cow hay milk goat", "goat hay cow barn", "ship sail cow sea", "sea ship wind sail"] * 2
METADATA = {"year": range(1896, 1904), "party": ["Whig", "Tory"] * 4}


@pytest.fixture
def filter_bar(window):
    window.open_texts(TEXTS, metadata=METADATA)
    return window.main_window.workbench.pages.filter_bar


@pytest.fixture
def documents_tab(window, filter_bar):
    window.show_page("corpus")
    return window.get_page("corpus").document_list


def open_rule_editor(window, filter_bar, column, operator):
    window.click_widget(filter_bar.add_link)
    editor = next(dialog for dialog in filter_bar.findChildren(RuleEditor) if dialog.isVisible())
    window.choose_value(editor.column_editor, column)
    window.choose_value(editor.operator_editor, operator)
    return editor


def add_rule(window, filter_bar, column, operator, value):
    editor = open_rule_editor(window, filter_bar, column, operator)
    QTest.keyClicks(editor.value_editor, value)
    window.click_widget(editor.add_button)


def choose_column_action(window, documents_tab, text):
    window.click_widget(documents_tab.columns_link)
    documents_tab.column_menu.hide()
    next(action for action in documents_tab.column_menu.actions() if text in action.text()).trigger()
    window.wait_until_idle()


def test_filter_applies_to_passages_and_next_training_and_is_undoable(window, filter_bar):
    window.set_selection({"word": "cow"}, layout={"is_dock_open": True})
    assert len(window.get_panel("passages").get_table().rows) == 6
    add_rule(window, filter_bar, "year", ">=", "1900")
    assert [chip.text().strip() for chip in filter_bar.chips] == ["year ≥ 1900  ×"]
    assert filter_bar.count_label.text() == "4 of 8"
    assert len(window.get_panel("passages").get_table().rows) == 3
    assert "Trained on all 8 documents" in window.model_summary
    window.click_widget(filter_bar.train_link)
    assert "Trained on 4 of 8 documents: year ≥ 1900" in window.model_summary
    assert window.workspace.vectors.vocabulary.get_count("cow") == 3
    assert not filter_bar.train_link.isVisible()
    window.click_widget(filter_bar.chips[0])
    assert window.workspace.corpus.document_count == 8
    window.trigger_action("edit.undo")
    assert filter_bar.count_label.text() == "4 of 8"


def test_rule_editor_previews_clicked_values_and_refuses_empty_selection(window, filter_bar):
    editor = open_rule_editor(window, filter_bar, "year", "=")
    window.click_cell(editor.value_table, 0, 0)
    window.click_cell(editor.value_table, 2, 0)
    assert (editor.value_editor.text(), editor.effect_label.text()) == (
        "1896 | 1898",
        "2 of 8 documents pass.",
    )
    window.choose_value(editor.column_editor, "party")
    QTest.keyClicks(editor.value_editor, "Green")
    window.wait_until_idle()
    assert "Tory, Whig" in editor.effect_label.text()
    assert not editor.add_button.isEnabled()
    editor.reject()


def test_split_uses_documents_of_selected_model(window, filter_bar):
    workspace = window.workspace
    by_year = train_split(workspace.opened, workspace.method, create_threshold_rules("year", 1900))
    window.edit_workspace(models=add_split(workspace, by_year).models)
    window.choose_model(by_year.second)
    assert filter_bar.count_label.text() == "4 of 8"
    window.show_page("compare")
    page = window.get_page("compare")
    window.click_widget(page.findChild(TabEditor).buttons["models"])
    controls = page.findChild(SplitControls)
    window.choose_value(controls.column_editor, "party")
    window.click_widget(controls.train_button)
    parts = window.workspace.models[-4:]
    assert parts[0].name == "SVD, year ≥ 1900, party = Whig"
    years = [entry.part.get_metadata_column("year").tolist() for entry in parts]
    assert years[:2] == [["1900", "1902"], ["1901", "1903"]]
    assert sorted(years[2] + years[3]) == ["1900", "1901", "1902", "1903"]


def test_exclusions_and_metadata_edits_are_saved_and_undone(window, filter_bar, documents_tab, tmp_path):
    start = window.workspace
    window.click_cell(documents_tab.table_view, 1, 0)
    window.click_widget(documents_tab.exclude_link)
    assert filter_bar.chips[0].text().strip() == "1 excluded  ×"
    window.click_cell(documents_tab.table_view, 1, 2)
    assert documents_tab.value_editor.text() == "Whig"
    documents_tab.value_editor.setText("Radical")
    QTest.keyClick(documents_tab.value_editor, Qt.Key.Key_Return)
    window.wait_until_idle()
    choose_column_action(window, documents_tab, "Derive “decade”")
    assert documents_tab.table_view.table.rows[1][:4] == ["Text 3", "1898", "Radical", "1890"]
    assert window.workspace.models == start.models

    save_project(window.workspace, tmp_path / "work.embx")
    reopened = open_project(tmp_path / "work.embx")
    assert reopened.document_filter == DocumentFilter(excluded=frozenset({1}))
    assert reopened.corpus.document_metadata(1) == {"year": "1898", "party": "Radical", "decade": "1890"}
    for _ in range(3):
        window.trigger_action("edit.undo")
    assert window.workspace.corpus is start.corpus
    assert documents_tab.table_view.table.rows[1][:3] == ["Text 2", "1897", "Tory"]


def test_new_column_is_set_for_all_listed_documents(window, documents_tab):
    choose_column_action(window, documents_tab, "New empty column")
    dialog = documents_tab.findChild(QInputDialog)
    dialog.setTextValue("theme")
    dialog.accept()
    QTest.keyClicks(documents_tab.filter_editor, "ship")
    window.wait_until_idle()
    window.choose_value(documents_tab.target_editor, "listed")
    documents_tab.value_editor.setText("sea")
    window.click_widget(documents_tab.set_link)
    assert window.workspace.corpus.get_metadata_column("theme").tolist() == ["", "", "sea", "sea"] * 2
    assert len(documents_tab.table_view.table.rows) == 4


def test_excluding_every_document_is_refused(window, documents_tab):
    window.choose_value(documents_tab.target_editor, "listed")
    window.click_widget(documents_tab.exclude_link)
    assert "No document passes" in window.error_message
    assert window.workspace.corpus.document_count == 8
