"""Every explanation's value equals the displayed value, and its formula recomputes it from its parts."""

import copy
from dataclasses import replace

import pytest
from checks import assert_recomputes
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import get_topic_corpus, get_trained_vectors

import embexplorer as ee
from embexplorer.analysis import cells
from embexplorer.analysis.documents import get_document_vectors
from embexplorer.analysis.layouts import project_by_svd, project_on_axes
from embexplorer.analysis.shared_contexts import explain_shared_contexts
from embexplorer.corpus.concordance import find_cooccurrences
from embexplorer.queries.cells import CellQuery
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.similarity import SimilarityExplanationQuery
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace

words = st.sampled_from(get_topic_corpus().vocabulary.words)
ppmi_methods = st.builds(
    ee.PPMI,
    window=st.integers(1, 4),
    distance_weighting=st.sampled_from(["none", "harmonic", "linear"]),
    alpha=st.sampled_from([0.75, 1]),
    pmi_add=st.sampled_from([0, 0.5]),
    pmi_threshold=st.sampled_from([0, 4]),
)


def assert_explains(explanation, expected):
    assert explanation.value == pytest.approx(expected, abs=1e-4)
    assert_recomputes(explanation, 1e-3)


@given(ppmi_methods, words, words)
def test_cell_explanations_match_matrices(method, word, context):
    corpus = get_topic_corpus()
    cell = ee.cell(corpus, word, context, **method.get_values())
    vectors = method.fit(corpus)
    indices = vectors.vocabulary.ids[word], vectors.vocabulary.ids[context]
    assert_explains(cell.count, method.get_counts(corpus).get_value(*indices))
    assert_explains(cell.ppmi, vectors.matrix[indices])
    assert_recomputes(cell.ppmi)


@pytest.mark.parametrize("method_class", METHODS)
@settings(max_examples=10)
@given(words, words, st.integers(0, 29), st.integers(0, 1))
def test_similarity_and_coordinate_explanations_match_results(method_class, a, b, document, axis):
    corpus = get_topic_corpus()
    vectors = get_trained_vectors(method_class)
    workspace = Workspace(corpus).add_model(ModelEntry("model", vectors))
    similarity = SimilarityExplanationQuery(VectorInputs.from_workspace(workspace), a, b).explain()
    assert_explains(similarity, dict(vectors.neighbours(a, 0)).get(b, 1))
    assert_recomputes(CellQuery(workspace.get_matrix_inputs(), a, b).run().cell.ppmi)

    documents = get_document_vectors(corpus, vectors)
    match = documents.search(f"{a} {b}", 0)[document]
    assert_explains(documents.explain_search(f"{a} {b}", match.document), match.similarity)
    match = documents.find_similar(document)[0]
    assert_explains(documents.explain_similarity(document, match.document), match.similarity)

    for projection in (
        project_by_svd(vectors, documents, 1, 3),
        project_on_axes(vectors, documents, ["cow", "ship", "loan", "hay"]),
    ):
        if len(projection.document_coordinates):
            explanation = projection.explain_coordinate(documents, document, axis)
            assert_explains(explanation, projection.document_coordinates[document, axis])


def test_shared_contexts_search_corpus_only_when_expanded(monkeypatch):
    searches = []

    def record_search(*arguments):
        searches.append(arguments)
        return find_cooccurrences(*arguments)

    monkeypatch.setattr(cells, "find_cooccurrences", record_search)
    corpus = get_topic_corpus()
    items = explain_shared_contexts(corpus, ee.PPMI().resolve(corpus), "cow", "hay")[0].items
    assert not searches
    assert items[0].parts[0].label == f"PMI(cow, {items[0].label})"
    assert len(searches) == 1
    for item in items:
        expected = replace(ee.cell(corpus, "cow", item.label).ppmi, label=item.label)
        assert expected == item == copy.deepcopy(item)


def test_document_without_known_words_has_no_cosine():
    corpus = ee.Corpus.from_texts(["cow hay cow barn", "hay barn cow", "ship"])
    vectors = ee.Counts(min_count=2).fit(corpus)
    with pytest.raises(ee.UserError, match="undefined"):
        ee.explain_search(corpus, vectors, "cow", 2)
    with pytest.raises(ee.UserError, match="undefined"):
        get_document_vectors(corpus, vectors).find_nearest_words(2)
