"""Export of tables, figures, models and code from the window."""

import csv
import zipfile
from xml.etree import ElementTree

import pytest
from dialogs import enter_file_name, find_visible_dialog
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from embexplorer.gui.widgets import theme
from embexplorer.language.ngram.smoothers import MLE
from embexplorer.storage.vector_files import read_vectors
from embexplorer.vectors.methods.word2vec import SkipGram

TEXTS = ["貓 吃 魚 <b>x</b>", "狗 吃 肉 <b>x</b>", "貓 喝 水", "狗 喝 水"] * 3  # model-written


@pytest.fixture
def chinese_window(window):
    """A window with a small Chinese corpus, a selected word and the dock open."""
    window.open_texts(TEXTS, tokens="whitespace")
    window.set_selection({"word": "貓"}, layout={"is_dock_open": True})
    return window


def read_svg_texts(path):
    return {(element.text or "").strip() for element in ElementTree.parse(path).iterfind(".//{*}text")}


def test_all_panels_export_csv_and_vector_svg(chinese_window, tmp_path):
    for panel_id, panel in chinese_window.panels.items():
        svg_path = chinese_window.export_figure(panel, tmp_path / f"{panel_id}.svg", "svg")
        assert {"貓", "狗"} & set("".join(read_svg_texts(svg_path))), panel_id
        assert b"<image" not in svg_path.read_bytes(), panel_id
        csv_path = chinese_window.export_panel(panel, tmp_path / f"{panel_id}.csv", "CSV")
        header, *rows = csv.reader(csv_path.read_text(encoding="utf-8-sig").splitlines())
        assert header == list(panel.get_table().columns)
        assert len(rows) == len(panel.get_table().rows)
    assert "<b>x</b>" in read_svg_texts(tmp_path / "neighbours.svg")


def test_full_matrix_exports_as_vector_svg(window, tmp_path):
    window.open_texts([f"w{index} w{index + 1} w{index + 2}" for index in range(100)])
    window.update_view(matrix={"show_all": True, "mode": "counts"})
    svg = window.export_figure(window.get_panel("matrix"), tmp_path / "all.svg", "svg").read_text()
    assert "<image" not in svg
    assert svg.count("<rect") >= 402  # the non-zero cells


def test_figures_use_light_theme_by_default_and_chosen_resolution(chinese_window, tmp_path):
    chinese_window.trigger_action("view.dark_theme")
    panel = chinese_window.get_panel("map")
    image_150_dpi = QImage(chinese_window.export_figure(panel, tmp_path / "a.png", "png 150"))
    assert image_150_dpi.pixelColor(1, 1).name() == "#ffffff"
    assert theme.get_theme() is theme.DARK
    chinese_window.choose_menu_item(chinese_window.export_menu, "dark")
    image_300_dpi = QImage(chinese_window.export_figure(panel, tmp_path / "b.png", "png 300"))
    assert image_300_dpi.pixelColor(1, 1).name() == theme.DARK.surface
    assert image_300_dpi.width() == pytest.approx(2 * image_150_dpi.width(), abs=1)
    assert image_300_dpi.dotsPerMeterX() * 0.0254 == pytest.approx(300, abs=0.1)
    pdf = chinese_window.export_figure(panel, tmp_path / "a.pdf", "pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Subtype /Image" not in pdf


def test_loss_curve_exports_figure_and_table(chinese_window, tmp_path):
    chinese_window.train_model(SkipGram(epochs=3))
    svg_path = chinese_window.export_figure(chinese_window.loss_curve, tmp_path / "loss.svg", "svg")
    assert {"Epoch", "Loss"} <= read_svg_texts(svg_path)
    chinese_window.choose_menu_item(chinese_window.get_menu("file"), "Export", "Loss", "Copy table")
    loss_count = len(chinese_window.workspace.vectors.history.losses)
    assert QApplication.clipboard().text().count("\n") == loss_count + 1


def test_models_export_as_files_and_code_or_report_the_reason(chinese_window, tmp_path):
    menu = chinese_window.get_menu("file")
    expected_vector = pytest.approx(chinese_window.workspace.vectors["貓"])
    chinese_window.choose_menu_item(menu, "Export", "binary")
    enter_file_name(chinese_window, tmp_path / "v1.2")
    assert read_vectors(tmp_path / "v1.2.bin")["貓"] == expected_vector
    chinese_window.choose_menu_item(menu, "Export", "ARPA")
    enter_file_name(chinese_window, tmp_path / "a")
    assert "\\3-grams:" in (tmp_path / "a.arpa").read_text(encoding="utf-8")

    chinese_window.choose_menu_item(menu, "as Python")
    namespace = {}
    exec(QApplication.clipboard().text(), namespace)
    assert namespace["vectors"]["貓"] == expected_vector
    chinese_window.choose_menu_item(menu, "as command")
    assert "typed in" in chinese_window.error_message

    chinese_window.edit_workspace(ngram=chinese_window.workspace.ngram.replace(smoother=MLE()))
    chinese_window.choose_menu_item(menu, "Export", "ARPA")
    assert "ARPA cannot" in chinese_window.error_message
    assert find_visible_dialog(chinese_window, QFileDialog) is None


def test_bundle_holds_the_figure_the_table_and_the_methods(chinese_window, tmp_path):
    panel = chinese_window.get_panel("neighbours")
    csv_path = chinese_window.export_panel(panel, tmp_path / "a.csv", "CSV")
    with zipfile.ZipFile(
        chinese_window.export_panel(panel, tmp_path / "a.zip", "table and methods")
    ) as archive:
        assert archive.read("table.csv") == csv_path.read_bytes()
        assert archive.read("figure.pdf").startswith(b"%PDF")
        assert QImage.fromData(archive.read("figure.png")).width() == pytest.approx(17 / 2.54 * 300, abs=1)
        assert "singular value decomposition" in archive.read("methods.txt").decode()
