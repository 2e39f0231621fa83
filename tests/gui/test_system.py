"""The checks for a display and for system libraries."""

import sys

import pytest

from embexplorer.core.errors import UserError
from embexplorer.gui import system


def test_missing_library_is_reported_only_when_needed(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(system, "_can_load_library", lambda library: "xcb-cursor" not in library)
    assert system.find_missing_packages(needs_display=False) == []
    with pytest.raises(UserError, match="apt-get install libxcb-cursor0\n"):
        system.require_libraries(needs_display=True)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert system.find_missing_packages(needs_display=True) == []


def test_linux_display_requires_environment_variable(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert not system.has_display()
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert system.has_display()


@pytest.mark.parametrize(("platform", "expected"), [("win32", "D:\\Windows\\Fonts"), ("linux", None)])
def test_offscreen_font_directory_is_set_only_on_windows(monkeypatch, platform, expected):
    monkeypatch.setattr(sys, "platform", platform)
    environment = {"SYSTEMROOT": "D:\\Windows"}
    system.configure_offscreen_fonts(environment)
    assert environment.get("QT_QPA_FONTDIR") == expected
