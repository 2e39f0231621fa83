"""A form for any Settings class, generated from its declarations."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from embexplorer.core.messages import Message, translate
from embexplorer.core.settings import Settings, SettingSpec, get_specs
from embexplorer.gui.widgets.editors import BoolEditor, NumberEditor, create_editor
from embexplorer.gui.widgets.factories import create_label, create_toggle
from embexplorer.gui.widgets.layouts import make_shrinkable, set_column_layout

_EXPAND_LABEL = Message("More settings…")
_COLLAPSE_LABEL = Message("Fewer settings")


class SettingsForm(QWidget):
    """A labelled editor for each setting. Advanced settings are hidden until `advanced_toggle` is checked."""

    edited = Signal(object)  # the new Settings

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, Any] = {}  # by setting name, in display order
        self._settings: Settings | None = None
        self._basic_section = QWidget()
        self._advanced_section = QWidget()
        self.advanced_toggle = create_toggle(
            _EXPAND_LABEL,
            Message("Show the settings that seldom need changing."),
            self._update_advanced_section,
            "link",
        )
        self._layout = set_column_layout(
            self, self._basic_section, self._advanced_section, self.advanced_toggle, spacing=4
        )
        self._layout.setAlignment(self.advanced_toggle, Qt.AlignmentFlag.AlignLeft)

    def set_settings(self, settings: Settings, resolved: Settings | None = None) -> None:
        """Show `settings`. Automatic settings show their values in `resolved` as placeholders."""
        if type(settings) is not type(self._settings):
            self._rebuild_editors(type(settings))
        self._settings = settings
        for name, editor in self.editors.items():
            editor.set_value(getattr(settings, name))
            if isinstance(editor, NumberEditor):
                editor.set_automatic_value(getattr(resolved, name, None))

    def commit(self) -> bool:
        """Accept any number that is still being typed. Return False if it is invalid."""
        number_editors = [editor for editor in self.editors.values() if isinstance(editor, NumberEditor)]
        return all(editor.commit() for editor in number_editors)

    def _rebuild_editors(self, settings_class: type[Settings]) -> None:
        basic_specs = [spec for spec in get_specs(settings_class) if not spec.is_advanced]
        advanced_specs = [spec for spec in get_specs(settings_class) if spec.is_advanced]
        self.editors = {}
        self._basic_section = self._replace_section(self._basic_section, basic_specs)
        self._advanced_section = self._replace_section(self._advanced_section, advanced_specs)
        tab_stops: list[Any] = [self.previousInFocusChain(), *self.editors.values(), self.advanced_toggle]
        for first, second in pairwise(tab_stops):
            self.setTabOrder(first, second)
        self.advanced_toggle.setVisible(bool(advanced_specs))
        self._update_advanced_section()

    def _replace_section(self, old_section: QWidget, specs: Sequence[SettingSpec]) -> QWidget:
        """Replace `old_section` with a grid of labels and editors for `specs`, and return the grid."""
        section = QWidget()
        layout = QGridLayout(section)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(4)
        layout.setColumnStretch(1, 1)
        for row, spec in enumerate(specs):
            editor = create_editor(spec)
            editor.edited.connect(partial(self._on_editor_edited, spec.name))
            self.editors[spec.name] = editor
            label = create_label("" if isinstance(editor, BoolEditor) else spec.label)
            label.setToolTip(editor.toolTip())
            layout.addWidget(label, row, 0)
            layout.addWidget(make_shrinkable(editor), row, 1)
        self._layout.replaceWidget(old_section, section)
        old_section.hide()
        old_section.deleteLater()
        return section

    def _on_editor_edited(self, name: str, value: object) -> None:
        assert self._settings is not None
        self.edited.emit(self._settings.replace(**{name: value}))

    def _update_advanced_section(self) -> None:
        is_expanded = self.advanced_toggle.isChecked()
        self._advanced_section.setVisible(is_expanded)
        self.advanced_toggle.setText(translate(_COLLAPSE_LABEL if is_expanded else _EXPAND_LABEL))
