"""The spans of a text that occur word for word in a corpus."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.explanation import Evidence
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.tokeniser import Token
from embexplorer.language.training_data import build_tokeniser, build_training_stream

_MIN_COPIED_TOKENS = {"words": 5, "characters": 25}  # a shorter match is usually a common phrase
_MIN_SENTENCE_TOKENS = 3  # of a shorter sentence that matches from its first token to its last


class CopiedSpan(NamedTuple):
    """The characters start:end of a text, whose tokens are consecutive in a sentence of the corpus."""

    start: int
    end: int
    occurrence_count: int
    evidence: Evidence


def find_copied_spans(corpus: Corpus, text: str) -> list[CopiedSpan]:
    """Return the maximal spans of `text` that `corpus` contains. They may overlap."""
    tokeniser = build_tokeniser(corpus, 1)
    stream = build_training_stream(corpus, 1)
    spans = []
    for *tokens, _ in tokeniser.encode(text):
        ids = np.array([token.id for token in tokens])
        min_length = max(min(_MIN_COPIED_TOKENS[tokeniser.unit], len(tokens)), _MIN_SENTENCE_TOKENS)
        for start, stop, count in _iter_matches(stream, tokens, min_length):
            evidence = tokeniser.create_evidence(ids[start:stop])
            spans.append(CopiedSpan(tokens[start].start, tokens[stop - 1].end, count, evidence))
    return spans


def _iter_matches(
    stream: np.ndarray, tokens: Sequence[Token], min_length: int
) -> Iterator[tuple[int, int, int]]:
    """Yield (start, stop, count) for each maximal range of `min_length` or more `tokens` in `stream`."""
    previous_stop = 0
    for start in range(len(tokens) - min_length + 1):
        progress.check_cancelled()
        positions = np.flatnonzero(stream == tokens[start].id)
        stop = start + 1
        while stop < len(tokens):  # the stream ends with an end token, so a match cannot pass its end
            extended = positions[stream[positions + stop - start] == tokens[stop].id]
            if not len(extended):
                break
            positions = extended
            stop += 1
        if stop - start >= min_length and stop > previous_stop:
            yield start, stop, len(positions)
            previous_stop = stop
        if stop == len(tokens):
            return
