"""The memory that a workspace keeps alive, apart from caches, which have their own budget."""

from embexplorer.core.cache import measure_arrays
from embexplorer.corpus.source import Source
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.workspace.workspace import Workspace

_BYTES_PER_STRING = 100  # an estimate for a short str and the references to it


def measure_workspace(workspace: Workspace) -> dict[int, int]:
    """Return the size in bytes of each large object of `workspace`, by id, so shared ones count once."""
    sizes: dict[int, int] = {}
    parts = (entry.part for entry in workspace.models)
    for source in (workspace.opened, workspace.source, workspace.held_out, workspace.test_text, *parts):
        if source is not None:
            sizes |= _measure_source(source)
    for entry in workspace.models:
        sizes |= measure_arrays(entry.vectors, depth=3) | _measure_words(entry.vectors.vocabulary)
        sizes |= measure_arrays(entry.bootstrap_models, depth=3)
    for imported in workspace.imported_language_models:
        sizes |= measure_arrays(imported.model)
    return sizes


def _measure_source(source: Source) -> dict[int, int]:
    sizes = measure_arrays(source, depth=1) | _measure_words(source.vocabulary)
    if corpus := source.as_corpus():
        texts = corpus.texts
        sizes[id(texts.data)] = len(texts.data)
        for values in (texts.names, *texts.metadata.values()):
            sizes[id(values)] = _BYTES_PER_STRING * len(values)
    return sizes


def _measure_words(vocabulary: Vocabulary) -> dict[int, int]:
    return {id(vocabulary.words): _BYTES_PER_STRING * len(vocabulary)}
