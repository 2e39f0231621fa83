"""The Sentence panel's controls that belong to one mode."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.core.settings import get_spec
from embexplorer.gui.panels.ngram_controls import add_caption
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor, NumberEditor, TextEditor
from embexplorer.gui.widgets.factories import create_link
from embexplorer.queries.diagrams.inside import find_transformers
from embexplorer.queries.merge_steps import list_subword_models
from embexplorer.queries.surprisal import PAGE_LENGTH
from embexplorer.storage.pretrained.catalogue import PRETRAINED_MODELS
from embexplorer.workspace.options.sentence import SentenceOptions
from embexplorer.workspace.workspace import Workspace

_SAMPLING_OPTIONS = ("temperature", "top_k", "top_p", "seed")
_OFFERED_MODEL = "distilgpt2"
_EXAMPLE_TEXTS = {"text": "He sat on the river bank", "other_text": "He went to the savings bank"}


class ModeControls:
    """Binds the editors in `panel`. It lays out `text_editors` after its own, and then `widgets`."""

    def __init__(self, panel: Panel[Any]) -> None:
        self._panel = panel
        store = panel.store
        bind_editor = partial(panel.bind_editor, "sentence")
        self._rows: dict[str, QWidget] = {
            "prompt": bind_editor(
                "prompt", TextEditor(Message("Type a prompt and press Enter"), width_ems=12)
            ),
            "other_text": bind_editor("other_text", TextEditor(Message("Type a second sentence"), True, 99)),
        }
        self.text_editors = list(self._rows.values())
        self._rows["inside_mode"] = bind_editor("inside_mode")
        self._rows["text_source"] = bind_editor("text_source")
        self._document_editor = NumberEditor(get_spec(SentenceOptions, "text_page"))  # it counts from 1 too
        describe_widget(
            self._document_editor, Message("Document"), Message("The number of the document, from 1.")
        )
        self._document_editor.edited.connect(self._select_document)
        self._rows["document"] = add_caption(Message("Document"), self._document_editor)
        for name in ("text_page", "baseline_id", "layer", "merge_step", *_SAMPLING_OPTIONS):
            editor = bind_editor(name, ChoiceEditor() if name in ("baseline_id", "layer") else None)
            self._rows[name] = add_caption(get_spec(SentenceOptions, name).label, editor)
        panel.editors["merge_step"].lineEdit().setPlaceholderText(tr("all"))
        self._rows["example"] = create_link(
            Message("Example"),
            Message("Compare two senses of “bank”."),
            lambda: store.update_view(sentence=_EXAMPLE_TEXTS, selection={"position": None}),
        )
        self._rows["offer"] = self.offer_link = create_link(
            Message("Add GPT-2"),
            Message("Open {name}. It is fetched from huggingface.co once.", name=_OFFERED_MODEL),
            partial(panel.services.requests.use_pretrained.emit, _OFFERED_MODEL),
        )
        self.widgets = [row for row in self._rows.values() if row not in self.text_editors]

    def show_workspace(self, workspace: Workspace) -> None:
        """Show only the controls of the mode of `workspace`."""
        mode = workspace.view.sentence.mode
        names: list[str] = []
        if mode == "generate":
            names = ["prompt", *_SAMPLING_OPTIONS]
        elif mode == "text":
            names = self._update_text_controls(workspace)
        elif mode == "inside":
            names = self._update_inside_controls(workspace)
        elif mode == "subwords" and workspace.corpus is not None:
            names = ["merge_step"]
        if mode in ("inside", "subwords", "models") and not list_subword_models(workspace):
            model = PRETRAINED_MODELS[_OFFERED_MODEL]
            download_text = tr("Download GPT-2 ({size:,} MB)", size=model.megabytes)
            self.offer_link.setText(tr("Add GPT-2") if model.is_downloaded else download_text)
            names.append("offer")
        for name, row in self._rows.items():
            row.setVisible(name in names)

    def _update_text_controls(self, workspace: Workspace) -> list[str]:
        """Fill the editors of the Text mode, and return the names of the rows to show."""
        titles = workspace.list_language_models()
        titles.pop(workspace.language_model_id, None)
        self._panel.editors["baseline_id"].set_choices({"": Message("None"), **titles})
        self._document_editor.set_value((workspace.view.selection.document or 0) + 1)
        names = ["text_source"]
        if workspace.view.sentence.text_source == "document":
            names += ["document", "text_page"]
        elif len(workspace.view.sentence.text) > PAGE_LENGTH:
            names.append("text_page")
        return [*names, "baseline_id"] if titles else names

    def _update_inside_controls(self, workspace: Workspace) -> list[str]:
        """Fill the editors of the Inside mode, and return the names of the rows to show."""
        options = workspace.view.sentence
        models = find_transformers(workspace)
        if not models:
            return []
        if options.inside_mode == "contexts":
            return ["inside_mode", "other_text", "example"]
        if options.inside_mode == "layers":
            return ["inside_mode"]
        model = models.get(options.model_id) or next(iter(models.values()))
        numbers = range(1, len(model.network.blocks) + 1)
        self._panel.editors["layer"].set_choices({number: str(number) for number in numbers})
        return ["inside_mode", "layer"]

    def _select_document(self, number: int) -> None:
        store = self._panel.store
        corpus = store.workspace.corpus
        if corpus is not None:
            document = min(number, corpus.document_count) - 1
            store.update_view(selection={"document": document}, sentence={"text_page": 1})
