"""The numbers and word lists that a lesson can quote. docs/teaching.md defines each.

A quantity is a function of the workspace and of string arguments. Errors show its parameter names.
The quantities whose value is that of an explanation are in `explanations.py`.
"""

from collections.abc import Callable

import numpy as np

from embexplorer.analysis.layouts import project_on_axes
from embexplorer.analysis.reconstruction import Reconstruction, build_reconstruction
from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.language.comparison import NextWordComparison, compare_next_words
from embexplorer.lessons.model_quantities import count_model_tokens, split_into_subwords
from embexplorer.lessons.validation import parse_count, require_key
from embexplorer.lessons.word2vec_stepper import Word2VecStepper
from embexplorer.queries.base import ExplanationQuery
from embexplorer.queries.cells import find_cell
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.matrix_cells import ReconstructionExplanationQuery, clip_rank
from embexplorer.queries.neighbours import ArithmeticQuery, NeighboursQuery, OddOneOutQuery, SearchQuery
from embexplorer.queries.next_words import NextWordsQuery
from embexplorer.queries.perplexity import KNOWN_PERPLEXITY_COLUMN, PerplexityTableQuery
from embexplorer.queries.probabilities import TokenExplanationQuery, create_ngram_inputs
from embexplorer.queries.scoring import SmootherComparisonQuery
from embexplorer.vectors.cosine import explain_cosine
from embexplorer.vectors.matrix import Matrix
from embexplorer.workspace.workspace import Workspace

Value = float | tuple[str, ...]

ZERO_VECTOR_NOTE = Message("A vector is all zeros, so it has nothing in common with any other.")


# The corpus and its matrix


def _get_count_matrix(workspace: Workspace) -> Matrix:
    inputs = workspace.get_matrix_inputs()
    return inputs.settings.get_counts(inputs.source)


def _compute_sparsity(workspace: Workspace) -> float:
    values = _get_count_matrix(workspace).values
    return 1 - values.nnz / float(np.prod(values.shape))


def _find_top_contexts(workspace: Workspace, word: str, k: str = "1") -> Value:
    inputs = workspace.get_matrix_inputs()
    if workspace.view.matrix.mode == "counts":
        matrix = inputs.settings.get_counts(inputs.source)
    else:
        matrix = inputs.settings.get_ppmi(inputs.source)
    row_id = matrix.rows.ids[inputs.source.create_lookup(matrix.rows).require_word(word)]
    return matrix.columns.get_words(find_top_indices(matrix.values[[row_id]].toarray()[0], parse_count(k)))


# Vectors


def explain_plane_cosine(workspace: Workspace, a: str, b: str) -> Explanation:
    """Explain the cosine of the counts of the words `a` and `b` with the map's two context words."""
    contexts = workspace.view.map.x_word, workspace.view.map.y_word
    matrix = workspace.get_matrix_inputs()
    counts = [[find_cell(matrix, word, context).count.value for context in contexts] for word in (a, b)]
    first, second = np.array(counts)
    if not (first.any() and second.any()):
        return Explanation(f"cos({a}, {b})", 0, note=ZERO_VECTOR_NOTE)
    return explain_cosine(a, first, b, second, Vocabulary(contexts, first + second))


def _find_nearest_words(workspace: Workspace, word: str, k: str = "1") -> Value:
    min_count = workspace.view.neighbours.min_count
    query = NeighboursQuery(VectorInputs.from_workspace(workspace), word, parse_count(k), min_count)
    return tuple(neighbour.word for neighbour in query.run().words)


def _solve_analogy(workspace: Workspace, k: str = "1") -> Value:
    options = workspace.view.neighbours
    inputs = VectorInputs.from_workspace(workspace)
    query = ArithmeticQuery(inputs, options.analogy, parse_count(k), options.min_count)
    return tuple(neighbour.word for neighbour in query.run().words)


def _find_odd_word(workspace: Workspace) -> Value:
    query = OddOneOutQuery(VectorInputs.from_workspace(workspace), workspace.view.neighbours.word_list)
    return (query.run().odd_word,)


def _project_word(workspace: Workspace, word: str) -> float:
    """Return the word's coordinate on the axis from the map's left words to its right words."""
    vectors = workspace.vectors
    projection = project_on_axes(vectors, None, (workspace.view.map.left, workspace.view.map.right, "", ""))
    return float(projection.word_coordinates[vectors.vocabulary.ids[vectors.lookup.require_word(word)], 0])


def _search_documents(workspace: Workspace, k: str = "1") -> Value:
    text = workspace.view.neighbours.search_text
    query = SearchQuery(VectorInputs.from_workspace(workspace), text, parse_count(k))
    return tuple(match.name for match in query.run().documents)


# The SVD


def _get_svd(workspace: Workspace) -> Reconstruction:
    inputs = workspace.get_matrix_inputs()
    return build_reconstruction(inputs.source, workspace.vectors, inputs.settings)


def _get_rank(workspace: Workspace) -> int:
    return clip_rank(_get_svd(workspace), workspace.view.matrix.rank)


def _compute_retained_energy(workspace: Workspace) -> float:
    return float(_get_svd(workspace).factors.energy_fractions[: _get_rank(workspace)].sum())


def _find_cell_ids(matrix: Matrix, row: str, column: str) -> tuple[int, int]:
    row_id = matrix.rows.ids[Lookup(matrix.rows).require_word(row)]
    column_id = matrix.columns.ids[Lookup(matrix.columns).require_word(column)]
    return row_id, column_id


def _get_original_cell(workspace: Workspace, row: str, column: str) -> float:
    matrix = _get_svd(workspace).matrix
    return matrix.get_value(*_find_cell_ids(matrix, row, column))


def build_reconstruction_query(workspace: Workspace, row: str, column: str) -> ExplanationQuery:
    """Return the query for the cell of `row` and `column` at the view's rank."""
    svd = _get_svd(workspace)
    return ReconstructionExplanationQuery(svd, *_find_cell_ids(svd.matrix, row, column), _get_rank(workspace))


def _get_factor_entry(workspace: Workspace, name: str, dimension: str) -> float:
    """Return an entry of U if `name` is a row of the matrix, and otherwise of V."""
    svd = _get_svd(workspace)
    is_row = name in svd.matrix.rows
    labels = svd.matrix.rows if is_row else svd.matrix.columns
    factor = svd.factors.u if is_row else svd.factors.v
    index = labels.ids[Lookup(labels).require_word(name)]
    return float(factor[index, parse_count(dimension, svd.factors.rank) - 1])


# Language models


def _predict_next_words(workspace: Workspace, opening: str, k: str = "1") -> Value:
    query = NextWordsQuery(workspace.get_language_model_inputs(), opening, parse_count(k))
    return tuple(candidate.word for candidate in query.run().words)


def compare_continuations(workspace: Workspace, opening: str) -> NextWordComparison:
    """Return the probabilities of the words after `opening`, with and without smoothing."""
    corpus = workspace.require_corpus(Message("Counting continuations"))
    return compare_next_words(corpus, workspace.ngram, workspace.language_model(), opening)


def find_smoothed_query(workspace: Workspace, smoother: str, word: str) -> ExplanationQuery:
    """Return the query for the probability of `word`, in the view's sentence, under `smoother`."""
    corpus = workspace.require_corpus(Message("Comparing smoothers"))
    text = workspace.view.sentence.text
    scores = SmootherComparisonQuery(corpus, workspace.ngram, text).run().scores
    position = require_key({token.token: index for index, token in enumerate(scores[0].score.tokens)}, word)
    model = require_key({model.settings.smoother.name: model for model, _ in scores}, smoother)
    return TokenExplanationQuery(create_ngram_inputs(corpus, model.settings, None), text, position)


def find_perplexity_query(workspace: Workspace, model: str, order: str = "") -> ExplanationQuery:
    """Return the query for the known-word perplexity of a smoother or "neural", at `order` or its best."""
    result = PerplexityTableQuery.from_workspace(workspace).run()
    rows: dict[str, int] = {}
    for row, entry in enumerate(result.table.ranked_entries):
        if not order or entry.order == parse_count(order):
            rows.setdefault(entry.settings.smoother.name if entry.settings else "neural", row)
    return result.get_cell_query(require_key(rows, model), KNOWN_PERPLEXITY_COLUMN)


def _find_best_model(workspace: Workspace) -> Value:
    return (PerplexityTableQuery.from_workspace(workspace).run().table.ranked_entries[0].title,)


# Word2vec, one example at a time


def _create_stepper(workspace: Workspace) -> Word2VecStepper:
    return Word2VecStepper(workspace.require_corpus(Message("Training")), workspace.method)


def _compute_cosine_after(workspace: Workspace, a: str, b: str, examples: str) -> float:
    stepper = _create_stepper(workspace)
    for _ in range(parse_count(examples, 10_000)):
        stepper.run_step()
    return stepper.get_vectors().similarity(a, b)


VALUE_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "tokens": lambda workspace: workspace.require_corpus(Message("Counting tokens")).token_count,
    "window": lambda workspace: workspace.get_matrix_inputs().settings.window,
    "words": lambda workspace: len(_get_count_matrix(workspace).rows),
    "total": lambda workspace: float(_get_count_matrix(workspace).row_totals.sum()),
    "empty": _compute_sparsity,
    "top_contexts": _find_top_contexts,
    "dimensions": lambda workspace: workspace.vectors.dimensions,
    "nearest": _find_nearest_words,
    "analogy": _solve_analogy,
    "odd_one": _find_odd_word,
    "lean": _project_word,
    "found": _search_documents,
    "rank": _get_rank,
    "cells": lambda workspace: float(np.prod(_get_svd(workspace).matrix.values.shape)),
    "filled": lambda workspace: _get_svd(workspace).matrix.values.nnz,
    "stored": lambda workspace: _get_svd(workspace).count_stored_numbers(_get_rank(workspace)),
    "kept": _compute_retained_energy,
    "original": _get_original_cell,
    "coordinate": _get_factor_entry,
    "order": lambda workspace: workspace.ngram.order,
    "context_length": lambda workspace: workspace.language_model().context_length,
    "vocabulary": lambda workspace: workspace.language_model().tokeniser.size,
    "next": _predict_next_words,
    "context_count": lambda workspace, opening: compare_continuations(workspace, opening).context_count,
    "subwords": lambda workspace, text: tuple(split_into_subwords(workspace, text).tokens),
    "subword_count": lambda workspace, text: len(split_into_subwords(workspace, text).tokens),
    "model_token_count": count_model_tokens,
    "winner": _find_best_model,
    "prediction_before": lambda workspace: _create_stepper(workspace).run_step().predictions[0].before,
    "prediction_after": lambda workspace: _create_stepper(workspace).run_step().predictions[0].after,
    "moved": lambda workspace: _create_stepper(workspace).run_step().changed_count,
    "cosine_after": _compute_cosine_after,
}
