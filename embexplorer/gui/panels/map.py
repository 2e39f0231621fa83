"""The Map panel: words and documents projected on a plane."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from embexplorer.analysis.layouts import get_default_dimensions
from embexplorer.analysis.projection import Projection
from embexplorer.core.messages import Message, PluralMessage, tr
from embexplorer.core.progress import Progress
from embexplorer.gui.panels.association_controls import AssociationControls
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.panels.umap_controls import UmapControls
from embexplorer.gui.plotting.raster import prepare_scatter
from embexplorer.gui.plotting.scatter import ScatterPlot
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor, WordEditor, find_completions
from embexplorer.gui.widgets.factories import IconButton, create_label
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.queries.base import Query
from embexplorer.queries.map import MapQuery, MapResult

_LAYOUT_TOOLTIPS = {
    "svd": Message("The directions in which the vectors differ most."),
    "contexts": Message("Two context words as the axes, with each word as an arrow."),
    "axes": Message("Axes of your own, from one list of words to another."),
    "tsne": Message("Keeps neighbours together: of the lassoed words, or else the frequent ones."),
    "umap": Message("Keeps neighbours together: of every word and document, in named regions."),
}
# The next three mappings have MapOptions field names as keys.
_DIMENSION_LABELS = {"x_dimension": "x", "y_dimension": "y"}
_CONTEXT_PLACEHOLDERS = {"x_word": Message("Context across"), "y_word": Message("Context up")}
_POLE_PLACEHOLDERS = {
    "left": Message("Left words"),
    "right": Message("Right words"),
    "bottom": Message("Bottom (optional)"),
    "top": Message("Top (optional)"),
}
_CLUSTER_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12)
_MAX_LASSO_WORDS = 3000


class MapPanel(Panel[MapResult]):
    """Displays a scatter plot of words and documents, which is animated while a model trains."""

    panel_id = "map"
    title = Message("Map")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._snapshot_projection: Projection | None = None  # that of the last training snapshot
        self.add_mode_tabs("map", "layout", _LAYOUT_TOOLTIPS, self._set_layout)

        self.scatter_plot = ScatterPlot()
        self.scatter_plot.setAccessibleDescription(
            tr("Scroll to zoom, drag to pan, Shift-drag to lasso, double-click to see all.")
        )
        self.scatter_plot.word_activated.connect(self._select_word)
        self.scatter_plot.document_activated.connect(self._select_document)
        self.scatter_plot.words_lassoed.connect(self._select_lassoed_words)
        self.body.addWidget(self.scatter_plot)

        lasso_tooltip = Message(
            "Lasso: drag around words to select them, or Shift-drag. Scroll to zoom; double-click to see all."
        )
        self.lasso_button = IconButton("lasso", lasso_tooltip, lambda: None)
        self.lasso_button.setCheckable(True)
        self.lasso_button.toggled.connect(self._set_lasso_mode)
        self.header_buttons.insertWidget(0, self.lasso_button)

        self._controls_by_layout = self._create_layout_controls()
        for widgets in self._controls_by_layout.values():
            self.controls.add_widgets(*widgets)
        self.association_controls = AssociationControls(self)
        self.document_editor = self._create_document_editor()
        self.controls.add_widgets(self.document_editor, self._create_cluster_editor())
        self.umap_controls = UmapControls(self)

    def update_controls(self, state: State) -> None:
        """Show the controls of the selected layout."""
        options = state.view.map
        for layout, widgets in self._controls_by_layout.items():
            for widget in widgets:
                widget.setVisible(layout == options.layout)
        self.association_controls.update_controls(state.view)
        self.umap_controls.update_controls(state)
        self._update_document_editor(state)
        self.editors["cluster_count"].setVisible(
            options.layout in ("svd", "tsne") or options.cluster_count > 0
        )
        if model := state.displayed_workspace.active_model:
            for name, dimension in zip(_DIMENSION_LABELS, get_default_dimensions(model.vectors), strict=True):
                self.editors[name].set_automatic_value(dimension, is_compact=True)

    def build_query(self, state: State) -> MapQuery:
        """Return the query for the training snapshot if there is one, and otherwise for the active model."""
        if state.view.map.layout in ("tsne", "umap"):  # too slow to compute for each snapshot
            return MapQuery.from_workspace(state.workspace)
        align_to = self._snapshot_projection if _is_aligning_snapshots(state) else None
        return MapQuery.from_workspace(state.displayed_workspace, align_to)

    @staticmethod
    def run_query(query: Query[Any]) -> Any:
        """Run `query`, and compile the scatter plot's kernel while still on the worker."""
        prepare_scatter()
        return query.run()

    def show_snapshot(self, query: MapQuery, progress: Progress, message: str) -> bool:
        """Display the latest coordinates of a UMAP layout that is running, and request the next."""
        progress.is_snapshot_requested = True
        projection = progress.snapshot
        if not isinstance(projection, Projection):
            return False
        scene = self.scatter_plot.scene
        if scene is None or scene.projection is not projection:
            self.scatter_plot.set_scene(query.create_scene(projection))
        self.umap_controls.show_progress(message)
        return True

    def show_result(self, result: MapResult) -> None:
        """Display `result`. A model that has just been trained is first mirrored to match its snapshots."""
        state = self.store.state
        scene = result.scene
        last_snapshot = self._snapshot_projection
        self._snapshot_projection = scene.projection if _is_aligning_snapshots(state) else None
        is_trained_model = state.training_snapshot is None and scene.vectors.history is not None
        if last_snapshot is not None and is_trained_model and state.view.map.layout == "svd":
            opposed_axes = scene.projection.find_opposed_axes(last_snapshot)
            if opposed_axes:
                mirrored_axes = set(state.view.map.mirrored_axes) ^ set(opposed_axes)
                self.store.update_view(map={"mirrored_axes": "".join(sorted(mirrored_axes))})
                return  # the changed option has started a new query
        self.scatter_plot.set_scene(scene)
        self.association_controls.show_result(result.association)
        self.umap_controls.show_result(result)
        self.show_notes(*result.notes)

    def apply_suggestion(self, word: str) -> None:
        """Replace the first unknown word in the current layout's word lists with `word`."""
        options = self.store.state.view.map
        lookup = self.store.workspace.vectors.lookup
        names = _CONTEXT_PLACEHOLDERS if options.layout == "contexts" else _POLE_PLACEHOLDERS
        for name in names:
            text = options.get_values()[name]
            corrected_text = lookup.replace_unknown_word(text, word)
            if corrected_text != text:
                self.store.update_view(map={name: corrected_text})
                return

    def _create_layout_controls(self) -> dict[str, list[QWidget]]:
        """Return the controls that only one layout uses, by layout."""
        return {
            "svd": [
                create_row(create_label(label), self.bind_editor("map", name), spacing=3)
                for name, label in _DIMENSION_LABELS.items()
            ],
            "contexts": [
                self.bind_editor("map", name, WordEditor(placeholder, self._complete_context, width_ems=7))
                for name, placeholder in _CONTEXT_PLACEHOLDERS.items()
            ],
            "axes": [
                self.bind_editor("map", name, TextEditor(placeholder, width_ems=8.5))
                for name, placeholder in _POLE_PLACEHOLDERS.items()
            ],
        }

    def _create_document_editor(self) -> ChoiceEditor:
        """Return the editor whose value is a metadata column, "" for no colouring, or None for hidden."""
        editor = ChoiceEditor()
        describe_widget(
            editor, Message("Documents"), Message("Hide the documents, or colour them by a metadata column.")
        )
        editor.setMaximumWidth(260)
        editor.edited.connect(self._set_document_colouring)
        return editor

    def _create_cluster_editor(self) -> QWidget:
        labels = {0: Message("No groups")}
        for count in _CLUSTER_COUNTS:
            labels[count] = PluralMessage("{count} group", "{count} groups", count)
        editor = ChoiceEditor(labels)
        self.bind_editor("map", "cluster_count", editor)
        return editor

    def _update_document_editor(self, state: State) -> None:
        """List the corpus's metadata columns, and show the editor if the layout can plot documents."""
        options = state.view.map
        corpus = state.workspace.corpus
        labels: dict[str | None, str] = {"": Message("Documents")}
        if corpus is not None:
            for column in corpus.metadata_columns:
                labels[column] = Message("By {column}", column=column[:20])
        labels[None] = Message("No documents")
        self.document_editor.set_choices(labels)
        self.document_editor.set_value(options.colour_by if options.show_documents else None)
        can_plot_documents = options.layout in ("svd", "umap") or (
            options.layout == "axes" and bool(options.top)
        )
        self.document_editor.setVisible(corpus is not None and can_plot_documents)

    def _complete_context(self, prefix: str) -> list[str]:
        model = self.store.workspace.active_model
        if model is None:
            return []
        return find_completions(model.vectors.contexts or model.vectors.vocabulary, prefix)

    def _set_layout(self, layout: str) -> None:
        """Switch to `layout`. The words that are lassoed now are those that t-SNE lays out."""
        self.store.update_view(map={"layout": layout, "tsne_words": self.store.state.view.selection.words})

    def _set_document_colouring(self, column: str | None) -> None:
        self.store.update_view(map={"show_documents": column is not None, "colour_by": column or ""})

    def _set_lasso_mode(self, is_enabled: bool) -> None:
        self.scatter_plot.is_lasso_mode = is_enabled

    def _select_word(self, word_id: int) -> None:
        if scene := self.scatter_plot.scene:
            word = scene.vectors.vocabulary.words[word_id]
            self.store.select({"word": word}, neighbours={"mode": "nearest"})

    def _select_document(self, document: int) -> None:
        selection = {"document": document, "explanation_type": "document"}
        self.store.select(selection, neighbours={"mode": "nearest"})

    def _select_lassoed_words(self, word_ids: np.ndarray) -> None:
        self.lasso_button.setChecked(False)
        scene = self.scatter_plot.scene
        if scene and len(word_ids):
            words = scene.vectors.vocabulary.get_words(word_ids[:_MAX_LASSO_WORDS])
            self.store.select({"word": words[0], "words": words}, neighbours={"mode": "nearest"})


def _is_aligning_snapshots(state: State) -> bool:
    """Return whether each snapshot's projection is aligned to the last, since SVD axes can flip."""
    return state.training_snapshot is not None and state.view.map.layout == "svd"
