"""Results that would mislead if they were shown without their evidence, or cut off."""

import csv
import math

import numpy as np
import pytest
from panel_drivers import (
    CompareDriver,
    ExplainDriver,
    MapDriver,
    MatrixDriver,
    NeighboursDriver,
    PassagesDriver,
    SentenceDriver,
)
from PySide6.QtTest import QTest
from samples import TWENTY_SENTENCES, generate_topic_texts

import embexplorer as ee
from embexplorer.cli.main import main
from embexplorer.gui.plotting.chart import LineChart
from embexplorer.gui.widgets import theme


def read_csv(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def generate_zipf_texts(document_count, length, vocabulary_size):
    """Return texts of independent words, whose probabilities are inversely proportional to their ranks."""
    weights = 1 / np.arange(1, vocabulary_size + 1)
    word_ids = np.random.default_rng(0).choice(
        vocabulary_size, (document_count, length), p=weights / weights.sum()
    )
    return [" ".join(f"w{word_id}" for word_id in row) for row in word_ids]


@pytest.fixture
def outlet_window(window):
    """A window with 120 documents of two outlets. "north" uses "llama" 4 times, and alone uses "yak"."""
    texts = generate_topic_texts(120)
    for index in range(0, 120, 3):
        if index >= 60:
            texts[index] += " The llama cow llama hay."
        else:
            texts[index] = texts[index].replace("herd", "yak")
    texts[0] += " The llama cow llama hay." * 2
    window.open_texts(texts, metadata={"outlet": ["north"] * 60 + ["south"] * 60})
    return window


def test_comparison_states_its_evidence_and_withholds_a_rare_word(outlet_window, tmp_path):
    compare = CompareDriver(outlet_window)
    compare.choose_split_values("outlet", "north", "south")
    compare.train_split()
    compare.neighbours.enter_option("word", "llama")
    assert "4 uses in 1 document in A, and 40 uses in 20 documents in B" in compare.neighbours.message
    assert "too little to compare" in compare.neighbours.message
    compare.neighbours.enter_option("word", "cow")
    assert "in 20 documents in B" in compare.neighbours.note
    assert "Near in A, but unknown to B: yak." in compare.neighbours.note

    first_name, second_name = compare.model_names
    header, *_ = read_csv(outlet_window.export_panel(compare.neighbours.panel, tmp_path / "a.csv", "CSV"))
    assert header[0] == f"Neighbour of “cow” in {first_name}"
    assert header[-1] == f"Documents in {second_name}"
    header, *rows = read_csv(
        outlet_window.export_panel(compare.differing_words.panel, tmp_path / "b.csv", "CSV")
    )
    assert f"Nearest in {second_name}" in header
    assert {"cow", "llama"} & {row[0] for row in rows} == {"cow"}


def test_search_exports_the_query_every_document_and_the_metadata(outlet_window, tmp_path):
    neighbours = NeighboursDriver(outlet_window)
    neighbours.choose_mode("documents")
    neighbours.enter_option("search_text", "cow")
    header, *rows = read_csv(outlet_window.export_panel(neighbours.panel, tmp_path / "a.csv", "CSV"))
    assert header == ["Document", "Cosine to “cow”", "outlet"]
    assert sorted(row[2] for row in rows) == ["north"] * 60 + ["south"] * 60


def test_exported_pmi_cells_are_numbers(outlet_window, tmp_path):
    matrix = MatrixDriver(outlet_window)
    matrix.choose_mode("pmi")
    matrix.enter_option("rows", "cow ship")
    matrix.enter_option("columns", "hay")
    _, cow_row, ship_row = read_csv(outlet_window.export_panel(matrix.panel, tmp_path / "a.csv", "CSV"))
    assert float(cow_row[1]) > 0
    assert ship_row == ["ship", "-Inf"]


def test_document_columns_are_chosen_by_name_or_metadata_and_rows_persist(outlet_window):
    matrix = MatrixDriver(outlet_window)
    names = list(map(outlet_window.workspace.corpus.get_document_name, range(120)))
    matrix.choose_mode("documents")
    matrix.enter_option("rows", "llama, cow")
    indices = list(map(names.index, matrix.grid.column_labels))
    assert indices == sorted(indices)
    matrix.enter_option("columns", f"South, {names[3]}")
    assert list(matrix.grid.column_labels) == [names[3], *names[60:]]
    matrix.enter_option("columns", "hay")
    assert "These columns are documents" in matrix.message
    matrix.toggle_show_all()
    assert list(matrix.grid.row_labels) == ["llama", "cow"]
    assert list(matrix.grid.column_labels) == names
    assert matrix.grid.get_value(0, 0) == 4


def test_whole_matrix_is_painted_as_sparse_as_it_is_and_exports_every_seen_cell(window):
    window.open_texts(generate_zipf_texts(1500, 10, 3000))
    window.train_model(ee.Counts(min_count=1))
    matrix = MatrixDriver(window)
    matrix.choose_mode("counts")
    matrix.toggle_show_all()
    seen_count = matrix.grid.values.nnz
    image = matrix.heatmap.grab().toImage()
    rect = matrix.heatmap.plot_rect.toRect().adjusted(1, 1, -1, -1)
    background = image.pixel(rect.bottomRight())
    pixels = [
        image.pixel(x, y) for x in range(rect.left(), rect.right()) for y in range(rect.top(), rect.bottom())
    ]
    painted_fraction = np.mean(np.array(pixels) != background)
    assert painted_fraction == pytest.approx(seen_count / math.prod(matrix.grid.shape), rel=0.5)
    assert len(matrix.exported_table.rows) == seen_count


def test_vocabulary_chart_spreads_the_zipf_curve_over_both_axes(window):
    window.open_texts(generate_zipf_texts(100, 50, 1000))
    page = window.show_page("corpus")
    window.click_widget(page.tabs.buttons["vocabulary"])
    chart = next(chart for chart in page.findChildren(LineChart) if chart.isVisible())
    curve = chart.plotItem.listDataItems()[0].curve
    rect = curve.sceneTransform().map(curve.getPath()).boundingRect()
    assert rect.width() > 0.6 * chart.width()
    assert rect.height() > 0.5 * chart.height()


def test_tsne_spreads_the_words_of_a_corpus_without_clusters(window):
    window.open_texts(generate_zipf_texts(150, 20, 400))
    word_map = MapDriver(window)
    word_map.choose_mode("tsne")
    assert np.nanstd(word_map.projection.word_coordinates, axis=0).min() > 1


def test_mle_after_an_unseen_context_is_undefined_in_next_score_and_explain(window):
    window.open_texts([TWENTY_SENTENCES])
    window.set_selection({"word": "truck"})
    sentence = SentenceDriver(window)
    explain = ExplainDriver(window)
    passages = PassagesDriver(window)
    sentence.enter_sentence("tea dog")
    sentence.choose_mode("next")
    assert all(math.isnan(row[2]) for row in sentence.rows)
    assert "“tea dog” was never seen, so MLE is 0 / 0" in sentence.note
    row = next(index for index, cells in enumerate(sentence.rows) if cells[0] == "eats")
    sentence.click_cell(row, 2)
    assert "p(eats | tea dog) = undefined" in explain.text
    assert passages.message == "“tea dog eats” does not occur."
    sentence.click_cell(row, 1)
    assert "2 × “eats”" in passages.note

    window.edit_workspace(ngram=ee.NGram(smoother=ee.MLE()))
    assert "0 / 0, which is undefined" in sentence.message
    sentence.choose_mode("score")
    assert math.isnan(sentence.score.tokens[2].probability)
    assert (sentence.score.probability, sentence.score.perplexity) == (0, math.inf)
    sentence.click_token(2)
    assert "p(</s> | tea dog) = undefined" in explain.text


def test_commands_report_undefined_mle_and_single_document_lsa(tmp_path, capsys):
    path = tmp_path / "a.txt"
    path.write_text(" ".join(TWENTY_SENTENCES.split()))
    assert main(["score", str(path), "tea dog", "--smoother", "mle"]) == 0
    assert "undefined  </s>" in capsys.readouterr().out
    assert main(["next", str(path), "tea dog", "--smoother", "mle"]) == 2
    assert "0 / 0, which is undefined" in capsys.readouterr().err
    assert main(["neighbours", str(path), "cat", "--method", "lsa"]) == 2
    assert "is one document" in capsys.readouterr().err


def test_a_fallback_that_several_orders_share_is_noted_once(tmp_path, capsys):
    path = tmp_path / "a.txt"
    path.write_text("The cat sat on the mat. The dog sat on the rug. A cat and a dog met.")
    assert main(["score", str(path), "the cat"]) == 0
    notes = capsys.readouterr().err
    assert notes.count("no usable discounts") == 1
    assert "The same holds for order 3." in notes


def test_lsa_explains_why_one_dimension_gives_no_similarities(window):
    paragraph = " ".join(TWENTY_SENTENCES.split())
    window.open_texts([paragraph])
    window.train_model(ee.LSA())
    assert "is one document" in window.error_message
    assert "choose the SVD method" in window.error_message
    window.open_texts([paragraph, paragraph])
    window.train_model(ee.LSA())
    assert "× 1 number\n" in window.model_summary
    assert window.model_summary.count("every cosine is 1") == 1
    assert repr(window.workspace.vectors).endswith(" 1 dimension>")


@pytest.mark.parametrize("panel_id", ["matrix", "sentence"])
def test_large_text_with_the_dock_open_shows_only_the_clicked_panel(outlet_window, panel_id):
    window = outlet_window

    def list_visible_panels():
        QTest.qWait(20)
        return [name for name, panel in window.panels.items() if panel.isVisible()]

    normal_em_size = theme.get_em_size(window.main_window)
    window.activate_window()
    try:
        window.trigger_action("view.presentation")
        window.main_window.showNormal()  # the test platform's screen is not 1280 × 720
        window.store.update_state(font_scale=20 / normal_em_size)
        window.main_window.resize(1280, 720)
        window.wait_until_idle()
        assert len(list_visible_panels()) == 4
        if panel_id == "matrix":
            MatrixDriver(window).click_cell(1, 1)
        else:
            SentenceDriver(window).click_token(1)
        assert list_visible_panels() == [panel_id, "explain", "passages"]
        for name in (panel_id, "explain"):
            assert window.get_panel(name).width() > 25 * theme.get_em_size(window.main_window)
        window.trigger_action("view.dock")
        assert len(list_visible_panels()) == 4
    finally:
        window.trigger_action("view.presentation")
