"""The bigram counts and probabilities of a corpus, as tables beside its sentences."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from embexplorer.core.cache import cache_recent
from embexplorer.core.explanation import Explanation, format_number
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.ngram.model import NGram, NGramModel, fit_ngram_model
from embexplorer.language.ngram.smoothers.terms import build_evidence
from embexplorer.queries.base import Provenance, Query
from embexplorer.queries.diagrams.elements import Element, Link, Space, Text, Tile, create_column, create_row
from embexplorer.queries.diagrams.formulas import typeset_equation
from embexplorer.queries.diagrams.result import DiagramResult, link_number
from embexplorer.queries.diagrams.tables import (
    add_heading,
    create_cells,
    create_column_labels,
    create_label,
    create_table,
    format_cell,
    select_indices,
)
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

_MAX_SIZES = (14, 8, 6, 4, 3)  # the rows and columns at each level of detail
_MAX_LINES = 6  # a corpus of more sentences is represented by occurrences of the selected bigram
_MAX_LINE_LENGTH = 9  # in tokens
_SNIPPET_RADIUS = 2  # in tokens


@dataclass(frozen=True)
class BigramDiagramQuery(Query[DiagramResult]):
    """The bigrams among the tokens of `text`. The one that ends at `position`, or in `word`, is selected."""

    corpus: Corpus
    settings: NGram
    held_out: Corpus | None
    text: str
    position: int | None = None
    word: str = ""

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's sentence and selection, and the n-gram settings at order 2."""
        view = workspace.view
        corpus = workspace.require_corpus(Message("A bigram table"))
        settings = workspace.ngram.replace(order=2)
        selection = view.selection
        return cls(
            corpus, settings, workspace.held_out, view.sentence.text, selection.position, selection.word
        )

    @property
    def preparation_key(self) -> Hashable:
        """The inputs of the model, which is fitted once."""
        return self.corpus, self.settings, self.held_out

    def run(self) -> DiagramResult:
        """Lay out the sentences, both tables, and the formula of the selected bigram."""
        model = fit_ngram_model(self.corpus, self.settings, self.held_out)
        tokens = [token.token for token in model.score(self.text).tokens]
        position = self.position
        if position is None or position >= len(tokens):
            position = tokens.index(self.word) if self.word in tokens else min(1, len(tokens) - 1)
        bigrams: list[tuple[int, int]] = []
        for sequence in model.tokeniser.encode(self.text):
            ids = [token.id for token in sequence]
            bigrams += zip([model.tokeniser.start_id, *ids], ids, strict=False)
        tables = [_BigramTables(model, bigrams, position, size) for size in _MAX_SIZES]
        lines = _create_corpus_lines(model, self.corpus, bigrams[position])
        explanation = tables[0].explain_probability(*bigrams[position])
        levels = []
        for table in tables:
            counts, probabilities = table.create_counts(), table.create_probabilities()
            equation = typeset_equation(explanation, has_symbols=len(explanation.parts) <= 3)
            levels.append(
                [
                    create_column(create_row(lines, counts, probabilities, gap=1), equation, gap=0.6),
                    create_column(lines, create_row(counts, probabilities, gap=1), equation, gap=0.6),
                    create_column(
                        create_row(counts, probabilities, gap=1), create_row(lines, equation, gap=2), gap=0.4
                    ),
                ]
            )
        note = Message(
            "Rows are the previous token, and columns the next. The bigrams of the sentence are outlined."
        )
        provenance = Provenance(self.corpus.name, model.title, self.settings)
        return DiagramResult(levels, tables[0].tabulate(), notes=(note,), provenance=provenance)


@dataclass(frozen=True, eq=False)
class _BigramTables:
    """Tables of at most `max_size` rows and columns for a text's `bigrams`, which are pairs of ids."""

    model: NGramModel
    bigrams: Sequence[tuple[int, int]]
    position: int
    max_size: int

    @cached_property
    def row_ids(self) -> list[int]:
        return self._select_ids(0)

    @cached_property
    def column_ids(self) -> list[int]:
        return self._select_ids(1)

    @cached_property
    def counts(self) -> np.ndarray:
        """The count of every token after each row's, shape (rows, |V|)."""
        return np.array([self.model.count_continuations(self._get_history(row)) for row in self.row_ids])

    @cached_property
    def probabilities(self) -> np.ndarray:
        rows = [self.model.compute_distribution(self._get_history(row)) for row in self.row_ids]
        return np.array(rows)[:, self.column_ids]

    def explain_probability(self, first_id: int, second_id: int) -> Explanation:
        return self.model.explain_token(self._get_history(first_id), second_id)

    def create_counts(self) -> Element:
        counts = self.counts[:, self.column_ids]

        def create_link(row: int, column: int) -> Link:
            ids = [self.row_ids[row], self.column_ids[column]]
            return self._link_bigram(row, column, self._link_count(ids, counts[row, column]))

        cells = create_cells(counts, create_link, is_signed=False)
        totals = [
            Tile(Text(format_cell(total), is_bold=True), self._link_count([row_id], total))
            for row_id, total in zip(self.row_ids, self.counts.sum(axis=1), strict=True)
        ]
        table = self._create_table(cells, totals)
        return replace(add_heading(Message("Counts"), table, " "), alignment=(0.5, 0))

    def create_probabilities(self) -> Element:
        def create_link(row: int, column: int) -> Link:
            ids = self.row_ids[row], self.column_ids[column]
            link = link_number(self.probabilities[row, column], self.explain_probability, *ids)
            return self._link_bigram(row, column, link)

        cells = create_cells(
            self.probabilities, create_link, is_signed=False, format_value=_format_probability
        )
        title = self.model.settings.smoother.title
        return replace(
            add_heading(Message("Probabilities"), self._create_table(cells), title), alignment=(0.5, 0)
        )

    def tabulate(self) -> Table:
        spellings = self.model.tokeniser.spellings
        rows = [
            (
                spellings[first],
                spellings[second],
                int(self.counts[i, second]),
                float(self.probabilities[i, j]),
            )
            for i, first in enumerate(self.row_ids)
            for j, second in enumerate(self.column_ids)
        ]
        return Table([Message("Context"), Message("Token"), Message("Count"), Message("Probability")], rows)

    def _select_ids(self, axis: int) -> list[int]:
        """Return the text's ids on `axis` (0 for rows), followed by all other words if they fit."""
        tokeniser = self.model.tokeniser
        ids = list(dict.fromkeys(bigram[axis] for bigram in self.bigrams))
        if tokeniser.size <= self.max_size:
            others = [i for i in range(tokeniser.size) if i not in (tokeniser.end_id, tokeniser.unknown_id)]
            ids = list(dict.fromkeys(ids + others))
        selected_index = ids.index(self.bigrams[self.position][axis])
        return [ids[index] for index in select_indices(len(ids), self.max_size, selected_index)]

    def _get_history(self, token_id: int) -> np.ndarray:
        return np.array(list(dict.fromkeys([self.model.tokeniser.start_id, token_id])), np.int32)

    def _link_count(self, ids: list[int], count: int) -> Link:
        tokeniser = self.model.tokeniser
        label = f"c({' '.join(tokeniser.get_spellings(np.array(ids)))})"
        note = Message("How often it occurs in the corpus.")
        evidence = build_evidence(tokeniser, np.array(ids))
        return link_number(count, Explanation, label, int(count), "", (), note, evidence)

    def _link_bigram(self, row: int, column: int, link: Link) -> Link:
        """Return `link`, which also selects the cell's bigram if the text has it."""
        bigram = self.row_ids[row], self.column_ids[column]
        selection = {"position": self.bigrams.index(bigram)} if bigram in self.bigrams else {}
        return replace(link, selection=selection)

    def _create_table(self, cells: list[list[Element]], totals: Sequence[Element] = ()) -> Element:
        """Label `cells`, outline the text's bigrams, and append any `totals` as a column."""
        tokeniser = self.model.tokeniser
        selected_bigram = self.bigrams[self.position]
        for row, first in enumerate(self.row_ids):
            for column, second in enumerate(self.column_ids):
                if (first, second) in self.bigrams:
                    outline = "warning" if (first, second) == selected_bigram else "text"
                    cells[row][column] = Tile(cells[row][column], outline=outline, padding=(0.05, 0.05))
        row_labels = [create_label(tokeniser.spellings[i], i == selected_bigram[0]) for i in self.row_ids]
        spellings = [tokeniser.spellings[i] for i in self.column_ids]
        labels = create_column_labels(spellings, self.column_ids.index(selected_bigram[1]))
        if len(labels) < tokeniser.size - 1:
            cells = [[*row, Tile(Text("⋯", colour="muted"))] for row in cells]
            labels.append(Space())
        if totals:
            cells = [[*row, total] for row, total in zip(cells, totals, strict=True)]
            labels.append(create_column(Tile(Text(Message("Total"), is_bold=True)), alignment=(0.5, 1)))
        return create_table(cells, row_labels, labels)


def _format_probability(probability: float) -> str:
    """Keep one significant digit of a small `probability`, so that only 0 reads as 0."""
    if 0 < probability < 0.005:
        return format_number(probability, 1).removeprefix("0").replace("e−0", "e−")
    return format_cell(probability)


@cache_recent
def _encode_corpus(model: NGramModel, corpus: Corpus) -> np.ndarray:
    return model.tokeniser.encode_corpus(corpus)


def _create_corpus_lines(model: NGramModel, corpus: Corpus, bigram: tuple[int, int]) -> Element:
    """Return a small corpus in full, or else occurrences of `bigram` or of its first token."""
    tokeniser = model.tokeniser
    stream = _encode_corpus(model, corpus)
    starts = np.flatnonzero(stream == tokeniser.start_id)
    bounds = np.append(starts, len(stream))
    hits = np.flatnonzero((stream[:-1] == bigram[0]) & (stream[1:] == bigram[1]))
    if len(starts) <= _MAX_LINES and np.diff(bounds).max() <= _MAX_LINE_LENGTH:
        ranges = list(zip(starts, bounds[1:], strict=True))
    else:
        centres = (hits if len(hits) else np.flatnonzero(stream == bigram[0]))[: _MAX_LINES - 2]
        ranges = [
            (
                max(centre - _SNIPPET_RADIUS, bounds[index - 1]),
                min(centre + 2 + _SNIPPET_RADIUS, bounds[index]),
            )
            for centre, index in zip(centres, np.searchsorted(starts, centres, "right"), strict=True)
        ]
    lines: list[Element] = []
    for start, stop in ranges:
        words = [
            Text(tokeniser.spellings[stream[i]], colour="warning" if i in hits or i - 1 in hits else "text")
            for i in range(start, stop)
        ]
        lines.append(create_row(*words, gap=0.3, alignment=(0, 0.5)))
    bigram_text = " ".join(tokeniser.get_spellings(np.array(bigram)))
    caption = PluralMessage(
        "“{bigram}” occurs once", "“{bigram}” occurs {count:,} times", len(hits), bigram=bigram_text
    )
    return replace(
        add_heading(Message("Corpus"), create_column(*lines or [Text("")]), caption), alignment=(0.5, 0)
    )
