"""The elements of a diagram. Each measures and draws itself on a `Surface`; all lengths are in ems."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from embexplorer.queries.base import ExplanationQuery

LINE_HEIGHT = 1.3
SLANT_ANGLE = math.radians(55)
_SCRIPT_SCALE = 0.72


class Size(NamedTuple):
    """A width and a height."""

    width: float
    height: float


class Rect(NamedTuple):
    """A rectangle with its top-left corner at (`x`, `y`)."""

    x: float
    y: float
    width: float
    height: float

    def align(self, size: Size, x_fraction: float = 0.5, y_fraction: float = 0.5) -> "Rect":
        """Return a rectangle of `size` inside this one, preceded by these fractions of the spare space."""
        x = self.x + (self.width - size.width) * x_fraction
        return Rect(x, self.y + (self.height - size.height) * y_fraction, *size)


@dataclass(frozen=True)
class Link:
    """The effect of a click: `selection` and the `sentence` options change, and `query` is explained."""

    tooltip: str
    query: ExplanationQuery | None = None
    selection: Mapping[str, Any] = field(default_factory=dict)
    sentence: Mapping[str, Any] = field(default_factory=dict)


class Surface(Protocol):
    """What elements draw on. A colour is the name of a field of the theme."""

    def measure_text(self, text: str, is_bold: bool) -> float:
        """Return the width of `text`, translated, at a size of 1."""

    def draw_text(self, text: "Text", x: float, y: float) -> None:
        """Draw `text` starting at `x` and vertically centred on `y`."""

    def draw_line(self, points: Sequence[tuple[float, float]], colour: str) -> None:
        """Draw a line through `points`."""

    def fill_rect(self, rect: Rect, colour: str) -> None:
        """Fill `rect` with `colour`."""

    def draw_tile(self, tile: "Tile", rect: Rect) -> None:
        """Draw the background, the child and the outline of `tile` in `rect`, and register its link."""

    def draw_scaled(self, element: "Element", rect: Rect, scale: float) -> None:
        """Draw `element` in `rect`, with all of its lengths multiplied by `scale`."""


class Element(ABC):
    """A node of a diagram."""

    @abstractmethod
    def measure(self, surface: Surface) -> Size:
        """Return the minimum size."""

    @abstractmethod
    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the element in `rect`, which is at least of its minimum size."""


@dataclass(frozen=True)
class Space(Element):
    """An empty area."""

    width: float = 0
    height: float = 0

    def measure(self, surface: Surface) -> Size:
        """Return the given size."""
        return Size(self.width, self.height)

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw nothing."""


@dataclass(frozen=True)
class Text(Element):
    """One line of text. `alignment` is the fraction of the spare width that precedes it."""

    text: str
    size: float = 1
    colour: str = "text"
    is_bold: bool = False
    alignment: float = 0.5
    is_slanted: bool = False  # it rises from the bottom centre at SLANT_ANGLE, as a column's label

    def measure(self, surface: Surface) -> Size:
        """Return the size of the line; for a slanted one, the size that it needs above its column."""
        width = surface.measure_text(self.text, self.is_bold) * self.size
        if self.is_slanted:
            return Size(LINE_HEIGHT * self.size, width * math.sin(SLANT_ANGLE) + 0.7 * self.size)
        return Size(width, LINE_HEIGHT * self.size)

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the line."""
        if self.is_slanted:
            surface.draw_text(self, rect.x + rect.width / 2 - 0.2, rect.y + rect.height - 0.4 * self.size)
        else:
            x = rect.align(self.measure(surface), self.alignment).x
            surface.draw_text(self, x, rect.y + rect.height / 2)


@dataclass(frozen=True)
class Tile(Element):
    """`child` with an optional background, outline and link. It fills the rectangle that it is given."""

    child: Element
    link: Link | None = None
    shade: float | None = None  # from 0 to 1, or from -1 to 1 if `is_signed`
    is_signed: bool = False
    background: str = ""
    outline: str = ""
    padding: tuple[float, float] = (0.22, 0)  # horizontal and vertical

    def measure(self, surface: Surface) -> Size:
        """Return the size of the child with its padding."""
        width, height = self.child.measure(surface)
        return Size(width + 2 * self.padding[0], height + 2 * self.padding[1])

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the tile."""
        surface.draw_tile(self, rect)

    def get_child_rect(self, rect: Rect) -> Rect:
        """Return `rect` without the padding."""
        return rect.align(Size(rect.width - 2 * self.padding[0], rect.height - 2 * self.padding[1]))


@dataclass(frozen=True)
class Layout(Element):
    """A grid of `rows` of equal length. `alignment` positions it, as for `Rect.align`."""

    rows: Sequence[Sequence[Element]]
    column_gap: float = 0
    row_gap: float = 0
    alignment: tuple[float, float] = (0.5, 0.5)

    def measure(self, surface: Surface) -> Size:
        """Return the size of the grid."""
        return self._sum_tracks(*self._measure_tracks(surface))

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw each child in its cell."""
        widths, heights = self._measure_tracks(surface)
        left, y, _, _ = rect.align(self._sum_tracks(widths, heights), *self.alignment)
        for row, height in zip(self.rows, heights, strict=True):
            x = left
            for child, width in zip(row, widths, strict=True):
                child.draw(surface, Rect(x, y, width, height))
                x += width + self.column_gap
            y += height + self.row_gap

    def _measure_tracks(self, surface: Surface) -> tuple[list[float], list[float]]:
        """Return the widths of the columns and the heights of the rows."""
        sizes = [[child.measure(surface) for child in row] for row in self.rows]
        widths = [max(size.width for size in column) for column in zip(*sizes, strict=True)]
        return widths, [max((size.height for size in row), default=0) for row in sizes]

    def _sum_tracks(self, widths: Sequence[float], heights: Sequence[float]) -> Size:
        width = sum(widths) + self.column_gap * (len(widths) - 1)
        return Size(width, sum(heights) + self.row_gap * (len(heights) - 1))


def create_row(*children: Element, gap: float = 0, alignment: tuple[float, float] = (0.5, 0.5)) -> Layout:
    """Return `children` side by side."""
    return Layout([children], column_gap=gap, alignment=alignment)


def create_column(*children: Element, gap: float = 0, alignment: tuple[float, float] = (0.5, 0.5)) -> Layout:
    """Return `children` from top to bottom."""
    return Layout([[child] for child in children], row_gap=gap, alignment=alignment)


@dataclass(frozen=True)
class Fraction(Element):
    """A stacked fraction."""

    numerator: Element
    denominator: Element

    def measure(self, surface: Surface) -> Size:
        """Return a size that is symmetric about the bar, so that the bar is level with adjacent text."""
        top = self.numerator.measure(surface)
        bottom = self.denominator.measure(surface)
        return Size(max(top.width, bottom.width) + 0.3, 2 * max(top.height, bottom.height) + 0.2)

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the operands and the bar."""
        x, y, width, height = rect.align(self.measure(surface))
        bar_y = y + height / 2
        self.numerator.draw(surface, Rect(x, y, width, height / 2 - 0.1))
        self.denominator.draw(surface, Rect(x, bar_y + 0.1, width, height / 2 - 0.1))
        surface.draw_line([(x, bar_y), (x + width, bar_y)], "text")


@dataclass(frozen=True)
class Script(Element):
    """`child` as a subscript or a superscript; `script` is "sub" or "sup"."""

    child: Element
    script: str

    def measure(self, surface: Surface) -> Size:
        """Return the reduced size of the child."""
        width, height = self.child.measure(surface)
        return Size(width * _SCRIPT_SCALE, height * _SCRIPT_SCALE)

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the child reduced, below or above the centre of the line."""
        offset = 0.28 if self.script == "sub" else -0.33
        surface.draw_scaled(self.child, rect._replace(y=rect.y + offset), _SCRIPT_SCALE)


@dataclass(frozen=True)
class Parentheses(Element):
    """`child` between parentheses of its own height."""

    child: Element

    def measure(self, surface: Surface) -> Size:
        """Return the size of the child with both parentheses."""
        width, height = self.child.measure(surface)
        return Size(width + 1.1, height)

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the child, and each parenthesis as a parabola."""
        x, y, width, height = rect.align(self.measure(surface))
        self.child.draw(surface, rect)
        depth = min(0.12 * height, 0.35)
        steps = [step / 8 for step in range(-8, 9)]
        for edge, direction in ((x + 0.15, 1), (x + width - 0.15, -1)):
            points = [(edge + direction * depth * t * t, y + height * (0.5 + 0.46 * t)) for t in steps]
            surface.draw_line(points, "text")


@dataclass(frozen=True)
class Arrow(Element):
    """An arrow to the right, across the width that it is given."""

    def measure(self, surface: Surface) -> Size:
        """Return the minimum size."""
        return Size(1.3, 0.7)

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the shaft and the head."""
        right = rect.x + rect.width
        y = rect.y + rect.height / 2
        surface.draw_line([(rect.x, y), (right, y)], "muted")
        surface.draw_line([(right - 0.35, y - 0.25), (right, y), (right - 0.35, y + 0.25)], "muted")


@dataclass(frozen=True)
class Bar(Element):
    """A horizontal bar that is filled to `fraction`, from 0 to 1."""

    fraction: float

    def measure(self, surface: Surface) -> Size:
        """Return the size of the full bar."""
        return Size(3.2, 0.7)

    def draw(self, surface: Surface, rect: Rect) -> None:
        """Draw the track and its filled part."""
        track = rect.align(self.measure(surface))
        surface.fill_rect(track, "border")
        surface.fill_rect(track._replace(width=track.width * self.fraction), "accent")
