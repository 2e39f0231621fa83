"""Queries on a corpus's text."""

from typing import Any

from embexplorer.analysis.phrases import PhraseSettings
from embexplorer.core.arrays import create_limit_slice
from embexplorer.core.explanation import Evidence
from embexplorer.corpus.concordance import Passage
from embexplorer.corpus.concordance_order import sort_concordance
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.queries.collocations import CollocationsQuery, CollocationsResult, create_node
from embexplorer.queries.evidence import find_passages
from embexplorer.queries.phrases import PhrasesQuery, PhrasesResult
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.workspace.inputs import MatrixInputs
from embexplorer.workspace.phrase_edits import FINDING_PHRASES


def passages(
    corpus: Corpus, words: str, near: str = "", k: int = 0, *, sort: str = "", **settings: Any
) -> list[Passage]:
    """Return the first `k` passages (0 for all) that match the pattern `words`.

    With `near`, return the co-occurrences of two words that `cell` counts with the same `settings`.
    `sort` is "left", "right", "hit" or a metadata column.
    """
    evidence = Evidence((words, near), is_cooccurrence=True) if near else Evidence((words,), is_pattern=True)
    concordance = sort_concordance(find_passages(MatrixInputs(corpus, PPMI(**settings)), evidence), sort)
    return [concordance.get_passage(hit) for hit in range(len(concordance))[create_limit_slice(k)]]


def find_phrases(corpus: Corpus, k: int = 0, **settings: Any) -> PhrasesResult:
    """Return, in `phrases`, the first `k` phrases (0 for all) of `corpus` by NPMI.

    `settings` are `min_phrase_count` and `min_npmi`. The result's `spellings` suit `Reading.phrases`.
    """
    return PhrasesQuery(corpus.require_corpus(FINDING_PHRASES), PhraseSettings(**settings), k).run()


def find_collocations(
    source: Source, word: str, k: int = 0, *, sort: str = "log_dice", **settings: Any
) -> CollocationsResult:
    """Return, in `collocates`, the first `k` words (0 for all) that occur near the word or pattern `word`.

    `sort` is "log_dice", "pmi", "log_likelihood", "t_score" or "count". `settings` are those of PPMI.
    """
    matrix = MatrixInputs(source, PPMI(**settings))
    return CollocationsQuery(matrix, create_node(matrix, word), sort, k).run()
