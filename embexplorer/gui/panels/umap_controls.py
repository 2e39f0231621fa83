"""The map's controls of the UMAP layout: its points, its seed, its progress and its neighbour recall."""

from functools import partial
from typing import Any

from embexplorer.core.messages import Message, translate
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.factories import create_label, create_link
from embexplorer.gui.widgets.layouts import FlowWidget, create_row
from embexplorer.queries.atlas import list_recalls
from embexplorer.queries.map import MapResult
from embexplorer.queries.stored_explanation import StoredExplanationQuery


class UmapControls:
    """Adds the editors to the controls of `panel`, and the progress or the recall below its body."""

    def __init__(self, panel: Panel[Any]) -> None:
        self._store = panel.store
        self._word_editor = panel.bind_editor("map", "show_words")
        seed_editor = panel.bind_editor("map", "seed")
        self._seed_row = create_row(create_label(Message("Seed")), seed_editor, spacing=3)
        panel.controls.add_widgets(self._word_editor, self._seed_row)
        self.recall_links = FlowWidget(spacing=0)
        self.cancel_link = create_link(Message("Cancel"), Message("Cancel the layout."), panel.cancel_query)
        self._progress_label = create_label(role="muted")
        self._progress_row = create_row(self.cancel_link, self._progress_label, None, spacing=3)
        for widget in (self.recall_links, self._progress_row):
            panel.column_layout.addWidget(widget)
        panel.result_hidden.connect(self._hide_status)
        self._hide_status()

    def update_controls(self, state: State) -> None:
        """Show the editors in the UMAP layout. The words can be hidden only if there are documents."""
        options = state.view.map
        is_umap = options.layout == "umap"
        has_documents = options.show_documents and state.workspace.corpus is not None
        self._word_editor.setVisible(is_umap and has_documents)
        self._seed_row.setVisible(is_umap)

    def show_progress(self, message: str) -> None:
        """Show `message` and the Cancel link in place of the recall."""
        self.recall_links.hide()
        self._progress_label.setText(translate(message))
        self._progress_row.show()

    def show_result(self, result: MapResult) -> None:
        """Show the neighbour recall of `result`, if it has one, as links to its arithmetic."""
        statements = list_recalls(result.atlas) if result.atlas else []
        self._progress_row.hide()
        self.recall_links.clear()
        for summary, sentence, explanation in statements:
            query = StoredExplanationQuery(explanation, result.provenance)
            link = create_link(summary, sentence, partial(self._store.show_explanation, query))
            self.recall_links.add_widgets(link)
        self.recall_links.setVisible(bool(statements))

    def _hide_status(self) -> None:
        self.recall_links.hide()
        self._progress_row.hide()
