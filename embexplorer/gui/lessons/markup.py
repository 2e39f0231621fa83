"""A step's rendered text as HTML."""

import html
from collections.abc import Sequence

from embexplorer.gui.widgets import theme
from embexplorer.lessons.template import Segment


def render_segments(segments: Sequence[Segment]) -> str:
    """Return `segments` with the computed values emphasised, and without links."""
    return "".join(
        render_emphasis(segment.text) if segment.is_computed else html.escape(segment.text)
        for segment in segments
    )


def render_emphasis(text: str) -> str:
    """Return `text` in bold and in the accent colour."""
    return f"<b style='color:{theme.get_theme().accent}'>{html.escape(text)}</b>"


def render_link(target: str, markup: str, is_underlined: bool = False) -> str:
    """Return `markup` as a link to `target`."""
    style = "" if is_underlined else "text-decoration:none"
    return f"<a href='{target}' style='{style}'>{markup}</a>"
