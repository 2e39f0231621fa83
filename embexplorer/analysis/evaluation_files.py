"""Parsing of evaluation files: word pairs with ratings, analogies and odd-one-out sets."""

import csv
import json
import math
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.corpus.io.files import read_word_list

_MAX_QUOTED_LENGTH = 60  # characters of a line in a message
_FORMAT_HELP = Message(
    'A line holds two words and a rating, four words of an analogy, or JSON with "words" and "outliers".'
)
_RATING_PATTERN = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_RATING_HEADING_PATTERN = re.compile(
    r"sim|score|rating|mean|human|related|gold|相似|分數|分数|評分|评分", re.IGNORECASE
)
_WORD_HEADING_PATTERN = re.compile(r"(word|term|w|詞|词)[ _]?[1-4a-d]|[a-d]", re.IGNORECASE)

Rows = list[list[str]]


class WordPair(NamedTuple):
    """Two words and a rating of their similarity."""

    first: str
    second: str
    rating: float


class OutlierSet(NamedTuple):
    """Related words, and words that do not belong with them. Each outlier is one question."""

    members: list[str]
    outliers: list[str]


class Questions(NamedTuple):
    """The content of an evaluation file. Exactly one of the lists has items."""

    pairs: list[WordPair]
    analogies: Rows
    outlier_sets: list[OutlierSet]
    notes: tuple[Message, ...] = ()


def read_questions(path: Path) -> Questions:
    """Read the file at `path`, whose type is detected from its lines. Unreadable rows get a note."""
    entries = read_word_list(path, deduplicate=False)
    lines = [line for line in entries if not line.startswith(("#", ":", "```", "sep="))]
    if lines and lines[0].startswith("{"):
        return Questions([], [], [_parse_outlier_set(path, line) for line in lines])
    rows = _split_fields(lines)
    if not rows:
        problem = Message("{file} is not an evaluation file: it has no questions.", file=path.name)
        raise UserError(join_messages([problem, _FORMAT_HELP]))
    return _parse_pairs(path, rows) or _parse_analogies(path, rows)


def _split_fields(lines: list[str]) -> Rows:
    """Split `lines` at the first separator that most of them have twice, or else at white space."""
    for separator in "\t;|,":
        if 2 * sum(line.count(separator) > 1 for line in lines) >= len(lines):
            rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
            break
    else:
        rows = [line.split() for line in lines]
    stripped_rows = ([field.strip().strip('"') for field in row] for row in rows)
    return list(filter(any, stripped_rows))


def _parse_rating(row: list[str], column: int) -> float | None:
    """Return the finite number in `column` of `row`, or None."""
    text = unicodedata.normalize("NFKC", row[column]).replace("−", "-") if column < len(row) else ""
    if not _RATING_PATTERN.fullmatch(text):
        return None
    rating = float(text.replace(",", "."))
    return rating if math.isfinite(rating) else None


def _parse_pairs(path: Path, rows: Rows) -> Questions | None:
    """Return `rows` as word pairs, or None if they lack two columns of words and one of ratings."""
    width = Counter(map(len, rows[::-1])).most_common(1)[0][0]
    word_columns = []
    number_columns = []
    for column in range(width):
        is_rating = [_parse_rating(row, column) is not None for row in rows if any(row[column : column + 1])]
        if any(is_rating) and 2 * sum(is_rating) >= len(is_rating):
            number_columns.append(column)
        elif is_rating:
            word_columns.append(column)
    if len(word_columns) < 2:
        return None
    trailing_columns = [column for column in number_columns if column > word_columns[1]]
    if trailing_columns or len(word_columns) > 2:  # numbers before the words are then row numbers
        number_columns = trailing_columns
    if not number_columns:
        return None
    start = next(
        index
        for index, row in enumerate(rows)
        if any(_parse_rating(row, column) is not None for column in number_columns)
    )
    header_index = max(range(start), key=lambda index: _score_header(rows[index]), default=-1)
    header = rows[header_index] if start else []
    width = max(width, len(header))
    headings = dict(enumerate(header, width - len(header)))  # an index column may lack its heading
    named_columns = [
        column for column in word_columns if _WORD_HEADING_PATTERN.fullmatch(headings.get(column, ""))
    ]
    first, second = (named_columns if len(named_columns) == 2 else word_columns)[:2]
    rating_column = next(
        (column for column in number_columns if _RATING_HEADING_PATTERN.search(headings.get(column, ""))),
        number_columns[0],
    )
    pairs = []
    invalid_rows = []
    for row in rows[header_index + 1 :]:
        rating = _parse_rating(row, rating_column)
        if rating is not None and not any(row[width:]) and len(row) > second and row[first] and row[second]:
            pairs.append(WordPair(row[first], row[second], rating))
        elif row != header:
            invalid_rows.append(row)
    notes = _report_invalid_rows(path, invalid_rows, len(pairs))
    if len(number_columns) > 1:
        column_name = headings.get(rating_column) or str(rating_column + 1)
        note = Message(
            "{file}: the ratings are those of column “{column}”.", file=path.name, column=column_name
        )
        notes = (*notes, note)
    return Questions(pairs, [], [], notes)


def _score_header(row: list[str]) -> tuple[int, int]:
    """Return the numbers of conventional headings and of filled cells in `row`."""
    heading_count = sum(
        bool(_WORD_HEADING_PATTERN.fullmatch(cell) or _RATING_HEADING_PATTERN.match(cell)) for cell in row
    )
    return heading_count, sum(map(bool, row))


def _parse_analogies(path: Path, rows: Rows) -> Questions:
    word_rows = [list(filter(None, row)) for row in rows]
    if len(word_rows) > 1 and word_rows[0][0].lower() == "word1":
        del word_rows[0]
    analogies = [row for row in word_rows if len(row) == 4]
    invalid_rows = [row for row in word_rows if len(row) != 4]
    return Questions([], analogies, [], _report_invalid_rows(path, invalid_rows, len(analogies)))


def _report_invalid_rows(path: Path, invalid_rows: Rows, valid_count: int) -> tuple[Message, ...]:
    """Return a note about any `invalid_rows`. Raise UserError unless `valid_count` is greater."""
    line = " ".join(invalid_rows[0])[:_MAX_QUOTED_LENGTH] if invalid_rows else ""
    if len(invalid_rows) >= valid_count:
        problem = Message(
            "{file} is not an evaluation file: the line “{line}” matches no question format.",
            file=path.name,
            line=line,
        )
        raise UserError(join_messages([problem, _FORMAT_HELP]))
    if not invalid_rows:
        return ()
    note = PluralMessage(
        "{file}: {count:,} line matches no question format and was left out: “{line}”.",
        "{file}: {count:,} lines match no question format and were left out, such as “{line}”.",
        len(invalid_rows),
        file=path.name,
        line=line,
    )
    return (note,)


def _parse_outlier_set(path: Path, line: str) -> OutlierSet:
    try:
        data = json.loads(line)
        word_lists = (data["words"], data["outliers"])
        # A lone string is one word, not a list of characters.
        return OutlierSet(
            *([words] if isinstance(words, str) else list(map(str, words)) for words in word_lists)
        )
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UserError(
            Message(
                'In {file}, the line “{line}” is not JSON with "words" and "outliers".',
                file=path.name,
                line=line[:_MAX_QUOTED_LENGTH],
            )
        ) from error
