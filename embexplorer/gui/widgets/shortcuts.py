"""The shortcuts that differ between systems. On macOS, Qt maps Ctrl to the Command key."""

import sys

from PySide6.QtGui import QKeySequence

# On macOS, Alt with an arrow key moves the cursor by a word in text boxes.
BACK_SHORTCUT = "Ctrl+[" if sys.platform == "darwin" else "Alt+Left"
FORWARD_SHORTCUT = "Ctrl+]" if sys.platform == "darwin" else "Alt+Right"


def format_shortcut(shortcut: str) -> str:
    """Return `shortcut` as this system's menus show it."""
    return QKeySequence(shortcut).toString(QKeySequence.SequenceFormat.NativeText)
