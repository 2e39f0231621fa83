"""Random actions, during jobs too, raise no exception and leave no panel with a stale result.

The slow test runs one batch of actions for each seed in the environment variable SEEDS, such as 0:80.
"""

import gc
import os

import pytest
from pretrained_samples import serve_model
from PySide6.QtGui import QDesktopServices
from random_user import RandomUser, assert_results_are_current
from window_explorer import WindowExplorer

from embexplorer.gui.widgets.localisation import apply_language

BATCH_SIZE = 250
SEEDS = range(*map(int, os.environ.get("SEEDS", "0:1").split(":")))


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_random_actions_leave_no_stale_result(window, seed, tmp_path):
    user = RandomUser(window, seed, tmp_path / "work.embx")
    user.open_source()
    for step in range(100):
        user.perform_action()
        if user.random.random() < 0.3:
            window.wait_until_idle()
        if step % 40 == 39:
            window.wait_until_idle()
            assert_results_are_current(window)


def test_undoing_random_filters_and_metadata_edits_restores_start(window, tmp_path):
    texts = [f"cow hay w{index % 7} milk w{index % 5} barn" for index in range(40)]
    window.open_texts(texts, metadata={"n": range(40)})
    start = window.workspace
    user = RandomUser(window, 0, tmp_path / "work.embx")
    visited_states = set()
    for _ in range(66):
        actions = [user.edit_documents, user.run_command, user.click_widget, user.train_model]
        user.random.choices(actions, [10, 4, 3, 1])[0]()
        if user.random.random() < 0.6:
            window.wait_until_idle()
        visited_states.add((window.workspace.opened is start.opened, bool(window.workspace.document_filter)))
    window.wait_until_idle()
    assert (False, True) in visited_states  # the metadata was edited under a filter
    assert_results_are_current(window)
    while window.store.undo_label:
        window.store.undo()
    window.wait_until_idle()
    for name in ("opened", "source", "document_filter", "models", "active_model", "method"):
        assert getattr(window.workspace, name) == getattr(start, name), name


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_random_actions_on_every_page_menu_and_dialog(window, seed, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    request.addfinalizer(lambda: apply_language("en"))
    explorer = WindowExplorer(window, seed, tmp_path)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    with serve_model(tmp_path, monkeypatch):  # every download goes to this loopback server
        explorer.open_source()
        for step in range(BATCH_SIZE):
            explorer.perform_action()
            if explorer.random.random() < 0.6:
                explorer.wait_or_cancel()
            if step % 10 == 9:
                gc.collect(1)  # as the program's timer does
            if step % 50 == 49:
                explorer.wait_or_cancel()
                assert_results_are_current(window)
