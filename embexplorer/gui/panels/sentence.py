"""The Sentence panel: a language model's probabilities, predictions, samples and perplexity."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from embexplorer.core.messages import Message, join_messages, tr, translate
from embexplorer.gui.panels.diagram_links import apply_link, create_diagram
from embexplorer.gui.panels.ngram_controls import MULTI_MODEL_MODES, NGramControls
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.panels.sentence_controls import ModeControls
from embexplorer.gui.panels.sentence_tables import TABLE_PRESENTERS, TablePresenter
from embexplorer.gui.plotting.lazy_chart import LazyLineChart
from embexplorer.gui.plotting.token_chain import TokenChain
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor
from embexplorer.gui.widgets.factories import create_label, create_link
from embexplorer.gui.widgets.layouts import FlowWidget, create_column, create_row, make_shrinkable
from embexplorer.gui.widgets.marked_text import MarkedTextView
from embexplorer.gui.widgets.menus import escape_mnemonics
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.language.tokeniser import END_TOKEN
from embexplorer.queries.base import Query
from embexplorer.queries.diagrams.inside import find_transformers
from embexplorer.queries.diagrams.result import DiagramResult
from embexplorer.queries.marked_text import MarkedTextResult
from embexplorer.queries.scoring import ScoreResult
from embexplorer.queries.sentence import build_sentence_query

_MODE_TOOLTIPS = {
    "score": Message("Each token's probability, and the sentence's."),
    "smoothers": Message("Every smoother on this sentence, side by side."),
    "next": Message("The most probable next tokens, with and without smoothing."),
    "generate": Message("Sentences sampled from the model."),
    "perplexity": Message("Perplexity on held-out text, for every smoother and order."),
    "models": Message("Every language model on the same text, in bits per character."),
    "table": Message("The bigram counts and probabilities, beside the corpus."),
    "network": Message("The layers of Skip-gram, CBOW, the neural model or a transformer, on this sentence."),
    "text": Message(
        "A paragraph or a document, coloured by surprisal or by the difference between two models."
    ),
    "subwords": Message("The corpus's byte-pair merges step by step, and GPT-2's tokens."),
    "inside": Message(
        "A transformer's attention, its prediction at each layer, and a word in two sentences."
    ),
}
_PRIMARY_MODES = ("score", "smoothers", "next", "generate", "perplexity")
_DIAGRAM_MODES = ("table", "network", "inside")
_MARKED_TEXT_MODES = ("generate", "text", "subwords")


class SentencePanel(Panel[Any]):
    """Displays a token chain in the Score mode, and a table or a diagram in the others."""

    panel_id = "sentence"
    title = Message("Sentence")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        # At most one of these two refers to the displayed result, and the other is None.
        self._score_result: ScoreResult | None = None
        self._table_presenter: TablePresenter[Any] | None = None

        self.add_mode_tabs("sentence", "mode", _MODE_TOOLTIPS)
        self.mode_controls = ModeControls(self)
        text_editor = TextEditor(Message("Type a sentence"), is_live=True, width_ems=99)  # fills its row
        self.ngram_controls = NGramControls(services, self)
        self.controls.add_widgets(
            self.bind_editor("sentence", "text", text_editor, self._set_text),
            *self.mode_controls.text_editors,
            self.bind_editor("sentence", "model_id", ChoiceEditor()),
            *self.ngram_controls.widgets,
            *self.mode_controls.widgets,
            self.bind_editor("sentence", "show_conditionals"),
        )
        self._score_page = self._create_score_page()
        self._table_page = self._create_table_page()
        self.body.addWidget(self._score_page)
        self.body.addWidget(self._table_page)
        self.diagram = create_diagram(self.store, Message("Language model diagram"))
        self.body.addWidget(self.diagram)
        self.marked_text = MarkedTextView(Message("Marked text"))
        self.marked_text.link_activated.connect(partial(apply_link, self.store))
        self.side_diagram = create_diagram(self.store, Message("Details of the marked text"))
        self._text_page = create_row((make_shrinkable(self.marked_text), 1), (self.side_diagram, 1))
        self.body.addWidget(self._text_page)

    def update_controls(self, state: State) -> None:
        """Show the controls that the selected mode and model use."""
        mode = state.view.sentence.mode
        has_test_text = mode == "models" and state.workspace.test_text is not None
        model_titles = state.workspace.list_language_models()
        has_document = mode == "text" and state.view.sentence.text_source == "document"
        self.editors["text"].setVisible(
            mode not in ("generate", "perplexity") and not has_test_text and not has_document
        )
        if mode == "inside":
            model_titles = {
                model_id: model_titles[model_id] for model_id in find_transformers(state.workspace)
            }
        self.editors["model_id"].set_choices(model_titles)
        if mode == "network":  # the sidebar chooses among the trained networks
            has_model_choice = bool(state.workspace.imported_language_models)
        else:
            has_model_choice = mode not in (*MULTI_MODEL_MODES, "models", "table", "subwords")
        self.editors["model_id"].setVisible(has_model_choice and len(model_titles) > 1)
        has_conditionals = state.view.sentence.show_conditionals
        is_enlarged = bool(state.view.layout.enlarged)
        self.editors["show_conditionals"].setVisible(mode == "score" and (is_enlarged or has_conditionals))
        is_only_panel = state.view.layout.enlarged == self.panel_id
        self.editors["mode"].set_primary_modes(_MODE_TOOLTIPS if is_only_panel else _PRIMARY_MODES)
        self.token_chain.set_conditionals_visible(has_conditionals)
        self.ngram_controls.show_workspace(state.workspace)
        self.mode_controls.show_workspace(state.workspace)
        if self._score_result is not None and self.has_result:
            self._show_selection(self._score_result)  # selecting another token needs no new query

    def build_query(self, state: State) -> Query[Any]:
        """Return the selected mode's query."""
        return build_sentence_query(state.workspace)

    def show_result(self, result: Any) -> None:
        """Display `result`, which is that of the selected mode's query."""
        self._score_result = None
        self._table_presenter = None
        mode = self.store.state.view.sentence.mode
        if mode == "score":
            self._show_score(result)
        elif mode in _DIAGRAM_MODES:
            self._show_diagram(result)
        elif mode in _MARKED_TEXT_MODES:
            self._show_marked_text(result)
        else:
            self._show_table(TABLE_PRESENTERS[mode](result))

    def get_figure(self) -> QWidget | None:
        """Return the token chain in the Score mode, or else the diagram, or the table with its chart."""
        return super().get_figure() if self._score_result is None else self.token_chain

    def _create_score_page(self) -> QWidget:
        self.token_chain = TokenChain()
        self.token_chain.token_activated.connect(self._select_token)
        self.token_chain.total_activated.connect(self._explain_total)
        # The model's notes scroll with the tokens, because below the body they would hide them.
        self._model_note_label = create_label(role="muted", wrap=True)
        self.sample_link = create_link(
            "", Message("Score this sentence from the corpus."), self._score_sample
        )
        sample_row = make_shrinkable(FlowWidget(self.sample_link))
        content = create_column((self.token_chain, 1), self._model_note_label, sample_row, spacing=2)
        content.setObjectName("overlay")  # for the panel's background colour
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        scroll_area.setWidget(content)
        return scroll_area

    def _create_table_page(self) -> QWidget:
        self.result_table = ResultTable(Message("Language model results"))
        self.result_table.cell_activated.connect(self._on_cell_activated)
        # Additive smoothing reaches the thousands, and would flatten the other lines on a linear axis.
        self.chart = LazyLineChart(Message("Order"), Message("Perplexity"), log_axes="y")
        return create_row((self.result_table, 3), (make_shrinkable(self.chart), 2))

    def _show_score(self, result: ScoreResult) -> None:
        self._score_result = result
        self.body.setCurrentWidget(self._score_page)
        self.show_notes()
        self._show_selection(result)
        if result.sample is not None:
            text = tr("{caption}: {sentence}", caption=result.sample.caption, sentence=result.sample.text)
            self.sample_link.setText(escape_mnemonics(text))
        self.sample_link.setVisible(result.sample is not None)
        self._model_note_label.setText(translate(join_messages(result.notes)))
        self._model_note_label.setVisible(bool(result.notes))

    def _show_selection(self, result: ScoreResult) -> None:
        """Display the tokens of `result`, with the selected position and word highlighted."""
        selection = self.store.state.view.selection
        self.token_chain.set_score(result.score, selection.position, selection.word)

    def _show_table(self, presenter: TablePresenter[Any]) -> None:
        self._table_presenter = presenter
        self.body.setCurrentWidget(self._table_page)
        presenter.fill_table(self.result_table)
        series = presenter.get_series()
        self.chart.setVisible(bool(series))
        self.chart.set_series(series)
        self.show_notes(*presenter.result.notes)

    def _show_diagram(self, result: DiagramResult) -> None:
        self.diagram.set_levels(result.levels)
        self.body.setCurrentWidget(self.diagram)
        self.show_notes(*result.notes)

    def _show_marked_text(self, result: MarkedTextResult) -> None:
        self.marked_text.set_paragraphs(result.paragraphs)
        self.side_diagram.set_levels(result.levels)
        self.side_diagram.setVisible(bool(result.levels))
        self.body.setCurrentWidget(self._text_page)
        self.show_notes(*result.notes)

    def _set_text(self, text: str) -> None:
        """Set the sentence, and deselect the token of the previous one."""
        self.store.update_view(sentence={"text": text}, selection={"position": None})

    def _score_sample(self) -> None:
        if self._score_result is not None and self._score_result.sample is not None:
            self._set_text(self._score_result.sample.text)

    def _select_token(self, position: int) -> None:
        """Select and explain the token at `position`. If it is a word, it becomes the selected word."""
        workspace = self.store.workspace
        token = self.token_chain.score.tokens[position].token
        is_word = self._score_result is not None and self._score_result.unit == "words" and token != END_TOKEN
        word = token if is_word else workspace.view.selection.word
        selection = {"word": word, "position": position, "explanation_type": "token"}
        self.store.select(selection, layout={"is_dock_open": True})

    def _explain_total(self, total_id: str) -> None:
        """Explain the sentence's "probability", "log10" or "perplexity"."""
        if self._score_result is not None:
            self.store.show_explanation(self._score_result.get_total_query(total_id))

    def _on_cell_activated(self, row: int, column: int) -> None:
        if self._table_presenter is not None:
            self._table_presenter.activate_cell(self.store, row, column)
