"""How much evidence a model's training text has for a word."""

from typing import NamedTuple

import numpy as np

from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.methods.lsa import count_terms_by_document

MIN_USE_COUNT = 20
MIN_DOCUMENT_COUNT = 3


class WordEvidence(NamedTuple):
    """A word's occurrences and the documents that contain them, in a corpus of `corpus_size` documents."""

    use_count: int
    document_count: int
    corpus_size: int

    @property
    def is_sufficient(self) -> bool:
        """Whether the word is frequent and dispersed enough to compare its neighbours between texts."""
        min_document_count = min(MIN_DOCUMENT_COUNT, self.corpus_size)
        return self.use_count >= MIN_USE_COUNT and self.document_count >= min_document_count

    def describe(self) -> Message:
        """Return both counts, as a noun phrase."""
        return Message(
            "{uses} in {documents}",
            uses=PluralMessage("{count:,} use", "{count:,} uses", self.use_count),
            documents=PluralMessage("{count:,} document", "{count:,} documents", self.document_count),
        )


def count_word_evidence(corpus: Corpus, word: str) -> WordEvidence:
    """Count the occurrences of `word`, as typed, in `corpus`."""
    matrix = count_terms_by_document(corpus, 1)
    spelling = corpus.create_lookup(matrix.rows).find_word(word)
    if spelling is None:
        return WordEvidence(0, 0, corpus.document_count)
    row = matrix.rows.ids[spelling]
    start, stop = matrix.values.indptr[row : row + 2].tolist()
    return WordEvidence(int(np.sum(matrix.values.data[start:stop])), stop - start, corpus.document_count)
