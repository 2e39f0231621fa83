"""Plays lesson steps in the window: prepares each step's workspace, and shows its card and its board."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from embexplorer.core.messages import Message
from embexplorer.gui.lessons.board import Board
from embexplorer.gui.lessons.card import LessonCard
from embexplorer.gui.lessons.counting_board import CountingBoard
from embexplorer.gui.lessons.training_board import TrainingBoard
from embexplorer.gui.panels.content_area import ContentArea
from embexplorer.gui.services import Services
from embexplorer.lessons.lesson import Step, StepSetup
from embexplorer.lessons.step_runner import StepResult, StepRunner
from embexplorer.queries.base import ExplanationQuery
from embexplorer.workspace.view import View
from embexplorer.workspace.workspace import Workspace

_BOARD_CLASSES: dict[str, Callable[[Workspace], Board]] = {
    "counting": CountingBoard,
    "training": TrainingBoard,
}
_CHANGED_SETUP_NOTE = Message(
    "You have changed the set-up. The figures above are still the step's own, and Reset brings it back."
)


class LessonPlayer(QObject):
    """Shows a card in `content_area` from its construction until `close_lesson`."""

    def __init__(self, services: Services, parent: QObject, content_area: ContentArea) -> None:
        super().__init__(parent)
        self._store = services.store
        self._tasks = services.tasks
        self._content_area = content_area
        self._step_runner = StepRunner(self._store.state.suspended_workspace)
        self._step: Step | None = None
        self._is_explaining = False  # a number of the text has opened the dock
        self._step_source: object = None  # the source that the step opened
        self.step_result: StepResult | None = None  # None until the step is ready
        self.board: Board | None = None
        self.card = LessonCard()
        content_area.set_header(self.card)
        self.card.explanation_requested.connect(self._show_explanation)
        self._store.changed.connect(self._on_state_changed)
        self._tasks.workspace_opened.connect(self._on_workspace_opened)

    def play_step(self, step: Step) -> None:
        """Display the text of `step` at once, then its workspace, then its computed values and board."""
        is_same_setup = step.setup == self.get_visible_setup() and self.board is None and not step.board
        self._step = step
        self._is_explaining = False
        self.step_result = None
        if not is_same_setup:  # the new text must not appear above the previous step's panels and credit
            self._set_board(None)
            empty_workspace = Workspace(view=View.from_json(step.view))
            self._store.replace_workspace(empty_workspace, is_loading=True, training_snapshot=None)
        self.card.set_text(step.text.render(None), step.exercise.render(None))
        self.card.setFocus()
        self._tasks.run(partial(self._step_runner.open_step, step), partial(self._on_step_opened, step))

    def get_visible_setup(self) -> StepSetup | None:
        """Return the set-up of the step if its corpus is open, and otherwise None."""
        opened = self._store.workspace.opened
        return self._step.setup if self._step and opened is not None and opened is self._step_source else None

    def close_lesson(self) -> None:
        """Remove the card and the board, and delete this player."""
        self._store.changed.disconnect(self._on_state_changed)
        self._tasks.workspace_opened.disconnect(self._on_workspace_opened)
        self._set_board(None)
        self._content_area.set_header(None)
        self.deleteLater()
        # A cancelled job's callback may still refer to this player, and must not retain the corpora.
        self._step_runner = StepRunner()
        self._step_source = None
        self.step_result = None

    def _on_step_opened(self, step: Step, workspace: Workspace) -> None:
        """Display `workspace`, whose model may be untrained, and compute the rest of `step`."""
        self._step_source = workspace.opened
        self._store.replace_workspace(
            workspace, is_loading=workspace.active_model is None, explanation_query=None, evidence=None
        )
        self._tasks.run(partial(self._step_runner.run_step, step), partial(self._on_step_ready, step))

    def _on_step_ready(self, step: Step, result: StepResult) -> None:
        """Display the trained model, the computed values and the board of `step`."""
        self.step_result = result
        workspace = self._store.workspace
        if workspace.active_model is None:  # keep what the user selected during training
            view = result.workspace.view.apply_json(workspace.view.to_json())
            workspace = replace(result.workspace, view=view)
        self.card.set_text(result.text, result.exercise, result.answer)
        if step.board:
            board = _BOARD_CLASSES[step.board](result.workspace)
            self._set_board(board)
            board.step_button.setFocus()
        self._store.replace_workspace(workspace, training_snapshot=None, is_loading=False)

    def _show_explanation(self, query: ExplanationQuery) -> None:
        """Open the dock on `query`. It replaces any board until it is closed."""
        enlarged_ids = self._store.state.view.layout.enlarged.split()
        if self.board is not None:
            self.board.pause_animation()
            self._content_area.set_replacement_visible(False)
            enlarged_ids = ["explain"]
        elif "passages" in enlarged_ids and "explain" not in enlarged_ids:
            enlarged_ids.append("explain")
        elif len(enlarged_ids) > 1 and "explain" not in enlarged_ids:  # three panels would be unreadable
            enlarged_ids[-1] = "explain"
        self._store.update_view(layout={"enlarged": " ".join(enlarged_ids), "is_dock_open": True})
        self._store.show_explanation(query)
        self._is_explaining = True

    def _on_state_changed(self) -> None:
        state = self._store.state
        self.card.set_note(self._get_note())
        self.card.set_values_hidden(state.are_numbers_hidden)
        if self._is_explaining and not state.view.layout.is_dock_open:  # the step's own panels return
            self._is_explaining = False
            self._content_area.set_replacement_visible(True)
            if self.step_result is not None:
                self._store.update_view(layout=self.step_result.workspace.view.layout)

    def _on_workspace_opened(self) -> None:
        """Hide the step's text and board, which do not describe a corpus that the user has opened."""
        self._set_board(None)
        self.step_result = None
        self.card.set_text((), ())
        self.card.set_offer("")
        self._on_state_changed()

    def _set_board(self, board: Board | None) -> None:
        """Show `board` in place of the panels, or the panels if it is None."""
        if self.board is not None:
            self.board.pause_animation()
        self.board = board
        self._content_area.set_replacement(board)

    def _get_note(self) -> str:
        """Return a warning about a changed model or a false claim, or else the corpus's credit."""
        workspace = self._store.workspace
        result = self.step_result
        if result is None:
            return "" if self._store.state.error_message else workspace.credit
        # The entries of a pretrained model differ, because each run of the step adds one.
        model, step_model = workspace.active_model, result.workspace.active_model
        is_same_model = (model and model.vectors) is (step_model and step_model.vectors)
        if not is_same_model or workspace.ngram != result.workspace.ngram:
            return _CHANGED_SETUP_NOTE
        if result.false_claims:
            claims = "; ".join(result.false_claims)
            return Message("These claims of the step are false here: {claims}", claims=claims)
        return workspace.credit
