"""The Neighbours panel: nearest words and documents, word arithmetic, the odd one out, and search."""

from embexplorer.analysis.example_queries import select_example_queries
from embexplorer.core.errors import InsufficientText, UserError
from embexplorer.core.explanation import Evidence
from embexplorer.core.messages import Message, PluralMessage, tr
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.panels.pretrained_offer import SmallCorpusOffer, create_pretrained_offer
from embexplorer.gui.panels.stability_button import StabilityButton
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor, WordEditor, find_completions
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.base import Query
from embexplorer.queries.neighbour_modes import build_neighbours_query
from embexplorer.queries.ranking import RankingResult
from embexplorer.storage.tables import Table

_MODE_TOOLTIPS = {
    "nearest": Message("The words and documents nearest to the selected one."),
    "analogy": Message("Add and subtract words, and see what is nearest to the sum."),
    "odd": Message("The similarity of two words, or the odd one out among more."),
    "documents": Message("Find documents by meaning, even those that lack your words."),
}
# For each mode, the name of the option that contains its text input.
_INPUT_NAMES = {"nearest": "word", "analogy": "analogy", "odd": "word_list", "documents": "search_text"}
_MIN_COUNTS = (10, 20, 50, 100, 1000)

_NAME_COLUMN = 0  # the word or the document
_COSINE_COLUMN = 1
_COUNT_COLUMN = 2  # the word's count, or its stability
_COSINE_TOOLTIP = Message("Click to see the arithmetic.")
_COUNT_TOOLTIP = Message("How often the word occurs. Click to see the passages.")
_STABILITY_TOOLTIP = Message(
    "In how many retrainings on resampled text the word is still in this list. Click to see the passages."
)


class NeighboursPanel(Panel[RankingResult]):
    """Displays a ranking of words beside a ranking of documents; either may be empty."""

    panel_id = "neighbours"
    title = Message("Neighbours")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.add_mode_tabs("neighbours", "mode", _MODE_TOOLTIPS)
        min_count_labels = {0: Message("All words")}
        for count in _MIN_COUNTS:
            min_count_labels[count] = PluralMessage("Seen {count:,}+ time", "Seen {count:,}+ times", count)
        word_editor = WordEditor(Message("Type a word"), self._complete_word)
        self.stability_button = StabilityButton(services)
        self.stability_button.stability_changed.connect(self.refresh)
        self.controls.add_widgets(
            self.bind_editor("selection", "word", word_editor, self.select_word),
            self.bind_editor("neighbours", "analogy", TextEditor()),
            self.bind_editor("neighbours", "word_list", TextEditor()),
            self.bind_editor("neighbours", "search_text", TextEditor(Message("What is the document about?"))),
            self.bind_editor("neighbours", "min_count", ChoiceEditor(min_count_labels)),
            self.bind_editor("neighbours", "metric"),
            self.stability_button,
        )

        self.word_table = ResultTable(Message("Nearest words"))
        self.word_table.cell_activated.connect(self._on_word_cell_activated)
        self.document_table = ResultTable(Message("Nearest documents"))
        self.document_table.cell_activated.connect(self._on_document_cell_activated)
        self.document_table.doubleClicked.connect(self._open_selected_document)
        self.body.addWidget(create_row((self.word_table, 4), (self.document_table, 3), spacing=10))
        self.small_corpus_offer = SmallCorpusOffer(services)
        self.column_layout.addWidget(self.small_corpus_offer)
        self.result_hidden.connect(self.small_corpus_offer.hide)

    def update_controls(self, state: State) -> None:
        """Show the controls of the selected mode, and highlight the selected cosine."""
        selected_mode = state.view.neighbours.mode
        for mode, name in _INPUT_NAMES.items():
            self.editors[name].setVisible(mode == selected_mode)
        model = state.workspace.active_model
        has_counts = model is not None and bool(model.vectors.vocabulary.counts[:1].any())
        self.editors["min_count"].setVisible(has_counts and selected_mode in ("nearest", "analogy"))
        self.stability_button.on_state_changed(state)
        has_metric = selected_mode in ("nearest", "analogy") and not self.stability_button.is_stability_shown(
            state
        )
        is_default_metric = state.view.neighbours.metric == "cosine"
        self.editors["metric"].setVisible(has_metric and (self._is_enlarged(state) or not is_default_metric))
        if model is not None and selected_mode in ("analogy", "odd"):
            examples = select_example_queries(model.vectors)
            self.editors["analogy"].setPlaceholderText(examples.analogy or tr("A sum of words"))
            self.editors["word_list"].setPlaceholderText(examples.word_list or tr("A list of words"))
        if self.result is not None and self.has_result:
            self._highlight_selected_cosine(self.result)

    def build_query(self, state: State) -> Query[RankingResult]:
        """Return the selected mode's query. For a training snapshot it omits documents, to be fast."""
        return build_neighbours_query(
            state.displayed_workspace,
            include_documents=state.training_snapshot is None,
            show_stability=self.stability_button.is_stability_shown(state),
        )

    def show_result(self, result: RankingResult) -> None:
        """Fill both tables from `result`, and hide one that is empty."""
        self.word_table.set_table(
            result.to_word_table(),
            formats={_COSINE_COLUMN: ".2f"},
            bar_limits={_COSINE_COLUMN: 1} if result.metric.is_normalised else {},
            column_tooltips={
                _NAME_COLUMN: Message("Click to select this word."),
                _COSINE_COLUMN: _COSINE_TOOLTIP,
                _COUNT_COLUMN: _STABILITY_TOOLTIP if result.stability_labels else _COUNT_TOOLTIP,
            },
        )
        self.document_table.set_table(
            result.to_document_table(),
            formats={_COSINE_COLUMN: ".2f"},
            bar_limits={} if result.words else {_COSINE_COLUMN: 1},
            column_tooltips={
                _NAME_COLUMN: Message("Click to select this document, or double-click to read it."),
                _COSINE_COLUMN: _COSINE_TOOLTIP,
            },
        )
        self.word_table.setVisible(bool(result.words))
        self.document_table.setVisible(bool(result.documents))
        self.show_notes(*result.notes)
        self.small_corpus_offer.update_offer()
        self._highlight_selected_cosine(result)

    def get_table(self) -> Table | None:
        """Return the documents if their table has the focus or there are no words, and else the words."""
        if self.result is None:
            return None
        return self.result.to_table(prefer_documents=self.document_table.hasFocus())

    def apply_suggestion(self, word: str) -> None:
        """Replace the unknown word in the selected mode's input with `word`."""
        options = self.store.state.view.neighbours
        if options.mode == "nearest":
            self.store.select({"word": word})
            return
        name = _INPUT_NAMES[options.mode]
        lookup = self.store.workspace.vectors.lookup
        corrected_text = lookup.replace_unknown_word(options.get_values()[name], word)
        self.store.update_view(neighbours={name: corrected_text})

    def _on_error(self, error: UserError) -> None:
        """Display `error`, and offer pretrained vectors if the corpus lacks the word or is too small."""
        super()._on_error(error)
        state = self.store.state
        options = state.view.neighbours.get_values() | {"word": state.view.selection.word}
        typed_text = options[_INPUT_NAMES[state.view.neighbours.mode]]
        if isinstance(error, InsufficientText) and not state.is_in_lesson:
            self.overlay.set_remedy(create_pretrained_offer(self.services, typed_text))

    def _highlight_selected_cosine(self, result: RankingResult) -> None:
        selection = self.store.state.view.selection
        words = [neighbour.word for neighbour in result.words]
        if selection.explanation_type == "cosine" and selection.context in words:
            self.word_table.select_cell(words.index(selection.context), _COSINE_COLUMN)

    def _complete_word(self, prefix: str) -> list[str]:
        model = self.store.workspace.active_model
        return find_completions(model.vectors.vocabulary if model else None, prefix)

    def _on_word_cell_activated(self, row: int, column: int) -> None:
        """Select the word in `row`, show its passages or explain its cosine, depending on `column`."""
        if self.result is None:
            return
        word = self.result.words[row].word
        if column == _NAME_COLUMN:
            self.store.select({"word": word}, neighbours={"mode": "nearest"})
        elif column == _COUNT_COLUMN:
            self.store.show_passages(Evidence((word,)))
        elif self.result.is_selected_word:
            selected_word = self.store.state.view.selection.word
            selection = {"word": selected_word, "context": word, "explanation_type": "cosine"}
            self.store.select(selection, layout={"is_dock_open": True})
        else:
            self.store.show_explanation(self.result.get_word_query(row))

    def _on_document_cell_activated(self, row: int, column: int) -> None:
        """Select the document in `row` or explain its cosine, depending on `column`."""
        if self.result is None:
            return
        if column == _COSINE_COLUMN:
            self.store.show_explanation(self.result.get_document_query(row))
            return
        # The word stays selected, so that the list does not change under the pointer.
        word = self.store.state.view.selection.word
        document = self.result.documents[row].document
        self.store.select({"word": word, "document": document, "explanation_type": "document"})

    def _open_selected_document(self) -> None:
        document = self.store.state.view.selection.document
        if document is not None:
            self.services.requests.open_reader.emit(self.store.workspace.corpus, document, None)
