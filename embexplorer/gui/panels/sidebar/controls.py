"""Factories for the controls that the sidebar's sections share."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QToolButton

from embexplorer.core.messages import Message
from embexplorer.gui.services.actions import ActionRegistry
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor
from embexplorer.gui.widgets.factories import create_link
from embexplorer.gui.widgets.layouts import make_shrinkable


def create_chooser(accessible_name: Message, tooltip: Message) -> ChoiceEditor:
    """Return an empty drop-down list whose entries never widen the sidebar."""
    return make_shrinkable(describe_widget(ChoiceEditor(), accessible_name, tooltip))


def create_action_links(
    actions: ActionRegistry, captions: Mapping[str, tuple[Message, Message]]
) -> dict[str, QToolButton]:
    """Return, by action id, a link that triggers each action in `captions` ({id: (text, tooltip)})."""
    return {
        action_id: create_link(text, tooltip, partial(actions.trigger, action_id))
        for action_id, (text, tooltip) in captions.items()
    }
