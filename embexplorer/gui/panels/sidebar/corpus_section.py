"""The sidebar's Corpus section: the examples, the size of the open source, and the ways to open another."""

import re

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, PluralMessage, join_messages, translate
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.languages import LANGUAGE_TITLES, OTHER_LANGUAGE
from embexplorer.corpus.source import Source
from embexplorer.gui.panels.sidebar.controls import create_action_links, create_chooser
from embexplorer.gui.panels.sidebar.import_notice import ImportNotice
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import create_label, format_tooltip
from embexplorer.gui.widgets.layouts import FlowWidget, set_column_layout
from embexplorer.workspace.examples import EXAMPLES
from embexplorer.workspace.workspace import Workspace

_LINK_CAPTIONS = {
    "file.open_files": (
        Message("Open…"),
        Message("Open your own files, or drop them on the window (Ctrl+O)."),
    ),
    "file.open_directory": (
        Message("Folder…"),
        Message("Open every file in a folder and its subfolders (Ctrl+Shift+O)."),
    ),
    "file.type_text": (Message("Type…"), Message("Type or paste text, or edit what you typed (Ctrl+N).")),
    "file.edit_counts": (Message("Edit counts…"), Message("Change the cells of this table (Ctrl+Shift+N).")),
    "file.browse": (Message("Browse"), Message("Read the documents, and list the vocabulary (Ctrl+B).")),
    "file.preview": (Message("Tokens…"), Message("See and change how the text becomes tokens (Ctrl+I).")),
    "file.report": (
        Message("Report"),
        Message("See what was read, what was skipped, and any duplicates (Ctrl+Shift+I)."),
    ),
}
_MISSING_FONT = Message(
    "No installed font has Chinese characters, so they show as boxes. "
    "Install one, such as Noto Sans CJK, and start again."
)
_HAN_CHARACTER = re.compile("[\u3400-\u9fff]")
_FONT_CHECK_WORD_COUNT = 5000


class CorpusSection(QWidget):
    """Chooses an example corpus, summarises the open source, and links to the File menu's actions."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._font_checked_source: Source | None = None
        self.chooser = create_chooser(
            Message("Corpus"), Message("Choose one of the examples, or open your own text below.")
        )
        self.chooser.edited.connect(self._open_example)
        self.summary_label = create_label(role="muted", wrap=True)
        self.import_notice = ImportNotice(services)
        self.links = create_action_links(services.actions, _LINK_CAPTIONS)
        self.font_warning = create_label(_MISSING_FONT, "muted", wrap=True)
        set_column_layout(
            self,
            create_label(Message("Corpus"), "heading"),
            self.chooser,
            self.summary_label,
            self.import_notice,
            FlowWidget(*self.links.values(), spacing=0),
            self.font_warning,
            spacing=4,
        )
        self.font_warning.hide()

    def update_controls(self, state: State) -> None:
        """Display the source of `state`."""
        workspace = state.workspace
        origin = workspace.origin[0] if workspace.origin else ""
        titles: dict[str, str] = {
            name: example.title for name, example in EXAMPLES.items() if example.is_listed or name == origin
        }
        if origin not in EXAMPLES:
            titles = {"": workspace.name or Message("Opening…"), **titles}
        self.chooser.set_choices(titles)
        self.chooser.set_value(origin)
        self.summary_label.setText(translate(_summarise_source(workspace)))
        self.summary_label.setToolTip(format_tooltip(workspace.credit))
        self.import_notice.update_workspace(workspace)

        source = workspace.opened
        is_corpus = source is not None and source.as_corpus() is not None
        self.links["file.edit_counts"].setVisible(source is not None and not is_corpus)
        for action_id in ("file.browse", "file.preview", "file.report"):
            self.links[action_id].setVisible(is_corpus)
        if source is not self._font_checked_source:
            self._font_checked_source = source
            self.font_warning.setVisible(source is not None and _is_font_missing(source))

    def _open_example(self, name: str) -> None:
        self.update_controls(self._services.store.state)  # the old source stays chosen until it is replaced
        if name in EXAMPLES:
            self._services.requests.open_sources.emit([name])


def _is_font_missing(source: Source) -> bool:
    """Return whether `source` has Chinese words that no installed font can draw."""
    frequent_words = "".join(source.vocabulary.words[:_FONT_CHECK_WORD_COUNT])
    return _HAN_CHARACTER.search(frequent_words) is not None and not theme.has_chinese_font()


def _summarise_source(workspace: Workspace) -> str:
    """Return the size of the active model's source."""
    if corpus := workspace.corpus:
        skipped_count = len(corpus.skipped) if corpus is workspace.opened else 0
        return _summarise_corpus(corpus, skipped_count)
    if workspace.source and (table := workspace.source.as_table()):
        return Message(
            "A table of counts:\n{row_count:,} words × {column_count:,} contexts",
            row_count=len(table.rows),
            column_count=len(table.columns),
        )
    return Message("A ready-made model, with no text behind it.") if workspace.name else ""


def _summarise_corpus(corpus: Corpus, skipped_count: int) -> Message:
    """Return the counts of `corpus`. No-break spaces keep each number beside its unit."""
    heading: list[Message] = [
        PluralMessage("{count:,}\u00a0document", "{count:,}\u00a0documents", corpus.document_count)
    ]
    counts: list[Message] = [
        PluralMessage("{count:,}\u00a0token", "{count:,}\u00a0tokens", corpus.token_count),
        PluralMessage("{count:,}\u00a0type", "{count:,}\u00a0types", len(corpus.vocabulary)),
    ]
    if corpus.language != OTHER_LANGUAGE:
        heading.append(LANGUAGE_TITLES[corpus.language])
    if stop_word_count := len(corpus.stop_words):
        counts.append(
            PluralMessage("{count:,}\u00a0stop\u00a0word", "{count:,}\u00a0stop\u00a0words", stop_word_count)
        )
    if skipped_count:
        counts.append(Message("{count:,}\u00a0left\u00a0out", count=skipped_count))
    return join_messages([join_messages(heading, " · "), join_messages(counts, " · ")], "\n")
