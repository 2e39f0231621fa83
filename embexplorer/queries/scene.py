"""The data of a scatter plot: coordinates, document colours, clusters and highlights."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from embexplorer.analysis.clusters import Cluster
from embexplorer.analysis.projection import Projection
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import format_number
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.metadata.column import MetadataColumn
from embexplorer.vectors.model import WordVectors

_MAX_CATEGORIES = 9  # rarer values get the code -1


@dataclass(frozen=True, eq=False)
class Colouring:
    """The colours of the documents, by the metadata column `column`."""

    column: str
    codes: np.ndarray  # (documents,): a category, or an index into a colour map of 256; -1 for no value
    legend: tuple[str, ...]  # the categories, or the minimum and maximum
    is_numeric: bool = False


class MarkedList(NamedTuple):
    """Words that the user listed. `category` is the index of their colour, or None for the text colour."""

    name: str
    word_ids: tuple[int, ...]
    category: int | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """Everything that the map draws. Ids index `vectors.vocabulary`; `corpus` is None without documents."""

    projection: Projection
    vectors: WordVectors
    corpus: Corpus | None
    label_order: np.ndarray  # the ids of the words that have coordinates, by labelling priority
    colouring: Colouring | None
    clusters: list[Cluster]
    selected_ids: list[int] = field(default_factory=list)
    neighbour_ids: list[int] = field(default_factory=list)  # of the first selected word
    arrows: list[tuple[int, int]] = field(default_factory=list)  # (tail id, head id)
    selected_document: int | None = None
    matched_documents: list[int] = field(default_factory=list)  # the best results of a search
    marked_lists: list[MarkedList] = field(default_factory=list)

    def select_words(self, text: str) -> Self:
        """Return the scene of only the words listed in `text`. Raises UserError if one is not on the map."""
        words = dict.fromkeys(self.vectors.lookup.require_words(text))
        word_ids = np.array([self.vectors.vocabulary.ids[word] for word in words], np.int64)
        for word, coordinates in zip(words, self.projection.word_coordinates[word_ids], strict=True):
            if not np.isfinite(coordinates).all():
                raise UserError(Message("“{word}” has no position in this layout.", word=word))
        retained_ids = set(word_ids.tolist())
        has_hub = bool(retained_ids.intersection(self.selected_ids[:1]))  # the neighbours are linked to it
        return replace(
            self,
            projection=replace(self.projection, core_ids=word_ids),
            label_order=word_ids,
            selected_ids=[word_id for word_id in self.selected_ids if word_id in retained_ids],
            neighbour_ids=[word_id for word_id in self.neighbour_ids if has_hub and word_id in retained_ids],
            arrows=[arrow for arrow in self.arrows if retained_ids.issuperset(arrow)],
        )


@cache_result
def compute_colouring(column: MetadataColumn, name: str) -> Colouring:
    """Colour by `column`, called `name`: on a scale if it holds many numbers, otherwise by category."""
    values = column.to_strings().tolist()
    value_counts = Counter(filter(None, values))
    try:
        numbers = {value: float(value) for value in value_counts}
    except ValueError:
        numbers = {}
    is_numeric = len(numbers) > _MAX_CATEGORIES and bool(np.isfinite(list(numbers.values())).all())
    if is_numeric:
        minimum = min(numbers.values())
        maximum = max(numbers.values())
        extent = maximum - minimum or 1
        codes = {value: round(255 * (number - minimum) / extent) for value, number in numbers.items()}
        legend = [format_number(bound).replace(",", "") for bound in (minimum, maximum)]
    else:
        # Sorted by name, so that colours stay the same when removing documents changes the frequencies.
        legend = sorted(value for value, _ in value_counts.most_common(_MAX_CATEGORIES))
        codes = {value: code for code, value in enumerate(legend)}
    return Colouring(name, np.array([codes.get(value, -1) for value in values]), tuple(legend), is_numeric)
