"""Latency, frame times and memory, measured in the real window.

    python benchmarks/window.py [CORPUS] [--only PART...] [--method NAME] [--rounds N] [--size WIDTH HEIGHT]

It needs a display, such as `xvfb-run -s "-screen 0 1920x1080x24"`. Times are in milliseconds.
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import psutil
from generated_corpora import THRESHOLDS, ensure_year_column
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from embexplorer.analysis.sample_sentences import select_sample_sentence
from embexplorer.core.messages import Message
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.app import configure_interpreter, create_application, open_preferences
from embexplorer.gui.main_window import MainWindow
from embexplorer.gui.plotting.canvas import ZoomableCanvas
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import MAIN_JOB
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.workspace.loading import open_workspace
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.view import View, find_option


def print_times(name: str, seconds: Iterable[float]) -> None:
    """Print the median and the maximum of `seconds`, in milliseconds."""
    times = [1000 * duration for duration in seconds]
    print(f"{name:<44} median {statistics.median(times):8.1f}   worst {max(times):8.1f}", flush=True)


def format_resident_memory() -> str:
    """Return this process's resident memory in gigabytes."""
    return f"{psutil.Process().memory_info().rss / 1e9:.2f} GB"


def time_zoom_frames(canvas: ZoomableCanvas) -> Iterable[float]:
    """Zoom `canvas` in and out again, and yield the duration of each frame."""
    for factor in [1.25] * 25 + [0.8] * 25:
        start_time = time.perf_counter()
        canvas.zoom_by(factor, canvas.plot_rect.topLeft() * 0.6 + canvas.plot_rect.bottomRight() * 0.4)
        canvas.repaint()
        yield time.perf_counter() - start_time


class WindowBenchmark:
    """Operates `window`, and times each action until its result is painted."""

    def __init__(self, window: MainWindow) -> None:
        self.services = window.services
        self.store = window.services.store
        self.panels = window.workbench.panels

    def wait_until_painted(self, timeout: float = 600) -> float:
        """Wait for every job and the repaint. Return the longest time that the event loop was blocked."""
        loop = QEventLoop()
        tick_times = [time.perf_counter()]

        def record_tick() -> None:
            tick_times.append(time.perf_counter())
            if self.services.jobs.is_idle or tick_times[-1] - tick_times[0] > timeout:
                loop.quit()

        timer = QTimer(interval=1)
        timer.timeout.connect(record_tick)
        timer.start()
        loop.exec()
        timer.stop()
        for _ in range(3):  # layouts, the repaint batcher and the paint may each need a pass
            QApplication.processEvents()
        return max(np.diff([*tick_times, time.perf_counter()]))

    def time_action(self, action: Callable[..., object], *arguments: object, **keywords: object) -> float:
        """Call `action`, and return the seconds until its result is painted."""
        start_time = time.perf_counter()
        action(*arguments, **keywords)
        self.wait_until_painted()
        return time.perf_counter() - start_time

    def time_clicks(self) -> None:
        """Time mouse clicks, each on a word that was not selected before, from the commonest to rare ones."""
        words = self.store.workspace.vectors.vocabulary.words
        ranks = np.unique(np.geomspace(1, len(words), 500).astype(int)) - 1
        new_words = iter([words[rank] for rank in np.random.default_rng(0).permutation(ranks)])
        heatmap = self.panels["matrix"].heatmap
        word_table = self.panels["neighbours"].word_table
        document_table = self.panels["neighbours"].document_table
        clicks = {
            "Select a word": lambda: self._click_cell(word_table, 0),
            "Select a document": lambda: self._click_cell(document_table, 0),
            "Explain a cell": lambda: self._click_point(heatmap, heatmap.get_cell_position(2, 3)),
            "Explain a cosine": lambda: self._click_cell(word_table, 1),
            "Explain a document's cosine": lambda: self._click_cell(document_table, 1),
            "Explain a token": self._click_token,
            "List a word's passages": lambda: self._click_cell(word_table, 2),
        }
        print_times("The first click on a number", [clicks["Explain a cell"]()])
        for is_dock_open in (False, True):
            for name, click in clicks.items():
                times = []
                for word in itertools.islice(new_words, 20):
                    self.time_action(self.store.select, {"word": word}, layout={"is_dock_open": is_dock_open})
                    times.append(click())
                print_times(f"{name}, dock {'open' if is_dock_open else 'closed'}", times)
        self.time_action(self.store.update_view, layout={"is_dock_open": False})

    def time_typing(self) -> None:
        """Time keystrokes in the sentence, and changes of smoother."""
        editor = self.panels["sentence"].editors["text"]
        self.time_action(self.store.update_view, sentence={"text": ""}, selection={"position": None})
        keys = "the people of the united states"
        print_times("Type in the sentence", [self.time_action(QTest.keyClicks, editor, key) for key in keys])
        workspace = self.store.workspace
        edits = [replace(workspace, ngram=workspace.ngram.replace(smoother=cls())) for cls in SMOOTHERS]
        print_times(
            "Choose a smoother", [self.time_action(self.store.update_state, workspace=edit) for edit in edits]
        )

    def time_zooming(self) -> None:
        """Time frames of zooming the whole matrix and the map."""
        self.time_action(self.store.update_view, matrix={"show_all": True}, layout={"enlarged": "matrix"})
        print_times("Zoom the whole matrix, a frame", time_zoom_frames(self.panels["matrix"].heatmap))
        self.time_action(self.store.update_view, matrix={"show_all": False}, layout={"enlarged": "map"})
        print_times("Zoom the map, a frame", time_zoom_frames(self.panels["map"].scatter_plot))
        self.time_action(self.store.update_view, layout={"enlarged": ""})

    def time_tabs(self) -> None:
        """Time each panel mode twice: the first visit also fills the caches."""
        words = self.store.workspace.vectors.vocabulary.words
        a, b, c = (words[len(words) * percentile // 100] for percentile in (1, 2, 3))
        initial_view = self.store.state.view.update_options(
            neighbours={
                "analogy": f"{a} - {b} + {c}",
                "word_list": f"{a}, {b}, {c}",
                "search_text": f"{a} {b}",
            },
            map={"x_word": a, "y_word": b, "left": a, "right": b},
        )
        for key in ("matrix", "layout", "question", "task", "groups"):
            for choice in find_option(key)[1].choices or [6]:
                times = []
                for _ in range(2):
                    self._time_view(initial_view)
                    times.append(1000 * self._time_view(initial_view.apply_json({key: choice})))
                print(
                    f"{f'Tab: {key} {choice}':<44} first  {times[0]:8.1f}   again {times[1]:8.1f}", flush=True
                )
        self._time_view(initial_view)

    def time_filter(self) -> None:
        """Time changes of the document filter until every panel of a page shows its new result."""
        self.time_action(self.store.update_state, workspace=ensure_year_column(self.store.workspace))

        def set_rules(*rules: str) -> None:
            self.services.document_edits.change_filter(Message("Add filter"), lambda _: DocumentFilter(rules))

        for offset, page in enumerate(("corpus", "explore")):
            self.time_action(self.store.show_page, page)
            times = [self.time_action(set_rules, f"year>={year + offset}") for year in THRESHOLDS]
            print_times(f"Change the filter, {page} page", times)
            self.time_action(set_rules)

    def time_training(self) -> None:
        """Time the longest frame while each method trains, and its cancellation."""
        tasks = self.services.tasks
        for method_class in METHODS:
            tasks.train_model(method_class(min_count=4))
            print_times(f"{method_class.title}: longest frame in 4 s", [self.wait_until_painted(timeout=4)])
            if self.services.jobs.get_progress(MAIN_JOB):
                print_times(f"{method_class.title}: Cancel to stopped", [self.time_action(tasks.cancel)])
            self.wait_until_painted()

    def measure_memory_growth(self, source: str, round_count: int) -> None:
        """Open and train `round_count` times, printing the resident memory, which should stay constant."""
        for number in range(1, round_count + 1):
            sources = [source if number % 2 else "example:book-titles"]
            self.time_action(
                self.services.tasks.open_workspace, lambda sources=sources: open_workspace(sources)
            )
            self.time_action(self.services.tasks.train_model, METHODS[number % 4](min_count=2))
            if number % 10 == 9:
                QTest.qWait(600)  # for the garbage collector's timer
                print(f"Resident memory after round {number}: {format_resident_memory()}", flush=True)

    def _time_view(self, view: View) -> float:
        return self.time_action(self.store.update_state, workspace=replace(self.store.workspace, view=view))

    def _click_point(self, widget: QWidget, point: QPoint) -> float:
        return self.time_action(QTest.mouseClick, widget, Qt.MouseButton.LeftButton, pos=point)

    def _click_cell(self, table: ResultTable, column: int) -> float:
        return self._click_point(table.viewport(), table.get_cell_position(1, column))

    def _click_token(self) -> float:
        text = select_sample_sentence(self.store.workspace.corpus, self.store.state.view.selection.word)
        self.time_action(self.store.update_view, sentence={"text": text}, selection={"position": None})
        chain = self.panels["sentence"].token_chain
        return self._click_point(chain, chain.get_token_position(len(chain.score.tokens) // 3))


PARTS = {
    "clicks": WindowBenchmark.time_clicks,
    "typing": WindowBenchmark.time_typing,
    "zooming": WindowBenchmark.time_zooming,
    "tabs": WindowBenchmark.time_tabs,
    "filter": WindowBenchmark.time_filter,
    "training": WindowBenchmark.time_training,
}


def main() -> None:
    """Time the launch, and then the selected parts."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", nargs="?", default="example:sotu")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    methods = {method_class.name: method_class for method_class in METHODS}
    parser.add_argument("--method", choices=methods, help="to train before the parts are timed")
    parser.add_argument("--rounds", type=int, default=0, help="of opening and retraining, to measure memory")
    parser.add_argument("--size", nargs=2, type=int, default=(1280, 720), metavar=("WIDTH", "HEIGHT"))
    arguments = parser.parse_args()
    launch_time = psutil.Process().create_time()
    application = create_application()
    with open_preferences(is_temporary=True) as preferences:
        services = Services.create(preferences)
        window = MainWindow.from_services(services)
        with configure_interpreter(window):
            window.resize(*arguments.size)
            window.show()
            application.processEvents()
            print_times("Launch to a visible window", [time.time() - launch_time])
            benchmark = WindowBenchmark(window)
            services.tasks.open_workspace(lambda: open_workspace([arguments.corpus]))
            longest_frame = benchmark.wait_until_painted()
            print_times("Launch to four filled panels", [time.time() - launch_time])
            print_times("Longest frame until then", [longest_frame])
            print(f"Resident memory: {format_resident_memory()}")
            if arguments.method:
                benchmark.time_action(services.tasks.train_model, methods[arguments.method]())
            for name in arguments.only:
                PARTS[name](benchmark)
            benchmark.measure_memory_growth(arguments.corpus, arguments.rounds)
            services.jobs.shut_down()


if __name__ == "__main__":
    main()
