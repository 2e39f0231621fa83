"""Reconstruction of paragraphs from the positioned lines of a PDF."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from embexplorer.core import progress

_EDGE_LINE_COUNT = 2  # at the top and at the bottom of a page, which can be headers or footers
_MAX_LINE_SPACING = 1.35  # within a paragraph, relative to the median of the page
_COLUMN_GRID = 40  # in points; lines whose left edges are in adjacent cells belong to one column

_CJK = r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uff65\U00020000-\U0003ffff]"
_CJK_PATTERN = re.compile(_CJK)
_CJK_SPACE_PATTERN = re.compile(rf"(?<={_CJK}) (?={_CJK})")
_SENTENCE_END_PATTERN = re.compile(r"[.!?。！？][\"'”’」』)\]]{0,3}$")
_PAGE_NUMBER_PATTERN = re.compile(
    r"[-–— ]*(?:[Pp]age |第 ?)?(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?: ?(?:of|/) ?\d+| ?[頁页])?[-–— ]*"
)
_WORD_PATTERN = re.compile(r"\w+(?:-\w+)*")


class Line(NamedTuple):
    """A line of text. The coordinates are in points, and `bottom` increases towards the top of the page."""

    text: str
    left: float
    right: float
    bottom: float
    height: float


def remove_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Return `pages` without page numbers, and without lines that recur at the same edge position."""
    edge_lines = list(map(_find_edge_lines, pages))
    page_counts = Counter(key for lines in edge_lines for key in set(map(_get_recurrence_key, lines)))
    min_page_count = 2 if len(pages) <= 4 else 3
    body_pages = []
    for lines, candidates in zip(pages, edge_lines, strict=True):
        body_lines = set(lines) - candidates
        running_lines = {
            line
            for line in candidates
            if _PAGE_NUMBER_PATTERN.fullmatch(line.text)
            or (
                page_counts[_get_recurrence_key(line)] >= min_page_count
                and (_is_set_apart(line, body_lines) or not _SENTENCE_END_PATTERN.search(line.text))
            )
        }
        body_pages.append([line for line in lines if line not in running_lines])
    return body_pages if any(body_pages) else pages


def _find_edge_lines(lines: list[Line]) -> set[Line]:
    levels = sorted({round(line.bottom) for line in lines})
    edge_levels = {*levels[:_EDGE_LINE_COUNT], *levels[-_EDGE_LINE_COUNT:]}
    return {line for line in lines if round(line.bottom) in edge_levels}


def _get_recurrence_key(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.bottom / 4)


def _is_set_apart(line: Line, body_lines: set[Line]) -> bool:
    return bool(body_lines) and all(abs(line.bottom - other.bottom) > 2 * line.height for other in body_lines)


def join_lines(pages: list[list[Line]]) -> str:
    """Return the text of the non-empty `pages` with one paragraph on each line, and blank lines between."""
    texts = [_remove_letter_spacing(line.text) for lines in pages for line in lines]
    words = set(_WORD_PATTERN.findall(" ".join(texts).lower()))
    segments = []
    for (text, next_text), is_wrapped in zip(pairwise(texts), _iter_wraps(pages), strict=True):
        if not is_wrapped:
            segments.append(text + "\n\n")
        elif text[-1] in "-‐\u00ad" and text[-2:-1].isalpha():
            segments.append(text if _is_compound(text, next_text, words) else text[:-1])
        elif _CJK_PATTERN.match(text[-1]) and _CJK_PATTERN.match(next_text):
            segments.append(text)
        else:
            segments.append(text + " ")
    return "".join([*segments, texts[-1]])


def _iter_wraps(pages: list[list[Line]]) -> Iterator[bool]:
    """Yield, for each line of `pages` except the last, whether its paragraph continues on the next line."""
    for lines, next_lines in pairwise([*pages, []]):
        progress.check_cancelled()
        right_edges: defaultdict[int, float] = defaultdict(float)
        for line in lines:
            cell = int(line.left // _COLUMN_GRID)
            for index in (cell - 1, cell, cell + 1):
                right_edges[index] = max(right_edges[index], line.right)
        spacings = [
            upper.bottom - lower.bottom for upper, lower in pairwise(lines) if upper.bottom > lower.bottom
        ]
        max_spacing = _MAX_LINE_SPACING * median_low(spacings or [0])
        for index, (line, next_line) in enumerate(pairwise(lines + next_lines[:1]), 1):
            is_last_in_column = index == len(lines) or next_line.bottom > line.bottom + line.height
            right_edge = right_edges[int(line.left // _COLUMN_GRID)]
            yield _is_wrapped(line, next_line, right_edge, None if is_last_in_column else max_spacing)


def _is_wrapped(line: Line, next_line: Line, right_edge: float, max_spacing: float | None) -> bool:
    """Return whether `next_line` continues `line`. `max_spacing` is None at the end of a column or page."""
    ends_sentence = bool(_SENTENCE_END_PATTERN.search(line.text))
    if next_line.text[0].islower() and not ends_sentence:
        return True
    if not 0.85 < line.height / next_line.height < 1.18 and not _CJK_PATTERN.search(line.text):
        return False
    if max_spacing is None:
        if ends_sentence:
            return False
    elif line.bottom - next_line.bottom > min(max_spacing, 3 * line.height) or (
        ends_sentence and next_line.left - line.left > line.height / 2  # an indented first line
    ):
        return False
    word_length = 1 if _CJK_PATTERN.match(next_line.text) else len(next_line.text.split()[0])
    character_width = (next_line.right - next_line.left) / len(next_line.text)
    # Without sentence punctuation, only a clearly short line, such as a heading, ends its paragraph.
    tolerance = 0 if ends_sentence else 0.15 * (right_edge - line.left)
    return line.right + (word_length + 2) * character_width + tolerance > right_edge


def _is_compound(text: str, next_text: str, words: set[str]) -> bool:
    """Return whether the hyphen that ends `text` belongs to the word, given the document's `words`."""
    if text[-1] == "\u00ad":
        return False
    prefix = re.split(r"\W", text[:-1])[-1].lower()
    suffix = re.split(r"\W", next_text)[0].lower()
    if not suffix or prefix + suffix in words:
        return not suffix
    if f"{prefix}-{suffix}" in words or (text[-2].islower() and not next_text[0].islower()):
        return True
    from simplemma import is_known

    has_word_parts = all(len(part) > 2 and is_known(part, "en") for part in (prefix, suffix))
    return has_word_parts and (is_known(f"{prefix}-{suffix}", "en") or not is_known(prefix + suffix, "en"))


def _remove_letter_spacing(text: str) -> str:
    """Remove the spaces that PDFium infers between widely set CJK characters, if nearly all have one."""
    compact_text, space_count = _CJK_SPACE_PATTERN.subn("", text)
    if space_count and space_count >= 0.7 * (len(_CJK_PATTERN.findall(text)) - 1):
        return compact_text
    return text
