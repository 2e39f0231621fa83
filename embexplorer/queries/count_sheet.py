"""An editable table of counts: text edits laid over a CountTable."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.count_parser import parse_count_table

CellEdits = Mapping[tuple[int, int], str]

TYPED_TABLE_NAME = "Typed counts"
_EDITED_SUFFIX = ", edited"


@dataclass(frozen=True, eq=False)
class CountSheet:
    """`edits` by (row, column) over `table`. Row 0 holds the contexts, and column 0 the words.

    Only the edits are copied, so a large table opens at once and each step can be undone.
    """

    table: CountTable | None = None
    edits: CellEdits = field(default_factory=dict)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns in use, including the labels."""
        last_table_cell = (0, 0) if self.table is None else self.table.counts.shape
        cells = [*self.edits, last_table_cell]
        return max(row for row, _ in cells) + 1, max(column for _, column in cells) + 1

    @property
    def is_blank(self) -> bool:
        """Whether there is neither a table nor an edit."""
        return self.table is None and not self.edits

    def apply_edits(self, edits: CellEdits) -> Self:
        """Return a copy with `edits` added."""
        return replace(self, edits={**self.edits, **edits})

    def get_text(self, row: int, column: int) -> str:
        """Return the text of one cell; it is empty outside the table."""
        if (row, column) in self.edits:
            return self.edits[row, column]
        table = self.table
        if table is None or row > len(table.rows) or column > len(table.columns) or row == column == 0:
            return ""
        if row == 0:
            return table.columns[column - 1]
        if column == 0:
            return table.rows[row - 1]
        # The parser could take the point in 1.250 for a thousands separator, but not that in 1.2500.
        return re.sub(r"\.\d{3}$", r"\g<0>0", f"{table.counts[row - 1, column - 1]:.15g}")

    def get_texts(self, rows: range, columns: range) -> list[list[str]]:
        """Return the texts of the cells in `rows` and `columns`, row by row."""
        texts: list[list[str]] = []
        for row in rows:
            progress.report_progress(len(texts), len(rows))
            texts.append([self.get_text(row, column) for column in columns])
        return texts

    def parse_table(self) -> CountTable:
        """Return the edited table. Raises UserError for a cell that is not a count."""
        progress.start_stage(Message("Reading the cells"))
        name = TYPED_TABLE_NAME
        if self.table is not None and self.table.name != TYPED_TABLE_NAME:
            name = self.table.name.removesuffix(_EDITED_SUFFIX) + _EDITED_SUFFIX
        row_count, column_count = self.shape
        return parse_count_table(name, self.get_texts(range(row_count), range(column_count)))

    def parse_pasted_text(self, text: str, top: int, left: int) -> CellEdits:
        """Return the edits that paste tab- or comma-separated `text` with its first cell at (top, left).

        A whole table with its labels goes to the corner of a blank sheet, wherever the cursor is.
        """
        is_number_column = re.match(r"[\d,.]+\s*\n", text)
        is_csv = "\t" not in text and "\n" in text.strip() and not is_number_column
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="," if is_csv else "\t"))
        if len(rows) > 1 and len(rows[0]) + 1 == len(rows[1]):  # copying often drops the empty corner
            rows[0].insert(0, "")
        if len(rows) > 1 and rows[0][:1] == [""] and self.is_blank:
            top = 0
            left = 0
        return {
            (row, column): cell
            for row, cells in enumerate(rows, top)
            for column, cell in enumerate(cells, left)
        }
