"""The import preview: the first documents, tokenised with candidate settings."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache, partial

from embexplorer.core.messages import Message
from embexplorer.corpus.cleaning import RecurringLine, clean_texts, find_recurring_lines, needs_source_files
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.preview import DocumentPreview, preview_documents
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.tokenising.user_lists import get_stop_words
from embexplorer.queries.base import Provenance, Query, Result
from embexplorer.storage.tables import Table
from embexplorer.workspace.import_checks import reread_texts


class TextLoader:
    """The texts of `corpus`, read again from the paths `origin` for other file settings."""

    def __init__(self, corpus: Corpus, origin: tuple[str, ...]) -> None:
        self.corpus = corpus
        self._reread_texts = lru_cache(maxsize=1)(partial(reread_texts, origin))

    def load_texts(self, reading: Reading) -> TextBuffer:
        """Return the texts as `reading` reads them. The latest reading of the files is cached."""
        texts = self.corpus.texts
        if needs_source_files(texts, self.corpus.reading, reading):
            texts = self._reread_texts(*reading.file_settings)
        return clean_texts(texts, reading)


@dataclass(frozen=True, eq=False)
class PreviewResult(Result):
    """The tokens of the first documents of `texts`, and the stop words as the tokeniser spells them."""

    texts: TextBuffer
    documents: list[DocumentPreview]
    stop_words: frozenset[str]
    recurring_lines: list[RecurringLine]  # those that remain after cleaning

    def to_table(self) -> Table:
        """Return one row for each sentence."""
        rows = [
            (document.name, " ".join(tokens)) for document in self.documents for tokens in document.sentences
        ]
        return Table([Message("Document"), Message("Tokens")], rows)


@dataclass(frozen=True)
class PreviewQuery(Query[PreviewResult]):
    """The start of the first `document_count` documents of `loader`, tokenised with `reading`."""

    loader: TextLoader
    reading: Reading
    document_count: int = 8

    @property
    def preparation_key(self) -> Hashable:
        """The settings with which the files are read."""
        return self.loader, self.reading.file_settings

    def run(self) -> PreviewResult:
        """Load the texts and tokenise their beginnings."""
        reading = self.reading
        texts = self.loader.load_texts(reading)
        documents = preview_documents(texts, reading, self.document_count)
        stop_words = get_stop_words(reading.replace(language=reading.language or texts.detected_language))
        return PreviewResult(
            texts,
            documents,
            stop_words,
            find_recurring_lines(texts),
            notes=texts.notes,
            provenance=Provenance(texts.name, settings=reading),
        )
