"""The Lessons menu's commands for editing lessons and exporting handouts."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.controllers.lesson_controller import LessonController
from embexplorer.gui.controllers.saving import FileType, save_file
from embexplorer.gui.panels.content_area import ContentArea
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.prompts import Answer, Button, ask_question, choose_file

if TYPE_CHECKING:
    from embexplorer.gui.controllers.draft_controller import DraftController

_PDF_FILE = FileType(Message("PDF document"), ".pdf")
_HANDOUT_TITLES = {  # the menu item, and the file name
    "slides": (Message("&Slides…"), Message("slides")),
    "exercises": (Message("&Exercise sheet…"), Message("exercises")),
    "answers": (Message("&Answer key…"), Message("answers")),
}


class AuthoringController(QObject):
    """Opens the editor, exports handouts, and asks before an unsaved lesson is lost."""

    def __init__(
        self, services: Services, parent: QWidget, content_area: ContentArea, lessons: LessonController
    ) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._window = parent
        self._content_area = content_area
        self._lessons = lessons
        actions = services.actions
        actions.add_separator("lessons")
        for name, text, callback, shortcut in (
            ("add_step", Message("&Add this view as a step"), lambda: self.drafts.add_step(), "Ctrl+L"),
            ("edit", Message("Lesson &editor"), lambda: self.drafts.show_editor(), ""),
            ("edit_file", Message("Edit a lesson &file…"), self._choose_file, ""),
            ("edit_current", Message("Edit a &copy of this lesson"), self._edit_current_lesson, ""),
            (
                "new",
                Message("Start a ne&w lesson"),
                lambda: self._confirm_discard(self.drafts.start_draft),
                "",
            ),
        ):
            actions.add_action(f"lessons.{name}", "lessons", text, callback, shortcut)
        menu = actions.get_menu("lessons")
        self._export_menu = menu.addMenu(tr("E&xport this lesson as"))
        for handout_type, (text, _) in _HANDOUT_TITLES.items():
            self._export_menu.addAction(translate(text), partial(self._export_handout, handout_type))
        actions.add_separator("lessons")
        menu.aboutToShow.connect(self._update_actions)

    @cached_property
    def drafts(self) -> DraftController:
        """The controller of the editor."""
        from embexplorer.gui.controllers.draft_controller import DraftController

        return DraftController(self._services, self._window, self._content_area, self._lessons)

    def confirm_close(self) -> bool:
        """Return whether the window may close now. If not, ask, and close it again when it may."""
        if not self._has_unsaved_draft():
            return True
        self._confirm_discard(self._close_without_draft)
        return False

    def _close_without_draft(self) -> None:
        self._store.update_state(lesson_draft=None)
        QTimer.singleShot(0, self._window, self._window.close)

    def _has_unsaved_draft(self) -> bool:
        draft = self._store.state.lesson_draft
        return draft is not None and draft.is_modified and bool(draft.steps)

    def _confirm_discard(self, proceed: Callable[[], object]) -> None:
        """Call `proceed`, which replaces the draft, once that has been saved or discarded."""
        if not self._has_unsaved_draft():
            proceed()
            return
        text = Message("Save the lesson that you are making first? Otherwise your changes to it are lost.")
        save = Answer(Button.Save, partial(self.drafts.save_draft, proceed))
        ask_question(self._window, Message("Unsaved lesson"), text, save, Answer.from_discard(proceed))

    def _update_actions(self) -> None:
        draft = self._store.state.lesson_draft
        is_playing = self._lessons.lesson is not None
        self._export_menu.setEnabled(is_playing or (draft is not None and bool(draft.steps)))
        self._services.actions.get_action("lessons.edit_current").setEnabled(is_playing)

    def _choose_file(self) -> None:
        choose_file(self._window, Message("Edit a lesson"), self._edit_file, Message("Lessons (*.toml)"))

    def _edit_current_lesson(self) -> None:
        if self._lessons.lesson is not None:
            self._edit_file(self._lessons.lesson.path)

    def _edit_file(self, path: str | Path) -> None:
        self._confirm_discard(partial(self.drafts.open_file, Path(path)))

    def _export_handout(self, handout_type: str) -> None:
        """Export the lesson in the editor if that is visible or none is playing, and else the playing one."""
        lesson = self._lessons.lesson
        draft = self._store.state.lesson_draft
        if draft is None or not draft.steps or (lesson is not None and not self.drafts.editor.isVisible()):
            draft = None
        content = draft or lesson
        if content is None:
            return

        def write_handout(path: Path) -> None:
            from embexplorer.gui.lessons.handout_process import run_handout_process

            with tempfile.TemporaryDirectory() as directory:
                lesson_path = Path(directory, "lesson.toml")
                if draft is not None:
                    draft.save_file(lesson_path)
                elif lesson is not None:
                    lesson_path = lesson.path
                run_handout_process(lesson_path, path, handout_type)

        stem = f"{content.title} {translate(_HANDOUT_TITLES[handout_type][1])}"
        save_file(self._services, self._window, _PDF_FILE, stem, write_handout)
