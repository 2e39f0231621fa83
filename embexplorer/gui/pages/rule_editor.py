"""The dialog that adds a condition to the document filter."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.corpus.document_filter import FilteredCorpus
from embexplorer.corpus.metadata.rules import OPERATOR_SYMBOLS
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import create_row, set_column_layout
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.filter_choices import (
    GroupSizesQuery,
    GroupSizesResult,
    describe_rule_effect,
    list_filter_groupings,
)
from embexplorer.storage.tables import Table

_EQUALITY_OPERATORS = ("=", "!=")
_ORDER_OPERATORS = (">=", ">", "<=", "<")
_MAX_LABEL_LENGTH = 30
_SIZE_EMS = QSize(30, 28)


class RuleEditor(QDialog):
    """Builds a rule for `documents` from a column, an operator and values, and previews its effect."""

    def __init__(self, services: Services, parent: QWidget, documents: FilteredCorpus) -> None:
        super().__init__(parent)
        self._services = services
        self._documents = documents
        self._sizes: GroupSizesResult | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Filter documents"))
        self.resize(_SIZE_EMS * theme.get_em_size(parent))
        self.column_editor = describe_widget(
            ChoiceEditor(), Message("Column"), Message("The metadata column, with a bin after the colon.")
        )
        self.operator_editor = describe_widget(
            ChoiceEditor(), Message("Operator"), Message("How the column is compared with the value.")
        )
        self.value_editor = describe_widget(
            TextEditor(Message("Value"), is_live=True),
            Message("Value"),
            Message("A category, a number, or a date such as 2020-06. Separate alternatives with |."),
        )
        self.value_table = ResultTable(Message("Values"))
        self.effect_label = create_label(role="muted", wrap=True)
        self.add_button = create_button(
            Message("Add"), Message("Show only the documents that pass."), self._add_rule, "primary"
        )
        self.add_button.setDefault(True)
        cancel_button = create_button(Message("Cancel"), Message("Leave the filter as it is."), self.reject)
        set_column_layout(
            self,
            create_row(self.column_editor, self.operator_editor, (self.value_editor, 1)),
            (self.value_table, 1),
            self.effect_label,
            create_row(None, cancel_button, self.add_button),
            margin=12,
        )
        self.column_editor.edited.connect(self._load_values)
        self.operator_editor.edited.connect(self._preview_rule)
        self.value_editor.edited.connect(self._preview_rule)
        self.value_table.cell_activated.connect(self._toggle_value)
        self.finished.connect(self._cancel_jobs)
        self._set_operators(is_ordered=True)
        self._preview_rule()
        self.value_editor.setFocus()
        list_groupings = partial(list_filter_groupings, documents.corpus)
        services.jobs.start((self, "values"), list_groupings, self._show_groupings, self._show_error)

    def _get_rule(self) -> str:
        """Return the rule that the editors describe, or "" if it is incomplete."""
        grouping = self.column_editor.get_value()
        value = self.value_editor.text().strip()
        return f"{grouping}{self.operator_editor.get_value()}{value}" if grouping and value else ""

    def _show_groupings(self, groupings: list[str]) -> None:
        self.column_editor.set_choices({name: name[:_MAX_LABEL_LENGTH] for name in groupings})
        self._load_values()

    def _load_values(self) -> None:
        self._sizes = None
        self.value_table.set_table(Table((), ()))
        self.value_editor.set_value("")
        self._preview_rule()
        query = GroupSizesQuery(self._documents, self.column_editor.get_value())
        self._services.jobs.start((self, "values"), query.run, self._show_values, self._show_values_error)

    def _show_values(self, sizes: GroupSizesResult) -> None:
        self._sizes = sizes
        self.value_table.set_table(sizes.to_table(), {1: ","})
        self._set_operators(is_ordered=sizes.groups.positions is not None)

    def _show_values_error(self, error: UserError) -> None:
        """Show why there are no values. Ambiguous dates can still be compared with a year."""
        self._set_operators(is_ordered=True)
        self._show_error(error)

    def _set_operators(self, is_ordered: bool) -> None:
        operators = (*_EQUALITY_OPERATORS, *(_ORDER_OPERATORS if is_ordered else ()))
        self.operator_editor.set_choices({operator: OPERATOR_SYMBOLS[operator] for operator in operators})

    def _toggle_value(self, row: int, _column: int) -> None:
        """Put the value of `row` in the editor. For = and ≠, add it to the alternatives, or remove it."""
        assert self._sizes is not None
        value = self._sizes.get_value(row)
        values = [value]
        if self.operator_editor.get_value() in _EQUALITY_OPERATORS:
            values = [item for item in map(str.strip, self.value_editor.text().split("|")) if item]
            values = [item for item in values if item != value] if value in values else [*values, value]
        self.value_editor.set_value(" | ".join(values))
        self._preview_rule()

    def _preview_rule(self) -> None:
        rule = self._get_rule()
        self.add_button.setEnabled(bool(rule))
        if rule:
            describe = partial(describe_rule_effect, self._documents, rule)
            self._services.jobs.start(self, describe, self._show_effect, self._show_error)
        else:
            self._services.jobs.cancel(self)
            self._show_effect(Message("Type a value, or click values in the list."))

    def _show_effect(self, message: str) -> None:
        self.effect_label.setText(translate(message))

    def _show_error(self, error: UserError) -> None:
        self.add_button.setEnabled(False)
        self._show_effect(error.message)

    def _add_rule(self) -> None:
        rule = self._get_rule()
        self._services.document_edits.change_filter(
            Message("Add filter"), lambda document_filter: document_filter.add_rule(rule)
        )
        self.accept()

    def _cancel_jobs(self) -> None:
        self._services.jobs.cancel(self)
        self._services.jobs.cancel((self, "values"))
