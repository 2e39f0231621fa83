"""The menu of recently opened files."""

import json
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QMenu, QWidget

from embexplorer.core.messages import tr
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.menus import escape_mnemonics

_PREFERENCE_KEY = "recent"
_MAX_ENTRIES = 10
_MAX_TOOLTIP_PATHS = 10


class RecentMenu(QMenu):
    """A menu whose entries are lists of paths that were opened together, stored in `preferences`."""

    open_requested = Signal(object)  # the paths of an entry

    def __init__(self, parent: QWidget, preferences: QSettings) -> None:
        super().__init__(tr("Open &recent"), parent, toolTipsVisible=True)
        self._preferences = preferences
        self.aboutToShow.connect(self._rebuild_actions)
        self._rebuild_actions()

    @property
    def entries(self) -> list[list[str]]:
        """The entries, newest first."""
        try:
            stored_entries = json.loads(str(self._preferences.value(_PREFERENCE_KEY, "[]")))
            return [list(map(str, paths)) for paths in stored_entries if paths]
        except (ValueError, TypeError):  # the preferences file may have been edited by hand
            return []

    @property
    def last_directory(self) -> str:
        """The directory of the newest entry, or "" if there is none."""
        entries = self.entries
        return str(Path(entries[0][0]).parent) if entries else ""

    def add_entry(self, paths: Sequence[str | Path]) -> None:
        """Make `paths` the newest entry."""
        new_entry = [str(Path(path).absolute()) for path in paths]
        older_entries = [entry for entry in self.entries if entry != new_entry]
        self._save_entries([new_entry, *older_entries][:_MAX_ENTRIES])

    def _save_entries(self, entries: list[list[str]]) -> None:
        self._preferences.setValue(_PREFERENCE_KEY, json.dumps(entries))
        self.setEnabled(bool(entries))

    def _rebuild_actions(self) -> None:
        self.clear()
        entries = self.entries
        for paths in entries:
            action = self.addAction(escape_mnemonics(_format_entry(paths)))
            action.setToolTip(format_tooltip("\n".join(paths[:_MAX_TOOLTIP_PATHS])))
            action.triggered.connect(lambda _checked=False, paths=paths: self.open_requested.emit(paths))
        self.addSeparator()
        self.addAction(tr("Clear this list")).triggered.connect(lambda: self._save_entries([]))
        self.setEnabled(bool(entries))


def _format_entry(paths: Sequence[str]) -> str:
    first_path = Path(paths[0])
    if len(paths) == 1:
        return f"{first_path.name}  —  {first_path.parent.name}"
    return tr(
        "{name} and {other_count:,} more  —  {directory}",
        name=first_path.name,
        other_count=len(paths) - 1,
        directory=first_path.parent.name,
    )
