"""The map command, and `compute_map`."""

import pytest

import embexplorer as ee

pytestmark = pytest.mark.usefixtures("sample_directory")


@pytest.mark.parametrize("layout", ["svd", "tsne", "umap"])
def test_command_and_api_give_the_same_coordinates(run_cli, layout):
    output = run_cli("map", "topics.csv", "--layout", layout)
    expected = ee.compute_map(ee.SVD().fit(ee.load("topics.csv")), layout=layout).words
    assert {entry["word"]: (entry["x"], entry["y"]) for entry in output["words"]} == expected
    assert "cow" in expected and not output["documents"]


def test_umap_of_documents_reports_its_recall(run_cli):
    output = run_cli("map", "topics.csv", "--layout", "umap", "--points", "documents", "--explain")
    assert not output["words"] and [entry["document"] for entry in output["documents"]] == list(range(30))
    assert output["explanations"][0]["value"] == output["recall"]["documents"] > 0.5
    assert "true neighbours" in output["notes"][-1]


def test_invalid_arguments_are_named(run_cli_error):
    assert "got 'both'" in run_cli_error("map", "topics.csv", "--layout", "tsne", "--points", "both")
    assert "-1" in run_cli_error("map", "topics.csv", "--map-seed", "-1")
    corpus = ee.load("topics.csv")
    vectors = ee.SVD().fit(corpus)
    with pytest.raises(ee.UserError, match="got 'pca'"):
        ee.compute_map(vectors, layout="pca")
    with pytest.raises(ee.UserError, match="needs a corpus"):
        ee.compute_map(vectors, layout="umap", points="documents")
    with pytest.raises(ee.UserError, match="must be word vectors"):
        ee.compute_map(corpus)
