"""The dialog that sets a figure's printed size and content, beside a preview."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.core.settings import get_spec
from embexplorer.gui.dialogs.dialog import resize_dialog
from embexplorer.gui.plotting.figure_options import FigureOptions
from embexplorer.gui.plotting.figures import Figure
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import BoolEditor, ChoiceEditor, NumberEditor, create_editor
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import create_column, create_row, set_column_layout

FORMAT_LABELS = {
    "pdf": Message("PDF"),
    "svg": Message("SVG"),
    "png 150": Message("PNG, 150 dpi"),
    "png 300": Message("PNG, 300 dpi"),
    "png 600": Message("PNG, 600 dpi"),
}

_COMMON_OPTION_NAMES = ("width", "font_size", "caption", "is_greyscale")
_SIZE_EMS = (76, 46)
_FORM_EMS = 26
_PREVIEW_PIXELS = 1600  # along the figure's longer side
_MAX_MAGNIFICATION = 1.6  # of the preview, relative to the printed size


class _Preview(QWidget):
    """Displays an image, centred and scaled to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Preview"))
        self.image = QImage()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        inches = QSizeF(self.image.size()) / (self.image.dotsPerMeterX() * 0.0254)
        max_size = (inches * self.logicalDpiX() * _MAX_MAGNIFICATION).boundedTo(QSizeF(self.size()))
        rect = QRectF(self.rect().topLeft(), inches.scaled(max_size, Qt.AspectRatioMode.KeepAspectRatio))
        rect.moveCenter(QRectF(self.rect()).center())
        scaled_image = self.image.scaled(
            (rect.size() * self.devicePixelRatioF()).toSize(), mode=Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(self) as painter:
            painter.drawImage(rect, scaled_image)
            painter.setPen(theme.get_theme().border)
            painter.drawRect(rect.adjusted(0, 0, -1, -1))


class FigureDialog(QDialog):
    """Edits `options` for the figure that `create_figure(options)` returns."""

    copy_requested = Signal()
    save_requested = Signal(str)  # a key of FORMAT_LABELS

    def __init__(
        self, parent: QWidget, create_figure: Callable[[FigureOptions], Figure], options: FigureOptions
    ) -> None:
        super().__init__(parent)
        self.options = options
        self._create_figure = create_figure
        self.setWindowTitle(tr("Export figure"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        resize_dialog(self, parent, _SIZE_EMS)

        self.editors: dict[str, Any] = {}  # by option name
        self.layer_editors: dict[str, BoolEditor] = {}  # by layer id
        form = self._create_form(create_figure(options))
        form.setFixedWidth(round(_FORM_EMS * theme.get_em_size(parent)))
        self.preview = _Preview()
        self.size_label = create_label(role="muted", wrap=True)
        self.error_label = create_label(role="error", wrap=True)
        self.error_label.setMargin(8)
        self.format_editor = describe_widget(
            ChoiceEditor(FORMAT_LABELS), Message("Format"), Message("PDF and SVG stay sharp at any size.")
        )
        self.copy_button = create_button(
            Message("Copy"), Message("To paste into slides or a document."), self._request_copy
        )
        self.save_button = create_button(
            Message("Save…"), Message("Save the figure in the chosen format."), self._request_save, "primary"
        )
        footer = create_row(
            (self.size_label, 1),
            create_label(Message("Format")),
            self.format_editor,
            create_button(Message("Close"), Message("Close this dialog."), self.reject),
            self.copy_button,
            self.save_button,
        )
        content = create_row(create_column(form, None), (self.preview, 1), spacing=16)
        set_column_layout(self, (content, 1), self.error_label, footer, margin=12, spacing=8)
        self._update_preview()

    def _create_form(self, figure: Figure) -> QWidget:
        """Return editors for the options and the layers that apply to `figure`."""
        form = QWidget()
        layout = QFormLayout(form)
        layout.setContentsMargins(0, 0, 0, 0)
        for name, value in self.options.get_values().items():
            if name in _COMMON_OPTION_NAMES or name in figure.option_names:
                spec = get_spec(FigureOptions, name)
                editor = create_editor(spec)
                self.editors[name] = editor
                self.editors[name].set_value(value)
                editor.edited.connect(partial(self._set_option, name))
                layout.addRow(create_label("" if spec.value_type is bool else spec.label), editor)
        for layer_id, label in figure.list_layers().items():
            layer_editor = BoolEditor(label)
            layer_editor.set_value(True)
            layer_editor.edited.connect(self._update_layers)
            layout.addRow(create_label("" if self.layer_editors else Message("Show")), layer_editor)
            self.layer_editors[layer_id] = layer_editor
        return form

    def _set_option(self, name: str, value: object) -> None:
        self.options = self.options.replace(**{name: value})
        self._update_preview()

    def _update_layers(self) -> None:
        hidden_ids = [layer_id for layer_id, editor in self.layer_editors.items() if not editor.isChecked()]
        self._set_option("hidden_layers", hidden_ids)

    def _update_preview(self) -> None:
        """Render the figure, or else show why that is impossible."""
        error_message = ""
        try:
            figure = self._create_figure(self.options)
            size = figure.measure_size()
            self.preview.image = figure.render_image(
                round(2.54 * _PREVIEW_PIXELS / max(size.width, size.height))
            )
            self.size_label.setText(translate(size.describe()))
        except UserError as error:
            error_message = error.message
        self.preview.update()
        self.error_label.setText(translate(error_message))
        self.error_label.setVisible(bool(error_message))
        self.copy_button.setEnabled(not error_message)
        self.save_button.setEnabled(not error_message)

    def _commit_numbers(self) -> bool:
        """Accept any number that is still being typed. Return False if it is invalid."""
        return all(editor.commit() for editor in self.findChildren(NumberEditor))

    def _request_copy(self) -> None:
        if self._commit_numbers():
            self.copy_requested.emit()

    def _request_save(self) -> None:
        if self._commit_numbers():
            self.accept()
            self.save_requested.emit(self.format_editor.get_value())
