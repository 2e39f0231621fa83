"""Word segmentation of Chinese, Japanese and Thai with ICU's dictionaries, refined for Chinese.

A run is a span that consists of unspaced letters. `classes` holds the character class of each byte.
"""

from functools import lru_cache

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds, concatenate_ranges
from embexplorer.core.mapped_memory import release_pages
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.tokenising.characters import INVISIBLE, NEWLINE, UNSPACED
from embexplorer.corpus.tokenising.chinese import load_segmenter
from embexplorer.corpus.tokenising.trie import Trie, select_disjoint_matches
from embexplorer.corpus.tokenising.user_lists import get_protected_runs

_BATCH_BYTES = 24_000  # small, because ICU holds the GIL


def merge_wrapped_runs(
    texts: TextBuffer, classes: np.ndarray, spans: np.ndarray, is_wrapped: np.ndarray
) -> np.ndarray:
    """Return `spans` with runs merged across single line breaks, in the texts where `is_wrapped` is set."""
    if not is_wrapped.any() or not len(spans):
        return spans
    is_run = classes[spans[:, 0]] == UNSPACED
    candidates = np.flatnonzero(is_run[:-1] & is_run[1:])
    gap_starts = spans[candidates, 1]
    gap_ends = spans[candidates + 1, 0]
    is_line_break = (gap_ends - gap_starts == 1) & (texts.array[gap_starts] == ord("\n"))
    continued = candidates[is_line_break & is_wrapped[texts.find_texts(gap_ends)]]
    if not len(continued):
        return spans
    return np.column_stack([np.delete(spans[:, 0], continued + 1), np.delete(spans[:, 1], continued)])


def segment_runs(texts: TextBuffer, classes: np.ndarray, spans: np.ndarray, reading: Reading) -> np.ndarray:
    """Return `spans` with each run replaced by its words. The words that `reading` lists are never split."""
    runs = _select_runs(classes, spans).astype(np.int64)
    if not len(runs):
        return spans
    progress.start_stage(Message("Finding word breaks"))
    protected_trie = _build_protected_trie(reading)

    def segment_batch(batch: tuple[int, int]) -> np.ndarray:
        return _segment_batch(texts.array, classes, runs[slice(*batch)], reading, protected_trie)

    # One thread's kernels run while another thread's call to ICU holds the GIL.
    batches = split_rows(compute_bounds(runs[:, 1] - runs[:, 0]), _BATCH_BYTES)
    word_spans = np.concatenate(map_parallel(segment_batch, batches, report=True))
    release_pages(texts.array)
    output_spans = np.empty((len(spans) - len(runs) + len(word_spans), 2), np.uint32)
    _replace_runs(classes, spans, word_spans, output_spans)
    return output_spans


@compile_kernel
def _select_runs(classes: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return the spans that start with an unspaced letter."""
    runs = np.empty_like(spans)
    run_count = 0
    for i in range(len(spans)):
        if classes[spans[i, 0]] == UNSPACED:
            runs[run_count, 0] = spans[i, 0]
            runs[run_count, 1] = spans[i, 1]
            run_count += 1
    return runs[:run_count]


@compile_kernel
def _replace_runs(
    classes: np.ndarray, spans: np.ndarray, word_spans: np.ndarray, output_spans: np.ndarray
) -> None:
    """Copy `spans` to `output_spans`, replacing each run with the `word_spans` that it contains."""
    output_index = 0
    word_index = 0
    for i in range(len(spans)):
        start = spans[i, 0]
        end = spans[i, 1]
        if classes[start] != UNSPACED:
            output_spans[output_index, 0] = start
            output_spans[output_index, 1] = end
            output_index += 1
        while word_index < len(word_spans) and word_spans[word_index, 0] < end:
            output_spans[output_index, 0] = word_spans[word_index, 0]
            output_spans[output_index, 1] = word_spans[word_index, 1]
            output_index += 1
            word_index += 1


def _segment_batch(
    data: np.ndarray, classes: np.ndarray, runs: np.ndarray, reading: Reading, protected_trie: Trie | None
) -> np.ndarray:
    """Return the spans of the words in `runs`."""
    # ICU's input has a space after each run, and no line breaks or invisible characters.
    offsets = concatenate_ranges(runs[:, 0], runs[:, 1] + 1)
    is_separator = np.zeros(len(offsets), bool)
    is_separator[np.cumsum(runs[:, 1] + 1 - runs[:, 0]) - 1] = True
    is_retained = is_separator | ((classes[offsets] != NEWLINE) & (classes[offsets] != INVISIBLE))
    offsets = offsets[is_retained]
    is_separator = is_separator[is_retained]
    encoded = np.where(is_separator, ord(" "), data[offsets]).astype(np.uint8)
    breaks = _find_breaks(encoded.tobytes().decode(), reading, protected_trie)
    character_offsets = np.append(np.flatnonzero(encoded & 0xC0 != 0x80), len(encoded))
    byte_breaks = character_offsets[breaks]
    word_spans = np.column_stack([offsets[byte_breaks[:-1]], offsets[byte_breaks[1:] - 1] + 1])
    return word_spans[~is_separator[byte_breaks[:-1]]].astype(np.uint32)


def _find_breaks(text: str, reading: Reading, protected_trie: Trie | None) -> np.ndarray:
    """Return the ascending indices in `text` where a word or a space starts, and its length."""
    from icu4py.breakers import WordBreaker

    # A protected string is masked as one Latin word, so it is neither split nor joined to a neighbour.
    code_points = _encode_code_points(text)
    starts, ends = _find_protected_strings(code_points, protected_trie)
    code_points[concatenate_ranges(starts, ends)] = ord("x")
    masked_text = code_points.tobytes().decode("utf-32-le")
    breaks = compute_bounds(np.fromiter(map(len, WordBreaker(masked_text, "zh")), np.int64))
    if reading.has_current_rules and not reading.language_rules.has_other_han_words:
        breaks = load_segmenter().find_breaks(code_points, breaks)
    return np.union1d(breaks, [starts, ends]) if len(starts) else breaks


def _find_protected_strings(code_points: np.ndarray, trie: Trie | None) -> tuple[np.ndarray, np.ndarray]:
    """Return (starts, ends) of the leftmost, longest occurrences of the entries of `trie`."""
    matches = np.zeros((0, 3), np.int32)
    if trie is not None:
        matches = trie.find_matches(code_points, np.array([0, len(code_points)]))
        matches = matches[np.lexsort((-matches[:, 1], matches[:, 0]))]
        matches = matches[select_disjoint_matches(matches, len(code_points))]
    return matches[:, 0], matches[:, 0] + matches[:, 1]


@lru_cache(maxsize=8)
def _build_protected_trie(reading: Reading) -> Trie | None:
    runs = get_protected_runs(reading)
    if not runs:
        return None
    bounds = compute_bounds(np.fromiter(map(len, runs), np.int64, len(runs)))
    return Trie.from_sequences(_encode_code_points("".join(runs)), bounds)


def _encode_code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), "<i4").copy()
