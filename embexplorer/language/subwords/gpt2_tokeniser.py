"""GPT-2's tokeniser: byte-pair encoding over UTF-8 bytes, so that it covers every text."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
import regex

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence
from embexplorer.core.messages import Message
from embexplorer.core.validation import StoredData, read_strings, require_valid
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.vocabulary import SPACE_TOKEN
from embexplorer.language.subwords.merging import MergeRanks, apply_merges
from embexplorer.language.tokeniser import START_TOKEN, Token

END_OF_TEXT = "<|endoftext|>"

# No token crosses the bounds of these chunks.
_CHUNK_PATTERN = r"'(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_MAX_GENERATED_TOKENS = 40
# tokenizer.json writes each byte as a visible character: its own in Latin-1, or else one from U+0100.
_HIDDEN_BYTES = [*range(33), *range(127, 161), 173]
_CHARACTERS_BY_BYTE = {byte: 256 + index for index, byte in enumerate(_HIDDEN_BYTES)}
_BYTES_BY_CHARACTER = {character: byte for byte, character in _CHARACTERS_BY_BYTE.items()}
_WHITESPACE_SYMBOLS = str.maketrans({" ": SPACE_TOKEN, "\n": "↵", "\t": "⇥"})


@dataclass(frozen=True, eq=False, repr=False)
class GPT2Tokeniser:
    """A `Tokeniser` that encodes a whole text as one sequence, exactly as written and with no end token."""

    pieces: tuple[str, ...]  # by id, as in tokenizer.json: one character for each byte
    piece_ids: dict[str, int]
    ranks: MergeRanks

    reading = Reading(documents="files", tokens="whitespace", keep_case=True)
    unit = "subwords"
    unknown_id = None
    max_sequence_length = _MAX_GENERATED_TOKENS

    @staticmethod
    def supports(data: StoredData) -> bool:
        """Return whether `data`, the content of a tokenizer.json, describes a tokeniser of this type."""
        splitter = data["pre_tokenizer"] or {}
        return (
            data["model"].get("type", "BPE") == "BPE"
            and not data["model"].get("ignore_merges")
            and data["normalizer"] is None
            and splitter.get("type") == "ByteLevel"
            and splitter.get("use_regex", True)
            and not splitter["add_prefix_space"]
            and [token["content"] for token in data["added_tokens"]] == [END_OF_TEXT]
        )

    @classmethod
    def from_json(cls, data: StoredData) -> Self:
        """Read and validate the content of a tokenizer.json. Call it in `report_damage`."""
        piece_ids = data["model"]["vocab"] | {END_OF_TEXT: data["added_tokens"][0]["id"]}
        pieces = read_strings(sorted(piece_ids, key=piece_ids.__getitem__))
        pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in data["model"]["merges"])
        ranks = {(left, right): rank for rank, (left, right) in enumerate(pairs)}
        alphabet = set(_encode_bytes(bytes(range(256))))
        is_valid = (
            sorted(piece_ids.values()) == list(range(len(pieces)))
            and alphabet.issuperset("".join(pieces))
            and alphabet <= piece_ids.keys()
            and all(left and right and left + right in piece_ids for left, right in ranks)
        )
        require_valid(is_valid, Message("its tokens and merges are inconsistent"))
        return cls(pieces, piece_ids, ranks)

    @property
    def size(self) -> int:
        """The vocabulary size |V|."""
        return len(self.pieces)

    @property
    def start_id(self) -> int:
        """The id of <s>, which the network reads as <|endoftext|>."""
        return self.size

    @property
    def end_id(self) -> int:
        """The id of <|endoftext|>."""
        return self.piece_ids[END_OF_TEXT]

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        """The spelling of each id. A space is ␣, and a byte of an incomplete character is like <E6>."""
        return self.get_spellings(np.arange(self.size + 1))

    def encode(self, text: str) -> list[tuple[Token, ...]]:
        """Return the tokens of `text` as one sequence, or no sequence if it is blank."""
        return [self.encode_prefix(text)] if text.strip() else []

    def encode_prefix(self, text: str) -> tuple[Token, ...]:
        """Return the tokens of `text`. Bytes 1 and 2 of the three in 書 are spelled 書[1-2/3]."""
        byte_counts = [len(_encode_utf8(character)) for character in text]
        bounds = [0, *itertools.accumulate(byte_counts)]
        character_indices = np.repeat(np.arange(len(text)), byte_counts).tolist()
        tokens = []
        first_byte = 0
        for piece in self._split_text(text):
            end_byte = first_byte + len(piece)
            start = character_indices[first_byte]
            end = character_indices[end_byte - 1] + 1
            spelling = "".join(
                _spell_character(text[index], first_byte - bounds[index], end_byte - bounds[index])
                for index in range(start, end)
            )
            tokens.append(Token(self.piece_ids[piece], spelling, start, end))
            first_byte = end_byte
        return tuple(tokens)

    def encode_lines(self, text: str) -> list[tuple[Token, ...]]:
        """Return encode(text): a line end is a token like any other."""
        return self.encode(text)

    def normalise_text(self, text: str) -> str:
        """Return `text` unchanged, since the tokens represent every character."""
        return text

    def get_unit_settings(self) -> None:
        """Return None: these tokens do not come from the corpus."""

    def create_evidence(self, ids: np.ndarray) -> Evidence:
        """Return the query for the passages that have the text of `ids` as whole words."""
        return Evidence(tuple(self.decode(ids[ids < self.size].tolist()).split()) or self.get_spellings(ids))

    def encode_corpus(self, corpus: Corpus | str) -> np.ndarray:
        """Return the int32 stream of `corpus`, with the original text of each document as a sequence."""
        texts = (
            [corpus]
            if isinstance(corpus, str)
            else map(corpus.get_document_text, range(corpus.document_count))
        )
        stream: list[int] = []
        for text in texts:
            stream += [self.start_id, *map(self.piece_ids.__getitem__, self._split_text(text))]
        return np.array(stream, np.int32)

    def decode(self, ids: Sequence[int], prefix: Sequence[Token] = ()) -> str:
        """Return the text of `prefix` followed by `ids`. A byte that is not valid UTF-8 is written in hex."""
        text = self._decode_ids([*(token.id for token in prefix), *ids])
        return regex.sub("[\ud800-\udfff\ufffd]", lambda match: _format_bytes(match[0]), text)

    def get_spellings(self, ids: np.ndarray) -> tuple[str, ...]:
        """Return the spelling of each of `ids`."""
        return tuple(map(self._spell_id, ids.tolist()))

    def get_id(self, spelling: str) -> int:
        """Return the id that has `spelling`. Raise UserError if there is none."""
        try:
            return self.spellings.index(spelling, 0, self.size)
        except ValueError:
            raise UserError(
                Message("“{token}” is not one token of this model. Write a space as ␣.", token=spelling)
            ) from None

    @cached_property
    def _spell_id(self) -> Callable[[int], str]:
        """A cached function, because spelling the whole vocabulary would delay the first score."""
        return cache(
            lambda token_id: (
                START_TOKEN if token_id == self.start_id else _make_legible(self._decode_ids([token_id]))
            )
        )

    def _split_text(self, text: str) -> Iterator[str]:
        for index, section in enumerate(text.split(END_OF_TEXT)):
            if index:
                yield END_OF_TEXT
            for chunk in regex.findall(_CHUNK_PATTERN, section):
                progress.check_cancelled()
                yield from apply_merges(_encode_bytes(_encode_utf8(chunk)), self.ranks)

    def _decode_ids(self, ids: Sequence[int]) -> str:
        """Return the text of `ids`, with each invalid byte as a lone surrogate."""
        data = "".join(map(self.pieces.__getitem__, ids)).translate(_BYTES_BY_CHARACTER).encode("latin-1")
        return data.decode(errors="surrogateescape")


def _encode_utf8(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _encode_bytes(data: bytes) -> str:
    return data.decode("latin-1").translate(_CHARACTERS_BY_BYTE)


def _format_bytes(character: str) -> str:
    return "".join(f"<{byte:02X}>" for byte in _encode_utf8(character))


def _make_legible(text: str) -> str:
    """Replace the white space in `text` with symbols, and other invisible characters with their bytes."""
    return "".join(
        character if character.isprintable() and character != "\ufffd" else _format_bytes(character)
        for character in text.translate(_WHITESPACE_SYMBOLS)
    )


def _spell_character(character: str, start: int, stop: int) -> str:
    """Spell the bytes start:stop of `character`. The range may extend beyond it on either side."""
    byte_count = len(_encode_utf8(character))
    first = max(start, 0) + 1
    last = min(stop, byte_count)
    if last - first + 1 == byte_count:
        return _make_legible(character)
    byte_range = f"{first}" if first == last else f"{first}-{last}"
    return f"{_make_legible(character)}[{byte_range}/{byte_count}]"
