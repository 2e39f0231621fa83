"""Import of an ARPA file: each section is validated and becomes one level of a trie."""

import codecs
import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.corpus.io.compression import READ_ERRORS, get_content_suffix, open_decompressed
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.vocabulary import UNKNOWN_TOKEN, Vocabulary
from embexplorer.language.arpa_tables import MAX_LOG_BACKOFF_WEIGHT
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.tokeniser import END_TOKEN, START_TOKEN
from embexplorer.language.trie import ABSENT, TrieLevel
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser
from embexplorer.storage.arpa.scanner import ArpaScanner, EntryBlock

COMMENT_PREFIX = b"# embexplorer "

_MAX_ORDER = 20
_DATA_HEADING = "\\data\\"
_UNIGRAM_HEADING = "\\1-grams:"
_SNIFF_BYTES = 1 << 16
_START_PATTERN = re.compile(rb"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)
_END_HEADING = "\\end\\"


class _KeyedBlock(NamedTuple):
    """An EntryBlock whose n-grams are replaced by their trie keys. Each array has shape (entries,)."""

    keys: np.ndarray
    log_probabilities: np.ndarray
    log_weights: np.ndarray
    line_numbers: np.ndarray


def is_arpa_file(path: Path) -> bool:
    """Return whether `path` has the suffix of an ARPA file or, whatever its name, starts like one."""
    if get_content_suffix(path) == ".arpa":
        return True
    try:
        with open_decompressed(path) as file:
            start = file.read(_SNIFF_BYTES).removeprefix(codecs.BOM_UTF8)
    except (*READ_ERRORS, UserError):
        return False
    return start.startswith(COMMENT_PREFIX) or _START_PATTERN.search(start) is not None


def read_arpa(file: BinaryIO, name: str) -> BackoffModel:
    """Read a model from `file`. `name` is used in its title, and with the line number in errors."""
    progress.start_stage(Message("Reading {name}", name=name))
    scanner = ArpaScanner(file, name)
    reading, original_words = _read_preamble(scanner)
    ngram_counts = _read_ngram_counts(scanner)
    require_memory(
        12 * sum(ngram_counts) + 50 * max(ngram_counts),
        Message("The n-grams of {name}", name=name),
        Message("Use a smaller or a pruned model."),
    )

    unigram_blocks = list(scanner.iter_entries(1))
    tokeniser, token_ids = _build_tokeniser(scanner, unigram_blocks, reading, original_words)
    has_unknown_token = UNKNOWN_TOKEN in tokeniser.vocabulary
    levels: list[TrieLevel] = []
    log_probabilities = []
    log_weights = [np.zeros(1, np.float32)]  # starts with the weight of the empty context
    for order, ngram_count in enumerate(ngram_counts, 1):
        progress.start_stage(Message("Reading {order}-grams", order=order))
        next_heading = _END_HEADING if order == len(ngram_counts) else f"\\{order + 1}-grams:"
        entry_blocks = unigram_blocks if order == 1 else scanner.iter_entries(order)
        blocks = _read_section(scanner, entry_blocks, token_ids, levels, ngram_count, next_heading)
        if order == 1 and not has_unknown_token:
            unknown_key = np.array([tokeniser.unknown_id])
            blocks.append(_KeyedBlock(unknown_key, np.array([-np.inf]), np.zeros(1), np.zeros(1)))
        level, level_probabilities, level_weights = _build_level(scanner, blocks, len(log_weights[-1]))
        levels.append(level)
        log_probabilities.append(level_probabilities)
        log_weights.append(level_weights)

    notes: tuple[str, ...] = ()
    if not has_unknown_token:
        note = Message(
            "{name} has no {token}, so a word outside its vocabulary has probability 0.",
            name=name,
            token=UNKNOWN_TOKEN,
        )
        notes = (note,)
    title = Message("{name}, {order}-gram", name=name, order=len(ngram_counts))
    return BackoffModel(
        title, tokeniser, notes, tuple(levels), tuple(log_probabilities), tuple(log_weights[:-1])
    )


def _read_preamble(scanner: ArpaScanner) -> tuple[Reading | None, dict[str, str]]:
    """Read up to the data heading.

    Returns the reading settings, and the original word for each respelled one. Both come from the
    comment that `write_arpa` adds; without it they are None and empty.
    """
    reading = None
    original_words = {}
    while (line := scanner.read_line(_DATA_HEADING).removeprefix(codecs.BOM_UTF8)) != _DATA_HEADING.encode():
        if line.startswith(COMMENT_PREFIX):
            try:
                comment = json.loads(line.removeprefix(COMMENT_PREFIX))
                # Version 1 wrote no token_rules.
                reading = Reading.from_json({"token_rules": "1", **comment["reading"]})
                original_words = {spelling: str(word) for spelling, word in comment["words"].items()}
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                reason = Message("the comment with the reading settings is malformed")
                raise scanner.create_error(reason) from None
    return reading, original_words


def _read_ngram_counts(scanner: ArpaScanner) -> list[int]:
    """Read up to the unigram heading, and return the declared number of n-grams of each order."""
    ngram_counts: list[int] = []
    while (line := scanner.read_line(_UNIGRAM_HEADING)) != _UNIGRAM_HEADING.encode() or not ngram_counts:
        order = len(ngram_counts) + 1
        match = re.fullmatch(rb"ngram\s+(\d\d?)\s*=\s*(\d{1,10})", line)
        if not match or int(match[1]) != order:
            raise scanner.create_error(
                Message(
                    "expected “ngram {order}=” and a count, or {heading}",
                    order=order,
                    heading=_UNIGRAM_HEADING,
                )
            )
        if order > _MAX_ORDER or int(match[2]) >= 2**31:
            raise scanner.create_error(Message("the model is too large to be read"))
        ngram_counts.append(int(match[2]))
    return ngram_counts


def _build_tokeniser(
    scanner: ArpaScanner,
    unigram_blocks: list[EntryBlock],
    reading: Reading | None,
    original_words: dict[str, str],
) -> tuple[VocabularyTokeniser, dict[str, int]]:
    """Return the model's tokeniser, and the token id of each spelling in the file."""
    spellings = dict.fromkeys(itertools.chain.from_iterable(block.words for block in unigram_blocks))
    for marker in (START_TOKEN, END_TOKEN):
        if marker not in spellings:
            raise scanner.create_error(Message("the unigrams end without {marker}", marker=marker))
        del spellings[marker]
    if UNKNOWN_TOKEN not in spellings:
        original_words = {UNKNOWN_TOKEN.upper(): UNKNOWN_TOKEN, **original_words}
    words = tuple(map(original_words.get, spellings, spellings))
    if reading is None:
        text = " ".join(words)
        reading = Reading(tokens="whitespace", sentences="lines", keep_case=text != text.lower())
    tokeniser = VocabularyTokeniser(Vocabulary.from_words(words), len(words), reading)
    if len(tokeniser.vocabulary.ids) < len(words):
        raise scanner.create_error(Message("two of the unigrams stand for the same word"))
    token_ids = dict(zip(spellings, itertools.count()))
    token_ids[START_TOKEN] = tokeniser.start_id
    token_ids[END_TOKEN] = tokeniser.end_id
    return tokeniser, token_ids


def _read_section(
    scanner: ArpaScanner,
    entry_blocks: Iterable[EntryBlock],
    token_ids: dict[str, int],
    lower_levels: list[TrieLevel],
    expected_count: int,
    next_heading: str,
) -> list[_KeyedBlock]:
    """Read the n-grams of one order, which must number `expected_count` and precede `next_heading`."""
    blocks = []
    entry_count = 0
    for block in entry_blocks:
        keys = _compute_keys(scanner, block, token_ids, lower_levels)
        blocks.append(_KeyedBlock(keys, block.log_probabilities, block.log_weights, block.line_numbers))
        entry_count += len(keys)
        progress.report_progress(entry_count, expected_count)
    if scanner.read_line(next_heading) != next_heading.encode():
        raise scanner.create_error(Message("expected {heading}", heading=next_heading))
    if entry_count != expected_count:
        raise scanner.create_error(
            Message(
                "the header declares {expected:,} {order}-grams, and the section has {actual:,}",
                expected=expected_count,
                order=len(lower_levels) + 1,
                actual=entry_count,
            )
        )
    return blocks


def _compute_keys(
    scanner: ArpaScanner, block: EntryBlock, token_ids: dict[str, int], lower_levels: list[TrieLevel]
) -> np.ndarray:
    """Validate `block`; return `context node << 32 | last token id` of each n-gram, which sorts as a trie."""

    def reject_entries(is_invalid: np.ndarray, reason: Message) -> None:
        if is_invalid.any():
            raise scanner.create_error(reason, block.line_numbers[np.nonzero(is_invalid)[0][0]])

    reject_entries(block.log_probabilities > 0, Message("a log probability is above 0"))
    reject_entries(
        block.log_weights > MAX_LOG_BACKOFF_WEIGHT,
        Message("a log back-off weight is above {limit}", limit=MAX_LOG_BACKOFF_WEIGHT),
    )
    word_ids = np.fromiter(map(token_ids.get, block.words, itertools.repeat(ABSENT)), np.int32)
    ids = word_ids.take(block.ids)
    reject_entries(ids == ABSENT, Message("a word is not among the unigrams"))
    contexts = np.zeros(len(ids), np.int32)
    for level, column_ids in zip(lower_levels, ids.T, strict=False):
        contexts = level.find_nodes(contexts, column_ids)
    reject_entries(contexts == ABSENT, Message("this n-gram's context is not listed in the section before"))
    return contexts.astype(np.int64) << 32 | ids[:, -1]


def _build_level(
    scanner: ArpaScanner, blocks: list[_KeyedBlock], context_count: int
) -> tuple[TrieLevel, np.ndarray, np.ndarray]:
    """Return the trie level of `blocks`, and its log probabilities and log weights in node order."""
    keys = _concatenate_arrays([block.keys for block in blocks], np.int64)
    log_probabilities = _concatenate_arrays([block.log_probabilities for block in blocks], np.float32)
    log_weights = _concatenate_arrays([block.log_weights for block in blocks], np.float32)
    if not (keys[1:] > keys[:-1]).all():
        permutation = np.argsort(keys)
        progress.check_cancelled()
        keys = keys.take(permutation)
        log_probabilities = log_probabilities.take(permutation)
        log_weights = log_weights.take(permutation)
        duplicate_indices = np.flatnonzero(keys[1:] == keys[:-1])
        if len(duplicate_indices):
            line_numbers = _concatenate_arrays([block.line_numbers for block in blocks], np.int64)
            duplicate_pair = permutation[duplicate_indices[0] : duplicate_indices[0] + 2]
            raise scanner.create_error(
                Message("this n-gram is listed twice"), line_numbers[duplicate_pair].max()
            )
    child_bounds = compute_bounds(np.bincount(keys >> 32, minlength=context_count))
    return TrieLevel(child_bounds.astype(np.int32), keys.astype(np.int32)), log_probabilities, log_weights


def _concatenate_arrays(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
    """Concatenate `arrays`, which may be an empty list, as `dtype`."""
    return np.concatenate(arrays, dtype=dtype, casting="unsafe") if arrays else np.zeros(0, dtype)
