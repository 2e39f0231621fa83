"""The topics of a corpus's documents."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from embexplorer.analysis.statistics import DEFAULT_SEED
from embexplorer.analysis.topics import NEIGHBOUR_WEIGHT, DocumentSpace, cluster_documents, find_key_word_ids
from embexplorer.core.arrays import create_limit_slice
from embexplorer.core.explanation import Evidence
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.core.settings import get_spec
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Provenance, Query
from embexplorer.queries.clusters import ClusterResult
from embexplorer.workspace.options.meaning import TopicOptions
from embexplorer.workspace.workspace import Workspace

FINDING_TOPICS = Message("Finding topics")
_EXCERPT_BYTES = 160


@dataclass(frozen=True, eq=False)
class TopicsResult(ClusterResult):
    """Topics. `words` has each topic's key words, and `sizes` its number of documents."""

    cluster_title = Message("Topic")
    count_title = Message("Documents")

    space: DocumentSpace = field(repr=False)
    seed: int

    @property
    def assignments(self) -> list[int]:
        """The index of each document's topic, or -1 for a document without a distinctive word."""
        assignments = np.full(self.corpus.document_count, -1)
        assignments[self.documents] = self.clustering.assignments
        return assignments.tolist()

    def to_column(self) -> list[str]:
        """Return the name of each document's topic, or "" if it has none, as values of a metadata column."""
        names = (*self.names, "")
        return [names[topic] for topic in self.assignments]

    @cached_property
    def column(self) -> str:
        """The name of a metadata column that holds these topics, or "" if there is none."""
        values = self.to_column()
        names = self.corpus.metadata_columns
        return next((name for name in names if self.corpus.get_metadata_column(name).tolist() == values), "")

    def find_typical_documents(self, topic: int, k: int = 5) -> list[int]:
        """Return the indices of the `k` documents nearest to the centroid of `topic`."""
        return self.documents[self.clustering.rank_members(topic)[create_limit_slice(k)]].tolist()

    def describe_point(self, point: int) -> str:
        """Return the name and the first words of the document."""
        start, end = self.corpus.get_document_span(self.documents[point])
        excerpt = " ".join(self.corpus.texts.decode_range(start, min(end, start + _EXCERPT_BYTES)).split())
        return f"{self.corpus.get_document_name(self.documents[point])} · {excerpt}"

    def get_evidence(self, points: np.ndarray, name: str) -> Evidence:
        """Return the first word of each of the documents."""
        positions = self.corpus.document_bounds[self.documents[points]]
        return Evidence((), positions=tuple(positions.tolist()), group_name=name)

    def describe_method(self) -> MethodDescription:
        """Describe the document vectors, the clustering and the key words."""
        sentences = [
            Message(
                "Content words were weighted by (1 + ln tf) √idf, and documents were reduced to {dimensions} "
                "dimensions by latent semantic analysis (Deerwester et al., 1990), scaled by the square "
                "roots of the singular values, and centred.",
                dimensions=self.space.vectors.shape[1],
            )
        ]
        if self.space.neighbour_count:
            smoothing = Message(
                "The mean of its {count} nearest documents was added to each, with weight {weight}.",
                count=self.space.neighbour_count,
                weight=NEIGHBOUR_WEIGHT,
            )
            sentences.append(smoothing)
        clustering = Message(
            "Spherical k-means (Dhillon & Modha, 2001; seed {seed}) gave {count} topics, each described by "
            "the words whose mean weight most exceeded that in the other documents.",
            seed=self.seed,
            count=len(self.words),
        )
        return MethodDescription((*sentences, clustering), (citations.LSA, citations.SPHERICAL_KMEANS))


@dataclass(frozen=True)
class TopicsQuery(Query[TopicsResult]):
    """`topic_count` topics of `corpus`, each with `k` key words."""

    corpus: Corpus
    topic_count: int = TopicOptions.topic_count
    k: int = 10
    seed: int = DEFAULT_SEED

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the filtered corpus and the view's number of topics."""
        return cls(workspace.require_corpus(FINDING_TOPICS), workspace.view.topics.topic_count)

    @property
    def preparation_key(self) -> Corpus:
        """The corpus, whose document vectors are computed once."""
        return self.corpus

    def run(self) -> TopicsResult:
        """Cluster the documents. Raises UserError if there are too few."""
        corpus = self.corpus
        topic_count = get_spec(TopicOptions, "topic_count").validate_value(self.topic_count)
        space, clustering = cluster_documents(corpus, topic_count, self.seed)
        notes = []
        if len(clustering) < topic_count:
            notes.append(
                Message(
                    "The documents are so alike that they form only {count} of the topics.",
                    count=len(clustering),
                )
            )
        if omitted_count := corpus.document_count - len(space.documents):
            notes.append(
                PluralMessage(
                    "{count} document has no distinctive word, and so no topic.",
                    "{count:,} documents have no distinctive word, and so no topic.",
                    omitted_count,
                )
            )
        key_word_ids = find_key_word_ids(space.weights, clustering.assignments, self.k)
        return TopicsResult(
            corpus,
            tuple(map(corpus.vocabulary.get_words, key_word_ids)),
            clustering,
            space.documents,
            space.coordinates,
            space,
            self.seed,
            notes=tuple(notes),
            provenance=Provenance(corpus.name),
        )
