"""The paragraph for a paper's methods section that describes how a result was computed."""

from collections.abc import Iterable, Iterator

import embexplorer
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import FilteredCorpus
from embexplorer.queries.base import MethodDescription, Result
from embexplorer.queries.settings_text import describe_settings
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace


def compose_methods_text(result: Result, workspace: Workspace) -> Message:
    """Return a paragraph on the corpus, settings and version behind `result`, and then its references.

    `workspace` is the one that the query of `result` was built from.
    """
    version_sentence = Message("The analysis used embexplorer {version}.", version=embexplorer.__version__)
    description = merge_descriptions(
        [
            _describe_source(workspace),
            _describe_provenance(result, workspace),
            result.describe_method(),
            MethodDescription((version_sentence,)),
        ]
    )
    paragraphs = [join_messages(description.sentences)]
    if description.references:
        references = sorted(description.references, key=str.casefold)
        paragraphs.append(join_messages([Message("References"), *references], "\n"))
    return join_messages(paragraphs, "\n\n")


def merge_descriptions(descriptions: Iterable[MethodDescription]) -> MethodDescription:
    """Concatenate `descriptions`, without repeating a sentence or a reference."""
    sentences: list[str] = []
    references: list[str] = []
    for description in descriptions:
        sentences += description.sentences
        references += description.references
    return MethodDescription(tuple(dict.fromkeys(sentences)), tuple(dict.fromkeys(references)))


def describe_model(model: ModelEntry, corpus: Corpus | None) -> MethodDescription:
    """Describe the settings of `model`, and which documents of the opened `corpus` it was trained on."""
    if model.reference is not None:
        sentence = Message(
            "The word vectors were the pretrained model {name} (revision {revision}). "
            "A word outside its vocabulary had the mean vector of its subwords.",
            name=model.reference.name,
            revision=model.reference.revision,
        )
        return MethodDescription((sentence,))
    method = model.vectors.method
    if method is None:
        return MethodDescription((Message("The model “{name}” was imported ready-made.", name=model.name),))
    description = describe_settings(method)
    if corpus is None:
        return description
    if model.part is None:
        sentence = Message("The model “{name}” was trained on the whole corpus.", name=model.name)
    elif model.is_random_control:
        sentence = Message(
            "The model “{name}” was trained on a random part ({size}).",
            name=model.name,
            size=_format_size(model.part),
        )
    else:
        sentence = Message(
            "The model “{name}” was trained on the documents selected by {conditions} ({size}).",
            name=model.name,
            conditions=FilteredCorpus(corpus, model.document_filter).describe_filter(),
            size=_format_size(model.part),
        )
    # One item, so that merging does not drop a setting that a second model shares.
    return description._replace(sentences=(join_messages([sentence, *description.sentences]),))


def _describe_provenance(result: Result, workspace: Workspace) -> MethodDescription:
    """Describe the model that the provenance of `result` names or, without one, its settings."""
    provenance = result.provenance
    settings = provenance.settings
    model = workspace.active_model
    if model is not None and (model.vectors.title, model.vectors.method) == (provenance.model_name, settings):
        return describe_model(model, workspace.opened_corpus)
    if settings is None:
        if not provenance.model_name or result.describe_method().sentences:
            return MethodDescription()
        return MethodDescription((Message("The result is from “{name}”.", name=provenance.model_name),))
    return describe_settings(settings)


def _describe_source(workspace: Workspace) -> MethodDescription:
    """Describe the opened source, how it was tokenised, and the document filter."""
    source = workspace.opened
    if source is None:
        return MethodDescription()
    corpus = source.as_corpus()
    if corpus is None:
        return MethodDescription((Message("The data were the table of counts “{name}”.", name=source.name),))
    sentences = [
        Message("The corpus was “{name}” ({size}).", name=corpus.name, size=_format_size(corpus)),
        *_describe_reading(corpus),
    ]
    if workspace.document_filter:
        documents = FilteredCorpus(corpus, workspace.document_filter)
        sentences.append(
            Message(
                "The documents were filtered by {conditions}, which left {size}.",
                conditions=documents.describe_filter(),
                size=_format_size(documents.part),
            )
        )
    return MethodDescription(tuple(sentences))


def _describe_reading(corpus: Corpus) -> Iterator[str]:
    """Yield sentences on the column that was read, on what was left out, and on the tokenisation."""
    texts = corpus.texts
    reading = corpus.reading
    if texts.text_columns:
        reading = reading.replace(text_column=texts.get_column_title(texts.text_columns[0]))
    if corpus.skipped:
        yield PluralMessage(
            "The import left out {count:,} further file, row or other item.",
            "The import left out {count:,} further files, rows or other items.",
            len(corpus.skipped),
        )
    yield from describe_settings(reading).sentences


def _format_size(corpus: Corpus) -> Message:
    documents = PluralMessage("{count:,} document", "{count:,} documents", corpus.document_count)
    tokens = PluralMessage("{count:,} token", "{count:,} tokens", corpus.token_count)
    return join_messages([documents, tokens], ", ")
