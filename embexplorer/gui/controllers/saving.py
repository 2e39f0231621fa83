"""Saving a file: the dialog that asks for its path, and the task that writes it."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import FILE_JOB
from embexplorer.storage.destinations import validate_destination

Writer = Callable[[Path], Sequence[Path] | None]  # returns the paths if it writes several files

_DIRECTORY_PREFERENCE = "saved in"
_UNSAFE_CHARACTERS = re.compile(r'[\x00-\x20<>:"/\\|?*]+')
_MAX_STEM_LENGTH = 60


class FileType(NamedTuple):
    """A format's display name and its suffix, such as ".csv"."""

    title: str
    suffix: str


def save_file(
    services: Services,
    parent: QWidget,
    file_type: FileType,
    stem: str,
    write: Writer,
    on_saved: Callable[[Path], object] | None = None,
) -> None:
    """Ask for a path, suggesting the name `stem`, and then call `write_file`."""
    _choose_path(services, parent, file_type, stem, lambda path: write_file(services, path, write, on_saved))


def write_file(
    services: Services, path: Path, write: Writer, on_saved: Callable[[Path], object] | None = None
) -> None:
    """Run `write(path)` on a worker. If it succeeds, post a status message and call `on_saved(path)`."""

    def run_writer() -> Sequence[Path]:
        progress.start_stage(Message("Saving {name}", name=path.name))
        return write(path) or [path]

    def finish_save(written_paths: Sequence[Path]) -> None:
        names = ", ".join(written_path.name for written_path in written_paths)
        status = Message("Saved {name} in {directory}.", name=names, directory=str(path.parent))
        services.tasks.post_status(status)
        if on_saved is not None:
            on_saved(path)

    services.tasks.run(run_writer, finish_save, FILE_JOB)


def _choose_path(
    services: Services, parent: QWidget, file_type: FileType, stem: str, on_selected: Callable[[Path], object]
) -> None:
    """Open a save dialog that suggests the name `stem`, and pass the selected path to `on_selected`.

    The path always ends in the suffix of `file_type`, because the suffix selects the format.
    """
    suffix = file_type.suffix
    caption = tr("Save as {file_type}", file_type=file_type.title)
    dialog = QFileDialog(QApplication.activeWindow() or parent, caption)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"{translate(file_type.title)} (*{suffix})")
    dialog.setDefaultSuffix(suffix)
    dialog.setDirectory(str(services.preferences.value(_DIRECTORY_PREFERENCE, Path.cwd())))
    dialog.selectFile(_UNSAFE_CHARACTERS.sub(" ", stem)[:_MAX_STEM_LENGTH].strip(" .") + suffix)

    def accept_path(typed_path: str) -> None:
        has_suffix = typed_path.lower().endswith(suffix)
        path = Path(typed_path if has_suffix else typed_path + suffix)
        services.preferences.setValue(_DIRECTORY_PREFERENCE, str(path.parent))
        if not has_suffix and path.exists():  # the dialog confirmed overwriting only `typed_path`
            message = Message("{name} exists. To replace it, choose it by that name.", name=path.name)
            services.tasks.show_error(UserError(message))
            return
        try:
            validate_destination(path, filter(os.path.isabs, services.store.workspace.origin))
        except UserError as error:
            services.tasks.show_error(error)
        else:
            on_selected(path)

    dialog.fileSelected.connect(accept_path)
    dialog.open()
