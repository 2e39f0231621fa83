"""The two-dimensional projection that the map options describe, and a document's coordinates in it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embexplorer.analysis import layouts
from embexplorer.analysis.documents import get_document_vectors
from embexplorer.analysis.projection import Projection
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation, Supplement
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.queries.base import ExplanationQuery, Provenance
from embexplorer.queries.inputs import VectorInputs
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.options.map import MapOptions
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True)
class ProjectionInputs:
    """What a projection depends on. `uses_ppmi` makes the "contexts" layout plot PPMI instead of counts."""

    inputs: VectorInputs
    options: MapOptions
    uses_ppmi: bool = False

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's map options, without those that do not move any point."""
        view = workspace.view
        options = view.map.replace(colour_by="", cluster_count=0)
        uses_ppmi = options.layout == "contexts" and view.matrix.mode == "ppmi"
        return cls(VectorInputs.from_workspace(workspace), options, uses_ppmi)

    def compute(self) -> Projection:
        """Return the (cached) projection."""
        options = self.options
        if options.layout == "umap":
            from embexplorer.analysis.atlas import project_by_umap

            corpus = self.inputs.corpus if options.show_documents else None
            has_words = options.show_words or corpus is None
            return project_by_umap(self.inputs.vectors, corpus, has_words, options.seed)
        if options.layout != "contexts":
            return _project_vectors(self.inputs.vectors, self.inputs.corpus, options)
        if not (options.x_word.strip() and options.y_word.strip()):
            raise UserError(
                Message("Type two context words, one for each axis. Every word is then drawn as an arrow.")
            )
        matrix = self.inputs.require_matrix(Message("The matrix"))
        return _project_contexts(
            self.inputs.vectors,
            matrix.source,
            matrix.settings,
            self.uses_ppmi,
            options.x_word,
            options.y_word,
        )


@dataclass(frozen=True)
class DocumentCoordinateExplanationQuery(ExplanationQuery):
    """The coordinates of the document at index `document` in `projection`."""

    projection: ProjectionInputs
    document: int

    @property
    def preparation_key(self) -> Hashable:
        """The projection, which is computed once."""
        return self.projection

    @property
    def provenance(self) -> Provenance:
        """The source and the model."""
        return self.projection.inputs.provenance

    def explain(self) -> Explanation:
        """Explain x, with y as a supplement. A layout without documents is replaced by the SVD layout.

        UMAP's coordinates have no formula, so the document's neighbour recall is explained instead.
        """
        projection = self.projection.compute()
        atlas = projection.atlas
        if not len(projection.document_coordinates) or (atlas and not atlas.document_recall):
            options = self.projection.options.replace(layout="svd", show_documents=True)
            projection = replace(self.projection, options=options).compute()
        if not np.isfinite(projection.document_coordinates[self.document : self.document + 1]).any():
            raise UserError(
                Message("None of this document's words has a vector, so it has no position on the map.")
            )
        documents = self.projection.inputs.get_documents()
        name = documents.corpus.get_document_name(self.document)
        if projection.atlas and projection.atlas.document_recall:
            from embexplorer.analysis.atlas import measure_document_recall

            recall = measure_document_recall(projection, documents, self.document)
            return recall.explain(Message("recall({name})", name=name))
        x = projection.explain_coordinate(documents, self.document, 0)
        y = projection.explain_coordinate(documents, self.document, 1)
        supplements = (
            Supplement(Message("The words that move it across"), x.parts[0].parts),
            Supplement(Message("The words that move it up or down"), y.parts[0].parts),
            Supplement(Message("Its height, worked out"), (y,)),
        )
        return replace(x, label=f"x({name})", supplements=supplements)


@cache_result
def _project_vectors(vectors: WordVectors, corpus: Corpus | None, options: MapOptions) -> Projection:
    """Compute the "tsne", "axes" or "svd" layout."""
    if options.layout == "tsne":
        return layouts.project_by_tsne(vectors, options.tsne_words)
    documents = None
    if options.show_documents and corpus is not None:
        documents = get_document_vectors(corpus, vectors)
    if options.layout == "axes":
        poles = options.left, options.right, options.bottom, options.top
        return layouts.project_on_axes(vectors, documents, poles)
    default_x, default_y = layouts.get_default_dimensions(vectors)
    x_dimension = options.x_dimension or default_x
    y_dimension = options.y_dimension or default_y
    projection = layouts.project_by_svd(vectors, documents, x_dimension, y_dimension)
    # Mirroring keeps a learned model oriented like its last training snapshot; other models have none.
    return projection.mirror(options.mirrored_axes if vectors.history else "")


@cache_result
def _project_contexts(
    vectors: WordVectors, source: Source, settings: PPMI, uses_ppmi: bool, x_word: str, y_word: str
) -> Projection:
    """Compute the "contexts" layout."""
    if uses_ppmi:
        return layouts.project_on_contexts(
            vectors, settings.get_ppmi(source), Message("PPMI"), x_word, y_word
        )
    return layouts.project_on_contexts(vectors, settings.get_counts(source), Message("Count"), x_word, y_word)
