"""What all stored models of a corpus share: title, notes, tokeniser, and the range of their weights."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from embexplorer.core.messages import Message, serialise_message
from embexplorer.core.validation import (
    StoredData,
    read_array,
    read_messages,
    read_string,
    read_strings,
    require_valid,
)
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.language.model import SerialisedModel
from embexplorer.language.subwords.bpe import Merge, Subwords
from embexplorer.language.subwords.tokeniser import SubwordTokeniser
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser

MAX_STORED_WEIGHT = 1e6


def validate_weights(arrays: Iterable[np.ndarray]) -> None:
    """Require each weight in `arrays` to be below MAX_STORED_WEIGHT. Call it in `report_damage`."""
    is_in_range = all((abs(array) < MAX_STORED_WEIGHT).all() for array in arrays)
    require_valid(is_in_range, Message("a weight is out of range"))


def serialise_common_fields(
    title: str, tokeniser: VocabularyTokeniser, notes: Sequence[str]
) -> SerialisedModel:
    """Return the JSON data and the arrays that store a model's `title`, `tokeniser` and `notes`."""
    data = {"title": str(title), "notes": [serialise_message(note) for note in notes], **tokeniser.to_json()}
    return data, {"counts": tokeniser.vocabulary.counts[: tokeniser.word_count].astype(np.int64)}


def deserialise_common_fields(
    data: StoredData, arrays: Mapping[str, np.ndarray]
) -> tuple[str, VocabularyTokeniser, tuple[str, ...]]:
    """Return the validated title, tokeniser and notes in `data` and `arrays`. Call in `report_damage`."""
    words = read_strings(data["words"])
    vocabulary = Vocabulary(words, read_array(arrays, "counts", np.int64, len(words)))
    require_valid(len(vocabulary.ids) == len(words), Message("a word is listed twice"))
    reading = Reading.from_json(data["reading"])
    tokeniser = VocabularyTokeniser(vocabulary, len(words), reading)
    if "merges" in data:
        merges = tuple(
            Merge(read_string(left), read_string(right), int(count)) for left, right, count in data["merges"]
        )
        require_valid(all(merge.left and merge.right for merge in merges), Message("a merge is empty"))
        tokeniser = SubwordTokeniser(vocabulary, len(words), reading, Subwords(merges, reading))
    return read_string(data["title"]), tokeniser, read_messages(data["notes"])
