"""An explanation is data: a value, the formula that computes it, and that formula's operands."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from embexplorer.core.messages import tr, translate


@dataclass(frozen=True)
class Evidence:
    """Identifies the occurrences in a corpus that a count consists of."""

    words: tuple[str, ...]
    is_cooccurrence: bool = False  # two words within the model's window, rather than consecutive words
    at_sentence_start: bool = False
    at_sentence_end: bool = False
    is_characters: bool = False  # `words` are characters
    document: int | None = None  # restricts the search to this document index
    is_pattern: bool = False  # `words` holds one pattern, with wildcards and alternatives
    near: str = ""  # for a pattern: a word that must occur within the model's window of the hit
    documents: tuple[int, ...] | None = field(default=None, repr=False)  # restricts the search to a group
    positions: tuple[int, ...] | None = field(default=None, repr=False)  # the hits themselves, as tokens
    group_name: str = ""  # the name of `documents` or `positions`
    merge_count: int | None = None  # `words` are the subwords after this many merges


@dataclass(frozen=True)
class Supplement:
    """A titled list of values that relate to an explanation but are not operands of its formula."""

    title: str
    items: Sequence["Explanation"]
    note: str = ""


@dataclass(frozen=True)
class Explanation:
    """A `value` and its derivation.

    `formula` is arithmetic in which {0}, {1}, ... stand for the `parts`: 'log2({0} / ({1} * {2}))'. It may
    use + - * / ** and log2, log10, ln, exp, sqrt, max and min. A count or a constant has no formula or parts.
    """

    label: str  # textbook notation: 'c(read a)'
    value: float
    formula: str = ""
    parts: Sequence["Explanation"] = ()
    note: str = ""  # what the value means, or which fall-back it depends on
    evidence: Evidence | None = None
    supplements: tuple[Supplement, ...] = ()
    vectors: tuple[tuple[str, np.ndarray], ...] = field(default=(), compare=False)  # named, for drawing
    is_probability: bool = False  # a language model's p(word | history), or its uniform base

    def __str__(self) -> str:
        return "\n".join(self._format_lines(""))

    @property
    def nearest_evidence(self) -> Evidence | None:
        """This value's evidence, or else that of the first part that has any."""
        return self.evidence or next((part.evidence for part in self.parts if part.evidence), None)

    def format_operands(self) -> list[str]:
        """Format the parts' values for the formula, with parentheses around a negative beside an operator."""
        sole_arguments = set(re.findall(r"(?:^|\(|, )\{(\d+)\}(?=$|\)|,)", self.formula))
        operands = []
        for index, part in enumerate(self.parts):
            text = format_number(part.value)
            needs_parentheses = part.value < 0 and str(index) not in sole_arguments
            operands.append(f"({text})" if needs_parentheses else text)
        return operands

    def to_json(self) -> dict[str, Any]:
        """Return the whole tree as JSON data."""
        return {
            "label": self.label,
            "value": self.value,
            "formula": self.formula,
            "note": self.note,
            "parts": [part.to_json() for part in self.parts],
            "asides": [
                {"title": entry.title, "note": entry.note, "items": [item.to_json() for item in entry.items]}
                for entry in self.supplements
            ],
        }

    def _format_lines(self, indent: str) -> list[str]:
        steps = [translate(self.label), format_number(self.value)]
        if self.formula:
            steps.insert(1, self.formula.format(*self.format_operands()))
        lines = [indent + " = ".join(steps) + _format_note(self.note)]
        for part in self.parts:
            lines += part._format_lines(indent + "  ")
        for entry in self.supplements:
            items = ", ".join(f"{translate(item.label)} {format_number(item.value)}" for item in entry.items)
            lines.append(f"{indent}{translate(entry.title)}: {items}{_format_note(entry.note)}")
        return lines


class LazyParts(Sequence[Explanation]):
    """Parts that need a corpus search and are rarely opened. `compute_parts` runs on first access."""

    def __init__(self, compute_parts: Callable[[], Sequence[Explanation]]) -> None:
        self._compute_parts = compute_parts

    @cached_property
    def _parts(self) -> tuple[Explanation, ...]:
        return tuple(self._compute_parts())

    def __getitem__(self, index: Any) -> Any:
        return self._parts[index]

    def __len__(self) -> int:
        return len(self._parts)

    def __eq__(self, other: object) -> bool:
        return self._parts == other

    def __hash__(self) -> int:
        return hash(self._parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._parts,)


def join_operands(operator: str, parts: Sequence[Explanation]) -> str:
    """Return the formula that puts `operator` between all `parts`: '{0} + {1} + {2}'."""
    return f" {operator} ".join(f"{{{index}}}" for index in range(len(parts)))


def format_number(value: float, digits: int = 4) -> str:
    """Format an integer or a large `value` in full, and any other to `digits` significant digits."""
    if math.isnan(value):
        return tr("undefined")
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    is_integral = value == round(value) or abs(value) >= 10**digits - 0.5
    text = f"{round(value):,}" if is_integral and abs(value) < 1e15 else f"{value:.{digits}g}"
    return text.replace("-", "−")


def _format_note(note: str) -> str:
    return f"    [{translate(note)}]" if note else ""
