"""Bootstrap stability of nearest neighbours (Antoniak and Mimno, 2018).

The corpus is resampled with replacement, and the method is trained again on each sample.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.vectors.model import Method, WordVectors
from embexplorer.vectors.space import VectorSpace

DEFAULT_ROUNDS = 10
MIN_DOCUMENTS_TO_RESAMPLE = 20  # with fewer documents, sentences are resampled instead
_MAX_DEGENERATE_TOKENS = 1000  # a sample up to this size may contain nothing to train on


class NeighbourStability(NamedTuple):
    """A neighbour, and the number of bootstrap rounds in which it remains among the k nearest."""

    word: str
    similarity: float  # in the original model
    stays: int
    rounds: int


def stability(
    corpus: Corpus,
    vectors: WordVectors,
    word: str,
    k: int = 10,
    rounds: int = DEFAULT_ROUNDS,
    min_count: int = 0,
) -> list[NeighbourStability]:
    """Return `vectors.neighbours(word, k, min_count)` with their stability over `rounds` bootstrap samples.

    `vectors` must be trained on `corpus`. The bootstrap models are cached, so only the first call is slow.
    """
    vectors.lookup.require_word(word)  # before the training
    models = train_bootstrap_models(corpus, vectors, rounds)
    return count_stable_neighbours(vectors, models, word, k, rounds, min_count)


def train_bootstrap_models(
    corpus: Corpus, vectors: WordVectors, rounds: int = DEFAULT_ROUNDS
) -> tuple[VectorSpace, ...]:
    """Return the method of `vectors` trained on `rounds` samples of `corpus`. The result is cached."""
    if vectors.method is None or not vectors.is_trained_on(corpus):
        raise UserError(
            Message(
                "Stability needs the text that the vectors were trained on. Train a model of this corpus."
            )
        )
    if rounds < 1:
        raise UserError(Message("Resampling needs at least one round, got rounds={rounds}.", rounds=rounds))
    if corpus.sentence_count < 2:
        raise UserError(Message("Resampling needs at least two sentences. Add more text."))
    return tuple(_train_bootstrap_models(vectors, vectors.method, corpus, rounds))


def count_stable_neighbours(
    vectors: WordVectors,
    models: Iterable[VectorSpace],
    word: str,
    k: int = 10,
    rounds: int = DEFAULT_ROUNDS,
    min_count: int = 0,
) -> list[NeighbourStability]:
    """Return the neighbours of `word`, each with the number of the bootstrap `models` that list it too."""
    neighbours = vectors.neighbours(word, k, min_count)
    word = vectors.lookup.require_word(word)
    round_counts = Counter(
        neighbour.word
        for model in models
        if word in model.vocabulary and model[word].any()
        for neighbour in model.neighbours(word, k, min_count)
    )
    return [NeighbourStability(*neighbour, round_counts[neighbour.word], rounds) for neighbour in neighbours]


def resample_corpus(corpus: Corpus, seed: int) -> Corpus:
    """Return the bootstrap sample of `corpus` for `seed`: its documents, or sentences if it has few."""
    if corpus.document_count >= MIN_DOCUMENTS_TO_RESAMPLE:
        return corpus.select_documents(_draw_indices(corpus.document_count, seed))
    return corpus.select_sentences(_draw_indices(corpus.sentence_count, seed))


def _draw_indices(count: int, seed: int) -> np.ndarray:
    """Return `count` sorted indices drawn from range(`count`) with replacement."""
    return np.sort(np.random.default_rng(seed).integers(count, size=count))


@cache_result
def _train_bootstrap_models(
    vectors: WordVectors, method: Method, corpus: Corpus, rounds: int
) -> list[VectorSpace]:
    """Fit `method`, that of `vectors`, to `rounds` samples of `corpus`. Degenerate samples are omitted."""
    model_bytes = 12 * vectors.matrix.nnz if vectors.is_sparse else vectors.matrix.nbytes
    require_memory(
        rounds * model_bytes,
        PluralMessage("Keeping {count} more model", "Keeping {count} more models", rounds),
        Message("Raise the minimum count, or use SVD."),
    )
    progress.start_stage(
        PluralMessage("Training on {count} resampling", "Training on {count} resamplings", rounds)
    )
    models = []
    for seed in range(rounds):
        progress.report_progress(seed, rounds)
        with progress.SubtaskProgress().activate():
            model = _fit_sample(method, resample_corpus(corpus, seed), vectors.vocabulary)
        if model is not None:
            models.append(model)
    return models


def _fit_sample(method: Method, sample: Corpus, vocabulary: Vocabulary) -> VectorSpace | None:
    """Fit `method` to `sample`, keeping the words of `vocabulary`. Return None for a degenerate sample.

    The result does not reference `sample`, so the sample and its cached matrices can be freed.
    """
    try:
        vectors = method.fit(sample)
    except UserError:
        if sample.token_count > _MAX_DEGENERATE_TOKENS:
            raise
        return None
    ids = vectors.vocabulary.map_ids_to(vocabulary)
    is_retained = ids >= 0
    return VectorSpace(Lookup(vocabulary.select_words(ids[is_retained])), vectors.matrix[is_retained])
