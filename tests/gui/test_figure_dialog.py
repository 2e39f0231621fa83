"""The figure export dialog, and the methods paragraph."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from dialogs import enter_file_name, find_visible_dialog
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication
from samples import generate_topic_texts

import embexplorer as ee
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.dialogs.figure_dialog import FigureDialog


@pytest.fixture
def topic_window(window):
    window.open_texts(generate_topic_texts(), name="topics", metadata={"year": range(1885, 1915)})
    window.set_selection({"word": "cow"}, layout={"is_dock_open": True})
    return window


def open_dialog(window, panel, **options):
    """Open the dialog of `panel`, and type each of `options`."""
    window.click_widget(panel.export_button)
    window.choose_menu_item(window.export_menu, "Export figure")
    dialog = find_visible_dialog(window, FigureDialog)
    for name, value in options.items():
        window.enter_text(dialog.editors[name], str(value))
    return dialog


def save_figure(window, dialog, format_id, path):
    window.choose_value(dialog.format_editor, format_id)
    window.click_widget(dialog.save_button)
    enter_file_name(window, path)
    return path


def read_texts(path):
    return {(element.text or "").strip() for element in ElementTree.parse(path).iterfind(".//{*}text")}


def copy_methods(window, panel):
    window.click_widget(panel.export_button)
    window.choose_menu_item(window.export_menu, "Copy methods")
    return QApplication.clipboard().text()


@pytest.mark.parametrize("width", [8, 17])
def test_every_format_has_the_printed_width_and_font_size(topic_window, tmp_path, width):
    window = topic_window
    panel = window.get_panel("map")
    screen_size = panel.scatter_plot.size()
    dialog = open_dialog(window, panel, width=width, font_size=8, caption="A <b>title")
    svg = ElementTree.parse(save_figure(window, dialog, "svg", tmp_path / "a.svg")).getroot()
    assert float(svg.get("width").removesuffix("mm")) == pytest.approx(10 * width, abs=0.2)
    title = next(element for element in svg.iterfind(".//{*}text") if "A <b>title" in element.text)
    points_per_unit = width / 2.54 * 72 / float(svg.get("viewBox").split()[2])
    assert float(title.get("font-size")) * points_per_unit == pytest.approx(8, abs=0.05)

    pdf = save_figure(window, open_dialog(window, panel), "pdf", tmp_path / "a.pdf").read_bytes()
    assert float(re.search(rb"MediaBox \[0 0 ([\d.]+)", pdf)[1]) == pytest.approx(width / 2.54 * 72, abs=1)
    image = QImage(save_figure(window, open_dialog(window, panel), "png 300", tmp_path / "a.png"))
    assert image.width() == round(width / 2.54 * 300)
    assert panel.scatter_plot.size() == screen_size


def test_greyscale_figures_have_no_colour(topic_window):
    topic_window.update_view(sentence={"mode": "perplexity"})
    for panel_id, panel in topic_window.panels.items():
        dialog = open_dialog(topic_window, panel)
        dialog.editors["is_greyscale"].click()
        image = dialog.preview.image
        channels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)
        assert channels[:, 0].min() < 100, panel_id
        assert (channels[:, 0] == channels[:, 2]).all(), panel_id
        dialog.editors["is_greyscale"].click()
        dialog.reject()


def test_map_figure_has_only_the_chosen_words_and_layers(topic_window, tmp_path):
    dialog = open_dialog(topic_window, topic_window.get_panel("map"), words="ship, unicorn")
    assert "unicorn" in dialog.error_label.text()
    assert not dialog.save_button.isEnabled()
    topic_window.enter_text(dialog.editors["words"], "ship, loan")
    dialog.layer_editors["documents"].click()
    texts = read_texts(save_figure(topic_window, dialog, "svg", tmp_path / "a.svg"))
    assert texts & {*topic_window.workspace.vectors.vocabulary.words, "documents"} == {"ship", "loan"}


def test_table_figure_has_only_the_chosen_rows_and_parts(topic_window, tmp_path):
    panel = topic_window.get_panel("neighbours")
    dialog = open_dialog(topic_window, panel, max_row_count=2)
    dialog.layer_editors["part 1"].click()
    texts = read_texts(save_figure(topic_window, dialog, "svg", tmp_path / "a.svg"))
    expected_words = {neighbour.word for neighbour in panel.result.words[:2]}
    assert texts & {*topic_window.workspace.vectors.vocabulary.words, "Document"} == expected_words


def test_methods_name_the_corpus_settings_version_and_references(topic_window):
    topic_window.train_model(ee.SVD(window=3))
    topic_window.update_view(map={"layout": "tsne"})
    text = copy_methods(topic_window, topic_window.get_panel("map"))
    for expected in (
        "“topics” (30 documents, 1,080 tokens)",
        "up to 3 words on each side",
        "exact t-SNE",
        ee.__version__,
    ):
        assert expected in text
    assert [line.split(",")[0] for line in text.splitlines()[-2:]] == ["Levy", "van der Maaten"]
    text = copy_methods(topic_window, topic_window.get_panel("sentence"))
    assert "n-gram model of order 3" in text
    assert "Kneser, R., & Ney, H. (1995)" in text
    assert "on each side" not in text


def test_methods_distinguish_the_filter_from_the_training_documents(topic_window):
    panel = topic_window.get_panel("neighbours")
    topic_window.edit_workspace(document_filter=DocumentFilter(rules=("year>=1900",)))
    text = copy_methods(topic_window, panel)
    assert "filtered by year ≥ 1900, which left 15 documents, 540 tokens" in text
    assert "trained on the whole corpus" in text
    topic_window.train_model(ee.SVD())
    assert "trained on the documents selected by year ≥ 1900 (15 documents" in copy_methods(
        topic_window, panel
    )


def test_umap_figure_has_the_region_names_and_the_shading(window, tmp_path):
    window.open_texts(generate_topic_texts(60, 2))
    window.update_view(map={"layout": "umap"})
    panel = window.get_panel("map")
    assert "McInnes" in copy_methods(window, panel)
    path = save_figure(window, open_dialog(window, panel), "svg", tmp_path / "map.svg")
    name = ", ".join(panel.result.atlas.levels[0][0].words[:2])
    assert any(text.startswith(name) for text in read_texts(path))
    assert ElementTree.parse(path).find(".//{*}image") is not None
