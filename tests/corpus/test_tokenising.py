"""Tokenisation into words, sentences and documents."""

import itertools
import re
import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import Text, TextBuffer
from embexplorer.corpus.tokenising import boundaries, characters, interning, layout, segmenter, spans
from embexplorer.corpus.tokenising.pipeline import tokenise_sentences, tokenise_texts, tokenise_words
from embexplorer.corpus.tokenising.user_lists import normalise_word

PROSE = " ".join(f"The keeper of lighthouse {i} rowed out to meet the evening ferry." for i in range(12))
CHINESE = "臺灣的半導體產業非常發達，許多大學都設有相關的研究中心。" * 8

FRAGMENTS = [*"aAé1 \n.,'!?#@_<>\"（。，貓學のก\u0e31\u0301\u00ad\u200b\0\x85\u2028😀𠮷ﬁ½．"]
FRAGMENTS += ["http://", "www.", "<s>", "</s>", "<unk>", "Mr.", "U.S.", "000", "\n\n", "大學"]
EDGE_CASE_TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=40).map("".join)
READINGS = st.builds(
    Reading,
    tokens=st.sampled_from(["words", "whitespace", "characters"]),
    sentences=st.sampled_from(["auto", "lines", "punctuation"]),
    documents=st.sampled_from(["auto", "files", "paragraphs", "lines"]),
    numbers=st.sampled_from(["keep", "merge", "drop"]),
    keep_punctuation=st.booleans(),
    phrases=st.lists(st.sampled_from(["a a", "貓學", "a貓", "", "."]), max_size=2),
)


def format_tokens(text, **reading):
    """Return the tokens of `text` separated by spaces, with " | " between sentences."""
    return " | ".join(map(" ".join, tokenise_sentences(text, Reading(**reading))))


def split_documents(text, **reading):
    corpus = Corpus.from_texts(text, **reading)
    return [corpus.get_document_text(i) for i in range(corpus.document_count)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't say 'no' to O’Neill's dogs'", "don't say no to o'neill's dogs"),
        ("1,000 or 3.14 or 1,2 or 12,3456", "1,000 or 3.14 or 1 2 or 12 3456"),
        ("the U.S. Army, e.g. here", "the u.s. army e.g. here"),
        ("#Tag @some_one a@b well-known a_b", "#tag @some_one a b well known a_b"),
        ("see https://a.org/x?y=1.z and www.b.com too", "see and too"),
        ("Привет हिन्दी 안녕 ΟΔΟΣ", "привет हिन्दी 안녕 οδος"),
        ("<s> a <unk> b </s>", "a <unk> b"),
        ("One. Two! Three? Four", "one | two | three | four"),
        ("Mr. J. Smith met Dr. Wu. So did I. Fine", "mr j smith met dr wu | so did i | fine"),
        ("On the 21st. Then", "on the 21st | then"),
        ("Wait... what", "wait what"),
        ("Done. http://a.org/b Next http://a.org. Last", "done | next | last"),
        ('"Go." He went', "go | he went"),
        ("a line\nanother\n\nthird", "a line | another | third"),
        ("你好。謝謝！大家", "你好 | 謝謝 | 大家"),
        ("", ""),
    ],
)
def test_default_settings_split_words_and_sentences(text, expected):
    assert format_tokens(text) == expected


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("'", "’"),
        lambda text: text.replace("'", "´"),
        lambda text: re.sub("[A-Za-z0-9.]", lambda match: chr(ord(match[0]) + 0xFEE0), text),
        lambda text: text.replace("fir", "fir\u00ad").replace("學", "\u200b學"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("fi", "ﬁ").replace("大", "\u2f24"),
    ],
)
def test_equivalent_unicode_forms_give_same_tokens(transform):
    clean = "Mr. J. Noël's café was first. The U.S. paid 3.5\nfor it\n\n大學 がっこう"
    assert format_tokens(transform(clean)) == format_tokens(clean)


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        ({"keep_case": True}, "In New York | 12 Cats | ran"),
        ({"numbers": "merge"}, "in new york | <number> cats | ran"),
        ({"numbers": "drop"}, "in new york | cats | ran"),
        ({"keep_punctuation": True}, "in new york . | 12 cats | ran"),
        ({"sentences": "lines"}, "in new york 12 cats | ran"),
        ({"sentences": "punctuation"}, "in new york | 12 cats ran"),
        ({"tokens": "whitespace", "sentences": "lines"}, "in new york. 12 cats | ran"),
        ({"tokens": "characters"}, "i n ␣ n e w ␣ y o r k | 1 2 ␣ c a t s | r a n"),
        ({"spellings": ["felines=cats"]}, "in new york | 12 felines | ran"),
    ],
)
def test_reading_settings_change_tokens(reading, expected):
    assert format_tokens("In New York. 12 Cats\nran", **reading) == expected


def test_quotation_marks_belong_to_quoted_sentence():
    assert format_tokens("好。「好！」好", keep_punctuation=True) == "好 。 | 「 好 ! 」 | 好"


def test_phrases_are_merged_only_within_sentences():
    reading = Reading(phrases=["New York", "new york times", "ha ha"])
    words = tokenise_words("New York Times in new  york. New. York ha ha ha", reading)
    assert words == ["new york times", "in", "new york", "new", "york", "ha ha", "ha"]


def test_chinese_is_segmented_and_spaces_are_boundaries():
    assert {"臺灣", "半導體", "產業"} <= set(tokenise_words(CHINESE, Reading()))
    assert format_tokens("產 業 𠮷😀大學ABC") == "產 業 𠮷 😀 大學 abc"


def test_japanese_and_thai_are_segmented():
    assert "学校" in tokenise_words("私は学校に行きます", Reading())
    assert "ภาษา" in tokenise_words("ฉันเรียนภาษาที่โรงเรียน", Reading())


def test_listed_phrase_overrides_segmenter_in_corpus_and_queries():
    corpus = Corpus.from_texts(["我喜歡自然語言處理和卡拉OK。"], phrases=["自然語言處理", "卡拉OK"])
    assert {"自然語言處理", "卡拉ok"} <= set(corpus.vocabulary)
    assert tokenise_words("自然語言處理", corpus.reading) == ["自然語言處理"]


def test_spelling_variants_are_merged_only_when_listed():
    texts = ["臺灣很美。臺灣很小。台灣很熱。"]
    unmerged = Corpus.from_texts(texts)
    merged = Corpus.from_texts(texts, spellings=["臺灣=台灣"])
    assert (unmerged.vocabulary.get_count("臺灣"), unmerged.vocabulary.get_count("台灣")) == (2, 1)
    assert merged.vocabulary.get_count(normalise_word("台灣", merged.reading)) == 3


@pytest.mark.parametrize(("text", "width"), [(PROSE, 50), (PROSE, 72), (PROSE, 100), (CHINESE, 25)])
def test_hard_wrapping_does_not_change_tokens(text, width):
    wrapped = textwrap.fill(text, width)
    assert format_tokens(wrapped) == format_tokens(text)
    assert split_documents(wrapped) == [wrapped]


def test_single_text_is_split_into_paragraphs_or_lines():
    assert split_documents("a b\nc\n \nd") == ["a b\nc", "d"]
    assert split_documents("\n\na b\nc\nd\n\n") == ["a b", "c", "d"]
    assert len(split_documents("title\n\n" + "line\n" * 300)) == 301
    assert split_documents("a\nb\n\nc", documents="lines") == ["a", "b", "c"]
    assert split_documents("a\nb\n\nc", documents="files") == ["a\nb\n\nc"]


def test_empty_texts_are_excluded_and_reported():
    corpus = Corpus.from_texts(["", "a b", " ?! ", "c"], metadata={"n": [1, 2, 3, 4]})
    assert [skipped.name for skipped in corpus.skipped] == ["Text 1", "Text 3"]
    assert list(corpus.get_metadata_column("n")) == ["2", "4"]


@pytest.mark.parametrize("texts", [[], "", ["", "..."]])
def test_input_without_words_raises_user_error(texts):
    with pytest.raises(UserError, match="No text found"):
        Corpus.from_texts(texts)


@settings(max_examples=300)
@given(st.lists(EDGE_CASE_TEXTS, min_size=1, max_size=3), READINGS)
def test_any_text_gives_well_formed_arrays(contents, reading):
    texts = TextBuffer.from_texts(
        "", [Text("", content) for content in contents], is_single_text=len(contents) == 1
    )
    vocabulary, tokens = tokenise_texts(texts, reading)
    assert len(set(vocabulary)) == len(vocabulary)
    assert all(vocabulary)
    assert np.array_equal(np.bincount(tokens.ids), vocabulary.counts)
    assert (np.diff(tokens.spans.astype(int).ravel()) >= 0).all()
    assert (np.diff(tokens.sentence_bounds) > 0).all()
    assert tokens.sentence_bounds[-1] == len(tokens.ids)
    assert set(tokens.document_bounds) <= set(tokens.sentence_bounds)
    for first, end in itertools.pairwise(tokens.document_bounds):
        offsets = [tokens.spans[first, 0], tokens.spans[end - 1, 1]]
        assert len(set(np.searchsorted(texts.bounds, offsets, side="right"))) == 1
    for start, end in tokens.spans:
        texts.data[start:end].decode()


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["ab", "Éé", "жж_яя", "234", *"1'’,.-! \n"])).map("".join))
def test_words_match_reference_regular_expression(text):
    internal_punctuation = r"_|['’](?=[^\W\d_])|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3}(?!\d))"
    expected = re.findall(rf"[^\W_]+(?:(?:{internal_punctuation})[^\W_]+)*", text)
    assert tokenise_words(text, Reading()) == [word.lower().replace("’", "'") for word in expected]


@given(EDGE_CASE_TEXTS, READINGS)
def test_tokens_are_independent_of_chunk_size(text, reading):
    expected = tokenise_sentences(text, reading)
    with pytest.MonkeyPatch.context() as patch:
        for module in (characters, spans, layout):
            patch.setattr(module, "CHUNK_BYTES", 5)
        for module in (interning, boundaries):
            patch.setattr(module, "_CHUNK_TOKENS", 2)
        patch.setattr(segmenter, "_BATCH_BYTES", 2)
        assert tokenise_sentences(text, reading) == expected


def test_hashed_long_words_get_distinct_ids():
    words = [f"longspelling{i}" for i in range(5000)]
    assert tokenise_words(" ".join(words * 2), Reading()) == words * 2
