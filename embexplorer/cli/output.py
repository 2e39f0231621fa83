"""Command output: results go to standard output, and notes and progress to standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from embexplorer.cli.streams import write_notice, write_output
from embexplorer.core.control_characters import escape_control_characters
from embexplorer.core.explanation import Explanation, format_number
from embexplorer.core.messages import tr, translate
from embexplorer.core.progress import Progress


class CommandOutput(NamedTuple):
    """A command's result in both of its forms."""

    data: dict[str, Any]  # what --json prints
    text: str
    notes: Sequence[str] = ()
    explanations: Iterable[Explanation] = ()  # lazy, so that they are computed only for --explain


def print_notes(notes: Iterable[str]) -> None:
    """Print each of `notes` on standard error."""
    for note in notes:
        write_notice(tr("Note: {note}", note=note))


def print_output(output: CommandOutput, explanations: list[Explanation] | None, as_json: bool) -> None:
    """Print the notes, and then the text or the JSON, with `explanations` unless that is None."""
    print_notes(output.notes)
    if as_json:
        data = {**output.data, "notes": output.notes}
        if explanations is not None:
            data["explanations"] = [explanation.to_json() for explanation in explanations]
        text = json.dumps(_to_strict_json(data), ensure_ascii=False)
    else:
        text = "\n\n".join([output.text, *map(str, explanations or ())])
    write_output(text + "\n")


def format_rows(rows: Iterable[tuple[str, float]], number_format: str = "") -> str:
    """Format (label, value) `rows` with the value first, so that the columns align in any script."""
    cells = [
        (format(value, number_format) if number_format else format_number(value, 6), translate(label))
        for label, value in rows
    ]
    width = max((len(number) for number, _ in cells), default=0)
    return "\n".join(f"{number:>{width}}  {label}" for number, label in cells)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show a progress bar for the work done in the context, if standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    handle = Progress()

    def render_line() -> Table:
        fraction = handle.fraction
        seconds = handle.remaining_seconds
        bar = ProgressBar(None if fraction is None else 1, fraction or 0, width=30)
        remaining = "" if seconds is None else tr("{seconds:.0f} s left", seconds=seconds)
        line = Table.grid(padding=(0, 2))
        line.add_row(Text(escape_control_characters(translate(handle.stage))), bar, remaining)
        return line

    live = Live(
        get_renderable=render_line, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    with live, handle.activate():
        yield


def _to_strict_json(value: Any) -> Any:
    """Convert numpy scalars to Python's, and infinity and NaN, which JSON lacks, to None."""
    if isinstance(value, dict):
        return {key: _to_strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_to_strict_json, value))
    if hasattr(value, "item"):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
