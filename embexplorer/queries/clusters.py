"""What topics and senses have in common: named clusters of points, and their shares of each group."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from embexplorer.analysis.kmeans import Clustering
from embexplorer.analysis.statistics import RateEstimates, estimate_rates
from embexplorer.core.explanation import Evidence, Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries.base import MethodDescription, Query, Result
from embexplorer.queries.groups import DocumentGroups, GroupInputs
from embexplorer.queries.listing import LazyRows
from embexplorer.storage.tables import Table

MIN_GROUP_SIZE = 5  # the shares of a group with fewer points are marked as unreliable
_NAME_WORD_COUNT = 3


@dataclass(frozen=True, eq=False)
class ClusterResult(Result):
    """Clusters of points, the largest first. A point is a document or one use of a word."""

    cluster_title: ClassVar[Message]  # "Topic"
    count_title: ClassVar[Message]  # "Documents"

    corpus: Corpus
    words: tuple[tuple[str, ...], ...]  # for each cluster
    clustering: Clustering = field(repr=False)
    documents: np.ndarray = field(repr=False)  # (points,): the index of each point's document
    coordinates: np.ndarray = field(repr=False)  # (points, 2)

    @abstractmethod
    def describe_point(self, point: int) -> str:
        """Return one line of the text of the point with index `point`."""

    @abstractmethod
    def get_evidence(self, points: np.ndarray, name: str) -> Evidence:
        """Return the passages of the indices `points`, which are in one cluster and are called `name`."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each cluster's number, from 1, with its first words."""
        return tuple(
            f"{number}: {', '.join(words[:_NAME_WORD_COUNT])}".rstrip(": ")
            for number, words in enumerate(self.words, 1)
        )

    @cached_property
    def sizes(self) -> list[int]:
        """The number of points in each cluster."""
        return np.bincount(self.clustering.assignments).tolist()

    def to_table(self) -> Table:
        """Return one row for each cluster."""
        rows = [
            (str(number), ", ".join(words), size, size / len(self.documents))
            for number, (words, size) in enumerate(zip(self.words, self.sizes, strict=True), 1)
        ]
        return Table([self.cluster_title, Message("Key words"), self.count_title, Message("Share")], rows)

    def tabulate_points(self, points: np.ndarray) -> Table:
        """Return the cluster, text, typicality and coordinates of the indices `points`."""

        def create_row(index: int) -> tuple[object, ...]:
            point = int(points[index])
            return (
                self.names[self.clustering.assignments[point]],
                self.corpus.get_document_name(self.documents[point]),
                self.describe_point(point),
                float(self.clustering.similarities[point]),
                *self.coordinates[point].tolist(),
            )

        columns = [
            self.cluster_title,
            Message("Document"),
            Message("Text"),
            Message("Cosine with the centroid"),
        ]
        return Table([*columns, "x", "y"], LazyRows(len(points), create_row))

    def explain_share(self, cluster: int) -> Explanation:
        """Explain the share of all points that are in `cluster`."""
        evidence = self.get_evidence(self.clustering.rank_members(cluster), self.names[cluster])
        parts = (
            Explanation(f"n({self.names[cluster]})", self.sizes[cluster], evidence=evidence),
            Explanation("n", len(self.documents)),
        )
        return Explanation(Message("share"), parts[0].value / parts[1].value, "{0} / {1}", parts)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield each cluster's share."""
        return map(self.explain_share, range(len(self.words)))


@dataclass(frozen=True, eq=False)
class SharesResult(Result):
    """Each cluster's share of the points in each group. `estimates` has one item for each cluster."""

    clusters: ClusterResult
    groups: DocumentGroups
    estimates: tuple[RateEstimates, ...]

    @property
    def title(self) -> Message:
        """What the shares are, for an axis."""
        return Message(
            "{items}: share by {grouping}", items=self.clusters.count_title, grouping=self.groups.title
        )

    @property
    def group_sizes(self) -> np.ndarray:
        """The number of points in each group."""
        return self.estimates[0].sizes.astype(np.int64)

    def to_table(self) -> Table:
        """Return one row for each group and cluster, with the 95 % interval of the share."""
        clusters = self.clusters
        columns = [self.groups.title, clusters.cluster_title, clusters.count_title, Message("Group total")]
        rows = [
            (
                group_name,
                name,
                int(rates.counts[group]),
                int(rates.sizes[group]),
                *(float(values[group]) for values in (rates.rates, rates.low, rates.high)),
            )
            for group, group_name in enumerate(self.groups.names)
            for name, rates in zip(clusters.names, self.estimates, strict=True)
        ]
        return Table([*columns, Message("Share"), Message("Low"), Message("High")], rows)

    def explain_share(self, cluster: int, group: int) -> Explanation:
        """Explain the share of `cluster` in `group`. Both are indices."""
        clusters = self.clusters
        rates = self.estimates[cluster]
        members = clusters.clustering.rank_members(cluster)
        members = members[self.groups.document_groups[clusters.documents[members]] == group]
        group_name = self.groups.names[group]
        name = f"{group_name}, {clusters.names[cluster]}"
        parts = (
            Explanation(f"n({name})", len(members), evidence=clusters.get_evidence(members, name)),
            Explanation(f"n({group_name})", int(rates.sizes[group])),
        )
        note = Message("One document is too few for an interval.")
        if np.isfinite(rates.high[group]):
            note = Message(
                "The 95 % interval is {low:.0%} to {high:.0%}.", low=rates.low[group], high=rates.high[group]
            )
        return Explanation(Message("share"), float(rates.rates[group]), "{0} / {1}", parts, note)

    def describe_method(self) -> MethodDescription:
        """Describe the clustering, and then the shares."""
        sentences, references = self.clusters.describe_method()
        shares = Message(
            "Shares were computed by {grouping}, with 95 % intervals that treat the document as the "
            "sampling unit.",
            grouping=self.groups.title,
        )
        return MethodDescription((*sentences, shares), references)


@dataclass(frozen=True)
class SharesQuery(Query[SharesResult]):
    """The shares of the clusters of `clusters` in `groups`, which must be of the same corpus."""

    clusters: Query[ClusterResult]
    groups: GroupInputs

    @property
    def preparation_key(self) -> Hashable:
        """The clustering, which is computed once."""
        return self.clusters

    def run(self) -> SharesResult:
        """Count each cluster's points in each document, and estimate the shares."""
        groups = self.groups.resolve()
        clusters = self.clusters.run()
        document_count = clusters.corpus.document_count
        sizes = np.bincount(clusters.documents, minlength=document_count)
        is_included = (sizes > 0) & (groups.document_groups >= 0)
        estimates = []
        for cluster in range(len(clusters.words)):
            documents = clusters.documents[clusters.clustering.assignments == cluster]
            counts = np.bincount(documents, minlength=document_count)
            unit_values = counts[is_included], sizes[is_included], groups.document_groups[is_included]
            estimates.append(estimate_rates(*unit_values, len(groups.names), is_share=True))
        notes = groups.notes
        if ((estimates[0].sizes > 0) & (estimates[0].sizes < MIN_GROUP_SIZE)).any():
            notes += (
                Message(
                    "Shares of fewer than {count} members (pale in the chart) are unreliable.",
                    count=MIN_GROUP_SIZE,
                ),
            )
        return SharesResult(clusters, groups, tuple(estimates), notes=notes, provenance=clusters.provenance)
