"""Conversion of a number that was clicked in a panel into a placeholder for a step's text."""

import math
from collections.abc import Callable
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import format_number
from embexplorer.core.messages import Message
from embexplorer.lessons.template import Quantity, Template
from embexplorer.queries.base import ExplanationQuery
from embexplorer.queries.cells import CellExplanationQuery
from embexplorer.queries.matrix_cells import ReconstructionExplanationQuery
from embexplorer.queries.probabilities import (
    ActiveModelTotalExplanationQuery,
    NextTokenExplanationQuery,
    TokenExplanationQuery,
)
from embexplorer.queries.similarity import (
    ArithmeticExplanationQuery,
    MeanSimilarityExplanationQuery,
    SearchExplanationQuery,
    SimilarityExplanationQuery,
)
from embexplorer.workspace.workspace import Workspace


def _quote_cell(query: CellExplanationQuery) -> Quantity:
    return Quantity("count" if query.measure == "counts" else query.measure, (query.word, query.context))


def _quote_rebuilt_cell(query: ReconstructionExplanationQuery) -> Quantity:
    matrix = query.reconstruction.matrix
    return Quantity("rebuilt", (matrix.rows.words[query.row_id], matrix.columns.words[query.column_id]))


_QUANTITY_BUILDERS: dict[type, Callable[[Any], Quantity]] = {
    CellExplanationQuery: _quote_cell,
    ReconstructionExplanationQuery: _quote_rebuilt_cell,
    SimilarityExplanationQuery: lambda query: Quantity("cosine", (query.word, query.other_word)),
    ArithmeticExplanationQuery: lambda query: Quantity("analogy_cosine", (query.word,)),
    MeanSimilarityExplanationQuery: lambda query: Quantity("fit", (query.word,)),
    SearchExplanationQuery: lambda query: Quantity("search_cosine", (str(query.document),)),
    TokenExplanationQuery: lambda query: Quantity("token_p", (str(query.position),)),
    NextTokenExplanationQuery: lambda query: Quantity("next_p", (query.token,)),
    ActiveModelTotalExplanationQuery: lambda query: Quantity(f"sentence_{query.total_id}", ()),
}


def create_placeholder(query: ExplanationQuery, step_workspace: Workspace) -> tuple[str, str]:
    """Return the text to insert for the number of `query`, and a note if that text is a fixed number.

    It is a placeholder only if its quantity has the same value in `step_workspace`.
    """
    value = query.explain().value
    build_quantity = _QUANTITY_BUILDERS.get(type(query))
    if build_quantity is None:
        note = Message("This number has no quantity, so it was inserted as fixed text.")
        return format_number(value, 3), note
    placeholder = f"{{{build_quantity(query)}}}"
    try:
        step_value = Template.parse(placeholder).placeholders[0].quantity.evaluate(step_workspace)
    except UserError:
        step_value = math.nan
    if isinstance(step_value, tuple) or not math.isclose(step_value, value, rel_tol=1e-6):
        note = Message("The step's own view does not give this number, so it was inserted as fixed text.")
        return format_number(value, 3), note
    return placeholder, ""
