"""The explanation of the number that the selection stands for."""

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.queries.base import ExplanationQuery
from embexplorer.queries.cells import CellExplanationQuery
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.probabilities import TokenExplanationQuery
from embexplorer.queries.projection import DocumentCoordinateExplanationQuery, ProjectionInputs
from embexplorer.queries.similarity import NOTHING_TO_EXPLAIN, SimilarityExplanationQuery
from embexplorer.workspace.workspace import Workspace


def build_explanation_query(
    workspace: Workspace, clicked_query: ExplanationQuery | None = None
) -> ExplanationQuery:
    """Return `clicked_query` brought up to date, or else the query for the selection of `workspace`.

    Raises UserError if the selection names no number.
    """
    if clicked_query is not None:
        return clicked_query.update_inputs(workspace)
    token_query = build_token_query(workspace)
    if token_query is not None:
        return token_query
    selection = workspace.view.selection
    if selection.explanation_type == "document" and selection.document is not None:
        projection = ProjectionInputs.from_workspace(workspace)
        return DocumentCoordinateExplanationQuery(projection, selection.document)
    if selection.explanation_type == "cell" and selection.context:
        mode = workspace.view.matrix.mode
        measure = mode if mode in ("counts", "pmi") else "ppmi"
        return CellExplanationQuery(workspace.get_matrix_inputs(), selection.word, selection.context, measure)
    if not selection.word and not selection.context:
        raise UserError(NOTHING_TO_EXPLAIN)
    inputs = VectorInputs.from_workspace(workspace)
    return SimilarityExplanationQuery(
        inputs, selection.word, selection.context, workspace.view.neighbours.metric
    )


def build_token_query(workspace: Workspace) -> TokenExplanationQuery | None:
    """Return the query for the selected token of the sentence, or None if no token is selected."""
    view = workspace.view
    if view.selection.explanation_type != "token" or view.selection.position is None:
        return None
    model = workspace.get_language_model_inputs()
    return TokenExplanationQuery(model, view.sentence.text, view.selection.position)


def get_backoff_chain(explanation: Explanation) -> tuple[Explanation, ...]:
    """Return the probabilities in successively shorter contexts that `explanation` depends on."""
    lower_orders = [part for part in explanation.parts if part.is_probability]
    if len(lower_orders) != 1:
        return ()
    return lower_orders[0], *get_backoff_chain(lower_orders[0])
