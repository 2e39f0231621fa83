"""A vector for each word, and the similarity queries that do not depend on how the vectors were made."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from embexplorer.core.arrays import create_limit_slice, find_top_indices, invert_nonzero, normalise_rows
from embexplorer.core.cache import cache_recent
from embexplorer.core.errors import InsufficientText, UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.vectors.linalg.sparse import sum_rows
from embexplorer.vectors.metrics import get_metric

_MIN_CACHED_NEIGHBOURS = 40  # every search finds this many, so that shorter lists share one cache entry
_MAX_SCIPY_CELLS = 3_000_000  # up to this many stored cells, scipy's serial product is fast enough


class Neighbour(NamedTuple):
    """A word and its similarity to a query or, under the Euclidean metric, its distance."""

    word: str
    similarity: float


class OddOneOut(NamedTuple):
    """The word that is least similar to the others of a list."""

    odd: str
    fits: list[Neighbour]  # each word's mean similarity to the others, in ascending order


@dataclass(frozen=True, eq=False, repr=False)
class VectorSpace:
    """One row of `matrix` for each word of `lookup.vocabulary`.

    Words are accepted as a user types them, and an unknown one raises UnknownWord. In every ranking, k = 0
    returns all words, and words with a zero vector or a count below `min_count` are excluded.
    """

    lookup: Lookup  # `Lookup(vocabulary)` suffices for vectors from a file
    matrix: Any  # (words, dimensions): a float ndarray, or a csr_array for counts and PPMI

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __contains__(self, word: str) -> bool:
        return self.lookup.find_word(word) is not None

    def __getitem__(self, word: str) -> np.ndarray:
        return self.get_vectors(self.require_words([word]))[0]

    @property
    def vocabulary(self) -> Vocabulary:
        """The words, in row order."""
        return self.lookup.vocabulary

    @property
    def dimensions(self) -> int:
        """The number of components of each vector."""
        return int(self.matrix.shape[1])

    @property
    def is_sparse(self) -> bool:
        """Whether `matrix` is a csr_array."""
        return not isinstance(self.matrix, np.ndarray)

    @cached_property
    def norms(self) -> np.ndarray:
        """The Euclidean norm of each word's vector."""
        if self.is_sparse:
            return np.sqrt(sum_rows(self.matrix, np.square(self.matrix.data, dtype=np.float64)))
        return np.sqrt(np.vecdot(self.matrix, self.matrix))

    @cached_property
    def ranked_mask(self) -> np.ndarray:
        """For each word, whether it may appear in a ranking."""
        return self.norms > 0

    def get_rows(self, ids: Sequence[int] | np.ndarray | slice) -> np.ndarray:
        """Return the vectors of the word ids `ids` as a dense array."""
        return self.matrix[ids].toarray() if self.is_sparse else self.matrix[ids]

    def require_words(self, queries: Iterable[str] | str) -> list[str]:
        """Return the word for each of the typed `queries`, or raise UnknownWord."""
        return self.lookup.require_words(queries)

    def get_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return the vectors of `words`, which `require_words` has returned."""
        return self.get_rows([self.vocabulary.ids[word] for word in words])

    @property
    def directory(self) -> Path | None:
        """The directory of a pretrained model; None for other vectors."""
        return None

    def include_words(self, queries: Iterable[str]) -> Self:
        """Return vectors with a row for each of the typed `queries`, if they can be composed of subwords."""
        return self

    def include_corpus(self, corpus: Corpus) -> Self:
        """Return vectors with a row for each word of `corpus`, if they can be composed of subwords."""
        return self

    def describe_composed_words(self, words: Iterable[str]) -> tuple[str, ...]:
        """Return a note for each of `words` whose vector is composed of several subwords."""
        return ()

    def get_unit_vectors(self, words: Iterable[str] | str) -> np.ndarray:
        """Return the normalised float64 vectors of `words`. A zero vector raises UserError."""
        words = self.require_words(words)
        vectors = self.get_vectors(words).astype(np.float64)
        for word, vector in zip(words, vectors, strict=True):
            if not vector.any():
                raise InsufficientText(
                    Message(
                        "The vector of “{word}” is all zeros, so its cosine similarity is undefined. "
                        "Use more text, a wider window or more dimensions.",
                        word=word,
                    )
                )
        return normalise_rows(vectors)

    def similarity(self, a: str, b: str) -> float:
        """Return the cosine similarity of the words `a` and `b`."""
        first, second = self.get_unit_vectors([a, b])
        return float(first @ second)

    def compute_cosines(self, vector: np.ndarray) -> np.ndarray:
        """Return the cosine of `vector` (dimensions,) with every word's vector; 0 for a zero vector."""
        unit_vector = normalise_rows(vector).astype(self.matrix.dtype)
        if self.is_sparse and self.matrix.nnz > _MAX_SCIPY_CELLS:
            from embexplorer.vectors.linalg.sparse_product import multiply_vector

            return multiply_vector(self.matrix, unit_vector) * invert_nonzero(self.norms)
        return self.matrix @ unit_vector * invert_nonzero(self.norms)

    def find_nearest(
        self,
        vector: np.ndarray,
        k: int = 10,
        excluded: Iterable[str] = (),
        min_count: int = 0,
        metric: str = "cosine",
    ) -> list[Neighbour]:
        """Return the `k` words nearest to `vector` by `metric`, except the words `excluded`."""
        measure = get_metric(metric)
        cosines = self.compute_cosines(vector).clip(-1, 1)
        values = measure.compute(cosines, self.norms, float(np.linalg.norm(vector)))
        is_ranked = self.ranked_mask & (self.vocabulary.counts >= min_count)
        is_ranked[[self.vocabulary.ids[word] for word in excluded if word in self.vocabulary]] = False
        scores = np.where(is_ranked, -values if measure.is_distance else values, -np.inf)
        return [Neighbour(self.vocabulary.words[i], float(values[i])) for i in find_top_indices(scores, k)]

    def neighbours(
        self, word: str, k: int = 10, min_count: int = 0, metric: str = "cosine"
    ) -> list[Neighbour]:
        """Return the `k` other words nearest to `word` by `metric`: "cosine", "dot" or "euclidean"."""
        (word,) = self.require_words([word])
        search_count = max(k, _MIN_CACHED_NEIGHBOURS) if k else 0
        return self._find_neighbours(word, search_count, min_count, metric)[create_limit_slice(k)]

    @cache_recent
    def _find_neighbours(self, word: str, k: int, min_count: int, metric: str) -> list[Neighbour]:
        return self.find_nearest(self.sum_terms([(1, word)], metric), k, [word], min_count, metric)

    def analogy(self, a: str, b: str, c: str, k: int = 10, metric: str = "cosine") -> list[Neighbour]:
        """Return the `k` best completions of "`a` is to `b` as `c` is to ?": those nearest b - a + c."""
        words = self.require_words([a, b, c])
        terms = list(zip((-1, 1, 1), words, strict=True))
        return self.find_nearest(self.sum_terms(terms, metric), k, words, metric=metric)

    def arithmetic(
        self, expression: str, k: int = 10, min_count: int = 0, metric: str = "cosine"
    ) -> list[Neighbour]:
        """Return the `k` words nearest to `expression`, a sum such as 'paris - france + england'."""
        terms = self.parse_terms(expression)
        return self.find_nearest(
            self.sum_terms(terms, metric), k, [word for _, word in terms], min_count, metric
        )

    def parse_terms(self, expression: str) -> list[tuple[int, str]]:
        """Parse `expression` into (sign, vocabulary word) pairs: 'a - b' -> [(1, 'a'), (-1, 'b')]."""
        if word := self.lookup.find_word(expression):  # a single word may contain a hyphen
            return [(1, word)]
        tokens = ["+", *split_sum(expression)]
        signs = []
        operands = []
        for operator, operand in zip(tokens[::2], tokens[1::2], strict=True):
            if operand.strip():
                signs.append(1 if operator in "+＋" else -1)
                operands.append(operand)
        # With no operands, looking up the whole expression raises the appropriate error.
        words = self.require_words(operands or [expression])
        return list(zip(signs, words, strict=True))

    def sum_terms(self, terms: Sequence[tuple[int, str]], metric: str = "cosine") -> np.ndarray:
        """Return the sum of (sign, word) `terms`: of unit vectors for the cosine, so that none dominates."""
        signs = np.array([sign for sign, _ in terms])
        words = self.require_words([word for _, word in terms])
        vectors = self.get_unit_vectors(words)  # raises for a zero vector
        if not get_metric(metric).is_normalised:
            vectors = self.get_vectors(words).astype(np.float64)
        vector = signs @ vectors
        if np.linalg.norm(vector) < 1e-6 * np.linalg.norm(vectors[0]):
            raise UserError(
                Message("These words cancel out, so their sum is the zero vector. Change one of them.")
            )
        return vector

    def odd_one_out(self, words: Iterable[str] | str) -> OddOneOut:
        """Return the one of `words` with the lowest mean cosine to the others."""
        words = list(dict.fromkeys(self.require_words(words)))
        if len(words) < 3:
            raise UserError(
                Message("Odd one out needs at least three different words, got {count}.", count=len(words))
            )
        unit_vectors = self.get_unit_vectors(words)
        mean_cosines = (unit_vectors @ unit_vectors.sum(axis=0) - 1) / (len(words) - 1)
        fits = [Neighbour(words[i], float(mean_cosines[i])) for i in np.argsort(mean_cosines, kind="stable")]
        return OddOneOut(fits[0].word, fits)


def split_sum(expression: str) -> list[str]:
    """Split `expression` into alternating operands and operators: 'a - b' -> ['a ', '-', ' b']."""
    return re.split(r"([-+−＋－])", expression)
