"""Switching the window's language, and typing with an input method."""

import threading

import pytest
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QLineEdit, QPlainTextEdit

from embexplorer.core.messages import get_language
from embexplorer.gui import system
from embexplorer.gui.app import WindowOwner, wait_until_idle
from embexplorer.gui.widgets.localisation import apply_language, get_preferred_language


@pytest.fixture
def owner(window):
    """The owner of a window over a small corpus. English is restored afterwards."""
    window.open_texts(["貓 喝 牛奶。狗 喝 水。", "貓 吃 魚。狗 吃 肉。"])
    owner = WindowOwner(window.main_window)
    yield owner
    window.main_window = owner.window
    apply_language("en")


def select_language(owner, title):
    (action,) = [
        action for action in owner.window.language_controller.menu.actions() if title in action.text()
    ]
    action.trigger()


def get_first_menu_title(owner):
    return owner.window.menuBar().actions()[0].text()


def test_switch_keeps_the_workspace_and_is_remembered(window, owner, qtbot):
    window.search_text("狗")
    workspace = window.workspace
    select_language(owner, "繁體中文 (model-written)")
    qtbot.waitUntil(lambda: get_first_menu_title(owner) == "檔案(&F)")
    assert window.workspace is workspace and owner.window.isVisible()
    wait_until_idle(window.services)
    panels = owner.window.workbench.panels
    assert all(panels[panel_id].has_result for panel_id in ("matrix", "map", "neighbours"))
    assert get_preferred_language(window.services.preferences) == "zh_TW"
    button_box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert button_box.buttons()[0].text().startswith("取消")
    select_language(owner, "跟隨系統")
    qtbot.waitUntil(lambda: get_first_menu_title(owner) == "&File")
    assert window.workspace is workspace


def test_switch_waits_for_a_running_task(window, owner, qtbot):
    release = threading.Event()
    results = []
    window.tasks.run(release.wait, results.append)
    select_language(owner, "繁體中文")
    QApplication.processEvents()
    language = get_language()
    release.set()
    qtbot.waitUntil(lambda: get_first_menu_title(owner) == "檔案(&F)")
    assert (language, results) == ("en", [True])


def send_composition(editor, preedit_text="", commit_text=""):
    event = QInputMethodEvent(preedit_text, [])
    event.setCommitString(commit_text)
    QApplication.sendEvent(editor, event)


def get_text(editor):
    return editor.text() if isinstance(editor, QLineEdit) else editor.toPlainText()


def test_text_boxes_ignore_preedit_text_and_accept_committed_text(window):
    window.open_texts(["貓 喝 牛奶。狗 喝 水。", "貓 吃 魚。狗 吃 肉。"])
    window.update_view(layout={"is_dock_open": True})
    for page_id in ("corpus", "compare", "explore"):
        window.show_page(page_id)
    for action_id in ("lessons.add_step", "file.type_text"):
        window.trigger_action(action_id)
    editors = [
        editor
        for editor_class in (QLineEdit, QPlainTextEdit)
        for editor in window.main_window.findChildren(editor_class)
        if editor.isEnabled() and not editor.isReadOnly() and not editor.parent().inherits("QAbstractSpinBox")
    ]
    assert len(editors) > 20
    for editor in editors:
        if isinstance(editor, QLineEdit):
            editor.deselect()  # composition replaces a selection, as typing does
        state = window.state
        text = get_text(editor)
        for preedit_text in ("ㄍ", "ㄍㄡ"):
            send_composition(editor, preedit_text)
        assert (get_text(editor), window.state) == (text, state), editor.accessibleName()
        send_composition(editor, commit_text="狗")
        assert get_text(editor).replace("狗", "") == text.replace("狗", ""), editor.accessibleName()
        assert get_text(editor).count("狗") == text.count("狗") + 1, editor.accessibleName()


@pytest.mark.parametrize(
    ("environment", "expected_module", "uses_portal"),
    [
        ({"QT_IM_MODULE": "fcitx"}, "ibus", True),
        ({"XMODIFIERS": "@im=fcitx"}, "ibus", True),
        ({"XMODIFIERS": "@im=ibus"}, "ibus", False),
        ({"XMODIFIERS": "@im=fcitx", "WAYLAND_DISPLAY": "wayland-0"}, None, False),
        ({"XMODIFIERS": "@im=fcitx", "QT_IM_MODULE": "compose"}, "compose", False),
        ({}, None, False),
    ],
)
def test_fcitx_uses_the_ibus_plugin(environment, expected_module, uses_portal):
    system.configure_input_method(environment)
    assert environment.get("QT_IM_MODULE") == expected_module
    assert ("IBUS_USE_PORTAL" in environment) == uses_portal
