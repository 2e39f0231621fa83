"""The Class texts menu: the texts that the user opened during a lesson, and that a step then replaced."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.menus import escape_mnemonics
from embexplorer.workspace.workspace import Workspace

_PREVIEW_WORD_COUNT = 6


class ClassTexts(QObject):
    """Adds a submenu to the Lessons menu, which lists and reopens the state's `class_workspaces`."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._menu = QMenu(parent)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._action = services.actions.add_action(
            "lessons.class_texts", "lessons", Message("Class &texts"), lambda: None
        )
        self._action.setMenu(self._menu)
        self._store.changed.connect(self._update_action)
        self._update_action()

    def add_current_text(self) -> None:
        """Add the workspace, which is about to be replaced during a lesson, if the user opened it."""
        state = self._store.state
        if state.is_lesson_workspace or state.workspace.opened is None:
            return
        others = (other for other in state.class_workspaces if not other.has_same_tokens(state.workspace))
        self._store.update_state(class_workspaces=(*others, state.workspace))
        self._services.tasks.post_status(Message("Your text is kept under Lessons > Class texts."))

    def _update_action(self) -> None:
        self._action.setVisible(bool(self._store.state.class_workspaces))

    def _fill_menu(self) -> None:
        self._menu.clear()
        for workspace in self._store.state.class_workspaces:
            text = escape_mnemonics(_describe_text(workspace))
            self._menu.addAction(text, partial(self._restore_text, workspace))

    def _restore_text(self, workspace: Workspace) -> None:
        open_text = partial(self._services.tasks.open_workspace, lambda: workspace)
        if self._store.state.is_in_lesson:
            self.add_current_text()
            open_text()
        else:
            self._services.requests.confirm_discard.emit(open_text)


def _describe_text(workspace: Workspace) -> str:
    """Return the name of the opened source or, if it was typed, its first words."""
    corpus = workspace.corpus
    if corpus is None or not corpus.is_typed:
        return workspace.name
    return " ".join(corpus.vocabulary.get_words(corpus.ids[:_PREVIEW_WORD_COUNT])) + "…"
