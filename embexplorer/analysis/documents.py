"""Document vectors as weighted sums of word vectors, and semantic search over them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from embexplorer.analysis.unit_vectors import SPARSE_RANK, get_dense_unit_vectors
from embexplorer.core.arrays import find_top_indices, invert_nonzero, normalise_rows
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence, Explanation, Supplement, join_operands
from embexplorer.core.mapped_memory import map_array, run_exclusively
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.core.parallel.thread_pool import map_parallel, single_blas_thread, split_rows
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import Lookup, UnknownWord
from embexplorer.corpus.tokenising.interning import count_ids
from embexplorer.corpus.tokenising.pipeline import tokenise_words
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.vectors.bag_of_words import count_bags_of_words
from embexplorer.vectors.cosine import explain_cosine, explain_leading_terms
from embexplorer.vectors.linalg.sparse import create_csr, map_csr, scale_rows, sum_rows
from embexplorer.vectors.methods.lsa import compute_tf_idf
from embexplorer.vectors.model import Method, WordVectors
from embexplorer.vectors.space import Neighbour

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MIN_DOCUMENTS_TO_STANDARDISE = 20  # fewer documents are neither centred nor rescaled
_MAX_EXPLAINED_WORDS = 8
_MIN_KERNEL_OPERATIONS = 5e7  # a smaller product takes less time than loading the kernel


class DocumentMatch(NamedTuple):
    """A document's name, its cosine similarity to a query, and its index in the corpus."""

    name: str
    similarity: float
    document: int


@dataclass(frozen=True, eq=False)
class DocumentVectors:
    """A vector for each document of `corpus`: its row of `weights @ word_matrix - centre`, normalised.

    A `document` parameter is an index into the corpus. In every ranking, k = 0 returns all results.
    """

    corpus: Corpus
    vectors: WordVectors
    weights: csr_array  # (documents, words of `vectors`)

    @property
    def is_latent(self) -> bool:
        """Whether the model has document vectors of its own: LSA's V Σ, which equals Aᵀ U."""
        return self.vectors.has_document_factors

    @cached_property
    def word_matrix(self) -> np.ndarray:
        """The (words, dimensions) vectors that are summed: U for LSA, and unit vectors otherwise."""
        if self.is_latent and self.vectors.factors:
            return self.vectors.factors.u
        return get_dense_unit_vectors(self.vectors)

    @cached_property
    def centre(self) -> np.ndarray:
        """The mean document, or zeros if not centred. Without centring, all long documents are similar."""
        document_count = self.weights.shape[0]
        if self.is_latent or document_count < MIN_DOCUMENTS_TO_STANDARDISE:
            dtype = np.result_type(np.float32, self.weights.dtype, self.word_matrix.dtype)
            return np.zeros(self.word_matrix.shape[1], dtype)
        with run_exclusively(2 * self.weights.data.nbytes):
            mean_weights = np.ones(document_count, np.float32) @ self.weights / document_count
        with single_blas_thread:  # UMAP amplifies a difference in the last bit
            return mean_weights @ self.word_matrix

    @cached_property
    def nonempty_mask(self) -> np.ndarray:
        """For each document, whether it contains a word of the model."""
        return np.diff(self.weights.indptr) > 0

    @cached_property
    def matrix(self) -> np.ndarray:
        """The (documents, dimensions) unit vectors; zeros for an empty document."""
        word_matrix = self.word_matrix
        centre = self.centre
        with run_exclusively(self.weights.shape[0] * centre.nbytes + 2 * self.weights.data.nbytes):
            sums = self.sum_word_values(word_matrix)
            sums -= centre  # in place, because there may be a million documents
            inverse_norms = invert_nonzero(np.sqrt(np.vecdot(sums, sums)))
            inverse_norms[~self.nonempty_mask] = 0
            sums *= inverse_norms[:, None]
            return map_array(sums)

    def sum_word_values(self, word_values: np.ndarray) -> np.ndarray:
        """Return each document's weighted sum of the rows of `word_values` (words, n), as (documents, n)."""
        if self.weights.nnz * word_values.shape[1] < _MIN_KERNEL_OPERATIONS:
            return self.weights @ word_values
        from embexplorer.vectors.linalg.sparse_product import multiply_dense

        return multiply_dense(self.weights, word_values)

    def search(self, query: str, k: int = 10) -> list[DocumentMatch]:
        """Return the `k` documents most similar to `query`, whether or not they contain its words."""
        return self._rank_documents(self._embed_query(query), k)

    def find_similar(self, document: int, k: int = 10) -> list[DocumentMatch]:
        """Return the `k` other documents most similar to `document`; none if it is empty."""
        if not self.nonempty_mask[document]:
            return []
        return self._rank_documents(self.matrix[document], k, document)

    def find_nearest_words(self, document: int, k: int = 10, min_count: int = 0) -> list[Neighbour]:
        """Return the `k` words with at least `min_count` occurrences that are most similar to `document`."""
        cosines = self._word_queries @ self._require_vector(document).astype(self._word_queries.dtype)
        vocabulary = self.vectors.vocabulary
        cosines[~self.vectors.ranked_mask | (vocabulary.counts < min_count)] = -np.inf
        ids = find_top_indices(cosines, k)
        return [Neighbour(vocabulary.words[i], min(float(cosines[i]), 1)) for i in ids]

    def describe_ignored_words(self, query: str) -> list[str]:
        """Return a message for each word of `query` that the model does not have, with the reason."""
        _, reasons = self._parse_query(query)
        return reasons

    def explain_search(self, query: str, document: int) -> Explanation:
        """Explain the similarity of `query` to `document`."""
        return self._explain_cosine(f"“{query}”", self._embed_query(query), document)

    def explain_similarity(self, first: int, second: int) -> Explanation:
        """Explain the similarity of the documents `first` and `second`."""
        return self._explain_cosine(self.corpus.get_document_name(first), self._require_vector(first), second)

    def explain_weighted_sum(self, label: str, document: int, word_values: np.ndarray) -> Explanation:
        """Explain the weighted sum of `word_values` (words,) over `document`, by its largest terms."""
        ids, weights = self._get_weights(document)
        if self.is_latent:
            weight_note = Message("The word's cell in the term-document matrix.")
        else:
            weight_note = Message("The word's share of the document's tf-idf.")

        def explain_term(i: int) -> Explanation:
            word = self.vectors.vocabulary.words[ids[i]]
            evidence = Evidence((word,), document=document)
            weight = Explanation(f"weight({word})", weights[i], note=weight_note, evidence=evidence)
            coordinate = Explanation(f"coordinate({word})", float(word_values[ids[i]]))
            product = weight.value * coordinate.value
            return Explanation(word, product, "{0} * {1}", (weight, coordinate), evidence=evidence)

        terms = weights * word_values[ids]
        parts = explain_leading_terms(terms, explain_term, label_other_words, _MAX_EXPLAINED_WORDS)
        return Explanation(label, float(terms.sum()), join_operands("+", parts), parts)

    @cached_property
    def _word_queries(self) -> np.ndarray:
        """The unit vector of each word as a one-word query."""
        return normalise_rows(self.word_matrix - self.centre)

    @cached_property
    def _document_frequencies(self) -> np.ndarray:
        with run_exclusively(2 * self.weights.data.nbytes):
            return _count_document_frequencies(self.weights)

    def _require_vector(self, document: int) -> np.ndarray:
        """Return the unit vector of `document`, or raise UserError if it is zero."""
        if not self.matrix[document].any():
            raise UserError(
                Message(
                    "No word of “{name}” has a nonzero vector, so its cosine similarity is undefined.",
                    name=self.corpus.get_document_name(document),
                )
            )
        return self.matrix[document]

    def _get_weights(self, document: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids of the words in `document`, and their weights as float64."""
        cells = slice(*self.weights.indptr[document : document + 2])
        return self.weights.indices[cells], self.weights.data[cells].astype(np.float64)

    def _parse_query(self, query: str) -> tuple[list[str], list[str]]:
        """Return the words of `query` that the model has, and an error message for each other token."""
        lookup = self.vectors.lookup
        tokens = [query] if lookup.find_word(query) else tokenise_words(query, self.corpus.reading)
        words = []
        reasons: list[str] = []
        for token in tokens:
            try:
                words.append(lookup.require_word(token))
            except UnknownWord as error:
                reasons.append(error.message)
        return words, reasons

    def _embed_query(self, query: str) -> np.ndarray:
        """Return the vector of `query`, weighted and centred like a document but not normalised."""
        words, reasons = self._parse_query(query)
        if not words:
            raise UserError(join_messages(reasons) if reasons else Message("Type a few words to search for."))
        ids, counts = np.unique([self.vectors.vocabulary.ids[word] for word in words], return_counts=True)
        if not self.word_matrix[ids].any():
            raise UserError(
                Message("The query's words have all-zero vectors, so their cosine similarity is undefined.")
            )
        method = self.vectors.method
        if self.is_latent and method and method.decomposes_raw_counts:
            weights = counts
        else:
            weights = compute_tf_idf(counts, self._document_frequencies[ids], self.weights.shape[0])
        return weights / weights.sum() @ self.word_matrix[ids] - self.centre

    def _rank_documents(self, vector: np.ndarray, k: int, excluded: int | None = None) -> list[DocumentMatch]:
        """Return the `k` nonempty documents most similar to `vector`, except the document `excluded`."""
        unit_vector = normalise_rows(vector).astype(self.matrix.dtype)
        cosines = np.where(self.nonempty_mask, self.matrix @ unit_vector, -np.inf)
        if excluded is not None:
            cosines[excluded] = -np.inf
        return [
            DocumentMatch(self.corpus.get_document_name(i), min(float(cosines[i]), 1), i)
            for i in find_top_indices(cosines, k).tolist()
        ]

    def _explain_cosine(self, name: str, vector: np.ndarray, document: int) -> Explanation:
        """Explain the cosine of `vector`, labelled `name`, with `document`, and list the words behind it."""
        cosine = explain_cosine(
            name, vector, self.corpus.get_document_name(document), self._require_vector(document)
        )
        ids, weights = self._get_weights(document)
        contributions = weights * ((self.word_matrix[ids] - self.centre) @ normalise_rows(vector))
        items = []
        for i in find_top_indices(contributions, _MAX_EXPLAINED_WORDS):
            word = self.vectors.vocabulary.words[ids[i]]
            items.append(Explanation(word, contributions[i], evidence=Evidence((word,), document=document)))
        supplement = Supplement(
            Message("The document's words that match most"),
            tuple(items),
            Message("Weight in the document × closeness."),
        )
        notes = [Message("A document's vector is the weighted sum of its words' vectors.")]
        if self.vectors.is_sparse and min(self.vectors.matrix.shape) > SPARSE_RANK:
            notes.append(
                Message("Counts and PPMI are first cut to their {rank} main directions.", rank=SPARSE_RANK)
            )
        return replace(cosine, note=join_messages(notes), supplements=(supplement,))


def get_document_vectors(corpus: Corpus, vectors: WordVectors) -> DocumentVectors:
    """Return the vectors of the documents of `corpus` under the word `vectors`, cached on the latter."""
    return _build_document_vectors(vectors, corpus)


def map_corpus_words(vocabulary: Vocabulary, corpus: Corpus, has_foreign_spelling: bool) -> np.ndarray:
    """Return the id in `vocabulary` of each word of `corpus`; -1 for a stop word or one that it lacks.

    If `has_foreign_spelling`, as for a vector file, words are matched after normalising their spelling.
    """
    word_columns = corpus.vocabulary.map_ids_to(vocabulary)
    if has_foreign_spelling:
        lookup = Lookup(vocabulary)
        word_columns[:] = [vocabulary.ids.get(lookup.find_word(word) or "", -1) for word in corpus.vocabulary]
    stop_word_mask = corpus.filter_vocabulary(1).new_ids < 0
    word_columns[stop_word_mask] = -1
    return word_columns


@cache_result
def _build_document_vectors(vectors: WordVectors, corpus: Corpus) -> DocumentVectors:
    if vectors.method and vectors.method.has_document_columns:
        return DocumentVectors(corpus, vectors, _build_latent_weights(vectors, vectors.method, corpus))
    # The weights are cached on the vocabulary, which all snapshots of a training run share.
    has_foreign_spelling = vectors.lookup.corpus_vocabulary is None
    weights = _build_tf_idf_weights(vectors.vocabulary, corpus, has_foreign_spelling)
    return DocumentVectors(corpus, vectors, weights)


def _build_latent_weights(vectors: WordVectors, method: Method, corpus: Corpus) -> csr_array:
    """Return the transposed term-document matrix of `corpus`, with a column for each word of `vectors`."""
    is_training_corpus = vectors.is_trained_on(corpus)
    matrix = (method if is_training_corpus else method.replace(min_count=1)).get_decomposed_matrix(corpus)
    assert matrix is not None
    if is_training_corpus:
        return matrix.values.T.tocsr()
    rows = vectors.vocabulary.map_ids_to(matrix.rows)
    is_shared = rows >= 0
    shared = matrix.values[rows[is_shared]].T.tocsr()
    return create_csr(shared.data, np.flatnonzero(is_shared)[shared.indices], shared.indptr, len(vectors))


@cache_result
def _build_tf_idf_weights(vocabulary: Vocabulary, corpus: Corpus, has_foreign_spelling: bool) -> csr_array:
    """Return the (documents, words of `vocabulary`) tf-idf weights of `corpus`, with rows that sum to 1."""
    word_columns = map_corpus_words(vocabulary, corpus, has_foreign_spelling)
    with run_exclusively(3 * corpus.ids.nbytes):
        return map_csr(_weight_by_tf_idf(count_bags_of_words(corpus, word_columns, len(vocabulary))))


def _weight_by_tf_idf(weights: csr_array) -> csr_array:
    """Replace the counts in `weights` (documents, words) with tf-idf rows that sum to 1, and return it."""
    document_frequencies = _count_document_frequencies(weights)

    def weight_block(document_range: tuple[int, int]) -> None:
        start, stop = document_range
        block = weights[start:stop]
        block.data = compute_tf_idf(block.data, document_frequencies[block.indices], weights.shape[0])
        normalised = scale_rows(block, invert_nonzero(sum_rows(block, block.data)))
        weights.data[weights.indptr[start] : weights.indptr[stop]] = normalised.data

    map_parallel(weight_block, split_rows(weights.indptr, 200_000))
    return weights


def _count_document_frequencies(weights: csr_array) -> np.ndarray:
    """Return the number of stored cells in each column of `weights`, but at least 1."""
    frequencies = np.zeros(weights.shape[1], np.int64)
    count_ids(weights.indices, frequencies)
    return frequencies.clip(1)


def label_other_words(count: int) -> Message:
    """Return the label of the last `count` terms of a sum over words."""
    return PluralMessage("the other {count:,} word", "the other {count:,} words", count)
