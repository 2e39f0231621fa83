import sys
import types

import pytest
from samples import TWENTY_SENTENCES, get_topic_corpus, get_trained_vectors

import embexplorer as ee
from embexplorer.core.errors import UserError
from embexplorer.gui import system
from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.workspace.assembly import assemble_workspace
from embexplorer.workspace.methods import METHODS


def test_api_exports_every_method_and_smoother():
    assert all(getattr(ee, cls.__name__) is cls for cls in (*METHODS, *SMOOTHERS))
    assert "SkipGram" in dir(ee)
    assert not hasattr(ee, "Path")


def test_saved_items_load_as_their_own_types(tmp_path):
    vectors = get_trained_vectors(ee.SVD)
    model = ee.NGram(order=2).fit(get_topic_corpus())
    ee.save(tmp_path / "v.bin", vectors)
    ee.save(tmp_path / "m.arpa", model)
    ee.save(tmp_path / "p.embx", get_topic_corpus(), vectors, model)
    assert ee.load(tmp_path / "v.bin")["cow"] == pytest.approx(vectors["cow"], rel=1e-6)
    expected_log10 = model.score("cow").log10
    assert ee.load(tmp_path / "m.arpa").score("cow").log10 == pytest.approx(expected_log10, abs=1e-5)
    project = ee.load(tmp_path / "p.embx")
    assert (project.vectors.method, project.ngram) == (vectors.method, model.settings)


@pytest.mark.parametrize("method_class", [ee.PPMI, ee.LSA])
def test_vectors_of_other_corpus_are_added_as_imported(tmp_path, method_class):
    other_corpus = ee.Corpus.from_texts([TWENTY_SENTENCES, "A ship has a mast.", "My cow eats hay."])
    vectors = get_trained_vectors(method_class)
    assert ee.search(other_corpus, vectors, "anchor", k=1)[0].document == 1
    ee.save(tmp_path / "p.embx", other_corpus, vectors)
    assert ee.load(tmp_path / "p.embx").vectors.similarity("cow", "hay") == vectors.similarity("cow", "hay")


def test_language_model_is_added_and_selected():
    corpus = get_topic_corpus()
    ngram_model = ee.NGram(order=2).fit(corpus)
    neural_model = get_trained_vectors(ee.Neural).language_model
    assert assemble_workspace([corpus, neural_model]).language_model() is neural_model
    assert assemble_workspace([neural_model, corpus, ngram_model]).language_model_id == "ngram"
    assert assemble_workspace([ngram_model]).language_model_id.startswith("file:")


def test_second_corpus_raises_user_error():
    with pytest.raises(UserError, match="Give one corpus"):
        assemble_workspace([get_topic_corpus(), ee.Corpus.from_texts("A cat.")])


def test_show_passes_assembled_workspace_to_window(monkeypatch):
    workspaces = []
    app = types.SimpleNamespace(run_window=lambda load_workspace, **_: workspaces.append(load_workspace()))
    monkeypatch.setitem(sys.modules, "embexplorer.gui.app", app)
    monkeypatch.setattr(system, "require_libraries", lambda needs_display: None)
    ee.show(get_topic_corpus(), get_trained_vectors(ee.SVD), screenshot="window.png")
    assert workspaces[0].opened is get_topic_corpus()
    assert workspaces[0].vectors is get_trained_vectors(ee.SVD)
    monkeypatch.setattr(system, "has_display", lambda: False)
    with pytest.raises(UserError, match="no display"):
        ee.show(get_topic_corpus())


def test_saving_no_items_is_refused(tmp_path):
    with pytest.raises(ee.UserError, match="Give a corpus or a model"):
        ee.save(tmp_path / "a.embx")
    assert not list(tmp_path.iterdir())
