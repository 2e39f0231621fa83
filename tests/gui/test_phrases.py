"""Discovering and joining phrases, through the real widgets. The sample texts are model-written."""

import pytest
from dialog_drivers import CorpusPageDriver, ListingDriver
from PySide6.QtGui import QTextCursor

TEXTS = [f"🐈 one{index} Red Fox two{index}. Grey owl three{index}." for index in range(6)]


@pytest.fixture
def corpus_page(window):
    window.open_texts(TEXTS)
    driver = CorpusPageDriver(window)
    driver.open_browser()
    return driver


def test_phrases_are_explained_joined_and_undone(window, corpus_page):
    corpus_page.show_tab("phrases")
    tab = corpus_page.page.phrases_tab
    phrases = ListingDriver(window, tab)
    assert phrases.get_column(0) == ["red fox", "grey owl"]
    assert not tab.join_link.isEnabled()
    phrases.click_cell(1, 3)
    assert window.state.explanation_query.explain().label == "NPMI(grey, owl)"
    assert len(window.get_panel("passages").result.concordance) == 6
    window.click_widget(tab.join_link)
    assert window.workspace.corpus.vocabulary.get_count("grey owl") == 6
    assert phrases.get_column(0) == ["red fox"]
    window.trigger_action("edit.undo")
    assert phrases.get_column(0) == ["red fox", "grey owl"]
    window.click_widget(tab.join_all_link)
    assert window.workspace.corpus.reading.phrases == ("Red Fox", "Grey owl")
    assert not tab.join_all_link.isEnabled()


def test_minimum_count_limits_phrases(window, corpus_page):
    corpus_page.show_tab("phrases")
    tab = corpus_page.page.phrases_tab
    window.enter_text(tab.editors["min_phrase_count"], "7")
    assert ListingDriver(window, tab).rows == []
    assert tab.note_label.text().startswith("No phrase has at least 7 uses")


def test_reader_joins_selected_tokens_of_one_sentence(window, corpus_page):
    reader = corpus_page.page.reader

    def select_text(text):
        reader.text_view.moveCursor(QTextCursor.MoveOperation.Start)
        assert reader.text_view.find(text)

    for text in ("Red ", "two0. Grey"):
        select_text(text)
        assert not reader.join_link.isVisible()
    select_text("ed F")
    assert reader.join_link.text() == "Join “Red Fox”"
    window.click_widget(reader.join_link)
    assert window.workspace.corpus.vocabulary.get_count("red fox") == 6
