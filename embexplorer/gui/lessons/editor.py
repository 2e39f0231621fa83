"""The lesson editor above the panels: the list of steps, and the texts of the selected one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QPlainTextEdit, QSizePolicy

from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.lessons.markup import render_segments
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.factories import create_button, create_label, create_link, create_toggle
from embexplorer.gui.widgets.layouts import create_column, create_row, set_column_layout
from embexplorer.lessons.draft import LessonDraft
from embexplorer.lessons.template import Segment

_TEXT_LINE_COUNT = 3
_FIELD_LABELS = {
    "text": Message("What to notice"),
    "try": Message("A question to try (optional)"),
    "answer": Message("Its answer (optional)"),
}
_LINK_CAPTIONS = {
    "move_up": (Message("Up"), Message("Move this step earlier.")),
    "move_down": (Message("Down"), Message("Move this step later.")),
    "remove": (Message("Remove"), Message("Remove this step.")),
    "replace_view": (Message("Use this view"), Message("Keep the step's text, and take the view below.")),
    "preview": (Message("Preview"), Message("Play the lesson from this step.")),
    "close": (Message("Close"), Message("Hide the editor. The lesson stays until you quit.")),
}


class LessonEditor(QFrame):
    """Displays a draft. Its buttons call `commands`: those of _LINK_CAPTIONS, "add", "pick" and "save"."""

    title_edited = Signal(str)
    text_edited = Signal(str, str)  # the step's key, and its new text

    def __init__(self, commands: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setAccessibleName(tr("Lesson editor"))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._is_updating = False
        self._insertion_key = "text"  # the field whose cursor moved last
        self.links = {name: create_link(*caption, commands[name]) for name, caption in _LINK_CAPTIONS.items()}
        self.add_button = create_button(
            Message("Add this view as a step"),
            Message("Store the corpus, the model and the panels below (Ctrl+L)."),
            commands["add"],
            "primary",
        )
        self.pick_button = create_toggle(
            Message("Insert a number"),
            Message("Then click a number in a panel. It is computed again whenever the step plays."),
            commands["pick"],
            "link",
        )
        self.save_button = create_button(
            Message("Save lesson…"),
            Message("Save one file, with its corpus, for students."),
            commands["save"],
        )
        self.title_editor = describe_widget(
            QLineEdit(), Message("Lesson title"), Message("The lesson's title.")
        )
        self.title_editor.textEdited.connect(self.title_edited)
        self.step_list = describe_widget(QListWidget(), Message("Steps"), Message("The step to edit."))
        self.step_list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.step_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.step_title_editor = QLineEdit(placeholderText=tr("Step title"))
        describe_widget(self.step_title_editor, Message("Step title"), Message("The step's title."))
        self.step_title_editor.textEdited.connect(partial(self.text_edited.emit, "title"))
        self.fields = {key: self._create_field(key, label) for key, label in _FIELD_LABELS.items()}
        self.preview_label = create_label(role="muted", wrap=True)
        self._create_layout()

    @property
    def step_index(self) -> int:
        """The index of the selected step, or -1 if there is none."""
        return self.step_list.currentRow()

    def show_draft(self, draft: LessonDraft, step_index: int) -> None:
        """Display `draft`, with step `step_index` selected. A field with the right text keeps its cursor."""
        self._is_updating = True
        self.step_list.blockSignals(True)
        titles = [
            tr("{number}. {title}", number=number, title=step.get("title", ""))
            for number, step in enumerate(draft.steps, 1)
        ]
        while self.step_list.count() > len(titles):
            self.step_list.takeItem(self.step_list.count() - 1)
        self.step_list.addItems(titles[self.step_list.count() :])
        for row, title in enumerate(titles):
            self.step_list.item(row).setText(title)
        self.step_list.setCurrentRow(min(step_index, len(titles) - 1))
        self.step_list.blockSignals(False)
        step = draft.steps[self.step_index] if draft.steps else {}
        for editor, text in (
            (self.title_editor, draft.title),
            (self.step_title_editor, step.get("title", "")),
        ):
            if editor.text() != text:
                editor.setText(text)
        for key, field in self.fields.items():
            if field.toPlainText() != step.get(key, ""):
                field.setPlainText(step.get(key, ""))
                field.moveCursor(field.textCursor().MoveOperation.End)
        step_links = (self.links[name] for name in ("remove", "replace_view", "preview"))
        for widget in (*step_links, self._step_row, self.pick_button, self.save_button):
            widget.setEnabled(bool(draft.steps))
        self.links["move_up"].setEnabled(self.step_index > 0)
        self.links["move_down"].setEnabled(self.step_index < len(titles) - 1)
        self._is_updating = False

    def insert_text(self, text: str) -> None:
        """Insert `text` at the cursor of the field that was used last."""
        field = self.fields[self._insertion_key]
        field.insertPlainText(text)
        field.setFocus()

    def show_preview(self, segments: Sequence[Segment]) -> None:
        """Display the step's text as students will read it."""
        self.preview_label.setTextFormat(Qt.TextFormat.RichText)
        self.preview_label.setText(f"<span>{render_segments(segments)}</span>")

    def show_note(self, note: str) -> None:
        """Display `note`, an instruction or an error, in place of the preview."""
        self.preview_label.setTextFormat(Qt.TextFormat.PlainText)
        self.preview_label.setText(translate(note))

    def _create_field(self, key: str, label: Message) -> QPlainTextEdit:
        field = QPlainTextEdit(tabChangesFocus=True, placeholderText=translate(label))
        describe_widget(field, label, Message("Plain text. A quantity in braces is filled in."))
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        field.textChanged.connect(partial(self._on_field_changed, key))
        return field

    def _on_field_changed(self, key: str) -> None:
        if not self._is_updating:
            self.text_edited.emit(key, self.fields[key].toPlainText())

    def _record_focus(self, _old: object, new: object) -> None:
        for key, field in self.fields.items():
            if field is new:
                self._insertion_key = key

    def _create_layout(self) -> None:
        links = self.links
        header = create_row(
            create_label(Message("Lesson"), "heading"),
            (self.title_editor, 1),
            self.add_button,
            links["preview"],
            self.save_button,
            links["close"],
            spacing=10,
        )
        list_links = create_row(links["move_up"], links["move_down"], links["remove"], None)
        title_row = create_row((self.step_title_editor, 1), self.pick_button, links["replace_view"])
        self.fields["text"].setMinimumHeight((_TEXT_LINE_COUNT + 1) * self.fontMetrics().height())
        self._step_row = create_row(
            (create_column((self.step_list, 1), list_links, spacing=2), 2),
            (create_column(title_row, (self.fields["text"], 1)), 5),
            (create_column((self.fields["try"], 1), (self.fields["answer"], 1)), 3),
        )
        set_column_layout(self, header, self._step_row, self.preview_label, margin=10)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._record_focus)
