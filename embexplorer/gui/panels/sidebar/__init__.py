"""The sidebar: the finder, the corpus, the method with its settings, and the active model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea

from embexplorer.gui.panels.finder import Finder
from embexplorer.gui.panels.sidebar.corpus_section import CorpusSection
from embexplorer.gui.panels.sidebar.method_section import MethodSection
from embexplorer.gui.panels.sidebar.model_section import ModelSection
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.layouts import create_column


class Sidebar(QScrollArea):
    """A scrolling column of the finder and three sections."""

    def __init__(self, services: Services) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._store = services.store
        self.finder = Finder(services)
        self.corpus_section = CorpusSection(services)
        self.method_section = MethodSection(services)
        self.model_section = ModelSection(services)
        self._sections = (self.corpus_section, self.method_section, self.model_section)
        self.setWidget(create_column(self.finder, *self._sections, None, margin=2, spacing=9))
        self._store.changed.connect(self._on_state_changed)
        self._on_state_changed()

    def _on_state_changed(self) -> None:
        for section in self._sections:
            section.update_controls(self._store.state)
