"""The main window, which only composes the widgets and the controllers.

They are imported in its methods, so that the empty window appears before numpy and the engine are imported.
"""

from typing import TYPE_CHECKING, Self

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QMainWindow

from embexplorer.core.messages import Message, tr
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.focus import set_tab_order

if TYPE_CHECKING:
    from embexplorer.gui.services import Services

_GEOMETRY_PREFERENCE = "geometry"
_PROGRAM_NAME = "embexplorer"


class MainWindow(QMainWindow):
    """Displays the state in `services`. After `dispose`, a new window can take over the same services."""

    def __init__(self, preferences: QSettings) -> None:
        """Create an empty window. It must not receive user input before `attach_services`."""
        super().__init__()
        theme.apply_theme(theme.DARK if theme.is_dark_preferred(preferences) else theme.LIGHT)
        self.setWindowTitle(_PROGRAM_NAME)
        self.setWindowIcon(theme.load_icon("embexplorer"))
        label = QLabel(tr("Getting ready…"), alignment=Qt.AlignmentFlag.AlignCenter)
        label.setObjectName("muted")
        self.setCentralWidget(label)
        self.resize(1280, 720)
        self.restoreGeometry(preferences.value(_GEOMETRY_PREFERENCE, b""))  # type: ignore[arg-type]

    @classmethod
    def from_services(cls, services: "Services") -> Self:
        """Return a complete window that displays `services`."""
        window = cls(services.preferences)
        window.attach_services(services)
        return window

    def attach_services(self, services: "Services") -> None:
        """Fill the empty window with widgets that display `services`."""
        from embexplorer.gui.controllers.theme_controller import ThemeController
        from embexplorer.gui.services.repaint_batcher import RepaintBatcher

        self.services = services
        self._theme_controller = ThemeController(services, self)
        services.actions.create_menus(self)
        self._create_widgets()
        self._create_controllers()
        # Connected last, so that the panels have started their jobs when it asks.
        RepaintBatcher(self, services.store, services.jobs, self.workbench.is_computing)
        services.store.changed.connect(self._update_title)
        self._update_title()

    def dispose(self) -> None:
        """Delete the window, but keep the state. Call it only while `services.tasks` is not busy."""
        from embexplorer.gui.services.tasks import FILE_JOB, MAIN_JOB

        self._save_preferences()
        self.file_controller.store_drafts()
        self.hide()
        self.services.jobs.cancel_all(excluded_keys=(MAIN_JOB, FILE_JOB, self.services.document_edits))
        self.deleteLater()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.authoring_controller.confirm_close() and self.project_controller.confirm_close()):
            event.ignore()
            return
        self._save_preferences()
        self.services.jobs.shut_down()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.services.store.go_back()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.services.store.go_forward()

    def focusNextPrevChild(self, forward: bool) -> bool:
        set_tab_order(self.content_area)
        return super().focusNextPrevChild(forward)

    def _create_widgets(self) -> None:
        from embexplorer.gui.pages.workbench import Workbench
        from embexplorer.gui.panels.content_area import ContentArea
        from embexplorer.gui.panels.error_display import CrashDialog, ErrorBanner
        from embexplorer.gui.panels.status_bar import StatusBar

        services = self.services
        self.crash_dialog = CrashDialog(services, self)
        self.workbench = Workbench(services)
        error_banner = ErrorBanner(services)
        self.content_area = ContentArea(error_banner, self.workbench)
        self.setCentralWidget(self.content_area)
        error_banner.update_message()
        self.workbench.create_contents()
        self.workbench.sidebar.setFocus()  # otherwise the page bar would start with a focus ring
        self.status_bar = StatusBar(services)
        self.setStatusBar(self.status_bar)

    def _create_controllers(self) -> None:
        """Create the controllers, in the order in which their actions appear in the menus."""
        from embexplorer.gui.controllers.authoring_controller import AuthoringController
        from embexplorer.gui.controllers.copy_controller import CopyController
        from embexplorer.gui.controllers.drop_controller import DropController
        from embexplorer.gui.controllers.export_controller import ExportController
        from embexplorer.gui.controllers.file_controller import FileController
        from embexplorer.gui.controllers.focus_controller import FocusController
        from embexplorer.gui.controllers.help_controller import HelpController
        from embexplorer.gui.controllers.history_controller import HistoryController
        from embexplorer.gui.controllers.language_controller import LanguageController
        from embexplorer.gui.controllers.layout_controller import LayoutController
        from embexplorer.gui.controllers.lesson_controller import LessonController
        from embexplorer.gui.controllers.model_controller import ModelController
        from embexplorer.gui.controllers.presentation_controller import PresentationController
        from embexplorer.gui.controllers.pretrained_controller import PretrainedController
        from embexplorer.gui.controllers.project_controller import ProjectController
        from embexplorer.gui.controllers.recovery_controller import RecoveryController
        from embexplorer.gui.controllers.teaching_aids_controller import TeachingAidsController
        from embexplorer.gui.controllers.welcome_controller import WelcomeController
        from embexplorer.gui.controllers.zoom_controller import ZoomController

        services = self.services
        workbench = self.workbench
        self.file_controller = FileController(services, self, workbench.pages)
        drop_controller = DropController(
            self, self.file_controller.open_sources, self.file_controller.open_text
        )
        workbench.pages.page_created.connect(drop_controller.disable_child_drops)
        HistoryController(services, self, workbench.sidebar.finder.search_box)
        self.layout_controller = LayoutController(services, self, workbench)
        self._theme_controller.add_actions()
        self.language_controller = LanguageController(services, self)
        self.project_controller = ProjectController(
            services,
            self,
            self.file_controller,
            self.layout_controller,
            ZoomController(services, self, workbench),
        )
        self.project_controller.close_confirmed.connect(self.close)
        CopyController(services, self)
        self.export_controller = ExportController(services, self, workbench)
        services.actions.add_separator("file")
        services.actions.add_action("file.quit", "file", Message("&Quit"), self.close, "Ctrl+Q")
        ModelController(services, self, workbench)
        self.pretrained_controller = PretrainedController(services, self)
        self.lesson_controller = LessonController(services, self, self.content_area)
        self.authoring_controller = AuthoringController(
            services, self, self.content_area, self.lesson_controller
        )
        self.welcome_controller = WelcomeController(services, self, self.content_area, self.lesson_controller)
        self.recovery_controller = RecoveryController(
            services, self, self.project_controller, self.lesson_controller.leave_lesson
        )
        PresentationController(
            services,
            self,
            hidden_widgets=(workbench.sidebar, self.menuBar()),
            status_bar=self.status_bar,
            resize_splitters=self.layout_controller.resize_splitters,
        )
        self.teaching_aids_controller = TeachingAidsController(services, self, self.content_area, workbench)
        FocusController(services, self, self.content_area, workbench)
        self.help_controller = HelpController(services, self)

    def _update_title(self) -> None:
        document_title = self.project_controller.document_title
        self.setWindowTitle(f"{document_title} — {_PROGRAM_NAME}" if document_title else _PROGRAM_NAME)

    def _save_preferences(self) -> None:
        self.services.preferences.setValue(_GEOMETRY_PREFERENCE, self.saveGeometry())
        self.layout_controller.save_preferences()
