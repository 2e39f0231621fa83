"""Opening the window from Python."""

from pathlib import Path

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.workspace.assembly import WorkspaceItem, assemble_workspace
from embexplorer.workspace.examples import DEFAULT_EXAMPLE
from embexplorer.workspace.loading import open_workspace


def show(*results: WorkspaceItem, screenshot: str | Path | None = None) -> None:
    """Open the window on a corpus and its models until it is closed, or save its picture as `screenshot`."""
    from embexplorer.gui import system

    if not (screenshot or system.has_display()):
        raise UserError(
            Message('There is no display to open the window on. Save a picture: screenshot="window.png".')
        )
    workspace = assemble_workspace(results) if results else open_workspace([DEFAULT_EXAMPLE])
    system.require_libraries(needs_display=not screenshot)
    from embexplorer.gui.app import run_window

    run_window(lambda: workspace, screenshot=Path(screenshot).expanduser() if screenshot else None)
