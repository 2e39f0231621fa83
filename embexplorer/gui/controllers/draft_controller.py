"""Applies the lesson editor's commands to the state's draft."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr
from embexplorer.gui.controllers.lesson_controller import LessonController
from embexplorer.gui.controllers.saving import FileType, save_file
from embexplorer.gui.lessons.editor import LessonEditor
from embexplorer.gui.panels.content_area import ContentArea
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.services.tasks import FILE_JOB
from embexplorer.lessons.capture import TomlTable, capture_step
from embexplorer.lessons.clicked_numbers import create_placeholder
from embexplorer.lessons.draft import LessonDraft
from embexplorer.lessons.step_runner import StepResult, StepRunner
from embexplorer.queries.base import ExplanationQuery
from embexplorer.queries.selection import build_explanation_query

_LESSON_FILE = FileType(Message("embexplorer lesson"), ".toml")
_PREVIEW_JOB = "lesson preview"
_NUMBER_JOB = "lesson number"
_PREVIEW_DELAY_MS = 300
_EMPTY_NOTE = Message("Set up the panels below as students should see them, then add the view as a step.")
_PICK_NOTE = Message("Click a number in a panel: a cell, a cosine or a probability.")


class DraftController(QObject):
    """Shows the editor in `content_area`, and previews through `lessons`. `parent` owns its dialogs."""

    def __init__(
        self, services: Services, parent: QWidget, content_area: ContentArea, lessons: LessonController
    ) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._dialog_parent = parent
        self._lessons = lessons
        self._step_runner = StepRunner()
        self._is_open = False
        self._state_before_click: State | None = None  # set while a click on a number is awaited
        self._preview_directory = tempfile.TemporaryDirectory()
        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_DELAY_MS)
        self._preview_timer.timeout.connect(self._update_preview)
        self.editor = LessonEditor(
            {
                "add": self.add_step,
                "replace_view": self._replace_view,
                "move_up": partial(self._move_step, -1),
                "move_down": partial(self._move_step, 1),
                "remove": self._remove_step,
                "pick": self._toggle_picking,
                "preview": self._play_draft,
                "save": self.save_draft,
                "close": partial(self._set_open, False),
            }
        )
        self.editor.title_edited.connect(self._set_title)
        self.editor.text_edited.connect(self._set_text)
        self.editor.step_list.currentRowChanged.connect(self._select_step)
        content_area.add_banner(self.editor)
        self._store.changed.connect(self._on_state_changed)

    @property
    def draft(self) -> LessonDraft:
        """The lesson being edited, which is empty at first."""
        return self._store.state.lesson_draft or LessonDraft(tr("My lesson"))

    def show_editor(self) -> None:
        """Show the editor on the draft."""
        self._show_draft(self.draft, max(self.editor.step_index, 0))

    def start_draft(self) -> None:
        """Replace the draft with an empty one."""
        self._store.update_state(lesson_draft=None)
        self.show_editor()

    def open_file(self, path: Path) -> None:
        """Replace the draft with the lesson at `path`."""
        self._services.tasks.run(
            partial(LessonDraft.from_file, path), partial(self._show_draft, step_index=0), FILE_JOB
        )

    def add_step(self) -> None:
        """Append a step that shows the window's current view."""
        if captured := self._capture_view():
            table, corpus_table = captured
            step_count = len(self.draft.steps)
            title = tr("Step {number}", number=step_count + 1)
            self._show_draft(self.draft.add_step({"title": title, **table}, corpus_table), step_count)
            self.editor.step_title_editor.setFocus()
            self.editor.step_title_editor.selectAll()

    def save_draft(self, on_saved: Callable[[], object] | None = None) -> None:
        """Ask for a path, and write the draft there. `on_saved` is called only on success."""
        draft = self.draft

        def finish_save(_path: Path) -> None:
            if self.draft is draft:
                self._store.update_state(lesson_draft=replace(draft, is_modified=False))
            if on_saved is not None:
                on_saved()

        save_file(
            self._services, self._dialog_parent, _LESSON_FILE, draft.title, draft.save_file, finish_save
        )

    # Edits

    def _capture_view(self) -> tuple[TomlTable, TomlTable | None] | None:
        """Return the tables of the current view, or show why a step cannot store it and return None."""
        player = self._lessons.player
        origin = None if player is None else player.get_visible_setup()
        try:
            table, corpus_table = capture_step(self._store.workspace, origin)
        except UserError as error:
            self._services.tasks.show_error(error)
            return None
        self._step_runner.user_workspace = self._store.workspace
        return table, corpus_table

    def _replace_view(self) -> None:
        if captured := self._capture_view():
            index = self.editor.step_index
            self._show_draft(self.draft.replace_view(index, *captured), index)

    def _move_step(self, offset: int) -> None:
        index = self.editor.step_index
        self._show_draft(self.draft.move_step(index, index + offset), index + offset)

    def _remove_step(self) -> None:
        index = self.editor.step_index
        self._show_draft(self.draft.remove_step(index), index)

    def _select_step(self, index: int) -> None:
        self._show_draft(self.draft, index)

    def _set_title(self, title: str) -> None:
        self._store.update_state(lesson_draft=replace(self.draft, title=title, is_modified=True))

    def _set_text(self, key: str, text: str) -> None:
        if text == self.draft.steps[self.editor.step_index].get(key, ""):
            return  # a text box also signals while an input method is composing
        draft = self.draft.set_text(self.editor.step_index, key, text)
        self._store.update_state(lesson_draft=draft)
        self.editor.show_draft(draft, self.editor.step_index)
        self._preview_timer.start()

    def _show_draft(self, draft: LessonDraft, step_index: int) -> None:
        self._stop_picking()
        self._store.update_state(lesson_draft=draft)
        self.editor.show_draft(draft, step_index)
        self._set_open(True)
        self._update_preview()

    def _set_open(self, is_open: bool) -> None:
        self._is_open = is_open
        self._stop_picking()
        self._on_state_changed()

    # Previews

    def _update_preview(self) -> None:
        self._preview_timer.stop()
        if not self.draft.steps:
            self._services.jobs.cancel(_PREVIEW_JOB)
            self.editor.show_note(_EMPTY_NOTE)
            return
        run_step = partial(_run_step, self._step_runner, self.draft, self.editor.step_index)
        # An equal preparation key lets a training finish instead of restarting at each keystroke.
        self._services.jobs.start(
            _PREVIEW_JOB, run_step, self._show_preview, self._show_error, self.editor.step_index
        )

    def _show_preview(self, result: StepResult) -> None:
        if self._state_before_click is None:
            self.editor.show_preview(result.text)

    def _show_error(self, error: UserError) -> None:
        self.editor.show_note(error.message)

    def _play_draft(self) -> None:
        path = Path(self._preview_directory.name, "lesson.toml")
        reference = f"{path}:{self.editor.step_index + 1}"

        def play_lesson(_result: None) -> None:
            self._lessons.start_lesson(reference)

        self._services.jobs.start(
            _NUMBER_JOB, partial(self.draft.save_file, path), play_lesson, self._show_error
        )

    # Inserting a clicked number

    def _toggle_picking(self) -> None:
        if self.editor.pick_button.isChecked():
            self._state_before_click = self._store.state
            self.editor.show_note(_PICK_NOTE)
        else:
            self._stop_picking()
            self._update_preview()

    def _stop_picking(self) -> None:
        self._services.jobs.cancel(_NUMBER_JOB)
        self._state_before_click = None
        self.editor.pick_button.setChecked(False)

    def _on_state_changed(self) -> None:
        state = self._store.state
        self.editor.setVisible(self._is_open and not state.is_presenting)
        before = self._state_before_click
        if before is None:
            return
        query = _find_clicked_query(before, state)
        if query is None:
            self._state_before_click = state
            return
        self._stop_picking()
        draft = self.draft
        index = self.editor.step_index
        runner = self._step_runner

        def create_number_placeholder() -> tuple[str, str]:
            step = replace(draft.set_text(index, "text", "").parse_step(index), claims=())
            return create_placeholder(query, runner.run_step(step).workspace)

        self._services.jobs.start(
            _NUMBER_JOB, create_number_placeholder, self._insert_number, self._show_error
        )
        # The click was only for the number, so the view returns to what it was.
        self._store.update_state(workspace=replace(state.workspace, view=before.view), explanation_query=None)

    def _insert_number(self, insertion: tuple[str, str]) -> None:
        text, note = insertion
        self.editor.insert_text(text)
        if note:
            self._preview_timer.stop()
            self.editor.show_note(note)
        else:
            self._update_preview()


def _run_step(runner: StepRunner, draft: LessonDraft, index: int) -> StepResult:
    return runner.run_step(draft.parse_step(index))


def _find_clicked_query(before: State, state: State) -> ExplanationQuery | None:
    """Return the query of the number whose click turned the state `before` into `state`, or None."""
    is_same_source = state.workspace.source is before.workspace.source
    if not is_same_source or state.workspace.active_model is not before.workspace.active_model:
        return None  # opening, training and undoing can change the selection too
    selection = state.view.selection
    has_new_query = (
        state.explanation_query is not None and state.explanation_query is not before.explanation_query
    )
    names_number = bool(selection.context) or selection.position is not None
    if has_new_query or (selection is not before.view.selection and names_number):
        with suppress(UserError):  # the selection names no number in this workspace
            return build_explanation_query(state.workspace, state.explanation_query)
    return None
