"""A view of running text whose spans are shaded and clickable."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QUrl, Signal
from PySide6.QtGui import QResizeEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from embexplorer.core.messages import translate
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.queries.diagrams.elements import Link
from embexplorer.queries.marked_text import Mark

_SHADE_RANGE = 0.5  # the fraction of a colour scale on which the text colour stays legible
_PAGE_HEIGHT_EMS = 24
_MAX_FONT_SCALE = 1.4
_LARGE_PAGE_HEIGHT_EMS = 10
_MAX_LARGE_FONT_SCALE = 2.6


def _has_text(marks: Sequence[Mark]) -> bool:
    return any(translate(mark.text).strip() for mark in marks)


class MarkedTextView(QTextBrowser):
    """Displays paragraphs of marks. Tab and Enter reach their links too."""

    link_activated = Signal(object)  # a Link

    paragraphs: Sequence[Sequence[Mark]] = ()  # a class default, since `changeEvent` runs during construction

    def __init__(self, accessible_name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(translate(accessible_name))
        self.links: list[Link] = []
        self._font_sizes = (0, 0)
        self.anchorClicked.connect(self._activate_link)

    def set_paragraphs(self, paragraphs: Sequence[Sequence[Mark]]) -> None:
        """Show `paragraphs`. The scroll position is kept if their text is unchanged."""
        self.paragraphs = paragraphs
        self._render_page()

    def create_figure_document(self) -> QTextDocument:
        """Return the text for an exported figure: in the widget's font, without commands or links."""
        paragraphs = [
            [mark._replace(link=None) for mark in marks if not (mark.is_muted and mark.link)]
            for marks in self.paragraphs
        ]
        document = QTextDocument()
        em = round(theme.get_em_size(self))
        self._fill_document(document, [marks for marks in paragraphs if _has_text(marks)], em, em)
        return document

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.paragraphs:
            self._render_page()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.paragraphs and self._fit_font_sizes() != self._font_sizes:
            self._render_page()

    def _fit_font_sizes(self) -> tuple[int, int]:
        """Return the pixel sizes of normal and of large marks."""
        em = theme.get_em_size(self)
        size = min(self.height() / _PAGE_HEIGHT_EMS, _MAX_FONT_SCALE * em)
        large_size = min(self.height() / _LARGE_PAGE_HEIGHT_EMS, _MAX_LARGE_FONT_SCALE * em)
        return round(max(size, em)), round(max(large_size, em))

    def _activate_link(self, url: QUrl) -> None:
        self.link_activated.emit(self.links[int(url.toString())])

    def _render_page(self) -> None:
        previous_text = self.toPlainText()
        scroll_position = self.verticalScrollBar().value()
        self.links = []
        self._font_sizes = self._fit_font_sizes()
        self._fill_document(self.document(), self.paragraphs, *self._font_sizes)
        self.moveCursor(QTextCursor.MoveOperation.Start)  # otherwise it is at the end, and Qt scrolls there
        self.verticalScrollBar().setValue(scroll_position if self.toPlainText() == previous_text else 0)

    def _fill_document(
        self, document: QTextDocument, paragraphs: Sequence[Sequence[Mark]], font_size: int, large_size: int
    ) -> None:
        font = self.font()
        font.setPixelSize(font_size)
        document.setDefaultFont(font)
        style = f"white-space:pre-wrap; margin:0 0 {font_size // 3}px 0"
        bodies = ("".join(self._render_mark(mark, large_size) for mark in marks) for marks in paragraphs)
        document.setHtml("".join(f"<p style='{style}'>{body}</p>" for body in bodies))

    def _render_mark(self, mark: Mark, large_size: int) -> str:
        colours = theme.get_theme()
        muted_colour = colours.muted if mark.link is None else colours.accent
        styles = [
            f"color:{muted_colour if mark.is_muted else colours.text}",
            f"text-decoration:{'underline' if mark.is_underlined else 'none'}",
        ]
        if mark.is_large:
            styles.append(f"font-size:{large_size}px")
        if mark.is_selected:
            styles.append(f"color:{colours.on_accent}; background-color:{colours.accent}")
        elif mark.shade is not None:
            background = theme.get_shade_colour(mark.shade * _SHADE_RANGE, mark.is_signed)
            styles.append(f"background-color:{background.name()}")
        text = html.escape(translate(mark.text)).replace("\n", "<br>")
        if mark.link is None:
            return f'<span style="{"; ".join(styles)}">{text}</span>'
        self.links.append(mark.link)
        tooltip = html.escape(format_tooltip(mark.link.tooltip, wrap=False))
        return f'<a href="{len(self.links) - 1}" title="{tooltip}" style="{"; ".join(styles)}">{text}</a>'
