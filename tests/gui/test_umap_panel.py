"""The map's UMAP layout: its controls, its region names, its snapshots and its shading."""

import time

import numpy as np
import pytest
from checks import assert_recomputes
from panel_drivers import ExplainDriver, MapDriver
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton
from samples import generate_topic_texts

from embexplorer.analysis import atlas
from embexplorer.core import progress
from embexplorer.gui.plotting.density import render_density
from embexplorer.gui.plotting.region_labels import select_regions
from embexplorer.gui.plotting.viewport import Viewport


@pytest.fixture
def map_driver(window):
    window.open_texts(generate_topic_texts(210, 2))
    return MapDriver(window)


def list_region_names(map_driver):
    return [label.text for _, label in map_driver.scatter_plot.placed_labels if label.target is None]


def test_words_can_be_hidden_and_numbers_open_their_explanations(window, map_driver):
    assert window.view.map.layout == "svd"
    map_driver.choose_mode("umap")
    assert len(map_driver.scene.label_order) == 25 and len(map_driver.projection.document_coordinates) == 210
    window.click_widget(map_driver.panel.umap_controls.recall_links.findChildren(QToolButton)[-1])
    assert ExplainDriver(window).explanation.value == map_driver.projection.atlas.document_recall.value
    window.click_widget(map_driver.get_editor("show_words"))
    assert not len(map_driver.scene.label_order) and list_region_names(map_driver)
    window.click_widget(map_driver.scatter_plot, map_driver.get_document_position(0))
    assert ExplainDriver(window).explanation.label.startswith("recall(")
    assert_recomputes(ExplainDriver(window).explanation)


def test_zooming_in_selects_finer_regions(map_driver):
    map_driver.choose_mode("umap")
    plot = map_driver.scatter_plot
    levels = map_driver.projection.atlas.levels
    assert (
        select_regions(map_driver.projection.atlas, Viewport(plot.plot_rect, plot.visible_rect), 13)
        == levels[0]
    )
    plot.zoom_by(5, QPointF(map_driver.get_document_position(0)))
    assert (
        select_regions(map_driver.projection.atlas, Viewport(plot.plot_rect, plot.visible_rect), 13)
        == levels[1]
    )


def test_snapshots_are_displayed_until_cancel_is_clicked(window, map_driver, qtbot, monkeypatch):
    def run_until_cancelled(memberships, initial, rng, on_epoch):
        while True:
            progress.check_cancelled()
            on_epoch(rng.normal(size=initial.shape))
            time.sleep(0.005)

    cancel_link = map_driver.panel.umap_controls.cancel_link
    with monkeypatch.context() as patch:
        patch.setattr(atlas, "compute_layout", run_until_cancelled)
        window.store.update_view(map={"layout": "umap"})
        qtbot.waitUntil(cancel_link.isVisible, timeout=60_000)
        first_snapshot = map_driver.projection
        qtbot.waitUntil(lambda: map_driver.projection is not first_snapshot)
        assert first_snapshot.atlas and map_driver.panel.overlay.isHidden()
        QTest.mouseClick(cancel_link, Qt.MouseButton.LeftButton)
        window.wait_until_idle()
    assert map_driver.message == "Cancelled." and not cancel_link.isVisible()
    map_driver.click_overlay_link("Try again")
    assert map_driver.has_result and map_driver.projection.atlas.levels


def test_shading_increases_with_density(qapp):
    pixels = np.repeat(np.float32([[30, 70], [110, 70]]), [100, 20], axis=0)
    image = render_density(pixels, QRectF(10, 20, 200, 100), 8, 1)
    dense, sparse, empty = (image.pixelColor(x, 50).alpha() for x in (20, 100, 180))
    assert dense > sparse > empty == 0
