"""The File menu's inputs: examples, files, directories, and typed text or counts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, join_messages
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.io.credibility import EncodingError
from embexplorer.corpus.io.files import SUPPORTED_SUFFIXES
from embexplorer.gui.dialogs.recent_menu import RecentMenu
from embexplorer.gui.pages.page_stack import PageStack
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import FILE_JOB
from embexplorer.gui.widgets.prompts import choose_files
from embexplorer.storage.pretrained.catalogue import PRETRAINED_PREFIX
from embexplorer.workspace.examples import EXAMPLE_PREFIX
from embexplorer.workspace.import_checks import find_import_warning
from embexplorer.workspace.loading import fill_default_view, import_model_file, is_model_file, open_workspace
from embexplorer.workspace.pretrained import merge_models
from embexplorer.workspace.project import PROJECT_SUFFIX
from embexplorer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from embexplorer.gui.dialogs.count_editor import CountEditorDialog
    from embexplorer.gui.dialogs.import_preview import ImportPreviewDialog
    from embexplorer.gui.dialogs.text_editor import TextEditorDialog

_NAME_FILTER = join_messages(
    [
        Message("All files (*)"),
        Message(
            "Text, tables and archives ({patterns})",
            patterns=" ".join(f"*{suffix}" for suffix in SUPPORTED_SUFFIXES),
        ),
        Message("Projects (*{suffix})", suffix=PROJECT_SUFFIX),
    ],
    ";;",
)
_FILE_TYPE_JOB = "detect file type"  # not MAIN_JOB, which would cancel a training before confirmation


class FileController(QObject):
    """Opens sources and model files, and owns the import dialogs and the list of recent files."""

    def __init__(self, services: Services, parent: QWidget, pages: PageStack) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._tasks = services.tasks
        self._dialog_parent = parent
        self._pages = pages
        self._project_path: Path | None = None
        self._editors: dict[str, TextEditorDialog | CountEditorDialog] = {}  # those created, by property name
        self.recent_menu = RecentMenu(parent, services.preferences)
        self.recent_menu.open_requested.connect(self._open_recent)
        self._add_actions()
        services.requests.open_sources.connect(self.open_sources)
        services.requests.open_reader.connect(self._show_passage)
        self._tasks.workspace_opened.connect(self._record_recent_sources)
        self._store.changed.connect(self._on_state_changed)
        self._on_state_changed()
        while services.editor_drafts:
            name, draft = services.editor_drafts.popitem()
            getattr(self, name).set_draft(draft)

    # Opening

    def open_sources(self, sources: Sequence[str]) -> None:
        """Add `sources` to the open corpus if they are all model files, and otherwise replace it."""
        if self._store.workspace.opened is None or sources[0].startswith(EXAMPLE_PREFIX):
            self.replace_sources(sources)
            return

        def open_by_type(are_model_files: bool) -> None:
            if are_model_files:
                self.add_models(sources)
            else:
                self.replace_sources(sources)

        self._tasks.run(
            lambda: all(is_model_file(Path(source)) for source in sources), open_by_type, _FILE_TYPE_JOB
        )

    def replace_sources(self, sources: Sequence[str]) -> None:
        """Replace the workspace with `sources` (paths or example names), once no work would be lost."""
        self._services.requests.confirm_discard.emit(partial(self._start_loading, sources))

    def add_models(self, paths: Sequence[str]) -> None:
        """Add the vector or ARPA files `paths` to the workspace. A running training continues."""
        self._tasks.run(
            lambda: [import_model_file(Workspace(), Path(path)) for path in paths],
            self._merge_models,
            FILE_JOB,
        )

    def open_text(self, text: str) -> None:
        """Open the text editor, with `text` appended to its draft."""
        self.text_editor.append_text(text)

    def _start_loading(self, sources: Sequence[str], encoding: str | None = None) -> None:
        self._tasks.run(partial(_load_sources, sources, encoding), partial(self._open_or_preview, sources))

    def _open_or_preview(self, sources: Sequence[str], loaded: tuple[Workspace | None, str | None]) -> None:
        """Open the loaded workspace, preview it if it comes with a warning, or ask for its encoding."""
        workspace, warning = loaded
        if workspace is None:
            from embexplorer.gui.dialogs.encoding_dialog import EncodingDialog

            self._store.update_state(is_loading=False)
            dialog = EncodingDialog(self._services, self._dialog_parent, warning or "")
            dialog.encoding_selected.connect(partial(self._start_loading, sources))
            dialog.open()
        elif warning:
            self._store.update_state(is_loading=False)
            self.import_preview.open_dialog(workspace, warning)
        else:
            self._tasks.open_workspace(lambda: workspace)

    def _merge_models(self, imported_workspaces: list[Workspace]) -> None:
        """Add the one model of each of `imported_workspaces` to the current workspace."""
        workspace = self._store.workspace  # read now: the user may have changed it during the import
        for imported in imported_workspaces:
            workspace = merge_models(workspace, imported)
        self._store.apply_edit(Message("Add model files"), fill_default_view(workspace), is_loading=False)
        names = ", ".join(imported.name for imported in imported_workspaces)
        self._tasks.post_status(Message("Added {names} to what is open.", names=names))

    def _open_recent(self, paths: list[str]) -> None:
        for path in paths:
            if not Path(path).exists():
                message = Message(
                    "{path} is no longer there. If it was moved or renamed, open it from its new location.",
                    path=path,
                )
                self._tasks.show_error(UserError(message))
                return
        self.replace_sources(paths)

    # The dialogs are imported on first use, so that they cost nothing at launch.

    @cached_property
    def text_editor(self) -> TextEditorDialog:
        """The dialog for typed or pasted text."""
        from embexplorer.gui.dialogs.text_editor import TextEditorDialog

        dialog = TextEditorDialog(self._services, self._dialog_parent)
        self._editors["text_editor"] = dialog
        return dialog

    @cached_property
    def count_editor(self) -> CountEditorDialog:
        """The dialog for typing or editing a count table."""
        from embexplorer.gui.dialogs.count_editor import CountEditorDialog

        dialog = CountEditorDialog(self._services, self._dialog_parent)
        self._editors["count_editor"] = dialog
        return dialog

    @cached_property
    def import_preview(self) -> ImportPreviewDialog:
        """The dialog that shows and changes how the text is tokenised."""
        from embexplorer.gui.dialogs.import_preview import ImportPreviewDialog

        return ImportPreviewDialog(self._services, self._dialog_parent)

    def find_draft_editor(self) -> TextEditorDialog | CountEditorDialog | None:
        """Return an editor that holds input which has not been opened, or None."""
        return next((editor for editor in self._editors.values() if editor.get_draft()), None)

    def store_drafts(self) -> None:
        """Pass the editors' unopened input to the FileController of the next window."""
        for name, editor in self._editors.items():
            if draft := editor.get_draft():
                self._services.editor_drafts[name] = draft

    # The Corpus page

    def _show_browser(self) -> None:
        self._services.actions.trigger("view.page.corpus")
        self._pages.corpus_page.show_browser()

    def _show_report(self) -> None:
        self._services.actions.trigger("view.page.corpus")
        self._pages.corpus_page.show_report()

    def _show_passage(self, corpus: Corpus, document: int, span: tuple[int, int] | None) -> None:
        self._services.actions.trigger("view.page.corpus")
        self._pages.corpus_page.show_passage(corpus, document, span)

    # Actions

    def _add_actions(self) -> None:
        actions = self._services.actions

        def add_action(name: str, text: Message, callback: Callable[[], object], shortcut: str = "") -> None:
            actions.add_action(f"file.{name}", "file", text, callback, shortcut)

        add_action("open_files", Message("&Open files…"), self._choose_files, "Ctrl+O")
        add_action("open_directory", Message("Open a &folder…"), self._choose_directory, "Ctrl+Shift+O")
        actions.get_menu("file").addMenu(self.recent_menu)
        add_action(
            "type_text", Message("&Type or paste text…"), lambda: self.text_editor.open_dialog(), "Ctrl+N"
        )
        add_action(
            "edit_counts",
            Message("Type or edit &counts…"),
            lambda: self.count_editor.open_dialog(),
            "Ctrl+Shift+N",
        )
        add_action(
            "add_models",
            Message("A&dd vectors or an ARPA file…"),
            partial(self._choose_models, self.add_models, QFileDialog.FileMode.ExistingFiles),
        )
        add_action(
            "open_model",
            Message("Open &vectors or an ARPA file alone…"),
            partial(self._choose_models, self.replace_sources, QFileDialog.FileMode.ExistingFile),
        )
        actions.add_separator("file")
        add_action("browse", Message("&Browse the corpus"), self._show_browser, "Ctrl+B")
        add_action(
            "preview",
            Message("&Import preview and settings…"),
            lambda: self.import_preview.open_dialog(),
            "Ctrl+I",
        )
        add_action("report", Message("I&mport report"), self._show_report, "Ctrl+Shift+I")

    def _choose_files(self) -> None:
        directory = self.recent_menu.last_directory
        choose_files(
            self._dialog_parent, Message("Open files"), _NAME_FILTER, self.open_sources, directory=directory
        )

    def _choose_directory(self) -> None:
        choose_files(
            self._dialog_parent,
            Message("Open a folder"),
            "",
            self.open_sources,
            QFileDialog.FileMode.Directory,
            self.recent_menu.last_directory,
        )

    def _choose_models(self, on_selected: Callable[[list[str]], object], mode: QFileDialog.FileMode) -> None:
        choose_files(self._dialog_parent, Message("Open word vectors or an ARPA file"), "", on_selected, mode)

    def _record_recent_sources(self, workspace: Workspace) -> None:
        origin = workspace.origin
        if (
            origin
            and not workspace.project_path
            and not origin[0].startswith((EXAMPLE_PREFIX, PRETRAINED_PREFIX))
        ):
            self.recent_menu.add_entry(origin)

    def _on_state_changed(self) -> None:
        workspace = self._store.workspace
        if workspace.project_path and workspace.project_path != self._project_path:  # opened or saved
            self.recent_menu.add_entry([workspace.project_path])
        self._project_path = workspace.project_path
        actions = self._services.actions
        actions.get_action("file.add_models").setEnabled(bool(workspace.name))
        has_corpus = workspace.opened is not None and workspace.opened.as_corpus() is not None
        for action_id in ("file.browse", "file.preview", "file.report"):
            actions.get_action(action_id).setEnabled(has_corpus)


def _load_sources(sources: Sequence[str], encoding: str | None) -> tuple[Workspace | None, str | None]:
    """Return the workspace of `sources`, and a warning if the user should confirm how they were read.

    The workspace is None if they cannot be decoded with `encoding`, or with the detected one for None.
    """
    try:
        workspace = open_workspace(sources, {"encoding": encoding} if encoding else None)
    except EncodingError as error:
        return None, error.message
    if encoding:
        return workspace, Message(
            "Read as {encoding}. If the text looks wrong, choose another.", encoding=encoding
        )
    if sources[0].startswith(EXAMPLE_PREFIX) or sources[0].lower().endswith(PROJECT_SUFFIX):
        return workspace, None
    return workspace, find_import_warning(workspace.opened)
