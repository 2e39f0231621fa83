"""Intrinsic evaluation of word vectors on word-pair ratings, analogies and odd-one-out sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from embexplorer.analysis.evaluation_files import OutlierSet, WordPair, read_questions
from embexplorer.core import progress
from embexplorer.core.arrays import normalise_rows
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.vectors.model import WordVectors

ANALOGY_VOCABULARY_SIZE = 30_000  # analogy questions and answers are limited to the most frequent words
_ANALOGY_BATCH_SIZE = 256


@dataclass(frozen=True)
class Evaluation:
    """The result of one evaluation file."""

    measure: str  # the name of the score
    score: float  # over the answered questions; NaN if there are too few
    answered: int  # the number of questions whose words all have vectors
    questions: int
    is_accuracy: bool  # the score is the fraction of correct answers, not a correlation
    notes: tuple[str, ...] = ()  # on lines that could not be read

    @property
    def coverage(self) -> float:
        """The fraction of the questions that were answered."""
        return self.answered / self.questions

    def to_json(self) -> dict[str, Any]:
        """Return the output of the `evaluate` command."""
        return {
            "measure": self.measure,
            "score": self.score,
            "answered": self.answered,
            "questions": self.questions,
            "coverage": self.coverage,
        }


def evaluate(vectors: WordVectors, path: Path) -> Evaluation:
    """Score `vectors` on the file at `path`, whose type is detected from its lines."""
    progress.start_stage(Message("Scoring on {file}", file=path.name))
    questions = read_questions(path)
    if questions.pairs:
        evaluation = _score_word_pairs(vectors, questions.pairs)
    elif questions.analogies:
        evaluation = _score_analogies(vectors, questions.analogies)
    else:
        evaluation = _score_outlier_sets(vectors, questions.outlier_sets)
    return replace(evaluation, notes=(*questions.notes, *_describe_composed_score(vectors, questions.pairs)))


def _describe_composed_score(vectors: WordVectors, pairs: list[WordPair]) -> tuple[Message, ...]:
    """Return a note with the score on more of `pairs`, if `vectors` can compose their unlisted words."""
    extended_vectors = vectors.include_words(word for pair in pairs for word in pair[:2])
    if extended_vectors is vectors:
        return ()
    evaluation = _score_word_pairs(extended_vectors, pairs)
    return (
        Message(
            "With unlisted words composed of subwords, the score is {score:.3f} on {count:,} pairs.",
            score=evaluation.score,
            count=evaluation.answered,
        ),
    )


def _find_id(vectors: WordVectors, word: str) -> int:
    """Return the id of `word`, or -1 if it is unknown or its vector is zero."""
    spelling = vectors.lookup.find_word(word)
    if not spelling:
        return -1
    word_id = vectors.vocabulary.ids[spelling]
    return word_id if vectors.norms[word_id] else -1


def _find_row_ids(vectors: WordVectors, rows: Sequence[Sequence[str]]) -> np.ndarray:
    """Apply `_find_id` to every word of `rows`, which are of equal length."""
    distinct_words = {word for row in rows for word in row}
    ids = {word: _find_id(vectors, word) for word in distinct_words}
    return np.array([[ids[word] for word in row] for row in rows])


def _find_known_words(vectors: WordVectors, words: list[str]) -> list[str]:
    """Return the vocabulary's spelling of those `words` that have a nonzero vector."""
    ids = [_find_id(vectors, word) for word in words]
    return [vectors.vocabulary.words[word_id] for word_id in ids if word_id >= 0]


def _score_word_pairs(vectors: WordVectors, pairs: list[WordPair]) -> Evaluation:
    """Correlate the cosines of `pairs` with their ratings."""
    from scipy.stats import spearmanr

    ids = _find_row_ids(vectors, [pair[:2] for pair in pairs])
    answered = np.flatnonzero((ids >= 0).all(axis=1))
    ratings = [pairs[i].rating for i in answered]
    cosines = [np.vecdot(*normalise_rows(vectors.get_rows(ids[i]))) for i in answered]
    has_variance = len(set(ratings)) > 1 and len(set(cosines)) > 1
    score = float(spearmanr(ratings, cosines).statistic) if has_variance else np.nan
    return Evaluation(Message("Spearman correlation"), score, len(answered), len(pairs), is_accuracy=False)


def _score_analogies(vectors: WordVectors, rows: list[list[str]]) -> Evaluation:
    """Count the `rows` (a, b, c, d) in which d is the word nearest to b - a + c."""
    ids = _find_row_ids(vectors, rows)
    ids = ids[((ids >= 0) & (ids < ANALOGY_VOCABULARY_SIZE)).all(axis=1)]
    candidates = vectors.matrix[:ANALOGY_VOCABULARY_SIZE]
    norms = vectors.norms[:ANALOGY_VOCABULARY_SIZE].clip(1e-30).astype(np.float32)
    correct_count = 0
    for start, stop in split_range(len(ids), _ANALOGY_BATCH_SIZE):
        progress.report_progress(start, len(ids))
        # Consecutive questions share most of their words, so each word's cosines are computed once a batch.
        word_ids, cosine_rows = np.unique(ids[start:stop, :3], return_inverse=True)
        products = candidates @ normalise_rows(vectors.get_rows(word_ids)).T
        cosines = np.ascontiguousarray(products.T) / norms
        for (a, b, c), question in zip(cosine_rows, ids[start:stop], strict=True):
            scores = cosines[b] - cosines[a] + cosines[c]
            scores[question[:3]] = -np.inf
            if scores.argmax() == question[3]:
                correct_count += 1
    score = correct_count / len(ids) if len(ids) else np.nan
    return Evaluation(Message("analogy accuracy"), score, len(ids), len(rows), is_accuracy=True)


def _score_outlier_sets(vectors: WordVectors, outlier_sets: list[OutlierSet]) -> Evaluation:
    """Count the outliers detected. One is tested if it and at least two members of its set are known."""
    outcomes = []
    for members, outliers in outlier_sets:
        progress.check_cancelled()
        known_members = sorted(set(_find_known_words(vectors, members)))
        if len(known_members) < 2:
            continue
        for outlier in _find_known_words(vectors, outliers):
            if outlier not in known_members:
                outcomes.append(vectors.odd_one_out([*known_members, outlier]).odd == outlier)
    question_count = max(sum(len(outliers) for _, outliers in outlier_sets), 1)
    score = float(np.mean(outcomes)) if outcomes else np.nan
    return Evaluation(Message("odd-one-out accuracy"), score, len(outcomes), question_count, is_accuracy=True)
