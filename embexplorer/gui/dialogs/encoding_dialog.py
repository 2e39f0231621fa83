"""The dialog that asks for the encoding of a file whose detected encoding is not credible."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.dialogs.dialog import ImportDialog
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import create_row

_ENCODING_SCRIPTS = {
    "utf-8": Message("Unicode"),
    "utf-16": Message("Unicode"),
    "big5": Message("Traditional Chinese"),
    "gb18030": Message("Simplified Chinese"),
    "cp932": Message("Japanese, Shift-JIS"),
    "euc-jp": Message("Japanese"),
    "cp949": Message("Korean"),
    "cp874": Message("Thai"),
    "windows-1252": Message("Western"),
    "mac-roman": Message("Western"),
    "windows-1250": Message("Central European"),
    "iso-8859-2": Message("Central European"),
    "windows-1257": Message("Baltic"),
    "windows-1251": Message("Cyrillic"),
    "koi8-r": Message("Cyrillic"),
    "windows-1253": Message("Greek"),
    "windows-1254": Message("Turkish"),
    "windows-1255": Message("Hebrew"),
    "windows-1256": Message("Arabic"),
    "windows-1258": Message("Vietnamese"),
}
ENCODING_CHOICES = {
    encoding: Message("{encoding} ({script})", encoding=encoding, script=script)
    for encoding, script in _ENCODING_SCRIPTS.items()
}


class EncodingDialog(ImportDialog):
    """Shows `reason`, and emits the encoding with which to preview the file."""

    encoding_selected = Signal(str)

    def __init__(self, services: Services, parent: QWidget, reason: str) -> None:
        super().__init__(services, parent, Message("Choose the encoding"), (34, 11))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.editor = describe_widget(
            ChoiceEditor(ENCODING_CHOICES),
            Message("Encoding"),
            Message("The encoding in which the file was saved."),
        )
        self.preview_button = create_button(
            Message("Preview"), Message("Show the text in this encoding."), self._emit_encoding, "primary"
        )
        cancel_button = create_button(
            Message("Cancel"), Message("Leave everything as it was (Esc)."), self.reject
        )
        self.set_content(
            (create_label(reason, wrap=True), 1),
            create_row(create_label(Message("Encoding")), (self.editor, 1), spacing=8),
            buttons=(cancel_button, self.preview_button),
        )

    def _emit_encoding(self) -> None:
        self.accept()
        self.encoding_selected.emit(self.editor.get_value())
