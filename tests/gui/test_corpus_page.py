"""The Corpus page, through the real widgets. The sample texts are model-written."""

import math

import pytest
from dialog_drivers import CorpusPageDriver
from dialogs import enter_file_name
from panel_drivers import PassagesDriver

TEXTS = ["🐈𠮷 The CAT sat; a category of ｃａｔ.", "A dog, a dog.", "<b>One</b> cat."]


@pytest.fixture
def corpus_page(window):
    window.open_texts(TEXTS, metadata={"year": [1999, 200, 2010]})
    driver = CorpusPageDriver(window)
    driver.open_browser()
    return driver


def test_document_list_sorts_filters_copies_and_selects(window, corpus_page):
    documents = corpus_page.documents
    documents.click_heading(1)
    assert documents.get_column(1) == ["200", "1999", "2010"]
    documents.click_cell(0, 1)
    assert window.view.selection.document == 1
    assert corpus_page.reader_text == TEXTS[1]
    documents.press_sort_shortcut()
    documents.enter_filter("CAT")
    assert documents.get_column(1) == ["2010", "1999"]
    assert documents.count_text == "2 of 3"
    assert documents.copy_rows().startswith("Document\tyear\tTokens\tBegins\nText 3\t2010\t")


def test_reader_highlights_and_steps_through_counted_tokens(window, corpus_page):
    corpus_page.show_tab("vocabulary")
    row = corpus_page.words.get_column(1).index("cat")
    corpus_page.words.click_cell(row, 1)
    assert window.view.selection.word == "cat"
    assert corpus_page.words.get_column(2)[row] == 3
    assert corpus_page.highlighted_texts == ["CAT", "ｃａｔ", "CAT"]
    focused_hits = []
    for click_link in [corpus_page.click_next_hit] * 3 + [corpus_page.click_previous_hit]:
        click_link()
        focused_hits.append((corpus_page.reader_title, corpus_page.highlighted_texts[-1]))
    assert focused_hits == [("Text 1", "ｃａｔ"), ("Text 3", "cat"), ("Text 1", "CAT"), ("Text 3", "cat")]
    assert "hit 3 of 3" in corpus_page.hit_summary


def test_passage_click_opens_reader_at_hit(window, corpus_page):
    corpus_page.show_tab("report")
    window.show_page("explore")
    window.set_selection({"word": "dog"}, layout={"is_dock_open": True})
    PassagesDriver(window).click_passage(1)
    assert corpus_page.is_reader_visible
    assert "hit 2 of 2" in corpus_page.hit_summary


def test_page_tracks_corpus_and_reports_count_table(window, corpus_page):
    window.open_texts(["Only one."])
    window.show_page("corpus")
    assert corpus_page.documents.get_column(0) == ["Text 1"]
    assert corpus_page.reader_text == "Only one."
    window.open_example("apricot")
    window.show_page("corpus")
    assert not corpus_page.is_reader_visible
    assert "The Corpus page needs running text" in corpus_page.message


def test_save_exports_filtered_vocabulary(window, corpus_page, tmp_path):
    corpus_page.show_tab("vocabulary")
    corpus_page.words.enter_filter("dog")
    corpus_page.words.click_save()
    enter_file_name(window, tmp_path / "words.csv")
    header, row = (tmp_path / "words.csv").read_text(encoding="utf-8-sig").splitlines()
    assert header == "Rank,Word,Count,Per million"
    assert row.split(",")[1:3] == ["dog", "2"]


def test_rank_axis_stays_logarithmic_when_word_is_marked(window, corpus_page):
    corpus_page.show_tab("vocabulary")
    window.set_selection({"word": "dog"})
    type_count = len(window.workspace.corpus.vocabulary)
    assert corpus_page.chart_log_rank_range == pytest.approx([0, math.log10(type_count)], abs=0.2)
