"""Copies of a workspace to give to others: some documents, and nothing derived from the rest."""

from collections.abc import Collection
from dataclasses import replace

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.extraction import extract_documents
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace


def create_copy(
    workspace: Workspace, part: Corpus, columns: Collection[str] | None = None, keep_names: bool = True
) -> Workspace:
    """Return a workspace with the documents of `part`, the settings, and the models trained on just `part`.

    `columns` and `keep_names` are as for `extract_documents`. The view is reset, since its sentence and
    words may come from other documents, and the origin is cleared, since those files hold other documents.
    """
    models = {
        entry: ModelEntry(entry.name, entry.vectors, is_user_named=entry.is_user_named)
        for entry in workspace.models
        if not entry.is_imported
        and part.has_same_documents(entry.part or workspace.require_documents().corpus)
    }
    copy = Workspace(
        extract_documents(part, columns, keep_names),
        credit=workspace.credit,
        method=workspace.method,
        ngram=workspace.ngram,
        models=tuple(models.values()),
    )
    active_model = next(
        (models[entry] for entry in workspace.iter_models_by_priority() if entry in models), None
    )
    return replace(copy, active_model=active_model)
