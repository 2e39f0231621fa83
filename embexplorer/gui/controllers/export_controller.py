"""The export menus, and the export of tables, vectors, language models and code."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.controllers.figure_exporter import Exportable, FigureExporter
from embexplorer.gui.controllers.saving import FileType, Writer, save_file
from embexplorer.gui.pages.workbench import Workbench
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import FILE_JOB
from embexplorer.gui.widgets.menus import add_menu_item, clear_menu, show_menu_below
from embexplorer.storage.tables import Table, format_clipboard_text, write_csv
from embexplorer.workspace.workspace import Workspace

_CSV_FILE = FileType("CSV", ".csv")
_ARPA_FILE = FileType("ARPA", ".arpa")
# Each format's menu text and tooltip.
_VECTOR_FORMATS = {
    FileType(Message("word2vec text"), ".vec"): (
        Message("Vectors as word2vec &text…"),
        Message("For gensim, fastText and most other tools."),
    ),
    FileType(Message("word2vec binary"), ".bin"): (
        Message("Vectors as word2vec &binary…"),
        Message("Smaller than text, and quicker to open."),
    ),
    FileType(Message("Projector TSV"), ".tsv"): (
        Message("Vectors as &Projector TSV…"),
        Message("The two files that the TensorBoard Projector reads."),
    ),
}


class ExportController(QObject):
    """Fills File > Export and the panels' export menus, and carries out their actions."""

    def __init__(self, services: Services, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._tasks = services.tasks
        self._dialog_parent = parent
        self._workbench = workbench
        self._figure_exporter = FigureExporter(services, parent)
        self.popup_menu = QMenu(parent)
        actions = services.actions
        self._export_menu = actions.get_menu("file").addMenu(tr("&Export"))
        self._export_menu.aboutToShow.connect(self._fill_export_menu)
        actions.add_action("file.copy_python", "file", Message("Copy as P&ython"), self._copy_python)
        actions.add_action("file.copy_command", "file", Message("Copy as &command"), self._copy_command)
        services.requests.export_menu.connect(self._show_popup_menu)
        services.requests.save_table.connect(self._save_table)

    # Menus

    def _show_popup_menu(self, widget: Exportable) -> None:
        clear_menu(self.popup_menu)
        self._fill_widget_menu(self.popup_menu, widget)
        show_menu_below(self.popup_menu, widget.export_button)

    def _fill_export_menu(self) -> None:
        menu = self._export_menu
        clear_menu(menu)
        widgets: list[Exportable] = [*self._workbench.get_current_panels()]
        loss_curve = self._workbench.sidebar.model_section.loss_curve
        if loss_curve.has_result:
            widgets.append(loss_curve)
        for widget in widgets:
            submenu = menu.addMenu(translate(widget.title))
            submenu.setEnabled(widget.has_result)
            self._fill_widget_menu(submenu, widget)
        menu.addSeparator()
        workspace = self._store.workspace
        for file_type, (text, tooltip) in _VECTOR_FORMATS.items():
            action = add_menu_item(menu, text, tooltip, partial(self._save_model, file_type, workspace))
            action.setEnabled(workspace.active_model is not None)
        add_menu_item(
            menu,
            Message("Language model as &ARPA…"),
            Message("For KenLM, SRILM and speech recognisers."),
            self._save_arpa,
        )

    def _fill_widget_menu(self, menu: QMenu, widget: Exportable) -> None:
        """Add to `menu` the actions that copy or save the table and the figure of `widget`."""
        stem = translate(widget.title).lower()
        if isinstance(widget, Panel):
            add_menu_item(
                menu,
                Message("Save figure, table &and methods…"),
                Message("One zip file: the figure as PDF and PNG, the table as CSV, and the methods."),
                partial(self._figure_exporter.save_bundle, widget, stem),
            )
            menu.addSeparator()
        add_menu_item(
            menu,
            Message("Copy &table"),
            Message("To paste into a spreadsheet."),
            partial(self._export_table, widget, self._copy_table),
        )
        add_menu_item(
            menu,
            Message("Save table as &CSV…"),
            Message("For Excel, R or pandas."),
            partial(self._export_table, widget, partial(self._save_table, stem=stem)),
        )
        if isinstance(widget, Panel):
            add_menu_item(
                menu,
                Message("Copy &methods"),
                Message("A paragraph with the corpus, settings, version and references behind this result."),
                partial(self._copy_methods, widget),
            )
        menu.addSeparator()
        self._figure_exporter.add_menu_items(menu, widget, stem)

    # Tables

    def _export_table(self, widget: Exportable, export: Callable[[Table], object]) -> None:
        """Pass the table of `widget` to `export`, or report that it has none."""
        table = widget.get_table()
        if table is None:
            self._tasks.show_error(UserError(Message("There is no table here.")))
        else:
            export(table)

    def _copy_table(self, table: Table) -> None:
        self._copy_text(partial(format_clipboard_text, table), Message("Copied the table."))

    def _save_table(self, table: Table, stem: str) -> None:
        self._save_file(_CSV_FILE, stem, partial(write_csv, table))

    def _copy_methods(self, panel: Panel) -> None:
        from embexplorer.queries.methods_text import compose_methods_text

        result = panel.result
        workspace = self._store.workspace
        if result is not None:
            status = Message("Copied the methods paragraph.")
            self._copy_text(lambda: translate(compose_methods_text(result, workspace)), status)

    # Models

    def _save_model(self, file_type: FileType, workspace: Workspace) -> None:
        from embexplorer.workspace.exports import export_workspace

        self._save_file(file_type, workspace.name, partial(export_workspace, workspace))

    def _save_arpa(self) -> None:
        """Save the language model. If ARPA cannot hold it, report that before asking for a path."""
        workspace = self._store.workspace

        def check_model() -> None:
            if reason := workspace.language_model().get_arpa_error():
                raise UserError(reason)

        self._tasks.run(check_model, lambda _: self._save_model(_ARPA_FILE, workspace), FILE_JOB)

    def _copy_python(self) -> None:
        from embexplorer.workspace.code_generation import generate_python

        status = Message("Copied the Python for this model.")
        self._copy_text(partial(generate_python, self._store.workspace), status)

    def _copy_command(self) -> None:
        from embexplorer.workspace.code_generation import generate_command

        status = Message("Copied the command for this model.")
        self._copy_text(partial(generate_command, self._store.workspace), status)

    # Destinations

    def _copy_text(self, create_text: Callable[[], str], status: Message) -> None:
        """Run `create_text` on a worker, copy its result to the clipboard, and post `status`."""

        def set_clipboard(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._tasks.post_status(status)

        self._tasks.run(create_text, set_clipboard, FILE_JOB)

    def _save_file(self, file_type: FileType, stem: str, write: Writer) -> None:
        save_file(self._services, self._dialog_parent, file_type, stem, write)
