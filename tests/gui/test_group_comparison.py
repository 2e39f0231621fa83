"""The Frequency and Key words tabs, and the Passages panel's pattern box, sorting and collocates."""

import pytest
from panel_drivers import PanelDriver, PassagesDriver
from PySide6.QtCore import Qt

from embexplorer.corpus.document_filter import DocumentFilter


@pytest.fixture
def window(reused_window):
    return reused_window


@pytest.fixture
def pets_window(window):
    """30 documents: cats before 1910, and dogs from then on."""
    years = range(1900, 1930)
    texts = [f"The {'cat' if year < 1910 else 'dog'} sat on a red mat. An old bird sang." for year in years]
    owners = ["Ann" if year < 1910 else ("Bo", "Cy")[year % 2] for year in years]
    window.open_texts(texts, metadata={"year": years, "owner": owners})
    return window


def open_tab(window, tab_id, grouping):
    page = window.show_page("compare")
    window.click_widget(page.tab_bar.buttons[tab_id])
    window.choose_value(page.grouping_selector, grouping)
    return page.get_tab(tab_id)


@pytest.mark.parametrize(("grouping", "group_name"), [("year:10", "1910–1919"), ("owner", "Bo")])
def test_point_click_lists_the_passages_of_its_group(pets_window, grouping, group_name):
    window = pets_window
    frequency = PanelDriver(window, open_tab(window, "frequency", grouping).panel)
    frequency.enter_option("patterns", "cat, d*g sat")
    assert [row.count for row in frequency.exported_table.rows] == [10, 0, 0, 0, 10, 10]
    chart = frequency.panel.chart
    window.click_widget(chart.viewport(), chart.get_point_position(1, 1))
    passages = PassagesDriver(window)
    assert passages.note == f"10 × “d*g sat” in {group_name} (10 documents)."
    assert window.get_panel("explain").result.explanation.value == pytest.approx(1e6 / 11)
    chart.setFocus()
    window.press_key(Qt.Key.Key_Up if grouping == "year:10" else Qt.Key.Key_Left)
    window.press_key(Qt.Key.Key_Return)
    assert passages.message == f"“cat” in {group_name} does not occur."


def test_frequency_uses_the_selected_word_and_the_filter(pets_window):
    window = pets_window
    window.set_selection({"word": "dog"})
    frequency = PanelDriver(window, open_tab(window, "frequency", "owner").panel)
    window.store.update_state(workspace=window.workspace.set_filter(DocumentFilter(("year>=1920",))))
    window.wait_until_idle()
    assert [(row.name, row.count) for row in frequency.exported_table.rows] == [("Bo", 5), ("Cy", 5)]


def test_key_words_track_the_groups_and_open_their_passages(pets_window):
    window = pets_window
    tab = open_tab(window, "keywords", "owner")
    key_words = PanelDriver(window, tab.keyness_panel)
    assert key_words.exported_table.rows[0][:5] == ("cat", 10, 10, 0, 0)
    window.click_cell(tab.overview_panel.result_table, 2, 0)
    assert key_words.exported_table.rows[0][:5] == ("dog", 10, 10, 10, 10)
    window.choose_value(key_words.get_editor("reference"), "Ann")
    assert key_words.exported_table.columns[1:4:2] == ["Count in Cy", "Count in Ann"]
    plot = tab.keyness_panel.plot
    window.click_widget(plot, plot.label_rects[len(key_words.exported_table.rows) - 1].center())
    assert window.view.selection.word == "cat"
    assert PassagesDriver(window).note == "10 × “cat” in Ann (10 documents)."


def test_corpus_without_metadata_gets_a_message(window):
    window.open_texts(["The cat sat.", "The dog ran."])
    page = window.show_page("compare")
    assert "no metadata column" in PanelDriver(window, page.get_tab("frequency").panel).message
    assert not page.grouping_selector.isEnabled()


def test_pattern_box_sorts_lines_and_links_them_to_collocates(pets_window):
    window = pets_window
    window.set_selection({"word": "red mat"}, layout={"is_dock_open": True})
    passages = PassagesDriver(window)
    assert passages.hit_count == 30
    window.enter_text(passages.panel.pattern_editor, "sat on")
    window.choose_value(passages.get_editor("order"), "owner")
    assert [row[-1] for row in passages.exported_table.rows] == ["Ann"] * 10 + ["Bo"] * 10 + ["Cy"] * 10
    passages.choose_mode("collocates")
    collocates = [row.word for row in passages.exported_table.rows]
    assert sorted(collocates) == ["a", "cat", "dog", "mat", "red", "the"]
    passages.panel.toggle_enlarged()
    window.wait_until_idle()
    window.click_cell(passages.panel.collocate_table, collocates.index("cat"), 0)
    assert passages.note.startswith("10 × “sat on” near “cat”")
    assert passages.panel.passage_list.isVisible() and passages.panel.collocate_table.isVisible()
    window.set_selection({"word": "bird"})
    assert passages.panel.pattern_editor.text() == "bird"
