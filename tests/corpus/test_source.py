"""The interface that Corpus and CountTable share."""

import pytest

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.io.files import read_pasted_text
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import build_source


@pytest.fixture
def corpus():
    return Corpus.from_texts(["The goat, the goat", "A sheep"], metadata={"year": [1, 2]}, stop_words=["the"])


@pytest.fixture
def table():
    return build_source(read_pasted_text("\tmilk\twool\nGoat\t3\t0\nSheep\t1\t5\n", "animals"), Reading())


def test_source_converts_only_to_its_own_type(corpus, table):
    assert (corpus.type_id, corpus.as_corpus(), corpus.as_table()) == ("corpus", corpus, None)
    assert (table.type_id, table.as_corpus(), table.as_table()) == ("count_table", None, table)


def test_require_corpus_error_names_purpose_and_table(corpus, table):
    purpose = Message("A language model")
    assert corpus.require_corpus(purpose) is corpus
    with pytest.raises(UserError, match="A language model needs running text, and “animals” is a table"):
        table.require_corpus(purpose)


def test_corpus_vocabularies_exclude_stop_words_and_rare_words(corpus):
    rows, columns = corpus.get_vocabularies(2)
    assert rows.words == columns.words == ("goat",)


def test_table_vocabularies_are_unfiltered_labels_with_sums(table):
    rows, columns = table.get_vocabularies(100)
    assert (rows.words, rows.counts.tolist()) == (("Goat", "Sheep"), [3, 6])
    assert (columns.words, columns.counts.tolist()) == (("milk", "wool"), [4, 5])


def test_lookup_returns_word_as_source_spells_it(corpus, table):
    assert corpus.create_lookup(corpus.vocabulary).find_word("GOAT") == "goat"
    assert table.create_lookup(table.vocabulary).find_word("GOAT") == "Goat"


def test_only_corpus_has_metadata_columns(corpus, table):
    assert corpus.metadata_columns == ("year",)
    assert table.metadata_columns == ()


def test_is_typed_is_set_for_pasted_text_and_survives_retokenising(corpus):
    pasted_corpus = build_source(read_pasted_text("A goat.", "notes"), Reading())
    assert pasted_corpus.retokenise(Reading(keep_case=True)).is_typed
    assert not corpus.is_typed
