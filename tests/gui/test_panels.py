"""The four Explore panels and the two dock panels, operated through their widgets."""

import itertools

import numpy as np
import pytest
from panel_drivers import (
    ExplainDriver,
    MapDriver,
    MatrixDriver,
    NeighboursDriver,
    PanelDriver,
    PassagesDriver,
    SentenceDriver,
)
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit

from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.queries.cells import find_cell

TOPICS = (
    ["cat", "dog", "fox", "horse", "rabbit", "mouse", "runs", "sleeps", "eats", "hides", "barn", "field"],
    ["bank", "money", "loan", "price", "market", "trade", "rises", "falls", "pays", "owes", "debt", "coin"],
)
EXPLORE_PANEL_IDS = ("matrix", "map", "neighbours", "sentence")
OPEN_DOCK = {"is_dock_open": True}
# Phrases of the messages that a panel may show instead of a result, for a text of a few words.
MINIMAL_TEXT_REASONS = (
    "There are no word vectors yet",
    "Type a few words for both ends of an axis",
    "Type two context words",
    "too small to hold any text out",
    "Click any number",
    "Select a word, a cell or a token",
)


@pytest.fixture
def window(reused_window):
    return reused_window


@pytest.fixture
def two_topic_window(window):
    """A window with forty documents on two topics that share no word, and "cat" selected."""
    generator = np.random.default_rng(0)
    texts = [
        ". ".join(" ".join(generator.choice(TOPICS[document % 2], 6)) for _ in range(6))
        for document in range(40)
    ]
    window.open_texts(texts, metadata={"topic": ["farm", "money"] * 20})
    window.set_selection({"word": "cat"}, sentence={"text": "cat hides coin"})
    return window


def assert_panels_show_word(window, word):
    """Assert that all four Explore panels display `word` as the selected word."""
    assert all(window.get_panel(panel_id).has_result for panel_id in EXPLORE_PANEL_IDS)
    assert MatrixDriver(window).selected_row_label == word
    assert MapDriver(window).selected_word == word
    neighbours = NeighboursDriver(window)
    assert neighbours.typed_word == word
    assert neighbours.word_rows[0][0] == window.workspace.vectors.neighbours(word)[0].word
    assert SentenceDriver(window).selected_word == word


def get_results(window):
    return {panel_id: panel.result for panel_id, panel in window.panels.items()}


def test_matrix_cell_click_updates_every_panel(two_topic_window):
    matrix = MatrixDriver(two_topic_window)
    row_labels = matrix.grid.row_labels
    word = row_labels[2]
    context = matrix.grid.column_labels[1]
    matrix.click_cell(2, 1)
    assert_panels_show_word(two_topic_window, word)
    assert matrix.grid.row_labels == row_labels, "the cell must stay under the pointer"
    expected_ppmi = max(matrix.grid.get_value(2, 1), 0)
    assert ExplainDriver(two_topic_window).explanation.value == pytest.approx(expected_ppmi)
    cell = find_cell(two_topic_window.workspace.get_matrix_inputs(), word, context)
    assert PassagesDriver(two_topic_window).hit_count == cell.count.value > 0


def test_map_label_click_updates_every_panel(two_topic_window):
    word_map = MapDriver(two_topic_window)
    word = next(text for text in word_map.label_texts if text in TOPICS[1])
    word_map.click_label(word)
    assert_panels_show_word(two_topic_window, word)


def test_neighbour_click_updates_selection_and_history(two_topic_window):
    neighbours = NeighboursDriver(two_topic_window)
    word = neighbours.word_rows[1][0]
    neighbours.click_word_cell(1, 0)
    assert_panels_show_word(two_topic_window, word)
    two_topic_window.click_widget(two_topic_window.finder.back_button)
    assert_panels_show_word(two_topic_window, "cat")
    two_topic_window.click_widget(two_topic_window.finder.forward_button)
    assert_panels_show_word(two_topic_window, word)


def test_token_click_updates_every_panel(two_topic_window):
    sentence = SentenceDriver(two_topic_window)
    explain = ExplainDriver(two_topic_window)
    sentence.click_token(2)
    assert_panels_show_word(two_topic_window, "coin")
    assert explain.explanation.value == pytest.approx(sentence.score.tokens[2].probability)
    assert "Lower orders, down to the shortest context" in explain.text


def test_end_token_click_keeps_the_word_and_marks_the_token(two_topic_window):
    sentence = SentenceDriver(two_topic_window)
    sentence.click_token(3)
    assert (sentence.selected_word, sentence.selected_position) == ("cat", 3)


def test_document_selection_updates_every_panel(two_topic_window):
    two_topic_window.search_text("Text 12")
    two_topic_window.update_view(layout=OPEN_DOCK)
    word_map = MapDriver(two_topic_window)
    assert word_map.scene.selected_document == 11
    assert set(MatrixDriver(two_topic_window).grid.row_labels) <= set(TOPICS[1])
    assert NeighboursDriver(two_topic_window).document_indices[0] % 2 == 1
    assert SentenceDriver(two_topic_window).sample_text.startswith("From Text 12")
    expected_x = word_map.projection.document_coordinates[11, 0]
    assert ExplainDriver(two_topic_window).explanation.value == pytest.approx(expected_x)


def test_lasso_selects_the_enclosed_words(two_topic_window):
    word_map = MapDriver(two_topic_window)
    plot_rect = word_map.plot_rect
    centre_x = plot_rect.center().x()
    edge_x = plot_rect.left() if word_map.get_word_position("cat").x() < centre_x else plot_rect.right()
    bottom = plot_rect.bottom()
    word_map.draw_lasso([(edge_x, 1), (centre_x, 0), (centre_x, bottom), (edge_x, bottom)])
    assert set(two_topic_window.view.selection.words) == set(TOPICS[0])
    assert set(MatrixDriver(two_topic_window).grid.row_labels) == set(TOPICS[0])


def test_map_labels_do_not_overlap_at_any_zoom(two_topic_window):
    word_map = MapDriver(two_topic_window)
    most_frequent_word = two_topic_window.workspace.vectors.vocabulary.words[0]
    for _ in range(3):
        rects = word_map.label_rects
        assert rects
        assert not any(first.intersects(second) for first, second in itertools.combinations(rects, 2))
        previous_width = word_map.visible_width
        word_map.zoom_in_on_word(most_frequent_word)
        assert word_map.visible_width < previous_width / 2


def test_unknown_word_shows_its_reason_and_a_clickable_spelling(two_topic_window):
    neighbours = NeighboursDriver(two_topic_window)
    neighbours.enter_word("rabit")
    assert "does not occur" in neighbours.message
    neighbours.click_overlay_link("rabbit")
    assert_panels_show_word(two_topic_window, "rabbit")


def test_typed_excerpt_and_whole_matrix_show_the_same_pmi(two_topic_window):
    matrix = MatrixDriver(two_topic_window)
    matrix.enter_option("rows", "Cat, bank")
    matrix.enter_option("columns", "dog loan")
    matrix.choose_mode("pmi")
    assert matrix.exported_table.columns == ["PMI", "dog", "loan"]
    (_, seen_pmi, unseen_pmi), _ = matrix.exported_table.rows
    cell = find_cell(two_topic_window.workspace.get_matrix_inputs(), "cat", "dog")
    assert (seen_pmi, unseen_pmi) == (pytest.approx(cell.pmi.value), -np.inf)
    matrix.enter_option("rows", "")
    matrix.toggle_show_all()
    ids = two_topic_window.workspace.vectors.vocabulary.ids
    assert matrix.grid.get_value(ids["cat"], ids["dog"]) == pytest.approx(seen_pmi)


def test_rank_slider_redraws_synchronously(window):
    window.open_example("book-titles")
    matrix = MatrixDriver(window)
    matrix.choose_mode("svd")
    assert "error 0.00" in matrix.note
    matrix.set_rank(3)
    assert "Rank 3 keeps 79.0%, with error 2.63" in matrix.note
    assert matrix.grid.get_value(0, 0) == pytest.approx(3.9094, abs=1e-4)


def test_book_titles_map_matches_the_reference_figure(window):
    window.open_example("book-titles")
    word_map = MapDriver(window)
    assert word_map.projection.document_coordinates[5] == pytest.approx([0.5486, -0.5097], abs=1e-4)
    assert {"real = estate", "T6"} <= set(word_map.label_texts)


def test_typed_sentence_is_scored_with_the_selected_smoother(window):
    window.open_example("john")
    sentence = SentenceDriver(window)
    assert sentence.score.probability == pytest.approx(1 / 18)
    sentence.enter_sentence("CHER READ A BOOK")
    assert sentence.score.probability == 0
    sentence.choose_next_smoother()
    assert sentence.score.probability == pytest.approx(1 / 67200)
    sentence.choose_mode("smoothers")
    assert len(sentence.rows) == len(SMOOTHERS)


def test_ngram_setting_change_can_be_undone(window):
    window.open_example("john")
    sentence = SentenceDriver(window)
    sentence.enter_order(1)
    assert window.workspace.ngram.order == 1
    window.trigger_action("edit.undo")
    assert sentence.score.probability == pytest.approx(1 / 18)


@pytest.mark.parametrize(
    ("mode", "columns"), [("smoothers", (1, 3)), ("next", (1, 2)), ("perplexity", (2, 3))]
)
def test_sentence_table_click_explains_the_number(two_topic_window, mode, columns):
    sentence = SentenceDriver(two_topic_window)
    explain = ExplainDriver(two_topic_window)
    two_topic_window.update_view(sentence={"mode": mode, "text": "cat hides"})
    for column in columns:
        sentence.click_cell(1, column)
        assert explain.explanation.value == pytest.approx(sentence.rows[1][column])


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "analogy", "analogy": "cat - dog + loan"},
        {"mode": "odd", "word_list": "cat dog loan"},
        {"mode": "nearest"},
    ],
    ids=lambda options: options["mode"],
)
def test_cosine_click_explains_it_and_a_link_opens_its_part(two_topic_window, options):
    two_topic_window.update_view(neighbours=options)
    neighbours = NeighboursDriver(two_topic_window)
    explain = ExplainDriver(two_topic_window)
    neighbours.click_word_cell(0, 1)
    assert explain.explanation.value == pytest.approx(neighbours.word_rows[0][1], abs=1e-6)
    explain.click_link(0)
    assert explain.displayed_part is explain.explanation.parts[0]


def test_second_click_on_a_number_returns_to_its_top_level_and_its_passages(two_topic_window):
    two_topic_window.update_view(sentence={"mode": "smoothers"})
    sentence = SentenceDriver(two_topic_window)
    explain = ExplainDriver(two_topic_window)
    passages = PassagesDriver(two_topic_window)
    sentence.click_cell(1, 2)
    expected_note = passages.note
    explain.click_link(0)
    sentence.click_cell(1, 2)
    assert explain.displayed_part is explain.explanation
    assert passages.note == expected_note


def test_only_panels_whose_query_changed_recompute(two_topic_window):
    two_topic_window.update_view(layout=OPEN_DOCK)
    previous_results = get_results(two_topic_window)
    two_topic_window.update_view(sentence={"text": "dog runs"})
    results = get_results(two_topic_window)
    changed_ids = [panel_id for panel_id in results if results[panel_id] is not previous_results[panel_id]]
    assert changed_ids == ["sentence"]


def test_only_dock_panels_compute_on_another_page(two_topic_window):
    two_topic_window.show_page("compare")
    two_topic_window.set_selection({"word": "dog"}, layout=OPEN_DOCK)
    computed_ids = [panel_id for panel_id, panel in two_topic_window.panels.items() if panel.has_result]
    assert computed_ids == ["explain", "passages"]
    two_topic_window.show_page("explore")
    assert_panels_show_word(two_topic_window, "dog")


def test_count_table_shows_results_except_where_text_is_required(window):
    window.open_example("cheese")
    assert "needs running text" in SentenceDriver(window).message
    assert NeighboursDriver(window).word_rows[0][:2] == ("bread", pytest.approx(0.8110, abs=1e-4))
    assert MapDriver(window).projection.word_coordinates[0].tolist() == [1, 2]


def test_markup_in_a_word_is_displayed_literally(window):
    window.open_texts(["<b>x</b> meets =1+1 today", "<b>x</b> meets y today"], tokens="whitespace")
    window.set_selection(
        {"word": "<b>x</b>", "context": "=1+1", "explanation_type": "cell"}, layout=OPEN_DOCK
    )
    assert "PPMI(<b>x</b>, =1+1)" in ExplainDriver(window).text
    assert PassagesDriver(window).is_note_plain_text


@pytest.mark.parametrize("text", ["one", "one two", "a a a a", "那隻貓好可愛。那隻狗好可愛。"])
def test_every_mode_shows_a_result_or_a_reason_for_a_minimal_text(window, text):
    window.open_texts(text)
    for matrix_mode, map_layout, sentence_mode in (
        ("counts", "svd", "score"),
        ("pmi", "tsne", "smoothers"),
        ("ppmi", "axes", "next"),
        ("documents", "contexts", "generate"),
        ("svd", "svd", "perplexity"),
    ):
        window.update_view(
            matrix={"mode": matrix_mode},
            map={"layout": map_layout, "cluster_count": 3},
            sentence={"mode": sentence_mode},
            layout=OPEN_DOCK,
        )
        for panel in window.panels.values():
            message = PanelDriver(window, panel).message
            assert panel.has_result or any(reason in message for reason in MINIMAL_TEXT_REASONS), message


def test_keyboard_activates_cells_and_tokens(two_topic_window):
    two_topic_window.rebuild_window()  # earlier tests have moved the keyboard cursors
    two_topic_window.update_view()
    matrix = MatrixDriver(two_topic_window)
    expected_word = matrix.grid.row_labels[1]
    matrix.press_keys(Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return)
    assert two_topic_window.view.selection.word == expected_word
    SentenceDriver(two_topic_window).press_keys(*[Qt.Key.Key_Right] * 4, Qt.Key.Key_Return)
    assert two_topic_window.view.selection.word == "hides"


def test_every_control_has_an_accessible_name_and_a_tooltip(two_topic_window):
    control_classes = (QAbstractButton, QComboBox, QAbstractSpinBox, QLineEdit)
    central_widget = two_topic_window.main_window.centralWidget()
    controls = [
        control
        for control_class in control_classes
        for control in central_widget.findChildren(control_class)
        if control.isVisible() and not isinstance(control.parent(), control_classes)
    ]
    assert len(controls) > 40
    for control in controls:
        assert control.toolTip(), control
        assert control.accessibleName() or control.text(), control


def test_matrix_keeps_its_zoom_while_its_labels_are_unchanged(window):
    window.open_example("book-titles")
    matrix = MatrixDriver(window)
    matrix.zoom_in(2)
    zoomed_table = matrix.exported_table
    window.update_view(sentence={"text": "rich dads"})
    assert matrix.exported_table == zoomed_table
    assert len(zoomed_table.rows) < matrix.grid.shape[0]
