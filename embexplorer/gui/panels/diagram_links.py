"""A diagram whose links change the selection and open explanations."""

from functools import partial

from embexplorer.gui.plotting.diagram import DiagramCanvas
from embexplorer.gui.services.store import Store
from embexplorer.queries.diagrams.elements import Link


def create_diagram(store: Store, accessible_name: str) -> DiagramCanvas:
    """Return a canvas whose links act on `store`."""
    canvas = DiagramCanvas(accessible_name)
    canvas.link_activated.connect(partial(apply_link, store))
    return canvas


def apply_link(store: Store, link: Link) -> None:
    """Apply the effect of a click on `link` to `store`."""
    selection = store.state.view.selection.get_values() | dict(link.selection)
    layout = {} if link.query is None else {"is_dock_open": True}
    store.select(selection, link.query, layout=layout, sentence=link.sentence)
