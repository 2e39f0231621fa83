"""The sidebar's Model section: the list of models, and the active model's statistics and actions."""

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, PluralMessage, join_messages, translate
from embexplorer.corpus.document_filter import FilteredCorpus
from embexplorer.gui.panels.sidebar.controls import create_action_links, create_chooser
from embexplorer.gui.panels.sidebar.loss_curve import LossCurve
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import FlowWidget, set_column_layout
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace

_LINK_CAPTIONS = {
    "model.compare": (Message("Compare…"), Message("Compare two models, or two parts of the corpus.")),
    "model.evaluate": (Message("Evaluate…"), Message("Score this model on rated pairs or analogies.")),
    "model.pretrained": (
        Message("Pretrained…"),
        Message("Use word vectors or a language model that others trained."),
    ),
    "model.rename": (Message("Rename"), Message("Give this model a name of your own.")),
    "model.remove": (Message("Remove"), Message("Take this model off the list.")),
}


class ModelSection(QWidget):
    """Switches the active model, and summarises it or the model in training."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._store = services.store
        self.chooser = create_chooser(
            Message("Model"), Message("Switch between the models that you have trained or opened.")
        )
        self.chooser.edited.connect(self._activate_model)
        self.loss_curve = LossCurve(services)
        self.summary_label = create_label(role="muted", wrap=True)
        self.links = create_action_links(services.actions, _LINK_CAPTIONS)
        self._link_row = FlowWidget(*self.links.values(), self.loss_curve.export_button, spacing=0)
        set_column_layout(
            self,
            create_label(Message("Model"), "heading"),
            self.chooser,
            self.loss_curve,
            self.summary_label,
            self._link_row,
            spacing=4,
        )

    def update_controls(self, state: State) -> None:
        """Display the models of `state`."""
        vectors = state.displayed_vectors
        is_training = state.training_snapshot is not None
        self.setVisible(vectors is not None)
        self.chooser.set_choices({model: model.name for model in state.workspace.models})
        self.chooser.set_value(state.workspace.active_model)
        self.chooser.setVisible(not is_training)
        self._link_row.setVisible(not is_training)
        lines = [] if vectors is None else [_summarise_vectors(vectors)]
        if not is_training:
            lines.append(_describe_training_documents(state.workspace))
        self.summary_label.setText(translate(join_messages(lines, "\n")))
        self.loss_curve.update_controls(state)

    def _activate_model(self, model: ModelEntry) -> None:
        self._store.apply_edit(Message("Switch model"), self._store.workspace.activate_model(model))


def _describe_training_documents(workspace: Workspace) -> Message:
    """Say which documents the active model was trained on; nothing if it is imported or has none."""
    entry = workspace.active_model
    if entry is None or entry.is_imported or workspace.documents is None:
        return join_messages([])
    corpus = workspace.documents.corpus
    total = corpus.document_count
    if entry.part is None:
        return PluralMessage("Trained on {count:,} document", "Trained on all {count:,} documents", total)
    count = entry.part.document_count
    if entry.split is not None and not entry.document_filter.rules:
        return Message("Trained on a random {count:,} of {total:,} documents", count=count, total=total)
    conditions = FilteredCorpus(corpus, entry.document_filter).describe_filter()
    if not conditions:
        return Message("Trained on {count:,} of {total:,} documents", count=count, total=total)
    return Message(
        "Trained on {count:,} of {total:,} documents: {conditions}",
        count=count,
        total=total,
        conditions=conditions,
    )


def _summarise_vectors(vectors: WordVectors) -> Message:
    """Return the size, training speed, perplexity and notes of `vectors`, one to a line."""
    lines = [
        Message(
            "{words} × {numbers}",
            words=PluralMessage("{count:,} word", "{count:,} words", len(vectors)),
            numbers=PluralMessage("{count:,} number", "{count:,} numbers", vectors.dimensions),
        )
    ]
    if vectors.history:
        lines.append(Message("{speed:,.0f} words a second", speed=vectors.history.words_per_second))
    if vectors.language_model and (epochs := vectors.language_model.epochs):
        held_out = [epoch.held_out_perplexity for epoch in epochs if epoch.held_out_perplexity is not None]
        lines.append(_describe_perplexity(epochs[-1].training_perplexity, min(held_out, default=None)))
    return join_messages([*lines, *vectors.notes], "\n")


def _describe_perplexity(training: float, held_out: float | None) -> Message:
    if held_out is None:
        return Message("Perplexity: training {training:,.1f}", training=training)
    return Message(
        "Perplexity: training {training:,.1f}, held-out {held_out:,.1f}", training=training, held_out=held_out
    )
