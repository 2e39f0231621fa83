"""Each side of a benchmark runs in its own process, to isolate its peak memory."""

import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Inputs:
    """The files that benchmarks read and write."""

    raw: Path  # the corpus's text
    tokenised: Path  # one sentence a line, which both sides of a row read
    temporary_directory: Path
    evaluation: tuple[Path, ...]
    treebank: tuple[Path, ...]  # training, validation and test text
    glove_python: str
    characters: Path | None  # the text of the character-level transformer
    gpt2: Path | None  # a pretrained model's directory


@dataclass
class Result:
    """The measurements of one side of a benchmark."""

    seconds: float = 0
    peak_bytes: int = 0  # bytes resident, child processes included, up to the end of the timed part
    quality: dict[str, float] = field(default_factory=dict)
    skip_reason: str = ""  # why this side could not run

    @contextmanager
    def measure_time(self) -> Iterator[None]:
        """Record the duration and the peak memory of the context."""
        finished = threading.Event()

        def poll_memory() -> None:
            process = psutil.Process()
            while True:
                with suppress(psutil.Error):
                    self.peak_bytes = max(
                        self.peak_bytes,
                        sum(member.memory_info().rss for member in [process, *process.children(True)]),
                    )
                if finished.wait(0.1):
                    return

        monitor = threading.Thread(target=poll_memory, daemon=True)
        monitor.start()
        start_time = time.perf_counter()
        yield
        self.seconds = time.perf_counter() - start_time
        finished.set()
        monitor.join()
        self.peak_bytes = max(self.peak_bytes, psutil.Process().memory_info().rss)

    def measure_fastest(self, repeat_count: int, function: Callable[[], object]) -> None:
        """Record the shortest of `repeat_count` calls of `function`."""
        fastest = float("inf")
        for _ in range(repeat_count):
            with self.measure_time():
                function()
            fastest = min(fastest, self.seconds)
        self.seconds = fastest


class UnavailableError(Exception):
    """A peer or an input that this machine lacks."""


Side = Callable[[Inputs, Result], None]


def measure_side(side: Side, inputs: Inputs) -> Result:
    """Run `side` on `inputs` in a new process, and return its measurements."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(_run_side, side, inputs).result()


def _run_side(side: Side, inputs: Inputs) -> Result:
    result = Result()
    try:
        side(inputs, result)
    except (UnavailableError, ModuleNotFoundError) as error:
        result.skip_reason = str(error)
    return result
