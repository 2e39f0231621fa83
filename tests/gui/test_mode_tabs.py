"""Mode tabs in a narrow panel, and the text that the Sentence panel exports."""

import pytest
from panel_drivers import SentenceDriver
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from embexplorer.gui.plotting.subfigures import iter_subfigures
from embexplorer.gui.widgets.mode_tabs import ModeTabs
from embexplorer.queries.methods_text import compose_methods_text


@pytest.mark.parametrize("enlarged", ["", "sentence", "sentence explain"])
def test_no_tab_is_clipped_in_presentation_mode(window, enlarged):
    window.open_example("john")
    window.press_key(Qt.Key.Key_F5)
    window.main_window.setFixedSize(1280, 720)
    window.update_view(layout={"enlarged": enlarged})
    for mode in ("score", "perplexity", "subwords"):
        SentenceDriver(window).choose_mode(mode)
        QApplication.processEvents()
        assert window.workspace.view.sentence.mode == mode
        for tabs in window.main_window.findChildren(ModeTabs):
            for button in (*tabs.buttons.values(), tabs.more_button):
                assert not button.isVisible() or button.width() >= button.sizeHint().width(), button.text()


def test_generate_figure_omits_commands_and_methods_omit_raw_settings(window):
    window.open_example("john")
    SentenceDriver(window).choose_mode("generate")
    panel = window.get_panel("sentence")
    assert "[score]" in panel.marked_text.toPlainText()
    figure_text = next(iter_subfigures(panel.marked_text))._create_document().toPlainText()
    assert "read" in figure_text.lower() and "[" not in figure_text
    methods_text = compose_methods_text(panel.result, window.workspace)
    assert "The text was split into words." in methods_text and "Token rules" not in methods_text
