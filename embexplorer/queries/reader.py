"""One page of a document, with the hits of a word in it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

import numpy as np

from embexplorer.analysis.phrases import get_phrase_spelling
from embexplorer.core.messages import Message
from embexplorer.corpus.concordance import find_sequence
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries.base import Provenance, Query, Result
from embexplorer.storage.tables import Table

PAGE_BYTES = 24_000  # small enough for a text widget to lay out at once
_MAX_TOKEN_BYTES = 1000  # a page may end inside a longer token
_MAX_JOINED_TOKENS = 12  # a longer selection is for copying

Span = tuple[int, int]


@dataclass(frozen=True, eq=False, kw_only=True)
class DocumentPageResult(Result):
    """The text of a page. Its spans are offsets into `text` in UTF-16 code units, as Qt counts them."""

    corpus: Corpus
    document: int
    word: str  # as the corpus spells it
    page_index: int
    page_count: int
    text: str
    start: int  # the byte offset of `text` in the corpus
    hit_spans: list[Span]
    focus_span: Span | None
    hit_tokens: np.ndarray  # the indices of the word's tokens in the whole corpus
    preceding_hit_count: int  # how many of them come before the focus, or else before the page
    is_focus_on_hit: bool
    document_hit_count: int

    def get_hit_query(self, step: int) -> "DocumentPageQuery":
        """Return the query for the next hit (`step` 1) or the previous one (-1), wrapping around."""
        hit = self.preceding_hit_count
        if step < 0 or self.is_focus_on_hit:
            hit += step
        return _create_token_query(self.corpus, self.word, self.hit_tokens[hit % len(self.hit_tokens)])

    def get_page_query(self, step: int) -> "DocumentPageQuery":
        """Return the query for the page `step` pages after this one."""
        return DocumentPageQuery(self.corpus, self.document, self.word, page_index=self.page_index + step)

    def find_phrase(self, span: Span) -> str:
        """Return the text of the tokens that `span` overlaps, or "" if they cannot be joined into a word."""
        corpus = self.corpus
        units = self.text.encode("utf-16-le")
        start, end = (
            self.start + len(units[: 2 * offset].decode("utf-16-le", "ignore").encode()) for offset in span
        )
        document_bounds = corpus.document_bounds[self.document : self.document + 2].tolist()
        first_token = bisect_right(corpus.spans[:, 1], start, *document_bounds)
        end_token = bisect_left(corpus.spans[:, 0], end, *document_bounds)
        if not 2 <= end_token - first_token <= _MAX_JOINED_TOKENS or corpus.reading.tokens == "characters":
            return ""
        first_sentence, last_sentence = corpus.sentence_bounds.searchsorted(
            [first_token, end_token - 1], "right"
        )
        if first_sentence != last_sentence:
            return ""
        return get_phrase_spelling(corpus, corpus.spans[first_token, 0], corpus.spans[end_token - 1, 1])

    def describe_hits(self) -> Message:
        """Say how often the word occurs in the corpus and in this document."""
        total = len(self.hit_tokens)
        if not total:
            if self.word:
                return Message("“{word}” does not occur.", word=self.word)
            return Message("Select a word to highlight it.")
        arguments = {"word": self.word, "total": total, "document_total": self.document_hit_count}
        if self.is_focus_on_hit:
            return Message(
                "“{word}”: hit {number:,} of {total:,} · {document_total:,} in this document",
                number=self.preceding_hit_count + 1,
                **arguments,
            )
        return Message("“{word}”: {total:,} in the corpus · {document_total:,} in this document", **arguments)

    def to_table(self) -> Table:
        """Return one row with the document's name, the page number and the text."""
        row = (self.corpus.get_document_name(self.document), self.page_index + 1, self.text)
        return Table([Message("Document"), Message("Page"), Message("Text")], [row])


@dataclass(frozen=True)
class DocumentPageQuery(Query[DocumentPageResult]):
    """The page of `document` that holds the byte range `span`, or else the page `page_index`.

    Given neither, it is the page with the first hit of `word`. With `may_change_document`, that hit may be in
    a later document.
    """

    corpus: Corpus
    document: int
    word: str = ""
    span: Span | None = None
    page_index: int | None = None
    may_change_document: bool = False

    def run(self) -> DocumentPageResult:
        """Cut out the page and locate the hits."""
        corpus = self.corpus
        word = corpus.create_lookup(corpus.vocabulary).find_word(self.word) or self.word
        hit_tokens = find_sequence(corpus, [word]).first_tokens
        query = replace(self, word=word)
        if self.span is None and self.page_index is None and len(hit_tokens):
            hit = hit_tokens.searchsorted(corpus.document_bounds[self.document]) % len(hit_tokens)
            hit_query = _create_token_query(corpus, word, hit_tokens[hit])
            if self.may_change_document or hit_query.document == self.document:
                query = hit_query
        return _read_page(query, hit_tokens)


class _Paginator:
    """Byte offsets of the pages and tokens of one document."""

    def __init__(self, corpus: Corpus, document: int) -> None:
        self._corpus = corpus
        self._token_starts = corpus.spans[:, 0]
        self._first_token = int(corpus.document_bounds[document])
        self._end_token = int(corpus.document_bounds[document + 1])
        self.start, self.end = corpus.get_document_span(document)
        self.page_count = (self.end - self.start - 1) // PAGE_BYTES + 1

    def find_page_start(self, page_index: int) -> int:
        """Return the offset at which a page begins, moved back to the start of a token or character."""
        offset = min(self.start + page_index * PAGE_BYTES, self.end)
        next_token = bisect_right(self._token_starts, offset, self._first_token, self._end_token)
        token_start, token_end = self._corpus.spans[max(next_token - 1, self._first_token)].tolist()
        if token_start < offset < token_end < token_start + _MAX_TOKEN_BYTES:
            offset = token_start
        while self._corpus.texts.data[offset] & 0xC0 == 0x80:  # a UTF-8 continuation byte
            offset -= 1
        return offset

    def find_page(self, offset: int) -> int:
        """Return the index of the page that holds the byte at `offset`."""
        page_index = (offset - self.start) // PAGE_BYTES
        return page_index + 1 if self.find_page_start(page_index + 1) <= offset else page_index

    def find_token(self, offset: int) -> int:
        """Return the index of the document's first token that starts at or after `offset`."""
        return bisect_left(self._token_starts, offset, self._first_token, self._end_token)


def _read_page(query: DocumentPageQuery, hit_tokens: np.ndarray) -> DocumentPageResult:
    corpus = query.corpus
    span = query.span
    paginator = _Paginator(corpus, query.document)
    page_index = paginator.find_page(span[0]) if span else query.page_index or 0
    start = paginator.find_page_start(page_index)
    end = paginator.find_page_start(page_index + 1)
    utf16_offsets = _compute_utf16_offsets(corpus.texts.array[start:end])

    def count_hits_before(offset: int) -> int:
        return int(hit_tokens.searchsorted(paginator.find_token(offset)))

    def convert_spans(byte_spans: np.ndarray) -> list[Span]:
        page_spans = byte_spans.astype(np.int64).clip(start, end) - start
        return list(map(tuple, utf16_offsets[page_spans].tolist()))

    page_hits = hit_tokens[count_hits_before(start) : count_hits_before(end)]
    preceding_hit_count = count_hits_before(span[0] if span else start)
    return DocumentPageResult(
        corpus=corpus,
        document=query.document,
        word=query.word,
        page_index=page_index,
        page_count=paginator.page_count,
        start=start,
        text=corpus.texts.decode_range(start, end),
        hit_spans=convert_spans(corpus.spans[page_hits]),
        focus_span=convert_spans(np.array([span]))[0] if span else None,
        hit_tokens=hit_tokens,
        preceding_hit_count=preceding_hit_count,
        is_focus_on_hit=span is not None and count_hits_before(span[1]) > preceding_hit_count,
        document_hit_count=count_hits_before(paginator.end) - count_hits_before(paginator.start),
        provenance=Provenance(corpus.name),
    )


def _compute_utf16_offsets(utf8: np.ndarray) -> np.ndarray:
    """Return the UTF-16 offset of each byte offset into `utf8`, including the one past its end."""
    unit_counts = np.where(utf8 & 0xC0 == 0x80, 0, 1)  # continuation bytes add nothing
    unit_counts[utf8 >= 0xF0] = 2  # a four-byte character is a surrogate pair
    return np.append(0, np.cumsum(unit_counts))


def _create_token_query(corpus: Corpus, word: str, token: int) -> DocumentPageQuery:
    start, end = corpus.spans[token].tolist()
    return DocumentPageQuery(corpus, corpus.find_document(token), word, (start, end))
