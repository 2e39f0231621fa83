"""The counting board: a context window slides along a short text, and the count matrix fills in."""

import numpy as np

from embexplorer.core.messages import Message, PluralMessage, join_messages, translate
from embexplorer.gui.lessons.board import Board, quote_words
from embexplorer.gui.plotting.heatmap import Heatmap
from embexplorer.gui.widgets.layouts import create_column
from embexplorer.lessons.board_text import BoardText, ContextWindow
from embexplorer.queries.grid import Grid
from embexplorer.workspace.workspace import Workspace


class CountingBoard(Board):
    """Each step counts the co-occurrences in the context window around one token."""

    frame_interval_ms = 900

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.heatmap = Heatmap()
        self.set_content(create_column((self.token_view, 3), (self.caption_label, 1)), self.heatmap)

    def initialise_state(self) -> None:
        """List the context windows of the text, with none counted yet."""
        self._text = BoardText.from_corpus(self.corpus)
        self._windows = self._text.list_windows(self.window_size)
        self._max_count = self._text.count_cooccurrences(self._windows).max()
        self._counted_window_count = 0

    def advance_step(self) -> None:
        """Count the next window, or start again after the last. The animation pauses on the last."""
        self._counted_window_count = self._counted_window_count % len(self._windows) + 1
        counted_windows = self._windows[: self._counted_window_count]
        window = counted_windows[-1]
        counts = self._text.count_cooccurrences(counted_windows)
        words = self._text.vocabulary.words
        values = np.where(counts > 0, counts, -np.inf)  # the heatmap's value for an unseen pair
        grid = Grid(words, words, values, Message("Count"), Message("contexts"), self._max_count)
        self.heatmap.set_grid(grid, (self._text.ids[window.centre], None))
        self.token_view.set_window(self._text, window, window.contexts)

        sentences = [self._describe_window(window)]
        if len(counted_windows) == len(self._windows):
            sentences.append(Message("That is the whole text."))
            self.pause_animation()
        self.caption_label.setText(translate(join_messages(sentences)))

    def _describe_window(self, window: ContextWindow) -> Message:
        word = self._text.get_word(window.centre)
        if not window.contexts:
            return Message("The row of “{word}” gains nothing.", word=word)
        return PluralMessage(
            "The row of “{word}” gains one for {contexts}.",
            "The row of “{word}” gains one for each of {contexts}.",
            len(window.contexts),
            word=word,
            contexts=quote_words(self._text, window.contexts),
        )
