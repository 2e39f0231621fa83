"""The query for a number whose result already holds its arithmetic."""

from dataclasses import dataclass

from embexplorer.core.explanation import Explanation
from embexplorer.queries.base import ExplanationQuery, Provenance


@dataclass(frozen=True)
class StoredExplanationQuery(ExplanationQuery):
    """Returns `explanation`, which was computed from `origin`."""

    explanation: Explanation
    origin: Provenance

    @property
    def provenance(self) -> Provenance:
        """The provenance of the result that gave the explanation."""
        return self.origin

    def explain(self) -> Explanation:
        """Return `explanation`."""
        return self.explanation
