"""Content words: those that are not function words, numbers or single letters."""

import re
from collections.abc import Sequence

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.corpus.language_detection import detect_language
from embexplorer.corpus.stop_lists import FUNCTION_WORDS, get_stop_list
from embexplorer.corpus.vocabulary import Vocabulary, is_number
from embexplorer.vectors.model import WordVectors

# One character of an alphabet, a short Japanese ending, or a Chinese number or ordinal.
_PARTICLE_PATTERN = re.compile("[ -\u06ff]|[ぁ-ゖ]{1,4}|第?[〇零一二三四五六七八九十百千萬万億亿兩两]+")
_MAX_UNFILTERED_SIZE = 150  # a vocabulary up to this size is too small to filter
_MIN_CONTENT_WORDS = 20
_DETECTION_WORD_COUNT = 100  # the most frequent words, which reveal the language of a vector file
_MAX_CLASSIFIED_WORDS = 20_000  # rarer words are seldom displayed, and there may be a million


@cache_result
def get_content_mask(vocabulary: Vocabulary) -> np.ndarray:
    """Return a boolean for each word of `vocabulary`; all True if filtering would leave too few words."""
    mask = np.ones(len(vocabulary), bool)
    if len(vocabulary) <= _MAX_UNFILTERED_SIZE:
        return mask
    language = vocabulary.language or detect_language(
        " ".join(vocabulary.words[:_DETECTION_WORD_COUNT]).encode()
    )
    mask[:_MAX_CLASSIFIED_WORDS] = mark_content_words(vocabulary.words[:_MAX_CLASSIFIED_WORDS], language)
    if mask.sum() < _MIN_CONTENT_WORDS:
        mask[:] = True
    return mask


def mark_content_words(words: Sequence[str], language: str | None) -> list[bool]:
    """Return whether each of `words` is a content word of the language with the code `language`."""
    function_words = FUNCTION_WORDS | get_stop_list(language)  # many texts quote some English
    return [
        not (word.lower() in function_words or is_number(word) or _PARTICLE_PATTERN.fullmatch(word))
        for word in words
    ]


def find_frequent_content_ids(vectors: WordVectors, max_count: int = 2000) -> np.ndarray:
    """Return the ids of the `max_count` most frequent content words that have nonzero `vectors`."""
    return np.flatnonzero(get_content_mask(vectors.vocabulary) & (vectors.norms > 0))[:max_count]
