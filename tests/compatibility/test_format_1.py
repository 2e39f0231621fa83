"""Projects in format 1 open whole, and survive saving in the current format."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import embexplorer as ee
from embexplorer.workspace.splitting import find_control_pair

PROJECT_DIRECTORY = Path(__file__).parent / "format-1"


def read_stored_array(archive, entry):
    return np.frombuffer(archive.read(entry["$array"]), entry["type"]).reshape(entry["shape"])


@pytest.fixture(params=["opened", "saved again"])
def open_fixture(request, tmp_path):
    def open_project(name):
        workspace = ee.load_project(PROJECT_DIRECTORY / f"{name}.embx")
        if request.param == "opened":
            return workspace
        ee.save(tmp_path / "copy.embx", workspace)
        return ee.load_project(tmp_path / "copy.embx")

    return open_project


@pytest.mark.parametrize("name", ["learned", "neural", "count-table", "chinese", "parts", "arpa"])
def test_every_model_and_setting_is_restored(open_fixture, name):
    workspace = open_fixture(name)
    with zipfile.ZipFile(PROJECT_DIRECTORY / f"{name}.embx") as archive:
        index = json.loads(archive.read("index.json"))
        assert index["version"] == 1
        for model, stored in zip(workspace.models, index["models"], strict=True):
            assert (model.name, model.is_user_named) == (stored["name"], stored["named"])
            assert list(model.vectors.vocabulary.words) == stored["vectors"]["words"]
            matrix = stored["vectors"]["matrix"]
            if model.vectors.is_sparse:
                assert np.array_equal(model.vectors.matrix.data, read_stored_array(archive, matrix["values"]))
            else:
                assert np.array_equal(model.vectors.matrix, read_stored_array(archive, matrix))
    assert workspace.active_model is workspace.models[index["model"]]
    assert workspace.method.to_json().items() >= index["method"].items()
    assert workspace.ngram.to_json().items() >= index["ngram"].items()
    view = json.loads(json.dumps(workspace.view.to_json()))
    assert all(view[key] == value for key, value in index["view"].items() if key != "predictor")


def test_split_keeps_its_parts_and_random_controls(open_fixture):
    workspace = open_fixture("parts")
    _, first, second, *controls = workspace.models
    assert (first.part.document_count, second.part.document_count) == (12, 12)
    assert find_control_pair(workspace, first, second) == tuple(controls)


def test_neural_project_keeps_its_mixture_and_evaluation_texts(open_fixture):
    workspace = open_fixture("neural")
    assert isinstance(workspace.language_model(), ee.Mixture)
    assert workspace.held_out.token_count == workspace.test_text.token_count == 12


def test_imported_arpa_model_stays_selected(open_fixture):
    workspace = open_fixture("arpa")
    expected = ee.NGram(order=3, smoother=ee.Katz()).fit(workspace.opened).score("the cow eats hay").log10
    assert workspace.language_model_id == "file:farm.arpa"
    assert workspace.language_model().score("the cow eats hay").log10 == pytest.approx(expected, abs=1e-5)


def test_chinese_project_tokenises_queries_as_its_corpus(open_fixture):
    score = open_fixture("chinese").language_model().score("我的貓喜歡睡覺")
    assert [token.token for token in score.tokens] == ["我的貓", "喜歡", "睡覺", "</s>"]
