"""Functions that answer the standard dialogs of a WindowDriver's window."""

from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox


def find_visible_dialog(window, dialog_class):
    """Return the visible dialog of `dialog_class`, or None."""
    dialogs = window.main_window.findChildren(dialog_class)
    return next((dialog for dialog in dialogs if dialog.isVisible()), None)


def enter_file_name(window, path):
    """Accept the visible file dialog with `path`."""
    dialog = find_visible_dialog(window, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    window.wait_until_idle()


def answer_question(window, standard_button):
    """Click `standard_button` in the visible message box."""
    find_visible_dialog(window, QMessageBox).button(standard_button).click()
    window.wait_until_idle()
