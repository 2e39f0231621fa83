"""Projects in format 2 open whole, give their recorded answers, and survive saving in the current format."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from recorded_results import assert_contains, describe_workspace

import embexplorer as ee
from embexplorer.storage.project.container import read_container
from embexplorer.storage.project.migrations import migrate_tree
from embexplorer.workspace.project import FORMAT_NAME, serialise_workspace

PROJECT_DIRECTORY = Path(__file__).parent / "format-2"
ANSWERS = json.loads((PROJECT_DIRECTORY / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def empty_model_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))


def assert_tree_is_retained(actual, stored):
    """Assert that `actual` has exactly every value and array of `stored`. It may have further keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_tree_is_retained(actual[key], value)
    elif isinstance(stored, list):
        for actual_item, stored_item in zip(actual, stored, strict=True):
            assert_tree_is_retained(actual_item, stored_item)
    else:
        np.testing.assert_array_equal(actual, stored)


@pytest.mark.parametrize("name", ANSWERS)
def test_answers_are_unchanged_after_opening_and_after_saving_again(name, tmp_path):
    directory = shutil.copytree(PROJECT_DIRECTORY, tmp_path / "projects")
    workspace = ee.load_project(directory / name)
    assert_contains(describe_workspace(workspace), ANSWERS[name])
    ee.save(directory / "copy.embx", workspace)
    assert_contains(describe_workspace(ee.load_project(directory / "copy.embx")), ANSWERS[name])


@pytest.mark.parametrize("name", ANSWERS)
def test_every_stored_value_is_restored(name):
    stored_tree = migrate_tree(read_container(PROJECT_DIRECTORY / name, FORMAT_NAME, 2))
    del stored_tree["format"], stored_tree["version"]  # the container adds them
    assert_tree_is_retained(serialise_workspace(ee.load_project(PROJECT_DIRECTORY / name)), stored_tree)


def test_references_survive_without_their_models(tmp_path):
    workspace = ee.load_project(shutil.copy(PROJECT_DIRECTORY / "pretrained.embx", tmp_path))
    ee.save(tmp_path / "copy.embx", workspace)
    missing_models = ee.load_project(tmp_path / "copy.embx").missing_models
    assert {model.reference.name for model in missing_models} == {"static", "gpt2", "potion-base-8M"}
