"""Export of an n-gram model in ARPA format.

A comment above the data records the reading settings, and the words that were respelled.
"""

import json
from typing import BinaryIO

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import CORE_COUNT, map_parallel, split_range
from embexplorer.language.arpa_tables import ArpaTables
from embexplorer.language.model import LanguageModel
from embexplorer.language.tokeniser import END_TOKEN, START_TOKEN
from embexplorer.language.trie import get_ngrams
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser
from embexplorer.storage.arpa.reader import COMMENT_PREFIX
from embexplorer.storage.decimals import MAX_NUMBER_BYTES, write_number

_LOG_ZERO = -99.0  # the format's conventional value for log10(0)
_BLOCK_LINE_COUNT = 1 << 16
_TAB, _NEWLINE, _SPACE = b"\t\n "


def write_arpa(model: LanguageModel, file: BinaryIO) -> None:
    """Write `model` to `file`. Raises UserError if ARPA cannot express the model exactly."""
    if message := model.get_arpa_error():
        raise UserError(message)
    progress.start_stage(Message("Computing n-gram probabilities"))
    tables = model.to_arpa_tables()
    respellings = _create_respellings(tables.tokeniser)
    _write_header(tables, respellings, file)

    words = _get_words(tables.tokeniser)
    spellings = list(map(str.encode, [*map(respellings.get, words, words), END_TOKEN, START_TOKEN]))
    spelling_bytes = np.frombuffer(b"".join(spellings), np.uint8)
    spelling_bounds = compute_bounds(np.fromiter(map(len, spellings), np.int64))
    for order in range(1, tables.order + 1):
        progress.start_stage(Message("Writing {order}-grams", order=order))
        file.write(f"\n\\{order}-grams:\n".encode())
        _write_section(tables, order, spelling_bytes, spelling_bounds, file)
    file.write(b"\n\\end\\\n")


def _get_words(tokeniser: VocabularyTokeniser) -> tuple[str, ...]:
    """Return the tokeniser's spellings without the last two, which are the end and start markers."""
    return tokeniser.spellings[:-2]


def _create_respellings(tokeniser: VocabularyTokeniser) -> dict[str, str]:
    """Map each word that has a space, or equals a marker, to a unique spelling with underscores."""
    used_spellings = {START_TOKEN, END_TOKEN}
    respellings = {}
    for word in _get_words(tokeniser):
        if " " in word or word in (START_TOKEN, END_TOKEN):
            spelling = word.replace(" ", "_")
            while spelling in used_spellings or spelling in tokeniser.vocabulary:
                spelling += "_"
            used_spellings.add(spelling)
            respellings[word] = spelling
    return respellings


def _write_header(tables: ArpaTables, respellings: dict[str, str], file: BinaryIO) -> None:
    """Write the comment line and the n-gram counts."""
    comment = {
        "reading": tables.tokeniser.reading.to_json(),
        "words": {spelling: word for word, spelling in respellings.items()},
    }
    counts = "".join(f"ngram {order}={len(level)}\n" for order, level in enumerate(tables.levels, 1))
    file.write(COMMENT_PREFIX + f"{json.dumps(comment)}\n\\data\\\n{counts}".encode())


def _write_section(
    tables: ArpaTables, order: int, spelling_bytes: np.ndarray, spelling_bounds: np.ndarray, file: BinaryIO
) -> None:
    """Write the n-grams of `order`. `spelling_bounds` delimits each token id in `spelling_bytes`."""
    log_probabilities = tables.log_probabilities[order - 1]
    log_weights = tables.log_backoff_weights[order] if order < tables.order else np.zeros(0, np.float32)
    if order == 1:  # the last unigram is <s>, which is never predicted
        log_probabilities = np.append(log_probabilities[:-1], np.float32(_LOG_ZERO))
    spelling_lengths = np.diff(spelling_bounds)

    def format_block(block: tuple[int, int]) -> np.ndarray:
        start, stop = block
        ids = np.ascontiguousarray(get_ngrams(tables.levels[:order], start, stop))
        capacity = spelling_lengths.take(ids).sum() + len(ids) * (order + 2 * MAX_NUMBER_BYTES)
        output = np.empty(capacity, np.uint8)
        byte_count = _format_lines(
            ids,
            log_probabilities[start:stop].clip(_LOG_ZERO),
            log_weights[start:stop].clip(_LOG_ZERO),
            spelling_bytes,
            spelling_bounds,
            output,
        )
        return output[:byte_count]

    blocks = split_range(len(log_probabilities), _BLOCK_LINE_COUNT)
    for batch_start, batch_stop in split_range(len(blocks), 2 * CORE_COUNT):
        progress.report_progress(batch_start, len(blocks))
        for text in map_parallel(format_block, blocks[batch_start:batch_stop]):
            file.write(text.data)


@compile_kernel
def _format_lines(
    ids: np.ndarray,
    log_probabilities: np.ndarray,
    log_weights: np.ndarray,
    spelling_bytes: np.ndarray,
    spelling_bounds: np.ndarray,
    output: np.ndarray,
) -> int:
    """Write a line to `output` for each row of `ids` (n-grams, order); return the bytes written.

    `log_weights` is empty for the highest order, which has no back-off weights.
    """
    offset = 0
    for line in range(len(ids)):
        offset = write_number(output, offset, log_probabilities[line])
        for position in range(ids.shape[1]):
            output[offset] = _SPACE if position else _TAB
            offset += 1
            token_id = ids[line, position]
            for index in range(spelling_bounds[token_id], spelling_bounds[token_id + 1]):
                output[np.uint64(offset)] = spelling_bytes[np.uint64(index)]
                offset += 1
        if len(log_weights):
            output[offset] = _TAB
            offset = write_number(output, offset + 1, log_weights[line])
        output[offset] = _NEWLINE
        offset += 1
    return offset
