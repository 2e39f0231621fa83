"""Back, Forward, and a search box for words and documents."""

import itertools

from PySide6.QtWidgets import QFrame

from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import WordEditor, find_completions
from embexplorer.gui.widgets.factories import IconButton
from embexplorer.gui.widgets.layouts import set_row_layout
from embexplorer.gui.widgets.shortcuts import BACK_SHORTCUT, FORWARD_SHORTCUT, format_shortcut

_DOCUMENT_PREFIX = "▪ "  # distinguishes documents from words among the completions
_MAX_SEARCHED_NAMES = 50_000  # keeps a keystroke instant
_MAX_DOCUMENT_COMPLETIONS = 6
_MAX_WORD_COMPLETIONS = 8


class Finder(QFrame):
    """Selects the word or document that the user types, and steps through earlier selections."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._store = services.store
        self._documents_by_completion: dict[str, int] = {}
        self.back_button = IconButton(
            "back",
            Message("Back to the last selection ({keys}).", keys=format_shortcut(BACK_SHORTCUT)),
            self._store.go_back,
        )
        self.forward_button = IconButton(
            "forward",
            Message("Forward again ({keys}).", keys=format_shortcut(FORWARD_SHORTCUT)),
            self._store.go_forward,
        )
        self.search_box = WordEditor(Message("Find (Ctrl+K)"), self._find_completions, width_ems=4)
        describe_widget(
            self.search_box,
            Message("Find a word or document"),
            Message("Find a word or a document, and show it in every panel."),
        )
        self.search_box.edited.connect(self._select_match)
        set_row_layout(self, self.back_button, self.forward_button, (self.search_box, 1), spacing=0)
        self._store.changed.connect(self._on_state_changed)
        self._on_state_changed()

    def _on_state_changed(self) -> None:
        self.back_button.setEnabled(self._store.can_go_back)
        self.forward_button.setEnabled(self._store.can_go_forward)

    def _find_completions(self, text: str) -> list[str]:
        """Return the words that start with `text`, then the documents whose names contain it."""
        workspace = self._store.workspace
        self._documents_by_completion = _find_documents(workspace.corpus, text) if workspace.corpus else {}
        vocabulary = workspace.vectors.vocabulary if workspace.active_model else None
        return [*find_completions(vocabulary, text)[:_MAX_WORD_COMPLETIONS], *self._documents_by_completion]

    def _select_match(self, text: str) -> None:
        """Select the document or word `text`. An unknown word selects the first matching document."""
        text = text.strip()
        model = self._store.workspace.active_model
        is_known_word = model is not None and text in model.vectors
        document = self._documents_by_completion.get(text)
        if document is None and not is_known_word:
            document = next(iter(self._documents_by_completion.values()), None)
        if document is not None:
            selection = {"document": document, "explanation_type": "document"}
            self._store.select(selection, neighbours={"mode": "nearest"})
        elif text:
            self._store.select({"word": text}, neighbours={"mode": "nearest"})
        self._documents_by_completion = {}
        self.search_box.set_value("")


def _find_documents(corpus: Corpus, text: str) -> dict[str, int]:
    """Return, by completion, the index of the first document of each source text named like `text`."""
    substring = text.lower()
    names = corpus.texts.names[:_MAX_SEARCHED_NAMES]
    text_indices = (index for index, name in enumerate(names) if substring in name.lower())
    documents = {}
    for text_index in itertools.islice(text_indices, _MAX_DOCUMENT_COMPLETIONS):
        matches = (corpus.text_indices == text_index).nonzero()[0]
        if len(matches):
            document = int(matches[0])
            documents[_DOCUMENT_PREFIX + corpus.get_document_name(document)] = document
    return documents
