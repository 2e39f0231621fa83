"""Queries on word vectors and their matrix."""

from pathlib import Path
from typing import Any

from embexplorer.analysis.cells import Cell
from embexplorer.analysis.documents import DocumentMatch
from embexplorer.analysis.evaluation import Evaluation
from embexplorer.api.notes import warn_about_input
from embexplorer.core.explanation import Explanation
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.queries.cells import CellQuery
from embexplorer.queries.evaluation import EvaluationQuery
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.neighbours import SearchQuery
from embexplorer.queries.similarity import SearchExplanationQuery
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.assembly import assemble_workspace
from embexplorer.workspace.inputs import MatrixInputs


def evaluate(vectors: WordVectors, path: str | Path) -> Evaluation:
    """Score `vectors` on the file of word pairs, analogies or odd-one-out sets at `path`."""
    evaluation = EvaluationQuery(vectors, Path(path).expanduser()).run().evaluation
    warn_about_input(evaluation.notes)
    return evaluation


def search(corpus: Corpus, vectors: WordVectors, query: str, k: int = 10) -> list[DocumentMatch]:
    """Return the `k` documents most similar to `query` under `vectors`, whether or not they contain it."""
    return list(SearchQuery(_create_vector_inputs(corpus, vectors), query, k).run().documents)


def explain_search(corpus: Corpus, vectors: WordVectors, query: str, document: int) -> Explanation:
    """Explain the similarity that `search` gives between `query` and the document at index `document`."""
    return SearchExplanationQuery(
        _create_vector_inputs(corpus, vectors).include_search_words(query), query, document
    ).explain()


def cell(source: Source, word: str, context: str, **settings: Any) -> Cell:
    """Return the matrix cell of `word` and `context`, whose `count`, `pmi` and `ppmi` are explanations.

    `settings` are those of PPMI.
    """
    return CellQuery(MatrixInputs(source, PPMI(**settings)), word, context).run().cell


def _create_vector_inputs(corpus: Corpus, vectors: WordVectors) -> VectorInputs:
    return VectorInputs.from_workspace(assemble_workspace([corpus, vectors]))
