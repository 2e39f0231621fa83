"""Runs the program as its entry point does, and prints JSON measurements once its panels are filled.

`launch.py` starts it. It also works on release 1.0.1, so both sides are measured by the same code.

    python benchmarks/launch_probe.py START_TIME [ARGUMENT...]
"""

import json
import os
import sys
import time

from PySide6 import QtWidgets
from PySide6.QtCore import QCoreApplication, QTimer

START_TIME = float(sys.argv[1])
POLL_INTERVAL_MS = 10


def get_peak_memory() -> int:
    """Return this process's peak resident memory in bytes."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class ProbedApplication(QtWidgets.QApplication):
    """Records when the window is exposed, when it accepts input, and when all of its jobs have finished."""

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self.measurements = {"longest_frame": 0.0}

    @staticmethod
    def processEvents(*flags: object) -> None:
        QCoreApplication.processEvents(*flags)
        QCoreApplication.instance()._record_exposure()

    def exec(self) -> int:
        self._record_event("usable")
        self._tick_time = time.perf_counter()
        timer = QTimer(interval=POLL_INTERVAL_MS)
        timer.timeout.connect(self._poll_window)
        timer.start()
        return super().exec()

    def _record_event(self, name: str) -> None:
        self.measurements.setdefault(name, time.time() - START_TIME)
        self.measurements.setdefault(f"{name}_cpu", sum(os.times()[:4]))

    def _record_exposure(self) -> None:
        if any(window.isExposed() for window in self.topLevelWindows()):
            self._record_event("visible")

    def _poll_window(self) -> None:
        self._record_exposure()
        frame_seconds = time.perf_counter() - self._tick_time
        self._tick_time += frame_seconds
        self.measurements["longest_frame"] = max(self.measurements["longest_frame"], frame_seconds)
        window = next(widget for widget in self.topLevelWidgets() if widget.inherits("QMainWindow"))
        is_idle = window.services.jobs.is_idle if hasattr(window, "services") else window.session.jobs.idle
        if not is_idle:
            return
        window.repaint()
        self._record_event("filled")
        self.measurements["peak_bytes"] = get_peak_memory()
        if screenshot_path := os.environ.get("LAUNCH_SCREENSHOT"):
            window.grab().save(screenshot_path)
        print(json.dumps(self.measurements), flush=True)
        os._exit(0)


if __name__ == "__main__":
    QtWidgets.QApplication = ProbedApplication
    from embexplorer.cli.main import main

    sys.exit(main(sys.argv[2:]))
