"""The base classes of the panels. A panel builds a query from the state, and displays its result."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, join_messages, translate
from embexplorer.core.progress import Progress
from embexplorer.core.settings import get_spec
from embexplorer.corpus.lookup import UnknownWord
from embexplorer.gui.panels.overlay import Overlay
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import EXPLORE_PAGE, State
from embexplorer.gui.widgets.editors import create_editor, describe_editor
from embexplorer.gui.widgets.factories import IconButton, create_label, create_link
from embexplorer.gui.widgets.focus import iterate_tab_stops
from embexplorer.gui.widgets.layouts import (
    FlowWidget,
    create_column,
    create_row,
    set_column_layout,
    set_row_layout,
)
from embexplorer.gui.widgets.mode_tabs import ModeTabs
from embexplorer.gui.widgets.text_direction import force_left_to_right
from embexplorer.queries.base import Query, Result
from embexplorer.storage.tables import Table
from embexplorer.workspace.view import OPTION_GROUPS

ResultT = TypeVar("ResultT", bound=Result)

_PROGRESS_DELAY_MS = 200  # the previous result stays visible this long while the next is computed
_DOCK_PANEL_IDS = frozenset({"explain", "passages"})


class Panel(QFrame, Generic[ResultT]):
    """A frame with a header, controls, a body and notes, which runs its query whenever that changes.

    A subclass defines `panel_id`, `title`, `build_query` and `show_result`, and usually `update_controls`.
    """

    panel_id: str  # stable: it is the panel's job key, and its name in `view.layout.enlarged`
    title: ClassVar[Message]

    result_hidden = Signal()  # a message has replaced the result

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.services = services
        self.store = services.store
        self.result: ResultT | None = None  # the displayed result
        self.is_computing = False
        self.editors: dict[str, Any] = {}  # the bound editors, by option name
        self._editor_groups: dict[str, str] = {}  # the view's option group, by option name
        self._query: Query[ResultT] | None = None  # the last query that was started
        self._source: object = None  # the workspace's source when it was started
        self._is_suspended = False  # it was loading or inactive at the last refresh

        self.setObjectName("panel")
        self.setAccessibleName(translate(self.title))
        self._create_frame()
        self._progress_timer = QTimer(self, singleShot=True, interval=_PROGRESS_DELAY_MS)
        self._progress_timer.timeout.connect(self._show_progress)
        self._show_overlay("")
        self.store.changed.connect(self.refresh)
        services.tasks.ticked.connect(self._show_progress)

    # Methods that subclasses define or override

    def build_query(self, state: State) -> Query[ResultT]:
        """Return the query for `state`. It is called on every state change, so it must be cheap.

        A UserError, raised here or by the query, is displayed instead of a result.
        """
        raise NotImplementedError

    def show_result(self, result: ResultT) -> None:
        """Display `result`. A panel that calls `show_notes` must do so for every result."""
        raise NotImplementedError

    def update_controls(self, state: State) -> None:
        """Show, hide and configure the controls for `state`. Bound editors get their values afterwards."""

    @staticmethod
    def run_query(query: Query[Any]) -> Any:
        """Return the result of `query`. This runs on a worker, so an override must not use a widget."""
        return query.run()

    def show_snapshot(self, query: Any, progress: Progress, message: str) -> bool:
        """Display an intermediate result of the running `query` and `message`, or return False."""
        return False

    def get_table(self) -> Table | None:
        """Return the displayed result as a table for export, or None if there is none."""
        return None if self.result is None else self.result.to_table()

    def get_figure(self) -> QWidget | None:
        """Return the widget to export as a figure."""
        return self.body.currentWidget()

    def apply_suggestion(self, word: str) -> None:
        """Use `word`, a suggested spelling, instead of the unknown word."""
        self.store.select({"word": word})

    def is_active(self, state: State) -> bool:
        """Return whether the panel is visible in `state`. An inactive panel computes nothing."""
        layout = state.view.layout
        if layout.page != EXPLORE_PAGE:
            return False
        return not layout.enlarged or self.panel_id in layout.enlarged.split()

    # Methods for subclasses and for the window

    @property
    def has_result(self) -> bool:
        """Whether the result of the current query is displayed."""
        return self.overlay.isHidden() and not self.is_computing

    def bind_editor(
        self, group: str, name: str, editor: Any = None, on_edit: Callable[[Any], object] | None = None
    ) -> Any:
        """Return an editor that displays the option `name` of the view's option group `group`.

        `editor` defaults to the standard one for the option's type. An edit calls `on_edit(value)`, which
        by default sets the option.
        """
        spec = get_spec(OPTION_GROUPS[group], name)
        editor = create_editor(spec) if editor is None else describe_editor(editor, spec)
        editor.edited.connect(on_edit or partial(self._set_option, group, name))
        self.editors[name] = editor
        self._editor_groups[name] = group
        return editor

    def add_mode_tabs(
        self,
        group: str,
        name: str,
        tooltips: Mapping[str, str],
        on_edit: Callable[[Any], object] | None = None,
    ) -> None:
        """Add a tab to the header for each choice of an option. The arguments are as for `bind_editor`."""
        labels = get_spec(OPTION_GROUPS[group], name).choice_labels
        self.header.add_widgets(self.bind_editor(group, name, ModeTabs(labels, tooltips), on_edit))

    def select_word(self, text: str) -> None:
        """Make `text`, without surrounding spaces, the selected word."""
        self.store.select({"word": text.strip()})

    def show_notes(self, *notes: str) -> None:
        """Display the non-empty `notes` below the body, replacing the previous ones."""
        text = translate(join_messages(notes))
        self.note_label.setText(force_left_to_right(text))
        self.note_label.setVisible(bool(text))

    def toggle_enlarged(self) -> None:
        """Make this panel fill the window, or restore the other panels if it already does."""
        enlarged = "" if self._is_enlarged(self.store.state) else self.panel_id
        self.store.update_view(layout={"enlarged": enlarged})
        if first_widget := next(iterate_tab_stops(self.body), None):
            first_widget.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def refresh(self) -> None:
        """Update the controls from the store's state, and run the query if it has changed."""
        state = self.store.state
        self.update_controls(state)
        for name, editor in self.editors.items():
            options = getattr(state.view, self._editor_groups[name])
            editor.set_value(getattr(options, name))
        self._enlarge_button.set_icon_name("restore" if self._is_enlarged(state) else "enlarge")

        if state.is_loading or not self.is_active(state):
            if not self._is_suspended:
                self._discard_query()
                self._show_overlay(Message("Getting ready…"))
            self._is_suspended = True
            return
        self._is_suspended = False
        try:
            query = self.build_query(state)
        except UserError as error:
            self._discard_query()
            self._on_error(error)
            return
        if query != self._query:
            self._start_query(query, state.workspace.source)

    def invalidate_query(self) -> None:
        """Make the next `refresh` run the query, even if it has not changed."""
        self._query = None

    def cancel_query(self) -> None:
        """Cancel the query. It stays the last query, so that an unrelated change does not restart it."""
        self.services.jobs.cancel(self.panel_id)
        self.is_computing = False
        self._show_overlay(Message("Cancelled."))
        tooltip = Message("Restart this panel's computation.")
        self.overlay.links.add_widgets(create_link(Message("Try again"), tooltip, self._retry_query))

    # Implementation

    def _create_frame(self) -> None:
        """Create and lay out the widgets that every panel has."""
        self.header = FlowWidget(create_label(self.title, "heading"), spacing=6)
        self.controls = FlowWidget()
        self.body = QStackedWidget()
        self.body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.body.setMinimumSize(120, 50)
        self.note_label = create_label(role="muted", wrap=True)
        self.export_button = IconButton(
            "export", Message("Save or copy this panel's figure or table."), self._request_export_menu
        )
        self._enlarge_button = IconButton(
            "enlarge", Message("Fill the window with this panel, or go back."), self.toggle_enlarged
        )
        button_row = QWidget()
        self.header_buttons = set_row_layout(button_row, self.export_button, self._enlarge_button, spacing=0)
        top_row = create_row((self.header, 1), create_column(button_row, None), spacing=0)
        self.column_layout = set_column_layout(
            self, top_row, self.controls, (self.body, 1), self.note_label, margin=8, spacing=4
        )
        self.overlay = Overlay(self.body, self.cancel_query)

    def _is_enlarged(self, state: State) -> bool:
        return state.view.layout.enlarged == self.panel_id

    def _set_option(self, group: str, name: str, value: object) -> None:
        self.store.update_view(**{group: {name: value}})

    def _request_export_menu(self) -> None:
        self.services.requests.export_menu.emit(self)

    def _start_query(self, query: Query[ResultT], source: object) -> None:
        """Run `query` on a worker. `source` is the workspace's source."""
        if source is not self._source:  # a result for another corpus must not remain clickable
            self._source = source
            self._show_overlay("")
        if not self.is_computing:
            self._progress_timer.start()
        self._query = query
        self.is_computing = True
        self.services.jobs.start(
            self.panel_id,
            partial(self.run_query, query),
            self._on_result,
            self._on_error,
            query.preparation_key,
        )

    def _discard_query(self) -> None:
        """Cancel the running query, and drop the references to the last query and its result."""
        self.services.jobs.cancel(self.panel_id)
        self._query = None
        self._source = None
        self.result = None
        self.is_computing = False

    def _on_result(self, result: ResultT) -> None:
        self.result = result
        self.is_computing = False
        self.overlay.hide()
        self._set_body_enabled(True)
        self.show_result(result)

    def _on_error(self, error: UserError) -> None:
        """Display `error` in the overlay, with a link for each suggested spelling of an unknown word."""
        self.result = None
        self.is_computing = False
        if not isinstance(error, UnknownWord):
            self._show_overlay(error.message)
            return
        self._show_overlay(error.reason)
        if error.suggestions:
            self.overlay.links.add_widgets(create_label(Message("Near spellings:"), "muted"))
        for word in error.suggestions:
            link = create_link(word, Message("Use this word instead."), partial(self.apply_suggestion, word))
            self.overlay.links.add_widgets(link)

    def _show_progress(self) -> None:
        """Display the query's progress once it has run for _PROGRESS_DELAY_MS."""
        if not self.is_computing or self._progress_timer.isActive():
            return
        progress = self.services.jobs.get_progress(self.panel_id)
        if progress is None or self.store.state.training_snapshot is not None:
            return  # during training, the previous snapshot's result stays visible
        stage = progress.stage or Message("Working")
        if progress.fraction is None:
            message = Message("{stage}…", stage=stage)
        else:
            message = Message("{stage}… {fraction:.0%}", stage=stage, fraction=progress.fraction)
        if self.show_snapshot(self._query, progress, message):
            self.overlay.hide()
            self._set_body_enabled(False)
            self.show_notes()
        else:
            self._show_overlay(message, is_cancellable=bool(progress.stage))

    def _retry_query(self) -> None:
        self.invalidate_query()
        self.refresh()

    def _show_overlay(self, message: str, is_cancellable: bool = False) -> None:
        self._set_body_enabled(False)
        self.show_notes()
        self.overlay.show_message(message, is_cancellable)
        self.result_hidden.emit()

    def _set_body_enabled(self, is_enabled: bool) -> None:
        """Enable or disable the export button and the body's pages, but not the overlay."""
        self.export_button.setEnabled(is_enabled)
        for index in range(self.body.count()):
            if page := self.body.widget(index):
                page.setEnabled(is_enabled)


class DockPanel(Panel[ResultT]):
    """A panel of the dock. It is active on every page, while the dock is open or the panel is enlarged."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.header_buttons.addWidget(IconButton("close", Message("Close the side dock."), self._close_dock))

    def is_active(self, state: State) -> bool:
        """Return whether the panel is enlarged, or the dock is open and none of its panels is enlarged."""
        layout = state.view.layout
        if enlarged_ids := _DOCK_PANEL_IDS.intersection(layout.enlarged.split()):
            return self.panel_id in enlarged_ids
        return layout.is_dock_open

    def _close_dock(self) -> None:
        self.store.update_view(layout={"is_dock_open": False, "enlarged": ""})
