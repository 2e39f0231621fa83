"""The signals by which one feature asks another for something, without referring to it."""

from PySide6.QtCore import QObject, Signal


class Requests(QObject):
    """Any widget may emit these signals. One controller handles each."""

    # (panel): show the panel's export menu under its export button.
    export_menu = Signal(object)
    # (table, default file stem): ask for a path, and save the table as CSV.
    save_table = Signal(object, str)
    # (corpus, document index, byte span or None): show the document on the Corpus page.
    open_reader = Signal(object, object, object)
    # (paths or example names): open them as File > Open does.
    open_sources = Signal(object)
    # (proceed): call `proceed()`, which replaces the workspace, once unsaved work is saved or discarded.
    confirm_discard = Signal(object)
    # (proceed): the same for a revision of the open corpus, which can lose only trained models.
    confirm_revision = Signal(object)
    # (model name or ""): list the pretrained models, and add the named one, downloading it if necessary.
    use_pretrained = Signal(str)
