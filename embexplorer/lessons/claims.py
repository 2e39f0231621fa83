"""A step's checkable assertions, such as “cosine(cat, dog) > cosine(cat, tiger)”."""

import math
import re
from dataclasses import dataclass
from typing import Self

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.lessons.quantities import Value
from embexplorer.lessons.template import Quantity
from embexplorer.workspace.workspace import Workspace

_CLAIM_PATTERN = re.compile(r"(\w+(?:\(.*?\))?) +(<|>|=|has|lacks) +(.+)")
_NUMBER_PATTERN = re.compile(r"-?(\d+(\.\d+)?|inf|\d+/[1-9]\d*)")
_LIST_RELATIONS = ("has", "lacks")


@dataclass(frozen=True)
class Claim:
    """A relation between a quantity and a literal or another quantity."""

    text: str
    left: Quantity
    relation: str
    right: Quantity | str  # a number stays as written, since its decimals give the tolerance

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `text`, or raise a UserError that gives the syntax."""
        match = _CLAIM_PATTERN.fullmatch(text.strip())
        if not match:
            raise UserError(
                Message(
                    "“{text}” is not a claim. Write a quantity, then <, >, =, has or lacks, then a value.",
                    text=text,
                )
            )
        left, relation, right = match.groups()
        is_literal = relation in _LIST_RELATIONS or _NUMBER_PATTERN.fullmatch(right)
        return cls(text, Quantity.parse(left), relation, right if is_literal else Quantity.parse(right))

    def is_true(self, workspace: Workspace) -> bool:
        """Evaluate the claim on `workspace`."""
        value = self.left.evaluate(workspace)
        if self.relation in _LIST_RELATIONS:
            return (self.right in self._require_words(value)) == (self.relation == "has")
        if isinstance(self.right, Quantity):
            right = self._require_number(self.right.evaluate(workspace))
            tolerance = 0.0
        else:
            right, tolerance = _parse_number(self.right)
        left = self._require_number(value)
        if self.relation == "=":
            return math.isclose(left, right, rel_tol=1e-6, abs_tol=tolerance + 1e-12)
        return left < right if self.relation == "<" else left > right

    def _require_words(self, value: Value) -> tuple[str, ...]:
        if not isinstance(value, tuple):
            raise UserError(
                Message(
                    "In “{text}”, {name} is a number. Use <, > or =.", text=self.text, name=self.left.name
                )
            )
        return value

    def _require_number(self, value: Value) -> float:
        if isinstance(value, tuple):
            raise UserError(
                Message("“{text}” compares a list of words with a number. Use has or lacks.", text=self.text)
            )
        return float(value)


def _parse_number(text: str) -> tuple[float, float]:
    """Return the value of a decimal or a fraction, and half a unit of its last decimal (0 if it has none)."""
    numerator, _, denominator = text.partition("/")
    decimal_count = len(numerator.partition(".")[2])
    tolerance = 0.5 * 10**-decimal_count if decimal_count else 0.0
    return float(numerator) / float(denominator or 1), tolerance
