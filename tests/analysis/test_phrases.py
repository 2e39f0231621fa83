"""Phrase discovery, against hand counts and gensim. The sample texts are model-written."""

import math
import random
from collections import Counter

import numpy as np
import pytest

import embexplorer as ee
from embexplorer.analysis.frequent_ngrams import BOUNDARY, NGramGroups
from embexplorer.corpus.concordance import find_sequence


def create_texts(*phrases):
    """Return texts in which each of `phrases` occurs 12 times, between words that occur once."""
    return [
        f"start{number}x{index} {phrase} end{number}x{index}."
        for number, phrase in enumerate(phrases)
        for index in range(12)
    ]


def list_phrases(texts, **reading):
    return [row.phrase for row in ee.find_phrases(ee.Corpus.from_texts(texts, **reading)).phrases]


def test_extension_finds_exactly_the_frequent_ngrams():
    symbols = np.append(np.random.default_rng(0).integers(-1, 4, 3000), BOUNDARY).astype(np.int32)
    positions = np.flatnonzero(symbols == 2).astype(np.uint32)
    groups = NGramGroups(np.array([[2]], np.int32), positions, np.array([0, len(positions)]))
    for length in (2, 3, 4):
        groups = groups.extend(symbols, 6)
        counts = Counter(tuple(symbols[start : start + length]) for start in positions)
        expected = {ngram: count for ngram, count in counts.items() if count >= 6 and BOUNDARY not in ngram}
        assert dict(zip(map(tuple, groups.symbols), np.diff(groups.bounds), strict=True)) == expected


def test_score_is_npmi_and_count_matches_passages():
    corpus = ee.Corpus.from_texts([*create_texts("red fox"), "a red hat"], language="en")
    result = ee.find_phrases(corpus)
    expected = math.log(12 * 51 / (13 * 12)) / math.log(51 / 12)
    assert result.phrases == [("red fox", 12, 12, pytest.approx(expected))]
    assert len(find_sequence(corpus, result.get_evidence(0).words)) == 12
    explanation = result.explain(0)
    formula = explanation.formula.format(*(part.value for part in explanation.parts))
    assert eval(formula, {"ln": math.log}) == pytest.approx(expected)


def test_fragments_function_words_lists_and_numbers_are_not_phrases():
    texts = create_texts("the New York Times", "secretary of state", "of the", "apples, pears", "page 12")
    assert sorted(list_phrases(texts, language="en")) == ["new york times", "secretary of state"]


def test_phrase_does_not_cross_sentences():
    assert list_phrases(create_texts("red. Fox"), language="en") == []


def test_phrase_of_one_document_among_many_is_omitted():
    assert list_phrases([" ".join(create_texts("red fox")), *create_texts("cat", "dog")], language="en") == []


@pytest.mark.parametrize("text", ["a", "the the the the", "red fox"])
def test_tiny_corpus_has_no_phrases(text):
    assert list_phrases([text]) == []


@pytest.mark.parametrize(
    ("phrase", "reading"),
    [("United States", {"lemmas": True}), ("well-known", {}), ("Social\nSecurity", {"keep_case": True})],
)
def test_spelling_joins_every_counted_occurrence(phrase, reading):
    corpus = ee.Corpus.from_texts(create_texts(phrase), language="en", sentences="punctuation", **reading)
    result = ee.find_phrases(corpus)
    joined = corpus.retokenise(corpus.reading.replace(phrases=result.spellings))
    assert [joined.vocabulary.get_count(row.phrase) for row in result.phrases] == [12]


def test_chinese_name_is_rejoined_without_spaces():
    texts = [f"第{index}段，中華人民共和國，共{index}頁。" for index in range(12)]
    assert list_phrases(texts, language="zh") == ["中華人民共和國"]


def test_load_joins_detected_phrases(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n\n".join(create_texts("red fox")))
    assert ee.load(path, detect_phrases=True).vocabulary.get_count("red fox") == 12


@pytest.mark.slow
def test_pair_scores_equal_gensim():
    phrases = pytest.importorskip("gensim.models.phrases")
    generator = random.Random(0)
    units = [f"word{index}" for index in range(60)] + ["red fox", "red", "grey owl", "owl", "grey"]
    corpus = ee.Corpus.from_texts([" ".join(generator.choices(units, k=12)) for _ in range(400)])
    peer_scores = phrases.Phrases(
        corpus.iter_sentences(), 3, 0.5, delimiter=" ", scoring="npmi"
    ).export_phrases()
    assert len(peer_scores) == 2
    assert {row.phrase: row.score for row in ee.find_phrases(corpus).phrases} == pytest.approx(peer_scores)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::embexplorer.InputWarning")
def test_default_corpus_has_its_known_phrases():
    phrases = [row.phrase for row in ee.find_phrases(ee.load("example:sotu"), k=100).phrases]
    assert {"united states", "social security", "house of representatives"} <= set(phrases)
