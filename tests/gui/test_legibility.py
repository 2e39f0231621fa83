"""Text stays readable, and space is used, from a narrow panel to a projector."""

import threading

import pytest
from panel_drivers import LessonDriver
from PySide6.QtWidgets import QLabel

import embexplorer as ee
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.gui.panels.passage_list import PassageList
from embexplorer.gui.plotting.token_chain import TokenChain
from embexplorer.gui.widgets.elided_label import ElidedLabel
from embexplorer.gui.widgets.marked_text import MarkedTextView
from embexplorer.gui.widgets.text_metrics import TextStyle
from embexplorer.queries.marked_text import Mark
from embexplorer.queries.passages import PassagesQuery
from embexplorer.workspace.workspace import Workspace


@pytest.fixture
def text_heights(monkeypatch):
    """The font size, in pixels, of each text that is painted."""
    heights = {}
    monkeypatch.setattr(
        TextStyle,
        "draw_text",
        lambda style, _painter, _x, _y, text, _colour: heights.update({text: style.height}),
    )
    return heights


def test_step_title_is_whole_beside_a_model_offer(window):
    lessons = LessonDriver(window)
    window.main_window.resize(1280, 720)
    window.store.update_state(font_scale=1.6)
    lessons.start_lesson("subwords:4")
    assert lessons.card.offer_link.isVisible()
    assert lessons.step.title in [
        label.get_visible_text() for label in lessons.card.findChildren(ElidedLabel)
    ]
    window.store.update_state(font_scale=1.0)


def test_step_menu_starts_another_lesson(window, qtbot):
    lessons = LessonDriver(window)
    lessons.start_lesson("vectors")
    window.choose_menu_item(lessons.card.step_menu, "All lessons", "N-gram")
    qtbot.waitUntil(lambda: window.state.lesson_step == "ngrams:1")


def test_elided_label_ends_in_an_ellipsis_only_when_narrow(qtbot):
    label = ElidedLabel()
    qtbot.addWidget(label)
    label.setText("Limits of word embeddings")
    label.resize(label.sizeHint())
    assert label.get_visible_text() == label.text()
    label.resize(label.size() / 2)
    assert label.get_visible_text().endswith("…")


def test_metric_is_offered_when_enlarged_or_changed(window):
    window.open_example("cheese")
    editor = window.get_panel("neighbours").editors["metric"]
    assert not editor.isVisible()
    window.update_view(layout={"enlarged": "neighbours"})
    assert editor.isVisible()
    window.choose_value(editor, "dot")
    window.update_view(layout={"enlarged": ""})
    assert editor.isVisible()


def test_status_message_is_visible_during_a_task(window):
    is_released = threading.Event()
    window.tasks.run(is_released.wait, lambda _: None)
    window.tasks.post_status(Message("Queued."))
    window.tasks.ticked.emit()
    label = window.status_bar.notice_label
    observed = (label.isVisible(), label.text())
    is_released.set()
    window.wait_until_idle()
    assert observed == (True, "Queued.")
    assert label.text() == ""


def test_labels_of_a_small_matrix_grow_with_its_cells(window, text_heights):
    window.open_example("cheese")
    heatmap = window.get_panel("matrix").heatmap
    heights = []
    for size in ((300, 150), (900, 600)):
        heatmap.setFixedSize(*size)
        heatmap.grab()
        heights.append(min(text_heights["cheese"], text_heights["butter"]))
    assert heights[1] > 1.4 * heights[0]


def test_token_cards_fill_a_tall_panel(qtbot):
    chain = TokenChain()
    qtbot.addWidget(chain)
    chain.resize(700, 400)
    chain.set_score(ee.NGram(order=2).fit(ee.Corpus.from_texts("a b c d")).score("a b c d"), None, "")
    assert chain.get_token_position(0).y() > chain.height() / 2
    assert not chain.grab().isNull()


def test_narrow_passage_shows_both_words_of_a_pair(qtbot, text_heights):
    corpus = ee.Corpus.from_texts("struggle notwithstanding constitutional independence liberty")
    selection = {"word": "liberty", "context": "struggle", "explanation_type": "cell"}
    workspace = Workspace.from_source(corpus).update_view(selection=selection)
    passage_list = PassageList()
    qtbot.addWidget(passage_list)
    passage_list.resize(240, 100)
    passage_list.set_result(PassagesQuery.from_workspace(workspace, None).run())
    passage_list.grab()
    assert {"struggle", "liberty"} <= text_heights.keys()


def test_new_marked_text_starts_at_the_top(qtbot):
    view = MarkedTextView("Samples")
    qtbot.addWidget(view)
    view.resize(300, 100)
    view.show()
    for word in ("first", "second"):
        view.set_paragraphs([[Mark(word)]] * 40)
        scroll_bar = view.verticalScrollBar()
        qtbot.waitUntil(lambda bar=scroll_bar: bar.maximum() > 0)
        assert scroll_bar.value() == 0
        scroll_bar.setValue(scroll_bar.maximum())


def test_sample_analogy_is_a_known_one_if_the_model_has_it(window):
    window.open_texts(
        ["the king rules the land", "the queen rules the sea", "a man walks", "a woman walks far"]
    )
    window.update_view(neighbours={"mode": "analogy"})
    assert window.view.neighbours.analogy == "king - man + woman"


def test_dialog_grows_to_show_a_long_error(window):
    window.trigger_action("model.pretrained")
    dialog = window.main_window.pretrained_controller.dialog
    dialog.show_error(UserError(Message("The connection failed. " * 20)))
    window.wait_until_idle()
    for label in dialog.findChildren(QLabel):
        assert label.height() >= label.heightForWidth(label.width()), label.text()
    dialog.reject()
