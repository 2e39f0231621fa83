"""The training board: word2vec one example at a time, with its predictions and the vectors that move."""

from embexplorer.core.messages import Message, translate
from embexplorer.gui.lessons.board import Board, quote_words
from embexplorer.gui.lessons.update_plot import UpdatePlot
from embexplorer.gui.widgets.editors import TabEditor
from embexplorer.gui.widgets.layouts import create_column
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.lessons.word2vec_stepper import Update, Word2VecStepper
from embexplorer.storage.tables import Table
from embexplorer.vectors.methods.word2vec import CBOW, SkipGram
from embexplorer.workspace.workspace import Workspace

_METHOD_CLASSES = {method_class.name: method_class for method_class in (SkipGram, CBOW)}
_STEPS_PER_FRAME = 7
_HEADINGS = (Message("Word"), Message("Should be"), Message("Prediction"), Message("After the update"))
_PROBABILITY_COLUMNS = (2, 3)


class TrainingBoard(Board):
    """Each step updates the weights for one skip-gram or CBOW example."""

    frame_interval_ms = 60

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._method = workspace.method
        self.method_tabs = TabEditor(
            {name: method_class.title for name, method_class in _METHOD_CLASSES.items()},
            {name: method_class.summary for name, method_class in _METHOD_CLASSES.items()},
        )
        self.method_tabs.edited.connect(self._set_method)
        self.prediction_table = ResultTable(Message("Predictions"))
        self._update_plot = UpdatePlot()
        left_column = create_column((self.token_view, 5), self.caption_label, (self.prediction_table, 4))
        self.set_content(left_column, self._update_plot, self.method_tabs)

    def initialise_state(self) -> None:
        """Create a stepper with newly initialised weights."""
        self.method_tabs.set_value(self._method.name)
        self.stepper = Word2VecStepper(self.corpus, self._method.replace(window=self.window_size))

    def advance_frame(self) -> None:
        """Train on _STEPS_PER_FRAME examples, and display the last."""
        for _ in range(_STEPS_PER_FRAME - 1):
            self.stepper.run_step()
        self.advance_step()

    def advance_step(self) -> None:
        """Train on the next example, and display it."""
        text = self.stepper.text
        update = self.stepper.run_step()
        self.token_view.set_window(text, update.window, (*update.input_positions, update.target_position))
        self._update_plot.set_update(text, update)
        inputs = quote_words(text, update.input_positions)
        caption = Message(
            "Example {number:,}: {inputs} predicts “{target}”",
            number=self.stepper.step_count,
            inputs=Message("the mean of {words}", words=inputs)
            if len(update.input_positions) > 1
            else inputs,
            target=text.get_word(update.target_position),
        )
        self.caption_label.setText(translate(caption))
        self._show_predictions(update)

    def _show_predictions(self, update: Update) -> None:
        """List the predictions of `update`: first for the true word, then for the negative samples."""
        words = self.stepper.text.vocabulary.words
        rows = []
        for index, prediction in enumerate(update.predictions):
            label = Message("1 (true word)") if index == 0 else Message("0 (negative)")
            rows.append((words[prediction.word], label, prediction.before, prediction.after))
        self.prediction_table.set_table(
            Table(_HEADINGS, rows),
            formats=dict.fromkeys(_PROBABILITY_COLUMNS, ".2f"),
            bar_limits=dict.fromkeys(_PROBABILITY_COLUMNS, 1),
        )

    def _set_method(self, method_id: str) -> None:
        """Restart with the method `method_id`, and the same settings."""
        self._method = _METHOD_CLASSES[method_id].from_values(self._method.get_values())
        self.restart_animation()
