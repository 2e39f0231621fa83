"""Detection of hard-wrapped lines and of paragraphs."""

from typing import NamedTuple

import numpy as np

from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.tokenising.characters import (
    BLANK,
    CHUNK_BYTES,
    INVISIBLE,
    MARK,
    NEWLINE,
    PERIOD,
    STOP,
    UNSPACED,
    is_continuation_byte,
)

LAYOUT_SAMPLE_BYTES = 1 << 19  # only this prefix of a text is examined, so a preview gets the same layout

# Widths are in columns.
_MIN_WRAP_WIDTH = 36
_MAX_WRAP_WIDTH = 160
_WRAP_WIDTH_TOLERANCE = 20
_MAX_LINES_PER_PARAGRAPH = 200  # on average


class TextLayout(NamedTuple):
    """What the line breaks in a text buffer mean."""

    is_wrapped: np.ndarray  # (texts,) bool: the text's line breaks only limit its width
    has_paragraphs: bool  # the documents of a single text are its paragraphs rather than its lines


def detect_layout(texts: TextBuffer, classes: np.ndarray) -> TextLayout:
    """Return the layout of `texts`. `classes` holds the character class of each byte."""
    is_wrapped = np.empty(len(texts), bool)
    chunks = split_rows(texts.bounds, CHUNK_BYTES)
    map_parallel(
        lambda chunk: _detect_wrapping(texts.array, classes, texts.bounds, *chunk, is_wrapped), chunks
    )
    sample = slice(LAYOUT_SAMPLE_BYTES)
    has_paragraphs = texts.is_single_text and _has_paragraphs(
        texts.array[sample], classes[sample], is_wrapped[0]
    )
    return TextLayout(is_wrapped, has_paragraphs)


def _has_paragraphs(data: np.ndarray, classes: np.ndarray, is_wrapped: bool) -> bool:
    """Return whether the text is hard-wrapped, or has more than an occasional blank line."""
    starts_visible_character = (classes != BLANK) & (classes != INVISIBLE) & (data & 0xC0 != 0x80)
    newline_runs = np.diff(np.flatnonzero(classes[starts_visible_character] != NEWLINE)) - 1
    line_count = np.count_nonzero(newline_runs)
    paragraph_count = np.count_nonzero(newline_runs > 1)
    return bool(is_wrapped or line_count < _MAX_LINES_PER_PARAGRAPH * paragraph_count)


@compile_kernel
def _detect_wrapping(
    data: np.ndarray,
    classes: np.ndarray,
    bounds: np.ndarray,
    first_text: int,
    end_text: int,
    is_wrapped: np.ndarray,
) -> None:
    """Fill is_wrapped[first_text:end_text].

    A text is hard-wrapped if most lines that are directly followed by another line have a similar width
    and end without sentence punctuation.
    """
    width_counts = np.zeros(_MAX_WRAP_WIDTH + 1, np.int64)  # histogram of the unpunctuated lines
    for text in range(first_text, end_text):
        width_counts[:] = 0
        line_count = 0
        stop_count = 0
        width = 0
        is_after_stop = False
        for i in range(bounds[text], min(bounds[text + 1], bounds[text] + LAYOUT_SAMPLE_BYTES) - 1):
            character_class = classes[i]
            if character_class == NEWLINE:
                if width and classes[i + 1] != NEWLINE:
                    line_count += 1
                    if width <= _MAX_WRAP_WIDTH and not is_after_stop:
                        width_counts[width] += 1
                width = 0
            elif not is_continuation_byte(data[i]) and (width or character_class != BLANK):
                # 0xE3 and 0xEF are the lead bytes of CJK punctuation and full-width forms.
                width += 2 if character_class == UNSPACED or data[i] in (0xE3, 0xEF) else 1
                is_stop = character_class in (PERIOD, STOP)
                stop_count += is_stop  # branch-free
                is_after_stop = is_stop or (is_after_stop and character_class > MARK)
        max_window_sum = 0
        if line_count and stop_count:
            window_sum = 0
            for width in range(_MAX_WRAP_WIDTH + 1):
                window_sum += width_counts[width]
                if width >= _WRAP_WIDTH_TOLERANCE:
                    window_sum -= width_counts[width - _WRAP_WIDTH_TOLERANCE]
                if width >= _MIN_WRAP_WIDTH:
                    max_window_sum = max(max_window_sum, window_sum)
        is_wrapped[text] = max_window_sum >= 2 and max_window_sum >= 0.6 * line_count
