"""Discovery of phrases: frequent n-grams whose parts are strongly associated, and whose neighbours vary."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from embexplorer.analysis.content_words import mark_content_words
from embexplorer.analysis.frequent_ngrams import BOUNDARY, NGramGroups
from embexplorer.core import progress
from embexplorer.core.cache import cache_result
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.core.settings import Settings, declare_setting
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.token_stream import group_positions_by_word
from embexplorer.corpus.tokenising.characters import MARK, UNSPACED, classify_character
from embexplorer.corpus.tokenising.user_lists import normalise_word

MAX_PHRASE_LENGTH = 5  # tokens
MIN_BRANCHING_ENTROPY = 1.2  # bits

_CONNECTOR_RANK = 10  # a function word that is this frequent, such as "of", may be inside a phrase
_MIN_DOCUMENT_COUNT = 3
_MIN_SAMPLED_DOCUMENTS = 20  # in a corpus with fewer documents, one is enough
_SPELLING_SAMPLE_SIZE = 7  # occurrences
_INNER_PUNCTUATION = frozenset(" .'’-‐·・‧&")
_CHUNK_SIZE = 500_000  # occurrences of first words that one task extends


class PhraseSettings(Settings):
    """The thresholds of phrase discovery."""

    title = Message("Phrases")

    min_phrase_count: int | None = declare_setting(
        "min_phrase_count",
        None,
        label=Message("Minimum uses"),
        help=Message("The fewest uses of a phrase. NPMI overestimates the association of rare words."),
        minimum=2,
        maximum=10**9,
    )
    min_npmi: float = declare_setting(
        "min_npmi",
        0.5,
        label=Message("Minimum NPMI"),
        help=Message(
            "The lowest score of a phrase: 0 is chance, and 1 means that its parts never occur apart."
        ),
        minimum=0,
        maximum=1,
    )

    def get_min_count(self, corpus: Corpus) -> int:
        """Return `min_phrase_count`, by default from 3 for a short text to 67 for 16 million tokens."""
        return self.min_phrase_count or max(3, round(math.sqrt(corpus.token_count) / 60))


class PhrasePart(NamedTuple):
    """Words in a row, and the number of their occurrences."""

    words: tuple[str, ...]
    occurrence_count: int


class PhraseCandidate(NamedTuple):
    """A discovered phrase. `left` and `right` are its two parts with the lowest NPMI."""

    phrase: str  # the word that it becomes
    spelling: str  # as the text writes it; the entry for Reading.phrases
    whole: PhrasePart
    left: PhrasePart
    right: PhrasePart
    score: float
    document_count: int
    entropies: tuple[float, float]  # the branching entropy before and after it, in bits


class _WordClasses(NamedTuple):
    """Masks of a vocabulary."""

    is_content: np.ndarray  # it may begin or end a phrase
    is_connector: np.ndarray  # it may be inside a phrase
    is_continuation: np.ndarray  # as a constant neighbour, it shows that an n-gram is only a fragment


def compute_npmi(count: float, left_count: float, right_count: float, token_count: int) -> float:
    """Return ln(p(ab) / (p(a) p(b))) / -ln p(ab), where each probability is a count over `token_count`."""
    return math.log(count * token_count / (left_count * right_count)) / math.log(token_count / count)


@cache_result
def discover_phrases(corpus: Corpus, settings: PhraseSettings) -> tuple[PhraseCandidate, ...]:
    """Return the phrases of `corpus` by descending NPMI. Each begins and ends with a content word."""
    progress.start_stage(Message("Finding phrases"))
    min_count = settings.get_min_count(corpus)
    is_content, is_connector, is_continuation = _classify_words(corpus, min_count)
    ngrams = _find_ngrams(corpus, is_content, is_connector, min_count)
    content_ids = set(np.flatnonzero(is_content).tolist())
    min_document_count = _MIN_DOCUMENT_COUNT if corpus.document_count >= _MIN_SAMPLED_DOCUMENTS else 1

    def create_part(ids: tuple[int, ...]) -> PhrasePart:
        return PhrasePart(corpus.vocabulary.get_words(np.array(ids)), len(ngrams[ids]))

    candidates: dict[str, PhraseCandidate] = {}
    for ids, positions in ngrams.items():
        if len(ids) == 1:
            continue
        progress.check_cancelled()
        score, left, right = min(
            (
                compute_npmi(len(positions), len(ngrams[left]), len(ngrams[right]), corpus.token_count),
                left,
                right,
            )
            for left, right in _iter_splits(ids, content_ids)
        )
        if score < settings.min_npmi:
            continue
        entropies = _compute_entropies(corpus, positions, len(ids), is_continuation)
        if min(entropies) < MIN_BRANCHING_ENTROPY:
            continue
        documents = corpus.document_bounds.searchsorted(positions, side="right")
        document_count = 1 + int(np.count_nonzero(documents[1:] != documents[:-1]))
        spelling = _find_usual_spelling(corpus, positions, len(ids))
        if document_count >= min_document_count and not _has_separator(spelling):
            phrase = normalise_word(spelling, corpus.reading)
            parts = (create_part(ids), create_part(left), create_part(right))
            # Two segmentations of one Chinese string are one phrase.
            if phrase not in candidates or candidates[phrase].whole.occurrence_count < len(positions):
                candidates[phrase] = PhraseCandidate(
                    phrase, spelling, *parts, score, document_count, entropies
                )
    return tuple(sorted(candidates.values(), key=lambda item: (-item.score, -item.whole.occurrence_count)))


def _classify_words(corpus: Corpus, min_count: int) -> _WordClasses:
    """Classify the words of `corpus`. One that occurs fewer than `min_count` times is in no class."""
    vocabulary = corpus.vocabulary
    words = vocabulary.words[: int(np.count_nonzero(vocabulary.counts >= min_count))]
    is_word, is_unspaced, is_content = np.zeros((3, len(vocabulary)), bool)
    is_word[: len(words)] = [word[0].isalpha() for word in words]
    is_unspaced[: len(words)] = [classify_character(word[0]) == UNSPACED for word in words]
    is_content[: len(words)] = mark_content_words(words, corpus.language)
    is_content &= is_word
    is_top_word = np.arange(len(vocabulary)) < _CONNECTOR_RANK
    # In Chinese, X的Y is not a word, but a rarer function word may be a fragment of one, as in 最高法院.
    return _WordClasses(
        is_content, is_word & is_top_word & ~is_unspaced, is_content | (is_unspaced & ~is_top_word)
    )


def _find_ngrams(
    corpus: Corpus, is_content: np.ndarray, is_connector: np.ndarray, min_count: int
) -> dict[tuple[int, ...], np.ndarray]:
    """Return the start positions of each frequent n-gram that begins and ends with a content word."""
    word_ids = np.arange(len(is_content), dtype=np.int32)
    first_symbols = np.where(is_content, word_ids, BOUNDARY)[corpus.ids]
    positions, bounds = group_positions_by_word(first_symbols, corpus.vocabulary.counts * is_content)
    bounds = np.append(bounds[:-1][is_content], len(positions))
    del first_symbols
    token_symbols = np.empty(corpus.token_count + 1, np.int32)
    np.where(is_content | is_connector, word_ids, BOUNDARY).take(
        corpus.ids, out=token_symbols[:-1], mode="clip"
    )
    token_symbols[corpus.sentence_bounds] = BOUNDARY
    content_ids = word_ids[is_content]

    def extend_words(chunk: tuple[int, int]) -> list[NGramGroups]:
        start, stop = chunk
        chunk_positions = positions[bounds[start] : bounds[stop]]
        levels = [
            NGramGroups(
                content_ids[start:stop, None], chunk_positions, bounds[start : stop + 1] - bounds[start]
            )
        ]
        while len(levels) < MAX_PHRASE_LENGTH:
            levels.append(levels[-1].extend(token_symbols, min_count))
        return levels

    ngrams = {}
    for levels in map_parallel(extend_words, split_rows(bounds, _CHUNK_SIZE), report=True):
        for groups in levels:
            for group in np.flatnonzero(is_content[groups.symbols[:, -1]]).tolist():
                start, stop = groups.bounds[group : group + 2].tolist()
                ngrams[tuple(groups.symbols[group].tolist())] = groups.positions[start:stop]
    return ngrams


def _iter_splits(
    ids: tuple[int, ...], content_ids: set[int]
) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Yield each division of `ids` into two parts. Connectors between the parts belong to neither."""
    left_end = 1
    for index in range(1, len(ids)):
        if ids[index] in content_ids:
            yield ids[:left_end], ids[index:]
            left_end = index + 1


def _compute_entropies(
    corpus: Corpus, positions: np.ndarray, length: int, is_continuation: np.ndarray
) -> tuple[float, float]:
    """Return the branching entropy before and after the n-grams of `length` tokens at `positions`."""
    starts = positions.astype(np.int64)
    return (
        _compute_neighbour_entropy(corpus.ids, corpus.spans, is_continuation, starts, -1),
        _compute_neighbour_entropy(corpus.ids, corpus.spans, is_continuation, starts + (length - 1), 1),
    )


@compile_kernel
def _compute_neighbour_entropy(
    ids: np.ndarray, spans: np.ndarray, is_continuation: np.ndarray, positions: np.ndarray, step: int
) -> float:
    """Return the entropy in bits of the words at `positions` + `step`.

    A neighbour that is beyond punctuation, or not marked in `is_continuation`, counts as a distinct symbol.
    """
    counts = {np.int64(-1): 1}  # types the dictionary, and adds nothing to the entropy
    for position in positions:
        neighbour = position + step
        if 0 <= neighbour < len(ids) and is_continuation[ids[neighbour]]:
            gap = np.int64(spans[max(position, neighbour), 0]) - np.int64(spans[min(position, neighbour), 1])
            if gap <= 1:
                word_id = np.int64(ids[neighbour])
                counts[word_id] = counts.get(word_id, 0) + 1
    entropy = math.log2(len(positions))
    for count in counts.values():
        entropy -= count * math.log2(count) / len(positions)
    return entropy


def _find_usual_spelling(corpus: Corpus, positions: np.ndarray, length: int) -> str:
    """Return the most common text among a sample of the n-grams of `length` tokens at `positions`."""
    sample = positions[:: max(1, len(positions) // _SPELLING_SAMPLE_SIZE)]
    spans = zip(
        corpus.spans[sample, 0].tolist(), corpus.spans[sample + (length - 1), 1].tolist(), strict=True
    )
    return Counter(get_phrase_spelling(corpus, *span) for span in spans).most_common(1)[0][0]


def get_phrase_spelling(corpus: Corpus, start: int, end: int) -> str:
    """Return the text between the byte offsets `start` and `end` of `corpus`, on one line."""
    first_line, *lines = corpus.texts.decode_range(start, end).split("\n")
    for line in lines:
        is_wrapped_run = all(classify_character(letter) == UNSPACED for letter in first_line[-1:] + line[:1])
        first_line += line if is_wrapped_run else f" {line}"
    return " ".join(first_line.split())


def _has_separator(spelling: str) -> bool:
    """Return whether `spelling` has punctuation that separates phrases, such as a comma or a bracket."""
    return any(classify_character(letter) > MARK for letter in set(spelling) - _INNER_PUNCTUATION)
