import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from samples import TWENTY_SENTENCES, generate_topic_texts, get_topic_corpus

import embexplorer as ee
from embexplorer.cli.main import main
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.workspace.code_generation import generate_command, generate_python
from embexplorer.workspace.loading import (
    create_workspace,
    import_model_file,
    load_evaluation_text,
    open_workspace,
)
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.splitting import add_split, create_threshold_rules, train_split

SENTENCE = "the cow read a book"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{year},{text}\n" for year, text in enumerate(generate_topic_texts(12), 1885))
    Path("my texts.csv").write_text("year,text\n" + rows)
    Path("held.txt").write_text("The cow hay milk.\nThe ship tide.\n")


def assert_same_models(workspace, vectors, get_language_model):
    assert vectors.vocabulary.words == workspace.vectors.vocabulary.words
    assert np.array_equal(vectors.get_rows(slice(None)), workspace.vectors.get_rows(slice(None)))
    if workspace.list_language_models():
        actual, expected = (
            model.score(SENTENCE) for model in (get_language_model(), workspace.language_model())
        )
        assert repr(actual) == repr(expected)  # exact, and an undefined probability equals another


def assert_python_reproduces(workspace):
    namespace = {}
    exec(generate_python(workspace), namespace)
    assert_same_models(workspace, namespace["vectors"], lambda: namespace["model"])


def assert_python_and_command_reproduce(workspace):
    assert_python_reproduces(workspace)
    command = generate_command(workspace)
    if sys.platform == "win32":  # where a backslash is not an escape character
        command = command.replace("\\", "\\\\")
    assert main(shlex.split(command)[1:]) == 0
    project = ee.load_project("model.embx")
    assert_same_models(workspace, project.vectors, project.language_model)


@pytest.mark.parametrize("method_class", METHODS)
def test_every_method_is_reproduced(method_class):
    method = method_class.from_values({"epochs": 3, "window": 2, "seed": 7})
    workspace = open_workspace(["my texts.csv"]).train_and_add_model(method)
    # Only a network provides a language model of its name; the other methods fall back to the n-gram model.
    assert_python_and_command_reproduce(workspace.update_view(sentence={"model_id": method_class.name}))


@pytest.mark.parametrize("name", ["cheese", "book-titles", "apricot", "john"])
def test_examples_are_reproduced_with_own_and_default_settings(name):
    assert_python_and_command_reproduce(open_workspace([f"example:{name}"]).train_and_add_model())
    workspace = open_workspace([f"example:{name}"], {"stop_words": (), "spellings": ()})
    default_method = type(workspace.method)()
    workspace = replace(workspace, ngram=ee.NGram()).train_and_add_model(default_method)
    assert_python_and_command_reproduce(workspace)


@pytest.mark.parametrize("stop_words", [("english",), ("-", "1,000", "it's"), ee.STOP_LISTS["english"]])
def test_reading_held_out_text_and_part_are_reproduced(stop_words):
    reading = {"stop_words": stop_words, "phrases": ["cow hay"], "keep_case": True}
    workspace = open_workspace(["my texts.csv"], reading)
    held_out = load_evaluation_text(workspace.opened.reading, Path("held.txt"))
    workspace = replace(workspace, held_out=held_out, ngram=ee.NGram(order=2, smoother=ee.JelinekMercer()))
    workspace = workspace.set_filter(DocumentFilter(("year<1892", "year>1885"))).train_and_add_model(ee.SVD())
    assert_python_and_command_reproduce(workspace)
    assert_python_reproduces(workspace.set_filter(DocumentFilter(excluded=frozenset({0, 3}))))
    assert ee.load_project("model.embx").opened.reading == workspace.opened.reading


@pytest.mark.parametrize("model_id", ["neural", "mixture"])
def test_neural_language_models_are_reproduced(model_id):
    workspace = replace(open_workspace(["my texts.csv"]), ngram=ee.NGram(smoother=ee.KneserNey(discount=0.5)))
    workspace = workspace.train_and_add_model(ee.Neural(epochs=2, unk_below=2))
    assert_python_and_command_reproduce(workspace.update_view(sentence={"model_id": model_id}))


def test_imported_vectors_are_reproduced():
    ee.save("made.vec", ee.SVD().fit(get_topic_corpus()))
    assert_python_and_command_reproduce(open_workspace(["made.vec"]))
    assert_python_and_command_reproduce(import_model_file(open_workspace(["my texts.csv"]), Path("made.vec")))


def test_source_without_origin_is_embedded_in_python_and_has_no_command():
    for source in (ee.Corpus.from_texts(TWENTY_SENTENCES), get_topic_corpus(), ee.load("example:cheese")):
        workspace = create_workspace(source).train_and_add_model()
        assert_python_reproduces(workspace)
        with pytest.raises(ee.UserError, match="as Python"):
            generate_command(workspace)


def test_random_part_raises_user_error():
    split = train_split(get_topic_corpus(), ee.SVD(), create_threshold_rules("year", 1900))
    workspace = add_split(create_workspace(get_topic_corpus()), split).activate_model(split.random_first)
    with pytest.raises(ee.UserError, match="Save the project"):
        generate_python(workspace)


@pytest.mark.parametrize("rule", ["x=a|b", "x=b"])
def test_embedded_corpus_is_not_cleaned_twice_and_has_only_its_own_documents(rule):
    corpus = ee.Corpus.from_texts(
        ["ann cat sat", "bob dog ran"], metadata={"x": "ab"}, remove_pattern=r"^\w+ "
    )
    part = ee.part_of(corpus, rule)
    namespace = {}
    exec(generate_python(ee.Workspace(part, method=ee.Counts())), namespace)
    assert list(namespace["corpus"].iter_sentences()) == list(part.iter_sentences())
