"""Copies and saves the figure of a panel or of the loss curve."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.controllers.saving import FileType, save_file
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.panels.sidebar.loss_curve import LossCurve
from embexplorer.gui.plotting.figure_options import FigureOptions
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.menus import add_menu_item
from embexplorer.storage.atomic import write_atomically
from embexplorer.storage.tables import dump_csv

if TYPE_CHECKING:
    from embexplorer.gui.plotting.figures import Figure

Exportable = Panel | LossCurve

_PNG_FILE = FileType("PNG", ".png")
_SVG_FILE = FileType("SVG", ".svg")
_PDF_FILE = FileType("PDF", ".pdf")
_ZIP_FILE = FileType("ZIP", ".zip")
_PNG_DPIS = (150, 300, 600)
_DEFAULT_DPI = 300
_STORED_FIGURE_OPTIONS = ("width", "font_size", "is_greyscale", "max_word_count", "max_row_count")


class FigureExporter:
    """Adds the figure's actions to an export menu, and keeps the options that were last set."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        self._services = services
        self._tasks = services.tasks
        self._dialog_parent = parent
        self._keep_dark_action = QAction(tr("&Keep the dark colours"), parent, checkable=True)
        self._keep_dark_action.setToolTip(
            format_tooltip(Message("Otherwise figures are made on white, for print."))
        )
        self._figure_options = FigureOptions()  # as last set in the dialog

    def add_menu_items(self, menu: QMenu, widget: Exportable, stem: str) -> None:
        """Append the actions for the figure of `widget` to `menu`. `stem` is the suggested file name."""
        add_menu_item(
            menu,
            Message("&Export figure…"),
            Message("Choose the width, font size, title and content, with a preview."),
            partial(self._open_figure_dialog, widget, stem),
        )
        add_menu_item(
            menu,
            Message("Copy &figure"),
            Message("To paste into slides or a document."),
            partial(self._export_figure, widget, self._copy_figure),
        )
        if theme.get_theme() is theme.DARK:
            menu.addAction(self._keep_dark_action)

    def save_bundle(self, panel: Panel, stem: str) -> None:
        """Ask for a path, and save the figure, the table and the methods paragraph of `panel` in one zip."""
        self._export_figure(panel, partial(self._save_bundle, panel, stem))

    def _save_bundle(self, panel: Panel, stem: str, figure: Figure) -> None:
        from embexplorer.gui.plotting.figures import encode_png
        from embexplorer.queries.methods_text import compose_methods_text

        result = panel.result
        table = panel.get_table()
        workspace = self._services.store.workspace
        pdf = bytes(figure.render_pdf())
        image = figure.render_image(_DEFAULT_DPI)

        def write_bundle(path: Path) -> None:
            with write_atomically(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("figure.pdf", pdf)
                archive.writestr("figure.png", encode_png(image))
                if table is not None:
                    content = io.BytesIO()
                    dump_csv(table, content)
                    archive.writestr("table.csv", content.getvalue())
                if result is not None:
                    methods_text = translate(compose_methods_text(result, workspace))
                    archive.writestr("methods.txt", f"{methods_text}\n".encode("utf-8-sig"))

        save_file(self._services, self._dialog_parent, _ZIP_FILE, stem, write_bundle)

    def _create_figure(self, widget: Exportable, options: FigureOptions) -> Figure:
        """Return the figure of `widget`, in the light theme unless the user keeps the dark."""
        from embexplorer.gui.plotting.figures import Figure

        colour_theme = theme.get_theme() if self._keep_dark_action.isChecked() else theme.LIGHT
        return Figure(widget, widget.get_figure() or widget, options, colour_theme)

    def _export_figure(
        self, widget: Exportable, export: Callable[[Figure], object], options: FigureOptions | None = None
    ) -> None:
        """Pass the figure of `widget` to `export`. `options` default to the stored ones."""
        try:
            export(self._create_figure(widget, options or self._figure_options))
        except UserError as error:
            self._tasks.show_error(error)

    def _open_figure_dialog(self, widget: Exportable, stem: str) -> None:
        from embexplorer.gui.dialogs.figure_dialog import FigureDialog

        dialog = FigureDialog(self._dialog_parent, partial(self._create_figure, widget), self._figure_options)
        save_functions = {"pdf": partial(self._save_pdf, stem), "svg": partial(self._save_svg, stem)}
        save_functions |= {f"png {dpi}": partial(self._save_png, stem, dpi) for dpi in _PNG_DPIS}

        def store_options() -> None:
            values = dialog.options.get_values()
            self._figure_options = FigureOptions(**{name: values[name] for name in _STORED_FIGURE_OPTIONS})

        def save_figure(format_id: str) -> None:
            self._export_figure(widget, save_functions[format_id], dialog.options)

        dialog.finished.connect(store_options)
        dialog.copy_requested.connect(lambda: self._export_figure(widget, self._copy_figure, dialog.options))
        dialog.save_requested.connect(save_figure)
        dialog.open()

    def _copy_figure(self, figure: Figure) -> None:
        QApplication.clipboard().setImage(figure.render_image(_DEFAULT_DPI))
        self._tasks.post_status(Message("Copied the figure."))

    def _save_png(self, stem: str, dpi: int, figure: Figure) -> None:
        from embexplorer.gui.plotting.figures import encode_png

        self._save_bytes(_PNG_FILE, stem, partial(encode_png, figure.render_image(dpi)))

    def _save_svg(self, stem: str, figure: Figure) -> None:
        self._save_bytes(_SVG_FILE, stem, partial(bytes, figure.render_svg()))

    def _save_pdf(self, stem: str, figure: Figure) -> None:
        self._save_bytes(_PDF_FILE, stem, partial(bytes, figure.render_pdf()))

    def _save_bytes(self, file_type: FileType, stem: str, get_content: Callable[[], bytes]) -> None:
        """Ask for a path, and write `get_content()` to it on a worker."""

        def write_content(path: Path) -> None:
            with write_atomically(path) as file:
                file.write(get_content())

        save_file(self._services, self._dialog_parent, file_type, stem, write_content)
