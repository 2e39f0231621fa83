"""The Compare page's panels: one word's neighbours, the words that differ most, and evaluation scores."""

from pathlib import Path

from embexplorer.core.messages import Message
from embexplorer.gui.pages.page_panel import TablePanel
from embexplorer.gui.panels.panel import ResultT
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import WordEditor, find_completions
from embexplorer.gui.widgets.factories import create_button
from embexplorer.gui.widgets.prompts import choose_file
from embexplorer.queries.base import TableResult
from embexplorer.queries.comparison import DifferingWordsQuery, DifferingWordsResult, NeighbourComparisonQuery
from embexplorer.queries.evaluation import EvaluationComparisonQuery
from embexplorer.queries.model_pair import ModelPair

_COLUMNS_PER_MODEL = 3  # the neighbour, its cosine, and whether the other model lists it too


class ComparisonPanel(TablePanel[ResultT]):
    """A table about the compared models, above notes that summarise it."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.note_label.setObjectName("")  # the notes are the main finding, so they are not muted


class NeighbourComparisonPanel(ComparisonPanel[TableResult]):
    """Lists the selected word's nearest neighbours in both models."""

    panel_id = "compared_neighbours"
    title = Message("Neighbours")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        word_editor = WordEditor(Message("Type a word"), self._complete_word)
        self.header.add_widgets(self.bind_editor("selection", "word", word_editor, self.select_word))

    def build_query(self, state: State) -> NeighbourComparisonQuery:
        """Return the query for the compared models and the selected word."""
        return NeighbourComparisonQuery.from_workspace(state.workspace)

    def show_result(self, result: TableResult) -> None:
        """Display both lists, with a bar for each cosine."""
        tooltip = Message("Click to select this word. Only words that both models know are listed.")
        cosine_columns = (1, 1 + _COLUMNS_PER_MODEL)
        self.result_table.set_table(
            result.table,
            formats=dict.fromkeys(cosine_columns, ".2f"),
            bar_limits=dict.fromkeys(cosine_columns, 1),
            column_tooltips=dict.fromkeys(range(2 * _COLUMNS_PER_MODEL), tooltip),
        )
        self.show_notes(*result.notes)

    def _complete_word(self, prefix: str) -> list[str]:
        model = ModelPair.from_workspace(self.store.workspace).first
        return find_completions(model.vectors.vocabulary if model else None, prefix)

    def activate_cell(self, result: TableResult, row: int, column: int) -> None:
        """Select the neighbour in `row`, of the model that `column` belongs to."""
        self.store.select({"word": result.table.rows[row][column - column % _COLUMNS_PER_MODEL]})


class DifferingWordsPanel(ComparisonPanel[DifferingWordsResult]):
    """Lists the frequent words whose neighbours overlap least between the models."""

    panel_id = "compared_words"
    title = Message("Words that differ most")

    def build_query(self, state: State) -> DifferingWordsQuery:
        """Return the query for the compared models."""
        return DifferingWordsQuery.from_workspace(state.workspace)

    def show_result(self, result: DifferingWordsResult) -> None:
        """Display the words with their overlaps, and with those of the random split if there is one."""
        formats = {1: ".0%"}
        tooltips = {
            0: Message("Click to select this word."),
            1: Message("The share of its nearest neighbours that are the same in A and B."),
        }
        if result.has_baseline:
            formats[2] = ".0%"
            tooltips[2] = Message(
                "The same share between two random parts. If low too, the change may be noise."
            )
        self.result_table.set_table(result.table, formats=formats, column_tooltips=tooltips)
        self.show_notes(*result.notes)

    def activate_cell(self, result: DifferingWordsResult, row: int, column: int) -> None:
        """Select the word in `row`."""
        self.store.select({"word": result.table.rows[row][0]})


class ScoresPanel(ComparisonPanel[TableResult]):
    """Scores both models on an evaluation file that the user chooses."""

    panel_id = "compared_scores"
    title = Message("Scores")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._path: Path | None = None
        self._revision = 0  # part of the query, so that choosing the same file again rereads it
        tooltip = Message("Choose a file of rated word pairs, analogies or odd-one-out sets.")
        self.header.add_widgets(create_button(Message("Evaluation file…"), tooltip, self.choose_file))
        self.result_table.viewport().unsetCursor()  # its cells are not clickable

    def choose_file(self) -> None:
        """Open a dialog that asks for the evaluation file."""
        choose_file(self, Message("Choose an evaluation file"), self._set_path)

    def build_query(self, state: State) -> EvaluationComparisonQuery:
        """Return the query for the compared models and the chosen file."""
        return EvaluationComparisonQuery.from_workspace(state.workspace, self._path, self._revision)

    def show_result(self, result: TableResult) -> None:
        """Display each model's score and coverage."""
        self.result_table.set_table(
            result.table,
            formats={1: ".3f", 2: ".0%"},
            column_tooltips={
                1: Message("Empty if too few questions were answered."),
                2: Message("The share of the questions answered."),
            },
        )
        self.show_notes(*result.notes)

    def _set_path(self, path: str) -> None:
        self._path = Path(path)
        self._revision += 1
        self.refresh()
