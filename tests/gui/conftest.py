"""Fixtures for the tests of the window."""

import gc
import sys
from contextlib import contextmanager

import pytest
from driving import WindowDriver
from PySide6.QtCore import QSettings

from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State


def create_services(directory):
    return Services.create(QSettings(str(directory / "preferences.ini"), QSettings.Format.IniFormat))


@contextmanager
def watch_jobs(services):
    """Configure the interpreter as the program does, and fail if a job of `services` crashes."""
    gc.disable()  # Qt objects must not be collected on a worker
    sys.setswitchinterval(0.0005)  # otherwise painting starves a training thread
    crashes = []
    connection = services.jobs.crashed.connect(crashes.append)
    yield
    services.jobs.disconnect(connection)
    gc.enable()
    assert not crashes


@contextmanager
def open_window(services):
    driver = WindowDriver(services)
    yield driver
    services.jobs.shut_down()
    driver.delete_window()


@pytest.fixture
def services(qapp, tmp_path):
    """Services with temporary preferences. A crash in any job fails the test."""
    services = create_services(tmp_path)
    with watch_jobs(services):
        yield services
        services.jobs.shut_down()


@pytest.fixture
def window(services):
    """A WindowDriver over an empty, visible window."""
    with open_window(services) as driver:
        yield driver


@pytest.fixture(scope="module")
def module_window(qapp, tmp_path_factory):
    with open_window(create_services(tmp_path_factory.mktemp("window"))) as driver:
        yield driver


@pytest.fixture
def reused_window(module_window):
    """Like `window`, but created once for a module, whose tests must change only the store's state."""
    with watch_jobs(module_window.services):
        yield module_window
        module_window.lesson_controller.leave_lesson()
        module_window.jobs.cancel_all()
        module_window.store.replace_workspace(**vars(State()))
        module_window.wait_until_idle()
