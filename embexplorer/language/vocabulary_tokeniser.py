"""The tokeniser of word and character models: the corpus's tokenising rules and a closed vocabulary."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.explanation import Evidence
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import Text, TextBuffer
from embexplorer.corpus.tokenising.characters import UNSPACED, classify_character
from embexplorer.corpus.tokenising.interning import SEPARATOR, decode_spans, intern_spans
from embexplorer.corpus.tokenising.pipeline import tokenise_texts
from embexplorer.corpus.tokenising.word_forms import normalise_words
from embexplorer.corpus.vocabulary import SPACE_TOKEN, UNKNOWN_TOKEN, Vocabulary
from embexplorer.language.tokeniser import END_TOKEN, START_TOKEN, Token

_BLOCK_SIZE = 1 << 20  # tokens per kernel call
_MAX_GENERATED_WORDS = 80
_MAX_GENERATED_CHARACTERS = 400
# The reading settings that do not affect how a token is delimited or spelled.
_NON_TOKEN_SETTINGS = (
    "encoding",
    "text_column",
    "sheet",
    "split_at",
    "remove_pattern",
    "documents",
    "sentences",
    "remove_duplicates",
    "stop_words",
)


@dataclass(frozen=True, eq=False, repr=False)
class VocabularyTokeniser:
    """A `Tokeniser` whose sequences are sentences, each encoded as `<s> w1 ... wm </s>`.

    The ids are, in order: the first `word_count` words of `vocabulary`, <unk> (unless it is one of those
    words), </s> and <s>. Every other word is encoded as <unk>.
    """

    vocabulary: Vocabulary
    word_count: int
    reading: Reading

    @property
    def unit(self) -> str:
        """Either "characters" or "words"."""
        return "characters" if self.reading.tokens == "characters" else "words"

    @property
    def size(self) -> int:
        """The vocabulary size |V|, which includes <unk> and </s> but not <s>."""
        return self.end_id + 1

    @property
    def start_id(self) -> int:
        """The id of <s>."""
        return self.end_id + 1

    @cached_property
    def end_id(self) -> int:
        """The id of </s>."""
        return max(self.word_count, self.unknown_id + 1)

    @cached_property
    def unknown_id(self) -> int:
        """The id of <unk>."""
        return min(self.vocabulary.ids.get(UNKNOWN_TOKEN, self.word_count), self.word_count)

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        """The spelling of each id. The last two are </s> and <s>."""
        words = self.vocabulary.words[: self.word_count]
        if self.unknown_id < self.word_count:
            return (*words, END_TOKEN, START_TOKEN)
        return (*words, UNKNOWN_TOKEN, END_TOKEN, START_TOKEN)

    @property
    def max_sequence_length(self) -> int:
        """The maximum number of tokens to generate for one sentence."""
        return _MAX_GENERATED_CHARACTERS if self.unit == "characters" else _MAX_GENERATED_WORDS

    def encode(self, text: str) -> list[tuple[Token, ...]]:
        """Return the tokens of each sentence of `text`, followed by </s>."""
        return [
            (*tokens, Token(self.end_id, END_TOKEN, tokens[-1].end, tokens[-1].end))
            for tokens in self._encode_sentences(text)
        ]

    def encode_prefix(self, text: str) -> tuple[Token, ...]:
        """Return the tokens of the last sentence of `text`. For characters, a final space is a token."""
        sentences = self._encode_sentences(text)
        if not sentences:
            return ()
        if self.unit == "characters" and text.endswith(" ") and SPACE_TOKEN in self.vocabulary:
            return (*sentences[-1], Token(self.get_id(SPACE_TOKEN), SPACE_TOKEN, len(text) - 1, len(text)))
        return sentences[-1]

    def encode_lines(self, text: str) -> list[tuple[Token, ...]]:
        """Return the tokens of each line of `text`, followed by </s>."""
        return replace(self, reading=self.reading.replace(sentences="lines")).encode(text)

    def normalise_text(self, text: str) -> str:
        """Return the decoded tokens of each sentence of `text`, with a line end in place of each </s>."""
        return "".join(f"{self.decode((), tokens)}\n" for tokens in self._encode_sentences(text))

    def get_unit_settings(self) -> dict[str, Any]:
        """Return the settings that give an n-gram model of the corpus these tokens."""
        return {"unit": self.unit}

    def to_json(self) -> dict[str, Any]:
        """Return the stored form, without the words' counts."""
        return {"reading": self.reading.to_json(), "words": list(self.vocabulary.words[: self.word_count])}

    def create_evidence(self, ids: np.ndarray) -> Evidence:
        """Return the query for the passages in which the tokens `ids` are consecutive."""
        return Evidence(self.get_spellings(ids), is_characters=self.unit == "characters")

    def split_word(self, word: str) -> Sequence[str]:
        """Return the spellings of the tokens of the normalised `word`."""
        return list(word) if self.unit == "characters" else [word]

    def read_corpus(self, corpus: Corpus | str) -> Corpus:
        """Return `corpus` with its tokens delimited and spelled by `reading`."""
        if isinstance(corpus, str):
            corpus = Corpus.from_texts(corpus, name="the test text", **self.reading.get_values())
        return _match_tokenisation(corpus, self.reading)

    def encode_corpus(self, corpus: Corpus | str) -> np.ndarray:
        """Return the int32 stream of `corpus`, which is the training corpus or any other text."""
        corpus = self.read_corpus(corpus)
        ids = corpus.ids
        if corpus.vocabulary is self.vocabulary:
            id_map = np.arange(len(self.vocabulary), dtype=np.int32)
            id_map[self.word_count :] = self.unknown_id
        else:
            words, ids = self._restore_spellings(corpus.texts, corpus.spans, corpus.vocabulary, ids)
            id_map = self.get_ids(words)
        bounds = corpus.sentence_bounds
        stream = np.empty(corpus.token_count + 2 * corpus.sentence_count, np.int32)
        map_parallel(
            lambda block: _pad_sentences(ids, bounds, *block, id_map, self.end_id, stream),
            split_rows(bounds, _BLOCK_SIZE),
        )
        return stream

    def decode(self, ids: Sequence[int], prefix: Sequence[Token] = ()) -> str:
        """Return the text of `prefix` followed by `ids`, with no spaces between words of unspaced scripts."""
        spellings = [token.text for token in prefix] + [self.spellings[token_id] for token_id in ids]
        if self.unit == "characters":
            return "".join(spellings).replace(SPACE_TOKEN, " ").strip()
        return join_words(spellings)

    def get_spellings(self, ids: np.ndarray) -> tuple[str, ...]:
        """Return the spelling of each of `ids`."""
        return tuple(map(self.spellings.__getitem__, ids.tolist()))

    def get_id(self, spelling: str) -> int:
        """Return the id of a word or of </s>, or the id of <unk> if `spelling` is neither."""
        return self.end_id if spelling == END_TOKEN else int(self.get_ids([spelling])[0])

    def get_ids(self, words: Sequence[str]) -> np.ndarray:
        """Return the int32 id of each of `words`. A literal <s> or </s> is treated as an ordinary word."""
        vocabulary_ids = map(self.vocabulary.ids.get, words, itertools.repeat(self.word_count))
        ids = np.fromiter(vocabulary_ids, np.int32, len(words))
        return np.where(ids < self.word_count, ids, self.unknown_id)

    @cached_property
    def _unnormalised_words(self) -> frozenset[str]:
        """The listed words that normalisation would change, such as the full-width comma of an ARPA file."""
        if self.reading.tokens != "whitespace":
            return frozenset()
        words = [word for word in self.vocabulary.words if not word.isascii() and SEPARATOR not in word]
        normalised_words = normalise_words(SEPARATOR.join(words), self.reading)
        return frozenset(itertools.compress(words, map(str.__ne__, words, normalised_words)))

    def _restore_spellings(
        self, texts: TextBuffer, spans: np.ndarray, vocabulary: Vocabulary, ids: np.ndarray
    ) -> tuple[Sequence[str], np.ndarray]:
        """Return words and `ids` into them, with the spelling in `texts` for `_unnormalised_words`."""
        if not self._unnormalised_words or not len(ids):
            return vocabulary.words, ids
        raw_ids, distinct_spans = intern_spans(texts.array, spans)
        raw_words = SEPARATOR.join(decode_spans(texts.array, distinct_spans)).split(SEPARATOR)
        is_listed = np.fromiter(map(self._unnormalised_words.__contains__, raw_words), bool)
        restored_ids = np.where(is_listed[raw_ids], raw_ids + len(vocabulary), ids).astype(ids.dtype)
        return (*vocabulary.words, *raw_words), restored_ids

    def _encode_sentences(self, text: str) -> list[tuple[Token, ...]]:
        """Return the tokens of each sentence of `text`, without </s>."""
        buffer = TextBuffer.from_texts("", [Text("", text)])
        with progress.Progress().activate():  # a query is too short to replace the caller's progress stage
            text_vocabulary, tokenised = tokenise_texts(buffer, self.reading)
        spellings, ids = self._restore_spellings(buffer, tokenised.spans, text_vocabulary, tokenised.ids)
        words = [spellings[index] for index in ids.tolist()]
        spans = _convert_byte_offsets(text, buffer.array, tokenised.spans)
        starts, ends = _widen_space_spans(spans).T.tolist()
        tokens = tuple(map(Token, self.get_ids(words).tolist(), words, starts, ends))
        return [tokens[start:stop] for start, stop in itertools.pairwise(tokenised.sentence_bounds.tolist())]


def join_words(words: Sequence[str]) -> str:
    """Join `words` with spaces, except between two characters of unspaced scripts."""
    return re.sub("(?<=(.)) (?=(.))", _select_separator, " ".join(words))


def _select_separator(match: re.Match[str]) -> str:
    """Return the separator for a space whose neighbouring characters are groups 1 and 2 of `match`."""
    is_unspaced = classify_character(match[1]) == classify_character(match[2]) == UNSPACED
    return "" if is_unspaced else " "


def _convert_byte_offsets(text: str, data: np.ndarray, byte_offsets: np.ndarray) -> np.ndarray:
    """Convert `byte_offsets` into `data` to character offsets into `text`.

    `data` is the UTF-8 encoding of `text`, in which each CRLF has become a single LF.
    """
    character_starts = np.flatnonzero(data & 0xC0 != 0x80)
    offsets = np.searchsorted(character_starts, byte_offsets)
    crlf_offsets = [match.start() - index for index, match in enumerate(re.finditer("\r\n", text))]
    return offsets + np.searchsorted(crlf_offsets, offsets)


def _widen_space_spans(spans: np.ndarray) -> np.ndarray:
    """Extend each empty span, that of a space token, over the gap between its neighbours, in place.

    `spans` has shape (tokens, 2). Returns `spans`.
    """
    spaces = np.flatnonzero(spans[1:-1, 0] == spans[1:-1, 1]) + 1
    spans[spaces, 0] = spans[spaces - 1, 1]
    spans[spaces, 1] = spans[spaces + 1, 0]
    return spans


def _match_tokenisation(corpus: Corpus, reading: Reading) -> Corpus:
    """Return `corpus` with its tokens delimited and spelled by `reading`, and its sentences unchanged."""
    corpus_settings = corpus.reading.get_values()
    target_reading = reading.replace(**{name: corpus_settings[name] for name in _NON_TOKEN_SETTINGS})
    has_same_rules = reading.language_rules == corpus.reading.language_rules and not reading.lemmas
    if reading.language is None or has_same_rules:
        target_reading = target_reading.replace(language=corpus.reading.language)
    if target_reading == corpus.reading:
        return corpus
    if target_reading == corpus.reading.replace(tokens="characters"):
        return corpus.to_characters()
    return corpus.retokenise(target_reading)


@compile_kernel
def _pad_sentences(
    ids: np.ndarray,
    bounds: np.ndarray,
    start: int,
    stop: int,
    id_map: np.ndarray,
    end_id: int,
    stream: np.ndarray,
) -> None:
    """Write the sentences start:stop to `stream`, mapped through `id_map` and enclosed in <s> and </s>."""
    for sentence in range(start, stop):
        stream[bounds[sentence] + 2 * sentence] = end_id + 1
        for i in range(bounds[sentence], bounds[sentence + 1]):
            stream[np.uint64(i + 2 * sentence + 1)] = id_map[np.uint32(ids[np.uint64(i)])]
        stream[bounds[sentence + 1] + 2 * sentence + 1] = end_id
