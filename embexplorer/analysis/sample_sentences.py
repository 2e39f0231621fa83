"""Selection of a short corpus sentence as an example input for a language model."""

import numpy as np

from embexplorer.corpus.concordance import get_token_positions
from embexplorer.corpus.corpus import Corpus

_TARGET_LENGTH = 6  # in tokens
_MAX_LENGTH = 12
_MAX_MATCHING_CANDIDATES = 200  # sentences of a document, or occurrences of a word
_MAX_CORPUS_CANDIDATES = 500


def select_sample_sentence(corpus: Corpus, word: str = "", document: int | None = None) -> str:
    """Return the original text of a sentence of about _TARGET_LENGTH tokens, or "" if there is none.

    It is from the index `document` if given, or else contains `word` if given. A long one is truncated.
    """
    bounds = corpus.sentence_bounds
    word_positions = None
    if document is not None:
        sentence_range = np.searchsorted(bounds, corpus.document_bounds[document : document + 2])
        sentences = np.arange(*sentence_range)[:_MAX_MATCHING_CANDIDATES]
    elif word:
        word_id = corpus.vocabulary.ids.get(word, -1)
        word_positions = get_token_positions(corpus, word_id)[:_MAX_MATCHING_CANDIDATES].astype(np.int64)
        sentences = np.searchsorted(bounds, word_positions, side="right") - 1
    else:
        sentences = np.arange(min(corpus.sentence_count, _MAX_CORPUS_CANDIDATES))
    if not len(sentences):
        return ""
    lengths = bounds[sentences + 1] - bounds[sentences]
    best_index = np.abs(lengths - _TARGET_LENGTH).argmin()
    start = bounds[sentences[best_index]]
    stop = bounds[sentences[best_index] + 1]
    if word_positions is not None:  # truncate around the word
        start = max(start, min(word_positions[best_index] - _MAX_LENGTH // 2, stop - _MAX_LENGTH))
    stop = min(stop, start + _MAX_LENGTH)
    text = corpus.texts.decode_range(corpus.spans[start, 0], corpus.spans[stop - 1, 1])
    return " ".join(text.split())
