"""Sentence and document boundaries, derived from the punctuation and line breaks between tokens.

In this module, `data` is the UTF-8 buffer, `classes` holds the character class of each byte, and `spans`
has shape (tokens, 2).
"""

import numpy as np

from embexplorer.core.parallel.kernels import compile_inline, compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.tokenising.characters import (
    BLANK,
    DIGIT,
    INVISIBLE,
    LETTER,
    MARK,
    NEWLINE,
    OPENING,
    PERIOD,
    STOP,
    TAG,
    UNSPACED,
    Offset,
    decode_code_point,
    get_character_size,
    is_continuation_byte,
)
from embexplorer.corpus.tokenising.layout import TextLayout
from embexplorer.corpus.tokenising.tokens import deduplicate_bounds

# Flags that describe the gap before a token.
_AFTER_STOP = 1
_AFTER_LINE = 2
_AFTER_BLANK_LINE = 4

_TITLES = "mr mrs ms messrs dr prof st mt jr sr gen col capt lt sgt gov sen rep rev hon vs cf vol pp approx"
_MONTHS = "jan feb apr aug sept oct nov dec"
# Each is packed into an integer with its last letter most significant, as `_follows_abbreviation` reads it.
_ABBREVIATIONS = np.array(
    [int.from_bytes(word.encode(), "little") for word in f"{_TITLES} {_MONTHS}".split()]
)

_CHUNK_TOKENS = 1 << 20


def find_boundaries(
    texts: TextBuffer, classes: np.ndarray, spans: np.ndarray, layout: TextLayout, reading: Reading
) -> tuple[np.ndarray, np.ndarray]:
    """Return (sentence_bounds, document_bounds) as token indices. Both end with the token count."""
    gap_flags = np.empty(len(spans), np.uint8)
    chunks = split_range(len(spans), _CHUNK_TOKENS)
    # A language that lists its own abbreviations has had their periods reclassified.
    abbreviations = _ABBREVIATIONS[:0] if reading.language_rules.abbreviations else _ABBREVIATIONS
    map_parallel(
        lambda chunk: _classify_gaps(texts.array, classes, spans, abbreviations, *chunk, gap_flags), chunks
    )
    candidates = np.flatnonzero(gap_flags != 0)
    gap_flags = gap_flags[candidates]
    text_indices = texts.find_texts(spans[candidates, 0])
    is_after_stop = gap_flags & _AFTER_STOP > 0
    is_after_line = gap_flags & _AFTER_LINE > 0
    is_after_blank_line = gap_flags & _AFTER_BLANK_LINE > 0

    document_unit = reading.documents
    if document_unit == "auto" and texts.is_single_text:
        document_unit = "paragraphs" if layout.has_paragraphs else "lines"
    if document_unit == "lines":
        starts_document = is_after_line
    elif document_unit == "paragraphs":
        starts_document = is_after_blank_line
    else:
        starts_document = np.diff(text_indices, prepend=texts.find_texts(spans[:1, 0])) > 0

    if reading.sentences == "lines":
        starts_sentence = is_after_line
    elif reading.sentences == "punctuation":
        starts_sentence = is_after_stop
    else:
        starts_sentence = is_after_stop | (is_after_line & ~layout.is_wrapped[text_indices])

    def build_bounds(is_start: np.ndarray) -> np.ndarray:
        return deduplicate_bounds(np.concatenate([[0], candidates[is_start], [len(spans)]]))

    sentence_bounds = build_bounds(starts_sentence | is_after_blank_line | starts_document)
    return sentence_bounds, build_bounds(starts_document)


@compile_kernel
def _classify_gaps(
    data: np.ndarray,
    classes: np.ndarray,
    spans: np.ndarray,
    abbreviations: np.ndarray,
    first_token: int,
    end_token: int,
    gap_flags: np.ndarray,
) -> None:
    """Fill gap_flags[first_token:end_token] with the _AFTER_ flags of the text before each token."""
    # Punctuation can be a token, so the scan starts at the last word before the chunk.
    scan_start = max(first_token - 1, 0)
    while scan_start > 0 and classes[spans[scan_start, 0]] > MARK:
        scan_start -= 1
    i = np.int64(spans[scan_start, 0])
    flags = 0
    is_line_empty = False
    for token in range(scan_start, end_token):
        start = np.int64(spans[token, 0])
        end = np.int64(spans[token, 1])
        confirmed_flags = flags
        while i < start:
            character_class = classes[np.uint64(i)]
            if character_class == NEWLINE and not is_continuation_byte(data[i]):
                flags |= _AFTER_BLANK_LINE if is_line_empty else _AFTER_LINE
                is_line_empty = True
            elif character_class > NEWLINE:
                is_line_empty = False
                if character_class == STOP or (
                    character_class == PERIOD and _is_sentence_end(data, classes, i, abbreviations)
                ):
                    flags |= _AFTER_STOP
            elif character_class <= MARK:  # inside a URL, whose periods and question marks end no sentence
                flags = (flags & ~_AFTER_STOP) | confirmed_flags
                is_line_empty = False
            if BLANK <= character_class <= NEWLINE:
                confirmed_flags = flags
            i += 1
        # A closing quotation mark or a second "!" belongs to the sentence that it follows.
        is_trailing = NEWLINE < classes[start] < TAG and flags == _AFTER_STOP and classes[start - 1] != BLANK
        if token >= first_token:
            gap_flags[token] = 0 if is_trailing else flags
        if not is_trailing:
            flags = 0
        is_line_empty = False
        i = end
        while i > start and classes[np.uint64(i - 1)] > MARK:  # a token's final punctuation is in the gap
            i -= 1


@compile_inline
def _is_sentence_end(
    data: np.ndarray, classes: np.ndarray, period_offset: Offset, abbreviations: np.ndarray
) -> bool:
    """Return whether the period at `period_offset` ends a sentence."""
    if is_continuation_byte(data[period_offset]):
        return False
    next_class = classes[period_offset + get_character_size(data, period_offset)]
    is_ellipsis = next_class == PERIOD or classes[period_offset - 1] == PERIOD
    return (
        next_class > DIGIT
        and not is_ellipsis
        and not _follows_abbreviation(data, classes, period_offset, abbreviations)
    )


@compile_inline
def _follows_abbreviation(
    data: np.ndarray, classes: np.ndarray, period_offset: Offset, abbreviations: np.ndarray
) -> bool:
    """Return whether the period at `period_offset` ends one of `abbreviations`, an initial or U.S."""
    start = period_offset
    packed_letters = 0
    letter_count = 0
    code_point = 0
    while classes[start - 1] == LETTER and letter_count < 7:
        start -= 1
        if not is_continuation_byte(data[start]):
            code_point = data[start] if data[start] < 0x80 else decode_code_point(data, start)
            code_point -= 0xFEE0 if 0xFF21 <= code_point <= 0xFF5A else 0  # full-width to ASCII
            packed_letters = packed_letters << 8 | min(code_point, 0xFF) | 0x20
            letter_count += 1
    previous_class = classes[start - 1]
    if previous_class <= INVISIBLE and previous_class != UNSPACED:  # only a word's suffix, as in 21st.
        return False
    if letter_count == 1:
        is_capital = ord("A") <= code_point <= ord("Z") and code_point != ord("I")
        is_word_start = BLANK <= previous_class <= NEWLINE or previous_class == OPENING
        return previous_class == PERIOD or (is_capital and is_word_start)
    match_count = 0
    for abbreviation in abbreviations:
        match_count += abbreviation == packed_letters  # branch-free
    return match_count > 0
