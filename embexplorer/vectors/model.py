"""The contract of every word-vector method: `Method.fit` returns `WordVectors`, which record their method."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.core.parallel.thread_pool import single_blas_thread
from embexplorer.core.settings import Settings, declare_setting, require_resolved
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.vectors.cosine import explain_cosine
from embexplorer.vectors.history import TrainingHistory
from embexplorer.vectors.linalg.decomposition import Factors
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.space import VectorSpace


class Method(Settings):
    """An algorithm that computes word vectors, with its settings.

    A setting of None is chosen to suit the source by `resolve`. A subclass declares its settings, overrides
    the class attributes that describe it, and implements `suggest_settings` and `train`.
    """

    title: ClassVar[Message]
    summary: ClassVar[Message]  # one sentence for a reader who is new to the method
    requires_text: ClassVar[bool] = True  # it cannot be fitted to a table of counts
    is_learned: ClassVar[bool] = False  # it is trained iteratively, with snapshots and a loss curve
    uses_held_out: ClassVar[bool] = False  # the `held_out` argument of `fit` affects the result
    has_document_columns: ClassVar[bool] = False  # it decomposes a term-document matrix
    has_ppmi_vectors: ClassVar[bool] = False  # its vectors are the rows of the PPMI matrix
    has_output_vectors: ClassVar[bool] = False  # its vectors have an `output_matrix`

    min_count: int | None = declare_setting(
        "min_count",
        None,
        label=Message("Minimum count"),
        help=Message("Words that occur fewer times than this are left out."),
        minimum=1,
        maximum=10**9,
    )

    @property
    def is_resolved(self) -> bool:
        """Whether every setting has a value."""
        return None not in self.get_values().values()

    @property
    def effective_min_count(self) -> int:
        """The lowest count of a word that gets a vector. `min_count` must be resolved."""
        return require_resolved(self.min_count)

    def fit(self, source: Source, held_out: Corpus | None = None) -> WordVectors:
        """Compute vectors from `source`. `held_out` is validation text, ignored unless `uses_held_out`."""
        with single_blas_thread:
            return self.resolve(source).train(source, held_out)

    def supports(self, source: Source) -> bool:
        """Return whether the method can be fitted to the type of `source`."""
        return not self.requires_text or source.as_corpus() is not None

    def resolve(self, source: Source) -> Self:
        """Return a copy in which each setting that is None has the value suggested for `source`.

        Raises UserError if the method does not support `source`.
        """
        if self.requires_text:
            self.require_corpus(source)
        method = self
        if self.min_count is None:
            method = self.replace(min_count=source.suggest_min_count())
        values = method.get_values()
        suggestions = method.suggest_settings(source)
        return method.replace(**{name: value for name, value in suggestions.items() if values[name] is None})

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Return a value suited to `source` for each optional setting. `min_count` is already resolved."""
        return {}

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Implement `fit`. It is called on the resolved settings, with BLAS limited to one thread."""
        raise NotImplementedError

    def require_corpus(self, source: Source) -> Corpus:
        """Return `source` as a corpus, or raise a UserError that names this method."""
        return source.require_corpus(self.title)

    def get_vocabularies(self, source: Source) -> tuple[Vocabulary, Vocabulary]:
        """Return the words of `source` that get a vector, and their context words."""
        return source.get_vocabularies(self.effective_min_count)

    def count_words(self, source: Source) -> int:
        """Return the number of words of `source` that get a vector."""
        words, _ = self.get_vocabularies(source)
        return len(words)

    def get_decomposed_matrix(self, source: Source) -> Matrix | None:
        """Return the matrix of `source` whose SVD gives the vectors, or None if the method has no SVD."""
        return None

    def count_factor_columns(self, source: Source) -> int:
        """Return the number of columns of the decomposed matrix of `source`, without building it."""
        _, contexts = self.get_vocabularies(source)
        return len(contexts)

    @property
    def decomposes_raw_counts(self) -> bool:
        """Whether the method decomposes a matrix of counts that are not weighted by PPMI or tf-idf."""
        return False


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors(VectorSpace):
    """A vector space with its provenance: the method that computed it, or the file that it was read from."""

    method: Method | None = None  # resolved; None for vectors from a file
    name: str = ""  # of the source or the file
    notes: tuple[str, ...] = ()
    contexts: Vocabulary | None = None  # the labels of the dimensions, if they are words
    factors: Factors | None = None  # the SVD that the vectors come from
    history: TrainingHistory | None = None
    language_model: Any = None  # the LanguageModel that contains these vectors; its type is in a higher layer
    output_matrix: np.ndarray | None = None  # word2vec's output vectors, in the shape of `matrix`

    @classmethod
    def from_source(
        cls, source: Source, method: Method, vocabulary: Vocabulary, matrix: Any, **fields: Any
    ) -> WordVectors:
        """Wrap the `matrix` that `method` computed from `source`. `vocabulary` labels its rows."""
        return cls(source.create_lookup(vocabulary), matrix, method, source.name, **fields)

    def __repr__(self) -> str:
        words = PluralMessage("{count:,} word", "{count:,} words", len(self))
        dimensions = PluralMessage("{count:,} dimension", "{count:,} dimensions", self.dimensions)
        return f"<WordVectors {self.title}: {words}, {dimensions}>"

    @property
    def title(self) -> str:
        """The title of the method, or the name of the file."""
        return self.method.title if self.method else self.name

    @property
    def has_document_factors(self) -> bool:
        """Whether `factors` decompose a term-document matrix, so that V has a row for each document."""
        return self.method is not None and self.method.has_document_columns and self.factors is not None

    def is_trained_on(self, corpus: Corpus) -> bool:
        """Return whether the vectors were computed from `corpus`."""
        return self.lookup.corpus_vocabulary is corpus.vocabulary

    def explain(self, a: str, b: str) -> Explanation:
        """Explain the arithmetic of `similarity(a, b)`."""
        self.get_unit_vectors([a, b])  # raises for a zero vector
        a, b = self.lookup.require_words([a, b])
        return explain_cosine(a, self[a], b, self[b], self.contexts)
