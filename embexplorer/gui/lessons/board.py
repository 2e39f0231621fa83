"""The base class of the boards: an editable short text, and the buttons that step through it."""

from collections.abc import Iterable
from typing import ClassVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, join_messages, translate
from embexplorer.core.settings import get_spec
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.lessons.token_view import TokenView
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import NumberEditor, TextEditor, describe_editor
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import create_row, set_column_layout
from embexplorer.lessons.board_text import BoardText
from embexplorer.vectors.methods.counts import Counts
from embexplorer.workspace.workspace import Workspace


class Board(QFrame):
    """Animates an algorithm in place of the panels. It starts from `workspace`, and never changes that.

    A subclass defines `initialise_state` and `advance_step`, and calls `set_content` when it is constructed.
    """

    frame_interval_ms: ClassVar[int]  # between frames, while the board runs

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.corpus = workspace.require_corpus(Message("A board"))
        self.window_size = workspace.get_matrix_inputs().settings.window

        text = BoardText.from_corpus(self.corpus)
        sentences = (" ".join(map(text.get_word, positions)) for positions in text.sentences)
        self.text_editor = describe_widget(
            TextEditor(Message("Sentences, with / between them")),
            Message("Text"),
            Message("Type a few short sentences, with / between them, and press Enter."),
        )
        self.text_editor.set_value(" / ".join(sentences))
        self.text_editor.edited.connect(self._set_text)

        window_spec = get_spec(Counts, "window")
        self._window_editor = describe_editor(NumberEditor(window_spec), window_spec)
        self._window_editor.set_value(self.window_size)
        self._window_editor.edited.connect(self._set_window_size)

        self.step_button = create_button(
            Message("Step"), Message("Advance one step (Space)."), self._on_step_clicked, "primary"
        )
        self.run_button = create_button(Message("Run"), Message("Keep stepping, or pause."), self._sync_timer)
        self.run_button.setCheckable(True)
        self._restart_button = create_button(
            Message("Restart"), Message("Go back to the beginning."), self.restart_animation
        )
        self.token_view = TokenView()
        self.caption_label = create_label(wrap=True)
        self.caption_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._timer = QTimer(self, interval=self.frame_interval_ms)
        self._timer.timeout.connect(self.advance_frame)

    def initialise_state(self) -> None:
        """Prepare the algorithm for `corpus` and `window_size`, before its first step."""
        raise NotImplementedError

    def advance_step(self) -> None:
        """Run one step of the algorithm, and display it."""
        raise NotImplementedError

    def advance_frame(self) -> None:
        """Run the steps of one animation frame (by default one), and display the last."""
        self.advance_step()

    def set_content(self, left: QWidget, right: QWidget, *extra_controls: QWidget) -> None:
        """Lay out `left` and `right` below the buttons and `extra_controls`, and display the first step."""
        control_row = create_row(
            self.step_button,
            self.run_button,
            self._restart_button,
            *extra_controls,
            create_label(Message("Window")),
            self._window_editor,
            (self.text_editor, 1),
            spacing=8,
        )
        set_column_layout(self, control_row, (create_row((left, 1), (right, 1), spacing=16), 1), margin=10)
        for half in (left, right):
            half.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.restart_animation()

    def restart_animation(self) -> None:
        """Pause, and display the first step."""
        self.pause_animation()
        self.initialise_state()
        self.advance_step()

    def pause_animation(self) -> None:
        """Stop advancing automatically."""
        self.run_button.setChecked(False)
        self._sync_timer()

    def _on_step_clicked(self) -> None:
        self.pause_animation()
        self.advance_step()

    def _sync_timer(self) -> None:
        """Run the timer while the Run button is checked."""
        if self.run_button.isChecked():
            self._timer.start()
        else:
            self._timer.stop()

    def _set_window_size(self, window_size: int) -> None:
        self.window_size = window_size
        self.restart_animation()

    def _set_text(self, text: str) -> None:
        """Restart on `text`, whose sentences are separated by /, or show why a board cannot use it."""
        try:
            corpus = Corpus.from_texts(text.split("/"), **self.corpus.reading.get_values())
            BoardText.from_corpus(corpus)
        except UserError as error:
            self.pause_animation()
            self.caption_label.setText(translate(error.message))
            return
        self.corpus = corpus
        self.restart_animation()
        self.step_button.setFocus()


def quote_words(text: BoardText, positions: Iterable[int]) -> Message:
    """Return the words at `positions` of `text`, each in quotation marks, separated by commas."""
    return join_messages((Message("“{word}”", word=text.get_word(position)) for position in positions), ", ")
