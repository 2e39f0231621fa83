"""Pretrained static vectors, which give an unlisted word the mean of its subwords' vectors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.tokenising.pipeline import tokenise_words
from embexplorer.corpus.tokenising.user_lists import normalise_word
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.vectors.model import WordVectors

MAX_CORPUS_WORDS = 100_000  # only this many of a corpus's most frequent words are given rows


@dataclass(frozen=True, eq=False)
class SubwordEmbeddings:
    """A `tokenizers.Tokenizer`, and a row of `table` for each of its tokens, as read from `directory`."""

    tokeniser: Any
    table: np.ndarray  # (tokens, dimensions), memory-mapped
    unknown_id: int | None
    space_id: int | None  # the token that only marks the start of a word
    directory: Path

    def encode_word(self, word: str) -> list[int]:
        """Return the token ids of `word`; none if the tokeniser lacks one of its characters."""
        ids = self.tokeniser.encode(word.replace("_", " "), add_special_tokens=False).ids
        return [] if self.unknown_id in ids else [token_id for token_id in ids if token_id != self.space_id]

    def embed_tokens(self, ids: Sequence[int]) -> np.ndarray:
        """Return the mean vector of the token `ids`."""
        return self.table[ids].mean(axis=0, dtype=np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class PretrainedVectors(WordVectors):
    """The model's `listed_count` whole words, followed by any that `include_words` has composed.

    Only the listed words are ranked: a composed one would always be near its own first subword.
    """

    subwords: SubwordEmbeddings = field(kw_only=True)
    listed_count: int = field(kw_only=True)

    def __contains__(self, word: str) -> bool:
        return super().__contains__(word) or self._find_composable_word(word) is not None

    @property
    def directory(self) -> Path:
        """The directory that the model was read from."""
        return self.subwords.directory

    @cached_property
    def ranked_mask(self) -> np.ndarray:
        """For each word, whether it is listed and has a nonzero vector."""
        return (self.norms > 0) & (np.arange(len(self)) < self.listed_count)

    def require_words(self, queries: Iterable[str] | str) -> list[str]:
        """Return the listed or composable word for each of `queries`, or raise UnknownWord."""
        entries = self.lookup.split_entries(queries) if isinstance(queries, str) else queries
        return [self._find_composable_word(entry) or self.lookup.require_word(entry) for entry in entries]

    def get_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return the vectors of `words`, which `require_words` has returned."""
        rows = np.empty((len(words), self.dimensions), np.float32)
        for index, word in enumerate(words):
            if word in self.vocabulary:
                rows[index] = self.matrix[self.vocabulary.ids[word]]
            else:
                rows[index] = self.subwords.embed_tokens(self.subwords.encode_word(word))
        return rows

    def include_words(self, queries: Iterable[str]) -> Self:
        """Return vectors that also have a row for each of the typed `queries` that can be composed."""
        words = {word for word in map(self._find_composable_word, queries) if word}
        return self._append_words(tuple(sorted(words))) if words else self

    def include_corpus(self, corpus: Corpus) -> Self:
        """Return vectors that also have a row for each word of `corpus` that can be composed."""
        return self._include_vocabulary(corpus.vocabulary)

    @cache_result
    def _include_vocabulary(self, vocabulary: Vocabulary) -> Self:
        words = tuple(
            word
            for word in vocabulary.words[:MAX_CORPUS_WORDS]
            if not self.lookup.find_word(word) and self.subwords.encode_word(word)
        )
        return self._append_words(words) if words else self

    def explain(self, a: str, b: str) -> Explanation:
        """Explain the arithmetic of `similarity(a, b)`, for composed words too."""
        return WordVectors.explain(self.include_words([a, b]), a, b)

    def describe_composed_words(self, words: Iterable[str]) -> tuple[str, ...]:
        """Return a note for each of `words` that is composed of several subwords."""
        notes = []
        for word in words:
            ids = self.subwords.encode_word(word)
            if len(ids) > 1 and self.vocabulary.ids.get(word, self.listed_count) >= self.listed_count:
                subwords = " + ".join(map(self.subwords.tokeniser.id_to_token, ids))
                notes.append(
                    Message("“{word}” is the mean of its subwords: {subwords}.", word=word, subwords=subwords)
                )
        return tuple(notes)

    def _find_composable_word(self, query: str) -> str | None:
        """Return `query` normalised if it has no row but does have subwords, and otherwise None."""
        if not query.strip() or self.lookup.find_word(query):
            return None
        tokens = tokenise_words(query, self.lookup.reading)
        word = tokens[0] if len(tokens) == 1 else normalise_word(query, self.lookup.reading)
        if tokens and not self.lookup.find_word(word) and self.subwords.encode_word(word):
            return word
        return None

    @cache_result
    def _append_words(self, words: tuple[str, ...]) -> Self:
        vocabulary = Vocabulary.from_words((*self.vocabulary.words, *words))
        matrix = np.concatenate([self.matrix, self.get_vectors(words)])
        return replace(self, lookup=Lookup(vocabulary), matrix=matrix)
