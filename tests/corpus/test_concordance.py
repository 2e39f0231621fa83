"""Concordance hits, compared with the counts that they explain."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

import embexplorer as ee
from embexplorer.corpus.concordance import find_cooccurrences, find_sequence

TEXT_LISTS = st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=9).map(" ".join), max_size=6)


@given(TEXT_LISTS, st.integers(1, 4), st.integers(1, 3))
def test_cooccurrence_hits_equal_matrix_counts(texts, window, min_count):
    corpus = ee.Corpus.from_texts(["a a a", *texts], stop_words=["e"])
    counts = ee.Counts(window=window, min_count=min_count).get_counts(corpus)
    for (i, word), (j, context) in itertools.product(enumerate(counts.rows), repeat=2):
        assert len(find_cooccurrences(corpus, word, context, window, min_count)) == counts.get_value(i, j)


@given(TEXT_LISTS, st.lists(st.sampled_from("abc"), min_size=1, max_size=2))
def test_sequence_hits_equal_ngram_counts(texts, context):
    corpus = ee.Corpus.from_texts(["a b c", *texts])
    for at_sentence_start in (False, True):
        order = len(context) + (2 if at_sentence_start else 1)
        model = ee.NGram(order=order, smoother=ee.MLE()).fit(corpus)
        counts = model.count_continuations(model.get_history(" ".join(context)))
        for word in corpus.vocabulary:
            assert (
                len(find_sequence(corpus, [*context, word], at_sentence_start))
                == counts[corpus.vocabulary.ids[word]]
            )
        assert (
            len(find_sequence(corpus, context, at_sentence_start, at_sentence_end=True))
            == counts[model.tokeniser.end_id]
        )


def test_passages_have_original_spelling_and_end_at_document_bounds():
    corpus = ee.Corpus.from_texts(
        ["No gold.", "Ｓound MONEY,\nsaid he", "Café money is “Gold”."], sentences="punctuation"
    )
    assert ee.passages(corpus, "money said") == [(1, "Ｓound ", "MONEY, said", "", "", " he")]
    assert ee.passages(corpus, "gold", near="money") == [(2, "Café ", "money", " is “", "Gold", "”.")]
    assert len(find_sequence(corpus, ["money"]).select_documents([2])) == 1
    assert ee.passages(corpus, "zebra") == []
