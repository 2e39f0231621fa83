from dataclasses import replace

import pytest
from samples import get_topic_corpus, get_trained_vectors

import embexplorer as ee
from embexplorer.core.errors import UserError
from embexplorer.core.settings import get_specs
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.workspace.loading import fill_default_view
from embexplorer.workspace.metadata_edits import remove_column
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.options.selection import Selection
from embexplorer.workspace.view import OPTION_GROUPS, View
from embexplorer.workspace.workspace import Workspace


def test_models_are_renamed_and_removed():
    workspace = Workspace(get_topic_corpus()).train_and_add_model(ee.PPMI()).train_and_add_model(ee.SVD())
    workspace = workspace.update_view(comparison={"first_model": "PPMI", "second_model": "SVD"})
    workspace = workspace.rename_model(workspace.active_model, " mine ")
    assert [entry.name for entry in workspace.models] == ["PPMI", "mine"]
    assert workspace.active_model is workspace.find_model("mine")
    assert workspace.view.to_json() == {"compared_first": "PPMI", "compared_second": "mine"}
    with pytest.raises(UserError, match="no other model has"):
        workspace.rename_model(workspace.models[0], "mine")
    assert len(workspace.train_and_add_model(ee.SVD()).models) == 3  # a duplicate keeps a user-named model
    assert workspace.remove_model(workspace.models[0]).active_model.name == "mine"
    remaining = workspace.remove_model(workspace.active_model)
    assert remaining.active_model.name == "PPMI"
    assert remaining.remove_model(remaining.active_model).active_model is None


def test_matrix_inputs_depend_only_on_source_and_matrix_settings():
    workspace = Workspace(get_topic_corpus(), method=ee.SVD(window=3, dimensions=5))
    inputs = workspace.get_matrix_inputs()
    assert {inputs} == {replace(workspace, method=ee.SVD(window=3, dimensions=9)).get_matrix_inputs()}
    assert inputs != replace(workspace, method=ee.SVD(window=4)).get_matrix_inputs()
    assert inputs.settings == ee.PPMI(window=3).resolve(get_topic_corpus())


def test_language_model_inputs_change_when_imported_model_is_replaced():
    first, second = (BackoffModel.from_model(ee.NGram().fit(get_topic_corpus())) for _ in range(2))
    workspace = Workspace(get_topic_corpus()).add_language_model("a.arpa", first)
    updated = workspace.add_language_model("a.arpa", second)
    assert list(updated.list_language_models()) == ["ngram", "file:a.arpa"]
    assert workspace.get_language_model_inputs() != updated.get_language_model_inputs()
    assert updated.get_language_model_inputs().build_model() is second


@pytest.mark.parametrize(("model_id", "uses_ngram"), [("ngram", True), ("neural", False), ("mixture", True)])
def test_language_model_inputs_include_ngram_settings_only_if_used(model_id, uses_ngram):
    workspace = Workspace(get_topic_corpus()).add_model(ModelEntry("neural", get_trained_vectors(ee.Neural)))
    workspace = workspace.update_view(sentence={"model_id": model_id})
    changed = replace(workspace, ngram=ee.NGram(order=5))
    distinct_inputs = {workspace.get_language_model_inputs(), changed.get_language_model_inputs()}
    assert len(distinct_inputs) == (2 if uses_ngram else 1)
    assert workspace.language_model().type_id == model_id


def test_view_keys_are_unique():
    keys = [spec.key for options_class in OPTION_GROUPS.values() for spec in get_specs(options_class)]
    assert len(keys) == len(set(keys))


def test_view_round_trips_through_flat_stored_keys():
    data = {"around": "cat", "x": 2, "side": True, "at_least": 5}
    view = View.from_json(data)
    assert (view.selection.anchor_word, view.map.x_dimension, view.neighbours.min_count) == ("cat", 2, 5)
    assert view.to_json() == data
    assert view.apply_json({"x": None, "y": 3}).to_json() == {
        "around": "cat",
        "y": 3,
        "side": True,
        "at_least": 5,
    }
    with pytest.raises(UserError, match="no setting called 'x_dimension'"):
        View.from_json({"x_dimension": 2})


def test_view_update_merges_mapping_and_replaces_options_object():
    view = View.from_json({"word": "cat", "context": "dog"})
    assert view.update_options(selection={"word": "cow"}).selection == Selection(word="cow", context="dog")
    assert view.update_options(selection=Selection(word="cow")).selection == Selection(word="cow")


def test_renaming_a_model_keeps_other_comparison_options_with_its_name():
    workspace = Workspace(get_topic_corpus()).train_and_add_model(ee.PPMI())
    for name in ("models", "mine"):
        workspace = workspace.update_view(comparison={"tab": "models", "patterns": "models"})
        workspace = workspace.rename_model(workspace.active_model, name)
    assert workspace.view.to_json() == {"compare_tab": "models", "patterns": "models"}


def test_example_with_another_source_is_refused():
    with pytest.raises(UserError, match="Open example:john alone"):
        ee.load("example:john", "example:cheese")


def test_default_colour_column_is_not_a_removed_one():
    corpus = ee.Corpus.from_texts(["a", "b", "c", "d"], metadata={"old": "xxyy", "new": "xyxy"})
    assert fill_default_view(remove_column(Workspace(corpus), "old")).view.map.colour_by == "new"
