"""The controls that split the corpus by a metadata column and train a model on each part."""

from collections.abc import Mapping
from functools import partial

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import FlowWidget
from embexplorer.queries.split_columns import SplitColumn, SplitColumnsQuery, SplitColumnsResult
from embexplorer.workspace import splitting
from embexplorer.workspace.workspace import Workspace

_COLUMNS_JOB = "split_columns"
_MAX_LABEL_LENGTH = 30
_NO_COLUMNS_CAPTION = Message(
    "To compare parts of a corpus, open a table of texts with a column such as year or author."
)


class SplitControls(FlowWidget):
    """Chooses a column and either a threshold or two values. The trained parts become the compared pair."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._store = services.store
        self._query: SplitColumnsQuery | None = None
        self._columns: Mapping[str, SplitColumn] = {}

        self.column_editor = ChoiceEditor()
        self.first_value_editor = ChoiceEditor()  # its value None means a split at the threshold
        self.second_value_editor = ChoiceEditor()  # its value None means all other documents
        self.threshold_editor = TextEditor(width_ems=5)
        self.threshold_editor.setSizePolicy(self.column_editor.sizePolicy())
        describe_widget(
            self.column_editor,
            Message("Column"),
            Message("The metadata column that decides which part a document is in."),
        )
        describe_widget(
            self.first_value_editor,
            Message("Part A"),
            Message("Split at a number, or choose the value that part A's documents have."),
        )
        describe_widget(
            self.threshold_editor,
            Message("Threshold"),
            Message("Part A is below this number, and part B is from it on."),
        )
        describe_widget(
            self.second_value_editor, Message("Part B"), Message("The value that part B's documents have.")
        )
        self.column_editor.edited.connect(self._list_values)
        self.first_value_editor.edited.connect(self._update_visibility)
        self.threshold_editor.returnPressed.connect(self._train_split)
        self.train_button = create_button(
            Message("Split and train"),
            Message("Train the sidebar's method on each part, and on two random parts for the noise level."),
            self._train_split,
        )
        self._caption_label = create_label()
        self._first_label = create_label(Message("Part A"))
        self._second_label = create_label(Message("Part B"))
        self.add_widgets(
            self._caption_label,
            self.column_editor,
            self._first_label,
            self.first_value_editor,
            self.threshold_editor,
            self._second_label,
            self.second_value_editor,
            self.train_button,
        )
        self._set_columns({})

    def load_columns(self, workspace: Workspace) -> None:
        """Find, on a worker, the columns that can split the filtered documents, unless they are listed."""
        query = SplitColumnsQuery.from_workspace(workspace)
        if query != self._query:
            self._query = query
            self.setEnabled(False)  # the listed columns may be those of the previous corpus
            tasks = self._services.tasks
            self._services.jobs.start(_COLUMNS_JOB, query.run, self._on_columns_loaded, tasks.show_error)

    def release_corpus(self) -> None:
        """Cancel `load_columns`, and drop the reference to the corpus."""
        self._services.jobs.cancel(_COLUMNS_JOB)
        self._query = None

    def _on_columns_loaded(self, result: SplitColumnsResult) -> None:
        self.setEnabled(True)
        if result.columns != self._columns:  # otherwise the user's choices stay
            self._set_columns(result.columns)

    def _set_columns(self, columns: Mapping[str, SplitColumn]) -> None:
        """List `columns`. If there are none, show only a caption that says what is needed."""
        self._columns = columns
        self.column_editor.set_choices({name: name[:_MAX_LABEL_LENGTH] for name in columns})
        if columns:
            self._caption_label.setText(tr("Column to split"))
            self._list_values(self.column_editor.get_value())
        else:
            self._caption_label.setText(translate(_NO_COLUMNS_CAPTION))
            self._update_visibility()

    def _list_values(self, column_name: str) -> None:
        """Offer the values of the column `column_name`, and its threshold if it is numeric."""
        column = self._columns[column_name]
        labels: dict[str | None, str] = {value: value[:_MAX_LABEL_LENGTH] for value in column.values}
        if column.threshold:
            self.first_value_editor.set_choices({None: Message("Below a threshold"), **labels})
        else:
            self.first_value_editor.set_choices(labels)
        self.second_value_editor.set_choices({None: Message("All other values"), **labels})
        self.threshold_editor.setText(column.threshold)
        self._update_visibility()

    def _update_visibility(self) -> None:
        can_split = bool(self._columns)
        is_split_by_value = can_split and self.first_value_editor.get_value() is not None
        for widget in (self.column_editor, self._first_label, self.first_value_editor, self.train_button):
            widget.setVisible(can_split)
        self.threshold_editor.setVisible(can_split and not is_split_by_value)
        self._second_label.setVisible(is_split_by_value)
        self.second_value_editor.setVisible(is_split_by_value)

    def _create_rules(self) -> splitting.RulePair:
        """Return the rules that the controls describe. A threshold that is not a number is a UserError."""
        column_name = self.column_editor.get_value()
        first_value = self.first_value_editor.get_value()
        if first_value is not None:
            return splitting.create_value_rules(
                column_name, first_value, self.second_value_editor.get_value()
            )
        try:
            threshold = float(self.threshold_editor.text())
        except ValueError:
            example = self._columns[column_name].threshold
            message = Message("Type a number to split at, such as {example}.", example=example)
            raise UserError(message) from None
        return splitting.create_threshold_rules(column_name, threshold)

    def _train_split(self) -> None:
        """Train the workspace's method on both parts and on two random parts, as the main task."""
        workspace = self._store.workspace
        assert workspace.opened is not None  # the controls are visible only for a corpus
        corpus = workspace.opened.require_corpus(Message("Splitting"))
        try:
            rules = self._create_rules()
        except UserError as error:
            self._services.tasks.show_error(error)
            return
        train = partial(splitting.train_split, corpus, workspace.method, rules, 0, workspace.document_filter)
        self._services.tasks.run_training(train, self._on_split_trained)

    def _on_split_trained(self, split: splitting.Split) -> None:
        """Add the four models of `split`, and compare its two parts."""
        workspace = splitting.add_split(self._store.workspace, split)
        names = {model.vectors: model.name for model in workspace.models}  # adding may have renamed them
        pair = {"first_model": names[split.first.vectors], "second_model": names[split.second.vectors]}
        self._store.apply_edit(
            Message("Split and train"),
            workspace.update_view(comparison=pair),
            training_snapshot=None,
            is_loading=False,
        )
