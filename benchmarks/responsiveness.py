"""Every view of every page in the real window: its cost, its longest frame and its delay of Cancel.

    python benchmarks/responsiveness.py [CORPUS] [--by GROUPING] [--only TEXT...]

CORPUS may also be the name of a generated one. It needs a display. "Frame" is the longest time that the
event loop was blocked, by the clock and in the GUI thread's CPU time. "Cancel" is the longest CPU time that a
job ran without checking for cancellation; above 100 ms, the functions before and after are named.
"""

import argparse
import inspect
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest import mock

from generated_corpora import ensure_year_column, provide_source
from measurement import Result
from PySide6.QtCore import QEventLoop, QTimer

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.app import configure_interpreter, create_application, open_preferences
from embexplorer.gui.main_window import MainWindow
from embexplorer.gui.services import Services
from embexplorer.gui.services.jobs import JobRunner
from embexplorer.workspace.loading import open_workspace
from embexplorer.workspace.view import find_option

LIMIT_SECONDS = 0.1
_SETTLING_TICK_COUNT = 10  # after the last job, for layouts and the paint
_CORPUS_TABS = ("documents", "vocabulary", "phrases", "topics", "report")


class CancellationMonitor:
    """Records the longest CPU time between two of a job's checks for cancellation."""

    def __init__(self) -> None:
        self.longest = 0.0, ""  # the seconds, and the functions that made the two checks
        self._last_checks: dict[int, tuple[float, str]] = {}  # by the id of the job's thread

    @contextmanager
    def patch_progress(self) -> Iterator[None]:
        """Observe the jobs that run in the context."""
        check_cancelled = progress.check_cancelled
        run_job = JobRunner._run_job

        def record_and_check() -> None:
            self._record_check()
            check_cancelled()

        def run_and_record(runner: JobRunner, job: Any) -> None:
            self._last_checks[threading.get_ident()] = time.thread_time(), "start"
            run_job(runner, job)
            self._record_check()

        with (
            mock.patch.object(progress, "check_cancelled", record_and_check),
            mock.patch.object(JobRunner, "_run_job", run_and_record),
        ):
            yield

    def _record_check(self) -> None:
        if last_check := self._last_checks.get(threading.get_ident()):
            last_time, last_caller = last_check
            caller = _find_caller()
            self.longest = max(self.longest, (time.thread_time() - last_time, f"{last_caller} to {caller}"))
            self._last_checks[threading.get_ident()] = time.thread_time(), caller


def _find_caller() -> str:
    """Return the name of the innermost calling function of the product outside `core`, or "end"."""
    for frame, line_number in traceback.walk_stack(inspect.currentframe()):
        module = frame.f_globals["__name__"]
        if module.startswith("embexplorer.") and not module.startswith("embexplorer.core"):
            return f"{module.rpartition('.')[2]}.{frame.f_code.co_name}:{line_number}"
    return "end"


def measure_frames(services: Services, action: Callable[[], object]) -> tuple[float, float]:
    """Run `action` and its jobs. Return the longest frame in seconds, by the clock and in CPU time."""
    loop = QEventLoop()
    last_times = time.perf_counter(), time.thread_time()
    longest = 0.0, 0.0
    idle_tick_count = 0

    def record_tick() -> None:
        nonlocal last_times, longest, idle_tick_count
        times = time.perf_counter(), time.thread_time()
        longest = max(longest[0], times[0] - last_times[0]), max(longest[1], times[1] - last_times[1])
        last_times = times
        idle_tick_count = idle_tick_count + 1 if services.jobs.is_idle else 0
        if idle_tick_count > _SETTLING_TICK_COUNT:
            loop.quit()

    timer = QTimer(interval=4)
    timer.timeout.connect(record_tick)
    timer.start()
    action()
    record_tick()
    loop.exec()
    timer.stop()
    return longest


def iter_actions(window: MainWindow, grouping: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield a name and an action for each view of the open corpus. Each starts from the opening view."""
    store = window.services.store
    words = store.workspace.vectors.vocabulary.words
    a, b, c = (words[len(words) * index // 500 + index] for index in (1, 2, 3))
    typed = {"analogy": f"{a} - {b} + {c}", "group": f"{a}, {b}, {c}", "query": f"{a} {b}"}
    axes = {"x_word": a, "y_word": b, "left": a, "right": b}
    opening_view = store.state.view.apply_json({**typed, **axes, "group_by": grouping})

    def show_view(options: dict[str, Any]) -> None:
        view = opening_view.apply_json(options)
        store.update_view(**vars(view))

    def show_corpus_tab(tab_id: str) -> None:
        show_view({"page": "corpus"})
        window.workbench.pages.corpus_page.show_tab(tab_id)

    def set_rules(*rules: str) -> None:
        window.services.document_edits.change_filter(Message("Add filter"), lambda _: DocumentFilter(rules))

    views: list[dict[str, Any]] = [
        {key: choice}
        for key in ("matrix", "layout", "question", "task")
        for choice in find_option(key)[1].choices
    ]
    views += [{"whole": True}, {"groups": 6}, {"colour_by": grouping.partition(":")[0] or "year"}]
    views += [{"side": True, "word": word, "passage_mode": "lines"} for word in (a, words[0])]
    views += [{"side": True, "word": words[0], "passage_mode": "collocates"}]
    views += [{"page": "compare", "compare_tab": tab_id} for tab_id in find_option("compare_tab")[1].choices]
    views += [
        {"page": "compare", "compare_tab": tab_id, "word": words[0]} for tab_id in ("meaning", "senses")
    ]
    for options in views:
        yield " ".join(f"{key}={value}" for key, value in options.items()), partial(show_view, options)
    for tab_id in _CORPUS_TABS:
        yield f"page=corpus {tab_id}", partial(show_corpus_tab, tab_id)
    yield "filter: page=explore", partial(show_view, {})
    for year in (1900, 1950):
        yield f"filter: year>={year}", partial(set_rules, f"year>={year}")
    yield "filter: none", set_rules


def _wait_for_preloading(services: Services) -> None:
    """Process events until the job that follows the first idle period has imported pyqtgraph."""
    while "pyqtgraph" not in sys.modules:
        measure_frames(services, lambda: None)


def main() -> None:
    """Open the corpus, visit each view, and print its measurements."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", nargs="?", default="example:sotu")
    parser.add_argument("--by", default="", help="the grouping; by default, the first suggested one")
    parser.add_argument("--only", nargs="+", default=[""], help="the views whose names contain one of these")
    arguments = parser.parse_args()
    create_application()
    monitor = CancellationMonitor()
    with provide_source(arguments.corpus) as source, open_preferences(is_temporary=True) as preferences:
        services = Services.create(preferences)
        window = MainWindow.from_services(services)

        def print_costs(name: str, action: Callable[[], object]) -> None:
            monitor.longest = 0.0, ""
            result = Result()
            start_time = time.process_time()
            with result.measure_time():
                frame_seconds, frame_cpu_seconds = measure_frames(services, action)
            cancel_seconds, location = monitor.longest
            print(
                f"{name[:46]:<46} {result.seconds:6.2f} s  CPU {time.process_time() - start_time:6.2f}  "
                f"{result.peak_bytes / 1e6:5.0f} MB  frame {1000 * frame_seconds:5.0f} ms, "
                f"CPU {1000 * frame_cpu_seconds:4.0f}  Cancel {1000 * cancel_seconds:4.0f} ms  "
                f"{location if cancel_seconds > LIMIT_SECONDS else ''}",
                flush=True,
            )

        with configure_interpreter(window), monitor.patch_progress():
            window.resize(1280, 720)
            window.show()
            print_costs("open", partial(services.tasks.open_workspace, partial(open_workspace, [source])))
            services.store.update_state(workspace=ensure_year_column(services.store.workspace))
            measure_frames(services, lambda: None)
            print_costs("idle", partial(_wait_for_preloading, services))
            for name, action in iter_actions(window, arguments.by):
                if any(text in name for text in arguments.only):
                    print_costs(name, action)
            services.jobs.shut_down()


if __name__ == "__main__":
    main()
