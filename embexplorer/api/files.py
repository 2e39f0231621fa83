"""Loading and saving."""

from pathlib import Path
from typing import Any

from embexplorer.api.notes import warn_about_input
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.language.model import LanguageModel
from embexplorer.storage.destinations import validate_destination
from embexplorer.storage.pretrained import download
from embexplorer.storage.pretrained.catalogue import get_pretrained_model
from embexplorer.storage.vector_files import read_vectors
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.assembly import WorkspaceItem, save_items
from embexplorer.workspace.import_notes import collect_import_notes
from embexplorer.workspace.loading import open_workspace, read_language_model
from embexplorer.workspace.phrase_edits import join_discovered_phrases
from embexplorer.workspace.project import open_project
from embexplorer.workspace.word_lists import expand_word_lists
from embexplorer.workspace.workspace import Workspace

# The files and directories that `load` has read as corpora, which `save` must not overwrite.
_corpus_paths: set[Path] = set()


def load(
    source: str | Path,
    *more: str | Path,
    reading: Reading | None = None,
    detect_phrases: bool = False,
    **settings: Any,
) -> Corpus | Any:
    """Load files, directories, archives or "example:NAME" as a Corpus. `settings` override `reading`.

    Other files give what they contain: a CountTable, WordVectors, a LanguageModel or a project's Workspace.
    So do "pretrained:NAME" and a model's directory.
    Whatever was skipped or is doubtful is issued as an InputWarning.
    `detect_phrases` joins the phrases that `find_phrases` lists.
    """
    if reading:
        settings = reading.get_changes() | settings
    workspace = open_workspace([source, *more], expand_word_lists(settings))
    warn_about_input(collect_import_notes(workspace))
    if detect_phrases:
        workspace = join_discovered_phrases(workspace)
    if workspace.project_path:
        return workspace
    if workspace.opened:
        _corpus_paths.update(Path(path).expanduser().absolute() for path in (source, *more))
        return workspace.opened
    return workspace.vectors if workspace.active_model else workspace.language_model()


def load_vectors(path: str | Path, encoding: str | None = None) -> WordVectors:
    """Load the word2vec text or binary, GloVe or fastText .vec file at `path`, compressed or not.

    `encoding` applies if its words are not UTF-8.
    """
    vectors = read_vectors(Path(path).expanduser(), encoding)
    warn_about_input(vectors.notes)
    return vectors


def load_arpa(path: str | Path) -> LanguageModel:
    """Load the ARPA language model at `path`, compressed or not."""
    return read_language_model(Path(path).expanduser())


def download_model(name: str) -> Path:
    """Download the pretrained model `name` unless it is present and intact, and return its directory.

    `load("pretrained:NAME")` then opens it. This is the only function that uses the network.
    """
    return download.download_model(get_pretrained_model(name))


def load_project(path: str | Path) -> Workspace:
    """Load the project at `path`. Its `opened` is the corpus, and its `vectors` are the active model."""
    return open_project(Path(path).expanduser())


def save(path: str | Path, *results: WorkspaceItem) -> tuple[Path, ...]:
    """Save `results` in the format of the suffix of `path`, and return the paths that were written.

    Vectors are saved as .vec, .bin or .tsv, an n-gram model as .arpa, and a corpus with its models as .embx.
    A file that was loaded as a corpus is never replaced.
    """
    path = Path(path).expanduser()
    validate_destination(path, _corpus_paths)
    return save_items(results, path)
