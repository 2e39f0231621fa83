"""The editors' handling of keyboard shortcuts."""

import pytest
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest

from embexplorer.core.settings import get_spec
from embexplorer.gui.widgets.editors import create_editor
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.workspace.options.sentence import SentenceOptions


@pytest.mark.parametrize("setting_name", ["text", "seed"])
def test_undo_shortcut_reverts_typing_before_triggering_window_action(qtbot, setting_name):
    editor = create_editor(get_spec(SentenceOptions, setting_name))
    parent = create_row(editor)
    qtbot.addWidget(parent)
    undo_action = QAction(parent, shortcut=QKeySequence.StandardKey.Undo)
    parent.addAction(undo_action)
    triggers = []
    undo_action.triggered.connect(lambda: triggers.append(True))
    with qtbot.waitActive(parent):
        parent.show()
        parent.activateWindow()
    editor.setFocus()
    QTest.keyClicks(editor, "42")
    QTest.keySequence(editor, QKeySequence.StandardKey.Undo)
    assert (editor.text(), len(triggers)) == ("", 0)
    QTest.keySequence(editor, QKeySequence.StandardKey.Undo)
    assert len(triggers) == 1
