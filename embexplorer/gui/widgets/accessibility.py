"""Accessible names and tooltips for widgets that edit no setting."""

from embexplorer.core.messages import translate
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.layouts import WidgetT


def describe_widget(widget: WidgetT, accessible_name: str, tooltip: str = "") -> WidgetT:
    """Set the translated `accessible_name` and `tooltip` of `widget`, and return `widget`."""
    widget.setAccessibleName(translate(accessible_name))
    widget.setToolTip(format_tooltip(tooltip))
    return widget
