"""A metadata column, stored as its distinct values and one code for each document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.corpus.metadata.scales import Scale, infer_scale


@dataclass(frozen=True, eq=False)
class _Dictionary:
    """The distinct values of a column. Parts of a corpus share it, so they read a value the same way."""

    name: str
    values: tuple[str, ...]

    @cached_property
    def scale(self) -> Scale:
        return infer_scale(self.name, self.values)

    @cache_result
    def apply_bin(self, bin_name: str) -> "MetadataColumn":
        """Return a column that holds the bin of each value."""
        return MetadataColumn.from_strings(self.name, self.scale.apply_bin(bin_name))


@dataclass(frozen=True, eq=False, repr=False)
class MetadataColumn:
    """Document i has the value `values[codes[i]]`, which is "" if it is missing."""

    _dictionary: _Dictionary
    codes: np.ndarray  # (documents,) int32

    @classmethod
    def from_strings(cls, name: str, strings: Iterable[str]) -> Self:
        """Encode `strings`, one for each document, as the column `name`."""
        codes_by_value: dict[str, int] = {}
        codes = [codes_by_value.setdefault(value, len(codes_by_value)) for value in strings]
        return cls(_Dictionary(name, tuple(codes_by_value)), np.array(codes, np.int32))

    @property
    def values(self) -> Sequence[str]:
        """The distinct values, including any that occur only outside this part of the corpus."""
        return self._dictionary.values

    @property
    def scale(self) -> Scale:
        """The values, read as their inferred type."""
        return self._dictionary.scale

    @property
    def type_id(self) -> str:
        """The inferred type: "number", "date" or "category"."""
        return self.scale.type_id

    def get_value(self, document: int) -> str:
        """Return the value of `document`."""
        return self.values[self.codes[document]]

    def to_strings(self) -> np.ndarray:
        """Return an object array with the value of each document."""
        return np.array(self.values, object)[self.codes]

    def select_documents(self, documents: np.ndarray) -> Self:
        """Return the column of the indices `documents`."""
        return replace(self, codes=self.codes[documents])

    def apply_bin(self, bin_name: str) -> "MetadataColumn":
        """Return the column of each document's bin. The bin "" merges the spellings of one value."""
        return self._dictionary.apply_bin(bin_name).select_documents(self.codes)


class MetadataOwner(Protocol):
    """What rules and groupings need of a corpus."""

    @property
    def metadata_columns(self) -> tuple[str, ...]:
        """The names of the columns."""

    def get_column(self, name: str) -> MetadataColumn:
        """Return the column `name`, or raise a UserError."""
