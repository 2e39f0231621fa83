"""The reader for PDF: extraction of positioned lines. `pdf_layout.py` turns them into paragraphs."""

import re
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.pdf_layout import Line, join_lines, remove_running_lines
from embexplorer.corpus.text_buffer import Text

_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe
# PDFium replaces a hyphen and the following line break with U+0002 or U+FFFE.
_LINE_PATTERN = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_RESTORE_HYPHEN = dict.fromkeys((0x02, 0xFFFE), "-")
_UNMAPPED_PATTERN = re.compile(r"[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_SUPPLEMENTARY_PATTERN = re.compile(r"[\U00010000-\U0010ffff]")
_SPACE_PATTERN = re.compile(" +")
_MAX_UNMAPPED_FRACTION = 0.25

_Box = tuple[float, float, float, float]  # left, bottom, right, top


def read_pdf(file: InputFile) -> Text:
    """Return the paragraphs in the text layer of `file`. Pages without usable text are logged."""
    import pypdfium2

    pages = []
    with _PDFIUM_LOCK, closing(pypdfium2.PdfDocument(file.data)) as document:
        for page_index in range(len(document)):
            file.report_progress(page_index, len(document))
            with closing(document[page_index]) as page, closing(page.get_textpage()) as text_layer:
                pages.append(_extract_lines(text_layer, page.get_bbox()))
    body_pages = remove_running_lines(pages)
    reasons = list(map(_get_skip_reason, body_pages))
    if all(reasons):
        raise UserError(
            Message("It is probably a scan, or its fonts have no Unicode mapping. Run it through OCR first.")
        )
    if body_pages != pages:
        file.add_note(Message("running headers, footers and page numbers were left out."))
    for number, reason in enumerate(reasons, 1):
        if reason:
            file.log.add_skipped(Message("{name}, page {number:,}", name=file.name, number=number), reason)
    return Text(
        file.name, join_lines([page for page, reason in zip(body_pages, reasons, strict=True) if not reason])
    )


def _extract_lines(text_layer: Any, page_box: _Box) -> list[Line]:
    """Return the non-blank lines of the PdfTextPage `text_layer` inside `page_box`, in content order."""
    from pypdfium2 import raw

    text = text_layer.get_text_range()
    supplementary_offsets = [match.start() for match in _SUPPLEMENTARY_PATTERN.finditer(text)]

    def get_box(offset: int) -> _Box:
        code_unit_index = offset + bisect_left(supplementary_offsets, offset)  # PDFium counts in UTF-16
        index = raw.FPDFText_GetCharIndexFromTextIndex(text_layer, code_unit_index)
        return text_layer.get_charbox(min(max(index, 0), text_layer.count_chars() - 1), loose=True)

    page_left, page_bottom, page_right, page_top = page_box
    lines = []
    for start, end in _iter_line_spans(text, get_box):
        left, bottom, right, top = get_box(start)
        last_left, last_bottom, last_right, _ = get_box(end - 1)
        if bottom > page_top or top < page_bottom or left > page_right or last_right < page_left:
            continue  # invisible, and often a copy of a line on the adjacent page
        content = text[start:end].translate(_RESTORE_HYPHEN)
        height = max(top - bottom, 1)
        is_vertical = abs(last_left - left) < height / 2 < bottom - last_bottom
        if is_vertical:  # it is rotated to horizontal
            lines.append(Line(content, page_top - top, page_top - last_bottom, left, height))
        else:
            lines.append(Line(content, min(left, last_left), max(right, last_right), bottom, height))
    return lines


def _iter_line_spans(text: str, get_box: Callable[[int], _Box]) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) offsets of each line of `text`, given the box of the character at an offset."""
    for match in _LINE_PATTERN.finditer(text):
        start = match.start()
        end = start + len(match[0].rstrip())
        _, bottom, _, top = get_box(start)
        # PDFium puts a space instead of a line break after some lines.
        if get_box(end - 1)[1] < bottom - (top - bottom) / 2:
            for space in _SPACE_PATTERN.finditer(text, start, end):
                if get_box(space.end())[0] < get_box(space.start() - 1)[0] - 2 * (top - bottom):
                    yield start, space.start()
                    start = space.end()
        yield start, end


def _get_skip_reason(lines: list[Line]) -> Message | None:
    """Return why the page with `lines` is not read, or None."""
    text = "".join(line.text for line in lines)
    if not text:
        return Message("The page has no text: it is blank, or a scan that needs OCR.")
    if len(_UNMAPPED_PATTERN.findall(text)) > _MAX_UNMAPPED_FRACTION * len(text):
        return Message("The page's fonts have no Unicode mapping. Run it through OCR first.")
    return None
