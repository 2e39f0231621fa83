"""The query for each mode of the Sentence panel."""

from collections.abc import Callable

from embexplorer.queries.base import Query, Result
from embexplorer.queries.bits_per_character import ModelComparisonQuery
from embexplorer.queries.diagrams.bigrams import BigramDiagramQuery
from embexplorer.queries.diagrams.inside import InsideQuery
from embexplorer.queries.diagrams.network import NetworkDiagramQuery
from embexplorer.queries.merge_steps import MergeStepQuery
from embexplorer.queries.next_words import NextWordsQuery
from embexplorer.queries.perplexity import PerplexityTableQuery
from embexplorer.queries.sampling import SamplingQuery
from embexplorer.queries.scoring import ScoreQuery, SmootherComparisonQuery
from embexplorer.queries.surprisal import SurprisalQuery
from embexplorer.workspace.workspace import Workspace

_QUERY_BUILDERS: dict[str, Callable[[Workspace], Query[Result]]] = {
    "score": ScoreQuery.from_workspace,
    "smoothers": SmootherComparisonQuery.from_workspace,
    "next": NextWordsQuery.from_workspace,
    "generate": SamplingQuery.from_workspace,
    "perplexity": PerplexityTableQuery.from_workspace,
    "models": ModelComparisonQuery.from_workspace,
    "table": BigramDiagramQuery.from_workspace,
    "network": NetworkDiagramQuery.from_workspace,
    "text": SurprisalQuery.from_workspace,
    "subwords": MergeStepQuery.from_workspace,
    "inside": InsideQuery.from_workspace,
}


def build_sentence_query(workspace: Workspace) -> Query[Result]:
    """Build the query that `workspace.view.sentence.mode` names."""
    return _QUERY_BUILDERS[workspace.view.sentence.mode](workspace)
