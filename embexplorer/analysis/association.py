"""The word embedding association test (WEAT; Caliskan, Bryson and Narayanan, 2017)."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence, Explanation, LazyParts, join_operands
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.vectors.model import WordVectors

MAX_EXACT_PARTITIONS = 100_000  # with more partitions than this, as many are sampled
MAX_LIST_LENGTH = 1000
_MIN_TARGET_LENGTH = 2
_BATCH_SIZE = 2000  # partitions
_TIE_TOLERANCE = 1e-9

Words = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Association:
    """The test of whether the target list X is nearer to the attribute list A, and Y to B, than by chance."""

    vectors: WordVectors
    targets: tuple[Words, Words]  # X and Y
    attributes: tuple[Words, Words]  # A and B
    mean_cosines: np.ndarray  # (words of X and then Y, 2): the mean cosine with A and with B
    omitted_words: Words  # those without a vector
    seed: int

    @property
    def words(self) -> Words:
        """The words of X, followed by those of Y."""
        return self.targets[0] + self.targets[1]

    @cached_property
    def scores(self) -> np.ndarray:
        """s(w) = mean cos(w, A) − mean cos(w, B), for each of `words`."""
        return self.mean_cosines[:, 0] - self.mean_cosines[:, 1]

    @property
    def statistic(self) -> float:
        """Σ s(X) − Σ s(Y)."""
        x_scores, y_scores = self._split_scores()
        return float(x_scores.sum() - y_scores.sum())

    @property
    def effect_size(self) -> float:
        """(mean s(X) − mean s(Y)) / the sample standard deviation of s over X and Y."""
        x_scores, y_scores = self._split_scores()
        return float((x_scores.mean() - y_scores.mean()) / self.scores.std(ddof=1))

    @property
    def is_exact(self) -> bool:
        """Whether `p` counts every partition, rather than a random sample of them."""
        return math.comb(len(self.words), len(self.targets[0])) <= MAX_EXACT_PARTITIONS

    @cached_property
    def partition_counts(self) -> tuple[int, int]:
        """How many partitions score at least `statistic`, and how many there are, with the given one."""
        threshold = self._split_scores()[0].sum() - _TIE_TOLERANCE
        sums = np.concatenate([self.scores[members].sum(axis=1) for members in self._iter_partitions()])
        return int(np.count_nonzero(sums >= threshold)), len(sums)

    @property
    def p(self) -> float:
        """The one-sided p-value."""
        extreme_count, partition_count = self.partition_counts
        return extreme_count / partition_count

    def explain_statistic(self) -> Explanation:
        """Explain `statistic`."""
        return Explanation(Message("statistic"), self.statistic, "{0} - {1}", self._explain_sums())

    def explain_effect_size(self) -> Explanation:
        """Explain `effect_size`."""
        means = [
            Explanation(
                f"mean s({name})",
                total.value / len(words),
                "{0} / {1}",
                (total, Explanation("n", len(words))),
            )
            for name, words, total in zip("XY", self.targets, self._explain_sums(), strict=True)
        ]
        note = Message("The standard deviation of s over both target lists, with divisor n − 1.")
        deviation = Explanation("sd", float(self.scores.std(ddof=1)), note=note)
        return Explanation(
            Message("effect size"),
            self.effect_size,
            "({0} - {1}) / {2}",
            (*means, deviation),
            Message("Positive if X is nearer to A, and Y to B."),
        )

    def explain_p(self) -> Explanation:
        """Explain `p`."""
        extreme_count, partition_count = self.partition_counts
        if self.is_exact:
            note = Message("Every way to divide the target words into two lists of the same sizes.")
        else:
            note = Message(
                "The given lists, and random divisions of their words into lists of the same sizes."
            )
        parts = (
            Explanation(Message("partitions that score at least as much"), extreme_count),
            Explanation(Message("partitions"), partition_count, note=note),
        )
        return Explanation("p", self.p, "{0} / {1}", parts, Message("The test is one-sided."))

    def explain_score(self, index: int) -> Explanation:
        """Explain s(w) for the word at `index` in `words`."""
        word = self.words[index]

        def explain_mean(name: str, attribute: Words, value: float) -> Explanation:
            cosines = LazyParts(lambda: [self.vectors.explain(word, other) for other in attribute])
            operands = " + ".join(f"{{{position}}}" for position in range(len(attribute)))
            return Explanation(
                f"mean cos({word}, {name})", value, f"({operands}) / {len(attribute)}", cosines
            )

        parts = tuple(map(explain_mean, "AB", self.attributes, self.mean_cosines[index].tolist()))
        return Explanation(
            f"s({word})", float(self.scores[index]), "{0} - {1}", parts, evidence=Evidence((word,))
        )

    def _split_scores(self) -> list[np.ndarray]:
        return np.split(self.scores, [len(self.targets[0])])

    def _explain_sums(self) -> tuple[Explanation, ...]:
        """Explain Σ s(X) and Σ s(Y)."""
        scores = [self.explain_score(index) for index in range(len(self.words))]
        x_count = len(self.targets[0])
        return tuple(
            Explanation(f"Σ s({name})", sum(part.value for part in parts), join_operands("+", parts), parts)
            for name, parts in (("X", scores[:x_count]), ("Y", scores[x_count:]))
        )

    def _iter_partitions(self) -> Iterator[np.ndarray]:
        """Yield batches of partitions. A row holds the indices of the words that take the role of X."""
        word_count = len(self.words)
        x_count = len(self.targets[0])
        if self.is_exact:
            combinations = itertools.combinations(range(word_count), x_count)
            while batch := list(itertools.islice(combinations, _BATCH_SIZE)):
                progress.check_cancelled()
                yield np.array(batch)
            return
        yield np.arange(x_count)[None]
        rng = np.random.default_rng(self.seed)
        for start, stop in split_range(MAX_EXACT_PARTITIONS, _BATCH_SIZE):
            progress.check_cancelled()
            yield rng.permuted(np.tile(np.arange(word_count), (stop - start, 1)), axis=1)[:, :x_count]


def measure_association(
    vectors: WordVectors, word_lists: Sequence[Sequence[str]], seed: int = 1
) -> Association:
    """Run the test on `word_lists`, which are X, Y, A and B. Words without a vector are omitted."""
    resolved_lists = []
    omitted_words: list[str] = []
    for name, entries in zip("XYAB", word_lists, strict=True):
        words, unknown_entries = find_known_words(vectors, entries)
        _validate_length(name, words, unknown_entries)
        resolved_lists.append(words)
        omitted_words += unknown_entries
    for (first_name, first), (second_name, second) in itertools.combinations(
        zip("XYAB", resolved_lists, strict=True), 2
    ):
        if shared_words := [word for word in first if word in second]:
            raise UserError(
                Message(
                    "The lists {first} and {second} both contain {words}. Keep each word in one list.",
                    first=first_name,
                    second=second_name,
                    words=", ".join(shared_words),
                )
            )
    x, y, a, b = resolved_lists
    attribute_means = np.array([vectors.get_unit_vectors(words).mean(axis=0) for words in (a, b)])
    mean_cosines = vectors.get_unit_vectors(x + y) @ attribute_means.T
    association = Association(vectors, (x, y), (a, b), mean_cosines, tuple(omitted_words), seed)
    if np.ptp(association.scores) < _TIE_TOLERANCE:
        raise UserError(
            Message("Every target word has the same association, so the effect size is undefined.")
        )
    return association


def find_known_words(vectors: WordVectors, entries: Sequence[str]) -> tuple[Words, Words]:
    """Return the distinct words of `entries` that have a nonzero vector, and the other entries."""
    words = []
    unknown_entries = []
    for entry in entries:
        word = vectors.lookup.find_word(entry)
        if word is not None and vectors.norms[vectors.vocabulary.ids[word]] > 0:
            words.append(word)
        else:
            unknown_entries.append(entry)
    return tuple(dict.fromkeys(words)), tuple(unknown_entries)


def _validate_length(name: str, words: Words, unknown_entries: Words) -> None:
    """Raise a UserError if the list called `name` has too few or too many `words`."""
    minimum = _MIN_TARGET_LENGTH if name in "XY" else 1
    if minimum <= len(words) <= MAX_LIST_LENGTH:
        return
    raise UserError(
        Message(
            "The list {name} must have {minimum} to {maximum:,} words with a vector, got {count:,}. "
            "Words without a vector: {words}.",
            name=name,
            minimum=minimum,
            maximum=MAX_LIST_LENGTH,
            count=len(words),
            words=", ".join(unknown_entries[:20]) or Message("none"),
        )
    )
