"""Autosave, and recovery after a crash."""

import stat
import subprocess
import sys

import numpy as np
import pytest
from dialogs import answer_question, enter_file_name, find_visible_dialog
from driving import WindowDriver
from PySide6.QtWidgets import QMessageBox
from samples import generate_topic_texts

from embexplorer.gui.services import Services
from embexplorer.vectors.methods.counts import Counts

Button = QMessageBox.StandardButton

# Runs the program with a short autosave interval, and prints a line once the snapshot has a model.
CHILD_PROGRAM = """
import embexplorer as ee
from embexplorer.gui.controllers import recovery_controller as module

def save_and_report(workspace, directory, save_snapshot=module.save_snapshot):
    save_snapshot(workspace, directory)
    if workspace.models:
        print(directory.path.parent, flush=True)

module.AUTOSAVE_INTERVAL_MS = 50
module.save_snapshot = save_and_report
from embexplorer.gui.app import run_window
from embexplorer.workspace.loading import create_workspace
run_window(lambda: create_workspace(ee.Corpus.from_texts(["the cat sat", "the zebra sat"])))
"""


@pytest.fixture
def launch_window(services):
    """Return a function that starts another instance, as a launch does."""
    drivers = []

    def create_window(recovery_directory=None):
        driver = WindowDriver(Services.create(services.preferences, recovery_directory))
        drivers.append(driver)
        driver.main_window.recovery_controller.offer_recovery()
        return driver

    yield create_window
    for driver in drivers:
        driver.jobs.shut_down()
        driver.delete_window()


@pytest.fixture
def edited_window(window):
    window.open_texts(generate_topic_texts())
    window.train_model(Counts())
    run_autosave(window)
    return window


def run_autosave(window):
    window.main_window.recovery_controller.timer.timeout.emit()
    window.wait_until_idle()


def abandon_snapshot(window):
    window.services.recovery.snapshot.lock.unlock()


def list_file_versions(directory):
    return {(path.name, path.stat().st_ino, path.stat().st_mtime_ns) for path in directory.iterdir()}


def test_next_launch_recovers_models_and_view(edited_window, launch_window):
    edited_window.search_text("goat")
    run_autosave(edited_window)
    abandon_snapshot(edited_window)
    recovered = launch_window()
    answer_question(recovered, Button.Open)
    assert recovered.view == edited_window.view
    for actual, expected in zip(recovered.workspace.models, edited_window.workspace.models, strict=True):
        assert actual.name == expected.name
        assert np.array_equal(actual.vectors["goat"], expected.vectors["goat"])
    assert "*" in recovered.title
    run_autosave(recovered)
    abandon_snapshot(recovered)
    assert find_visible_dialog(launch_window(), QMessageBox)  # a second crash loses nothing either


def test_autosave_rewrites_only_the_index_after_a_selection(edited_window):
    directory = edited_window.services.recovery.snapshot.path
    versions = list_file_versions(directory)
    run_autosave(edited_window)
    assert list_file_versions(directory) == versions
    edited_window.search_text("goat")
    run_autosave(edited_window)
    assert [name for name, *_ in list_file_versions(directory) - versions] == ["index.json"]
    edited_window.trigger_action("model.remove")
    run_autosave(edited_window)
    assert len(list_file_versions(directory)) < len(versions)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_snapshot_is_private(edited_window):
    directory = edited_window.services.recovery.snapshot.path
    assert {stat.S_IMODE(path.stat().st_mode) for path in (directory, directory.parent)} == {0o700}


def test_running_instances_keep_separate_snapshots(edited_window, launch_window):
    directory = edited_window.services.recovery.snapshot.path
    versions = list_file_versions(directory)
    second = launch_window()
    assert not find_visible_dialog(second, QMessageBox)
    second.open_texts(["one more text", "and one more"])
    run_autosave(second)
    assert second.services.recovery.snapshot.path != directory
    assert list_file_versions(directory) == versions


def test_snapshot_is_offered_until_discarded(edited_window, launch_window, tmp_path):
    abandon_snapshot(edited_window)
    answer_question(launch_window(), Button.Cancel)
    answer_question(launch_window(), Button.Discard)
    assert not list((tmp_path / "recovery").iterdir())


def test_damaged_snapshot_gives_an_error(edited_window, launch_window):
    next(edited_window.services.recovery.snapshot.path.glob("*.npy")).write_bytes(b"")
    abandon_snapshot(edited_window)
    recovered = launch_window()
    answer_question(recovered, Button.Open)
    assert "damaged" in recovered.error_message


def test_only_unsaved_work_has_a_snapshot(edited_window, tmp_path):
    edited_window.trigger_action("file.save")
    enter_file_name(edited_window, tmp_path / "a.embx")
    run_autosave(edited_window)
    assert not list((tmp_path / "recovery").iterdir())
    edited_window.open_example("john")
    run_autosave(edited_window)
    assert not list((tmp_path / "recovery").iterdir())


def test_unwritable_directory_is_reported(window, tmp_path):
    (tmp_path / "recovery").touch()
    window.open_texts(["one text", "one more text"])
    run_autosave(window)
    assert "Autosave failed" in window.status_text


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="redirects the user's directories with XDG variables")
def test_killed_process_is_recovered(launch_window, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    directory = tmp_path / "embexplorer" / "recovery"
    with subprocess.Popen([sys.executable, "-c", CHILD_PROGRAM], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline().strip() == str(directory)
            assert not find_visible_dialog(launch_window(directory), QMessageBox)
        finally:
            child.kill()
    recovered = launch_window(directory)
    answer_question(recovered, Button.Open)
    assert "zebra" in recovered.workspace.vectors
