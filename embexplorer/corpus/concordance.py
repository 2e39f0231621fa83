"""Keyword-in-context search: the passages that a count is based on, in their original spelling."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from embexplorer.core.cache import cache_recent, cache_result
from embexplorer.core.mapped_memory import map_array, run_exclusively
from embexplorer.core.parallel.kernels import compile_inner_loop, compile_kernel, prefetch_item
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.token_stream import group_positions_by_word

_CHUNK_SIZE = 100_000  # occurrences searched by one task
_PREFETCH_DISTANCE = 12  # occurrences
_SENTENCE_STRIDE = 64


class Passage(NamedTuple):
    """One hit with its surrounding text, in five consecutive segments."""

    document: int
    before: str
    first: str  # the hit; for a co-occurrence, the earlier word
    between: str
    second: str  # for a co-occurrence, the later word
    after: str


@dataclass(frozen=True, eq=False)
class Concordance:
    """Search hits as token positions in `corpus`. Their text is extracted on demand."""

    corpus: Corpus
    first_tokens: np.ndarray  # (hits,)
    last_tokens: np.ndarray  # (hits,), inclusive
    distances: np.ndarray | None = None  # (hits,), for co-occurrences: the distance in retained tokens
    highlight: re.Pattern[str] | None = None  # finds the hit within its tokens, if it may be shorter
    ordinals: np.ndarray | None = None  # (hits,): which match of `highlight` it is, if a token has several

    def __len__(self) -> int:
        return len(self.first_tokens)

    @property
    def is_cooccurrence(self) -> bool:
        """Whether each hit is a pair of words in a window rather than a contiguous sequence."""
        return self.distances is not None

    @cached_property
    def documents(self) -> np.ndarray:
        """(hits,): the document of each hit."""
        return np.searchsorted(self.corpus.document_bounds, self.first_tokens, side="right") - 1

    @property
    def document_count(self) -> int:
        """The number of documents with a hit."""
        return int(np.count_nonzero(np.bincount(self.documents)))

    def select_hits(self, hits: np.ndarray) -> "Concordance":
        """Return the hits with the indices `hits`, in that order."""
        return replace(
            self,
            first_tokens=self.first_tokens[hits],
            last_tokens=self.last_tokens[hits],
            distances=None if self.distances is None else self.distances[hits],
            ordinals=None if self.ordinals is None else self.ordinals[hits],
        )

    def select_documents(self, documents: Sequence[int]) -> "Concordance":
        """Return the hits that are in `documents`."""
        return self.select_hits(np.flatnonzero(np.isin(self.documents, documents)))

    def get_span(self, hit: int) -> tuple[int, int]:
        """Return the start and end byte offsets of the hit with index `hit`."""
        spans = self.corpus.spans
        start = int(spans[self.first_tokens[hit], 0])
        end = int(spans[self.last_tokens[hit], 1])
        matches = (
            self.highlight.finditer(self.corpus.texts.decode_range(start, end)) if self.highlight else ()
        )
        ordinal = 0 if self.ordinals is None else int(self.ordinals[hit])
        if match := next(itertools.islice(matches, ordinal, None), None):
            start += len(match.string[: match.start()].encode())
            end = start + len(match[0].encode())
        return start, end

    def get_passage(self, hit: int, context_bytes: int = 160) -> Passage:
        """Return the hit with index `hit`, and at most `context_bytes` of its document on each side."""
        corpus = self.corpus
        document = corpus.find_document(self.first_tokens[hit])
        document_start, document_end = corpus.get_document_span(document)
        start, end = self.get_span(hit)
        if self.is_cooccurrence:
            gap = (corpus.spans[self.first_tokens[hit], 1], corpus.spans[self.last_tokens[hit], 0])
        else:
            gap = (end, end)
        passage_start = max(document_start, start - context_bytes)
        passage_end = min(document_end, end + context_bytes)
        segment_spans = itertools.pairwise([passage_start, start, *gap, end, passage_end])
        segments = (re.sub(r"\s+", " ", corpus.texts.decode_range(*span)) for span in segment_spans)
        return Passage(document, *segments)


def get_token_positions(corpus: Corpus, word_id: int) -> np.ndarray:
    """Return the ascending positions of `word_id` in `corpus.ids`. They are empty for id -1."""
    positions, bounds = _build_index(corpus)
    if word_id < 0:
        return positions[:0]
    return positions[bounds[word_id] : bounds[word_id + 1]]


def find_sequence(
    corpus: Corpus, words: Sequence[str], at_sentence_start: bool = False, at_sentence_end: bool = False
) -> Concordance:
    """Find where `words` occur consecutively within a sentence of `corpus`.

    `at_sentence_start` and `at_sentence_end` anchor the sequence to the sentence boundaries.
    """
    word_ids = [corpus.vocabulary.ids.get(word, -1) for word in words]
    if not word_ids:
        return _find_sentence_boundaries(corpus, at_sentence_start, at_sentence_end)
    rarest_id = -1 if -1 in word_ids else max(word_ids)
    anchors = get_token_positions(corpus, rarest_id)
    anchor_offset = word_ids.index(rarest_id)
    if len(word_ids) == 1 and not (at_sentence_start or at_sentence_end):
        return Concordance(corpus, anchors, anchors)
    if at_sentence_start and corpus.sentence_count < len(anchors):
        anchors = corpus.sentence_bounds[:-1].astype(anchors.dtype)
        anchor_offset = 0
    starts = _match_sequence(
        corpus.ids,
        corpus.sentence_bounds,
        anchors,
        anchor_offset,
        np.array(word_ids, np.int64),
        at_sentence_start,
        at_sentence_end,
    )
    return Concordance(corpus, starts, starts + (len(word_ids) - 1))


@cache_recent
def find_cooccurrences(corpus: Corpus, word: str, context: str, window: int, min_count: int) -> Concordance:
    """Return one hit for each time that `context` is counted within `window` tokens of `word`.

    Stop words and words rarer than `min_count` do not count towards the distance.
    """
    new_ids = corpus.filter_vocabulary(min_count).new_ids
    # Co-occurrence is symmetric, so the search starts from the rarer word.
    frequent_id, rare_id = sorted((corpus.vocabulary.ids[word], corpus.vocabulary.ids[context]))
    centres = get_token_positions(corpus, rare_id)

    def search_chunk(chunk: tuple[int, int]) -> np.ndarray:
        chunk_centres = centres[slice(*chunk)]
        return _match_pairs(corpus.ids, corpus.sentence_bounds, new_ids, chunk_centres, frequent_id, window)

    hits = np.concatenate(map_parallel(search_chunk, split_range(len(centres), _CHUNK_SIZE)))
    return Concordance(corpus, hits[:, 0], hits[:, 1], hits[:, 2])


@cache_result
def prepare_index(corpus: Corpus) -> None:
    """Build the index of `corpus` and compile the search kernels, to reduce the first search's latency."""
    no_positions = get_token_positions(corpus, -1)
    _match_sequence(corpus.ids, corpus.sentence_bounds, no_positions, 0, np.zeros(1, np.int64), False, False)
    _match_pairs(corpus.ids, corpus.sentence_bounds, np.zeros(0, np.int32), no_positions, 0, 1)


@cache_result
def _build_index(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Return the inverted index of `corpus` as (positions, bounds)."""
    with run_exclusively(2 * corpus.ids.nbytes):
        positions, bounds = group_positions_by_word(corpus.ids, corpus.vocabulary.counts)
        return map_array(positions), bounds


def _find_sentence_boundaries(corpus: Corpus, at_sentence_start: bool, at_sentence_end: bool) -> Concordance:
    """Match an empty sequence. Each sentence's first or last token represents its boundary marker."""
    if at_sentence_start and at_sentence_end:
        positions = corpus.sentence_bounds[:0]  # no sentence is empty
    elif at_sentence_start:
        positions = corpus.sentence_bounds[:-1]
    else:
        positions = corpus.sentence_bounds[1:] - 1
    return Concordance(corpus, positions, positions)


@compile_kernel
def _match_sequence(
    ids: np.ndarray,
    sentence_bounds: np.ndarray,
    anchors: np.ndarray,
    anchor_offset: int,
    word_ids: np.ndarray,
    at_sentence_start: bool,
    at_sentence_end: bool,
) -> np.ndarray:
    """Return the start positions of `word_ids`. `anchors` are candidates for word_ids[anchor_offset]."""
    starts = np.empty(len(anchors), np.uint32)
    hit_count = 0
    sentence = 0
    for n in range(len(anchors)):
        prefetch_item(ids, np.int64(anchors[min(n + _PREFETCH_DISTANCE, len(anchors) - 1)]))
        start = np.int64(anchors[n]) - anchor_offset
        end = start + len(word_ids)
        match_count = 0
        if start >= 0 and end <= len(ids):
            for i in range(len(word_ids)):
                match_count += ids[np.uint64(start + i)] == word_ids[i]  # branch-free
        if match_count == len(word_ids):
            sentence = _find_sentence(start, sentence_bounds, sentence)
            sentence_start = sentence_bounds[sentence]
            sentence_end = sentence_bounds[sentence + 1]
            is_start_valid = (start == sentence_start) | (not at_sentence_start)
            is_end_valid = end == sentence_end if at_sentence_end else end <= sentence_end
            starts[hit_count] = start
            hit_count += is_end_valid & is_start_valid  # branch-free: the next write overwrites a miss
    return starts[:hit_count]


@compile_kernel
def _match_pairs(
    ids: np.ndarray,
    sentence_bounds: np.ndarray,
    new_ids: np.ndarray,
    centres: np.ndarray,
    other_id: int,
    window: int,
) -> np.ndarray:
    """Return (first position, last position, distance) for each `other_id` in the window of a centre."""
    hits = np.empty((2 * window * len(centres), 3), np.uint32)
    hit_count = 0
    sentence = 0
    for n in range(len(centres)):
        prefetch_item(ids, np.int64(centres[min(n + _PREFETCH_DISTANCE, len(centres) - 1)]))
        centre = np.int64(centres[n])
        for step in (-1, 1):
            i = centre + step
            distance = 0
            while distance < window and 0 <= i < len(ids):
                # Branch-free: a removed word adds 0 to the distance.
                distance += new_ids[np.uint32(ids[np.uint64(i)])] >= 0
                if ids[np.uint64(i)] == other_id:  # rare, so the sentence search is deferred until here
                    sentence = _find_sentence(centre, sentence_bounds, sentence)
                    if sentence_bounds[sentence] <= i < sentence_bounds[sentence + 1]:
                        hits[hit_count, 0] = min(i, centre)
                        hits[hit_count, 1] = max(i, centre)
                        hits[hit_count, 2] = distance
                        hit_count += 1
                i += step
    return hits[:hit_count]


@compile_inner_loop
def _find_sentence(position: np.int64, sentence_bounds: np.ndarray, sentence: int) -> int:
    """Return the sentence that contains the token at `position`, searching forwards from `sentence`."""
    while sentence_bounds[np.uint64(min(sentence + _SENTENCE_STRIDE, len(sentence_bounds) - 1))] <= position:
        sentence += _SENTENCE_STRIDE
    while sentence_bounds[np.uint64(sentence + 1)] <= position:
        sentence += 1
    return sentence
