"""The program's entry point. The engine is imported only once the arguments require it."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from embexplorer.cli.commands.registry import COMMANDS
from embexplorer.cli.localisation import find_language
from embexplorer.cli.parser import parse_arguments
from embexplorer.cli.streams import write_notice, write_output
from embexplorer.core.errors import Cancelled, UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.core.translations import use_language

if TYPE_CHECKING:
    from embexplorer.workspace.workspace import Workspace

_USER_ERROR_STATUS = 2
_INTERRUPTED_STATUS = 130
_BROKEN_PIPE_STATUS = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, or open the window if it has none, and return the exit status."""
    _configure_streams()
    if sys.platform == "darwin":  # threadpoolctl cannot limit Accelerate, which reads this when numpy loads
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    argv = sys.argv[1:] if argv is None else argv
    with use_language(find_language(argv)):
        return _run_and_report_errors(argv)


def _run_and_report_errors(argv: Sequence[str]) -> int:
    try:
        return _run_arguments(argv)
    except UserError as error:
        return _report_error(error.message)
    except MemoryError:
        return _report_error(
            Message("Out of memory. Use a smaller corpus, a higher --min-count or fewer --dimensions.")
        )
    except (KeyboardInterrupt, Cancelled):
        return _INTERRUPTED_STATUS
    except BrokenPipeError:
        return _BROKEN_PIPE_STATUS


def _run_arguments(argv: Sequence[str]) -> int:
    try:
        arguments = parse_arguments(argv, can_omit_settings=True)
    except SystemExit as exit_request:  # after --help or --version
        write_output("")  # argparse does not flush
        return int(exit_request.code or 0)
    if not arguments.command:
        is_handout = arguments.handout or arguments.handout_type
        return _save_handout(arguments) if is_handout else _open_window(arguments, argv)
    if COMMANDS[arguments.command].has_source:
        return _run_command(arguments)
    return _run_command_without_source(arguments)


def _run_command_without_source(arguments: Namespace) -> int:
    from embexplorer.cli.output import print_output, show_progress

    with show_progress():
        output = COMMANDS[arguments.command].load_handler()(arguments)
    print_output(output, None, arguments.json)
    return 0


def _run_command(arguments: Namespace) -> int:
    from embexplorer.cli.destinations import validate_output
    from embexplorer.cli.output import print_notes, print_output, show_progress
    from embexplorer.cli.workspace_builder import apply_flags, open_source
    from embexplorer.workspace.import_notes import collect_import_notes

    if output_path := getattr(arguments, "output", None):
        validate_output(Path(output_path), arguments)
    handler = COMMANDS[arguments.command].load_handler()
    workspace = None
    try:
        with show_progress():
            workspace = open_source(arguments)
            workspace = apply_flags(workspace, arguments)
            output = handler(workspace, arguments)
            notes = list(dict.fromkeys([*collect_import_notes(workspace), *output.notes]))
            explanations = list(output.explanations) if arguments.explain else None
    except UserError:
        if workspace is not None:  # a skipped file or row may be the cause
            print_notes(collect_import_notes(workspace))
        raise
    print_output(output._replace(notes=notes), explanations, arguments.json)
    return 0


def _save_handout(arguments: Namespace) -> int:
    from embexplorer.gui import system

    if not (arguments.lesson and arguments.handout) or arguments.screenshot or arguments.source:
        raise UserError(
            Message("Give --lesson NAME and --handout FILE.pdf, without a source or --screenshot.")
        )
    if arguments.handout.suffix.lower() != ".pdf":
        raise UserError(Message("--handout must end in .pdf, got {path}.", path=str(arguments.handout)))
    system.require_libraries(needs_display=False)
    from embexplorer.gui.handout_export import save_handout

    save_handout(arguments.lesson, arguments.handout, arguments.handout_type or "slides")
    return 0


def _open_window(arguments: Namespace, argv: Sequence[str]) -> int:
    """Run the window. `arguments` may lack the settings, so the worker that loads parses `argv` again."""
    from embexplorer.gui import system

    screenshot = (
        _choose_screenshot_path(parse_arguments(argv))
        if arguments.screenshot or not system.has_display()
        else None
    )
    system.require_libraries(needs_display=screenshot is None)
    from embexplorer.cli.precompilation import precompile_in_background
    from embexplorer.gui.app import run_window

    with nullcontext() if screenshot else precompile_in_background():
        status = run_window(
            lambda: _build_workspace(parse_arguments(argv)),
            screenshot=screenshot,
            lesson=arguments.lesson,
            language=arguments.interface_language,
        )
    if screenshot and not arguments.screenshot and status == 0:
        notice = tr("There is no display, so the window was saved as {path}", path=screenshot.absolute())
        write_notice(notice)
    return status


def _choose_screenshot_path(arguments: Namespace) -> Path:
    """Return the validated --screenshot path or, without that flag, a file name that is not in use."""
    from embexplorer.cli.destinations import validate_output
    from embexplorer.storage.destinations import find_unused_path

    path = arguments.screenshot or find_unused_path(Path("embexplorer.png"))
    validate_output(path, arguments)
    return path


def _build_workspace(arguments: Namespace) -> "Workspace":
    from embexplorer.cli.workspace_builder import build_workspace

    return build_workspace(arguments)


def _report_error(message: str) -> int:
    write_notice(f"embexplorer: {translate(message)}")
    return _USER_ERROR_STATUS


def _configure_streams() -> None:
    """Write UTF-8. A pipe on Windows would otherwise use the local code page, which lacks most scripts."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
