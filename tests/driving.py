"""A driver that operates the main window as a user does. Each action waits until the window is idle."""

from dataclasses import replace

from dialogs import enter_file_name, find_visible_dialog
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest

from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.app import wait_until_idle
from embexplorer.gui.dialogs.figure_dialog import FigureDialog
from embexplorer.gui.main_window import MainWindow
from embexplorer.workspace.loading import create_workspace, open_workspace

NO_MODIFIERS = Qt.KeyboardModifier.NoModifier


class WindowDriver:
    """Creates and shows a MainWindow over `services`, and gives tests access to its parts."""

    def __init__(self, services):
        self.services = services
        self.store = services.store
        self.tasks = services.tasks
        self.jobs = services.jobs
        self._create_window()

    def _create_window(self):
        self.main_window = MainWindow.from_services(self.services)
        workbench = self.main_window.workbench
        self.panels = workbench.panels
        self.sidebar = workbench.sidebar
        self.finder = workbench.sidebar.finder
        self.page_bar = workbench.pages.page_bar
        self.status_bar = self.main_window.status_bar
        self.file_controller = self.main_window.file_controller
        self.lesson_controller = self.main_window.lesson_controller
        self.export_menu = self.main_window.export_controller.popup_menu
        self.main_window.show()
        self.wait_until_idle()

    def delete_window(self):
        """Delete the window at once, without confirmation."""
        self.main_window.dispose()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def rebuild_window(self):
        """Replace the window with a new one over the same services."""
        self.delete_window()
        self._create_window()

    def wait_until_idle(self):
        """Wait for every job, and for the repaints that follow."""
        wait_until_idle(self.services)

    # State

    @property
    def state(self):
        return self.store.state

    @property
    def workspace(self):
        return self.store.workspace

    @property
    def view(self):
        return self.store.state.view

    @property
    def error_message(self):
        return self.store.state.error_message

    @property
    def title(self):
        return self.main_window.windowTitle()

    @property
    def status_text(self):
        return self.status_bar.message_label.text()

    @property
    def is_visible(self):
        return self.main_window.isVisible()

    def update_view(self, **options):
        self.store.update_view(**options)
        self.wait_until_idle()

    def set_selection(self, selection, **options):
        self.store.select(selection, **options)
        self.wait_until_idle()

    def edit_workspace(self, **fields):
        """Replace `fields` of the workspace, as an undoable edit."""
        self.store.apply_edit(Message("Edit workspace"), replace(self.workspace, **fields))
        self.wait_until_idle()

    # Opening, training and closing

    def open_example(self, name):
        self.open_paths(f"example:{name}")

    def open_texts(self, texts, **options):
        """Open a corpus of `texts`; `options` are those of `Corpus.from_texts`."""
        self.tasks.open_workspace(lambda: create_workspace(Corpus.from_texts(texts, **options)))
        self.wait_until_idle()

    def open_paths(self, *paths):
        """Load `paths` directly, without confirmation or preview."""
        self.tasks.open_workspace(lambda: open_workspace(paths))
        self.wait_until_idle()

    def open_sources(self, *paths):
        """Open `paths` as File > Open does."""
        self.services.requests.open_sources.emit([str(path) for path in paths])
        self.wait_until_idle()

    def drop_mime_data(self, mime_data):
        """Drag `mime_data` onto the window and drop it. Return whether it was accepted."""
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        arguments = (actions, mime_data, Qt.MouseButton.LeftButton, NO_MODIFIERS)
        enter_event = QDragEnterEvent(QPoint(9, 9), *arguments)
        QCoreApplication.sendEvent(self.main_window, enter_event)
        if enter_event.isAccepted():
            QCoreApplication.sendEvent(self.main_window, QDropEvent(QPointF(9, 9), *arguments))
        self.wait_until_idle()
        return enter_event.isAccepted()

    def train_model(self, method):
        self.tasks.train_model(method)
        self.wait_until_idle()

    def request_close(self):
        """Ask the window to close, without waiting. Return whether it closed."""
        return self.main_window.close()

    def confirm_close(self):
        """Return whether the window could close now. If not, its confirmation dialog opens."""
        return self.main_window.project_controller.confirm_close()

    # Mouse and keyboard

    def click_widget(self, widget, point=None):
        """Click `widget` at `point`, by default its centre."""
        if point is None:
            point = widget.rect().center()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPointF(point).toPoint())
        self.wait_until_idle()

    def click_cell(self, table, row, column):
        index = table.model().index(row, column)
        table.scrollTo(index)
        self.click_widget(table.viewport(), table.visualRect(index).center())

    def enter_text(self, editor, text):
        """Replace the text of `editor`, and press Enter."""
        editor.setFocus()
        editor.selectAll()
        QTest.keyClick(editor, Qt.Key.Key_Delete)
        if text.isascii():
            QTest.keyClicks(editor, text)
        else:
            editor.insert(text)
        QTest.keyClick(editor, Qt.Key.Key_Return)
        self.wait_until_idle()

    def activate_window(self):
        """Make the window active, which shortcuts and keyboard focus require."""
        self.main_window.activateWindow()
        assert QTest.qWaitForWindowActive(self.main_window)

    def press_key(self, key, modifiers=NO_MODIFIERS):
        """Send `key` to the focused widget."""
        self.activate_window()
        QTest.keyClick(self.main_window.focusWidget() or self.main_window, key, modifiers)
        self.wait_until_idle()

    # Menus

    def get_action(self, action_id):
        return self.services.actions.get_action(action_id)

    def get_menu(self, menu_id):
        return self.services.actions.get_menu(menu_id)

    def trigger_action(self, action_id):
        self.services.actions.trigger(action_id)
        self.wait_until_idle()

    def choose_menu_item(self, menu, *texts):
        """Descend from `menu` through the items that contain `texts`, and trigger the last."""
        for text in texts:
            menu.aboutToShow.emit()
            actions = {action.text().replace("&", ""): action for action in menu.actions()}
            action = actions.get(text) or next(actions[label] for label in actions if text in label)
            menu = action.menu()
        self.export_menu.hide()
        action.trigger()
        self.wait_until_idle()

    def export_panel(self, panel, path, *menu_texts):
        """Save `panel` to `path` through the items `menu_texts` of its export menu. Return `path`."""
        self.click_widget(panel.export_button)
        self.choose_menu_item(self.export_menu, *menu_texts)
        enter_file_name(self, path)
        return path

    def export_figure(self, panel, path, format_id):
        """Save the figure of `panel` to `path` through its dialog, as `format_id`. Return `path`."""
        self.click_widget(panel.export_button)
        self.choose_menu_item(self.export_menu, "Export figure")
        dialog = find_visible_dialog(self, FigureDialog)
        self.choose_value(dialog.format_editor, format_id)
        self.click_widget(dialog.save_button)
        enter_file_name(self, path)
        return path

    # Pages and layout

    def get_panel(self, panel_id):
        return self.panels[panel_id]

    def get_page(self, page_id):
        return self.main_window.workbench.pages.get_page(page_id)

    def show_page(self, page_id):
        """Click `page_id` in the page bar, and return the page."""
        self.click_widget(self.main_window.workbench.pages.page_tabs.buttons[page_id])
        return self.get_page(page_id)

    def get_splitter_sizes(self):
        return self.main_window.layout_controller.get_sizes()

    def set_splitter_sizes(self, sizes):
        self.main_window.layout_controller.set_sizes(sizes)

    # The sidebar

    @property
    def corpus_summary(self):
        return self.sidebar.corpus_section.summary_label.text()

    @property
    def model_summary(self):
        return self.sidebar.model_section.summary_label.text()

    @property
    def is_font_warning_visible(self):
        return self.sidebar.corpus_section.font_warning.isVisible()

    @property
    def method_section(self):
        return self.sidebar.method_section

    @property
    def loss_curve(self):
        return self.sidebar.model_section.loss_curve

    def search_text(self, text):
        """Enter `text` in the finder."""
        self.enter_text(self.finder.search_box, text)

    def get_sidebar_link(self, action_id):
        return (self.sidebar.corpus_section.links | self.sidebar.model_section.links)[action_id]

    def get_method_editors(self):
        """Return the editors of the method's settings, by setting name."""
        return self.method_section.form.editors

    def choose_method(self, method_class):
        self.choose_value(self.method_section.chooser, method_class)

    def choose_model(self, model):
        self.choose_value(self.sidebar.model_section.chooser, model)

    def choose_example(self, name):
        self.choose_value(self.sidebar.corpus_section.chooser, f"example:{name}")

    def choose_value(self, chooser, value):
        """Activate the entry of `value` in the ChoiceEditor `chooser`."""
        index = chooser.get_choices().index(value)
        chooser.setCurrentIndex(index)
        chooser.activated.emit(index)
        self.wait_until_idle()
