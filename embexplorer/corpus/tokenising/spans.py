"""Token spans: the start and end byte offsets of each token.

In this module, `data` is the UTF-8 buffer, `classes` holds the character class of each byte, and `spans`
has shape (tokens, 2).
"""

import itertools
import re

import numpy as np

from embexplorer.core.parallel.kernels import compile_inline, compile_kernel
from embexplorer.core.parallel.thread_pool import concatenate_parallel
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.tokenising.characters import (
    APOSTROPHE,
    BLANK,
    CHUNK_BYTES,
    COMMA,
    DIGIT,
    EMOJI,
    INVISIBLE,
    LETTER,
    MARK,
    NEWLINE,
    PERIOD,
    TAG,
    UNSPACED,
    get_character_size,
)

_HTTP_PREFIX = np.frombuffer(b"http://", np.uint8)
_HTTPS_PREFIX = np.frombuffer(b"https://", np.uint8)
_WWW_PREFIX = np.frombuffer(b"www.", np.uint8)
_UNKNOWN_MARKER = np.frombuffer(b"<unk>", np.uint8)
_START_MARKER = np.frombuffer(b"<s>", np.uint8)
_END_MARKER = np.frombuffer(b"</s>", np.uint8)
_LESS_THAN = ord("<")
_UNDERSCORE = ord("_")
_WHITESPACE_PATTERN = re.compile(rb"\s")


def find_spans(
    texts: TextBuffer, classes: np.ndarray, split_on_whitespace: bool, keep_punctuation: bool
) -> np.ndarray:
    """Return the uint32 spans of the tokens in `texts`. A run of unspaced letters is one span.

    With `split_on_whitespace`, only white space separates tokens. Otherwise the tokens are words, and
    also punctuation marks if `keep_punctuation` is set.
    """

    def scan_chunk(chunk: tuple[int, int]) -> list[np.ndarray]:
        spans = np.empty((chunk[1] - chunk[0], 2), np.uint32)
        if split_on_whitespace:
            span_count = _scan_whitespace_tokens(texts.array, classes, *chunk, spans)
        else:
            span_count = _scan_words(texts.array, classes, *chunk, keep_punctuation, spans)
        return [spans[:span_count]]

    # Chunks end at white space, so that no token is split.
    byte_count = len(texts.data)
    offsets = range(CHUNK_BYTES, byte_count, CHUNK_BYTES)
    matches = (_WHITESPACE_PATTERN.search(texts.data, offset) for offset in offsets)
    chunk_bounds = [0, *(match.start() for match in matches if match), byte_count]
    max_span_count = byte_count // (1 if keep_punctuation else 2) + 1
    return concatenate_parallel(scan_chunk, list(itertools.pairwise(chunk_bounds)), max_span_count)[0]


@compile_kernel
def split_into_characters(
    data: np.ndarray, classes: np.ndarray, spans: np.ndarray, starts_sentence: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (character_spans, first_characters) for the words at `spans`.

    A character includes its combining marks. An empty span represents the space before a word, unless
    `starts_sentence` is set for that word. `first_characters` maps word indices to character indices.
    """
    character_spans = np.empty((2 * len(data), 2), np.uint32)
    first_characters = np.empty(len(spans) + 1, np.int64)
    count = 0
    for token in range(len(spans)):
        i = np.int64(spans[token, 0])
        end = np.int64(spans[token, 1])
        if not starts_sentence[token]:
            previous_end = np.int64(spans[token - 1, 1])
            is_adjacent = previous_end == i or (
                classes[i] == UNSPACED and classes[spans[token - 1, 0]] == UNSPACED
            )
            if not is_adjacent:
                character_spans[count, 0] = previous_end
                character_spans[count, 1] = previous_end
                count += 1
        first_characters[token] = count
        while i < end:
            character_spans[count, 0] = i
            i += get_character_size(data, i)
            while i < end and MARK <= classes[i] <= INVISIBLE:
                i += 1
            character_spans[count, 1] = i
            count += 1
    first_characters[len(spans)] = count
    return character_spans[:count].copy(), first_characters


@compile_kernel
def _scan_words(
    data: np.ndarray, classes: np.ndarray, offset: int, stop: int, keep_punctuation: bool, spans: np.ndarray
) -> int:
    """Write the words of data[offset:stop] to `spans`, and return their number."""
    span_count = 0
    while offset < stop:
        character_class = classes[np.uint64(offset)]
        if MARK <= character_class <= NEWLINE:
            offset += 1
            continue
        is_token = True
        if character_class <= DIGIT:
            end = _find_word_end(data, classes, offset)
            if classes[np.uint64(end)] != BLANK and _is_url_start(data, offset):
                end = _find_url_end(data, classes, offset)
                is_token = False
        elif character_class == UNSPACED:
            end = offset
            while UNSPACED <= classes[end] <= INVISIBLE:
                end += 1
        elif character_class == EMOJI:
            end = offset + 1
            while classes[end] == INVISIBLE:
                end += 1
        elif (
            character_class == TAG
            and classes[offset + get_character_size(data, offset)] == LETTER
            and classes[offset - 1] > MARK
        ):
            end = _find_word_end(data, classes, offset + get_character_size(data, offset))
        elif data[offset] == _LESS_THAN and _matches_literal(data, offset, _UNKNOWN_MARKER):
            end = offset + len(_UNKNOWN_MARKER)
        elif data[offset] == _LESS_THAN and _measure_sentence_marker(data, classes, offset) > 0:
            end = offset + _measure_sentence_marker(data, classes, offset)
            is_token = False
        else:
            end = offset + get_character_size(data, offset)
            is_token = keep_punctuation
        if is_token:
            spans[span_count, 0] = offset
            spans[span_count, 1] = end
            span_count += 1
        offset = end
    return span_count


@compile_kernel
def _scan_whitespace_tokens(
    data: np.ndarray, classes: np.ndarray, offset: int, stop: int, spans: np.ndarray
) -> int:
    """Write the tokens of data[offset:stop], split at white space, to `spans`, and return their number."""
    span_count = 0
    while offset < stop:
        end = offset + 1
        if not INVISIBLE <= classes[offset] <= NEWLINE:
            while not BLANK <= classes[np.uint64(end)] <= NEWLINE:
                end += 1
            if data[offset] != _LESS_THAN or _measure_sentence_marker(data, classes, offset) != end - offset:
                spans[span_count, 0] = offset
                spans[span_count, 1] = end
                span_count += 1
        offset = end
    return span_count


@compile_inline
def _find_word_end(data: np.ndarray, classes: np.ndarray, start: int) -> int:
    """Return the end offset of the word at `start`.

    A word consists of letters, marks and digits, and the punctuation in don't, 3.14, 1,000, U.S. and @a_b.
    """
    end = start
    period_count = 0
    while True:
        while classes[np.uint64(end)] <= DIGIT:
            end += 1
        character_class = classes[np.uint64(end)]
        if character_class == BLANK:
            return end
        previous_class = classes[end - 1]
        next_offset = end + get_character_size(data, end)
        if character_class == APOSTROPHE:
            is_internal = classes[next_offset] == LETTER
        elif character_class == COMMA:
            is_internal = previous_class == DIGIT and _count_digits(data, classes, next_offset) == 3
        elif character_class == PERIOD and previous_class == DIGIT:
            is_internal = classes[next_offset] == DIGIT
        elif character_class == PERIOD:
            precedes_initial = (
                classes[next_offset] == LETTER
                and classes[next_offset + get_character_size(data, next_offset)] > MARK
            )
            is_single_letter = end == start + get_character_size(data, start)
            if period_count and not precedes_initial:
                return next_offset
            is_internal = precedes_initial and (period_count > 0 or is_single_letter)
            period_count += 1
        else:
            is_internal = MARK <= character_class <= INVISIBLE or (
                data[end] == _UNDERSCORE and classes[start - 1] == TAG
            )
        if not is_internal:
            return end
        end = next_offset


@compile_inline
def _count_digits(data: np.ndarray, classes: np.ndarray, offset: int) -> int:
    """Return the number of consecutive digits that start at `offset`."""
    digit_count = 0
    while classes[offset] == DIGIT:
        digit_count += 1
        offset = offset + get_character_size(data, offset)
    return digit_count


@compile_inline
def _matches_literal(data: np.ndarray, offset: int, literal: np.ndarray) -> bool:
    """Return whether the lower-case ASCII `literal` occurs at `offset`, ignoring case."""
    length = 0
    # The text terminator never matches, so the index stays within `data`.
    while length < len(literal) and data[offset + length] | 0x20 == literal[length]:
        length += 1
    return length == len(literal)


@compile_inline
def _is_url_start(data: np.ndarray, offset: int) -> bool:
    return (
        _matches_literal(data, offset, _HTTP_PREFIX)
        or _matches_literal(data, offset, _HTTPS_PREFIX)
        or (_matches_literal(data, offset, _WWW_PREFIX) and data[offset + 4] > 32)
    )


@compile_inline
def _find_url_end(data: np.ndarray, classes: np.ndarray, offset: int) -> int:
    """Return the offset of the next white space, or non-ASCII character other than a LETTER or DIGIT."""
    while not (BLANK <= classes[offset] <= NEWLINE or (data[offset] >= 0x80 and classes[offset] > DIGIT)):
        offset += 1
    return offset


@compile_inline
def _measure_sentence_marker(data: np.ndarray, classes: np.ndarray, offset: int) -> int:
    """Return the length of a line-initial <s> or a line-final </s> at `offset`, or 0 if there is neither."""
    if _matches_literal(data, offset, _START_MARKER):
        length = len(_START_MARKER)
        i = offset - 1  # index -1 wraps to the line break that ends the buffer
        step = -1
    elif _matches_literal(data, offset, _END_MARKER):
        length = len(_END_MARKER)
        i = offset + len(_END_MARKER)
        step = 1
    else:
        return 0
    while INVISIBLE <= classes[i] <= BLANK:
        i += step
    return length if classes[i] == NEWLINE else 0
