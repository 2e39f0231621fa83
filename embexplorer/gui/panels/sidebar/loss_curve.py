"""The chart of a learned model's training loss."""

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.plotting.lazy_chart import LazyLineChart
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.factories import IconButton
from embexplorer.gui.widgets.layouts import make_shrinkable
from embexplorer.queries.base import Series
from embexplorer.storage.tables import Table
from embexplorer.vectors.history import TrainingHistory
from embexplorer.vectors.model import WordVectors

_EPOCH = Message("Epoch")
_LOSS = Message("Loss")
_MAX_POINT_COUNT = 60
_HEIGHT = 112
_HEIGHT_DURING_TRAINING = 180


class LossCurve(LazyLineChart):
    """Plots the displayed vectors' loss by epoch, and can be exported like a panel."""

    title = Message("Loss curve")

    def __init__(self, services: Services) -> None:
        super().__init__(_EPOCH, _LOSS)
        make_shrinkable(self)
        self._store = services.store
        self._plotted_vectors: WordVectors | None = None
        self.export_button = IconButton(
            "export",
            Message("Save or copy the loss curve."),
            lambda: services.requests.export_menu.emit(self),
        )

    @property
    def has_result(self) -> bool:
        """Whether the active model has a training history."""
        return self._get_history() is not None

    def get_table(self) -> Table | None:
        """Return every recorded loss of the active model, or None if it has no history."""
        history = self._get_history()
        if history is None:
            return None
        return Table([_EPOCH, _LOSS], list(zip(history.epochs, history.losses, strict=True)))

    def get_figure(self) -> QWidget:
        """Return the widget to export as a figure."""
        return self.line_chart or self

    def update_controls(self, state: State) -> None:
        """Plot the history of the vectors that `state` displays, or hide the chart if they have none."""
        self.export_button.setVisible(self.has_result)
        vectors = state.displayed_vectors
        if vectors is None or vectors.history is None:
            self._plotted_vectors = None
            self.hide()
            return
        self.show()
        self.setFixedHeight(_HEIGHT if state.training_snapshot is None else _HEIGHT_DURING_TRAINING)
        if vectors is not self._plotted_vectors:
            self._plotted_vectors = vectors
            epoch_count = vectors.method.get_values().get("epochs", 1) if vectors.method else 1
            self.set_series([Series(_LOSS, *vectors.history.downsample(_MAX_POINT_COUNT))], (0, epoch_count))

    def _get_history(self) -> TrainingHistory | None:
        model = self._store.workspace.active_model
        return model.vectors.history if model else None
