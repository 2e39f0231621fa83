"""Resolution of queries to vocabulary words."""

import pytest
from samples import create_vectors

import embexplorer as ee

TEXT = "The money in New York isn't gold. " * 3 + "Silver is rare. " + "臺灣 台灣 臺灣。" * 2


@pytest.fixture(scope="module")
def lookup():
    corpus = ee.Corpus.from_texts(TEXT, stop_words=["The"], phrases=["New York"])
    return ee.Counts(min_count=2).fit(corpus).lookup


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("Money", "money"),
        (" ＭＯＮＥＹ? ", "money"),
        ("isn’t", "isn't"),
        ("New  York", "new york"),
        ("new_york", "new york"),
    ],
)
def test_query_is_normalised_like_corpus(lookup, query, word):
    assert lookup.require_word(query) == word


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("silver", "too rare: it occurs once"),
        ("the", "stop word"),
        ("monye", "does not occur in the corpus. Near spellings: money"),
        ("gold money", "2 tokens"),
        (" ", "Type a word"),
    ],
)
def test_unknown_word_error_states_reason(lookup, query, message):
    with pytest.raises(ee.UnknownWord, match=message):
        lookup.require_word(query)


def test_word_list_error_names_every_unknown_word(lookup):
    assert lookup.require_words("gold, New York、money in") == ["gold", "new york", "money", "in"]
    with pytest.raises(ee.UnknownWord, match=r"silver.*zebra"):
        lookup.require_words("gold silver zebra")


def test_spelling_variants_resolve_to_one_word_only_when_listed(lookup):
    assert [lookup.vocabulary.get_count(lookup.require_word(word)) for word in ("臺灣", "台灣")] == [4, 2]
    merged_lookup = ee.Counts().fit(ee.Corpus.from_texts(TEXT, spellings=["臺灣=台灣"])).lookup
    assert merged_lookup.vocabulary.get_count(merged_lookup.require_word("台灣")) == 6


def test_nul_in_one_word_does_not_misalign_other_matches():
    vectors = create_vectors(["Cow", "Sheep", "Goat\0"], [[1, i] for i in range(3)])
    assert vectors.lookup.require_words(["cow", "sheep", "goat"]) == ["Cow", "Sheep", "Goat\0"]


def test_imported_vectors_preserve_case_and_symbols():
    vectors = create_vectors(["Paris", "May", "may", "<b>x</b>", "=1+1"], [[1, i] for i in range(5)])
    assert vectors.lookup.require_words(["paris", "May", "may"]) == ["Paris", "May", "may"]
    assert vectors.arithmetic("=1+1", 1)[0].word == "<b>x</b>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("money - mone + in", "money - gold + in"), ("new york, new", "new york, gold"), ("money", "money")],
)
def test_correction_replaces_the_unknown_entry_and_not_a_part_of_a_known_one(lookup, text, expected):
    assert lookup.replace_unknown_word(text, "gold") == expected
