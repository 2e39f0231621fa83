"""A tokenised corpus, stored as arrays of word ids and offsets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from embexplorer.core.arrays import compute_bounds, concatenate_ranges
from embexplorer.core.cache import cache_result, share_results
from embexplorer.core.errors import UserError
from embexplorer.core.mapped_memory import take_rows
from embexplorer.core.messages import Message
from embexplorer.corpus.cleaning import clean_texts
from embexplorer.corpus.duplicates import find_duplicate_documents
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.metadata.column import MetadataColumn
from embexplorer.corpus.ranges import gather_ranges
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import SkippedItem, TextBuffer
from embexplorer.corpus.tokenising.layout import TextLayout
from embexplorer.corpus.tokenising.pipeline import tokenise_texts
from embexplorer.corpus.tokenising.tokens import build_vocabulary
from embexplorer.corpus.tokenising.user_lists import get_stop_words
from embexplorer.corpus.vocabulary import FilteredVocabulary, Vocabulary

# The suggested min_count increases by 1 above each of these token counts.
_MIN_COUNT_THRESHOLDS = (5_000, 30_000, 100_000, 300_000)
_MIN_SUGGESTED_VOCABULARY_SIZE = 20


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Input texts with their tokens, sentences and documents.

    A text is one file or table row, and contains any number of documents.
    """

    type_id: ClassVar[str] = "corpus"

    texts: TextBuffer
    reading: Reading
    vocabulary: Vocabulary
    ids: np.ndarray  # (tokens,) int32: each token's word id
    spans: np.ndarray  # (tokens, 2) uint32: each token's start and end offsets in texts.data
    sentence_bounds: np.ndarray  # int64: sentence i is ids[bounds[i]:bounds[i + 1]], and is never empty
    document_bounds: np.ndarray  # likewise for documents; a subset of sentence_bounds
    excluded: tuple[SkippedItem, ...] = ()  # texts without words, and removed duplicates
    # Columns that replace or extend those of `texts`, with one value for each document; None removes one.
    edited_columns: Mapping[str, MetadataColumn | None] = field(default_factory=dict)
    original_numbers: np.ndarray | None = None  # (documents,): a part's ¶ numbers in the whole corpus

    @classmethod
    def from_buffer(cls, texts: TextBuffer, reading: Reading, layout: TextLayout | None = None) -> "Corpus":
        """Clean and tokenise `texts` with the settings in `reading`. `layout` overrides layout detection."""
        texts = clean_texts(texts, reading)
        reading = reading.replace(language=reading.language or texts.detected_language)
        vocabulary, tokens = tokenise_texts(texts, reading, layout)
        if not len(vocabulary):
            raise UserError(Message("No text found in {name}: it has no words.", name=texts.name))
        corpus = cls(
            texts,
            reading,
            vocabulary,
            tokens.ids,
            tokens.spans,
            tokens.sentence_bounds,
            tokens.document_bounds,
        )._record_empty_texts()
        return corpus._remove_duplicates() if reading.remove_duplicates else corpus

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str] | str,
        *,
        name: str = "the text",
        names: Sequence[object] | None = None,
        metadata: Mapping[str, Sequence[object]] | None = None,
        **reading: Any,
    ) -> "Corpus":
        """Build a corpus called `name` with one document for each string in `texts`.

        A single string is split like a file, into paragraphs or lines. `names` and each column of
        `metadata` have one item for each text. The other keywords are settings of `Reading`.
        """
        return cls.from_buffer(TextBuffer.from_strings(name, texts, names, metadata), Reading(**reading))

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r}: {self.document_count:,} documents, {self.token_count:,} tokens>"

    @property
    def name(self) -> str:
        """The display name."""
        return self.texts.name

    @property
    def token_count(self) -> int:
        """The number of tokens."""
        return len(self.ids)

    @property
    def sentence_count(self) -> int:
        """The number of sentences."""
        return len(self.sentence_bounds) - 1

    @property
    def document_count(self) -> int:
        """The number of documents."""
        return len(self.document_bounds) - 1

    @property
    def is_typed(self) -> bool:
        """Whether the user typed or pasted the text."""
        return self.texts.is_typed

    @property
    def is_part(self) -> bool:
        """Whether this is a result of `select_part`, whose `texts` also hold other documents."""
        return self.original_numbers is not None

    @cached_property
    def metadata_columns(self) -> tuple[str, ...]:
        """The names of the metadata columns."""
        columns = {**self.texts.metadata, **self.edited_columns}
        return tuple(name for name, column in columns.items() if column is not None)

    @property
    def skipped(self) -> tuple[SkippedItem, ...]:
        """The items that were skipped during reading or excluded after tokenisation."""
        return (*self.texts.skipped, *self.excluded)

    @property
    def language(self) -> str:
        """The code of the language, as given in `reading` or else detected."""
        return self.reading.language or self.texts.detected_language

    @property
    def unresolved_reading(self) -> Reading:
        """`reading`, with the language left to detection if that gives the same one."""
        is_detected = self.language == self.texts.detected_language
        return self.reading.replace(language=None) if is_detected else self.reading

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """The stop words of `reading`, normalised like the vocabulary."""
        return get_stop_words(self.reading)

    @cached_property
    def text_indices(self) -> np.ndarray:
        """(documents,): the index of the text that contains each document."""
        return self.texts.find_texts(self._document_offsets)

    def as_corpus(self) -> Self:
        """Return this corpus. A count table returns None."""
        return self

    def as_table(self) -> None:
        """Return None. A count table returns itself."""

    def require_corpus(self, purpose: Message) -> Self:
        """Return this corpus. A count table raises a UserError that names `purpose`."""
        return self

    def create_lookup(self, vocabulary: Vocabulary) -> Lookup:
        """Return a lookup in `vocabulary` that normalises queries like this corpus."""
        return Lookup(vocabulary, self.reading, self.vocabulary)

    @cache_result
    def suggest_min_count(self) -> int:
        """Return the default min_count: from 1 for a few sentences to 5 for a large corpus."""
        min_count = 1 + int(np.searchsorted(_MIN_COUNT_THRESHOLDS, self.token_count))
        vocabulary_size = np.count_nonzero(self.vocabulary.counts >= min_count)
        return min_count if vocabulary_size >= _MIN_SUGGESTED_VOCABULARY_SIZE else 1

    def get_vocabularies(self, min_count: int) -> tuple[Vocabulary, Vocabulary]:
        """Return the row and column vocabularies of the co-occurrence matrix for `min_count`."""
        vocabulary = self.filter_vocabulary(min_count).vocabulary
        return vocabulary, vocabulary

    @cache_result
    def filter_vocabulary(self, min_count: int) -> FilteredVocabulary:
        """Return the words that are not stop words and occur at least `min_count` times."""
        vocabulary = self.vocabulary
        counts = vocabulary.counts.copy()
        counts[[vocabulary.ids[word] for word in self.stop_words if word in vocabulary]] = 0
        if not counts.any():
            raise UserError(
                Message(
                    "Every word of {name} is a stop word. Shorten the list (--stop-words).", name=self.name
                )
            )
        if counts.max() < min_count:
            raise UserError(
                Message(
                    "No word occurs {min_count:,} times. "
                    "Lower the minimum count (--min-count): {suggested_count:,} works.",
                    min_count=min_count,
                    suggested_count=min(self.suggest_min_count(), int(counts.max())),
                )
            )
        is_retained = counts >= min_count
        new_ids = np.where(is_retained, np.cumsum(is_retained) - 1, -1).astype(np.int32)
        return FilteredVocabulary(vocabulary.select_words(np.flatnonzero(is_retained)), new_ids)

    def get_document_name(self, document: int) -> str:
        """Return the name of the text that contains `document`, with a ¶ number if it has several."""
        text_name = self.texts.names[self.text_indices[document]]
        number = self._paragraph_numbers[document]
        if not number:
            return text_name
        paragraph = f"¶{number}"
        return paragraph if self.texts.is_single_text else f"{text_name} {paragraph}"

    def get_document_span(self, document: int) -> tuple[int, int]:
        """Return the start and end byte offsets of the lines that contain the tokens of `document`."""
        first_token, end_token = self.document_bounds[document : document + 2]
        start = self.texts.data.rfind(b"\n", 0, self.spans[first_token, 0]) + 1
        end = self.texts.data.index(b"\n", self.spans[end_token - 1, 1])
        return start, end

    def get_document_text(self, document: int) -> str:
        """Return the original text of `document`."""
        return self.texts.decode_range(*self.get_document_span(document))

    def document_metadata(self, document: int) -> dict[str, str]:
        """Return the non-empty metadata values of `document` by column name."""
        values = {name: self.get_column(name).get_value(document) for name in self.metadata_columns}
        return {name: value for name, value in values.items() if value}

    def get_metadata_column(self, name: str) -> np.ndarray:
        """Return the metadata column `name` as an object array with one string for each document."""
        return self.get_column(name).to_strings()

    def get_column(self, name: str) -> MetadataColumn:
        """Return the typed metadata column `name`."""
        column = self.edited_columns.get(name)
        if column is not None:
            return column
        if name not in self.metadata_columns:
            raise UserError(
                Message(
                    "{name} has no metadata column “{column}”. Its columns: {columns}.",
                    name=self.name,
                    column=name,
                    columns=", ".join(self.metadata_columns) or Message("none"),
                )
            )
        return self._get_imported_column(name)

    def set_metadata_column(self, name: str, values: Sequence[object] | np.ndarray) -> "Corpus":
        """Return a copy whose column `name`, new or not, holds `values`: one for each document."""
        if len(values) != self.document_count:
            raise UserError(
                Message(
                    "values must have one item for each of the {document_count} documents, got {count}.",
                    document_count=self.document_count,
                    count=len(values),
                )
            )
        column = MetadataColumn.from_strings(name, map(str, values))
        return self.replace_edited_columns({**self.edited_columns, name: column})

    def replace_edited_columns(self, columns: Mapping[str, MetadataColumn | None]) -> "Corpus":
        """Return a copy with `columns` as its `edited_columns`. It shares the tokens and cached stages."""
        corpus = replace(self, edited_columns=columns)
        share_results(self, corpus)
        return corpus

    def _select_edited_columns(self, documents: np.ndarray) -> dict[str, MetadataColumn | None]:
        """Return `edited_columns` for the indices `documents`."""
        return {
            name: column and column.select_documents(documents)
            for name, column in self.edited_columns.items()
        }

    def has_same_documents(self, other: "Corpus") -> bool:
        """Return whether `other`, a part or a revision of the same corpus, has the same documents."""
        return self.ids is other.ids or np.array_equal(self._document_offsets, other._document_offsets)

    def locate_documents(self, other: "Corpus") -> np.ndarray:
        """Return the document that holds the end of each document of `other`, which has the same `texts`."""
        starts = self._document_offsets
        ends = other.spans[other.document_bounds[1:] - 1, 1]
        order = np.argsort(starts, kind="stable")
        return order[(np.searchsorted(starts, ends, sorter=order) - 1).clip(0)]

    def find_document(self, token_index: int) -> int:
        """Return the index of the document that contains the token at `token_index`."""
        return int(np.searchsorted(self.document_bounds, token_index, side="right")) - 1

    def get_tokens(self, document: int) -> list[str]:
        """Return the words of the document with index `document`."""
        if not 0 <= document < self.document_count:
            raise UserError(
                Message(
                    "document must be from 0 to {last}, got {document}.",
                    last=self.document_count - 1,
                    document=document,
                )
            )
        start, end = self.document_bounds[document : document + 2]
        return list(self.vocabulary.get_words(self.ids[start:end]))

    def get_sentence(self, sentence: int) -> tuple[str, ...]:
        """Return the words of the sentence with index `sentence`."""
        start, end = self.sentence_bounds[sentence : sentence + 2]
        return self.vocabulary.get_words(self.ids[start:end])

    def iter_sentences(self) -> Iterator[tuple[str, ...]]:
        """Return an iterator over the words of each sentence."""
        return map(self.get_sentence, range(self.sentence_count))

    def retokenise(self, reading: Reading) -> "Corpus":
        """Return a corpus of all of `texts`, tokenised with `reading`."""
        return Corpus.from_buffer(self.texts, reading)

    def to_characters(self) -> "Corpus":
        """Return the same documents with characters as tokens."""
        if self.reading.tokens == "characters":
            return self
        return self._tokenise_characters(tuple(self.edited_columns.items()))

    def select_part(self, mask: np.ndarray) -> "Corpus":
        """Return the documents where `mask` is true, under their present names. The tokens are cached."""
        if mask.all():
            return self
        part = self._select_part_tokens(np.packbits(mask).tobytes())
        if not self.edited_columns:
            return part
        return part.replace_edited_columns(self._select_edited_columns(np.flatnonzero(mask)))

    @cache_result
    def _select_part_tokens(self, packed_mask: bytes) -> "Corpus":
        """Return a part without edited columns, because all revisions of the metadata share this result."""
        documents = np.flatnonzero(np.unpackbits(np.frombuffer(packed_mask, np.uint8)))
        part = self.select_documents(documents)
        return replace(part, edited_columns={}, original_numbers=self._paragraph_numbers[documents])

    @cache_result
    def _get_imported_column(self, name: str) -> MetadataColumn:
        return _encode_column(self.texts, name).select_documents(self.text_indices)

    @cache_result
    def _tokenise_characters(self, columns: tuple[tuple[str, MetadataColumn | None], ...]) -> "Corpus":
        """Return the character corpus. The edited `columns` key the cache that their revisions share."""
        full_corpus = self.retokenise(self.reading.replace(tokens="characters", remove_duplicates=False))
        # This corpus may contain only a subset of the documents in `texts`.
        documents = full_corpus.locate_documents(self)
        if not np.array_equal(documents, np.arange(full_corpus.document_count)):
            full_corpus = full_corpus.select_documents(documents)
        return replace(full_corpus, edited_columns=dict(columns), original_numbers=self.original_numbers)

    def select_documents(self, documents: np.ndarray | Sequence[int]) -> "Corpus":
        """Return a corpus of the indices `documents`, which may repeat, with its own vocabulary."""
        first_sentences = np.searchsorted(self.sentence_bounds, self.document_bounds)
        starts = first_sentences[documents]
        ends = first_sentences[1:][documents]
        return self._build_subcorpus(concatenate_ranges(starts, ends), compute_bounds(ends - starts))

    def select_sentences(self, sentences: np.ndarray) -> "Corpus":
        """Return a corpus of the ascending indices `sentences`, with its own vocabulary."""
        documents = np.searchsorted(self.document_bounds, self.sentence_bounds[sentences], side="right")
        return self._build_subcorpus(sentences, np.flatnonzero(np.diff(documents, prepend=0, append=0)))

    def _record_empty_texts(self) -> "Corpus":
        """Return a copy whose `excluded` lists the texts that have no tokens."""
        document_counts = np.bincount(self.text_indices, minlength=len(self.texts))
        empty_indices = np.flatnonzero(document_counts == 0).tolist()
        reason = Message("It has no words.")
        excluded = tuple(SkippedItem(self.texts.names[index], reason) for index in empty_indices)
        return replace(self, excluded=excluded)

    @cached_property
    def _document_offsets(self) -> np.ndarray:
        """(documents,): the byte offset of each document's first token."""
        return take_rows(self.spans, self.document_bounds[:-1])[:, 0]

    @cached_property
    def _paragraph_numbers(self) -> np.ndarray:
        """(documents,): each document's number in its text, from 1, or 0 if the text has no other."""
        if self.original_numbers is not None:
            return self.original_numbers
        documents = np.arange(self.document_count)
        first_documents = np.zeros(len(self.texts), np.int64)
        # Where an index repeats, the last assignment takes effect.
        first_documents[self.text_indices[::-1]] = documents[::-1]
        has_siblings = np.bincount(self.text_indices)[self.text_indices] > 1
        return np.where(has_siblings, documents - first_documents[self.text_indices] + 1, 0)

    def _remove_duplicates(self) -> "Corpus":
        """Return a copy with only the first of each group of identical documents."""
        groups = find_duplicate_documents(self.ids, self.document_bounds)
        originals = {duplicate: original for original, *duplicates in groups for duplicate in duplicates}
        excluded = list(self.excluded)
        for duplicate in sorted(originals):
            reason = Message("It repeats {name}.", name=self.get_document_name(originals[duplicate]))
            excluded.append(SkippedItem(self.get_document_name(duplicate), reason))
        unique_documents = np.delete(np.arange(self.document_count), list(originals))
        return replace(self.select_documents(unique_documents), excluded=tuple(excluded))

    def _build_subcorpus(self, sentences: np.ndarray, first_sentences: np.ndarray) -> "Corpus":
        """Return a corpus of `sentences`. `first_sentences` holds its document bounds, in sentences."""
        if not len(sentences):
            raise UserError(Message("The selected part of {name} has no text.", name=self.name))
        starts = self.sentence_bounds[sentences]
        sentence_bounds = compute_bounds(self.sentence_bounds[sentences + 1] - starts)
        ids = gather_ranges(self.ids, starts, sentence_bounds)
        documents = np.searchsorted(self.document_bounds, starts[first_sentences[:-1]], side="right") - 1
        return replace(
            self,
            vocabulary=build_vocabulary(self.vocabulary.words, ids, self.vocabulary.language),
            ids=ids,
            spans=gather_ranges(self.spans, starts, sentence_bounds),
            sentence_bounds=sentence_bounds,
            document_bounds=sentence_bounds[first_sentences],
            edited_columns=self._select_edited_columns(documents),
            original_numbers=None,
        )


@cache_result
def _encode_column(texts: TextBuffer, name: str) -> MetadataColumn:
    """Return the column `name` with one value for each text."""
    return MetadataColumn.from_strings(name, texts.metadata[name])
