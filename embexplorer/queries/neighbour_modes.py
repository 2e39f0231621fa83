"""The query for each mode of the Neighbours panel."""

from collections.abc import Hashable
from dataclasses import dataclass

from embexplorer.analysis.example_queries import select_example_queries
from embexplorer.core.errors import InsufficientText, UserError
from embexplorer.core.messages import Message
from embexplorer.queries.base import Query
from embexplorer.queries.inputs import FINDING_DOCUMENTS, VectorInputs
from embexplorer.queries.neighbours import (
    ArithmeticQuery,
    DocumentNeighboursQuery,
    NeighboursQuery,
    SearchQuery,
    StabilityQuery,
    WordListQuery,
    get_min_count,
)
from embexplorer.queries.ranking import RankingQuery, RankingResult
from embexplorer.workspace.workspace import Workspace

PANEL_ROW_COUNT = 40
PANEL_SEARCH_ROW_COUNT = 100


@dataclass(frozen=True)
class InteractiveRankingQuery(Query[RankingResult]):
    """`query` as the window runs it: an empty ranking is an error, and word completion is prepared."""

    query: RankingQuery

    @property
    def preparation_key(self) -> Hashable:
        """That of the wrapped query."""
        return self.query.preparation_key

    def run(self) -> RankingResult:
        """Run the wrapped query."""
        result = self.query.run()
        if not result.words and not result.documents:
            raise InsufficientText(
                Message("No other word is frequent enough to list. Choose “All words”, or add more text.")
            )
        result.inputs.vectors.vocabulary.word_array  # noqa: B018 - cached here, off the GUI thread
        return result


def build_neighbours_query(
    workspace: Workspace, include_documents: bool = True, show_stability: bool = False
) -> Query[RankingResult]:
    """Build the query that `workspace.view.neighbours` describes.

    Pass `include_documents=False` for a training snapshot, whose document vectors would be discarded at once.
    `show_stability` replaces the selected word's plain neighbours with a StabilityQuery.
    """
    if show_stability:
        return InteractiveRankingQuery(StabilityQuery.from_workspace(workspace))
    return InteractiveRankingQuery(_build_mode_query(workspace, include_documents))


def _build_mode_query(workspace: Workspace, include_documents: bool) -> RankingQuery:
    inputs = VectorInputs.from_workspace(workspace)
    options = workspace.view.neighbours
    selection = workspace.view.selection
    min_count = get_min_count(workspace)
    if options.mode == "analogy":
        if not options.analogy.strip():
            raise _create_analogy_prompt(select_example_queries(workspace.vectors).analogy)
        return ArithmeticQuery(inputs, options.analogy, PANEL_ROW_COUNT, min_count, options.metric)
    if options.mode == "odd":
        return WordListQuery(inputs, options.word_list)
    if options.mode == "documents":
        workspace.require_corpus(FINDING_DOCUMENTS)
        return SearchQuery(inputs, options.search_text, PANEL_SEARCH_ROW_COUNT)
    has_documents = include_documents and inputs.corpus is not None
    if has_documents and not selection.word and selection.document is not None:
        return DocumentNeighboursQuery(inputs, selection.document, PANEL_ROW_COUNT, min_count)
    lists_documents = has_documents and workspace.view.map.show_documents
    return NeighboursQuery(
        inputs, selection.word, PANEL_ROW_COUNT, min_count, lists_documents, options.metric
    )


def _create_analogy_prompt(example: str) -> UserError:
    if not example:
        return InsufficientText(Message("Type a sum of words. This model has too few for an analogy."))
    b, _, a, _, c = example.split()
    return UserError(
        Message(
            "Type a sum of words. “{example}” asks what is to “{c}” as “{b}” is to “{a}”.",
            example=example,
            a=a,
            b=b,
            c=c,
        )
    )
