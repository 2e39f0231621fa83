"""Charts and tables of groups label every group, with text that is whole and does not overlap."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTransform

from embexplorer.gui.plotting.figure_options import FigureOptions
from embexplorer.gui.plotting.figures import Figure
from embexplorer.gui.widgets import theme

AUTHORS = [f"Author number {index:02}" for index in range(43)]
SUBJECTS = [
    "parliament government minister election campaign majority opposition legislation",
    "tournament championship goalkeeper referee stadium supporters transfer victory",
]


@pytest.fixture
def authors_window(window):
    """Six documents by each of AUTHORS, alternately on each of SUBJECTS."""
    generator = np.random.default_rng(0)
    count = 6 * len(AUTHORS)
    words = [f"{SUBJECTS[index % 2]} the the the the today today".split() for index in range(count)]
    texts = [
        " ".join(generator.choice(choices, 40)) + f" rare{index % 40}." for index, choices in enumerate(words)
    ]
    window.open_texts(texts, metadata={"author": AUTHORS * 6, "desk": ["politics", "sport"] * (count // 2)})
    window.set_selection({"word": "today"})
    return window


def open_tab(window, page_id, tab_id, grouping):
    window.store.update_view(comparison={"group_by": grouping})
    page = window.show_page(page_id)
    window.click_widget((page.tabs if page_id == "corpus" else page.tab_bar).buttons[tab_id])
    window.wait_until_idle()
    return page.topics_tab if page_id == "corpus" else page.get_tab(tab_id)


def list_figure_texts(panel):
    """Return the (text, rectangle) pairs of the 8 cm figure of `panel`."""
    svg = Figure(panel, panel.get_figure(), FigureOptions(width=8), theme.LIGHT).render_svg()
    texts = []
    for group in ElementTree.fromstring(svg).iterfind(".//{*}g[@transform]"):
        transform = QTransform(*map(float, group.get("transform")[len("matrix(") : -1].split(",")))
        for element in group.iterfind("{*}text"):
            if element.text:
                font = QFont(panel.font())
                font.setPixelSize(round(float(element.get("font-size"))))
                rect = QRectF(QFontMetricsF(font).tightBoundingRect(element.text))
                rect.translate(float(element.get("x")), float(element.get("y")))
                texts.append((element.text, transform.mapRect(rect).adjusted(-1.5, 0, 1.5, 0)))
    return texts


def assert_legible(panel, expected_texts):
    texts = list_figure_texts(panel)
    content = " ".join(text for text, _ in texts)
    assert [text for text in expected_texts if text not in content] == []
    assert "…" not in content
    assert [(a, b) for (a, a_rect), (b, b_rect) in combinations(texts, 2) if a_rect.intersects(b_rect)] == []


def test_column_width_figures_have_every_label_whole_and_apart(authors_window):
    window = authors_window
    assert_legible(open_tab(window, "compare", "frequency", "author").panel, AUTHORS)
    assert_legible(open_tab(window, "compare", "meaning", "author").drift_panel, AUTHORS)
    keywords = open_tab(window, "compare", "keywords", "desk")
    assert_legible(keywords.keyness_panel, ["Per million words in politics"])
    assert_legible(keywords.overview_panel, SUBJECTS[0].split())
    topics = open_tab(window, "corpus", "topics", "author")
    assert_legible(topics.table_panel, [word for words in topics.table_panel.result.words for word in words])
    assert_legible(topics.shares_panel, [f"{author} (6)" for author in AUTHORS])


def test_charts_scroll_through_more_groups_than_they_can_label(authors_window):
    window = authors_window
    chart = open_tab(window, "compare", "frequency", "author").panel.chart

    def list_labels():
        return [text for _, text in chart.plotItem.getAxis("left")._tickLevels[0]]

    capacity = len(list_labels())
    assert chart.scroll_bar.isVisible() and list_labels() == AUTHORS[:capacity]
    chart.setFocus()
    window.press_key(Qt.Key.Key_Up)
    window.press_key(Qt.Key.Key_Up)  # from the first row to the last
    assert list_labels() == AUTHORS[-capacity:]
    window.click_widget(chart.viewport(), chart.get_point_position(0, len(AUTHORS) - 2))
    assert AUTHORS[-2] in window.get_panel("passages").note_label.text()

    shares = open_tab(window, "corpus", "topics", "author").shares_panel.share_chart
    shares.grab()
    assert max(group for _, group in shares.segment_rects) < len(AUTHORS) - 1
    shares.scroll_bar.setValue(shares.scroll_bar.maximum())
    shares.grab()
    assert max(group for _, group in shares.segment_rects) == len(AUTHORS) - 1
