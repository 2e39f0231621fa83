"""Results after the documents have been filtered, or their metadata edited, since a model was trained."""

import numpy as np
import pytest
from samples import generate_topic_texts

import embexplorer as ee
from embexplorer.analysis.documents import get_document_vectors
from embexplorer.core.explanation import Evidence
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.map import MapQuery
from embexplorer.queries.neighbours import SearchQuery
from embexplorer.queries.passages import PassagesQuery
from embexplorer.workspace.metadata_edits import set_metadata_column


@pytest.fixture
def corpus():
    metadata = {"year": range(1900, 1930), "topic": ["farm", "sea", "bank"] * 10}
    return ee.Corpus.from_texts(generate_topic_texts(), metadata=metadata)


@pytest.fixture
def workspace(corpus):
    return ee.Workspace.from_source(corpus).train_and_add_model(ee.LSA())


def test_map_colours_follow_edited_column(workspace):
    workspace = workspace.update_view(map={"show_documents": True, "colour_by": "topic"})
    assert MapQuery.from_workspace(workspace).run().scene.colouring.legend == ("bank", "farm", "sea")
    edited = set_metadata_column(workspace, "topic", ["even", "odd"] * 15)
    colouring = MapQuery.from_workspace(edited).run().scene.colouring
    assert colouring.legend == ("even", "odd")
    assert colouring.codes.tolist() == [0, 1] * 15


def test_subword_passages_follow_edited_column(workspace):
    def list_topics(workspace):
        query = PassagesQuery.from_workspace(workspace, Evidence(("c", "o"), merge_count=0))
        return {row[-1] for row in query.run().to_table().rows}

    assert list_topics(workspace) == {"farm", "bank"}
    assert list_topics(set_metadata_column(workspace, "topic", ["all"] * 30)) == {"all"}


@pytest.mark.parametrize("weighting", ["tfidf", "counts"])
@pytest.mark.parametrize("rule", ["topic != farm", "year < 1917"])
def test_lsa_searches_part_of_its_training_corpus(corpus, weighting, rule):
    workspace = ee.Workspace.from_source(corpus).train_and_add_model(
        ee.LSA(weighting=weighting, dimensions=4)
    )
    workspace = workspace.set_filter(DocumentFilter(rules=(rule,)))
    inputs = VectorInputs.from_workspace(workspace)
    assert inputs.vectors.is_trained_on(corpus)
    for word, topic in (("cow", "farm"), ("ship", "sea"), ("loan", "bank")):
        if word in inputs.corpus.vocabulary:
            matches = SearchQuery(inputs, word, 5).run().documents
            assert {inputs.corpus.document_metadata(match.document)["topic"] for match in matches} == {topic}


def test_lsa_gives_a_document_the_same_vector_in_any_part(corpus):
    vectors = ee.LSA(weighting="counts", dimensions=4).fit(corpus)
    mask = np.arange(30) % 3 > 0
    expected = get_document_vectors(corpus, vectors).matrix[mask]
    assert get_document_vectors(corpus.select_part(mask), vectors).matrix == pytest.approx(expected, abs=1e-5)
