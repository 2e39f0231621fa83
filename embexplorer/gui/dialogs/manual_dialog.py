"""The window that shows the user manual, which is installed with the program."""

import html
import re
from importlib.resources import files
from pathlib import Path

from markdown_it import MarkdownIt
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from embexplorer.core.messages import Message, get_language, tr
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import create_button
from embexplorer.gui.widgets.layouts import create_row, set_column_layout

# A sibling of the resources, both in the repository and in an installation.
MANUAL_DIRECTORY = Path(str(files("embexplorer.resources"))).resolve().parent / "docs"

_SIZE_EMS = (68, 46)
_PICTURE_WIDTH_EMS = 56


class ManualDialog(QDialog):
    """Shows one page of the manual at a time, and follows its links."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Guide"))
        self._page_name = ""
        self.browser = QTextBrowser(openLinks=False, searchPaths=[str(MANUAL_DIRECTORY)])
        self.browser.setAccessibleName(tr("Guide"))
        self.browser.document().setDocumentMargin(14)
        self.browser.anchorClicked.connect(self._open_link)
        guide_button = create_button(Message("Guide"), Message("Return to the guide."), self.show_page)
        close_button = create_button(Message("Close"), Message("Close the guide (Esc)."), self.reject)
        set_column_layout(self, (self.browser, 1), create_row(guide_button, None, close_button), margin=8)
        em = round(theme.get_em_size(parent))
        self.resize(min(_SIZE_EMS[0] * em, parent.width()), min(_SIZE_EMS[1] * em, parent.height()))

    def show_page(self, page_name: str = "", anchor: str = "") -> None:
        """Show the manual's file `page_name`, or else its first page, scrolled to the heading `anchor`."""
        page_name = page_name or _find_first_page()
        self._page_name = page_name
        colours = theme.get_theme()
        self.browser.document().setDefaultStyleSheet(
            f"th, td {{ padding: 3px 8px; border-bottom: 1px solid {colours.border}; text-align: left; }}"
            "table { border-collapse: collapse; } pre { white-space: pre-wrap; }"
        )
        markdown = (MANUAL_DIRECTORY / page_name).read_text(encoding="utf-8")
        page = MarkdownIt("js-default").render(markdown)
        page = re.sub(r"(<h\d>)(.*?)(?=</h\d>)", _add_anchor, page)
        width = round(_PICTURE_WIDTH_EMS * theme.get_em_size(self))
        self.show()
        self.raise_()
        self.browser.setHtml(page.replace("<img ", f"<img width={width} "))
        self.browser.scrollToAnchor(anchor)

    def _open_link(self, url: QUrl) -> None:
        page_name = url.path() or self._page_name
        if url.scheme() in ("http", "https"):
            QDesktopServices.openUrl(url)
        elif page_name.endswith(".md") and (MANUAL_DIRECTORY / page_name).is_file():
            self.show_page(page_name, url.fragment())


def _find_first_page() -> str:
    """Return the quick start in the interface language if there is one, and otherwise the English guide."""
    page_name = f"quick-start.{get_language().replace('_', '-')}.md"
    return page_name if (MANUAL_DIRECTORY / page_name).is_file() else "guide.md"


def _add_anchor(heading: re.Match[str]) -> str:
    """Name the matched `heading` as the manual's links do: in lower case, with hyphens for spaces."""
    text = html.unescape(re.sub("<.*?>", "", heading[2]))
    anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
    return f"{heading[1]}<a name='{anchor}'>{heading[2]}</a>"
