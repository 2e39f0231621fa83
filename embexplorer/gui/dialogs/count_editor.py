"""The dialog in which a table of counts is typed, pasted or edited."""

from functools import partial

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.dialogs.count_sheet_view import CountSheetView
from embexplorer.gui.dialogs.dialog import ImportDialog
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.queries.count_sheet import CountSheet
from embexplorer.workspace.edits import replace_table
from embexplorer.workspace.workspace import Workspace

_HELP = Message(
    "Words go down the first column, contexts along the first row, and counts between them; an empty cell "
    "is 0. Type, or paste cells from a spreadsheet. The grid grows as you fill it."
)


class CountEditorDialog(ImportDialog):
    """A grid of counts that keeps its edits until they have been opened."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(services, parent, Message("Table of counts"), (58, 38))
        self.sheet_view = describe_widget(
            CountSheetView(),
            Message("Counts"),
            Message("Ctrl+V pastes, Delete empties the selected cells, Ctrl+Z undoes."),
        )
        self._model = self.sheet_view.sheet_model
        self._opened_sheet = self._model.sheet  # as it was last opened, or loaded from the workspace
        self.explore_button = create_button(
            Message("E&xplore"), Message("Open this table (Ctrl+Enter)."), self._open_table, "primary"
        )
        clear_button = create_button(
            Message("C&lear"),
            Message("Start an empty table; Ctrl+Z brings this one back."),
            self._clear_sheet,
        )
        close_button = create_button(
            Message("Close"), Message("Go back; the cells stay here until you quit (Esc)."), self.reject
        )
        self.set_content(
            create_label(_HELP, "muted", wrap=True),
            (self.sheet_view, 1),
            buttons=(clear_button, close_button, self.explore_button),
        )

    def get_draft(self) -> CountSheet | None:
        """Return the sheet if it has edits that have not been opened, and otherwise None."""
        sheet = self._model.sheet
        return sheet if sheet is not self._opened_sheet and any(sheet.edits.values()) else None

    def set_draft(self, sheet: CountSheet) -> None:
        """Replace the sheet with `sheet`, which counts as unopened."""
        self._model.set_sheet(sheet)

    def open_dialog(self) -> None:
        """Open the dialog, on the workspace's table if it has one and there are no newer edits."""
        source = self.store.workspace.opened
        table = None if source is None else source.as_table()
        if table is not None and self._model.sheet is self._opened_sheet:
            self._model.set_sheet(CountSheet(table))
            self._mark_as_opened()
        self.sheet_view.setStyleSheet(f"QTableView {{ gridline-color: {theme.get_theme().border} }}")
        self.open()
        self.sheet_view.setFocus()

    def _clear_sheet(self) -> None:
        self._model.set_sheet(CountSheet())
        self.sheet_view.select_first_context()
        self.sheet_view.setFocus()

    def _mark_as_opened(self) -> None:
        self._opened_sheet = self._model.sheet

    def _open_table(self) -> None:
        self.sheet_view.commit_edit()
        sheet = self._model.sheet
        workspace = self.store.workspace
        is_revision = sheet.table is not None and sheet.table is workspace.opened

        def build_workspace() -> Workspace:
            table = sheet.parse_table()
            return replace_table(workspace, table) if is_revision else Workspace.from_source(table)

        edit_label = Message("Edit counts") if is_revision else None
        on_result = partial(self.submit_workspace, edit_label=edit_label, on_opened=self._mark_as_opened)
        self.start_job(build_workspace, on_result)
