"""A lesson as a PDF file: slides, an exercise sheet or an answer key."""

import html
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr
from embexplorer.gui.lessons.markup import render_emphasis, render_segments
from embexplorer.gui.widgets import theme
from embexplorer.lessons.lesson import Lesson
from embexplorer.lessons.step_runner import StepResult

_RESOLUTION = 96  # every length below is in pixels at this many to the inch
_SLIDE_SIZE = QSizeF(1280, 720)
_SLIDE_MARGIN = 32
_SLIDE_FONT_SIZES = (21, 19, 17, 15, 13, 11, 9, 7)  # the largest that leaves space for the image is used
_MIN_SLIDE_IMAGE_HEIGHT = 380
_SHEET_SIZE = QPageSize(QPageSize.PageSizeId.A4).size(QPageSize.Unit.Inch) * _RESOLUTION
_SHEET_MARGIN = 56
_SHEET_FONT_SIZE = 13
_SHEET_IMAGE_ASPECT_RATIO = 0.36
_ANSWER_LINE_COUNT = 2
_ANSWER_LINE_HEIGHT = 26
_GAP = 8


class StepRenderer(NamedTuple):
    """`play_step(index)` sets a step up; `render_panels(height / width)` then returns its image."""

    play_step: Callable[[int], StepResult]
    render_panels: Callable[[float], QImage]


class _PdfPages:
    """A PDF file with pages of `size`, which is filled from the top down."""

    def __init__(self, title: str, size: QSizeF, margin: int, font_size: int) -> None:
        self._buffer = QBuffer()
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        self._writer = QPdfWriter(self._buffer)
        self._writer.setCreator("embexplorer")
        self._writer.setTitle(title)
        self._writer.setResolution(_RESOLUTION)
        policy = QPageSize.SizeMatchPolicy.ExactMatch
        self._writer.setPageSize(QPageSize(size / _RESOLUTION, QPageSize.Unit.Inch, "", policy))
        self._writer.setPageMargins(QMarginsF())
        self.painter = QPainter(self._writer)
        self.painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        self.rect = QRectF(QPointF(), size).adjusted(margin, margin, -margin, -margin)
        self.font_size = font_size
        self.y = self.rect.top()

    def create_text(self, markup: str, font_size: float = 0) -> QTextDocument:
        """Return `markup`, wrapped to the page, in `font_size` pixels or the pages' own."""
        font = QApplication.font()
        font.setPixelSize(round(font_size or self.font_size))
        document = QTextDocument(documentMargin=0)
        document.setUseDesignMetrics(True)
        document.setDefaultFont(font)
        document.setHtml(f"<div style='color:{theme.get_theme().text}'>{markup}</div>")
        document.setTextWidth(self.rect.width())
        return document

    def reserve_height(self, height: float) -> None:
        """Start a new page unless `height` fits on this one, or this one is empty."""
        if self.y > self.rect.top() and self.y + height > self.rect.bottom():
            self.start_page()

    def start_page(self) -> None:
        """Continue at the top of a new page."""
        self._writer.newPage()
        self.y = self.rect.top()

    def draw_text(self, document: QTextDocument) -> None:
        """Draw `document` at the current height."""
        self.painter.save()
        self.painter.translate(self.rect.left(), self.y)
        document.drawContents(self.painter)
        self.painter.restore()
        self.y += document.size().height() + _GAP

    def draw_image(self, image: QImage, max_height: float) -> None:
        """Draw `image`, centred, as large as the page's width and `max_height` allow."""
        scale = min(self.rect.width() / image.width(), max_height / image.height())
        size = QSizeF(image.size()) * scale
        self.painter.drawImage(
            QRectF(QPointF(self.rect.center().x() - size.width() / 2, self.y), size), image
        )
        self.y += size.height() + _GAP

    def draw_answer_lines(self) -> None:
        """Draw ruled lines to write on."""
        self.painter.setPen(QColor(theme.get_theme().marker))
        for _ in range(_ANSWER_LINE_COUNT):
            self.y += _ANSWER_LINE_HEIGHT - _GAP
            self.painter.drawLine(QPointF(self.rect.left(), self.y), QPointF(self.rect.right(), self.y))
            self.y += _GAP

    def finish_file(self) -> bytes:
        """Return the file's content."""
        self.painter.end()
        return bytes(self._buffer.data().data())


def render_handout(handout_type: str, lesson: Lesson, renderer: StepRenderer) -> bytes:
    """Return the PDF file of `lesson`; `handout_type` is "slides", "exercises" or "answers"."""
    if handout_type == "slides":
        pages = _PdfPages(lesson.title, _SLIDE_SIZE, _SLIDE_MARGIN, _SLIDE_FONT_SIZES[0])
        draw_pages = _draw_slides
    else:
        pages = _PdfPages(lesson.title, _SHEET_SIZE, _SHEET_MARGIN, _SHEET_FONT_SIZE)
        draw_pages = _draw_exercises if handout_type == "exercises" else _draw_answers
    try:
        draw_pages(pages, lesson, renderer)
    finally:
        content = pages.finish_file()
    return content


def _draw_slides(pages: _PdfPages, lesson: Lesson, renderer: StepRenderer) -> None:
    for index, step in enumerate(lesson.steps):
        result = renderer.play_step(index)
        if index:
            pages.start_page()
        position = tr(
            "{title} · {number} of {count}", title=lesson.title, number=index + 1, count=len(lesson.steps)
        )
        footer = pages.create_text(
            _render_note(" · ".join(filter(None, [position, result.workspace.credit]))), 12
        )
        footer_top = pages.rect.bottom() + _SLIDE_MARGIN / 2 - footer.size().height()
        for font_size in _SLIDE_FONT_SIZES:
            texts = [pages.create_text(_render_heading(step.title), 1.45 * font_size)]
            paragraphs = filter(None, [render_segments(result.text), _render_question(result)])
            texts += [pages.create_text(markup, font_size) for markup in paragraphs]
            image_height = footer_top - pages.y - _measure_height(texts) - _GAP
            if image_height >= _MIN_SLIDE_IMAGE_HEIGHT:
                break
        else:
            raise UserError(Message("{location}: The text is too long for a slide.", location=step.location))
        for text in texts:
            pages.draw_text(text)
        pages.draw_image(renderer.render_panels(image_height / pages.rect.width()), image_height)
        pages.y = footer_top
        pages.draw_text(footer)


def _draw_exercises(pages: _PdfPages, lesson: Lesson, renderer: StepRenderer) -> None:
    _draw_title(pages, tr("{title}: exercises", title=lesson.title))
    image_height = pages.rect.width() * _SHEET_IMAGE_ASPECT_RATIO
    for index, step in enumerate(lesson.steps):
        result = renderer.play_step(index)
        question = _render_question(result)
        above = [
            _create_step_heading(pages, index, step.title),
            pages.create_text(render_segments(result.text)),
        ]
        below = [pages.create_text(_render_note(credit), 9) for credit in [result.workspace.credit] if credit]
        lines_height = 0
        if question:
            below.append(pages.create_text(question))
            lines_height = _ANSWER_LINE_COUNT * _ANSWER_LINE_HEIGHT
        pages.reserve_height(_measure_height(above + below) + image_height + lines_height)
        for text in above:
            pages.draw_text(text)
        pages.draw_image(renderer.render_panels(_SHEET_IMAGE_ASPECT_RATIO), image_height)
        for text in below:
            pages.draw_text(text)
        if question:
            pages.draw_answer_lines()
        pages.y += _GAP


def _draw_answers(pages: _PdfPages, lesson: Lesson, renderer: StepRenderer) -> None:
    indices = [index for index, step in enumerate(lesson.steps) if step.exercise.literals != ("",)]
    if not indices:
        raise UserError(Message("“{title}” has no questions, so it has no answer key.", title=lesson.title))
    _draw_title(pages, tr("{title}: answer key", title=lesson.title))
    for index in indices:
        result = renderer.play_step(index)
        answer = render_segments(result.answer) or _render_note(tr("The lesson gives none."))
        texts = [
            _create_step_heading(pages, index, lesson.steps[index].title),
            pages.create_text(_render_question(result)),
            pages.create_text(f"{render_emphasis(tr('Answer:'))} {answer}"),
        ]
        pages.reserve_height(_measure_height(texts))
        for text in texts:
            pages.draw_text(text)
        pages.y += _GAP


def _draw_title(pages: _PdfPages, title: str) -> None:
    pages.draw_text(pages.create_text(_render_heading(title), 1.6 * pages.font_size))


def _create_step_heading(pages: _PdfPages, index: int, title: str) -> QTextDocument:
    heading = _render_heading(tr("{number}. {title}", number=index + 1, title=title))
    return pages.create_text(heading, 1.15 * pages.font_size)


def _measure_height(texts: Sequence[QTextDocument]) -> float:
    return sum(text.size().height() + _GAP for text in texts)


def _render_heading(text: str) -> str:
    return f"<b>{html.escape(text)}</b>"


def _render_note(text: str) -> str:
    return f"<span style='color:{theme.get_theme().muted}'>{html.escape(text)}</span>"


def _render_question(result: StepResult) -> str:
    exercise = render_segments(result.exercise)
    return exercise and f"{render_emphasis(tr('Try:'))} {exercise}"
