"""The result of a diagram's query, and the links from its numbers to their explanations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from embexplorer.core.explanation import Explanation, format_number
from embexplorer.queries.base import DeferredExplanationQuery, Result
from embexplorer.queries.diagrams.elements import Element, Link
from embexplorer.storage.tables import Table


@dataclass(frozen=True, eq=False)
class DiagramResult(Result):
    """A diagram, and its numbers as a table.

    `levels` go from the most detailed version to the least. Each holds arrangements of the same content.
    """

    levels: Sequence[Sequence[Element]]
    table: Table

    def to_table(self) -> Table:
        """Return the table."""
        return self.table


def link_number(value: float, explain: Callable[..., Explanation], *arguments: Any) -> Link:
    """Return a link to `explain(*arguments)`, whose value is `value`."""
    return Link(format_number(value), DeferredExplanationQuery(partial(explain, *arguments)))


def link_explanation(explanation: Explanation) -> Link:
    """Return a link to `explanation`."""
    return link_number(explanation.value, lambda: explanation)
