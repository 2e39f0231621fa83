"""The result and the base class of the queries that rank words and documents."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from embexplorer.analysis.documents import DocumentMatch
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.queries.base import ExplanationQuery, MethodDescription, Query, Result
from embexplorer.queries.inputs import VectorInputs
from embexplorer.storage.tables import Table
from embexplorer.vectors.metrics import METRICS, Metric
from embexplorer.vectors.space import Neighbour


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingResult(Result):
    """Ranked words, ranked documents, or both."""

    inputs: VectorInputs
    words: Sequence[Neighbour] = ()
    documents: Sequence[DocumentMatch] = ()
    subject: str = ""  # the text that the cosines are measured against, for exported headings
    metric: Metric = METRICS["cosine"]  # of the words; documents are always ranked by cosine
    measure: str = ""  # the heading of the words' values, if not the title of `metric`
    stability_labels: Sequence[str] = ()  # for each word, such as "4 of 5"
    odd_word: str = ""
    omitted_terms: Sequence[str] = ()  # one sentence for each search term that was ignored
    is_selected_word: bool = False  # `words` are the neighbours of the single word `subject`
    create_word_query: Callable[[str], ExplanationQuery] | None = None  # given whenever there are words
    create_document_query: Callable[[int], ExplanationQuery] | None = None  # likewise, for documents
    # Given if `documents` are only the first of the ranking.
    rank_all_documents: Callable[[], Sequence[DocumentMatch]] | None = None

    @property
    def counts(self) -> list[float]:
        """The corpus frequency of each word; all 0 for imported vectors."""
        vocabulary = self.inputs.vectors.vocabulary
        return [vocabulary.get_count(neighbour.word) for neighbour in self.words]

    def get_word_query(self, row: int) -> ExplanationQuery:
        """Return the query that explains the similarity of `words[row]`."""
        assert self.create_word_query is not None
        return self.create_word_query(self.words[row].word)

    def get_document_query(self, row: int) -> ExplanationQuery:
        """Return the query that explains the similarity of `documents[row]`."""
        assert self.create_document_query is not None
        return self.create_document_query(self.documents[row].document)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the similarity of each word, then of each document."""
        for row in range(len(self.words)):
            yield self.get_word_query(row).explain()
        for row in range(len(self.documents)):
            yield self.get_document_query(row).explain()

    def to_word_table(self) -> Table:
        """Return the words and similarities, with their stability or frequency if either is known."""
        headings: list[str] = [Message("Word"), self.measure or self.metric.title]
        columns: list[Sequence[object]] = [
            [neighbour.word for neighbour in self.words],
            [neighbour.similarity for neighbour in self.words],
        ]
        if self.stability_labels:
            headings.append(Message("Stays"))
            columns.append(self.stability_labels)
        elif any(counts := self.counts):
            headings.append(Message("Seen"))
            columns.append(counts)
        return Table(headings, list(zip(*columns, strict=True)))

    def to_document_table(self) -> Table:
        """Return the documents' names and similarities."""
        rows = [(match.name, match.similarity) for match in self.documents]
        return Table([Message("Document"), Message("Cosine")], rows)

    def describe_method(self) -> MethodDescription:
        """Describe the ranking."""
        sentences = []
        if self.words and not self.metric.is_normalised:
            sentences.append(
                Message("The measure was: {measure}.", measure=self.metric.create_heading(self.subject))
            )
        elif self.words and self.subject:
            sentences.append(
                Message("Words were ranked by their similarity to “{subject}”.", subject=self.subject)
            )
        if self.documents:
            sentences.append(Message("A document was represented by the weighted sum of its words' vectors."))
        if self.documents and self.subject:
            sentences.append(
                Message("Documents were ranked by their cosine to “{subject}”.", subject=self.subject)
            )
        if self.stability_labels:
            sentences.append(
                Message("Stability was measured by retraining on bootstrap samples of the corpus.")
            )
        return MethodDescription(tuple(sentences))

    def _to_full_document_table(self) -> Table:
        """Return every ranked document, with its metadata."""
        table = self.to_document_table()
        corpus = self.inputs.corpus
        if corpus is None:
            return table
        matches = self.documents if self.rank_all_documents is None else self.rank_all_documents()
        metadata = [corpus.get_metadata_column(name).tolist() for name in corpus.metadata_columns]
        rows = [
            (match.name, match.similarity, *(values[match.document] for values in metadata))
            for match in matches
        ]
        return Table([*table.columns, *corpus.metadata_columns], rows)

    def to_table(self, prefer_documents: bool = False) -> Table:
        """Return the word table, or the document table if `prefer_documents` or there are no words.

        An exported table has no search box above it, so its heading names the subject.
        """
        lists_documents = prefer_documents or not self.words
        table = self._to_full_document_table() if lists_documents else self.to_word_table()
        if not self.subject:
            return table
        headings = list(table.columns)
        metric = METRICS["cosine"] if lists_documents else self.metric
        headings[1] = metric.create_heading(self.subject)
        return Table(headings, table.rows)


@dataclass(frozen=True)
class RankingQuery(Query[RankingResult]):
    """The base of the queries that rank by word vectors."""

    inputs: VectorInputs

    @property
    def preparation_key(self) -> Hashable:
        """The vectors and their source, whose document vectors are computed once."""
        return self.inputs
