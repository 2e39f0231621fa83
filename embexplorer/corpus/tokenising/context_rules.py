"""Rules for punctuation and symbols whose role depends on their neighbours or on the language.

They work by changing `classes`, the character class of each byte of the UTF-8 buffer, in place.
"""

import itertools

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import concatenate_ranges
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.corpus.languages import LanguageRules
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import get_stop_list
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.tokenising.characters import (
    APOSTROPHE,
    EMOJI,
    INVISIBLE,
    JOINER,
    LETTER,
    MARK,
    PERIOD,
    PICTOGRAPH,
    SYMBOL,
    UNSPACED,
    classify_bytes,
    find_class_offsets,
    get_character_size,
    normalise_text,
)
from embexplorer.corpus.tokenising.emoji import EMOJI_PATTERN
from embexplorer.corpus.tokenising.interning import SEPARATOR, decode_spans, intern_spans

_MAX_ORDINAL_DIGITS = 3  # a year, as in "im Jahr 1990.", is not an ordinal
_MAX_EMOJI_ELEMENT_BYTES = 40  # a pictograph with its selector and tags
_UNDERSCORE = ord("_")


def classify_text(texts: TextBuffer, reading: Reading) -> np.ndarray:
    """Return the class of each byte of `texts`, with the word-internal punctuation and emoji of `reading`."""
    if not reading.has_current_rules:
        return classify_bytes(texts.array)
    classes = classify_bytes(texts.array, reading.language_rules)
    joiner_offsets = find_class_offsets(texts.array, classes, JOINER)
    if len(joiner_offsets):
        _join_words(texts.array, classes, joiner_offsets)
    _mark_emoji(texts, classes)
    return classes


def split_elisions(
    data: np.ndarray, classes: np.ndarray, spans: np.ndarray, rules: LanguageRules
) -> np.ndarray:
    """Return `spans` with each elided word, such as the l' of l'abeille, as a token of its own."""
    if not rules.elisions or not len(spans):
        return spans
    offsets = find_class_offsets(data, classes, APOSTROPHE)
    tokens = np.searchsorted(spans[:, 0], offsets.astype(np.uint32)) - 1
    is_internal = (tokens >= 0) & (offsets < spans[tokens, 1])
    offsets = offsets[is_internal]
    tokens = tokens[is_internal]
    ids, prefixes = _read_words(data, np.column_stack([spans[tokens, 0], offsets]))
    is_elided = np.array([prefix.lower() in rules.elisions for prefix in prefixes], bool)[ids]
    offsets = offsets[is_elided]
    cuts = offsets + 1 + (data[offsets] >= 0xC0) + (data[offsets] >= 0xE0)  # the apostrophe has 1 to 3 bytes
    return np.insert(spans.ravel(), np.repeat(2 * tokens[is_elided] + 1, 2), np.repeat(cuts, 2)).reshape(
        -1, 2
    )


def demote_periods(data: np.ndarray, classes: np.ndarray, spans: np.ndarray, reading: Reading) -> None:
    """Reclassify the period after each abbreviation, initial and ordinal, so that it ends no sentence."""
    rules = reading.language_rules
    if not rules.abbreviations:
        return
    tokens = np.flatnonzero(classes[spans[:, 1]] == PERIOD)
    ids, words = _read_words(data, spans[tokens])
    is_abbreviation = [
        word.lower() in rules.abbreviations or (len(word) == 1 and word.isupper()) for word in words
    ]
    is_demoted = np.array(is_abbreviation, bool)[ids]
    if rules.has_ordinal_period:
        is_number = np.array([word.isdigit() and len(word) <= _MAX_ORDINAL_DIGITS for word in words], bool)[
            ids
        ]
        next_tokens = np.minimum(tokens[is_number] + (2 if reading.keep_punctuation else 1), len(spans) - 1)
        next_ids, next_words = _read_words(data, spans[next_tokens])
        # A capitalised function word starts a sentence: "auf Seite 12. Dann".
        stop_list = get_stop_list(reading.language)
        continues_sentence = [not (word[:1].isupper() and word.lower() in stop_list) for word in next_words]
        is_demoted[is_number] = np.array(continues_sentence, bool)[next_ids]
    classes[spans[tokens[is_demoted], 1]] = SYMBOL


def _read_words(data: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return (ids, words), where words[ids[i]] is the normalised text of spans[i], with its case."""
    ids, unique_spans = intern_spans(data, spans.astype(np.uint32))
    batches = (
        normalise_text(batch, keep_case=True).split(SEPARATOR) for batch in decode_spans(data, unique_spans)
    )
    return ids, list(itertools.chain.from_iterable(batches))


def _mark_emoji(texts: TextBuffer, classes: np.ndarray) -> None:
    """Classify the first byte of each emoji sequence as EMOJI, and its other bytes as INVISIBLE."""
    offsets = find_class_offsets(texts.array, classes, PICTOGRAPH)
    if not len(offsets):
        return
    # Only the text around each cluster of pictographs is searched.
    gaps = np.flatnonzero(np.diff(offsets) > _MAX_EMOJI_ELEMENT_BYTES)
    cluster_starts = offsets[np.append(0, gaps + 1)].tolist()
    cluster_ends = (offsets[np.append(gaps, -1)] + _MAX_EMOJI_ELEMENT_BYTES).tolist()
    bounds: list[int] = []  # the start and the end of each emoji
    for start, end in zip(cluster_starts, cluster_ends, strict=True):
        progress.check_cancelled()
        pieces = EMOJI_PATTERN.split(texts.decode_range(start, end))
        bounds += (
            start + size for size in itertools.accumulate(len(piece.encode()) for piece in pieces[:-1])
        )
    starts, ends = np.array(bounds, np.int64).reshape(-1, 2).T
    classes[concatenate_ranges(starts, ends)] = INVISIBLE
    classes[starts] = EMOJI


@compile_kernel
def _join_words(data: np.ndarray, classes: np.ndarray, joiner_offsets: np.ndarray) -> None:
    """Make each joiner between letters part of their word. An underscore also joins digits and Han."""
    for offset in joiner_offsets:
        end = offset + get_character_size(data, offset)
        previous_class = classes[offset - 1]
        if data[offset] == _UNDERSCORE:
            is_internal = previous_class <= MARK and classes[end] <= UNSPACED
        else:
            is_internal = previous_class in (LETTER, MARK) and classes[end] == LETTER
        if not is_internal:
            continue
        classes[offset:end] = MARK
        # Unspaced letters become ordinary ones, so that the segmenter leaves a tagged word whole.
        i = offset - 1
        while classes[i] == UNSPACED:
            classes[i] = LETTER
            i -= 1
        while classes[end] == UNSPACED:
            classes[end] = LETTER
            end += 1
