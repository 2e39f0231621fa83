"""The values of the custom-painted plots as text, for screen readers."""

from collections.abc import Iterable

from PySide6.QtCore import QRectF

from embexplorer.core.explanation import format_number
from embexplorer.core.messages import tr, translate
from embexplorer.queries.grid import Grid
from embexplorer.queries.scene import Scene

_MAX_ROW_COUNT = 12
_MAX_COLUMN_COUNT = 12
_MAX_WORD_COUNT = 30


def describe_cells(grid: Grid, row_range: tuple[int, int], column_range: tuple[int, int]) -> str:
    """Return the size of `grid`, and a line for each of the first rows in `row_range`."""
    row_count, column_count = grid.shape
    lines = [
        tr(
            "{measure}, {rows:,} rows by {columns:,} columns.",
            measure=grid.measure,
            rows=row_count,
            columns=column_count,
        )
    ]
    for row in range(*row_range)[:_MAX_ROW_COUNT]:
        cells = (
            f"{translate(grid.column_labels[column])} {_format_cell(grid, row, column)}"
            for column in range(*column_range)[:_MAX_COLUMN_COUNT]
        )
        lines.append(f"{translate(grid.row_labels[row])}: {', '.join(cells)}.")
    return "\n".join(lines)


def describe_points(scene: Scene, visible_rect: QRectF) -> str:
    """Return the coordinates of the selected words, their neighbours and others in `visible_rect`."""
    coordinates = scene.projection.word_coordinates
    x, y = coordinates[scene.label_order].T
    is_visible = (x >= visible_rect.left()) & (x <= visible_rect.right())
    is_visible &= (-y >= visible_rect.top()) & (-y <= visible_rect.bottom())
    visible_ids: Iterable[int] = scene.label_order[is_visible][:_MAX_WORD_COUNT].tolist()
    word_ids = list(dict.fromkeys([*scene.selected_ids, *scene.neighbour_ids, *visible_ids]))
    return "\n".join(
        tr(
            "{word}: x {x}, y {y}.",
            word=scene.vectors.vocabulary.words[word_id],
            x=format_number(float(coordinates[word_id, 0]), 2),
            y=format_number(float(coordinates[word_id, 1]), 2),
        )
        for word_id in word_ids[:_MAX_WORD_COUNT]
    )


def _format_cell(grid: Grid, row: int, column: int) -> str:
    value = grid.get_value(row, column)
    return format_number(grid.unseen_value if value == float("-inf") else value, 3)
