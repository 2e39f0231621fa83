"""The window's immutable state, and the store that changes it and records its history."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from dataclasses import fields as dataclass_fields
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from embexplorer.core.explanation import Evidence
from embexplorer.core.memory import get_memory_limit
from embexplorer.core.messages import Message
from embexplorer.gui.services.history import History
from embexplorer.queries.base import ExplanationQuery
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.footprint import measure_workspace
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.options.selection import Selection
from embexplorer.workspace.sample_inputs import fill_sample_inputs
from embexplorer.workspace.view import View
from embexplorer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from embexplorer.lessons.draft import LessonDraft

EXPLORE_PAGE = "explore"
CORPUS_PAGE = "corpus"
COMPARE_PAGE = "compare"

MAX_UNDO_COUNT = 500
MAX_UNDO_BYTES = get_memory_limit() // 8  # for the corpora and models that only the history keeps
_MAX_BACK_COUNT = 200


@dataclass(frozen=True)
class State:
    """Everything that the window displays."""

    workspace: Workspace = field(default_factory=Workspace)
    training_snapshot: WordVectors | None = None  # the latest vectors of a model in training
    explanation_query: ExplanationQuery | None = None  # a clicked number that the selection does not identify
    evidence: Evidence | None = None  # the passages to show, if not those of the selection
    is_loading: bool = True  # the corpus or its first model is not ready, so panels have no input
    error_message: str = ""  # why the last task failed
    suspended_workspace: Workspace | None = None  # the user's work, while a lesson runs
    is_lesson_workspace: bool = False  # a step set the workspace up, and can set it up again
    lesson_step: str = ""  # the running lesson and its step, such as "vectors:3"
    is_presenting: bool = False
    font_scale: float = 1.0
    class_workspaces: tuple[Workspace, ...] = ()  # the texts that the user opened during lessons
    lesson_draft: LessonDraft | None = None  # the lesson in the editor
    is_guessing: bool = False  # each lesson step starts with its numbers hidden
    are_numbers_hidden: bool = False

    @property
    def view(self) -> View:
        """The workspace's selection and panel options."""
        return self.workspace.view

    @property
    def is_in_lesson(self) -> bool:
        """Whether a lesson has suspended the user's workspace."""
        return self.suspended_workspace is not None

    @property
    def displayed_vectors(self) -> WordVectors | None:
        """The training snapshot if there is one, and otherwise the active model's vectors, if any."""
        if self.training_snapshot is not None:
            return self.training_snapshot
        return self.workspace.vectors if self.workspace.active_model else None

    @property
    def displayed_workspace(self) -> Workspace:
        """The workspace, with the training snapshot as its active model if there is one."""
        if self.training_snapshot is None:
            return self.workspace
        return replace(
            self.workspace, active_model=ModelEntry("", self.training_snapshot, self.workspace.corpus)
        )


class _Edit(NamedTuple):
    """The name of an edit, and the workspace that undoing or redoing it restores."""

    label: Message
    workspace: Workspace
    sizes: dict[int, int]  # from `measure_workspace`

    @classmethod
    def from_workspace(cls, label: Message, workspace: Workspace) -> _Edit:
        """Record `workspace` without its saved version, which undo does not restore."""
        return cls(label, replace(workspace, saved_workspace=None), measure_workspace(workspace))


class Store(QObject):
    """Holds the State. Widgets read it and change it here, and never refer to one another."""

    changed = Signal(object)  # slots read `store.state`: an earlier slot may have changed it again
    corpus_restored = Signal()  # undo or redo is about to replace the opened source

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = State()
        self._selections: History[Selection] = History(_MAX_BACK_COUNT)
        self._edits: History[_Edit] = History(MAX_UNDO_COUNT)

    @property
    def workspace(self) -> Workspace:
        """The current state's workspace."""
        return self.state.workspace

    def update_state(self, **fields: Any) -> None:
        """Set `fields` of the State and emit `changed`. The change is not recorded for undo."""
        workspace = fields.get("workspace", self.workspace)
        if workspace.source is not self.workspace.source:
            self._selections.clear()
        if _get_explanation_inputs(workspace) != _get_explanation_inputs(self.workspace):
            fields = {"explanation_query": None, "evidence": None, **fields}
        self.state = replace(self.state, **fields)
        self.changed.emit(self.state)

    # Edits

    def apply_edit(self, label: Message, workspace: Workspace, **fields: Any) -> None:
        """Replace the workspace as an undoable edit named `label`, and set other `fields` of the State."""
        if not _has_same_content(workspace, self.workspace):
            self._edits.record(_Edit.from_workspace(label, self.workspace))
            self._enforce_undo_budget(workspace)
        self.update_state(workspace=workspace, **fields)

    def replace_workspace(self, workspace: Workspace, **fields: Any) -> None:
        """Replace the workspace, start a new undo history, and set other `fields` of the State."""
        self._edits.clear()
        self.update_state(workspace=workspace, **fields)

    @property
    def undo_label(self) -> Message | None:
        """The label of the edit that `undo` would revert, or None."""
        edit = self._edits.previous_entry
        return edit.label if edit else None

    @property
    def redo_label(self) -> Message | None:
        """The label of the edit that `redo` would repeat, or None."""
        edit = self._edits.next_entry
        return edit.label if edit else None

    def undo(self) -> None:
        """Revert the last edit, if there is one."""
        if label := self.undo_label:
            self._restore_workspace(
                self._edits.step_back(_Edit.from_workspace(label, self.workspace)).workspace
            )

    def redo(self) -> None:
        """Repeat the last undone edit, if there is one."""
        if label := self.redo_label:
            self._restore_workspace(
                self._edits.step_forward(_Edit.from_workspace(label, self.workspace)).workspace
            )

    def _enforce_undo_budget(self, workspace: Workspace) -> None:
        """Discard the oldest edits beyond MAX_UNDO_BYTES, not counting `workspace`. The newest stays."""
        counted_ids = set(measure_workspace(workspace))
        byte_count = 0
        for index, edit in enumerate(self._edits.iter_previous()):
            byte_count += sum(edit.sizes[key] for key in edit.sizes.keys() - counted_ids)
            counted_ids.update(edit.sizes)
            if byte_count > MAX_UNDO_BYTES:
                self._edits.truncate(max(index, 1))
                return

    def _restore_workspace(self, recorded: Workspace) -> None:
        """Restore the content of `recorded`. The project file and, if it still applies, the view stay."""
        current = self.workspace
        view = current.view
        if not recorded.has_same_tokens(current):
            self.corpus_restored.emit()
            view = recorded.view.update_options(layout=view.layout)
        restored = replace(
            recorded, view=view, project_path=current.project_path, saved_workspace=current.saved_workspace
        )
        if restored.documents is not None and restored.has_same_tokens(current):
            restored = restored.remap_selected_document(current)
        self.update_state(workspace=restored, error_message="")

    # Lessons

    def enter_lesson(self) -> None:
        """Suspend the user's workspace, and leave an empty one for the lesson to replace."""
        # Replaced at once: if the first step failed, edits to it would be lost on leaving the lesson.
        self.replace_workspace(
            Workspace(),
            suspended_workspace=self.workspace,
            is_lesson_workspace=True,
            training_snapshot=None,
            is_loading=True,
        )

    def leave_lesson(self) -> None:
        """Restore the suspended workspace, if there is one."""
        if self.state.suspended_workspace is None:
            return
        self.replace_workspace(
            self.state.suspended_workspace,
            suspended_workspace=None,
            is_lesson_workspace=False,
            lesson_step="",
            is_guessing=False,
            are_numbers_hidden=False,
            training_snapshot=None,
            is_loading=False,
            error_message="",
        )

    # The view

    def update_view(self, **options: Any) -> None:
        """Change panel options, given by group: `update_view(map={"x_dimension": 2})`."""
        workspace = self.workspace.update_view(**options)
        if _get_input_modes(workspace.view) != _get_input_modes(self.state.view):
            workspace = fill_sample_inputs(workspace)
        self.update_state(workspace=workspace)

    def show_page(self, page_id: str) -> None:
        """Switch to the page `page_id`."""
        self.update_view(layout={"page": page_id})

    def select(
        self, selection: Mapping[str, Any], explanation_query: ExplanationQuery | None = None, **options: Any
    ) -> None:
        """Replace the selection, and record the old one for Back.

        Fields that `selection` omits return to their defaults. `explanation_query` is the clicked number,
        if the selection does not identify it. `options` are as for `update_view`.
        """
        workspace = self.workspace.update_view(selection=Selection(**selection), **options)
        if workspace.view.selection != self.state.view.selection:
            self._selections.record(self.state.view.selection)
        self.update_state(workspace=workspace, explanation_query=explanation_query, evidence=None)

    def show_explanation(self, query: ExplanationQuery) -> None:
        """Open the dock on the explanation that `query` computes."""
        workspace = self.workspace.update_view(layout={"is_dock_open": True})
        self.update_state(workspace=workspace, explanation_query=query, evidence=None)

    def show_passages(self, evidence: Evidence) -> None:
        """Open the dock on the passages of `evidence`."""
        workspace = self.workspace.update_view(layout={"is_dock_open": True})
        self.update_state(workspace=workspace, evidence=evidence)

    @property
    def can_go_back(self) -> bool:
        """Whether there is an earlier selection."""
        return self._selections.previous_entry is not None

    @property
    def can_go_forward(self) -> bool:
        """Whether there is a later selection."""
        return self._selections.next_entry is not None

    def go_back(self) -> None:
        """Restore the previous selection, if there is one."""
        if self.can_go_back:
            self._restore_selection(self._selections.step_back(self.state.view.selection))

    def go_forward(self) -> None:
        """Restore the selection that `go_back` left, if there is one."""
        if self.can_go_forward:
            self._restore_selection(self._selections.step_forward(self.state.view.selection))

    def _restore_selection(self, selection: Selection) -> None:
        workspace = self.workspace.update_view(selection=selection)
        self.update_state(workspace=workspace, explanation_query=None, evidence=None)


def _get_input_modes(view: View) -> tuple[str, str]:
    """Return the modes that show nothing without typed words."""
    return view.neighbours.mode, view.map.layout


def _has_same_content(first: Workspace, second: Workspace) -> bool:
    """Return whether the workspaces differ in nothing but their views."""
    names = (item.name for item in dataclass_fields(Workspace) if item.name != "view")
    return all(getattr(first, name) == getattr(second, name) for name in names)


def _get_explanation_inputs(workspace: Workspace) -> tuple[object, ...]:
    """Return the values whose change removes a clicked number from the display."""
    view = workspace.view
    return (
        workspace.source,
        workspace.active_model,
        workspace.ngram,
        workspace.held_out,
        workspace.imported_language_models,
        view.sentence.model_id,
        view.sentence.text,
        view.matrix.mode,
    )
