"""Results whose every number has an explanation."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from embexplorer.core.explanation import Explanation
from embexplorer.queries.base import ExplanationQuery, Provenance, Result


@dataclass(frozen=True, eq=False)
class ExplainedResult(Result):
    """A result that consists of named tuples, one for each row of its table."""

    @property
    @abstractmethod
    def rows(self) -> Sequence[Any]:
        """The named tuples."""

    @abstractmethod
    def explain(self, row: int, field: str) -> Explanation:
        """Explain the value of `field` in the row with index `row`."""


@dataclass(frozen=True)
class FieldExplanationQuery(ExplanationQuery):
    """The value of `field` in one `row` of `result`."""

    result: ExplainedResult
    row: int
    field: str

    @property
    def provenance(self) -> Provenance:
        """That of the result."""
        return self.result.provenance

    def explain(self) -> Explanation:
        """Explain the value."""
        return self.result.explain(self.row, self.field)
