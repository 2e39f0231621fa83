"""In a pseudo-locale without Latin letters, any Latin word on the screen is untranslated text."""

import gettext
import html
import random
import re
import string
from pprint import pformat

import pytest
from dialogs import answer_question, find_visible_dialog
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QTextBrowser,
    QWidget,
)

from embexplorer.core import messages
from embexplorer.core.settings import get_specs
from embexplorer.gui.dialogs.encoding_dialog import EncodingDialog
from embexplorer.gui.pages.filter_bar import FilterBar
from embexplorer.language.transformer.method import Transformer
from embexplorer.vectors.methods.word2vec import SkipGram
from embexplorer.workspace.methods import METHODS

PSEUDO_LETTERS = str.maketrans(string.ascii_letters, "".join(map(chr, range(0x410, 0x410 + 52))))
TEXT_PROPERTIES = (
    "text",
    "title",
    "toolTip",
    "statusTip",
    "placeholderText",
    "windowTitle",
    "accessibleName",
    "accessibleDescription",
    "specialValueText",
)
# Names of programs, publishers, keys and encodings, and mathematical notation.
ALLOWED_NAMES = re.compile(
    r"embexplorer( \S+)?|English|Word2vec|[Nn]-gram|potion\S+|(distil)?gpt2|Apache|Hugging Face|Minish Lab"
    r"|OpenAI|(Alt|Ctrl)\+\S+|\b(utf|iso|euc|mac|windows|koi8|big5)\S*|\b(cos|log|exp|max|count|unk|idf)(?![a-z])"
)
DIALOG_ACTIONS = (
    "help.about",
    "file.type_text",
    "file.edit_counts",
    "file.preview",
    "file.export_copy",
    "model.rename",
    "model.pretrained",
)
TOPICS = ("貓 狗 馬 牛 羊 雞 鴨 魚 鳥 虎", "車 船 橋 路 港 站 票 輪 鐵 油")


class PseudoCatalogue(gettext.NullTranslations):
    """Replaces the Latin letters of each template, except in its placeholders."""

    def gettext(self, message):
        parts = re.split(r"(\{[^{}]*\})", message)
        return "".join(part if part.startswith("{") else part.translate(PSEUDO_LETTERS) for part in parts)

    def info(self):
        return {"language": "zh_TW"}  # selects the translated lessons

    def ngettext(self, msgid1, msgid2, n):
        return self.gettext(msgid2)


class TextCollector:
    """Operates `window`, and records each Latin word that it shows, with the text that contains it."""

    def __init__(self, window):
        self.window = window
        self.untranslated = {}
        self.text_count = 0

    def add_text(self, text):
        if isinstance(text, str):
            self.text_count += 1
            plain_text = html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", text))
            for word in re.findall("[A-Za-z][a-z]{2,}", ALLOWED_NAMES.sub("", plain_text)):
                self.untranslated.setdefault(word, plain_text[:100])

    def collect_texts(self, root):
        """Paint `root`, and read the properties, items and actions of its widgets."""
        self.window.wait_until_idle()
        root.grab()
        for widget in [root, *root.findChildren(QWidget)]:
            if not (widget.isVisible() or isinstance(widget, QMenu)) or is_standard_widget(widget):
                continue
            if isinstance(widget, QMenu):
                widget.aboutToShow.emit()
            for item in [widget, *widget.actions()]:
                for name in TEXT_PROPERTIES:
                    if not (name == "text" and isinstance(item, QLineEdit)):
                        self.add_text(item.property(name))
            if isinstance(widget, QTextBrowser):
                self.add_text(widget.toPlainText())
            if isinstance(widget, QAbstractItemView | QComboBox) and widget.model():
                self._collect_items(widget.model())

    def _collect_items(self, model):
        for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            for column in range(20):
                if model.hasIndex(0, column):
                    self.add_text(model.headerData(column, Qt.Orientation.Horizontal, role))
                for row in range(20):
                    if model.hasIndex(row, column):
                        self.add_text(model.index(row, column).data(role))

    def visit_modes(self, root, visited):
        """Collect the texts of `root` in each mode that its checkable buttons and check boxes reach."""
        self.collect_texts(root)
        buttons = [
            button
            for button in root.findChildren(QAbstractButton)
            if button.isVisible() and button.isCheckable() and button not in visited
        ]
        visited = visited | set(buttons)
        for button in buttons:
            if button.isVisible():
                button.click()
                self.window.wait_until_idle()
                self.visit_modes(root, visited)
                if isinstance(button, QCheckBox):
                    button.click()


def is_standard_widget(widget):
    """Return whether Qt supplies the text of `widget`, from its own catalogue."""
    parent = widget.parent()
    return parent is not None and any(map(parent.inherits, ("QDialogButtonBox", "QTabBar")))


@pytest.fixture
def collector(window, monkeypatch):
    """A TextCollector over a window in the pseudo-locale, with a corpus that has no Latin letters."""
    collector = TextCollector(window)
    draw_text = QPainter.drawText

    def record_text(painter, *arguments):
        for argument in arguments:
            collector.add_text(argument)
        return draw_text(painter, *arguments)

    messages.set_catalogue(PseudoCatalogue())
    window.rebuild_window()
    monkeypatch.setattr(QPainter, "drawText", record_text)
    generator = random.Random(0)
    texts = [
        "".join(" ".join(generator.choices(topic.split(), k=8)) + "。" for topic in TOPICS * 4)
        for _ in range(24)
    ]
    metadata = {"年": [str(1990 + index) for index in range(24)], "作者": ["甲", "乙"] * 12}
    names = [f"文{index}" for index in range(24)]
    window.open_texts(texts, names=names, metadata=metadata, name="範例")
    window.search_text("貓")
    window.update_view(layout={"is_dock_open": True})
    yield collector
    messages.set_catalogue(None)


def test_main_window_shows_no_untranslated_text(collector):
    collector.collect_texts(collector.window.main_window)
    assert not collector.untranslated, pformat(collector.untranslated, width=250)
    collector.window.sidebar.setToolTip("Untranslated")
    collector.collect_texts(collector.window.sidebar)
    assert list(collector.untranslated) == ["Untranslated"]


@pytest.mark.slow
def test_panels_show_no_untranslated_text(collector):
    window = collector.window
    for panel_id, panel in window.panels.items():
        window.update_view(layout={"enlarged": panel_id})
        collector.visit_modes(panel, set())
    assert not collector.untranslated, pformat(collector.untranslated, width=250)


@pytest.mark.slow
@pytest.mark.parametrize(
    "method", [SkipGram(epochs=1), Transformer(epochs=1)], ids=lambda method: method.name
)
def test_sentence_modes_show_no_untranslated_text(collector, method):
    window = collector.window
    window.train_model(method)
    (spec,) = [spec for spec in get_specs(type(window.view.sentence)) if spec.name == "mode"]
    for mode in spec.choices:
        window.update_view(sentence={"mode": mode})
        collector.collect_texts(window.main_window)
    assert not collector.untranslated, pformat(collector.untranslated, width=250)


@pytest.mark.slow
@pytest.mark.parametrize("page_id", ["corpus", "compare"])
def test_page_shows_no_untranslated_text(collector, page_id):
    collector.window.show_page(page_id)
    collector.visit_modes(collector.window.get_page(page_id), set())
    collector.collect_texts(collector.window.main_window)
    assert not collector.untranslated, pformat(collector.untranslated, width=250)


@pytest.mark.slow
def test_menus_sidebar_and_dialogs_show_no_untranslated_text(collector):
    window = collector.window
    collector.collect_texts(window.main_window)
    for method in METHODS:
        window.choose_method(method)
        collector.collect_texts(window.sidebar)
    for action_id in DIALOG_ACTIONS:
        window.trigger_action(action_id)
        visit_open_dialog(collector)
    window.trigger_action("lessons.add_step")
    collector.collect_texts(window.main_window)
    assert collector.text_count > 1000
    assert not collector.untranslated, pformat(collector.untranslated, width=250)


def visit_open_dialog(collector):
    """Collect the texts of the one visible dialog in each of its modes, and close it."""
    (dialog,) = [
        widget
        for widget in QApplication.topLevelWidgets()
        if isinstance(widget, QDialog) and widget.isVisible()
    ]
    collector.visit_modes(dialog, set())
    dialog.reject()


@pytest.mark.slow
@pytest.mark.parametrize("panel_id", ["matrix", "map", "sentence"])
def test_figure_dialog_shows_no_untranslated_text(collector, panel_id):
    window = collector.window
    window.click_widget(window.get_panel(panel_id).export_button)
    collector.collect_texts(window.export_menu)
    window.choose_menu_item(window.export_menu, "Export figure".translate(PSEUDO_LETTERS))
    visit_open_dialog(collector)
    assert not collector.untranslated, pformat(collector.untranslated, width=250)


@pytest.mark.slow
def test_filter_encoding_and_confirmation_dialogs_show_no_untranslated_text(collector, tmp_path):
    window = collector.window
    window.click_widget(window.main_window.findChild(FilterBar).add_link)
    visit_open_dialog(collector)
    window.request_close()
    visit_open_dialog(collector)
    path = tmp_path / "損壞"
    path.write_bytes(("貓在睡覺。" * 50).encode() + b"\xff" + ("狗在喝水。" * 50).encode())
    window.open_sources(path)
    answer_question(window, QMessageBox.StandardButton.Discard)
    assert find_visible_dialog(window, EncodingDialog)
    visit_open_dialog(collector)
    assert not collector.untranslated, pformat(collector.untranslated, width=250)
