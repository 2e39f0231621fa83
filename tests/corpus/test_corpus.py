"""Subsets of a corpus, duplicate removal and stop lists."""

import numpy as np
import pytest

import embexplorer as ee
from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import FUNCTION_WORDS, STOP_LISTS
from embexplorer.corpus.tokenising.user_lists import normalise_word


def test_subcorpus_has_its_own_vocabulary():
    corpus = Corpus.from_texts(["a b. c", "d d", "e"])
    subcorpus = corpus.select_documents(np.array([1, 1, 2]))
    assert list(subcorpus.vocabulary) == ["d", "e"]
    assert subcorpus.document_count == 3
    assert subcorpus.get_document_name(2) == "Text 3"
    assert list(corpus.select_sentences(np.array([1, 2])).iter_sentences()) == [("c",), ("d", "d")]


def test_character_corpus_of_subcorpus_has_only_selected_documents():
    corpus = Corpus.from_texts(["“ab", "cd ef", "gh"], tokens="whitespace")
    subcorpus = corpus.select_documents(np.array([0, 2, 2])).to_characters()
    assert list(subcorpus.iter_sentences()) == [("a", "b"), ("g", "h"), ("g", "h")]
    assert corpus.to_characters().document_count == 3


def test_subcorpus_does_not_report_unselected_documents_as_skipped():
    assert not Corpus.from_texts(["a", "b"]).select_documents(np.array([1])).skipped


def test_remove_duplicates_excludes_and_reports_repeated_documents():
    corpus = Corpus.from_texts(["a b", "", "c", "A b!", "c d"], remove_duplicates=True)
    assert list(corpus.iter_sentences()) == [("a", "b"), ("c",), ("c", "d")]
    assert corpus.vocabulary.get_count("a") == 1
    assert corpus.skipped == (("Text 2", "It has no words."), ("Text 4", "It repeats Text 1."))
    assert corpus.to_characters().document_count == 3


def test_metadata_column_of_wrong_length_raises_user_error():
    with pytest.raises(UserError, match="one item for each of the 2 texts, got 1"):
        Corpus.from_texts(["a", "b"], metadata={"year": [1900]})


def test_stop_lists_are_normalised_like_tokens():
    assert {"shall", "upon", "don't"} <= set(STOP_LISTS["english"])
    assert {"我們", "我们"} <= set(STOP_LISTS["chinese"])
    assert all(normalise_word(word, Reading()) == word for word in FUNCTION_WORDS)


def test_names_and_column_names_of_any_type_survive_saving(tmp_path):
    corpus = Corpus.from_texts(np.array(["a", "b"]), names=np.array([7, 8]), metadata={0: ["x", "y"]})
    ee.save(tmp_path / "a.embx", corpus)
    reopened = ee.load_project(tmp_path / "a.embx").opened
    assert (reopened.get_document_name(1), reopened.document_metadata(1)) == ("8", {"0": "y"})


def test_text_that_is_not_a_string_raises_user_error():
    with pytest.raises(UserError, match="got nan at index 1"):
        Corpus.from_texts(["a", float("nan")])
