"""Queries about one cell of the co-occurrence matrix."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Self

from embexplorer.analysis.cells import Cell
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.queries.base import ExplanationQuery, Provenance, Query, Result
from embexplorer.queries.inputs import get_matrix_provenance
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import MatrixInputs
from embexplorer.workspace.workspace import Workspace


def find_cell(matrix: MatrixInputs, word: str, context: str) -> Cell:
    """Return the cell of `word` and `context`, as typed. Raises UnknownWord if the matrix lacks either."""
    source = matrix.source
    counts = matrix.settings.get_counts(source)
    row_word = source.create_lookup(counts.rows).require_word(word)
    column_word = source.create_lookup(counts.columns).require_word(context)
    return Cell(source, matrix.settings, row_word, column_word)


@dataclass(frozen=True, eq=False)
class CellResult(Result):
    """The count, PMI and PPMI of one cell."""

    cell: Cell

    def to_table(self) -> Table:
        """Return one row for each of the three measures."""
        measures = (self.cell.count, self.cell.pmi, self.cell.ppmi)
        rows = [(measure.label, measure.value) for measure in measures]
        return Table([Message("Quantity"), Message("Value")], rows)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the PPMI, preceded by the count and the PMI unless they are among its parts."""
        if not self.cell.ppmi.parts:
            yield self.cell.count
            yield self.cell.pmi
        yield self.cell.ppmi


@dataclass(frozen=True)
class CellQuery(Query[CellResult]):
    """The cell in the row of `word` and the column of `context`."""

    matrix: MatrixInputs
    word: str
    context: str

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the selected word and context."""
        selection = workspace.view.selection
        return cls(workspace.get_matrix_inputs(), selection.word, selection.context)

    def run(self) -> CellResult:
        """Look up the cell."""
        cell = find_cell(self.matrix, self.word, self.context)
        return CellResult(cell, provenance=get_matrix_provenance(self.matrix))


@dataclass(frozen=True)
class CellExplanationQuery(ExplanationQuery):
    """One `measure` of a cell: "counts", "pmi" or "ppmi"."""

    matrix: MatrixInputs
    word: str
    context: str
    measure: str = "ppmi"

    @property
    def preparation_key(self) -> Hashable:
        """The matrix, which is counted once."""
        return self.matrix

    @property
    def provenance(self) -> Provenance:
        """The source and the matrix's settings."""
        return get_matrix_provenance(self.matrix)

    def explain(self) -> Explanation:
        """Explain the measure."""
        cell = find_cell(self.matrix, self.word, self.context)
        if self.measure == "counts":
            return cell.count
        if self.measure == "pmi":
            return cell.pmi
        return cell.ppmi
