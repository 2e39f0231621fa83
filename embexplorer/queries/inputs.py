"""The inputs that queries about word vectors have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from embexplorer.analysis.documents import DocumentVectors, get_document_vectors
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.source import Source
from embexplorer.corpus.tokenising.pipeline import tokenise_words
from embexplorer.queries.base import Provenance
from embexplorer.vectors.model import WordVectors
from embexplorer.vectors.space import split_sum
from embexplorer.workspace.inputs import MatrixInputs
from embexplorer.workspace.view import View
from embexplorer.workspace.workspace import Workspace

FINDING_DOCUMENTS = Message("Finding documents")


@dataclass(frozen=True)
class VectorInputs:
    """Word vectors, and the co-occurrence matrix of their training source, if there is a source."""

    vectors: WordVectors
    matrix: MatrixInputs | None = None
    filtered_corpus: Corpus | None = None  # the filtered documents, which may differ from that source

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the active model of `workspace`. Raises UserError if there is none."""
        vectors = workspace.vectors
        if workspace.documents is not None:
            vectors = vectors.include_corpus(workspace.documents.corpus)
        vectors = vectors.include_words(_iter_typed_words(workspace.view, vectors.lookup))
        if workspace.source is None:
            return cls(vectors)
        return cls(vectors, workspace.get_matrix_inputs(workspace.training_source), workspace.corpus)

    @property
    def source(self) -> Source | None:
        """The corpus or count table that accompanies the vectors."""
        return None if self.matrix is None else self.matrix.source

    @property
    def corpus(self) -> Corpus | None:
        """The documents to rank and plot; None without running text."""
        return self.filtered_corpus or (None if self.matrix is None else self.matrix.source.as_corpus())

    @property
    def provenance(self) -> Provenance:
        """The names of the source and of the vectors, and their method."""
        source_name = "" if self.matrix is None else self.matrix.source.name
        return Provenance(source_name, self.vectors.title, self.vectors.method)

    def require_matrix(self, purpose: Message) -> MatrixInputs:
        """Return `matrix`, or raise a UserError that says that `purpose` needs a corpus."""
        if self.matrix is None:
            raise UserError(
                Message(
                    "{purpose} needs a corpus, and “{name}” is a ready-made model. Open a text.",
                    purpose=purpose,
                    name=self.vectors.name,
                )
            )
        return self.matrix

    def require_corpus(self, purpose: Message) -> Corpus:
        """Return the training corpus, or raise a UserError that says that `purpose` needs running text."""
        return self.require_matrix(purpose).source.require_corpus(purpose)

    def include_search_words(self, text: str) -> Self:
        """Return inputs whose vectors have a row for each word of `text` that they can compose."""
        return replace(self, vectors=self.vectors.include_words(_iter_tokens(text, self.vectors.lookup)))

    def get_documents(self) -> DocumentVectors:
        """Return the (cached) vectors of the corpus's documents."""
        return get_document_vectors(self.corpus or self.require_corpus(FINDING_DOCUMENTS), self.vectors)


def get_matrix_provenance(matrix: MatrixInputs) -> Provenance:
    """Return the provenance of a result that is computed from `matrix` alone."""
    return Provenance(matrix.source.name, settings=matrix.settings)


def _iter_typed_words(view: View, lookup: Lookup) -> Iterator[str]:
    """Yield the words that the selection and the panels' current modes refer to."""
    neighbours = view.neighbours
    yield from (view.selection.word, view.selection.context, *view.selection.words)
    if neighbours.mode == "analogy":
        yield from split_sum(neighbours.analogy)[::2]
    elif neighbours.mode == "odd":
        yield from lookup.split_entries(neighbours.word_list)
    elif neighbours.mode == "documents":
        yield from _iter_tokens(neighbours.search_text, lookup)
    if view.map.layout == "axes":
        poles = view.map.left, view.map.right, view.map.bottom, view.map.top
        for text in (*poles, view.association.left_targets, view.association.right_targets):
            yield from lookup.split_entries(text)


def _iter_tokens(text: str, lookup: Lookup) -> Iterator[str]:
    """Tokenise `text` only on iteration, since most vectors cannot compose words and do not iterate."""
    yield from tokenise_words(text, lookup.reading)
