"""The lesson card above the panels: the step's text, exercise and answer, and the navigation buttons."""

import html
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal, SignalInstance
from PySide6.QtWidgets import QFrame, QLabel, QMenu

from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.lessons.markup import render_emphasis, render_link
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.elided_label import ElidedLabel
from embexplorer.gui.widgets.factories import create_button, create_label, create_link
from embexplorer.gui.widgets.layouts import create_row, make_shrinkable, set_column_layout
from embexplorer.gui.widgets.menus import clear_menu, escape_mnemonics, show_menu_below
from embexplorer.lessons.lesson import Lesson
from embexplorer.lessons.template import Segment

_NOTE_FONT_SCALE = 0.8
_HIDDEN_VALUE = "[\u00a0?\u00a0]"
_ANSWER_LINK = "answer"
_NEXT_STEP = Message("Next step").replace_english("Next")  # translated unlike the Sentence panel's "Next"


class LessonCard(QFrame):
    """Displays one step. Its computed values are in the accent colour, and its numbers are links."""

    step_requested = Signal(int)  # an offset: -1 for the previous step, 0 to reset, 1 for the next
    jump_requested = Signal(int)  # a step index
    lesson_requested = Signal(str)  # a built-in lesson's name
    leave_requested = Signal()
    explanation_requested = Signal(object)  # an ExplanationQuery
    offer_accepted = Signal()

    # Class defaults, because `changeEvent` runs during construction.
    _text: Sequence[Segment] = ()
    _note = ""

    def __init__(self) -> None:
        super().__init__()
        self.lesson_titles: Mapping[str, str] = {}  # by name: the lessons that the step menu also lists
        self._exercise: Sequence[Segment] = ()
        self._answer: Sequence[Segment] = ()
        self._is_answer_visible = False
        self._are_values_hidden = False
        self._revealed_indices: set[int] = set()  # into the text's, exercise's and answer's segments
        self._next_text = ""
        self._has_next = False
        self.setObjectName("panel")
        self.setAccessibleName(tr("Lesson"))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._title_label = ElidedLabel("heading")
        self._lesson_label = ElidedLabel("muted")
        self.step_menu = QMenu(self)
        self.step_list_link = create_link("", Message("Jump to a step (Ctrl+G)."), self.show_step_list)
        self.text_label = self._create_rich_label()
        self.exercise_label = self._create_rich_label()
        self.answer_label = self._create_rich_label()
        self.note_label = self._create_rich_label()
        self.offer_link = create_link(
            "", Message("Show this step with a pretrained model."), self.offer_accepted.emit
        )
        self.offer_link.hide()
        self.reset_link = create_link(
            Message("Reset"), Message("Set this step up again."), partial(self.step_requested.emit, 0)
        )
        self.leave_link = create_link(
            Message("Leave"), Message("End the lesson, and restore your own work."), self.leave_requested.emit
        )
        self.back_button = create_button(
            Message("Back"), Message("The previous step (Page Up)."), partial(self.step_requested.emit, -1)
        )
        self.next_button = create_button(
            _NEXT_STEP, Message("The next step (Page Down)."), partial(self.step_requested.emit, 1), "primary"
        )
        header = create_row(
            self._title_label,
            (make_shrinkable(self._lesson_label), 1),
            self.step_list_link,
            self.reset_link,
            self.leave_link,
            self.back_button,
            self.next_button,
            spacing=10,
        )
        footer = create_row((self.note_label, 1), self.offer_link)
        labels = (self.text_label, self.exercise_label, self.answer_label)
        set_column_layout(self, header, *labels, footer, margin=10, spacing=3)

    def set_position(self, lesson: Lesson, step_index: int, has_previous: bool, has_next: bool) -> None:
        """Display the title and number of step `step_index` of `lesson`, and enable Back and Next."""
        step_count = len(lesson.steps)
        self._title_label.setText(lesson.steps[step_index].title)
        self._lesson_label.setText(lesson.title)
        position = tr("Step {number} of {count}", number=step_index + 1, count=step_count)
        self.step_list_link.setText(f"{position} ▾")
        self.step_list_link.setAccessibleName(position)
        clear_menu(self.step_menu)
        for index, step in enumerate(lesson.steps):
            text = escape_mnemonics(tr("{number}. {title}", number=index + 1, title=step.title))
            action = self.step_menu.addAction(text)
            action.setCheckable(True)
            action.setChecked(index == step_index)
            action.triggered.connect(partial(self._queue_request, self.jump_requested, index))
        self.step_menu.addSeparator()
        lesson_menu = self.step_menu.addMenu(tr("All lessons"))  # a presentation has no menu bar
        for name, title in self.lesson_titles.items():
            lesson_menu.addAction(title, partial(self._queue_request, self.lesson_requested, name))
        self.back_button.setEnabled(has_previous)
        self._has_next = has_next
        is_last_step = step_index == step_count - 1
        self._next_text = tr("Next lesson") if has_next and is_last_step else translate(_NEXT_STEP)
        self._update_next_button()

    def show_step_list(self) -> None:
        """Open the menu of steps below its link."""
        show_menu_below(self.step_menu, self.step_list_link)

    def set_text(
        self, text: Sequence[Segment], exercise: Sequence[Segment], answer: Sequence[Segment] = ()
    ) -> None:
        """Display the step's `text` and `exercise`, and a link to its `answer`. An empty one is hidden."""
        self._text = text
        self._exercise = exercise
        self._answer = answer
        self._is_answer_visible = False
        self._revealed_indices = set()
        self._render_labels()

    def set_note(self, note: str) -> None:
        """Display `note` in small type below the text."""
        if note != self._note:
            self._note = note
            self._render_labels()

    def set_offer(self, text: str) -> None:
        """Show the link `text` to a pretrained model, or none for ""."""
        self.offer_link.setText(escape_mnemonics(translate(text)))
        self.offer_link.setAccessibleName(translate(text))
        self.offer_link.setVisible(bool(text))

    def set_values_hidden(self, are_hidden: bool) -> None:
        """Replace each computed value with a question mark, which a click reveals, or show them all."""
        if are_hidden != self._are_values_hidden:
            self._are_values_hidden = are_hidden
            self._revealed_indices = set()
            self._render_labels()
            self._update_next_button()

    def toggle_answer(self) -> None:
        """Show or hide the answer."""
        self._is_answer_visible = not self._is_answer_visible
        self._render_labels()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and (self._text or self._note):
            self._render_labels()
        super().changeEvent(event)

    def _queue_request(self, signal: SignalInstance, target: int | str, _is_checked: bool = False) -> None:
        """Emit `signal` with `target` after the menu has closed, because a jump clears the menu."""
        QTimer.singleShot(0, self, lambda: signal.emit(target))

    def _create_rich_label(self) -> QLabel:
        label = create_label(wrap=True)
        label.setTextFormat(Qt.TextFormat.RichText)
        label.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        label.linkActivated.connect(self._open_link)
        return label

    def _update_next_button(self) -> None:
        self.next_button.setText(tr("Reveal") if self._are_values_hidden else self._next_text)
        self.next_button.setEnabled(self._has_next or self._are_values_hidden)

    def _open_link(self, target: str) -> None:
        if target == _ANSWER_LINK:
            self.toggle_answer()
        elif self._is_hidden(int(target)):
            self._revealed_indices.add(int(target))
            self._render_labels()
        else:
            self.explanation_requested.emit([*self._text, *self._exercise, *self._answer][int(target)].query)

    def _is_hidden(self, index: int) -> bool:
        is_in_answer = index >= len(self._text) + len(self._exercise)
        return self._are_values_hidden and not is_in_answer and index not in self._revealed_indices

    def _render_labels(self) -> None:
        _set_markup(self.text_label, self._render_segments(self._text, 0))
        exercise = self._render_segments(self._exercise, len(self._text))
        answer = self._render_segments(self._answer, len(self._text) + len(self._exercise))
        if answer:
            link_text = tr("Hide the answer") if self._is_answer_visible else tr("Show the answer")
            link_markup = html.escape(link_text).replace(" ", "&nbsp;")
            exercise += " " + render_link(_ANSWER_LINK, link_markup, is_underlined=True)
        _set_markup(self.exercise_label, exercise and f"{render_emphasis(tr('Try:'))} {exercise}")
        is_answer_visible = answer and self._is_answer_visible
        _set_markup(
            self.answer_label, f"{render_emphasis(tr('Answer:'))} {answer}" if is_answer_visible else ""
        )
        font_size = round(_NOTE_FONT_SCALE * self.window().fontInfo().pixelSize())
        note_style = f"color:{theme.get_theme().muted}; font-size:{font_size}px"
        _set_markup(self.note_label, html.escape(translate(self._note)), note_style)

    def _render_segments(self, segments: Sequence[Segment], first_index: int) -> str:
        """Return `segments` as HTML, whose links' targets count from `first_index`."""
        parts = []
        for index, segment in enumerate(segments, first_index):
            if not segment.is_computed:
                parts.append(html.escape(segment.text).replace(" | ", "&nbsp;|&nbsp;"))  # as in p(w | h)
            elif self._is_hidden(index):
                parts.append(render_link(str(index), render_emphasis(_HIDDEN_VALUE)))
            elif segment.query is None:
                parts.append(render_emphasis(segment.text))
            else:
                parts.append(render_link(str(index), render_emphasis(segment.text)))
        return "".join(parts)


def _set_markup(label: QLabel, markup: str, style: str = "") -> None:
    """Display `markup` in `label` with the CSS `style`, or hide the label if there is no markup."""
    label.setText(f"<span style='{style}'>{markup}</span>")
    label.setVisible(bool(markup))
