"""The Lessons menu, and navigation between steps and between the built-in lessons.

The lesson modules are imported on first use, so that they add nothing to the launch time.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr
from embexplorer.gui.controllers.class_texts import ClassTexts
from embexplorer.gui.panels.content_area import ContentArea
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import MAIN_JOB
from embexplorer.gui.widgets.menus import escape_mnemonics
from embexplorer.gui.widgets.prompts import choose_file
from embexplorer.workspace.examples import DEFAULT_EXAMPLE
from embexplorer.workspace.loading import open_workspace

if TYPE_CHECKING:
    from embexplorer.gui.lessons.player import LessonPlayer
    from embexplorer.lessons.lesson import Lesson, Step
    from embexplorer.storage.pretrained.catalogue import PretrainedModel

_QUEUED_MESSAGE = Message(
    "The lesson will begin when your own work has finished. Cancel that work to begin at once."
)


class LessonController(QObject):
    """Plays lessons in `content_area`, with the user's workspace suspended. `parent` owns its dialogs."""

    def __init__(self, services: Services, parent: QWidget, content_area: ContentArea) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._parent = parent
        self._content_area = content_area
        self.lesson: Lesson | None = None
        self.step_index = 0
        self.player: LessonPlayer | None = None
        self._lesson_name = ""  # a built-in lesson's name, or a file's path
        self._queued_start: Callable[[], object] | None = None  # waits for the user's tasks to finish
        self._is_awaiting_download = False  # of the model that the step offers

        self._add_actions()
        self._update_actions()
        self._store.changed.connect(self._on_state_changed)
        # A queued connection, because no job is running between an opening and the training that it starts.
        services.jobs.changed.connect(self._start_queued_lesson, Qt.ConnectionType.QueuedConnection)
        if self._store.state.lesson_step:
            self._resume_lesson(self._store.state.lesson_step)

    def start_lesson(self, reference: str) -> None:
        """Start `reference`: a built-in lesson's name or a file's path, with ":3" for the third step."""
        start = self._load_lesson(reference)
        if start is None:
            return
        if self._services.tasks.is_busy and not self._store.state.is_in_lesson:
            self._queued_start = start
            self._store.update_state(error_message=_QUEUED_MESSAGE)
        else:
            start()

    def move_step(self, offset: int) -> None:
        """Play the next (1) or previous (-1) step, even in an adjacent lesson, or reset this one (0).

        While the numbers are hidden, 1 reveals them instead.
        """
        from embexplorer.lessons.lesson import find_lesson

        if self.lesson is None:
            return
        if offset > 0 and self._store.state.are_numbers_hidden:
            self._store.update_state(are_numbers_hidden=False)
            return
        step_index = self.step_index + offset
        if 0 <= step_index < len(self.lesson.steps):
            self.jump_to_step(step_index)
            return
        name = self._find_adjacent_lesson(offset)
        if name is not None:
            step_number = 1 if offset > 0 else len(find_lesson(name)[0].steps)
            self.start_lesson(f"{name}:{step_number}")

    def jump_to_step(self, step_index: int) -> None:
        """Play step `step_index` of the lesson."""
        if self.lesson is not None:
            self._play_step(self.lesson, step_index, self._lesson_name)

    def leave_lesson(self) -> None:
        """End the lesson, and restore the suspended workspace."""
        if not self._store.state.is_in_lesson:
            return
        self._class_texts.add_current_text()
        self._services.jobs.cancel(MAIN_JOB)
        if self.player is not None:
            self.player.close_lesson()
        self._is_awaiting_download = False
        self.player = None
        self.lesson = None
        self._update_actions()
        self._store.leave_lesson()
        if not self._store.workspace.name:  # the program was launched with the lesson
            self._services.tasks.open_workspace(partial(open_workspace, [DEFAULT_EXAMPLE]))

    def _add_actions(self) -> None:
        actions = self._services.actions
        self._lesson_list_separator = actions.add_separator("lessons")
        actions.add_action("lessons.open_file", "lessons", Message("&Open a lesson file…"), self._choose_file)
        actions.add_separator("lessons")
        self._navigation_actions = [
            actions.add_action(action_id, "lessons", text, callback, shortcut)
            for action_id, text, callback, shortcut in (
                ("lessons.next_step", Message("&Next step"), lambda: self.move_step(1), "PgDown"),
                ("lessons.previous_step", Message("&Previous step"), lambda: self.move_step(-1), "PgUp"),
                ("lessons.list_steps", Message("&Jump to a step"), self._show_step_list, "Ctrl+G"),
                ("lessons.answer", Message("&Show or hide the answer"), self._toggle_answer, "Ctrl+R"),
                ("lessons.reset_step", Message("&Reset this step"), lambda: self.move_step(0), ""),
                ("lessons.leave", Message("&Leave the lesson"), self.leave_lesson, ""),
            )
        ]
        self._class_texts = ClassTexts(self._services, self._parent)
        # Listed when the menu first opens, so that the launch does not read the lesson files.
        menu = actions.get_menu("lessons")
        menu.aboutToShow.connect(self._list_built_in_lessons, Qt.ConnectionType.SingleShotConnection)

    def _update_actions(self) -> None:
        for action in self._navigation_actions:
            action.setEnabled(self.lesson is not None)

    def _on_state_changed(self) -> None:
        if self._is_awaiting_download and self._find_offered_model().is_downloaded:
            self._accept_offer()

    def _show_step_list(self) -> None:
        if self.player is not None:
            self.player.card.show_step_list()

    def _toggle_answer(self) -> None:
        if self.player is not None:
            self.player.card.toggle_answer()

    @cached_property
    def _lesson_titles(self) -> dict[str, str]:
        """The numbered menu text of each built-in lesson, by name."""
        from embexplorer.lessons.lesson import list_built_in_lessons, read_lesson

        return {
            name: escape_mnemonics(tr("{number}. {title}", number=number, title=read_lesson(path).title))
            for number, (name, path) in enumerate(list_built_in_lessons().items(), 1)
        }

    def _list_built_in_lessons(self) -> None:
        """Insert an action for each built-in lesson at the top of the menu."""
        menu = self._services.actions.get_menu("lessons")
        for name, title in self._lesson_titles.items():
            action = menu.addAction(title, partial(self.start_lesson, name))
            menu.insertAction(self._lesson_list_separator, action)

    def _choose_file(self) -> None:
        choose_file(self._parent, Message("Open a lesson"), self.start_lesson, Message("Lessons (*.toml)"))

    def _load_lesson(self, reference: str) -> Callable[[], None] | None:
        """Read the lesson, and return a function that plays the step `reference`. On an error, show it."""
        from embexplorer.lessons.lesson import find_lesson

        try:
            lesson, step_index = find_lesson(reference)
        except UserError as error:
            self._services.tasks.show_error(error)
            return None
        return partial(self._play_step, lesson, step_index, re.sub(r":\d+$", "", reference))

    def _resume_lesson(self, reference: str) -> None:
        """Play the step `reference` again in a rebuilt window, or leave if its file is now unreadable."""
        start = self._load_lesson(reference)
        if start is None:
            self.leave_lesson()
        else:
            start()

    def _find_adjacent_lesson(self, offset: int) -> str | None:
        """Return the name of the built-in lesson after (1) or before (-1) this one, if there is one."""
        from embexplorer.lessons.lesson import list_built_in_lessons

        names = list(list_built_in_lessons())
        if self._lesson_name not in names:
            return None
        index = names.index(self._lesson_name) + offset
        return names[index] if 0 <= index < len(names) else None

    def _play_step(self, lesson: Lesson, step_index: int, lesson_name: str) -> None:
        """Play step `step_index` of `lesson`, first suspending the user's workspace if it is still open."""
        from embexplorer.gui.lessons.player import LessonPlayer

        self._queued_start = None
        self._is_awaiting_download = False
        if self._store.state.is_in_lesson:
            self._class_texts.add_current_text()
        else:
            self._store.enter_lesson()
        if self.player is None:
            self.player = LessonPlayer(self._services, self, self._content_area)
            self.player.card.lesson_titles = self._lesson_titles
            self.player.card.lesson_requested.connect(self.start_lesson)
            self.player.card.step_requested.connect(self.move_step)
            self.player.card.leave_requested.connect(self.leave_lesson)
            self.player.card.jump_requested.connect(self.jump_to_step)
            self.player.card.offer_accepted.connect(self._accept_offer)
        self.lesson = lesson
        self.step_index = step_index
        self._lesson_name = lesson_name
        self._update_actions()
        has_previous = step_index > 0 or self._find_adjacent_lesson(-1) is not None
        has_next = step_index + 1 < len(lesson.steps) or self._find_adjacent_lesson(1) is not None
        self.player.card.set_position(lesson, step_index, has_previous, has_next)
        self.player.play_step(lesson.steps[step_index])
        self.player.card.set_offer(self._describe_offer() if lesson.steps[step_index].pretrained_step else "")
        self._store.update_state(
            lesson_step=f"{lesson_name}:{step_index + 1}",
            is_lesson_workspace=True,
            are_numbers_hidden=self._store.state.is_guessing,
        )

    def _get_pretrained_step(self) -> Step:
        assert self.lesson is not None
        step = self.lesson.steps[self.step_index].pretrained_step
        assert step is not None
        return step

    def _find_offered_model(self) -> PretrainedModel:
        from embexplorer.storage.pretrained.catalogue import get_pretrained_model

        return get_pretrained_model(self._get_pretrained_step().setup.pretrained)

    def _describe_offer(self) -> Message:
        model = self._find_offered_model()
        if model.is_downloaded:
            return Message("Use {name}", name=model.name)
        return Message("Download {name} ({size:,} MB)", name=model.name, size=model.megabytes)

    def _accept_offer(self) -> None:
        """Play the step with its pretrained model, once that has been downloaded."""
        model = self._find_offered_model()
        self._is_awaiting_download = not model.is_downloaded
        if self._is_awaiting_download:
            self._services.requests.use_pretrained.emit(model.name)
        elif self.player is not None:
            self.player.play_step(self._get_pretrained_step())
            self.player.card.set_offer("")

    def _start_queued_lesson(self) -> None:
        if self._queued_start is not None and not self._services.tasks.is_busy:
            self._queued_start()
