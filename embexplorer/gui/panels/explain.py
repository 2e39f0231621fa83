"""The Explain panel: a number's formula with its values filled in, and a link to each part."""

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTextBrowser

from embexplorer.core.messages import Message, tr
from embexplorer.gui.panels.explanation_html import ExplanationPath, ExplanationRenderer
from embexplorer.gui.panels.panel import DockPanel
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets import theme
from embexplorer.queries.base import ExplanationQuery, ExplanationResult, tabulate_explanation
from embexplorer.queries.selection import build_explanation_query
from embexplorer.storage.tables import Table

_PAGE_WIDTH_EMS = 32
_PAGE_HEIGHT_EMS = 22
_MAX_FONT_SCALE = 2.2


class ExplainPanel(DockPanel[ExplanationResult]):
    """Displays the explanation of the clicked number, or else of the number that the selection identifies."""

    panel_id = "explain"
    title = Message("Explain")

    # It ends with the displayed part. A class default, because `changeEvent` runs during construction.
    path: ExplanationPath = ()

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._link_targets: list[ExplanationPath] = []
        self._font_size = 0  # of the displayed page, in pixels
        self._clicked_query: object = None  # the state's `explanation_query` at the last refresh
        self.browser = QTextBrowser(openLinks=False)
        self.browser.setAccessibleName(tr("Explanation"))
        self.browser.anchorClicked.connect(self._open_link)
        # An automatic scroll bar would cause three layouts of each page. When disabled, this one is blank.
        self.browser.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.browser.verticalScrollBar().setEnabled(False)
        self.browser.verticalScrollBar().rangeChanged.connect(self._on_scroll_range_changed)
        self.body.addWidget(self.browser)

    def update_controls(self, state: State) -> None:
        """Detect a new click on a number, and clear the page when the dock closes."""
        if state.explanation_query is not self._clicked_query:
            # A second click on the same number gives an equal query, but must return to the top level.
            self._clicked_query = state.explanation_query
            self.invalidate_query()
        if self.path and not self.is_active(state):  # or it would be laid out again when the dock opens
            self.path = ()
            self._link_targets = []
            self.browser.clear()

    def build_query(self, state: State) -> ExplanationQuery:
        """Return the query of the clicked number if there is one, and otherwise that of the selection."""
        return build_explanation_query(state.workspace, state.explanation_query)

    def show_result(self, result: ExplanationResult) -> None:
        """Display the top level of the explanation in `result`."""
        self.path = (result.explanation,)
        self._render_page()
        state = self.store.state
        # Without either of these, the Passages panel derives its evidence from the selection.
        if state.explanation_query is not None or state.evidence is not None:
            self._publish_evidence()

    def get_table(self) -> Table | None:
        """Return the displayed part, with all of its nested parts."""
        return tabulate_explanation(self.path[-1]) if self.path else None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.path:
            self._render_page()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.path and self._fit_font_size() != self._font_size:
            self._render_page()

    def _fit_font_size(self) -> int:
        """Return the font size in pixels: the window's, or larger if a page of it fits in the panel."""
        em = theme.get_em_size(self)
        size = min(self.width() / _PAGE_WIDTH_EMS, self.height() / _PAGE_HEIGHT_EMS, _MAX_FONT_SCALE * em)
        return round(max(size, em))

    def _on_scroll_range_changed(self, minimum: int, maximum: int) -> None:
        self.browser.verticalScrollBar().setEnabled(maximum > minimum)

    def _open_link(self, url: QUrl) -> None:
        self.path = self._link_targets[int(url.toString())]
        self._render_page()
        self._publish_evidence()

    def _publish_evidence(self) -> None:
        """Put the displayed part's evidence in the state, for the Passages panel."""
        evidence = self.path[-1].nearest_evidence
        if evidence is not None and evidence != self.store.state.evidence:
            self.store.update_state(evidence=evidence)

    def _render_page(self) -> None:
        self._font_size = self._fit_font_size()
        font = self.font()
        font.setPixelSize(self._font_size)
        self.browser.document().setDefaultFont(font)
        renderer = ExplanationRenderer(self._font_size)
        page = renderer.render_page(self.path)
        self._link_targets = renderer.link_targets
        self.browser.document().setDefaultStyleSheet(renderer.style_sheet)
        self.browser.setHtml(page)
