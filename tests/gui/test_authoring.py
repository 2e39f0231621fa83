"""Making a lesson in the window, its handouts, the presentation aids and the first run."""

import pypdfium2
import pytest
from dialogs import answer_question, enter_file_name, find_visible_dialog
from panel_drivers import LessonDriver, MatrixDriver
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from embexplorer.cli.main import main
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.widgets import theme
from embexplorer.lessons.draft import LessonDraft
from embexplorer.lessons.lesson import find_lesson, read_lesson
from embexplorer.lessons.step_runner import StepRunner
from embexplorer.vectors.methods.counts import Counts

TEXTS = ["the cat drinks milk", "the dog drinks water", "a secret diary"]
LESSON = """title = "Cheese"
[[step]]
title = "<b>First</b>"
corpus = "example:cheese"
view = { enlarged = "matrix neighbours" }
text = "The cosine is {cosine(cheese, bread)}."
try = "What is nearest to goat?"
answer = "It is {nearest(goat)}, of course."
[[step]]
title = "Second"
corpus = "example:john"
text = "There are {tokens} tokens."
"""


@pytest.fixture
def lessons(window):
    return LessonDriver(window)


@pytest.fixture
def lesson_path(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(LESSON, encoding="utf-8")
    return path


def read_pages(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def add_step(window, title):
    window.trigger_action("lessons.add_step")
    editor = window.main_window.authoring_controller.drafts.editor
    QTest.keyClicks(editor.step_title_editor, title)
    QTest.keyClicks(editor.fields["text"], "It is ")
    return editor


def test_starting_a_lesson_while_picking_a_number_is_no_click(window):
    window.open_texts(TEXTS)
    editor = add_step(window, "Counts")
    window.click_widget(editor.pick_button)
    window.lesson_controller.start_lesson("ppmi:3")
    window.wait_until_idle()
    assert editor.fields["text"].toPlainText() == "It is "
    assert window.view.selection.context == find_lesson("ppmi")[0].steps[2].view["context"]


def test_lesson_made_in_the_window_plays_from_its_one_file(window, tmp_path):
    window.open_texts(TEXTS)
    window.edit_workspace(document_filter=DocumentFilter(excluded=frozenset({2})))
    window.train_model(Counts(window=1))
    window.update_view(matrix={"mode": "counts", "rows": "cat, dog", "columns": "drinks"})
    editor = add_step(window, "Counts")
    view = window.view
    window.click_widget(editor.pick_button)
    heatmap = MatrixDriver(window).heatmap
    window.click_widget(heatmap, heatmap.get_cell_position(1, 0))
    assert editor.fields["text"].toPlainText() == "It is {count(dog, drinks)}"
    assert window.view == view
    window.open_example("john")
    add_step(window, "John")
    window.click_widget(editor.links["move_up"])

    assert not window.request_close()
    answer_question(window, QMessageBox.StandardButton.Cancel)
    window.click_widget(editor.save_button)
    path = tmp_path / "made.toml"
    enter_file_name(window, path)
    assert "secret" not in path.read_text(encoding="utf-8")
    john, counts = read_lesson(path).steps
    assert (john.title, john.setup.corpus) == ("John", "example:john")
    result = StepRunner().run_step(counts)
    assert [segment.text for segment in result.text] == ["It is ", "1", ""]
    assert result.workspace.view.matrix == view.matrix
    assert result.workspace.corpus.token_count == 8


def test_reordered_steps_keep_the_settings_that_they_inherited(tmp_path):
    lesson, _ = find_lesson("ngrams")
    last_index = len(lesson.steps) - 1
    LessonDraft.from_file(lesson.path).move_step(0, last_index).save_file(tmp_path / "copy.toml")
    setups = [step.setup for step in lesson.steps]
    assert [step.setup for step in read_lesson(tmp_path / "copy.toml").steps] == setups[1:] + setups[:1]


def test_handouts_separate_the_questions_from_the_answers(qapp, lesson_path, tmp_path):
    pages = {}
    for handout_type in ("slides", "exercises", "answers"):
        path = tmp_path / f"{handout_type}.pdf"
        assert (
            main(["--lesson", str(lesson_path), "--handout", str(path), "--handout-type", handout_type]) == 0
        )
        pages[handout_type] = read_pages(path)
    first_slide, second_slide = pages["slides"]
    assert "<b>First</b>" in first_slide and "0.811" in first_slide and "Second" in second_slide
    assert "nearest to goat" in pages["exercises"][0]
    assert "of course" not in "".join(pages["slides"] + pages["exercises"])
    assert "sheep" in pages["answers"][0]
    assert main(["--handout", str(tmp_path / "alone.pdf")]) == 2


@pytest.mark.slow
def test_handout_is_exported_from_the_window(window, lessons, lesson_path, tmp_path):
    lessons.start_lesson(str(lesson_path))
    window.choose_menu_item(window.get_menu("lessons"), "Export this lesson", "Slides")
    enter_file_name(window, tmp_path / "slides.pdf")
    assert len(read_pages(tmp_path / "slides.pdf")) == 2


def test_card_reveals_the_answer_explains_a_number_and_jumps(window, lessons, lesson_path):
    lessons.start_lesson(str(lesson_path))
    card = lessons.card
    assert not card.answer_label.isVisible()
    window.trigger_action("lessons.answer")
    assert "sheep" in card.answer_label.text()
    card.text_label.linkActivated.emit("1")
    window.wait_until_idle()
    assert window.get_panel("explain").result.explanation.label == "cos(cheese, bread)"
    window.choose_menu_item(card.step_menu, "Second")
    window.wait_until_idle()
    assert lessons.step_index == 1


def test_step_text_never_stands_over_the_previous_corpus(window, lessons, lesson_path):
    lessons.start_lesson(str(lesson_path))
    credit = window.workspace.credit
    lessons.controller.move_step(1)
    assert "There are" in lessons.card_text
    assert credit and credit not in lessons.card_note
    assert not any(panel.has_result for panel in window.panels.values())
    window.wait_until_idle()


def test_presentation_aids(window, lessons, lesson_path):
    lessons.start_lesson(str(lesson_path))
    window.trigger_action("view.presentation")
    aids = window.main_window.teaching_aids_controller
    heatmap = MatrixDriver(window).heatmap
    image = heatmap.grab().toImage()
    window.click_widget(aids.bar.buttons["view.hide_numbers"])
    assert "0.811" not in lessons.card_text and heatmap.grab().toImage() != image
    lessons.click_next()
    assert "0.811" in lessons.card_text and heatmap.grab().toImage() == image

    window.choose_menu_item(aids.bar.model_menu, "Train PPMI")
    assert "PPMI" in aids.bar.model_button.text()
    em_size = theme.get_em_size(window.main_window)
    window.click_widget(aids.bar.buttons["view.smaller_text"])
    assert theme.get_em_size(window.main_window) < em_size
    window.click_widget(aids.bar.buttons["view.spotlight"])
    assert aids.spotlight.isVisible()
    window.click_widget(aids.bar.buttons["view.presentation"])
    assert not aids.spotlight.isVisible() and not aids.bar.isVisible()
    assert find_visible_dialog(window, QMessageBox) is None


def test_welcome_strip_is_dismissed_for_good(window):
    welcome = window.main_window.welcome_controller
    welcome.show_strip()
    assert welcome.strip.isVisible()
    window.click_widget(welcome.dismiss_button)
    window.rebuild_window()
    window.main_window.welcome_controller.show_strip()
    assert window.main_window.welcome_controller.strip is None


def test_no_tab_opens_blank(window):
    window.open_example("pets")
    window.edit_workspace(view=type(window.view)(selection=window.view.selection))
    for panel_id, option in (("neighbours", "mode"), ("map", "layout")):
        panel = window.get_panel(panel_id)
        for mode in ("analogy", "odd", "documents", "axes", "contexts"):
            if button := panel.editors[option].buttons.get(mode):
                window.click_widget(button)
                assert panel.has_result, mode


def test_one_key_visits_each_panel_and_the_plots_expose_their_values(window):
    window.open_example("john")
    window.activate_window()
    descriptions = {}
    for _ in range(5):
        window.press_key(Qt.Key.Key_F6)
        widget = window.main_window.focusWidget()
        for panel_id, panel in window.panels.items():
            if panel.isAncestorOf(widget):
                descriptions[panel_id] = widget.accessibleDescription()
    assert descriptions.keys() == {"matrix", "map", "neighbours", "sentence"}
    assert "read" in descriptions["matrix"]
    assert "read: x " in descriptions["map"]
    assert "p(read | john) = " in descriptions["sentence"]


def test_help_shows_the_keys(window):
    window.trigger_action("help.keys")
    browser = window.main_window.help_controller.manual.browser
    assert "Ctrl+K" in browser.toPlainText()
    assert browser.verticalScrollBar().value() > 0
