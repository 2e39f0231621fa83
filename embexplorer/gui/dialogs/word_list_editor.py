"""An editor for one of the tokeniser's word lists: stop words, phrases or spellings."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from embexplorer.core.messages import Message, translate
from embexplorer.core.settings import SettingSpec
from embexplorer.corpus.io.files import read_word_list
from embexplorer.gui.services.jobs import JobRunner
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import BoolEditor, describe_editor
from embexplorer.gui.widgets.factories import create_link
from embexplorer.gui.widgets.layouts import FlowWidget, set_column_layout
from embexplorer.gui.widgets.prompts import choose_files

_LIST_CAPTIONS = {
    "auto": (Message("Auto"), Message("Use the built-in list for the language of the corpus.")),
    "english": (Message("English"), Message("Use the built-in English list.")),
    "chinese": (Message("Chinese"), Message("Use the built-in Chinese list.")),
}


class WordListEditor(QWidget):
    """An editor for the setting `spec`, with one entry on each line.

    Each of `built_in_lists`, keyed by language, is a check box, so that the user's own entries stay in view.
    """

    edited = Signal(object)  # the entries, as a tuple
    load_failed = Signal(object)  # the UserError from reading a file

    def __init__(
        self,
        jobs: JobRunner,
        spec: SettingSpec,
        placeholder: Message,
        built_in_lists: Mapping[str, tuple[str, ...]],
    ) -> None:
        super().__init__()
        self._jobs = jobs
        self._built_in_lists = built_in_lists
        self.text_edit = QPlainTextEdit(placeholderText=translate(placeholder), tabChangesFocus=True)
        describe_editor(self.text_edit, spec)
        self.text_edit.textChanged.connect(self._emit_entries)
        self.check_boxes = {language: self._create_check_box(language) for language in built_in_lists}
        load_link = create_link(
            Message("From a file…"),
            Message("Add the lines of a text file, in any encoding."),
            self._choose_files,
        )
        footer = FlowWidget(*self.check_boxes.values(), load_link, spacing=6)
        set_column_layout(self, (self.text_edit, 1), footer, margin=6)

    def set_value(self, entries: tuple[str, ...]) -> None:
        """Show `entries` without emitting `edited`. A built-in list that they contain is ticked instead."""
        with QSignalBlocker(self):
            for language, check_box in self.check_boxes.items():
                check_box.set_value(set(entries).issuperset(self._built_in_lists[language]))
            built_in_words = set(self._list_built_in_words())
            self.text_edit.setPlainText("\n".join(entry for entry in entries if entry not in built_in_words))

    def add_files(self, paths: Sequence[str]) -> None:
        """Append the entries of the files at `paths`, which are read on a worker."""
        self._jobs.start(
            self, partial(_read_entries, paths), self.text_edit.appendPlainText, self.load_failed.emit
        )

    def _create_check_box(self, language: str) -> BoolEditor:
        title, description = _LIST_CAPTIONS[language]
        check_box = describe_widget(
            BoolEditor(title), Message("{language} stop words", language=title), description
        )
        check_box.edited.connect(self._emit_entries)
        return check_box

    def _list_built_in_words(self) -> list[str]:
        """Return the words of the ticked lists."""
        languages = [language for language, check_box in self.check_boxes.items() if check_box.isChecked()]
        return [word for language in languages for word in self._built_in_lists[language]]

    def _emit_entries(self) -> None:
        typed_entries = filter(None, map(str.strip, self.text_edit.toPlainText().splitlines()))
        self.edited.emit(tuple(dict.fromkeys([*self._list_built_in_words(), *typed_entries])))

    def _choose_files(self) -> None:
        choose_files(self.window(), Message("Add a word list"), Message("All files (*)"), self.add_files)


def _read_entries(paths: Sequence[str]) -> str:
    return "\n".join(entry for path in paths for entry in read_word_list(Path(path)))
