"""The offer of pretrained vectors for a user's corpus that is too small to train on."""

from pretrained_samples import serve_model
from PySide6.QtWidgets import QLabel, QToolButton
from samples import generate_topic_texts


def test_small_file_is_offered_pretrained_vectors(window, tmp_path, monkeypatch):
    offer = window.get_panel("neighbours").small_corpus_offer
    window.open_texts(generate_topic_texts())
    assert not offer.isVisible()
    path = tmp_path / "answers.txt"
    path.write_text("\n\n".join(generate_topic_texts()), encoding="utf-8")
    with serve_model(tmp_path, monkeypatch) as server:
        window.open_paths(path)
        assert offer.isVisible() and "unreliable" in offer.findChild(QLabel).text() and not server.requests
        window.click_widget(offer.findChildren(QToolButton)[-1])
        assert window.workspace.active_model.reference is not None and not offer.isVisible()
