"""Seeded random actions on the panels, the documents and the project of a window."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QTableView,
)

from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.widgets.editors import TabEditor
from embexplorer.workspace.examples import DEFAULT_EXAMPLE, EXAMPLES
from embexplorer.workspace.loading import create_workspace, open_workspace
from embexplorer.workspace.metadata_edits import add_column, remove_column, set_metadata_value
from embexplorer.workspace.methods import METHODS

KEYS = [
    Qt.Key.Key_Down,
    Qt.Key.Key_Up,
    Qt.Key.Key_Right,
    Qt.Key.Key_Plus,
    Qt.Key.Key_Minus,
    Qt.Key.Key_Return,
    Qt.Key.Key_Home,
]
EDGE_CASE_TEXTS = [
    *("", " ", ",", "-", "<b>x</b>", "=1+1", "zzz", "<unk>", "</s>", "{0}"),
    *("0", "3", "0.5", "99", "貓"),
]
LESSON_STEPS = ["contexts", "vectors:2", "ppmi:3", "ngrams:3", "word2vec"]
ACTION_IDS = [
    *("model.cancel", "model.stop", "view.back", "view.forward", "view.dock", "edit.undo", "edit.redo"),
    *("view.page.explore", "view.page.corpus", "view.page.compare"),
]


class RandomUser:
    """Performs seeded random actions on a WindowDriver's window, without waiting for their jobs."""

    def __init__(self, window, seed, project_path):
        self.window = window
        self.random = random.Random(seed)
        self.project_path = project_path

    def perform_action(self):
        weights = {
            self.open_source: 1,
            self.use_lesson: 1,
            self.use_project: 1,
            self.train_model: 2,
            self.edit_documents: 4,
            self.run_command: 5,
            self.change_choice: 8,
            self.type_text: 7,
            self.click_widget: 10,
            self.press_key: 2,
        }
        (action,) = self.random.choices(list(weights), list(weights.values()))
        action()
        QApplication.processEvents()

    def choose_widget(self, widget_class):
        """Return a random usable widget of `widget_class` in the form, the page or the dock, or None."""
        window = self.window
        containers = [
            window.method_section.form,
            window.get_page(window.view.layout.page),
            window.get_panel("explain"),
            window.get_panel("passages"),
        ]
        widgets = [
            widget
            for container in containers
            for widget in container.findChildren(widget_class)
            if widget.isVisible() and widget.isEnabled()
        ]
        return self.random.choice(widgets) if widgets else None

    def choose_point(self, widget):
        return QPoint(self.random.randint(1, widget.width()), self.random.randint(1, widget.height()))

    def generate_text(self):
        """Return up to three known words or edge cases, with a random separator."""
        model = self.window.workspace.active_model
        known_words = model.vectors.vocabulary.words[:30] if model else ()
        candidates = [*known_words * 3, *EDGE_CASE_TEXTS]
        separator = self.random.choice([" ", ", ", " - ", " + "])
        return separator.join(self.random.choices(candidates, k=self.random.choice([1, 1, 2, 3])))

    def open_source(self):
        if self.random.random() < 0.5:
            listed_names = [name for name, example in EXAMPLES.items() if example.is_listed]
            name = self.random.choice([name for name in listed_names if name != DEFAULT_EXAMPLE])
            self.window.tasks.open_workspace(partial(open_workspace, [name]))
            return
        document_count = self.random.choice([1, 3, 60])
        word_ids = np.random.default_rng(self.random.randrange(99)).zipf(1.3, (document_count, 9)) % 90
        texts = [" ".join(f"w{word_id}" for word_id in document) for document in word_ids]
        corpus = Corpus.from_texts(texts, metadata={"n": range(document_count)})
        self.window.tasks.open_workspace(partial(create_workspace, corpus))

    def train_model(self):
        method_class = self.random.choice(METHODS)
        method = method_class.from_values({"epochs": 3, "min_count": self.random.choice([None, 1, 2, 99])})
        self.window.store.apply_edit(Message("Change method"), replace(self.window.workspace, method=method))
        self.window.method_section.train_button.click()

    def edit_documents(self):
        """Change the filter or the metadata. Some of the edits are invalid, and must be refused."""
        documents = self.window.workspace.documents
        if documents is None:
            return
        name = self.random.choice([*documents.corpus.metadata_columns, "n", "new"])
        value = self.random.choice(["1", "2", "7", "30", "2020-06", "貓", ""])
        rule = f"{name}{self.random.choice(['', ':10'])}{self.random.choice(['<', '>=', '!=', '='])}{value}"
        targets = [self.random.randrange(documents.corpus.document_count)]
        queue = self.window.main_window.services.document_edits
        chips = self.window.main_window.workbench.pages.filter_bar.chips
        label = Message("Edit documents")
        commands = [
            partial(queue.change_filter, label, partial(DocumentFilter.add_rule, rule=rule)),
            partial(queue.change_filter, label, partial(DocumentFilter.exclude_documents, documents=targets)),
            partial(
                queue.submit, label, partial(set_metadata_value, name=name, documents=targets, value=value)
            ),
            partial(queue.submit, label, partial(add_column, name=value, grouping=f"{name}:10")),
            partial(queue.submit, label, partial(remove_column, name=name)),
        ]
        self.random.choices(
            [*commands, *(chip.click for chip in chips)], [4, 3, 3, 2, 0.3, *[1] * len(chips)]
        )[0]()

    def run_command(self):
        window = self.window
        panel = self.random.choice(list(window.panels.values()))
        model = self.random.choice(window.workspace.models or [None])
        commands = [
            *(window.get_action(action_id).trigger for action_id in ACTION_IDS),
            window.get_action(f"view.enlarge.{panel.panel_id}").trigger,
            lambda: window.store.update_view(layout={"page": "explore", "enlarged": ""}),
            lambda: window.store.apply_edit(Message("Switch model"), window.workspace.activate_model(model)),
            lambda: panel.has_result and panel.get_table(),
        ]
        self.random.choice(commands)()

    def use_lesson(self):
        controller = self.window.lesson_controller
        start_lesson = partial(controller.start_lesson, self.random.choice(LESSON_STEPS))
        reset_step = partial(controller.move_step, 0)
        self.random.choice([start_lesson, controller.leave_lesson, controller.leave_lesson, reset_step])()

    def use_project(self):
        """Save, reopen or ask to close. A question about unsaved work is cancelled."""
        window = self.window
        if self.project_path.exists() and self.random.random() < 0.4:
            window.file_controller.open_sources([str(self.project_path)])
        elif self.random.random() < 0.8:
            window.store.update_state(workspace=replace(window.workspace, project_path=self.project_path))
            window.get_action("file.save").trigger()
        else:
            window.confirm_close()
        for dialog in window.main_window.findChildren(QMessageBox):
            if dialog.isVisible() and dialog is not window.main_window.crash_dialog:
                dialog.done(QMessageBox.StandardButton.Cancel.value)

    def change_choice(self):
        if (tabs := self.choose_widget(TabEditor)) and self.random.random() < 0.6:
            self.random.choice(list(tabs.buttons.values())).click()
        elif (check_box := self.choose_widget(QCheckBox)) and self.random.random() < 0.15:
            check_box.click()
        elif (combo_box := self.choose_widget(QComboBox)) and combo_box.count():
            combo_box.activated.emit(self.random.randrange(combo_box.count()))

    def type_text(self):
        line_edit = self.choose_widget(QLineEdit)
        if line_edit is None:
            return
        line_edit.selectAll()
        if isinstance(line_edit.parent(), QAbstractSpinBox):
            line_edit.insert(self.random.choice(["", "1", "2", "3", "0.5", "x"]))
            QTest.keyClick(line_edit.parent(), Qt.Key.Key_Return)
        else:
            line_edit.insert(self.generate_text())
            QTest.keyClick(line_edit, Qt.Key.Key_Return)

    def click_widget(self):
        """Click a table, or click or drag on a canvas."""
        left_button = Qt.MouseButton.LeftButton
        if (table := self.choose_widget(QTableView)) and self.random.random() < 0.4:
            QTest.mouseClick(table.viewport(), left_button, pos=self.choose_point(table.viewport()))
        elif canvas := self.choose_widget(Canvas):
            modifier = self.random.choice([Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier])
            point = self.choose_point(canvas)
            QTest.mousePress(canvas, left_button, modifier, point)
            for _ in range(self.random.choice([0, 0, 4])):
                point = self.choose_point(canvas)
                QTest.mouseMove(canvas, point)
            QTest.mouseRelease(canvas, left_button, modifier, point)
            canvas.get_tooltip(point.toPointF())

    def press_key(self):
        if canvas := self.choose_widget(Canvas):
            QTest.keyClick(canvas, self.random.choice(KEYS))


def format_first_rows(panel):
    """Return the first rows of the panel's table as text, in which NaN equals NaN, or None."""
    return repr(list(panel.get_table().rows[:50])) if panel.has_result else None


def assert_results_are_current(window):
    """Assert that rerunning each visible panel's query gives the result that it shows."""
    for panel_id, panel in window.panels.items():
        if panel.isVisible() and panel_id != "explain":
            displayed_rows = format_first_rows(panel)
            panel.invalidate_query()
            panel.refresh()
            window.wait_until_idle()
            assert format_first_rows(panel) == displayed_rows, panel_id
