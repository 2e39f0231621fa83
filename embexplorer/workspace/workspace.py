"""The Workspace: the corpus, its models and the view state."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from embexplorer.core.errors import InsufficientText, UserError
from embexplorer.core.messages import Message, join_messages
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import DocumentFilter, FilteredCorpus
from embexplorer.corpus.source import Source
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram
from embexplorer.storage.pretrained.reference import ModelReference
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.methods.svd import SVD
from embexplorer.vectors.model import Method, WordVectors
from embexplorer.workspace.inputs import (
    MIXTURE_IDS,
    NETWORK_IDS,
    NETWORK_TITLES,
    NGRAM_MODEL_ID,
    LanguageModelInputs,
    MatrixInputs,
)
from embexplorer.workspace.model_entry import ImportedLanguageModel, MissingModel, ModelEntry
from embexplorer.workspace.model_list import append_model, create_model_name
from embexplorer.workspace.view import OptionUpdate, View


@dataclass(frozen=True, eq=False)
class Workspace:
    """A corpus or count table, its models and the view state.

    It is immutable: each edit returns a new workspace, so threads can share one.
    """

    opened: Source | None = None  # None if only a vector or ARPA file is open
    origin: tuple[str, ...] = ()  # the paths, or example:NAME, that were opened; empty for typed text
    credit: str = ""
    method: Method = field(default_factory=SVD)  # as requested; a trained model's method is resolved
    models: tuple[ModelEntry, ...] = ()
    active_model: ModelEntry | None = None
    ngram: NGram = field(default_factory=NGram)
    held_out: Corpus | None = None  # for tuning weights
    test_text: Corpus | None = None  # for the perplexity table
    imported_language_models: tuple[ImportedLanguageModel, ...] = ()
    view: View = field(default_factory=View)
    window_layout: Mapping[str, Any] = field(default_factory=dict)  # as stored in the project
    project_path: Path | None = None  # the file that Save writes
    saved_workspace: Workspace | None = field(default=None, repr=False)  # the content of that file
    document_filter: DocumentFilter = field(default_factory=DocumentFilter)
    # The opened corpus under the filter. It is derived, but a field, so that copies share its cached part.
    documents: FilteredCorpus | None = field(default=None, repr=False)
    missing_models: tuple[MissingModel, ...] = ()

    def __post_init__(self) -> None:
        corpus = self.opened_corpus
        documents = None if corpus is None else FilteredCorpus(corpus, self.document_filter)
        if documents != self.documents:
            object.__setattr__(self, "documents", documents)

    @classmethod
    def from_source(cls, source: Source) -> Workspace:
        """Return an untrained workspace on `source`, with the default method and view for its type.

        A count table starts with raw counts as its method and matrix, so it reproduces textbook figures.
        """
        if source.as_corpus() is None:
            return cls(source, method=Counts()).update_view(matrix={"mode": "counts"})
        return cls(source, method=SVD())

    # Sources

    @property
    def opened_corpus(self) -> Corpus | None:
        """`opened`, if it is running text. The filter does not apply to it."""
        return None if self.opened is None else self.opened.as_corpus()

    @property
    def source(self) -> Source | None:
        """The filtered documents, or the count table. It supplies the matrix, passages and n-grams."""
        return self.opened if self.documents is None else self.documents.part

    @property
    def training_source(self) -> Source | None:
        """The source that the active model was trained on; `source` if there is none, or it is imported."""
        if self.active_model is None or self.active_model.is_imported:
            return self.source
        return self.opened if self.active_model.part is None else self.active_model.part

    @property
    def corpus(self) -> Corpus | None:
        """`source`, if it is running text."""
        source = self.source
        return None if source is None else source.as_corpus()

    @property
    def name(self) -> str:
        """The name of the opened source or, without one, of the model that is open."""
        if self.opened is not None:
            return self.opened.name
        if self.active_model is not None:
            return self.active_model.name
        if self.imported_language_models:
            return self.imported_language_models[0].model.title
        return ""

    @property
    def is_empty(self) -> bool:
        """Whether there is no source, no word-vector model and no imported language model."""
        return self.opened is None and not self.models and not self.imported_language_models

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether the sources, settings or models differ from `saved_workspace`. The view is ignored."""
        return self.saved_workspace is None or self._get_content() != self.saved_workspace._get_content()

    def require_source(self, purpose: Message) -> Source:
        """Return `source`, or raise a UserError that names `purpose`, a capitalised noun phrase."""
        source = self.source
        if source is None:
            raise self._create_missing_source_error(purpose)
        return source

    def require_corpus(self, purpose: Message) -> Corpus:
        """Return `corpus`, or raise a UserError that names `purpose`, a capitalised noun phrase."""
        return self.require_source(purpose).require_corpus(purpose)

    def get_matrix_inputs(self, source: Source | None = None) -> MatrixInputs:
        """Return the inputs of the matrix of `source` (by default, the filtered documents).

        The window and min_count are the active model's.
        """
        source = source or self.require_source(Message("The matrix"))
        method = self.method if self.active_model is None else self.active_model.vectors.method
        return MatrixInputs(source, PPMI() if method is None else PPMI.from_values(method.get_values()))

    # The document filter

    def require_documents(self) -> FilteredCorpus:
        """Return `documents`, or raise a UserError if no corpus is open."""
        if self.documents is None:
            self.require_corpus(Message("Selecting documents"))
        assert self.documents is not None
        return self.documents

    def set_filter(self, document_filter: DocumentFilter) -> Workspace:
        """Return a copy under `document_filter`. Raises UserError if no document passes it."""
        return replace(self, document_filter=document_filter).remap_selected_document(self)

    def remap_selected_document(self, previous: Workspace) -> Workspace:
        """Return a copy whose selected document, an index into `previous.source`, is one into `source`."""
        indices = self.require_documents().indices  # validates the filter
        document = self.view.selection.document
        if document is None:
            return self
        matches = (indices == previous.require_documents().indices[document]).nonzero()[0]
        return self.update_view(selection={"document": int(matches[0]) if len(matches) else None})

    def has_same_tokens(self, other: Workspace) -> bool:
        """Return whether `other` has the same opened source, apart from edits of its metadata."""
        if self.documents is None or other.documents is None:
            return self.opened is other.opened
        return self.documents.corpus.ids is other.documents.corpus.ids

    def is_trained_on_source(self, entry: ModelEntry) -> bool:
        """Return whether `entry` was trained on exactly the filtered documents."""
        if entry.is_imported or self.documents is None:
            return not entry.is_imported
        return self.documents.part.has_same_documents(entry.part or self.documents.corpus)

    def get_training_documents(self, entry: ModelEntry) -> FilteredCorpus:
        """Return the documents of `entry`: under its own filter, unless the metadata has changed since."""
        corpus = self.require_documents().corpus
        if entry.part is None:
            return FilteredCorpus(corpus)
        documents = FilteredCorpus(corpus, entry.document_filter)
        if documents.is_valid() and documents.part.has_same_documents(entry.part):
            return documents
        return FilteredCorpus.from_indices(corpus, corpus.locate_documents(entry.part))

    # The view

    def update_view(self, **updates: OptionUpdate) -> Workspace:
        """Return a copy with `updates` applied to the view; see `View.update_options`."""
        return replace(self, view=self.view.update_options(**updates))

    # Word-vector models

    @property
    def vectors(self) -> WordVectors:
        """The active model's vectors. Raises UserError if no model is active."""
        if self.active_model is None:
            raise InsufficientText(
                Message("There are no word vectors yet. Open a corpus, choose a method and train it.")
            )
        return self.active_model.vectors

    @property
    def imported_models(self) -> tuple[ModelEntry, ...]:
        """The models that do not depend on the opened source."""
        return tuple(entry for entry in self.models if entry.is_imported)

    def iter_models_by_priority(self) -> Iterator[ModelEntry]:
        """Yield the active model, if there is one, and then every model from newest to oldest."""
        if self.active_model is not None:
            yield self.active_model
        yield from reversed(self.models)

    def find_model(self, name: str) -> ModelEntry | None:
        """Return the model called `name`, or None."""
        return next((entry for entry in self.models if entry.name == name), None)

    def train_model(self, method: Method) -> ModelEntry:
        """Fit `method` to the filtered documents; return an entry named after its non-default settings."""
        held_out = self.held_out if method.uses_held_out else None
        vectors = method.fit(self.require_source(Message("Training")), held_out)
        name = create_model_name(method)
        if self.documents is None or self.documents.part is self.opened:
            return ModelEntry(name, vectors)
        name = join_messages([name, self.documents.describe_filter()], ", ")
        return ModelEntry(name, vectors, self.documents.part, document_filter=self.document_filter)

    def train_and_add_model(self, method: Method | None = None) -> Workspace:
        """Return a copy with `method` (by default `self.method`) selected, trained and active."""
        if method is None:
            method = self.method
        return replace(self, method=method).add_model(self.train_model(method))

    def add_model(self, entry: ModelEntry) -> Workspace:
        """Return a copy with `entry` appended and active; see `append_model`."""
        models = append_model(self.models, entry)
        return replace(self._discard_missing_model(entry.reference), models=models, active_model=models[-1])

    def activate_model(self, entry: ModelEntry | None) -> Workspace:
        """Return a copy with `entry` active.

        If it was trained on other documents than the active model, those become the filtered documents.
        """
        workspace = replace(self, active_model=entry)
        if entry is None or entry.is_imported or self.documents is None or self.is_trained_on_source(entry):
            return workspace
        if self.active_model is not None and entry.has_same_part(self.active_model):
            return workspace
        return workspace.set_filter(self.get_training_documents(entry).document_filter)

    def select_method(self, method: Method) -> Workspace:
        """Return a copy with `method` selected, and with its trained model active, or none if it has none."""
        source = self.require_source(Message("Training"))
        expected_method = method.resolve(source) if method.supports(source) else method
        matches = (
            entry
            for entry in self.iter_models_by_priority()
            if entry.vectors.method == expected_method and self.is_trained_on_source(entry)
        )
        return replace(self, method=method).activate_model(next(matches, None))

    def rename_model(self, entry: ModelEntry, name: str) -> Workspace:
        """Return a copy with `entry` renamed to `name`, which must be unique and not blank."""
        name = " ".join(name.split())
        if not name or any(other.name == name for other in self.models if other is not entry):
            raise UserError(
                Message("Give the model a name that no other model has, not “{name}”.", name=name)
            )
        renamed_entry = replace(entry, name=name, is_user_named=True)
        models = tuple(renamed_entry if other is entry else other for other in self.models)
        active_model = renamed_entry if self.active_model is entry else self.active_model
        # The Compare page refers to models by name.
        options = self.view.comparison
        comparison = {
            key: name for key in ("first_model", "second_model") if getattr(options, key) == entry.name
        }
        return replace(self, models=models, active_model=active_model).update_view(comparison=comparison)

    def remove_model(self, entry: ModelEntry) -> Workspace:
        """Return a copy without `entry`. If it was active, the newest other model becomes active.

        A model of the same documents is preferred, and a random control part is never selected.
        """
        workspace = replace(self, models=tuple(other for other in self.models if other is not entry))
        if workspace.is_empty:
            raise UserError(
                Message("“{name}” is all that is open. Open something else instead.", name=entry.name)
            )
        if self.active_model is not entry:
            return workspace
        candidates = [other for other in reversed(workspace.models) if not other.is_random_control]
        same_documents = (other for other in candidates if entry.has_same_part(other))
        return workspace.activate_model(next(itertools.chain(same_documents, candidates), None))

    # Language models

    def add_language_model(
        self, name: str, model: LanguageModel, reference: ModelReference | None = None
    ) -> Workspace:
        """Return a copy with `model` imported and selected. It replaces an imported model called `name`."""
        imported = ImportedLanguageModel(name, model, reference)
        others = [other for other in self.imported_language_models if other.name != name]
        workspace = replace(
            self._discard_missing_model(reference), imported_language_models=(*others, imported)
        )
        return workspace.update_view(sentence={"model_id": imported.model_id})

    def list_language_models(self) -> dict[str, str]:
        """Map the id of each available language model to its title."""
        titles: dict[str, str] = {}
        if self.corpus is not None:
            titles[NGRAM_MODEL_ID] = Message("N-gram")
        for model_id, title in NETWORK_TITLES.items():
            if self.find_neural_vectors(model_id) is not None:
                titles[model_id] = title
        for imported in self.imported_language_models:
            titles[imported.model_id] = imported.model.title
        return titles

    @property
    def language_model_id(self) -> str:
        """The view's language-model id if that model is available, and otherwise the first available id."""
        available_ids = self.list_language_models()
        if self.view.sentence.model_id in available_ids:
            return self.view.sentence.model_id
        return next(iter(available_ids), NGRAM_MODEL_ID)

    def find_neural_vectors(self, model_id: str) -> WordVectors | None:
        """Return the active, or else the newest, vectors of `source` that carry the network of `model_id`."""
        for entry in self.iter_models_by_priority():
            network = entry.vectors.language_model
            if (
                network is not None
                and network.type_id == NETWORK_IDS[model_id]
                and self.is_trained_on_source(entry)
            ):
                return entry.vectors
        return None

    def get_language_model_inputs(self, model_id: str | None = None) -> LanguageModelInputs:
        """Return the inputs of `model_id` or of the selected model. Raises UserError if none is available."""
        model_id = model_id or self.language_model_id
        for imported in self.imported_language_models:
            if imported.model_id == model_id:
                return LanguageModelInputs(model_id, imported_model=imported.model)
        corpus = self.require_corpus(Message("A language model"))
        if model_id == NGRAM_MODEL_ID:
            return LanguageModelInputs(model_id, corpus, self.ngram, self.held_out)
        neural_vectors = self.find_neural_vectors(model_id)
        assert neural_vectors is not None and neural_vectors.method is not None
        if model_id in MIXTURE_IDS:
            return LanguageModelInputs(model_id, neural_vectors=neural_vectors)
        ngram = self.ngram.match_vocabulary(neural_vectors.method)
        return LanguageModelInputs(model_id, corpus, ngram, self.held_out, neural_vectors)

    def language_model(self) -> LanguageModel:
        """Return the selected language model, fitting it if necessary."""
        return self.get_language_model_inputs().build_model()

    def _discard_missing_model(self, reference: ModelReference | None) -> Workspace:
        missing_models = tuple(missing for missing in self.missing_models if missing.reference != reference)
        return replace(self, missing_models=missing_models)

    def _create_missing_source_error(self, purpose: Message) -> UserError:
        if self.is_empty:
            return UserError(Message("{purpose} needs a corpus. Open a text.", purpose=purpose))
        return UserError(
            Message(
                "{purpose} needs a corpus, and “{name}” is a ready-made model. Open a text.",
                purpose=purpose,
                name=self.name,
            )
        )

    def _get_content(self) -> tuple[object, ...]:
        """Return the fields whose changes count as unsaved work."""
        return (
            self.opened,
            self.document_filter,
            self.method,
            self.models,
            self.active_model,
            self.ngram,
            self.held_out,
            self.test_text,
            self.imported_language_models,
        )
