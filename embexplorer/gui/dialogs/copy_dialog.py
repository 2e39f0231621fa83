"""The dialog that chooses what "Export a copy" includes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import BoolEditor
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import create_row, set_column_layout


class CopyDialog(QDialog):
    """Lists the metadata columns of `part`, the filtered documents out of `total_count`, with check boxes."""

    def __init__(self, parent: QWidget, part: Corpus, total_count: int) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Export a copy"))
        summary = Message(
            "A project with the current documents ({count:,} of {total_count:,}), the settings, and the "
            "models trained on exactly those documents. It holds nothing of the other documents.",
            count=part.document_count,
            total_count=total_count,
        )
        self.names_editor = describe_widget(
            BoolEditor(Message("Keep the documents' names")),
            Message("Keep the documents' names"),
            Message("Otherwise they are numbered. A name may repeat a column, such as a title or an id."),
        )
        self.names_editor.set_value(True)
        self.column_list = describe_widget(QListWidget(), Message("Metadata columns to keep"))
        self.column_list.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustToContents)
        for column in part.metadata_columns:
            QListWidgetItem(column, self.column_list).setCheckState(Qt.CheckState.Checked)
        column_label = create_label(Message("Metadata columns to keep"), "heading")
        self.export_button = create_button(
            Message("Export…"), Message("Choose where to save the copy."), self.accept, "primary"
        )
        cancel_button = create_button(Message("Cancel"), Message("Save nothing (Esc)."), self.reject)
        set_column_layout(
            self,
            create_label(summary, wrap=True),
            self.names_editor,
            column_label,
            (self.column_list, 1),
            create_row(None, cancel_button, self.export_button),
            margin=12,
            spacing=8,
        )
        self.export_button.setDefault(True)
        if not part.metadata_columns:
            column_label.hide()
            self.column_list.hide()
        self.setMinimumWidth(round(30 * theme.get_em_size(parent)))

    def get_columns(self) -> list[str]:
        """Return the checked columns."""
        items = map(self.column_list.item, range(self.column_list.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
