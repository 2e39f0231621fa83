"""The import preview: the first documents as they will be tokenised, beside the tokeniser's settings."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QTabWidget, QTextBrowser, QWidget

from embexplorer.core.messages import Message, tr, translate
from embexplorer.core.settings import get_specs
from embexplorer.corpus.languages import LANGUAGE_TITLES
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import LANGUAGE_STOP_LIST, STOP_LISTS
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.gui.dialogs.cleaning_editor import CleaningEditor
from embexplorer.gui.dialogs.dialog import ImportDialog
from embexplorer.gui.dialogs.encoding_dialog import ENCODING_CHOICES
from embexplorer.gui.dialogs.preview_html import render_preview
from embexplorer.gui.dialogs.word_list_editor import WordListEditor
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor, create_editor, describe_editor
from embexplorer.gui.widgets.factories import create_button, create_label, format_tooltip
from embexplorer.gui.widgets.layouts import create_column, create_row, make_shrinkable
from embexplorer.queries.preview import PreviewQuery, PreviewResult, TextLoader
from embexplorer.workspace.edits import retokenise_workspace
from embexplorer.workspace.import_checks import has_source_files
from embexplorer.workspace.workspace import Workspace

_WORD_LIST_PLACEHOLDERS = {
    "stop_words": Message("Your own, one a line"),
    "phrases": Message("One a line: New York"),
    "spellings": Message("One group a line: color=colour"),
}
_LEGEND = Message("A shaded piece is a token, and a bullet a sentence. Stop words are struck out.")
_NO_FILES_NOTE = Message("The encoding and the column are fixed: there are no files of yours to read again.")


class ImportPreviewDialog(ImportDialog):
    """Edits the Reading of the open corpus, or of one that has been read but not yet opened."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(services, parent, Message("Import preview"), (76, 46))
        self._reading = Reading()
        self._loader: TextLoader | None = None  # None while the dialog is closed
        self._pending_workspace: Workspace | None = None
        self.cleaning_editor = CleaningEditor()
        self.editors: dict[str, Any] = dict(self.cleaning_editor.editors)  # by setting name
        self.warning_label = create_label(role="heading", wrap=True)
        self._no_files_label = create_label(_NO_FILES_NOTE, "muted", wrap=True)
        settings_column = create_column(
            self._create_form(), self._no_files_label, (self._create_word_list_tabs(), 1), spacing=8
        )
        settings_column.setFixedWidth(round(24 * theme.get_em_size(self)))
        for name, editor in self.editors.items():
            editor.edited.connect(partial(self._change_setting, name))
        self.preview_browser = describe_widget(
            QTextBrowser(),
            Message("Preview"),
            Message("The first documents, as these settings tokenise them."),
        )
        preview_column = create_column(
            (self.preview_browser, 1), create_label(_LEGEND, "muted", wrap=True), self.cleaning_editor
        )
        self.apply_button = create_button(
            "", Message("Read all the text in this way (Ctrl+Enter)."), self._apply_settings, "primary"
        )
        cancel_button = create_button(
            Message("Cancel"), Message("Leave everything as it was (Esc)."), self.reject
        )
        body = create_row(settings_column, (preview_column, 1), spacing=12)
        self.set_content(self.warning_label, (body, 1), buttons=(cancel_button, self.apply_button))
        self.finished.connect(self._release_corpus)

    def open_dialog(self, pending_workspace: Workspace | None = None, warning: str = "") -> None:
        """Open the dialog for `pending_workspace`, or else for the open one, with `warning` at the top."""
        workspace = pending_workspace or self.store.workspace
        corpus = workspace.opened_corpus
        if corpus is None:
            return
        self._pending_workspace = pending_workspace
        self._reading = corpus.unresolved_reading
        self._loader = TextLoader(corpus, workspace.origin)
        self.setWindowTitle(tr("Import preview — {name}", name=corpus.name))
        warning = warning or _describe_model_loss(workspace)
        self.warning_label.setText(translate(warning))
        self.warning_label.setVisible(bool(warning))
        self.apply_button.setText(tr("Apply") if pending_workspace is None else tr("Open"))
        self.apply_button.setAccessibleName(self.apply_button.text())
        has_files = has_source_files(workspace)
        self._no_files_label.setVisible(not has_files)
        self.editors["encoding"].setEnabled(has_files and bool(corpus.texts.encodings))
        self.editors["text_column"].setEnabled(has_files and bool(corpus.texts.text_columns))
        self.editors["sheet"].setEnabled(has_files)
        self._form_layout.setRowVisible(self.editors["token_rules"], not self._reading.has_current_rules)
        self._update_file_choices(corpus.texts)
        for name, value in self._reading.get_values().items():
            self.editors[name].set_value(value)
        self.preview_browser.clear()
        self._request_preview()
        self.open()

    def _create_form(self) -> QWidget:
        """Return a form with an editor for each setting that is not a word list."""
        form = QWidget()
        layout = self._form_layout = QFormLayout(form, verticalSpacing=4)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for spec in get_specs(Reading):
            if spec.value_type is tuple or spec.name in self.editors:
                continue
            editor = describe_editor(ChoiceEditor(), spec) if spec.is_optional else create_editor(spec)
            self.editors[spec.name] = editor
            label = "" if spec.value_type is bool else translate(spec.label)  # a check box has its own
            layout.addRow(label, make_shrinkable(editor))
        return form

    def _create_word_list_tabs(self) -> QTabWidget:
        tabs = describe_widget(QTabWidget(), Message("Word lists"))
        for spec in get_specs(Reading):
            if spec.value_type is not tuple:
                continue
            built_in_lists = (
                {"auto": (LANGUAGE_STOP_LIST,), **STOP_LISTS} if spec.name == "stop_words" else {}
            )
            editor = WordListEditor(
                self.services.jobs, spec, _WORD_LIST_PLACEHOLDERS[spec.name], built_in_lists
            )
            editor.load_failed.connect(self.show_error)
            self.editors[spec.name] = editor
            index = tabs.addTab(editor, translate(spec.label))
            tabs.setTabToolTip(index, format_tooltip(spec.help))
        return tabs

    def _update_file_choices(self, texts: TextBuffer) -> None:
        """List the encodings and the columns; each automatic choice names what was detected in `texts`."""
        encoding = self._reading.encoding
        self.editors["encoding"].set_choices(_list_encoding_choices(texts, encoding))
        self.editors["encoding"].set_value(encoding)
        text_column = self._reading.text_column
        self.editors["text_column"].set_choices(_list_column_choices(texts, text_column))
        self.editors["text_column"].set_value(text_column)
        automatic_label = Message("Auto: {detected}", detected=LANGUAGE_TITLES[texts.detected_language])
        self.editors["language"].set_choices({None: automatic_label} | LANGUAGE_TITLES)
        self.editors["language"].set_value(self._reading.language)
        is_chinese = "zh" in (texts.detected_language, self._reading.language)
        self._form_layout.setRowVisible(
            self.editors["chinese_script"], is_chinese or self._reading.chinese_script != "keep"
        )
        self.editors["sheet"].set_choices(_list_sheet_choices(texts, self._reading.sheet))
        self.editors["sheet"].set_value(self._reading.sheet)
        self._form_layout.setRowVisible(self.editors["sheet"], len(texts.sheet_names) > 1)

    def _change_setting(self, name: str, value: object) -> None:
        self._reading = self._reading.replace(**{name: value})
        if name == "encoding" and not (self._reading.text_column or "").isascii():
            self._reading = self._reading.replace(text_column=None)  # its heading will decode differently
        if name == "sheet":
            self._reading = self._reading.replace(text_column=None)  # it has other columns
        self._request_preview()

    def _request_preview(self) -> None:
        if self._loader is not None:  # a word list may finish loading after the dialog has closed
            query = PreviewQuery(self._loader, self._reading)
            self.start_job(query.run, self._show_preview, query.preparation_key)

    def _show_preview(self, result: PreviewResult) -> None:
        self._update_file_choices(result.texts)
        self.cleaning_editor.set_recurring_lines(result.recurring_lines)
        scroll_bar = self.preview_browser.verticalScrollBar()
        scroll_position = scroll_bar.value()
        self.preview_browser.setHtml(render_preview(result))
        scroll_bar.setValue(scroll_position)

    def _apply_settings(self) -> None:
        loader = self._loader
        assert loader is not None
        reading = self._reading
        workspace = self._pending_workspace or self.store.workspace
        if reading not in (loader.corpus.reading, loader.corpus.unresolved_reading):
            self.start_job(
                lambda: retokenise_workspace(workspace, reading, loader.load_texts(reading)),
                self._open_workspace,
                PreviewQuery(loader, reading).preparation_key,
            )
        elif self._pending_workspace is not None:
            self._open_workspace(workspace)
        else:
            self.accept()

    def _open_workspace(self, workspace: Workspace) -> None:
        if self._pending_workspace is None:
            self.submit_workspace(workspace, Message("Change import settings"))
        else:  # unsaved work was confirmed before the files were read
            self.accept()
            self.services.tasks.open_workspace(lambda: workspace)

    def _release_corpus(self) -> None:
        self._loader = None
        self._pending_workspace = None


def _describe_model_loss(workspace: Workspace) -> str:
    """Return a warning if retokenising would remove more than one trained model, otherwise ""."""
    trained_count = len(workspace.models) - len(workspace.imported_models)
    if trained_count <= 1:
        return ""
    return Message(
        "New settings drop the {trained_count} trained models, and train {method} again.",
        trained_count=trained_count,
        method=workspace.method.title,
    )


def _list_encoding_choices(texts: TextBuffer, selected_encoding: str | None) -> dict[str | None, str]:
    detected_encodings = sorted(set(texts.encodings.values()))
    choices: dict[str | None, str] = {None: Message("Auto")}
    if selected_encoding:
        choices[selected_encoding] = selected_encoding
    elif detected_encodings:
        choices[None] = Message("Auto: {detected}", detected=", ".join(detected_encodings[:3]))
    choices.update(ENCODING_CHOICES.items())
    return choices


def _list_column_choices(texts: TextBuffer, selected_column: str | None) -> dict[str | None, str]:
    if not texts.text_columns:
        automatic_label = Message("Not a table")
    elif selected_column:
        automatic_label = Message("Auto")
    else:
        automatic_label = Message("Auto: {detected}", detected=texts.get_column_title(texts.text_columns[0]))
    columns = filter(None, [*texts.text_columns, selected_column])  # those with the most prose are first
    return {None: automatic_label, **{column: texts.get_column_title(column) for column in columns}}


def _list_sheet_choices(texts: TextBuffer, selected_sheet: str | None) -> dict[str | None, str]:
    choices: dict[str | None, str] = {None: Message("Auto")}
    if selected_sheet:
        choices[selected_sheet] = selected_sheet
    elif texts.sheet_names:
        choices[None] = Message("Auto: {detected}", detected=texts.sheet_names[0])
    return choices | {name: name for name in texts.sheet_names}
