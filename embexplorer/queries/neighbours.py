"""Queries that rank words and documents: neighbours, word arithmetic, the odd one out, and search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from embexplorer.analysis.documents import DocumentMatch
from embexplorer.analysis.stability import count_stable_neighbours, train_bootstrap_models
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, join_messages
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.ranking import RankingQuery, RankingResult
from embexplorer.queries.similarity import (
    ArithmeticExplanationQuery,
    DocumentSimilarityExplanationQuery,
    MeanSimilarityExplanationQuery,
    SearchExplanationQuery,
    SimilarityExplanationQuery,
)
from embexplorer.vectors.metrics import get_metric
from embexplorer.vectors.space import Neighbour, VectorSpace
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True)
class NeighboursQuery(RankingQuery):
    """The `k` words nearest to `word` that occur at least `min_count` times, and optionally `k` documents."""

    word: str
    k: int = 10
    min_count: int = 0
    include_documents: bool = False
    metric: str = "cosine"

    def run(self) -> RankingResult:
        """Rank the words; documents are ranked only if the corpus has at least two."""
        vectors = self.inputs.vectors
        corpus = self.inputs.corpus
        (word,) = vectors.require_words([self.word])
        matches: list[DocumentMatch] = []
        if self.include_documents and corpus is not None and corpus.document_count >= 2:
            vectors.get_unit_vectors([word])  # raises UserError for a zero vector
            # Documents come first, because other panels are computing the cached neighbours meanwhile.
            matches = self.inputs.get_documents().search(word, self.k)
        return RankingResult(
            inputs=self.inputs,
            words=vectors.neighbours(word, self.k, self.min_count, self.metric),
            metric=get_metric(self.metric),
            notes=vectors.describe_composed_words([word]),
            documents=matches,
            subject=self.word,
            is_selected_word=True,
            create_word_query=partial(SimilarityExplanationQuery, self.inputs, word, metric=self.metric),
            create_document_query=partial(SearchExplanationQuery, self.inputs, word),
            provenance=self.inputs.provenance,
        )


@dataclass(frozen=True)
class DocumentNeighboursQuery(RankingQuery):
    """The `k` words and the `k` documents nearest to the document at index `document`."""

    document: int
    k: int = 10
    min_count: int = 0

    def run(self) -> RankingResult:
        """Rank the words and the other documents."""
        documents = self.inputs.get_documents()
        name = documents.corpus.get_document_name(self.document)
        return RankingResult(
            inputs=self.inputs,
            words=documents.find_nearest_words(self.document, self.k, self.min_count),
            documents=documents.find_similar(self.document, self.k),
            create_word_query=partial(SearchExplanationQuery, self.inputs, document=self.document),
            create_document_query=partial(DocumentSimilarityExplanationQuery, self.inputs, self.document),
            notes=(Message("Nearest to the document “{name}”.", name=name),),
            provenance=self.inputs.provenance,
        )


@dataclass(frozen=True)
class StabilityQuery(RankingQuery):
    """The neighbours of `word`, with how often each stays listed after retraining on resampled text."""

    word: str
    min_count: int = 0
    bootstrap_models: tuple[VectorSpace, ...] | None = None  # None if they have yet to be trained

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the selected word, and the active model's bootstrap models."""
        inputs = VectorInputs.from_workspace(workspace)
        models = None if workspace.active_model is None else workspace.active_model.bootstrap_models
        return cls(inputs, workspace.view.selection.word, get_min_count(workspace), models)

    def train_models(self) -> tuple[VectorSpace, ...]:
        """Return `bootstrap_models`, or train them."""
        if self.bootstrap_models is not None:
            return self.bootstrap_models
        return train_bootstrap_models(self.inputs.require_corpus(Message("Stability")), self.inputs.vectors)

    def run(self) -> RankingResult:
        """Rank the words. The retrained models are cached, so only the first word of a model is slow."""
        entries = count_stable_neighbours(
            self.inputs.vectors, self.train_models(), self.word, min_count=self.min_count
        )
        labels = [Message("{stays} of {rounds}", stays=entry.stays, rounds=entry.rounds) for entry in entries]
        return RankingResult(
            inputs=self.inputs,
            words=[Neighbour(entry.word, entry.similarity) for entry in entries],
            subject=self.word,
            stability_labels=labels,
            is_selected_word=True,
            create_word_query=partial(SimilarityExplanationQuery, self.inputs, self.word),
            notes=(Message("Stays: still listed after retraining on resampled text."),),
            provenance=self.inputs.provenance,
        )


@dataclass(frozen=True)
class ArithmeticQuery(RankingQuery):
    """The `k` words nearest to `expression`, a sum such as "paris - france + england"."""

    expression: str
    k: int = 10
    min_count: int = 0
    metric: str = "cosine"

    def run(self) -> RankingResult:
        """Rank the words, excluding those of the expression."""
        vectors = self.inputs.vectors
        words = vectors.arithmetic(self.expression, self.k, self.min_count, self.metric)
        terms = tuple(vectors.parse_terms(self.expression))
        return RankingResult(
            inputs=self.inputs,
            words=words,
            subject=self.expression,
            create_word_query=partial(ArithmeticExplanationQuery, self.inputs, terms, metric=self.metric),
            metric=get_metric(self.metric),
            notes=(
                Message("The words of the question are left out of the answers."),
                *vectors.describe_composed_words(word for _, word in terms),
            ),
            provenance=self.inputs.provenance,
        )


@dataclass(frozen=True)
class AnalogyQuery(RankingQuery):
    """The `k` best completions of "`a` is to `b` as `c` is to what?"."""

    a: str
    b: str
    c: str
    k: int = 10
    metric: str = "cosine"

    def run(self) -> RankingResult:
        """Rank the words by their nearness to b - a + c."""
        vectors = self.inputs.vectors
        a, b, c = vectors.require_words([self.a, self.b, self.c])
        terms = ((1, b), (-1, a), (1, c))
        return RankingResult(
            inputs=self.inputs,
            words=vectors.analogy(a, b, c, self.k, self.metric),
            metric=get_metric(self.metric),
            subject=f"{b} - {a} + {c}",
            create_word_query=partial(ArithmeticExplanationQuery, self.inputs, terms, metric=self.metric),
            provenance=self.inputs.provenance,
        )


@dataclass(frozen=True)
class OddOneOutQuery(RankingQuery):
    """The word of `text`, a list of three or more, that is least similar to the others."""

    text: str

    def run(self) -> RankingResult:
        """Rank the words by their mean cosine to the others."""
        odd_word, fits = self.inputs.vectors.odd_one_out(self.text)
        return _create_odd_one_out_result(self.inputs, odd_word, fits, [fit.word for fit in fits])


@dataclass(frozen=True)
class WordListQuery(RankingQuery):
    """The cosine of the two words of `text`, or the odd one out if it lists more."""

    text: str

    def run(self) -> RankingResult:
        """Compare the distinct words of the list."""
        vectors = self.inputs.vectors
        words = list(dict.fromkeys(vectors.require_words(self.text)))
        if len(words) < 2:
            raise UserError(
                Message(
                    "Type two words to see how similar they are, or three or more to find the odd one out."
                )
            )
        if len(words) > 2:
            odd_word, fits = vectors.odd_one_out(words)
            return _create_odd_one_out_result(self.inputs, odd_word, fits, words)
        first, second = words
        return RankingResult(
            inputs=self.inputs,
            words=[Neighbour(second, vectors.similarity(first, second))],
            measure=Message("Cosine to “{subject}”", subject=first),
            create_word_query=partial(SimilarityExplanationQuery, self.inputs, first),
            provenance=self.inputs.provenance,
        )


@dataclass(frozen=True)
class SearchQuery(RankingQuery):
    """The `k` documents nearest in meaning to `text`."""

    text: str
    k: int = 10

    def run(self) -> RankingResult:
        """Rank the documents, and report the words of `text` that were ignored."""
        inputs = self.inputs.include_search_words(self.text)
        documents = inputs.get_documents()
        matches = documents.search(self.text, self.k)
        omitted_terms = documents.describe_ignored_words(self.text)
        notes: tuple[str, ...] = ()
        if omitted_terms:
            notes = (Message("Left out of the search: {reasons}", reasons=join_messages(omitted_terms)),)
        return RankingResult(
            inputs=self.inputs,
            documents=matches,
            subject=self.text,
            omitted_terms=omitted_terms,
            rank_all_documents=partial(documents.search, self.text, 0),
            create_document_query=partial(SearchExplanationQuery, inputs, self.text),
            notes=notes,
            provenance=self.inputs.provenance,
        )


def get_min_count(workspace: Workspace) -> int:
    """Return the view's frequency threshold, or 0 for imported vectors, which have no counts."""
    has_counts = workspace.vectors.vocabulary.counts[:1].any()
    return workspace.view.neighbours.min_count if has_counts else 0


def _create_odd_one_out_result(
    inputs: VectorInputs, odd_word: str, fits: Sequence[Neighbour], words: Sequence[str]
) -> RankingResult:
    """Wrap `fits`; their explanations list the cosines in the order of `words`."""
    return RankingResult(
        inputs=inputs,
        words=fits,
        measure=Message("Mean cosine to the others"),
        odd_word=odd_word,
        create_word_query=partial(MeanSimilarityExplanationQuery, inputs, tuple(words)),
        notes=(Message("The odd one out is “{word}”.", word=odd_word),),
        provenance=inputs.provenance,
    )
