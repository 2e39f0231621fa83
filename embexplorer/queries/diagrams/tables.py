"""Labelled tables of shaded numbers, from which the diagrams' matrices and vectors are built."""

from collections.abc import Callable, Collection, Sequence
from unicodedata import east_asian_width

import numpy as np

from embexplorer.core.explanation import format_number
from embexplorer.queries.diagrams.elements import Element, Layout, Link, Space, Text, Tile, create_column

CAPTION_SIZE = 0.85
_MAX_LABEL_LENGTH = 16
_MAX_UPRIGHT_LABEL_WIDTH = 4  # in Latin characters


def format_cell(value: float, decimals: int = 2) -> str:
    """Format `value` narrowly: a whole or large number in full, and a fraction without its leading zero."""
    if np.isnan(value):
        return "?"
    if np.isinf(value) or value == round(value) or abs(value) >= 100:
        return format_number(value, 2)
    text = f"{value:z.{decimals if abs(value) < 10 else 1}f}"
    if abs(value) < 1:
        text = text.replace("0.", ".")
    return text.replace("-", "−")


def create_caption(text: str) -> Text:
    """Return `text` as secondary text."""
    return Text(text, CAPTION_SIZE, "muted")


def create_label(
    text: str,
    is_selected: bool = False,
    link: Link | None = None,
    alignment: float = 1,
    is_slanted: bool = False,
) -> Tile:
    """Return the label `text`, elided if it is long, and emphasised if `is_selected`."""
    line = " ".join(text.split())
    if len(line) > _MAX_LABEL_LENGTH:
        text = line[: _MAX_LABEL_LENGTH - 1] + "…"
    elif line != text:  # otherwise a Message keeps its template
        text = line
    colour = "accent" if is_selected else "text"
    return Tile(Text(text, 1, colour, is_selected, alignment, is_slanted), link)


def create_column_labels(labels: Sequence[str], selected_index: int | None = None) -> list[Element]:
    """Return `labels`, slanted if any is wider than a typical cell."""
    widths = [sum(2 if east_asian_width(character) == "W" else 1 for character in label) for label in labels]
    return [
        create_label(label, index == selected_index, None, 0.5, max(widths) > _MAX_UPRIGHT_LABEL_WIDTH)
        for index, label in enumerate(labels)
    ]


def create_cells(
    values: np.ndarray,
    create_link: Callable[[int, int], Link],
    marked_cells: Collection[tuple[int, int]] = (),
    is_signed: bool = True,
    limit: float | None = None,
    format_value: Callable[[float], str] | None = format_cell,
) -> list[list[Element]]:
    """Return a shaded tile for each cell of the matrix `values`; a narrow stripe if `format_value` is None.

    `create_link` takes a row and a column index. `limit` has the strongest shade: by default, the maximum.
    """
    limit = limit or float(np.abs(values[np.isfinite(values)]).max(initial=0)) or 1
    outline = "text" if is_signed else "warning"  # negative cells are orange themselves

    def create_cell(row: int, column: int) -> Tile:
        value = float(values[row, column])
        is_shaded = np.isfinite(value) and value != 0
        child: Element = Space(0, 1)
        if format_value is not None:
            child = Text(format_value(value), colour="text" if is_shaded else "muted")
        return Tile(
            child,
            create_link(row, column),
            float(np.clip(value / limit, -1, 1)) if is_shaded else None,
            is_signed,
            "window",
            outline if (row, column) in marked_cells else "",
        )

    return [[create_cell(row, column) for column in range(values.shape[1])] for row in range(len(values))]


def create_table(
    cells: Sequence[Sequence[Element]],
    row_labels: Sequence[Element] = (),
    column_labels: Sequence[Element] = (),
    has_more_rows: bool = False,
    has_more_columns: bool = False,
) -> Layout:
    """Return `cells` with optional labels, and with ellipses where the matrix continues."""
    rows = [list(row) for row in cells]
    if has_more_rows:
        rows.append([Text("⋮", colour="muted")] * len(rows[0]))
    if has_more_columns:
        rows = [
            [*row, Tile(Text("⋯" if i < len(cells) else "", colour="muted"))] for i, row in enumerate(rows)
        ]
    labels = [*row_labels, *[Space()] * (len(rows) - len(row_labels))]
    if column_labels:
        rows.insert(0, [*column_labels, *[Space()] * (len(rows[0]) - len(column_labels))])
        labels.insert(0, Space())
    return Layout([[label, *row] for label, row in zip(labels, rows, strict=True)])


def add_heading(title: str, body: Element, caption: str = "") -> Layout:
    """Return `body` below `title` and an optional `caption`."""
    captions = [create_caption(caption)] if caption else []
    return create_column(Text(title, is_bold=True), *captions, body, gap=0.1)


def select_indices(length: int, limit: int, selected_index: int | None) -> list[int]:
    """Return the first `limit` indices of range(`length`); `selected_index` replaces the last if absent."""
    indices = list(range(min(length, limit)))
    if selected_index is not None and selected_index not in indices:
        indices[-1] = selected_index
    return indices
