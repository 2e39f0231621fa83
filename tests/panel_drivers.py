"""Drivers for the panels, the Compare page and lessons. Each takes a WindowDriver, and waits as that does."""

from dialogs import enter_file_name
from PySide6.QtCore import QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton


def choose_item(window, combo_box, text):
    """Choose the item `text` of `combo_box`."""
    index = combo_box.findText(text)
    assert index >= 0, f"the combo box has no item {text!r}"
    combo_box.setCurrentIndex(index)
    combo_box.activated.emit(index)
    window.wait_until_idle()


class PanelDriver:
    """Operates `panel`, by default the window's panel whose id is `panel_id`."""

    panel_id = ""
    mode_option = "mode"  # the option that the header's tabs set

    def __init__(self, window, panel=None):
        self.window = window
        self.panel = window.get_panel(self.panel_id) if panel is None else panel

    @property
    def has_result(self):
        return self.panel.has_result

    @property
    def message(self):
        """The overlay's text, or "" while a result is displayed."""
        overlay = self.panel.overlay
        return "" if overlay.isHidden() else overlay.message_label.text()

    @property
    def note(self):
        return self.panel.note_label.text()

    @property
    def is_note_plain_text(self):
        return self.panel.note_label.textFormat() == Qt.TextFormat.PlainText

    @property
    def exported_table(self):
        return self.panel.get_table()

    def get_editor(self, option_name):
        return self.panel.editors[option_name]

    def enter_option(self, option_name, text):
        """Type `text` in the editor of the option `option_name`, and press Enter."""
        self.window.enter_text(self.get_editor(option_name), text)

    def choose_mode(self, mode):
        self.window.click_widget(self.get_editor(self.mode_option).buttons[mode])

    def click_overlay_link(self, text):
        """Click the overlay's link `text`, such as a suggested spelling."""
        links = self.panel.overlay.findChildren(QToolButton)
        self.window.click_widget(next(link for link in links if link.text() == text and link.isVisible()))


class MatrixDriver(PanelDriver):
    """Operates the Matrix panel."""

    panel_id = "matrix"

    @property
    def heatmap(self):
        return self.panel.heatmap

    @property
    def grid(self):
        return self.heatmap.grid

    @property
    def selected_row_label(self):
        row, _ = self.heatmap.selected_cell
        return self.grid.row_labels[row]

    def click_cell(self, row, column):
        self.window.click_widget(self.heatmap, self.heatmap.get_cell_position(row, column))

    def toggle_show_all(self):
        check_box = self.get_editor("show_all")
        self.window.click_widget(check_box, QPoint(8, check_box.height() // 2))

    def set_rank(self, rank):
        """Move the slider to `rank`, without waiting for any job."""
        self.panel.rank_slider.setValue(rank)

    def zoom_in(self, factor):
        self.heatmap.zoom_by(factor, self.heatmap.plot_rect.center())

    def press_keys(self, *keys):
        """Send `keys` to the heatmap, without waiting."""
        for key in keys:
            QTest.keyClick(self.heatmap, key)


class MapDriver(PanelDriver):
    """Operates the Map panel."""

    panel_id = "map"
    mode_option = "layout"

    @property
    def scatter_plot(self):
        return self.panel.scatter_plot

    @property
    def scene(self):
        return self.scatter_plot.scene

    @property
    def projection(self):
        return self.scene.projection

    @property
    def selected_word(self):
        return self.scene.vectors.vocabulary.words[self.scene.selected_ids[0]]

    @property
    def label_texts(self):
        return [label.text for _, label in self.scatter_plot.placed_labels]

    @property
    def label_rects(self):
        return [rect for rect, _ in self.scatter_plot.placed_labels]

    @property
    def plot_rect(self):
        """The plot area, in pixels."""
        return self.scatter_plot.plot_rect

    @property
    def visible_width(self):
        """The width of the visible area, in data units."""
        return self.scatter_plot.visible_rect.width()

    def get_word_position(self, word):
        return self._map_to_position(
            self.projection.word_coordinates[self.scene.vectors.vocabulary.ids[word]]
        )

    def get_document_position(self, document):
        return self._map_to_position(self.projection.document_coordinates[document])

    def _map_to_position(self, point):
        return QPointF(*self.scatter_plot.map_to_pixels(point[None])[0].tolist()).toPoint()

    def click_label(self, text):
        self.window.click_widget(self.scatter_plot, self.label_rects[self.label_texts.index(text)].center())

    def draw_lasso(self, points):
        """Click the lasso button, and drag through `points`, which are (x, y) in pixels."""
        positions = [QPoint(int(x), int(y)) for x, y in points]
        self.window.click_widget(self.panel.lasso_button)
        QTest.mousePress(self.scatter_plot, Qt.MouseButton.LeftButton, pos=positions[0])
        for position in positions[1:]:
            QTest.mouseMove(self.scatter_plot, position)
        QTest.mouseRelease(self.scatter_plot, Qt.MouseButton.LeftButton, pos=positions[-1])
        self.window.wait_until_idle()

    def zoom_in_on_word(self, word):
        """Turn the mouse wheel three notches over `word`."""
        position = QPointF(self.get_word_position(word))
        event = QWheelEvent(
            position,
            position,
            QPoint(),
            QPoint(0, 360),
            Qt.MouseButton.NoButton,
            Qt.KeyboardModifier.NoModifier,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(self.scatter_plot, event)
        self.window.wait_until_idle()


class NeighboursDriver(PanelDriver):
    """Operates the Neighbours panel."""

    panel_id = "neighbours"

    @property
    def typed_word(self):
        return self.get_editor("word").text()

    @property
    def word_rows(self):
        return self.panel.word_table.table.rows

    @property
    def document_indices(self):
        return [match.document for match in self.panel.result.documents]

    @property
    def stability_text(self):
        return self.panel.stability_button.text()

    def enter_word(self, word):
        self.enter_option("word", word)

    def click_word_cell(self, row, column):
        self.window.click_cell(self.panel.word_table, row, column)

    def click_document_cell(self, row, column):
        self.window.click_cell(self.panel.document_table, row, column)

    def start_stability(self):
        """Click Stability, without waiting for the resampling."""
        self.panel.stability_button.click()

    def click_stability(self):
        self.window.click_widget(self.panel.stability_button)


class SentenceDriver(PanelDriver):
    """Operates the Sentence panel."""

    panel_id = "sentence"

    @property
    def token_chain(self):
        return self.panel.token_chain

    @property
    def score(self):
        return self.token_chain.score

    @property
    def selected_word(self):
        return self.token_chain.selected_word

    @property
    def selected_position(self):
        return self.token_chain.selected_position

    @property
    def sample_text(self):
        return self.panel.sample_link.text()

    @property
    def rows(self):
        return self.panel.result_table.table.rows

    def choose_mode(self, mode):
        button = self.get_editor("mode").buttons[mode]
        if button.isVisible():
            self.window.click_widget(button)
        else:
            self.window.choose_menu_item(self.get_editor("mode").more_button.menu(), button.text())

    def get_ngram_editor(self, setting_name):
        return self.panel.ngram_controls.editors[setting_name]

    def enter_sentence(self, text):
        self.enter_option("text", text)

    def enter_order(self, order):
        self.window.enter_text(self.get_ngram_editor("order"), str(order))

    def choose_next_smoother(self):
        QTest.keyClick(self.get_ngram_editor("smoother"), Qt.Key.Key_Down)
        self.window.wait_until_idle()

    def click_token(self, position):
        self.window.click_widget(self.token_chain, self.token_chain.get_token_position(position))

    def click_total(self, total_id):
        self.window.click_widget(self.token_chain, self.token_chain.get_total_position(total_id))

    def click_cell(self, row, column):
        self.window.click_cell(self.panel.result_table, row, column)

    def press_keys(self, *keys):
        """Send `keys` to the token chain, without waiting."""
        for key in keys:
            QTest.keyClick(self.token_chain, key)


class ExplainDriver(PanelDriver):
    """Operates the Explain panel."""

    panel_id = "explain"

    @property
    def explanation(self):
        """The explanation of the clicked number."""
        return self.panel.path[0]

    @property
    def displayed_part(self):
        return self.panel.path[-1]

    @property
    def text(self):
        return self.panel.browser.toPlainText()

    def click_link(self, index):
        """Click the page's link number `index`, counted from 0."""
        self.panel.browser.anchorClicked.emit(QUrl(str(index)))
        self.window.wait_until_idle()


class PassagesDriver(PanelDriver):
    """Operates the Passages panel."""

    panel_id = "passages"

    @property
    def hit_count(self):
        return self.panel.passage_list.model().rowCount()

    def click_passage(self, row):
        self.window.click_cell(self.panel.passage_list, row, 0)


class CompareDriver:
    """Shows the Models tab of the Compare page, and operates it. Each of its panels has a PanelDriver."""

    def __init__(self, window):
        self.window = window
        compare_page = window.show_page("compare")
        window.click_widget(compare_page.tab_bar.buttons["models"])
        self.page = compare_page.models_tab
        self.neighbours = PanelDriver(window, self.page.neighbours_panel)
        self.differing_words = PanelDriver(window, self.page.differing_words_panel)
        self.scores = PanelDriver(window, self.page.scores_panel)
        self._split_controls = self.page.split_controls

    @property
    def model_names(self):
        """The names that the selectors of models A and B display."""
        return self.page.first_selector.currentText(), self.page.second_selector.currentText()

    @property
    def has_clipped_table(self):
        """Whether any table is wider than its panel."""
        tables = [panel.result_table for panel in self.page.get_panels()]
        return any(table.horizontalScrollBar().maximum() > 0 for table in tables)

    @property
    def threshold_text(self):
        return self._split_controls.threshold_editor.text()

    def choose_second_model(self, name):
        choose_item(self.window, self.page.second_selector, name)

    def enter_threshold(self, text):
        self.window.enter_text(self._split_controls.threshold_editor, text)

    def choose_split_values(self, column, first_value, second_value):
        choose_item(self.window, self._split_controls.column_editor, column)
        choose_item(self.window, self._split_controls.first_value_editor, first_value)
        choose_item(self.window, self._split_controls.second_value_editor, second_value)

    def train_split(self):
        self.window.click_widget(self._split_controls.train_button)

    def click_differing_word(self, row):
        self.window.click_cell(self.page.differing_words_panel.result_table, row, 0)

    def evaluate_active_model(self, path):
        """Choose Model > Evaluate…, and then the file `path`."""
        self.window.trigger_action("model.evaluate")
        enter_file_name(self.window, path)


class LessonDriver:
    """Operates the lesson controller, the card and the boards."""

    def __init__(self, window):
        self.window = window

    @property
    def controller(self):
        return self.window.lesson_controller

    @property
    def is_playing(self):
        return self.controller.player is not None

    @property
    def lesson(self):
        return self.controller.lesson

    @property
    def step_index(self):
        return self.controller.step_index

    @property
    def step(self):
        return self.lesson.steps[self.step_index]

    @property
    def step_result(self):
        return self.controller.player.step_result

    def start_lesson(self, reference):
        self.controller.start_lesson(reference)
        self.window.wait_until_idle()

    # The card

    @property
    def card(self):
        return self.controller.player.card

    @property
    def card_text(self):
        """The markup of the step's text, or "" if it is hidden."""
        label = self.card.text_label
        return label.text() if label.isVisible() else ""

    @property
    def card_note(self):
        return self.card.note_label.text()

    def click_next(self):
        self.window.click_widget(self.card.next_button)

    def click_back(self):
        self.window.click_widget(self.card.back_button)

    def click_reset(self):
        self.window.click_widget(self.card.reset_link)

    def click_leave(self):
        self.window.click_widget(self.card.leave_link)

    # The boards

    @property
    def board(self):
        return self.controller.player.board

    @property
    def is_board_visible(self):
        return self.board is not None and self.board.isVisible()

    @property
    def board_caption(self):
        return self.board.caption_label.text()

    @property
    def board_counts(self):
        """The counting board's matrix, with 0 for an unseen pair."""
        return self.board.heatmap.grid.values.clip(0)

    @property
    def prediction_rows(self):
        return self.board.prediction_table.table.rows

    @property
    def training_step_count(self):
        return self.board.stepper.step_count

    def enter_board_text(self, text):
        self.window.enter_text(self.board.text_editor, text)

    def click_board_step(self):
        self.window.click_widget(self.board.step_button)

    def click_board_run(self):
        self.window.click_widget(self.board.run_button)

    def choose_board_method(self, method_id):
        self.window.click_widget(self.board.method_tabs.buttons[method_id])
