"""Checks for the Linux system libraries that Qt needs, since Qt aborts if one is missing.

Only the standard library is imported at module level: the set-up scripts load this file before anything is
installed.
"""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import MutableMapping

# Each library, and the Debian or Ubuntu package that provides it.
_BASE_LIBRARIES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libdbus-1.so.3": "libdbus-1-3",
}
_DISPLAY_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_CHINESE_FONT_PACKAGE = "fonts-wqy-microhei"


def has_display() -> bool:
    """Return whether a window can be shown. On Linux, DISPLAY or WAYLAND_DISPLAY must be set."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def configure_input_method(environment: MutableMapping[str, str]) -> None:
    """Select Qt's ibus plugin if `environment` names fcitx, or names either only in XMODIFIERS.

    PySide6 has no fcitx plugin, but fcitx also serves the ibus protocol, through the D-Bus portal.
    """
    module = environment.get("QT_IM_MODULE")
    if not module and not environment.get("WAYLAND_DISPLAY"):  # Wayland has an input protocol of its own
        module = environment.get("XMODIFIERS", "").removeprefix("@im=")
    if module in ("ibus", "fcitx", "fcitx5"):
        environment["QT_IM_MODULE"] = "ibus"
    if module in ("fcitx", "fcitx5"):
        environment.setdefault("IBUS_USE_PORTAL", "1")  # otherwise Qt requires the ibus-daemon program


def configure_offscreen_fonts(environment: MutableMapping[str, str]) -> None:
    """On Windows, name the font directory in `environment`: Qt's offscreen platform finds no fonts itself."""
    if sys.platform == "win32":
        environment.setdefault("QT_QPA_FONTDIR", environment.get("SYSTEMROOT", "C:\\Windows") + "\\Fonts")


def find_missing_packages(needs_display: bool) -> list[str]:
    """Return the packages that Qt lacks to draw on a display or, without `needs_display`, to a file."""
    if sys.platform != "linux":
        return []
    libraries = _BASE_LIBRARIES | _DISPLAY_LIBRARIES if needs_display else _BASE_LIBRARIES
    return [package for library, package in libraries.items() if not _can_load_library(library)]


def find_missing_font_packages() -> list[str]:
    """Return the optional packages without which Chinese characters are drawn as boxes."""
    if sys.platform != "linux":
        return []
    if not shutil.which("fc-list"):
        return ["fontconfig", _CHINESE_FONT_PACKAGE]
    chinese_fonts = subprocess.run(["fc-list", ":lang=zh-tw"], capture_output=True).stdout
    return [] if chinese_fonts else [_CHINESE_FONT_PACKAGE]


def format_install_advice(packages: list[str]) -> str:
    """Return English instructions for installing `packages`, for the set-up scripts."""
    return (
        f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(packages)}\n"
        "On another system, install its packages of the same or similar names."
    )


def require_libraries(needs_display: bool) -> None:
    """Raise UserError if `find_missing_packages(needs_display)` is not empty."""
    from embexplorer.core.errors import UserError
    from embexplorer.core.messages import Message

    if packages := find_missing_packages(needs_display):
        raise UserError(
            Message(
                "The window needs system libraries that are not installed. "
                "On Debian or Ubuntu, run: sudo apt-get install {packages}\n"
                "On another system, install its packages of the same or similar names.",
                packages=" ".join(packages),
            )
        )


def _can_load_library(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
