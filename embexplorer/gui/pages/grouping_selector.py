"""The selector of the view's grouping."""

from PySide6.QtGui import QHideEvent, QShowEvent

from embexplorer.core.messages import Message
from embexplorer.core.settings import get_spec
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.editors import ChoiceEditor, describe_editor
from embexplorer.queries.groups import GroupingsQuery, GroupingsResult
from embexplorer.workspace.options.comparison import ComparisonOptions

GROUPING_SPEC = get_spec(ComparisonOptions, "group_by")
_MAX_WIDTH = 300  # pixels


class GroupingSelector(ChoiceEditor):
    """Offers the groupings of the corpus while it is visible. It lists them in the job `job_key`."""

    def __init__(self, services: Services, job_key: str) -> None:
        super().__init__()
        self._services = services
        self._job_key = job_key
        self._query: GroupingsQuery | None = None
        describe_editor(self, GROUPING_SPEC)
        self.setMaximumWidth(_MAX_WIDTH)
        self.edited.connect(self._set_grouping)
        services.store.changed.connect(self._load_groupings)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load_groupings()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._services.jobs.cancel(self._job_key)
        self._query = None  # releases the corpus

    def _load_groupings(self) -> None:
        if not self.isVisible():
            return
        state = self._services.store.state
        query = GroupingsQuery(state.workspace.corpus, state.view.comparison.group_by)
        if query != self._query:
            self._query = query
            self._services.jobs.start(
                self._job_key, query.run, self._list_groupings, self._services.tasks.show_error
            )

    def _list_groupings(self, result: GroupingsResult) -> None:
        self.set_choices(result.titles or {"": Message("No metadata")})
        self.set_value(self._services.store.state.view.comparison.group_by)
        self.setEnabled(bool(result.titles))

    def _set_grouping(self, grouping: str) -> None:
        self._services.store.update_view(
            comparison={"group_by": grouping, "target": "", "reference": ""}, meaning={"reference": ""}
        )
