"""Pattern search, and the sorting of its hits."""

import fnmatch
import random

import pytest

import embexplorer as ee
from embexplorer.corpus.patterns import find_pattern, split_patterns

ENGLISH = [
    "Social Security is social insurance. The security of the state is anti-social.",
    "It was social. Security came later, for 1,000 states.",
]
CHINESE = [
    "中華人民共和國成立。中國國民黨退守臺灣，國民黨員隨行。",
    "全體國民，黨派不分。中華\n人民共和國的GDP成長。",
]


def find_matches(corpus, pattern, **options):
    return [passage.first for passage in ee.passages(corpus, pattern, **options)]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("SOCIAL security", ["Social Security"]),
        ("social *", ["Social Security", "social insurance"]),
        ("* security", ["Social Security", "The security"]),
        ("stat*", ["state", "states"]),
        ("*ur*", ["Security", "insurance", "security", "Security"]),
        ("s*l i*", ["social insurance"]),
        ("the state|insurance", ["insurance", "the state"]),
        ("social (security|insurance)", ["Social Security", "social insurance"]),
        ("social security|security", ["Social Security", "security", "Security"]),
        ("anti-soc*", ["anti-social"]),
        ("1,000 *", ["1,000 states"]),
        ("secur", []),
        ("s[e]c?rity*", []),
    ],
)
def test_pattern_matches_within_sentences(pattern, expected):
    assert find_matches(ee.Corpus.from_texts(ENGLISH), pattern) == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("國民黨", ["國民黨", "國民黨"]),
        ("人民共和", ["人民共和", "人民共和"]),
        ("和國成", ["和國成"]),
        ("守臺｜派不", ["守臺", "派不"]),
        ("的gdp", ["的GDP"]),
        ("立中", []),
    ],
)
def test_chinese_pattern_ignores_word_boundaries_but_not_punctuation(pattern, expected):
    assert find_matches(ee.Corpus.from_texts(CHINESE), pattern) == expected


def test_quoted_chinese_pattern_matches_whole_words():
    corpus = ee.Corpus.from_texts(["中國國民黨 和 國民黨 的 國民 黨員"], tokens="whitespace")
    assert len(ee.passages(corpus, "國民黨")) == 3
    assert len(ee.passages(corpus, '"國民黨"')) == 1


def test_string_that_a_word_repeats_is_counted_each_time():
    corpus = ee.Corpus.from_texts(["人人 平等"], tokens="whitespace")
    assert [(passage.before, passage.first) for passage in ee.passages(corpus, "人")] == [
        ("", "人"),
        ("人", "人"),
    ]


def test_chinese_hits_equal_a_string_search():
    generator = random.Random(0)
    words = ["中國", "國民黨", "人民", "共和國", "政府", "的", "大學", "學生", "，", "。"]
    text = "".join(generator.choices(words, k=2000))
    corpus = ee.Corpus.from_texts([text])
    for pattern in ("國民", "民政", "中國人民", "國的大", "府學生的"):
        assert len(find_pattern(corpus, pattern)) == text.count(pattern) > 0


def test_random_patterns_equal_a_scan_of_each_sentence():
    generator = random.Random(0)
    words = ["ab", "abb", "ba", "bab", "cab"]
    sentences = [generator.choices(words, k=generator.randint(1, 8)) for _ in range(60)]
    corpus = ee.Corpus.from_texts([" ".join(sentence) for sentence in sentences])
    for _ in range(100):
        terms = generator.choices([*words, "*", "*", "a*", "*b", "*a*", "b*b"], k=generator.randint(1, 3))
        expected = sum(
            all(map(fnmatch.fnmatch, sentence[start:], terms))
            for sentence in sentences
            for start in range(len(sentence) - len(terms) + 1)
        )
        assert len(find_pattern(corpus, " ".join(terms))) == expected, terms


def test_pattern_matches_a_listed_phrase():
    corpus = ee.Corpus.from_texts(ENGLISH, phrases=["social security"])
    assert find_matches(corpus, "social security is") == ["Social Security is"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (" | ", "Give a word"),
        ("(a|b) " * 30, "at most 200 alternatives"),
        ("a" * 201, "200 characters, got 201"),
    ],
)
def test_invalid_pattern_is_refused(pattern, message):
    with pytest.raises(ee.UserError, match=message):
        find_pattern(ee.Corpus.from_texts(ENGLISH), pattern)


@pytest.mark.parametrize(
    ("order", "expected"), [("", [0, 1, 2]), ("left", [2, 1, 0]), ("right", [1, 2, 0]), ("year", [1, 0, 2])]
)
def test_hits_are_sorted_by_context_or_metadata(order, expected):
    texts = ["a zoo cat sat down", "the old cat", "cat ran zoo"]
    corpus = ee.Corpus.from_texts(texts, metadata={"year": ["1900", "950", ""]})
    assert [passage.document for passage in ee.passages(corpus, "cat", sort=order)] == expected


def test_pattern_list_is_split_at_commas():
    assert split_patterns("war, 1,000 men，和平, war,") == ["war", "1,000 men", "和平"]
