"""Drivers for the import dialogs and the Corpus page. Each takes the WindowDriver."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


class DialogDriver:
    """The base of the drivers of `dialog`, which the action `action_id` opens."""

    def __init__(self, window, dialog, action_id):
        self.window = window
        self.dialog = dialog
        self._action_id = action_id

    @property
    def is_visible(self):
        return self.dialog.isVisible()

    @property
    def error_message(self):
        return self.dialog.error_label.text()

    def open_dialog(self):
        self.window.trigger_action(self._action_id)

    def open_from_sidebar(self):
        self.window.click_widget(self.window.get_sidebar_link(self._action_id))

    def press_escape(self):
        QTest.keyClick(self.dialog.focusWidget() or self.dialog, Qt.Key.Key_Escape)
        self.window.wait_until_idle()


class TextEditorDriver(DialogDriver):
    """Operates the dialog for typed text."""

    def __init__(self, window):
        super().__init__(window, window.file_controller.text_editor, "file.type_text")

    @property
    def text(self):
        return self.dialog.text_edit.toPlainText()

    def type_text(self, text):
        QTest.keyClicks(self.dialog.text_edit, text)

    def append_line(self, text):
        self.dialog.text_edit.appendPlainText(text)

    def click_explore(self):
        self.window.click_widget(self.dialog.explore_button)


class CountEditorDriver(DialogDriver):
    """Operates the dialog for a table of counts."""

    def __init__(self, window):
        super().__init__(window, window.file_controller.count_editor, "file.edit_counts")

    def press_key(self, key, modifiers=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.dialog.sheet_view, key, modifiers)

    def paste_text(self, text):
        QApplication.clipboard().setText(text)
        self.press_key(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)

    def click_cell(self, row, column):
        self.window.click_cell(self.dialog.sheet_view, row, column)

    def click_explore(self):
        self.window.click_widget(self.dialog.explore_button)


class ImportPreviewDriver(DialogDriver):
    """Operates the import preview. A `setting` is the name of a field of Reading."""

    def __init__(self, window):
        super().__init__(window, window.file_controller.import_preview, "file.preview")

    @property
    def warning(self):
        return self.dialog.warning_label.text()

    @property
    def preview_text(self):
        return self.dialog.preview_browser.toPlainText()

    def is_setting_enabled(self, setting):
        return self.dialog.editors[setting].isEnabled()

    def choose_option(self, setting, label_prefix):
        editor = self.dialog.editors[setting]
        editor.activated.emit(editor.findText(label_prefix, Qt.MatchFlag.MatchStartsWith))
        self.window.wait_until_idle()

    def toggle_setting(self, setting):
        self.dialog.editors[setting].click()

    def type_entries(self, setting, text):
        QTest.keyClicks(self.dialog.editors[setting].text_edit, text)

    def toggle_stop_list(self, language):
        self.dialog.editors["stop_words"].check_boxes[language].click()

    def add_word_list_file(self, setting, path):
        self.dialog.editors[setting].add_files([path])

    def click_apply(self):
        self.window.click_widget(self.dialog.apply_button)


class ListingDriver:
    """Operates the ListingView `view`."""

    def __init__(self, window, view):
        self.window = window
        self._view = view
        self._table_view = view.table_view

    @property
    def rows(self):
        return list(self._table_view.table.rows)

    @property
    def count_text(self):
        return self._view.count_label.text()

    def get_column(self, column):
        return [row[column] for row in self.rows]

    def click_cell(self, row, column):
        self.window.click_cell(self._table_view, row, column)

    def click_heading(self, column):
        header = self._table_view.horizontalHeader()
        self.window.click_widget(header.viewport(), QPoint(header.sectionPosition(column) + 15, 8))

    def press_sort_shortcut(self):
        QTest.keyClick(self._table_view, Qt.Key.Key_S, Qt.KeyboardModifier.AltModifier)
        self.window.wait_until_idle()

    def enter_filter(self, text):
        self.window.enter_text(self._view.filter_editor, text)

    def copy_rows(self):
        """Click Copy, and return the clipboard's text."""
        self.window.click_widget(self._view.copy_link)
        return QApplication.clipboard().text()

    def click_save(self):
        self.window.click_widget(self._view.save_link)


class CorpusPageDriver:
    """Operates the Corpus page."""

    def __init__(self, window):
        self.window = window
        self.page = window.get_page("corpus")
        self.documents = ListingDriver(window, self.page.document_list)
        self.words = ListingDriver(window, self.page.vocabulary_tab.listing_view)
        self._reader = self.page.reader
        self._report = self.page.report_tab

    @property
    def message(self):
        """The text that replaces the page's content, or "" if there is a corpus."""
        label = self.page.message_label
        return label.text() if label.isVisible() else ""

    def open_browser(self):
        self.window.click_widget(self.window.get_sidebar_link("file.browse"))

    def open_report(self):
        self.window.click_widget(self.window.get_sidebar_link("file.report"))

    def show_tab(self, tab_id):
        self.window.click_widget(self.page.tabs.buttons[tab_id])

    @property
    def chart_log_rank_range(self):
        """The base-10 logarithms of the ranks at both ends of the vocabulary chart."""
        return self.page.vocabulary_tab.chart.plotItem.viewRange()[0]

    # The reader

    @property
    def is_reader_visible(self):
        return self._reader.isVisible()

    @property
    def reader_title(self):
        return self._reader.title_label.text()

    @property
    def reader_text(self):
        return self._reader.text_view.toPlainText()

    @property
    def hit_summary(self):
        return self._reader.hits_label.text()

    @property
    def highlighted_texts(self):
        """The hits on the page, followed by the one in focus."""
        return [highlight.cursor.selectedText() for highlight in self._reader.text_view.extraSelections()]

    def click_next_hit(self):
        self.window.click_widget(self._reader.next_hit_link)

    def click_previous_hit(self):
        self.window.click_widget(self._reader.previous_hit_link)

    # The import report

    @property
    def size_summary(self):
        return self._report.size_label.text()

    @property
    def can_remove_duplicates(self):
        return self._report.remove_button.isEnabled()

    def get_report_listing(self, listing_id):
        """Return a two-column listing of the report as a dict."""
        return dict(ListingDriver(self.window, self._report.listing_views[listing_id]).rows)

    def click_remove_duplicates(self):
        self.window.click_widget(self._report.remove_button)
