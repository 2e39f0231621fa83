"""The Meaning, Senses and Topics tabs and the map's association test, through real clicks."""

import pytest
from samples import TOPICS, generate_topic_texts


@pytest.fixture
def topic_window(window):
    window.main_window.resize(1280, 720)
    window.open_texts(generate_topic_texts(), metadata={"topic": list(TOPICS) * 10})
    return window


def show_compare_tab(window, tab_id):
    page = window.show_page("compare")
    window.click_widget(page.tab_bar.buttons[tab_id])
    return page.get_tab(tab_id)


def count_passages(window):
    return len(window.get_panel("passages").result.concordance)


def test_meaning_tab_explains_numbers_and_lists_uses(topic_window):
    tab = show_compare_tab(topic_window, "meaning")
    topic_window.enter_text(tab.drift_panel.editors["word"], "the")
    topic_window.click_widget(tab.drift_panel.number_links.links[1])
    assert topic_window.get_panel("explain").result.explanation.value == 1 / 1001
    topic_window.click_cell(tab.groups_panel.result_table, 0, 1)
    assert count_passages(topic_window) == 60
    topic_window.choose_value(tab.drift_panel.reference_editor, "sea")
    assert tab.drift_panel.chart.chart_data.value_title == "Distance from sea"
    topic_window.enter_text(tab.drift_panel.editors["word"], "cow")
    assert not tab.drift_panel.has_result and not tab.drift_panel.number_links.links


def test_senses_tab_opens_passages_of_points_and_shares(topic_window):
    topic_window.set_selection({"word": "the"})
    tab = show_compare_tab(topic_window, "senses")
    chart = tab.shares_panel.share_chart
    assert len(chart.segment_rects) == 3
    topic_window.click_widget(chart, next(iter(chart.segment_rects.values())).center())
    assert count_passages(topic_window) == 60
    cluster_map = tab.map_panel.cluster_map
    topic_window.click_widget(cluster_map, cluster_map.get_point_position(0))
    assert count_passages(topic_window) == 1


def test_topic_column_is_added_without_replacing_one_and_can_be_undone(topic_window):
    page = topic_window.show_page("corpus")
    topic_window.click_widget(page.tabs.buttons["topics"])
    panel = page.topics_tab.table_panel
    topic_window.enter_text(panel.editors["topic_count"], "3")
    topic_window.click_widget(panel.add_column_button)
    corpus = topic_window.workspace.corpus
    assert corpus.get_metadata_column("topic").tolist() == list(TOPICS) * 10
    assert corpus.get_metadata_column("topic 2").tolist() == panel.result.to_column()
    assert not panel.add_column_button.isEnabled()
    topic_window.click_cell(panel.result_table, 0, 2)
    assert count_passages(topic_window) == 10
    topic_window.store.undo()
    assert topic_window.workspace.corpus.metadata_columns == ("topic",)


def test_bias_test_marks_targets_and_explains_p(topic_window):
    topic_window.update_view(map={"layout": "axes", "left": "hay", "right": "tide"})
    panel = topic_window.get_panel("map")
    topic_window.choose_value(panel.association_controls.chooser, True)
    assert "two lists of target words" in panel.note_label.text()
    topic_window.enter_text(panel.editors["left_targets"], "cow, goat, sheep")
    topic_window.enter_text(panel.editors["right_targets"], "ship, sail, wave")
    assert [len(marks.word_ids) for marks in panel.result.scene.marked_lists] == [3, 3, 2]
    assert panel.get_table().rows[0][:2] == ("X", "cow")
    topic_window.click_widget(panel.association_controls.number_links.links[1])
    assert topic_window.get_panel("explain").result.explanation.value == pytest.approx(1 / 20)
