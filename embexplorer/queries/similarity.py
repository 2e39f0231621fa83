"""Explanations of cosine similarities between words, sums of words and documents."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from embexplorer.analysis.shared_contexts import explain_shared_contexts
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation, join_operands
from embexplorer.core.messages import Message
from embexplorer.queries.base import ExplanationQuery, Provenance
from embexplorer.queries.inputs import VectorInputs
from embexplorer.vectors.metrics import get_metric

NOTHING_TO_EXPLAIN = Message("Click any number, in any panel, to see how it is computed.")


@dataclass(frozen=True)
class VectorExplanationQuery(ExplanationQuery):
    """The base of explanations that are computed from word vectors."""

    inputs: VectorInputs

    @property
    def preparation_key(self) -> Hashable:
        """The vectors and their source."""
        return self.inputs

    @property
    def provenance(self) -> Provenance:
        """The source and the model."""
        return self.inputs.provenance


@dataclass(frozen=True)
class SimilarityExplanationQuery(VectorExplanationQuery):
    """The `metric` of `word` and `other_word`, which defaults to the nearest neighbour of `word`."""

    word: str
    other_word: str = ""
    metric: str = "cosine"

    def explain(self) -> Explanation:
        """Explain the cosine, with the contexts that the two words share if there is a source."""
        vectors = self.inputs.vectors
        matrix = self.inputs.matrix
        other_word = self.other_word or self._find_nearest_word()
        first, second = vectors.require_words([self.word, other_word])
        vectors.get_unit_vectors([first, second])  # raises UserError for a zero vector
        cosine = get_metric(self.metric).explain(
            first, vectors[first], second, vectors[second], vectors.contexts
        )
        if matrix is None:
            return cosine
        note: str = Message("This is evidence from the corpus, not the model's arithmetic.")
        if vectors.method is not None and vectors.method.has_ppmi_vectors:
            note = ""
        supplements = explain_shared_contexts(matrix.source, matrix.settings, first, second, note)
        return replace(cosine, supplements=supplements)

    def _find_nearest_word(self) -> str:
        neighbours = self.inputs.vectors.neighbours(self.word, 1, metric=self.metric)
        if not neighbours:
            raise UserError(NOTHING_TO_EXPLAIN)
        return neighbours[0].word


@dataclass(frozen=True)
class ArithmeticExplanationQuery(VectorExplanationQuery):
    """The `metric` of `word` and the sum of `terms`, each a sign (1 or -1) and a word."""

    terms: tuple[tuple[int, str], ...]
    word: str
    metric: str = "cosine"

    def explain(self) -> Explanation:
        """Explain the cosine; a sum of one positive term is explained as a pair of words."""
        if [sign for sign, _ in self.terms] == [1]:
            return SimilarityExplanationQuery(self.inputs, self.terms[0][1], self.word, self.metric).explain()
        vectors = self.inputs.vectors
        signed_terms = (f"{'+' if sign > 0 else '−'} {term}" for sign, term in self.terms)
        expression = " ".join(signed_terms).removeprefix("+ ")
        total = vectors.sum_terms(self.terms, self.metric)
        return get_metric(self.metric).explain(
            f"({expression})", total, self.word, vectors[self.word], vectors.contexts
        )


@dataclass(frozen=True)
class MeanSimilarityExplanationQuery(VectorExplanationQuery):
    """The mean cosine of `word` and the other members of `words`."""

    words: tuple[str, ...]
    word: str

    def explain(self) -> Explanation:
        """Explain the mean, with each cosine as a part."""
        vectors = self.inputs.vectors
        cosines = tuple(vectors.explain(self.word, other) for other in self.words if other != self.word)
        mean = float(np.mean([cosine.value for cosine in cosines]))
        formula = f"({join_operands('+', cosines)}) / {len(cosines)}"
        note = Message("The word with the lowest mean is the odd one.")
        return Explanation(f"fit({self.word})", mean, formula, cosines, note)


@dataclass(frozen=True)
class SearchExplanationQuery(VectorExplanationQuery):
    """The cosine of the search `text` and the document at index `document`."""

    text: str
    document: int

    def explain(self) -> Explanation:
        """Explain the cosine."""
        return self.inputs.get_documents().explain_search(self.text, self.document)


@dataclass(frozen=True)
class DocumentSimilarityExplanationQuery(VectorExplanationQuery):
    """The cosine of the documents at indices `document` and `other_document`."""

    document: int
    other_document: int

    def explain(self) -> Explanation:
        """Explain the cosine."""
        return self.inputs.get_documents().explain_similarity(self.document, self.other_document)
