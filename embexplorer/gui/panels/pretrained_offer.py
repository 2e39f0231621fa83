"""The link that offers pretrained vectors where the corpus's own are lacking."""

from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from embexplorer.core.messages import Message, translate
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.factories import create_label, create_link
from embexplorer.gui.widgets.layouts import set_row_layout
from embexplorer.storage.pretrained.catalogue import suggest_vector_model
from embexplorer.workspace.examples import EXAMPLE_PREFIX

_MIN_USEFUL_TOKEN_COUNT = 100_000


def describe_small_corpus(state: State) -> Message | None:
    """Return a caution if the active model was trained on too little text from the user's own files.

    Examples, typed text and lessons are small on purpose.
    """
    workspace = state.workspace
    model = workspace.active_model
    corpus = workspace.opened_corpus
    has_files = any(not item.startswith(EXAMPLE_PREFIX) for item in workspace.origin)
    if model is None or model.is_imported or corpus is None or not has_files or state.is_in_lesson:
        return None
    token_count = (model.part or corpus).token_count
    if token_count >= _MIN_USEFUL_TOKEN_COUNT:
        return None
    return Message("Vectors from so little text (tokens: {count:,}) are unreliable.", count=token_count)


class SmallCorpusOffer(QWidget):
    """A caution and a link to pretrained vectors, which are visible while the corpus is too small."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._label = create_label(role="muted", wrap=True)
        self._link: QToolButton | None = None
        self._layout = set_row_layout(self, (self._label, 1))
        self.hide()

    def update_offer(self) -> None:
        """Show or hide the offer, according to the store's state."""
        caution = describe_small_corpus(self._services.store.state)
        self.setVisible(caution is not None)
        if caution is None:
            return
        self._label.setText(translate(caution))
        if self._link is not None:  # the suggested model, or whether it is downloaded, may have changed
            self._link.hide()
            self._link.deleteLater()
        self._link = create_pretrained_offer(self._services, "")
        if self._link is not None:
            self._layout.addWidget(self._link)


def create_pretrained_offer(services: Services, typed_text: str) -> QToolButton | None:
    """Return a link that adds a model suited to the corpus and `typed_text`; None if that is active."""
    workspace = services.store.workspace
    if workspace.opened is None:
        model = suggest_vector_model(None, typed_text)
    else:
        # A small corpus has no detected language, but its most frequent word shows its script.
        vocabulary = workspace.opened.vocabulary
        model = suggest_vector_model(vocabulary.language, "".join([typed_text, *vocabulary.words[:1]]))
    reference = workspace.active_model.reference if workspace.active_model else None
    if reference is not None and (reference.name == model.name or typed_text.isascii()):
        return None
    if model.is_downloaded:
        text = Message("Use pretrained vectors")
        tooltip = Message("Switch to {name}, which has a vector for any word.", name=model.name)
    else:
        text = Message("Download pretrained vectors ({size:,} MB)", size=model.megabytes)
        tooltip = Message(
            "Fetch {name} from huggingface.co, and switch to it. It has a vector for any word.",
            name=model.name,
        )
    return create_link(text, tooltip, partial(services.requests.use_pretrained.emit, model.name))
