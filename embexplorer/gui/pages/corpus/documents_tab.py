"""The list of documents, with the controls that exclude them and edit their metadata."""

from functools import partial

from PySide6.QtWidgets import QMenu

from embexplorer.core.messages import Message, PluralMessage, tr, translate
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import FilteredCorpus
from embexplorer.gui.pages.corpus.listing_view import ListingView
from embexplorer.gui.services import Services
from embexplorer.gui.services.document_edits import Edit
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor
from embexplorer.gui.widgets.factories import create_label, create_link
from embexplorer.gui.widgets.layouts import FlowWidget
from embexplorer.gui.widgets.menus import escape_mnemonics, show_menu_below
from embexplorer.gui.widgets.prompts import ask_text
from embexplorer.queries.corpus import DocumentListQuery
from embexplorer.queries.filter_choices import list_derived_columns
from embexplorer.queries.listing import Listing
from embexplorer.workspace import metadata_edits
from embexplorer.workspace.workspace import Workspace

_MAX_LABEL_LENGTH = 20


class DocumentsTab(ListingView):
    """Lists the filtered documents. An edit applies to the selected one, or to all the listed ones."""

    def __init__(self, services: Services) -> None:
        super().__init__(
            services, Message("Documents"), Message("Click a document to select it and read it."), "documents"
        )
        self._documents: FilteredCorpus | None = None
        self.target_editor = describe_widget(
            ChoiceEditor(), Message("Documents to edit"), Message("Which documents Exclude and Set apply to.")
        )
        self.exclude_link = create_link(
            Message("Exclude"),
            Message("Leave these documents out of counts and training, until you remove the filter's chip."),
            self._exclude_documents,
        )
        self.column_editor = describe_widget(
            ChoiceEditor(), Message("Column"), Message("The metadata column to edit.")
        )
        self.value_editor = describe_widget(
            TextEditor(Message("Value"), width_ems=6),
            Message("Value"),
            Message("The new value. Press Enter to set it."),
        )
        self.set_link = create_link(
            Message("Set"), Message("Give the documents this value."), self._set_value
        )
        self.columns_link = create_link(
            Message("Columns…"), Message("Add, derive or remove a metadata column."), self._show_column_menu
        )
        self.column_menu = QMenu(self)
        self._equals_label = create_label("=")
        self._edit_row = FlowWidget(
            self.target_editor,
            self.exclude_link,
            self.column_editor,
            self._equals_label,
            self.value_editor,
            self.set_link,
            self.columns_link,
        )
        self.add_footer(self._edit_row)
        self.value_editor.returnPressed.connect(self._set_value)
        self.column_editor.edited.connect(self._show_value)
        self.target_editor.edited.connect(self._update_controls)
        self.table_view.cell_activated.connect(self._select_column)
        self.rows_changed.connect(self._update_controls)
        self._update_controls()

    def set_documents(self, documents: FilteredCorpus | None) -> None:
        """List `documents`. If they are of the same texts as before, the order and the search stay."""
        previous = self._documents
        self._documents = documents
        if documents is None:
            self.set_listing(Listing())
            return
        if previous is None or previous.corpus.texts is not documents.corpus.texts:
            self.set_listing(Listing())
        column_name = self.column_editor.get_value()
        names = documents.corpus.metadata_columns
        new_names = [name for name in names if previous and name not in previous.corpus.metadata_columns]
        self.column_editor.set_choices({name: name[:_MAX_LABEL_LENGTH] for name in names})
        self.column_editor.set_value(next(iter(new_names), column_name))
        self.reload_listing(DocumentListQuery(documents.part))

    def _get_targets(self) -> list[int]:
        """Return the indices in the opened corpus of the documents to edit."""
        if self._documents is None or self.is_loading:
            return []
        if self.target_editor.get_value() == "listed":
            return self._documents.indices[self.listed_records].tolist()
        record = self.selected_record
        return [] if record is None else [int(self._documents.indices[record])]

    def _update_controls(self) -> None:
        target = self.target_editor.get_value()
        listed = PluralMessage("The {count:,} listed", "All {count:,} listed", len(self.listed_records))
        self.target_editor.set_choices({"selected": Message("Selected document"), "listed": listed})
        self.target_editor.set_value(target)
        has_targets = bool(self._get_targets())
        self.exclude_link.setEnabled(has_targets)
        self.set_link.setEnabled(has_targets)
        for widget in (self.column_editor, self._equals_label, self.value_editor, self.set_link):
            widget.setVisible(self.column_editor.count() > 0)
        self._show_value()

    def _show_value(self) -> None:
        """Show the selected document's value, as the start of an edit."""
        name = self.column_editor.get_value()
        if self._documents is None or name is None or self.target_editor.get_value() == "listed":
            return
        if targets := self._get_targets():
            self.value_editor.setText(self._documents.corpus.get_column(name).get_value(targets[0]))

    def _select_column(self, _row: int, column: int) -> None:
        title = self.get_column_title(column)
        if title in self.column_editor.get_choices():
            self.column_editor.set_value(title)
            self._show_value()

    def _exclude_documents(self) -> None:
        targets = self._get_targets()

        def exclude_targets(workspace: Workspace) -> Workspace:
            return workspace.set_filter(workspace.document_filter.exclude_documents(targets))

        self._submit_edit(Message("Exclude documents"), exclude_targets)

    def _submit_edit(self, label: Message, edit: Edit) -> None:
        """Apply `edit`, and select the document that is then in the position of the highlighted one."""
        record = self.selected_record

        def edit_and_select(workspace: Workspace) -> Workspace:
            workspace = edit(workspace)
            if record is None:
                return workspace
            document = min(record, len(workspace.require_documents().indices) - 1)
            return workspace.update_view(selection={"document": document})

        self._services.document_edits.submit(label, edit_and_select)

    def _set_value(self) -> None:
        if targets := self._get_targets():
            edit = partial(
                metadata_edits.set_metadata_value,
                name=self.column_editor.get_value(),
                documents=targets,
                value=self.value_editor.text().strip(),
            )
            self._submit_edit(Message("Edit metadata"), edit)

    def _show_column_menu(self) -> None:
        """Find the derivable columns on a worker, which may have to parse them, and then show the menu."""
        if self._documents is not None:
            find_columns = partial(_list_column_edits, self._documents.corpus)
            self._services.jobs.start(self.column_menu, find_columns, self._fill_menu, self._show_error)

    def _fill_menu(self, column_edits: dict[Message, Edit]) -> None:
        menu = self.column_menu
        menu.clear()
        menu.addAction(tr("New empty column…"), self._ask_column_name)
        menu.addSeparator()
        for label, edit in column_edits.items():
            menu.addAction(escape_mnemonics(translate(label)), partial(self._submit_new_column, edit))
        menu.addSeparator()
        for name in self.column_editor.get_choices():
            text = tr("Remove “{name}”", name=name)
            menu.addAction(escape_mnemonics(text), partial(self._remove_column, name))
        show_menu_below(menu, self.columns_link)

    def _ask_column_name(self) -> None:
        ask_text(self, Message("New column"), Message("Name"), self._add_column)

    def _add_column(self, name: str) -> None:
        self._submit_new_column(partial(metadata_edits.add_column, name=name))

    def _submit_new_column(self, edit: Edit) -> None:
        self._services.document_edits.submit(Message("Add column"), edit)

    def _remove_column(self, name: str) -> None:
        edit = partial(metadata_edits.remove_column, name=name)
        self._services.document_edits.submit(Message("Remove column"), edit)


def _list_column_edits(corpus: Corpus) -> dict[Message, Edit]:
    """Return the edit that adds each derivable column of `corpus`, by its menu text."""
    edits: dict[Message, Edit] = {}
    if metadata_edits.can_derive_years(corpus):
        text = Message("Derive “{name}” from the documents' names", name=metadata_edits.YEAR_COLUMN)
        edits[text] = metadata_edits.add_year_column
    for name, grouping in list_derived_columns(corpus).items():
        text = Message("Derive “{name}” from {grouping}", name=name, grouping=grouping.rpartition(":")[0])
        edits[text] = partial(metadata_edits.add_column, name=name, grouping=grouping)
    return edits
