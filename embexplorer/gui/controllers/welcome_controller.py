"""The strip that invites a newcomer to the first lesson or to open a text."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFrame, QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.gui.controllers.lesson_controller import LessonController
from embexplorer.gui.panels.content_area import ContentArea
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import IconButton, create_label, create_link
from embexplorer.gui.widgets.layouts import set_row_layout
from embexplorer.workspace.examples import EXAMPLE_PREFIX

_DISMISSED_PREFERENCE = "welcome dismissed"


class WelcomeController(QObject):
    """Shows the strip in `content_area` while an example is open, until it is used or dismissed."""

    def __init__(
        self, services: Services, parent: QWidget, content_area: ContentArea, lessons: LessonController
    ) -> None:
        super().__init__(parent)
        self._services = services
        self._content_area = content_area
        self._lessons = lessons
        self.strip: QFrame | None = None

    def show_strip(self) -> None:
        """Show the strip, unless it has ever been dismissed."""
        if self._services.preferences.value(_DISMISSED_PREFERENCE, False, bool):
            return
        self.lesson_link = create_link(
            Message("Start the first lesson"), Message("Your work is kept meanwhile."), self._start_lesson
        )
        self.open_link = create_link(
            Message("Open your own text…"), Message("Open files (Ctrl+O)."), self._open_files
        )
        self.dismiss_button = IconButton("close", Message("Do not show this again."), self._dismiss_strip)
        self.strip = QFrame()
        self.strip.setObjectName("panel")
        self.strip.setAccessibleName(tr("Welcome"))
        label = create_label(Message("New here?"), "muted")
        layout = set_row_layout(
            self.strip, label, self.lesson_link, self.open_link, None, self.dismiss_button, spacing=10
        )
        layout.setContentsMargins(10, 2, 4, 2)
        self._content_area.add_banner(self.strip)
        self._services.store.changed.connect(self._update_visibility)
        self._update_visibility()

    def _update_visibility(self) -> None:
        state = self._services.store.state
        workspace = state.workspace
        has_own_text = not workspace.is_empty and not "".join(workspace.origin).startswith(EXAMPLE_PREFIX)
        is_busy = state.is_in_lesson or state.is_presenting or state.lesson_draft is not None
        if self.strip is not None:
            self.strip.setVisible(not (has_own_text or is_busy))

    def _start_lesson(self) -> None:
        from embexplorer.lessons.lesson import list_built_in_lessons

        self._dismiss_strip()
        self._lessons.start_lesson(next(iter(list_built_in_lessons())))

    def _open_files(self) -> None:
        self._services.actions.trigger("file.open_files")

    def _dismiss_strip(self) -> None:
        self._services.preferences.setValue(_DISMISSED_PREFERENCE, True)
        if self.strip is not None:
            self.strip.hide()
        self.strip = None
