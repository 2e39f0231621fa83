"""What the plots and tables paint, and how often."""

import threading

import numpy as np
import pytest
from panel_drivers import MapDriver, MatrixDriver, SentenceDriver
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from scipy.sparse import random_array

from embexplorer.gui.app import wait_until_idle
from embexplorer.gui.plotting import raster
from embexplorer.gui.services import repaint_batcher
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.grid import Grid
from embexplorer.queries.neighbours import NeighboursQuery
from embexplorer.storage.tables import Table


@pytest.fixture
def titles_window(window):
    """The window with the book-titles example, all four panels and a closed dock."""
    window.open_example("book-titles")
    window.update_view(layout={"enlarged": "", "is_dock_open": False}, sentence={"text": "stock market"})
    return window


def record_calls(monkeypatch, owner, method_name):
    """Return a list that receives the arguments of each call of the method `method_name` of `owner`."""
    calls = []
    method = getattr(owner, method_name)

    def call_and_record(*arguments):
        calls.append(arguments)
        return method(*arguments)

    monkeypatch.setattr(owner, method_name, call_and_record)
    return calls


def click_without_repaint(window, widget, position):
    """Click and wait for the results. Unlike the driver's click, this does not force a repaint."""
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position)
    wait_until_idle(window.services)


def test_click_that_opens_dock_paints_each_plot_once(titles_window, monkeypatch):
    monkeypatch.setattr(repaint_batcher, "_MAX_DELAY_MS", 60_000)  # independent of the machine's load
    heatmap = MatrixDriver(titles_window).heatmap
    scatter = MapDriver(titles_window).scatter_plot
    heatmap_paints = record_calls(monkeypatch, heatmap, "draw_content")
    scatter_paints = record_calls(monkeypatch, scatter, "draw_content")
    click_without_repaint(titles_window, heatmap, heatmap.get_cell_position(2, 1))
    assert titles_window.get_panel("explain").has_result
    assert (len(heatmap_paints), len(scatter_paints)) == (1, 1)


def test_token_click_shows_its_ngram_passages_without_intermediate_result(titles_window, monkeypatch):
    chain = SentenceDriver(titles_window).token_chain
    calls = record_calls(monkeypatch, titles_window.get_panel("passages"), "show_result")
    titles_window.edit_workspace(ngram=titles_window.workspace.ngram.replace(order=2))
    click_without_repaint(titles_window, chain, chain.get_token_position(1))
    titles_window.edit_workspace(ngram=titles_window.workspace.ngram.replace(order=1))
    assert [result.notes[0].partition(" × ")[2] for (result,) in calls] == ["“stock market”", "“market”"]


def test_slow_query_does_not_delay_painting_of_other_panels(qtbot, titles_window, monkeypatch):
    release_event = threading.Event()
    run_query = NeighboursQuery.run

    def run_after_release(query):
        release_event.wait(20)
        return run_query(query)

    monkeypatch.setattr(NeighboursQuery, "run", run_after_release)
    scatter = MapDriver(titles_window).scatter_plot
    paints = record_calls(monkeypatch, scatter, "draw_content")
    titles_window.store.select({"word": "value"})
    qtbot.waitUntil(lambda: bool(paints))
    assert titles_window.get_panel("neighbours").is_computing
    release_event.set()
    titles_window.wait_until_idle()


def test_scatter_image_is_restored_after_toggling_dock_or_dimension(titles_window):
    scatter = MapDriver(titles_window).scatter_plot
    images = []
    for options in (
        {"layout": {"is_dock_open": False}},
        {"layout": {"is_dock_open": True}},
        {"layout": {"is_dock_open": False}},
        {"map": {"x_dimension": 3}},
        {"map": {"x_dimension": None}},
    ):
        titles_window.update_view(**options)
        images.append(scatter.grab().toImage())
    assert [image == images[0] for image in images] == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("panel_id", "options_with_note", "options_without_note"),
    [("sentence", {"mode": "next"}, {"mode": "score"}), ("matrix", {"show_all": True}, {"show_all": False})],
)
def test_note_is_hidden_with_its_result(titles_window, panel_id, options_with_note, options_without_note):
    note_label = titles_window.get_panel(panel_id).note_label
    titles_window.update_view(**{panel_id: options_with_note})
    assert note_label.isVisible()
    titles_window.update_view(**{panel_id: options_without_note})
    assert not note_label.isVisible()


def test_table_paints_selection_swatches_and_bars(window):
    view = ResultTable("Test")
    view.setParent(window.main_window)
    view.resize(400, 200)
    table = Table(["Word", "Value"], [("a\nb", 1.0), ("c", -0.5)])
    view.set_table(table, bar_limits={1: 1}, row_colours=["#ff0000", "#00ff00"])
    view.show()
    view.select_cell(1)
    image = view.viewport().grab().toImage()

    def get_pixel(row, column, x_fraction):
        rect = view.visualRect(view.model().index(row, column))
        return image.pixelColor(rect.left() + int(x_fraction * rect.width()), rect.center().y())

    colours = theme.get_theme()
    assert [get_pixel(row, 0, 0.15).name() for row in (0, 1)] == ["#ff0000", "#00ff00"]
    assert [get_pixel(row, 0, 0.98).name() for row in (0, 1)] == [colours.surface, colours.accent_tint]
    assert get_pixel(0, 1, 0.9) != get_pixel(1, 1, 0.9) == QColor(colours.surface)
    assert get_pixel(1, 1, 0.4).name() == colours.warning


def test_overlapping_markers_match_sequential_alpha_blending():
    points = np.asfortranarray(np.random.default_rng(0).normal(20, 3, (500, 2)), np.float32)
    masks = raster.create_marker_masks(1.3, False, 0.2)
    pixels = np.zeros((40, 40), np.uint32)
    raster.blend_markers(pixels, points, np.arange(500), np.full(500, 0xFF000000, np.uint32), masks, 1.0)
    marker_alpha = (1.8 - np.hypot(*np.mgrid[-1:2, -1:2])).clip(0, 1) * 0.2
    expected_transparency = np.ones((40, 40))
    for x, y in points.astype(int):
        expected_transparency[y - 1 : y + 2, x - 1 : x + 2] *= 1 - marker_alpha
    assert np.abs((pixels >> 24) / 255 - (1 - expected_transparency)).max() < 0.04


def test_reduced_cells_keep_the_density_of_the_matrix():
    values = random_array((2301, 1001), density=0.02, format="csr", rng=0)
    grid = Grid([""] * 2301, [""] * 1001, values, "", "", 1)
    assert grid.get_cells((0, 2301), (0, 1001), (1, 1)).shape == (1, 1)
    for max_shape in ((90, 700), (300, 200), (3000, 3000)):
        cells = grid.get_cells((0, 2301), (0, 1001), max_shape)
        assert cells.shape[0] <= max_shape[0]
        assert cells.shape[1] <= max_shape[1]
        assert abs(np.isfinite(cells).mean() - 0.02) < 0.003
    cells = grid.get_cells((5, 90), (500, 1000), (100, 250))
    assert np.array_equal(cells.clip(0), values.toarray()[5:90, 501:1000:2])
