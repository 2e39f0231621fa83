"""A row of a result's main numbers, each of which opens its explanation."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from embexplorer.core.explanation import Explanation, format_number
from embexplorer.core.messages import Message
from embexplorer.gui.services.store import Store
from embexplorer.gui.widgets.factories import create_link
from embexplorer.gui.widgets.layouts import set_row_layout
from embexplorer.queries.base import Provenance
from embexplorer.queries.stored_explanation import StoredExplanationQuery


class NumberLinks(QWidget):
    """Links such as "p = 0.001"."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._layout = set_row_layout(self, spacing=0)
        self.links: list[QToolButton] = []

    def set_numbers(self, explanations: Iterable[Explanation], provenance: Provenance) -> None:
        """Show the value of each of `explanations`."""
        self.clear_numbers()
        for explanation in explanations:
            digits = 2 if abs(explanation.value) < 0.01 else 3
            text = Message(
                "{label} = {value}", label=explanation.label, value=format_number(explanation.value, digits)
            )
            query = StoredExplanationQuery(explanation, provenance)
            link = create_link(
                text, Message("Show the arithmetic."), partial(self._store.show_explanation, query)
            )
            self._layout.addWidget(link)
            self.links.append(link)

    def clear_numbers(self) -> None:
        """Remove the links."""
        for link in self.links:
            link.hide()
            link.deleteLater()
        self.links = []
