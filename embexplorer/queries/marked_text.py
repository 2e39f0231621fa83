"""A result that is running text, whose spans are shaded and clickable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from embexplorer.queries.diagrams.elements import Link
from embexplorer.queries.diagrams.result import DiagramResult


class Mark(NamedTuple):
    """A span of text with its appearance and its link."""

    text: str
    link: Link | None = None
    shade: float | None = None  # from 0 to 1, or from -1 to 1 if `is_signed`
    is_signed: bool = False
    is_underlined: bool = False
    is_selected: bool = False
    is_muted: bool = False  # a caption or, with a link, a command
    is_large: bool = False  # its font grows with the view, for a projector


@dataclass(frozen=True, eq=False)
class MarkedTextResult(DiagramResult):
    """`paragraphs` of marks, beside a diagram if there are `levels`."""

    paragraphs: Sequence[Sequence[Mark]]
