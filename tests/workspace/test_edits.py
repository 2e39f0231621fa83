from dataclasses import replace

import pytest
from samples import create_vectors, get_topic_corpus

import embexplorer as ee
from embexplorer.core.errors import UserError
from embexplorer.workspace.edits import (
    TYPED_TEXT_NAME,
    get_typed_corpus,
    open_typed_text,
    override_reading,
    replace_table,
    resolve_method_choice,
    retokenise_workspace,
    switch_method,
    switch_smoother,
)
from embexplorer.workspace.import_checks import find_import_warning, has_source_files, reread_texts
from embexplorer.workspace.loading import open_workspace
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.view import View
from embexplorer.workspace.workspace import Workspace


@pytest.fixture
def pets_workspace():
    workspace = Workspace(
        ee.Corpus.from_texts(["The cat sleeps.", "The dog sleeps."]),
        held_out=ee.Corpus.from_texts("The cat eats."),
        view=View.from_json({"word": "cat", "document": 1, "rows": "dog", "x_word": "the", "y_word": "dog"}),
        window_layout={"tab": 2},
    )
    imported = ModelEntry("imported", create_vectors("ab", [[1, 0], [0, 1]]))
    return workspace.add_model(imported).train_and_add_model(ee.PPMI())


def test_switching_method_keeps_shared_settings():
    workspace = Workspace(get_topic_corpus(), method=ee.SVD(window=3, dimensions=5))
    assert switch_method(workspace, ee.PPMI).method == ee.PPMI(window=3)
    assert resolve_method_choice(workspace, "ppmi") == ee.PPMI(window=3)


def test_method_choice_prefers_settings_of_trained_model():
    workspace = Workspace(get_topic_corpus()).train_and_add_model(ee.PPMI(window=2))
    workspace = workspace.train_and_add_model(ee.SVD(window=3))
    assert resolve_method_choice(workspace, "ppmi") == workspace.models[0].vectors.method
    assert resolve_method_choice(workspace, None) == workspace.vectors.method


def test_switching_smoother_keeps_other_ngram_settings():
    workspace = Workspace(get_topic_corpus(), ngram=ee.NGram(order=2, smoother=ee.KneserNey(discount=0.5)))
    assert switch_smoother(workspace, ee.WittenBell).ngram == ee.NGram(order=2, smoother=ee.WittenBell())
    assert switch_smoother(workspace, ee.KneserNey).ngram == workspace.ngram


def test_retokenising_removes_trained_models_and_unknown_words(pets_workspace):
    reading = ee.Reading(stop_words=["the"])
    workspace = retokenise_workspace(pets_workspace, reading)
    assert workspace.corpus.reading == workspace.held_out.reading
    assert workspace.corpus.unresolved_reading == reading
    assert [entry.name for entry in workspace.models] == ["imported"]
    assert (workspace.active_model, workspace.method) == (None, ee.PPMI())
    assert workspace.view.to_json() == {"word": "cat", "rows": "dog"}


def test_reading_override_retokenises_and_keeps_window_layout(pets_workspace):
    assert override_reading(pets_workspace, {}) is pets_workspace
    workspace = override_reading(pets_workspace, {"keep_case": True})
    assert "The" in workspace.corpus.vocabulary
    assert "The" in workspace.held_out.vocabulary
    assert workspace.window_layout == {"tab": 2}
    with pytest.raises(UserError, match="open the files"):
        override_reading(pets_workspace, {"encoding": "latin-1"})


def test_edited_table_has_no_origin_and_keeps_known_labels():
    workspace = open_workspace(["example:cheese"])
    edited = replace_table(workspace, replace(workspace.opened, name="edited"))
    assert (edited.origin, edited.name, edited.view) == ((), "edited", workspace.view)


def test_editing_typed_text_keeps_settings_and_clears_stale_sentence():
    workspace = open_typed_text(Workspace(), "The cat sleeps.")
    workspace = replace(workspace, method=ee.PPMI()).update_view(sentence={"text": "the cat"})
    extended = open_typed_text(workspace, "The cat sleeps. The dog barks.")
    assert (extended.method, extended.view.sentence.text) == (ee.PPMI(), "the cat")
    assert open_typed_text(workspace, "The dog barks.").view.sentence.text == ""


def test_typed_text_is_identified_by_marker_not_name():
    assert get_typed_corpus(Workspace(ee.Corpus.from_texts("A cat.", name=TYPED_TEXT_NAME))) is None
    workspace = retokenise_workspace(open_typed_text(Workspace(), "A cat."), ee.Reading(keep_case=True))
    assert get_typed_corpus(workspace) is workspace.opened


def test_ambiguous_text_column_gives_warning_and_can_be_reread(tmp_path):
    path = tmp_path / "questions.csv"
    rows = [
        f"why does cat number {index} sleep all day,because it hunts {index} mice at night"
        for index in range(5)
    ]
    path.write_text("\n".join(["first,second", *rows]))
    workspace = open_workspace([path])
    assert "could be too" in find_import_warning(workspace.opened)
    assert has_source_files(workspace)
    assert reread_texts(workspace.origin, None, "second", None).data.startswith(b"because")
    path.unlink()
    assert not has_source_files(workspace)


def test_short_text_in_legacy_encoding_gives_warning(tmp_path):
    path = tmp_path / "short.txt"
    path.write_bytes("Un café très chaud.".encode("latin-1"))
    assert "is a guess" in find_import_warning(open_workspace([path]).opened)
    assert find_import_warning(get_topic_corpus()) is None
