"""The sidebar's notice of what was skipped, changed or doubtful in the user's files."""

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import PluralMessage, join_messages, translate
from embexplorer.corpus.import_notes import summarise_import
from embexplorer.corpus.source import Source
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import create_label, format_tooltip
from embexplorer.gui.widgets.layouts import set_column_layout
from embexplorer.workspace.import_notes import list_imported_sources
from embexplorer.workspace.workspace import Workspace

_JOB_KEY = "import_notice"
_MAX_NOTE_LENGTH = 170  # characters


class ImportNotice(QWidget):
    """Shows the first import note, with all of them in its tooltip. It is hidden if there are none."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._sources: tuple[Source, ...] = ()
        self.label = create_label(wrap=True)
        self._remainder_label = create_label(role="muted", wrap=True)
        set_column_layout(self, self.label, self._remainder_label, spacing=0)
        self.hide()

    def update_workspace(self, workspace: Workspace) -> None:
        """Collect the notes of `workspace` on a worker, if its sources have changed."""
        sources = list_imported_sources(workspace)
        if sources == self._sources:
            return
        self._sources = sources
        self._show_notes([])
        self._services.jobs.start(
            _JOB_KEY,
            lambda: [note for source in reversed(sources) for note in summarise_import(source)],
            self._show_notes,
            self._services.tasks.show_error,
        )

    def _show_notes(self, notes: list[str]) -> None:
        text = translate(notes[0]) if notes else ""
        self.label.setText(text if len(text) <= _MAX_NOTE_LENGTH else f"{text[:_MAX_NOTE_LENGTH]}…")
        remainder = PluralMessage("{count:,} more note", "{count:,} more notes", max(len(notes) - 1, 0))
        self._remainder_label.setText(translate(remainder))
        self._remainder_label.setVisible(len(notes) > 1)
        self.setToolTip(format_tooltip(join_messages(notes, "\n")))
        self.setVisible(bool(notes))
