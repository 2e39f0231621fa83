"""The entries of a workspace's lists of word-vector models and imported language models."""

from dataclasses import dataclass, field
from typing import NamedTuple

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.language.model import LanguageModel
from embexplorer.storage.pretrained.reference import ModelReference
from embexplorer.vectors.model import WordVectors
from embexplorer.vectors.space import VectorSpace

# The roles of the four models of a corpus split. They are stored in projects.
_RANDOM_ROLES = ("random_first", "random_second")
SPLIT_ROLES = ("first", "second", *_RANDOM_ROLES)


class SplitMembership(NamedTuple):
    """Marks a model as one of the four that share `split_id`. `role` is one of SPLIT_ROLES."""

    split_id: str
    role: str


@dataclass(frozen=True, eq=False)
class ModelEntry:
    """Named word vectors in a workspace. Entries are compared by identity."""

    name: str
    vectors: WordVectors
    part: Corpus | None = None  # the training corpus, if it is a subset of the opened one
    is_user_named: bool = False
    document_filter: DocumentFilter = field(default_factory=DocumentFilter)  # the filter that selected `part`
    split: SplitMembership | None = None
    bootstrap_models: tuple[VectorSpace, ...] | None = None  # set while the neighbours' stability is shown
    reference: ModelReference | None = None  # set for a pretrained model

    @property
    def is_imported(self) -> bool:
        """Whether the vectors come from a file or another corpus, and so have no method."""
        return self.vectors.method is None

    @property
    def is_random_control(self) -> bool:
        """Whether the entry is one of the two random parts of a split."""
        return self.split is not None and self.split.role in _RANDOM_ROLES

    @property
    def is_pinned(self) -> bool:
        """Whether the entry is never evicted, because the user chose it or it is slow to recreate."""
        method = self.vectors.method
        return self.is_user_named or self.part is not None or method is None or method.is_learned

    def has_same_part(self, other: "ModelEntry") -> bool:
        """Return whether `other` was trained on the same documents."""
        if self.part is None or other.part is None:
            return self.part is other.part
        return self.part.has_same_documents(other.part)


@dataclass(frozen=True)
class ImportedLanguageModel:
    """An ARPA model, or a pretrained one with its `reference`. `name`, usually its file's, identifies it."""

    name: str
    model: LanguageModel
    reference: ModelReference | None = None

    @property
    def model_id(self) -> str:
        """The value of `SentenceOptions.model_id` that selects this model."""
        return format_imported_model_id(self.name)


class MissingModel(NamedTuple):
    """A pretrained model that a project refers to, but that is not loaded. Saving keeps the reference."""

    reference: ModelReference
    name: str  # in the workspace
    is_active: bool  # it was the active word-vector model


def format_imported_model_id(name: str) -> str:
    """Return the id of the imported language model called `name`."""
    return f"file:{name}"
