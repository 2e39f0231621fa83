"""Edits of a workspace's settings and source, shared by the window, the commands and the API."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import find_by_name
from embexplorer.corpus.cleaning import needs_source_files
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.corpus.io.files import read_pasted_text
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import Source, build_source
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.tokenising.pipeline import tokenise_words
from embexplorer.language.ngram.smoothers import Smoother
from embexplorer.vectors.model import Method
from embexplorer.workspace.metadata_edits import reapply_edits
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.view import View
from embexplorer.workspace.workspace import Workspace

TYPED_TEXT_NAME = "Typed text"


def switch_method(workspace: Workspace, method_class: type[Method]) -> Workspace:
    """Return `workspace` with `method_class` selected, keeping the settings that both methods share."""
    return replace(workspace, method=workspace.method.convert_to(method_class))


def switch_smoother(workspace: Workspace, smoother_class: type[Smoother]) -> Workspace:
    """Return `workspace` with `smoother_class` selected, keeping the settings that both smoothers share."""
    smoother = workspace.ngram.smoother.convert_to(smoother_class)
    return replace(workspace, ngram=workspace.ngram.replace(smoother=smoother))


def resolve_method_choice(workspace: Workspace, method_name: str | None) -> Method:
    """Return the settings to start from for the method `method_name`; None matches any method.

    They are those of the active or the newest matching model, or else `workspace.method` converted.
    """
    for entry in workspace.iter_models_by_priority():
        method = entry.vectors.method
        if method is not None and method_name in (None, method.name):
            return method
    if not method_name:
        return workspace.method
    return workspace.method.convert_to(find_by_name(METHODS, method_name))


def replace_source(workspace: Workspace, source: Source) -> Workspace:
    """Return `workspace` on `source`, a revision of its opened source.

    Trained models are removed. The settings, the filter and metadata edits stay, as do the view options
    whose words `source` has. Held-out and test text are tokenised like `source`.
    """
    document_filter = DocumentFilter()
    corpus = source.as_corpus()
    if corpus is not None and workspace.documents is not None:
        documents = reapply_edits(workspace.documents, corpus)
        source = documents.corpus
        document_filter = documents.document_filter
    workspace = replace(
        workspace,
        opened=source,
        document_filter=document_filter,
        models=workspace.imported_models,
        active_model=None,
        view=_adapt_view(workspace.view, source),
        window_layout={},
    )
    if corpus is not None and workspace.held_out is not None:
        workspace = replace(workspace, held_out=workspace.held_out.retokenise(corpus.reading))
    if corpus is not None and workspace.test_text is not None:
        workspace = replace(workspace, test_text=workspace.test_text.retokenise(corpus.reading))
    return workspace


def replace_table(workspace: Workspace, table: CountTable) -> Workspace:
    """Return `workspace` on the edited `table`, which no longer matches the files of `origin`."""
    return replace(replace_source(workspace, table), origin=())


def retokenise_workspace(
    workspace: Workspace, reading: Reading, texts: TextBuffer | None = None
) -> Workspace:
    """Return `workspace` on `texts` (by default its corpus's own), tokenised with `reading`."""
    if texts is None:
        texts = workspace.require_corpus(Message("Tokenising")).texts
    return replace_source(workspace, Corpus.from_buffer(texts, reading))


def override_reading(workspace: Workspace, changes: Mapping[str, Any]) -> Workspace:
    """Apply `changes`, fields of Reading, to a workspace that was opened from a project or a model file.

    A corpus is retokenised if its reading changes. Without a corpus, the changes apply to the tokenisers
    of the imported language models.
    """
    corpus = workspace.opened_corpus
    if corpus is None:
        return _override_language_model_readings(workspace, changes) if changes else workspace
    reading = corpus.reading.replace(**changes)
    if reading == corpus.reading:
        return workspace
    if needs_source_files(corpus.texts, corpus.reading, reading):
        raise UserError(
            Message(
                "A project keeps only the text that was read. "
                "For another encoding, column, sheet or cleaning pattern, open the files."
            )
        )
    # The window has not applied the project's layout yet, so it is kept.
    return replace(retokenise_workspace(workspace, reading), window_layout=workspace.window_layout)


def get_typed_corpus(workspace: Workspace) -> Corpus | None:
    """Return the opened corpus if it was typed or pasted, and otherwise None."""
    corpus = workspace.opened_corpus
    return corpus if corpus is not None and corpus.is_typed else None


def open_typed_text(workspace: Workspace, text: str) -> Workspace:
    """Return a workspace on the typed or pasted `text`, which may be a table of counts.

    If `workspace` already holds typed text, this is an edit of it, and the settings are kept.
    """
    previous_corpus = get_typed_corpus(workspace)
    reading = Reading() if previous_corpus is None else previous_corpus.unresolved_reading
    source = build_source(read_pasted_text(text, TYPED_TEXT_NAME), reading)
    corpus = source.as_corpus()
    if previous_corpus is None or corpus is None:
        return Workspace.from_source(source)
    edited_workspace = replace_source(workspace, corpus)
    sentence_words = tokenise_words(workspace.view.sentence.text, corpus.reading)
    if all(word in corpus.vocabulary for word in sentence_words):
        return edited_workspace
    return edited_workspace.update_view(sentence={"text": ""})  # fill_default_view selects another


def _override_language_model_readings(workspace: Workspace, changes: Mapping[str, Any]) -> Workspace:
    imported_models = tuple(
        replace(imported, model=imported.model.replace_reading(imported.model.reading.replace(**changes)))
        for imported in workspace.imported_language_models
    )
    return replace(workspace, imported_language_models=imported_models)


def _adapt_view(view: View, source: Source) -> View:
    """Return `view` without the indices, words and metadata column that do not apply to `source`."""
    view = view.update_options(
        selection={"document": None, "position": None, "words": (), "explanation_type": "cosine"},
        map={"tsne_words": ()},
    )
    corpus = source.as_corpus()
    if corpus is not None:
        return _adapt_view_to_corpus(view, corpus)
    table = source.as_table()
    assert table is not None
    labels = {*table.rows, *table.columns, ""}
    return _clear_unknown_words(view, lambda text: labels.issuperset(map(str.strip, text.split(","))))


def _adapt_view_to_corpus(view: View, corpus: Corpus) -> View:
    lookup = corpus.create_lookup(corpus.vocabulary)
    stop_words = corpus.stop_words

    def has_only_known_words(text: str) -> bool:
        words = map(lookup.find_word, lookup.split_entries(text))
        return all(word and word not in stop_words for word in words)

    if view.map.colour_by not in corpus.metadata_columns:
        view = view.update_options(map={"colour_by": ""})
    word = view.selection.word
    view = view.update_options(selection={"word": lookup.find_word(word) or word})
    return _clear_unknown_words(view, has_only_known_words)


def _clear_unknown_words(view: View, has_only_known_words: Callable[[str], bool]) -> View:
    """Clear each option whose text fails `has_only_known_words`, with the options that depend on it."""

    def has_unknown_word(*texts: str) -> bool:
        return not all(map(has_only_known_words, texts))

    if has_unknown_word(view.selection.word, view.selection.context, view.selection.anchor_word):
        view = view.update_options(selection={"word": "", "context": "", "anchor_word": ""})
    if has_unknown_word(view.matrix.rows):
        view = view.update_options(matrix={"rows": ""})
    if has_unknown_word(view.matrix.columns):
        view = view.update_options(matrix={"columns": ""})
    if has_unknown_word(view.neighbours.word_list):
        view = view.update_options(neighbours={"word_list": ""})
    if has_unknown_word(view.map.x_word, view.map.y_word):
        view = view.update_options(map={"x_word": "", "y_word": ""})
    if has_unknown_word(view.map.left, view.map.right, view.map.bottom, view.map.top):
        view = view.update_options(map={"left": "", "right": "", "bottom": "", "top": ""})
    return view
