"""Latent semantic analysis: the SVD of the term-document matrix (Deerwester and others, 1990)."""

from collections import Counter
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import invert_nonzero
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.vectors.bag_of_words import count_bags_of_words
from embexplorer.vectors.linalg.sparse import replace_data
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.methods.svd import Factorised
from embexplorer.vectors.model import WordVectors

_MIN_SUGGESTED_DIMENSIONS = 3  # the map opens on dimensions 2 and 3


class LSA(Factorised):
    """The truncated SVD of the term-document matrix. The columns of a table are treated as documents."""

    name = "lsa"
    title = Message("LSA")
    summary = Message(
        "Words are alike if they occur in the same documents: the SVD of the term-document matrix."
    )
    requires_text = False
    has_document_columns = True

    weighting: str = declare_setting(
        "weighting",
        "tfidf",
        label=Message("Weighting"),
        help=Message("Plain counts, or tf-idf, which gives less weight to words that are in every document."),
        choices={"tfidf": Message("tfidf"), "counts": Message("counts")},
    )

    @property
    def decomposes_raw_counts(self) -> bool:
        """Whether `weighting` is "counts"."""
        return self.weighting == "counts"

    def suggest_settings(self, source: Source) -> dict[str, Any]:
        """Limit `dimensions` by the number of documents as well as by the vocabulary size."""
        document_count = self.count_factor_columns(source)
        dimensions = min(super().suggest_settings(source)["dimensions"], document_count // 2)
        return {"dimensions": min(max(dimensions, _MIN_SUGGESTED_DIMENSIONS), document_count)}

    def train(self, source: Source, held_out: Corpus | None) -> WordVectors:
        """Decompose the term-document matrix of `source`, which must have at least two documents."""
        if self.count_factor_columns(source) < 2:
            raise UserError(
                Message(
                    "LSA compares words by the documents that they occur in, and {source} is one document, "
                    "so every cosine would be 1. Divide it into paragraphs or lines (Documents, or "
                    "--documents), add more texts, or choose the SVD method.",
                    source=source.name,
                )
            )
        return super().train(source, held_out)

    def get_decomposed_matrix(self, source: Source) -> Matrix:
        """Return the term-document matrix of `source`, as counts or tf-idf according to `weighting`."""
        min_count = self.resolve(source).effective_min_count
        if self.decomposes_raw_counts:
            return count_terms_by_document(source, min_count)
        return _build_tf_idf_matrix(source, min_count)

    def count_factor_columns(self, source: Source) -> int:
        """Return the number of documents of a corpus, or of columns of a table."""
        corpus = source.as_corpus()
        return super().count_factor_columns(source) if corpus is None else corpus.document_count


def compute_tf_idf(term_frequency: Any, document_frequency: Any, document_count: int) -> Any:
    """Return (1 + ln `term_frequency`)(1 + ln(`document_count` / `document_frequency`)), elementwise."""
    return (1 + np.log(term_frequency)) * (1 + np.log(document_count / document_frequency))


@cache_result
def count_terms_by_document(source: Source, min_count: int) -> Matrix:
    """Return the (words, documents) count matrix of the words of `source` that reach `min_count`."""
    corpus = source.as_corpus()
    if corpus is None:
        return Counts().get_counts(source)
    filtered = corpus.filter_vocabulary(min_count)
    counts = count_bags_of_words(corpus, filtered.new_ids, len(filtered.vocabulary))
    return Matrix(filtered.vocabulary, _label_documents(corpus), counts.T.tocsr())


@cache_result
def _build_tf_idf_matrix(source: Source, min_count: int) -> Matrix:
    """Return tf-idf with unit-norm columns. Otherwise the first dimension would be only document length."""
    matrix = count_terms_by_document(source, min_count)
    counts = matrix.values
    word_count, document_count = counts.shape
    document_frequencies = np.diff(counts.indptr)
    cell_document_frequencies = np.repeat(document_frequencies.astype(counts.dtype), document_frequencies)
    weights = compute_tf_idf(np.maximum(counts.data, 1), cell_document_frequencies, document_count)
    column_norms = np.sqrt(np.ones(word_count) @ replace_data(counts, weights**2))
    weights *= invert_nonzero(column_norms).astype(weights.dtype)[counts.indices]
    return Matrix(matrix.rows, matrix.columns, replace_data(counts, weights))


@cache_result
def _label_documents(corpus: Corpus) -> Vocabulary:
    """Return the documents' names, with repeated names numbered, and their token counts."""
    labels = []
    name_counts = Counter[str]()
    for name in map(corpus.get_document_name, range(corpus.document_count)):
        progress.check_cancelled()
        name_counts[name] += 1
        labels.append(name if name_counts[name] == 1 else f"{name} ({name_counts[name]})")
    return Vocabulary(labels, np.diff(corpus.document_bounds))
