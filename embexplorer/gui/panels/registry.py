"""The panels that the window creates, and where it lays them out."""

from typing import Any

from embexplorer.gui.panels.explain import ExplainPanel
from embexplorer.gui.panels.map import MapPanel
from embexplorer.gui.panels.matrix import MatrixPanel
from embexplorer.gui.panels.neighbours import NeighboursPanel
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.panels.passages import PassagesPanel
from embexplorer.gui.panels.sentence import SentencePanel

EXPLORE_PANEL_ROWS: tuple[tuple[type[Panel[Any]], ...], ...] = (
    (MatrixPanel, MapPanel),
    (NeighboursPanel, SentencePanel),
)
DOCK_PANELS: tuple[type[Panel[Any]], ...] = (ExplainPanel, PassagesPanel)
