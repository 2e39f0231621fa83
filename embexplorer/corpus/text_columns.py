"""Detection of a second column that could be the text of a table."""

import unicodedata
from collections.abc import Iterable

from embexplorer.core.messages import Message
from embexplorer.corpus.io.readers.headers import is_text_heading
from embexplorer.corpus.text_buffer import TextBuffer

_SAMPLE_ROW_COUNT = 200
_SAMPLE_CHARACTER_COUNT = 200  # of each cell
_MAX_LABEL_BYTES = 20  # a longer cell may be prose
_MIN_ALTERNATIVE_SIZE_RATIO = 1 / 5  # relative to the size of the text column


def describe_column_choice(texts: TextBuffer) -> Message | None:
    """Return a warning if a column other than the one that was read could be the text, otherwise None."""
    alternative = _find_alternative_column(texts)
    if alternative is None:
        return None
    return Message(
        "“{column}” is read as the text, but “{alternative}” could be too. Check the column.",
        column=texts.get_column_title(texts.text_columns[0]),
        alternative=texts.get_column_title(alternative),
    )


def _find_alternative_column(texts: TextBuffer) -> str | None:
    """Return the first other column with much prose and a heading as plausible as the text column's."""
    candidates = [
        column
        for column in texts.text_columns[1:]
        if column in texts.metadata
        and (is_text_heading(column) or not is_text_heading(texts.text_columns[0]))
    ]
    if not candidates:
        return None
    sample_rows = range(0, len(texts), len(texts) // _SAMPLE_ROW_COUNT + 1)
    text_size = _measure_distinct(texts.decode_range(*texts.bounds[row : row + 2]) for row in sample_rows)
    for column in candidates:
        cells = (texts.metadata[column][row] for row in sample_rows)
        if _measure_distinct(filter(_is_prose, cells)) > _MIN_ALTERNATIVE_SIZE_RATIO * text_size:
            return column
    return None


def _measure_distinct(cells: Iterable[str]) -> int:
    """Return the size in bytes of the distinct `cells`, so that a column of long categories is small."""
    return sum(len(cell.encode()) for cell in set(cells))


def _is_prose(cell: str) -> bool:
    """Return whether `cell` has several words and consists mainly of letters, which a timestamp does not."""
    has_words = len(cell.encode()) > _MAX_LABEL_BYTES and (" " in cell or not cell.isascii())
    start = cell[:_SAMPLE_CHARACTER_COUNT]
    return has_words and 2 * sum(unicodedata.category(character)[0] in "LM" for character in start) > len(
        start
    )
