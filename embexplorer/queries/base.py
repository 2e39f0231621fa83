"""The base classes of queries and results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True)
class Provenance:
    """The source, the model and the settings that a result was computed from; empty where none applies."""

    source_name: str = ""
    model_name: str = ""
    settings: Settings | None = None


class MethodDescription(NamedTuple):
    """Whole sentences, in the past tense, for a paper's methods section, and the works that they cite."""

    sentences: tuple[str, ...] = ()
    references: tuple[str, ...] = ()


class Series(NamedTuple):
    """One named line of a chart; `x` and `y` have the same length."""

    name: str
    x: Sequence[float] | np.ndarray
    y: Sequence[float] | np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(ABC):
    """The output of a query. `notes` are whole sentences to show beside it."""

    notes: tuple[str, ...] = ()
    provenance: Provenance = Provenance()

    @abstractmethod
    def to_table(self) -> Table:
        """Return the result as rows and columns, for export."""

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the explanations of the result's numbers, computing each one on demand."""
        return iter(())

    def describe_method(self) -> MethodDescription:
        """Return how this result was computed, beyond the corpus and the model that `provenance` names."""
        return MethodDescription()


ResultT = TypeVar("ResultT", bound=Result, covariant=True)


@dataclass(frozen=True)
class Query(ABC, Generic[ResultT]):
    """A computation with all of its inputs, so that equal queries have equal results."""

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Build the query that the view of `workspace` describes. It is cheap, and may raise UserError."""
        raise NotImplementedError(f"{cls.__name__} has no view options; pass its fields explicitly.")

    @property
    def preparation_key(self) -> Hashable:
        """The inputs of the slow, cached stages, or None.

        A running query with an equal key is filling caches that this one needs, so it is not cancelled.
        """
        return None

    @abstractmethod
    def run(self) -> ResultT:
        """Compute the result. It may be slow, so the window calls it on a worker thread."""


@dataclass(frozen=True, eq=False)
class TableResult(Result):
    """A result that consists of one table."""

    table: Table

    def to_table(self) -> Table:
        """Return the table."""
        return self.table


@dataclass(frozen=True, eq=False)
class ExplanationResult(Result):
    """One number with its arithmetic."""

    explanation: Explanation

    def to_table(self) -> Table:
        """Return one row for each node of the explanation."""
        return tabulate_explanation(self.explanation)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the explanation."""
        yield self.explanation


@dataclass(frozen=True)
class ExplanationQuery(Query[ExplanationResult]):
    """The query behind a clickable number."""

    @abstractmethod
    def explain(self) -> Explanation:
        """Compute the number and its arithmetic."""

    @property
    def provenance(self) -> Provenance:
        """What the number is computed from."""
        return Provenance()

    def update_inputs(self, workspace: Workspace) -> Self:
        """Return this query with the inputs that track `workspace` brought up to date. Most have none."""
        return self

    def run(self) -> ExplanationResult:
        """Wrap `explain()` in a result."""
        return ExplanationResult(self.explain(), provenance=self.provenance)


def tabulate_explanation(explanation: Explanation) -> Table:
    """Flatten the tree of `explanation` into rows, depth first."""
    columns = [Message("Depth"), Message("Quantity"), Message("Value"), Message("Formula"), Message("Note")]
    return Table(columns, list(_iter_rows(explanation, 0)))


def _iter_rows(explanation: Explanation, depth: int) -> Iterator[tuple[object, ...]]:
    formula = explanation.formula.format(*(part.label for part in explanation.parts))
    yield depth, explanation.label, explanation.value, formula, explanation.note
    for part in explanation.parts:
        yield from _iter_rows(part, depth + 1)


@dataclass(frozen=True)
class DeferredExplanationQuery(ExplanationQuery):
    """Calls `compute_explanation`, so that only the number that is clicked is explained."""

    compute_explanation: Callable[[], Explanation]

    def explain(self) -> Explanation:
        """Return the explanation."""
        return self.compute_explanation()
