"""The Sentence panel's tabular modes: how each formats its result, and what a click on a cell does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from embexplorer.core.messages import Message, join_messages
from embexplorer.gui.panels.ngram_controls import NGRAM_EDIT_LABEL
from embexplorer.gui.services.store import Store
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.base import Result, Series
from embexplorer.queries.bits_per_character import BitsPerCharacterResult
from embexplorer.queries.next_words import NextWordsResult
from embexplorer.queries.perplexity import PerplexityTableResult
from embexplorer.queries.scoring import SmootherComparisonResult
from embexplorer.workspace.inputs import NGRAM_MODEL_ID

ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True)
class TablePresenter(Generic[ResultT]):
    """Presents one `result` in the panel's table and chart."""

    result: ResultT

    def fill_table(self, table: ResultTable) -> None:
        """Display the result in `table`."""
        table.set_table(self.result.to_table())

    def get_series(self) -> Sequence[Series]:
        """Return the lines to plot beside the table. Without any, the chart is hidden."""
        return ()

    def activate_cell(self, store: Store, row: int, column: int) -> None:
        """Change `store` for a click on the cell (`row`, `column`)."""
        raise NotImplementedError


class SmootherPresenter(TablePresenter[SmootherComparisonResult]):
    """One row for each smoother: its name, the perplexity, and each token's probability."""

    def fill_table(self, table: ResultTable) -> None:
        """Display the scores, with each token's note as its tooltip."""
        table.set_table(
            self.result.to_table(),
            column_tooltips={0: Message("Click to use this smoother.")},
            cell_tooltips=self.result.cell_notes,
        )

    def activate_cell(self, store: Store, row: int, column: int) -> None:
        """Switch to the smoother in `row` for a click on its name, and otherwise explain the number."""
        if column == 0:
            store.apply_edit(NGRAM_EDIT_LABEL, replace(store.workspace, ngram=self.result.get_settings(row)))
        else:
            store.show_explanation(self.result.get_cell_query(row, column))


class NextWordsPresenter(TablePresenter[NextWordsResult]):
    """One row for each candidate: the word, its probability and, with a corpus, its MLE and count."""

    def fill_table(self, table: ResultTable) -> None:
        """Display the candidates, with bars on one scale for both probabilities."""
        word_tooltips = [Message("Click to add this word to the sentence.")]
        if self.result.position is None:
            word_tooltips.append(Message("Click a token under Score to ask earlier in the sentence."))
        probability_columns = (1,) if self.result.comparison is None else (1, 2)
        table.set_table(
            self.result.to_table(),
            bar_limits=dict.fromkeys(probability_columns, self.result.max_probability),
            column_tooltips={
                0: join_messages(word_tooltips),
                2: Message("Maximum likelihood: the relative frequency, without smoothing."),
            },
        )

    def activate_cell(self, store: Store, row: int, column: int) -> None:
        """Append the word in `row` to the sentence for a click on it, and otherwise explain the number."""
        query = self.result.get_cell_query(row, column)
        if column > 0:
            store.show_explanation(query)
            return
        extended_text = self.result.extend_text(row)
        if extended_text is not None:
            store.select({"word": self.result.words[row].word}, query, sentence={"text": extended_text})


class PerplexityPresenter(TablePresenter[PerplexityTableResult]):
    """One row for each model and order: both, then the perplexity on known words and on all tokens."""

    def fill_table(self, table: ResultTable) -> None:
        """Display the perplexities, with each row keyed to its line's colour in the chart."""
        colours = theme.get_theme().categories
        table.set_table(
            self.result.to_table(),
            formats={2: ",.2f", 3: ",.2f"},
            column_tooltips={
                0: Message("Click to use this model."),
                2: Message("Perplexity on the known words, by which the models are ranked; lower is better."),
                3: Message("Perplexity on all tokens, with <unk>."),
            },
            row_colours=[colours[index % len(colours)] for index in self.result.row_series],
        )

    def get_series(self) -> Sequence[Series]:
        """Return each model's perplexity by order."""
        return self.result.series

    def activate_cell(self, store: Store, row: int, column: int) -> None:
        """Switch to the n-gram model in `row` for a click on its name or order, and otherwise explain."""
        settings = self.result.get_settings(row)
        if column < 2 and settings is not None:
            store.apply_edit(NGRAM_EDIT_LABEL, replace(store.workspace, ngram=settings))
        else:
            store.show_explanation(self.result.get_cell_query(row, column))


class BitsPerCharacterPresenter(TablePresenter[BitsPerCharacterResult]):
    """One row for each language model: its title, its bits per character and its number of tokens."""

    def fill_table(self, table: ResultTable) -> None:
        """Display the models, the best first."""
        table.set_table(
            self.result.to_table(),
            formats={1: ".3f"},
            bar_limits={
                1: max(
                    filter(math.isfinite, (cost.bits_per_character for cost in self.result.costs)), default=1
                )
            },
            column_tooltips={
                0: Message("Click to use this model."),
                1: Message(
                    "Unlike perplexity, this does not depend on how a model cuts the text into tokens."
                ),
            },
        )

    def activate_cell(self, store: Store, row: int, column: int) -> None:
        """Score the sentence with the model in `row` for a click on its title, and otherwise explain."""
        if column == 0:
            inputs = self.result.models[row]
            if inputs.model_id == NGRAM_MODEL_ID and inputs.ngram != store.workspace.ngram:
                store.apply_edit(NGRAM_EDIT_LABEL, replace(store.workspace, ngram=inputs.ngram))
            sentence = {"model_id": inputs.model_id, "mode": "score"}
            store.update_view(sentence=sentence, selection={"position": None})
        else:
            store.show_explanation(self.result.get_row_query(row))


# By the value of `view.sentence.mode`.
TABLE_PRESENTERS: dict[str, type[TablePresenter[Any]]] = {
    "smoothers": SmootherPresenter,
    "next": NextWordsPresenter,
    "perplexity": PerplexityPresenter,
    "models": BitsPerCharacterPresenter,
}
