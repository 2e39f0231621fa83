"""Two-dimensional maps of words and documents."""

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.map import MapQuery, MapResult
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.options.map import MapOptions


def compute_map(
    vectors: WordVectors,
    corpus: Corpus | None = None,
    layout: str = "svd",
    points: str | None = None,
    seed: int = MapOptions.seed,
) -> MapResult:
    """Lay out the words of `vectors`, and the documents of `corpus` if given, by "svd", "tsne" or "umap".

    `points` is "words", "documents" or "both"; by default "both" if there is a `corpus`, except for t-SNE.
    """
    if not isinstance(vectors, WordVectors):
        raise UserError(Message("vectors must be word vectors, got {value}.", value=repr(vectors)))
    points = points or ("words" if corpus is None or layout == "tsne" else "both")
    return MapQuery.from_layout(VectorInputs(vectors, None, corpus), layout, points, seed).run()
