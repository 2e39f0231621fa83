"""Imports the other pages and pyqtgraph on a worker, so that their first use does not block the window."""

from PySide6.QtCore import QTimer

from embexplorer.gui.services import Services

IDLE_DELAY_MS = 1000
_JOB_KEY = "preloading"


def schedule_preloading(services: Services) -> QTimer:
    """Import the modules once no job has run for IDLE_DELAY_MS. Deleting the result cancels that."""
    jobs = services.jobs
    timer = QTimer(singleShot=True, interval=IDLE_DELAY_MS)

    def start_job() -> None:
        if jobs.is_idle:
            jobs.changed.disconnect(timer.start)
            jobs.start(_JOB_KEY, _import_modules, lambda _: None, services.tasks.show_error)

    timer.timeout.connect(start_job)
    jobs.changed.connect(timer.start)
    return timer


def _import_modules() -> None:
    import embexplorer.gui.pages.compare.page
    import embexplorer.gui.pages.corpus.page  # noqa: F401
