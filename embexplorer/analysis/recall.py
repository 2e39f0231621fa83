"""Neighbour recall: how many of a point's nearest neighbours by cosine are also near it on a map."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from embexplorer.analysis.kmeans import sample_indices
from embexplorer.analysis.neighbour_graph import find_exact_neighbours
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message

MIN_POINT_COUNT = 4
_MAX_QUERY_COUNT = 1000
_MAX_TRUE_COUNT = 10
_MAX_MAP_COUNT = 100
_POINTS_PER_TRUE_NEIGHBOUR = 5
_POINTS_PER_MAP_NEIGHBOUR = 20  # so that chance gives a small map a recall of about 5 %


@dataclass(frozen=True)
class NeighbourRecall:
    """Of the `true_count` nearest points of `query_count` points, `hit_count` are among the `map_count`
    nearest on a map of `point_count` points."""

    hit_count: int
    query_count: int
    true_count: int
    map_count: int
    point_count: int

    @property
    def value(self) -> float:
        """The share of the true neighbours that are near on the map."""
        return self.hit_count / (self.query_count * self.true_count)

    def explain(self, label: str) -> Explanation:
        """Explain `value`, under the name `label`."""
        hit_note = Message(
            "The true neighbours that are among the {count:,} nearest points of their type on the map.",
            count=self.map_count,
        )
        parts = (
            Explanation(Message("near on the map"), self.hit_count, note=hit_note),
            Explanation(
                Message("points tested"),
                self.query_count,
                note=Message("Out of {count:,} on the map.", count=self.point_count),
            ),
            Explanation(
                Message("true neighbours"),
                self.true_count,
                note=Message("The nearest by the cosine of the full vectors."),
            ),
        )
        note = Message(
            "A random layout would score {chance:.1%}. Only nearness counts: the gaps between regions, and "
            "their sizes, mean little.",
            chance=self.map_count / (self.point_count - 1),
        )
        return Explanation(label, self.value, "{0} / ({1} * {2})", parts, note)


def measure_recall(
    points: np.ndarray, coordinates: np.ndarray, queries: np.ndarray | None = None
) -> NeighbourRecall:
    """Compare the exact neighbours of the unit rows of `points` with those of their 2-D `coordinates`.

    `queries` are the indices to test; by default a fixed random sample. It needs at least two `points`.
    """
    from scipy.spatial import KDTree

    if queries is None:
        queries = sample_indices(len(points), _MAX_QUERY_COUNT, np.random.default_rng(0))
    true_count = min(max(len(points) // _POINTS_PER_TRUE_NEIGHBOUR, 1), _MAX_TRUE_COUNT)
    map_count = min(max(len(points) // _POINTS_PER_MAP_NEIGHBOUR, true_count), _MAX_MAP_COUNT)
    true_indices = find_exact_neighbours(points, queries, true_count).indices
    _, map_indices = KDTree(coordinates).query(coordinates[queries], map_count + 1)  # with the point itself
    hit_count = np.count_nonzero(true_indices[:, :, None] == map_indices[:, None, :])
    return NeighbourRecall(int(hit_count), len(queries), true_count, map_count, len(points))
