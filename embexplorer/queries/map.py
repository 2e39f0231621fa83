"""The map query: a projection, with the highlights that the selection and the neighbours panel add."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import Self

import numpy as np

from embexplorer.analysis.clusters import find_clusters
from embexplorer.analysis.content_words import get_content_mask
from embexplorer.analysis.documents import get_document_vectors
from embexplorer.analysis.projection import Atlas, Projection
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message, translate
from embexplorer.queries import citations
from embexplorer.queries.association import AssociationQuery, AssociationResult
from embexplorer.queries.atlas import describe_umap_method, list_recalls
from embexplorer.queries.base import MethodDescription, Query, Result
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.projection import ProjectionInputs
from embexplorer.queries.scene import Colouring, MarkedList, Scene, compute_colouring
from embexplorer.storage.tables import Table
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.options.map import MapOptions
from embexplorer.workspace.options.neighbours import NeighbourOptions
from embexplorer.workspace.options.selection import Selection
from embexplorer.workspace.workspace import Workspace

_MAX_LINKED_NEIGHBOURS = 8
_MATCHED_DOCUMENT_COUNT = 5
_EXPLAINED_DOCUMENT_COUNT = 3
_POINTS_BY_LAYOUT = {"svd": ("words", "both"), "tsne": ("words",), "umap": ("words", "documents", "both")}

_get_clusters = cache_result(find_clusters)


@dataclass(frozen=True, eq=False)
class MapResult(Result):
    """The scene to draw."""

    scene: Scene
    layout: str = "svd"  # as in MapOptions
    association: AssociationResult | None = None

    @property
    def words(self) -> dict[str, tuple[float, float]]:
        """The coordinates of each word that has any, the most frequent first."""
        words = self.scene.vectors.vocabulary.words
        points = _index_points(self.scene.projection.word_coordinates)
        return {words[word_id]: point for word_id, point in points.items()}

    @property
    def documents(self) -> dict[int, tuple[float, float]]:
        """The coordinates of each document that has any, by its index."""
        return _index_points(self.scene.projection.document_coordinates)

    @property
    def atlas(self) -> Atlas | None:
        """The regions and the neighbour recall of a UMAP layout."""
        return self.scene.projection.atlas

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the neighbour recall and, except for UMAP, the first documents' coordinates.

        If there are too few words for a recall, yield their coordinates with the meaning of each axis.
        """
        from embexplorer.analysis.atlas import measure_word_recall

        if self.atlas and (statements := list_recalls(self.atlas)):
            yield from (statement.explanation for statement in statements)
            return
        scene = self.scene
        projection = scene.projection
        if recall := measure_word_recall(projection, scene.vectors):
            yield recall.explain(Message("recall({name})", name=Message("Words")))
        else:
            for word, point in self.words.items():
                for axis, value, label in zip("xy", point, projection.axis_labels, strict=True):
                    yield Explanation(f"{axis}({word})", value, note=label)
        if scene.corpus is not None and not self.atlas:
            for document, axis_index in product(islice(self.documents, _EXPLAINED_DOCUMENT_COUNT), (0, 1)):
                documents = get_document_vectors(scene.corpus, scene.vectors)
                explanation = projection.explain_coordinate(documents, document, axis_index)
                name = translate(scene.corpus.get_document_name(document))
                yield replace(explanation, label=f"{explanation.label}({name})")

    def describe_method(self) -> MethodDescription:
        """Describe the layout, and the documents' coordinates if there are any."""
        if self.association is not None:
            return self.association.describe_method()
        projection = self.scene.projection
        if self.atlas:
            return describe_umap_method(projection, self.atlas)
        word_count = len(projection.core_ids)
        if self.layout == "tsne":
            sentence = Message(
                "The unit vectors of {word_count:,} words were mapped by exact t-SNE (van der Maaten & "
                "Hinton, 2008), with a perplexity of at most 30, starting from their principal components.",
                word_count=word_count,
            )
            return MethodDescription((sentence,), (citations.TSNE,))
        sentences = []
        if self.layout == "svd" and self.scene.vectors.has_document_factors:
            sentences.append(Message("Words were mapped by the left singular vectors."))
        elif self.layout == "svd":
            sentences.append(
                Message(
                    "Unit vectors were projected on the principal components of the {word_count:,} most "
                    "frequent content words.",
                    word_count=word_count,
                )
            )
        elif self.layout == "axes":
            sentences.append(
                Message(
                    "An axis of two word lists is the cosine with the difference of their mean unit vectors."
                )
            )
        x_label, y_label = projection.axis_labels
        sentences.append(Message("The axes were “{x}” and “{y}”.", x=x_label, y=y_label))
        if len(projection.document_coordinates):
            sentences.append(
                Message("A document is at the weighted sum of its words' coordinates, rescaled.")
            )
        return MethodDescription(tuple(sentences))

    def to_table(self) -> Table:
        """Return the coordinates of the words, then those of the documents with their metadata.

        With an association test, return its table instead.
        """
        if self.association is not None:
            return self.association.to_table()
        projection = self.scene.projection
        corpus = self.scene.corpus
        words = self.scene.vectors.vocabulary.words
        metadata_columns = () if corpus is None else corpus.metadata_columns
        blanks = [""] * len(metadata_columns)
        word_type = Message("word")
        rows = [
            [word_type, words[word_id], *projection.word_coordinates[word_id].tolist(), *blanks]
            for word_id in self.scene.label_order.tolist()
        ]
        if corpus is not None:
            document_type = Message("document")
            metadata = map(corpus.get_metadata_column, metadata_columns)
            records = zip(projection.document_coordinates.tolist(), *metadata, strict=True)
            for document, (coordinates, *values) in enumerate(records):
                rows.append([document_type, corpus.get_document_name(document), *coordinates, *values])
        return Table([Message("Kind"), Message("Name"), *projection.axis_labels, *metadata_columns], rows)


@dataclass(frozen=True)
class MapQuery(Query[MapResult]):
    """The scene of `projection`, with `selection` or the words of `neighbour_options` highlighted."""

    projection: ProjectionInputs
    selection: Selection
    neighbour_options: NeighbourOptions
    colour_by: str = ""
    cluster_count: int = 0
    # The projection of the previous training snapshot, which fixes only the orientation. It is not compared,
    # because each result becomes the next value, and the same snapshot would be projected over and over.
    align_to: Projection | None = field(default=None, compare=False)
    association: AssociationQuery | None = None

    @classmethod
    def from_workspace(cls, workspace: Workspace, align_to: Projection | None = None) -> Self:
        """Take the view's map options, selection and neighbour options."""
        view = workspace.view
        selection = Selection(
            word=view.selection.word,
            context=view.selection.context,
            document=view.selection.document,
            words=view.selection.words,
        )
        projection = ProjectionInputs.from_workspace(workspace)
        has_test = view.map.layout == "axes" and view.association.is_enabled
        association = AssociationQuery.from_workspace(workspace) if has_test else None
        return cls(
            projection,
            selection,
            view.neighbours,
            view.map.colour_by,
            view.map.cluster_count,
            align_to,
            association,
        )

    @classmethod
    def from_layout(cls, inputs: VectorInputs, layout: str, points: str, seed: int) -> Self:
        """Map `points` ("words", "documents" or "both") by `layout`, without highlights."""
        if layout not in _POINTS_BY_LAYOUT:
            raise UserError(Message("layout must be svd, tsne or umap, got {layout}.", layout=repr(layout)))
        if points not in _POINTS_BY_LAYOUT[layout]:
            raise UserError(
                Message(
                    "With the layout {layout}, points must be one of: {choices}; got {points}.",
                    layout=layout,
                    choices=", ".join(_POINTS_BY_LAYOUT[layout]),
                    points=repr(points),
                )
            )
        if points != "words" and inputs.corpus is None:
            raise UserError(Message("Mapping documents needs a corpus of running text beside the vectors."))
        options = MapOptions(
            layout=layout, show_words=points != "documents", show_documents=points != "words", seed=seed
        )
        return cls(ProjectionInputs(inputs, options), Selection(), NeighbourOptions())

    @property
    def preparation_key(self) -> Hashable:
        """The projection, which is computed once."""
        return self.projection

    def run(self) -> MapResult:
        """Build the scene."""
        inputs = self.projection.inputs
        self._get_colouring()  # cached here, so that a snapshot does not compute it on the GUI thread
        projection = self.projection.compute()
        if self.align_to is not None:
            projection = projection.align_to(self.align_to)
        document_count = len(projection.document_coordinates)
        document = self.selection.document
        if document is not None and document >= document_count:
            document = None
        clusters = _get_clusters(projection, inputs.vectors, self.cluster_count) if self.cluster_count else []
        scene = replace(self.create_scene(projection), clusters=clusters, selected_document=document)
        with suppress(UserError):  # the neighbours panel reports what is wrong with its options
            self._add_highlights(scene)
        notes = self._list_notes(projection)
        association = None
        if self.association is not None:
            try:
                association = self.association.run()
                notes += association.notes
            except UserError as error:  # the map is still useful while the lists are incomplete
                notes += (error.message,)
        self._mark_listed_words(scene, association)
        return MapResult(
            scene, self.projection.options.layout, association, notes=notes, provenance=inputs.provenance
        )

    def create_scene(self, projection: Projection) -> Scene:
        """Return the scene of `projection`, which may be a snapshot, without clusters or highlights."""
        inputs = self.projection.inputs
        label_order = _compute_label_order(projection, inputs.vectors)
        if not len(projection.document_coordinates):
            return Scene(projection, inputs.vectors, None, label_order, None, [])
        return Scene(projection, inputs.vectors, inputs.corpus, label_order, self._get_colouring(), [])

    def _get_colouring(self) -> Colouring | None:
        corpus = self.projection.inputs.corpus
        if corpus is None or self.colour_by not in corpus.metadata_columns:
            return None
        return compute_colouring(corpus.get_column(self.colour_by), self.colour_by)

    def _list_notes(self, projection: Projection) -> tuple[str, ...]:
        if projection.note:
            return (projection.note,)
        if len(self.selection.words) > 1:
            return (Message("{word_count:,} words selected.", word_count=len(self.selection.words)),)
        return ()

    def _mark_listed_words(self, scene: Scene, association: AssociationResult | None) -> None:
        """Mark the target words of `association`, and the words that define the axes."""
        options = self.projection.options
        ids = scene.vectors.vocabulary.ids
        if association is not None:
            scene.neighbour_ids.clear()
            names = Message("X, expected left"), Message("Y, expected right")
            for category, (name, words) in enumerate(
                zip(names, association.association.targets, strict=True)
            ):
                scene.marked_lists.append(MarkedList(name, tuple(ids[word] for word in words), category))
        if options.layout == "axes":
            poles = "\n".join([options.left, options.right, options.bottom, options.top])
            pole_ids = tuple(ids[word] for word in scene.vectors.lookup.require_words(poles))
            scene.marked_lists.append(MarkedList(Message("axis words"), pole_ids))

    def _add_highlights(self, scene: Scene) -> None:
        """Fill the highlight lists of `scene`, according to the mode of the neighbours panel."""
        options = self.neighbour_options
        vectors = scene.vectors
        if options.mode == "analogy":
            self._add_analogy(scene)
        elif options.mode == "odd":
            words = vectors.lookup.require_words(options.word_list)
            scene.selected_ids.extend(vectors.vocabulary.ids[word] for word in words)
        elif options.mode == "documents" and scene.corpus is not None:
            documents = self.projection.inputs.get_documents()
            matches = documents.search(options.search_text, _MATCHED_DOCUMENT_COUNT)
            scene.matched_documents.extend(match.document for match in matches)
        else:
            self._add_selection(scene)

    def _add_analogy(self, scene: Scene) -> None:
        options = self.neighbour_options
        vectors = scene.vectors
        ids = vectors.vocabulary.ids
        terms = vectors.parse_terms(options.analogy)
        answer_ids = [
            ids[answer.word]
            for answer in vectors.arithmetic(options.analogy, 1, options.min_count, options.metric)
        ]
        added_ids = [ids[word] for sign, word in terms if sign == 1]
        subtracted_ids = [ids[word] for sign, word in terms if sign == -1]
        scene.selected_ids.extend([*answer_ids, *added_ids, *subtracted_ids])
        # In b - a + c, the offset from a to b is applied again from c.
        scene.arrows.extend(zip(subtracted_ids, added_ids, strict=False))
        scene.arrows.extend(zip(added_ids[-1:], answer_ids, strict=False))

    def _add_selection(self, scene: Scene) -> None:
        selection = self.selection
        vectors = scene.vectors
        ids = vectors.vocabulary.ids
        entries = (selection.word, selection.context, *selection.words)
        words = [vectors.lookup.find_word(entry) for entry in entries]
        scene.selected_ids.extend(dict.fromkeys(ids[word] for word in words if word))
        if words[0] and not scene.projection.has_arrows:
            k = min(_MAX_LINKED_NEIGHBOURS, max(len(vectors) // 5, 1))
            neighbours = vectors.neighbours(
                words[0], k, self.neighbour_options.min_count, self.neighbour_options.metric
            )
            scene.neighbour_ids.extend(ids[word] for word, similarity in neighbours if similarity > 0)


def _index_points(coordinates: np.ndarray) -> dict[int, tuple[float, float]]:
    """Return the finite rows of the (n, 2) `coordinates`, by row index."""
    indices = np.flatnonzero(np.isfinite(coordinates[:, 0]))
    return dict(zip(indices.tolist(), map(tuple, coordinates[indices].tolist()), strict=True))


@cache_result
def _compute_label_order(projection: Projection, vectors: WordVectors) -> np.ndarray:
    """Return the ids of the words with coordinates: content words first, each part by frequency."""
    word_ids = np.flatnonzero(np.isfinite(projection.word_coordinates[:, 0]))
    is_function_word = ~get_content_mask(vectors.vocabulary)[word_ids]
    return word_ids[np.argsort(is_function_word, kind="stable")]
