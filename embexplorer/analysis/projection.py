"""The result of projecting words and documents onto two dimensions, and its transformations."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from embexplorer.analysis.documents import DocumentVectors
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message, join_messages

if TYPE_CHECKING:
    from embexplorer.analysis.recall import NeighbourRecall


class Region(NamedTuple):
    """A named part of a map, with `size` points whose median is (`x`, `y`)."""

    words: tuple[str, ...]
    x: float
    y: float
    size: int


@dataclass(frozen=True, eq=False)
class Atlas:
    """What a UMAP layout has in place of axes. A snapshot has no regions and no recall yet."""

    seed: int
    levels: tuple[tuple[Region, ...], ...] = ()  # the coarsest first
    word_recall: NeighbourRecall | None = None
    document_recall: NeighbourRecall | None = None


@dataclass(frozen=True, eq=False)
class Projection:
    """Two-dimensional coordinates of words and documents. A point that is not projected has NaN.

    Without an `atlas`, a document is at (the weighted sum of its words' coordinates) × `scale` + `offset`.
    """

    word_coordinates: np.ndarray  # (words, 2), for the whole vocabulary
    axis_labels: tuple[str, str]
    core_ids: np.ndarray  # the words that the projection was fitted to, which the initial view shows
    document_coordinates: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # (documents, 2)
    note: str = ""
    has_arrows: bool = False  # the points are drawn as vectors from the origin
    scale: np.ndarray = field(default_factory=lambda: np.ones(2))
    offset: np.ndarray = field(default_factory=lambda: np.zeros(2))
    short_y_label: str = ""  # if not empty, an alternative for when axis_labels[1] does not fit
    atlas: Atlas | None = None

    def __post_init__(self) -> None:
        # Column-major order, because painting reads one axis at a time.
        object.__setattr__(self, "word_coordinates", np.asfortranarray(self.word_coordinates))
        object.__setattr__(self, "document_coordinates", np.asfortranarray(self.document_coordinates))

    def align_to(self, reference: Projection) -> Projection:
        """Return a copy rotated or reflected to best match `reference` (orthogonal Procrustes).

        If the two have different numbers of words, the projection is returned unchanged.
        """
        if self.word_coordinates.shape != reference.word_coordinates.shape:
            return self
        own_points = np.nan_to_num(self.word_coordinates[self.core_ids])
        reference_points = np.nan_to_num(reference.word_coordinates[self.core_ids])
        u, _, vt = np.linalg.svd(own_points.T @ reference_points)
        return replace(
            self,
            word_coordinates=self.word_coordinates @ u @ vt,
            document_coordinates=self.document_coordinates @ u @ vt,
            axis_labels=(Message("The two main dimensions, held steady while training"), ""),
            short_y_label="",
        )

    def mirror(self, axes: str) -> Projection:
        """Return a copy with `axes` ("", "x", "y" or "xy") negated. A dimension's sign is arbitrary."""
        signs = np.array([-1 if axis in axes else 1 for axis in "xy"], np.int8)
        return replace(
            self,
            word_coordinates=self.word_coordinates * signs,
            document_coordinates=self.document_coordinates * signs,
            offset=self.offset * signs,
        )

    def find_opposed_axes(self, reference: Projection) -> str:
        """Return the axes, as for `mirror`, whose dot product with their match in `reference` is negative."""
        if self.word_coordinates.shape != reference.word_coordinates.shape:
            return ""
        products = self.word_coordinates[self.core_ids] * reference.word_coordinates[self.core_ids]
        dot_products = np.nansum(products, axis=0)
        return "".join(axis for axis, value in zip("xy", dot_products, strict=True) if value < 0)

    def explain_coordinate(self, documents: DocumentVectors, document: int, axis: int) -> Explanation:
        """Explain the coordinate of the index `document` on `axis` (0 or 1) by its words' coordinates."""
        word_values = np.nan_to_num(self.word_coordinates[:, axis])
        scale_note = Message("Documents are spread out to the words' scale, or they would fall on one dot.")
        if documents.is_latent:
            scale_note = join_messages([Message("1 / the singular value."), scale_note])
        parts = (
            documents.explain_weighted_sum(Message("Σ weight × coordinate"), document, word_values),
            Explanation(Message("stretch"), self.scale[axis], note=scale_note),
            Explanation(Message("shift"), self.offset[axis]),
        )
        value = float(self.document_coordinates[document, axis])
        return Explanation("xy"[axis], value, "{0} * {1} + {2}", parts, self.axis_labels[axis])
