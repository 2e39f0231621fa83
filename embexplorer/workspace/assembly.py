"""Assembly of one workspace from the sources and models that the Python API returns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.source import Source
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.ngram.model import NGram
from embexplorer.storage.pretrained.reference import ModelReference
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.exports import (
    ARPA_SUFFIX,
    export_language_model,
    export_workspace,
    validate_export_path,
)
from embexplorer.workspace.inputs import NGRAM_MODEL_ID
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace

WorkspaceItem = Source | WordVectors | LanguageModel | Workspace


def assemble_workspace(items: Sequence[WorkspaceItem]) -> Workspace:
    """Return a workspace that holds `items`: at most one source or workspace, and any number of models."""
    base_item = next((item for item in items if isinstance(item, Workspace | Source)), Workspace())
    workspace = base_item if isinstance(base_item, Workspace) else Workspace.from_source(base_item)
    for item in items:
        if isinstance(item, WordVectors):
            workspace = _add_vectors(workspace, item)
        elif isinstance(item, LanguageModel):
            workspace = _add_language_model(workspace, item)
        elif item is not base_item:
            raise _create_unsupported_item_error(item)
    return workspace


def save_items(items: Sequence[WorkspaceItem], path: Path) -> tuple[Path, ...]:
    """Save `items` in the format that the suffix of `path` selects; return the paths written."""
    if not items:
        raise UserError(Message("Give a corpus or a model to save as {name}.", name=path.name))
    if path.suffix.lower() == ARPA_SUFFIX and len(items) == 1 and isinstance(items[0], LanguageModel):
        validate_export_path(path)
        return export_language_model(items[0], path)
    return export_workspace(assemble_workspace(items), path)


def _add_vectors(workspace: Workspace, vectors: WordVectors) -> Workspace:
    """Add `vectors` as a trained model of the opened source, or as an imported one if they are not."""
    name = str(vectors.title)
    if vectors.directory is not None:
        return workspace.add_model(
            ModelEntry(name, vectors, reference=ModelReference.from_directory(vectors.directory))
        )
    if vectors.method is not None and _is_trained_on(vectors, workspace.opened):
        return replace(workspace, method=vectors.method).add_model(ModelEntry(name, vectors))
    imported_vectors = WordVectors(
        Lookup(vectors.vocabulary), vectors.matrix, name=vectors.name, contexts=vectors.contexts
    )
    return workspace.add_model(ModelEntry(name, imported_vectors))


def _add_language_model(workspace: Workspace, model: LanguageModel) -> Workspace:
    """Add and select `model`: as word vectors, as settings to fit again, or as tabulated probabilities."""
    if directory := getattr(model, "directory", None):  # a pretrained model
        return workspace.add_language_model(str(model.title), model, ModelReference.from_directory(directory))
    vectors = model.get_word_vectors()
    if vectors is not None:
        return _add_vectors(workspace, vectors).update_view(sentence={"model_id": model.type_id})
    settings = model.get_refit_settings()
    if settings is not None and workspace.opened is not None:
        workspace = replace(workspace, ngram=settings.convert_to(NGram))
        return workspace.update_view(sentence={"model_id": NGRAM_MODEL_ID})
    if model.has_arpa_tables:
        return workspace.add_language_model(str(model.title), BackoffModel.from_model(model))
    raise _create_unsupported_item_error(model)


def _is_trained_on(vectors: WordVectors, source: Source | None) -> bool:
    if source is None:
        return False
    corpus = source.as_corpus()
    if corpus is not None:
        return vectors.is_trained_on(corpus)
    return vectors.vocabulary.words == source.vocabulary.words and vectors.name == source.name


def _create_unsupported_item_error(item: object) -> UserError:
    return UserError(
        Message("Give one corpus, and vectors, n-gram or neural models of it; not {item}.", item=repr(item))
    )
