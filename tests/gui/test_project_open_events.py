"""The events by which macOS opens a project."""

import subprocess
import sys

import pytest
from samples import get_topic_corpus

from embexplorer.gui.widgets.application import ProjectOpenQueue
from embexplorer.workspace.project import save_project
from embexplorer.workspace.workspace import Workspace


def test_queue_holds_an_early_path_and_ignores_arguments(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["embexplorer", "argument.embx"])
    queue = ProjectOpenQueue()
    opened_paths = []
    for path in ("early.embx", "argument.embx", "script.py"):
        queue.add_path(path)
    queue.set_handler(opened_paths.append)
    queue.add_path("late.EMBX")
    queue.set_handler(opened_paths.append)
    assert opened_paths == ["early.embx", "late.EMBX"]


@pytest.mark.slow
def test_event_before_the_window_exists_replaces_the_default_corpus(tmp_path):
    save_project(Workspace(get_topic_corpus()), tmp_path / "work.embx")
    script = """
from pathlib import Path
from PySide6.QtGui import QFileOpenEvent
from embexplorer.gui import app
from embexplorer.workspace.workspace import Workspace

application = app.require_application(needs_display=False)
application.sendEvent(application, QFileOpenEvent("work.embx"))
app.run_window(Workspace, screenshot=Path("window.png"))
window = next(widget for widget in application.topLevelWidgets() if isinstance(widget, app.MainWindow))
print(window.services.store.workspace.project_path.name)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.strip() == "work.embx"
