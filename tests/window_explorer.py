"""Seeded random actions on whatever a window offers: each page, menu, dialog and lesson.

Controls are discovered, not listed, so a new one is tested at once. Each action is printed, for the report
of a failure.
"""

import time
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QTextBrowser,
)
from random_user import KEYS, RandomUser
from samples import TWENTY_SENTENCES, generate_topic_texts
from tiny_gpt2 import write_tiny_gpt2

from embexplorer.gui.app import wait_until_idle
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.widgets.editors import TabEditor
from embexplorer.lessons.lesson import find_lesson, list_built_in_lessons

JOB_TIMEOUT_SECONDS = 3
INPUT_FILES = {
    "sentences.txt": TWENTY_SENTENCES,
    "chinese.txt": "小貓在窗邊睡覺。小狗在門口等主人。\n\n老師在教室上課。學生在教室看書。\n" * 5,
    "empty.txt": "",
    "pairs.tsv": "cat\tdog\t8\ncat\tmouse\t5\ndog\tmouse\t2\n",
    "vectors.vec": "3 2\ncat 1 0\ndog 1 1\nmouse 0 1\n",
    "survey.csv": "text,year,group\n"
    + "".join(
        f'"{text}",{1990 + index % 30 if index % 17 else ""},{"ab貓"[index % 3]}\n'
        for index, text in enumerate(generate_topic_texts(document_count=60))
    ),
}


class WindowExplorer(RandomUser):
    """Performs random actions on a WindowDriver's window. It opens and saves files only in `directory`."""

    def __init__(self, window, seed, directory):
        super().__init__(window, seed, directory / "work.embx")
        self.input_directory = directory / "input"
        self.output_directory = directory / "output"
        self.input_directory.mkdir()
        self.output_directory.mkdir()
        for name, text in INPUT_FILES.items():
            (self.input_directory / name).write_text(text, encoding="utf-8")
        (self.input_directory / "big5.txt").write_text(INPUT_FILES["chinese.txt"], encoding="big5")
        self.model_directory = write_tiny_gpt2(directory / "gpt2")
        self.container = window.main_window
        self.must_rebuild = False
        self._connect_language_signal()

    def perform_action(self):
        """Act on the open popup or dialog if there is one, and otherwise on the main window."""
        popup = QApplication.activePopupWidget()
        dialog = self.find_dialog()
        self.container = dialog or self.window.main_window
        if dialog is None and self.random.random() < 0.6:  # the sidebar has most of the controls
            self.container = self.window.get_page(self.window.view.layout.page)
        if isinstance(popup, QMenu):
            action = partial(self.trigger_menu_item, popup)
        elif isinstance(dialog, QFileDialog):
            action = partial(self.answer_file_dialog, dialog)
        elif isinstance(dialog, QMessageBox):
            action = self.random.choice(dialog.buttons()).click
        else:
            weights = self.get_action_weights(dialog)
            (action,) = self.random.choices(list(weights), list(weights.values()))
        if popup is not None:
            popup.hide()
        print("action", getattr(action, "func", action).__name__, "in", type(self.container).__name__)
        action()
        QApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as the main event loop does
        self._rebuild_if_requested()

    def get_action_weights(self, dialog):
        weights = {
            self.click_button: 16,
            self.change_choice: 9,
            self.type_text: 8,
            self.click_widget: 8,
            self.click_view: 7,
            self.click_link: 2,
            self.press_key: 3,
            self.scroll_widget: 2,
        }
        if dialog is not None:
            return weights | {dialog.reject: 5, self.edit_long_text: 3}
        corpus = self.window.workspace.corpus
        is_slow = corpus is not None and corpus.token_count > 100_000  # such a corpus is soon replaced
        return weights | {
            self.open_source: 20 if is_slow else 0.8,
            self.use_lesson: 1.2,
            self.use_project: 1,
            self.train_model: 1.5,
            self.edit_documents: 3,
            self.run_command: 4,
            self.show_page: 3,
            self.choose_tab: 5,
            self.use_menu_bar: 7,
            self.edit_long_text: 1,
            self.resize_window: 0.5,
        }

    def wait_or_cancel(self):
        """Wait for the jobs. After JOB_TIMEOUT_SECONDS, stop training and cancel any other task."""
        deadline = time.monotonic() + JOB_TIMEOUT_SECONDS
        while not self.window.jobs.is_idle and time.monotonic() < deadline:
            time.sleep(0.003)
            QApplication.processEvents()
        if not self.window.jobs.is_idle:
            is_stoppable = self.window.get_action("model.stop").isEnabled()
            self.window.get_action("model.stop" if is_stoppable else "model.cancel").trigger()
        wait_until_idle(self.window.services)
        self._rebuild_if_requested()

    # Finding controls

    def find_dialog(self):
        """Return the modal dialog, or usually a visible modeless one, or None."""
        if modal_dialog := QApplication.activeModalWidget():
            return modal_dialog
        dialogs = [dialog for dialog in self.window.main_window.findChildren(QDialog) if dialog.isVisible()]
        return self.random.choice(dialogs) if dialogs and self.random.random() < 0.8 else None

    def choose_widget(self, widget_class):
        """Return a random usable widget of `widget_class` in the current container, or None."""
        widgets = [
            widget
            for widget in self.container.findChildren(widget_class)
            if widget.isVisible() and widget.isEnabled() and widget.window() is self.container.window()
        ]
        if not widgets:
            return None
        widget = self.random.choice(widgets)
        print("  widget", describe_widget(widget))
        return widget

    def choose_point(self, widget):
        return QPoint(self.random.randint(0, widget.width()), self.random.randint(0, widget.height()))

    def choose_input_path(self):
        paths = [*sorted(self.input_directory.iterdir()), *sorted(self.output_directory.iterdir())]
        return self.random.choice(paths)

    def generate_text(self):
        text = super().generate_text()
        print("  text", repr(text))
        return text

    # Actions

    def open_source(self):
        if self.random.random() < 0.6:
            self.window.open_paths(self.input_directory / "survey.csv")
        else:
            super().open_source()

    def use_lesson(self):
        controller = self.window.lesson_controller
        if controller.lesson is not None and self.random.random() < 0.7:
            controller.leave_lesson()
            return
        name = self.random.choice(list(list_built_in_lessons()))
        reference = f"{name}:{self.random.randint(1, len(find_lesson(name)[0].steps))}"
        print("  lesson", reference)
        controller.start_lesson(reference)

    def show_page(self):
        page_id = self.random.choice(["explore", "corpus", "compare", "compare"])
        self.window.get_action(f"view.page.{page_id}").trigger()

    def choose_tab(self):
        """Choose a page's tab or a panel's mode, even one that is in the overflow menu."""
        if tabs := self.choose_widget(TabEditor):
            button = self.random.choice(list(tabs.buttons.values()))
            print("  tab", button.text())
            button.click()

    def resize_window(self):
        self.window.main_window.resize(*self.random.choice([(800, 500), (1280, 720), (1920, 1080)]))

    def use_menu_bar(self):
        menu_id = self.random.choice(["file", "edit", "model", "view", "lessons", "help", "edit", "view"])
        self.trigger_menu_item(self.window.get_menu(menu_id))

    def trigger_menu_item(self, menu):
        menu.aboutToShow.emit()
        quit_action = self.window.get_action("file.quit")
        actions = [
            action
            for action in menu.actions()
            if action.isEnabled() and action.isVisible() and not action.isSeparator()
            if action is not quit_action
        ]
        if not actions:
            return
        action = self.random.choice(actions)
        print("  item", action.text())
        if submenu := QMenu.menuInAction(action):
            self.trigger_menu_item(submenu)
        else:
            action.trigger()

    def answer_file_dialog(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.output_directory / f"file {self.random.getrandbits(32)}"
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.random.choice([self.input_directory, self.output_directory, self.model_directory])
        else:
            path = self.choose_input_path()
        print("  path", path.name)
        if self.random.random() < 0.1:
            dialog.reject()
            return
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def click_button(self):
        button = self.choose_widget(QAbstractButton)
        if button is None:
            return
        if menu := getattr(button, "menu", lambda: None)():  # a click would block until the menu closes
            self.trigger_menu_item(menu)
        else:
            button.click()

    def change_choice(self):
        if (combo_box := self.choose_widget(QComboBox)) and combo_box.count():
            index = self.random.randrange(combo_box.count())
            print("  choice", combo_box.itemText(index))
            if combo_box.model().flags(combo_box.model().index(index, 0)) & Qt.ItemFlag.ItemIsEnabled:
                combo_box.setCurrentIndex(index)
                combo_box.activated.emit(index)

    def edit_long_text(self):
        if (text_edit := self.choose_widget(QPlainTextEdit)) and not text_edit.isReadOnly():
            text_edit.insertPlainText(self.generate_text() + self.random.choice(["", ". ", "\n"]))

    def click_view(self):
        """Click or double-click a table, its header, a list, a chart or a text."""
        view_class = self.random.choice([QAbstractItemView, QHeaderView, QGraphicsView, QAbstractScrollArea])
        if view := self.choose_widget(view_class):
            click = self.random.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])
            click(view.viewport(), Qt.MouseButton.LeftButton, pos=self.choose_point(view.viewport()))

    def click_link(self):
        """Follow a link in a text by keyboard, or click any widget, which may paint its own targets."""
        if self.random.random() < 0.5 and (browser := self.choose_widget(QTextBrowser)):
            for _ in range(self.random.randint(1, 4)):
                browser.focusNextPrevChild(True)
            QTest.keyClick(browser, Qt.Key.Key_Return)
        elif widget := self.choose_widget(QLabel):
            QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=self.choose_point(widget))

    def press_key(self):
        widget_class = self.random.choice([Canvas, QAbstractItemView, QAbstractSlider])
        if widget := self.choose_widget(widget_class):
            QTest.keyClick(widget, self.random.choice([*KEYS, Qt.Key.Key_End, Qt.Key.Key_Delete]))

    def scroll_widget(self):
        if widget := self.choose_widget(Canvas):
            point = self.choose_point(widget).toPointF()
            event = QWheelEvent(
                point,
                widget.mapToGlobal(point),
                QPoint(),
                QPoint(0, self.random.choice([-1200, -120, 120, 1200])),
                Qt.MouseButton.NoButton,
                self.random.choice([Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier]),
                Qt.ScrollPhase.NoScrollPhase,
                False,
            )
            QCoreApplication.sendEvent(widget, event)

    # A change of the interface language replaces the window

    def _connect_language_signal(self):
        signal = self.window.main_window.language_controller.language_changed
        signal.connect(lambda: setattr(self, "must_rebuild", True))

    def _rebuild_if_requested(self):
        if self.must_rebuild:
            self.must_rebuild = False
            self.window.rebuild_window()
            self.window.store.update_state()
            self._connect_language_signal()


def describe_widget(widget):
    """Return the class names of `widget` and of its ancestors from the program, and its label."""
    label = widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")
    names = [type(widget).__name__]
    while widget := widget.parentWidget():
        if type(widget).__module__.startswith("embexplorer"):
            names.append(type(widget).__name__)
    return f"{' < '.join(names)} {label!r}"
