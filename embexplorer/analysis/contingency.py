"""Measures of association in 2 x 2 tables, for key words and collocations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from embexplorer.core.explanation import Explanation, join_operands
from embexplorer.core.messages import Message

LOG_LIKELIHOOD = Message("Log-likelihood")
LOG_RATIO = Message("Log ratio")
T_SCORE = Message("t-score")
LOG_DICE = Message("logDice")

_ZERO_COUNT_SUBSTITUTE = 0.5


@dataclass(frozen=True, eq=False)
class ContingencyTable:
    """The observed counts, as scalars or as arrays of one shape.

    `o11` counts the word in the target, and `o12` the target's other tokens. `o21` and `o22` are the same
    for the reference.
    """

    o11: Any
    o12: Any
    o21: Any
    o22: Any

    @classmethod
    def from_margins(cls, count: Any, row_total: Any, column_total: Any, total: float) -> Self:
        """Complete the table whose first cell is `count`, from its first row's and first column's totals."""
        count = np.asarray(count, float)
        cells = (count, row_total - count, column_total - count, total - row_total - column_total + count)
        return cls(*(np.maximum(cell, 0) for cell in cells))  # weighted counts have rounding errors

    @property
    def observed(self) -> tuple[Any, ...]:
        """The four counts, row by row."""
        return self.o11, self.o12, self.o21, self.o22

    @property
    def expected(self) -> tuple[Any, ...]:
        """The four counts that the margins predict under independence."""
        total = sum(self.observed)
        rows = (self.o11 + self.o12, self.o21 + self.o22)
        columns = (self.o11 + self.o21, self.o12 + self.o22)
        return tuple(row * (column / total) for row in rows for column in columns)

    @property
    def log_likelihood(self) -> Any:
        """Dunning's G², negative where the word is rarer in the target than expected."""
        expected = self.expected
        return np.sign(self.o11 - expected[0]) * 2 * sum(map(_compute_term, self.observed, expected))

    @property
    def log_ratio(self) -> Any:
        """Hardie's binary logarithm of the ratio of the relative frequencies. A zero count becomes ½."""
        target_rate = _replace_zero(self.o11) / (self.o11 + self.o12)
        return np.log2(target_rate / (_replace_zero(self.o21) / (self.o21 + self.o22)))

    @property
    def t_score(self) -> Any:
        """The excess over the expected count, divided by the root of the count."""
        return (self.o11 - self.expected[0]) / np.sqrt(self.o11)

    @property
    def log_dice(self) -> Any:
        """Rychlý's logDice, which is at most 14 and does not depend on the size of the corpus."""
        return 14 + np.log2(2 * self.o11 / (2 * self.o11 + self.o12 + self.o21))


@dataclass(frozen=True)
class ContingencyExplainer:
    """Explains the measures of one table, whose four `cells` are explanations of the observed counts."""

    cells: Sequence[Explanation]

    def explain_log_likelihood(self) -> Explanation:
        """Explain G² as a sum over the four cells."""
        value = float(self._table.log_likelihood)
        formula = "-2 * ({0} + {1} + {2} + {3})" if value < 0 else "2 * ({0} + {1} + {2} + {3})"
        note = Message(
            "How far the four counts are from those expected of unrelated words; negative if the first is "
            "lower. It treats tokens as independent, so it ranks words but is no test."
        )
        terms = tuple(map(self._explain_term, range(4)))
        return Explanation(LOG_LIKELIHOOD, value, formula, terms, note, self.cells[0].evidence)

    def explain_log_ratio(self) -> Explanation:
        """Explain the log ratio from the two relative frequencies."""
        parts = (
            self._explain_rate(Message("rate in the target"), 0),
            self._explain_rate(Message("rate in the reference"), 2),
        )
        note = Message("The size of the difference: each unit is a doubling of the relative frequency.")
        value = float(self._table.log_ratio)
        return Explanation(LOG_RATIO, value, "log2({0} / {1})", parts, note, self.cells[0].evidence)

    def explain_t_score(self) -> Explanation:
        """Explain the t-score from the observed and expected counts."""
        parts = (self.cells[0], self._explain_expected(0))
        note = Message(
            "The excess over the expected count, in standard deviations. It favours frequent words."
        )
        return Explanation(T_SCORE, float(self._table.t_score), "({0} - {1}) / sqrt({0})", parts, note)

    def explain_log_dice(self) -> Explanation:
        """Explain logDice from the first three cells."""
        formula = "14 + log2(2 * {0} / (2 * {0} + {1} + {2}))"
        note = Message("14 if the two words only ever occur together; each unit less halves that share.")
        return Explanation(LOG_DICE, float(self._table.log_dice), formula, tuple(self.cells[:3]), note)

    @property
    def _table(self) -> ContingencyTable:
        return ContingencyTable(*(float(cell.value) for cell in self.cells))

    def _explain_term(self, index: int) -> Explanation:
        subscript = _get_subscript(index)
        label = f"O{subscript} ln(O{subscript}/E{subscript})"
        observed = self.cells[index]
        if not observed.value:
            return Explanation(label, 0, note=Message("A count of 0 adds nothing."))
        expected = self._explain_expected(index)
        value = float(_compute_term(observed.value, expected.value))
        return Explanation(label, value, "{0} * ln({0} / {1})", (observed, expected))

    def _explain_expected(self, index: int) -> Explanation:
        row, column = divmod(index, 2)
        parts = (
            _explain_sum(Message("row total"), self.cells[2 * row : 2 * row + 2]),
            _explain_sum(Message("column total"), self.cells[column::2]),
            _explain_sum("N", self.cells),
        )
        note = Message("The count expected if the rows and the columns were unrelated.")
        value = self._table.expected[index]
        return Explanation(f"E{_get_subscript(index)}", value, "{0} * {1} / {2}", parts, note)

    def _explain_rate(self, label: Message, index: int) -> Explanation:
        count = self.cells[index]
        if not count.value:
            note = Message("The count is 0, which has no logarithm, so ½ takes its place.")
            count = Explanation(count.label, _ZERO_COUNT_SUBSTITUTE, note=note)
        size = _explain_sum(Message("row total"), self.cells[index : index + 2])
        return Explanation(label, count.value / size.value, "{0} / {1}", (count, size))


def _explain_sum(label: str, parts: Sequence[Explanation]) -> Explanation:
    return Explanation(label, sum(part.value for part in parts), join_operands("+", parts), tuple(parts))


def _get_subscript(index: int) -> str:
    return ("11", "12", "21", "22")[index]


def _compute_term(observed: Any, expected: Any) -> Any:
    """Return observed * ln(observed / expected), which is 0 where `observed` is."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(observed > 0, observed * np.log(np.divide(observed, expected)), 0)


def _replace_zero(counts: Any) -> Any:
    return np.where(counts > 0, counts, _ZERO_COUNT_SUBSTITUTE)
