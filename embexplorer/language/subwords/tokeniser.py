"""The tokeniser of models over the subwords that were learned from a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds, concatenate_ranges
from embexplorer.core.explanation import Evidence
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.vocabulary import SPACE_TOKEN
from embexplorer.language.subwords.bpe import Subwords
from embexplorer.language.tokeniser import Token
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser, join_words

_MAX_GENERATED_SUBWORDS = 160


@dataclass(frozen=True, eq=False, repr=False)
class SubwordTokeniser(VocabularyTokeniser):
    """Splits each word by `subwords`. Its `vocabulary` lists the pieces, so only new characters are <unk>."""

    subwords: Subwords

    @property
    def unit(self) -> str:
        """Always "subwords"."""
        return "subwords"

    @property
    def max_sequence_length(self) -> int:
        """The maximum number of tokens to generate for one sentence."""
        return _MAX_GENERATED_SUBWORDS

    def get_unit_settings(self) -> dict[str, Any]:
        """Return the unit and the number of merges."""
        return {"unit": self.unit, "merges": len(self.subwords.merges)}

    def to_json(self) -> dict[str, Any]:
        """Return the stored form, which includes the merges."""
        return super().to_json() | {"merges": [list(merge) for merge in self.subwords.merges]}

    def create_evidence(self, ids: np.ndarray) -> Evidence:
        """Return the query for the passages in which the subwords `ids` are consecutive."""
        return replace(super().create_evidence(ids), merge_count=len(self.subwords.merges))

    def split_word(self, word: str) -> Sequence[str]:
        """Return the subwords of the normalised `word`."""
        return self.subwords.split_word(word)

    def decode(self, ids: Sequence[int], prefix: Sequence[Token] = ()) -> str:
        """Return the text of `prefix` followed by `ids`."""
        pieces = [token.text for token in prefix] + [self.spellings[token_id] for token_id in ids]
        return join_words([word for word in "".join(pieces).split(SPACE_TOKEN) if word])

    def encode_corpus(self, corpus: Corpus | str) -> np.ndarray:
        """Return the int32 stream of the training corpus in subwords, or of any text or corpus of words."""
        if not isinstance(corpus, str) and corpus.vocabulary is self.vocabulary:
            return super().encode_corpus(corpus)
        corpus = self.read_corpus(corpus)
        word_tokeniser = VocabularyTokeniser(corpus.vocabulary, len(corpus.vocabulary), corpus.reading)
        word_stream = word_tokeniser.encode_corpus(corpus)
        ids_by_word = []
        for word in word_tokeniser.spellings[: word_tokeniser.end_id]:
            progress.check_cancelled()
            ids_by_word.append(self.get_ids(self.split_word(word)))
        ids_by_word += [np.array([self.end_id]), np.array([self.start_id])]
        bounds = compute_bounds(np.array(list(map(len, ids_by_word))))
        ids = np.concatenate(ids_by_word).astype(np.int32)
        return ids[concatenate_ranges(bounds[word_stream], bounds[word_stream + 1])]

    def _encode_sentences(self, text: str) -> list[tuple[Token, ...]]:
        return [
            tuple(token for word in sentence for token in self._split_token(word))
            for sentence in super()._encode_sentences(text)
        ]

    def _split_token(self, word: Token) -> Iterator[Token]:
        """Yield the subwords of `word`, whose normalised spelling may differ in length from its span."""
        pieces = self.split_word(word.text)
        start = word.start
        for number, piece in enumerate(pieces, 1):
            end = min(start + len(piece.removeprefix(SPACE_TOKEN)), word.end)
            yield Token(self.get_id(piece), piece, start, word.end if number == len(pieces) else end)
            start = end
