"""Pagination of documents."""

import pytest

from embexplorer.corpus.corpus import Corpus
from embexplorer.queries import reader
from embexplorer.queries.reader import DocumentPageQuery


@pytest.mark.parametrize("page_bytes", [31, 64, 97])
def test_pages_cover_whole_text_and_each_hit_once(monkeypatch, page_bytes):
    monkeypatch.setattr(reader, "PAGE_BYTES", page_bytes)
    text = "小貓🐈喝牛奶, café。" * 40
    corpus = Corpus.from_texts(["牛奶", text])
    first_page = DocumentPageQuery(corpus, 1, "牛奶").run()
    pages = [
        DocumentPageQuery(corpus, 1, "牛奶", page_index=index).run() for index in range(first_page.page_count)
    ]
    assert "".join(page.text for page in pages) == text
    hit_texts = [
        page.text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")
        for page in pages
        for start, end in page.hit_spans
    ]
    assert hit_texts == ["牛奶"] * 40
    page = first_page
    for hit in range(1, 40):
        assert page.preceding_hit_count == hit
        assert page.focus_span in page.hit_spans
        page = page.get_hit_query(1).run()
