"""The offer of pretrained vectors, their dialog, and the panels that use them."""

import shutil

import pytest
from panel_drivers import NeighboursDriver
from pretrained_samples import MODEL_NAME, serve_model
from PySide6.QtWidgets import QToolButton
from samples import generate_topic_texts

import embexplorer as ee


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serve_model(tmp_path, monkeypatch) as server:
        yield server


@pytest.fixture
def neighbours(window):
    window.open_texts(generate_topic_texts())
    return NeighboursDriver(window)


def get_offer(neighbours):
    return neighbours.panel.overlay.remedy.findChildren(QToolButton)[-1]


def get_dialog(window):
    return window.main_window.pretrained_controller.dialog


def test_unknown_word_offers_a_download_in_one_click(hub, window, neighbours):
    neighbours.enter_word("cat")
    assert get_offer(neighbours).text().startswith("Download") and not hub.requests
    window.click_widget(get_offer(neighbours))
    assert neighbours.word_rows[0][0] == "kitten" and not get_dialog(window).isVisible()
    neighbours.enter_word("catlike")
    assert "cat + ##like" in neighbours.panel.note_label.text()
    scene = window.get_panel("map").result.scene
    assert scene.vectors.vocabulary.words[scene.selected_ids[0]] == "catlike"
    window.choose_value(neighbours.get_editor("metric"), "euclidean")
    assert neighbours.panel.word_table.table.columns[1] == "Distance"
    neighbours.click_word_cell(0, 1)
    assert window.get_panel("explain").result.explanation.value == pytest.approx(
        neighbours.word_rows[0][1], rel=1e-4
    )


def test_failed_download_keeps_the_workspace_and_can_be_repeated(hub, window, neighbours):
    models = window.workspace.models
    hub.status = 404
    window.trigger_action("model.pretrained")
    dialog = get_dialog(window)
    window.click_widget(dialog.model_buttons[MODEL_NAME])
    assert "404" in dialog.error_label.text() and window.workspace.models == models
    hub.status = 200
    window.click_widget(dialog.model_buttons[MODEL_NAME])
    assert window.workspace.active_model.name == MODEL_NAME


def test_project_opens_without_its_model_and_offers_it(hub, window, tmp_path):
    ee.download_model(MODEL_NAME)
    ee.save(tmp_path / "a.embx", ee.load(f"pretrained:{MODEL_NAME}"))
    shutil.rmtree(hub.model.directory)
    window.open_paths(tmp_path / "a.embx")
    dialog = get_dialog(window)
    assert dialog.isVisible() and MODEL_NAME in dialog.error_label.text()
    window.click_widget(dialog.model_buttons[MODEL_NAME])
    assert window.workspace.active_model.name == MODEL_NAME and not window.workspace.missing_models


@pytest.mark.parametrize(("mode", "option"), [("analogy", "analogy"), ("odd", "word_list")])
def test_placeholder_is_a_valid_query(window, neighbours, mode, option):
    window.update_view(neighbours={"mode": mode})
    neighbours.enter_option(option, neighbours.get_editor(option).placeholderText())
    assert neighbours.panel.has_result and neighbours.word_rows
