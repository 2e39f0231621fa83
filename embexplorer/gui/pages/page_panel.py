"""The base classes of the panels of the Corpus and Compare pages."""

from PySide6.QtGui import QHideEvent, QShowEvent

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.gui.panels.panel import Panel, ResultT
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import WordEditor, find_completions
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.stored_explanation import StoredExplanationQuery


class PagePanel(Panel[ResultT]):
    """A panel of a page other than Explore. It cannot be enlarged, and is active while it is visible."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._enlarge_button.hide()

    def is_active(self, state: State) -> bool:
        """Return whether the panel is visible."""
        return self.isVisible()

    def add_word_editor(self) -> None:
        """Add an editor of the selected word to the header. It completes the corpus's words."""

        def complete_word(prefix: str) -> list[str]:
            corpus = self.store.workspace.corpus
            return find_completions(None if corpus is None else corpus.vocabulary, prefix)

        editor = WordEditor(Message("Type a word"), complete_word)
        editor.setMaximumWidth(220)
        self.header.add_widgets(self.bind_editor("selection", "word", editor, self.select_word))
        editor.setToolTip(format_tooltip(Message("Type the word whose uses you want to examine.")))

    def show_explanation(self, explanation: Explanation) -> None:
        """Open the dock on `explanation`, which is of a number in the displayed result."""
        assert self.result is not None
        self.store.show_explanation(StoredExplanationQuery(explanation, self.result.provenance))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.refresh()


class TablePanel(PagePanel[ResultT]):
    """A page's panel whose body is `result_table`."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.result_table = ResultTable(self.title)
        self.result_table.cell_activated.connect(self._on_cell_activated)
        self.body.addWidget(self.result_table)

    def activate_cell(self, result: ResultT, row: int, column: int) -> None:
        """Respond to a click on the cell (`row`, `column`) of the table of `result`."""

    def _on_cell_activated(self, row: int, column: int) -> None:
        if self.result is not None:
            self.activate_cell(self.result, row, column)
