"""An analogy and an odd-one-out list whose words a given model has, for placeholders and prompts."""

from typing import NamedTuple

from embexplorer.analysis.content_words import find_frequent_content_ids
from embexplorer.core.cache import cache_result
from embexplorer.vectors.model import WordVectors

_ANALOGIES = (
    ("paris", "france", "england"),
    ("king", "man", "woman"),
    ("her", "she", "he"),
    ("東京", "日本", "法國"),
    ("东京", "日本", "法国"),
)
_WORD_LISTS = (
    ("lunch", "breakfast", "dinner", "car"),
    ("france", "germany", "spain", "tax"),
    ("father", "mother", "brother", "night"),
    ("日本", "法國", "德國", "音樂"),
    ("日本", "法国", "德国", "音乐"),
)
_CANDIDATE_COUNT = 30


class ExampleQueries(NamedTuple):
    """Texts to type in the Neighbours panel; empty if the model has too few words."""

    analogy: str
    word_list: str


@cache_result
def select_example_queries(vectors: WordVectors) -> ExampleQueries:
    """Return the first well-known examples that `vectors` can answer, or else ones of frequent words."""
    vocabulary = vectors.vocabulary
    frequent_words = [
        word
        for word in vocabulary.get_words(find_frequent_content_ids(vectors, _CANDIDATE_COUNT))
        if word.isalpha()  # a hyphen or a comma would be parsed as an operator
    ]
    terms = find_known_analogy(vectors) or frequent_words[:3]
    words = _find_known_words(vectors, _WORD_LISTS) or frequent_words[:4]
    has_answer = len(terms) == 3 and vectors.ranked_mask.sum() > 3
    analogy = "{} - {} + {}".format(*terms) if has_answer else ""
    return ExampleQueries(analogy, ", ".join(words) if len(words) > 1 else "")


def find_known_analogy(vectors: WordVectors) -> tuple[str, ...]:
    """Return the terms a, b and c of a well-known analogy a - b + c that `vectors` has, or ()."""
    return _find_known_words(vectors, _ANALOGIES)


def _find_known_words(vectors: WordVectors, candidates: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    """Return the first of `candidates` whose words all have non-zero vectors, or ()."""
    vocabulary = vectors.vocabulary
    for words in candidates:
        if all(word in vocabulary and vectors.norms[vocabulary.ids[word]] > 0 for word in words):
            return words
    return ()
