"""Right-to-left text is laid out from the right."""

import pytest
from PySide6.QtGui import QTextDocument

import embexplorer as ee
from embexplorer.gui.panels.passage_list import PassageList
from embexplorer.gui.plotting.token_chain import TokenChain
from embexplorer.gui.widgets.formula import typeset_formula, typeset_label
from embexplorer.gui.widgets.text_metrics import TextStyle
from embexplorer.queries.passages import PassagesQuery
from embexplorer.workspace.workspace import Workspace

SENTENCES = [("the cat sleeps", False), ("החתול ישן בבית", True), ("القط ينام هنا", True)]


@pytest.mark.parametrize(("text", "is_mirrored"), SENTENCES)
def test_token_cards_follow_the_text_direction(qtbot, text, is_mirrored):
    chain = TokenChain()
    qtbot.addWidget(chain)
    chain.resize(900, 200)
    chain.set_score(ee.NGram(order=2).fit(ee.Corpus.from_texts(text)).score(text), None, "")
    positions = [chain.get_token_position(position).x() for position in range(4)]
    assert positions == sorted(positions, reverse=is_mirrored)
    assert all(0 < x < chain.width() for x in positions)


@pytest.mark.parametrize(("text", "is_mirrored"), SENTENCES)
def test_passage_segments_follow_the_text_direction(qtbot, monkeypatch, text, is_mirrored):
    words = text.split()
    workspace = Workspace.from_source(ee.Corpus.from_texts(text)).update_view(selection={"word": words[1]})
    passage_list = PassageList()
    qtbot.addWidget(passage_list)
    passage_list.set_result(PassagesQuery.from_workspace(workspace, None).run())
    positions = {}
    monkeypatch.setattr(
        TextStyle, "draw_text", lambda _style, _painter, x, _y, text, _colour: positions.update({text: x})
    )
    passage_list.grab()
    word_positions = [next(x for segment, x in positions.items() if word in segment) for word in words]
    assert word_positions == sorted(set(word_positions), reverse=is_mirrored)


@pytest.mark.parametrize("words", [("חתול", "כלב"), ("قط", "كلب")])
def test_formula_keeps_the_order_of_right_to_left_operands(qapp, words):
    first, second = words
    operands = [typeset_label(f"P({first}, {second})"), "0.5", typeset_label(f"c({first} {second})")]
    document = QTextDocument()
    document.setHtml(typeset_formula("{0} * {1} - {2}", operands, 12))
    document.setTextWidth(900)
    assert document.size().isValid()  # lays out the text
    text = document.toPlainText()
    line = document.firstBlock().layout().lineAt(0)
    # An n-gram is one phrase, so its second word is on the left.
    offsets = [
        text.index(first),
        text.index(second),
        text.index("0.5"),
        text.rindex(second),
        text.rindex(first),
    ]
    positions = [line.cursorToX(offset + 1)[0] for offset in offsets]
    assert positions == sorted(positions)
