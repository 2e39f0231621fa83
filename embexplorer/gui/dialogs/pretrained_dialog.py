"""The list of pretrained models, which downloads one and adds it to the workspace."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFileDialog, QProgressBar, QPushButton, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.dialogs.dialog import ImportDialog
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import create_column, create_row
from embexplorer.gui.widgets.prompts import choose_files
from embexplorer.storage.pretrained.catalogue import PRETRAINED_MODELS, PRETRAINED_PREFIX, PretrainedModel
from embexplorer.storage.pretrained.download import download_model
from embexplorer.workspace.loading import fill_default_view
from embexplorer.workspace.pretrained import add_pretrained_model, merge_models
from embexplorer.workspace.workspace import Workspace

_INTRODUCTION = Message(
    "These models were trained by others, on far more text. Download fetches one from huggingface.co; "
    "after that it works offline. Your own text is never sent anywhere."
)


class PretrainedDialog(ImportDialog):
    """Lists the catalogue. Closing it cancels a download."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(services, parent, Message("Pretrained models"), (48, 30))
        self._failed_names: set[str] = set()  # their files are checked, and downloaded again if damaged
        self._current_name = ""
        self.model_buttons: dict[str, QPushButton] = {}
        rows = [self._create_row(model) for model in PRETRAINED_MODELS.values()]
        self.progress_bar = QProgressBar(textVisible=False, maximum=1000)
        self.directory_button = create_button(
            Message("Open a model's folder…"),
            Message("Use a Model2Vec or GPT-2 model that is already on this computer."),
            self._choose_directory,
        )
        self.cancel_button = create_button(
            Message("Cancel"), Message("Stop any download, and close this list."), self.reject
        )
        self.set_content(
            create_label(_INTRODUCTION, "muted", wrap=True),
            *rows,
            None,
            self.progress_bar,
            buttons=(self.directory_button, self.cancel_button),
        )
        services.tasks.ticked.connect(self._update_progress_bar)

    def open_dialog(self) -> None:
        """Show the list."""
        self.error_label.hide()
        self._update_controls()
        self.open()

    def use_model(self, name: str) -> None:
        """Add the catalogued model `name` to the workspace, after downloading it if necessary."""
        model = PRETRAINED_MODELS[name]
        download = partial(download_model, model) if self._needs_download(model) else None
        self._start_loading(name, PRETRAINED_PREFIX + name, download)

    def show_error(self, error: UserError) -> None:
        """Show the message of `error`, and offer the download again."""
        super().show_error(error)
        self._failed_names.add(self._current_name)
        self._update_controls()

    def _create_row(self, model: PretrainedModel) -> QWidget:
        details = Message(
            "{languages} · {size:,} MB · {licence} licence · by {publisher}",
            languages=model.languages,
            size=model.megabytes,
            licence=model.licence,
            publisher=model.publisher,
        )
        tooltip = Message("Add {name} to what is open.", name=model.name)
        button = create_button(Message("Download"), tooltip, partial(self.use_model, model.name))
        button.setMinimumWidth(button.sizeHint().width())
        self.model_buttons[model.name] = button
        description = create_column(
            create_label(model.name, "heading"),
            create_label(model.summary, wrap=True),
            create_label(details, "muted", wrap=True),
            spacing=1,
        )
        return create_row((description, 1), button, spacing=12)

    def _needs_download(self, model: PretrainedModel) -> bool:
        return model.name in self._failed_names or not model.is_downloaded

    def _choose_directory(self) -> None:
        choose_files(
            self,
            Message("Open a model's folder"),
            "",
            lambda paths: self._start_loading("", paths[0]),
            QFileDialog.FileMode.Directory,
        )

    def _start_loading(self, name: str, source: str, download: Callable[[], object] | None = None) -> None:
        documents = self.store.workspace.documents
        self._current_name = name
        self.start_job(
            partial(_load_model, source, download, None if documents is None else documents.corpus),
            self._add_model,
        )
        self._update_controls(is_busy=True)

    def _add_model(self, imported: Workspace) -> None:
        self._failed_names.discard(self._current_name)
        self.accept()
        workspace = fill_default_view(merge_models(self.store.workspace, imported))
        self.store.apply_edit(Message("Add pretrained model"), workspace, error_message="")
        self.services.tasks.post_status(Message("Added {names} to what is open.", names=imported.name))

    def _update_controls(self, is_busy: bool = False) -> None:
        for name, button in self.model_buttons.items():
            needs_download = self._needs_download(PRETRAINED_MODELS[name])
            text = Message("Download") if needs_download else Message("Use")
            button.setText(translate(text))
            button.setAccessibleName(tr("{action}: {name}", action=text, name=name))
            button.setEnabled(not is_busy)
        self.directory_button.setEnabled(not is_busy)
        self.progress_bar.setValue(0)
        self.progress_bar.setVisible(is_busy)

    def _update_progress_bar(self) -> None:
        progress = self.services.jobs.get_progress(self)
        if progress is not None and progress.fraction is not None:
            self.progress_bar.setValue(round(progress.fraction * self.progress_bar.maximum()))


def _load_model(source: str, download: Callable[[], object] | None, corpus: Corpus | None) -> Workspace:
    """Call `download` if given, and return a workspace that holds only the model `source`."""
    if download is not None:
        download()
    workspace = add_pretrained_model(Workspace(), source)
    if workspace.active_model is not None and corpus is not None:
        workspace.vectors.include_corpus(corpus)  # cached here, off the GUI thread
    return workspace
