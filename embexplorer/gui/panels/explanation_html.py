"""Renders an explanation as Qt rich text, in which every part is a link."""

import html
from collections.abc import Sequence

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Explanation, Supplement, format_number
from embexplorer.core.messages import Message, translate
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.formula import typeset_formula, typeset_label
from embexplorer.gui.widgets.text_direction import force_left_to_right
from embexplorer.queries.selection import get_backoff_chain

# The explanations from the clicked number down to one of its nested parts.
ExplanationPath = tuple[Explanation, ...]

_MAX_STRIP_DIMENSIONS = 120
_MAX_SYMBOLIC_PARTS = 5  # a longer formula is shown in numbers only, and the table below names its parts


class ExplanationRenderer:
    """Renders pages in the current theme, for a font of `em_size` pixels.

    The URL of a link is the index of its target in `link_targets`.
    """

    def __init__(self, em_size: float) -> None:
        self.link_targets: list[ExplanationPath] = []
        self._theme = theme.get_theme()
        self._em_size = em_size
        self._note_style = f"color:{self._theme.muted}; font-size:{em_size * 0.9:.0f}px"

    @property
    def style_sheet(self) -> str:
        """The default style sheet of the document that displays the page."""
        return f"a {{ color: {self._theme.accent}; text-decoration: none }} p {{ margin: 3px 0 }}"

    def render_page(self, path: ExplanationPath) -> str:
        """Return the HTML for the last explanation of `path`, with the earlier ones as breadcrumbs."""
        explanation = path[-1]
        equation = f"{typeset_label(explanation.label)} = {format_number(explanation.value)}"
        blocks = [
            self._render_breadcrumbs(path),
            f"<p style='font-size:large'><b>{equation}</b></p>",
            self._render_note(explanation.note),
            self._render_formula(path),
        ]
        supplements = [self._render_supplement(path, supplement) for supplement in explanation.supplements]
        if explanation.vectors:  # a cosine's first supplement, the shared contexts, must need no scrolling
            blocks += supplements[:1]
            blocks.append(self._render_vectors(explanation.vectors))
            supplements = supplements[1:]
        blocks.append(self._render_parts(path))
        backoff_chain = get_backoff_chain(explanation)
        if len(backoff_chain) > 1:
            blocks.append(_render_heading(Message("Lower orders, down to the shortest context")))
            blocks.append(self._render_table(path, backoff_chain))
        return "".join(blocks + supplements)

    def _render_link(self, markup: str, target: ExplanationPath) -> str:
        self.link_targets.append(target)
        return f"<a href='{len(self.link_targets) - 1}'>{markup}</a>"

    def _render_label_link(self, target: ExplanationPath) -> str:
        return self._render_link(typeset_label(target[-1].label), target)

    def _render_note(self, note: str) -> str:
        return f"<p>{self._render_muted_text(note)}</p>" if note else ""

    def _render_muted_text(self, text: str) -> str:
        return f"<span style='{self._note_style}'>{_escape_text(text)}</span>"

    def _render_breadcrumbs(self, path: ExplanationPath) -> str:
        links = [self._render_label_link(path[:length]) for length in range(1, len(path))]
        return f"<p>{' › '.join(links)} ›</p>" if links else ""

    def _render_formula(self, path: ExplanationPath) -> str:
        """Render the formula of the last explanation of `path` in symbols, then in numbers."""
        explanation = path[-1]
        if not explanation.formula:
            return ""
        targets = [(*path, part) for part in explanation.parts]
        symbols = [self._render_label_link(target) for target in targets]
        operands = explanation.format_operands()
        numbers = [self._render_link(text, target) for text, target in zip(operands, targets, strict=True)]
        numeric_formula = typeset_formula(explanation.formula, numbers, self._em_size)
        if len(targets) > _MAX_SYMBOLIC_PARTS:
            return numeric_formula
        return typeset_formula(explanation.formula, symbols, self._em_size) + numeric_formula

    def _render_parts(self, path: ExplanationPath) -> str:
        """Render the table of parts. A single part, such as the PMI in a PPMI, is expanded in its place."""
        parts = path[-1].parts
        if len(parts) != 1 or not parts[0].parts:
            return self._render_table(path, parts)
        part_path = (*path, parts[0])
        heading = f"<p><b>{typeset_label(parts[0].label)}</b></p>"
        return heading + self._render_formula(part_path) + self._render_table(part_path, parts[0].parts)

    def _render_table(self, path: ExplanationPath, parts: Sequence[Explanation]) -> str:
        """Render a row with the label and the value of each of `parts`, which are children of `path`."""
        if not parts:
            return ""
        rows = []
        for part in parts:
            label = self._render_label_link((*path, part))
            if not part.parts and part.note:
                label += f"<br>{self._render_muted_text(part.note)}"
            value = format_number(part.value)
            rows.append(f"<tr><td>{label}</td><td align=right style='white-space:nowrap'>{value}</td></tr>")
        return f"<hr><table width='100%' cellspacing=0 cellpadding=1>{''.join(rows)}</table>"

    def _render_supplement(self, path: ExplanationPath, supplement: Supplement) -> str:
        items = ", ".join(
            f"{self._render_label_link((*path, item))}&nbsp;{format_number(item.value, 2)}"
            for item in supplement.items
        )
        return f"{_render_heading(supplement.title)}<p>{items}</p>{self._render_note(supplement.note)}"

    def _render_vectors(self, named_vectors: Sequence[tuple[str, np.ndarray]]) -> str:
        """Render each (name, vector) as a colour strip of the dimensions that are largest overall."""
        vectors = np.array([vector / (np.abs(vector).max() or 1) for _, vector in named_vectors])
        dimensions = np.sort(find_top_indices(np.abs(vectors).sum(axis=0), _MAX_STRIP_DIMENSIONS))
        blocks = []
        for (name, _), vector in zip(named_vectors, vectors[:, dimensions], strict=True):
            blocks.append(f"<p><small>{_escape_text(name)}</small></p>")
            blocks.append(self._render_strip(vector))
        if self._theme is theme.GREYSCALE:
            scale = Message("dark above 0, light below")
        else:
            scale = Message("blue above 0, orange below")
        if vectors.shape[1] > _MAX_STRIP_DIMENSIONS:
            legend = Message(
                "A stripe for each of the {count} strongest dimensions: {scale}.",
                count=_MAX_STRIP_DIMENSIONS,
                scale=scale,
            )
        else:
            legend = Message("A stripe for each dimension: {scale}.", scale=scale)
        return "".join(blocks) + self._render_note(legend)

    def _render_strip(self, values: np.ndarray) -> str:
        """Render a stripe for each of `values`, which are from -1 to 1."""
        colour_map = theme.create_colour_map(self._theme.diverging)
        colours = colour_map[((values / 2 + 0.5) * 255).astype(np.uint8)] & 0xFFFFFF
        # One gradient with sharp steps, because a table cell for each stripe is slow to lay out.
        stops = ", ".join(
            f"stop:{(index + side) / len(values) + inset:.4f} #{colour:06x}"
            for index, colour in enumerate(colours.tolist())
            for side, inset in ((0, 0.0002), (1, -0.0002))
        )
        cell = f"<td style='background:qlineargradient(x1:0, y1:0, x2:1, y2:0, {stops})'></td>"
        return f"<table width='100%' cellspacing=0 cellpadding=0><tr>{cell}</tr></table>"


def _escape_text(text: str) -> str:
    """Translate `text`, and escape it for HTML."""
    return html.escape(force_left_to_right(translate(text)))


def _render_heading(title: str) -> str:
    return f"<p style='margin-top:10px'><b>{_escape_text(title)}</b></p>"
