"""A step's text, with placeholders for computed values: “The cosine is {cosine(cat, dog)}.”"""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, Self

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation, format_number
from embexplorer.core.messages import Message, translate
from embexplorer.lessons.explanations import DEFINITIONS, QUERY_BUILDERS, wrap_explanation
from embexplorer.lessons.quantities import VALUE_FUNCTIONS, Value
from embexplorer.queries.base import ExplanationQuery
from embexplorer.workspace.workspace import Workspace

QUANTITIES: dict[str, Callable[..., object]] = {**VALUE_FUNCTIONS, **QUERY_BUILDERS}

_CJK_CHARACTER = "[\u3000-\u9fff\uff00-\uffef]"
_CJK_LINE_BREAK = re.compile(rf"(?<={_CJK_CHARACTER})\r?\n\s*(?={_CJK_CHARACTER})")


def _format_significant(value: float) -> str:
    """Format to three significant digits, or two below 1e-4. An exponent is illegible on a projector."""
    value = round(value, 12)
    if 0 < abs(value) < 1e-4:
        decimal_count = 1 - math.floor(math.log10(abs(value)))
        return f"{value:.{decimal_count}f}"
    return format_number(value, 3)


def _format_fraction(value: float) -> str:
    """Format as a fraction if `value` is one with a denominator up to 10**7."""
    if math.isfinite(value):
        fraction = Fraction(value).limit_denominator(10**7)
        if math.isclose(fraction, value, rel_tol=1e-12):
            return str(fraction)
    return _format_significant(value)


def _format_percent(value: float) -> str:
    return f"{value * 100:.1f}".removesuffix(".0") + "%"


def _format_decimals(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


_FORMATTERS = {
    "": _format_significant,
    "fraction": _format_fraction,
    "percent": _format_percent,
    "decimals": _format_decimals,
}


@dataclass(frozen=True)
class Quantity:
    """A call of one of QUANTITIES. Its `arguments` are plain words, never expressions."""

    name: str
    arguments: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `text`, such as 'cosine(cat, dog)', and check the name and the number of arguments."""
        match = re.fullmatch(r"\s*(\w+)(?:\((.*)\))?\s*", text)
        if not match or match[1] not in QUANTITIES:
            choices = ", ".join(QUANTITIES)
            raise UserError(
                Message(
                    "“{text}” is not a quantity. The quantities are {choices}.", text=text, choices=choices
                )
            )
        name, argument_text = match.groups()
        arguments = tuple(part.strip() for part in re.split("[,，]", argument_text)) if argument_text else ()
        signature = inspect.signature(QUANTITIES[name])
        try:
            signature.bind(None, *arguments)
        except TypeError:
            expected = f"{name}({', '.join(list(signature.parameters)[1:])})"
            raise UserError(
                Message("Write {expected}, not {text}.", expected=expected, text=text.strip())
            ) from None
        return cls(name, arguments)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.arguments)})" if self.arguments else self.name

    def evaluate(self, workspace: Workspace) -> Value:
        """Compute the quantity for `workspace`."""
        return self.explain(workspace)[0]

    def explain(self, workspace: Workspace) -> tuple[Value, ExplanationQuery | None]:
        """Return the value for `workspace`, and the query that explains it; a list of words has none."""
        if self.name in QUERY_BUILDERS:
            query = QUERY_BUILDERS[self.name](workspace, *self.arguments)
            return query.explain().value, query
        value = VALUE_FUNCTIONS[self.name](workspace, *self.arguments)
        if isinstance(value, tuple):
            return value, None
        definition = Explanation(str(self), float(value), note=DEFINITIONS[self.name])
        return value, wrap_explanation(workspace, definition)


@dataclass(frozen=True)
class Segment:
    """A run of rendered text: either literal, or the value of a placeholder, which `query` explains."""

    text: str
    is_computed: bool
    query: ExplanationQuery | None = field(default=None, compare=False)


class Placeholder(NamedTuple):
    """A quantity in a template, and the name of its number format."""

    quantity: Quantity
    format_name: str

    def render(self, workspace: Workspace) -> Segment:
        """Compute the quantity for `workspace`, and format it."""
        value, query = self.quantity.explain(workspace)
        if isinstance(value, tuple):
            return Segment(", ".join(map(translate, value)), True)
        return Segment(_FORMATTERS[self.format_name](float(value)), True, query)


@dataclass(frozen=True)
class Template:
    """Text in which `literals` stand before, between and after `placeholders`."""

    literals: tuple[str, ...]
    placeholders: tuple[Placeholder, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `text`, in which a placeholder is {quantity} or {quantity|format}."""
        parts = re.split(r"\{([^{}]*)\}", " ".join(_CJK_LINE_BREAK.sub("", text).split()))
        literals = tuple(parts[::2])
        if re.search("[{}]", "".join(literals)):
            raise UserError(Message("The text has an unmatched brace."))
        return cls(literals, tuple(map(_parse_placeholder, parts[1::2])))

    def render(self, workspace: Workspace | None) -> list[Segment]:
        """Fill in the placeholders from `workspace`, or with an ellipsis if it is None."""
        segments = [Segment(self.literals[0], False)]
        for placeholder, literal in zip(self.placeholders, self.literals[1:], strict=True):
            value = placeholder.render(workspace) if workspace else Segment("…", True)
            segments += [value, Segment(literal, False)]
        return segments


def _parse_placeholder(text: str) -> Placeholder:
    quantity, _, format_name = text.partition("|")
    if format_name.strip() not in _FORMATTERS:
        choices = ", ".join(filter(None, _FORMATTERS))
        raise UserError(
            Message("“{name}” is not a format. The formats are {choices}.", name=format_name, choices=choices)
        )
    return Placeholder(Quantity.parse(quantity), format_name.strip())
