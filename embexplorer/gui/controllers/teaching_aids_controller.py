"""The aids for showing the window to a class: hidden numbers, a spotlight and the text size."""

from functools import cached_property, partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QGraphicsBlurEffect, QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.pages.workbench import Workbench
from embexplorer.gui.panels.content_area import ContentArea
from embexplorer.gui.panels.presentation_bar import PresentationBar
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.plotting.scatter import ScatterPlot
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.painted_table import PaintedTable
from embexplorer.gui.widgets.spotlight import Spotlight
from embexplorer.gui.widgets.text_metrics import HIDES_NUMBERS_PROPERTY

_TEXT_SIZE_FACTOR = 1.1
_MIN_FONT_SCALE = 0.8
_MIN_WINDOW_WIDTH_EMS = 46  # larger text would push the controls out of the window


class TeachingAidsController(QObject):
    """Adds the aids to the View menu, and shows their bar in `content_area` during a presentation."""

    def __init__(
        self, services: Services, window: QWidget, content_area: ContentArea, workbench: Workbench
    ) -> None:
        super().__init__(window)
        self._services = services
        self._store = services.store
        self._window = window
        self._content_area = content_area
        self._workbench = workbench
        self._are_numbers_hidden = False  # what the widgets currently show
        self._is_presenting = False
        self.bar: PresentationBar | None = None  # created for the first presentation
        actions = services.actions
        self._hide_action = actions.add_action(
            "view.hide_numbers", "view", Message("&Hide numbers"), self._toggle_guessing, "Ctrl+U", True
        )
        self._spotlight_action = actions.add_action(
            "view.spotlight", "view", Message("Spot&light"), self._update_spotlight, "Ctrl+P", True
        )
        larger_action = actions.add_action(
            "view.larger_text", "view", Message("Lar&ger text"), partial(self._scale_text, _TEXT_SIZE_FACTOR)
        )
        larger_action.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        shrink_text = partial(self._scale_text, 1 / _TEXT_SIZE_FACTOR)
        actions.add_action("view.smaller_text", "view", Message("&Smaller text"), shrink_text, "Ctrl+-")
        self._store.changed.connect(self._on_state_changed)
        self._on_state_changed()

    @cached_property
    def spotlight(self) -> Spotlight:
        """The overlay that dims the window."""
        return Spotlight(self._window)

    def _toggle_guessing(self) -> None:
        is_guessing = not self._store.state.is_guessing
        self._store.update_state(is_guessing=is_guessing, are_numbers_hidden=is_guessing)

    def _update_spotlight(self) -> None:
        self.spotlight.setVisible(self._spotlight_action.isChecked())

    def _scale_text(self, factor: float) -> None:
        font_scale = self._store.state.font_scale * factor
        width_ems = self._window.width() / (theme.get_em_size(self._window) * factor)
        if font_scale >= _MIN_FONT_SCALE and (factor < 1 or width_ems >= _MIN_WINDOW_WIDTH_EMS):
            self._store.update_state(font_scale=round(font_scale, 6))

    def _on_state_changed(self) -> None:
        state = self._store.state
        self._hide_action.setChecked(state.is_guessing)
        if state.are_numbers_hidden or self._are_numbers_hidden:  # repeated for pages and boards made since
            self._set_numbers_hidden(state.are_numbers_hidden)
        if state.is_presenting == self._is_presenting:
            return
        self._is_presenting = state.is_presenting
        if self.bar is None:
            self.bar = PresentationBar(self._services)
            self._content_area.add_footer(self.bar)
        self.bar.setVisible(state.is_presenting)
        if not state.is_presenting and self._spotlight_action.isChecked():
            self._spotlight_action.trigger()

    def _set_numbers_hidden(self, are_hidden: bool) -> None:
        """Mask the values of the plots and tables, and blur the explanation. A map's scale stays."""
        self._are_numbers_hidden = are_hidden
        area = self._content_area
        for widget in (*area.findChildren(Canvas), *area.findChildren(PaintedTable)):
            if (
                not isinstance(widget, ScatterPlot)
                and bool(widget.property(HIDES_NUMBERS_PROPERTY)) != are_hidden
            ):
                widget.setProperty(HIDES_NUMBERS_PROPERTY, are_hidden)
                area.update()
        explanation = self._workbench.panels["explain"].body
        if are_hidden and explanation.graphicsEffect() is None:
            explanation.setGraphicsEffect(
                QGraphicsBlurEffect(blurRadius=1.5 * theme.get_em_size(explanation))
            )
        elif not are_hidden:
            explanation.setGraphicsEffect(None)  # type: ignore[arg-type]
