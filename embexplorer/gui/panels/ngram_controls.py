"""The Sentence panel's editors for the n-gram settings, the held-out text and the test text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.core.settings import get_spec, get_specs
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import FILE_JOB
from embexplorer.gui.widgets.editors import create_editor
from embexplorer.gui.widgets.factories import create_label, create_link
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.gui.widgets.prompts import choose_file
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import SMOOTHERS, Smoother
from embexplorer.workspace.edits import switch_smoother
from embexplorer.workspace.inputs import MIXTURE_IDS, NGRAM_MODEL_ID
from embexplorer.workspace.loading import load_evaluation_text
from embexplorer.workspace.workspace import Workspace

NGRAM_EDIT_LABEL = Message("Change n-gram settings")
MULTI_MODEL_MODES = ("smoothers", "perplexity")  # the modes that compare every smoother
_MODES_WITHOUT_NGRAM = ("network", "inside", "subwords")


def add_caption(caption: str, editor: QWidget) -> QWidget:
    """Return a row with the label `caption` before `editor`."""
    return create_row(create_label(caption), editor, spacing=3)


class NGramControls:
    """Creates the controls as `widgets`, for the panel `parent` to lay out. Each change is undoable."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        self._services = services
        self._store = services.store
        self._parent = parent

        # By NGram field name.
        self.editors: dict[str, Any] = {
            name: create_editor(get_spec(NGram, name))
            for name in ("order", "unit", "merges", "smoother", "unk_below")
        }
        self.editors["order"].edited.connect(partial(self._set_setting, "order"))
        self.editors["unit"].edited.connect(partial(self._set_token_setting, "unit"))
        self.editors["smoother"].edited.connect(self._set_smoother_class)
        self.editors["unk_below"].edited.connect(partial(self._set_setting, "unk_below"))
        self._order_row = add_caption(Message("Order"), self.editors["order"])
        self.editors["merges"].edited.connect(partial(self._set_token_setting, "merges"))
        self._merges_row = add_caption(Message("Merges"), self.editors["merges"])
        self._unk_below_row = add_caption(Message("<unk> below"), self.editors["unk_below"])

        # By smoother id and parameter name: the captioned row, and the editor in it.
        self._parameter_controls: dict[tuple[str, str], tuple[QWidget, Any]] = {}
        for smoother_class in SMOOTHERS:
            for spec in get_specs(smoother_class):
                editor = create_editor(spec)
                editor.edited.connect(partial(self._set_smoother_parameter, spec.name))
                row = add_caption(spec.label, editor)
                self._parameter_controls[smoother_class.name, spec.name] = (row, editor)

        self._held_out_link = create_link(
            Message("Held-out text…"), Message("Choose a text to fit the weights on."), self._toggle_held_out
        )
        self._test_text_link = create_link(
            Message("Test text…"),
            Message("Test on a text of your own instead of a held-out part."),
            self._toggle_test_text,
        )
        self.widgets: list[QWidget] = [
            self._order_row,
            self.editors["unit"],
            self._merges_row,
            self.editors["smoother"],
            *(row for row, _ in self._parameter_controls.values()),
            self._unk_below_row,
            self._held_out_link,
            self._test_text_link,
        ]

    def show_workspace(self, workspace: Workspace) -> None:
        """Display the settings of `workspace`, and hide those that its mode and model do not use."""
        settings = workspace.ngram
        mode = workspace.view.sentence.mode
        model_id = NGRAM_MODEL_ID if mode in ("models", "table") else workspace.language_model_id
        is_multi_model = mode in MULTI_MODEL_MODES
        has_ngram = NGRAM_MODEL_ID in workspace.list_language_models() and mode not in _MODES_WITHOUT_NGRAM
        uses_ngram = has_ngram and (is_multi_model or model_id in (NGRAM_MODEL_ID, *MIXTURE_IDS.values()))
        if mode in ("text", "generate") and not workspace.view.layout.enlarged:
            uses_ngram = False  # the controls of these modes fill a small panel
        uses_smoother = uses_ngram and not is_multi_model

        self._order_row.setVisible(uses_ngram and mode not in ("perplexity", "table"))
        uses_unit = uses_ngram and (is_multi_model or model_id == NGRAM_MODEL_ID)
        self.editors["unit"].setVisible(uses_unit)
        self._merges_row.setVisible(
            (uses_unit and settings.unit == "subwords")
            or (mode == "subwords" and workspace.corpus is not None)
        )
        self.editors["smoother"].setVisible(uses_smoother)
        self._unk_below_row.setVisible(uses_ngram and (mode == "perplexity" or settings.unk_below > 1))
        self._held_out_link.setVisible(uses_smoother and settings.smoother.uses_held_out)
        self._test_text_link.setVisible(has_ngram and mode in ("perplexity", "models"))

        self.editors["order"].set_value(settings.order)
        self.editors["unit"].set_value(settings.unit)
        self.editors["merges"].set_value(settings.merges)
        self.editors["smoother"].set_value(type(settings.smoother))
        self.editors["unk_below"].set_value(settings.unk_below)
        parameters = settings.smoother.get_values()
        for (smoother_id, name), (row, editor) in self._parameter_controls.items():
            is_visible = uses_smoother and smoother_id == settings.smoother.name
            row.setVisible(is_visible)
            if is_visible:
                editor.set_value(parameters[name])
        self._held_out_link.setText(tr("Drop held-out text") if workspace.held_out else tr("Held-out text…"))
        self._test_text_link.setText(tr("Drop test text") if workspace.test_text else tr("Test text…"))

    def _set_setting(self, name: str, value: object) -> None:
        workspace = self._store.workspace
        settings = workspace.ngram.replace(**{name: value})
        self._store.apply_edit(NGRAM_EDIT_LABEL, replace(workspace, ngram=settings))

    def _set_token_setting(self, name: str, value: object) -> None:
        """Set the unit or the merges, and deselect the token, whose position counted the previous tokens."""
        workspace = self._store.workspace.update_view(selection={"position": None})
        self._store.apply_edit(
            NGRAM_EDIT_LABEL, replace(workspace, ngram=workspace.ngram.replace(**{name: value}))
        )

    def _set_smoother_class(self, smoother_class: type[Smoother]) -> None:
        self._store.apply_edit(NGRAM_EDIT_LABEL, switch_smoother(self._store.workspace, smoother_class))

    def _set_smoother_parameter(self, name: str, value: object) -> None:
        self._set_setting("smoother", self._store.workspace.ngram.smoother.replace(**{name: value}))

    def _toggle_held_out(self) -> None:
        if self._store.workspace.held_out is None:
            self._choose_text(self._set_held_out)
        else:
            self._set_held_out(None)

    def _toggle_test_text(self) -> None:
        if self._store.workspace.test_text is None:
            self._choose_text(self._set_test_text)
        else:
            self._set_test_text(None)

    def _set_held_out(self, text: Corpus | None) -> None:
        self._store.apply_edit(Message("Change held-out text"), replace(self._store.workspace, held_out=text))

    def _set_test_text(self, text: Corpus | None) -> None:
        self._store.apply_edit(Message("Change test text"), replace(self._store.workspace, test_text=text))

    def _choose_text(self, on_loaded: Callable[[Corpus], object]) -> None:
        """Ask for a file, tokenise it like the corpus on a worker, and pass it to `on_loaded`."""

        def start_loading(path: str) -> None:
            workspace = self._store.workspace

            def load_text() -> Corpus:
                return load_evaluation_text(workspace.require_corpus(Message("A test")).reading, Path(path))

            self._services.tasks.run(load_text, on_loaded, FILE_JOB)

        choose_file(self._parent, Message("Choose a text"), start_loading)
