"""Sorting of a concordance by the hits' contexts or by their documents' metadata."""

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.core.messages import Message
from embexplorer.corpus.concordance import Concordance
from embexplorer.corpus.metadata.grouping import group_documents
from embexplorer.corpus.vocabulary import Vocabulary

ORDER_LABELS = {
    "": Message("Corpus order"),
    "left": Message("Left context"),
    "right": Message("Right context"),
    "hit": Message("Hit"),
}

_KEY_LENGTH = 3  # tokens


def sort_concordance(concordance: Concordance, order: str) -> Concordance:
    """Sort by `order`, a key of ORDER_LABELS or else a grouping. Ties stay in corpus order.

    Contexts are compared word by word, outwards from the hit, and end with the document.
    """
    if not order:
        return concordance
    corpus = concordance.corpus
    documents = concordance.documents
    if order not in ORDER_LABELS:
        groups = group_documents(corpus, order).indices.astype(np.uint32)  # -1, a missing value, is then last
        return concordance.select_hits(np.argsort(groups[documents], kind="stable"))

    first_tokens = concordance.first_tokens.astype(np.int64)
    last_tokens = concordance.last_tokens.astype(np.int64)
    # The key's first token, its last allowed token, and its direction.
    if order == "left":
        origins, limits, step = first_tokens - 1, corpus.document_bounds[documents], -1
    elif order == "right":
        origins, limits, step = last_tokens + 1, corpus.document_bounds[documents + 1] - 1, 1
    else:
        origins, limits, step = first_tokens, last_tokens, 1
    ranks = _rank_words(corpus.vocabulary)
    keys = []
    for distance in range(_KEY_LENGTH):
        positions = origins + step * distance
        is_inside = step * positions <= step * limits
        keys.append(np.where(is_inside, ranks[corpus.ids.take(positions, mode="clip")], -1))
    return concordance.select_hits(np.lexsort(keys[::-1]))


@cache_result
def _rank_words(vocabulary: Vocabulary) -> np.ndarray:
    """Return each word's index in the order of code points, ignoring case."""
    ranks = np.empty(len(vocabulary), np.int32)
    ranks[np.argsort(np.strings.lower(vocabulary.word_array), kind="stable")] = np.arange(len(vocabulary))
    return ranks
