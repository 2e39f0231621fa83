"""The explanation that each number in a lesson's text opens."""

from collections.abc import Callable

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence, Explanation
from embexplorer.core.messages import Message
from embexplorer.lessons.model_quantities import (
    explain_attention,
    explain_bits,
    split_into_subwords,
    trace_selected_token,
)
from embexplorer.lessons.quantities import (
    ZERO_VECTOR_NOTE,
    build_reconstruction_query,
    compare_continuations,
    explain_plane_cosine,
    find_perplexity_query,
    find_smoothed_query,
)
from embexplorer.lessons.validation import parse_index
from embexplorer.queries.association import AssociationQuery
from embexplorer.queries.base import ExplanationQuery, Provenance
from embexplorer.queries.cells import CellExplanationQuery, find_cell
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.probabilities import (
    NextTokenExplanationQuery,
    TokenExplanationQuery,
    TotalExplanationQuery,
)
from embexplorer.queries.similarity import (
    ArithmeticExplanationQuery,
    MeanSimilarityExplanationQuery,
    SearchExplanationQuery,
    SimilarityExplanationQuery,
)
from embexplorer.queries.stored_explanation import StoredExplanationQuery
from embexplorer.workspace.workspace import Workspace

QueryBuilder = Callable[..., ExplanationQuery]


def wrap_explanation(workspace: Workspace, explanation: Explanation) -> ExplanationQuery:
    """Return the query for `explanation`, which was computed from `workspace`."""
    return StoredExplanationQuery(explanation, Provenance(workspace.name))


def _create_cell_builder(measure: str) -> QueryBuilder:
    return lambda workspace, word, context: CellExplanationQuery(
        workspace.get_matrix_inputs(), word, context, measure
    )


def _create_total_builder(total_id: str) -> QueryBuilder:
    return lambda workspace: TotalExplanationQuery(
        workspace.get_language_model_inputs(), workspace.view.sentence.text, total_id
    )


def _explain_frequency(workspace: Workspace, word: str) -> ExplanationQuery:
    corpus = workspace.require_corpus(Message("Counting a word"))
    word = corpus.create_lookup(corpus.vocabulary).find_word(word) or word
    note = Message("How often the word occurs in the corpus.")
    count = corpus.vocabulary.get_count(word)
    return wrap_explanation(
        workspace, Explanation(f"c({word})", count, note=note, evidence=Evidence((word,)))
    )


def _explain_lift(workspace: Workspace, word: str, context: str) -> ExplanationQuery:
    pmi = find_cell(workspace.get_matrix_inputs(), word, context).pmi
    note = Message("How many times more often the pair occurs than it would by chance.")
    return wrap_explanation(
        workspace, Explanation(f"lift({word}, {context})", 2**pmi.value, "2 ** {0}", (pmi,), note)
    )


def _explain_cosine(workspace: Workspace, a: str, b: str) -> ExplanationQuery:
    if workspace.vectors[a].any() and workspace.vectors[b].any():
        return SimilarityExplanationQuery(VectorInputs.from_workspace(workspace), a, b)
    return wrap_explanation(workspace, Explanation(f"cos({a}, {b})", 0, note=ZERO_VECTOR_NOTE))


def _explain_cosine_part(workspace: Workspace, a: str, b: str, part_index: int) -> ExplanationQuery:
    """Explain the dot product of `a` and `b` (`part_index` 0), or the length of `a` (1)."""
    if workspace.vectors[a].any() and workspace.vectors[b].any():
        return wrap_explanation(workspace, workspace.vectors.explain(a, b).parts[part_index])
    return wrap_explanation(
        workspace, Explanation((f"{a} · {b}", f"‖{a}‖")[part_index], 0, note=ZERO_VECTOR_NOTE)
    )


def _explain_analogy_cosine(workspace: Workspace, word: str) -> ExplanationQuery:
    inputs = VectorInputs.from_workspace(workspace)
    terms = tuple(inputs.vectors.parse_terms(workspace.view.neighbours.analogy))
    return ArithmeticExplanationQuery(inputs, terms, word)


def _explain_fit(workspace: Workspace, word: str) -> ExplanationQuery:
    words = tuple(dict.fromkeys(workspace.vectors.lookup.require_words(workspace.view.neighbours.word_list)))
    if len(words) < 2:
        raise UserError(Message("fit needs at least two words in the view's “group”."))
    return MeanSimilarityExplanationQuery(VectorInputs.from_workspace(workspace), words, word)


def _explain_search_cosine(workspace: Workspace, document: str) -> ExplanationQuery:
    index = parse_index(document, workspace.require_corpus(Message("Searching")).document_count)
    text = workspace.view.neighbours.search_text
    return SearchExplanationQuery(VectorInputs.from_workspace(workspace), text, index)


def _explain_merge_count(workspace: Workspace, index: str) -> ExplanationQuery:
    result = split_into_subwords(workspace, workspace.view.sentence.text)
    return wrap_explanation(workspace, result.explain_merge(parse_index(index, len(result.subwords.merges))))


def _explain_context_cosine(workspace: Workspace, depth: str) -> ExplanationQuery:
    trace = trace_selected_token(workspace)
    other = trace_selected_token(workspace, workspace.view.sentence.other_text)
    return wrap_explanation(workspace, trace.explain_cosine(other, parse_index(depth, len(trace.vectors))))


QUERY_BUILDERS: dict[str, QueryBuilder] = {
    "seen": _explain_frequency,
    "count": _create_cell_builder("counts"),
    "pmi": _create_cell_builder("pmi"),
    "ppmi": _create_cell_builder("ppmi"),
    "lift": _explain_lift,
    "dot": lambda workspace, a, b: _explain_cosine_part(workspace, a, b, 0),
    "length": lambda workspace, word: _explain_cosine_part(workspace, word, word, 1),
    "cosine": _explain_cosine,
    "plane_cosine": lambda workspace, a, b: wrap_explanation(
        workspace, explain_plane_cosine(workspace, a, b)
    ),
    "analogy_cosine": _explain_analogy_cosine,
    "fit": _explain_fit,
    "search_cosine": _explain_search_cosine,
    "rebuilt": build_reconstruction_query,
    "probability": lambda workspace, sentence: TotalExplanationQuery(
        workspace.get_language_model_inputs(), sentence, "probability"
    ),
    "p": lambda workspace, phrase: TokenExplanationQuery(workspace.get_language_model_inputs(), phrase, -2),
    "token_p": lambda workspace, position: TokenExplanationQuery(
        workspace.get_language_model_inputs(), workspace.view.sentence.text, parse_index(position)
    ),
    "next_p": lambda workspace, token: NextTokenExplanationQuery(
        workspace.get_language_model_inputs(), workspace.view.sentence.text, token
    ),
    "sentence_probability": _create_total_builder("probability"),
    "sentence_log10": _create_total_builder("log10"),
    "sentence_perplexity": _create_total_builder("perplexity"),
    "unseen_mass": lambda workspace, opening: wrap_explanation(
        workspace, compare_continuations(workspace, opening).unseen_mass
    ),
    "smoothed": find_smoothed_query,
    "held_out": find_perplexity_query,
    "merge_count": _explain_merge_count,
    "attention": lambda workspace, token: wrap_explanation(workspace, explain_attention(workspace, token)),
    "context_cosine": _explain_context_cosine,
    "bits": lambda workspace, model: wrap_explanation(workspace, explain_bits(workspace, model)),
    "effect_size": lambda workspace: wrap_explanation(
        workspace, AssociationQuery.from_workspace(workspace).run().association.explain_effect_size()
    ),
    "p_value": lambda workspace: wrap_explanation(
        workspace, AssociationQuery.from_workspace(workspace).run().association.explain_p()
    ),
}

# What the numbers without arithmetic of their own mean.
DEFINITIONS: dict[str, Message] = {
    "tokens": Message("The number of tokens in the corpus."),
    "window": Message("The number of words on each side of a word that count as its context."),
    "words": Message("The number of rows of the count matrix: one for each word."),
    "total": Message("The sum of all cells of the count matrix."),
    "empty": Message("The fraction of the count matrix's cells that are 0."),
    "dimensions": Message("The number of values in each word's vector."),
    "lean": Message("The word's coordinate on the axis from the map's left words to its right words."),
    "rank": Message("The number of singular values used to reconstruct the matrix."),
    "cells": Message("The number of rows of the decomposed matrix, times its number of columns."),
    "filled": Message("The number of cells of the decomposed matrix that are not 0."),
    "stored": Message("The number of values in U, Σ and V at this rank: rank × (rows + columns + 1)."),
    "kept": Message("The sum of the squares of the retained singular values, over that of all cells."),
    "original": Message("The cell of the matrix before it is decomposed."),
    "coordinate": Message("An entry of U for a word, or of V for a document."),
    "order": Message("The n of the n-gram model: it predicts a token from the n − 1 before it."),
    "context_length": Message("The number of earlier tokens that the model reads."),
    "vocabulary": Message("The number of distinct tokens that the model can predict."),
    "context_count": Message("How often the n-gram context occurs in the corpus."),
    "subword_count": Message("The number of subwords in the text, after the view's merges."),
    "model_token_count": Message("The number of tokens into which the language model divides the text."),
    "prediction_before": Message("The sigmoid of the first example's dot product, before its update."),
    "prediction_after": Message("The sigmoid of the first example's dot product, after its update."),
    "moved": Message("The number of vectors that the first example's update changes."),
    "cosine_after": Message("The cosine of the two input vectors after this many training examples."),
}
