"""The document filter in the page bar: a chip for each condition, the count, and the add button."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from embexplorer.core.messages import Message, tr, translate
from embexplorer.corpus.document_filter import DocumentFilter, FilteredCorpus, describe_exclusions
from embexplorer.corpus.metadata.rules import format_rule
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import create_label, create_link, format_tooltip
from embexplorer.gui.widgets.layouts import FlowWidget, set_row_layout

_MAX_CHIP_EMS = 18


class FilterBar(QWidget):
    """Shows and edits the workspace's filter. Without a filter, it is only the add button."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._documents: FilteredCorpus | None = None
        self.chips: list[QToolButton] = []
        self._chip_row = FlowWidget(spacing=4)
        self.count_label = create_label(role="muted")
        self.train_link = create_link(
            Message("Train on these"),
            Message("The model was trained on other documents. Train one on the current documents."),
            services.tasks.train_model,
        )
        self.add_link = create_link(
            Message("+ Filter"),
            Message("Use only the documents whose metadata meets a condition."),
            self._open_rule_editor,
        )
        set_row_layout(self, (self._chip_row, 1), self.count_label, self.train_link, self.add_link)
        self.setContentsMargins(12, 0, 0, 0)
        services.store.changed.connect(self._on_state_changed)
        self._show_documents(None)
        self._on_state_changed()

    def _on_state_changed(self) -> None:
        workspace = self._services.store.workspace
        entry = workspace.active_model
        is_trained_elsewhere = entry and not entry.is_imported and not workspace.is_trained_on_source(entry)
        self.train_link.setVisible(bool(is_trained_elsewhere))
        if workspace.documents != self._documents:
            self._show_documents(workspace.documents)

    def _show_documents(self, documents: FilteredCorpus | None) -> None:
        self._documents = documents
        self.chips = []
        self._chip_row.clear()
        self.add_link.setVisible(documents is not None and bool(documents.corpus.metadata_columns))
        self.count_label.setVisible(documents is not None and bool(documents.document_filter))
        if documents is None or not documents.document_filter:
            return
        for rule in documents.document_filter.rules:
            self._add_chip(
                format_rule(documents.corpus, rule), partial(DocumentFilter.remove_rule, rule=rule)
            )
        if excluded := documents.document_filter.excluded:
            self._add_chip(describe_exclusions(len(excluded)), partial(replace, excluded=frozenset()))
        count = len(documents.indices)
        total = documents.corpus.document_count
        self.count_label.setText(tr("{count:,} of {total:,}", count=count, total=total))
        tooltip = Message("Counts, passages, comparisons and the next training use these documents.")
        self.count_label.setToolTip(format_tooltip(tooltip))

    def _add_chip(self, condition: str, remove: Callable[[DocumentFilter], DocumentFilter]) -> None:
        """Add a chip that shows `condition`, and applies `remove` to the filter when it is clicked."""
        width = round(_MAX_CHIP_EMS * theme.get_em_size(self))
        label = self.fontMetrics().elidedText(translate(condition), Qt.TextElideMode.ElideRight, width)
        chip = create_link(
            f" {label}  × ",
            Message("Remove from the filter: {condition}", condition=condition),
            partial(self._services.document_edits.change_filter, Message("Remove filter"), remove),
        )
        chip.setObjectName("chip")
        self.chips.append(chip)
        self._chip_row.add_widgets(chip)
        chip.show()

    def _open_rule_editor(self) -> None:
        from embexplorer.gui.pages.rule_editor import RuleEditor

        assert self._documents is not None
        RuleEditor(self._services, self, self._documents).open()
