"""The senses of one word."""

import re
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from embexplorer.analysis.senses import AUTOMATIC_SENSE_COUNTS, Senses, cluster_uses
from embexplorer.analysis.statistics import DEFAULT_SEED
from embexplorer.analysis.usage_vectors import get_usage_space
from embexplorer.core.explanation import Evidence
from embexplorer.core.messages import Message
from embexplorer.core.settings import get_spec
from embexplorer.corpus.concordance import Concordance
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Provenance, Query
from embexplorer.queries.clusters import ClusterResult
from embexplorer.queries.usage import USAGE_VECTOR_METHOD
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.options.meaning import MeaningOptions
from embexplorer.workspace.workspace import Workspace

FINDING_SENSES = Message("Finding senses")
_CONTEXT_BYTES = 40  # on each side of a use
_PARTIAL_WORDS = re.compile(r"^[!-~]* | [!-~]*$")  # at the ends of an excerpt, in a script with spaces


@dataclass(frozen=True, eq=False)
class SensesResult(ClusterResult):
    """The senses of `word`. `words` has each sense's context words, and `sizes` its number of uses."""

    cluster_title = Message("Sense")
    count_title = Message("Uses")

    word: str
    senses: Senses = field(repr=False)
    is_count_automatic: bool
    seed: int

    @property
    def concordance(self) -> Concordance:
        """The clustered uses. Hit i is in the sense `clustering.assignments[i]`."""
        return Concordance(self.corpus, self.senses.positions, self.senses.positions)

    def describe_point(self, point: int) -> str:
        """Return the use with the text around it."""
        _, *segments = self.concordance.get_passage(point, _CONTEXT_BYTES)
        return f"…{_PARTIAL_WORDS.sub('', ''.join(segments))}…"

    def get_evidence(self, points: np.ndarray, name: str) -> Evidence:
        """Return the uses."""
        return Evidence(
            (self.word,), positions=tuple(self.senses.positions[points].tolist()), group_name=name
        )

    def describe_method(self) -> MethodDescription:
        """Describe the usage vectors and their clustering."""
        sentences = [
            Message(
                "Spherical k-means (seed {seed}) divided {use_count:,} uses of “{word}” into {count} senses "
                "(Schütze, 1998), with a mean silhouette of {silhouette:.2f}.",
                seed=self.seed,
                use_count=len(self.documents),
                word=self.word,
                count=len(self.words),
                silhouette=self.senses.silhouette,
            )
        ]
        if self.is_count_automatic:
            choice = Message(
                "Of {minimum} to {maximum} senses, that number gave the highest silhouette.",
                minimum=AUTOMATIC_SENSE_COUNTS[0],
                maximum=AUTOMATIC_SENSE_COUNTS[-1],
            )
            sentences.append(choice)
        return MethodDescription(
            (*USAGE_VECTOR_METHOD.sentences, *sentences),
            (*USAGE_VECTOR_METHOD.references, citations.SENSE_DISCRIMINATION),
        )


@dataclass(frozen=True)
class SensesQuery(Query[SensesResult]):
    """`sense_count` senses of `word` in `corpus`, each with `k` context words. None chooses the count."""

    corpus: Corpus
    vectors: WordVectors
    word: str
    sense_count: int | None = None
    k: int = 10
    seed: int = DEFAULT_SEED

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the filtered corpus, the active model, the selected word and the view's number of senses."""
        view = workspace.view
        corpus = workspace.require_corpus(FINDING_SENSES)
        return cls(corpus, workspace.vectors, view.selection.word, view.meaning.sense_count)

    def run(self) -> SensesResult:
        """Cluster the uses. Raises UserError if there are too few."""
        sense_count = get_spec(MeaningOptions, "sense_count").validate_value(self.sense_count)
        space = get_usage_space(self.vectors, self.corpus)
        senses = cluster_uses(space, self.word, sense_count, self.seed)
        clustering = senses.clustering
        contrasts = clustering.centroids - clustering.centroids.mean(axis=0)
        if len(clustering) == 1:
            contrasts = clustering.centroids
        notes = []
        if senses.is_sample:
            notes.append(Message("These are a random sample of {count:,} uses.", count=len(senses.positions)))
        notes.append(
            Message(
                "Silhouette {silhouette:.2f} (0 for no separation, 1 for complete). Any word's uses form "
                "clusters, so read their passages before you call them senses.",
                silhouette=senses.silhouette,
            )
        )
        return SensesResult(
            self.corpus,
            tuple(space.find_distinctive_words(senses.positions, clustering.assignments, contrasts, self.k)),
            clustering,
            space.find_documents(senses.positions),
            senses.coordinates,
            self.corpus.vocabulary.words[senses.word_id],
            senses,
            sense_count is None,
            self.seed,
            notes=tuple(notes),
            provenance=Provenance(self.corpus.name, self.vectors.title, self.vectors.method),
        )
