"""Creation of a workspace from texts, a count table, an example, a project or a model file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from embexplorer.analysis.content_words import find_frequent_content_ids
from embexplorer.analysis.sample_sentences import select_sample_sentence
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.io.compression import open_decompressed
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import Source, build_source
from embexplorer.corpus.stop_lists import get_stop_list
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.ngram.model import NGram
from embexplorer.storage.arpa.reader import is_arpa_file, read_arpa
from embexplorer.storage.pretrained.catalogue import PRETRAINED_PREFIX
from embexplorer.storage.vector_files import read_vectors
from embexplorer.storage.vector_reader import is_vector_file
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.edits import override_reading
from embexplorer.workspace.examples import EXAMPLE_PREFIX, get_example
from embexplorer.workspace.methods import deserialise_method
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.pretrained import add_pretrained_model, is_pretrained_source
from embexplorer.workspace.project import PROJECT_SUFFIX, open_project
from embexplorer.workspace.view import View
from embexplorer.workspace.workspace import Workspace

_DEFAULT_WORD_CANDIDATE_COUNT = 30
_MAX_COLOUR_CATEGORIES = 12
_PRETRAINED_SAMPLE_SENTENCE = "John read a book."


def open_workspace(sources: Sequence[str | Path], reading: Mapping[str, Any] | None = None) -> Workspace:
    """Open `sources` (paths, "example:NAME" or "pretrained:NAME"). `reading` overrides Reading fields."""
    reading_changes = reading or {}
    first_source = str(sources[0])
    if first_source.startswith(EXAMPLE_PREFIX):
        if len(sources) > 1:
            raise UserError(
                Message(
                    "Open {name} alone: an example cannot be combined with other sources.", name=first_source
                )
            )
        return _open_example(first_source, reading_changes)
    if first_source.startswith(PRETRAINED_PREFIX):
        if len(sources) > 1:
            raise UserError(
                Message("Open {name} alone, or add it to a corpus with --model.", name=first_source)
            )
        return add_pretrained_model(Workspace(origin=(first_source,)), first_source)
    paths = [Path(source).expanduser() for source in sources]
    origin = tuple(str(path.absolute()) for path in paths)
    if len(paths) == 1 and paths[0].suffix.lower() == PROJECT_SUFFIX:
        return override_reading(open_project(paths[0]), reading_changes)
    if len(paths) == 1 and is_model_file(paths[0]):
        workspace = import_model_file(Workspace(origin=origin), paths[0], reading_changes.get("encoding"))
        return override_reading(workspace, reading_changes)
    settings = Reading.from_json(reading_changes)
    return create_workspace(build_source(read_paths(paths, settings), settings), origin)


def create_workspace(source: Source, origin: tuple[str, ...] = ()) -> Workspace:
    """Return an untrained workspace on `source`, which was read from the paths or the example `origin`."""
    return replace(Workspace.from_source(source), origin=origin)


def load_evaluation_text(reading: Reading, path: Path) -> Corpus:
    """Read held-out or test text from `path`, tokenised with the corpus's `reading`."""
    content = read_paths([path.expanduser()], reading)
    texts = content.as_buffer()
    if texts is None:
        raise UserError(
            Message(
                "{name} is a table of counts. Held-out and test text must be running text.", name=content.name
            )
        )
    return Corpus.from_buffer(texts, reading)


def is_model_file(path: Path) -> bool:
    """Return whether `path` is an ARPA file, a vector file or a pretrained model."""
    return is_pretrained_source(path) or (path.is_file() and (is_arpa_file(path) or is_vector_file(path)))


def import_model_file(workspace: Workspace, path: Path, encoding: str | None = None) -> Workspace:
    """Return `workspace` with the ARPA model, vectors or pretrained model `path` added and selected."""
    if is_pretrained_source(path):
        return add_pretrained_model(workspace, path)
    if is_arpa_file(path):
        return workspace.add_language_model(path.name, read_language_model(path))
    return workspace.add_model(ModelEntry(path.name, read_vectors(path, encoding)))


def read_language_model(path: Path) -> BackoffModel:
    """Read the ARPA file at `path`, which may be compressed."""
    with open_decompressed(path) as file:
        return read_arpa(file, path.name)


def fill_default_view(workspace: Workspace) -> Workspace:
    """Return `workspace` with a word, a sentence and a colour column selected, so that no panel is empty."""
    view = workspace.view
    if workspace.active_model is not None and not view.selection.word:
        view = view.update_options(selection={"word": _select_default_word(workspace.vectors)})
    corpus = workspace.corpus
    if corpus is None and any(imported.reference for imported in workspace.imported_language_models):
        view = view.update_options(sentence={"text": view.sentence.text or _PRETRAINED_SAMPLE_SENTENCE})
    if corpus is not None:
        view = view.update_options(
            sentence={"text": view.sentence.text or select_sample_sentence(corpus)},
            map={"colour_by": view.map.colour_by or _select_colour_column(corpus)},
        )
    return replace(workspace, view=view)


def _open_example(name: str, reading_changes: Mapping[str, Any]) -> Workspace:
    example = get_example(name)
    reading = Reading.from_json({**example.reading, **reading_changes})
    return create_example_workspace(name, build_source(example.read_content(reading), reading))


def create_example_workspace(name: str, source: Source) -> Workspace:
    """Return an untrained workspace on `source`, the content of the example `name`, with its settings."""
    example = get_example(name)
    workspace = create_workspace(source, (name,))
    return replace(
        workspace,
        credit=example.credit,
        method=deserialise_method(example.method) if example.method else workspace.method,
        ngram=NGram.from_json(example.ngram),
        view=View.from_json(example.view),
    )


def _select_default_word(vectors: WordVectors) -> str:
    """Return the most frequent content word, preferring one of two or more characters."""
    words = vectors.vocabulary.get_words(find_frequent_content_ids(vectors, _DEFAULT_WORD_CANDIDATE_COUNT))
    fallback = words[0] if words else ""
    stop_list = get_stop_list(vectors.vocabulary.language)  # a small vocabulary is not filtered by it
    return next((word for word in words if len(word) > 1 and word.lower() not in stop_list), fallback)


def _select_colour_column(corpus: Corpus) -> str:
    """Return the first metadata column that divides the texts into a few categories, or ""."""
    max_category_count = min(_MAX_COLOUR_CATEGORIES, len(corpus.texts) / 2)
    for column, values in corpus.texts.metadata.items():
        if column in corpus.metadata_columns and 1 < len(set(values)) <= max_category_count:
            return column
    return ""
