"""The record of what readers detected and skipped during one import."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from embexplorer.core.messages import Message
from embexplorer.corpus.text_buffer import SkippedItem, Text, TextBuffer


@dataclass
class ImportLog:
    """Accumulates the fields of TextBuffer that describe the import."""

    encodings: dict[str, str] = field(default_factory=dict)  # by file name
    skipped: list[SkippedItem] = field(default_factory=list)
    text_columns: list[str] = field(default_factory=list)
    column_labels: dict[str, str] = field(default_factory=dict)
    sheet_names: list[str] = field(default_factory=list)
    # The rows of each table among several files, by file name, in case it holds their metadata.
    tables: dict[str, Iterable[Mapping[str, str]]] = field(default_factory=dict)
    has_decoding_errors: bool = False
    _file_names_by_note: defaultdict[Message, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add_note(self, file_name: str, note: Message) -> None:
        """Record `note`, a sentence that will follow "`file_name`: ". Equal notes are reported once."""
        self._file_names_by_note[note].append(file_name)

    def add_skipped(self, name: str, reason: str) -> None:
        """Record that the file, row or line `name` was skipped for `reason`."""
        self.skipped.append(SkippedItem(name, reason))

    def remove_skipped(self, name: str) -> None:
        """Remove the record that the file `name` was skipped, if there is one."""
        self.skipped = [item for item in self.skipped if item.name != name]

    def get_notes(self) -> tuple[Message, ...]:
        """Return each distinct note, after the names of the files that it concerns."""
        return tuple(
            Message("{files}: {note}", files=summarise_names(file_names[0], len(set(file_names))), note=note)
            for note, file_names in self._file_names_by_note.items()
        )

    def build_buffer(
        self, name: str, texts: Iterable[Text], *, is_single_text: bool, is_typed: bool = False
    ) -> TextBuffer:
        """Return a buffer of `texts` called `name` that includes the contents of this log."""
        return TextBuffer.from_texts(
            name,
            texts,
            is_single_text=is_single_text,
            encodings=self.encodings,
            skipped=tuple(self.skipped),
            notes=self.get_notes(),
            sheet_names=tuple(dict.fromkeys(self.sheet_names)),
            text_columns=tuple(dict.fromkeys(self.text_columns)),
            column_labels=self.column_labels,
            has_decoding_errors=self.has_decoding_errors,
            is_typed=is_typed,
        )


def summarise_names(first_name: str, name_count: int) -> str:
    """Abbreviate a list of `name_count` names that starts with `first_name`."""
    if name_count == 1:
        return first_name
    return Message("{name} and {other_count:,} more", name=first_name, other_count=name_count - 1)
