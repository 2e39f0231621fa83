"""Export of a lesson as a PDF handout, by playing its steps in a window that has no display."""

from pathlib import Path

from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QImage

from embexplorer.core.errors import UserError
from embexplorer.gui.app import configure_interpreter, open_preferences, require_application, wait_until_idle
from embexplorer.gui.lessons.handout import StepRenderer, render_handout
from embexplorer.gui.main_window import MainWindow
from embexplorer.gui.services import Services
from embexplorer.lessons.lesson import find_lesson
from embexplorer.lessons.step_runner import StepResult
from embexplorer.storage.atomic import write_atomically
from embexplorer.storage.destinations import validate_destination

_IMAGE_WIDTH = 1216  # pixels
_PIXEL_RATIO = 2
_FONT_SCALE = 1.3


def save_handout(reference: str, path: Path, handout_type: str) -> None:
    """Write the whole lesson `reference` to `path` as "slides", "exercises" or "answers"."""
    lesson, _ = find_lesson(reference)
    validate_destination(path, [str(lesson.path), *(step.setup.corpus for step in lesson.steps)])
    require_application(needs_display=False)
    with open_preferences(is_temporary=True) as preferences:
        preferences.setValue("dark", False)
        services = Services.create(preferences)
        window = MainWindow.from_services(services)
        services.store.update_state(is_presenting=True, font_scale=_FONT_SCALE)
        window.showNormal()
        renderer = _WindowRenderer(window, reference)
        with configure_interpreter(window):
            try:
                content = render_handout(
                    handout_type, lesson, StepRenderer(renderer.play_step, renderer.render_panels)
                )
            finally:
                services.jobs.shut_down()
                window.hide()
    with write_atomically(path) as file:
        file.write(content)


class _WindowRenderer:
    """Plays the steps of the lesson `reference` in `window`, and renders its panels."""

    def __init__(self, window: MainWindow, reference: str) -> None:
        self._window = window
        self._reference = reference

    def play_step(self, index: int) -> StepResult:
        """Set step `index` up, or raise the UserError that prevents it."""
        lessons = self._window.lesson_controller
        if lessons.lesson is None:
            lessons.start_lesson(self._reference)
        lessons.jump_to_step(index)
        wait_until_idle(self._window.services)
        if lessons.player is None or lessons.player.step_result is None:
            raise UserError(self._window.services.store.state.error_message)
        lessons.player.card.hide()
        self._window.setFocus()  # otherwise a control would have a focus ring in the image
        return lessons.player.step_result

    def render_panels(self, aspect_ratio: float) -> QImage:
        """Return an image of the panels or the board, whose height over its width is `aspect_ratio`."""
        window = self._window
        wait_until_idle(window.services)
        body = window.content_area.body
        window.resize(window.size() - body.size() + QSize(_IMAGE_WIDTH, round(_IMAGE_WIDTH * aspect_ratio)))
        wait_until_idle(window.services)
        image = QImage(body.size() * _PIXEL_RATIO, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(_PIXEL_RATIO)
        image.fill("white")
        body.render(image, QPoint(), renderFlags=body.RenderFlag.DrawChildren)
        image.setDevicePixelRatio(1)
        return image.convertToFormat(QImage.Format.Format_RGB32)
